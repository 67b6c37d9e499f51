"""Element-wise functions of one array, for every type."""

import ml_dtypes
import numpy as np
import pytest
import scipy.special as sp
from harness import expect, fails, lua, wide
from samples import COMPLEX, DTYPES, FLOATS, INTEGERS, NUMBERS, REALS, real_type, sample, special

ANALYTIC = {
    "reciprocal": lambda x: 1 / x,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "atanh": np.arctanh,
}
REAL_ONLY = {
    "erf": sp.erf,
    "erfc": sp.erfc,
    "rad2deg": np.rad2deg,
    "deg2rad": np.deg2rad,
    "sigmoid": sp.expit,
}
# These pass through 0 by cancelling, so their error is measured against 1.
CANCELLING = {
    "lgamma": sp.gammaln,
    "sinc": np.sinc,
    "softsign": lambda x: x / (1 + abs(x)),
    "gelu": lambda x: x * sp.ndtr(x),
    "gelu_tanh": lambda x: 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
}
ROUNDING = {
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": np.rint,
    "round_away": lambda x: np.where(abs(x - np.trunc(x)) == 0.5, x + np.sign(x) / 2, np.rint(x)),
}
EXACT = {
    "neg": np.negative,
    "positive": np.positive,
    "abs": np.abs,
    "square": np.square,
    "sign": lambda x: (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype),
    "signum": lambda x: x if x.dtype == bool else np.sign(x),
    "relu": lambda x: np.where(x < 0, np.zeros_like(x), x),
}
TESTS = {
    "isnan": np.isnan,
    "isinf": np.isinf,
    "isfinite": np.isfinite,
    "isreal": np.isreal,
    "logical_not": lambda x: x == 0,
}


def values(dtype):
    if dtype in COMPLEX:
        return sample(203, dtype, -3, 3)
    return np.concatenate([special(dtype), sample(101, dtype), sample(50, dtype, -1, 1)])


def allowed_ulps(dtype):
    """CUDA's functions are within 6 ulps; 16-bit types round a float32 result once."""
    return 1 if dtype in ("float16", "bfloat16") else 16 if dtype in COMPLEX else 8


@pytest.mark.parametrize("name", ANALYTIC | REAL_ONLY)
def test_functions_of_floats(name):
    for dtype in FLOATS:
        x = values(dtype)
        reference = (ANALYTIC | REAL_ONLY)[name](wide(x))
        # SciPy's erfc is itself some ulps off.
        ulps = 32 if (name, dtype) == ("erfc", "float64") else allowed_ulps(dtype)
        expect(lua(f"x:{name}()", x=x), reference, dtype, ulps=ulps)


@pytest.mark.parametrize("name", ANALYTIC)
def test_functions_over_the_whole_range(name):
    for dtype, top in [("float32", 127), ("float64", 1023)]:
        sizes = np.exp2([*sample(999, low=-top, high=top), *sample(999, low=-9, high=9.5)])
        x = np.concatenate([sizes, -sizes, 1 + sizes, 1 - sizes, [89.2, 710.3]]).astype(dtype)
        expect(lua(f"x:{name}()", x=x), ANALYTIC[name](wide(x)), dtype, ulps=4)
        # A value does not depend on its neighbours, which decide whether a loop vectorises.
        modest = abs(x) < 1000
        expect(lua(f"x:{name}()", x=x[modest]), lua(f"x:{name}()", x=x)[modest])


def test_logarithms_of_powers_of_their_base_are_whole():
    for dtype, count in [("float32", 11), ("float64", 23)]:
        n = np.arange(count, dtype=dtype)
        expect(lua("x:log2()", x=2**n), n)
        expect(lua('x:to("cpu"):log10()', x=(10 ** wide(n)).astype(dtype)), n)


@pytest.mark.parametrize("name", CANCELLING)
def test_functions_that_cancel(name):
    for dtype in FLOATS:
        x = np.concatenate([sample(200, dtype, -2, 6), np.array([0, 1, 2, 30, np.nan], dtype)])
        reference = CANCELLING[name](wide(x))
        expect(lua(f"x:{name}()", x=x), reference, dtype, ulps=allowed_ulps(dtype), scale=1)


@pytest.mark.parametrize("name", ANALYTIC | REAL_ONLY | CANCELLING)
def test_functions_of_integers_give_float64(name):
    x = np.arange(6, dtype="int16")
    reference = (ANALYTIC | REAL_ONLY | CANCELLING)[name](wide(x))
    expect(lua(f"x:{name}()", x=x), reference, "float64", ulps=32, scale=1)


@pytest.mark.parametrize("name", ANALYTIC)
def test_functions_of_complex_numbers(name):
    for dtype in COMPLEX:
        x = values(dtype)
        expect(lua(f"x:{name}()", x=x), ANALYTIC[name](wide(x)), dtype, ulps=16, scale=0.5)


@pytest.mark.parametrize("name", ["sqrt", "log", "asin", "acos", "acosh", "atanh"])
def test_the_sign_of_zero_picks_the_side_of_a_branch_cut(name):
    x = np.array([complex(re, im) for re in (-2, 2) for im in (0.0, -0.0)])
    expect(lua(f"x:{name}()", x=x), ANALYTIC[name](x), ulps=16)


@pytest.mark.parametrize("name", ["expm1", "log1p", "sin", "asin", "sinh", "asinh", "atanh"])
def test_small_arguments_keep_their_digits(name):
    for x in (np.array([1e-20, -3e-25]), np.array([1e-20 + 2e-20j, -3e-25 + 1e-25j])):
        expect(lua(f"x:{name}()", x=x), x, ulps=4)


@pytest.mark.parametrize("name", ROUNDING)
def test_rounding(name):
    for dtype in FLOATS:
        x = np.append(values(dtype), np.nextafter(np.array(0.5, dtype), np.array(0, dtype)))
        result, reference = lua(f"x:{name}()", x=x), ROUNDING[name](wide(x))
        expect(result, reference, dtype)
        assert (np.signbit(wide(result)) == np.signbit(reference))[~np.isnan(reference)].all()
    for dtype in ("int8", "int64", "uint64"):
        expect(lua(f"x:{name}()", x=special(dtype)), special(dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_frac(dtype):
    x = values(dtype)
    expect(lua("x:frac()", x=x), wide(x) - np.trunc(wide(x)), dtype)


@pytest.mark.parametrize("decimals", [-1, 0, 1, 3])
def test_round_to_decimals(decimals):
    x = np.append(sample(50, low=-99, high=99), [0.25, 0.75, 25, 35, np.inf, np.nan])
    expect(lua("x:round(n)", x=x, n=decimals), np.round(x, decimals), ulps=1)


@pytest.mark.parametrize("name", EXACT)
def test_functions_that_keep_the_type(name):
    for dtype in REALS:
        x = values(dtype)
        expect(lua(f"x:{name}()", x=x), EXACT[name](x if dtype in INTEGERS else wide(x)), dtype)


@pytest.mark.parametrize("name", TESTS)
def test_tests_on_values(name):
    parts = [0, 1, np.inf, np.nan]
    for dtype in ("bool", "int8", "uint64", *FLOATS, *COMPLEX):
        grid = [complex(re, im) for re in parts for im in parts]
        x = np.array(grid, dtype) if dtype in COMPLEX else special(dtype)
        expect(lua(f"x:{name}()", x=x), TESTS[name](wide(x)))


@pytest.mark.parametrize("dtype", ["int8", "uint32", *FLOATS])
def test_signbit(dtype):
    x = special(dtype)
    expect(lua("x:signbit()", x=x), np.signbit(wide(x)))


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_bitwise_not(dtype):
    expect(lua("x:bitwise_not()", x=special(dtype)), ~special(dtype))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_parts(dtype):
    large = float(np.finfo(dtype).max) / 8
    z = np.append(values(dtype), np.array([0, 3 * large + 4j * large], dtype))
    real, w = real_type(dtype), wide(z)
    expect(lua("z:real()", z=z), z.real)
    expect(lua("z:imag()", z=z), z.imag)
    expect(lua("z:conj()", z=z), z.conj())
    expect(lua("z:neg()", z=z), -z)
    expect(lua("z:abs()", z=z), abs(w), real, ulps=4)
    expect(lua("z:angle()", z=z), np.angle(w), real, ulps=4)
    expect(lua("z:sign()", z=z), np.sign(w), dtype, ulps=8)
    expect(lua("z:square()", z=z[:-1]), w[:-1] ** 2, dtype, ulps=4)
    for name, whole in ROUNDING.items():
        expect(lua(f"z:{name}()", z=z), whole(w.real) + 1j * whole(w.imag), dtype)
    expect(lua("cv.complex(a, b)", a=z.real, b=z.imag), z)


def test_complex_parts_of_real_numbers():
    x = np.array([-2, 0, 3, np.nan], "float32")
    expect(lua("x:real()", x=x), x)
    expect(lua("x:conj()", x=x), x)
    expect(lua("x:angle()", x=x), np.angle(x), ulps=1)


@pytest.mark.parametrize("dtype", FLOATS)
def test_nan_to_num(dtype):
    x = np.array([np.nan, np.inf, -np.inf, 2.5], dtype)
    largest = float(ml_dtypes.finfo(dtype).max)
    expect(lua("x:nan_to_num()", x=x), [0, largest, -largest, 2.5], dtype)
    expect(lua("x:nan_to_num(1, 2, -3)", x=x), [1, 2, -3, 2.5], dtype)
    expect(lua("x:nan_to_num{posinf = 7}", x=x), [0, 7, -largest, 2.5], dtype)


def test_nan_to_num_of_other_kinds():
    expect(lua("x:nan_to_num()", x=special("int32")), special("int32"))
    z = np.array([complex(np.nan, 1), complex(2, np.inf)], "complex64")
    expect(lua("z:nan_to_num()", z=z), np.nan_to_num(z))


@pytest.mark.parametrize("p", [1, 2, 5, 100])
def test_mvlgamma(p):
    x = sample(40, low=p / 2, high=p / 2 + 9)
    expect(lua("x:mvlgamma(p)", x=x, p=p), sp.multigammaln(x, p), ulps=64, scale=1)


def test_mvlgamma_refuses_dimensions_out_of_range():
    for p in (0, -1, 1025):
        fails("x:mvlgamma(p)", "mvlgamma", str(p), x=np.ones(2), p=p)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_bessel_j(dtype):
    order, x = np.arange(-3, 9)[:, None], np.append(sample(60, dtype, -20, 20), np.zeros(1, dtype))
    # CUDA states an absolute error for these: 2.2e-6, and 5e-12 in float64.
    ulps = (4e-6 if dtype == "float32" else 1e-11) / np.finfo(dtype).eps
    expect(lua("cv.bessel_j(n, x)", n=order, x=x), sp.jv(order, wide(x)), dtype, ulps=ulps, scale=1)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_fast_intrinsics(dtype):
    x, y = sample(300, dtype, 0.1, 3), sample(300, dtype, 0.5, 2, seed=1)
    a, b = wide(x), wide(y)
    ulps = 2e-6 / np.finfo(dtype).eps
    for name in ("exp", "log", "log2", "sin", "cos"):
        expect(lua(f"x:fast_{name}()", x=x), ANALYTIC[name](a), dtype, ulps=ulps, scale=1)
    expect(lua("x:fast_pow(y)", x=x, y=y), a**b, dtype, ulps=ulps, scale=1)
    expect(lua("x:fast_divide(y)", x=x, y=y), a / b, dtype, ulps=ulps)


def test_gelu_takes_its_form_by_name():
    x = sample(20)
    expect(lua('x:gelu("tanh")', x=x), CANCELLING["gelu_tanh"](x), ulps=8, scale=1)
    fails('x:gelu("cubic")', "gelu", "cubic", x=x)


@pytest.mark.parametrize("source", DTYPES)
def test_casts_of_values_that_fit(source):
    x = sample(37, source, 0, 100)
    for target in DTYPES:
        reference = wide(x) if target in (*COMPLEX, "bool") else wide(x).real
        expect(lua("x:cast(t)", x=x, t=target), reference.astype(target))


@pytest.mark.parametrize("source", FLOATS)
def test_casts_of_floats_to_integers_saturate(source):
    x = np.append(
        special(source), np.array([127.9, -128.9, 255.5, 2**31, 2.0**63, 2.0**64], source)
    )
    for target in INTEGERS:
        low, high = np.iinfo(target).min, np.iinfo(target).max
        reference = [0 if v != v else int(min(max(v, low), high)) for v in wide(x).tolist()]
        expect(lua("x:cast(t)", x=x, t=target), np.array(reference, target))


@pytest.mark.parametrize("source", INTEGERS)
def test_casts_of_integers_wrap_or_round(source):
    x = special(source)
    for target in ("bool", *INTEGERS, "float32", "float64"):
        expect(lua("x:cast(t)", x=x, t=target), x.astype(target))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_every_16_bit_float_and_every_tie_between_two(dtype):
    x = np.arange(2**16, dtype="uint16").view(dtype)
    expect(lua("x:float()", x=x), x.astype("float32"))
    ordered = np.sort(wide(x)[np.isfinite(wide(x))])
    ties = ((ordered[1:] + ordered[:-1]) / 2).astype("float32")
    near = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    expect(lua("x:cast(t)", x=near, t=dtype), near.astype(dtype))


def test_float64_rounds_to_float16_once():
    x = np.array([1 + 2**-11 + 2**-40, 1 + 3 * 2**-11 - 2**-40, 65519.999999, 65520])
    expect(lua("x:half()", x=x), np.array([1 + 2**-10, 1 + 2**-10, 65504, np.inf], "float16"))


def test_cast_shorthands():
    x = np.array([0, 1.5, 200])
    shorthands = {"bool": "bool", "byte": "uint8", "int": "int32", "long": "int64"}
    for name, dtype in (shorthands | {"float": "float32", "double": "float64"}).items():
        expect(lua(f"x:{name}()", x=x), x.astype(dtype))
    expect(lua('x:to("int32")', x=x), x.astype("int32"))
    expect(lua("x:type_as(y)", x=x, y=np.ones(1, "uint8")), x.astype("uint8"))


@pytest.mark.parametrize("dtype", NUMBERS[3::5])
def test_empty_and_0d_arrays(dtype):
    for shape in [(), (0,), (2, 0, 3), (1, 1)]:
        x = sample(shape, dtype)
        expect(lua("x:neg()", x=x), -x)


def test_types_that_a_function_lacks_are_named():
    for name in ("erf", "frac", "relu", "lgamma", "signbit"):
        fails(f"z:{name}()", name, "complex64", z=np.ones(2, "complex64"))
    fails("x:bitwise_not()", "bitwise_not", "float32", x=np.ones(2, "float32"))
    fails("x:neg()", "neg", "bool", x=np.ones(2, "bool"))
