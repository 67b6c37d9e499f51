"""Memory shared with other libraries: DLPack, the CUDA array interface and Python's buffers."""

from __future__ import annotations

import array
import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_ssize_t, c_void_p, py_object
from functools import partial
from typing import Any

from . import _devices, _dtypes, _host
from ._array import Array, Place, wrap
from ._binding import C, integer, integers
from ._devices import Device
from ._dtypes import DType
from ._library import library
from ._ownership import Handle, finalizer, hand_over, python_function

_DL_CPU, _DL_CUDA, _DL_CUDA_MANAGED = 1, 2, 13
_DL_GPUS = _DL_CUDA, _DL_CUDA_MANAGED
_DEFAULT_STREAM = 1
# A capsule keeps the address of its name, so these are never freed.
_FRESH = {True: b"dltensor_versioned", False: b"dltensor"}
_USED = {versioned: b"used_" + name for versioned, name in _FRESH.items()}


class _Buffer(ctypes.Structure):
    """Py_buffer, of which only the address is read."""

    _fields_ = (("address", c_void_p), ("rest", c_ssize_t * 12))


_new_capsule = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_capsule_is = python_function("PyCapsule_IsValid", c_int, py_object, c_char_p)
_capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
_fill_capsule = python_function("PyCapsule_SetPointer", c_int, py_object, c_void_p)
_rename_capsule = python_function("PyCapsule_SetName", c_int, py_object, c_char_p)
_get_buffer = python_function("PyObject_GetBuffer", c_int, py_object, POINTER(_Buffer), c_int)
_release_buffer = python_function("PyBuffer_Release", None, POINTER(_Buffer))
_keep = python_function("Py_IncRef", None, py_object)

_keep((*_FRESH.values(), *_USED.values()))
library.cv_python_use_capsules(_capsule_is, _capsule_pointer)
library.cv_python_use_objects(
    ctypes.pythonapi.Py_IsInitialized,
    ctypes.pythonapi.PyGILState_Ensure,
    ctypes.pythonapi.PyGILState_Release,
    ctypes.pythonapi.Py_DecRef,
)

# ---- DLPack ----


def dlpack_device(device: Device) -> tuple[int, int]:
    return (_DL_CPU, 0) if device == _devices.cpu else (_DL_CUDA, device._number)


def to_capsule(
    x: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    if dl_device is not None and tuple(dl_device) != dlpack_device(x.device):
        kind, number = dl_device
        if copy is False or kind not in (_DL_CPU, _DL_CUDA):
            raise BufferError(f"an array on {x.device} cannot be lent to device {dl_device}")
        x, copy = x.to_device("cpu" if kind == _DL_CPU else f"cuda:{number}"), True
    versioned = max_version is not None and max_version[0] >= 1
    if not (versioned or copy) and C.is_read_only(x):
        raise BufferError("the array is read-only, which only DLPack 1.0 and later can say")
    unordered = stream is None or integer(stream, -1, 2**64) <= _DEFAULT_STREAM
    tensor = c_void_p()
    export = library.cv_to_dlpack if versioned else library.cv_to_dlpack_unversioned
    # A capsule cannot hold NULL. While it has this name, nothing reads its pointer.
    capsule = _new_capsule(1, _USED[versioned], library.cv_python_destroy_capsule)
    hand_over(
        partial(export, byref(tensor), x, int(bool(copy)), None if unordered else c_void_p(stream)),
        partial(_fill_capsule, capsule, tensor),
        partial(_rename_capsule, capsule, _FRESH[versioned]),
    )
    return capsule


def _from_capsule(capsule: Any) -> Array:
    versioned = bool(_capsule_is(capsule, _FRESH[True]))
    if not _capsule_is(capsule, _FRESH[versioned]):
        raise BufferError("__dlpack__ gave no DLPack capsule, or one that has been used")
    handle, tensor = Handle(), c_void_p(_capsule_pointer(capsule, _FRESH[versioned]))
    take = library.cv_from_dlpack if versioned else library.cv_from_dlpack_unversioned
    mark_used = partial(_rename_capsule, capsule, _USED[versioned])
    try:
        hand_over(partial(take, byref(handle), tensor), mark_used)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise BufferError(*error.args) from None
    return wrap(handle)


def _is_on_gpu(x: Any) -> bool:
    return hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] in _DL_GPUS


def from_dlpack(x: Any, /, *, device: Place = None, copy: bool | None = None) -> Array:
    """An array over the memory of any object that has `__dlpack__`."""
    if type(x) is not Array:
        stream = _DEFAULT_STREAM if _is_on_gpu(x) else None
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # a producer from before DLPack 1.0
            capsule = x.__dlpack__(stream=stream)
        x = _from_capsule(capsule)
    return _host.converted(x, None, device, copy)


def to_numpy(x: Array, dtype: Any, copy: bool | None) -> Any:
    """A view on the CPU, and a copy from a GPU. bfloat16, which NumPy lacks, becomes float32."""
    import numpy

    widened = _dtypes.float32 if x.dtype is _dtypes.bfloat16 else None
    values = numpy.from_dlpack(_host.converted(x, widened, _devices.cpu, copy))
    if dtype is None or values.dtype == dtype:
        return values
    if copy is False:
        raise ValueError("copy=False, but another type needs a copy")
    return values.astype(dtype)


# ---- The CUDA array interface ----

_TYPE_STRINGS = {
    dtype: f"{'<' if dtype.itemsize > 1 else '|'}{'buifc'[dtype._kind]}{dtype.itemsize}"
    for dtype in _dtypes.DTYPES
    if dtype is not _dtypes.bfloat16
}


def cuda_interface(x: Array) -> dict[str, Any]:
    if x.device == _devices.cpu or x.dtype not in _TYPE_STRINGS:
        raise AttributeError(f"{x.dtype.name} on {x.device} has no __cuda_array_interface__")
    # A consumer never says when it is done, but it keeps x alive. So the loan lasts as long as x.
    x._loan = capsule = x.__dlpack__(max_version=(1, 0))
    tensor = _Tensor.from_address(_capsule_pointer(capsule, _FRESH[True]))
    return {
        "version": 3,
        "shape": x.shape,
        "typestr": _TYPE_STRINGS[x.dtype],
        "data": (tensor.data or 0, bool(tensor.flags & 1)),
        "strides": None if C.is_contiguous(x, None) else x.strides,
        "stream": _DEFAULT_STREAM,
    }


class _Tensor(ctypes.Structure):
    """The start of DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context", c_void_p),
        ("deleter", c_void_p),
        ("flags", ctypes.c_uint64),
        ("data", c_void_p),
    )


def _wrap(owner: Any, address: int, shape: Any, strides: Any, dtype: DType, on: Device) -> Array:
    """Over memory that `owner` keeps alive. The strides count bytes."""
    steps = None if strides is None else integers([step // dtype.itemsize for step in strides])
    handle = Handle()
    layout = integers(shape), ctypes.c_int64(len(shape)), steps, dtype._number, on._number
    reference = py_object(owner)
    deleter = library.cv_python_release_object, reference
    hand_over(
        partial(library.cv_wrap, byref(handle), c_void_p(address), *layout, *deleter),
        partial(_keep, reference),
    )
    return wrap(handle)


def _is_aligned(address: int, strides: Any, dtype: DType) -> bool:
    return not any([number % dtype.itemsize for number in (address, *(strides or ()))])


class _GpuOwner(ctypes.c_int32):
    """A GPU's number. Once `memory` is let go any stream may reuse it, so this waits first."""

    memory: Any
    __del__ = finalizer("cv_sync")


def _from_cuda_interface(obj: Any, device: Place) -> Array:
    interface = obj.__cuda_array_interface__
    dtype = {text: it for it, text in _TYPE_STRINGS.items()}.get(interface["typestr"])
    if dtype is None or interface.get("mask") is not None:
        raise TypeError(f"cannot take a masked array, or the type {interface['typestr']}")
    (address, read_only), strides = interface["data"], interface.get("strides")
    if strides is not None and len(strides) != len(interface["shape"]):
        raise ValueError(f"the strides {strides} do not go with the shape {interface['shape']}")
    if not _is_aligned(address, strides, dtype):
        raise ValueError(f"the address and the strides must be multiples of {dtype.itemsize}")
    # The interface does not name the GPU.
    numbers = _devices.number_of(device), C.default_device()._number, 0
    gpu = _devices.numbered(next(iter([number for number in numbers if number >= 0])))
    if (stream := interface.get("stream") or 0) > _DEFAULT_STREAM:
        C.stream_wait(gpu, c_void_p(stream))
    owner = _GpuOwner(gpu._number)
    owner.memory = obj
    x = _wrap(owner, address, tuple(interface["shape"]), strides, dtype, gpu)
    if read_only:
        C.make_read_only(x)
    return x


# ---- Buffers ----

_FULL_READ_ONLY = 0x11C
_FOREIGN_ORDER = (">", "!") if sys.byteorder == "little" else ("<",)
_KINDS = {
    **dict.fromkeys("bhilqn", _dtypes.SIGNED),
    **dict.fromkeys("BHILQNc", _dtypes.UNSIGNED),
    **dict.fromkeys("efd", _dtypes.FLOAT),
    **dict.fromkeys(("Zf", "Zd"), _dtypes.COMPLEX),
    "?": _dtypes.BOOL,
}


def _buffer_dtype(view: memoryview) -> DType:
    kind = _KINDS.get(view.format.lstrip("@=<>!"))
    for dtype in _TYPE_STRINGS:
        if (dtype._kind, dtype.itemsize) == (kind, view.itemsize) and not view.suboffsets:
            return dtype
    raise TypeError(f"no type matches a buffer of the format {view.format!r}")


def _native_bytes(view: memoryview, dtype: DType) -> bytes:
    if not view.format.startswith(_FOREIGN_ORDER):
        return view.tobytes()
    part_size = dtype.itemsize // (2 if dtype._kind == _dtypes.COMPLEX else 1)
    parts = array.array({1: "B", 2: "H", 4: "I", 8: "Q"}[part_size], view.tobytes())
    parts.byteswap()
    return parts.tobytes()


def _from_buffer(view: memoryview, dtype: DType, copy: bool | None) -> Array:
    buffer = _Buffer()
    hand_over(partial(_get_buffer, view, buffer, _FULL_READ_ONLY), partial(_release_buffer, buffer))
    address = buffer.address or 0
    if view.format.startswith(_FOREIGN_ORDER) or not _is_aligned(address, view.strides, dtype):
        if copy is False:
            raise ValueError("copy=False, but a byte-swapped or unaligned buffer needs a copy")
        data = _native_bytes(view, dtype)
        return C.from_host(data, len(data), view.shape, dtype, None, _devices.cpu)
    x = _wrap(view, address, view.shape, view.strides, dtype, _devices.cpu)
    if view.readonly:
        C.make_read_only(x)
    return x


def _buffer_of(obj: Any) -> tuple[memoryview, DType] | None:
    try:
        view = memoryview(obj)
    except (TypeError, BufferError):
        return None
    except ValueError as error:  # a NumPy type that buffers have no format for
        if str(getattr(obj, "dtype", None)) == "bfloat16":
            return memoryview(obj.view("uint16")), _dtypes.bfloat16
        raise TypeError(f"cannot make an array of this {type(obj).__name__}: {error}") from None
    return view, _buffer_dtype(view)


def from_foreign(obj: Any, dtype: DType | None, device: Place, copy: bool | None) -> Array | None:
    """As asarray(), for an object that shows its memory. Otherwise None."""
    buffer = None if _is_on_gpu(obj) else _buffer_of(obj)
    if buffer is None:
        if hasattr(obj, "__dlpack__"):
            return _host.converted(from_dlpack(obj), dtype, device, copy)
        if hasattr(obj, "__cuda_array_interface__"):
            return _host.converted(_from_cuda_interface(obj, device), dtype, device, copy)
        if not hasattr(obj, "__array__") or (buffer := _buffer_of(obj.__array__())) is None:
            return None
    if device is None and copy is not False:
        device = C.default_device()
    # A NumPy scalar's buffer is read-only, which nobody expects of the array made from it.
    if copy is None and buffer[0].readonly and not buffer[0].ndim:
        copy = True
    return _host.converted(_from_buffer(*buffer, copy), dtype, device, copy)
