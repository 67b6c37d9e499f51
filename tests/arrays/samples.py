"""Types, seeded inputs and memory layouts for the tests."""

import ml_dtypes
import numpy as np

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
REALS = INTEGERS + FLOATS
NUMBERS = REALS + COMPLEX
DTYPES = ["bool", *NUMBERS]
# One type for each size of element, for operations that only move data.
SIZES = ["uint8", "float16", "float32", "int64", "complex128"]


def real_type(dtype):
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def sample(shape, dtype="float64", low=-4, high=4, seed=0):
    """Uniform values from `low` to `high`, the same on every run."""
    random = np.random.default_rng(seed)
    if dtype == "bool":
        return np.asarray(random.random(shape) < 0.5)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        low, high = max(int(np.ceil(low)), limits.min), min(int(high), limits.max)
        return random.integers(low, high, shape, dtype, endpoint=True)
    values = random.uniform(low, high, shape)
    if dtype in COMPLEX:
        values = values + 1j * random.uniform(low, high, shape)
    return np.asarray(values).astype(dtype)


def numbered(shape, dtype="float64"):
    """0, 1, 2 and so on, as far as the type holds them: for operations that move elements."""
    count = {1: 127, 2: 251}.get(np.dtype(dtype).itemsize, 2**24)
    values = np.arange(np.prod(shape, dtype=int)) % count
    if dtype in COMPLEX:
        values = values * (1 - 2j)
    return (values % 3 == 1 if dtype == "bool" else values.astype(dtype)).reshape(shape)


def special(dtype):
    """The values at which a real type's operations change their behaviour."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = {low, low + 1, -7, -2, -1, 0, 1, 2, 3, 7, high // 2 + 1, high - 1, high}
        return np.array(sorted(value for value in values if value >= low), dtype)
    limits = ml_dtypes.finfo(dtype)
    sizes = [0, float(limits.smallest_subnormal), float(limits.tiny), 0.5, 1, 1.5, 2, 2.5, 3]
    sizes += [float(limits.max), np.inf]
    return np.array([*sizes, *(-float(size) for size in sizes), np.nan]).astype(dtype)


def inside(x, room, subscripts):
    view = np.ones(room, x.dtype)[(*subscripts, ...)]
    view[...] = x
    return view


def layouts(x):
    """Arrays equal to x, with other strides and alignments."""
    axes = x.ndim
    return [
        x.copy(),
        x.copy("F"),
        inside(x, x.shape, [slice(None, None, -1)] * axes),
        inside(x, [2 * n for n in x.shape], [slice(1, None, 2)] * axes),
        inside(x, [n + 3 for n in x.shape], [slice(1, -2)] * axes),
        inside(x.ravel(), x.size + 1, [slice(1, None)]).reshape(x.shape),
    ]
