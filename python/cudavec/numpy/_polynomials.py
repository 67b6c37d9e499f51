"""Polynomials, whose coefficients run from the highest power down."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy

from .._binding import C
from . import linalg
from ._core import common, floating, given, host, raw, value, wrap
from ._creation import arange, array, eye, ones, vander, zeros
from ._joins import concatenate, pad
from ._shapes import atleast_1d, trim_zeros
from ._signals import convolve

__all__ = [
    "poly", "poly1d", "polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "polyval",
    "roots",
]  # fmt: skip


def _terms(p: Any) -> Any:
    return p.coeffs if isinstance(p, poly1d) else atleast_1d(p)


def _like(terms: Any, *operands: Any) -> Any:
    return poly1d(terms) if any([isinstance(p, poly1d) for p in operands]) else terms


def polyval(p: Any, x: Any) -> Any:
    if isinstance(x, poly1d):
        return functools.reduce(lambda total, term: total * x + term, _terms(p), poly1d(0))
    return value(C.polyval(*common(_terms(p), x)))


def polyder(p: Any, m: int = 1) -> Any:
    if m < 0:
        raise ValueError(f"the order of a derivative cannot be negative: {m}")
    terms = _terms(p)
    for _ in range(m):
        terms = terms[:-1] * arange(len(terms) - 1, 0, -1)
    return _like(terms, p)


def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    if m < 0:
        raise ValueError(f"the order of an integral cannot be negative: {m}")
    terms, constants = _terms(p), atleast_1d(0 if k is None else k)
    for i in range(m):
        constant = constants[i if len(constants) > 1 else 0]
        terms = concatenate([terms / arange(len(terms), 0, -1), [constant]])
    return _like(terms, p)


def _aligned(a1: Any, a2: Any) -> list[Any]:
    pair = _terms(a1), _terms(a2)
    return [pad(x, (max(map(len, pair)) - len(x), 0)) for x in pair]


def polyadd(a1: Any, a2: Any) -> Any:
    x, y = _aligned(a1, a2)
    return _like(x + y, a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    x, y = _aligned(a1, a2)
    return _like(x - y, a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    return _like(convolve(poly1d(a1).coeffs, poly1d(a2).coeffs), a1, a2)


def poly(seq_of_zeros: Any) -> Any:
    x = atleast_1d(seq_of_zeros)
    x = linalg.eigvals(x) if x.ndim == 2 else wrap(floating(x))
    terms = functools.reduce(convolve, [array([1, -root], x.dtype) for root in x], ones(1, x.dtype))
    paired = x.dtype.kind == "c" and (numpy.sort(x) == numpy.sort(x.conj())).all()
    return terms.real.copy() if paired else terms


def roots(p: Any) -> Any:
    """The eigenvalues of the companion matrix."""
    terms = trim_zeros(_terms(p), "f")
    kept = wrap(floating(trim_zeros(terms)))
    found = zeros(0)
    if len(kept) > 1:
        companion = eye(len(kept) - 1, k=-1, dtype=kept.dtype)
        companion[0] = -kept[1:] / kept[0]
        (found,) = linalg._real_if_possible(raw(companion), [linalg.eigvals(companion)])
    return pad(found, (0, len(terms) - len(kept)))


def polyfit(
    x: Any,
    y: Any,
    deg: Any,
    rcond: float | None = None,
    full: bool = False,
    w: Any = None,
    cov: bool | str = False,
) -> Any:
    x, y, count = wrap(floating(x)), wrap(floating(y)), int(deg) + 1
    if count < 1:
        raise ValueError(f"the degree cannot be negative: {deg}")
    if x.ndim != 1 or not x.size or y.ndim not in (1, 2) or len(x) != len(y):
        raise TypeError(f"polyfit needs a row of y for each x, not {y.shape} for {x.shape}")
    rcond = len(x) * numpy.finfo(x.dtype).eps if rcond is None else rcond
    powers = vander(x, count)
    if w is not None:
        powers, y = powers * given(w)[:, None], (y.T * w).T
    scale = linalg.norm(powers, axis=0)
    powers = powers / scale
    terms, residuals, rank, singular = linalg.lstsq(powers, y, rcond)
    terms = (terms.T / scale).T
    if full:
        return terms, residuals, rank, singular, rcond
    if rank != count:
        warnings.warn("Polyfit may be poorly conditioned", numpy.exceptions.RankWarning, 2)
    if not cov:
        return terms
    if cov != "unscaled" and len(x) <= count:
        raise ValueError("a scaled covariance needs more points than coefficients")
    unscaled = linalg.inv(powers.T @ powers) / (scale[:, None] * scale)
    factor = 1 if cov == "unscaled" else residuals / (len(x) - count)
    return terms, (unscaled if y.ndim == 1 else unscaled[:, :, None]) * factor


class poly1d:
    """A polynomial that can be called."""

    __module__ = "cudavec.numpy"
    __array_ufunc__ = None
    __hash__: Any = None

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        terms = poly(c_or_r) if r else _terms(c_or_r)
        if terms.ndim != 1:
            raise ValueError(f"a polynomial's coefficients are a vector, not {terms.shape}")
        trimmed = trim_zeros(terms, "f")
        self.coeffs = trimmed if len(trimmed) else zeros(1, terms.dtype)
        self.variable = variable or "x"

    c = coef = coefficients = property(lambda self: self.coeffs)
    o = order = property(len)
    r = roots = property(roots)

    def __call__(self, val: Any) -> Any:
        return polyval(self, val)

    def deriv(self, m: int = 1) -> Any:
        return polyder(self, m)

    def integ(self, m: int = 1, k: Any = 0) -> Any:
        return polyint(self, m, k)

    def __len__(self) -> int:
        return len(self.coeffs) - 1

    def __iter__(self) -> Iterator[Any]:
        return iter(self.coeffs)

    def __getitem__(self, power: int) -> Any:
        return self.coeffs[-1 - power] if 0 <= power <= len(self) else self.coeffs.dtype.type(0)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.coeffs.__array__(dtype, True)

    def __repr__(self) -> str:
        return repr(numpy.poly1d(host(self.coeffs)))

    def __str__(self) -> str:
        return str(numpy.poly1d(host(self.coeffs), variable=self.variable))

    def __eq__(self, other: object) -> Any:
        same = isinstance(other, poly1d) and C.equal(raw(self.coeffs), raw(other.coeffs))
        return numpy.bool(same)

    __add__ = __radd__ = polyadd
    __sub__ = polysub
    __mul__ = __rmul__ = polymul

    def __rsub__(self, other: Any) -> Any:
        return polysub(other, self)

    def __neg__(self) -> poly1d:
        return poly1d(-self.coeffs)

    def __truediv__(self, number: Any) -> poly1d:
        if isinstance(number, poly1d):
            raise NotImplementedError("cudavec.numpy has no polydiv")
        return poly1d(self.coeffs / number)

    def __pow__(self, power: int) -> poly1d:
        if int(power) != power or power < 0:
            raise ValueError(f"a polynomial's power is a whole number from 0 up, not {power}")
        return functools.reduce(polymul, [self] * int(power), poly1d(1))
