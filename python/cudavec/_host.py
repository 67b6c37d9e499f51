"""Python's own data in and out: lists, text, pickles and files."""

from __future__ import annotations

import array
import ctypes
from collections.abc import Sequence
from typing import Any

from . import _devices, _dtypes, _exchange
from ._array import WRAPPERS, Array, Place, checked, python_scalar
from ._binding import C
from ._dtypes import COMPLEX, FLOAT, FORMATS, DType

_MAX_DIMS = 32
_SEQUENCES = (list, tuple, range)


def converted(x: Array, dtype: DType | None, device: Place, copy: bool | None) -> Array:
    """x with that type on that device, where None keeps its own."""
    cast = dtype is not None and _dtypes.checked(dtype) is not x.dtype
    move = device is not None and _devices.number_of(device) != x.device._number
    if copy is False and (cast or move):
        raise ValueError(f"copy=False, but another {'type' if cast else 'device'} needs a copy")
    if cast:
        x = C.cast(x, dtype)
    if move:
        x = C.to_device(x, device)
    return C.clone(x, None) if copy and not (cast or move) else x


def _flatten(nested: Any) -> tuple[list[Any], list[int]]:
    values, shape = [nested], []
    while values and isinstance(values[0], _SEQUENCES):
        shape.append(len(values[0]))
        if len(shape) > _MAX_DIMS:
            raise ValueError(f"the sequences are nested more than {_MAX_DIMS} deep")
        if any(not isinstance(row, _SEQUENCES) or len(row) != shape[-1] for row in values):
            raise ValueError(f"the sequences differ in length along axis {len(shape) - 1}")
        values = [value for row in values for value in row]
    return values, shape


def _from_numbers(values: list[Any], shape: list[int], dtype: DType | None, device: Place) -> Array:
    """The numbers are packed in their own kind, and the library casts them."""
    kinds = set(map(type, values))
    if any([issubclass(kind, complex) for kind in kinds]):
        if dtype and _dtypes.BOOL < dtype._kind < COMPLEX:
            raise TypeError(f"complex numbers do not fit in {dtype.name}")
        values, packed = [part for z in values for part in (z.real, z.imag)], _dtypes.complex128
    elif not values or any([issubclass(kind, float) for kind in kinds]):
        packed = _dtypes.float64
    elif dtype is None or dtype is _dtypes.bool_:
        packed = _dtypes.bool_ if kinds == {bool} else _dtypes.int64
    else:
        packed = dtype if dtype._kind < FLOAT else _dtypes.float64
    try:
        data = array.array(FORMATS[packed][-1].replace("?", "B"), values)
    except OverflowError:
        raise OverflowError(f"an integer does not fit in {packed.name}") from None
    address, count = data.buffer_info()
    size = count * data.itemsize
    # A compiled function would copy from the CPU in every call.
    first = device if C.is_tracing() else _devices.cpu
    x = C.from_host(ctypes.c_void_p(address), size, shape, packed, None, first)
    if dtype is None and packed._kind >= FLOAT:
        dtype = default_of(packed._kind)
    return converted(x, dtype, device, None)


def default_of(kind: int) -> DType:
    """The default float or complex type."""
    real: DType = C.default_dtype()
    return real if kind == FLOAT else C.promote_types(real, _dtypes.complex64)


def _from_nested(nested: Any, dtype: DType | None, device: Place) -> Array:
    values, shape = _flatten(nested)
    if not set(map(type, values)) <= {bool, int, float, complex}:
        if any(isinstance(value, _SEQUENCES) for value in values):
            raise ValueError(f"numbers and sequences are mixed along axis {len(shape) - 1}")
        numbers = [python_scalar(value) for value in values]
        if None in numbers:
            return _from_arrays(values, shape, dtype, device)
        values = numbers
    return _from_numbers(values, shape, dtype, device or C.default_device())


def _from_arrays(values: list[Any], shape: list[int], dtype: DType | None, device: Place) -> Array:
    if not shape:
        raise TypeError(f"cannot make an array of {type(values[0]).__name__}")
    device = device or next(iter([x.device for x in values if type(x) is Array]), None)
    stacked = C.stack([asarray(value, dtype=dtype, device=device) for value in values], 0)
    return C.reshape(stacked, (*shape, *stacked.shape[1:]), None)


def asarray(
    obj: Any, /, *, dtype: DType | None = None, device: Place = None, copy: bool | None = None
) -> Array:
    """An array of a scalar, nested sequences, a buffer, or another library's array.

    Host data, NumPy's too, goes to the default device unless `copy` is False. Other arrays stay
    where they are. Memory is shared where it can be, unless `copy` is True.
    """
    if dtype is not None:
        dtype = _dtypes.checked(dtype)
    if type(obj) is Array or type(obj) in WRAPPERS:
        return converted(checked(obj), dtype, device, copy)
    if not isinstance(obj, _SEQUENCES):
        foreign = _exchange.from_foreign(obj, dtype, device, copy)
        if foreign is not None:
            return foreign
    if copy is False:
        raise ValueError(f"copy=False, but a {type(obj).__name__} has no memory to share")
    return _from_nested(obj, dtype, device)


def to_bytes(x: Array) -> bytearray:
    data = bytearray(x.nbytes)
    C.to_host((ctypes.c_char * len(data)).from_buffer(data), len(data), x, None)
    return data


def to_lists(x: Array) -> Any:
    dtype = x.dtype
    if dtype._kind >= FLOAT:
        dtype = _dtypes.float64 if dtype._kind == FLOAT else _dtypes.complex128
    data = to_bytes(converted(x.to_device(_devices.cpu), dtype, None, None))
    part: Any = FORMATS[dtype][-1]
    values: list[Any] = memoryview(data).cast(part).tolist()
    if dtype._kind == COMPLEX:
        values = list(map(complex, values[::2], values[1::2]))

    def nest(flat: list[Any], shape: Sequence[int]) -> Any:
        if len(shape) <= 1:
            return flat if shape else flat[0]
        step = len(flat) // max(shape[0], 1)
        return [nest(flat[i * step : (i + 1) * step], shape[1:]) for i in range(shape[0])]

    return nest(values, x.shape)


def to_text(x: Array) -> str:
    return str(C.to_text(x)).rstrip("\n")


def to_pickle(x: Array) -> tuple[Any, ...]:
    """An array on the sender's default device arrives on the receiver's."""
    device = None if x.device == C.default_device() else x.device
    return restore, (to_bytes(x), x.shape, x.dtype, device, x.names)


# Pickles hold this function's name and arguments, so neither may change.
def restore(
    data: bytearray, shape: tuple[int, ...], dtype: DType, device: Place, names: Sequence[Any]
) -> Array:
    return C.rename(C.from_host(bytes(data), len(data), shape, dtype, None, device), names)
