"""Who frees what, wherever a KeyboardInterrupt falls.

One can come between any two bytecodes, those of a `__del__` too. So what the library hands out is
written straight into an owner that exists already, an owner is finalised with no Python code, and
ownership moves within one bytecode.
"""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from ._library import library, retry


def python_function(name: str, result: Any, *arguments: Any) -> Any:
    """From the interpreter's C interface."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


as_method = python_function("PyInstanceMethod_New", ctypes.py_object, ctypes.py_object)


class _ByReference:
    from_param = ctypes.byref


def finalizer(name: str, by_reference: bool = False) -> Any:
    """A `__del__` that passes the object to that function of the library."""
    function: Any = library[name]
    function.restype = None
    if by_reference:
        function.argtypes = (_ByReference,)
    return as_method(function)


class Handle(ctypes.c_void_p):
    """Owns a cv_array, or is NULL."""

    __slots__ = ()
    # It is left NULL, since another finalizer of the same cycle may still use the array.
    __del__ = finalizer("cv_python_release_array", by_reference=True)


class Text(ctypes.c_char_p):
    """Owns a text from the library, or is NULL."""

    __slots__ = ()
    __del__ = finalizer("cv_free_text")


_run = operator.methodcaller("__call__")


def _first_failure(steps: tuple[Callable[[], Any], ...]) -> int:
    return next(filter(None, map(_run, steps)), 0)


def hand_over(*steps: Callable[[], Any]) -> None:
    """Runs all the steps with no bytecode between them, unless the first fails.

    Each is a `partial` of a C function. The first gives a status, and the others 0 or None.
    """
    if status := _first_failure(steps):
        retry(status, _first_failure, steps)
