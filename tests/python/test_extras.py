"""The functions beyond the standard pass their arguments on rightly, against NumPy and SciPy."""

from collections.abc import Callable
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal
from scipy import linalg, signal, special

random = np.random.default_rng(0)
X, MASK = random.normal(size=(4, 5)), random.normal(size=(3, 3))
N = np.array([3, 0, 3, 1, 2, 3])
ROWS = np.arange(4)[:, None] - 2
COLUMNS = np.arange(5) - 2


def written(target: Any, write: Callable[[Any], Any]) -> Any:
    write(target)
    return target


NAMES = {"np": np, "linalg": linalg, "signal": signal, "special": special, "written": written}
# Each is an expression in cudavec, and the same in NumPy.
CASES = {
    "cv.fma(x, 2, x[0])": "x * 2 + x[0]",
    "cv.erf(x)": "special.erf(x)",
    "cv.xlogy(x, 2.0)": "special.xlogy(x, 2)",
    "cv.bessel_j(2, x)": "special.jv(2, x)",
    "cv.mvlgamma(abs(x) + 2, 3)": "special.multigammaln(abs(x) + 2, 3)",
    "cv.round(x, decimals=1)": "x.round(1)",
    "cv.nan_to_num(cv.log(x), nan=3)": "np.log(np.where(x > 0, x, np.exp(3)))",
    "cv.isclose(x, 0.0, atol=0.5)": "abs(x) <= 0.5",
    "cv.prelu(x, x[0])": "np.where(x > 0, x, x * x[0])",
    "cv.prelu_backward(x, x, x[0])": "np.where(x > 0, x, x * x[0]), (x * x * (x < 0)).sum(0)",
    "cv.hardshrink(x, lambd=1)": "x * (abs(x) > 1)",
    "cv.hardshrink_backward(2 * x, x)": "2 * x * (abs(x) > 0.5)",
    "cv.softmax(x, axis=0)": "special.softmax(x, 0)",
    "cv.log_softmax(x)": "special.log_softmax(x, -1)",
    "cv.logsumexp(x, axis=1, keepdims=True)": "special.logsumexp(x, 1, keepdims=True)",
    "cv.nansum(cv.sqrt(x), axis=0)": "np.sqrt(x * (x > 0)).sum(0)",
    "cv.nanmean(cv.sqrt(x))": "np.sqrt(x[x > 0]).mean()",
    "cv.sum(x, axis=1, where=x > 0)": "x.sum(1, where=x > 0)",
    "cv.masked_max(x, x < 0)": "x[x < 0].max(), np.where(x < 0, x, -9).argmax()",
    "cv.masked_min(x, x > 9, axis=1)": "np.zeros(4), np.full(4, -1)",
    "cv.aminmax(x, axis=0)": "x.min(0), x.max(0)",
    "cv.allclose(x, x + 0.1, atol=0.2), cv.array_equal(x, x[0])": "True, False",
    "cv.cummax(n), cv.cummin(n)": "([3] * 6, [0, 0, 2, 2, 2, 5]), ([3] + [0] * 5, [0] + [1] * 5)",
    "cv.logcumsumexp(x, axis=1)": "np.logaddexp.accumulate(x, 1)",
    "cv.topk(x, 2, largest=False)": "np.sort(x)[:, :2], x.argsort()[:, :2]",
    "cv.kthvalue(x, 2, axis=0)": "np.sort(x, 0)[1], x.argsort(0)[1]",
    "cv.median_low(x, axis=1)": "np.median(x, 1), x.argsort(1)[:, 2]",
    "cv.mode(n)": "3, 5",
    "cv.bincount(n, n * 0.5, 6)": "np.bincount(n, n * 0.5, 6)",
    "cv.histogram(x, 4, (-1, 1), density=True)": "np.histogram(x, 4, (-1, 1), density=True)",
    "cv.histogram(x, cv.asarray([-1.0, 0, 3]))": "np.histogram(x, [-1.0, 0, 3])",
    "cv.one_hot(n)": "np.eye(4, dtype=int)[n]",
    "cv.diag_embed(x[0], offset=1)": "np.diag(x[0], 1)",
    "cv.coordinate_ramp((4, 5), 0)": "rows + 0.0 * columns",
    "cv.radius_ramp((4, 5))": "np.hypot(rows, columns)",
    "cv.angle_ramp((4, 5))": "np.arctan2(rows, columns)",
    "cv.as_strided(n, (2, 3), (8, 8), offset=8)": "np.stack([n[1:4], n[2:5]])",
    "cv.pad(x, [(1, 0), (0, 2)], mode='wrap')": "np.pad(x, [(1, 0), (0, 2)], 'wrap')",
    "cv.split(x, [2, 3], axis=1)": "x[:, :2], x[:, 2:]",
    "cv.sum(cv.rename(x, ('y', 'x')).T, axis='y')": "x.sum(0)",
    "cv.take(x, n + 3, axis=1, bounds='wrap')": "x.take(n + 3, 1, mode='wrap')",
    "written(x, lambda x: cv.add_at(x, n, 1))": "written(x, lambda x: np.add.at(x, n, 1))",
    "written(x, lambda x: cv.fill_diagonal(x, 7))": "written(x, lambda x: np.fill_diagonal(x, 7))",
    "written(x[0], lambda x: cv.put(x, n, 7))": "written(x[0], lambda x: x.put(n, 7))",
    "written(x, lambda x: cv.put_along_axis(x, n[:4, None], 7))": (
        "written(x, lambda x: np.put_along_axis(x, n[:4, None], 7, -1))"
    ),
    "cv.kron(x, mask)": "np.kron(x, mask)",
    "cv.convolve(x, mask, 'same', boundary='wrap')": "signal.convolve2d(x, mask, 'same', 'wrap')",
    "cv.correlate(x, mask)": "signal.correlate(x, mask)",
    "cv.conv2d(x[None], mask[None, None], stride=2, padding=1)[0]": (
        "signal.correlate(x, mask, 'same')[::2, ::2]"
    ),
    "cv.cyclic_hessian(x, axis=1)[0]": "(np.roll(x, 2, 1) - 2 * x + np.roll(x, -2, 1)) / 4",
    "cv.linalg.logdet(x @ x.T)": "np.log(np.linalg.det(x @ x.T))",
    "cv.linalg.lstsq(x.T, x[0] ** 2).solution": "np.linalg.lstsq(x.T, x[0] ** 2)[0]",
    "cv.linalg.matrix_exp(mask)": "linalg.expm(mask)",
}


def assert_close(got: Any, want: Any) -> None:
    if isinstance(want, tuple):
        for pair in zip(got, want, strict=True):
            assert_close(*pair)
    else:
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-10, atol=1e-12, strict=True)


@pytest.mark.parametrize(("ours", "theirs"), CASES.items(), ids=CASES)
def test_values(ours: str, theirs: str) -> None:
    arrays = {"x": X, "mask": MASK, "n": N, "rows": ROWS, "columns": COLUMNS}
    got = eval(ours, NAMES | {"cv": cv} | {k: cv.asarray(v, copy=True) for k, v in arrays.items()})
    assert_close(got, eval(theirs, NAMES | {name: it.copy() for name, it in arrays.items()}))


def test_random_numbers() -> None:
    def draw() -> list[Any]:
        cv.manual_seed(7)
        return [cv.rand(4000), cv.randn(4000), cv.randint(2, 5, 4000), cv.randperm(50)]

    uniform, normal, integers, order = first = [np.asarray(it) for it in draw()]
    assert abs(uniform.mean() - 0.5) < 0.03 and abs(normal.std() - 1) < 0.05
    assert set(integers) == {2, 3, 4} and sorted(order) == list(range(50)) != list(order)
    for pair in zip(draw(), first, strict=True):
        assert_equal(*pair)


def test_control() -> None:
    cv.set_fusion(False)
    try:
        assert not cv.fusion_enabled() and not cv.is_pending(cv.ones(3) + 1)
    finally:
        cv.set_fusion(True)
    cv.reset_memory_peak()
    cv.eval(cv.ones(1000))
    cv.trim_memory()
    assert cv.memory_peak() >= cv.memory_in_use() + 8000
    assert cv.memory_limit() == cv.device_property("total_memory") and cv.device_name()
    assert bool(cv.cpu_reason()) == (cv.default_device() == cv.Device("cpu"))
