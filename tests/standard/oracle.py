"""Runs a call in cudavec and in array-api-strict, and compares. Cases hold NumPy's values.

CUDAVEC_EXAMPLES sets how many cases each function gets.
"""

import os

import array_api_strict as strict
import cudavec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

BOOL = ["bool"]
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGER = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOAT, COMPLEX = ["float32", "float64"], ["complex64", "complex128"]
INEXACT, REAL = FLOAT + COMPLEX, FLOAT + INTEGER
NUMERIC = INEXACT + INTEGER
ALL = NUMERIC + BOOL
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 2.5, 3.0, -3.0, np.inf, -np.inf, np.nan]

# On a GPU nearly every case compiles a kernel.
ON_GPU = str(cudavec.default_device()) != "cpu"
EXAMPLES = int(os.environ.get("CUDAVEC_EXAMPLES", 3 if ON_GPU else 16))


def values(random, shape, dtype, special):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind == "c":
        z = np.empty(shape, dtype)
        z.real, z.imag = (values(random, shape, z.real.dtype, special) for _ in range(2))
        return z
    if dtype.kind == "f":
        usual, rare = random.uniform(-4, 4, shape), SPECIAL
    else:
        limits = np.iinfo(dtype)
        usual = random.integers(max(limits.min, -9), 10, shape)
        rare = [limits.min, limits.max, limits.max - 1]
    rare = random.choice(np.array(rare, dtype), shape)
    return np.where(random.random(shape) < 0.3 * special, rare, np.asarray(usual, dtype))


class Draw:
    """The strategies that cases share."""

    def __init__(self, data, name):
        self.draw = data.draw
        self.random = np.random.default_rng([self.draw(st.integers(0, 2**16)), *name.encode()])

    def integer(self, low, high):
        """Turned by the seed, since Hypothesis's first cases are nearly all of lowest values."""
        count = high - low + 1
        return (
            low + (self.draw(st.integers(0, count - 1)) + int(self.random.integers(count))) % count
        )

    def choice(self, *options):
        return options[self.integer(0, len(options) - 1)]

    def flag(self):
        return self.choice(False, True)

    def dtype(self, names=ALL):
        return np.dtype(self.choice(*names))

    def partner(self, dtype, names=ALL):
        """A type that the standard promotes with this one."""
        family = next(it for it in (BOOL, INTEGER, INEXACT) if dtype.name in it)
        fitting = [name for name in names if name in family]
        return self.dtype([it for it in fitting if np.result_type(dtype, it).name in family])

    def shape(self, least=0, most=3, empty=True):
        extents = (3, 2, 1, 5, 4, 0) if empty else (3, 2, 1, 5, 4)
        return tuple(self.choice(*extents) for _ in range(self.integer(least, most)))

    def narrowed(self, shape):
        """A shape that broadcasts to this one."""
        kept = shape[self.integer(0, len(shape)) :]
        return tuple(self.choice(extent, extent, 1) for extent in kept)

    def array(self, dtypes=ALL, shape=None, special=True, **limits):
        dtype = self.dtype(dtypes) if isinstance(dtypes, list) else dtypes
        return values(self.random, self.shape(**limits) if shape is None else shape, dtype, special)

    def pair(self, dtypes=ALL, scalars=True):
        """Two operands that promote and broadcast, of which one may be a Python scalar."""
        a = self.array(dtypes)
        if scalars and self.choice(False, False, True):
            b = self.array(a.dtype, ()).item()
        else:
            b = self.array(self.partner(a.dtype, dtypes), self.narrowed(a.shape))
        return (b, a) if self.flag() else (a, b)

    def axis(self, ndim):
        return self.integer(-ndim, ndim - 1)

    def distinct_axes(self, ndim, count=None):
        order = self.draw(st.permutations(range(ndim)))
        order = order[: self.integer(0, ndim) if count is None else count]
        return tuple(axis - ndim * self.flag() for axis in order)

    def axes(self, ndim):
        return self.choice(None, self.distinct_axes(ndim), self.axis(ndim) if ndim else None)


def translate(xp, value):
    if isinstance(value, np.ndarray):
        return xp.asarray(value, copy=True)
    if isinstance(value, np.dtype):
        return getattr(xp, value.name)
    if isinstance(value, dict):
        return {key: translate(xp, item) for key, item in value.items()}
    if type(value) in (tuple, list):
        return type(value)(translate(xp, item) for item in value)
    return value


def to_numpy(x):
    return np.asarray(x) if isinstance(x, cudavec.Array) else np.from_dlpack(x)


def assert_values(got, want, tolerance):
    """`tolerance` counts epsilons of each element, or if negative of the largest one."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    if want.dtype.kind not in "fc" or not tolerance:
        for part in (np.real, np.imag):
            np.testing.assert_array_equal(part(got), part(want))
        return
    error = abs(tolerance) * np.finfo(want.dtype).eps
    finite = np.isfinite(want)
    scale = abs(want[finite]).max(initial=1) if tolerance < 0 else 0
    np.testing.assert_allclose(got[finite], want[finite], rtol=error, atol=error * scale)
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(got[~finite]), part(want[~finite]), rtol=error)


def assert_same(got, want, tolerance=0):
    if isinstance(want, tuple):
        assert isinstance(got, tuple) and len(got) == len(want)
        assert getattr(got, "_fields", None) == getattr(want, "_fields", None)
        for pair in zip(got, want, strict=True):
            assert_same(*pair, tolerance)
    elif hasattr(want, "__array_namespace__"):
        assert isinstance(got, cudavec.Array)
        assert_values(to_numpy(got), to_numpy(want), tolerance)
    elif isinstance(got, cudavec.DType):
        assert getattr(strict, got.name) == want
    else:
        assert type(got) is type(want)
        np.testing.assert_equal(got, want)


def run(xp, function, arguments, options):
    if isinstance(function, str):
        owner, _, name = function.rpartition(".")
        function = getattr(getattr(xp, owner) if owner else xp, name)
    with np.errstate(all="ignore"):
        return function(*translate(xp, arguments), **translate(xp, options))


def agree(function, *arguments, tolerance=0, **options):
    """`function` is a name in the namespace, or takes arrays of either library."""
    want = run(strict, function, arguments, options)
    assert_same(run(cudavec, function, arguments, options), want, tolerance)


def for_each(*names):
    """Makes `case(name, draw)` a seeded property test of each name."""

    def decorate(case):
        @pytest.mark.filterwarnings("ignore::RuntimeWarning")
        @pytest.mark.parametrize("name", names)
        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(data=st.data())
        def test(name, data):
            case(name, Draw(data, name))

        test.covers = names
        return test

    return decorate
