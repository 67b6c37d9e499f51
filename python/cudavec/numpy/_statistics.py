"""Covariances, histograms and counts."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy

from .._array import Array
from .._binding import C
from ._core import floating, given, host, positions, raw, value, wrap
from ._creation import linspace
from ._joins import concatenate
from ._reductions import percentile
from ._shapes import atleast_2d, ndim
from ._sorting import searchsorted

__all__ = [
    "bincount", "corrcoef", "cov", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd",
]  # fmt: skip


def _variables(m: Any, y: Any, rowvar: bool, dtype: Any) -> Array:
    parts = [given(it) for it in (m, y) if it is not None]
    if max([x.ndim for x in parts]) > 2:
        raise ValueError("the observations must be in a vector or a matrix")
    rows = concatenate([atleast_2d(x if rowvar else x.T) for x in parts])
    return raw(rows, numpy.result_type(rows.dtype, "float64") if dtype is None else dtype)


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Any:
    counts = None if fweights is None else raw(fweights, int)
    trust = None if aweights is None else floating(aweights)
    lost = int(not bias) if ddof is None else ddof
    return wrap(C.cov(_variables(m, y, rowvar, dtype), lost, counts, trust)).squeeze()


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Any:
    return value(wrap(C.corrcoef(_variables(x, y, rowvar, dtype))).squeeze()._array)


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    amounts = None if weights is None else raw(weights, float)
    try:
        return wrap(C.bincount(positions(x), amounts, minlength))
    except IndexError as error:
        raise ValueError(*error.args) from None


def _limits(x: Any, limits: Any) -> tuple[Any, Any]:
    low, high = map(
        host, limits if limits is not None else (x.min(), x.max()) if x.size else (0, 1)
    )
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise ValueError(f"a histogram's range must be finite and ascend, not [{low}, {high}]")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def _bin_width(x: Any, rule: str) -> float:
    n, span = x.size, float(x.max()) - float(x.min())
    widths: dict[str, Callable[[], float]] = {
        "sqrt": lambda: span / math.sqrt(n),
        "sturges": lambda: span / (math.log2(n) + 1),
        "rice": lambda: span / (2 * n ** (1 / 3)),
        "scott": lambda: (24 * math.sqrt(math.pi) / n) ** (1 / 3) * float(x.std()),
        "fd": lambda: 2 * float(numpy.subtract(*host(percentile(x, [75, 25])))) * n ** (-1 / 3),
    }
    if rule == "auto":
        return min(max(widths["fd"](), widths["sqrt"]() / 2), widths["sturges"]())
    if rule not in widths:
        raise ValueError(f"the rules for bins are auto, {', '.join(widths)}, not {rule!r}")
    return widths[rule]()


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    x = given(a).reshape(-1)
    if not isinstance(bins, str) and ndim(bins):
        edges = given(bins)
        if edges.ndim != 1 or (edges[1:] < edges[:-1]).any():
            raise ValueError("the edges of bins must be a vector that ascends")
        return edges
    low, high = _limits(x, range)
    if isinstance(bins, str):
        inside = x if range is None else x[(x >= low) & (x <= high)]
        width = _bin_width(inside, bins) if inside.size else 0
        width = max(width, 1) if width and x.dtype.kind in "iu" else width
        bins = math.ceil((float(high) - float(low)) / width) if width else 1
    if bins < 1:
        raise ValueError(f"the number of bins must be positive, not {bins}")
    dtype = numpy.result_type(low, high, x.dtype)
    return linspace(low, high, bins + 1, dtype=dtype if dtype.kind == "f" else float)


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Any, Any]:
    x = given(a)
    edges, w = histogram_bin_edges(x, bins, range), None if weights is None else given(weights)
    if w is not None and w.shape != x.shape:
        raise ValueError(f"the weights have the shape {w.shape}, and the values {x.shape}")
    dtype = numpy.result_type(x.dtype, edges.dtype)
    found = C.histogram_between(raw(x, dtype), raw(edges, dtype), w if w is None else raw(w), False)
    counts = given(found, int if w is None else w.dtype)
    if density:
        return counts / given(edges[1:] - edges[:-1], float) / counts.sum(), edges
    return counts, edges


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Any, list[Any]]:
    listed = isinstance(sample, (list, tuple))
    columns = list(atleast_2d(given(sample) if listed else given(sample).T))
    each = bins if isinstance(bins, (list, tuple)) or ndim(bins) else [bins] * len(columns)
    limits = [None] * len(columns) if range is None else range
    edges = [histogram_bin_edges(*it) for it in zip(columns, each, limits, strict=True)]
    # Each axis has a further bin at both ends, for what lies outside.
    shape, cell = [len(it) + 1 for it in edges], 0
    for x, ends in zip(columns, edges, strict=True):
        cell = cell * (len(ends) + 1) + searchsorted(ends, x, "right") - (x == ends[-1])
    counts = bincount(cell, weights, math.prod(shape)).reshape(shape)
    counts = counts[(slice(1, -1),) * len(shape)].astype(float)
    if density:
        counts = counts / counts.sum()
        for axis, ends in enumerate(edges, 1):
            counts = counts / (ends[1:] - ends[:-1]).reshape(-1, *[1] * (len(shape) - axis))
    return counts, edges


def histogram2d(
    x: Any,
    y: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Any = None,
) -> tuple[Any, ...]:
    shared = (isinstance(bins, (list, tuple)) or ndim(bins)) and len(bins) not in (1, 2)
    counts, edges = histogramdd([x, y], [bins] * 2 if shared else bins, range, density, weights)
    return counts, *edges
