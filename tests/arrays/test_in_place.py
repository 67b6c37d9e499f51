"""In-place forms, aliases, assignment and overlap."""

import numpy as np
import pytest
from harness import expect, fails, lua
from samples import SIZES, layouts, numbered, sample

UNARY = """neg positive abs sign square reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh rad2deg deg2rad erf erfc lgamma
    sinc floor ceil trunc frac round relu sigmoid softsign gelu nan_to_num tril triu"""
BINARY = """add sub mul div floor_divide trunc_divide remainder fmod pow maximum minimum hypot ldexp
    xlogy logaddexp logaddexp2 atan2 copysign nextafter clamp eq ne lt le gt ge logical_and"""
INTEGER = "gcd lcm bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift"
CALLS = [(name, "") for name in UNARY.split()] + [(name, "y") for name in BINARY.split()]
CALLS += [(name, "y") for name in INTEGER.split()]
CALLS += [("mul", "2.5"), ("div", '0.25, "floor"'), ("div", 'y, "trunc"'), ("round", "2")]
CALLS += [("mvlgamma", "1"), ("clamp", "0.3, 0.6"), ("nan_to_num", "1, 2, 3"), ("fma", "y, y")]
UNARY_ALIASES = {"negative": "neg", "absolute": "abs", "fix": "trunc"} | {
    f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
}
BINARY_ALIASES = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "true_divide": "div",
    "clip": "clamp",
    "arctan2": "atan2",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_in_place_forms_change_exactly_the_viewed_block(name, arguments):
    dtype, high = ("int32", 9) if name in INTEGER.split() else ("float64", 1)
    low, high = (1, 3) if name == "acosh" else (0.1, high)
    base, y = sample((5, 3), dtype, low, high), sample((3, 3), dtype, low, high, seed=1)
    expected = base.copy()
    expected[1:4] = lua(f"x:{name}({arguments})", x=base[1:4], y=y)
    code = f"assert(rawequal(x:{name}_({arguments}), x)); return base"
    expect(lua(code, x=base[1:4], y=y, base=base), expected)


@pytest.mark.parametrize(("alias", "name"), (UNARY_ALIASES | BINARY_ALIASES).items())
def test_aliases(alias, name):
    x, y = sample((3, 3), low=-2, high=2), sample((3, 3), low=-2, high=2, seed=1)
    y[0] = x[0]
    arguments = "y" if alias in BINARY_ALIASES else ""
    expected = lua(f"x:{name}({arguments})", x=x, y=y)
    expect(lua(f"x:{alias}({arguments})", x=x, y=y), expected)
    expect(lua(f"x:{alias}_({arguments})", x=x, y=y), expected, "float64")


def test_in_place_forms_keep_the_type_and_the_shape():
    x, n = np.array([1, 2], "float32"), np.array([100, 2], "int8")
    expect(lua("x:add_(y)", x=x, y=np.array([0.1, 0.2])), [1.1, 2.2], "float32")
    expect(lua("n:add_(y)", n=n, y=np.array([100, 1])), [-56, 3], "int8")
    fails("n:div_(2)", "float64", "int8", n=n)
    fails("n:exp_()", "float64", "int8", n=n)
    fails("x:mul_(z)", "complex64", "float32", x=x, z=1j)
    fails("x:add_(y)", "(3, 2)", "(2)", x=x, y=np.ones((3, 2), "float32"))
    expect(lua("pcall(n.div_, n, 2); return n", n=n), n)


@pytest.mark.parametrize("dtype", SIZES)
def test_copy_into_any_layout(dtype):
    source = numbered((5, 7), dtype)
    for destination in layouts(np.zeros_like(source)):
        base = destination if destination.base is None else destination.base
        result = lua("x:copy_(y); return base", x=destination, y=source, base=base)
        destination[...] = source
        expect(result, base)


def test_copy_broadcasts_and_casts():
    x = np.zeros((2, 3), "int16")
    expect(lua("x:copy_(y)", x=x, y=np.array([1.9, -2.9, 1e9])), [[1, -2, 32767]] * 2, "int16")
    fails("x:copy_(y)", "(2, 3)", "(2)", x=x, y=np.ones(2))


@pytest.mark.parametrize("dtype", ["bool", *SIZES])
def test_fill(dtype):
    x = numbered((4, 5), dtype)
    for code, value in [("fill_(1)", 1), ("fill_(v)", 3), ("zero_()", 0)]:
        expected = x.copy()
        expected[1:, ::2] = value
        expect(lua(f"part:{code}; return x", x=x, part=x[1:, ::2], v=np.int32(3)), expected)


OVERLAPS = [
    ("x", "x.T"),
    ("x", "x[::-1]"),
    ("x", "x[0]"),
    ("x", "x[:, 1:2]"),
    ("x", "x[2:3, 2:3]"),
    ("x[1:]", "x[:-1]"),
    ("x[:-1]", "x[1:]"),
    ("x[:, 1:]", "x[:, :-1]"),
    ("x[:, ::2]", "x[:, 1::2]"),
    ("x.ravel()[1:]", "x.ravel()[:-1]"),
    ("x.ravel()[::2]", "x.ravel()[: x.size // 2]"),
    ("x[:, 3]", "x[1]"),
    ("x", "x"),
]


@pytest.mark.parametrize("size", [6, 520])
@pytest.mark.parametrize(("destination", "source"), OVERLAPS)
def test_overlap_gives_the_result_of_reading_first(destination, source, size):
    for name in ("add_", "copy_"):
        x = numbered((size, size), "int32")
        a, b = eval(destination, {"x": x}), eval(source, {"x": x})
        result = lua(f"a:{name}(b); return x", a=a, b=b, x=x)
        a[...] = a + b if name == "add_" else b.copy()
        expect(result, x)


def test_a_destination_that_repeats_an_element_is_refused():
    x = numbered(6)
    for view in ("x:expand{2, 6}", "x:as_strided({3, 3}, {1, 1})"):
        for write in ("add_(1)", "fill_(1)", "copy_(x:sum())"):
            ok, after = lua(f"return pcall(function() {view}:{write} end), x", x=x)
            assert not ok
            expect(after, x)
    expect(lua("x:expand{1, 6}:add_(1); return x", x=x), x + 1)
