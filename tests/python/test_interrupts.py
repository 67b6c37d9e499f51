"""Ctrl-C at any bytecode of the package reaches the caller, and leaks and frees nothing."""

import gc
import itertools
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from types import FrameType, SimpleNamespace
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import ON_GPU, CudaInterfaceOnly, run_python

PACKAGE = os.path.dirname(cv.__file__)


def is_interrupted(work: Callable[[], Any], at: int) -> bool:
    """Raises KeyboardInterrupt before that bytecode, if the package runs so many."""
    counter, raised = itertools.count(), []

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        frame.f_trace_opcodes = True
        if event == "opcode" and next(counter) == at:
            raised.append(f"{frame.f_code.co_name}, line {frame.f_lineno}")
            raise KeyboardInterrupt
        return trace

    # An interrupt on the way into a handler leaves its exception set, for as long as this lives.
    def in_generator() -> Iterator[Any]:
        yield work()

    sys._getframe().f_trace_opcodes = True  # Python 3.12 looks for this as tracing starts
    sys.settrace(trace)
    try:
        list(in_generator())
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    assert not raised, f"the interrupt was lost in {raised[0]}"
    return False


def memory() -> tuple[int, int]:
    return cv.memory_in_use(), cv.memory_in_use("cpu")


class OldProducer:
    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.array.__dlpack__()


def add_in_place(x: cv.Array, other: Any) -> None:
    x += other


def in_a_scope(it: Any) -> None:
    """Only the end of the scope frees what `it` holds."""
    with cv.scope() as scope:
        it.lost = cv.sort(it.x)
        cv.keep(scope.keep(it.lost + 1))


# Each result holds the memory of `x`, a reference to `host`, or memory of its own.
CASES: dict[str, Callable[[Any], Any]] = {
    "unary": lambda it: cv.exp(it.x),
    "binary": lambda it: cv.add(it.x, 0.0),
    "operator": lambda it: 2j * it.x,
    "in place": lambda it: add_in_place(it.x, 1),
    "in place with an array": lambda it: add_in_place(it.x, it.x[0]),
    "one result": lambda it: cv.sort(it.x),
    "two results": lambda it: cv.topk(it.x, 1),
    "a list of results": lambda it: cv.split(it.x, [1, 1]),
    "a list of operands": lambda it: cv.concat([it.x, it.x]),
    "subscripts": lambda it: it.x[1:, None],
    "a write": lambda it: it.x.__setitem__(0, it.x[1]),
    "a scope": in_a_scope,
    "lists": lambda it: cv.asarray(it.x.tolist()),
    "text": lambda it: repr(it.x),
    "pickle": lambda it: pickle.loads(pickle.dumps(it.x)),
    "lending": lambda it: it.x.__dlpack__(max_version=(1, 0)),
    "lending unversioned": lambda it: it.x.__dlpack__(),
    "to NumPy": lambda it: np.asarray(it.x),
    "borrowing": lambda it: cv.from_dlpack(it.host),
    "borrowing unversioned": lambda it: cv.from_dlpack(OldProducer(it.host)),
    "a buffer": lambda it: cv.asarray(it.host, copy=False),
}
if ON_GPU:
    CASES["the CUDA interface"] = lambda it: cv.asarray(CudaInterfaceOnly(it.x))


@pytest.mark.parametrize("name", CASES)
def test_at_each_bytecode(name: str) -> None:
    gc.collect()
    before, inputs = memory(), SimpleNamespace(host=np.ones(3))
    inputs.spare = [inputs.host] * 8  # so that a reference too few is a failure, and not a crash
    references = sys.getrefcount(inputs.host)

    def renew() -> None:
        inputs.x = cv.ones((2, 3))
        cv.eval(inputs.x)

    def check(at: int) -> None:
        assert inputs.x.tolist() in ([[1] * 3] * 2, [[2] * 3] * 2), at
        del inputs.x
        if memory() != before:
            gc.collect()
        assert memory() == before, at
        references_now = sys.getrefcount(inputs.host)
        assert references_now == references, at
        renew()

    renew()
    CASES[name](inputs)  # binds the functions
    renew()
    for at in itertools.count():
        interrupted = is_interrupted(lambda: CASES[name](inputs), at)
        check(at)
        if not interrupted:
            break
    assert at > 10


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no interval timer")
def test_real_signals() -> None:
    script = """
import signal
import cudavec as cv

signal.signal(signal.SIGALRM, signal.default_int_handler)
x = cv.zeros(2**16)
cv.eval(x)
before = cv.memory_in_use()
for round in range(200):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0002 + round * 1e-5)
        while True:
            x += 1
            if round % 2:
                cv.sort(x)
    except KeyboardInterrupt:
        assert [float(cv.sum(cv.ones(3) + i)) for i in range(3)] == [3, 6, 9]
cv.trim_memory()
print(cv.memory_in_use() - before, float(cv.max(x) - cv.min(x)))
"""
    assert run_python(script) == "0 0.0\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no interval timer")
def test_real_signals_leave_no_scope_open() -> None:
    script = """
import signal
import cudavec as cv

signal.signal(signal.SIGALRM, signal.default_int_handler)
probe, still_open = cv.ones(1), 0
for round in range(500):
    scope = cv.scope()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0002 + round * 1e-6)
        while True:
            with scope:
                pass
    except KeyboardInterrupt:
        try:
            scope.keep(probe)
            still_open += 1
        except ValueError:
            pass
print(still_open)
"""
    assert run_python(script) == "0\n"


def test_a_finalizer_in_a_cycle_never_reads_a_released_array() -> None:
    outcomes = []

    class Reader:
        def __init__(self, x: cv.Array) -> None:
            self.x, self.cycle = x, self

        def __del__(self) -> None:
            others = [cv.zeros(3) for _ in range(4)]
            try:
                outcomes.append((self.x + others[0]).tolist())
            except ValueError as error:
                outcomes.append("released" if "NULL" in str(error) else error)

    Reader(cv.ones(3))
    gc.collect()
    assert outcomes in ([[1, 1, 1]], ["released"])
