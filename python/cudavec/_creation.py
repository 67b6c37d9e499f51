"""New arrays. Unless a function says otherwise, they are float64 and on the default device."""

from __future__ import annotations

from ._array import Array, Place, Scalar, Shape, checked, operand
from ._binding import C
from ._dtypes import DType


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DType | None = None,
    device: Place = None,
) -> Array:
    ends = (0, start) if stop is None else (start, stop)
    return C.arange(*[operand(value, dtype) for value in (*ends, step)], dtype, device)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Place = None,
    endpoint: bool = True,
) -> Array:
    return C.linspace(operand(start, dtype), operand(stop, dtype), num, endpoint, dtype, device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Place = None,
) -> Array:
    return C.eye(n_rows, n_rows if n_cols is None else n_cols, k, dtype, device)


def empty(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    return C.empty(shape, dtype, None, device)


def zeros(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    return C.zeros(shape, dtype, None, device)


def ones(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    return C.ones(shape, dtype, None, device)


def full(
    shape: Shape, fill_value: Scalar, *, dtype: DType | None = None, device: Place = None
) -> Array:
    return C.full(shape, operand(fill_value, dtype), dtype, None, device)


def empty_like(x: Array, /, *, dtype: DType | None = None, device: Place = None) -> Array:
    return empty(checked(x).shape, dtype=dtype or x.dtype, device=device or x.device)


def zeros_like(x: Array, /, *, dtype: DType | None = None, device: Place = None) -> Array:
    return full_like(x, False, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DType | None = None, device: Place = None) -> Array:
    return full_like(x, True, dtype=dtype, device=device)


def full_like(
    x: Array, /, fill_value: Scalar, *, dtype: DType | None = None, device: Place = None
) -> Array:
    return full(checked(x).shape, fill_value, dtype=dtype or x.dtype, device=device or x.device)


def meshgrid(*arrays: Array, indexing: str = "xy") -> tuple[Array, ...]:
    """Broadcast views of the vectors."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f'indexing must be "xy" or "ij", not {indexing!r}')
    return C.meshgrid(arrays, indexing == "xy") if arrays else ()


def tril(x: Array, /, *, k: int = 0) -> Array:
    return C.tril(x, k)


def triu(x: Array, /, *, k: int = 0) -> Array:
    return C.triu(x, k)


def diag_embed(x: Array, /, *, offset: int = 0, axis1: int = -2, axis2: int = -1) -> Array:
    """Zeros, but for the last axis of x on a diagonal of two new axes."""
    return C.diag_embed(x, offset, axis1, axis2)


def one_hot(labels: Array, /, classes: int | None = None, *, dtype: DType | None = None) -> Array:
    """By default int64, with as many classes as the largest label needs."""
    return C.one_hot(labels, -1 if classes is None else classes, dtype)


def coordinate_ramp(
    shape: Shape, axis: int, *, dtype: DType | None = None, device: Place = None
) -> Array:
    """The position along an axis, less extent // 2."""
    return C.coordinate_ramp(shape, axis, dtype, device)


def radius_ramp(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    """The distance from the centre."""
    return C.radius_ramp(shape, dtype, device)


def angle_ramp(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    """The angle about the centre, in the last two axes."""
    return C.angle_ramp(shape, dtype, device)


def manual_seed(seed: int, /) -> None:
    """Restarts the one stream of random numbers, which is the same on every device."""
    C.manual_seed(seed)


def seed() -> int:
    """Seeds from the system, and gives the seed, with which `manual_seed` repeats the run."""
    return C.seed()


def rand(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    """Uniform in [0, 1)."""
    return C.rand(shape, dtype, device)


def randn(shape: Shape, *, dtype: DType | None = None, device: Place = None) -> Array:
    """Standard normal."""
    return C.randn(shape, dtype, device)


def randint(
    low: int, high: int, shape: Shape, *, dtype: DType | None = None, device: Place = None
) -> Array:
    """From `low` up to, and without, `high`; by default int64."""
    if low < high and high >= 2**63:
        return C.random_integers(operand(low), operand(high - 1), shape, dtype, device)
    return C.randint(low, high, shape, dtype, device)


def randperm(n: int, /, *, dtype: DType | None = None, device: Place = None) -> Array:
    return C.randperm(n, dtype, device)
