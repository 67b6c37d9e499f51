"""What lasts as long as the process: axis names, the seed, and threads across a fork."""

import cudavec as cv
import pytest
from common import run_python

MOST_NAMES = 65535


def test_names_that_no_array_has_count_against_no_limit() -> None:
    x = cv.ones((2, 3))
    named = cv.rename(x, ("row", "column"))
    kept = [named.T, named + 1, cv.sum(named, axis="row"), cv.cumulative_sum(named, axis=0)[:, 0]]
    del named
    for i in range(MOST_NAMES // 2 + 5000):
        names = f"a{i}", f"b{i}"
        assert (cv.rename(x, names) * 2).names == names
    assert [it.names for it in kept] == [
        ("column", "row"),
        ("row", "column"),
        ("column",),
        ("row",),
    ]
    assert (kept[1] + cv.rename(x, ("row", "column"))).names == ("row", "column")


def test_the_limit_on_live_names() -> None:
    x = cv.ones((1,) * 15)
    kept = [cv.rename(x, [f"{i}.{d}" for d in range(15)]) for i in range(MOST_NAMES // 15)]
    with pytest.raises(MemoryError, match=f"{MOST_NAMES} different axis names"):
        cv.rename(cv.ones((1, 1)), ("0.0", "one more"))
    del kept[0]
    assert cv.rename(x, list("abcdefghijklmno")).names == tuple("abcdefghijklmno")
    assert [it.names[3] for it in kept] == [f"{i}.3" for i in range(1, MOST_NAMES // 15)]


def test_processes_draw_alike_until_they_seed() -> None:
    script = "import cudavec as cv; print(cv.rand(1).item(), cv.seed(), cv.rand(1).item())"
    first, second = run_python(script).split(), run_python(script).split()
    assert [a == b for a, b in zip(first, second, strict=True)] == [True, False, False]
    cv.manual_seed(int(first[1]))
    assert cv.rand(1).item() == float(first[2])


# The delays aim the first fork at the call that opens OpenBLAS.
@pytest.mark.parametrize("delay", [None, 0.0005, 0.002])
def test_fork_while_a_thread_is_in_openblas(delay: float | None) -> None:
    script = f"""
import os, signal, threading, time
os.environ["OPENBLAS_NUM_THREADS"] = "2"
import cudavec as cv

signal.alarm(120)
a = cv.ones((400, 400), device="cpu")
cv.eval(a)
started, stop = threading.Event(), threading.Event()

def multiply():
    return float(cv.max(a @ a)) == 400

def work():
    if {delay is None}:
        multiply()
    started.set()
    while not stop.is_set():
        multiply()

thread = threading.Thread(target=work)
thread.start()
started.wait()
time.sleep({delay or 0})
for _ in range(10):
    child = os.fork()
    if not child:
        signal.alarm(60)
        os._exit(0 if multiply() else 1)
    assert os.waitpid(child, 0)[1] == 0
stop.set()
thread.join()
print(multiply(), "openblas" in cv.dependency_path("openblas"))
"""
    assert run_python(script) == "True True\n"
