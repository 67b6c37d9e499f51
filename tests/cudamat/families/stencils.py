"""Correlations and the Hessian."""

import itertools

import numpy as np
from calls import JUNK, Call, Output, calls_of, padded, sample, whole_numbers, wide


def correlated(kernel, image, rank):
    out = np.zeros(image.shape, wide(kernel).dtype)
    for q in np.ndindex(kernel.shape):
        shifts = [kernel.shape[d] // 2 - q[d] if d < rank else 0 for d in range(image.ndim)]
        out += kernel[q] * np.roll(wide(image), shifts, range(image.ndim))
    return out


@calls_of("{arr,carr}_conv_arr")
def cyclic_correlation(name):
    def call(kernel_shape, image_shape, rank, make=whole_numbers, lead=0):
        kernel, image = make(padded(kernel_shape), name), make(padded(image_shape))
        out = Output(correlated(kernel, image, rank))
        if make is sample:
            out = Output(
                correlated(kernel, image, rank), 4, correlated(abs(kernel), abs(image), rank)
            )
        return Call(kernel, image, out, kernel.shape, image.shape, 2**62, rank, lead=lead)

    good = call((3, 2), (5, 4), 2)
    yield good
    yield good.refused("rank is 6", rank=6)
    yield call((5, 5, 5), (70, 37, 6), 3, sample)
    yield call((5, 5, 5), (132, 70, 41), 3)
    yield call((4, 3, 2), (131, 35, 3, 2), 3, lead=1)
    yield call((3, 2), (67, 35, 3, 1, 2), 2)
    yield call((19, 18), (33, 9), 2)
    yield call((3, 3, 18), (20, 9, 4), 3)
    yield call((9,), (2500, 2), 1)
    yield call((1, 1, 7), (40, 9, 11), 3)
    yield call((7, 9, 4), (3, 2, 1), 3)
    yield call((2, 3, 1, 3, 2), (5, 3, 2, 4, 3), 5)
    yield call((3, 2, 2), (6, 5, 4), 1)
    yield call((3, 2), (6, 5), 0)
    yield call((3, 0), (6, 5), 2)
    yield call((3, 2), (6, 0), 2)
    if "carr" not in name:
        kernel, image = np.float32([1, 2, 3]), np.float32([1, 0, 0, 0])
        yield Call(kernel, image, Output([2, 1, 0, 3]), padded((3,)), padded((4,)), 0, 1)


@calls_of("3DConv")
def correlation_with_zeros_outside(_):
    for shape in (4, 3, 2), (1, 1, 1), (67, 35, 5), (132, 40, 37), (600, 2, 3), (5, 1, 9):
        image, kernel = whole_numbers(shape), whole_numbers((3, 3, 3))
        out = correlated(kernel, np.pad(image, 1), 3)[1:-1, 1:-1, 1:-1]
        yield Call(image, kernel, Output(out), (*shape, *JUNK[:2]))
    yield Call(None, kernel, None, padded((4, 0, 2)))


@calls_of("HessianCyc")
def hessian(_):
    def central(x, d):
        return (np.roll(x, -1, d) - np.roll(x, 1, d)) / 2

    def call(shape, rank):
        x = whole_numbers(padded(shape))
        pairs = itertools.combinations_with_replacement(range(rank), 2)
        out = np.stack([central(central(x, i), j) for i, j in pairs], -1)
        return Call(x, Output(out), x.shape, JUNK, x.size, rank)

    good = call((5, 4), 2)
    yield good
    for rank in 0, 5:
        yield good.refused(f"rank is {rank}", rank=rank)
    yield good.refused("n is 21", n=21)
    yield call((7, 5, 6, 3, 2), 4)
    yield call((131, 2, 1, 3), 3)
    yield call((5, 0), 2)
    x = np.float32([1, 0, 0, 0, 0])
    yield Call(x, Output([-0.5, 0, 0.25, 0.25, 0]), padded((5,)), JUNK, 5, 1)
