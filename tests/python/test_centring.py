"""What is found from deviations does not change with a common offset, though the mean rounds."""

import cudavec as cv
import numpy as np
import pytest

REALS = ["float32", "float64"]


def weights(x):
    return cv.arange(x.shape[1]) % 3 + 1


CENTRED = {
    "cov": cv.cov,
    "weighted_cov": lambda x: cv.cov(x, fweights=weights(x), aweights=weights(x) / 4),
    "complex_cov": lambda x: cv.real((1 + 1j) * cv.cov(cv.complex(x, cv.flip(x, axis=0)))),
    "corrcoef": cv.corrcoef,
    "layer_norm": lambda x: cv.layer_norm(x, x.shape[1:]),
    "group_norm": lambda x: cv.group_norm(x[None], 2),
    "batch_norm": lambda x: cv.batch_norm(x.T, None, None, training=True),
}


def steps_and_offset(length, dtype):
    """The offset is where neighbouring floats differ by 1."""
    steps = np.random.default_rng(length).integers(0, 6, (6, length)).astype(dtype)
    return cv.asarray(steps, copy=True), 1 / float(np.finfo(dtype).eps)


def assert_close(got, want, dtype):
    got, want = np.asarray(got), np.asarray(want)
    np.testing.assert_allclose(got, want, rtol=0, atol=200 * np.finfo(dtype).eps * abs(want).max())


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [7, 768, 40_001])
@pytest.mark.parametrize("name", CENTRED)
def test_values(name, length, dtype):
    x, offset = steps_and_offset(length, dtype)
    assert_close(CENTRED[name](x + offset), CENTRED[name](x), dtype)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", CENTRED)
def test_gradients(name, dtype):
    x, offset = steps_and_offset(21, dtype)
    first = cv.grad(lambda x: cv.sum(CENTRED[name](x) ** 3))
    second = cv.grad(lambda x: cv.sum(first(x) ** 2))
    for function in (first, second):
        assert_close(function(x + offset), function(x), dtype)


@pytest.mark.parametrize("dtype", REALS)
def test_running_variance(dtype):
    x, offset = steps_and_offset(50, dtype)
    mean, variance = cv.zeros(6, dtype=x.dtype), cv.zeros(6, dtype=x.dtype)
    cv.batch_norm(x.T + offset, mean, variance, training=True, momentum=1)
    assert_close(variance, np.var(np.asarray(x), axis=1, ddof=1), dtype)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("value", [0.1, 12345.678, -3e30])
@pytest.mark.parametrize("name", ["cov", "layer_norm", "group_norm", "batch_norm"])
def test_equal_values_have_no_deviations(name, value, dtype):
    x = cv.asarray(np.full((6, 1001), value, dtype), copy=True)
    assert not np.asarray(CENTRED[name](x)).any()
