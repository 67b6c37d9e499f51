"""Ctrl-C ends Python's wait for a GPU that never finishes, and reaches it during a compile."""

import signal
import sys

import pytest
from processes import finish, start

SCRIPT = """
import os, signal, threading
import cudavec as cv
x, i = cv.empty(3, dtype=cv.float32), cv.empty(2, dtype=cv.int64)
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {}
except KeyboardInterrupt:
    print("interrupted")
"""
WAITS = ["cv.sync()", "float(cv.sum(x))", "x.tolist()", "print(x)", "cv.nonzero(x)", "x[x > 0]"]
WAITS += ["x.to_device('cpu')", "import numpy; numpy.asarray(x)", "bool(x[0])"]
# A compiled function's own work, with none before it; and with more after its last check.
WAITS += ["cv.compile(lambda i: x[i])(i)", "cv.compile(lambda i: cv.sort(x[i]))(i)"]
WAITS += ["cv.eval(x + 1); cv.compile(lambda i: x[i])(i)"]
# Its waits midway: for a copy between devices, and for a check before a write on the CPU.
WAITS += ["cv.compile(lambda x: cv.exp(x).to_device('cpu') + 1)(x)"]
WAITS += ["cv.compile(lambda y: (x[i], y.__iadd__(1)))(cv.empty(3, device='cpu'))"]


@pytest.mark.parametrize("wait", WAITS)
def test_a_wait(wait):
    process = start(sys.executable, "-c", SCRIPT.format(wait), STAND_IN_BUSY="1")
    assert finish(process).printed == "interrupted\n"


def test_a_compiled_function_without_checks_does_not_wait():
    code = "cv.eval(x + 1); cv.compile(cv.exp)(x); print('done', flush=True); os._exit(0)"
    script = SCRIPT.format(code).replace("0.2", "60")
    assert finish(start(sys.executable, "-c", script, STAND_IN_BUSY="1")).printed == "done\n"


FIRST_COMPILE = """
import ctypes, os, signal, sys, threading
import cudavec as cv

def handler_and_flags():
    action = (ctypes.c_uint64 * 19)()
    assert ctypes.CDLL(None).sigaction(number, None, action) == 0
    return action[0], action[17] % 2**32

def send():
    while not compiled.wait(0.001):
        os.kill(os.getpid(), number)

number, sends = getattr(signal, sys.argv[1]), sys.argv[2] == "True"
compiled, arrived = threading.Event(), []
signal.signal(number, lambda *_: arrived.append(number))
before, sender = handler_and_flags(), threading.Thread(target=send if sends else None)
sender.start()
cv.eval(cv.exp(cv.empty(300, dtype=cv.float32)))
compiled.set()
sender.join()
print(bool(arrived), handler_and_flags() == before)
"""


@pytest.mark.parametrize("sends", [False, True])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_the_first_compile_leaves_the_host_its_signals(name, sends, tmp_path):
    process = start(
        sys.executable, "-c", FIRST_COMPILE, name, str(sends), CUDAVEC_CACHE_DIR=tmp_path
    )
    outcome = finish(process)
    assert outcome.compiles and outcome.printed == f"{sends} True\n"


EXITING = """
import ctypes, signal, sys
import cudavec as cv

x = cv.empty(300, dtype=cv.float32)
cv.eval(x + 1)
libc = ctypes.CDLL(None)
libc.signal(signal.SIGALRM, libc.exit)
slow = [x[:length] for length in (300, 299, 298)[: int(sys.argv[1])]]
for _ in range(20):
    slow = [cv.lgamma(it) for it in slow]
signal.setitimer(signal.ITIMER_REAL, 0.1)
cv.eval(*slow)
signal.pause()
"""


@pytest.mark.parametrize("kernels", [1, 3])
def test_a_handler_may_exit_during_a_compile(kernels, tmp_path):
    """The handler is exit() itself, so the status is the signal's number."""
    process = start(sys.executable, "-c", EXITING, str(kernels), CUDAVEC_CACHE_DIR=tmp_path)
    outcome = finish(process, check=False)
    assert len(outcome.compiles) > 1 and outcome.status == signal.SIGALRM
