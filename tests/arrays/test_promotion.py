"""The promotion table, weak scalars, and the table in the manual."""

import itertools
import re

import numpy as np
import pytest
from harness import HERE, expect, fails, lua, wide
from samples import COMPLEX, DTYPES, FLOATS, INTEGERS, SIGNED, UNSIGNED, sample


def rank(dtype):
    return (dtype != "bool") + (dtype in FLOATS + COMPLEX) + (dtype in COMPLEX)


def promoted(a, b):
    """The standard's rules within a kind, which are NumPy's; None where there is no result."""
    a, b = sorted((a, b), key=rank)
    if (rank(a) < 2 and rank(a) < rank(b)) or a == b:
        return b
    if "uint64" in (a, b) and (a in SIGNED or b in SIGNED):
        return None
    a, b = ("float32" if dtype == "bfloat16" else dtype for dtype in (a, b))
    return np.promote_types(a, b).name


@pytest.mark.parametrize("a", DTYPES)
def test_each_pair_of_types(a):
    for b in DTYPES:
        x, y = sample(9, a, 0, 9), sample(9, b, 0, 9, seed=1)
        if promoted(a, b) is None:
            fails("cv.promote_types(a, b)", a, b, a=a, b=b)
            fails("x * y", "mul", a, b, x=x, y=y)
            continue
        assert lua("cv.promote_types(a, b)", a=a, b=b) == promoted(a, b)
        assert lua("cv.result_type(x, y), (x * y):dtype()", x=x, y=y) == (promoted(a, b),) * 2
        assert lua("cv.can_cast(a, b)", a=a, b=b) == (rank(a) <= rank(b))
        if DTYPES.index(a) < DTYPES.index(b):
            expect(lua("x * y", x=x, y=y), wide(x) * wide(y), promoted(a, b), ulps=2)


def test_the_manual_has_the_same_table():
    manual = (HERE / "../../docs/c.md").read_text()
    section = manual.split("## Promotion")[1].split("\n## ")[0]
    lines = re.findall(r"^\|(.*)\|$", section.split("\n\n|")[1].split("\n\n")[0], re.MULTILINE)
    prefixes = {"b": "bool", "i": "int", "u": "uint", "f": "float", "bf": "bfloat", "c": "complex"}
    rows = [
        [re.sub("[a-z]+", lambda m: prefixes[m[0]], cell.strip(" *")) for cell in line.split("|")]
        for line in lines[1:]
    ]
    assert [row[0] for row in rows] == DTYPES
    for (a, *cells), column in itertools.product(rows, range(len(DTYPES))):
        code = "local ok, t = pcall(cv.promote_types, a, b); return ok and t or '-'"
        assert cells[column] == lua(code, a=a, b=DTYPES[column]), (a, DTYPES[column])


@pytest.mark.parametrize("dtype", DTYPES)
def test_scalars_are_weak(dtype):
    x = sample(9, dtype, 0, 9)
    as_complex = "complex64" if dtype in ("float16", "bfloat16", "float32") else "complex128"
    for level, (scalar, alone) in enumerate(
        [(True, "bool"), (3, "int64"), (2.5, "float64"), (1 + 2j, as_complex)]
    ):
        result = dtype if level <= rank(dtype) else alone
        assert lua("cv.result_type(x, s)", x=x, s=scalar) == result
        expect(lua("x:mul(s)", x=x, s=scalar), wide(x) * scalar, result, ulps=2)


def test_0d_arrays_are_not_weak():
    x = np.ones(3, "float32")
    expect(lua("x + y", x=x, y=np.float64(0.1)), wide(x) + 0.1)
    expect(lua("x + 0.1", x=x), x + np.float32(0.1))


def test_scalars_alone():
    expect(lua("cv.add(1, 2)"), 3, "int64")
    expect(lua("cv.add(1, 0.5)"), 1.5, "float64")
    expect(lua("cv.exp(0)"), 1, "float64")
    expect(lua("cv.logical_not(true)"), False)


def test_64_bit_scalars_never_pass_through_a_double():
    x = np.array([2**62, 2**62 + 1, -1])
    expect(lua("x + s", x=x, s=2**61 + 1), x + (2**61 + 1))
    expect(lua("x:eq(s)", x=x, s=2**62 + 1), [False, True, False])


@pytest.mark.parametrize("dtype", [t for t in INTEGERS if t != "int64"])
def test_comparing_with_a_scalar_past_the_range_does_not_wrap(dtype):
    x = np.array([0, 1, np.iinfo(dtype).max], dtype)
    scalar = -1 if dtype in UNSIGNED else np.iinfo(dtype).max + 1
    expect(lua("x:lt(s)", x=x, s=scalar), [value < scalar for value in x.tolist()])
