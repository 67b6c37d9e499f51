"""Views of another shape, and splits."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable
from typing import Any

from .. import _manipulation as own
from .._array import Array
from .._binding import C
from ._core import (
    along,
    at_axis,
    given,
    host,
    layout_of,
    many_axes,
    named,
    one_axis,
    raw,
    scalar,
    shape_of,
    wrap,
)
from ._creation import asarray

__all__ = [
    "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "broadcast_to",
    "dsplit", "expand_dims", "flip", "fliplr", "flipud", "hsplit", "matrix_transpose",
    "may_share_memory", "moveaxis", "ndim", "permute_dims", "ravel", "reshape", "roll", "rollaxis",
    "rot90", "shape", "size", "split", "squeeze", "swapaxes", "transpose", "trim_zeros", "unstack",
    "vsplit",
]  # fmt: skip


def _viewed(a: Any) -> Array:
    """A view of a scalar would let it change."""
    return a._array.copy() if type(a) is scalar else raw(a)


def shape(a: Any) -> tuple[int, ...]:
    return tuple(a.shape) if hasattr(a, "shape") else raw(a).shape


def ndim(a: Any) -> int:
    return len(shape(a))


def size(a: Any, axis: Any = None) -> int:
    x = raw(a)
    return x.size if axis is None else x.shape[one_axis(axis, x.ndim)]


def may_share_memory(a: Any, b: Any) -> bool:
    return bool(C.shares_storage(raw(a), raw(b)))


def _by_columns(order: str | None, x: Array) -> bool:
    return layout_of(order, x) == "column_major"


def reshape(a: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Any:
    x, extents = _viewed(a), shape_of(shape)
    if _by_columns(order, x):
        return wrap(own.reshape(x.T, extents[::-1], copy=copy).T)
    return wrap(own.reshape(x, extents, copy=copy))


def ravel(a: Any, order: str = "C") -> Any:
    x = _viewed(a)
    return wrap(own.reshape(C.contiguous(x.T if _by_columns(order, x) else x, None), -1))


def transpose(a: Any, axes: Any = None) -> Any:
    if type(a) is scalar:
        return a
    x = raw(a)
    return wrap(x.T if axes is None else C.permute(x, many_axes(axes, x.ndim)))


permute_dims = transpose


def matrix_transpose(x: Any, /) -> Any:
    return wrap(raw(x).mT)


def swapaxes(a: Any, axis1: Any, axis2: Any) -> Any:
    x = raw(a)
    return wrap(C.transpose(x, one_axis(axis1, x.ndim), one_axis(axis2, x.ndim)))


def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    x = raw(a)
    return wrap(own.moveaxis(x, many_axes(source, x.ndim), many_axes(destination, x.ndim)))


def rollaxis(a: Any, axis: Any, start: int = 0) -> Any:
    axis, start = one_axis(axis, ndim(a)), start + ndim(a) if start < 0 else start
    return moveaxis(a, axis, start - (axis < start))


def squeeze(a: Any, axis: Any = None) -> Any:
    if type(a) is scalar:
        return a
    x = raw(a)
    ones = [i for i, extent in enumerate(x.shape) if extent == 1]
    return wrap(own.squeeze(x, many_axes(ones if axis is None else axis, x.ndim)))


def expand_dims(a: Any, axis: Any) -> Any:
    x = _viewed(a)
    return wrap(own.expand_dims(x, many_axes(axis, x.ndim + len(shape_of(axis)))))


def _at_least(*keys: Any) -> Callable[..., Any]:
    """Each key is for arrays with as many axes as its place."""

    def widened(*arys: Any) -> Any:
        arrays = [x[keys[x.ndim]] if x.ndim < len(keys) else x for x in map(asarray, arys)]
        return arrays[0] if len(arrays) == 1 else tuple(arrays)

    return named(f"atleast_{len(keys)}d", widened)


atleast_1d = _at_least(None)
atleast_2d = _at_least((None, None), None)
atleast_3d = _at_least((None, None, None), (None, ..., None), (..., None))


def broadcast_to(array: Any, shape: Any, subok: bool = False) -> Any:
    return wrap(own.broadcast_to(_viewed(array), shape_of(shape)))


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[Any, ...]:
    return tuple(map(wrap, own.broadcast_arrays(*map(_viewed, args))))


def flip(m: Any, axis: Any = None) -> Any:
    x = given(m)
    axes = many_axes(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim))]


def fliplr(m: Any) -> Any:
    return flip(m, 1)


def flipud(m: Any) -> Any:
    return flip(m, 0)


def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Any:
    x = given(m)
    first, second = many_axes(axes, x.ndim)
    x = flip(x, ((), second, (first, second), first)[k % 4])
    return swapaxes(x, first, second) if k % 2 else x


def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    x, shifts = raw(a), shape_of(shift)
    if axis is None:
        return wrap(C.roll(x, sum(shifts), None))
    axes = [one_axis(it, x.ndim) for it in shape_of(axis)]
    total: dict[int, int] = {}
    count = len(shifts) if len(axes) == 1 else len(axes)
    lists = [listed * count if len(listed) == 1 else listed for listed in (axes, list(shifts))]
    for number, step in zip(*lists, strict=True):
        total[number] = total.get(number, 0) + step
    return wrap(C.roll(x, list(total.values()), list(total)))


def trim_zeros(filt: Any, trim: str = "fb") -> Any:
    x = given(filt)
    (kept,) = x.nonzero()
    if not kept.size:
        return x[:0]
    return x[kept[0] if "f" in trim else None : kept[-1] + 1 if "b" in trim else None]


def array_split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Any]:
    x, axis = along(ary, axis)
    extent = x.shape[axis]
    if hasattr(indices_or_sections, "__len__") and ndim(indices_or_sections):
        cuts = [0, *shape_of(indices_or_sections), extent]
    else:
        count = int(indices_or_sections)
        if count <= 0:
            raise ValueError(f"the number of sections must be positive, not {count}")
        each, more = divmod(extent, count)
        cuts = [i * each + min(i, more) for i in range(count + 1)]
    return [wrap(x[at_axis(axis, slice(*ends))]) for ends in itertools.pairwise(cuts)]


def split(ary: Any, indices_or_sections: Any, axis: Any = 0) -> list[Any]:
    parts = array_split(ary, indices_or_sections, axis)
    if not ndim(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise ValueError(f"{size(ary, axis)} does not divide into {len(parts)} equal sections")
    return parts


def hsplit(ary: Any, indices_or_sections: Any) -> list[Any]:
    return split(ary, indices_or_sections, min(ndim(ary) - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[Any]:
    return split(ary, indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[Any]:
    return split(ary, indices_or_sections, 2)


def unstack(x: Any, /, *, axis: Any = 0) -> tuple[Any, ...]:
    return tuple(moveaxis(x, axis, 0))


def as_strided(x: Any, shape: Any = None, strides: Any = None, **ignored: Any) -> Any:
    a = raw(x)
    steps = a.strides if strides is None else shape_of(strides)
    return wrap(own.as_strided(a, a.shape if shape is None else shape_of(shape), steps))


def sliding_window_view(x: Any, window_shape: Any, axis: Any = None, **ignored: Any) -> Any:
    a, windows = raw(x), shape_of(host(window_shape))
    axes = range(a.ndim) if axis is None else [one_axis(it, a.ndim) for it in shape_of(axis)]
    if len(axes) != len(windows):
        raise ValueError(f"{len(windows)} windows do not go with {len(axes)} axes")
    extents = list(a.shape)
    for number, window in zip(axes, windows, strict=True):
        if not 0 <= operator.index(window) <= extents[number]:
            raise ValueError(f"a window of {window} does not fit an extent of {extents[number]}")
        extents[number] -= window - 1
    return as_strided(a, [*extents, *windows], [*a.strides, *[a.strides[i] for i in axes]])
