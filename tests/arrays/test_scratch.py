"""Scratch memory, which is the peak beyond the input and the results, as a multiple of the input.
The work goes in parts to keep within it, so its values are checked at these sizes too."""

import numpy as np
import pytest
from harness import expect, lua
from orderings import check_sort, comparable, expect_picks, mixed, stable_order
from scipy import stats

SIZE = 240_000
TYPES = ["uint8", "int16", "int32", "float32", "float64"]
MOST = 2.75
SHARES = [0.01, 0.125, 0.3, 0.5, 0.625, 0.66, 0.67, 0.87, 0.88, 1]
OF_ALL = {
    "x:unique()": 2.25,
    "x:unique(false, true)": 2.25,
    "x:unique(true)": MOST,
    "x:unique(true, true)": MOST,
    "x:unique(true, true, true)": MOST,
}
ALONG = {
    "x:sorted(dim)": 2.25,
    "x:sort(dim)": MOST,
    "x:argsort(dim)": MOST,
    "x:mode(dim)": MOST,
    "x:kthvalue(2, dim)": 1.5,
    "x:median(dim)": 1.5,
    **{f"x:topk(math.ceil(n * {share}), dim)": MOST for share in SHARES},
}


def inputs(dtype):
    """Values that are as distinct as the type allows, and few values."""
    order = np.random.default_rng(1).permutation(SIZE)
    return [order.astype(dtype), (order % 5).astype(dtype)]


def check_scratch(limits, x, **more):
    for call, most in limits.items():
        code = f"""x:eval(); collectgarbage(); cv.reset_memory_peak()
                   local bytes, results = cv.memory_in_use(), {{{call}}}
                   cv.eval(table.unpack(results))
                   for _, a in ipairs(results) do bytes = bytes + a:numel() * a:element_size() end
                   return cv.memory_peak() - bytes"""
        assert lua(code, x=x, **more) / x.nbytes <= most, (call, x.shape, x.strides, more)


@pytest.mark.parametrize("dtype", TYPES)
def test_work_along_an_axis(dtype):
    for x in inputs(dtype):
        views = [(x, 0), (np.repeat(x, 2)[::2], 0), (x.reshape(400, 600).T, 1)]
        views += [(x.reshape(rows, -1), axis) for rows in [8, 400] for axis in [0, 1]]
        views += [(x.reshape(-1, 8), axis) for axis in [0, 1]]
        views += [(x.reshape(2, 2, -1, 2), 2)]
        for view, axis in views:
            check_scratch(ALONG, view, dim=axis + 1, n=view.shape[axis])


@pytest.mark.parametrize("dtype", TYPES)
def test_unique(dtype):
    for x in inputs(dtype):
        check_scratch(OF_ALL, x)
        check_scratch(OF_ALL, x.reshape(400, 600).T)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_unique_of_complex_numbers(dtype):
    for x in inputs(dtype):
        check_scratch(dict.fromkeys(OF_ALL, MOST), x)


@pytest.mark.parametrize("dtype", TYPES)
def test_searching_counting_and_scans(dtype):
    calls = ["x:median()", "x:topk(10)", "x:cumsum()", "x:cummax()", "x:histogram()"]
    calls += ["x:searchsorted(x)", *["x:bincount()"] * (np.dtype(dtype).kind != "f")]
    for x in inputs(dtype):
        check_scratch(dict.fromkeys(calls, 0.5), np.sort(np.maximum(x, 1)))
        check_scratch({"x:histogram(edges)": 1.25}, x, edges=np.arange(5.0))
        check_scratch({"x:searchsorted(x, false, s)": 1.25}, x, s=stable_order(x) + 1)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("rows", [2, 3])
def test_a_few_long_rows(rows, dtype):
    """No part is smaller than a row, whose positions are large beside a narrow type."""
    x = inputs(dtype)[0]
    for view, axis in (x.reshape(rows, -1), 1), (x.reshape(-1, rows), 0):
        check_scratch(ALONG, view, dim=axis + 1, n=view.shape[axis])


@pytest.mark.parametrize("dtype", ["bool", "int8", "bfloat16"])
def test_rows_that_are_sorted_into_their_place(dtype):
    x = mixed((33_001, 2), dtype)
    check_sort(x, 0)
    check_sort(x.T.copy())
    for view, axis in (x, 0), (x.T.copy(), 1):
        picks = lua("x:topk(9001, dim, false)", x=view, dim=axis + 1)
        expect_picks(picks, view, stable_order(view, axis).take(range(9001), axis), axis)
    names, before, after = lua(
        """local named, pending = x:rename{"t", "c"}, x:flip(1)
           local before = pending:clone():eval()
           pending:sort(1)
           return select(2, named:sort("t")):names(), before, pending""",
        x=x,
    )
    assert names == ["t", "c"]
    assert before.tobytes() == after.tobytes()


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
def test_the_values_of_work_in_parts(dtype):
    cases = [((70_001,), 0), ((7, 10_001), 0), ((10_001, 7), 0), ((3, 301, 79), 1)]
    for shape, axis in [*cases, ((2, 12_001, 3), 1)]:
        x = mixed(shape, dtype)[::-1]
        check_sort(x, axis, descending=True)
        for k in x.shape[axis] // 2, x.shape[axis] * 3 // 4, x.shape[axis] - 1:
            picks = lua("x:topk(k, dim)", x=x, k=k, dim=axis + 1)
            expect_picks(picks, x, stable_order(x, axis, True).take(range(k), axis), axis)
        x = np.random.default_rng(2).integers(0, 40, shape).astype(dtype)
        expect(lua("(x:mode(dim))", x=x, dim=axis + 1), stats.mode(comparable(x), axis)[0], dtype)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64"])
def test_unique_keeps_each_nan_and_the_first_zero(dtype):
    x = mixed((90, 101), dtype).T
    order = stable_order(x.ravel())
    ascending = x.ravel()[order]
    heads = np.append(True, ascending[1:] != ascending[:-1])
    values, inverse, counts, firsts = lua("x:unique(true, true, true)", x=x)
    expect_picks((values, firsts), x.ravel(), order[heads])
    expect(inverse, np.cumsum(heads)[np.argsort(order)].reshape(x.shape))
    expect(counts, np.diff(np.flatnonzero(heads), append=x.size))


@pytest.mark.parametrize(
    ("call", "shape", "dtype"),
    [
        ("x:sort(1)", (200, 400), "int8"),
        ("x:topk(150, 1)", (200, 400), "int8"),
        ("x:mode(1)", (200, 400), "int8"),
        ("x:unique(true)", (200, 400), "int8"),
        ("x:sort(1)", (40_000, 2), "int8"),
        ("x:sort(1)", (80_000,), "int16"),
    ],
)
def test_running_out_of_memory_in_any_part(call, shape, dtype):
    code = f"""local wanted, limit, failures = {{{call}}}, cv.memory_limit(), 0
               cv.eval(x, table.unpack(wanted))
               for room = 0, math.maxinteger, x:numel() // 32 do
                   collectgarbage()
                   local before = cv.memory_in_use()
                   cv.set_memory_limit(before + room)
                   local done, first, second = pcall(function() return {call} end)
                   cv.set_memory_limit(limit)
                   if done then return failures, first, second, table.unpack(wanted) end
                   assert(first:find("memory") and cv.memory_in_use() <= before, first)
                   failures = failures + 1
               end"""
    failures, first, second, *wanted = lua(code, x=mixed(shape, dtype))
    assert failures >= 8
    expect(first, wanted[0])
    expect(second, wanted[1])
