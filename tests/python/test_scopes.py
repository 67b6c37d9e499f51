"""Scopes, and the collections that the package runs itself."""

import gc
import threading
from collections.abc import Callable
from typing import Any

import cudavec as cv
import numpy as np
import pytest
from common import ON_GPU, run_python

RELEASED = "released at the end of its scope"


def assert_released(x: cv.Array) -> None:
    with pytest.raises(ValueError, match=RELEASED):
        x.tolist()


def test_all_but_the_kept_are_released() -> None:
    gc.collect()
    earlier = cv.asarray([1.0, 2.0])
    before = cv.memory_in_use()
    with cv.scope() as scope:
        lost = earlier * 123.25
        cv.eval(lost)
        kept = scope.keep(lost + 1)
        earlier += 1
    assert kept.tolist() == [124.25, 247.5]
    assert (earlier * 123.25).tolist() == [246.5, 369.75]
    assert cv.memory_in_use() - before == 16
    assert_released(lost)


def test_scopes_nest() -> None:
    with cv.scope() as outer:
        with cv.scope() as inner:
            arrays = [inner.keep(cv.ones(1)), outer.keep(cv.ones(1)), cv.keep(cv.ones(1))]
        assert arrays[0].tolist() == [1]
        with pytest.raises(ValueError, match="not open"):
            inner.keep(arrays[0])
    assert_released(arrays[0])
    assert [x.tolist() for x in arrays[1:]] == [[1], [1]]
    with pytest.raises(TypeError, match="expected a cudavec array"):
        cv.keep(1)  # type: ignore[arg-type]


def test_an_exception_ends_the_scope() -> None:
    with pytest.raises(KeyError), cv.scope():
        lost = cv.ones(2)
        raise KeyError
    assert_released(lost)


USES: dict[str, Callable[[Any], Any]] = {
    "operator": lambda x: 2 * x,
    "in place": lambda x: x.__iadd__(1),
    "subscript": lambda x: x[0],
    "write": lambda x: x.__setitem__(0, 1),
    "eval": cv.eval,
    "list": lambda x: cv.concat([x, x]),
    "NumPy": np.asarray,
    "DLPack": lambda x: x.__dlpack__(),
    "text": repr,
    "keep": cv.keep,
}


@pytest.mark.parametrize("name", USES)
def test_a_released_array_is_refused(name: str) -> None:
    with cv.scope():
        x = cv.ones((2, 2))
    with pytest.raises((ValueError, BufferError), match=RELEASED):
        USES[name](x)


def test_lent_memory_stays_and_borrowed_memory_goes_back() -> None:
    with cv.scope():
        lent = np.from_dlpack(cv.asarray([1.0, 2.0], device="cpu"))
        borrowed = cv.from_dlpack(np.ones(2))
    assert lent.tolist() == [1, 2]
    assert_released(borrowed)


def test_a_scope_is_its_threads_own() -> None:
    made = []
    with cv.scope():
        thread = threading.Thread(target=lambda: made.append(cv.ones(2)))
        thread.start()
        thread.join()
    assert made[0].tolist() == [1, 1]


LOOP = f"""
import gc
import cudavec as cv

gc.set_threshold(10**9)
BYTES = 2**{28 if ON_GPU else 23}
x = cv.ones(BYTES // 4, dtype=cv.float32)
cv.eval(x)
"""


@pytest.mark.parametrize(
    "stored", ["y = x + 1; cv.eval(y)", "y = x + 1; cv.eval(y, x)", "y = cv.cumulative_sum(x)"]
)
def test_arrays_in_cycles_do_not_pile_up(stored: str) -> None:
    script = f"""{LOOP}
for _ in range(150):
    {stored}
    cycle = [y]
    cycle.append(cycle)
print(cv.memory_peak() // BYTES)
"""
    assert 3 <= int(run_python(script)) <= 24


def test_a_loop_without_cycles_soon_stops_collecting() -> None:
    script = f"""{LOOP}
phases = []
gc.callbacks.append(lambda phase, _: phases.append(phase))
for round in range(10):
    phases.clear()
    arrays = [x + i for i in range(16)]
    for y in arrays:
        cv.eval(y)
    del arrays, y
print(len(phases))
"""
    assert run_python(script) == "0\n"


def test_a_disabled_collector_stays_so() -> None:
    script = f"""{LOOP}
gc.disable()
gc.callbacks.append(lambda phase, _: print(phase))
arrays = [cv.cumulative_sum(x) for _ in range(16)]
"""
    assert run_python(script) == ""
