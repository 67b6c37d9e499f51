"""clip of integers, against Python's exact ones."""

import math
from collections.abc import Callable

import cudavec as cv
import numpy as np
import pytest

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def samples(dtype: str) -> list[int]:
    limits = np.iinfo(dtype)
    wanted = [limits.min, -(10**17) - 1, -200, -1, 0, 1, 200, 2**24 + 1, 10**17 + 1, limits.max]
    return [value for value in wanted if limits.min <= value <= limits.max]


def exact(choose: Callable[..., float], value: int, bound: float, dtype: str) -> int:
    limits = np.iinfo(dtype)
    return 0 if math.isnan(bound) else int(min(max(choose(value, bound), limits.min), limits.max))


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("bound_dtype", [*INTEGERS, "float16", "float32", "float64"])
def test_array_bounds(dtype: str, bound_dtype: str) -> None:
    floats = [-math.inf, -300.5, -1.5, 0.0, 0.5, 200.0, 6e4, math.inf, math.nan]
    values, bounds = samples(dtype), samples(bound_dtype) if "int" in bound_dtype else floats
    x = cv.asarray(values, dtype=getattr(cv, dtype))[:, None]
    limit = cv.asarray(bounds, dtype=getattr(cv, bound_dtype))
    for got, choose in (cv.clip(x, min=limit), max), (cv.clip(x, max=limit), min):
        assert got.dtype is x.dtype
        assert got.tolist() == [[exact(choose, v, b, dtype) for b in bounds] for v in values]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_float_scalars(dtype: str) -> None:
    values = samples(dtype)
    x = cv.asarray(values, dtype=getattr(cv, dtype))
    for bound in (-math.inf, -1e30, -1.5, 0.0, np.float32(2.5), 1e17, 2.0**63, 1e30, math.nan):
        for got, choose in (cv.clip(x, min=bound), max), (cv.clip(x, max=bound), min):
            assert got.dtype is x.dtype
            assert got.tolist() == [exact(choose, v, float(bound), dtype) for v in values]


def test_integer_scalars_past_the_type() -> None:
    x = cv.asarray([1, 9], dtype=cv.int8)
    assert cv.clip(x, np.int64(-1000), np.int64(1000)).tolist() == [1, 9]
    assert cv.clip(x, 2.0, cv.asarray([300, 5])).tolist() == [2, 5]
    with pytest.raises(ValueError, match="200"):
        cv.clip(x, min=200)
