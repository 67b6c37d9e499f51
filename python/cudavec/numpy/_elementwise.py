"""Element-wise functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy

from .. import _elementwise as own
from .._array import Array, binary, unary
from .._binding import C
from ._core import OURS, WEAK, cast, deliver, floating, given, own_type, promoted, raw, value, wrap
from ._ufunc import ufunc

# NumPy's name, and after a colon the library's where it differs.
_OF_ONE = """
absolute:abs fabs:abs arccos:acos arccosh:acosh arcsin:asin arcsinh:asinh arctan:atan arctanh:atanh
ceil conjugate:conj cos cosh deg2rad degrees:rad2deg exp exp2 expm1 floor invert:bitwise_not
isfinite isinf isnan log log10 log1p log2 logical_not negative:neg positive rad2deg radians:deg2rad
rint:round sign:signum signbit sin sinh sqrt square tan tanh trunc
"""
_OF_TWO = """
add arctan2:atan2 bitwise_and bitwise_or bitwise_xor copysign divide:div float_power:pow
floor_divide fmax fmin fmod gcd hypot lcm ldexp left_shift:bitwise_left_shift logaddexp logaddexp2
logical_and logical_or logical_xor maximum minimum multiply:mul nextafter remainder
right_shift:bitwise_right_shift subtract:sub
"""
COMPARISONS = "less:lt less_equal:le greater:gt greater_equal:ge equal:eq not_equal:ne"
_ALIASES = """
abs:absolute acos:arccos acosh:arccosh asin:arcsin asinh:arcsinh atan:arctan atan2:arctan2
atanh:arctanh bitwise_not:invert bitwise_invert:invert conj:conjugate mod:remainder pow:power
true_divide:divide
"""


def pairs(text: str) -> list[tuple[str, str]]:
    return [(word.split(":")[0], word.split(":")[-1]) for word in text.split()]


def _power(base: Any, exponent: Any) -> Array:
    if type(exponent) is int and exponent < 0 and base.dtype.kind in "iu":
        raise ValueError("integers cannot be raised to a negative power")
    return own.pow(base, exponent)


def _cube_root(x: Array) -> Array:
    root = own.copysign(own.pow(abs(x), 1 / 3), x)
    # One step of Newton's method, after which a cube's root is exact.
    better = root - (root - x / (root * root)) / 3
    return own.where(own.isfinite(better), better, root)


def _heaviside(x: Any, middle: Any) -> Array:
    x = x if type(x) is Array else raw(x, middle.dtype)
    return own.where(x == 0, middle, own.maximum(own.sign(x), 0))


def _reciprocal(x: Array) -> Array:
    return own.reciprocal(x) if x.dtype.kind in "fc" else own.where(abs(x) == 1, x, 0)


def _comparison(name: str) -> Callable[[Any, Any], Array]:
    compare = binary(name)

    def apply(a: Any, b: Any) -> Array:
        if type(a) is not Array or type(b) is not Array or a.dtype is b.dtype:
            return compare(a, b)
        # An int64 and a uint64, which no type holds both of.
        signs = compare(*[own.minimum(x, 0) if x.dtype.kind == "i" else 0 for x in (a, b)])
        sizes = compare(raw(a, "uint64"), raw(b, "uint64"))
        return own.where((a < 0) | (b < 0), signs, sizes)

    return apply


_APPLIED: dict[str, Callable[..., Array]] = {
    **{name: unary(ours) for name, ours in pairs(_OF_ONE)},
    **{name: binary(ours) for name, ours in pairs(_OF_TWO)},
    **{name: _comparison(ours) for name, ours in pairs(COMPARISONS)},
    "cbrt": _cube_root,
    "heaviside": _heaviside,
    "power": _power,
    "reciprocal": _reciprocal,
}
UFUNCS = {name: ufunc(name, apply) for name, apply in _APPLIED.items()}
UFUNCS.update({alias: UFUNCS[name] for alias, name in pairs(_ALIASES)})
__all__ = [
    "allclose", "angle", "around", "array_equal", "array_equiv", "clip", "divmod", "fix", "imag",
    "isclose", "iscomplex", "isneginf", "isposinf", "isreal", "modf", "nan_to_num", "real",
    "real_if_close", "round", "sinc", "ufunc",
]  # fmt: skip


def _is_number(x: Any) -> bool:
    return type(x) not in OURS and isinstance(x, (*WEAK, numpy.generic))


def _part(val: Any, name: str) -> Any:
    if _is_number(val):
        return getattr(val, name)
    x = given(val)
    if x.dtype.kind != "c":
        return x if name == "real" else wrap(C.zeros_like(x._array, None), type(x))
    part = wrap(getattr(own, name)(x._array), type(x))
    part._part_of = x, name
    return part


def real(val: Any) -> Any:
    return _part(val, "real")


def imag(val: Any) -> Any:
    return _part(val, "imag")


def real_if_close(a: Any, tol: float = 100) -> Any:
    x = given(a)
    if x.dtype.kind != "c":
        return x
    limit = numpy.finfo(x.dtype).eps * tol if tol > 1 else tol
    return x.real if (abs(x.imag) < limit).all() else x


def isreal(x: Any) -> Any:
    return imag(x) == 0


def iscomplex(x: Any) -> Any:
    return imag(x) != 0


def isposinf(x: Any) -> Any:
    return UFUNCS["equal"](x, numpy.inf)


def isneginf(x: Any) -> Any:
    return UFUNCS["equal"](x, -numpy.inf)


def angle(z: Any, deg: bool = False) -> Any:
    turned = UFUNCS["arctan2"](imag(z), real(z))
    return turned * (180 / numpy.pi) if deg else turned


def sinc(x: Any) -> Any:
    return value(C.sinc(floating(x)))


def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    if _is_number(a) and out is None:
        return numpy.round(a, decimals)
    x = raw(a)
    if x.dtype.kind in "iu":
        whole = C.round_decimals(floating(x), decimals) if decimals < 0 else x.copy()
        return deliver(cast(whole, x.dtype), out)
    x = cast(x, own_type("float16")) if x.dtype.kind == "b" else x
    return deliver(own.round(x, decimals=decimals), out)


around = round


def fix(x: Any, out: Any = None) -> Any:
    return UFUNCS["trunc"](x, out=out)


def modf(x: Any) -> tuple[Any, Any]:
    x = wrap(floating(x))
    whole = UFUNCS["trunc"](x)
    return UFUNCS["copysign"](own.where(own.isinf(x._array), 0, raw(x - whole)), x), whole


def divmod(x1: Any, x2: Any) -> tuple[Any, Any]:
    return UFUNCS["floor_divide"](x1, x2), UFUNCS["remainder"](x1, x2)


def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if out is None and all([x is None or _is_number(x) for x in (a, low, high)]):
        return numpy.clip(a, low, high)
    x = given(a)
    if x.dtype.kind in "iu":
        limits = numpy.iinfo(x.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    x = x.copy() if low is None else UFUNCS["maximum"](x, low)
    if high is None:
        return deliver(x._array, out)
    return UFUNCS["minimum"](x, high, out=out)


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    a = raw(x)
    clean = C.nan_to_num(a, nan, posinf, neginf) if a.dtype.kind in "fc" else a.copy()
    return deliver(clean, None if copy or type(x) is not OURS[0] else x)


def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    if _is_number(a) and _is_number(b):
        return numpy.isclose(a, b, rtol, atol, equal_nan)
    x, y = promoted(a, b, 1.0)[:2]
    if _is_number(rtol) and _is_number(atol):
        return value(C.isclose(x, y, rtol, atol, equal_nan))
    near = value(abs(x - y)) <= atol + rtol * abs(given(b))
    return near & UFUNCS["isfinite"](b) | C.isclose(x, y, 0, 0, equal_nan)


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = given(a1), given(a2)
    if a.shape != b.shape:
        return False
    return bool(((a == b) | (a != a) & (b != b) if equal_nan else a == b).all())


def array_equiv(a1: Any, a2: Any) -> bool:
    try:
        same = given(a1) == given(a2)
    except ValueError:
        return False
    return bool(same.all())
