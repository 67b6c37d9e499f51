"""Both random interfaces: NumPy's shapes and types, the right distributions, and their seeds."""

import pickle
import subprocess
import sys

import cudavec as cv
import cudavec.numpy as np
import numpy
import pytest
from scipy import stats

N = 20_000
CONTINUOUS = [
    ("random", (), stats.uniform()),
    ("uniform", (-2, 3), stats.uniform(-2, 5)),
    ("normal", (1, 2), stats.norm(1, 2)),
    ("standard_normal", (), stats.norm()),
    ("lognormal", (0.5, 0.7), stats.lognorm(0.7, scale=numpy.exp(0.5))),
    ("exponential", (3,), stats.expon(scale=3)),
    ("standard_exponential", (), stats.expon()),
    ("gamma", (0.3, 2), stats.gamma(0.3, scale=2)),
    ("standard_gamma", (40,), stats.gamma(40)),
    ("beta", (2, 5), stats.beta(2, 5)),
    ("beta", (0.02, 0.5), stats.beta(0.02, 0.5)),
    ("chisquare", (3,), stats.chi2(3)),
    ("standard_t", (4,), stats.t(4)),
    ("standard_cauchy", (), stats.cauchy()),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("weibull", (1.5,), stats.weibull_min(1.5)),
    ("pareto", (3,), stats.lomax(3)),
]
DISCRETE = [
    *[("poisson", (rate,), stats.poisson(rate)) for rate in (0.2, 9, 35, 1e6)],
    *[
        ("binomial", it, stats.binom(*it))
        for it in ((1, 0.5), (20, 0.9), (500, 0.3), (10**7, 1e-6))
    ],
    ("geometric", (0.2,), stats.geom(0.2)),
    ("integers", (-3, 9), stats.randint(-3, 9)),
    ("integers", ([2], [9]), stats.randint(2, 9)),
    ("choice", (7,), stats.randint(0, 7)),
]
SHAPED = """
random(); random(3); random((2, 3)); uniform([0, 1], 2); normal(size=(2, 1))
normal([0, 1], [[1], [2]]); normal(); normal(0, [1, 2], (3, 2)); poisson(); poisson([1, 2])
poisson(3, 0); binomial(5, 0.5); binomial([1, 9], 0.5, (3, 2)); exponential(size=2); gamma([1, 2])
beta(1, 2); choice(5); choice([1.5, 2]); choice(5, (2, 3)); choice([1, 2], 4, p=[0.5, 0.5])
choice(5, 0); permutation(4); permutation([[1.5], [2]])
multivariate_normal([0, 0], [[1, 0], [0, 1]]); multivariate_normal([0], [[1]], (4, 2))
multinomial(5, [0.5, 0.5]); multinomial(5, [1.0], 3); dirichlet([1, 2, 3], 2); geometric(0.5, 2)
"""
MODERN = """
integers(5); integers(1, 3, (2, 2), "uint8"); integers([1, 2], 9)
integers(5, size=2, endpoint=True); random(2, "float32"); standard_normal(3, dtype="f4")
choice([[1, 2], [3, 4]], 3, axis=1)
"""
LEGACY = "rand(); rand(2, 3); randn(); randn(2); randint(5); randint(1, 9, 3); random_sample(2)"


def listed(calls):
    return [call for line in calls.splitlines() for call in line.split("; ") if call]


def described(x):
    if isinstance(x, numpy.generic):
        return x.dtype
    return (x.shape, x.dtype) if hasattr(x, "shape") else type(x)


@pytest.mark.parametrize("kind", ["default_rng", "RandomState", "module"])
def test_shapes_and_types(kind):
    own, theirs = (
        it if kind == "module" else getattr(it, kind)(1) for it in (np.random, numpy.random)
    )
    calls = SHAPED + (MODERN if kind == "default_rng" else LEGACY)
    for call in listed(calls):
        got, want = (eval(f"it.{call}", {"it": it}) for it in (own, theirs))
        assert described(got) == described(want), call


@pytest.mark.parametrize(("name", "parameters", "law"), CONTINUOUS + DISCRETE)
def test_the_distribution(name, parameters, law):
    draws = numpy.sort(numpy.array(getattr(np.random.default_rng(3), name)(*parameters, size=N)))
    values = numpy.unique(draws)
    gap = abs(numpy.searchsorted(draws, values, "right") / N - law.cdf(values)).max()
    assert gap < 2 / N**0.5


def test_draws_of_several_numbers():
    rng, spread = np.random.default_rng(1), [[2, -1], [-1, 1]]
    x = rng.multivariate_normal([1, 5], spread, N)
    assert np.allclose(x.mean(0), [1, 5], atol=0.05) and np.allclose(np.cov(x.T), spread, atol=0.08)
    counts = rng.multinomial(10, [0.2, 0, 0.5, 0.3], N)
    assert (counts.sum(1) == 10).all() and np.allclose(counts.mean(0), [2, 0, 5, 3], atol=0.05)
    assert np.allclose(rng.dirichlet([1, 3], N).mean(0), [0.25, 0.75], atol=0.01)
    shares = np.bincount(rng.choice(3, N, p=[0.1, 0, 0.9])) / N
    assert np.allclose(shares, [0.1, 0, 0.9], atol=0.01) and shares[1] == 0


def test_orders_lose_nothing():
    rng = np.random.default_rng(1)
    x, listed = np.arange(40).reshape(20, 2), list("abcdefghij")
    rng.shuffle(x)
    rng.shuffle(listed)
    assert x[:, 0].tolist() != sorted(x[:, 0].tolist()) == list(range(0, 40, 2))
    assert (x[:, 1] - x[:, 0] == 1).all()
    assert listed != sorted(listed) == list("abcdefghij")
    assert sorted(rng.choice(9, 9, replace=False).tolist()) == list(range(9))
    assert sorted(rng.choice(3, 2, False, [0.5, 0, 0.5]).tolist()) == [0, 2]
    assert (
        rng.choice(["only"]) == "only" and rng.choice(["a", "b"], 3, p=[0, 1]).tolist() == ["b"] * 3
    )


def test_each_generator_has_its_own_stream():
    np.random.seed(5)
    first, a, b = np.random.rand(3).tolist(), np.random.default_rng(5), np.random.default_rng(5)
    np.random.seed(5)
    drawn = a.random(3).tolist()
    assert np.random.rand(3).tolist() == first
    assert b.random(3).tolist() == drawn != a.random(3).tolist()
    assert pickle.loads(pickle.dumps(a)).random() == a.random()
    assert len({child.random() for child in a.spawn(3)}) == 3


def test_without_a_seed_each_run_differs():
    code = "import cudavec.numpy as np; print(np.random.rand(), np.random.default_rng().random())"
    printed = [subprocess.check_output([sys.executable, "-c", code]).split() for _ in range(2)]
    assert len({*printed[0], *printed[1]}) == 4


def test_in_a_compiled_function():
    def step(x):
        return x + np.random.normal(0, 2, x.shape) * np.random.rand()

    results = []
    for f in (step, cv.compile(step)):
        np.random.seed(1)
        results.append([f(np.zeros(3)).tolist() for _ in range(3)])
    assert results[0] == results[1]
    with pytest.raises(NotImplementedError, match="a generator cannot draw in a compiled function"):
        cv.compile(lambda x: x + np.random.default_rng(1).random(3))(np.zeros(3))


BAD = """
normal(0, -1); normal([0, 1], size=3); integers(3, 3); choice(3, 4, False); choice([]); gamma(-1)
choice(2, p=[0.5, 0.6]); poisson(-1); binomial(3, 1.5); exponential([-1])
"""


@pytest.mark.parametrize("call", listed(BAD))
def test_bad_parameters(call):
    for module in (numpy, np):
        with pytest.raises(ValueError):
            eval(f"it.{call}", {"it": module.random.default_rng(1)})
