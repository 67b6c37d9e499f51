"""Products of vectors, matrices and tensors."""

from __future__ import annotations

import string
from typing import Any

from .. import _products as own
from .._binding import C
from ._core import common, deliver, given, one_axis, raw, shape_of, value, wrap
from ._indexing import diagonal
from ._joins import pad
from ._shapes import moveaxis

__all__ = [
    "cross", "dot", "einsum", "inner", "kron", "matmul", "outer", "tensordot", "trace", "vdot",
    "vecdot",
]  # fmt: skip


def _product(function: Any, *operands: Any) -> Any:
    """Bool counts as 0 and 1, and the result says whether a sum is not 0."""
    arrays = common(*operands)
    if arrays[0].dtype.kind == "b":
        return function(*[raw(x, "float32") for x in arrays]) != 0
    return raw(function(*arrays), arrays[0].dtype)


def matmul(x1: Any, x2: Any, /, out: Any = None, *, dtype: Any = None) -> Any:
    (out,) = out if isinstance(out, tuple) else (out,)
    return deliver(_product(C.matmul, raw(x1, dtype), raw(x2, dtype)), out)


def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    axes = tuple(map(shape_of, axes)) if isinstance(axes, (list, tuple)) else axes
    return wrap(_product(lambda x, y: own.tensordot(x, y, axes=axes), a, b))


def dot(a: Any, b: Any, out: Any = None) -> Any:
    x, y = given(a), given(b)
    if not (x.ndim and y.ndim):
        return deliver(raw(x * y), out)
    if y.ndim <= 2:
        return matmul(x, y, out)
    return deliver(raw(tensordot(x, y, (-1, -2))), out)


def inner(a: Any, b: Any, /) -> Any:
    x, y = given(a), given(b)
    return value(raw(tensordot(x, y, (-1, -1)))) if x.ndim and y.ndim else x * y


def vdot(a: Any, b: Any, /) -> Any:
    return matmul(given(a).reshape(-1).conj(), given(b).reshape(-1))


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    return value(_product(lambda x, y: C.vecdot(x, y, axis), x1, x2))


def outer(a: Any, b: Any, out: Any = None) -> Any:
    return deliver(raw(given(a).reshape(-1, 1) * given(b).reshape(-1)), out)


def kron(a: Any, b: Any) -> Any:
    return value(_product(C.kron, a, b))


def _letters(numbers: Any) -> str:
    alphabet = string.ascii_uppercase + string.ascii_lowercase
    return "".join("..." if it is Ellipsis else alphabet[it] for it in numbers)


def einsum(
    *operands: Any,
    out: Any = None,
    optimize: Any = False,
    dtype: Any = None,
    order: str = "K",
    casting: str = "safe",
) -> Any:
    """The library chooses the order of the products, whatever `optimize` says."""
    if isinstance(operands[0], str):
        equation, arrays = operands[0], operands[1:]
    else:
        paired = len(operands) // 2 * 2
        equation, arrays = ",".join(map(_letters, operands[1::2])), operands[:paired:2]
        equation = "->".join([equation, *map(_letters, operands[paired:])])
    listed = [raw(x, dtype) for x in arrays]
    return deliver(_product(lambda *xs: C.einsum(equation, xs), *listed), out)


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    axisa, axisb, axisc = (axisa, axisb, axisc) if axis is None else (axis,) * 3
    pair = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if any([x.shape[-1] not in (2, 3) for x in pair]):
        raise ValueError("a cross product is of vectors with 2 or 3 elements")
    x, y = (
        it if it.shape[-1] == 3 else pad(it, [(0, 0)] * (it.ndim - 1) + [(0, 1)]) for it in pair
    )
    rank = max(x.ndim, y.ndim)
    product = wrap(C.cross(*common(*[it[(None,) * (rank - it.ndim)] for it in (x, y)]), -1))
    if pair[0].shape[-1] == pair[1].shape[-1] == 2:
        return product[..., 2]
    return moveaxis(product, -1, one_axis(axisc, rank))


def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Any:
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype, out)
