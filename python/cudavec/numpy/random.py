"""NumPy's two interfaces to random numbers. The numbers are not those that NumPy would draw.

The functions use the library's own stream, so they serve in a compiled function. A generator has a
stream of its own.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy
from numpy.random import SeedSequence

from .._binding import C
from . import _distributions
from ._core import OURS, host, missing, value

_SHARED = """
beta binomial chisquare choice dirichlet exponential gamma geometric laplace lognormal multinomial
multivariate_normal normal pareto permutation poisson random rayleigh shuffle standard_cauchy
standard_exponential standard_gamma standard_normal standard_t uniform weibull
""".split()
Draw = Callable[..., Any]
_MODERN: dict[str, Draw] = {name: getattr(_distributions, name) for name in [*_SHARED, "integers"]}
_LEGACY: dict[str, Draw] = {
    **{name: _MODERN[name] for name in _SHARED},
    "rand": lambda *shape: _distributions.random(shape or None),
    "randn": lambda *shape: _distributions.standard_normal(shape or None),
    "randint": _distributions.integers,
    "random_sample": _distributions.random,
}
__all__ = ["Generator", "RandomState", "SeedSequence", "default_rng", "seed"]
__all__ += list(_LEGACY)
__getattr__ = missing(__name__)

# A generator's state is put in the library's place for the time of a draw.
_stream = threading.RLock()


def _key(seed: Any) -> int:
    sequence = seed if isinstance(seed, SeedSequence) else SeedSequence(host(seed))
    return int(sequence.generate_state(1, numpy.uint64)[0])


def _finished(result: Any, name: str, arguments: Any) -> Any:
    """A single draw is a number on the host, as in NumPy, unless a function is being traced."""
    if type(result) not in OURS or result.ndim:
        return result
    if C.is_tracing():
        return value(result._array)
    typed = name == "integers" or (name == "choice" and hasattr(arguments[0], "__len__"))
    return host(result)[()] if typed else result.item()


def _function(name: str) -> Draw:
    @functools.wraps(_LEGACY[name])
    def draw(*arguments: Any, **options: Any) -> Any:
        with _stream:
            result = _LEGACY[name](*arguments, **options)
        return _finished(result, name, (*arguments, options.get("a")))

    draw.__module__, draw.__name__, draw.__qualname__ = __name__, name, name
    return draw


def _method(name: str, function: Draw) -> Draw:
    def draw(self: _OwnStream, *arguments: Any, **options: Any) -> Any:
        with _stream:
            try:
                shared = C.get_rng_state()
            except NotImplementedError:
                raise NotImplementedError(
                    "a generator cannot draw in a compiled function; use the functions of "
                    "cudavec.numpy.random"
                ) from None
            try:
                C.set_rng_state(*self._state)
                result = function(*arguments, **options)
                self._state = C.get_rng_state()
            finally:
                C.set_rng_state(*shared)
        return _finished(result, name, (*arguments, options.get("a")))

    draw.__name__ = draw.__qualname__ = name
    return draw


class _OwnStream:
    def __init__(self, seed: Any = None) -> None:
        self._state = _key(seed), 0

    def __init_subclass__(cls, draws: dict[str, Draw] | None = None) -> None:
        for name, function in (draws or {}).items():
            setattr(cls, name, _method(name, function))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Draw: ...


class Generator(_OwnStream, draws=_MODERN):
    def spawn(self, n_children: int) -> list[Generator]:
        return [Generator(seed) for seed in self.integers(2**63, size=n_children).tolist()]


class RandomState(_OwnStream, draws=_LEGACY):
    def seed(self, seed: Any = None) -> None:
        self._state = _key(seed), 0


def default_rng(seed: Any = None) -> Generator:
    """With no seed, one comes from the system."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def seed(seed: Any = None) -> None:
    with _stream:
        C.manual_seed(_key(seed))


globals().update({name: _function(name) for name in _LEGACY})
# The library starts with the seed 0, and NumPy with one from the system.
if not C.is_tracing() and C.get_rng_state() == (0, 0):
    seed()
