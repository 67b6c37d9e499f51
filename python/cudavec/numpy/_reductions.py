"""Sums, extremes, means and spreads, with and without NaN."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy

from .._array import Array
from .._binding import C
from ._core import along, deliver, floating, given, many_axes, named, raw, value, wrap
from ._elementwise import UFUNCS
from ._indexing import where as choose_where
from ._shapes import broadcast_to, expand_dims

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "average", "count_nonzero", "cumprod",
    "cumsum", "max", "mean", "median", "min", "nanargmax", "nanargmin", "nancumprod", "nancumsum",
    "nanmax", "nanmean", "nanmedian", "nanmin", "nanpercentile", "nanprod", "nanquantile", "nanstd",
    "nansum", "nanvar", "percentile", "prod", "ptp", "quantile", "std", "sum", "var",
]  # fmt: skip

Function = Callable[..., Any]


def _folding(name: str, operation: str) -> Function:
    def fold(a: Any, axis: Any = None, *arguments: Any, **options: Any) -> Any:
        return UFUNCS[operation].reduce(a, axis, *arguments, **options)

    return named(name, fold)


def _folding_untyped(name: str, operation: str) -> Function:
    def fold(a: Any, axis: Any = None, *arguments: Any, dtype: Any = None, **options: Any) -> Any:
        return UFUNCS[operation].reduce(a, axis, dtype, *arguments, **options)

    return named(name, fold)


def _scanning(name: str, operation: str) -> Function:
    def scan(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        return UFUNCS[operation].accumulate(*along(a, axis), dtype, out)

    return named(name, scan)


def _locating(name: str) -> Function:
    def locate(a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
        x = raw(a)
        axes = None if axis is None or not x.ndim else along(x, axis)[1]
        return deliver(getattr(C, name)(x, axes, keepdims), out)

    return named(name, locate)


sum, prod = _folding("sum", "add"), _folding("prod", "multiply")
amax = max = _folding_untyped("max", "maximum")
amin = min = _folding_untyped("min", "minimum")
all, any = _folding_untyped("all", "logical_and"), _folding_untyped("any", "logical_or")
cumsum, cumprod = _scanning("cumsum", "add"), _scanning("cumprod", "multiply")
argmax, argmin = _locating("argmax"), _locating("argmin")


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum(raw(a, bool), axis, keepdims=keepdims)


def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Any:
    x = raw(a)
    return UFUNCS["subtract"](max(x, axis, None, keepdims), min(x, axis, None, keepdims), out)


def _count(x: Array, axis: Any, keepdims: bool, where: Any) -> Any:
    if where is True:
        return math.prod([x.shape[i] for i in many_axes(axis, x.ndim)])
    return sum(broadcast_to(where, x.shape), axis, keepdims=keepdims)


def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    x = floating(a) if dtype is None else raw(a, dtype)
    axes = many_axes(axis, x.ndim)
    if where is True and axes and x.dtype.kind in "fc":
        return deliver(C.mean(x, axes, keepdims, None), out)
    if axes and x.dtype.kind in "fc":
        counted = raw(broadcast_to(where, x.shape), bool)
        of_numbers = C.nanmean(raw(choose_where(counted, x, math.nan)), axes, keepdims, None)
        spoiled = any(wrap(x) != x, axis, keepdims=keepdims, where=counted)
        return deliver(raw(choose_where(spoiled, math.nan, of_numbers)), out)
    total = sum(x, axis, x.dtype, keepdims=keepdims, where=where)
    return deliver(raw(total / _count(x, axis, keepdims, where), x.dtype), out)


def _spreading(name: str, power: float) -> Function:
    """`power` is that of the variance."""

    def spread(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        correction: float | None = None,
    ) -> Any:
        x, lost = floating(raw(a, dtype)), ddof if correction is None else correction
        axes, find = many_axes(axis, x.ndim), getattr(C, name)
        if where is True and axes:
            return deliver(find(x, axes, keepdims, lost), out)
        # What is left out stands at the mean, where it adds no deviation.
        is_half = x.dtype.name == "float16"
        x = raw(x, "float32") if is_half else x
        filled = raw(choose_where(where, x, mean(x, axis, keepdims=True, where=where)))
        whole = find(filled, axes, keepdims, 0) if axes else abs(filled - filled)
        freedom = UFUNCS["maximum"](_count(x, axis, keepdims, where) - lost, 0)
        share = _count(x, axis, keepdims, True) / freedom
        return deliver(raw(wrap(whole) * share**power, "float16" if is_half else whole.dtype), out)

    return named(name, spread)


var, std = _spreading("var", 1), _spreading("std", 0.5)


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    x = given(a)
    if weights is None:
        result = mean(x, axis, keepdims=keepdims)
        total = given(_count(x._array, axis, keepdims, True), result.dtype)
    else:
        w, axes = given(weights), many_axes(axis, x.ndim)
        if w.shape != x.shape:
            if axis is None or w.shape != tuple(x.shape[i] for i in axes):
                kind = TypeError if axis is None else ValueError
                raise kind(f"weights of shape {w.shape} do not fit axis {axis} of {x.shape}")
            w = w.transpose(numpy.argsort(axes).tolist())
            w = expand_dims(w, [i for i in range(x.ndim) if i not in axes])
        w = given(w, numpy.result_type(w.dtype, x.dtype if x.dtype.kind in "fc" else float))
        kept = sum(w, axis, keepdims=True)
        total = sum(kept, axis, keepdims=keepdims)
        if not C.is_tracing() and (total == 0).any():
            raise ZeroDivisionError("the weights sum to zero")
        result = sum(x * w, axis, keepdims=keepdims) / total
        by_shares = sum(x * (w / kept), axis, keepdims=keepdims)
        result = value(raw(choose_where(UFUNCS["isfinite"](result), result, by_shares)))
    return (result, value(broadcast_to(total, result.shape)._array.copy())) if returned else result


# ---- Quantiles ----


def _quantiles(name: str, whole: int) -> Function:
    def find(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Any:
        x = given(a)
        function = C.nanquantile if name.startswith("nan") else C.quantile
        shares = q if type(q) in (int, float) else given(q)
        if type(shares) in (int, float) and not 0 <= shares <= whole:
            raise ValueError(f"{name} takes a q from 0 to {whole}, not {q}")
        shares = shares / whole
        if method not in _PICKING:
            x = given(x, numpy.result_type(x.dtype, getattr(shares, "dtype", shares)))
        axes = many_axes(axis, x.ndim)
        shares = getattr(shares, "_array", shares)
        return deliver(function(x._array, shares, axes or None, keepdims, method), out)

    return named(name, find)


_PICKING = ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")
quantile, percentile = _quantiles("quantile", 1), _quantiles("percentile", 100)
nanquantile, nanpercentile = _quantiles("nanquantile", 1), _quantiles("nanpercentile", 100)


def _middle(name: str, find: Function) -> Function:
    def middle(
        a: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Any:
        x = floating(a)
        if not x.size:
            return mean(x, axis, None, out, keepdims)
        return find(x, 0.5, axis, out, method="midpoint", keepdims=keepdims)

    return named(name, middle)


median, nanmedian = _middle("median", quantile), _middle("nanmedian", nanquantile)

# ---- Without NaN ----


def _replacing(function: Function, replacement: float) -> Function:
    def apply(a: Any, *arguments: Any, **options: Any) -> Any:
        x = given(a)
        x = choose_where(x != x, replacement, x) if x.dtype.kind in "fc" else x
        return function(x, *arguments, **options)

    return named(f"nan{function.__name__}", apply)


def _masking(function: Function) -> Function:
    def apply(a: Any, *arguments: Any, where: Any = True, **options: Any) -> Any:
        x = given(a)
        where = (x == x) & where if x.dtype.kind in "fc" else where
        return function(x, *arguments, where=where, **options)

    return named(f"nan{function.__name__}", apply)


def _extreme(function: Function, worst: float) -> Function:
    def apply(
        a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, **more: Any
    ) -> Any:
        x = given(a)
        best = _replacing(function, worst)(x, axis, keepdims=keepdims, **more)
        if x.dtype.kind in "fc" and more.get("initial") is None:
            best = choose_where(all(x != x, axis, keepdims=keepdims), math.nan, best)
        return deliver(best._array, out)

    return named(f"nan{function.__name__}", apply)


def _extreme_position(function: Function, worst: float) -> Function:
    def apply(a: Any, axis: Any = None, *arguments: Any, **options: Any) -> Any:
        x = given(a)
        if x.size and not C.is_tracing() and all(x != x, axis).any():
            raise ValueError(f"nan{function.__name__} met a slice that is all NaN")
        return _replacing(function, worst)(x, axis, *arguments, **options)

    return named(f"nan{function.__name__}", apply)


nansum, nancumsum = _replacing(sum, 0), _replacing(cumsum, 0)
nanprod, nancumprod = _replacing(prod, 1), _replacing(cumprod, 1)
nanmean, nanvar, nanstd = _masking(mean), _masking(var), _masking(std)
nanmax, nanmin = _extreme(max, -math.inf), _extreme(min, math.inf)
nanargmax, nanargmin = _extreme_position(argmax, -math.inf), _extreme_position(argmin, math.inf)
