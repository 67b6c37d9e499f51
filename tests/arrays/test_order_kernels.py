"""One small case for each GPU kernel that scans, sorts, selects or counts, for the sanitizers."""

import numpy as np
import pytest
from harness import expect, lua, wide
from orderings import check_extreme_scan, check_medians, check_sort, mixed
from samples import sample
from scipy import special


@pytest.mark.parametrize("shape", [(45, 7), (5, 1001), (2, 8200), (33_001,)], ids=str)
def test_sort_and_select(shape):
    x = mixed(shape, "float32")
    check_sort(x)
    check_medians(x)


@pytest.mark.parametrize("shape", [(33_001,), (33_001, 2)], ids=str)
@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_sort_of_a_narrow_type(dtype, shape):
    check_sort(mixed(shape, dtype), 0)


@pytest.mark.parametrize("shape", [(301, 7), (140_001,)], ids=str)
def test_scan(shape):
    x = sample(shape, "int32", -1000, 1000)
    for axis in range(x.ndim):
        check_extreme_scan("cummin", x, axis)


@pytest.mark.parametrize("shape", [(45, 7), (3, 2000), (2, 17_001)], ids=str)
def test_normalise(shape):
    x = sample(shape, "float32")
    expect(lua("x:softmax()", x=x), special.softmax(wide(x), -1), "float32", ulps=16)


@pytest.mark.parametrize("bins", [10, 5000])
def test_search_and_count(bins):
    x, edges = sample(9001), np.linspace(-3, 3, bins + 1)
    expect(lua("(x:histogram(edges))", x=x, edges=edges), np.histogram(x, edges)[0])
