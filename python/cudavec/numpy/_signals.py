"""Sampled functions: differences, integrals, interpolation, convolution and windows."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._binding import C
from ._core import along, common, floating, given, many_axes, named, one_axis, raw, value, wrap
from ._creation import arange, ones
from ._elementwise import UFUNCS
from ._joins import concatenate
from ._shapes import atleast_1d, broadcast_to, ndim

__all__ = [
    "bartlett", "blackman", "convolve", "correlate", "diff", "ediff1d", "gradient", "hamming",
    "hanning", "interp", "trapezoid", "unwrap",
]  # fmt: skip


def diff(a: Any, n: int = 1, axis: Any = -1, prepend: Any = None, append: Any = None) -> Any:
    x = given(a)
    axis = one_axis(axis, x.ndim)
    if n == 0:
        return x
    edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    parts = [given(it) for it in (prepend, x, append) if it is not None]
    if len(parts) > 1:
        x = concatenate([it if it.ndim else broadcast_to(it, edge) for it in parts], axis)
    return wrap(C.diff(x._array, n, axis, None, None))


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    steps = diff(given(ary).reshape(-1))
    parts = [it for it in (to_begin, steps, to_end) if it is not None]
    return concatenate(parts, None, dtype=steps.dtype)


def _spacing(step: Any) -> Any:
    return step if type(step) in (int, float) else floating(step)


def _even_spacing(step: Any) -> Any:
    """Evenly spaced coordinates count as their step, so that a slope ignores its own sample."""
    if ndim(step) == 1 and len(step) > 1 and not C.is_tracing():
        gaps = diff(floating(step))
        return _spacing(gaps[0] if (gaps == gaps[0]).all() else step)
    return _spacing(step)


def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    x = floating(f)
    axes = many_axes(axis, x.ndim)
    steps = varargs or (1.0,)
    if len(steps) == 1 and not ndim(steps[0]):
        steps *= len(axes)
    if len(steps) != len(axes):
        raise TypeError(f"gradient got {len(steps)} spacings for {len(axes)} axes")
    if any([ndim(it) and len(it) != x.shape[i] for it, i in zip(steps, axes, strict=True)]):
        raise ValueError(f"the coordinates must be as many as the samples, of shape {x.shape}")
    slopes = tuple(
        given(C.gradient(x, _even_spacing(step), number, edge_order), x.dtype)
        for step, number in zip(steps, axes, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    values, axis = along(floating(y), axis)
    spacing = _spacing(dx if x is None else x)
    if x is None and ndim(dx):
        rows = wrap(C.movedim(values, axis, 0))
        return (wrap(C.movedim(raw(rows[1:] + rows[:-1]), 0, axis)) * dx / 2).sum(axis)
    if type(spacing) not in (int, float):
        values = common(values, spacing)[0]
    return value(C.trapezoid(values, spacing, axis))


def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    at, knots, values = given(x, float), given(xp, float), given(fp)
    values = given(values, complex if values.dtype.kind == "c" else float)
    if period is not None:
        if period == 0:
            raise ValueError("the period must not be 0")
        period = abs(period)
        at, order = at % period, (knots % period).argsort()
        knots, values, left, right = (knots % period)[order], values[order], None, None
        knots = concatenate([knots[-1:] - period, knots, knots[:1] + period])
        values = concatenate([values[-1:], values, values[:1]])
    ends = [None if it is None else raw(it, values.dtype) for it in (left, right)]
    return value(C.interp(at._array, knots._array, values._array, *ends))


def unwrap(p: Any, discont: Any = None, axis: Any = -1, *, period: Any = 2 * math.pi) -> Any:
    x, axis = along(p, axis)
    whole = x.dtype.kind in "iu" and type(period) is int
    return given(C.unwrap(floating(x), axis, period, discont or 0), x.dtype if whole else None)


def _vectors(a: Any, v: Any, mode: str) -> list[Any]:
    pair = [wrap(x) for x in common(atleast_1d(a), atleast_1d(v))]
    if any([x.ndim != 1 or not x.size for x in pair]):
        raise ValueError(
            f"expected two vectors, not the shapes {pair[0].shape} and {pair[1].shape}"
        )
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"mode must be 'full', 'same' or 'valid', not {mode!r}")
    return pair


def convolve(a: Any, v: Any, mode: str = "full") -> Any:
    x, mask = sorted(_vectors(a, v, mode), key=len, reverse=True)
    working = int if x.dtype == bool else None
    return given(C.convolve(raw(x, working), raw(mask, working), mode, "zero", "auto"), x.dtype)


def correlate(a: Any, v: Any, mode: str = "valid") -> Any:
    x, mask = _vectors(a, v, mode)
    if len(mask) > len(x):
        return convolve(mask.conj(), x[::-1], mode)[::-1]
    return convolve(x, mask[::-1].conj(), mode)


def _window(name: str, shape: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`shape` takes positions from -1 to 1."""

    def window(M: Any) -> Any:
        return shape(arange(1 - M, M, 2) / (M - 1)) if M > 1 else ones(max(M, 0))

    return named(name, window)


def _wave(t: Any) -> Any:
    return UFUNCS["cos"](math.pi * t)


bartlett = _window("bartlett", lambda t: 1 - abs(t))
blackman = _window("blackman", lambda t: 0.42 + 0.5 * _wave(t) + 0.08 * _wave(2 * t))
hamming = _window("hamming", lambda t: 0.54 + 0.46 * _wave(t))
hanning = _window("hanning", lambda t: 0.5 + 0.5 * _wave(t))
