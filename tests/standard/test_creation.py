import cudavec
import numpy as np
from oracle import (
    ALL,
    COMPLEX,
    FLOAT,
    INEXACT,
    NUMERIC,
    SIGNED,
    agree,
    for_each,
    run,
    strict,
    to_numpy,
)


def optional_dtype(draw, names=ALL):
    return draw.choice(None, draw.dtype(names), draw.dtype(names))


@for_each("zeros", "ones")
def test_constants(name, draw):
    agree(name, draw.choice(draw.shape(), 4), dtype=optional_dtype(draw))


@for_each("zeros_like", "ones_like")
def test_constants_like(name, draw):
    agree(name, draw.array(), dtype=optional_dtype(draw))


@for_each("empty", "empty_like")
def test_empty(name, draw):
    call = (
        name,
        (draw.shape() if name == "empty" else draw.array(),),
        {"dtype": optional_dtype(draw)},
    )
    got, want = (to_numpy(run(xp, *call)) for xp in (cudavec, strict))
    assert (got.shape, got.dtype) == (want.shape, want.dtype)


@for_each("full", "full_like")
def test_full(name, draw):
    x = draw.array()
    value = draw.array(x.dtype, ()).item()
    dtype = x.dtype if x.dtype == np.uint64 else draw.choice(None, x.dtype)
    agree(name, x.shape if name == "full" else x, value, dtype=dtype)


@for_each("asarray")
def test_asarray(name, draw):
    x = draw.array(empty=False)
    dtype = x.dtype if x.dtype == np.uint64 else draw.choice(None, x.dtype)
    agree(
        name, draw.choice(x.tolist(), x, memoryview(x)), dtype=dtype, copy=draw.choice(None, True)
    )


@for_each("from_dlpack")
def test_from_dlpack(name, draw):
    agree(name, draw.array(), copy=draw.choice(None, True, False))


@for_each("arange")
def test_arange(name, draw):
    scale = draw.choice(1, 0.25)
    start, stop = (draw.integer(-40, 40) * scale for _ in range(2))
    ends = draw.choice((start, stop, draw.choice(1, 3, -1, -7) * scale), (start, stop), (stop,))
    agree(name, *ends, dtype=optional_dtype(draw, FLOAT + SIGNED * (scale == 1)))


@for_each("linspace")
def test_linspace(name, draw):
    kinds = draw.choice(FLOAT, COMPLEX)
    start, stop = draw.array(kinds, (2,), special=False).tolist()
    dtype = optional_dtype(draw, INEXACT if kinds is FLOAT else COMPLEX)
    agree(name, start, stop, draw.integer(0, 9), dtype=dtype, endpoint=draw.flag(), tolerance=-8)


@for_each("eye")
def test_eye(name, draw):
    columns = draw.choice(None, draw.integer(0, 5))
    agree(name, draw.integer(0, 5), columns, k=draw.integer(-6, 6), dtype=optional_dtype(draw))


@for_each("meshgrid")
def test_meshgrid(name, draw):
    dtype = draw.dtype(NUMERIC)
    vectors = [draw.array(dtype, (extent,)) for extent in draw.shape()]
    agree(name, *vectors, indexing=draw.choice("xy", "ij"))


@for_each("tril", "triu")
def test_triangles(name, draw):
    agree(name, draw.array(least=2, most=4), k=draw.integer(-6, 6))
