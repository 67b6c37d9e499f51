"""The types of elements."""

from __future__ import annotations

from typing import Any

from ._library import library, text_of

BOOL, UNSIGNED, SIGNED, FLOAT, COMPLEX = range(5)
KINDS = {
    "bool": (BOOL,),
    "signed integer": (SIGNED,),
    "unsigned integer": (UNSIGNED,),
    "integral": (SIGNED, UNSIGNED),
    "real floating": (FLOAT,),
    "complex floating": (COMPLEX,),
    "numeric": (SIGNED, UNSIGNED, FLOAT, COMPLEX),
}


class DType:
    """A type of element. There is one object for each, such as `cudavec.float32`."""

    __module__ = "cudavec"
    __slots__ = ("_kind", "_number", "itemsize", "name")

    def __init__(self, number: int) -> None:
        self._number = number
        self._kind: int = library.cv_dtype_kind(number)
        self.name = text_of("cv_dtype_name", number) or ""
        self.itemsize: int = library.cv_dtype_size(number)

    @property
    def kind(self) -> str:
        """NumPy's letter: "b" for bool, "u" or "i" for integers, "f" for floats, or "c"."""
        return "buifc"[self._kind]

    def __repr__(self) -> str:
        return f"cudavec.{self.name}"

    def __reduce__(self) -> str:
        return self.name


DTYPES = tuple(map(DType, range(15)))
bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64 = DTYPES[:9]
float16, bfloat16, float32, float64, complex64, complex128 = DTYPES[9:]

# The format characters of the struct module and of buffers.
FORMATS = dict(zip(DTYPES, [*"?bhiqBHIQe", "", "f", "d", "Zf", "Zd"], strict=True))


# Not in the standard, but code that was written for NumPy has them.
_PYTHON_TYPES = {bool: bool_, int: int64, float: float64, complex: complex128}


def checked(dtype: Any) -> DType:
    if type(dtype) is DType:
        return dtype
    if type(dtype) is type and dtype in _PYTHON_TYPES:
        return _PYTHON_TYPES[dtype]
    raise TypeError(f"expected a type such as cudavec.float32, not {dtype!r}")


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> bool:
    """Whether `dtype` is that type, of that kind (such as "integral"), or any in a tuple."""
    dtype = checked(dtype)
    if isinstance(kind, tuple):
        return sum(isdtype(dtype, each) for each in kind) > 0
    if not isinstance(kind, str):
        return dtype is checked(kind)
    if kind not in KINDS:
        raise ValueError(f"unknown kind {kind!r}; the kinds are {', '.join(map(repr, KINDS))}")
    return dtype._kind in KINDS[kind]
