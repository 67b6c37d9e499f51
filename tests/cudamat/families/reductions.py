"""Reductions of a whole array, and projections."""

import numpy as np
from calls import Call, HostOutput, Output, calls_of, padded, random, sample, whole_numbers, wide


def scan_for_extreme(name, values, mask=None):
    """The definition: one pass that moves on only to a value strictly beyond the best."""
    best, place = 0.0, -1
    for i, value in enumerate(values.tolist()):
        if (mask is None or mask[i] != 0) and (
            place < 0 or (value > best if "max" in name else value < best)
        ):
            best, place = value, i
    return best, place


@calls_of("{sum_arr,sum_carr,sumpos_arr}")
def total(name):
    def call(x, lead=0):
        value = (x > 0).sum() if "pos" in name else wide(x).sum()
        parts = [value.real, value.imag] if "carr" in name else [value]
        error = 1e-15 * np.nansum(abs(x))
        return Call(x, x.size, HostOutput(parts, error=error), lead=lead)

    for n in 7, 1, 0, 513, 300007:
        yield call(sample(n, name))
    yield call(sample(1031, name), lead=1)
    # Sums in float would lose the ones.
    yield call(np.array([2**30, 1, 1, 1, -(2**30), 0, -0.0], sample(1, name).dtype))
    yield call(np.array([1, np.nan, 2], sample(1, name).dtype))


@calls_of("{max,min}_arr")
def extreme(name):
    def call(x):
        return Call(x, x.size, HostOutput(scan_for_extreme(name, x)))

    good = call(sample(7))
    yield good
    yield good.refused("n is 0", n=0)
    for n in 1, 513, 100003:
        yield call(sample(n))
        tied = whole_numbers(n)
        tied[1::3] = np.nan
        yield call(tied)
        yield call(np.append(np.float32("nan"), tied))
    for infinity in np.inf, -np.inf:
        yield call(np.float32([infinity, np.nan, infinity]))
        yield call(np.float32([1, np.nan, infinity, infinity]))


def sparse_mask(shape):
    return random.choice(np.float32([0, -0.0, 0, 1, -2, np.nan]), shape)


def projections(project, kind):
    """The calls that all projections share."""
    good = project(sample((3, 4), kind), np.float32(np.eye(3, 4)), 1)
    yield good
    yield good.refused("dim is 0", dim=0)
    yield good.refused("dim is 6", dim=6)
    for shape, dims in [
        ((5, 3, 4, 2, 3), range(1, 6)),
        ((1031, 3, 1), (1, 2, 3)),
        ((3, 1031), (2,)),
        ((3, 0, 2), (1, 2)),
    ]:
        for dim in dims:
            x, mask = whole_numbers(shape, kind), sparse_mask(shape)
            yield project(x, None, dim)
            yield project(np.where(mask == 0, np.float32("nan"), x), mask, dim)


@calls_of("psum_{arr,carr}")
def projected_sum(name):
    def project(x, mask, dim, out=None):
        terms = wide(x if mask is None else np.where(mask != 0, x, 0))
        out = out or Output(terms.sum(dim - 1), 0.51)
        return Call(x, mask, out, padded(x.shape), dim, optional=["mask"])

    yield from projections(project, name)
    yield project(sample((3, 20001), name, 0), None, 2)
    if name == "psum_arr":
        x = np.float32([[1, 3, 3], [5, 2, 9]])
        yield project(x, None, 1, Output([6, 5, 12]))
        yield project(x, None, 2, Output([7, 16]))


@calls_of("{pmax,pmin}_arr")
def projected_extreme(name):
    def project(x, mask, dim, with_places=True):
        lines = np.moveaxis(x, dim - 1, -1)
        masks = np.moveaxis(np.ones(x.shape) if mask is None else mask, dim - 1, -1)
        found = np.zeros((*lines.shape[:-1], 2))
        for p in np.ndindex(lines.shape[:-1]):
            found[p] = scan_for_extreme(name, lines[p], masks[p])
        outputs = Output(found[..., 0]), Output(found[..., 1]) if with_places else None
        return Call(x, mask, *outputs, padded(x.shape), dim, optional=["mask", "where"])

    yield from projections(project, "arr")
    x = random.choice(np.float32([np.nan, np.nan, -np.inf, np.inf, 1, 2]), (4, 201))
    for mask in None, sparse_mask(x.shape):
        yield project(x, mask, 1)
        yield project(x, mask, 1, with_places=False)
    if name == "pmax_arr":
        x = np.float32([1, 5, 3, 2, 3, 9])
        yield Call(x, None, Output([3, 9]), Output([1, 2]), padded((2, 3)), 2)
