"""The distributions of random arrays. The engine's tests hold the stream itself against Philox."""

import math

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import COMPLEX, FLOATS, INTEGERS

COUNT = 100_000


def draw(code, **inputs):
    return lua(f"cv.manual_seed(5); return {code}", n=COUNT, **inputs)


def check_bins(x, edges, shares):
    """Each bin is within five standard deviations of its share."""
    counts, due = np.histogram(x, edges)[0], x.size * np.asarray(shares)
    assert (abs(counts - due) < 5 * np.sqrt(due)).all(), (counts, due)


@pytest.mark.parametrize("dtype", FLOATS)
def test_rand_is_uniform_and_below_1(dtype):
    x = draw("cv.rand(n, t)", t=dtype)
    assert (x.dtype, x.shape) == (dtype, (COUNT,))
    assert wide(x).min() >= 0 and wide(x).max() < 1
    check_bins(wide(x), np.linspace(0, 1, 17), 1 / 16)


@pytest.mark.parametrize("dtype", FLOATS + COMPLEX)
def test_randn_is_normal_and_uncorrelated(dtype):
    x = draw("cv.randn(n, t)", t=dtype)
    assert (x.dtype, x.shape) == (dtype, (COUNT,))
    x = wide(x).view("float64") * (math.sqrt(2) if dtype in COMPLEX else 1)
    edges = [-9, -3, -2, -1, -0.5, 0, 0.5, 1, 2, 3, 9]
    check_bins(x, edges, np.diff([math.erf(edge / math.sqrt(2)) / 2 for edge in edges]))
    assert abs(x).max() < 9
    assert abs(np.corrcoef(x[1:], x[:-1])[0, 1]) < 5 / math.sqrt(x.size)


@pytest.mark.parametrize("dtype", [*INTEGERS, "float32"])
def test_randint_leaves_high_out(dtype):
    x = draw("cv.randint(3, 10, n, t)", t=dtype)
    assert (x.dtype, x.min(), x.max()) == (dtype, 3, 9)
    check_bins(x, np.arange(3, 11), 1 / 7)


def test_randint_over_most_of_int64():
    x = draw("cv.randint(low, high, n)", low=-(2**63), high=2**62)
    check_bins(x, np.linspace(-(2.0**63), 2.0**62, 7), 1 / 6)
    check_bins(x & 3, np.arange(5), 1 / 4)


def test_random_integers_include_both_bounds():
    x = draw("cv.random_integers(-2, 3, n)")
    check_bins(x, np.arange(-2, 5), 1 / 6)
    top = np.array(2**64 - 1, "uint64")
    x = draw('cv.random_integers(top - 1, top, n, "uint64")', top=top)
    assert set(x.tolist()) == {2**64 - 2, 2**64 - 1}
    fails("cv.random_integers(2, 1, 3)", "random_integers", "low is above high")


def test_like_forms_draw_the_same_values():
    x = np.ones((4, 5), "float32").T
    expect(draw("x:rand_like()", x=x), draw('cv.rand({5, 4}, "float32")'))
    expect(draw('x:randn_like("float64")', x=x), draw("cv.randn{5, 4}"))
    expect(draw("x:randint_like(0, 9)", x=x), draw('cv.randint(0, 9, {5, 4}, "float32")'))


def test_a_seed_gives_the_same_values_on_the_cpu():
    for call in (
        'rand(n, "float32", d)',
        'rand(n, "float64", d)',
        'randint(-5, 999, n, "int32", d)',
    ):
        expect(draw(f"cv.{call}"), draw(f"cv.{call}", d="cpu"))


def test_a_seed_from_the_system_can_be_repeated():
    code = """local first, drawn = cv.seed(), cv.rand(8)
        local second, other = cv.seed(), cv.rand(8)
        cv.manual_seed(first)
        return first ~= second and drawn ~= other and cv.rand(8) == drawn"""
    assert all(lua(code) for _ in range(20))


def test_draws_and_seeds_differ():
    first, second = draw("cv.rand(n), cv.rand(n)")
    other = lua("cv.manual_seed(6); return cv.rand(n)", n=COUNT)
    assert len(np.unique([first, second, other])) == 3 * COUNT


@pytest.mark.parametrize("count", [0, 1, 7, COUNT])
def test_randperm_holds_each_position_once(count):
    x = draw("cv.randperm(m)", m=count)
    expect(np.sort(x), np.arange(count) + 1)
    expect(draw('cv.randperm(m, "int32", "cpu")', m=count), x, "int32")
    if count == COUNT:
        check_bins(x[: COUNT // 10], np.linspace(1, COUNT + 1, 11), 1 / 10)


def test_errors_name_the_cause():
    fails('cv.rand(3, "int32")', "rand", "int32")
    fails('cv.randn(3, "bool")', "randn", "bool")
    fails("cv.randint(5, 5, 3)", "randint", "5")
    fails('cv.randint(0, 1000, 3, "uint8")', "randint", "uint8")
