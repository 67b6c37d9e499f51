"""Sorting, selection, searching, sets and counts. NaN is the greatest, and sorts are stable."""

from __future__ import annotations

from typing import NamedTuple

from ._array import Array, Axes, Axis, Operand, checked, operand
from ._binding import C
from ._manipulation import unstack


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


class Selection(NamedTuple):
    values: Array
    indices: Array


def sort(x: Array, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True) -> Array:
    return C.sorted(x, axis, descending)


def argsort(
    x: Array, /, *, axis: Axis = -1, descending: bool = False, stable: bool = True
) -> Array:
    return C.argsort(x, axis, descending)


def topk(x: Array, k: int, /, *, axis: Axis = -1, largest: bool = True) -> Selection:
    return Selection(*C.topk(x, k, axis, largest))


def kthvalue(x: Array, k: int, /, *, axis: Axis = -1, keepdims: bool = False) -> Selection:
    """k is 1 for the smallest."""
    return Selection(*C.kthvalue(x, k, axis, keepdims))


def median_low(
    x: Array, /, *, axis: Axes = None, keepdims: bool = False, skip_nan: bool = False
) -> Selection:
    """The middle element, or the lower of two, where NumPy's `median` takes their mean."""
    return Selection(*(C.nanmedian if skip_nan else C.median)(x, axis, keepdims))


def mode(x: Array, /, *, axis: Axis = -1, keepdims: bool = False) -> Selection:
    """The smallest of the most frequent values."""
    return Selection(*C.mode(x, axis, keepdims))


def nonzero(x: Array, /) -> tuple[Array, ...]:
    if not checked(x).ndim:
        raise ValueError("nonzero needs an array with an axis")
    return unstack(C.nonzero(x), axis=1)


def searchsorted(
    x1: Array, x2: Operand, /, *, side: str = "left", sorter: Array | None = None
) -> Array:
    if side not in ("left", "right"):
        raise ValueError(f'side must be "left" or "right", not {side!r}')
    return C.searchsorted(x1, operand(x2, x1), side == "right", sorter)


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    return C.isin(operand(x1, x2), operand(x2, x1), invert)


def unique_all(x: Array, /) -> UniqueAll:
    return UniqueAll(*C.unique_all(x))


def unique_counts(x: Array, /) -> UniqueCounts:
    return UniqueCounts(*C.unique_counts(x))


def unique_inverse(x: Array, /) -> UniqueInverse:
    return UniqueInverse(*C.unique_all(x)[::2])


def unique_values(x: Array, /) -> Array:
    return C.unique(x)


def bincount(x: Array, /, weights: Array | None = None, minlength: int = 0) -> Array:
    return C.bincount(x, weights, minlength)


def histogram(
    x: Array,
    /,
    bins: int | Array = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: Array | None = None,
    density: bool = False,
) -> tuple[Array, Array]:
    """The counts and the edges, for a number of equal bins or for an array of edges."""
    if isinstance(bins, Array):
        return C.histogram_between(x, bins, weights, density), bins
    return C.histogram(x, bins, range or (), weights, density)
