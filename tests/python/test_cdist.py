"""cdist against SciPy. Neither binding has any code for it, nor has the reference."""

import math
import os
import subprocess
from pathlib import Path

import cudavec as cv
import numpy as np
import pytest
from scipy.spatial import distance

BUILD = Path(os.environ["CUDAVEC_BUILD_DIR"])
POWERS = [0, 0.5, 1, 2, 3, math.inf]


def points(*shape, dtype="float64"):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def ours(x1, x2, p=2):
    return np.asarray(cv.cdist(cv.asarray(x1), cv.asarray(x2), p))


def theirs(x1, x2, p=2):
    if p == 0:
        return distance.cdist(x1, x2, "hamming") * x1.shape[1]
    return distance.cdist(x1.astype("float64"), x2.astype("float64"), "minkowski", p=p)


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("length", [1, 3, 70])
@pytest.mark.parametrize(
    ("dtype", "rtol"), [("float16", 1e-3), ("float32", 1e-6), ("float64", 1e-14)]
)
def test_values(p, length, dtype, rtol):
    x1, x2 = points(9, length, dtype=dtype), points(14, length, dtype=dtype)
    x2[3], x2[5, 0] = x1[2], x1[0, 0]
    got = ours(x1, x2, p)
    assert got.dtype == dtype and got[2, 3] == 0
    np.testing.assert_allclose(got, theirs(x1, x2, p), rtol=rtol)


def test_batches_broadcast_and_strides_do_not_matter():
    x1, x2 = points(2, 1, 5, 4), points(3, 4, 6).swapaxes(1, 2)
    want = [[theirs(a[0], b) for b in x2] for a in x1]
    np.testing.assert_allclose(ours(x1, x2), want, rtol=1e-14, strict=True)


@pytest.mark.parametrize("p", POWERS)
def test_empty_sets_and_points(p):
    assert ours(points(0, 3), points(4, 3), p).shape == (0, 4)
    assert ours(points(2, 0), points(3, 0), p).tolist() == [[0] * 3] * 2


@pytest.mark.parametrize("p", [2, 3])
@pytest.mark.parametrize(("scale", "shift"), [(1, 1e4), (1e30, 0), (1e-30, 0)])
def test_near_huge_and_tiny_points_keep_their_digits(p, scale, shift):
    x = (points(30, 5) * scale + shift).astype("float32")
    np.testing.assert_allclose(ours(x, x, p), theirs(x, x, p), rtol=1e-6)


def test_other_types_and_special_values():
    got = ours(np.uint8([[0, 0]]), np.uint8([[3, 4], [255, 0]]))
    assert (got.dtype, got.tolist()) == ("float64", [[5, 255]])
    got = ours(np.complex64([[3j, 0]]), np.float32([[0, 4]]))
    assert (got.dtype, got.tolist()) == ("float32", [[5]])
    for p in POWERS[1:]:
        got = ours(np.zeros((1, 2)), np.array([[math.inf, 1], [math.nan, 1]]), p)
        np.testing.assert_equal(got, [[math.inf, math.nan]])


@pytest.mark.parametrize("p", POWERS)
@pytest.mark.parametrize("length", [3, 64, 600])
def test_the_differences_are_never_stored(p, length):
    x1, x2 = (cv.asarray(points(count, length, dtype="float32"), copy=True) for count in (90, 110))
    cv.eval(x1, x2)
    cv.reset_memory_peak()
    held, launches = cv.memory_in_use(), cv.read_counter("launches")
    result = cv.cdist(x1, x2, p=p)
    cv.eval(result)
    assert cv.read_counter("launches") - launches == 1
    assert cv.memory_peak() - held < 2 * 4 * result.size


@pytest.mark.parametrize(
    ("first", "second", "p", "words"),
    [
        ((3,), (2, 3), 2, "x1 needs at least 2 axes"),
        ((2, 3), (2, 1), 2, r"\(2, 3\) and \(2, 1\)"),
        ((2, 1, 3), (4, 1, 3), 2, r"\(2, 1, 3\) and \(4, 1, 3\)"),
        ((2, 3), (2, 3), -1, "p must be 0 or more"),
        ((2, 3), (2, 3), math.nan, "p must be 0 or more"),
    ],
)
def test_refusals(first, second, p, words):
    with pytest.raises(ValueError, match=words):
        cv.cdist(cv.ones(first), cv.ones(second), p)


@pytest.mark.skipif(not (BUILD / "bin/cudavec").exists(), reason="the hosts are not built")
def test_from_c_and_lua():
    call = [BUILD / "bin/cudavec", "call", "cv_cdist", "[[0, 0]]", "[[5, 12]]", "2"]
    assert "13" in subprocess.check_output(call, text=True)
    code = """
        local cv = require "cudavec"
        local a, b = cv.array { { 0, 0 } }, cv.array { { 3, 4 } }
        print(cv.cdist(a, b):item(), a:cdist(b, 1):item(), a:cdist(b, { p = math.huge }):item())"""
    printed = subprocess.check_output([os.environ["CUDAVEC_LUA"], "-e", code], text=True)
    assert printed.split() == ["5.0", "7.0", "4.0"]


def test_it_is_in_the_reference_and_the_annotations():
    for file, words in {
        "share/doc/cudavec/reference.md": "| `cv.cdist(x1, x2, [p=2])` | `cv.cdist(x1, x2, p=2)` |",
        "share/lua/5.4/cudavec/annotations.lua": "---@field cdist fun(x1: cv.Operand, x2:",
        "python/_described_main.pyi": "def cdist(x1: Operand, x2: Operand, p: float = 2) -> Array:",
    }.items():
        assert words in (BUILD / file).read_text()
