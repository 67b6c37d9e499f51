"""Runs Python's collector when the library says that it is time. Only cycles wait for it."""

from __future__ import annotations

import ctypes
import gc
import sys
from typing import Any

from ._library import call, library

NONE, YOUNG, FULL = 0, 1, 2
_OLDEST_GENERATION = {YOUNG: 1, FULL: 2}
_BYTES_PER_OBJECT = 64
_NO_HANDLES = ctypes.c_int64(0)

policy = ctypes.c_void_p()
call(library.cv_gc_new, ctypes.byref(policy))
_due, _done = library.cv_gc_due, library.cv_gc_done
_heap_bytes = ctypes.c_int64(0)

# For each device and kind, the memory in use at the last collection that freed none. Reference
# counts free most arrays, so use rises and falls with no garbage: only a new height is suspect.
_futile: dict[tuple[int, int], int] = {}


def _in_use(device: int) -> int:
    used = ctypes.c_int64()
    library.cv_memory_in_use(ctypes.byref(used), device)
    return used.value


def collect(kind: int, x: Any) -> None:
    """Follows the advice that the library gave after a call on x."""
    device = library.cv_device_of(x)
    while kind != NONE:
        before = _in_use(device)
        if before > _futile.get((device, kind), 0) and gc.isenabled():
            gc.collect(_OLDEST_GENERATION[kind])
            _heap_bytes.value = sys.getallocatedblocks() * _BYTES_PER_OBJECT
            if _in_use(device) >= before:
                _futile[device, kind] = before
        kind = _done(policy, kind, _NO_HANDLES, _heap_bytes)


def watch(x: Any) -> Any:
    """An array or a handle that a call has just made or evaluated."""
    if kind := _due(policy, x, _NO_HANDLES):
        collect(kind, x)
    return x
