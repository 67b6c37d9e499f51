"""What the tests of the Python package share."""

import ctypes
import gc
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from cudavec._library import call, library

ON_GPU = str(cv.default_device()) != "cpu"
needs_gpu = pytest.mark.skipif(not ON_GPU, reason="the default device is not a GPU")
DTYPES = [*cv.__array_namespace_info__().dtypes(), "float16"]


def address(x: cv.Array) -> int | None:
    """Where the first element is, by way of neither exchange protocol."""
    pointer = ctypes.c_void_p()
    call(library.cv_borrow, ctypes.byref(pointer), x)
    call(library.cv_unborrow, x)
    return pointer.value


def sample(dtype: str = "float32", shape: tuple[int, ...] = (4, 6)) -> Any:
    values = np.random.default_rng(1).integers(0, 100, (2, *shape))
    if dtype == "bool":
        return np.asarray(values[0] < 50)
    return np.asarray(values[0] + 1j * values[1] if "complex" in dtype else values[0], dtype)


def assert_equal(got: Any, want: Any) -> None:
    np.testing.assert_array_equal(np.asarray(got), want, strict=True)


def assert_like_numpy(function: Callable[..., Any], *arrays: Any) -> None:
    """Given cudavec's arrays, the function gives cudavec's, with the values of NumPy's."""
    got = function(*(cv.asarray(it, copy=True) for it in arrays))
    want = function(*(it.copy() for it in arrays))
    pairs = zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]
    for ours, theirs in pairs:
        assert type(ours) is cv.Array and ours.device == cv.default_device()
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-9, atol=1e-11, strict=True)


def eventually(condition: Callable[[], bool]) -> bool:
    """Some libraries let go of memory on another thread."""
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        gc.collect()
        time.sleep(0.01)
    return condition()


def run_python(script: str, *options: str) -> str:
    """The output of a new interpreter, which must end cleanly and report no exception."""
    done = subprocess.run([sys.executable, *options, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and "Exception ignored" not in done.stderr, done.stderr
    return done.stdout


class CudaInterfaceOnly:
    """Hides an array's other protocols."""

    def __init__(self, array: Any, **changes: Any) -> None:
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes
