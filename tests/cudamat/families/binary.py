"""Operations on two arrays, and the references that constants.py shares."""

import numpy as np
from calls import JUNK, Call, Output, calls_of, joined, padded, sample, special, wide

MIXED = "plus,minus,times,divide,max,min,equals,unequals"
REAL = "power,complex,or,and,smaller,larger,smallerequal,largerequal,besselj,atan2"
NONE = (0,) * 5


def times(left, right):
    if np.iscomplexobj(left) == np.iscomplexobj(right):
        return left * right
    z, factor = (left, right) if np.iscomplexobj(left) else (right, left)
    return joined(z.real * factor, z.imag * factor)


def divide(left, right):
    if np.iscomplexobj(right):
        return np.where(right == 0, complex(np.nan, np.nan), left / right)
    return joined(left.real / right, left.imag / right) if np.iscomplexobj(left) else left / right


def bessel(order, x):
    """Bessel's integral, which the trapezium rule gives to full precision."""
    t = (np.arange(256) + 0.5) * np.pi / 256
    order = np.trunc(np.maximum(order, 0))
    return np.nan_to_num(np.cos(order[..., None] * t - x[..., None] * np.sin(t)).mean(-1))


def extreme(beyond, x, other):
    if np.iscomplexobj(x) or np.iscomplexobj(other):
        sizes = [np.float32(z.real) ** 2 + np.float32(z.imag) ** 2 for z in (x, other)]
        return np.where(beyond(*sizes), x, other)
    return np.where(beyond(x, other), x, other)


EXACT = {
    "plus": np.add,
    "minus": np.subtract,
    "max": lambda x, other: extreme(np.greater, x, other),
    "min": lambda x, other: extreme(np.less, x, other),
    "equals": np.equal,
    "unequals": np.not_equal,
    "complex": joined,
    "or": np.logical_or,
    "and": np.logical_and,
    "smaller": np.less,
    "larger": np.greater,
    "smallerequal": np.less_equal,
    "largerequal": np.greater_equal,
}
INEXACT = {"times": times, "divide": divide, "power": np.power, "atan2": np.arctan2}


def result(operation, left, right, before=None):
    left, right = np.broadcast_arrays(wide(left), wide(right))
    if operation in EXACT:
        return Output(EXACT[operation](left, right), before=before)
    if operation == "besselj":
        return Output(bessel(left, right), 20, scale=1, before=before)
    ulps = 4
    if operation == "power" and np.iscomplexobj(left):
        ulps = 4 + 2 * np.nan_to_num(abs(right * np.log(left)), posinf=0).ravel("F")
    return Output(INEXACT[operation](left, right), ulps, before=before)


def specified(operation, left, right):
    """Where the result of such operands is defined."""
    if operation == "besselj":
        return np.isfinite(left)
    complex_right = np.iscomplexobj(right)
    whole = {
        "times": complex_right and np.iscomplexobj(left),
        "divide": complex_right,
        "power": np.iscomplexobj(left),
    }
    defined = (np.isfinite(left) & np.isfinite(right)) | (not whole.get(operation))
    if operation == "power" and whole[operation]:
        return defined & ((left != 0) | (right == 0) | (right.real > 0))
    return defined


@calls_of(f"{{arr,carr}}_{{{MIXED}}}_{{arr,carr}}", f"arr_{{{REAL}}}_arr")
def of_two_arrays(name):
    x_kind, operation, y_kind = name.split("_")

    def expected(x, y, before=None):
        return result(operation, *((y, x) if operation == "atan2" else (x, y)), before)

    def broadcast(shape, x_single, y_single, lead=0):
        x = sample(np.where(x_single, 1, shape), x_kind)
        y = sample(np.where(y_single, 1, shape), y_kind)
        out = expected(np.broadcast_to(x, shape), y)
        flags = padded(x_single, 1), padded(y_single, 9)
        size = int(np.prod(shape))
        return Call(x, y, out, size, len(shape), padded(shape, 3), *flags, lead=lead)

    good = broadcast((7, 3), (0, 1), (200, 0))
    yield good
    yield good.refused("rank is 6", rank=6)
    yield good.refused("rank is -1", rank=-1)
    yield good.refused("n is 20", n=20)

    x, y = sample(1031, x_kind), sample(1031, y_kind)
    yield Call(x, y, expected(x, y), x.size, 0, JUNK, (1,) * 5, (1,) * 5)
    out = expected(x, y)
    if out.before.dtype == x.dtype:
        out = expected(x, y, before=x)
        yield Call(out, y, out, x.size, 0, JUNK, NONE, NONE)
    elif out.before.dtype == y.dtype:
        out = expected(x, y, before=y)
        yield Call(x, out, out, x.size, 0, JUNK, NONE, NONE)
    x, y = np.broadcast_arrays(special(x_kind)[:, None], special(y_kind))
    x, y = x[specified(operation, x, y)], y[specified(operation, x, y)]
    yield Call(x, y, expected(x, y), x.size, 0, JUNK, NONE, NONE)
    yield Call(None, None, None, 0, 0, JUNK, NONE, NONE)
    yield Call(None, None, None, 0, 2, (3, 0, 1, 1, 1), NONE, NONE)

    if name in ("arr_minus_arr", "carr_times_arr"):
        yield broadcast((5, 2, 3, 4, 3), (1, 0, 1, 0, 0), (0, 1, 1, 0, 1), lead=1)
        yield broadcast((36, 5, 7), (0, 0, 0), (0, 0, 1))
        yield broadcast((9,), (1,), (1,))
    if name == "arr_plus_arr":
        x, y, out = np.float32([1, 2]), np.float32([10, 20, 30]), Output([11, 12, 21, 22, 31, 32])
        yield Call(x, y, out, 6, 2, padded((2, 3)), padded((0, 1)), padded((1, 0)))
    if name == "arr_max_carr":
        yield Call(np.float32([-5]), np.complex64([3]), Output([-5 + 0j]), 1, 0, JUNK, NONE, NONE)
    if name == "carr_divide_carr":
        x, y = (np.complex64([1e30, 1e-30]) * z for z in (1 + 2j, 3 - 1j))
        yield Call(x, y, expected(x, y), 2, 0, JUNK, NONE, NONE)
