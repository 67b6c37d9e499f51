"""Evaluation, devices, memory and counters."""

from __future__ import annotations

from collections.abc import Sequence

from ._array import Array, Place, Scalar, checked
from ._binding import C
from ._collector import collect, policy, watch
from ._devices import Device
from ._dtypes import DType
from ._library import SHORT_WAIT, library, retry

_eval = library.cv_python_eval


def eval(*arrays: Array) -> None:
    """Plans those arrays that are pending together, and queues their kernels. It does not wait."""
    if len(arrays) == 1 and type(arrays[0]) is Array:
        if answer := _eval(policy, arrays[0]._as_parameter_):
            if answer < 0:
                collect(-answer, arrays[0])
            else:
                retry(answer, lambda x: max(_eval(policy, x), 0), arrays[0])
    elif arrays:
        C.eval([checked(x) for x in arrays])
        watch(arrays[0])


def explain(*arrays: Array) -> str:
    """The kernels that `eval` would run, as text for people."""
    return C.explain([checked(x) for x in arrays])


def assign_all(destinations: Sequence[Array], sources: Sequence[Array | Scalar], /) -> None:
    """Writes each source to its destination, as if every source were read first."""
    if isinstance(destinations, Array) or isinstance(sources, Array):
        raise TypeError("assign_all takes two sequences of arrays, not an array")
    if len(destinations) != len(sources):
        raise ValueError(f"there are {len(destinations)} destinations but {len(sources)} sources")
    C.assign_all(destinations, sources)


def sync(device: Place = None) -> None:
    """Waits for the device. Of pending arrays, it evaluates only unused reductions and joins."""
    while not C.sync_for(device, SHORT_WAIT):
        pass


def is_pending(x: Array, /) -> bool:
    return C.is_pending(checked(x))


def shares_storage(x1: Array, x2: Array, /) -> bool:
    """Whether the two are views of one storage."""
    return C.shares_storage(checked(x1), checked(x2))


def pin_memory(x: Array, /) -> Array:
    """A CPU copy in page-locked memory, which a GPU reads and writes faster."""
    return C.pin_memory(x)


def set_fusion(enabled: bool, /) -> None:
    """With fusion off, each operation runs at once."""
    C.set_fusion(enabled)


def set_tf32(enabled: bool, /) -> None:
    """Lets float32 products and convolutions round their factors to 11 bits, for tensor cores."""
    C.set_tf32(enabled)


def tf32_enabled() -> bool:
    return C.tf32_enabled()


def fusion_enabled() -> bool:
    return C.fusion_enabled()


def default_device() -> Device:
    return C.default_device()


def set_default_device(device: Device | str, /) -> None:
    """For all threads."""
    C.set_default_device(device)


def gpu_count() -> int:
    return C.gpu_count()


def cpu_reason() -> str:
    """Why the first default device is the CPU, or "" when it is a GPU."""
    return C.cpu_reason()


def device_name(device: Place = None) -> str:
    return C.device_name(device)


def device_property(name: str, /, device: Place = None) -> int:
    """One of "total_memory", "free_memory", "processors" and "compute_capability"."""
    return C.device_property(device, name)


def dependency_path(name: str, /) -> str:
    """Opens a library such as "cudart", "nvrtc" or "cublas", and gives its file."""
    return C.dependency_path(name)


def memory_in_use(device: Place = None) -> int:
    return C.memory_in_use(device)


def memory_peak(device: Place = None) -> int:
    return C.memory_peak(device)


def reset_memory_peak(device: Place = None) -> None:
    C.reset_memory_peak(device)


def memory_limit(device: Place = None) -> int:
    return C.memory_limit(device)


def set_memory_limit(size: int, /, device: Place = None) -> None:
    """In bytes. 0 restores the default, the device's total memory."""
    C.set_memory_limit(device, size)


def trim_memory(device: Place = None) -> None:
    """Gives spare memory back to the driver or the system."""
    C.trim_memory(device)


def read_counter(name: str, /) -> int:
    """One of "launches", "copies", "compiles", "kernels", "allocations" and "bytes_written"."""
    return C.read_counter(name)


def default_dtype() -> DType:
    """What creation gives where no type is asked for and a float is meant."""
    dtype: DType = C.default_dtype()
    return dtype


def set_default_dtype(dtype: DType, /) -> None:
    C.set_default_dtype(dtype)


def get_rng_state() -> tuple[int, int]:
    """The random stream's seed and its next counter."""
    state: tuple[int, int] = C.get_rng_state()
    return state


def set_rng_state(seed: int, counter: int, /) -> None:
    C.set_rng_state(seed, counter)
