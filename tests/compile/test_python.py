"""Every operation compiles to the same bits, or says why it cannot; and Python's side of it."""

import cudavec as cv
import numpy as np
import pytest
from gradients.test_exports import OPERATIONS, Probe

# They read values to the host, or their sizes depend on values.
REFUSED = """allclose approx_equal bincount equal histogram_between matrix_exp nonzero
pin_memory random_integers repeat_interleave resize unique unique_all unique_counts""".split()


def bits(arrays):
    return [(x.shape, np.asarray(x.to_device("cpu")).tobytes()) for x in arrays]


@pytest.mark.parametrize("name", sorted({*OPERATIONS} - {"empty_like", "arange", "linspace"}))
def test_operation(name):
    def f(given):
        probe = Probe(name, list(given))
        if probe.status:
            raise NotImplementedError(probe.error)
        return probe.outputs

    operands, compiled = [], cv.compile(f)
    Probe(name, operands)
    if name in REFUSED:
        with pytest.raises(NotImplementedError, match=f"cv_{name}: .* in a compiled function"):
            compiled(operands)
        return
    for scale in (1, 1.1):
        seen = []
        for call in (f, compiled):
            cv.manual_seed(int(scale * 10))
            seen.append(bits(call([x * scale for x in operands])))
        assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "f",
    [
        lambda x: cv.topk(cv.round(x * 9), 7),
        lambda x: cv.linalg.svd(cv.reshape(x, (-1, 10, 10))),
        lambda x: [cv.linalg.solve(cv.reshape(x, (1, 100, 100))[0], x[:100])],
        lambda x: [cv.fft.irfft(cv.fft.rfft(x[1:]))],
        lambda x: [cv.astype(x, cv.float16).to_device("cpu") + 1],
        lambda x: [cv.random_poisson(abs(x) * 20), cv.random_gamma(abs(x))],
    ],
)
def test_larger_work(f):
    compiled = cv.compile(f)
    for start in (0, 1):
        x, seen = cv.randn(10_001)[start : 10_000 + start], []
        for call in (f, compiled):
            cv.manual_seed(start)
            seen.append(bits(call(x)))
        assert seen[0] == seen[1]


def test_arguments_and_results_keep_their_form():
    runs = []

    @cv.compile
    def f(pair, *, scale=1):
        runs.append(scale)
        return {"sum": (pair[0] + pair[1]) * scale, "scale": scale}

    for scale in (1, 1, 1.0, True, 1):
        found = f((cv.asarray(2), cv.asarray(3)), scale=scale)
        assert found["sum"].item() == 5 and type(found["scale"]) is type(scale)
    assert len(runs) == 3
    with pytest.raises(TypeError, match="values that cannot change"):
        f((np.zeros(2), np.zeros(2)))
    with pytest.raises(ValueError, match="cannot change a list"):
        cv.compile(lambda values: values.append(1))([])


def test_an_interrupt_leaves_the_thread_as_it_was():
    def f(x):
        x += 1
        raise KeyboardInterrupt

    x = cv.zeros(1)
    with pytest.raises(KeyboardInterrupt) as kept:
        cv.compile(f)(x)
    assert kept.traceback and (x + 2).tolist() == [2]


def test_checks_of_matrices_and_labels_protect_later_writes():
    weights = cv.ones(2)

    @cv.compile
    def step(matrices, labels):
        weights[...] = cv.sum(cv.linalg.inv(matrices)) + cv.sum(cv.one_hot(labels, 3))

    good = cv.stack([cv.eye(2)] * 2)
    with pytest.raises(cv.linalg.LinAlgError, match=r"cv_inverse: matrix \(1.* is singular"):
        step(good * cv.asarray([[[1]], [[0]]]), cv.asarray([7]))
    with pytest.raises(IndexError, match="label 7"):
        step(good, cv.asarray([7]))
    assert weights.tolist() == [1, 1]
    step(good, cv.asarray([2]))
    assert weights.tolist() == [5, 5]


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint8", "uint64"])
def test_a_position_is_judged_and_reported_as_without_compile(dtype):
    x, ends = cv.arange(5), np.iinfo(dtype)

    def outcome(f, position):
        try:
            return f(cv.asarray(np.array([1, position, 2], dtype))).tolist()
        except IndexError as error:
            return str(error)

    compiled = cv.compile(lambda positions: x[positions])
    for position in [*range(max(ends.min, -7), 7), ends.min, ends.min + 1, ends.max - 1, ends.max]:
        assert outcome(compiled, position) == outcome(x.__getitem__, position)


def test_foreign_memory():
    memory = np.arange(4.0)
    f = cv.compile(lambda a, b: a.__iadd__(b))
    f(cv.from_dlpack(memory[:2]), cv.from_dlpack(memory[2:]))
    with pytest.raises(NotImplementedError, match="overlaps another"):
        f(cv.from_dlpack(memory[:2]), cv.from_dlpack(memory[1:3]))
    assert memory.tolist() == [2, 4, 2, 3]
