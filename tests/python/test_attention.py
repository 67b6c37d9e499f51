"""Attention in 16 bits, which has kernels of its own on a GPU, against NumPy in float64."""

import os

import cudavec as cv
import numpy as np
import pytest


def reference(q, k, v, g, mask, causal):
    """The output, and the three gradients before any sum over broadcast axes."""
    scale = q.shape[-1] ** -0.5
    scores = q @ k.mT * scale
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    p = np.exp(scores - np.nan_to_num(scores.max(-1, keepdims=True), neginf=0))
    p /= np.maximum(p.sum(-1, keepdims=True), 1e-300)
    slopes = p * (g @ v.mT - (g * (p @ v)).sum(-1, keepdims=True)) * scale
    return p @ v, slopes @ k, slopes.mT @ q, p.mT @ g


def wide(x):
    return np.asarray(cv.astype(x, cv.float64))


def check(
    queries, keys, width, dtype="float16", mask=None, causal=False, shared=False, skew=0, size=1
):
    rng = np.random.default_rng([queries, keys, width])

    def rows(count, heads=3, size=1):
        """With the heads between the rows, as a projection leaves them."""
        values = size * rng.standard_normal((2, count, heads, width + skew))
        x = cv.asarray(values, dtype=getattr(cv, dtype))
        cv.eval(x)
        return cv.permute_dims(x[..., skew:], (0, 2, 1, 3))

    heads = 1 if shared else 3
    q, k, v, g = rows(queries, 3, size), rows(keys, heads, size), rows(keys, heads), rows(queries)
    if mask:
        seen = rng.random((3, queries, keys)) < 0.7
        seen[:, 0] = False
        seen[1, :, : keys // 2] = False
        terms = np.where(seen, rng.standard_normal(seen.shape), -np.inf)
        mask = cv.asarray(seen) if mask == "bool" else cv.asarray(terms, dtype=q.dtype)

    def attend(three):
        return cv.scaled_dot_product_attention(*three, mask, is_causal=causal)

    output, pull = cv.vjp(attend, [q, k, v])
    plain = None if mask is None else np.asarray(mask) if mask.dtype == cv.bool else wide(mask)
    wanted = reference(*map(wide, (q, k, v, g)), plain, causal)
    tolerance = 2e-3 if dtype == "float16" else 1.6e-2
    pairs = [(attend([q, k, v]), wanted[0]), *zip([output, *pull(g)], wanted, strict=True)]
    for place, (got, want) in enumerate(pairs[: 2 if size > 1 else None]):
        want = want.sum(1, keepdims=True) if got.shape[1] == 1 else want
        assert got.dtype == q.dtype and got.shape == want.shape
        limit = tolerance * max(abs(want).max(), 1)
        np.testing.assert_allclose(wide(got), want, rtol=0, atol=limit, err_msg=str(place))


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(("queries", "keys"), [(5, 1), (64, 64), (130, 67), (70, 200)])
def test_small_lengths(queries, keys, causal):
    check(queries, keys, 64, causal=causal)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("width", [64, 128])
def test_long_rows(width, dtype):
    check(700, 1100, width, dtype)
    check(512, 512, width, dtype, causal=True)


@pytest.mark.parametrize(("width", "skew"), [(8, 0), (80, 0), (64, 1), (35, 0), (136, 0)])
def test_widths_and_alignment(width, skew):
    check(70, 66, width, skew=skew)
    check(1, 66, width, skew=skew)


@pytest.mark.parametrize("mask", ["bool", "terms"])
@pytest.mark.parametrize("queries", [2, 70])
def test_small_masks_with_blind_rows(mask, queries):
    check(queries, 140, 16, "bfloat16", mask, shared=True)


@pytest.mark.parametrize("causal", [False, True])
def test_a_few_queries_of_many_keys(causal):
    check(3, 1300, 64, causal=causal)
    check(1, 600, 128, mask="bool")


def test_scores_past_the_range_of_the_type():
    check(70, 70, 64, size=3000)
    check(1, 70, 64, size=3000)


def test_a_gradient_of_a_gradient():
    x = np.random.default_rng(0).standard_normal((2, 20, 16)).round(1)

    def second(dtype):
        first = cv.grad(lambda q: cv.sum(cv.scaled_dot_product_attention(q, q, q) ** 2))
        return wide(cv.grad(lambda q: cv.sum(first(q) ** 2))(cv.asarray(x, dtype=dtype)))

    want = second(cv.float64)
    np.testing.assert_allclose(second(cv.float16), want, rtol=0, atol=0.02 * abs(want).max())


def compiled_capability():
    return int(os.getenv("CUDAVEC_PTX") or cv.device_property("compute_capability"))


def test_no_memory_for_the_scores():
    if str(cv.default_device()) == "cpu" or compiled_capability() < 80:
        pytest.skip("without a kernel it keeps a block of them")
    q = cv.randn((4, 4096, 64), dtype=cv.float16)
    cv.eval(q)
    cv.reset_memory_peak()
    before = cv.memory_in_use()
    cv.eval(cv.grad(lambda x: cv.sum(cv.scaled_dot_product_attention(x, x, x)))(q))
    assert cv.memory_peak() - before < 8 * q.nbytes
