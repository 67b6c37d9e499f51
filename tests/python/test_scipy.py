"""With SCIPY_ARRAY_API set, SciPy gives on cudavec's arrays what it gives on NumPy's."""

import numpy as np
import pytest
from common import assert_like_numpy
from scipy import fft, special, stats

X, Y = np.random.default_rng(0).gamma(2, size=(2, 30, 7))


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "hfft", "ifftn", "rfftn", "fftshift"])
def test_fft(name: str) -> None:
    assert_like_numpy(getattr(fft, name), X)


@pytest.mark.parametrize("name", ["logsumexp", "softmax", "log_softmax"])
def test_special(name: str) -> None:
    assert_like_numpy(lambda x: getattr(special, name)(100 * x, axis=1), X)


@pytest.mark.parametrize("name", ["zscore", "skew", "kurtosis", "sem", "gmean", "entropy"])
def test_statistics(name: str) -> None:
    assert_like_numpy(getattr(stats, name), X)


@pytest.mark.parametrize("name", ["ttest_ind", "pearsonr"])
def test_hypothesis_tests(name: str) -> None:
    assert_like_numpy(lambda x, y: tuple(getattr(stats, name)(x, y, axis=0)), X, Y)
