"""With array API dispatch, scikit-learn gives on cudavec's arrays what it gives on NumPy's."""

from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import assert_like_numpy
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

random = np.random.default_rng(0)
FEATURES = random.normal(size=(90, 5)) * [5, 4, 3, 2, 1]
TARGETS = FEATURES @ random.normal(size=5) + random.normal(size=90)
LABELS = np.digitize(TARGETS, np.quantile(TARGETS, [1 / 3, 2 / 3]))


def pca(solver: str, x: Any) -> tuple[Any, ...]:
    model = PCA(3, svd_solver=solver, power_iteration_normalizer="QR", random_state=0).fit(x)
    reduced = model.transform(x)
    return model.components_, model.explained_variance_, reduced, model.inverse_transform(reduced)


def ridge(x: Any, y: Any) -> tuple[Any, ...]:
    model = make_pipeline(StandardScaler(), Ridge(alpha=0.5, solver="svd")).fit(x, y)
    return model[-1].coef_, model.predict(x)


def discriminant(x: Any, labels: Any) -> tuple[Any, ...]:
    model = LinearDiscriminantAnalysis().fit(x, labels)
    return model.coef_, model.means_, model.predict(x), model.predict_proba(x)


@pytest.fixture(autouse=True)
def dispatch() -> Any:
    with config_context(array_api_dispatch=True):
        yield


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "randomized"])
def test_pca(solver: str) -> None:
    assert_like_numpy(lambda x: pca(solver, x), FEATURES)


def test_ridge() -> None:
    assert_like_numpy(ridge, FEATURES, TARGETS)


def test_linear_discriminant_analysis() -> None:
    assert_like_numpy(discriminant, FEATURES, LABELS)


def test_float32_is_kept() -> None:
    _, predicted = ridge(*(cv.asarray(it, dtype=cv.float32) for it in (FEATURES, TARGETS)))
    assert predicted.dtype is cv.float32
    np.testing.assert_allclose(predicted, ridge(FEATURES, TARGETS)[1], atol=1e-3)
