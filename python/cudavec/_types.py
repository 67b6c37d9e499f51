"""Questions about types, and the standard's inspection interface."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _devices, _dtypes, _host
from ._array import Array, Operand, Place, checked, operand
from ._binding import C
from ._devices import Device
from ._dtypes import COMPLEX, FLOAT, SIGNED, UNSIGNED, DType

# The bits of the fraction, and the largest exponent.
_FORMATS = {
    _dtypes.float16: (10, 15),
    _dtypes.bfloat16: (7, 127),
    _dtypes.float32: (23, 127),
    _dtypes.float64: (52, 1023),
}
_PARTS = {_dtypes.complex64: _dtypes.float32, _dtypes.complex128: _dtypes.float64}


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(value: DType | Array) -> DType:
    return value.dtype if isinstance(value, Array) else _dtypes.checked(value)


def finfo(type: DType | Array, /) -> FloatInfo:
    dtype = _dtype_of(type)
    if dtype._kind < FLOAT:
        raise ValueError(f"{dtype.name} is not a floating-point type")
    dtype = _PARTS.get(dtype, dtype)
    fraction, exponent = _FORMATS[dtype]
    eps = 2.0**-fraction
    largest = (2 - eps) * 2.0**exponent
    return FloatInfo(8 * dtype.itemsize, eps, largest, -largest, 2.0 ** (1 - exponent), dtype)


def iinfo(type: DType | Array, /) -> IntegerInfo:
    dtype = _dtype_of(type)
    if dtype._kind not in (SIGNED, UNSIGNED):
        raise ValueError(f"{dtype.name} is not an integer type")
    bits = 8 * dtype.itemsize
    smallest = -(1 << bits - 1) if dtype._kind == SIGNED else 0
    return IntegerInfo(bits, smallest + (1 << bits) - 1, smallest, dtype)


def astype(x: Array, dtype: DType, /, *, copy: bool = True, device: Place = None) -> Array:
    """Floats become integers by truncation: NaN gives 0, and what is too large the nearest end."""
    dtype = _dtypes.checked(dtype)
    if checked(x).dtype._kind == COMPLEX and _dtypes.BOOL < dtype._kind < COMPLEX:
        raise TypeError(f"cannot cast {x.dtype.name} to {dtype.name}; choose real, imag or abs")
    return _host.converted(x, dtype, device, True if copy else None)


def _named(value: Any) -> Any:
    """xarray passes some types by their names."""
    named = [it for it in _dtypes.DTYPES if isinstance(value, str) and it.name == value]
    return named[0] if named else value


def result_type(*arrays_and_dtypes: Operand | DType) -> DType:
    given = list(map(_named, arrays_and_dtypes))
    typed = [_dtype_of(it) for it in given if isinstance(it, (Array, DType))]
    if not typed:
        raise ValueError("result_type needs an array or a type")
    scalars = [operand(it, typed[0]) for it in given if not isinstance(it, (Array, DType))]
    return C.result_type([*(C.empty(0, dtype, None, _devices.cpu) for dtype in typed), *scalars])


def can_cast(from_: DType | Array, to: DType, /) -> bool:
    """Whether the standard promotes one to the other, which it never does between kinds."""
    source, target = _dtype_of(from_), _dtypes.checked(to)
    families = {(0, 1, 1, 2, 2)[dtype._kind] for dtype in (source, target)}
    try:
        return len(families) == 1 and C.promote_types(source, target) is target
    except TypeError:  # uint64 with a signed type
        return False


class Info:
    """What `__array_namespace_info__()` gives."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        return C.default_device()

    def devices(self) -> tuple[Device, ...]:
        return (*map(_devices.numbered, range(C.gpu_count())), _devices.cpu)

    def default_dtypes(self, *, device: Place = None) -> dict[str, DType]:
        _devices.number_of(device)
        return {
            "real floating": _host.default_of(FLOAT),
            "complex floating": _host.default_of(COMPLEX),
            "integral": _dtypes.int64,
            "indexing": _dtypes.int64,
        }

    def dtypes(
        self, *, device: Place = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """Those of the standard, which has no 16-bit floats."""
        _devices.number_of(device)
        return {
            dtype.name: dtype
            for dtype in _dtypes.DTYPES
            if dtype not in (_dtypes.float16, _dtypes.bfloat16)
            and (kind is None or _dtypes.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    return Info()
