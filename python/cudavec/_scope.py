"""Scopes, which free arrays that something still refers to."""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from ._array import Array, checked
from ._binding import C
from ._library import library
from ._ownership import as_method

_ALL_SCOPES = 0


class _Number:
    from_param = operator.attrgetter("_number")


class _Place:
    from_param = operator.attrgetter("_place")


# Both are the library's own functions, so no bytecode, and so no KeyboardInterrupt, can come
# between them and the `with` statement. ctypes returns an in-out argument; exceptions go unread.
_IN_OUT = 3
_begin = ctypes.CFUNCTYPE(ctypes.c_int, _Place)(  # type: ignore[arg-type]
    ("cv_scope_begin", library), ((_IN_OUT, "scope"),)
)
_end: Any = library["cv_scope_end"]
_end.restype, _end.argtypes = None, (_Number, *[ctypes.py_object] * 3)


class scope:
    """`with scope():` releases the arrays that this thread makes in the block, unless kept."""

    __slots__ = ("_number", "_place")
    __enter__ = as_method(_begin)
    __exit__ = as_method(_end)

    def __init__(self) -> None:
        self._number = ctypes.c_int64(-1)
        self._place = ctypes.pointer(self._number)

    def keep(self, x: Array, /) -> Array:
        """Lets x outlive this scope. It passes to the one around it, if any."""
        C.scope_keep(self._number.value, [checked(x)])
        return x


def keep(x: Array, /) -> Array:
    """Lets x outlive every scope."""
    C.scope_keep(_ALL_SCOPES, [checked(x)])
    return x
