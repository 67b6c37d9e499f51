"""The standard's linear algebra extension. Matrices are in the last two axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ._array import Array, Axes, checked
from ._binding import C
from ._described import attach
from ._dtypes import DType
from ._library import LinAlgError
from ._products import matmul, matrix_transpose, tensordot, vecdot

# fmt: off
__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh",
    "inv", "logdet", "lstsq", "matmul", "matrix_exp", "matrix_norm", "matrix_power", "matrix_rank",
    "matrix_transpose", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot",
    "trace", "vecdot", "vector_norm",
]
# fmt: on


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class LstsqResult(NamedTuple):
    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    return C.cholesky(x, upper)


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    return C.cross(x1, x2, axis)


def det(x: Array, /) -> Array:
    return C.det(x)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """A view."""
    return C.diagonal(x, offset, -2, -1)


def eig(x: Array, /) -> EigResult:
    return EigResult(*C.eig(x))


def eigvals(x: Array, /) -> Array:
    return C.eigvals(x)


def eigh(x: Array, /) -> EigResult:
    """From the lower triangle."""
    return EigResult(*C.eigh(x, False))


def eigvalsh(x: Array, /) -> Array:
    return C.eigvalsh(x, False)


def inv(x: Array, /) -> Array:
    return C.inverse(x)


def logdet(x: Array, /) -> Array:
    """NaN where a real determinant is negative."""
    return C.logdet(x)


def _right_sides(x1: Array, x2: Array) -> Array:
    """Only one axis makes a vector here, where the library also takes a batch of them."""
    return x2[None, ...] if 1 < checked(x2).ndim == checked(x1).ndim - 1 else x2


def lstsq(
    x1: Array, x2: Array, /, *, rtol: float | Array | None = None, rcond: float | None = None
) -> LstsqResult:
    """The shortest x that minimises the norm of x1 @ x - x2.

    `rcond` is NumPy's name for `rtol`. As there, a negative one means the type's precision.
    """
    if rcond is not None:
        if rtol is not None:
            raise TypeError("lstsq takes rtol or rcond, not both")
        single = C.result_type([checked(x1), checked(x2)]).name in ("float32", "complex64")
        rtol = (2.0**-24 if single else 2.0**-53) if rcond < 0 else rcond
    return LstsqResult(*C.lstsq(x1, _right_sides(x1, x2), rtol))


def matrix_exp(x: Array, /) -> Array:
    return C.matrix_exp(x)


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    if isinstance(ord, str):
        if ord not in ("fro", "nuc"):
            raise ValueError(f'ord must be a number, "fro" or "nuc", not {ord!r}')
        return C.nuclear_norm(x, keepdims) if ord == "nuc" else C.norm(x, (-2, -1), keepdims, 2)
    return C.matrix_norm(x, keepdims, ord)


def matrix_power(x: Array, n: int, /) -> Array:
    return C.matrix_power(x, n)


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    return C.matrix_rank(x, rtol)


def outer(x1: Array, x2: Array, /) -> Array:
    return C.outer(x1, x2)


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    return C.pinverse(x, rtol)


def qr(x: Array, /, *, mode: str = "reduced") -> QRResult:
    if mode not in ("reduced", "complete"):
        raise ValueError(f'mode must be "reduced" or "complete", not {mode!r}')
    return QRResult(*C.qr(x, mode == "complete"))


def slogdet(x: Array, /) -> SlogdetResult:
    return SlogdetResult(*C.slogdet(x))


def solve(x1: Array, x2: Array, /) -> Array:
    return C.solve(x1, _right_sides(x1, x2))


def svd(x: Array, /, *, full_matrices: bool = True) -> SVDResult:
    return SVDResult(*C.svd(x, full_matrices))


def svdvals(x: Array, /) -> Array:
    return C.svdvals(x)


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Array:
    return C.trace(x, offset, dtype)


def vector_norm(x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    return C.norm(x, axis, keepdims, ord)


attach(globals())
if TYPE_CHECKING:
    from ._described_linalg import *  # noqa: F403
