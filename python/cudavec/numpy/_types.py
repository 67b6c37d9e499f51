"""Types, constants and settings. Those that never meet an array's values are NumPy's own."""

from __future__ import annotations

from typing import Any

import numpy

from .._array import Array
from ._core import OURS, given, host, scalar, type_of

_SHARED = """
dtype finfo iinfo issubdtype promote_types generic number integer signedinteger unsignedinteger
inexact floating complexfloating pi e euler_gamma inf nan newaxis s_ index_exp ndindex exceptions
set_printoptions get_printoptions printoptions geterr broadcast_shapes
""".split()
_NUMBER_TYPES = """
bool bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64
complex128 int_ intc intp uint uintp half single double csingle cdouble
""".split()
_PRINTERS = "array2string array_repr array_str format_float_positional format_float_scientific"
__all__ = [
    "can_cast", "errstate", "iscomplexobj", "isrealobj", "isscalar", "iterable", "result_type",
    "seterr",
]  # fmt: skip


class _NumberType(type):
    """Stands for one of NumPy's scalar types, whose call would take an array to the host."""

    dtype: Any

    def __call__(cls, x: Any = 0) -> Any:
        if type(x) in (*OURS, Array) or isinstance(x, (list, tuple)):
            return given(x).astype(cls.dtype)
        return cls.dtype.type(x)

    def __instancecheck__(cls, x: Any) -> bool:
        return isinstance(x, cls.dtype.type)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.dtype.type or other is cls.dtype

    def __hash__(cls) -> int:
        return hash(cls.dtype.type)

    def __repr__(cls) -> str:
        return repr(cls.dtype.type)


def _printer(name: str) -> Any:
    return lambda x, *arguments, **options: getattr(numpy, name)(host(x), *arguments, **options)


def defined() -> dict[str, Any]:
    """The names that are made from the lists above."""
    namespace = {name: getattr(numpy, name) for name in _SHARED}
    namespace.update({name: _printer(name) for name in _PRINTERS.split()})
    for name in _NUMBER_TYPES:
        dtype = numpy.dtype(getattr(numpy, name))
        details = {"dtype": dtype, "__module__": "cudavec.numpy"}
        namespace[name] = namespace.get(dtype.name) or _NumberType(dtype.name, (), details)
    return namespace


def _described(x: Any) -> Any:
    return type_of(x) if type(x) in (*OURS, Array) else x


def result_type(*arrays_and_dtypes: Any) -> Any:
    return numpy.result_type(*map(_described, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: str = "safe") -> Any:
    return numpy.can_cast(_described(from_), to, casting)


def isscalar(element: Any) -> Any:
    return type(element) is scalar or numpy.isscalar(element)


def iterable(y: Any) -> Any:
    return y.ndim > 0 if type(y) in OURS else numpy.iterable(y)


def iscomplexobj(x: Any) -> Any:
    return result_type(type_of(x)).kind == "c"


def isrealobj(x: Any) -> Any:
    return not iscomplexobj(x)


def _silent(modes: dict[str, Any]) -> dict[str, Any]:
    for name, mode in modes.items():
        if mode not in (None, "ignore", "warn"):
            raise NotImplementedError(
                f"{name}={mode!r}: a device reports no floating-point errors; test with isfinite"
            )
    return modes


def errstate(**modes: Any) -> Any:
    """It governs only numbers on the host, since a device gives no such warnings."""
    return numpy.errstate(**_silent(modes))


def seterr(all: str | None = None, **modes: Any) -> Any:
    return numpy.seterr(**_silent({"all": all, **modes}))
