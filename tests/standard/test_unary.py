import itertools

import cudavec
import numpy as np
import pytest
from oracle import (
    ALL,
    BOOL,
    COMPLEX,
    FLOAT,
    INEXACT,
    INTEGER,
    NUMERIC,
    REAL,
    SPECIAL,
    agree,
    assert_values,
    for_each,
    run,
    strict,
    to_numpy,
)

FUNCTIONS = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "exp",
    "expm1",
    "log",
    "log1p",
    "log2",
    "log10",
    "reciprocal",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]
DOMAINS = {
    **dict.fromkeys(FUNCTIONS, INEXACT),
    **dict.fromkeys(
        ["abs", "conj", "isfinite", "isinf", "isnan", "negative", "positive", "real"], NUMERIC
    ),
    **dict.fromkeys(["round", "sign", "square"], NUMERIC),
    **dict.fromkeys(["ceil", "floor", "trunc"], REAL),
    "bitwise_invert": INTEGER + BOOL,
    "imag": COMPLEX,
    "logical_not": BOOL,
    "signbit": FLOAT,
}
# The standard gives these no special cases for complex numbers but those of their real forms.
NO_COMPLEX_CASES = {"reciprocal", "square", "log2", "log10", "expm1", "log1p", "sign"}


@for_each(*DOMAINS)
def test_values(name, draw):
    dtype = draw.dtype(DOMAINS[name])
    inexact = name in (*FUNCTIONS, "abs", "sign", "square")
    x = draw.array(dtype, special=dtype.kind != "c")
    if name == "log1p" and dtype.kind == "c":  # where NumPy rounds 1 + x first
        want = np.asarray(np.log1p(x.astype(np.clongdouble)), dtype)
        assert_values(to_numpy(run(cudavec, name, (x,), {})), want, 8)
    else:
        agree(name, x, tolerance=8 * inexact)


@pytest.mark.parametrize("name", [name for name in DOMAINS if "float32" in DOMAINS[name]])
@pytest.mark.parametrize("dtype", FLOAT)
def test_real_special_values(name, dtype):
    x = np.array(SPECIAL, dtype)
    agree(name, x, tolerance=8)
    got, want = (to_numpy(run(xp, name, (x,), {})) for xp in (cudavec, strict))
    if name != "sign":  # whose zero may have either sign
        np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@pytest.mark.parametrize(
    "name", [it for it in DOMAINS if "complex128" in DOMAINS[it] and it not in NO_COMPLEX_CASES]
)
def test_complex_special_values(name):
    z = np.array([complex(*parts) for parts in itertools.product(SPECIAL, repeat=2)])
    got, want = (to_numpy(run(xp, name, (z,), {})) for xp in (cudavec, strict))
    for part, other in itertools.permutations((np.real, np.imag)):
        # Beside a NaN, and at an infinite angle, the standard leaves signs open.
        open_sign = np.isnan(other(want)) | np.isnan(z) | (np.isinf(z.real) & np.isinf(z.imag))
        ours, theirs = (np.where(open_sign, abs(part(it)), part(it)) for it in (got, want))
        np.testing.assert_allclose(ours * 1.0, theirs * 1.0, rtol=1e-14, atol=1e-15)


INF, NAN = np.inf, np.nan
STATED = {
    "expm1": [(0j, 0j), (complex(1, INF), complex(NAN, NAN)), (complex(INF, 0), complex(INF, 0)),
              (complex(-INF, 1), -1), (complex(-INF, INF), -1), (complex(-INF, NAN), -1),
              (complex(INF, 1), complex(INF, INF)), (complex(NAN, 0), complex(NAN, 0))],
    "log1p": [(-1, -INF), (complex(1, INF), complex(INF, np.pi / 2)), (complex(INF, 1), INF),
              (complex(-INF, 1), complex(INF, np.pi)), (complex(INF, NAN), complex(INF, NAN)),
              (complex(NAN, INF), complex(INF, NAN)), (complex(1, NAN), complex(NAN, NAN))],
    "sign": [(0j, 0j), (complex(NAN, 1), complex(NAN, NAN)), (complex(0, NAN), complex(NAN, NAN))],
}  # fmt: skip


@pytest.mark.parametrize("name", STATED)
def test_complex_cases_that_the_standard_lists(name):
    z, want = np.array(STATED[name], complex).T
    got = to_numpy(run(cudavec, name, (z,), {}))
    np.testing.assert_allclose([got.real, got.imag], [want.real, want.imag], rtol=1e-15)


@for_each("astype")
def test_astype(name, draw):
    x = draw.array(ALL, special=False)
    target = draw.dtype(COMPLEX if x.dtype.kind == "c" else ALL)
    agree(
        name,
        abs(x)[...] if x.ndim and x.dtype.kind == "f" else np.asarray(x * x),
        target,
        copy=draw.flag(),
    )
