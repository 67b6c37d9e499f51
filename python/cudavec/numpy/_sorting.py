"""Sorts, searches and sets. Every sort is stable, and a partition is a whole sort."""

from __future__ import annotations

from typing import Any

from .._array import Array
from .._binding import C
from .._order import searchsorted as search
from ._core import along, common, given, one_axis, positions, raw, shape_of, value, wrap
from ._creation import arange, empty, ones
from ._joins import concatenate
from ._shapes import moveaxis

__all__ = [
    "argpartition", "argsort", "digitize", "intersect1d", "isin", "lexsort", "partition",
    "searchsorted", "setdiff1d", "setxor1d", "sort", "sort_complex", "union1d", "unique",
]  # fmt: skip


def _order_of(keys: list[Array], axis: int) -> Array:
    """The last key counts most."""
    keys = [it for x in keys for it in ((C.imag(x), C.real(x)) if x.dtype.kind == "c" else (x,))]
    order = C.argsort(keys[0], axis, False)
    for key in keys[1:]:
        within = C.argsort(C.take_along_axis(key, order, axis), axis, False)
        order = C.take_along_axis(order, within, axis)
    return order


def sort(a: Any, axis: Any = -1, kind: str | None = None, *, stable: bool | None = None) -> Any:
    x, axis = along(a, axis)
    if x.dtype.kind == "c":
        return wrap(C.take_along_axis(x, _order_of([x], axis), axis))
    return wrap(C.sorted(x, axis, False))


def argsort(a: Any, axis: Any = -1, kind: str | None = None, *, stable: bool | None = None) -> Any:
    x, axis = along(a, axis)
    return wrap(_order_of([x], axis))


def sort_complex(a: Any) -> Any:
    return sort(given(a) + 0j)


def lexsort(keys: Any, axis: Any = -1) -> Any:
    listed = [raw(key) for key in keys]
    if len({x.shape for x in listed}) != 1:
        raise ValueError("lexsort needs keys of one shape, and at least one")
    return wrap(_order_of(listed, one_axis(axis, listed[0].ndim)))


def _partitioned(a: Any, kth: Any, axis: Any) -> tuple[Array, int]:
    x, axis = along(a, axis)
    if x.size and not all([-x.shape[axis] <= k < x.shape[axis] for k in shape_of(kth)]):
        raise ValueError(f"kth, {kth}, is out of range for an extent of {x.shape[axis]}")
    return x, axis


def partition(a: Any, kth: Any, axis: Any = -1, kind: str = "introselect") -> Any:
    return sort(*_partitioned(a, kth, axis))


def argpartition(a: Any, kth: Any, axis: Any = -1, kind: str = "introselect") -> Any:
    return argsort(*_partitioned(a, kth, axis))


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Any:
    table, wanted = common(a, v)
    if table.ndim != 1:
        raise ValueError(f"searchsorted looks in a vector, not in the shape {table.shape}")
    order = None if sorter is None else positions(sorter)
    return value(search(table, wanted, side=side, sorter=order))


def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    edges, side = given(bins), "left" if right else "right"
    if C.is_tracing() or (edges[1:] >= edges[:-1]).all():
        return searchsorted(edges, x, side)
    if not (edges[1:] <= edges[:-1]).all():
        raise ValueError("the bins must ascend or descend")
    return len(edges) - searchsorted(edges[::-1], x, side)


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    x = given(ar)
    items = x.reshape(-1) if axis is None else moveaxis(x, axis, 0)
    count = len(items)
    if items.ndim > 1:
        order = lexsort(items.reshape(count, -1).T[::-1]) if items.size else arange(count)
    else:
        order = argsort(items) if return_index or return_inverse else None
    ordered = sort(items) if order is None else items[order]
    before, after = ordered[:-1], ordered[1:]
    changes = before != after
    if equal_nan and items.ndim == 1:
        changes &= (before == before) | (after == after)
    first = concatenate([ones(min(count, 1), bool), changes.any(tuple(range(1, items.ndim)))])
    (starts,) = first.nonzero()
    results = [moveaxis(ordered[starts], 0, axis or 0)]
    if return_index and order is not None:
        results.append(order[starts])
    if return_inverse:
        inverse = empty(count, int)
        inverse[order] = first.cumsum() - 1
        results.append(inverse.reshape(x.shape) if axis is None else inverse)
    if return_counts:
        results.append(concatenate([starts, [count]])[1:] - starts)
    return tuple(results) if len(results) > 1 else results[0]


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Any:
    return wrap(C.isin(*common(element, test_elements), invert))


def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    (a, in_a), (b, in_b) = (unique(x, return_index=True) for x in common(ar1, ar2))
    shared = isin(a, b)
    return (a[shared], in_a[shared], in_b[isin(b, a)]) if return_indices else a[shared]


def union1d(ar1: Any, ar2: Any) -> Any:
    return unique(concatenate([ar1, ar2], None))


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    x = given(ar1).reshape(-1) if assume_unique else unique(ar1)
    return x[isin(x, ar2, invert=True)]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    return union1d(setdiff1d(ar1, ar2), setdiff1d(ar2, ar1))
