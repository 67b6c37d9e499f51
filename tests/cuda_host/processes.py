"""Lua processes whose GPU is the stand-in."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
BUILD = Path(os.environ["CUDAVEC_BUILD_DIR"])


@dataclass
class Outcome:
    status: int
    printed: str
    log: str

    @property
    def compiles(self) -> list[str]:
        return re.findall(r"compiling .* with -arch=([a-z]+_\d+)", self.log)

    @property
    def launches(self) -> list[str]:
        return re.findall(r"launching (\w+) on cuda", self.log)


def hiding(library: str) -> dict[str, str]:
    """The settings of a machine that lacks a library."""
    preload = f"{os.environ.get('LD_PRELOAD', '')} {os.environ['HIDE_LIBRARIES']}"
    return {"LD_PRELOAD": preload, "CUDAVEC_TEST_HIDE": library}


def start(*command: str | Path, **settings: str | Path) -> subprocess.Popen[str]:
    # pytest removes a variable between tests, while other threads may be here.
    inherited = {k: v for k in list(os.environ) if (v := os.environ.get(k)) is not None}
    environment = inherited | {"CUDAVEC_LOG": "1"} | {k: str(v) for k, v in settings.items()}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True)


def finish(process: subprocess.Popen[str], check: bool = True) -> Outcome:
    printed, log = process.communicate()
    assert "stand-in:" not in log and "Sanitizer" not in log, log[-4000:]
    assert not check or process.returncode == 0, printed[-2000:] + log[-6000:]
    return Outcome(process.returncode, printed, log)


def lua_command(code: str) -> list[str]:
    return [os.environ["CUDAVEC_LUA"], "-e", f"cv = require 'cudavec' {code}"]


def lua(code: str, check: bool = True, **settings: str | Path) -> Outcome:
    return finish(start(*lua_command(code), **settings), check)


def flipped(data: bytes, place: int) -> bytes:
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
