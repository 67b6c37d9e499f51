"""Describes a call of a CudaMat function, and what it must do.

    @calls_of("{arr,carr}_permute_vec")
    def permute(name):
        good = Call(x, order, Output(x.transpose(order)), x.shape, x.size)
        yield good
        yield good.refused("twice", order=(0, 0, 2, 3, 4))

Arguments stand in C's order. An array is device memory, in column-major order, that must not
change; a tuple is a struct or a host list; None is NULL. A function's first call is small, and
uses the last element of each array: the tests of bad pointers and of the loader start from it.
"""

import copy
import ctypes
import itertools
import json
import os
import re
import zlib
from typing import NamedTuple

import numpy as np

LIBRARY = ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"])
for function in LIBRARY.cv_describe, LIBRARY.cv_last_error:
    function.restype = ctypes.c_char_p

EPSILON, TINY = float(np.finfo(np.float32).eps), float(np.finfo(np.float32).tiny)
HUGE = 2**62
# An argument that the function must ignore.
JUNK = (HUGE, -1, 0, HUGE, 7)
SPECIAL = np.float32([0, -0.0, 1, -1, 0.5, -2.5, 3, np.inf, -np.inf, np.nan])
FAMILIES = {}
random = np.random.default_rng()


class Prototype(NamedTuple):
    result: str
    types: tuple
    names: tuple


def read_prototypes():
    for it in json.loads(LIBRARY.cv_describe())["functions"]:
        if it["name"].startswith("CUDA") and it["returns"] in ("const char *", "int"):
            types = tuple(re.sub(r"\[.*", " *", p["type"]) for p in it["parameters"])
            names = tuple(p["name"] for p in it["parameters"])
            yield it["name"], Prototype(it["returns"], types, names)


PROTOTYPES = dict(read_prototypes())


def calls_of(*patterns):
    """Registers a generator of calls for the names that the braces give, less their prefix."""

    def register(generate):
        family = FAMILIES.setdefault(generate.__module__.split(".")[-1], {})
        for pattern in patterns:
            choices = [part.split(",") for part in re.split("[{}]", pattern)]
            family.update(("CUDA" + "".join(p), generate) for p in itertools.product(*choices))
        return generate

    return register


def make_calls(family, name):
    """The same ones each time."""
    random.bit_generator.state = np.random.PCG64(zlib.crc32(name.encode())).state
    for call in FAMILIES[family][name](name.removeprefix("CUDA")):
        yield call.named(name)


def sample(shape, kind="arr", low=-4, high=4):
    """Real values, or complex ones if `kind`, a function's name or a part of it, says "carr"."""
    re_part, im_part = random.uniform(low, high, (2, *np.atleast_1d(shape))).astype(np.float32)
    return joined(re_part, im_part) if "carr" in kind else re_part


def whole_numbers(shape, kind="arr"):
    return np.round(sample(shape, kind))


def joined(re_part, im_part):
    """Unlike re + 1j * im, this keeps an infinity out of the other part."""
    re_part, im_part = np.broadcast_arrays(re_part, im_part)
    z = np.empty(re_part.shape, np.result_type(re_part, im_part, np.complex64))
    z.real, z.imag = re_part, im_part
    return z


def special(kind):
    return joined(SPECIAL[:, None], SPECIAL).ravel() if "carr" in kind else SPECIAL


def wide(x):
    return np.asarray(x, np.complex128 if np.iscomplexobj(x) else np.float64)


def stored(x):
    return np.asarray(x, np.complex64 if np.iscomplexobj(x) else np.float32).ravel("F")


def padded(values, filler=1):
    return (*values, *[filler] * (5 - len(values)))


def components(x):
    return np.stack([x.real, x.imag])


class Output:
    """Device memory that must come to hold `expected`, within `ulps` float32 epsilons of the larger
    of its magnitude and `scale`. It starts as `before`, or as a value that no result has."""

    def __init__(self, expected, ulps=0, scale=0.0, before=None):
        self.expected, self.ulps = wide(expected).ravel("F"), ulps
        self.scale = np.broadcast_to(scale, np.shape(expected)).ravel("F")
        self.before = np.full_like(stored(expected), -777) if before is None else stored(before)

    def check(self, actual):
        got, exact, rounded = map(components, (actual, self.expected, stored(self.expected)))
        size = abs(np.nan_to_num(self.expected, posinf=0, neginf=0))
        limit = self.ulps * EPSILON * np.maximum(np.maximum(size, self.scale), TINY)
        same = (got == rounded) | (np.isnan(got) & np.isnan(rounded))
        wrong = np.flatnonzero(~(same | (abs(got - exact) <= limit)).all(0))[:6]
        assert not len(wrong), f"at {wrong}: {actual[wrong]}, not {self.expected[wrong]}"


class Checked(Output):
    """An output in the shape and type of `before`, of which `holds` must be true."""

    def __init__(self, before, holds):
        self.before, self.shape, self.holds = stored(before), before.shape, holds

    def check(self, actual):
        assert self.holds(actual.reshape(self.shape, order="F")), actual


class HostOutput(Output):
    """Doubles or a size_t in host memory."""

    def __init__(self, expected, dtype=np.float64, error=0.0):
        self.expected, self.error = np.array(expected, dtype), error
        self.before = np.full_like(self.expected, 777)

    def check(self, actual):
        np.testing.assert_allclose(actual, self.expected, rtol=0, atol=self.error)


class Call:
    """`optional` names the pointers that may be NULL, and `unbounded` an array that ends with its
    block. `lead` is the number of elements by which arrays miss an alignment of 256 bytes."""

    def __init__(self, *arguments, returns=None, optional=(), unbounded=None, lead=0):
        self.arguments, self.returns, self.lead = arguments, returns, lead
        self.optional, self.unbounded = optional, unbounded
        self.fault, self.changes = None, {}

    def refused(self, fault, **changes):
        """With other values for some parameters, it must fail with `fault` in its message."""
        call = copy.copy(self)
        call.fault, call.changes = fault, changes
        return call

    def named(self, name):
        call = copy.copy(self)
        call.name, call.prototype = name, PROTOTYPES[name]
        call.values = dict(zip(call.prototype.names, self.arguments, strict=True))
        assert self.changes.keys() <= call.values.keys()
        call.values.update(self.changes)
        return call

    def memory(self):
        """The first contents of each argument that is an array or an output."""
        return {
            key: value.before if isinstance(value, Output) else stored(value)
            for key, value in self.values.items()
            if isinstance(value, Output | np.ndarray)
        }

    def check(self, returned, contents):
        """Holds the return value, and what each entry of memory() became, to the description."""
        if self.fault is None:
            assert returned == self.returns
        for key, before in self.memory().items():
            if isinstance(self.values[key], Output) and self.fault is None:
                self.values[key].check(contents[key])
            else:
                assert contents[key].tobytes() == before.tobytes(), f"{key} has changed"
