"""Inputs that are hard to order, and references for sorting and scanning."""

import numpy as np
from harness import expect, is_inexact, lua
from samples import sample, special


def mixed(shape, dtype):
    """Values over the type's whole range, with many ties and every special value."""
    random = np.random.default_rng(1)
    if dtype == "bool":
        return sample(shape, dtype)
    size = int(np.prod(shape))
    x = np.frombuffer(random.bytes(size * np.dtype(dtype).itemsize), dtype).copy()
    ties = random.random(size) < 0.3
    x[ties] = random.choice(special(dtype), ties.sum())
    return x.reshape(shape)


def skewed(shape, dtype="float32"):
    """Inputs on which a sort or a selection may take another path."""
    x = sample(shape, dtype, 0.5, 1.5)
    return {
        "uniform": x,
        "equal": np.ones_like(x),
        "few": np.round(4 * x) - 4,
        "ascending": np.sort(x),
        "descending": np.sort(x)[..., ::-1].copy(),
        "close": (1 + x * 100 * np.finfo(dtype).eps).astype(dtype),
        "many NaN": np.where(x > 0.8, np.nan, x),
        "all NaN": np.full_like(x, np.nan),
    }


def comparable(x):
    return x.astype(np.float64) if is_inexact(x.dtype) else x


def stable_order(x, axis=-1, descending=False):
    x = comparable(x)
    if not descending:
        return np.argsort(x, axis, kind="stable")
    backwards = np.argsort(np.flip(x, axis), axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(backwards, axis)


def expect_picks(picks, x, positions, axis=-1):
    """Checks values and positions. The values must be x's own, down to a NaN's bits."""
    __tracebackhide__ = True
    expect(picks[1], positions + 1, "int64")
    wanted = np.take_along_axis(x, positions, axis)
    assert picks[0].dtype == x.dtype
    expect(picks[0].view(f"u{x.itemsize}"), wanted.view(f"u{x.itemsize}"))


def check_sort(x, axis=-1, descending=False):
    order = stable_order(x, axis, descending)
    code = "x:sorted(dim, down), x:argsort(dim, down), x:sort(dim, down)"
    results = lua(code, x=x, dim=axis % x.ndim + 1, down=descending)
    expect_picks(results[:2], x, order, axis)
    expect_picks(results[2:], x, order, axis)


def check_medians(x, axis=-1):
    order, length = stable_order(x, axis), x.shape[axis]
    numbers = (~np.isnan(comparable(x))).sum(axis, keepdims=True)
    ranks = {
        "x:median(dim, true)": np.where(numbers < length, numbers, (length - 1) // 2),
        "x:nanmedian(dim, true)": np.maximum(numbers - 1, 0) // 2,
    }
    for code, rank in ranks.items():
        picks = lua(code, x=x, dim=axis % x.ndim + 1)
        expect_picks(picks, x, np.take_along_axis(order, rank, axis), axis)


def check_extreme_scan(name, x, axis):
    values = comparable(x)
    best = (np.maximum if name == "cummax" else np.minimum).accumulate(values, axis)
    takes_over = (values == best) | np.isnan(values)
    positions = np.maximum.accumulate(np.where(takes_over, np.indices(x.shape)[axis], 0), axis)
    found = lua(f"x:{name}(dim)", x=x, dim=axis + 1)
    expect(found[0], np.take_along_axis(x, positions, axis))
    expect(found[1], positions + 1, "int64")
