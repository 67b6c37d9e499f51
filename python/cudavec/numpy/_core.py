"""The array type, and the way from any operand to the library's arrays and back."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import _dtypes, _host
from .._array import WRAPPERS, Array, Place, _dtype_of, _ndim, operand
from .._binding import C
from .._dtypes import DType

_NUMPY_TYPES = [None if it is _dtypes.bfloat16 else numpy.dtype(it.name) for it in _dtypes.DTYPES]
_OWN_TYPES = {dtype: it for dtype, it in zip(_NUMPY_TYPES, _dtypes.DTYPES, strict=True) if dtype}
WEAK = (int, float, complex)
SEQUENCES = (list, tuple)
# Those of scipy.special that the library has.
_SPECIAL = {"erf": "erf", "erfc": "erfc", "expit": "sigmoid", "gammaln": "lgamma", "xlogy": "xlogy"}
_new = object.__new__


class ndarray:
    """An array on a device, with NumPy's meanings. `_methods.py` gives it most of its methods."""

    __module__ = "cudavec.numpy"
    __slots__ = ("__weakref__", "_array", "_part_of", "dtype")
    __hash__: Any = None
    __array_priority__ = 100
    _array: Array
    dtype: Any
    # For z.real and z.imag, which are copies: z and that name, so that a write reaches z too.
    _part_of: tuple[ndarray, str]

    def __new__(cls, shape: Any, dtype: Any = float) -> ndarray:
        return wrap(C.empty(shape_of(shape), own_type(dtype), None, None))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        view = C.reshape(self._array, shape_of(shape), None)
        if view.size and not C.shares_storage(view, self._array):
            raise AttributeError("the strides allow no view of that shape; use reshape()")
        self._array = view

    ndim = property(operator.attrgetter("_array.ndim"))
    size = property(operator.attrgetter("_array.size"))
    nbytes = property(operator.attrgetter("_array.nbytes"))
    strides = property(operator.attrgetter("_array.strides"))
    device = property(operator.attrgetter("_array.device"))
    _as_parameter_ = property(operator.attrgetter("_array._as_parameter_"))
    itemsize = property(operator.attrgetter("dtype.itemsize"))

    @property
    def flags(self) -> SimpleNamespace:
        x = self._array
        return SimpleNamespace(
            c_contiguous=C.is_contiguous(x, None),
            f_contiguous=C.is_contiguous(x.T, None),
            writeable=not C.is_read_only(x),
        )

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __sizeof__(self) -> int:
        """Dask counts a worker's memory by it."""
        return object.__sizeof__(self) + self._array.nbytes

    # ---- Values on the host ----

    def item(self, *position: Any) -> Any:
        if len(position) == 1 and not isinstance(position[0], tuple):
            return self.reshape(-1)[position[0]].item()
        return (self[position[0] if len(position) == 1 else position] if position else self)._item()

    def _item(self) -> Any:
        return self._array.item()

    def tolist(self) -> Any:
        return self._array.tolist()

    def tobytes(self, order: str = "C") -> bytes:
        return host(self).tobytes(order)

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth value of an array of {self.size} elements is ambiguous; "
                "use a.any() or a.all()"
            )
        return bool(self._array)

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeError(f"an array of shape {self.shape} is not one number")
        return self._item()

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        return self._array.__index__()

    def __repr__(self) -> str:
        return repr(host(self))

    def __str__(self) -> str:
        return str(host(self))

    def __format__(self, specification: str) -> str:
        return format(host(self), specification)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return restore, (self._array, type(self) is scalar)

    def __copy__(self) -> ndarray:
        return wrap(self._array.copy(), type(self))

    def __deepcopy__(self, memo: Any) -> ndarray:
        return self.__copy__()

    # ---- Other libraries ----

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self._array.__array__(dtype, True if type(self) is scalar else copy)

    def __dlpack__(self, /, **options: Any) -> Any:
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    __cuda_array_interface__ = property(operator.attrgetter("_array.__cuda_array_interface__"))

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **options: Any) -> Any:
        if any([defers_to(x) for x in (*operands, *options.get("out", ()))]):
            return NotImplemented
        name = function.__name__
        if getattr(numpy, name, None) is function:
            return getattr(_counterpart("numpy", name), method)(*operands, **options)
        if name not in _SPECIAL or method != "__call__" or options:
            raise _no_counterpart(f"the ufunc {name}")
        return value(getattr(C, _SPECIAL[name])(*map(floating, operands)))

    def __array_function__(self, function: Any, kinds: Any, arguments: Any, options: Any) -> Any:
        if not all([issubclass(kind, (ndarray, numpy.ndarray)) for kind in kinds]):
            return NotImplemented
        return _counterpart(function.__module__, function.__name__)(*arguments, **options)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __getitem__(self, key: Any) -> Any: ...
        def __setitem__(self, key: Any, value: Any) -> None: ...


class scalar(ndarray):
    """One value that cannot change. It stays on the device until the host needs it."""

    __module__ = "cudavec.numpy"
    __slots__ = ()

    # Through it, isinstance(x.sum(), float) and the like answer as for NumPy's scalar.
    __class__ = property(operator.attrgetter("dtype.type"))
    __iter__ = None  # type: ignore[assignment]

    def __hash__(self) -> int:
        return hash(self._item())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._item()) if digits is None else self.round(digits)

    def __trunc__(self) -> int:
        return int(self)

    def is_integer(self) -> bool:
        return float(self).is_integer()


OURS = (ndarray, scalar)


def _counterpart(module: str, name: str) -> Any:
    """Our function for one that NumPy, or a library built on its protocols, was asked for."""
    found: Any = sys.modules["cudavec.numpy"] if module.split(".")[0] == "numpy" else None
    for part in (*module.split(".")[1:], name):
        found = getattr(found, part, None)
    if found is None:
        raise _no_counterpart(f"{module}.{name}")
    return found


def _no_counterpart(what: str) -> TypeError:
    return TypeError(
        f"cudavec.numpy has no counterpart of {what}; to run it on the host, pass it "
        "numpy.asarray(x)"
    )


def missing(module: str) -> Callable[[str], Any]:
    """A module's `__getattr__`."""

    def refuse(name: str) -> Any:
        raise AttributeError(
            f"{module} has no {name!r}; to run NumPy's on the host, pass it numpy.asarray(x)"
        )

    return refuse


def defers_to(other: Any) -> bool:
    """Whether it is a container, such as Dask's or xarray's, that handles operators itself."""
    return hasattr(type(other), "__array_ufunc__") and not isinstance(
        other, (ndarray, numpy.ndarray)
    )


def own_type(dtype: Any) -> DType:
    """The library's type for anything that NumPy takes as one."""
    if type(dtype) is DType:
        dtype = dtype.name
    dtype = numpy.dtype(dtype)
    found = _OWN_TYPES.get(dtype) or _OWN_TYPES.get(dtype.newbyteorder("="))
    if found is None:
        raise TypeError(f"cudavec.numpy has no arrays of type {dtype}; keep those in NumPy")
    return found


def named(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """For messages, and for pickle, which finds a function by its name."""
    function.__name__ = function.__qualname__ = name
    return function


def layout_of(order: str | None, x: Array | None = None) -> str:
    """The library's word for one of NumPy's orders, where "A" and "K" follow x."""
    if order not in (None, "C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A' and 'K', not {order!r}")
    if order in ("A", "K") and x is not None:
        by_columns = not C.is_contiguous(x, None) and C.is_contiguous(x, "column_major")
        return "column_major" if by_columns else "row_major"
    return "column_major" if order == "F" else "row_major"


def wrap(x: Array, kind: type[ndarray] = ndarray) -> Any:
    """Typed as Any, since the operators are added at run time."""
    result = _new(kind)
    result._array, result.dtype = x, _NUMPY_TYPES[_dtype_of(x._as_parameter_)]
    if result.dtype is None:
        raise TypeError("NumPy has no bfloat16; cast the array to float32 first")
    return result


def value(x: Array) -> Any:
    """For a new result: with no axes it is a scalar."""
    return wrap(x, ndarray if _ndim(x._as_parameter_) else scalar)


# Pickles hold this function's name and arguments, so neither may change.
def restore(x: Array, is_scalar: bool) -> ndarray:
    return wrap(x, scalar if is_scalar else ndarray)


def host(x: Any) -> Any:
    """A copy as NumPy's own array or scalar. Anything but our arrays passes through."""
    if type(x) not in OURS:
        return x
    values = numpy.frombuffer(_host.to_bytes(x._array), x.dtype).reshape(x.shape)
    return values[()] if type(x) is scalar else values


def _holds_arrays(values: Any, depth: int = 0) -> bool:
    kinds = set(map(type, values))
    if not kinds.isdisjoint((*OURS, Array)):
        return True
    nested = depth < 64 and any([issubclass(kind, SEQUENCES) for kind in kinds])
    return nested and any([_holds_arrays(x, depth + 1) for x in values if isinstance(x, SEQUENCES)])


def _stacked(values: Any, dtype: Any, device: Place) -> Array:
    parts = [raw(x, dtype, device) for x in values]
    if len({x.shape for x in parts}) > 1:
        shapes = ", ".join(map(str, dict.fromkeys(x.shape for x in parts)))
        raise ValueError(f"the sequence is inhomogeneous: its items have the shapes {shapes}")
    return C.stack(common(*parts), 0)


def raw(x: Any, dtype: Any = None, device: Place = None) -> Array:
    """The library's array for any operand. Host data goes to `device`, or to the default one."""
    if type(x) in OURS:
        x = x._array
    elif isinstance(x, SEQUENCES) and _holds_arrays(x):
        return _stacked(x, dtype, device)
    elif type(x) is not Array:
        if not (hasattr(x, "__cuda_array_interface__") or type(x) is numpy.ndarray):
            if isinstance(x, numpy.ma.MaskedArray):
                raise TypeError("cudavec.numpy has no masked arrays; use x.filled(nan)")
            x = numpy.asarray(x, dtype and own_type(dtype).name)
            own = own_type(x.dtype)
            if not x.ndim:
                return C.full((), x.item(), own, None, device)
            # Memory that is shared does not fuse, and nobody else holds this.
            return _host.asarray(x, device=device, copy=True)
        if type(x) is numpy.ndarray:
            x = x.astype(own_type(dtype).name) if dtype and x.dtype.kind in "OSU" else x
            own_type(x.dtype)
        x = _host.asarray(x, device=device)
    return x if dtype is None else cast(x, own_type(dtype))


def cast(x: Array, dtype: DType) -> Array:
    return x if x.dtype is dtype else C.cast(x, dtype)


def given(x: Any, dtype: Any = None) -> Any:
    """Our array for any operand, which may be the operand itself."""
    return x if dtype is None and type(x) in OURS else wrap(raw(x, dtype))


def type_of(x: Any) -> Any:
    """What stands for an operand in NumPy's promotion: a Python number itself, else its type."""
    if type(x) in WEAK:
        return x
    return x.dtype if type(x) in OURS or isinstance(x, numpy.generic) else given(x).dtype


def common(*operands: Any) -> list[Array]:
    """In the type that they promote to."""
    arrays = [given(x) for x in operands]
    dtype = own_type(numpy.result_type(*{x.dtype for x in arrays})) if arrays else _dtypes.float64
    return [cast(x._array, dtype) for x in arrays]


def promoted(*operands: Any) -> list[Array]:
    """The same, where a Python number adapts to the arrays."""
    listed = [x if type(x) in WEAK else given(x) for x in operands]
    dtype = numpy.result_type(*map(type_of, listed))
    if all([type(x) in WEAK for x in listed]):
        return [raw(x, dtype) for x in listed]
    return [weak(x, dtype) if type(x) in WEAK else raw(x, dtype) for x in listed]


def weak(number: Any, dtype: Any) -> Array:
    return operand(dtype.type(number).item())


def floating(x: Any) -> Array:
    """With bool and integers as float64."""
    x = raw(x)
    return x if x.dtype.kind in "fc" else C.cast(x, _dtypes.float64)


def positions(x: Any) -> Array:
    """An operand that holds integers, which an empty list does too."""
    x = raw(x)
    if x.size and x.dtype.kind in "fc":
        raise TypeError(f"positions and counts are integers, not {x.dtype.name}")
    return cast(x, _dtypes.int64)


def shape_of(shape: Any) -> tuple[int, ...]:
    if isinstance(shape, (*SEQUENCES, range)) or getattr(shape, "ndim", 0) > 0:
        return tuple(map(operator.index, host(shape)))
    return (operator.index(shape),)


def one_axis(axis: Any, ndim: int) -> int:
    return normalize_axis_index(operator.index(axis), ndim)


def many_axes(axes: Any, ndim: int) -> tuple[int, ...]:
    return tuple(range(ndim)) if axes is None else normalize_axis_tuple(shape_of(axes), ndim)


def along(a: Any, axis: Any) -> tuple[Array, int]:
    """An operand and one of its axes, where None flattens it."""
    x = raw(a)
    if axis is None or not x.ndim:
        return C.reshape(x, -1, None), one_axis(axis or 0, 1)
    return x, one_axis(axis, x.ndim)


def at_axis(axis: int, key: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * axis, key)


def target_of(out: Any) -> Array:
    if type(out) is scalar:
        raise TypeError("a scalar cannot be written")
    if type(out) is not ndarray:
        raise TypeError(
            f"the result cannot be written into a {type(out).__module__}.{type(out).__name__}; "
            "make the destination with cudavec.numpy"
        )
    return out._array


def deliver(x: Array, out: Any) -> Any:
    """A new result, or `out` with that result in it."""
    if out is None:
        return value(x)
    target = target_of(out)
    if target.shape != x.shape:
        raise ValueError(f"out has the shape {target.shape}, and the result {x.shape}")
    C.assign(target, x)
    return out


WRAPPERS[ndarray] = operator.attrgetter("_array"), wrap
WRAPPERS[scalar] = operator.attrgetter("_array"), value
