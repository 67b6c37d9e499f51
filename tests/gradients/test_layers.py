"""The layers' values and gradients, against torch.nn.functional."""

import itertools

import cudavec as cv
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from reference import compare, complex_normal, host, normal

X, CHANNELS = normal(3, 4, 5, 6), normal(4)


def both(name, *values, twice=True, tolerance=1e-9, head=1, extra=(), **options):
    """`extra` goes after the first `head` arrays."""

    def call(module):
        return lambda *xs: getattr(module, name)(*xs[:head], *extra, *xs[head:], **options)

    compare(call(cv), call(F), *values, twice=twice, tolerance=tolerance)


def test_activations():
    x = np.array([-800, -3, 0, 0.5, 15, 800.0])
    both("silu", x)
    both("leaky_relu", x, negative_slope=0.2)
    both("softplus", x, twice=False)
    both("softplus", x[1:-1], beta=2, threshold=10)


@pytest.mark.parametrize("shape", [(9,), (5, 9), (2, 3, 9), (0, 9)])
def test_linear(shape):
    values = normal(*shape), normal(10, 9), normal(10)
    both("linear", *values)
    both("linear", *values[:2])
    for name in ["relu", "gelu", "silu", "sigmoid", "tanh"]:
        compare(
            lambda *xs, name=name: cv.linear(*xs, name),
            lambda *xs, name=name: getattr(F, name)(F.linear(*xs)),
            *values,
        )


def test_embedding():
    ids = np.array([[0, 3, 3], [1, 4, 3]])
    both("embedding", ids, normal(5, 4))
    both("embedding", ids, normal(5, 4), padding_idx=-2)
    for wrong in (5, -1):
        with pytest.raises(IndexError, match=f"id {wrong} is out of range"):
            cv.embedding(cv.asarray([wrong]), cv.ones((5, 4)))


def test_norms():
    both("layer_norm", X + 100, normal(5, 6), normal(5, 6, seed=1), extra=[(5, 6)])
    both("layer_norm", X, extra=[(6,)], eps=0.1)
    both("rms_norm", X, normal(6), extra=[(6,)])
    both("group_norm", X, CHANNELS, CHANNELS + 1, extra=[2])


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("x", [X, normal(5, 4)])
def test_batch_norm(training, x):
    def call(module, convert):
        def run(x, weight, bias):
            running = convert(CHANNELS.copy()), convert(CHANNELS**2)
            return module.batch_norm(x, *running, weight, bias, training, 0.3), *running

        return run

    compare(call(cv, cv.asarray), call(F, torch.tensor), x, CHANNELS, CHANNELS + 1)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("smoothing", [0, 0.2])
@pytest.mark.parametrize("weighted", [False, True])
def test_losses(reduction, smoothing, weighted):
    labels = np.random.default_rng(0).integers(0, 4, (3, 5, 6))
    labels[0, 0] = -100
    for values in [
        (X, labels),
        (X[:, :, 0, 0], labels[:, 0, 0]),
        (CHANNELS, np.array(2)),
        (X, X**2),
    ]:
        ours, theirs = (
            convert(CHANNELS**2) if weighted else None for convert in (cv.asarray, torch.tensor)
        )
        options = {"reduction": reduction, "label_smoothing": smoothing}
        compare(
            lambda x, t, w=ours, o=options: cv.cross_entropy(x, t, w, **o),
            lambda x, t, w=theirs, o=options: F.cross_entropy(x, t, w, **o),
            *values,
        )
    both("mse_loss", X, X**2, reduction=reduction)


def test_a_class_that_cannot_occur_and_a_bad_label():
    both("cross_entropy", np.array([[0, -np.inf, 1.0]]), np.array([2]), twice=False)
    with pytest.raises(IndexError, match="label 3 is out of range"):
        cv.cross_entropy(cv.ones((1, 3)), cv.asarray([3]))


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("groups", [1, 2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stride": 2, "padding": 1},
        {"stride": 3, "dilation": 2, "padding": 3},
        {"padding": "same", "dilation": 3},
    ],
)
def test_convolutions(rank, groups, options):
    x, taps = normal(2, 4, *(6, 5, 4)[:rank]), (3, 2, 1)[:rank]
    both(f"conv{rank}d", x, normal(8, 4 // groups, *taps), normal(8), groups=groups, **options)
    if options.get("padding") != "same":
        options = options | {"output_padding": options.get("stride", 1) - 1}
        both(
            f"conv_transpose{rank}d",
            x,
            normal(4, 2, *taps),
            normal(2 * groups),
            groups=groups,
            **options,
        )


def test_other_convolutions():
    both("conv2d", complex_normal(3, 5, 5), complex_normal(2, 3, 2, 2), stride=(1, 2))
    both("conv2d", normal(0, 3, 5, 5), normal(2, 3, 2, 2), twice=False)
    # In several parts.
    both("conv2d", normal(2, 8, 200, 150), normal(2, 8, 3, 3), twice=False, tolerance=1e-8)


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, None, 0), (3, 2, 1), (2, 3, 1), (3, 1, 0)]
)
def test_pooling(rank, ceil_mode, size, stride, padding):
    x = np.round(normal(2, 2, *(7, 6, 5)[:rank]))
    options = {"extra": (size, stride, padding), "ceil_mode": ceil_mode}
    both(f"max_pool{rank}d", x, **options)
    both(f"max_pool{rank}d", x[0], dilation=2, **options)
    for included in (False, True):
        both(f"avg_pool{rank}d", x, count_include_pad=included, **options)


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("size", [1, 3, 4, 9])
def test_adaptive_pooling(rank, size):
    for kind in ("max", "avg"):
        both(
            f"adaptive_{kind}_pool{rank}d", np.round(normal(2, 2, *(7, 6, 5)[:rank])), extra=[size]
        )


@pytest.mark.parametrize(
    "target", [{"size": 3}, {"size": 11}, {"size": 1}, {"scale_factor": 2}, {"scale_factor": 0.7}]
)
def test_interpolate(target):
    for x, linear in [(X[0], "linear"), (X, "bilinear"), (X[None], "trilinear")]:
        for mode in ["nearest", "nearest-exact", "area"]:
            compare(
                lambda x, m=mode: cv.interpolate(x, mode=m.replace("-", "_"), **target),
                lambda x, m=mode: F.interpolate(x, mode=m, **target),
                x,
            )
        for mode, corners in itertools.product([linear] + ["bicubic"] * (x is X), [False, True]):
            both("interpolate", x, mode=mode, align_corners=corners, **target)
    for mode in ["bilinear", "bicubic"]:
        both("interpolate", X, mode=mode, antialias=True, **target)


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize("outside", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("corners", [False, True])
def test_grid_sample(mode, outside, corners):
    options = {"mode": mode, "padding_mode": outside, "align_corners": corners, "twice": False}
    both("grid_sample", X, 1.5 * normal(3, 4, 7, 2), **options)
    if mode != "bicubic":
        both("grid_sample", X[None], normal(1, 2, 3, 4, 3), **options)


def test_attention():
    q, k, v = normal(2, 4, 5, 9), normal(2, 4, 7, 9), normal(2, 4, 7, 3)
    mask = normal(5, 7) > 0
    mask[1] = False
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        for extra in [(), (mask,), (normal(4, 1, 7),)]:
            both("scaled_dot_product_attention", q, k, v, *extra)
        both("scaled_dot_product_attention", q[0, 0], k[0, 0], v[0, 0], is_causal=True, scale=0.7)
        both("scaled_dot_product_attention", q, k[:, :2], v[:, :2], mask, enable_gqa=True)
        both("scaled_dot_product_attention", q, k[:1], v[:1], is_causal=True)


@pytest.mark.parametrize("causal", [False, True])
def test_long_attention_goes_in_blocks(causal):
    q, k, v = (normal(1, heads, 2300, 4, seed=i) for i, heads in enumerate([2, 1, 1]))
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        both(
            "scaled_dot_product_attention", q, k, v, is_causal=causal, enable_gqa=True, twice=False
        )


def test_attention_needs_no_square_of_memory():
    x = cv.randn((12000, 4), dtype=cv.float32)
    cv.eval(x)
    cv.reset_memory_peak()
    before = cv.memory_in_use()
    cv.eval(cv.grad(lambda x: cv.sum(cv.scaled_dot_product_attention(x, x, x, is_causal=True)))(x))
    assert cv.memory_peak() - before < 12000**2 * 4 / 2


@pytest.mark.parametrize("dtype", [cv.float16, cv.bfloat16, cv.float32])
def test_narrow_types_keep_their_type(dtype):
    def network(p):
        x = cv.max_pool2d(
            cv.batch_norm(cv.conv2d(p["x"], p["w"], padding="same"), training=True), 2
        )
        x = cv.layer_norm(cv.scaled_dot_product_attention(x, x, x), 3)
        return cv.cross_entropy(
            cv.linear(cv.reshape(x, (3, -1)), p["v"], None, "gelu"), cv.arange(3)
        )

    values = {"x": X, "w": normal(4, 4, 3, 3), "v": normal(3, 24) / 5}
    narrow = {name: cv.astype(cv.asarray(x), dtype) for name, x in values.items()}
    loss, found = cv.value_and_grad(network)(narrow)
    wanted = cv.grad(network)({name: cv.astype(x, cv.float64) for name, x in narrow.items()})
    assert loss.dtype == dtype
    for name, g in found.items():
        error = np.linalg.norm(host(g - wanted[name])) / np.linalg.norm(host(wanted[name]))
        assert g.dtype == dtype and error < 30 * cv.finfo(dtype).eps


def test_dropout():
    x = cv.ones(100_000)
    y, pull = cv.vjp(lambda it: cv.dropout(it, 0.2), x)
    assert set(host(y)) == {0, 1.25} and abs(host(y).mean() - 1) < 0.01
    assert np.array_equal(host(pull(x)), host(y))
    assert host(cv.dropout(x, 0.2, False)).all() and not host(cv.dropout(x, 1)).any()
