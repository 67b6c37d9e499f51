"""Each reduction, for every type."""

import numpy as np
import pytest
import scipy.special as sp
from harness import expect, fails, lua, wide
from samples import COMPLEX, DTYPES, FLOATS, INTEGERS, REALS, UNSIGNED, real_type, sample, special

NAN, INF = np.nan, np.inf


def inexact(dtype):
    return dtype if dtype in FLOATS + COMPLEX else "float64"


def ulps_for(dtype):
    """16-bit types accumulate in a wider one, and round once."""
    return 1 if dtype in ("float16", "bfloat16") else 8


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
def test_integer_sums_and_products_wrap_at_64_bits(dtype):
    x = np.stack([special(dtype), special(dtype) | np.ones(1, dtype)])
    result = "uint64" if dtype in UNSIGNED else "int64"
    expect(lua("x:sum(2)", x=x), x.sum(1, result))
    expect(lua("x:prod(2)", x=x), x.prod(1, result))
    expect(lua("x:mean(2)", x=x), wide(x).mean(1), ulps=8, scale=abs(wide(x)).max())


@pytest.mark.parametrize("dtype", FLOATS + COMPLEX)
def test_float_sums_and_products(dtype):
    x = sample((5, 301), dtype, 0.5, 1.5)
    expect(lua("x:sum(2)", x=x), wide(x).sum(1), dtype, ulps=ulps_for(dtype))
    expect(lua("x:mean(2)", x=x), wide(x).mean(1), dtype, ulps=ulps_for(dtype))
    expect(lua("x:prod(1)", x=x), wide(x).prod(0), dtype, ulps=ulps_for(dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
def test_nan_forms_leave_nan_out(dtype):
    x = np.array([[1, NAN, 2], [NAN, NAN, NAN], [4, 5, 6]], dtype)
    expect(lua("x:nansum(2)", x=x), [3, 0, 15], dtype)
    expect(lua("x:nanmean(2)", x=x), [1.5, NAN, 5], dtype, ulps=1)
    expect(lua("x:sum(2)", x=x), [NAN, NAN, 15], dtype)


def test_infinities_in_sums():
    x = np.ones((3, 5000), "float32")
    x[0, 7], x[1, 7], x[1, 4000], x[2, 4999] = INF, INF, -INF, -INF
    expect(lua("x:sum(2)", x=x), [INF, NAN, -INF], "float32")
    expect(lua("x:double():mean(2)", x=x), [INF, NAN, -INF])


def test_the_type_option_casts_first():
    x = np.array([1.9, 2.9, 100, 100], "float32")
    expect(lua('x:sum{dtype = "int32"}', x=x), 203, "int32")
    expect(lua('x:sum{dtype = "int8"}', x=x), 203 - 256, "int8")
    expect(lua('x:prod{dtype = "int64"}', x=x), 20000, "int64")
    expect(lua('x:mean{dtype = "float64"}', x=x), wide(x).mean(), ulps=2)
    expect(lua('x:nanmean{dtype = "float64"}', x=x), wide(x).mean(), ulps=2)
    expect(lua('x:long():mean{dtype = "float32"}', x=x), 50.75, "float32")


@pytest.mark.parametrize("dtype", ["int32", *FLOATS, *COMPLEX])
def test_variance(dtype):
    x = sample((4, 77), dtype)
    result, ulps = real_type(inexact(dtype)), 2 * ulps_for(dtype)
    expect(lua("x:var(2)", x=x), wide(x).var(1, ddof=1), result, ulps=ulps)
    expect(lua("x:std(1, 0)", x=x), wide(x).std(0), result, ulps=ulps)


def test_variance_far_from_zero_and_of_too_few_values():
    x = sample(10_001, "float32", 9999, 10_001)
    expect(lua("x:var()", x=x), wide(x).var(ddof=1), "float32", ulps=64)
    expect(lua("x:var()", x=x[:1]), NAN, "float32")
    expect(lua("x:var{correction = 0}", x=x[:1]), 0, "float32")
    expect(lua("x:var{correction = 0.5}", x=x[:9]), wide(x[:9]).var(ddof=0.5), "float32", ulps=64)


@pytest.mark.parametrize("dtype", ["bool", *REALS])
def test_extremes_and_their_first_positions(dtype):
    edges = special(dtype)[: -1 if dtype in FLOATS else None]
    x = np.random.default_rng(0).choice(edges, (9, 70))
    x[0], x[1] = edges.min(), edges.max()
    ordered = wide(x) if dtype in FLOATS else x
    for name in ("max", "min"):
        values, positions = getattr(ordered, name)(1), getattr(ordered, "arg" + name)(1) + 1
        expect(lua(f"x:a{name}(2)", x=x), values, dtype)
        expect(lua(f"x:arg{name}(2)", x=x), positions)
        both = lua(f"x:{name}(2)", x=x)
        expect(both[0], values, dtype)
        expect(both[1], positions)


def test_the_forms_of_max_and_min():
    x, y = sample((3, 4)), sample(4, seed=1)
    expect(lua("x:max()", x=x), x.max())
    expect(lua("x:min(y)", x=x, y=y), np.minimum(x, y))
    smallest, largest = lua("x:aminmax(1, true)", x=x)
    expect(smallest, x.min(0, keepdims=True))
    expect(largest, x.max(0, keepdims=True))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("size", [4, 300_001])
def test_the_first_nan_wins(size, dtype):
    for first in (0, 1, size // 2, size - 1):
        x = sample(size, dtype)
        x[first - 1], x[first - 2], x[-1], x[first] = INF, -INF, NAN, -NAN
        for name in ("max", "min"):
            expect(lua(f"x:a{name}()", x=x), NAN, dtype)
            expect(lua(f"x:arg{name}()", x=x), first + 1)


@pytest.mark.parametrize("dtype", DTYPES[::2])
def test_truth(dtype):
    x = np.array([[0, 0, 0], [0, 2, 0], [1, 2, 3]]).astype(dtype)
    if dtype in FLOATS + COMPLEX:
        x[0, 0], x[1, 1] = -0.0, 1j if dtype in COMPLEX else NAN
    expect(lua("x:any(2)", x=x), [False, True, True])
    expect(lua("x:all(2)", x=x), [False, False, True])
    expect(lua("x:count_nonzero(2)", x=x), [0, 1, 3])


@pytest.mark.parametrize("p", [0, 1, 2, 3, 0.5, -1, INF, -INF])
def test_norms(p):
    for dtype in ("int16", "float16", "float32", "float64", "complex64"):
        x = sample((3, 41), dtype)
        x[0, 5] = 0
        reference = np.linalg.norm(wide(x), p, axis=1)
        result = real_type(inexact(dtype))
        expect(lua("x:norm(p, 2)", x=x, p=p), reference, result, ulps=2 * ulps_for(dtype))


@pytest.mark.parametrize(
    ("dtype", "size"),
    [
        ("float16", 1e3),
        ("float32", 1e30),
        ("float32", 1e-30),
        ("float64", 1e300),
        ("float64", 1e-300),
        ("complex128", 1e300),
    ],
)
def test_norms_do_not_overflow_on_the_way(dtype, size):
    x = (np.array([3, 0, -4]) * size).astype(dtype)
    expect(lua("x:l2()", x=x), 5 * size, real_type(dtype), ulps=4)
    expect(lua("x:norm(3)", x=x), 91 ** (1 / 3) * size, real_type(dtype), ulps=8)


def test_norms_of_special_values():
    x = np.array([[0, 0], [INF, 1], [NAN, 1], [INF, -INF]])
    expect(lua("x:norm(2, 2)", x=x), [0, INF, NAN, INF])
    expect(lua("x:norm(p, 2)", x=x, p=INF), [0, INF, NAN, INF])


@pytest.mark.parametrize("dtype", ["int32", *FLOATS])
def test_logsumexp(dtype):
    x = sample((5, 99), dtype, -50, 900)
    reference = sp.logsumexp(wide(x), 1)
    expect(lua("x:logsumexp(2)", x=x), reference, inexact(dtype), ulps=ulps_for(dtype))


def test_logsumexp_of_special_values():
    x = np.array([[-INF, -INF], [INF, 1], [INF, INF], [-INF, 2], [NAN, INF], [-1e4, -1e4]])
    expect(lua("x:logsumexp(2)", x=x), [-INF, INF, INF, 2, NAN, np.log(2) - 1e4], ulps=4)


REFERENCES = {
    "sum": np.sum,
    "nansum": np.nansum,
    "prod": np.prod,
    "mean": np.mean,
    "nanmean": np.nanmean,
    "any": np.any,
    "all": np.all,
    "count_nonzero": np.count_nonzero,
    "logsumexp": lambda x, axis, keepdims: np.log(np.exp(x).sum(axis, keepdims=keepdims)),
    "norm": lambda x, axis, keepdims: np.sqrt((x * x).sum(axis, keepdims=keepdims)),
    "var": lambda x, axis, keepdims: np.var(x, axis, ddof=1, keepdims=keepdims),
    "amax": np.max,
    "amin": np.min,
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", REFERENCES)
def test_axes_keepdim_and_empty_arrays(name):
    cases = [((2, 3, 4), axes) for axes in (None, (-1,), (2, 0), ())]
    cases += [((), None), ((0, 3), (1,))]
    if name not in ("amax", "amin"):
        cases += [((0, 3), (0,)), ((0,), None)]
    for shape, axes in cases:
        x = sample(shape, low=0.5, high=1.5)
        dim = axes and [axis + (axis >= 0) for axis in axes]
        for keep in (False, True):
            reference = REFERENCES[name](x, axis=axes, keepdims=keep)
            result = lua(f"x:{name}{{dim = dim, keepdim = keep}}", x=x, dim=dim, keep=keep)
            expect(result, reference, ulps=32, scale=1)


def test_answers_for_the_host():
    x = sample((3, 4))
    assert lua("x:equal(y), x == y", x=x, y=x.copy("F")) == (True, True)
    assert lua("x:equal(y), x:allclose(y)", x=x, y=np.nextafter(x, 9)) == (False, True)
    assert lua("x:equal(y)", x=x, y=x.reshape(4, 3)) is False
    assert lua("x:equal(y)", x=np.ones((2, 2)), y=np.ones(2)) is False
    assert lua("x:equal(y)", x=np.ones(2), y=np.ones(2, "int8")) is True
    assert lua("x:equal(x)", x=np.ones((0, 2))) is True
    assert lua("x:allclose(x + 0.01), x:allclose(x + 0.01, 0, 0.02)", x=x) == (False, True)
    code = "x:equal(x), x:allclose(x), x:allclose(x, {equal_nan = true})"
    assert lua(code, x=np.array([1, NAN])) == (False, False, True)


def test_errors_name_the_cause():
    x = np.ones((2, 0))
    for name in ("amax", "amin", "argmax", "argmin", "max", "min", "aminmax"):
        fails(f"x:{name}(2)", name, x=x)
        fails(f"z:{name}(1)", name, "complex64", z=np.ones(2, "complex64"))
    fails("x:sum(3)", "sum", "axis 3", x=x)
    fails("x:sum(-3)", "sum", "axis -3", x=x)
    fails("x:sum{1, -2}", "sum", "axis", x=x)
    fails('x:mean{dtype = "int32"}', "mean", "int32", x=x)
