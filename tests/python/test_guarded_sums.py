"""Sums, running sums and dot products overflow only if their results do."""

import math

import cudavec as cv
import numpy as np
import pytest
from common import assert_equal, sample

REALS = ["float32", "float64"]
INF = math.inf


def array(values, dtype=None):
    return cv.asarray(np.asarray(values, dtype), copy=True)


def in_pairs(x):
    """The sums of the last axis, in the library's order."""
    while x.shape[-1] > 1:
        even = x.shape[-1] // 2 * 2
        x = np.concatenate([x[..., :even:2] + x[..., 1:even:2], x[..., even:]], -1)
    return x[..., 0]


def without_a_limit(x, add=in_pairs):
    """A power of two changes no digit of values that are far from underflow."""
    with np.errstate(over="ignore"):
        return add(x * x.dtype.type(2.0**-50)) * x.dtype.type(2.0**50)


def cancelling(rows, length, dtype):
    """Each row rises and then falls. From row to row, ever longer runs are the first to overflow,
    and then none."""
    generator = np.random.default_rng(length)
    rising = generator.integers(128, 256, (rows, length // 2))
    whole = np.concatenate([rising, -generator.permuted(rising, axis=1), rising[:, :1]], 1)
    whole = whole[:, :length] + generator.integers(-1, 2, (rows, length)) * (length < 5000)
    levels = np.arange(rows)[:, None] * 3 % (length.bit_length() + 2)
    return np.ldexp(whole * 0.499, np.finfo(dtype).maxexp - 7 - levels).astype(dtype)


def laid_out(values, axis):
    """With its rows along that axis of memory."""
    return array(np.ascontiguousarray(values.T)).T if axis == 0 else array(values)


# Unrolled; part of a warp, a warp and a block; and parts, at one level and at two.
SHAPES = [(7, 4), (20_000, 7), (3000, 24), (700, 100), (40, 5001), (7, 70_001), (2, 2_200_003)]


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("rows", "length"), [*SHAPES, (260, 9000)])
def test_sums(rows, length, axis, dtype):
    values = cancelling(rows, length, dtype)
    want = without_a_limit(values)
    with np.errstate(over="ignore", invalid="ignore"):
        assert (np.isfinite(want) & ~np.isfinite(in_pairs(values))).any()
    x = laid_out(values, axis)
    for _ in range(2):
        assert_equal(cv.sum(x, axis=1), want)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("length", [5, 24, 127, 1001, 8195, 32_767, 70_001])
def test_sums_in_a_later_pass(length, axis):
    values = cancelling(70_000 // length + 4, length, "float32")
    x = laid_out(values, axis)
    raised = x + cv.max(x, axis=1, keepdims=True) * 2.0**-20
    model = values + values.max(1, keepdims=True) * np.float32(2.0**-20)
    got = raised / 4 - cv.sum(raised, axis=1, keepdims=True) / 4
    assert_equal(got, model / 4 - without_a_limit(model)[:, None] / 4)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("rows", "length"), [(700, 100), (9, 70_001)])
def test_sums_beside_other_results(rows, length, axis):
    values = cancelling(rows, length, "float32")
    x = laid_out(values, axis)
    negated, wide = -x, cv.astype(x, cv.float64) * 2.0**896
    got = negated, *(cv.sum(it, axis=1) for it in (x, negated, wide)), cv.max(x, axis=1)
    cv.eval(*got)
    sums = [without_a_limit(it) for it in (values, -values, values.astype("float64") * 2.0**896)]
    for ours, want in zip(got, (-values, *sums, values.max(1)), strict=True):
        assert_equal(ours, want)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("length", [5, 100, 5001, 70_001])
def test_a_sum_is_written_over_its_terms(length, axis):
    values = cancelling(70_000 // length + 4, length, "float32")
    x = laid_out(values, axis)
    x[...] = x / 4 + cv.sum(x, axis=1, keepdims=True) / 4
    assert_equal(x, values / 4 + without_a_limit(values)[:, None] / 4)


@pytest.mark.parametrize("length", [500, 2000])
def test_sums_in_each_of_three_passes_down_columns(length):
    values = cancelling(200, length, "float64")
    x, model = laid_out(values, 0), values
    for _ in range(3):
        x = x + cv.sum(x, axis=1, keepdims=True) * 2.0**-20
        model = model + without_a_limit(model)[:, None] * 2.0**-20
    assert_equal(x, model)


def test_short_sums_inside_a_long_one():
    values = cancelling(300 * 400, 5, "float32").reshape(300, 400, 5)
    assert_equal(cv.max(cv.sum(array(values), axis=2), axis=1), without_a_limit(values).max(1))


def test_sums_over_several_axes():
    values = cancelling(6, 30 * 44, "float32")
    x = array(np.ascontiguousarray(values.reshape(6, 30, 44).transpose(1, 0, 2)))
    assert_equal(cv.sum(x, axis=(0, 2)), without_a_limit(values))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [8, 300, 70_001])
def test_what_is_left_keeps_its_digits_and_infinities_stay(length, dtype):
    big, tiny = np.finfo(dtype).max, 3 * np.finfo(dtype).smallest_subnormal
    values = np.zeros((6, length), dtype)
    values[:, :4] = big, big, -big, -big
    values[:, -1] = tiny, -INF, INF, math.nan, big, -INF
    values[4:, -2] = big, INF
    want = np.array([tiny, -INF, INF, math.nan, INF, math.nan], dtype)
    for axis in 0, 1:
        assert_equal(cv.sum(laid_out(values, axis), axis=1), want)


@pytest.mark.parametrize("dtype", ["bfloat16", *REALS, "complex64", "complex128"])
def test_the_kin_of_sum(dtype):
    big = 2.0**1023 if dtype in ("float64", "complex128") else 2.0**127
    big = complex(big, -big) if "complex" in dtype else big
    x = cv.asarray([big, big, -big, 0], dtype=getattr(cv, dtype))
    for total in [
        cv.sum(x),
        cv.nansum(x),
        cv.sum(x, where=x != 0),
        cv.linalg.trace(cv.broadcast_to(x, (4, 4))),
        cv.einsum("i->", x),
        cv.vecdot(cv.ones_like(x), x),
        cv.ones_like(x) @ x,
        cv.einsum("i,i->", cv.ones_like(x), x),
        cv.cumulative_sum(x)[-1],
    ]:
        assert complex(total) == big


@pytest.mark.parametrize("dtype", [*REALS, "complex64"])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("rows", "length"), [(7, 3), (700, 100), (40, 5001), (7, 300_001)])
def test_running_sums(rows, length, axis, dtype):
    """Of whole numbers with few digits, times a power of two, so that any order gives the same."""
    real = np.finfo(dtype).dtype
    steps = np.random.default_rng(length).integers(1, 4, (rows, length))
    steps[:, length // 2 + 1 :] *= -1
    steps[:, :2], steps[:, -1] = 3, -3
    levels = np.arange(rows)[:, None] * 3 % (length.bit_length() + 2)
    with np.errstate(over="ignore"):
        values, want = (
            np.ldexp(it.astype(real), np.finfo(real).maxexp - 2 - levels)
            for it in (steps, steps.cumsum(1))
        )
    if dtype == "complex64":
        values, want = (np.stack([it, -it[::-1]], -1).view(dtype)[..., 0] for it in (values, want))
    assert (np.isfinite(want[:, 1:]) & ~np.isfinite(want[:, :-1])).any()
    got = np.ascontiguousarray(cv.cumulative_sum(laid_out(values, axis), axis=1))
    np.testing.assert_array_equal(got.view(real), want.view(real))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [8, 70_001])
def test_running_sums_keep_what_came_before_an_overflow(length, dtype):
    big, tiny = 2.0 ** (np.finfo(dtype).maxexp - 1), 3 * np.finfo(dtype).smallest_subnormal
    values = np.zeros((2, length), dtype)
    values[:, 0] = tiny
    values[:, -4:] = [big, big, -big, -INF], [big, big, math.nan, -big]
    want = np.full((2, length), tiny, dtype)
    want[:, -4:] = [big, INF, big, -INF], [big, INF, math.nan, math.nan]
    for axis in 0, 1:
        assert_equal(cv.cumulative_sum(laid_out(values, axis), axis=1), want)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("rows", "length"), SHAPES[:-1])
def test_dot_products_whose_terms_do_not_fit(rows, length, axis, dtype):
    values = cancelling(rows, length, dtype)
    values[:, length // 2 * 2 :] = 0
    factors = np.full(length, 4, dtype)
    with np.errstate(over="ignore"):
        assert np.isinf(values * factors).any()
        want = without_a_limit(values) * 4
    assert np.isfinite(want[0])
    x = laid_out(values, axis)
    for _ in range(2):
        assert_equal(cv.vecdot(x, array(factors)), want)


@pytest.mark.parametrize("dtype", ["bfloat16", *REALS, "complex64", "complex128"])
@pytest.mark.parametrize("length", [3, 100, 70_001])
def test_products_of_any_size_cancel(length, dtype):
    kind = getattr(cv, dtype)
    big, unit = cv.finfo(kind).max, 1 + 1j if "complex" in dtype else 1
    a, b = np.zeros((2, length), type(unit * 1.0))
    a[:2], b[:2], a[-1], b[-1] = big, (big * unit, -big * unit), 3, 5 * unit
    a, b = (cv.astype(array(it), kind) for it in (a, b))
    for total in cv.vecdot(a, b), a @ b, cv.einsum("i,i->", a, b), cv.tensordot(a, b, axes=1):
        assert complex(total) == 15 * unit


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("length", [3, 300])
def test_dot_products_keep_their_infinities(length, dtype):
    big, tiny = np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal
    a, b = np.zeros((2, 4, length), dtype)
    a[:, :2] = [INF, 1], [big, INF], [big, big], [INF, 1]
    b[:, :2] = [tiny, 1], [big, -1], [big, -2], [0, 1]
    assert_equal(cv.vecdot(array(a), array(b)), np.array([INF, -INF, INF, math.nan], dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_the_gradient_of_a_dot_product(dtype):
    pair = array(sample(dtype, (4, 6))), array(sample(dtype, (6,)))
    weights = array(sample(dtype, (4,)))

    def gradients(dot):
        return cv.grad(lambda it: cv.real(cv.sum(dot(*it) * weights)))(pair)

    written_out = gradients(lambda a, b: cv.sum(cv.conj(a) * b, axis=1))
    for got, want in zip(gradients(cv.vecdot), written_out, strict=True):
        assert_equal(got, np.asarray(want))
