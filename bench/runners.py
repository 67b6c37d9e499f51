"""The processes that do the timing. One that fails, dies or hangs costs only its own rows."""

import dataclasses
import json
import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from steps import Step
from workloads import Key, Row, parse_key

# To time a row, and to compile one while other processes do too.
ROW_SECONDS, WARM_SECONDS = 60, 90
CORES = os.cpu_count() or 1
# The peers that compile share their rows among this many processes, given 16 cores.
COMPILERS = {"compiled": 6, "jax": 3, "cupy": 3}


@dataclasses.dataclass(frozen=True)
class Result:
    ms: float | None = None
    checksum: tuple[float, ...] = ()  # one number, or a step's sketches
    peak_bytes: int | None = None
    launches: int | None = None
    least_bytes: int | None = None  # of a step's inputs and results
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

    def read_result(self, key: Key) -> Result:
        # The skipped lines are the rest of a long error message.
        while fields := self.read_fields(ROW_SECONDS):
            if len(fields) >= 3 and fields[0] == str(key):
                if fields[1] == "error":
                    return Result(error=fields[2])
                ms, checksum = float(fields[1]), tuple(map(float, fields[2].split(",")))
                return Result(ms, checksum, *map(int, fields[3:6]))  # type: ignore[arg-type]
        return Result(error=self.failure)

    def ask(self, key: Key) -> Result:
        assert self.child.stdin
        if self.child.poll() is None:
            self.child.stdin.write(f"{key}\n".encode())
        return self.read_result(key)

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()


def lua_literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}={lua_literal(it)}" for name, it in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ",".join(map(lua_literal, value)) + "}"
    return json.dumps(value)


def request(key: Key, row: Row) -> str:
    """The row as rows.lua takes it."""
    if isinstance(row, Step):
        inputs = [dataclasses.asdict(it) | {"levels": it.levels()} for it in row.inputs]
        step = {"formula": row.work.__name__, "options": row.options, "inputs": inputs}
        return f"{key}:{lua_literal(step | {'batch_ms': row.batch_ms})}"
    if row.base:
        shapes = ",".join("x".join(map(str, shape)) for shape in row.shapes)
        return f"{key}:{row.base}:{row.dtype}:{row.skipped}:{shapes}"
    return str(key)


def offer_cudnn() -> None:
    """Lets cudavec's processes in Lua find the cuDNN that came with the peers."""
    found = [str(it) for entry in sys.path if (it := Path(entry, "nvidia/cudnn/lib")).is_dir()]
    known = os.environ.get("LD_LIBRARY_PATH")
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(found[:1] + ([known] if known else []))


def fill_kernel_cache(command: list[str], requests: list[str]) -> None:
    """Runs the rows side by side, with no drafts, so that no tuned kernel is left to compile."""
    shares = min(len(requests), CORES // 2)
    environment = os.environ | {"CUDAVEC_DRAFTS": "0"}
    processes = [
        Process([*command, "--untimed", *requests[i::shares]], environment) for i in range(shares)
    ]
    for process in processes:
        while process.read_fields(ROW_SECONDS):
            pass


def time_cudavec(
    command: list[str], requests: dict[Key, str], **settings: str
) -> Iterator[tuple[Key, Result]]:
    process = None
    for index, key in enumerate(requests):
        process = process or Process(
            [*command, *list(requests.values())[index:]], os.environ | settings
        )
        result = process.read_result(key)
        # A GPU's fault fails every later call of its process.
        if result.error:
            process.stop()
            process = None
        yield key, result
    if process:
        process.stop()


class Share:
    """Some of a peer's rows. If one of them ends their process, another takes the rest."""

    def __init__(self, command: list[str], keys: list[Key]) -> None:
        self.command, self.keys = command, keys
        self.lost: dict[Key, Result] = {}
        self.start(keys)

    def start(self, keys: list[Key]) -> None:
        self.process = Process([*self.command, *(str(it) for it in keys if it not in self.lost)])

    def wait_until_ready(self, deadline: float) -> str:
        """The peer's version, or nothing if it failed."""
        warming = None
        while True:
            left = deadline - time.monotonic()
            fields = self.process.read_fields(min(left, WARM_SECONDS) if warming else left)
            if fields and fields[0] == "ready":
                return fields[1]
            if fields:
                warming = parse_key(fields[1])
            elif warming and time.monotonic() < deadline:
                self.lost[warming], warming = Result(error=self.process.failure), None
                self.start(self.keys)
            else:
                return ""

    def time(self, key: Key) -> Result:
        if key in self.lost or self.process.failure:
            return self.lost.get(key, Result(error=self.process.failure))
        result = self.process.ask(key)
        if self.process.failure:
            self.start([])
            self.wait_until_ready(time.monotonic() + ROW_SECONDS)
        return result


class Peers:
    """All start up and compile side by side; then one at a time is asked to time a row."""

    def __init__(self, names: list[str], rows: dict[Key, Row], on_gpu: bool, shrink: int) -> None:
        self.names = names
        self.versions: dict[str, str] = {}
        self.shares: list[tuple[str, Share]] = []
        self.results: dict[Key, dict[str, Result]] = {}
        script = str(Path(__file__).with_name("timing.py"))
        for name in names:
            keys = [key for key, row in rows.items() if name not in row.without]
            count = min(len(keys), COMPILERS.get(name, 1) * min(CORES, 16) // 16 or 1)
            command = [sys.executable, script, name, "gpu" if on_gpu else "cpu", str(shrink)]
            self.shares += [(name, Share(command, keys[first::count])) for first in range(count)]

    def wait_until_ready(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for name, share in self.shares:
            if version := share.wait_until_ready(deadline):
                self.versions[name] = version

    def time(self, key: Key) -> dict[str, Result]:
        if key not in self.results:
            asked = [(name, share) for name, share in self.shares if key in share.keys]
            self.results[key] = {name: share.time(key) for name, share in asked}
        return self.results[key]

    def stop(self) -> None:
        for _, share in self.shares:
            share.process.stop()
