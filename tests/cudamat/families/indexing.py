"""Reading and writing by masks and by lists."""

import numpy as np
from calls import (
    JUNK,
    Call,
    Checked,
    HostOutput,
    Output,
    calls_of,
    padded,
    random,
    sample,
    special,
)


def constant_of(name):
    """The arguments that give the constant, and the value that is written."""
    if "carr" in name:
        return (2.0, -3.0), 2 - 3j
    return ((2.0, -3.0) if "Cconst" in name else (2.0,)), 2


def written(x, places, values):
    after = x.copy()
    after[places] = values
    return Output(after, before=x)


def masks():
    yield np.float32([1, 0, 0, 2, 1, 0, -1])
    for n in 1, 1031, 100003:
        yield random.choice(np.append(special("arr"), np.zeros(6, np.float32)), n)
    yield from (np.zeros(300, np.float32), np.ones(300, np.float32), np.zeros(0, np.float32))


@calls_of("{arr,carr}_{subsref,subsasgn}_arr")
def by_mask(name):
    for mask in masks():
        x, chosen = sample(mask.size, name), mask != 0
        found = HostOutput([chosen.sum()], np.uint64)
        if "subsref" in name:
            yield Call(x, mask, Output(x[chosen]), x.size, found)
        else:
            packed = sample(chosen.sum(), name)
            yield Call(written(x, chosen, packed), mask, packed, x.size, found)


@calls_of("{arr,carr}_boolassign_const")
def constant_under_mask(name):
    parts, k = constant_of(name)
    for mask in masks():
        yield Call(mask, *parts, written(sample(mask.size, name), mask != 0, k), mask.size)


@calls_of(
    "{arr,carr}_{subsref,subsasgn}_{ind,vec}", "{arr,carr}_subsasgn_const", "arr_subsasgn_Cconst"
)
def by_list(name):
    def arranged(source, indices, target, length):
        if name.endswith("ind"):
            return Call(source, indices, target, length, indices.size)
        if name.endswith("vec"):
            ignored = -9, JUNK, (1,) * 5, (7,) * 5
            return Call(
                source, indices, target, indices.size, *ignored, unbounded="x", optional=["shape"]
            )
        return Call(indices, *constant_of(name)[0], target, indices.size, unbounded="x")

    def call(length, indices):
        x, indices = sample(length, name), np.float32(indices)
        inside = np.maximum(indices, 0) < length
        places = np.maximum(indices[inside], 0).astype(int)
        if "subsref" in name:
            nothing = np.full(indices.size, complex(np.nan, np.nan) if "carr" in name else np.nan)
            return arranged(
                x, indices, Output(written(nothing, inside, x[places]).expected), length
            )
        values = sample(indices.size, name)
        new = constant_of(name)[1] if "const" in name else values[inside]
        return arranged(values, indices, written(x, places, new), length)

    yield call(6, [5, 0, 2])
    yield call(2001, random.permutation(2001)[:1031] + 0.75)
    for negative in -0.5, -7, -1e30, -np.inf:
        yield call(9, [8.9, 9, negative, np.nan, 3, 2**31, 2**32, 1e30, np.inf])
    yield call(4, [])
    if name.endswith("ind"):
        yield call(0, [0, -1, 3])
    if "subsref" in name:
        yield call(5, [1, 1, 4, 1])
    elif "const" not in name:
        values = sample(300, name)
        x = Checked(np.zeros(2, values.dtype), lambda x: x[0] == 0 and x[1] in values)
        yield arranged(values, np.ones(300, np.float32), x, 2)


@calls_of(
    "{arr,carr}_{subsrefND,subsasgnND}_ind",
    "{arr,carr}_subsasgnND_const_ind",
    "arr_subsasgnND_Cconst_ind",
)
def by_lists(name):
    def call(x_shape, lists, further=(), spare_rows=0):
        x, rank = sample(padded(x_shape), name), len(lists)
        shape = padded((*map(len, lists), *further))
        rows = max(shape[:rank], default=0) + spare_rows
        table = np.float32([v for line in lists for v in [*line, *[np.nan] * (rows - len(line))]])
        table = table[: table.size - rows + shape[rank - 1]] if rank else table
        picks = [np.trunc(np.float32(line)).astype(int) for line in lists]
        picks += [np.arange(n) for n in shape[rank:]]
        places = np.ix_(*(line % n for line, n in zip(picks, x.shape, strict=True)))
        rest = x.shape, shape, rows, rank
        if "subsref" in name:
            return Call(x, table, Output(x[places]), *rest)
        if "const" in name:
            parts, k = constant_of(name)
            return Call(written(x, places, k), table, *parts, *rest)
        # Writes to one place carry one value, so that it does not matter which of them wins.
        block = sample(x.shape, name)[places]
        return Call(written(x, places, block), table, block, *rest)

    good = call((3, 4), [[2, 0], [1, 3, -2]])
    yield good
    yield good.refused("rank is 6", rank=6)
    yield good.refused("rank is", rank=2**32 + 2)
    yield good.refused("rows is only 2", rows=2)
    yield good.refused("too large", rows=2**62)
    yield good.refused("x is empty", x_shape=padded((3, 0)))
    lists = [[4.9, -0.9, -1.5, 12], [2**40, -(2**33)], [1], [0, 1, 2, 3, 4], [-1, 0]]
    yield call((5, 3, 4, 2, 3), lists, spare_rows=2)
    yield call((67, 5, 3), [random.permutation(67)[:45].tolist()], further=(7, 2))
    yield call((3, 4), [], further=(5, 2))
    yield call((1, 4), [[5, -5], [3]])
    yield call((3, 4), [[], [1]])
    if "const" in name:
        (parts, k), x = constant_of(name), sample((3, 4), name)
        yield Call(
            written(x, 1, k), np.float32([1]), *parts, padded((3, 4)), padded((1, 2**50)), 1, 1
        )
    if "subsref" in name:
        x, wild = sample(5, name), np.float32([np.nan, np.inf, -np.inf, 1e30, -1e30])
        block = Checked(np.zeros_like(x), lambda block: np.isin(block, x).all())
        yield Call(x, wild, block, padded((5,)), padded((5,)), 5, 1)
    if name == "arr_subsrefND_ind":
        x, lists = np.arange(12.0), np.float32([2, 0, 0, 1, 3, -1])
        yield Call(x, lists, Output([5, 3, 11, 9, 11, 9]), padded((3, 4)), padded((2, 3)), 3, 2)
