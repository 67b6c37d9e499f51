"""Beside the main namespace and NumPy itself: shared memory, fusion, compile, grad and dispatch."""

import cudavec as cv
import cudavec.numpy as np
import numpy
import pytest
from scipy import special


def test_memory_is_shared_both_ways():
    main = cv.zeros(3)
    x = np.asarray(main)
    x[0] = 1
    cv.asarray(x)[1] = 2
    assert main.tolist() == x.tolist() == [1, 2, 0]
    assert (type(main + x), type(x + main), type(cv.relu(x))) == (cv.Array, np.ndarray, cv.Array)
    assert cv.softmax(x)[2].item() == pytest.approx(special.softmax([1, 2, 0])[2])
    assert not cv.shares_storage(cv.asarray(np.array(main)), main)


def test_the_default_type_of_the_main_namespace_is_not_numpys():
    cv.set_default_dtype(cv.float32)
    try:
        made = (
            np.zeros(2),
            np.arange(3) / 2,
            np.array([0.5]),
            np.random.rand(2),
            np.arange(3).mean(),
        )
    finally:
        cv.set_default_dtype(cv.float64)
    assert {x.dtype.name for x in made} == {"float64"}


def test_plain_code_fuses():
    x = np.array(numpy.linspace(0, 1, 3000).reshape(30, 100))
    cv.eval(x)
    before = cv.read_counter("launches")
    y = np.exp(x - x.max(1, keepdims=True))
    y = np.where(x > 0.5, y / y.sum(1)[:, None], 0)
    assert cv.read_counter("launches") == before
    cv.eval(y)
    assert cv.read_counter("launches") - before <= 3


def test_compile_and_grad_take_it():
    def loss(parameters, x):
        return np.mean(np.tanh(x @ parameters["w"] - x[0, 0]) ** 2) * x.max()

    @cv.compile
    def step(parameters, x):
        value, slopes = cv.value_and_grad(loss)(parameters, x)
        parameters["w"] -= 0.1 * slopes["w"]
        return value, x[x[:, 0].argmax()]

    x, w = numpy.random.default_rng(1).normal(size=(5, 3)), numpy.ones(3)
    parameters = {"w": np.array(w)}
    for _ in range(3):
        value, row = step(parameters, np.array(x))
        y = numpy.tanh(x @ w - x[0, 0])
        w -= 0.1 * x.T @ (2 * y * (1 - y * y)) / 5 * x.max()
        assert isinstance(value, float) and value == pytest.approx((y * y).mean() * x.max())
        assert type(row) is np.ndarray and row.tolist() == x[x[:, 0].argmax()].tolist()
    numpy.testing.assert_allclose(numpy.array(parameters["w"]), w)


def test_numpys_own_functions_stay_on_the_device():
    x, theirs = np.arange(4.0).reshape(2, 2), numpy.ones(2)
    results = [numpy.sin(x), theirs + x, theirs @ x, numpy.add.reduce(x), numpy.linalg.inv(x)]
    results += [numpy.concatenate([theirs, x[0]]), numpy.fft.fft(x), numpy.float32(2) * x]
    results += [numpy.zeros(2, like=x), special.erf(x)]
    assert {type(it) for it in results} == {np.ndarray}
    assert results[2].tolist() == [2, 4]
    numpy.testing.assert_allclose(numpy.array(results[-1]), special.erf([[0, 1], [2, 3]]))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: np.busday_count, AttributeError, "cudavec.numpy has no 'busday_count'"),
        (lambda x: np.random.zipf, AttributeError, "cudavec.numpy.random has no 'zipf'"),
        (lambda x: numpy.packbits(x), TypeError, "no counterpart of numpy.packbits"),
        (lambda x: special.airy(x), TypeError, "no counterpart of .*airy"),
        (lambda x: np.array(["a"]), TypeError, "no arrays of type <U1"),
        (lambda x: np.array(numpy.ma.array([1])), TypeError, "no masked arrays"),
        (lambda x: np.pad(x, 1, "median"), NotImplementedError, "mode 'median'"),
        (lambda x: np.errstate(divide="raise"), NotImplementedError, "no floating-point errors"),
        (lambda x: numpy.ones(3).__iadd__(x), TypeError, "written into a numpy.ndarray"),
        (lambda x: np.asarray(cv.ones(1, dtype=cv.bfloat16)), TypeError, "no bfloat16"),
    ],
)
def test_what_is_missing_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(np.arange(3))
