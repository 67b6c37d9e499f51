"""Reductions and scans."""

from __future__ import annotations

from ._array import Array, Axes, Axis, Operand, checked
from ._binding import C
from ._dtypes import DType
from ._indexing import only_axis
from ._manipulation import axes_from_zero


def sum(
    x: Array,
    /,
    *,
    axis: Axes = None,
    dtype: DType | None = None,
    keepdims: bool = False,
    where: Array | None = None,
) -> Array:
    """With `where`, of the elements at which that mask is set."""
    if where is None:
        return C.sum(x, axis, keepdims, dtype)
    return C.masked_sum(x, where, axis, keepdims, dtype)


def prod(
    x: Array, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    return C.prod(x, axis, keepdims, dtype)


def mean(
    x: Array, /, *, axis: Axes = None, keepdims: bool = False, dtype: DType | None = None
) -> Array:
    return C.mean(x, axis, keepdims, dtype)


def nansum(
    x: Array, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    return C.nansum(x, axis, keepdims, dtype)


def nanmean(
    x: Array, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    return C.nanmean(x, axis, keepdims, dtype)


def var(
    x: Array, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    return C.var(x, axis, keepdims, correction)


def std(
    x: Array, /, *, axis: Axes = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    return C.std(x, axis, keepdims, correction)


def max(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.amax(x, axis, keepdims)


def min(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.amin(x, axis, keepdims)


def aminmax(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> tuple[Array, Array]:
    return C.aminmax(x, axis, keepdims)


def masked_max(
    x: Array, mask: Array, /, *, axis: Axes = None, keepdims: bool = False
) -> tuple[Array, Array]:
    """The largest element at which the mask is set, and its position; 0 and -1 if there is none."""
    return C.masked_max(x, mask, axis, keepdims)


def masked_min(
    x: Array, mask: Array, /, *, axis: Axes = None, keepdims: bool = False
) -> tuple[Array, Array]:
    """As `masked_max`, for the smallest."""
    return C.masked_min(x, mask, axis, keepdims)


def argmax(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.argmax(x, axis, keepdims)


def argmin(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.argmin(x, axis, keepdims)


def all(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.all(x, axis, keepdims)


def any(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.any(x, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.count_nonzero(x, axis, keepdims)


def logsumexp(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return C.logsumexp(x, axis, keepdims)


def array_equal(x1: Operand, x2: Operand, /) -> bool:
    """Whether shapes and values are the same."""
    return C.equal(x1, x2)


def allclose(
    x1: Operand, x2: Operand, /, *, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return C.allclose(x1, x2, rtol, atol, equal_nan)


def _starting_with(identity: int, x: Array, axis: Axis) -> Array:
    (number,) = axes_from_zero(axis, x.ndim, x)
    return C.pad(x, [0, 0] * (x.ndim - 1 - number) + [1, 0], "constant", identity)


def cumulative_sum(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    axis = only_axis(x, axis)
    sums = C.cumsum(x, axis, dtype)
    return _starting_with(0, sums, axis) if include_initial else sums


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: Axis | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    axis = only_axis(x, axis)
    products = C.cumprod(x, axis, dtype)
    return _starting_with(1, products, axis) if include_initial else products


def cummax(x: Array, /, *, axis: Axis | None = None) -> tuple[Array, Array]:
    """The largest values so far, and their positions."""
    return C.cummax(x, only_axis(x, axis))


def cummin(x: Array, /, *, axis: Axis | None = None) -> tuple[Array, Array]:
    """The smallest values so far, and their positions."""
    return C.cummin(x, only_axis(x, axis))


def logcumsumexp(x: Array, /, *, axis: Axis | None = None) -> Array:
    return C.logcumsumexp(x, only_axis(x, axis))


def diff(
    x: Array,
    /,
    *,
    axis: Axis = -1,
    n: int = 1,
    prepend: Operand | None = None,
    append: Operand | None = None,
) -> Array:
    return C.diff(checked(x), n, axis, prepend, append)


def softmax(x: Array, /, *, axis: Axis = -1, dtype: DType | None = None) -> Array:
    return C.softmax(x, axis, dtype)


def log_softmax(x: Array, /, *, axis: Axis = -1, dtype: DType | None = None) -> Array:
    return C.log_softmax(x, axis, dtype)
