"""Differences, shifts, permutations and coordinates."""

import math

import numpy as np
from calls import HUGE, JUNK, LIBRARY, Call, Output, calls_of, padded, sample, stored, wide

AXES = range(5)


def rolled(x, shifts):
    return np.roll(x, [s % max(n, 1) for s, n in zip(shifts, x.shape, strict=True)], range(x.ndim))


@calls_of("diff_{arr,carr}SizeConst")
def difference(name):
    def call(x_shape, out_shape, stride):
        x, out_shape = sample(padded(x_shape), name), padded(out_shape)
        places = np.ix_(*(np.arange(n) % m for n, m in zip(out_shape, x.shape, strict=True)))
        j = np.arange(x.size).reshape(x.shape, order="F")[places]
        out = Output(stored(x)[j + int(stride)] - stored(x)[j])
        return Call(x, out, stride, x.shape, out_shape, j.size)

    good = call((4, 3), (3, 3), 1)
    yield good
    for stride in 2, 0.5, 0, -1, np.nan, np.inf, 1e30:
        yield good.refused("stride", stride=stride)
    yield good.refused("n is 8", n=8)
    yield good.refused("stride", x_shape=padded((0,)))
    shape = (5, 3, 4, 2, 3)
    for d in AXES:
        yield call(
            shape, tuple(n - (a == d) for a, n in enumerate(shape)), math.prod(shape[:d]) + 0.75
        )
    yield call((5, 4), (12, 2, 3), 7)
    yield call((1, 3), (0, 3), 1)
    if "carr" not in name:
        x = np.float32([1, 4, 9, 16, 25, 36])
        yield Call(x, Output([3, 5, 9, 11]), 1, padded((3, 2)), padded((2, 2)), 4)
        yield Call(x, Output([15, 21, 27]), 3, padded((3, 2)), padded((3, 1)), 3)


@calls_of("{arr,carr}_circshift_vec")
def circular_shift(name):
    def call(shape, shift, lead=0):
        x, shift = sample(padded(shape), name), padded(shift, 0)
        return Call(x, shift, Output(rolled(x, shift)), x.shape, x.size, lead=lead)

    good = call((5, 3), (2, -1))
    yield good
    yield good.refused("n is 14", n=14)
    yield call((5, 3, 4, 2, 7), (-(2**63), 2**63 - 1, -9, 1, HUGE), lead=1)
    yield call((132, 35, 3), (7, 100, 255))
    yield call((132, 35, 3), (8, 0, 3, 9))
    yield call((6, 2), (0, 0))
    yield call((6, 0), (1, 1))
    if "carr" not in name:
        x = np.float32([1, 2, 3, 4, 5])
        yield Call(x, padded((1,), 0), Output([5, 1, 2, 3, 4]), padded((5,)), 5)


@calls_of("{arr,carr}_permute_vec")
def permutation(name):
    def call(shape, order, same_as=None):
        x = sample(padded(shape), name)
        return Call(x, order, Output(x.transpose(same_as or order)), x.shape, x.size)

    good = call((2, 3, 4), (2, 0, 1, 3, 4))
    yield good
    yield good.refused("twice", order=(2, 0, 1, 3, 3))
    yield good.refused("leaves out dimension 1", order=(2, 0, 5, 3, 4))
    yield good.refused("n is 25", n=25)
    for order in (4, 3, 2, 1, 0), (0, 2, 1, 4, 3), (0, 1, 2, 3, 4):
        yield call((5, 3, 4, 2, 7), order)
    for order in (2, 0, 1, 3, 4), (1, 0, 2, 3, 4):
        yield call((67, 35, 41), order)
    yield call((3, 1, 4), (5, 2, -1, 0, 99), same_as=(1, 2, 3, 0, 4))
    yield call((3, 0, 4), (2, 1, 0, 3, 4))


def scaled(x, expected, in_place):
    """The input and the output of a call."""
    out = Output(expected, 0.51, before=x if in_place else None)
    return out if in_place else x, out


@calls_of("arr_times_const_rotate")
def rotation(_):
    threads = LIBRARY.GetMaxThreads()

    def call(shape, turn, kind, direction, in_place=False):
        x, rank = sample(padded(shape), kind), len(shape)
        shifts = [t * direction * (n // 2) for t, n in zip(padded(turn), x.shape, strict=True)]
        x, out = scaled(x, 1.5 * rolled(wide(x), shifts), in_place)
        lists = (*shape, *JUNK[rank:]), (*turn, *JUNK[rank:])
        return Call(x, 1.5, out, *lists, rank, -7 * (kind == "carr"), direction, returns=threads)

    good = call((5, 4), (1, 1), "carr", 1)
    yield good
    for rank in -1, 6:
        yield good.refused("rank", rank=rank)
    for direction in -2, 2:
        yield good.refused("direction", direction=direction)
    for kind in "arr", "carr":
        for direction in -1, 0, 1:
            yield call((5, 4, 7, 3, 9), (1, -1, 2**63 - 1, 0, -(2**63)), kind, direction)
            yield call((131, 70), (1, 3), kind, direction, in_place=True)
        yield call((), (), kind, 1)
        yield call((4, 0), (1, 1), kind, 1)
    x, ones = np.float32([1, 2, 3, 4, 5]), padded(())
    for direction, expected in (1, [4, 5, 1, 2, 3]), (-1, [3, 4, 5, 1, 2]):
        yield Call(x, 1, Output(expected), padded((5,)), ones, 1, 0, direction, returns=threads)


@calls_of("arr_times_const_{checkerboard,scramble}")
def fourier_centring(name):
    def call(shape, rank=None, in_place=False):
        x = sample(padded(shape)[:3], "carr")
        p = np.indices(x.shape)
        sign = (-1) ** (p[0] + p[1] + x.shape[1] * p[2])
        expected = wide(x) * sign if "checkerboard" in name else np.fft.fftshift(wide(x))
        x, out = scaled(x, -1.5 * expected, in_place)
        return Call(x, -1.5, out, shape, rank or len(shape), returns=0)

    good = call((3, 4, 2))
    yield good
    yield good.refused("rank is 0", rank=0)
    for shape in (7,), (3, 4), (5, 3, 4), (6, 4, 3), (4, 0):
        yield call(shape)
    yield call((67, 35, 3), rank=9, in_place=True)


@calls_of("arr_{xyz,rr,phiphi}_2vec")
def coordinates(name):
    def call(first, end, shape):
        first, end, shape = padded(first, 0), padded(end, 0), padded(shape)
        p = np.indices(shape)
        t = np.array([first[d] + p[d] * (end[d] - first[d]) / shape[d] for d in AXES])
        values = {"xyz": t.sum(0), "rr": np.sqrt((t * t).sum(0)), "phiphi": np.arctan2(t[0], t[1])}
        out = Output(values[name.split("_")[1]], 4, scale=1)
        return Call(out, first, end, shape, math.prod(shape))

    good = call((-2, 1), (2, -0.5), (4, 3))
    yield good
    yield good.refused("n is 11", n=11)
    yield call((-1, 2, 0.5, -3, 4), (1.5, -2, 0.5, 9, 0), (37, 6, 1, 3, 5))
    yield call((-3, -3), (3, 3), (6, 6))
    yield call((1,), (2,), (3, 0))
    for function, expected in ("xyz", [-2, -1, 0, 1]), ("rr", [2, 1, 0, 1]):
        if f"_{function}_" in name:
            yield Call(Output(expected), padded((-2,), 0), padded((2,), 0), padded((4,)), 4)
