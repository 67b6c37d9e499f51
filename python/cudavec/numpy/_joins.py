"""Copies that join, repeat, pad, insert and delete."""

from __future__ import annotations

from typing import Any

import numpy

from .. import _manipulation as own
from .._binding import C
from ._core import (
    WEAK,
    along,
    at_axis,
    common,
    deliver,
    given,
    host,
    one_axis,
    positions,
    raw,
    shape_of,
    type_of,
    wrap,
)
from ._creation import arange, array, empty, ones, sliced_range
from ._shapes import atleast_1d, atleast_2d, atleast_3d, broadcast_to, moveaxis

__all__ = [
    "append", "block", "c_", "column_stack", "concat", "concatenate", "delete", "dstack", "hstack",
    "insert", "pad", "r_", "repeat", "resize", "stack", "tile", "vstack",
]  # fmt: skip


def _joined(arrays: Any, dtype: Any, casting: str) -> list[Any]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"the arrays to join must be a sequence, not a {type(arrays).__name__}")
    listed = [given(x) for x in arrays]
    if not listed:
        raise ValueError("there must be at least one array to join")
    if dtype is None:
        return common(*listed)
    return [x.astype(dtype, casting=casting, copy=False)._array for x in listed]


def concatenate(
    arrays: Any, /, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Any:
    parts = _joined(arrays, dtype, casting)
    axis = None if axis is None else one_axis(axis, parts[0].ndim)
    return deliver(own.concat(parts, axis=axis), out)


concat = concatenate


def stack(
    arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Any:
    parts = _joined(arrays, dtype, casting)
    return deliver(C.stack(parts, one_axis(axis, parts[0].ndim + 1)), out)


def vstack(tup: Any, **options: Any) -> Any:
    return concatenate([atleast_2d(x) for x in tup], 0, **options)


def hstack(tup: Any, **options: Any) -> Any:
    parts = [atleast_1d(x) for x in tup]
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1, **options)


def dstack(tup: Any) -> Any:
    return concatenate([atleast_3d(x) for x in tup], 2)


def _columns(x: Any) -> Any:
    return x.reshape(-1, 1) if x.ndim < 2 else x


def column_stack(tup: Any) -> Any:
    return concatenate([_columns(given(x)) for x in tup], 1)


def append(arr: Any, values: Any, axis: Any = None) -> Any:
    return concatenate([arr, values], axis)


def block(arrays: Any) -> Any:
    def measure(part: Any) -> tuple[int, int]:
        """How deep the lists go, and the most axes in them."""
        if isinstance(part, tuple):
            raise TypeError("blocks are arranged in lists, not tuples")
        if not isinstance(part, list):
            return 0, given(part).ndim
        depths, ranks = zip(*map(measure, part), strict=True) if part else ((), ())
        if len(set(depths)) != 1:
            raise ValueError("the lists of blocks must be equally deep, and none empty")
        return depths[0] + 1, max(ranks)

    def build(part: Any, depth: int) -> Any:
        if not depth:
            return array(part, copy=None, ndmin=max(levels, rank))
        return concatenate([build(it, depth - 1) for it in part], -depth)

    levels, rank = measure(arrays)
    return build(arrays, levels) if levels else array(arrays)


class _Joiner:
    def __init__(self, by_columns: bool) -> None:
        self._by_columns = by_columns

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if any([isinstance(it, str) for it in keys]):
            raise NotImplementedError("r_ and c_ take no directive strings; use concatenate")
        parts = [sliced_range(it) if isinstance(it, slice) else it for it in keys]
        parts = [it if type(it) in WEAK else given(it) for it in parts]
        dtype = numpy.result_type(*map(type_of, parts))
        parts = [atleast_1d(given(it, dtype)) for it in parts]
        if self._by_columns:
            return concatenate([_columns(it) for it in parts], -1)
        return concatenate(parts)


r_, c_ = _Joiner(False), _Joiner(True)


def tile(A: Any, reps: Any) -> Any:
    x, counts = raw(A), shape_of(reps)
    return wrap(C.repeat(x, (1,) * (x.ndim - len(counts)) + counts))


def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    x, axis = along(a, axis)
    counts = int(repeats) if numpy.isscalar(repeats) else positions(repeats)
    return wrap(C.repeat_interleave(x, counts, axis))


def resize(a: Any, new_shape: Any) -> Any:
    x, result = given(a).reshape(-1), empty(new_shape, given(a).dtype)
    result[...] = x[arange(result.size) % x.size].reshape(result.shape) if x.size else 0
    return result


def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    x, axis = along(arr, axis)
    if numpy.isscalar(obj):
        place = range(x.shape[axis])[obj]
        sides = slice(place), slice(place + 1, None)
        return wrap(C.cat([x[at_axis(axis, side)] for side in sides], axis))
    kept = ones(x.shape[axis], bool, device=x.device)
    kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return wrap(x)[at_axis(axis, kept)]


def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> Any:
    old, axis = along(arr, axis)
    x, extent = wrap(old), old.shape[axis]
    places = arange(*obj.indices(extent)) if isinstance(obj, slice) else given(obj)
    places = places.nonzero()[0] if places.dtype == bool else wrap(positions(places))
    if ((places < -extent) | (places > extent)).any():
        raise IndexError(f"a position to insert at is out of range for an extent of {extent}")
    new = array(values, x.dtype, copy=None, ndmin=x.ndim)
    new = new if places.ndim else moveaxis(new, 0, axis)
    count = new.shape[axis] if places.size == 1 else places.size
    new = broadcast_to(new, (*x.shape[:axis], count, *x.shape[axis + 1 :]))
    places = broadcast_to((places + (places < 0) * extent).reshape(-1), count)
    order = concatenate([places, arange(extent)]).argsort()
    return concatenate([new, x], axis)[at_axis(axis, order)]


def _pairs(values: Any, ndim: int) -> list[Any]:
    listed = numpy.asarray(host(values))
    return numpy.broadcast_to(listed, (ndim, 2)).tolist()


_STATISTICS = {"maximum": "max", "minimum": "min", "mean": "mean"}


def pad(array: Any, pad_width: Any, mode: str = "constant", **options: Any) -> Any:
    x = given(array)
    widths = _pairs(pad_width, x.ndim)
    fills = _pairs(options.pop("constant_values", 0) if mode == "constant" else 0, x.ndim)
    if options or mode not in ("constant", "edge", "reflect", "symmetric", "wrap", *_STATISTICS):
        raise NotImplementedError(f"pad has no {', '.join(options) or f'mode {mode!r}'}")
    if min(map(min, widths), default=0) < 0:
        raise ValueError(f"the widths to pad by cannot be negative: {pad_width}")
    if mode == "edge" or (mode == "constant" and len({it for pair in fills for it in pair}) == 1):
        fill = numpy.array(fills[0][0]).astype(x.dtype).item() if mode == "constant" else None
        return wrap(own.pad(x._array, widths, mode=mode, constant_values=fill))
    for axis, ((before, after), ends) in enumerate(zip(widths, fills, strict=True)):
        extent = x.shape[axis]
        if mode in _STATISTICS:
            level = getattr(x, _STATISTICS[mode])(axis, keepdims=True)
            ends = [level.round() if x.dtype.kind in "iu" else level] * 2
        if mode == "constant" or mode in _STATISTICS:
            first, last = (
                broadcast_to(given(end).astype(x.dtype), (*x.shape[:axis], n, *x.shape[axis + 1 :]))
                for end, n in zip(ends, (before, after), strict=True)
            )
            x = concatenate([first, x, last], axis)
            continue
        if not extent and before + after:
            raise ValueError(f"an empty axis cannot be padded in the mode {mode!r}")
        period = max({"wrap": extent, "reflect": 2 * extent - 2}.get(mode, 2 * extent), 1)
        places = (arange(-before, extent + after, device=x.device) % period)._array
        places = C.where(places < extent, places, period - (mode == "symmetric") - places)
        x = wrap(C.take_bounded(x._array, axis, places, "clip", None))
    return x
