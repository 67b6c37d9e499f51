"""Subscripts, and the functions that read and write by position."""

from __future__ import annotations

import ctypes
import operator
from typing import Any

from . import _dtypes, _host
from ._array import Array, Axis, Operand, Scalar, checked, operand, wrap
from ._binding import C
from ._library import call, library, wait_for
from ._ownership import Handle

_ALL, _POSITION, _, _SLICE, _ARRAY, _NEW_AXIS, _ELLIPSIS = range(7)
# Past any extent, and far enough from the end of int64 for the library's sums.
_FAR = 2**62


class _Subscript(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int32),
        ("start", ctypes.c_int64),
        ("stop", ctypes.c_int64),
        ("step", ctypes.c_int64),
        ("array", ctypes.c_void_p),
    )


def _clipped(value: Any, default: int) -> int:
    if value is None:
        return default
    number = operator.index(value)
    return number if -_FAR < number < _FAR else _FAR if number > 0 else -_FAR


def _has_axes(value: Any) -> bool:
    return bool(getattr(value, "ndim", 0))


def _subscript(key: Any, x: Array, arrays: list[Array]) -> tuple[Any, ...]:
    if type(key) is slice:
        step = _clipped(key.step, 1)
        end = _FAR if step > 0 else -_FAR
        return _SLICE, _clipped(key.start, -end), _clipped(key.stop, end), step
    if key is None or key is Ellipsis:
        return (_NEW_AXIS if key is None else _ELLIPSIS,)
    if type(key) is not Array:
        if isinstance(key, (bool, list, tuple, range)) or _has_axes(key):
            empty = isinstance(key, (list, tuple)) and not key
            key = _host.asarray(key, dtype=_dtypes.int64 if empty else None, device=x.device)
        elif hasattr(key, "__index__"):
            return _POSITION, _clipped(key, 0)
        else:
            raise IndexError(
                f"an index is an integer, a slice, ..., None or an array, not {type(key).__name__}"
            )
    if key.dtype._kind >= _dtypes.FLOAT:
        raise IndexError(f"an index array holds integers or bool, not {key.dtype.name}")
    arrays.append(key)
    return _ARRAY, 0, 0, 0, key._as_parameter_


def _index(function: Any, before: tuple[Any, ...], x: Array, key: Any, *after: Any) -> None:
    keys = key if isinstance(key, tuple) else (key,)
    arrays: list[Array] = []  # alive until the call returns
    fields: list[Any] = [_subscript(each, x, arrays) for each in keys]
    subscripts = (_Subscript * len(keys))(*fields)
    if arrays:
        wait_for(x)
    call(function, *before, x, subscripts, ctypes.c_int64(len(keys)), *after, 0)


def read(x: Array, key: Any) -> Array:
    handle = Handle()
    _index(library.cv_index, (ctypes.byref(handle),), x, key)
    return wrap(handle)


def write(x: Array, key: Any, value: Any, accumulate: bool = False) -> None:
    if type(value) is not Array and (isinstance(value, (list, tuple)) or _has_axes(value)):
        value = _host.asarray(value, dtype=x.dtype, device=x.device)
    _index(library.cv_index_assign, (), x, key, operand(value, x), int(accumulate))


def add_at(x: Array, key: Any, value: Operand, /) -> None:
    """`x[key] += value`, where a position that repeats gets each of its values."""
    write(checked(x), key, value, accumulate=True)


def only_axis(x: Array, axis: Axis | None) -> Axis:
    if axis is None and checked(x).ndim != 1:
        raise ValueError(f"an axis must be given, since the shape is {x.shape}")
    return 0 if axis is None else axis


def take(
    x: Array,
    indices: Array,
    /,
    *,
    axis: Axis | None = None,
    bounds: str = "check",
    fill: Scalar | None = None,
) -> Array:
    """The entries at these positions. `bounds` may be "wrap", "clip", or "skip" to read `fill`."""
    return C.take_bounded(x, only_axis(x, axis), indices, bounds, fill)


def put(
    x: Array,
    indices: Array,
    values: Operand,
    /,
    *,
    axis: Axis | None = None,
    bounds: str = "check",
    accumulate: bool = False,
) -> None:
    """Writes, or adds, to what `take` would read."""
    C.put_bounded(x, only_axis(x, axis), indices, values, bounds, accumulate)


def take_along_axis(x: Array, indices: Array, /, *, axis: Axis = -1) -> Array:
    return C.take_along_axis(x, indices, axis)


def put_along_axis(
    x: Array, indices: Array, values: Operand, /, *, axis: Axis = -1, accumulate: bool = False
) -> None:
    """PyTorch's `scatter_`, or with `accumulate` its `scatter_add_`."""
    C.scatter_assign(x, axis, indices, values, accumulate)


def fill_diagonal(x: Array, value: Operand, /, *, wrap: bool = False) -> None:
    C.fill_diagonal(x, value, wrap)
