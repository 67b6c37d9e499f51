"""Fourier transforms."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import close
from samples import layouts, real_type, sample

# Each radix, primes past the largest, and their products.
LENGTHS = [1, 2, 3, 8, 35, 60, 62, 97, 222, 1024]


def check(name, x, arguments="", **options):
    """`arguments` are Lua's, and `options` NumPy's."""
    expected = getattr(np.fft, name)(wide(x), **options)
    single = x.dtype.name in ("float16", "bfloat16", "float32", "complex64")
    dtype = "complex64" if single else "complex128"
    dtype = real_type(dtype) if name.startswith(("irfft", "hfft")) else dtype
    close(lua(f"x:{name}({arguments})", x=x), expected, dtype, ulps=16)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("length", LENGTHS)
def test_any_length(length, dtype):
    x = sample((3, length), dtype)
    check("fft", x)
    check("ifft", x)
    check("rfft", x.real)
    check("irfft", x[:, : length // 2 + 1], length, n=length)


@pytest.mark.parametrize("length", [2**17, 100_003])
def test_long_transforms_stay_accurate(length):
    check("fft", sample(length, "complex128"))
    check("rfft", sample(length))


@pytest.mark.parametrize("length", [2**18 + 2, 3 * 2**17])
def test_several_long_lines(length):
    x = sample((length, 3), "float32")
    check("rfft", x, "{dim = 1}", axis=0)
    check("ifft", x.T)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_axes_lengths_and_norms(name):
    x = sample((6, 5, 12), "float64" if name in ("rfft", "ihfft") else "complex128")
    for axis in range(3):
        check(name, x, f"{{dim = {axis + 1}}}", axis=axis)
    check(name, x, "7", n=7)
    check(name, x, "9, 1", n=9, axis=0)
    for norm in ("backward", "ortho", "forward"):
        check(name, x, f'{{norm = "{norm}"}}', norm=norm)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes(name):
    x = sample((4, 3, 5, 6), "float64" if name == "rfftn" else "complex128")
    check(name, x)
    check(name, x[0])
    check(name[:-1] + "2", x)
    for axes in [(0, 1), (3, 0), (1, 2), (2, 0, 1)]:
        dims = ", ".join(str(axis + 1) for axis in axes)
        check(name, x, f"{{dim = {{{dims}}}}}", axes=axes)
    check(name, x, '{8, 3}, nil, "ortho"', s=(8, 3), axes=(2, 3), norm="ortho")
    check(name, x, "{1, 7}, {1, 2}", s=(1, 7), axes=(0, 1))


def test_seven_axes():
    check("fftn", sample((2, 3, 2, 2, 3, 2, 2), "complex128"))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "bfloat16", "float32"])
def test_other_types(dtype):
    check("fft", sample(12, dtype))
    check("rfft", sample(12, dtype))


@pytest.mark.parametrize(("name", "dtype"), [("rfftn", "float32"), ("irfftn", "complex64")])
def test_any_layout_is_read_and_left_alone(name, dtype):
    for x in layouts(sample((4, 6), dtype)):
        check(name, x)
        expect(lua(f"x:{name}():eval(); return x", x=x), x)


def test_nan_stays_in_its_line():
    x = sample((4, 16))
    x[1, 3] = np.nan
    for name in ("fft", "rfft"):
        assert np.isnan(lua(f"x:{name}()", x=x)).any(1).tolist() == [False, True, False, False]


def test_empty_arrays():
    expect(lua("x:rfft()", x=np.ones((0, 6))), np.ones((0, 4), "complex128"))
    expect(lua("x:fft(3)", x=np.ones((2, 0))), np.zeros((2, 3), "complex128"))
    expect(lua("x:fftn{dim = {}}", x=np.ones(2)), np.ones(2, "complex128"))


def test_more_shapes_than_plans_are_kept():
    for _ in range(2):
        for rows in range(1, 36):
            check("fft", sample((rows, 4), "complex128"))
            check("fft", sample((2, rows), "complex128"))


def test_shifts_and_frequencies():
    x = sample((4, 5, 3))
    for name in ("fftshift", "ifftshift"):
        expect(lua(f"x:{name}()", x=x), getattr(np.fft, name)(x))
        expect(lua(f"x:{name}(2)", x=x), getattr(np.fft, name)(x, 1))
    for name in ("fftfreq", "rfftfreq"):
        for n in (1, 6, 7):
            expect(lua(f"cv.{name}(n, 0.1)", n=n), getattr(np.fft, name)(n, 0.1), ulps=2)
    expect(lua('cv.fftfreq(4, {dtype = "float32"})'), np.fft.fftfreq(4), "float32")


def test_a_name_serves_as_an_axis_and_stays():
    x = sample((4, 6))
    values, names = lua('y = x:rename("t", "c"):rfft{dim = "t"}; return y, y:names()', x=x)
    close(values, np.fft.rfft(x, axis=0))
    assert names == ["t", "c"]


def test_errors_name_the_cause():
    x = sample((4, 6))
    fails("x:fft(0)", "length", "at least 1", x=x)
    fails("x:irfft()", "at least 1", x=x[:, :1])
    fails("x:fft{dim = 3}", "axis 3", x=x)
    fails('x:fft{norm = "unit"}', "norm", "ortho", x=x)
    fails("x:rfft()", "complex", x=x + 1j)
    fails("x:fftn({4}, {1, 2})", "1 lengths for 2 axes", x=x)
    fails("x:fftn{dim = {1, 1}}", "twice", x=x)
    fails("x:fft(2^50)", "memory", x=x)
    fails('cv.fftfreq(4, 1, "int32")', "int32")
