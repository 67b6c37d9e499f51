"""Everyday work with dense vectors and matrices, in either order."""

import re

import numpy as np
import pytest
from harness import expect, fails, lua
from samples import layouts, numbered

P = np.array([[1.0, 0, 2, -1], [-1, 1, 3, 1], [3, 2, 2, 4]])


def test_known_answers():
    expect(lua("p:mv(cv.array{1, 3, 2, -2})", p=P), [7.0, 6, 5])
    expect(lua('p:ravel("column_major")', p=P), [1.0, -1, 3, 0, 1, 2, 2, 3, 2, -1, 1, 4])
    expect(lua("cv.array{1, 1, 2, 3, -7}:l1()"), 14.0)
    expect(lua("cv.array{1, 1, 2, 3, -7}:l2()"), 8.0, ulps=1)
    expect(lua("p:l1()", p=P), abs(P).sum())
    expect(lua("p:l2()", p=P), np.linalg.norm(P), ulps=2)


def test_tables_upload_in_column_major_order():
    matrix, strides = lua(
        'local m = cv.array(t, {order = "column_major"}); return m, m:strides()', t=P.tolist()
    )
    expect(matrix, P)
    assert strides == [1, 3]


@pytest.mark.parametrize("shape", [(3, 4), (1, 4), (4, 1), (5,), (0, 3), ()])
def test_contiguity_is_as_in_numpy(shape):
    for x in layouts(numbered(shape)):
        code = 'x:is_contiguous(), x:is_contiguous("column_major")'
        assert lua(code, x=x) == (x.flags.c_contiguous, x.flags.f_contiguous)


@pytest.mark.parametrize("call", ["clone()", "cpu()", "to(x:device())", 'clone("column_major")'])
def test_copies_are_packed_and_independent(call):
    for x in layouts(P):
        code = f"local y = x:{call}; x:zero_(); return y, y:strides()"
        copy, strides = lua(code, x=x)
        expect(copy, P)
        assert strides == ([1, 3] if "column" in call else [4, 1])
        expect(lua(f"x:{call}:zero_(); return x", x=x), P)


def test_contiguous_copies_only_when_it_must():
    for x in layouts(P):
        code = "local y = x:contiguous(); return y, y:is_contiguous(), y:shares_storage(x)"
        result, packed, shared = lua(code, x=x)
        expect(result, P)
        assert (packed, shared) == (True, x.flags.c_contiguous)


def test_views_of_views_keep_their_storage_alive():
    code = """local block = p[{{2, 3}, {2, 4}}]
        local column = block:column(2)
        p:close()
        block:close()
        collectgarbage()
        cv.zeros{3, 4}:eval()
        return column"""
    expect(lua(code, p=P), P[1:, 2])


def test_rows_and_columns_are_views():
    expect(lua("p:row(2)", p=P), P[1])
    expect(lua("for row, i in p:rows() do row:mul_(i) end; return p", p=P), P * [[1], [2], [3]])
    expect(lua("for c, i in p:columns() do c:sub_(i) end; return p", p=P), P - [1, 2, 3, 4])
    fails("p:row(4)", "4", "3", p=P)
    fails("p:column(5)", "5", "4", p=P)


def test_slice_assignment_checks_sizes_first():
    expected = P.copy()
    expected[:2, 2:] = P[1:, :2].T
    expect(lua("p[{{1, 2}, {3, 4}}] = p[{{2, 3}, {1, 2}}]:t(); return p", p=P), expected)
    expect(lua("assert(not pcall(function() p[1] = p:column(1) end)); return p", p=P), P)


def test_approximate_equality():
    assert lua("p:approx_equal(p * (1 + 1.9e-6)), p:approx_equal(p * (1 + 2.1e-6))", p=P) == (
        True,
        False,
    )
    assert lua("p:approx_equal(p * 1.1, 0.05), p:approx_equal(p:t())", p=P) == (True, False)
    for same in (np.zeros(3), np.array([np.inf, 1]), np.zeros(0)):
        assert lua("x:approx_equal(x:clone())", x=same) is True
    assert lua("x:approx_equal(x)", x=np.array([np.nan])) is False
    assert lua("x:approx_equal(y)", x=np.array([1], "uint8"), y=np.array([2], "uint8")) is False


def numbers_in(line):
    return [float(word) for word in re.findall(r"-?[\d.]+(?:e[-+]\d+)?", line)]


def test_printing_shows_rows_type_and_device():
    text, device = lua("tostring(p), p:device()", p=(P / 4).astype("float32", order="F"))
    assert [numbers_in(line) for line in text.splitlines()[:3]] == (P / 4).tolist()
    assert "float32" in text and device in text
    assert str(2**63 + 1) in lua("tostring(x)", x=np.array([2**63 + 1], "uint64"))
    assert "(0, 3)" in lua("tostring(x)", x=np.ones((0, 3)))


def test_printing_a_long_array_moves_only_its_ends():
    code = """local x = cv.arange(1000000):reshape(1000, 1000):eval()
        local before = cv.counters().bytes_written
        return tostring(x), cv.counters().bytes_written - before"""
    text, moved = lua(code)
    assert "..." in text and "999999" in text and "500000" not in text
    assert len(text) < 2000 and moved < 10_000
