"""DLPack's capsules and flags, and memory that outlives whichever side lets go first."""

import ctypes
import gc
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import address, assert_equal, run_python, sample

READ_ONLY, IS_COPIED = 1, 2
capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def field(capsule: Any, kind: Any, offset: int) -> Any:
    """Of a DLManagedTensorVersioned."""
    return kind.from_address(capsule_pointer(capsule, b"dltensor_versioned") + offset)


class Producer:
    """Offers one capsule, as a library from before DLPack 1.0 would."""

    def __init__(self, x: Any, **options: Any) -> None:
        self.capsule, self.device = x.__dlpack__(**options), x.__dlpack_device__()

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device


@pytest.fixture(autouse=True)
def nothing_leaks() -> Iterator[None]:
    gc.collect()
    before = cv.memory_in_use(), cv.memory_in_use("cpu")
    yield
    gc.collect()
    assert (cv.memory_in_use(), cv.memory_in_use("cpu")) == before


@pytest.mark.parametrize(
    ("version", "name"), [(None, b"dltensor"), ((1, 0), b"dltensor_versioned")]
)
def test_a_capsule_is_used_once(version: Any, name: bytes) -> None:
    x = cv.asarray(sample(), copy=True)
    producer = Producer(x[::-1, ::-2], max_version=version)
    assert capsule_name(producer.capsule) == name
    y = cv.from_dlpack(producer)
    assert capsule_name(producer.capsule) == b"used_" + name
    assert (address(y), y.strides) == (address(x[3, 5]), (-24, -8))
    with pytest.raises(BufferError, match="has been used"):
        cv.from_dlpack(producer)
    del x, producer
    assert_equal(y, sample()[::-1, ::-2])


@pytest.mark.parametrize("version", [None, (1, 0), (2, 7)])
def test_an_unused_capsule_frees_its_memory_even_during_an_exception(version: Any) -> None:
    before = cv.memory_in_use()
    capsule = cv.ones(1000).__dlpack__(max_version=version)
    assert cv.memory_in_use() >= before + 8000
    del capsule
    with pytest.raises(ZeroDivisionError):
        print(cv.ones(1000).__dlpack__(max_version=version), 1 / 0)
    assert cv.memory_in_use() == before


def test_a_loan_suspends_fusion_until_it_ends() -> None:
    x = cv.ones(4)
    capsule = x.__dlpack__()
    assert not cv.is_pending(x + 1)
    del capsule
    assert cv.is_pending(x + 1)


def test_flags() -> None:
    def flags(x: cv.Array, **options: Any) -> int:
        capsule = x.__dlpack__(max_version=(1, 0), **options)
        return field(capsule, ctypes.c_uint64, 24).value

    x = cv.ones(3)
    assert (flags(x), flags(x, copy=False), flags(x, copy=True)) == (0, 0, IS_COPIED)
    assert flags(cv.broadcast_to(x, (2, 3))) == READ_ONLY
    assert address(cv.from_dlpack(Producer(x, copy=True))) != address(x)


def test_read_only_memory_stays_so() -> None:
    values = sample()
    values.flags.writeable = False
    for x in (cv.from_dlpack(values), cv.asarray(values, copy=False)):
        with pytest.raises(ValueError, match="read-only"):
            x[1:][0] = 0
        with pytest.raises(ValueError, match="read-only"):
            x += 1
        with pytest.raises(BufferError, match="read-only"):
            x.__dlpack__()
        assert not np.from_dlpack(x).flags.writeable
        assert np.from_dlpack(x, copy=True).flags.writeable
    assert_equal(values, sample())


@pytest.mark.parametrize(
    ("kind", "offset", "value", "words"),
    [
        (ctypes.c_uint32, 0, 2, r"DLPack 2\."),
        (ctypes.c_int32, 40, 10, "neither the CPU nor"),
        (ctypes.c_int32, 48, 33, "32"),
        (ctypes.c_uint8, 53, 24, "24 bits"),
        (ctypes.c_uint64, 72, 1, "aligned"),
    ],
)
def test_a_refused_tensor_stays_with_its_capsule(
    kind: Any, offset: int, value: int, words: str
) -> None:
    producer = Producer(cv.ones(3), max_version=(1, 0))
    field(producer.capsule, kind, offset).value = value
    with pytest.raises(BufferError, match=words):
        cv.from_dlpack(producer)
    assert capsule_name(producer.capsule) == b"dltensor_versioned"


@pytest.mark.parametrize("take", [cv.from_dlpack, lambda values: cv.asarray(values, copy=False)])
def test_the_owner_lasts_until_the_last_view_goes_on_any_thread(take: Any) -> None:
    values = sample()
    owner, views = weakref.ref(values), [take(values)[1:]]
    doubled = views[0] * 2
    values[...] = 0
    del values
    assert owner() is not None
    thread = threading.Thread(target=views.clear)
    thread.start()
    thread.join()
    assert owner() is None
    assert_equal(doubled, 2 * sample()[1:])


def test_two_arrays_over_one_memory_overlap_as_if_read_first() -> None:
    values = np.arange(10_000)
    cv.from_dlpack(values[1:])[...] = cv.from_dlpack(values[:-1])
    assert_equal(values[1:], np.arange(9_999))


def test_exit_with_everything_alive() -> None:
    script = """
import atexit, builtins, sys, threading
atexit.register(lambda: print(cv.sum(kept[0]).item()))
import cudavec as cv, numpy as np
x = cv.ones(100, device="cpu")
kept = [cv.ones(100) + 1, x.__dlpack__(), cv.ones(3).__dlpack__(max_version=(1, 0)),
        np.from_dlpack(x), cv.from_dlpack(np.ones(3)), cv.asarray(bytearray(8), copy=False),
        np.from_dlpack(cv.asarray(np.from_dlpack(x), copy=False))]
kept.append(kept)
builtins.kept = sys.kept = np.kept = kept

def work():
    while True:
        cv.eval(cv.asarray(bytearray(8), copy=False) + 1)
        working.set()

working = threading.Event()
threading.Thread(target=work, daemon=True).start()
working.wait()
"""
    assert run_python(script, "-X", "dev") == "200.0\n"
