"""Subscripts, index arrays and masks, to read and to write."""

import numpy as np
import pytest
from harness import expect, fails, lua
from samples import DTYPES, INTEGERS, SIZES, layouts, numbered, sample

SHAPE = (4, 5, 6)
INDICES = {
    "i": np.array([2, 0, -1]),
    "j": np.array([[1], [3]], "int32"),
    "one": np.array(2),
    "none": np.zeros(0, "int64"),
    "m1": np.array([True, False, True, True]),
    "m2": sample((5, 6), "bool"),
    "m3": sample(SHAPE, "bool"),
    "off": np.zeros(4, "bool"),
}
# The subscripts in Lua and in NumPy.
SUBSCRIPTS = {
    "2": "1",
    "{-1, 2}": "-1, 1",
    "{{2, 3}, {}, {-3, -1}}": "1:3, :, -3:",
    "{{1, -1, step = 2}, {step = -1}, {6, 2, step = -3}}": "::2, ::-1, 5:0:-3",
    "{{3, 2}}": "2:2",
    "{cv.ellipsis, 3}": "..., 2",
    "{cv.newaxis, 1, cv.ellipsis, cv.newaxis}": "None, 0, ..., None",
    "i": "i",
    "one": "one",
    "none": "none",
    "{{}, i}": ":, i",
    "{cv.ellipsis, j}": "..., j",
    "{i, j}": "i, j",
    "{{2, 4}, j, i}": "1:, j, i",
    "{i, {}, j}": "i, :, j",
    "{i, cv.newaxis, j}": "i, None, j",
    "{i, i, i}": "i, i, i",
    "{{step = -2}, i, 2}": "::-2, i, 1",
    "m1": "m1",
    "m3": "m3",
    "off": "off",
    "{{}, m2}": ":, m2",
    "{2, m2}": "1, m2",
    "{m1, {2, 3}, i}": "m1, 1:3, i",
}


def from_1(positions):
    return positions if positions.dtype == "bool" else positions + (positions >= 0)


def run(code, **inputs):
    return lua(code, **inputs, **{name: from_1(value) for name, value in INDICES.items()})


def subscript(text):
    return eval(f"s[{SUBSCRIPTS[text]}]", {"s": np.s_} | INDICES)


@pytest.mark.parametrize("text", SUBSCRIPTS)
def test_reading(text):
    x = numbered(SHAPE, "float32")
    for view in layouts(x)[:4]:
        expect(run(f"x[{text}]", x=view), x[subscript(text)])
    expect(run(f"(x + 1):index({text})", x=x), x[subscript(text)] + 1)


@pytest.mark.parametrize("text", SUBSCRIPTS)
def test_writing(text):
    x, where = numbered(SHAPE, "float32"), subscript(text)
    values = sample(x[where].shape, "float32")
    for source in (-1, values, sample(values.shape[-1:], "int16")):
        expected = x.copy()
        expected[where] = source
        for view in layouts(x)[:3:2]:
            expect(run(f"x[{text}] = v; return x", x=view, v=source), expected)
    added = x.copy()
    added[where] += values
    expect(run(f"x:index_put_({text}, v, true)", x=x, v=values), added)
    result, after = run(f"x:index_put({text}, v), x", x=x, v=values)
    expect(after, x)
    x[where] = values
    expect(result, x)


@pytest.mark.parametrize("dtype", SIZES)
def test_every_size_of_element(dtype):
    for text in ("{i, j}", "m3"):
        x, where = numbered(SHAPE, dtype), subscript(text)
        expect(run(f"x[{text}]", x=x), x[where])
        result = run(f"x[{text}] = v; return x", x=x, v=x[where][::-1].copy())
        x[where] = x[where][::-1]
        expect(result, x)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_positions_of_every_integer_type(dtype):
    x, positions = numbered(100), sample(40, dtype, 1, 100)
    expect(lua("x[p]", x=x, p=positions[::-2]), x[positions[::-2] - 1])


@pytest.mark.parametrize("dtype", DTYPES)
def test_repeated_positions_accumulate(dtype):
    x, positions = np.zeros(7, dtype), sample(150, "int64", 0, 5)
    values = np.round(sample(150, "float64", 0, 2)).astype(dtype)
    result = lua("x:index_put_(p, v, true)", x=x, p=positions + 1, v=values)
    np.add.at(x, positions, values)
    expect(result, x)


def test_one_of_the_repeated_positions_wins():
    result = lua("x[p] = v; return x", x=np.zeros(2), p=np.ones(999, "int64"), v=numbered(999) + 1)
    assert result[0] in range(1, 1000) and result[1] == 0


@pytest.mark.parametrize("size", [0, 1, 1023, 4097, 1_000_003])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_long_masks(size, share):
    x = sample(size, "float32", 0.25, 0.75)
    limit = 0.25 + share / 2
    mask = x < np.float32(limit)
    expect(lua("x[x:lt(limit)]", x=x, limit=limit), x[mask])
    expect(lua("m:nonzero()", m=mask), np.argwhere(mask) + 1)
    result = lua("x[m] = v; return x", x=x, m=mask, v=-x[mask])
    expect(result, np.where(mask, -x, x))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "complex64"])
def test_nonzero(dtype):
    x = (sample(SHAPE, dtype) * sample(SHAPE, "bool", seed=1)).astype(dtype)
    for view in layouts(x)[:3]:
        expect(lua("x:nonzero()", x=view), np.argwhere(x) + 1)
    expect(lua("x:nonzero()", x=np.ones((), dtype)), np.zeros((1, 0), "int64"))


def test_masks_that_broadcast():
    x, mask = numbered(SHAPE), sample((5, 1), "bool")
    expect(lua("x:masked_select(m)", x=x, m=mask), x[np.broadcast_to(mask, SHAPE)])
    expect(lua("x:masked_fill(m, -1)", x=x, m=mask), np.where(mask, -1, x))
    expect(lua("x:masked_fill_(m, -1); return x", x=x, m=mask), np.where(mask, -1, x))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_whole_entries_along_an_axis(axis):
    x, positions = numbered(SHAPE), np.array([3, 0, 2])
    where = (slice(None),) * axis + (positions,)
    inputs = {"x": x, "d": axis + 1, "p": positions + 1, "v": sample(x[where].shape)}
    expect(lua("x:index_select(d, p)", **inputs), x[where])
    copied, added = x.copy(), x.copy()
    copied[where] = inputs["v"]
    added[where] += inputs["v"]
    for name, expected in [("index_copy", copied), ("index_add", added)]:
        expect(lua(f"x:{name}(d, p, v)", **inputs), expected)
        expect(lua(f"x:{name}(d, p, v); return x", **inputs), x)
        expect(lua(f"x:{name}_(d, p, v); return x", **inputs), expected)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_gather_and_scatter(axis):
    x, source = numbered(SHAPE, "int32"), sample(SHAPE, "int32")
    distinct, repeated = sample(SHAPE).argsort(axis)[:3, :4, :2], sample((3, 4, 2), "int64", 0, 2)

    def places(positions):
        return tuple(positions if a == axis else g for a, g in enumerate(np.indices((3, 4, 2))))

    inputs = {"x": x, "d": axis + 1, "v": source, "p": distinct + 1, "r": repeated + 1}
    expect(lua("x:gather(d, r)", **inputs), x[places(repeated)])
    scattered, filled, added = x.copy(), x.copy(), x.copy()
    scattered[places(distinct)] = source[:3, :4, :2]
    filled[places(repeated)] = -7
    np.add.at(added, places(repeated), source[:3, :4, :2])
    for name, arguments, expected in [
        ("scatter", "d, p, v", scattered),
        ("scatter", "d, r, -7", filled),
        ("scatter_add", "d, r, v", added),
    ]:
        expect(lua(f"x:{name}({arguments})", **inputs), expected)
        expect(lua(f"x:{name}_({arguments}); return x", **inputs), expected)


def test_a_write_reads_its_source_and_positions_first():
    x = np.random.default_rng(0).permutation(50_000)
    expected = x.copy()
    expected[x] = x + 1
    expect(lua("x[x] = x; return x", x=x + 1), expected)
    mask = sample(50_000, "bool")
    expect(lua("m[m:flip()] = false; return m", m=mask), mask & ~mask[::-1])
    expect(lua("m[m[{{step = -1}}]] = false; return m", m=mask), mask & ~mask[::-1])


def test_an_indexed_write_leaves_earlier_results():
    x = numbered(5)
    for write in ("x[p] = 9", "x[x:gt(1)] = 9", "x:scatter_(1, p, 9)", "x:index_put_(p, 9, true)"):
        code = f"local sum, taken = x + 1, x[p]; {write}; return cv.cat{{sum, taken}}"
        expect(lua(code, x=x, p=np.array([3, 4])), [1.0, 2, 3, 4, 5, 2, 3])


@pytest.mark.parametrize("bad", [7, 0, -4, 2**40, -(2**63)])
def test_a_bad_position_is_named_and_nothing_is_written(bad):
    x, positions = numbered(3), np.array([1, bad, 2])
    reads = ["local _ = x[p]", "local _ = x[n]", "x:gather(1, p)", "x:index_select(1, p)"]
    writes = ["x[p] = 9", "x[n] = 9", "x:scatter_add_(1, p, x)", "x:index_copy_(1, p, x + 1)"]
    for call in reads + writes:
        code = f"local ok, message = pcall(function() {call} end); return ok, message, x"
        ok, message, after = lua(code, x=x, p=positions, n=bad)
        assert not ok and f" {bad} " in message, (call, message)
        expect(after, x)


def test_errors_name_the_cause():
    x = numbered((3, 4))
    fails("x[{1, 1, 1}]", "3", "2", x=x)
    fails("x[{{2, 4}}]", "4", "3", x=x)
    fails("x[{{1, 2, step = 0}}]", "step", x=x)
    fails("x[{cv.ellipsis, cv.ellipsis}]", "ellipsis", x=x)
    fails("x[p]", "float64", x=x, p=np.ones(2))
    fails("x[m]", "4", "3", x=x, m=np.ones(4, "bool"))
    fails("x[{p, q}]", "(2)", "(3)", x=x, p=np.ones(2, "int64"), q=np.ones(3, "int64"))
    fails("x[p] = v", "(3)", x=x, p=np.ones(2, "int64"), v=np.ones(3))
    fails("x[x:gt(6)] = v", "(3)", "5", x=x, v=np.ones(3))
    fails("x:gather(1, p)", "gather", x=x, p=np.ones(2, "int64"))
    fails("x:gather(1, p)", "gather", x=x, p=np.ones((1, 5), "int64"))
    fails("x:scatter_(1, p, v)", x=x, p=np.ones((2, 2), "int64"), v=np.ones((1, 2)))
    fails("x[p]", "1", x=np.ones((0, 2)), p=np.ones(1, "int64"))
    fails("x[1]:expand{2, 4}[p] = 1", x=x, p=np.ones(1, "int64"))
