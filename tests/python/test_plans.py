"""Each kind of kernel that the planner makes: its values, its launches and its memory."""

import contextlib
from types import SimpleNamespace

import cudavec as cv
import numpy as np
import pytest


def inputs(*shapes, dtype="float64"):
    random = np.random.default_rng(0)
    return [random.uniform(0.5, 1.5, shape).astype(dtype) for shape in shapes]


def stored(arrays):
    ours = [cv.asarray(x, copy=True) for x in arrays]
    cv.eval(*ours)
    return ours


@contextlib.contextmanager
def measured():
    def steps():
        return cv.read_counter("launches") + cv.read_counter("copies")

    cost = SimpleNamespace()
    cv.reset_memory_peak()
    before, used = steps(), cv.memory_in_use()
    yield cost
    cost.steps, cost.peak = steps() - before, cv.memory_peak() - used


def adam(xp, w, g, m, v):
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - 1e-3 * m / (xp.sqrt(v) + 1e-8), m, v


def laplace(xp, u):
    return sum(xp.roll(u, shift, axis=axis) for shift in (1, -1) for axis in (0, 1)) - 4 * u


def reaction(xp, u, v):
    return u + laplace(xp, u) - u * v * v, v + laplace(xp, v) + u * v * v


def diffusion(xp, u):
    p = xp.pad(2 * u, 1, mode="edge")
    return (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u,)


def rotary(xp, x, c):
    a, b = (x + 1)[..., :8], (x + 1)[..., 8:]
    return (xp.concat([a * c - b, a + b * c], axis=-1),)


def runge_kutta(xp, s):
    def slope(s):
        return xp.stack([s[1] - s[0], s[0] * s[2], s[0] * s[1] - s[2]])

    a = slope(s)
    b = slope(s + 0.1 * a)
    return (s + a + b + slope(s + 0.1 * b),)


def softmax(axis):
    def step(xp, x):
        e = xp.exp(x - xp.max(x, axis=axis, keepdims=True))
        return (e / xp.sum(e, axis=axis, keepdims=True),)

    return step


def residual_norm(xp, x, r, g):
    h = x + r
    d = h - xp.mean(h, axis=-1, keepdims=True)
    return h, d / xp.sqrt(xp.mean(d * d, axis=-1, keepdims=True)) * g


def statistics(axis):
    def step(xp, x):
        return xp.sum(x, axis=axis), xp.sum(x * x, axis=axis), xp.min(x, axis=axis)

    return step


def conjugate_gradient(xp, x, r, p):
    q = laplace(xp, p) + 9 * p
    rr = xp.sum(r * r)
    a = rr / xp.sum(p * q)
    r = r - a * q
    return x + a * p, r, r + xp.sum(r * r) / rr * p


def nearest(xp, p, c):
    d = p[:, None, :] - c[None, :, :]
    return (xp.argmin(xp.sum(d * d, axis=2), axis=1),)


def n_body(xp, p, m):
    d = p[None, :, :] - p[:, None, :]
    r = xp.sum(d * d, axis=2) + 0.01
    return (xp.sum(d * (m / (r * xp.sqrt(r)))[:, :, None], axis=1),)


def escape(xp, a, b):
    x, y, n = a, b, a * 0
    for _ in range(16):
        x, y = xp.clip(x * x - y * y + a, -9, 9), xp.clip(2 * x * y + b, -9, 9)
        n = n + (x * x + y * y < 4)
    return (n,)


SQUARE = (260, 256)
# The step, its inputs' shapes, and its launches.
STEPS = {
    "many results": (adam, [(70001,)] * 4, 1),
    "many results from rolls": (reaction, [SQUARE] * 2, 1),
    "a long expression": (escape, [SQUARE] * 2, 1),
    "slices of padding": (diffusion, [SQUARE], 1),
    "a join of slices": (rotary, [(64, 70, 16), (70, 8)], 1),
    "slices of joins": (runge_kutta, [(3, 4096)], 1),
    "a permutation": (lambda xp, x: ((x * 2).T + (x + 1).T,), [SQUARE], 1),
    "a reshape": (lambda xp, x, y: (xp.reshape(x + y, (-1, 4)) * 2,), [SQUARE, (256,)], 1),
    "rows in stages": (softmax(-1), [SQUARE], 1),
    "odd rows in stages": (softmax(-1), [(67, 1003)], 1),
    "long rows in stages": (softmax(-1), [(3, 30001)], 1),
    "short rows in stages": (softmax(-1), [(12000, 6)], 1),
    "columns in stages": (softmax(0), [SQUARE], 1),
    "two axes in stages": (softmax((0, 2)), [(6, 90, 128)], 1),
    "stages with two results": (residual_norm, [SQUARE, SQUARE, (256,)], 1),
    "a variance": (lambda xp, x: (xp.var(x, axis=1),), [SQUARE], 1),
    "siblings": (statistics(None), [SQUARE], 1),
    "siblings down columns": (statistics(0), [SQUARE], 1),
    "siblings down three columns": (statistics(0), [(70000, 3)], 1),
    "siblings beside results": (conjugate_gradient, [SQUARE] * 3, 3),
    "small products": (lambda xp, a, b: (a @ b + 1,), [(9000, 3, 3)] * 2, 1),
    "nearest of all pairs": (nearest, [(3000, 16), (40, 16)], 1),
    "sums over all pairs": (n_body, [(300, 3), (300,)], 1),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_takes_few_kernels_and_stores_little(name):
    step, shapes, launches = STEPS[name]
    arrays = inputs(*shapes)
    ours = stored(arrays)
    with measured() as cost:
        results = step(cv, *ours)
        text = cv.explain(*results)
        assert all(map(cv.is_pending, results))
        cv.eval(*results)
    assert cost.steps == launches and text.endswith(f"{launches} kernel{'s' * (launches > 1)}")
    # Totals and their parts take some, but any full-sized temporary here would take twice this.
    spare = 256 * 1024 + (launches > 1) * ours[0].nbytes
    assert cost.peak <= sum(x.nbytes for x in results) + spare
    for got, want in zip(results, step(np, *arrays), strict=True):
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-9, atol=1e-9)


def test_a_gather_computes_only_what_it_takes():
    (x,), rows = stored(inputs((4000, 64))), cv.asarray([5, 3999, 5])
    with measured() as cost:
        cv.eval(taken := cv.exp(x)[rows])
    assert cost.peak < x.nbytes / 100
    np.testing.assert_allclose(np.asarray(taken), np.exp(np.asarray(x))[[5, 3999, 5]])


@pytest.mark.parametrize("size", [1, 2, 3, 4, 8])
def test_small_systems_take_one_kernel(size):
    a, b = inputs((50, size, size), (50, size, 2))
    a += np.eye(size)[::-1] * size
    ours = stored([a, b])
    before = cv.read_counter("launches")
    cv.eval(x := cv.linalg.solve(*ours))
    assert cv.read_counter("launches") == before + 1
    np.testing.assert_allclose(np.asarray(x), np.linalg.solve(a, b), rtol=1e-9, atol=1e-12)


def test_the_kernels_do_not_depend_on_which_handles_live():
    def plan(keeps):
        kept = []
        x, y = stored(inputs(SQUARE, SQUARE))
        for _ in range(3):
            x, y = residual_norm(cv, x, y, 2)
            kept += [x, y, x * 2] * keeps
        return cv.explain(y)

    assert plan(keeps=True) == plan(keeps=False)


def test_a_long_loop_is_cut_where_it_is_narrow():
    def run(xp, a, rounds):
        x, y, n = a, a * 0.5, a * 0
        for _ in range(rounds):
            x, y = xp.sin(x * y + a), xp.cos(x - y)
            n = n + x * y
        return x, y, n

    (array,) = inputs((1000,))
    (a,) = stored([array])
    cv.eval(*run(cv, a, 300))
    kernels = cv.read_counter("kernels")
    with measured() as cost:
        cv.eval(*(results := run(cv, a, 2000)))
    assert cost.steps <= 2000 * 7 / 250 and cost.peak <= 8 * a.nbytes
    assert cv.read_counter("kernels") <= kernels + 2
    np.testing.assert_allclose(np.asarray(results[2]), run(np, array, 2000)[2], rtol=1e-6)


def test_an_update_in_place_is_one_kernel_and_changes_no_earlier_result():
    arrays = inputs(*[(70001,)] * 4)
    w, g, m, v = stored(arrays)
    earlier, results = w + m, adam(cv, w, g, m, v)
    with measured() as cost:
        cv.assign_all([w, m, v], results)
    assert cost.steps == 1
    for ours, same, want in zip((w, m, v), results, adam(np, *arrays), strict=True):
        np.testing.assert_allclose(np.asarray(ours), want, rtol=1e-12)
        np.testing.assert_allclose(np.asarray(same), want, rtol=1e-12)
    np.testing.assert_array_equal(np.asarray(earlier), arrays[0] + arrays[2])


def test_every_source_is_read_first():
    x, y = cv.arange(6), cv.arange(6) * 10
    cv.assign_all([x, y], [y, x])
    cv.assign_all([x[:3], x[3:], y[1:]], [x[3:], 7, y[:-1]])
    assert (x.tolist(), y.tolist()) == ([30, 40, 50, 7, 7, 7], [0, 0, 1, 2, 3, 4])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, y: cv.assign_all([x, x[2:]], [1, 2]), ValueError, "destinations overlap"),
        (lambda x, y: cv.assign_all([x, y], [1]), ValueError, "2 destinations but 1 sources"),
        (lambda x, y: cv.assign_all([x, y], [1, x[:2]]), ValueError, "does not broadcast"),
        (lambda x, y: cv.assign_all([x, 3], [1, 2]), TypeError, "array"),
        (lambda x, y: cv.assign_all(x, y), TypeError, "two sequences"),
        (lambda x, y: cv.assign_all([x[:0]] * 5000, [1] * 5000), ValueError, "limit of 4096"),
    ],
)
def test_a_refused_assignment_writes_nothing(call, error, words):
    x, y = cv.zeros(4), cv.zeros(4)
    with pytest.raises(error, match=words):
        call(x, y)
    assert x.tolist() == y.tolist() == [0] * 4


def test_explain_tells_what_is_read_and_written_and_why():
    (x,) = stored(inputs((70000, 8), dtype="float32"))
    with measured() as cost:
        text = cv.explain(x - cv.sum(x, axis=0), x)
    assert cost.steps == cost.peak == 0
    assert text.splitlines() == [
        "1. reduce of 8 rows of 70000, with 1 fold in 1 pass, 0 operations",
        "   reads input 1, float32 (70000, 8)",
        "   writes temporary 1, float32 (1, 8): its reader cannot run this reduction in a pass of "
        "its own",
        "2. map of 560000 positions, 1 operation",
        "   reads input 1, float32 (70000, 8)",
        "   reads temporary 1, float32 (1, 8)",
        "   writes result 1, float32 (70000, 8)",
        "result 2 is stored already",
        "2 kernels",
    ]


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_one_plan_serves_any_alignment(dtype):
    values = np.arange(120).astype(dtype)
    x = cv.asarray(values, copy=True)
    for start in 0, 0, 1, 16, 3, 0:
        assert (x[start : start + 99] - start).tolist() == list(range(99))


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(("taps", "stride", "launches"), [(3, 1, 1), (7, 2, 1), (7, 1, 2)])
def test_padding_is_stored_only_if_it_is_read_often(taps, stride, launches, channels_last):
    x, weight = inputs((4, 8, 48, 47), (16, 1, taps, taps))
    ours, width = stored([x, weight]), taps // 2
    cv.eval(laid_out := cv.channels_last(ours[0]) if channels_last else ours[0])
    with measured() as cost:
        cv.eval(y := cv.conv2d(laid_out, ours[1], stride=stride, padding=width, groups=8))
    padded = np.pad(x, [(0, 0), (0, 0), (width, width), (width, width)]).repeat(2, axis=1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (taps, taps), (2, 3))
    expected = np.einsum("ncyxij,cij->ncyx", windows[:, :, ::stride, ::stride], weight[:, 0])
    np.testing.assert_allclose(np.asarray(y), expected)
    # With the channels last, one more rearranges the weights.
    assert cost.steps == launches + channels_last
