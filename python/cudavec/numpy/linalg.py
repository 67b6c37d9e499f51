"""NumPy's linear algebra."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy

from .. import linalg as own
from .._array import Array
from .._binding import C
from ..linalg import EigResult, LinAlgError, QRResult, SlogdetResult, SVDResult
from ._core import common, floating, given, many_axes, missing, raw, value, wrap
from ._indexing import where
from ._products import cross, dot, matmul, outer, tensordot, vecdot
from ._shapes import expand_dims, matrix_transpose, moveaxis

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv",
    "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose",
    "multi_dot", "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot",
    "vecdot", "vector_norm",
]  # fmt: skip
__getattr__ = missing(__name__)


class EighResult(NamedTuple):
    eigenvalues: Any
    eigenvectors: Any


def _matrices(a: Any, square: bool = False) -> Array:
    x = floating(a)
    if x.ndim < 2 or (square and x.shape[-1] != x.shape[-2]):
        raise LinAlgError(f"expected {'square ' * square}matrices, not the shape {x.shape}")
    if x.dtype.name == "float16":
        raise TypeError("linalg does not take float16")
    return x


def _upper(triangle: str) -> bool:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle.upper() == "U"


def solve(a: Any, b: Any) -> Any:
    return wrap(own.solve(*common(_matrices(a, True), floating(b))))


def inv(a: Any) -> Any:
    return wrap(C.inverse(_matrices(a, True)))


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = 1e-15) -> Any:
    limit = rtol if rcond is None else rcond
    return wrap(C.pinverse(_matrices(a), None if limit is None else floating(limit)))


def lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[Any, ...]:
    x, y = common(_matrices(a), floating(b))
    if x.ndim != 2 or y.ndim not in (1, 2) or len(x) != len(y):
        raise LinAlgError(f"lstsq cannot solve for the shapes {x.shape} and {y.shape}")
    limit = float(numpy.finfo(x.dtype.name).eps * max(x.shape) if rcond is None else rcond)
    solution, residuals, rank, singular = map(value, own.lstsq(x, y, rcond=limit))
    determined = len(x) > x.shape[1] and rank == x.shape[1]
    return solution, residuals.reshape(-1)[: None if determined else 0], rank.astype("i4"), singular


def det(a: Any) -> Any:
    return value(C.det(_matrices(a, True)))


def slogdet(a: Any) -> SlogdetResult:
    return SlogdetResult(*map(value, C.slogdet(_matrices(a, True))))


def cholesky(a: Any, /, *, upper: bool = False) -> Any:
    return wrap(C.cholesky(_matrices(a, True), upper))


def qr(a: Any, mode: str = "reduced") -> Any:
    result = QRResult(*map(wrap, own.qr(_matrices(a), mode="reduced" if mode == "r" else mode)))
    return result.R if mode == "r" else result


def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    return SVDResult(*map(wrap, C.svd(_matrices(a), full_matrices))) if compute_uv else svdvals(a)


def svdvals(x: Any, /) -> Any:
    return wrap(C.svdvals(_matrices(x)))


def _real_if_possible(x: Array, results: list[Any]) -> list[Any]:
    real = x.dtype.kind != "c" and not results[0].imag.any()
    return [it.real.copy() for it in results] if real else results


def _as_numpy_does(x: Array, results: list[Any]) -> list[Any]:
    """From 2.5 on, its eigenvalues are always complex."""
    stays_complex = numpy.lib.NumpyVersion(numpy.__version__) >= "2.5.0.dev0"
    return results if stays_complex else _real_if_possible(x, results)


def eig(a: Any) -> EigResult:
    x = _matrices(a, True)
    return EigResult(*_as_numpy_does(x, list(map(wrap, C.eig(x)))))


def eigvals(a: Any) -> Any:
    x = _matrices(a, True)
    return _as_numpy_does(x, [wrap(C.eigvals(x))])[0]


def eigh(a: Any, UPLO: str = "L") -> EighResult:
    return EighResult(*map(wrap, C.eigh(_matrices(a, True), _upper(UPLO))))


def eigvalsh(a: Any, UPLO: str = "L") -> Any:
    return wrap(C.eigvalsh(_matrices(a, True), _upper(UPLO)))


def matrix_power(a: Any, n: int) -> Any:
    x, inexact = raw(a), _matrices(a, True)
    if x.dtype.kind == "b" and n >= 0:
        return given(functools.reduce(matmul, [x] * n, C.matrix_power(inexact, 0) != 0))
    return wrap(C.matrix_power(x if n >= 0 else inexact, n))


def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    x = given(A)
    if x.ndim < 2:
        return int((x != 0).any())
    if tol is None:
        return value(C.matrix_rank(_matrices(x), None if rtol is None else floating(rtol)))
    return (svdvals(x) > given(tol)[..., None]).sum(-1)


def multi_dot(arrays: Any) -> Any:
    return functools.reduce(dot, arrays)


def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    if isinstance(ord, str):
        raise ValueError(f"a vector has no norm of the order {ord!r}")
    a = floating(x)
    return value(C.norm(a, many_axes(axis, a.ndim) or None, keepdims, ord))


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Any:
    return value(own.matrix_norm(floating(x), keepdims=keepdims, ord="fro" if ord == "f" else ord))


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    a = floating(x)
    axes = many_axes(axis, a.ndim)
    if len(axes) == 1 or (ord is None and (axis is None or len(axes) == 2)):
        return vector_norm(a, axis=axis, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"a norm is over one axis or two, not {len(axes)}")
    result = matrix_norm(moveaxis(a, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result


def cond(x: Any, p: Any = None) -> Any:
    if p in (None, 2, -2):
        singular = svdvals(x)
        largest, least = singular[..., 0], singular[..., -1]
        ratio = least / largest if p == -2 else largest / least
        return value(where(largest == 0, math.inf, ratio)._array)
    a = wrap(_matrices(x, True))
    # A singular matrix has no inverse to take the norm of, so the identity stands in for it.
    singular = slogdet(a).sign == 0
    safe = where(expand_dims(singular, (-2, -1)), matrix_power(a, 0), a)
    ratio = matrix_norm(a, ord=p) * matrix_norm(inv(safe), ord=p)
    return value(where(singular, math.inf, ratio)._array)
