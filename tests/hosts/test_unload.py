"""Unloading and exiting: status 0 and no growth. Each case is a process of its own."""

import os
import subprocess
import sys

import pytest

# Sanitizers hold freed memory back, so under them only the exit status counts.
MEASURED = not os.environ.get("CUDAVEC_SANITIZE")
PRELUDE = """
import ctypes, _ctypes, os, threading
from ctypes import byref, c_double, c_int64, c_void_p

def load():
    return ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"])

def ones(cv, side, device=-2):
    x = c_void_p()
    assert cv.cv_ones(byref(x), (c_int64 * 2)(side, side), c_int64(2), 12, 0, device) == 0
    assert cv.cv_eval(byref(x), c_int64(1)) == 0
    return x

def multiply(cv):
    x, product, largest, value = ones(cv, 400), c_void_p(), c_void_p(), c_double()
    assert cv.cv_matmul(byref(product), x, x) == 0
    assert cv.cv_amax(byref(largest), product, None, c_int64(-1), False) == 0
    assert cv.cv_item_float(byref(value), largest) == 0 and value.value == 400
    return x, product, largest

def footprint():
    megabytes = int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
    print(megabytes, len(os.listdir("/proc/self/task")), len(os.listdir("/proc/self/fd")))
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return [[int(word) for word in line.split()] for line in done.stdout.splitlines()]


def python(code):
    return run(sys.executable, "-c", PRELUDE + code)


@pytest.mark.parametrize("ending", ["pass", "assert cv.cv_shutdown() == 0"])
def test_load_multiply_unload(ending):
    footprints = python(f"""
for _ in range(20):
    cv = load()
    for handle in multiply(cv):
        cv.cv_release(handle)
    {ending}
    _ctypes.dlclose(cv._handle)
    footprint()
""")
    (early, *early_counts), (late, *late_counts) = footprints[3], footprints[-1]
    assert late_counts == early_counts
    assert late - early < 8 or not MEASURED


def test_trimming_gives_memory_back_to_the_system():
    (full, *_), (trimmed, *_) = python("""
cv = load()
arrays = [ones(cv, 1024, -1) for _ in range(8)]
footprint()
for x in arrays:
    cv.cv_release(x)
assert cv.cv_trim_memory(-1) == 0
footprint()
""")
    assert full - trimmed > 56 or not MEASURED


@pytest.mark.parametrize(
    "code",
    [
        "cv = load(); multiply(cv); ones(cv, 2000)",
        "cv = load(); x = ones(cv, 9); cv.cv_borrow(byref(c_void_p()), x); cv.cv_shutdown()",
        "threading.Thread(target=multiply, args=[load()]).start()",
        "cv = load(); x = ones(cv, 9); _ctypes.dlclose(cv._handle); cv.cv_release(x)",
    ],
)
def test_exit_with_live_arrays(code):
    assert python(code + "; print(1)") == [[1]]


@pytest.mark.parametrize("ending", ["", "os.exit(true)", "os.exit(true, true)"])
def test_a_lua_state_ends_with_live_arrays(ending):
    code = """local cv = require "cudavec"
        x = cv.ones{400, 400}
        product, pending, view = x:matmul(x), x + 1, x[1]
        x:borrow()
        print(product:max():long():item())"""
    assert run(os.environ["CUDAVEC_LUA"], "-e", f"{code} {ending}") == [[400]]
