"""Layers in the types and layouts that a GPU gives to cuDNN and cuBLASLt, against float64."""

import cudavec as cv
import numpy as np
import pytest
import torch
from reference import host, normal
from torch.nn import functional

TOLERANCES = {"float16": 3e-3, "bfloat16": 2.5e-2, "float32": 1e-5}
ON_GPU = str(cv.default_device()) != "cpu"


def compare(layer, dtype, *shapes, channels_last=False, tolerance=None):
    """`layer` takes the library and the arrays. Gives our result."""
    arrays = [
        cv.asarray(normal(*it, seed=i), dtype=getattr(cv, dtype)) for i, it in enumerate(shapes)
    ]
    tensors = [torch.tensor(wide(x), requires_grad=True) for x in arrays]
    if channels_last:
        arrays = [cv.channels_last(x) if x.ndim > 2 else x for x in arrays]
    want = layer(functional, *tensors)
    g = cv.asarray(normal(*want.shape, seed=9), dtype=arrays[0].dtype)
    result, pull = cv.vjp(lambda varied: layer(cv, *varied), arrays)
    plain = layer(cv, *arrays)
    wanted = [want, want, *torch.autograd.grad(want, tensors, torch.tensor(wide(g)))]
    for place, (ours, theirs) in enumerate(zip([plain, result, *pull(g)], wanted, strict=True)):
        theirs = theirs.numpy(force=True)
        assert ours.dtype == g.dtype and ours.shape == theirs.shape
        error = np.linalg.norm(wide(ours) - theirs) / np.linalg.norm(theirs)
        assert error <= (tolerance or TOLERANCES[dtype]), place
    return plain


def wide(x):
    return host(cv.astype(x, cv.float64))


def has_channels_last(x):
    return cv.shares_storage(x, cv.reshape(cv.moveaxis(x, 1, -1), (-1,)))


CONVOLUTIONS = [
    ("conv2d", (3, 16, 9, 10), (24, 16, 3, 3), {"padding": 1}),
    ("conv2d", (2, 3, 21, 20), (8, 3, 7, 7), {"stride": 2, "padding": 3}),
    ("conv2d", (2, 1, 12, 12), (5, 1, 4, 2), {"padding": "same"}),
    ("conv2d", (2, 8, 11, 9), (12, 4, 3, 2), {"groups": 2, "dilation": 2, "stride": (2, 1)}),
    ("conv2d", (2, 8, 7, 7), (16, 1, 3, 3), {"groups": 8, "padding": 1}),
    ("conv1d", (2, 4, 9), (4, 1, 4), {"groups": 4, "padding": 2, "stride": 2}),
    ("conv3d", (2, 3, 4, 5, 6), (6, 1, 2, 3, 2), {"groups": 3, "padding": 1, "dilation": 2}),
    ("conv2d", (2, 8, 8, 8), (16, 8, 1, 1), {"stride": 2}),
    ("conv1d", (2, 8, 33), (8, 8, 5), {"stride": 3, "padding": 2}),
    ("conv3d", (1, 8, 5, 6, 7), (8, 8, 3, 2, 3), {"padding": 1}),
    ("conv_transpose2d", (2, 8, 5, 6), (8, 4, 3, 3), {"stride": 2, "output_padding": 1}),
    ("conv_transpose1d", (2, 8, 9), (8, 4, 4), {"stride": 2, "padding": 1, "groups": 2}),
]


@pytest.mark.filterwarnings("ignore:Using padding")
@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("name", "x", "weight", "options"), CONVOLUTIONS)
def test_convolution(name, x, weight, options, dtype, channels_last):
    def layer(library, *arrays):
        return getattr(library, name)(*arrays, **options)

    outputs = weight[1] * options.get("groups", 1) if "transpose" in name else weight[0]
    y = compare(layer, dtype, x, weight, (outputs,), channels_last=channels_last)
    assert has_channels_last(y) == channels_last


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("pool", ["max_pool2d", "avg_pool2d"])
def test_a_block_keeps_its_layout(pool, channels_last):
    def block(library, x, weight, scale, shift):
        y = library.batch_norm(library.conv2d(x, weight, padding=1), None, None, scale, shift, True)
        return getattr(library, pool)(library.silu(y + x) * shift[:, None, None], 3, 2, 1)

    shapes = (3, 8, 9, 10), (8, 8, 3, 3), (8,), (8,)
    y = compare(block, "float32", *shapes, channels_last=channels_last)
    assert has_channels_last(y) == has_channels_last(cv.astype(y, cv.float16)) == channels_last


def test_other_strided_arrays_still_give_row_major_results():
    x = cv.moveaxis(cv.ones((2, 5, 6, 3)), -1, 1)
    for y in x + 1, cv.conv2d(x, cv.ones((4, 3, 2, 2))), cv.max_pool2d(x, 2):
        assert cv.shares_storage(y, cv.reshape(y, (-1,)))


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("activation", ["none", "relu", "gelu_tanh", "silu"])
@pytest.mark.parametrize(("rows", "inputs", "outputs"), [((2, 50), 64, 96), ((1,), 33, 17)])
def test_linear(rows, inputs, outputs, activation, dtype):
    def layer(library, x, weight, bias):
        if library is cv:
            return cv.linear(x, weight, bias, activation)
        y = functional.linear(x, weight, bias)
        if activation == "gelu_tanh":
            return functional.gelu(y, approximate="tanh")
        return y if activation == "none" else getattr(functional, activation)(y)

    compare(layer, dtype, (*rows, inputs), (outputs, inputs), (outputs,))
    compare(
        lambda it, x, w, b: layer(it, x, w.T, b),
        dtype,
        (*rows, inputs),
        (inputs, outputs),
        (outputs,),
    )


@pytest.mark.parametrize("dtype", [cv.float16, cv.float32])
@pytest.mark.parametrize("activation", ["relu", "gelu_tanh"])
def test_linear_passes_a_nan_on(activation, dtype):
    x = cv.ones((64, 64), dtype=dtype)
    x[3, 5] = float("nan")
    y = wide(cv.linear(x, cv.ones_like(x), cv.ones(64, dtype=dtype), activation))
    assert np.isnan(y[3]).all() and np.isnan(y).sum() == 64


@pytest.mark.parametrize(
    ("name", "shapes"),
    [("linear", [(256, 256), (256, 256), (256,)]), ("conv2d", [(8, 64, 16, 16), (64, 64, 3, 3)])],
)
def test_tf32_is_only_for_those_who_ask(name, shapes):
    def layer(library, *arrays):
        return getattr(library, name)(*arrays)

    exact = compare(layer, "float32", *shapes)
    assert not cv.tf32_enabled()
    cv.set_tf32(True)
    try:
        rounded = compare(layer, "float32", *shapes, tolerance=2e-3)
    finally:
        cv.set_tf32(False)
    has_tf32 = ON_GPU and cv.device_property("compute_capability") >= 80
    assert (np.linalg.norm(wide(rounded - exact)) > 1e-5 * np.linalg.norm(wide(exact))) == has_tf32
