"""The fast_ functions keep within the errors that docs/c.md states."""

import numpy as np
import pytest
from harness import lua, wide
from samples import sample

ULP = 2.0**-23
SIZE = 20_000


def spread(low, high, seed=0):
    """Powers of 2, with exponents from `low` to `high`."""
    return np.exp2(sample(SIZE, "float32", low, high, seed))


def check(code, expected, bound, **inputs):
    assert (abs(wide(lua(code, **inputs)) - expected) / bound).max() <= 1


def test_exp():
    x = sample(SIZE, "float32", -80, 80)
    expected = np.exp(wide(x))
    check("x:fast_exp()", expected, (2 + 1.2 * abs(wide(x))) * ULP * expected, x=x)


@pytest.mark.parametrize("name", ["log", "log2"])
def test_logarithms(name):
    x = np.concatenate([spread(-120, 120), spread(-1, 1)])
    expected = getattr(np, name)(wide(x))
    check(f"x:fast_{name}()", expected, np.maximum(4e-7, 3 * ULP * abs(expected)), x=x)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_angles(name):
    x = sample(SIZE, "float32", -np.pi, np.pi)
    check(f"x:fast_{name}()", getattr(np, name)(wide(x)), 5e-7, x=x)


def test_pow():
    a, b = spread(-10, 10), sample(SIZE, "float32", -10, 10, seed=1)
    expected = wide(a) ** wide(b)
    ulps = 2 + 2 * abs(wide(b)) * np.maximum(1, abs(np.log2(wide(a))))
    check("a:fast_pow(b)", expected, ulps * ULP * expected, a=a, b=b)


def test_divide():
    a, b = spread(-60, 60), spread(-60, 60, seed=1)
    expected = wide(a) / wide(b)
    check("a:fast_divide(b)", expected, 2 * ULP * expected, a=a, b=b)
