import operator

import numpy as np
from oracle import BOOL, INTEGER, agree, for_each


@for_each("broadcast_to")
def test_broadcast_to(name, draw):
    shape = draw.shape()
    agree(name, draw.array(shape=draw.narrowed(shape)), shape)


@for_each("broadcast_arrays", "broadcast_shapes")
def test_broadcast_together(name, draw):
    shape = draw.shape()
    shapes = [draw.narrowed(shape) for _ in range(draw.choice(2, 3, 1, 0))]
    agree(
        name, *(shapes if name == "broadcast_shapes" else [draw.array(shape=it) for it in shapes])
    )


@for_each("concat")
def test_concat(name, draw):
    x = draw.array(least=1)
    axis, shape = draw.axis(x.ndim), list(x.shape)
    shape[axis] = draw.integer(0, 3)
    agree(name, [x, draw.array(draw.partner(x.dtype), shape), x], axis=draw.choice(axis, None))


@for_each("stack")
def test_stack(name, draw):
    x = draw.array()
    agree(name, (x, draw.array(draw.partner(x.dtype), x.shape)), axis=draw.axis(x.ndim + 1))


@for_each("unstack")
def test_unstack(name, draw):
    x = draw.array(least=1)
    agree(name, x, axis=draw.axis(x.ndim))


@for_each("expand_dims")
def test_expand_dims(name, draw):
    x = draw.array()
    agree(name, x, axis=draw.choice(draw.axis(x.ndim + 1), draw.distinct_axes(x.ndim + 2, 2)))


@for_each("squeeze")
def test_squeeze(name, draw):
    x = draw.array()
    axes = draw.distinct_axes(x.ndim + 2, 2)
    agree(name, np.expand_dims(x, axes), draw.choice(axes, axes[0], ()))


@for_each("flip")
def test_flip(name, draw):
    x = draw.array()
    agree(name, x, axis=draw.axes(x.ndim))


@for_each("permute_dims")
def test_permute_dims(name, draw):
    x = draw.array(most=4)
    agree(name, x, draw.distinct_axes(x.ndim, x.ndim))


@for_each("moveaxis")
def test_moveaxis(name, draw):
    x = draw.array(least=1, most=4)
    source = draw.distinct_axes(x.ndim)
    single = draw.axis(x.ndim), draw.axis(x.ndim)
    agree(name, x, *draw.choice((source, draw.distinct_axes(x.ndim, len(source))), single))


@for_each("reshape")
def test_reshape(name, draw):
    x = draw.array()
    inferred = (-1, *x.shape[:1]) if x.size else (0,)
    agree(name, x, draw.choice(x.shape[::-1], inferred), copy=draw.choice(None, True))


@for_each("roll")
def test_roll(name, draw):
    x = draw.array(least=1)
    axis, shift = draw.axes(x.ndim), draw.integer(-9, 9)
    if isinstance(axis, tuple) and draw.flag():
        shift = tuple(draw.integer(-9, 9) for _ in axis)
    agree(name, x, shift, axis=axis)


@for_each("repeat")
def test_repeat(name, draw):
    x = draw.array(least=1)
    axis = draw.choice(draw.axis(x.ndim), None)
    length = draw.choice(x.size if axis is None else x.shape[axis], 1)
    counts = draw.random.integers(0, 4, length).astype(draw.dtype(INTEGER))
    agree(name, x, draw.choice(draw.integer(0, 3), counts), axis=axis)


@for_each("tile")
def test_tile(name, draw):
    agree(name, draw.array(), draw.shape())


@for_each("matrix_transpose", "linalg.matrix_transpose")
def test_matrix_transpose(name, draw):
    agree(name, draw.array(least=2, most=4))


@for_each("T", "mT", "shape", "ndim", "size", "dtype")
def test_attributes(name, draw):
    limits = {"T": {"least": 2, "most": 2}, "mT": {"least": 2}}.get(name, {})
    agree(operator.attrgetter(name), draw.array(**limits))


def positions(draw, extent, shape):
    return np.asarray(draw.random.integers(-extent, extent, shape), draw.choice("int64", "int32"))


@for_each("take")
def test_take(name, draw):
    x = draw.array(least=1, empty=False)
    axis = draw.axis(x.ndim)
    indices = positions(draw, x.shape[axis], draw.shape(1, 1))
    agree(name, x, indices, axis=draw.choice(axis, None) if x.ndim == 1 else axis)


@for_each("take_along_axis")
def test_take_along_axis(name, draw):
    x = draw.array(least=1, empty=False)
    axis = draw.axis(x.ndim)
    shape = [draw.choice(extent, 2 if extent == 1 else 1) for extent in x.shape]
    shape[axis] = draw.integer(0, 6)
    agree(name, x, positions(draw, x.shape[axis], shape), axis=axis)


def basic_key(draw, shape):
    def part(extent):
        step = draw.choice(None, 2, -1, -3)
        start = draw.choice(None, draw.integer(-extent, max(extent - 1, 0)))
        stop = draw.choice(None, draw.integer(-extent, max(extent - 1, 0)))
        return draw.axis(extent) if extent and draw.flag() else slice(start, stop, step)

    key = [part(extent) for extent in shape]
    if draw.flag():
        first = draw.integer(0, len(key))
        key[first : draw.integer(first, len(key))] = [...]
    return key


@for_each("__getitem__")
def test_reading(name, draw):
    x = draw.array(most=4)
    key = basic_key(draw, x.shape)
    if draw.flag():
        key.insert(draw.integer(0, len(key)), None)
    agree(operator.getitem, x, tuple(key))
    agree(operator.getitem, x, draw.array(BOOL, x.shape[: draw.integer(0, x.ndim)]))
    if x.size and x.ndim:
        shape = draw.shape()
        key = [positions(draw, extent, draw.narrowed(shape)) for extent in x.shape]
        agree(operator.getitem, x, (*key[:-1], draw.choice(key[-1], -1)))


@for_each("__setitem__")
def test_writing(name, draw):
    def written(x, key, value):
        x[key] = value
        return x

    x = draw.array(most=4)
    key, scalar = tuple(basic_key(draw, x.shape)), draw.array(x.dtype, ()).item()
    agree(written, x, key, draw.choice(draw.array(x.dtype, draw.narrowed(x[key].shape)), scalar))
    mask = draw.array(BOOL, x.shape[: draw.integer(0, x.ndim)])
    agree(written, x, mask, draw.choice(draw.array(x.dtype, x[mask].shape), scalar))
