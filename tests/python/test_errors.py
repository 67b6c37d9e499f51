"""Bad input raises the exception that Python users expect, which names the cause."""

import gc
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import ON_GPU, assert_equal, run_python, sample

# x is float32, of shape (4, 6), and n is int8, of shape (3,).
CASES = [
    ("x + x.T", ValueError, r"\(4, 6\) and \(6, 4\)"),
    ("x @ x", ValueError, r"\(4, 6\)"),
    ("x + 'one'", TypeError, "unsupported operand"),
    ("x + None", TypeError, "unsupported operand"),
    ("x + np.ones(6)", TypeError, "cudavec.asarray"),
    ("np.ones(6) + x", TypeError, "cudavec.asarray"),
    ("x & x", TypeError, "float32"),
    ("n + 2**70", OverflowError, "64 bits"),
    ("n + 1000", ValueError, "1000.*int8"),
    ("n += 0.5", TypeError, "float64 result into int8"),
    ("x[0] += x", ValueError, r"\(4, 6\) into \(6,\)"),
    ("cv.exp([1.0])", TypeError, "not list"),
    ("cv.sum(None)", TypeError, "not NoneType"),
    ("cv.fma(x, x)", TypeError, r"fma\(\) missing"),
    ("cv.sum(x, axis=2)", IndexError, "axis 2"),
    ("cv.sum(x, axis=(0, 0))", ValueError, "axis 0"),
    ("cv.sum(x, axis=1.0)", TypeError, "float"),
    ("cv.sum(x, axis='time')", IndexError, "time"),
    ("cv.sum(x, axis=2**64)", OverflowError, "outside the range"),
    ("cv.max(x[:0])", ValueError, "no elements|empty"),
    ("x[4]", IndexError, "4"),
    ("x[2**70]", IndexError, "out of range"),
    ("x[0, 0, 0]", IndexError, "3 axes"),
    ("x[1.0]", IndexError, "not float"),
    ("x['a']", IndexError, "not str"),
    ("x[x]", IndexError, "float32"),
    ("x[cv.asarray([7])]", IndexError, "7"),
    ("x[cv.asarray([True, False])]", IndexError, r"\(2\)"),
    ("x[::0]", ValueError, "step"),
    ("x[0] = x", ValueError, r"\(4, 6\)"),
    ("x[0] = 'a'", TypeError, "not str"),
    ("cv.broadcast_to(x, (2, 4, 6))[...] = 0", ValueError, "repeats"),
    ("cv.reshape(x, (5, 5))", ValueError, r"\(5, 5\)"),
    ("cv.reshape(x.T, -1, copy=False)", ValueError, "copy=False"),
    ("cv.concat([])", ValueError, "array"),
    ("cv.concat([x, 'a'])", TypeError, "not str"),
    ("cv.zeros(-1)", ValueError, "-1"),
    ("cv.zeros(2.5)", TypeError, "float"),
    ("cv.zeros((1,) * 33)", ValueError, "32"),
    ("cv.zeros((2**40, 2**40))", ValueError, "63"),
    ("cv.eval(cv.zeros(2**50))", MemoryError, "bytes"),
    ("cv.zeros(1, dtype='float32')", TypeError, "cudavec.float32"),
    ("cv.zeros(1, dtype=np.float32)", TypeError, "cudavec.float32"),
    ("cv.zeros(1, device='tpu')", ValueError, "tpu"),
    ("cv.zeros(1, device=0)", TypeError, "cuda:0"),
    ("cv.zeros(1, device='cuda:15')", RuntimeError, "cuda:15|GPU"),
    ("cv.asarray([[1], [2, 3]])", ValueError, "differ in length"),
    ("cv.asarray([1, [2]])", ValueError, "mixed"),
    ("cv.asarray('text')", TypeError, "str"),
    ("cv.asarray([None])", TypeError, "NoneType"),
    ("cv.asarray([300], dtype=cv.int8)", OverflowError, "int8"),
    ("cv.asarray([1j], dtype=cv.float64)", TypeError, "complex"),
    ("cv.asarray([1], copy=False)", ValueError, "copy=False"),
    ("cv.asarray(np.array(['a']))", TypeError, "format"),
    ("cv.asarray(np.array([None]))", TypeError, "format"),
    ("cv.asarray(np.zeros(1, 'datetime64[s]'))", TypeError, "ndarray"),
    ("cv.from_dlpack([1])", AttributeError, "__dlpack"),
    ("cv.Array()", TypeError, "cudavec.asarray"),
    ("bool(x)", ValueError, "one element"),
    ("float(cv.asarray(1j))", TypeError, "complex"),
    ("int(cv.asarray(cv.nan))", ValueError, "NaN"),
    ("range(x[0, 0])", TypeError, "integers"),
    ("len(x[0, 0])", TypeError, "0-d"),
    ("iter(x[0, 0])", TypeError, "0-d"),
    ("hash(x)", TypeError, "unhashable"),
    ("x.shape = (24,)", AttributeError, "shape|set"),
    ("cv.linalg.inv(cv.zeros((4, 4)))", cv.linalg.LinAlgError, "singular"),
    ("cv.linalg.cholesky(-cv.eye(2))", cv.linalg.LinAlgError, "positive definite"),
    ("cv.fft.fft(x, norm='unit')", ValueError, "backward, ortho, forward"),
    ("cv.pad(x, 1, mode='mirror')", ValueError, "mirror"),
    ("cv.load('/no such folder/a.npy')", OSError, "no such folder"),
    ("x == [1, 2]", TypeError, "compare a cudavec array with list"),
    ("(1, 2) != x", TypeError, "compare a cudavec array with tuple"),
    ("x == range(3)", TypeError, "compare a cudavec array with range"),
    ("x == __import__('fractions').Fraction(1)", TypeError, "with Fraction"),
    ("cv.load('a\\0b')", ValueError, "null"),
    ("cv.elementwise_kernel('ab', 'a + b')", TypeError, "list of names"),
    ("cv.elementwise_kernel(['a'], 'a')(x, x)", TypeError, "1 operands, not 2"),
]


@pytest.mark.parametrize(("code", "error", "words"), CASES, ids=[case[0] for case in CASES])
def test_it_raises_and_changes_nothing(code: str, error: type, words: str) -> None:
    x, n = cv.asarray(sample()), cv.asarray([1, 2, 3], dtype=cv.int8)
    with pytest.raises(error, match=words):
        exec(code, {"cv": cv, "np": np, "x": x, "n": n})
    assert_equal(x, sample())
    assert n.tolist() == [1, 2, 3]


@pytest.mark.skipif(ON_GPU, reason="the default device is a GPU")
def test_a_kernel_needs_a_gpu() -> None:
    with pytest.raises(NotImplementedError, match="GPU"):
        cv.elementwise_kernel(["a"], "a + 1")(cv.ones(1))
    with pytest.raises(NotImplementedError, match="GPU"):
        cv.raw_kernel("", "name")(cv.ones(1), grid=1, block=1)


def test_memory_in_cycles_is_collected_before_it_runs_out() -> None:
    size = 2**20
    gc.collect()
    gc.disable()
    cv.set_memory_limit(cv.memory_in_use() + 3 * size)
    try:
        for turn in range(10):
            cycle: list[Any] = [cv.full(size, turn, dtype=cv.uint8)]
            cycle.append(cycle)
            cv.eval(cycle[0])
        with pytest.raises(MemoryError, match=str(4 * size)):
            cv.eval(cv.ones(4 * size, dtype=cv.uint8))
        assert int(cycle[0][-1]) == 9
    finally:
        cv.set_memory_limit(0)
        gc.enable()


def test_a_missing_library_is_an_import_error() -> None:
    script = """
import os
os.environ["CUDAVEC_LIBRARY"] = "/no such folder/libcudavec.so"
try:
    import cudavec
except ImportError as error:
    print(error)
"""
    assert "/no such folder/libcudavec.so" in run_python(script)
