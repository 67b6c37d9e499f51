"""Draws from the library's random stream, which `random.py` offers in NumPy's two ways."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy

from .._array import operand
from .._binding import C
from . import linalg
from ._core import (
    OURS,
    WEAK,
    at_axis,
    deliver,
    given,
    host,
    one_axis,
    own_type,
    raw,
    shape_of,
    wrap,
)
from ._creation import arange
from ._elementwise import UFUNCS
from ._indexing import where
from ._shapes import broadcast_to, ndim

_log, _exp, _sqrt = UFUNCS["log"], UFUNCS["exp"], UFUNCS["sqrt"]


def _parameters(size: Any, *parameters: Any) -> list[Any]:
    """The shape to draw, and then the parameters as Python's floats or arrays of float64."""
    listed = [
        float(x) if type(x) not in OURS and numpy.isscalar(x) else given(x, float)
        for x in parameters
    ]
    shape = numpy.broadcast_shapes(*[getattr(x, "shape", ()) for x in listed])
    if size is not None and numpy.broadcast_shapes(shape, shape_of(size)) != shape_of(size):
        raise ValueError(f"parameters of shape {shape} do not fit the size {size}")
    return [shape if size is None else shape_of(size), *listed]


def _not_negative(x: Any, name: str) -> Any:
    if x < 0 if type(x) in WEAK else not C.is_tracing() and (x < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return x


def _spread(x: Any, shape: Any) -> Any:
    return broadcast_to(x, shape)._array


def random(size: Any = None, dtype: Any = float, out: Any = None) -> Any:
    shape = _parameters(size if out is None else out.shape)[0]
    return deliver(C.rand(shape, own_type(dtype), None), out)


def standard_normal(size: Any = None, dtype: Any = float, out: Any = None) -> Any:
    shape = _parameters(size if out is None else out.shape)[0]
    return deliver(C.randn(shape, own_type(dtype), None), out)


def standard_exponential(size: Any = None, dtype: Any = float) -> Any:
    return -UFUNCS["log1p"](-random(size, dtype))


def standard_gamma(shape: Any, size: Any = None, dtype: Any = float) -> Any:
    extents, shape = _parameters(size, shape)
    return given(C.random_gamma(_spread(shape, extents)), dtype)


def standard_cauchy(size: Any = None) -> Any:
    return UFUNCS["tan"](math.pi * (random(size) - 0.5))


def standard_t(df: Any, size: Any = None) -> Any:
    shape, df = _parameters(size, df)
    return standard_normal(shape) / _sqrt(chisquare(df, shape) / df)


def uniform(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    shape, low, high = _parameters(size, low, high)
    return low + (high - low) * random(shape)


def normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    shape, loc, scale = _parameters(size, loc, scale)
    return loc + _not_negative(scale, "scale") * standard_normal(shape)


def lognormal(mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
    return _exp(normal(mean, sigma, size))


def exponential(scale: Any = 1.0, size: Any = None) -> Any:
    shape, scale = _parameters(size, scale)
    return _not_negative(scale, "scale") * standard_exponential(shape)


def laplace(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    shape, loc, scale = _parameters(size, loc, scale)
    return loc + exponential(scale, shape) - exponential(scale, shape)


def rayleigh(scale: Any = 1.0, size: Any = None) -> Any:
    shape, scale = _parameters(size, scale)
    return _not_negative(scale, "scale") * _sqrt(2 * standard_exponential(shape))


def weibull(a: Any, size: Any = None) -> Any:
    shape, a = _parameters(size, a)
    return standard_exponential(shape) ** (1 / _not_negative(a, "a"))


def pareto(a: Any, size: Any = None) -> Any:
    shape, a = _parameters(size, a)
    return UFUNCS["expm1"](standard_exponential(shape) / _not_negative(a, "a"))


def gamma(shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    extents, shape, scale = _parameters(size, shape, scale)
    return _not_negative(scale, "scale") * standard_gamma(shape, extents)


def chisquare(df: Any, size: Any = None) -> Any:
    shape, df = _parameters(size, df)
    return gamma(df / 2, 2, shape)


def _log_gamma(a: Any, shape: Any) -> Any:
    """The logarithm of a draw, which for a small `a` would itself round to 0."""
    return _log(standard_gamma(_not_negative(a, "a shape") + 1, shape)) - exponential(1 / a, shape)


def beta(a: Any, b: Any, size: Any = None) -> Any:
    shape, a, b = _parameters(size, a, b)
    return 1 / (1 + _exp(_log_gamma(b, shape) - _log_gamma(a, shape)))


def dirichlet(alpha: Any, size: Any = None) -> Any:
    a = given(alpha, float)
    return wrap(C.softmax(_log_gamma(a, _parameters(size)[0] + a.shape)._array, -1, None))


def poisson(lam: Any = 1.0, size: Any = None) -> Any:
    shape, lam = _parameters(size, lam)
    return wrap(C.random_poisson(_spread(lam, shape)))


def binomial(n: Any, p: Any, size: Any = None) -> Any:
    shape, n, p = _parameters(size, n, p)
    return wrap(C.random_binomial(raw(_spread(n, shape), int), _spread(p, shape)))


def geometric(p: Any, size: Any = None) -> Any:
    shape, p = _parameters(size, p)
    _not_negative(p * (1 - p), "p, or 1 - p,")
    return (standard_exponential(shape) / -UFUNCS["log1p"](-given(p))).astype(int) + 1


def multinomial(n: Any, pvals: Any, size: Any = None) -> Any:
    chances, left = given(pvals, float), wrap(_spread(n, _parameters(size, n)[0]))
    rest, counts = 1 - chances.cumsum() + chances, []
    for chance, remaining in zip(chances[:-1], rest, strict=False):
        counts.append(binomial(left, where(remaining > chance, chance / remaining, 1.0)))
        left = left - counts[-1]
    return wrap(C.stack([raw(x, int) for x in (*counts, left)], -1))


def multivariate_normal(mean: Any, cov: Any, size: Any = None, **ignored: Any) -> Any:
    centre, spread = given(mean, float), given(cov, float)
    if centre.ndim != 1 or spread.shape != centre.shape * 2:
        raise ValueError(f"a mean of shape {centre.shape} does not fit a covariance {spread.shape}")
    variances, axes = linalg.eigh(spread)
    if not C.is_tracing() and variances.min() < -1e-8 * abs(variances).max():
        raise ValueError("the covariance is not positive semidefinite")
    draws = standard_normal(_parameters(size)[0] + centre.shape)
    return centre + draws @ (axes * _sqrt(variances.clip(0))).T


def integers(
    low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
) -> Any:
    low, high = (0, low) if high is None else (low, high)
    if ndim(low) or ndim(high):
        first = given(low, int)
        count = given(high, int) - first + endpoint
        _not_negative(count - 1, "high - low - 1")
        return given(first + integers(2**63, size=_parameters(size, count)[0]) % count, dtype)
    first, last = int(low), int(high) - (not endpoint)
    if first > last:
        raise ValueError(f"there is no integer from {low} up to {high}")
    ends = operand(first), operand(last)
    return wrap(C.random_integers(*ends, _parameters(size)[0], own_type(dtype), None))


def permutation(x: Any, axis: Any = 0) -> Any:
    if not ndim(x):
        return wrap(C.randperm(operator.index(x), None, None))
    x = given(x)
    axis = one_axis(axis, x.ndim)
    return x[at_axis(axis, permutation(x.shape[axis]))]


def shuffle(x: Any, axis: Any = 0) -> None:
    if type(x) in OURS:
        x[...] = permutation(x, axis)
    else:
        x[:] = [x[i] for i in permutation(len(x)).tolist()]


def _items(a: Any) -> Any:
    """Text and objects can be chosen too, and stay NumPy's."""
    try:
        return given(a)
    except TypeError:
        return numpy.asarray(a)


def choice(
    a: Any,
    size: Any = None,
    replace: bool = True,
    p: Any = None,
    axis: Any = 0,
    shuffle: bool = True,
) -> Any:
    items = _items(a) if hasattr(a, "__len__") and getattr(a, "ndim", 1) > 0 else None
    extent = operator.index(a) if items is None else items.shape[axis]
    shape = _parameters(size)[0]
    count = math.prod(shape)
    if count > extent and not (replace and extent > 0):
        raise ValueError(f"cannot choose {count} of {extent} items")
    if p is not None:
        chances = given(p)
        slack = math.sqrt(numpy.finfo(numpy.result_type(chances.dtype, 1.0)).eps)
        if chances.shape != (extent,) or not (C.is_tracing() or abs(chances.sum() - 1) <= slack):
            raise ValueError(f"p must be {extent} probabilities that sum to 1")
        chosen = wrap(C.multinomial(raw(chances, float), count, replace)) if count else arange(0)
    else:
        chosen = integers(extent, size=count) if replace and count else permutation(extent)[:count]
    chosen = chosen.reshape(shape)
    if items is None:
        return chosen
    return items.take(chosen if type(items) in OURS else host(chosen), axis)
