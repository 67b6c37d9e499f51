"""Products, convolutions and differences."""

from __future__ import annotations

import operator
from collections.abc import Sequence

from ._array import Array, Axes, Shape, checked, like
from ._binding import C

_PADDINGS = {"valid": 0, "same": -65536}


def matmul(x1: Array, x2: Array, /) -> Array:
    return C.matmul(x1, x2)


def matrix_transpose(x: Array, /) -> Array:
    return checked(x).mT


def tensordot(
    x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    if not isinstance(axes, (tuple, list)):
        if not 0 <= operator.index(axes) <= checked(x1).ndim:
            raise ValueError(f"cannot contract {axes} axes of the shape {x1.shape}")
        axes = range(-axes, 0), range(axes)
    first, second = (list(side) if isinstance(side, Sequence) else side for side in axes)
    return like(x1, C.tensordot(x1, x2, first, second))


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    return C.vecdot(x1, x2, axis)


def correlate(
    x: Array, mask: Array, /, mode: str = "full", *, boundary: str = "zero", method: str = "auto"
) -> Array:
    """As in scipy.signal, for a mask of 1 to 3 axes. `boundary` may be "wrap"."""
    return C.correlate(x, mask, mode, boundary, method)


def convolve(
    x: Array, mask: Array, /, mode: str = "full", *, boundary: str = "zero", method: str = "auto"
) -> Array:
    """As `correlate`, with the mask reversed and not conjugated."""
    return C.convolve(x, mask, mode, boundary, method)


def _padding(padding: Shape | str) -> Shape:
    if isinstance(padding, str) and padding not in _PADDINGS:
        raise ValueError(f'padding must be numbers, "valid" or "same", not {padding!r}')
    return _PADDINGS[padding] if isinstance(padding, str) else padding


def conv1d(
    x: Array,
    weight: Array,
    /,
    bias: Array | None = None,
    stride: Shape = 1,
    padding: Shape | str = 0,
    dilation: Shape = 1,
    groups: int = 1,
) -> Array:
    """As in PyTorch: x is (batch, channels, length)."""
    return C.conv1d(x, weight, bias, stride, _padding(padding), dilation, groups)


def conv2d(
    x: Array,
    weight: Array,
    /,
    bias: Array | None = None,
    stride: Shape = 1,
    padding: Shape | str = 0,
    dilation: Shape = 1,
    groups: int = 1,
) -> Array:
    """As in PyTorch: x is (batch, channels, height, width)."""
    return C.conv2d(x, weight, bias, stride, _padding(padding), dilation, groups)


def conv3d(
    x: Array,
    weight: Array,
    /,
    bias: Array | None = None,
    stride: Shape = 1,
    padding: Shape | str = 0,
    dilation: Shape = 1,
    groups: int = 1,
) -> Array:
    """As in PyTorch: x is (batch, channels, depth, height, width)."""
    return C.conv3d(x, weight, bias, stride, _padding(padding), dilation, groups)


def einsum(equation: str, /, *operands: Array) -> Array:
    """Einstein's summation, as in einsum("ij,jk->ik", a, b)."""
    # opt_einsum calls this and tensordot for cudavec.numpy's arrays too, and expects them back.
    result = C.einsum(equation, operands)
    return like(operands[0], result)


def cyclic_hessian(x: Array, /, *, axis: Axes = None) -> Array:
    """Central differences of central differences, wrapping around, for each pair of axes."""
    return C.cyclic_hessian(x, axis)
