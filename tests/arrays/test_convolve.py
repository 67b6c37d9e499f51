"""Convolution, correlation and conv2d."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from matrices import FACTOR_TYPES, close
from samples import layouts, sample
from scipy import signal

MODES = ["full", "same", "valid"]
METHODS = ["direct", "fft"]
SHAPES = [((37,), (4,)), ((13, 18), (3, 4)), ((6, 7, 9), (2, 3, 5)), ((5, 8), (5, 8))]


def reference(name, x, mask, mode, boundary="zero"):
    x, mask = wide(x), wide(mask)
    run = getattr(signal, name)
    if boundary == "zero" or mode == "valid":
        return run(x, mask, mode, "direct")
    full = run(np.pad(x, [(m - 1, m - 1) for m in mask.shape], "wrap"), mask, "valid", "direct")
    starts = [(m - 1) // 2 for m in mask.shape]
    same = tuple(slice(start, start + n) for start, n in zip(starts, x.shape, strict=True))
    return full if mode == "full" else full[same]


def check(name, x, mask, mode, boundary, method):
    result = lua(f'x:{name}(mask, "{mode}", "{boundary}", "{method}")', x=x, mask=mask)
    close(result, reference(name, x, mask, mode, boundary), x.dtype, ulps=32)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("boundary", ["zero", "wrap"])
@pytest.mark.parametrize("shapes", SHAPES)
def test_modes_and_boundaries(shapes, boundary, method):
    x, mask = sample(shapes[0]), sample(shapes[1], seed=1)
    for mode in MODES:
        check("correlate", x, mask, mode, boundary, method)
        check("convolve", x, mask, mode, boundary, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", FACTOR_TYPES)
def test_types(dtype, method):
    x, mask = sample((13, 18), dtype), sample((3, 4), dtype, seed=1)
    check("correlate", x, mask, "same", "zero", method)
    check("convolve", x, mask, "same", "wrap", method)


def test_wrapping_agrees_with_scipy():
    x, mask = sample((13, 18)), sample((3, 5), seed=1)
    for mode in MODES:
        result = lua(
            'x:convolve(mask, {mode = mode, boundary = "wrap"})', x=x, mask=mask, mode=mode
        )
        close(result, signal.convolve2d(x, mask, mode, "wrap"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("boundary", ["zero", "wrap"])
def test_a_mask_larger_than_the_input(boundary, method):
    x, mask = sample((3, 4), "complex128"), sample((8, 9), "complex128", seed=1)
    for mode in MODES:
        check("correlate", x, mask, mode, boundary, method)


@pytest.mark.parametrize("method", ["auto", *METHODS])
@pytest.mark.parametrize(
    "shapes", [((9000,), (2001,)), ((90, 80), (41, 37)), ((20,) * 3, (9,) * 3)]
)
def test_large_masks(shapes, method):
    x, mask = sample(shapes[0]), sample(shapes[1], seed=1)
    result = lua('x:convolve(mask, "same", nil, method)', x=x, mask=mask, method=method)
    close(result, signal.fftconvolve(x, mask, "same"))


@pytest.mark.parametrize("method", ["auto", "direct"])
def test_nan_reaches_only_the_sums_that_contain_it(method):
    x, mask = np.ones(2**15), np.ones(2**11)
    x[5000], x[20000] = np.nan, np.inf
    result = lua("x:convolve(mask, {method = method})", x=x, mask=mask, method=method)
    expect(result, np.convolve(x, mask))


@pytest.mark.parametrize("method", METHODS)
def test_leading_axes_are_a_batch_in_any_layout(method):
    x, mask = sample((2, 3, 13, 18)), sample((3, 4), seed=1)
    expected = signal.correlate(x, mask[None, None], "same")
    for view, mask_view in zip(layouts(x), layouts(mask), strict=True):
        code = 'x:correlate(mask, "same", "zero", method)'
        close(lua(code, x=view, mask=mask_view, method=method), expected)


def test_promotion_names_and_empty_arrays():
    x, mask = sample(9, "int32"), sample(4, "uint8")
    expect(lua("x:convolve(mask)", x=x, mask=mask), np.convolve(wide(x), mask))
    half = x.astype("float16")
    expect(lua("x:convolve(mask)", x=half, mask=mask), np.convolve(wide(x), mask), "float16")
    assert lua('x:rename("t"):convolve(mask):names()', x=x, mask=mask) == ["t"]
    expect(lua("x:convolve(mask)", x=np.ones((0, 5)), mask=mask), np.ones((0, 8)))


def test_errors_name_the_cause():
    x = np.ones((4, 6))
    fails('x:convolve(cv.ones{5, 2}, "valid")', "(5, 2)", "(4, 6)", x=x)
    fails("x:convolve(cv.ones{1, 1, 1})", "3 axes", x=x)
    fails("x:convolve(cv.ones{1, 1, 1, 1})", "1 to 3 axes", x=x)
    fails("x:convolve(cv.ones{0})", "empty", x=x)
    fails('x:convolve(x, "middle")', "mode", "same", x=x)
    fails('x:convolve(x, {boundary = "reflect"})', "boundary", "wrap", x=x)


# ---- conv2d ----


def layer(x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1):
    stride, padding, dilation = (np.broadcast_to(v, 2) for v in (stride, padding, dilation))
    x = np.pad(wide(x), [(0, 0), (0, 0), *((p, p) for p in padding)])
    reach = (np.array(weight.shape[2:]) - 1) * dilation + 1
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))
    windows = windows[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    parts = zip(np.split(windows, groups, 1), np.split(wide(weight), groups), strict=True)
    sums = np.concatenate([np.einsum("nchwij,ocij->nohw", *p, optimize=True) for p in parts], 1)
    return sums if bias is None else sums + wide(bias)[:, None, None]


@pytest.mark.parametrize(
    ("taps", "options"),
    [
        ((6, 4, 3, 3), {}),
        ((6, 4, 1, 1), {}),
        ((6, 4, 9, 11), {}),
        ((6, 4, 3, 2), {"stride": 2, "padding": 1}),
        ((6, 4, 2, 3), {"stride": [1, 3], "padding": [2, 0], "dilation": [3, 2]}),
        ((6, 2, 3, 3), {"groups": 2, "bias": sample(6)}),
        ((4, 1, 3, 3), {"groups": 4, "padding": 1}),
    ],
)
def test_conv2d(taps, options):
    x, weight = sample((2, 4, 9, 11)), sample(taps, seed=1)
    expected = layer(x, weight, **options)
    close(lua("x:conv2d(weight, options)", x=x, weight=weight, options=options), expected)
    close(lua("x:conv2d(weight, options)", x=x[1], weight=weight, options=options), expected[1])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "complex64"])
def test_conv2d_types(dtype):
    x, weight, bias = sample((2, 3, 6, 7), dtype), sample((4, 3, 3, 3), dtype), sample(4, dtype)
    result = lua("x:conv2d(weight, bias, 2, 1)", x=x, weight=weight, bias=bias)
    close(result, layer(x, weight, bias, 2, 1), dtype, ulps=4)


@pytest.mark.parametrize("shape", [(1, 2, 400, 400), (5, 2, 170, 170)])
def test_conv2d_in_parts(shape):
    x, weight = sample(shape), sample((2, 2, 6, 6), seed=1)
    close(lua("x:conv2d(weight)", x=x, weight=weight), layer(x, weight))


def test_conv2d_layouts_and_empty_batches():
    x, weight = sample((2, 3, 6, 7)), sample((4, 3, 2, 2), seed=1)
    for view, taps in zip(layouts(x), layouts(weight), strict=True):
        close(lua("x:conv2d(weight)", x=view, weight=taps), layer(x, weight))
    expect(lua("x:conv2d(weight)", x=x[:0], weight=weight), np.ones((0, 4, 5, 6)))


def test_conv2d_errors_name_the_cause():
    inputs = {"x": np.ones((1, 4, 5, 5)), "w": np.ones((6, 4, 3, 3))}
    fails("x:conv2d(w, {groups = 2})", "4 channels", **inputs)
    fails("x:conv2d(w, {groups = 4})", "6 outputs", **inputs)
    fails("x:conv2d(w, {stride = 0})", "stride", **inputs)
    fails("x:conv2d(w, {padding = -1})", "padding", **inputs)
    fails("x:conv2d(w, {dilation = 3})", "do not fit", **inputs)
    fails("x:conv2d(w, cv.ones(5))", "bias", "(6)", **inputs)
    fails("x:conv2d(w[1])", "axes", **inputs)
