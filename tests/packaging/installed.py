"""Runs programs as a user would: outside the checkout, with none of the suite's settings."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
BUILD = Path(os.environ["CUDAVEC_BUILD_DIR"])
SETTINGS = ("CUDAVEC_LIBRARY", "LUA_PATH", "LUA_CPATH", "PYTHONPATH")


def needs(*programs: str) -> pytest.MarkDecorator:
    """Skips a test where a tool is missing, but never in CI."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing) and not os.getenv("CI"), reason=f"needs {missing}")


def run(*command, folder="/", **variables):
    environment = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    return subprocess.check_output(command, env=environment | variables, cwd=folder, text=True)


def committed_copy(folder: Path) -> Path:
    """A repository of the working tree as it stands, which the checkout's HEAD need not be."""
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=SOURCE
    )
    for name in listed.split("\0"):
        if (SOURCE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (
        ["init", "-q"],
        ["add", "."],
        [*author, "commit", "-q", "--no-gpg-sign", "-m", "All"],
    ):
        run("git", *words, folder=folder)
    return folder


def check_licence(text):
    """It is KISS FFT's notice, with the conditions that go with it."""
    assert "Mark Borgerding" in text and "Redistributions in binary form" in text


def lua_version():
    return run(os.environ["CUDAVEC_LUA"], "-e", "print(_VERSION)").split()[1]


def check_demo(prefix, examples, folder):
    """The demo runs, on the library under `prefix` alone."""
    paths = {
        "LUA_PATH": f"{prefix}/share/lua/{lua_version()}/?.lua",
        "LUA_CPATH": f"{prefix}/lib/lua/{lua_version()}/?.so",
    }
    lua = os.environ["CUDAVEC_LUA"]
    assert "pi at 3.14" in run(lua, examples / "lua/demo.lua", folder=folder, **paths)
    assert (folder / "sharpened.pgm").stat().st_size > 1000
    maps = run(lua, "-lcudavec", "-e", "print(io.open('/proc/self/maps'):read '*a')", **paths)
    libraries = [line for line in maps.splitlines() if "libcudavec" in line]
    assert libraries and all(str(prefix) in line for line in libraries)
