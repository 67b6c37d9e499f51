"""Masked reductions, positions outside their axis, and the cyclic Hessian."""

import itertools

import numpy as np
import pytest
from harness import expect, fails, lua, wide

RANDOM = np.random.default_rng(5)


def whole_numbers(shape, dtype):
    return RANDOM.integers(0, 9, shape).astype(dtype)


@pytest.mark.parametrize(("dtype", "summed"), [("float32", "float32"), ("int8", "int64")])
@pytest.mark.parametrize("mask_shape", [(3, 5, 7), (5, 1)])
def test_masked_sum(dtype, summed, mask_shape):
    x, mask = whole_numbers((3, 5, 7), dtype), RANDOM.random(mask_shape) < 0.5
    expected = np.where(mask, x, 0)
    if dtype == "float32":
        x = np.where(mask, x, np.float32("nan"))
    expect(lua("x:masked_sum(mask)", x=x, mask=mask), expected.sum(), summed)
    kept = lua("x:masked_sum(mask, {1, 3}, true)", x=x, mask=mask)
    expect(kept, expected.sum((0, 2), keepdims=True), summed)


@pytest.mark.parametrize("dtype", ["float64", "uint8"])
def test_masked_extremes(dtype):
    x, mask = whole_numbers((40, 4), dtype), RANDOM.random((40, 4)) < 0.4
    hidden = np.ma.array(x.astype(float), mask=~mask)
    assert not mask.any(1).all()
    results = lua("{x:masked_max(mask, 2)}, {x:masked_min(mask, 2)}", x=x, mask=mask)
    references = [(hidden.max(1), hidden.argmax(1)), (hidden.min(1), hidden.argmin(1))]
    for (values, positions), (best, at) in zip(results, references, strict=True):
        expect(values, best.filled(0), dtype)
        expect(positions, np.where(mask.any(1), at + 1, 0))


def test_masked_extremes_of_special_values_and_of_nothing():
    x = np.array([[np.nan, -np.inf, -np.inf], [1, np.nan, 2]])
    values, positions = lua("x:masked_max(mask, 2)", x=x, mask=np.array([False, True, True]))
    expect(values, [-np.inf, np.nan])
    expect(positions, [2, 2])
    values, positions = lua("x:masked_max(x:gt(0), 2)", x=np.zeros((2, 0)))
    expect(values, [0.0, 0.0])
    expect(positions, [0, 0])


def test_bad_masks():
    x = np.ones((2, 3))
    fails("x:masked_sum(x)", "bool", "float64", x=x)
    fails("x:masked_sum(mask)", "(2)", "(2, 3)", x=x, mask=np.ones(2, bool))
    fails("x:masked_min(x:ne(0))", "complex128", x=x + 0j)


@pytest.mark.parametrize("bounds", ["wrap", "clip", "skip"])
@pytest.mark.parametrize("axis", [0, 1])
def test_take(bounds, axis):
    x, at = whole_numbers((5, 10), "float32")[::-1, ::2], RANDOM.integers(-12, 12, (3, 6))
    expected = np.take(x, at - 1, axis, mode="wrap" if bounds == "wrap" else "clip")
    if bounds == "skip":
        expected = np.take(np.pad(x, 20), np.clip(at + 19, 0, 44), axis)
        expected = np.take(expected, range(20, 25), 2 if axis == 0 else 0)
    taken = lua("x:take_bounded(dim, at, bounds)", x=x, dim=axis + 1, at=at, bounds=bounds)
    expect(taken, expected)


@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint64"])
def test_take_at_the_ends_of_a_type(dtype):
    ends = [int(np.iinfo(dtype).min), 3, int(np.iinfo(dtype).max)]
    inputs = {"x": np.arange(1.0, 101), "at": np.array(ends, dtype)}
    expect(lua("x:take_bounded(1, at, 'wrap')", **inputs), [(p - 1) % 100 + 1.0 for p in ends])
    expect(lua("x:take_bounded(1, at, 'clip')", **inputs), [1.0, 3, 100])
    expect(lua("x:take_bounded(1, at, {bounds = 'skip', fill = -5})", **inputs), [-5.0, 3, -5])


def test_put():
    inputs = {"x": np.zeros((4, 2)), "at": np.array([0, 2, 5]), "v": np.array([[1.0], [2], [4]])}
    for options, column in [
        ("'wrap'", [4, 2, 0, 1]),
        ("'clip'", [1, 2, 0, 4]),
        ("'skip'", [0, 2, 0, 0]),
    ]:
        result, x = lua(f"x:put_bounded(1, at, v, {options}), x", **inputs)
        expect(result, np.repeat(np.array(column, float)[:, None], 2, 1))
        expect(x, inputs["x"])
    expect(lua("x:put_bounded_(2, at, 1, 'wrap', true)", **inputs), np.tile([1.0, 2], (4, 1)))


def test_bad_positions():
    inputs = {"x": np.arange(3.0), "at": np.array([1, -1, 4]), "empty": np.zeros(0)}
    expect(lua("x:take_bounded(1, at:narrow(1, 1, 2))", **inputs), [0.0, 2])
    expect(lua("empty:take_bounded(1, at, 'skip', 7)", **inputs), [7.0, 7, 7])
    fails("x:take_bounded(1, at)", "4", **inputs)
    fails("x:put_bounded_(1, at, 0)", "4", **inputs)
    fails("x:take_bounded(1, x, 'wrap')", "positions", "float64", **inputs)
    fails("x:take_bounded(1, at, 'wrap', 0)", "fill", **inputs)
    fails("empty:take_bounded(1, at, 'clip')", "empty", **inputs)


@pytest.mark.parametrize(("dtype", "result"), [("float32", "float32"), ("uint8", "float64")])
@pytest.mark.parametrize("dims", [None, [3, 1]])
def test_cyclic_hessian(dtype, result, dims):
    def central(x, dim):
        return (np.roll(x, -1, dim - 1) - np.roll(x, 1, dim - 1)) / 2

    x = whole_numbers((5, 3, 6), dtype)
    pairs = itertools.combinations_with_replacement(dims or [1, 2, 3], 2)
    expected = [central(central(wide(x), i), j) for i, j in pairs]
    expect(lua("x:cyclic_hessian(dims)", x=x, dims=dims), expected, result)
