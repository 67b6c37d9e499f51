import itertools
import operator

import cudavec
import numpy as np
import pytest
from oracle import (
    ALL,
    BOOL,
    FLOAT,
    INEXACT,
    INTEGER,
    NUMERIC,
    REAL,
    SPECIAL,
    agree,
    for_each,
    run,
    strict,
    to_numpy,
)

DOMAINS = {
    **dict.fromkeys(["add", "multiply", "pow", "subtract"], NUMERIC),
    **dict.fromkeys(["atan2", "copysign", "hypot", "logaddexp", "nextafter"], FLOAT),
    **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor"], INTEGER + BOOL),
    **dict.fromkeys(["bitwise_left_shift", "bitwise_right_shift"], INTEGER),
    **dict.fromkeys(["floor_divide", "remainder", "maximum", "minimum"], REAL),
    **dict.fromkeys(["greater", "greater_equal", "less", "less_equal"], REAL),
    **dict.fromkeys(["logical_and", "logical_or", "logical_xor"], BOOL),
    **dict.fromkeys(["equal", "not_equal"], ALL),
    "divide": INEXACT,
}
TOLERANCES = {"pow": 64, "logaddexp": -8, "multiply": 4, "divide": 4, "atan2": 4, "hypot": 4}
OPERATORS = {
    "add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "pow",
    "floordiv": "floor_divide", "mod": "remainder", "and": "bitwise_and", "or": "bitwise_or",
    "xor": "bitwise_xor", "lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift",
}  # fmt: skip
COMPARISONS = {
    "lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal",
    "ne": "not_equal",
}  # fmt: skip


def within_the_standard(name, a, b):
    """Replaces the operands for which it leaves the result open."""

    def mend(x, bad):
        mended = np.where(bad(np.asarray(x)), np.ones_like(x), x)
        return mended if isinstance(x, np.ndarray) else mended.item()

    kind = np.result_type(a, b).kind
    if kind == "c":
        a, b = (mend(x, lambda it: ~np.isfinite(it) | (it == 0)) for x in (a, b))
    elif kind in "iu" and ("shift" in name or name == "pow"):
        b = mend(b, lambda it: it < 0)
    elif name in ("floor_divide", "pow") and kind == "f":
        a, b = (mend(x, np.isinf) for x in (a, b))
    return a, b


@for_each(*DOMAINS)
def test_values(name, draw):
    a, b = within_the_standard(name, *draw.pair(DOMAINS[name]))
    if name == "nextafter" and isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        b = b.astype(a.dtype)
    agree(name, a, b, tolerance=TOLERANCES.get(name, 0))


@pytest.mark.parametrize("name", [name for name in DOMAINS if "float32" in DOMAINS[name]])
@pytest.mark.parametrize("dtype", FLOAT)
def test_special_values(name, dtype):
    a, b = np.array(list(itertools.product(SPECIAL, repeat=2)), dtype).T
    agree(name, a, b, tolerance=TOLERANCES.get(name, 0))
    got, want = (to_numpy(run(xp, name, (a, b), {})) for xp in (cudavec, strict))
    if name not in ("maximum", "minimum"):  # which may give either zero
        np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@for_each(*(f"__{name}__" for name in OPERATORS | COMPARISONS))
def test_operators(name, draw):
    function = (OPERATORS | COMPARISONS)[name.strip("_")]
    a, b = within_the_standard(function, *draw.pair(DOMAINS[function]))
    agree(getattr(operator, name), a, b, tolerance=TOLERANCES.get(function, 0))


@for_each(*(f"__i{name}__" for name in OPERATORS))
def test_operators_in_place(name, draw):
    function = OPERATORS[name[3:-2]]
    a = draw.array(DOMAINS[function])
    a, b = within_the_standard(function, a, draw.array(a.dtype, draw.narrowed(a.shape)))

    def update(x, y):
        view = x[...]
        assert getattr(operator, name)(x, y) is x
        return view

    agree(update, a, b, tolerance=TOLERANCES.get(function, 0))


@for_each("__neg__", "__pos__", "__abs__", "__invert__")
def test_unary_operators(name, draw):
    agree(getattr(operator, name), draw.array(INTEGER if name == "__invert__" else REAL))


@for_each("where")
def test_where(name, draw):
    a, b = draw.pair()
    agree(name, draw.array(BOOL, draw.narrowed(np.broadcast(a, b).shape)), a, b)


@for_each("clip")
def test_clip(name, draw):
    x = draw.array(REAL)
    low, high = np.sort(draw.array(x.dtype, (2, *draw.narrowed(x.shape)), special=False), axis=0)
    if x.dtype.kind == "f" and draw.flag():
        high = np.where(high > 3, np.nan, high)
    low = draw.choice(np.asarray(low), None, -9)
    agree(name, x, low, max=draw.choice(np.asarray(high), None, 1000))
