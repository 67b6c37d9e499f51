"""Results that must be exact: integers, sums at repeated positions, and edges."""

from fractions import Fraction

import cudavec as cv
import numpy as np
import pytest
from common import ON_GPU, assert_equal

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def array(values, dtype="int64"):
    return cv.asarray(np.asarray(values, dtype), copy=True)


def any_integers(shape, dtype, seed=0):
    random = np.random.default_rng(seed)
    if dtype == "bool":
        return random.random(shape) < 0.08
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_rounding_to_negative_decimals(dtype):
    info = np.iinfo(dtype)
    ties = [it for it in (14, 25, 35, -36, -25, 150, 250, -2500) if info.min <= it <= info.max]
    x = [*ties, info.min, info.max, *any_integers(99, dtype).tolist()]
    for decimals in (2, -1, -2, -3, -9, -18, -19, -20):
        want = np.array([round(it, decimals) % 2**64 for it in x], "uint64").astype(dtype)
        assert_equal(cv.round(array(x, dtype), decimals=decimals), want)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("x_bits", "mask_bits"), [(1, 1), (3, 3), (22, 22), (40, 4), (4, 40)])
def test_convolutions_of_integers(mode, x_bits, mask_bits):
    x, mask = (
        any_integers(3001, "int64") >> 64 - x_bits,
        any_integers(500, "int64") >> 64 - mask_bits,
    )
    got = cv.convolve(array(x), array(mask), mode, method="fft")
    assert_equal(got, np.convolve(x, mask, mode).astype("float64"))


def test_convolutions_of_integers_choose_freely():
    x, mask = any_integers(40_000, "int16"), any_integers(30_000, "uint8")
    want = np.convolve(x.astype("float64"), mask.astype("float64"))
    assert_equal(cv.convolve(array(x, "int16"), array(mask, "uint8")), want)
    image, patch = array(any_integers((2, 30, 41), "int32")), array(any_integers((40, 9), "int8"))
    ways = [
        cv.correlate(image, patch, "same", boundary="wrap", method=it) for it in ("fft", "direct")
    ]
    assert_equal(ways[0], np.asarray(ways[1]))


@pytest.mark.parametrize(
    ("start", "stop", "dtype"),
    [
        (1, 10**17 + 1, "int64"),
        (-(2**63), 2**63 - 1, "int64"),
        (10**18 + 7, -(10**18), "int64"),
        (2**64 - 1, 3, "uint64"),
        (-7, 8, "int8"),
        (0, 3, "uint8"),
    ],
)
def test_linspace_of_integers(start, stop, dtype):
    for count in (2, 3, 22, 1001):
        want = [int(start + Fraction(stop - start, count - 1) * i) for i in range(count)]
        kind = getattr(cv, dtype)
        assert_equal(cv.linspace(start, stop, count, dtype=kind), np.array(want, dtype))
        short = cv.linspace(start, stop, count - 1, dtype=kind, endpoint=False)
        assert_equal(short, np.array(want[:-1], dtype))


def test_linspace_past_an_integer_type_saturates():
    assert_equal(cv.linspace(-300, 300, 3, dtype=cv.int8), np.array([-128, 0, 127], "int8"))


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 3 * 2**61, cv.int64), (-(2**63), 2**62, cv.int64), (2**62, 2**64, cv.uint64)],
)
def test_wide_random_integers_have_no_bias(low, high, dtype):
    cv.manual_seed(1)
    x = np.asarray(cv.randint(low, high, 90_000, dtype=dtype))
    assert low <= int(x.min()) and int(x.max()) < high
    thirds = (x.astype("float64") - low) // ((high - low) / 3)
    for classes in (x % 3, thirds):
        np.testing.assert_allclose(np.bincount(classes.astype(int)) / x.size, 1 / 3, atol=0.01)


def test_random_integers_reach_all_of_a_type():
    cv.manual_seed(2)
    for low, high, dtype in (
        (2**64 - 3, 2**64, cv.uint64),
        (2**63 - 2, 2**63 + 1, cv.uint64),
        (2**63 - 3, 2**63, cv.int64),
    ):
        got = np.asarray(cv.randint(low, high, 200, dtype=dtype))
        assert set(got.tolist()) == set(range(low, high))
    for low, dtype in ((0, cv.uint64), (-(2**63), cv.int64)):
        bits = np.unpackbits(np.asarray(cv.randint(low, low + 2**64, 9999, dtype=dtype)).view("B"))
        np.testing.assert_allclose(bits.reshape(-1, 64).mean(0), 0.5, atol=0.03)
    with pytest.raises(ValueError, match="int64 cannot hold 18446744073709551615"):
        cv.randint(0, 2**64, 1)
    with pytest.raises(ValueError, match="no integer type holds both"):
        cv.randint(-1, 2**63 + 1, 1, dtype=cv.uint64)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int8", "int64", "float32"])
@pytest.mark.parametrize(("length", "updates"), [(1, 3000), (16, 70_000), (999, 64), (90_000, 999)])
def test_add_at_rounds_once(dtype, length, updates):
    kind = getattr(cv, dtype)
    positions = np.random.default_rng(0).integers(0, min(length, 16), updates) * (length // 16)
    start = np.arange(2 * length) % 7 * (1 if dtype == "int8" else 512)
    whole = cv.astype(array(start), kind)
    cv.add_at(whole[::-2], array(positions), 1)
    np.add.at(start[::-2], positions, 1)
    assert bool(cv.all(whole == cv.astype(array(start), kind)))


def test_add_at_of_rows_leaves_the_others():
    x = cv.full((5, 40), -0.0, dtype=cv.float16)
    rows = array([1, 3, -2] * 3000)
    cv.add_at(x, rows, cv.ones((9000, 1), dtype=cv.float16))
    want = np.full((5, 40), -0.0, "float16")
    want[1], want[3] = 3000, 6000
    assert np.asarray(x).tobytes() == want.tobytes()
    with pytest.raises(ValueError, match=r"repeat|read-only"):
        cv.add_at(cv.broadcast_to(x[0], (5, 40)), rows, 1)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_products_of_integer_matrices(dtype):
    a, b = any_integers((2, 70, 131), dtype), any_integers((131, 97), dtype, 1)
    left, right = array(a, dtype), array(b, dtype)
    assert_equal(left @ right, a @ b)
    assert_equal(right.mT @ left.mT, b.T @ a.swapaxes(1, 2))
    assert_equal(
        left[:, 3:, 5:60] @ left.mT[:, 1:56, ::2], a[:, 3:, 5:60] @ a.swapaxes(1, 2)[:, 1:56, ::2]
    )


@pytest.mark.parametrize("dtype", ["int8", "int32"])
def test_large_products_of_integers_need_no_scratch(dtype):
    a, b = any_integers((1700, 37), dtype), any_integers((1500, 37), dtype, 1)
    left, right = array(a, dtype), array(b, dtype)
    cv.reset_memory_peak()
    before = cv.memory_in_use()
    result = left @ right.mT
    cv.eval(result)
    assert cv.memory_peak() - before < 1.2 * (a @ b.T).nbytes
    assert_equal(result, a @ b.T)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("shape", [(2,), (9000,), (300, 5)])
def test_running_sums_keep_the_sign_of_zero(dtype, shape):
    x = -np.zeros(shape, dtype)
    assert np.asarray(cv.cumulative_sum(array(x, dtype), axis=0)).tobytes() == x.tobytes()
    assert np.asarray(cv.cumulative_sum(array(-x, dtype), axis=0)).tobytes() == (-x).tobytes()


@pytest.mark.skipif(not ON_GPU, reason="the CPU keeps the bits of plain copies alone")
def test_moving_16_bit_floats_keeps_their_bits():
    x = np.array([[0x7E01, 0xFCB4, 0x3C00], [0x8000, 0xFFFF, 1]], "uint16").view("float16")
    ours = array(x, "float16")
    for got, want in (
        (cv.concat([ours, ours[::-1]], axis=1), np.concatenate([x, x[::-1]], 1)),
        (cv.pad(ours, 1, constant_values=2.5), np.pad(x, 1, constant_values=2.5)),
        (cv.take(cv.reshape(ours.T, (-1,)), array([5, 0, 2])), x.T.ravel()[[5, 0, 2]]),
    ):
        assert np.asarray(got).tobytes() == want.tobytes()


def test_masks_with_an_extent_of_zero():
    x = cv.ones((4, 2, 3))
    assert x[cv.zeros(0, dtype=cv.bool)].shape == (0, 2, 3)
    assert x[cv.zeros((4, 0), dtype=cv.bool)].shape == (0, 3)
    assert x[cv.zeros((0, 0, 0), dtype=cv.bool)].shape == (0,)
    x[cv.zeros((0, 2), dtype=cv.bool)] = 5
    assert_equal(x, np.ones((4, 2, 3)))
    with pytest.raises(IndexError, match=r"mask of shape \(0, 3\) does not match .* \(4, 2\)"):
        x[cv.zeros((0, 3), dtype=cv.bool)]


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_taking_whole_rows(dtype):
    x = (np.arange(50 * 700) % 251).astype(dtype).reshape(50, 700)
    positions = np.array([49, 0, -1, 7, 7, 60, -70] * 9)
    inside = (positions >= 0) & (positions < 50)
    for cut in (np.s_[:, :], np.s_[::-1, 30:3:-2], np.s_[:, :9]):
        rows, ours = x[cut], array(x, dtype)[cut]
        assert_equal(ours[array(positions % 50), :], rows[positions % 50])
        skipping = cv.take(ours, array(positions), axis=0, bounds="skip")
        assert_equal(skipping, rows[positions % 50] * inside[:, None])


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_means_of_long_integers(dtype):
    x = any_integers((5, 3000), dtype)
    if dtype == "int64":
        x[:, 1500:] = 7 - x[:, :1500]
    want = [float(sum(map(int, row))) / 3000 for row in x]
    assert cv.mean(array(x, dtype), axis=1).tolist() == want
    assert cv.nanmean(array(x.T, dtype), axis=0).tolist() == want


@pytest.mark.parametrize(("dtype", "base"), [("int64", -(2**62)), ("uint64", 2**64 - 99)])
@pytest.mark.parametrize(
    "f",
    [
        lambda x: cv.cdist(x, x),
        lambda x: cv.softmax(x, axis=0),
        lambda x: cv.log_softmax(x, axis=1),
        cv.cov,
        cv.corrcoef,
        cv.cyclic_hessian,
        lambda x: cv.gradient(x[0], x[1]),
        lambda x: cv.trapezoid(cv.arange(3.0), x[1]),
        lambda x: cv.interp(x[0], x[1], cv.arange(3.0)),
        lambda x: cv.mse_loss(x[0], x[1]),
    ],
)
def test_a_common_offset_of_long_integers_changes_nothing(f, dtype, base):
    small = [[5, 2, 11], [1, 4, 12]]
    large = array([[base + value for value in row] for row in small], dtype)
    np.testing.assert_allclose(f(large), f(array(small, "float64")), rtol=1e-14)
