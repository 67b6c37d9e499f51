"""Plugins from Python, and from the cudavec command."""

import gc
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cudavec as cv
import pytest

EXAMPLE = Path(os.environ["EXAMPLE_PLUGIN"])
COMMAND = Path(os.environ["CUDAVEC_BUILD_DIR"], "bin/cudavec")
example, probe = cv.load_plugin(EXAMPLE), cv.load_plugin("probe.so")


def test_operations_are_ordinary_functions():
    assert list(vars(example)) == ["saxpy", "polar", "collatz", "smooth"]
    assert example.saxpy.__name__ == "saxpy"
    assert example.saxpy.__doc__ == "saxpy(a, x, y)\n\na * x + y"
    z = example.saxpy(2, cv.asarray([1, 2], dtype=cv.float32), 0.5)
    assert cv.is_pending(z) and z.dtype == cv.float32 and z.tolist() == [2.5, 4.5]
    radius, angle = example.polar(cv.asarray([3.0, 4.0]), 0)
    assert (radius.tolist(), angle.tolist()) == ([3, 4], [0, 0])
    assert probe.total(*range(100)).tolist() == 4950
    assert probe.nothing() is None


def test_a_kernel():
    n = cv.asarray([6, 7, 27])
    if str(n.device) == "cpu":
        with pytest.raises(NotImplementedError, match=r"^collatz: "):
            example.collatz(n)
    else:
        assert example.collatz(n).tolist() == [8, 16, 111]


@pytest.mark.parametrize(
    ("kind", "message", "function", "arguments"),
    [
        (TypeError, "saxpy: expected 3 operands (a, x, y), got 1", example.saxpy, [1]),
        (TypeError, "same: expected 1 operand (x), got 2", probe.same, [1, 2]),
        (TypeError, "total: expected at least 1 operand (first, ...), got 0", probe.total, []),
        (TypeError, "expected a cudavec array, not NoneType", probe.same, [None]),
        (TypeError, "collatz: n must hold integers", example.collatz, [1.5]),
        (ValueError, "smooth: x must be a vector", example.smooth, [1, 0.5]),
        (cv.linalg.LinAlgError, "gives_up: 100%s beyond me", probe.gives_up, [1]),
        (FileNotFoundError, "reads: cv_load: ", probe.reads, []),
        (FileNotFoundError, "libm.so.6", cv.load_plugin, ["libm.so.6"]),
        (OSError, "not a cudavec plugin", cv.load_plugin, ["no_plugin.so"]),
        (NotImplementedError, "too new", cv.load_plugin, [b"too_new.so"]),
        (ValueError, "null character", cv.load_plugin, ["probe.so\0"]),
    ],
)
def test_errors(kind, message, function, arguments):
    with pytest.raises(kind, match=re.escape(message)):
        function(*arguments)


def test_threads_leak_nothing():
    def work(k):
        x = cv.full(1000, float(k))
        with pytest.raises(ValueError, match="did not set"):
            probe.forgets(x)
        return float(cv.sum(example.polar(example.smooth(x, 0.5), 0)[0]))

    gc.collect()
    before = cv.memory_in_use()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(20))) == [1000.0 * k for k in range(20)]
    gc.collect()
    assert cv.memory_in_use() == before


def test_one_relative_path_can_name_two_plugins(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE, tmp_path / "probe.so")
    monkeypatch.chdir(tmp_path)
    assert "saxpy" in vars(cv.load_plugin("probe.so"))


def test_a_second_copy_of_the_library_cannot_take_a_plugin_over(tmp_path):
    copy = shutil.copy(os.environ["CUDAVEC_LIBRARY"], tmp_path / "copy.so")
    script = f"""if True:
        import ctypes, cudavec as cv
        example, other = cv.load_plugin({str(EXAMPLE)!r}), ctypes.CDLL({str(copy)!r})
        other.cv_last_error.restype = ctypes.c_char_p
        assert other.cv_load_plugin(ctypes.byref(ctypes.c_void_p()), {bytes(EXAMPLE)!r}) == 11
        assert b"another copy of cudavec" in other.cv_last_error()
        assert float(example.saxpy(2, 3, 4)) == 10
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manuals_example():
    manual = Path(os.environ["CUDAVEC_SOURCE_DIR"], "docs/plugins.md").read_text()
    (code,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {}
    exec(code.replace("build/example.so", str(EXAMPLE)), names)
    assert names["cv"] is cv


def command(*words):
    done = subprocess.run([COMMAND, "plugin", *words], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_the_command_lists_and_calls():
    status, text = command(EXAMPLE)
    assert status == 0 and text.splitlines()[:2] == [
        "saxpy(a, x, y): a * x + y",
        "polar(x, y) -> 2 results: The radius and the angle of each point",
    ]
    status, text = command(EXAMPLE, "saxpy", "2", "int32:[1, 2]", "int32:[10, 20]")
    assert status == 0 and re.match(r"result =\n\W*12\W+24\b.*int32", text, re.DOTALL)
    status, text = command(EXAMPLE, "polar", "[3]", "4")
    assert status == 0 and re.match(r"results\[0\] =\n\W*5\b.*results\[1\] =\n\W*0.927", text, re.S)
    assert command("probe.so", "nothing", "1", "2") == (0, "")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "usage: cudavec plugin FILE"),
        (["no_plugin.so"], 1, "not a cudavec plugin"),
        ([EXAMPLE, "absent"], 2, "no operation 'absent'"),
        ([EXAMPLE, "saxpy", "1"], 2, "saxpy(a, x, y) cannot take 1 argument"),
        (["probe.so", "total"], 2, "total(first, ...) cannot take 0 arguments"),
        ([EXAMPLE, "saxpy", "1", "[x]", "1"], 2, "saxpy: argument 2"),
        ([EXAMPLE, "saxpy", "1", "1", "null"], 2, "saxpy: argument 3"),
        ([EXAMPLE, "smooth", "[1]", "2"], 1, "cudavec: smooth: weight must be from 0 to 1"),
    ],
)
def test_the_commands_errors(words, status, message):
    actual, text = command(*words)
    assert actual == status and message in text
