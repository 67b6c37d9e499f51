"""Every universal function gives NumPy's type and values for every type, or fails as it does."""

import itertools
import warnings

import cudavec.numpy as ours
import numpy
import pytest
from cudavec.numpy._elementwise import UFUNCS
from twins import assert_alike

TYPES = "bool int8 int32 int64 uint8 uint64 float16 float32 float64 complex64 complex128".split()
MIXED = [("int8", "uint8"), ("int64", "uint64"), ("int32", "float32"), ("bool", "float16")]
MIXED += [("float64", "complex64"), ("float32", "int64")]


def sample(dtype, seed, signed=True):
    rng = numpy.random.default_rng(seed)
    kind = numpy.dtype(dtype).kind
    x = rng.uniform(-3 if signed and kind in "ifc" else 0, 3, 12)
    if kind == "f":
        x[seed : seed + 4] = 0, numpy.nan, numpy.inf, 1
    return (x + 1j * x[::-1] if kind == "c" else x > 1.5 if kind == "b" else x).astype(dtype)


def cases(name):
    if name == "reciprocal":  # whose value at the integer 0 NumPy leaves to the processor
        return [(x[x != 0],) for (x,) in cases("square")]
    if UFUNCS[name].nin == 1:
        return [(sample(dtype, 0),) for dtype in TYPES]
    signed = name not in ("power", "left_shift", "right_shift")
    pairs = [*zip(TYPES, TYPES, strict=True), *MIXED]
    listed = [(sample(a, 0), sample(b, 1, signed)) for a, b in pairs]
    for dtype, number in itertools.product(("uint8", "int64", "float32"), (True, 2, 1.5)):
        x = sample(dtype, 0, signed)
        listed += [(x, number), (number, x), (x, numpy.asarray(number)[()])]
    return listed


@pytest.mark.parametrize("name", sorted({function.__name__ for function in UFUNCS.values()}))
def test_it_agrees(name):
    for operands in cases(name):
        moved = [ours.array(x) if isinstance(x, numpy.ndarray) else x for x in operands]
        place = f"{name} of {[getattr(x, 'dtype', x) for x in operands]}"
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                want = getattr(numpy, name)(*operands)
        except TypeError:
            want = None
        if want is None or (name in UNORDERED and numpy.result_type(*operands).kind == "c"):
            with pytest.raises(TypeError):
                getattr(ours, name)(*moved)
        else:
            got = getattr(ours, name)(*moved)
            for x in moved:
                if type(x) is ours.ndarray:
                    x[...] = 0  # which the result must not follow
            assert_alike(got, want, place)


# NumPy orders complex numbers by their parts, and the library refuses to.
UNORDERED = "greater greater_equal less less_equal maximum minimum fmax fmin".split()


def test_the_other_names_are_numpys_too():
    assert all(getattr(numpy, name).__name__ == it.__name__ for name, it in UFUNCS.items())
