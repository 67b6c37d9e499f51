"""The standard's Fourier transform extension."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ._array import Array, Axes, Axis, Place
from ._binding import C, integer
from ._described import attach
from ._dtypes import DType

# fmt: off
__all__ = [
    "fft", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifftn", "ifftshift", "ihfft", "irfft",
    "irfftn", "rfft", "rfftfreq", "rfftn",
]
# fmt: on


class _AlongOne(Protocol):
    def __call__(
        self, x: Array, /, *, n: int | None = None, axis: Axis = -1, norm: str = "backward"
    ) -> Array: ...


class _AlongMany(Protocol):
    def __call__(
        self,
        x: Array,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[Axis] | None = None,
        norm: str = "backward",
    ) -> Array: ...


def _along_one(name: str) -> _AlongOne:
    def transform(
        x: Array, /, *, n: int | None = None, axis: Axis = -1, norm: str = "backward"
    ) -> Array:
        if n is not None and integer(n) < 1:
            raise ValueError(f"n must be positive, not {n}")
        return getattr(C, name)(x, -1 if n is None else n, axis, norm)

    transform.__name__ = transform.__qualname__ = name
    return transform


def _along_many(name: str) -> _AlongMany:
    def transform(
        x: Array,
        /,
        *,
        s: Sequence[int] | None = None,
        axes: Sequence[Axis] | None = None,
        norm: str = "backward",
    ) -> Array:
        lengths, listed = (None if it is None else list(it) for it in (s, axes))
        return getattr(C, name)(x, lengths, listed, norm)

    transform.__name__ = transform.__qualname__ = name
    return transform


fft, ifft, rfft, irfft = map(_along_one, ("fft", "ifft", "rfft", "irfft"))
hfft, ihfft = map(_along_one, ("hfft", "ihfft"))
fftn, ifftn, rfftn, irfftn = map(_along_many, ("fftn", "ifftn", "rfftn", "irfftn"))


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Place = None
) -> Array:
    return C.fftfreq(n, d, dtype, device)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Place = None
) -> Array:
    return C.rfftfreq(n, d, dtype, device)


def fftshift(x: Array, /, *, axes: Axes = None) -> Array:
    return C.fftshift(x, axes)


def ifftshift(x: Array, /, *, axes: Axes = None) -> Array:
    return C.ifftshift(x, axes)


attach(globals())
if TYPE_CHECKING:
    from ._described_fft import *  # noqa: F403
