"""Element-wise functions. Their results are pending, and fuse with what reads them."""

from __future__ import annotations

import math
from types import FunctionType
from typing import Any

from . import _dtypes
from ._array import Array, Operand, Scalar, binary, checked, operand, python_scalar, unary
from ._binding import C
from ._types import iinfo

abs = unary("abs")
acos = unary("acos")
acosh = unary("acosh")
asin = unary("asin")
asinh = unary("asinh")
atan = unary("atan")
atanh = unary("atanh")
bitwise_invert = unary("bitwise_not")
ceil = unary("ceil")
conj = unary("conj")
cos = unary("cos")
cosh = unary("cosh")
exp = unary("exp")
expm1 = unary("expm1")
floor = unary("floor")
imag = unary("imag")
isfinite = unary("isfinite")
isinf = unary("isinf")
isnan = unary("isnan")
log = unary("log")
log1p = unary("log1p")
log2 = unary("log2")
log10 = unary("log10")
logical_not = unary("logical_not")
negative = unary("neg")
positive = unary("positive")
real = unary("real")
reciprocal = unary("reciprocal")
sign = unary("signum")
signbit = unary("signbit")
sin = unary("sin")
sinh = unary("sinh")
sqrt = unary("sqrt")
square = unary("square")
tan = unary("tan")
tanh = unary("tanh")
trunc = unary("trunc")

add = binary("add")
atan2 = binary("atan2")
bitwise_and = binary("bitwise_and")
bitwise_left_shift = binary("bitwise_left_shift")
bitwise_or = binary("bitwise_or")
bitwise_right_shift = binary("bitwise_right_shift")
bitwise_xor = binary("bitwise_xor")
copysign = binary("copysign")
divide = binary("div")
equal = binary("eq")
floor_divide = binary("floor_divide")
greater = binary("gt")
greater_equal = binary("ge")
hypot = binary("hypot")
less = binary("lt")
less_equal = binary("le")
logaddexp = binary("logaddexp")
logical_and = binary("logical_and")
logical_or = binary("logical_or")
logical_xor = binary("logical_xor")
maximum = binary("maximum")
minimum = binary("minimum")
multiply = binary("mul")
nextafter = binary("nextafter")
not_equal = binary("ne")
pow = binary("pow")
remainder = binary("remainder")
subtract = binary("sub")


def round(x: Array, /, *, decimals: int = 0) -> Array:
    """Halves go to the even neighbour."""
    return C.round_decimals(x, decimals) if decimals else C.round(x)


def _integer_bound(bound: Any, x: Array, side: int) -> Any:
    """In x's integer type, truncated and saturated. `side` is 0 for a lower bound, else 1."""
    limits = iinfo(x)
    low, high = limits.min, limits.max
    if type(bound) is not Array:
        number = python_scalar(bound)
        if isinstance(number, float) and not math.isnan(number):
            return low if number <= low else high if number >= high else int(number)
        if isinstance(number, int) and (number >= high if side else number <= low):
            return None
        return bound
    if bound.dtype is x.dtype or bound.dtype._kind == _dtypes.COMPLEX:
        return bound
    if _dtypes.isdtype(bound.dtype, "integral"):  # whose cast wraps, unlike a float's
        own = iinfo(bound)
        bound = C.clamp(bound, low if low > own.min else None, high if high < own.max else None)
    return C.cast(bound, x.dtype)


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """The result has the type of x. Integers are clipped exactly, and a NaN bound gives 0."""
    given = bounds = [min, max]
    integral = _dtypes.isdtype(checked(x).dtype, "integral")
    if integral:
        bounds = [_integer_bound(bound, x, side) for side, bound in enumerate(given)]
    clipped = C.clamp(x, *[None if bound is None else operand(bound, x) for bound in bounds])
    if clipped.dtype is not x.dtype:
        return C.cast(clipped, x.dtype)
    for bound in given if integral else ():
        if type(bound) is Array and bound.dtype._kind == _dtypes.FLOAT:
            clipped = where(isnan(bound), 0, clipped)
    return clipped


def where(condition: Array, x1: Operand, x2: Operand, /) -> Array:
    return C.where(condition, operand(x1, x2), operand(x2, x1))


def nan_to_num(
    x: Array,
    /,
    *,
    nan: Scalar | None = None,
    posinf: Scalar | None = None,
    neginf: Scalar | None = None,
) -> Array:
    """By default 0, and the type's largest and smallest finite values."""
    return C.nan_to_num(x, nan, posinf, neginf)


def isclose(
    x1: Operand, x2: Operand, /, *, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    return C.isclose(x1, x2, rtol, atol, equal_nan)


def mvlgamma(x: Array, p: int, /) -> Array:
    return C.mvlgamma(x, p)


def hardshrink(x: Array, /, *, lambd: float = 0.5) -> Array:
    return C.hardshrink(x, lambd)


def hardshrink_backward(gradient: Array, x: Array, /, *, lambd: float = 0.5) -> Array:
    return C.hardshrink_backward(gradient, x, lambd)


def _give_names(functions: dict[str, Any]) -> None:
    """For messages, and for pickle, which finds a function by its name."""
    for name, function in functions.items():
        if isinstance(function, FunctionType) and function.__name__ == "apply":
            function.__module__ = "cudavec"
            function.__name__ = function.__qualname__ = name


_give_names(globals())
