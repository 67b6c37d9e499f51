"""The array object, and the short path that operators and element-wise functions take to C."""

from __future__ import annotations

import ctypes
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_void_p
from functools import partial
from numbers import Number
from types import ModuleType
from typing import Any, TypeAlias

from . import _devices, _dtypes
from ._devices import Device
from ._dtypes import DType
from ._library import call, library, retry
from ._ownership import Handle, hand_over

Scalar: TypeAlias = bool | int | float | complex
API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# Types whose instances stand for one array, each with the way to it and the way back.
WRAPPERS: dict[type, tuple[Callable[[Any], Array], Callable[[Array], Any]]] = {}

_new = object.__new__
_shape, _strides, _numel = library["cv_shape"], library["cv_strides"], library["cv_numel"]
_shape.restype = _strides.restype = ctypes.POINTER(ctypes.c_int64)
_numel.restype = ctypes.c_int64
_ndim, _dtype_of, _assign_move = library.cv_ndim, library.cv_dtype_of, library.cv_assign_move


def wrap(handle: Handle) -> Array:
    x = _new(Array)
    x._as_parameter_ = handle
    return x


def checked(x: Any) -> Array:
    if type(x) is Array:
        return x
    if type(x) not in WRAPPERS:
        raise TypeError(f"expected a cudavec array, not {type(x).__name__}; see cudavec.asarray")
    return WRAPPERS[type(x)][0](x)


def like(model: Any, x: Array) -> Any:
    """x in the type of `model`, if that stands for an array."""
    return WRAPPERS[type(model)][1](x) if type(model) in WRAPPERS else x


# ---- Host scalars ----

# Handles of recent ints and floats, since a loop meets the same few. 0.0 equals -0.0, so neither
# is kept.
_KEPT_SCALARS = 256
_ints: dict[int, Array] = {}
_floats: dict[float, Array] = {}


def _scalar(function: Callable[..., int], *parts: Any) -> Array:
    handle = Handle()
    call(function, byref(handle), *parts)
    return wrap(handle)


def _kept(known: dict[Any, Array], value: float, x: Array) -> Array:
    if len(known) >= _KEPT_SCALARS:
        known.clear()
    known[value] = x
    return x


def python_scalar(value: Any) -> Scalar | None:
    """The value of a Python or NumPy scalar, and None for anything else."""
    numpy_scalar: Any = getattr(sys.modules.get("numpy"), "generic", ())
    if isinstance(value, numpy_scalar):
        value = value.item()
    return value if isinstance(value, (int, float, complex)) else None


def operand(value: Any, beside: Any = None) -> Array:
    """An array itself, or a scalar as a weakly typed one. `beside` is another operand or a type."""
    if type(value) is Array:
        return value
    if type(value) in WRAPPERS:
        return checked(value)
    number = python_scalar(value)
    if isinstance(number, bool):
        return _scalar(library.cv_scalar_bool, int(number))
    if isinstance(number, int):
        if -(2**63) <= number < 2**63:
            return _kept(_ints, number, _scalar(library.cv_scalar_int, ctypes.c_int64(number)))
        if 0 <= number < 2**64:
            return _scalar(library.cv_scalar_uint, ctypes.c_uint64(number))
        dtype = beside.dtype if type(beside) is Array else beside
        if type(dtype) is not DType or dtype._kind < _dtypes.FLOAT:
            raise OverflowError(f"{number} does not fit in 64 bits")
        number = float(number)
    if isinstance(number, float):
        x = _scalar(library.cv_scalar_float, ctypes.c_double(number))
        return _kept(_floats, number, x) if number else x
    if number is None:
        return checked(value)
    parts = ctypes.c_double(number.real), ctypes.c_double(number.imag)
    return _scalar(library.cv_scalar_complex, *parts)


def _quick_operand(value: Any, beside: Any) -> Array:
    kind = type(value)
    x = _floats.get(value) if kind is float else _ints.get(value) if kind is int else None
    return operand(value, beside) if x is None else x


# ---- Element-wise operations. A small one is all overhead, so these repeat wrap() in line. ----


def unary(name: str) -> Callable[[Array | Scalar], Array]:
    function = library[f"cv_{name}"]

    def apply(x: Any, /) -> Array:
        if type(x) is not Array:
            x = operand(x)
        result = _new(Array)
        result._as_parameter_ = handle = Handle()
        if status := function(byref(handle), x._as_parameter_):
            retry(status, function, byref(handle), x)
        return result

    return apply


def binary(name: str) -> Callable[[Array | Scalar, Array | Scalar], Array]:
    function = library[f"cv_{name}"]

    def apply(x1: Any, x2: Any, /) -> Array:
        if type(x1) is not Array:
            x1 = _quick_operand(x1, x2)
        if type(x2) is not Array:
            x2 = _quick_operand(x2, x1)
        result = _new(Array)
        result._as_parameter_ = handle = Handle()
        if status := function(byref(handle), x1._as_parameter_, x2._as_parameter_):
            retry(status, function, byref(handle), x1, x2)
        return result

    return apply


Operator: TypeAlias = "Callable[[Array, Array | Scalar], Array]"


def _compare_foreign(name: str, x: Array, other: Any) -> Any:
    """For == and !=, where Python would answer by identity, though `other` holds numbers."""
    numeric = isinstance(other, (Sequence, Number)) or hasattr(other, "__dlpack__")
    if not numeric or isinstance(other, (str, bytes)):
        return NotImplemented
    answer = getattr(other, f"__{name}__")(x)
    if answer is NotImplemented:
        kind = type(other).__name__
        message = f"cannot compare a cudavec array with {kind}; see cudavec.asarray"
        raise TypeError(message) from None
    return answer


def _operator(name: str, reflected: bool = False) -> Operator:
    function = library[f"cv_{name}"]

    def apply(self: Array, other: Any, /) -> Any:
        if type(other) is not Array:
            try:
                other = _quick_operand(other, self)
            except TypeError:
                # Left to a NumPy array, the work would move to the CPU without a word.
                if hasattr(other, "__array_interface__"):
                    raise
                return (
                    _compare_foreign(name, self, other) if name in ("eq", "ne") else NotImplemented
                )
        if reflected:
            self, other = other, self
        result = _new(Array)
        result._as_parameter_ = handle = Handle()
        if status := function(byref(handle), self._as_parameter_, other._as_parameter_):
            retry(status, function, byref(handle), self, other)
        return result

    return apply


def move_into(x: Array, result: Array) -> None:
    """Writes a result that nothing else holds, and leaves it unusable."""
    target, source = x._as_parameter_, result._as_parameter_
    hand_over(partial(_assign_move, target, source), partial(setattr, source, "value", None))


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """The plain, the reflected and the in-place form."""
    plain = _operator(name)

    def in_place(self: Array, other: Any, /) -> Any:
        result = plain(self, other)
        if result is NotImplemented:
            return result
        given, wanted = _dtype_of(result._as_parameter_), _dtype_of(self._as_parameter_)
        if given != wanted and not library.cv_can_cast(given, wanted) & 1:
            raise TypeError(f"cannot put a {result.dtype.name} result into {self.dtype.name}")
        if type(other) is Array and result.shape != self.shape:
            raise ValueError(f"cannot put a result of shape {result.shape} into {self.shape}")
        move_into(self, result)
        return self

    return plain, _operator(name, reflected=True), in_place


class Array:
    """A view of memory on one device. Make one with `asarray`, `zeros` and the like."""

    __module__ = "cudavec"
    # By the name _as_parameter_, ctypes passes an array to the C interface as its cv_array *.
    __slots__ = ("__weakref__", "_as_parameter_", "_loan")
    _as_parameter_: Handle
    _loan: object
    # NumPy's scalars then leave `scalar * x` to this class.
    __array_priority__ = 100

    def __new__(cls, *arguments: Any, **options: Any) -> Array:
        raise TypeError("make arrays with cudavec.asarray, cudavec.zeros and the like")

    @property
    def dtype(self) -> DType:
        return _dtypes.DTYPES[_dtype_of(self._as_parameter_)]

    @property
    def device(self) -> Device:
        return _devices.numbered(library.cv_device_of(self._as_parameter_))

    @property
    def ndim(self) -> int:
        return int(_ndim(self._as_parameter_))

    @property
    def shape(self) -> tuple[int, ...]:
        handle = self._as_parameter_
        return tuple(_shape(handle)[: _ndim(handle)])

    @property
    def size(self) -> int:
        return int(_numel(self._as_parameter_))

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes, as in NumPy."""
        size = self.dtype.itemsize
        return tuple(stride * size for stride in _strides(self._as_parameter_)[: self.ndim])

    @property
    def names(self) -> tuple[str | None, ...]:
        """The names of the axes; see `rename`."""
        return tuple(_binding.C.axis_name(self, axis) for axis in range(self.ndim))

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return _binding.C.permute(self, list(reversed(range(self.ndim))))

    @property
    def mT(self) -> Array:
        """A view with the last two axes exchanged."""
        if self.ndim < 2:
            raise ValueError(f"a matrix transpose needs 2 axes, and the shape is {self.shape}")
        return _binding.C.transpose(self, -2, -1)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"api_version {api_version!r} is not among {', '.join(API_VERSIONS)}")
        return sys.modules["cudavec"]

    def to_device(self, device: Device | str, /, *, stream: int | None = None) -> Array:
        """The array itself if it is there already, else a copy, for which `stream` will wait."""
        number = _devices.number_of(device)
        moved = self if number == self.device._number else _binding.C.to_device(self, device)
        if stream is not None:
            _binding.C.stream_signal(device, c_void_p(_binding.integer(stream, 0, 2**64)))
        return moved

    def copy(self) -> Array:
        """An independent copy, in row-major order."""
        return self.__copy__()

    def __getitem__(self, key: Any, /) -> Array:
        return _indexing.read(self, key)

    def __setitem__(self, key: Any, value: Array | Scalar, /) -> None:
        _indexing.write(self, key, value)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    # ---- Values on the host ----

    def item(self) -> Scalar:
        """The value of an array of one element."""
        name = ("bool", "uint", "int", "float", "complex")[self.dtype._kind]
        value = getattr(_binding.C, f"item_{name}")(self)
        return complex(*value) if name == "complex" else value

    def tolist(self) -> Any:
        """Nested lists of the values, or for a 0-d array its value."""
        return _host.to_lists(self)

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())  # type: ignore[arg-type]  # complex raises TypeError

    def __float__(self) -> float:
        return float(self.item())  # type: ignore[arg-type]

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim or not _dtypes.isdtype(self.dtype, "integral"):
            raise TypeError("only a 0-d array of integers can serve as an integer")
        return operator.index(int(self))

    def __repr__(self) -> str:
        return _host.to_text(self)

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _host.to_pickle(self)

    def __copy__(self) -> Array:
        return _binding.C.clone(self, None)

    def __deepcopy__(self, memo: Any) -> Array:
        return self.__copy__()

    # ---- Other libraries ----

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return _exchange.to_numpy(self, dtype, copy)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _exchange.to_capsule(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exchange.dlpack_device(self.device)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _exchange.cuda_interface(self)

    # ---- Operators ----

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("sub")
    __mul__, __rmul__, __imul__ = _operators("mul")
    __truediv__, __rtruediv__, __itruediv__ = _operators("div")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = map(_operator, ("eq", "ne"))  # type: ignore[assignment]
    __neg__, __pos__, __abs__, __invert__ = map(unary, ("neg", "positive", "abs", "bitwise_not"))


Operand: TypeAlias = Array | Scalar
Shape: TypeAlias = int | tuple[int, ...]
Axis: TypeAlias = int | str
Axes: TypeAlias = int | str | tuple[int | str, ...] | None
Place: TypeAlias = Device | str | None

# These build on this module, and the methods above on them.
from . import _binding, _exchange, _host, _indexing  # noqa: E402
