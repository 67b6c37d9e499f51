"""Element-wise functions of several arrays, for every type."""

import math
from fractions import Fraction

import numpy as np
import pytest
import scipy.special as sp
from harness import expect, fails, lua, wide
from samples import COMPLEX, FLOATS, INTEGERS, REALS, SIZES, sample, special


def pairs(dtype):
    """Every pair of special values, then ordinary ones."""
    if dtype in COMPLEX:
        return sample(99, dtype), sample(99, dtype, seed=1)
    a, b = (grid.ravel() for grid in np.meshgrid(special(dtype), special(dtype)))
    return np.append(a, sample(99, dtype, -9, 9)), np.append(b, sample(99, dtype, seed=1))


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def integer_power(a, b):
    return pow(a, b, 2**64) if b >= 0 else a ** (b % 2) if abs(a) == 1 else 0


# On Python's unbounded integers; the test wraps the result.
INTEGER = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "floor_divide": lambda a, b: b and a // b,
    "trunc_divide": lambda a, b: b and truncated(a, b),
    "remainder": lambda a, b: b and a % b,
    "fmod": lambda a, b: b and a - b * truncated(a, b),
    "pow": integer_power,
    "maximum": max,
    "minimum": min,
    "fmax": max,
    "fmin": min,
    "gcd": math.gcd,
    "bitwise_and": lambda a, b: a & b,
    "bitwise_or": lambda a, b: a | b,
    "bitwise_xor": lambda a, b: a ^ b,
    "bitwise_left_shift": lambda a, b: a << b if 0 <= b < 64 else 0,
    "bitwise_right_shift": lambda a, b: a >> (b if 0 <= b < 64 else 64),
}
CORRECTLY_ROUNDED = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "fmod": np.fmod,
    "remainder": np.remainder,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "fmax": np.fmax,
    "fmin": np.fmin,
    "copysign": np.copysign,
}
# With the magnitude below which the error counts as absolute.
FUNCTIONS = {
    "pow": (np.power, 0),
    "atan2": (np.arctan2, 0),
    "hypot": (np.hypot, 0),
    "logaddexp": (np.logaddexp, 1),
    "logaddexp2": (np.logaddexp2, 1),
    "xlogy": (sp.xlogy, 0),
}
COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


@pytest.mark.parametrize("name", INTEGER)
def test_integers_wrap(name):
    for dtype in INTEGERS:
        a, b = pairs(dtype)
        exact = [INTEGER[name](x, y) % 2**64 for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        expect(lua(f"a:{name}(b)", a=a, b=b), np.array(exact, "uint64").astype(dtype))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_lcm_and_true_division(dtype):
    a, b = sample(200, dtype, -11, 11), sample(200, dtype, -11, 11, seed=1)
    expect(lua("a:lcm(b)", a=a, b=b), np.lcm(a, b))
    expect(lua("a:div(b)", a=a, b=b), wide(a) / wide(b))


@pytest.mark.parametrize("name", CORRECTLY_ROUNDED)
def test_float_arithmetic_is_correctly_rounded(name):
    for dtype in FLOATS:
        a, b = pairs(dtype)
        expect(lua(f"a:{name}(b)", a=a, b=b), CORRECTLY_ROUNDED[name](wide(a), wide(b)), dtype)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_of_floats(name):
    reference, scale = FUNCTIONS[name]
    for dtype in FLOATS:
        a, b = pairs(dtype)
        ulps = 1 if a.itemsize == 2 else 8
        result = lua(f"a:{name}(b)", a=a, b=b)
        expect(result, reference(wide(a), wide(b)), dtype, ulps=ulps, scale=scale)


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"pow"}))
def test_functions_of_integers_give_float64(name):
    a, b = sample(30, "int32", 1, 9), sample(30, "int32", 1, 9, seed=1)
    expect(lua(f"a:{name}(b)", a=a, b=b), FUNCTIONS[name][0](wide(a), wide(b)), ulps=8)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rounded_quotients_of_floats(dtype):
    a = np.append(sample(200, dtype, -99, 99), np.array([1, -1, 0, 1, 6, -6, np.nan], dtype))
    b = np.append(sample(200, dtype, seed=1), np.array([0, 0, 0, 0.1, 3, 3, 1], dtype))
    for code in ("a:floor_divide(b)", 'a:div(b, "floor")', "a // b"):
        expect(lua(code, a=a, b=b), np.floor_divide(a, b))
    for code in ("a:trunc_divide(b)", 'a:div(b, {rounding_mode = "trunc"})'):
        expect(lua(code, a=a, b=b), np.trunc(a / b))


@pytest.mark.parametrize("exponent", [2, 3, 0.5, -1, 0, 1, -2, 2.5, -0.5])
def test_scalar_exponents(exponent):
    for dtype in ("float32", "float64"):
        x = np.append(sample(50, dtype), np.array([0, np.inf, np.nan], dtype))
        expect(lua("x ^ p", x=x, p=exponent), np.power(wide(x), exponent), dtype, ulps=8)


@pytest.mark.parametrize("dtype", FLOATS)
def test_nextafter_steps_in_its_own_type(dtype):
    a, b = pairs(dtype)
    expect(lua("a:nextafter(b)", a=a, b=b), np.nextafter(a, b))


@pytest.mark.parametrize("dtype", FLOATS)
def test_ldexp(dtype):
    a, b = sample(60, dtype), sample(60, "int32", -9, 9)
    expect(lua("a:ldexp(b)", a=a, b=b), np.ldexp(wide(a), b), dtype)
    expect(lua("a:ldexp(0.5)", a=a), wide(a) * np.sqrt(2), dtype, ulps=4)


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_arithmetic(dtype):
    a, b = pairs(dtype)
    for name in ("add", "sub", "mul", "div"):
        reference = CORRECTLY_ROUNDED[name](wide(a), wide(b))
        expect(lua(f"a:{name}(b)", a=a, b=b), reference, dtype, ulps=4)
    expect(lua("a:pow(b)", a=a, b=b), wide(a) ** wide(b), dtype, ulps=64)
    expect(lua("a ^ 2", a=a), wide(a) ** 2, dtype, ulps=16)
    large = a * (np.finfo(dtype).max / 64)
    expect(lua("a / a", a=large), np.ones_like(a), ulps=4)
    b[::2] = a[::2]
    b.real[1::4] = a.real[1::4]
    expect(lua("a:eq(b)", a=a, b=b), a == b)
    expect(lua("a:ne(b)", a=a, b=b), a != b)


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparisons(name):
    for dtype in ("bool", *REALS):
        a, b = pairs(dtype)
        operands = (wide(a), wide(b)) if dtype in FLOATS else (a, b)
        expect(lua(f"a:{name}(b)", a=a, b=b), COMPARISONS[name](*operands))


@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor"])
def test_logic_takes_any_type(name):
    for dtype in ("bool", "int64", "float16", "float64"):
        a, b = pairs(dtype)
        expect(lua(f"a:{name}(b)", a=a, b=b), getattr(np, name)(a, b))
    a, b = np.array([0, 1j, 0, 1]), np.array([0, 0, 0.5, 2], "float32")
    expect(lua(f"a:{name}(b)", a=a, b=b), getattr(np, name)(a, b))


def test_arithmetic_on_bools():
    a, b = pairs("bool")
    for name in ("add", "maximum", "bitwise_or"):
        expect(lua(f"a:{name}(b):byte()", a=a, b=b), a | b, "uint8")
    for name in ("mul", "minimum", "bitwise_and"):
        expect(lua(f"a:{name}(b)", a=a, b=b), a & b)
    expect(lua("a:bitwise_xor(b)", a=a, b=b), a ^ b)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_only_fma_contracts(dtype):
    a, b = sample(67, dtype), sample(67, dtype, seed=1)
    c = -(a * b)
    triples = zip(a.tolist(), b.tolist(), c.tolist(), strict=True)
    exact = [float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in triples]
    expect(lua("cv.fma(a, b, c)", a=a, b=b, c=c), exact, dtype)
    expect(lua("a * b + c", a=a, b=b, c=c), np.zeros_like(a))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "float16", "bfloat16"])
def test_narrow_types_round_after_each_step(dtype):
    a, b = sample(300, dtype, -200, 200), sample(300, dtype, -200, 200, seed=1)
    expect(lua("((a * b + a) * b - a):double()", a=a, b=b), wide((a * b + a) * b - a))


@pytest.mark.parametrize("dtype", ["bool", *SIZES])
def test_where(dtype):
    condition, a, b = sample((5, 1, 7), "bool"), sample((3, 7), dtype), sample(7, dtype, seed=1)
    expect(lua("cv.where(c, a, b)", c=condition, a=a, b=b), np.where(condition, a, b))


def test_where_promotes_only_its_branches():
    condition, a = np.array([0, 0.25, np.nan]), np.array([1, 2, 3], "int8")
    expect(lua("c:where(a, 9)", c=condition, a=a), [9, 2, 3], "int8")
    expect(lua("c:where(1, 0.5)", c=condition), [0.5, 1, 1], "float64")


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32"])
def test_clamp(dtype):
    x, low = special(dtype), sample(special(dtype).shape, dtype)
    expect(lua("x:clamp(1, 3)", x=x), np.clip(x, 1, 3))
    expect(lua("x:clamp(1)", x=x), np.maximum(x, 1))
    expect(lua("x:clamp{max = 3}", x=x), np.minimum(x, 3))
    expect(lua("x:clamp(low, 2)", x=x, low=low), np.minimum(np.maximum(x, low), 2))


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint8", "uint16", "uint32"])
def test_clamp_by_a_wider_type(dtype):
    limits, far = np.iinfo(dtype), 2**40 + 200
    inputs = {"x": np.ones(3, dtype), "bound": np.array([far, -far, 5])}
    expect(lua("x:clamp(bound)", **inputs), [far, 1, 5], "int64")
    expect(lua("x:clamp_(bound)", **inputs), [limits.max, 1, 5], dtype)
    expect(lua("x:clip_{max = bound}", **inputs), [1, limits.min, 1], dtype)


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64", "complex128"])
def test_isclose(dtype):
    a = np.array([1, 100, 100, 0, 0, 4, 5], dtype)
    b = np.array([1, 100.0001, 101, 1e-9, 1e-7, 5, 4]).astype(dtype)
    if dtype != "int32":
        a = np.append(a, np.array([np.nan, np.inf, np.inf, 1, np.nan], dtype))
        b = np.append(b, np.array([np.nan, np.inf, -np.inf, np.inf, 1], dtype))
    expect(lua("a:isclose(b)", a=a, b=b), np.isclose(a, b))
    expect(lua("a:isclose(b, 0.22, 0, true)", a=a, b=b), np.isclose(a, b, 0.22, 0, True))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_hardshrink(dtype):
    x = special(dtype)[:-1]
    gradient = sample(x.shape, dtype)
    expect(lua("x:hardshrink()", x=x), np.where(abs(x) <= 0.5, 0, x))
    expect(lua("x:hardshrink(2)", x=x), np.where(abs(x) <= 2, 0, x))
    result = lua("cv.hardshrink_backward(g, x, 2)", g=gradient, x=x)
    expect(result, np.where(abs(x) <= 2, 0, gradient))


@pytest.mark.parametrize(("shape", "channels"), [((4, 3, 5), 3), ((4, 3, 5), 1), ((6,), 1)])
def test_prelu(shape, channels):
    x, gradient, weight = sample(shape), sample(shape, seed=1), sample(channels, seed=2)
    x.flat[1] = 0
    slope = weight.reshape(-1, 1) if channels > 1 else weight
    expect(lua("x:prelu(w)", x=x, w=weight), np.where(x > 0, x, slope * x))
    for_x, for_weight = lua("cv.prelu_backward(g, x, w)", g=gradient, x=x, w=weight)
    expect(for_x, np.where(x > 0, gradient, slope * gradient))
    terms = np.where(x > 0, 0, x * gradient).sum((0, 2) if channels > 1 else None)
    expect(for_weight, terms.reshape(channels), ulps=8, scale=100)


def test_operators():
    a, b = sample(40, "int32", -9, 9), sample(40, "int32", 1, 5, seed=1)
    for operator in ("+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>"):
        python = {"^": "**", "~": "^"}.get(operator, operator)
        expect(lua(f"a {operator} b", a=a, b=b), eval(f"a {python} b"))
        expect(lua(f"7 {operator} b", b=b), eval(f"7 {python} b"))
    expect(lua("-a", a=a), -a)
    expect(lua("~a", a=a), ~a)


def test_errors_name_the_cause():
    x, z = np.ones((2, 3)), np.ones(3, "complex64")
    fails("x + y", "add", "(2, 3)", "(4)", "broadcast", x=x, y=np.ones(4))
    fails("x:mul(y)", "mul", "(2, 3)", "(0)", x=x, y=np.ones(0))
    fails("x:gcd(x)", "gcd", "float64", x=x)
    fails("x & x", "bitwise_and", "float64", x=x)
    for name in ("lt", "maximum", "remainder", "atan2"):
        fails(f"z:{name}(z)", name, "complex64", z=z)
    fails("x:prelu(w)", "prelu", "2", "3", x=x, w=np.ones(2))
    fails('x:div(2, "nearest")', "div", "nearest", x=x)
