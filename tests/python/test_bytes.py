"""The CPU computes in bytes where that gives the same values, and widens for the other readers."""

import random

import cudavec as cv
import numpy as np
import pytest

TYPES = ["uint8", "uint8", "int8", "bool", "int16", "int32"]
ARITHMETIC = ["add", "subtract", "multiply", "maximum", "minimum"]
BITWISE = ["bitwise_and", "bitwise_or", "bitwise_xor"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
LOGIC = ["logical_and", "logical_or", "logical_xor"]
UNARY = ["negative", "square", "bitwise_invert", "abs"]


def on_cpu(x):
    return cv.asarray(x, device="cpu")


def leaves(seed, shape):
    """Full arrays, rows, columns and rolls of each type, as pairs of NumPy's and ours."""
    rng, pairs = np.random.default_rng(seed), []
    edges = np.array([0, 0, 0, 1, 1, 2, 127, 128, 129, 254, 255, 256, -1, -128, 1000])
    for dtype in TYPES:
        for part in shape, shape[1:], (shape[0], 1):
            x = rng.choice(edges, part).astype(dtype)
            pairs.append((x, on_cpu(x)))
        x, ours = pairs[-3]
        pairs.append((np.roll(x, 3, axis=1), cv.roll(ours, 3, axis=1)))
    return pairs


def step(pick, pairs):
    """One more value, mostly from the latest ones."""
    first = pick.choice(pairs[-3:] if pick.random() < 0.7 else pairs)
    dtype = first[0].dtype
    alike = [pair for pair in pairs if pair[0].dtype == dtype]
    second = pick.choice(alike if pick.random() < 0.8 else pairs)
    kind = pick.choice(["binary"] * 4 + ["scalar", "unary", "cast", "where", "clip"])
    if kind == "cast":
        to = pick.choice(TYPES)
        return first[0].astype(to), cv.astype(first[1], getattr(cv, to))
    if kind == "where":
        mask = pick.choice([pair for pair in pairs if pair[0].dtype == np.bool_])
        name, operands = "where", [mask, first, pick.choice(alike)]
    elif dtype == np.bool_ and kind == "unary":
        name, operands = "logical_not", [first]
    elif dtype == np.bool_:
        name, operands = pick.choice(LOGIC + BITWISE + COMPARISONS[:2]), [first, pick.choice(alike)]
    elif kind == "unary":
        name, operands = pick.choice(UNARY), [first]
    elif kind == "clip":
        name, operands = "clip", [first, (1, 1), (100, 100)]
    else:
        if kind == "scalar" or second[0].dtype == np.bool_:
            second = (pick.choice([0, 3, np.iinfo(dtype).min, np.iinfo(dtype).max]),) * 2
        name, operands = pick.choice(ARITHMETIC * 2 + BITWISE + COMPARISONS), [first, second]
    sides = zip(*operands, strict=True)
    return tuple(getattr(xp, name)(*side) for xp, side in zip((np, cv), sides, strict=True))


@pytest.mark.parametrize("shape", [(5, 37), (3, 1100)])
@pytest.mark.parametrize("results", [1, 4])
def test_random_programs(shape, results):
    for seed in range(250):
        pick, pairs = random.Random(seed), leaves(seed, shape)
        pick.shuffle(pairs)
        for _ in range(12):
            pairs.append(step(pick, pairs))
        wanted = [pairs[-1], *pick.sample(pairs[-12:-1], results - 1)]
        del pairs
        if seed % 5 == 0:
            wanted[0] = (np.sum(wanted[0][0], axis=-1), cv.sum(wanted[0][1], axis=-1))
        cv.eval(*(ours for _, ours in wanted))
        for theirs, ours in wanted:
            np.testing.assert_array_equal(np.asarray(ours), theirs, f"seed {seed}", strict=True)


def test_any_byte_but_zero_is_true():
    memory = np.arange(256, dtype=np.uint8)
    mask, truth = cv.from_dlpack(memory.view(bool)), memory != 0
    for ours, theirs in [
        (cv.logical_not(mask), ~truth),
        (mask == on_cpu(truth), truth == truth),
        (cv.astype(mask, cv.uint8) + 254, truth + np.uint8(254)),
    ]:
        np.testing.assert_array_equal(np.asarray(ours).view(np.uint8), theirs.view(np.uint8))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
def test_a_column_is_repeated_along_rows_of_any_length(dtype):
    column = np.arange(1, 4).astype(dtype).reshape(3, 1)
    for length in range(1, 70):
        ours = cv.broadcast_to(on_cpu(column), (3, length)).copy()
        np.testing.assert_array_equal(np.asarray(ours), np.repeat(column, length, axis=1))
