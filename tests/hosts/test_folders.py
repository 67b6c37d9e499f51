"""Kernel caches that are damaged, shared or read-only, and folders with awkward names.

The CPU keeps no kernels, so there the cases only show that the cache cannot disturb it.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

AWKWARD = "my földer 数"
SCRIPT = """local cv = require "cudavec"
    local x = cv.arange(1000.0)
    print((x * 2 + 1):eval():sum():item(), cv.counters().compiles, cv.counters().kernels)"""


def start(cache, **environment):
    environment = os.environ | {"CUDAVEC_CACHE_DIR": str(cache)} | environment
    command = [os.environ["CUDAVEC_LUA"], "-e", SCRIPT]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def finish(process):
    """Checks the result, and gives the kernels that the process compiled and that it used."""
    total, compiles, kernels = process.communicate()[0].split()
    assert (process.returncode, float(total)) == (0, 1e6)
    return int(compiles), int(kernels)


@pytest.fixture
def cache(tmp_path):
    return tmp_path / AWKWARD / "cache"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:-200] + bytes(byte ^ 1 for byte in data[-200:]),
    ],
)
def test_damaged_entries_are_rebuilt(cache, damage):
    compiles, kernels = finish(start(cache))
    entries = [path for path in cache.rglob("*") if path.is_file()]
    assert compiles == kernels <= len(entries)
    for path in entries:
        path.write_bytes(damage(path.read_bytes()))
    assert finish(start(cache)) == (kernels, kernels)
    assert finish(start(cache)) == (0, kernels)


def test_a_cache_that_cannot_be_written(cache):
    cache.mkdir(parents=True, mode=0o555)
    finish(start(cache))
    # The superuser may write anywhere, but not below a file.
    (cache.parent / "file").touch()
    finish(start(cache.parent / "file" / "cache"))


def test_processes_that_start_cold_together(cache):
    for process in [start(cache) for _ in range(8)]:
        finish(process)
    assert finish(start(cache))[0] == 0


def test_an_installation_in_an_awkward_folder(cache):
    build, prefix = Path(os.environ["CUDAVEC_BUILD_DIR"]), cache.parent
    for part in ("lib", "share/lua"):
        shutil.copytree(build / part, prefix / part)
    paths = {
        "LUA_PATH": f"{prefix}/share/lua/5.4/?.lua",
        "LUA_CPATH": f"{prefix}/lib/lua/5.4/?.so",
    }
    finish(start(cache, **paths))
