"""Compares what NumPy gives with what cudavec.numpy gives: kind, shape, type and values."""

from typing import Any

import cudavec.numpy as ours
import numpy
from cudavec.numpy._core import scalar

# Relative to the largest value, by the size of a real number.
TOLERANCES = {2: 4e-3, 4: 2e-5, 8: 1e-10}


def assert_alike(got: Any, want: Any, place: str = "the result") -> None:
    if isinstance(want, (tuple, list)):
        assert isinstance(got, tuple if isinstance(want, tuple) else list), place
        assert len(got) == len(want), place
        for i, pair in enumerate(zip(got, want, strict=True)):
            assert_alike(*pair, f"{place}[{i}]")
    elif isinstance(want, numpy.ndarray):
        assert type(got) is ours.ndarray, f"{place} is a {type(got)}"
        assert_values(numpy.array(got), want, place)
    elif isinstance(want, numpy.generic):
        assert type(got) in (scalar, type(want)), f"{place} is a {type(got)}"
        assert_values(numpy.array(got), numpy.array(want), place)
    elif isinstance(want, float):
        assert isinstance(got, float), f"{place} is a {type(got)}"
        assert_values(numpy.array(got), numpy.array(want), place, exact=True)
    else:
        assert got == want, place


def assert_values(got: Any, want: Any, place: str, exact: bool = False) -> None:
    assert (got.shape, got.dtype) == (want.shape, want.dtype), place
    if want.dtype.kind in "fc" and not exact:
        tolerance = TOLERANCES[want.real.itemsize]
        largest = float(abs(want[numpy.isfinite(want)]).max(initial=1))
        numpy.testing.assert_allclose(got, want, tolerance, tolerance * largest, err_msg=place)
    else:
        numpy.testing.assert_array_equal(got, want, err_msg=place)
