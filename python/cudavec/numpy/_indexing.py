"""Functions that find, read and write positions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from .. import _order
from .._binding import C
from ._core import (
    WEAK,
    along,
    deliver,
    given,
    host,
    one_axis,
    positions,
    promoted,
    raw,
    shape_of,
    target_of,
    type_of,
    value,
    wrap,
)
from ._creation import arange, array, asarray, meshgrid, tri, zeros_like
from ._joins import resize, stack
from ._shapes import broadcast_arrays, broadcast_to, moveaxis, ndim
from ._subscripts import assignable

__all__ = [
    "apply_along_axis", "argwhere", "choose", "compress", "copyto", "diag_indices",
    "diag_indices_from", "diagonal", "extract", "fill_diagonal", "flatnonzero", "ix_",
    "ndenumerate", "nonzero", "piecewise", "place", "put", "put_along_axis", "putmask",
    "ravel_multi_index", "select", "take", "take_along_axis", "tril_indices", "tril_indices_from",
    "triu_indices", "triu_indices_from", "unravel_index", "vectorize", "where",
]  # fmt: skip

_BOUNDS = {"raise": "check", "wrap": "wrap", "clip": "clip"}


def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return nonzero(condition)
    if len(choices) != 2:
        raise ValueError("where takes both x and y, or neither")
    return wrap(C.where(raw(condition, bool), *promoted(*choices)))


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError("select needs as many choices as conditions, and at least one")
    choices = [x if type(x) in WEAK else given(x) for x in choicelist]
    result = given(default, numpy.result_type(*map(type_of, [*choices, default])))
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        if given(condition).dtype != bool:
            raise TypeError(f"select's conditions are bool, not {given(condition).dtype}")
        result = where(condition, choice, result)
    return result


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Any:
    x = asarray(x)
    masks = array(condlist, bool).reshape(-1, *x.shape)
    if len(funclist) - len(masks) not in (0, 1):
        raise ValueError(f"{len(masks)} conditions need as many functions, or one more")
    result = zeros_like(x)
    for mask, function in zip([*masks, ~masks.any(0)], funclist, strict=False):
        result[mask] = function(x[mask], *args, **kw) if callable(function) else function
    return result


def nonzero(a: Any) -> tuple[Any, ...]:
    return tuple(map(wrap, _order.nonzero(raw(a))))


def flatnonzero(a: Any) -> Any:
    return nonzero(given(a).reshape(-1))[0]


def argwhere(a: Any) -> Any:
    return wrap(C.nonzero(raw(a)))


def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: str = "raise") -> Any:
    x, axis = along(a, axis)
    return deliver(C.take_bounded(x, axis, positions(indices), _BOUNDS.get(mode, mode), None), out)


def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Any:
    x, axis = along(arr, axis)
    return wrap(C.take_along_axis(x, positions(indices), axis))


def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Any:
    which, *options = broadcast_arrays(a, *choices)
    which = _bounded(which, len(options), mode)
    return deliver(take_along_axis(stack(options), which[None], 0)._array[0], out)


def compress(condition: Any, a: Any, axis: Any = None, out: Any = None) -> Any:
    return take(a, flatnonzero(condition), axis, out)


def extract(condition: Any, arr: Any) -> Any:
    return compress(condition, arr)


def diagonal(a: Any, offset: int = 0, axis1: Any = 0, axis2: Any = 1) -> Any:
    x = raw(a)
    return wrap(C.diagonal(x, offset, one_axis(axis1, x.ndim), one_axis(axis2, x.ndim)))


# ---- Writes ----


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    target = target_of(dst)
    dtype = numpy.result_type(dst.dtype, src) if type(src) in WEAK else type_of(src)
    if not numpy.can_cast(dtype, dst.dtype, casting):
        raise TypeError(f"cannot cast {dtype} to {dst.dtype} by the rule {casting!r}")
    values = assignable(dst, src)
    dst[...] = values if where is True else C.where(raw(where, bool), values, target)


def put(a: Any, ind: Any, v: Any, mode: str = "raise") -> None:
    places = wrap(positions(ind)).reshape(-1)
    a.flat[places if mode == "raise" else _bounded(places, a.size, mode)] = resize(v, places.size)


def put_along_axis(arr: Any, indices: Any, values: Any, axis: Any) -> None:
    places, axis = wrap(positions(indices)), one_axis(axis, arr.ndim)
    key = list(ix_(*map(arange, arr.shape)))
    key[axis] = places
    arr[tuple(key)] = values


def putmask(a: Any, mask: Any, values: Any) -> None:
    copyto(a, resize(values, a.shape), "unsafe", mask)


def place(arr: Any, mask: Any, vals: Any) -> None:
    put(arr, flatnonzero(mask), vals)


def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    if not ndim(val):
        C.fill_diagonal(target_of(a), assignable(a, val), wrap)
        return
    marks = zeros_like(a, bool)
    C.fill_diagonal(marks._array, True, wrap)
    place(a, marks, val)


# ---- Positions ----


def ix_(*args: Any) -> tuple[Any, ...]:
    vectors = [given(x) for x in args]
    if any([x.ndim != 1 for x in vectors]):
        raise ValueError("ix_ takes vectors")
    vectors = [x.nonzero()[0] if x.dtype == bool or not x.size else x for x in vectors]
    return meshgrid(*vectors, sparse=True, copy=False, indexing="ij")


def diag_indices(n: Any, ndim: int = 2) -> tuple[Any, ...]:
    return (arange(n),) * ndim


def diag_indices_from(arr: Any) -> tuple[Any, ...]:
    return diag_indices(len(arr), arr.ndim)


def tril_indices(n: Any, k: int = 0, m: Any = None) -> tuple[Any, ...]:
    return nonzero(tri(n, m, k, bool))


def triu_indices(n: Any, k: int = 0, m: Any = None) -> tuple[Any, ...]:
    return nonzero(~tri(n, m, k - 1, bool))


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Any, ...]:
    return tril_indices(arr.shape[0], k, arr.shape[1])


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Any, ...]:
    return triu_indices(arr.shape[0], k, arr.shape[1])


def _bounded(indices: Any, extent: int, mode: str) -> Any:
    places = value(positions(indices))
    if mode == "raise":
        if not C.is_tracing() and ((places < 0) | (places >= extent)).any():
            raise ValueError(f"a position is outside the range from 0 to {extent - 1}")
        return places
    if mode not in _BOUNDS:
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    return places % extent if mode == "wrap" else places.clip(0, extent - 1)


def _steps(extents: tuple[int, ...], order: str) -> list[int]:
    parts = range(len(extents))
    return [math.prod(extents[:i] if order == "F" else extents[i + 1 :]) for i in parts]


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Any, ...]:
    extents = shape_of(shape)
    flat = _bounded(indices, math.prod(extents), "raise")
    return tuple(flat // step % n for step, n in zip(_steps(extents, order), extents, strict=True))


def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Any:
    extents = shape_of(dims)
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    parts = zip(multi_index, extents, modes, _steps(extents, order), strict=True)
    return sum(_bounded(x, extent, how) * step for x, extent, how, step in parts)


# ---- Loops in Python, with a call for each element or row ----


def ndenumerate(arr: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    values = host(asarray(arr))
    return zip(numpy.ndindex(values.shape), values.flat, strict=True)


def apply_along_axis(
    func1d: Callable[..., Any], axis: Any, arr: Any, *args: Any, **kwargs: Any
) -> Any:
    x = given(arr)
    axis = one_axis(axis, x.ndim)
    rows = moveaxis(x, axis, -1)
    outer = rows.shape[:-1]
    if 0 in outer:
        raise ValueError(f"apply_along_axis has no rows to apply to in the shape {x.shape}")
    first, *others = [given(func1d(rows[key], *args, **kwargs)) for key in numpy.ndindex(outer)]
    others = [broadcast_to(given(it, first.dtype), first.shape) for it in others]
    results = stack([first, *others]).reshape(outer + first.shape)
    return moveaxis(results, range(len(outer), results.ndim), range(axis, axis + first.ndim))


def vectorize(pyfunc: Callable[..., Any], *details: Any, **options: Any) -> Callable[..., Any]:
    """`pyfunc` takes Python's numbers, so the operands go to the host and the results come back."""
    looped = numpy.vectorize(pyfunc, *details, **options)

    def apply(*arguments: Any, **named: Any) -> Any:
        results = looped(*map(host, arguments), **{name: host(x) for name, x in named.items()})
        return tuple(map(array, results)) if isinstance(results, tuple) else array(results)

    return apply
