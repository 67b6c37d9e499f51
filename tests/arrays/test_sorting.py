"""Sorting, searching and distinct values."""

import numpy as np
import pytest
from harness import expect, fails, lua
from orderings import check_sort, comparable, mixed, skewed
from samples import REALS, layouts, sample


@pytest.mark.parametrize("dtype", ["bool", *REALS])
def test_every_type_in_both_directions(dtype):
    for shape in [(7, 40), (3, 700), (2, 9001)]:
        check_sort(mixed(shape, dtype))
        check_sort(mixed(shape, dtype), descending=True)


@pytest.mark.parametrize("length", [1, 2, 48, 49, 96, 97, 2048, 2049, 4096, 4097, 8192, 8193])
def test_lengths_at_which_the_method_changes(length):
    check_sort(mixed((12_000 // length + 1, length), "float32"))


def test_a_long_vector():
    check_sort(mixed(300_001, "float32"))


@pytest.mark.parametrize("kind", skewed(1))
def test_skewed_data(kind):
    check_sort(skewed(20_000)[kind])


def test_every_layout_and_axis_leaves_the_input_alone():
    x = mixed((5, 101, 3), "int16")
    for view in layouts(x):
        for axis in range(3):
            check_sort(view, axis)
        expect(lua("x:sort(2); return x", x=view), x)


def test_a_pending_input_keeps_its_values():
    x = sample(5000)
    ordered, doubled = lua("local y = 2 * x; return y:sorted(), y", x=x)
    expect(ordered, np.sort(2 * x))
    expect(doubled, 2 * x)


def test_empty_and_named():
    check_sort(np.zeros((0, 3)))
    check_sort(np.zeros((3, 0)))
    assert lua('x:rename("a", "b"):argsort("a"):names()', x=sample((2, 3))) == ["a", "b"]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "int64", "float16", "float32"])
def test_searchsorted(dtype):
    values = mixed((4, 150), dtype)
    known = np.sort(values.ravel()[::3])
    for side in ["left", "right"]:
        found = lua("known:searchsorted(v, right)", known=known, v=values, right=side == "right")
        expect(found, np.searchsorted(comparable(known), comparable(values), side) + 1)


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_finds_every_place_of_any_length(side):
    values = np.tile(np.arange(-1, 400, dtype="int32"), (3, 1))
    for length in range(1, 35):
        rows = (np.arange(3 * length, dtype="int32") // 2 * 3).reshape(3, length)
        found = lua("rows:searchsorted(v, right)", rows=rows, v=values, right=side == "right")
        expect(found, [np.searchsorted(row, values[0], side) + 1 for row in rows])


def test_searchsorted_rows_scalars_and_sorters():
    rows, values = np.sort(sample((3, 9))), sample((3, 4), "int32")
    expected = [np.searchsorted(row, own) + 1 for row, own in zip(rows, values, strict=True)]
    expect(lua("rows:searchsorted(v)", rows=rows, v=values), expected)
    expect(lua("x:searchsorted(2.5)", x=np.arange(5)), 4)
    expect(lua("x:searchsorted(v)", x=np.zeros(0), v=values), np.ones((3, 4), "int64"))
    x = sample(20)
    found = lua("x:searchsorted(v, {sorter = x:argsort()})", x=x, v=values)
    expect(found, np.searchsorted(np.sort(x), values) + 1)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex64"])
def test_unique(dtype):
    x = np.round(sample((30, 200), "complex128", 0, 20))
    x = (x if dtype == "complex64" else x.real).astype(dtype)
    values, first, inverse, counts = np.unique_all(x)
    expect(lua("x:unique()", x=x), values)
    for code, expected in {
        "x:unique(true)": [values, inverse + 1],
        "x:unique{return_counts = true}": [values, counts],
        "x:unique{return_index = true}": [values, first + 1],
        "x:unique(true, true, true)": [values, inverse + 1, counts, first + 1],
    }.items():
        for found, wanted in zip(lua(code, x=x), expected, strict=True):
            expect(found, wanted)


def test_unique_of_nan_zeros_one_element_and_none():
    values, counts = lua("x:unique(false, true)", x=np.array([np.nan, -0.0, 1, 0.0, np.nan]))
    expect(values, [0, 1, np.nan, np.nan])
    expect(counts, [2, 1, 1, 1])
    for x, inverse, counts in [(np.array(3.0), 1, [1]), (np.zeros((0, 2)), np.zeros((0, 2)), [])]:
        found = lua("x:unique(true, true)", x=x)
        expect(found[0], x.ravel())
        expect(found[1], inverse, "int64")
        expect(found[2], counts, "int64")


def test_errors():
    x = sample((2, 3))
    fails("x:sort(3)", "axis 3", "out of range", x=x)
    fails("x:argsort()", "complex128", x=x + 1j)
    fails("x:searchsorted(y)", "(2, 3)", "(3, 3)", x=x, y=sample((3, 3)))
    fails("x:searchsorted(1, false, s)", "sorter", "(2)", x=x[0], s=np.array([1, 2]))
    fails("x:searchsorted(1, false, s)", "4", "out of range", x=x[0], s=np.array([1, 2, 4]))
    fails("x:unique(1)", "return_inverse", "boolean", x=x)
