"""Views, and copies that rearrange elements."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from ._array import Array, Axes, Axis, Scalar, Shape, checked
from ._binding import C


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, (tuple, list)) else [values]


def axes_from_zero(axes: Any, ndim: int, x: Array | None = None) -> list[int]:
    """Distinct axes among `ndim`, which may be named if they are those of x."""
    numbers = []
    for axis in _listed(axes):
        number = C.find_axis(x, axis) if x is not None and isinstance(axis, str) else axis
        if not -ndim <= operator.index(number) < ndim:
            raise IndexError(f"axis {number} is out of range for {ndim} axes")
        numbers.append(number % ndim)
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"the axes {axes} name one twice")
    return numbers


def broadcast_shapes(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, extent in enumerate(map(operator.index, shape), -len(shape)):
            if extent < 0 or (extent != 1 and result[axis] not in (1, extent)):
                raise ValueError(f"the shapes {', '.join(map(str, shapes))} do not broadcast")
            if extent != 1:
                result[axis] = extent
    return tuple(result)


def broadcast_to(x: Array, /, shape: tuple[int, ...]) -> Array:
    """A view, which cannot be written if it repeats an element."""
    if min(_listed(shape), default=0) < 0:
        raise ValueError(f"the shape {shape} has a negative extent")
    return C.expand(x, shape)


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    shape = broadcast_shapes(*[checked(x).shape for x in arrays])
    return tuple(C.expand(x, shape) for x in arrays)


def concat(arrays: Sequence[Array], /, *, axis: Axis | None = 0) -> Array:
    if axis is None:
        return C.cat([reshape(x, -1) for x in arrays], 0)
    return C.cat(arrays, C.find_axis(arrays[0], axis) if isinstance(axis, str) else axis)


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    return C.stack(arrays, axis)


def unstack(x: Array, /, *, axis: Axis = 0) -> tuple[Array, ...]:
    (number,) = axes_from_zero(axis, checked(x).ndim, x)
    return tuple(C.select(x, number, position) for position in range(x.shape[number]))


def split(x: Array, sizes: Sequence[int], /, *, axis: Axis = 0) -> tuple[Array, ...]:
    """Views of these sizes, which add up to the axis's extent."""
    return C.split(x, list(sizes), axis)


def expand_dims(x: Array, /, axis: int | tuple[int, ...] = 0) -> Array:
    for number in sorted(axes_from_zero(axis, checked(x).ndim + len(_listed(axis)))):
        x = C.unsqueeze(x, number)
    return x


def squeeze(x: Array, /, axis: Axis | tuple[Axis, ...]) -> Array:
    axes = axes_from_zero(axis, checked(x).ndim, x)
    if any(x.shape[number] != 1 for number in axes):
        raise ValueError(f"cannot squeeze axis {axis} of the shape {x.shape}: its extent is not 1")
    return C.squeeze(x, axes)


def permute_dims(x: Array, /, axes: tuple[Axis, ...]) -> Array:
    return C.permute(x, axes)


def moveaxis(
    x: Array, source: Axis | tuple[Axis, ...], destination: int | tuple[int, ...], /
) -> Array:
    sources, places = (
        axes_from_zero(source, checked(x).ndim, x),
        axes_from_zero(destination, x.ndim),
    )
    if len(sources) != len(places):
        raise ValueError(f"{len(sources)} axes cannot move to {len(places)} places")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return C.permute(x, order)


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Array:
    result = C.reshape(x, shape, None)
    if copy is not None and result.size and C.shares_storage(result, x) == bool(copy):
        if not copy:
            raise ValueError(f"copy=False, but the strides of x allow no view of shape {shape}")
        return C.clone(result, None)
    return result


def as_strided(x: Array, /, shape: Shape, strides: Shape, *, offset: int = 0) -> Array:
    """A view from `offset` bytes after x's first element, which must stay within x's storage."""
    size = checked(x).dtype.itemsize
    if len(_listed(strides)) != len(_listed(shape)):
        raise ValueError(f"the strides {strides} do not go with the shape {shape}")
    if any(step % size for step in (offset, *_listed(strides))):
        raise ValueError(f"the offset and the strides must be multiples of {size} bytes")
    steps = [step // size for step in _listed(strides)]
    return C.as_strided(x, shape, steps, C.storage_offset(x) + offset // size)


def rename(x: Array, names: Sequence[str | None] | None, /) -> Array:
    """A view whose axes have these names. A name then serves wherever an axis does."""
    return C.rename(x, () if names is None else _listed(names))


def flip(x: Array, /, *, axis: Axes = None) -> Array:
    return C.flip(x, axis)


def roll(x: Array, /, shift: Shape, *, axis: Axes = None) -> Array:
    if isinstance(axis, (tuple, list)) and not isinstance(shift, (tuple, list)):
        shift = (shift,) * len(axis)
    return C.roll(x, shift, axis)


def repeat(x: Array, repeats: int | Array, /, *, axis: Axis | None = None) -> Array:
    if axis is None:
        x, axis = reshape(x, -1), 0
    return C.repeat_interleave(x, repeats, axis)


def tile(x: Array, repetitions: tuple[int, ...], /) -> Array:
    return C.repeat(x, repetitions)


def pad(
    x: Array,
    pad_width: int | tuple[int, int] | Sequence[tuple[int, int]],
    /,
    *,
    mode: str = "constant",
    constant_values: Scalar | None = None,
) -> Array:
    """As in NumPy, with the modes "constant", "edge", "reflect" and "wrap"."""
    pairs = _listed(pad_width)
    if not any([isinstance(pair, (tuple, list)) for pair in pairs]):
        pairs = [pairs * 2 if len(pairs) == 1 else pairs] * checked(x).ndim
    if len(pairs) != checked(x).ndim or any(len(_listed(pair)) != 2 for pair in pairs):
        raise ValueError(f"pad_width needs a pair (before, after) for each of {x.ndim} axes")
    return C.pad(x, [width for pair in reversed(pairs) for width in pair], mode, constant_values)
