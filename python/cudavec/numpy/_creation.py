"""New arrays. They go to the default device, or beside the array that they are like."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy

from .._array import Array, Place
from .._binding import C
from ._core import (
    OURS,
    SEQUENCES,
    given,
    host,
    layout_of,
    named,
    ndarray,
    own_type,
    raw,
    scalar,
    shape_of,
    type_of,
    wrap,
)
from ._elementwise import UFUNCS

__all__ = [
    "arange", "array", "asanyarray", "asarray", "ascontiguousarray", "asfortranarray", "astype",
    "copy", "diag", "diagflat", "empty", "empty_like", "eye", "frombuffer", "fromfunction",
    "fromiter", "full", "full_like", "geomspace", "identity", "indices", "linspace", "logspace",
    "meshgrid", "mgrid", "ogrid", "ones", "ones_like", "tri", "tril", "triu", "vander", "zeros",
    "zeros_like",
]  # fmt: skip


def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    device: Place = None,
    like: Any = None,
) -> Any:
    x = raw(object, dtype, device)
    x = x if device is None else x.to_device(device)
    own = object._array if type(object) in OURS else object
    fresh = isinstance(object, SEQUENCES) or (type(own) is Array and x is not own)
    layout = layout_of(order, x)
    needed = type(object) is scalar or (order in ("C", "F") and not C.is_contiguous(x, layout))
    if copy is False and (fresh or needed):
        raise ValueError("copy=False, but this array cannot be made without a copy")
    if needed or (copy and not fresh):
        x = C.clone(x, layout)
    if x.ndim < ndmin:
        x = x[(None,) * (ndmin - x.ndim)]
    return object if type(object) is ndarray and x is own else wrap(x)


def asarray(
    a: Any,
    dtype: Any = None,
    order: str | None = None,
    *,
    device: Place = None,
    copy: bool | None = None,
    like: Any = None,
) -> Any:
    """Shares the memory of a cudavec.Array, and of any other array on the same device."""
    return array(a, dtype, copy=copy, order=order, device=device)


asanyarray = asarray


def ascontiguousarray(a: Any, dtype: Any = None) -> Any:
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Any, dtype: Any = None) -> Any:
    return array(a, dtype, copy=None, order="F", ndmin=1)


def copy(a: Any, order: str = "K", subok: bool = False) -> Any:
    return array(a, order=order)


def astype(
    x: Any,
    dtype: Any,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Any:
    x = given(x)
    if not numpy.can_cast(x.dtype, own_type(dtype).name, casting):
        raise TypeError(f"cannot cast {x.dtype} to {numpy.dtype(dtype)} by the rule {casting!r}")
    if type(x) is scalar:
        return wrap(raw(x, own_type(dtype)), scalar)
    return array(x, own_type(dtype), copy=copy or None, order=order)


def frombuffer(*arguments: Any, **options: Any) -> Any:
    return array(numpy.frombuffer(*arguments, **options))


def fromiter(iter: Any, dtype: Any, count: int = -1) -> Any:
    return array(numpy.fromiter(iter, dtype, count))


def fromfunction(
    function: Callable[..., Any], shape: Any, *, dtype: Any = float, **options: Any
) -> Any:
    return function(*indices(shape, dtype), **options)


# ---- Filled ----


def full(
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "C",
    *,
    device: Place = None,
    like: Any = None,
) -> Any:
    return wrap(
        C.clone(C.expand(raw(fill_value, dtype, device), _extents(shape)), layout_of(order))
    )


def _extents(shape: Any) -> tuple[int, ...]:
    extents = shape_of(shape)
    if min(extents, default=0) < 0:
        raise ValueError(f"the shape {extents} has a negative extent")
    return extents


def _filled(name: str) -> Callable[..., Any]:
    def make(
        shape: Any, dtype: Any = None, order: str = "C", *, device: Place = None, like: Any = None
    ) -> Any:
        return wrap(getattr(C, name)(_extents(shape), own_type(dtype), layout_of(order), device))

    return named(name, make)


def _like(make: Callable[..., Any]) -> Callable[..., Any]:
    def like(
        a: Any,
        dtype: Any = None,
        order: str = "K",
        subok: bool = True,
        shape: Any = None,
        *,
        device: Place = None,
    ) -> Any:
        x = raw(a)
        order = "F" if layout_of(order, x) == "column_major" else "C"
        shape = x.shape if shape is None else shape
        return make(shape, x.dtype if dtype is None else dtype, order, device=device or x.device)

    return named(f"{make.__name__}_like", like)


empty, zeros, ones = map(_filled, ("empty", "zeros", "ones"))
empty_like, zeros_like, ones_like = map(_like, (empty, zeros, ones))


def full_like(a: Any, fill_value: Any, *arguments: Any, **options: Any) -> Any:
    def make(shape: Any, *details: Any, device: Place) -> Any:
        return full(shape, fill_value, *details, device=device)

    return _like(make)(a, *arguments, **options)


# ---- Ranges. They repeat NumPy's roundings, since scripts compare such values with ==. ----


def _counting(count: int, dtype: Any, device: Place = None) -> Any:
    return wrap(C.arange(0, max(count, 0), 1, own_type(dtype), device))


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: Any = None,
    *,
    device: Place = None,
    like: Any = None,
) -> Any:
    if start is None and stop is None:
        raise TypeError("arange() needs a stop")
    start, stop = (0, start) if stop is None else (0 if start is None else start, stop)
    ends = [numpy.asarray(host(x))[()] for x in (start, stop, 1 if step is None else step)]
    dtype = numpy.result_type(numpy.int64, *ends) if dtype is None else numpy.dtype(dtype)
    start, stop, step = (x.item() for x in ends)
    if all([isinstance(x, int) for x in (start, stop, step)]):
        count = -((start - stop) // step)
    elif math.isfinite(length := (stop - start) / step):
        count = math.ceil(length)
    else:
        raise ValueError(f"arange cannot count from {start} to {stop} by {step}")
    first, second = numpy.array([start, start + step]).astype(dtype)
    with numpy.errstate(over="ignore"):
        stride = second - first
    return _counting(count, dtype, device) * stride + first


def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Place = None,
) -> Any:
    num = operator.index(num)
    if num < 0:
        raise ValueError(f"the number of samples, {num}, must not be negative")
    start, stop = (given(x) if isinstance(x, SEQUENCES) else x for x in (start, stop))
    working = numpy.result_type(type_of(start), type_of(stop), 1.0)
    if type(start) in OURS or type(stop) in OURS or numpy.ndim(start) or numpy.ndim(stop):
        start, stop = given(start, working), given(stop, working)
    else:
        start, stop = working.type(start), working.type(stop)
    span, parts = stop - start, num - 1 if endpoint else num
    step = span / parts if parts > 0 else math.nan
    counts = _counting(num, int, device).reshape(num, *[1] * span.ndim)
    values = counts.astype(working) * (step if parts > 0 else span) + start
    if endpoint and num > 1:
        values = wrap(C.where(raw(counts == num - 1), raw(stop, None, device), values._array))
    if dtype is not None:
        values = (UFUNCS["floor"](values) if own_type(dtype).kind in "iu" else values).astype(dtype)
    values = wrap(C.movedim(values._array, 0, axis))
    return (values, step) if retstep else values


def logspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    return given(UFUNCS["power"](base, linspace(start, stop, num, endpoint, axis=axis)), dtype)


def geomspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, dtype: Any = None
) -> Any:
    start, stop = host(start), host(stop)
    if not numpy.all(start) or not numpy.all(stop):
        raise ValueError("a geometric sequence cannot include zero")
    sign = numpy.sign(start)
    values = logspace(numpy.log10(start / sign), numpy.log10(stop / sign), num, endpoint) * sign
    values[:1] = start
    if endpoint:
        values[1:][-1:] = stop
    return given(values, dtype)


# ---- Grids ----


def _spread(vectors: list[Any], sparse: bool, swapped: bool = False) -> list[Any]:
    """Views of each vector along an axis of its own."""
    axes = list(range(len(vectors)))
    if swapped and len(axes) > 1:
        axes[:2] = 1, 0
    shape = [vectors[axis].size for axis in axes]
    parts = [
        x.reshape([x.size if i == axis else 1 for i in range(len(axes))])
        for x, axis in zip(vectors, axes, strict=True)
    ]
    return parts if sparse else [wrap(C.expand(x._array, shape)) for x in parts]


def meshgrid(*xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> Any:
    if indexing not in ("xy", "ij"):
        raise ValueError(f'indexing must be "xy" or "ij", not {indexing!r}')
    parts = _spread([given(x) for x in xi], sparse, indexing == "xy")
    return tuple(x.copy() if copy else x for x in parts)


def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    parts = _spread([_counting(extent, dtype) for extent in shape_of(dimensions)], sparse)
    return tuple(parts) if sparse else array(parts, dtype)


def sliced_range(key: slice) -> Any:
    """The values of start:stop:step, where an imaginary step is their number."""
    start, stop, step = host(key.start) or 0, host(key.stop), host(key.step)
    if isinstance(step, (complex, numpy.complexfloating)):
        return linspace(start, stop, int(abs(step)))
    return arange(start, stop, step)


class _Grid:
    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return sliced_range(key)
        vectors = [sliced_range(it) for it in key]
        dtype = numpy.result_type(*[x.dtype for x in vectors])
        parts = _spread([given(x, dtype) for x in vectors], self._sparse)
        return tuple(parts) if self._sparse else array(parts)


mgrid, ogrid = _Grid(False), _Grid(True)

# ---- Matrices ----


def eye(
    N: Any,
    M: Any = None,
    k: int = 0,
    dtype: Any = float,
    order: str = "C",
    *,
    device: Place = None,
    like: Any = None,
) -> Any:
    return asarray(C.eye(N, N if M is None else M, k, own_type(dtype), device), order=order)


def identity(n: Any, dtype: Any = None) -> Any:
    return eye(n, dtype=dtype)


def diag(v: Any, k: int = 0) -> Any:
    x = raw(v)
    if x.ndim not in (1, 2):
        raise ValueError(f"diag takes a vector or a matrix, not the shape {x.shape}")
    return wrap(C.diag_embed(x, k, -2, -1) if x.ndim == 1 else C.diagonal(x, k, 0, 1))


def diagflat(v: Any, k: int = 0) -> Any:
    return diag(given(v).reshape(-1), k)


def _matrices(m: Any) -> Array:
    x = raw(m)
    return C.expand(x, (x.size, x.size)) if x.ndim == 1 else x


def tril(m: Any, k: int = 0) -> Any:
    return wrap(C.tril(_matrices(m), k))


def triu(m: Any, k: int = 0) -> Any:
    return wrap(C.triu(_matrices(m), k))


def tri(N: Any, M: Any = None, k: int = 0, dtype: Any = float, *, like: Any = None) -> Any:
    return tril(ones((N, N if M is None else M), dtype), k)


def vander(x: Any, N: Any = None, increasing: bool = False) -> Any:
    x = given(x)
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector, not the shape {x.shape}")
    powers = arange(x.size if N is None else N)
    return x[:, None] ** (powers if increasing else powers[::-1])
