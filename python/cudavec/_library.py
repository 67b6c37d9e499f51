"""Loads the C library, and turns its failures into exceptions."""

from __future__ import annotations

import ctypes
import gc
import os
import sys
from collections.abc import Callable
from typing import Any

WINDOWS = sys.platform == "win32"
OUT_OF_MEMORY, FILE_ERROR = 5, 9
SHORT_WAIT = 0.05
_SHORT_WAIT = ctypes.c_double(SHORT_WAIT)


class LinAlgError(ValueError):
    """A matrix is singular or indefinite, or an iteration does not converge."""

    __module__ = "cudavec.linalg"


_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    2: ValueError,
    3: TypeError,
    4: IndexError,
    OUT_OF_MEMORY: MemoryError,
    FILE_ERROR: OSError,
    10: LinAlgError,
    11: NotImplementedError,
}


def _load() -> ctypes.CDLL:
    packaged = os.path.join(
        os.path.dirname(__file__), "cudavec.dll" if WINDOWS else "libcudavec.so"
    )
    path = os.environ.get("CUDAVEC_LIBRARY") or packaged
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(
            f"cudavec cannot load its library, {path}: {error}. Install the package with pip, or "
            "set CUDAVEC_LIBRARY to a library that you built."
        ) from None


# Its functions have no argtypes, which would double the cost of a call. So pass ctypes values: a
# plain int is taken for 32 bits.
library = _load()


def text_of(name: str, *arguments: Any) -> str | None:
    """The result of a function that returns a string or NULL."""
    function = library[name]
    function.restype = ctypes.c_char_p
    text: bytes | None = function(*arguments)
    return None if text is None else text.decode(errors="replace")


def retry(status: int, function: Callable[..., int], *arguments: Any) -> None:
    """Follows a call that failed. Memory may be held by cycles that the collector has not met."""
    if status == OUT_OF_MEMORY:
        gc.collect()
        status = function(*arguments)
    if status == FILE_ERROR and (number := library.cv_last_errno()):
        raise OSError(number, text_of("cv_last_error"))  # which picks the subclass
    if status:
        raise _EXCEPTIONS.get(status, RuntimeError)(text_of("cv_last_error"))


def call(function: Callable[..., int], *arguments: Any) -> None:
    if status := function(*arguments):
        retry(status, function, *arguments)


def wait_for(x: Any, evaluates: bool = False) -> None:
    """Comes before a call that waits for x's device, and leaves any error for that to report.
    Python sees a signal only between calls, so a long wait is many short ones."""
    done = ctypes.c_bool()
    while not library.cv_wait_for(ctypes.byref(done), x, _SHORT_WAIT, evaluates) and not done:
        pass


def wait_until_done(wait: Callable[..., int], subject: ctypes.c_void_p) -> None:
    """The same for a program or a run, whose errors it raises."""
    done = ctypes.c_bool()
    while not done:
        call(wait, ctypes.byref(done), subject, _SHORT_WAIT)


def _add_nvidia_wheels() -> None:
    """CUDA 13's share a folder. CUDA 12's have one each, as does cuDNN."""
    parts = "cuda_runtime cuda_nvrtc cublas cusolver cufft cusparse nvjitlink cudnn".split()
    places = [("cu13", "bin", "x86_64") if WINDOWS else ("cu13", "lib")]
    places += [(part, "bin" if WINDOWS else "lib") for part in parts]
    roots = [os.path.join(entry, "nvidia") for entry in sys.path if os.path.isabs(entry)]
    roots = [root for root in roots if os.path.isdir(root)]
    for place in places:
        folders = (os.path.join(root, *place) for root in roots)
        if folder := next(filter(os.path.isdir, folders), None):
            call(library.cv_add_dependency_folder, os.fsencode(folder))


_add_nvidia_wheels()
version = text_of("cv_version") or ""
