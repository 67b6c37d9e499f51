"""The processes that do the timing. One that fails, dies or hangs costs only its own rows."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workloads import Row

ROW_SECONDS = 60
# The peers that compile share their rows among this many processes, given four cores for each.
COMPILERS = {"compiled": 4, "jax": 3, "cupy": 3}


@dataclass(frozen=True)
class Result:
    ms: float | None = None
    checksum: float | None = None
    peak_bytes: float | None = None
    error: str = ""


class Process:
    def __init__(self, command: list[str], environment: dict[str, str] | None = None) -> None:
        # Unbuffered, so that select() sees every line that has not been read.
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0, env=environment)
        self.failure = ""

    def read_fields(self, seconds: float) -> list[str]:
        """The next line, or nothing once the process has failed."""
        assert self.child.stdout
        if self.failure:
            return []
        if not select.select([self.child.stdout], [], [], max(seconds, 0))[0]:
            self.failure = "it took too long"
            self.stop()
        elif line := self.child.stdout.readline():
            return line.decode(errors="replace").rstrip("\n").split("\t")
        else:
            self.failure = f"its process ended with status {self.child.wait()}"
        return []

    def read_result(self, number: int) -> Result:
        # The skipped lines are the rest of a long error message.
        while fields := self.read_fields(ROW_SECONDS):
            if len(fields) >= 3 and fields[0] == str(number):
                if fields[1] == "error":
                    return Result(error=fields[2])
                return Result(*map(float, fields[1:4]))  # type: ignore[arg-type]
        return Result(error=self.failure)

    def ask(self, number: int) -> Result:
        assert self.child.stdin
        if self.child.poll() is None:
            self.child.stdin.write(b"%d\n" % number)
        return self.read_result(number)

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()


def requests(rows: dict[int, Row]) -> list[str]:
    """The rows as rows.lua takes them."""
    return [
        f"{number}:{row.base}:{row.dtype}:{row.skipped}:"
        + ",".join("x".join(map(str, shape)) for shape in row.shapes)
        if row.base
        else str(number)
        for number, row in rows.items()
    ]


def fill_kernel_cache(command: list[str], rows: dict[int, Row]) -> None:
    """Runs the rows side by side, but for the largest, and discards their times."""
    listed = requests({key: row for key, row in rows.items() if 0 < row.bytes_moved() < 2**32})
    shares = min(len(listed), (os.cpu_count() or 1) // 3)
    processes = [Process([*command, *listed[first::shares]]) for first in range(shares)]
    for process in processes:
        while process.read_fields(ROW_SECONDS):
            pass


def time_cudavec(command: list[str], rows: dict[int, Row]) -> Iterator[tuple[int, Result]]:
    process = None
    for index, number in enumerate(rows):
        if not process or process.failure:
            process = Process([*command, *requests(rows)[index:]])
        yield number, process.read_result(number)
    if process:
        process.stop()


class Peers:
    """All start up and compile side by side; then one at a time is asked to time a row."""

    def __init__(self, names: list[str], rows: dict[int, Row], on_gpu: bool, shrink: int) -> None:
        self.names = names
        self.versions: dict[str, str] = {}
        self.started: list[tuple[str, list[int], Process]] = []
        self.results: dict[int, dict[str, Result]] = {}
        script = str(Path(__file__).with_name("timing.py"))
        for name in names:
            numbers = [number for number, row in rows.items() if name not in row.without]
            shares = min(len(numbers), COMPILERS.get(name, 1), (os.cpu_count() or 1) // 4 or 1)
            command = [sys.executable, script, name, "gpu" if on_gpu else "cpu", str(shrink)]
            for share in (numbers[first::shares] for first in range(shares)):
                self.started.append((name, share, Process([*command, *map(str, share)])))

    def wait_until_ready(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for name, _, process in self.started:
            if fields := process.read_fields(deadline - time.monotonic()):
                self.versions[name] = fields[1]

    def time(self, number: int) -> dict[str, Result]:
        if number not in self.results:
            self.results[number] = {
                name: process.ask(number)
                for name, share, process in self.started
                if number in share
            }
        return self.results[number]

    def stop(self) -> None:
        for _, _, process in self.started:
            process.stop()
