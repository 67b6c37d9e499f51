"""The user's own CUDA C, compiled at its first use. On the CPU it is a NotImplementedError."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ._array import Array, Operand, Shape
from ._binding import C
from ._dtypes import DType


def elementwise_kernel(
    names: Sequence[str], expression: str, /, *, dtype: DType | None = None, preamble: str = ""
) -> Callable[..., Array]:
    """A function that computes `expression` of its operands, which have these names in it."""
    if isinstance(names, str):
        raise TypeError(f"names must be a list of names, not the string {names!r}")
    listed = list(names)

    def kernel(*operands: Operand) -> Array:
        if len(operands) != len(listed):
            raise TypeError(f"the kernel takes {len(listed)} operands, not {len(operands)}")
        return C.elementwise_kernel(expression, preamble, operands, listed, dtype)

    return kernel


def raw_kernel(source: str, name: str, /) -> Callable[..., None]:
    """A function that launches the `extern "C" __global__` function `name` of `source`."""

    def launch(*arguments: Operand, grid: Shape, block: Shape, shared_bytes: int = 0) -> None:
        C.raw_kernel(source, name, arguments, grid, block, shared_bytes)

    return launch
