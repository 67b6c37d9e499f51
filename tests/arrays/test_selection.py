"""Elements by their rank or their frequency."""

import numpy as np
import pytest
from harness import expect, fails, lua
from orderings import check_medians, expect_picks, mixed, skewed, stable_order
from samples import REALS, layouts, sample
from scipy import stats


def check_kthvalue(x, k, axis=-1):
    picks = lua("x:kthvalue(k, dim, true)", x=x, k=k, dim=axis % x.ndim + 1)
    expect_picks(picks, x, stable_order(x, axis).take([k - 1], axis), axis)


def check_topk(x, k, axis=-1):
    for largest in [True, False]:
        picks = lua("x:topk(k, dim, up)", x=x, k=k, dim=axis % x.ndim + 1, up=largest)
        expect_picks(picks, x, stable_order(x, axis, largest).take(range(k), axis), axis)


@pytest.mark.parametrize("dtype", ["bool", *REALS])
def test_every_type(dtype):
    for shape in [(50, 9), (5, 301), (3, 4099), (2, 40_001)]:
        x = mixed(shape, dtype)
        check_medians(x)
        check_kthvalue(x, shape[1] // 3)


@pytest.mark.parametrize("length", [1, 2, 96, 97, 2048, 2049, 32_768, 32_769, 600_001])
def test_lengths_at_which_the_method_changes(length):
    x = sample((3000 // length + 1, length), "float32")
    check_medians(x)
    check_kthvalue(x, 1)
    check_kthvalue(x, length)


@pytest.mark.parametrize("kind", skewed(1))
def test_skewed_data(kind):
    for shape in [(4, 10), (3, 500), (2, 5000), (70_000,)]:
        check_medians(skewed(shape)[kind])
    check_topk(skewed((2, 5000))[kind], 20)


def test_every_layout_and_axis():
    for view in layouts(sample((5, 110, 8), "int16")):
        for axis in range(3):
            check_medians(view, axis)
        check_topk(view, 3, 1)


def test_median_of_all_axes_and_of_several():
    x = sample((3, 4, 5))
    expect(lua("x:median()", x=x), np.sort(x, None)[29])
    expect(lua("x:nanmedian()", x=np.array([np.nan, 4, 1, 3, 2])), 2.0)
    expect(lua("x:median()", x=np.array(7, "int8")), 7, "int8")
    values, positions = lua("x:median({1, 3})", x=x)
    rows = x.transpose(1, 0, 2).reshape(4, 15)
    expect(values, np.median(rows, 1))
    expect(positions, rows.argsort(1)[:, 7] + 1)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float32"])
def test_topk(dtype):
    x = mixed((3, 3000), dtype)
    for k in [0, 1, 700, 3000]:
        check_topk(x, k)
    check_topk(x[0, :10], 4)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32"])
def test_a_few_leading_places(dtype):
    for shape, k in [((700, 9), 9), ((3, 4101), 33), ((2, 20_001), 10), ((1, 70_003), 64)]:
        check_topk(mixed(shape, dtype), k)
    check_topk(np.sort(mixed((2, 9001), dtype)), 32)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32"])
def test_mode(dtype):
    x = sample((11, 300), "int32", 0, 6).astype(dtype)
    for axis in range(2):
        value = stats.mode(x.astype("int64"), axis, keepdims=True).mode
        last = x.shape[axis] - 1 - np.flip(x == value, axis).argmax(axis, keepdims=True)
        expect_picks(lua("x:mode(dim, true)", x=x, dim=axis + 1), x, last, axis)


def test_mode_counts_each_nan_once():
    values, positions = lua("x:mode()", x=np.array([[np.nan, 2, np.nan], [np.nan] * 3]))
    expect(values, [2, np.nan])
    expect(positions, [2, 3])


def test_no_rows():
    x = np.zeros((0, 5))
    for code in ["x:median(2)", "x:kthvalue(2)", "x:mode()"]:
        values, positions = lua(code, x=x)
        expect(values, np.zeros(0))
        expect(positions, np.zeros(0, "int64"))
    check_topk(x, 2)


def test_errors():
    x = sample((2, 3))
    fails("x:kthvalue(0)", "k is 0", "3 elements", x=x)
    fails("x:kthvalue(3, 1)", "k is 3", "2 elements", x=x)
    fails("x:topk(4)", "k is 4", x=x)
    fails("x:topk(-1)", "k is -1", x=x)
    fails("x:median(2)", "(2, 0)", "no elements", x=x[:, :0])
    fails("x:mode(2)", "(2, 0)", "no elements", x=x[:, :0])
    fails("x:median()", "complex128", x=x + 1j)
