"""NumPy's Fourier transforms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import fft as own
from .._array import Array, Place
from .._binding import C
from ._core import deliver, floating, given, missing, named, one_axis, own_type, raw, shape_of, wrap

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift",
    "ihfft", "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip
__getattr__ = missing(__name__)


def _signal(a: Any, name: str) -> Array:
    x = floating(a)
    x = raw(x, "float32") if x.dtype.name == "float16" else x
    if not name.startswith(("rfft", "ihfft")):
        return (wrap(x) + 0j)._array if x.dtype.kind == "f" and name[0] in "hi" else x
    if x.dtype.kind == "c":
        raise TypeError(f"{name} takes real values, not {x.dtype.name}")
    return x


def _along_one(name: str) -> Callable[..., Any]:
    def transform(
        a: Any, n: Any = None, axis: Any = -1, norm: str | None = None, out: Any = None
    ) -> Any:
        x = _signal(a, name)
        options = {"n": n, "axis": one_axis(axis, x.ndim), "norm": norm or "backward"}
        return deliver(getattr(own, name)(x, **options), out)

    return named(name, transform)


def _along_many(name: str, usual: tuple[int, ...] | None = None) -> Callable[..., Any]:
    def transform(
        a: Any, s: Any = None, axes: Any = usual, norm: str | None = None, out: Any = None
    ) -> Any:
        x = _signal(a, name)
        lengths = None if s is None else shape_of(s)
        axes = range(-len(lengths), 0) if axes is None and lengths else axes
        numbers = None if axes is None else [one_axis(it, x.ndim) for it in shape_of(axes)]
        options = {"s": lengths, "axes": numbers, "norm": norm or "backward"}
        return deliver(getattr(own, f"{name[:-1]}n")(x, **options), out)

    return named(name, transform)


fft, ifft, rfft, irfft = map(_along_one, ("fft", "ifft", "rfft", "irfft"))
hfft, ihfft = map(_along_one, ("hfft", "ihfft"))
fftn, ifftn, rfftn, irfftn = map(_along_many, ("fftn", "ifftn", "rfftn", "irfftn"))
fft2, ifft2, rfft2, irfft2 = (
    _along_many(name, (-2, -1)) for name in ("fft2", "ifft2", "rfft2", "irfft2")
)


def _frequencies(function: Callable[..., Array], n: Any, d: Any, device: Place) -> Any:
    if isinstance(d, (int, float)) and not C.is_tracing():
        return wrap(function(n, float(d), own_type(float), device))
    return wrap(function(n, 1.0, own_type(float), device)) / d


def fftfreq(n: Any, d: Any = 1.0, device: Place = None) -> Any:
    return _frequencies(C.fftfreq, n, d, device)


def rfftfreq(n: Any, d: Any = 1.0, device: Place = None) -> Any:
    return _frequencies(C.rfftfreq, n, d, device)


def fftshift(x: Any, axes: Any = None) -> Any:
    return given(C.fftshift(raw(x), axes))


def ifftshift(x: Any, axes: Any = None) -> Any:
    return given(C.ifftshift(raw(x), axes))
