"""The start-up rows. Run as `startup.py PEER gpu|cpu sum|cold SHRINK`, it is one peer's process.

Each library first runs with empty caches, which times its first fused call, and then again with the
caches that this left, which times the process up to its first sum.
"""

import ctypes
import dataclasses
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence

from libraries import PEERS
from runners import Process, Result
from suites import BARE_CONTEXT, FIRST_CALL, FIRST_SUM, SECOND_CALL
from timing import make_inputs
from workloads import Key, make_rows

CACHES = ("CUDAVEC_CACHE_DIR", "CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR",
          "CUDA_CACHE_PATH")  # fmt: skip
RUNS = 5  # of each of cudavec's processes


def time_to_answer(command: list[str], number: int, environment: dict[str, str]) -> Result:
    start = time.perf_counter()
    process = Process(command, environment)
    result = process.read_result(number)
    ms = (time.perf_counter() - start) * 1e3
    process.child.wait()
    return result if result.error else dataclasses.replace(result, ms=ms)


def median(runs: Sequence[Result]) -> Result:
    ordered = sorted(runs, key=lambda run: run.ms or 0)
    return next((run for run in runs if run.error), ordered[len(runs) // 2])


def median_time(command: list[str], number: int, environment: dict[str, str]) -> Result:
    return median([time_to_answer(command, number, environment) for _ in range(RUNS)])


def first_two_calls(command: list[str], environment: dict[str, str]) -> tuple[Result, Result]:
    shutil.rmtree(environment["CUDAVEC_CACHE_DIR"], ignore_errors=True)
    process = Process(command, environment)
    calls = process.read_result(FIRST_CALL), process.read_result(SECOND_CALL)
    process.child.wait()
    return calls


def time_startup(
    numbers: list[Key], peers: list[str], on_gpu: bool, shrink: int, lua: str
) -> Iterator[tuple[int, Result, dict[str, Result]]]:
    ours = [lua, os.path.splitext(__file__)[0] + ".lua"]
    theirs = {name: [sys.executable, __file__, name, "gpu" if on_gpu else "cpu"] for name in peers}
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {name: os.path.join(folder, name) for name in CACHES}
        calls = [first_two_calls([*ours, "cold", str(shrink)], environment) for _ in range(RUNS)]
        first, second = map(median, zip(*calls, strict=True))
        # The peers take seconds, so they run once, side by side.
        started = {
            name: Process([*command, "cold", str(shrink)], environment)
            for name, command in theirs.items()
        }
        cold = {}
        for name, process in started.items():
            cold[name] = process.read_result(FIRST_CALL)
            process.child.wait()
        if FIRST_SUM in numbers:
            sums = {
                name: time_to_answer([*command, "sum", "0"], FIRST_SUM, environment)
                for name, command in theirs.items()
                if name != "compiled"
            }
            yield FIRST_SUM, median_time([*ours, "sum"], FIRST_SUM, environment), sums
        if FIRST_CALL in numbers:
            yield FIRST_CALL, first, cold
        if BARE_CONTEXT in numbers and on_gpu:
            path = ctypes.c_char_p()
            library = ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"])
            library.cv_dependency_path(ctypes.byref(path), b"cudart")
            command = [*ours, "context", os.fsdecode(path.value or b"")]
            yield BARE_CONTEXT, median_time(command, BARE_CONTEXT, environment), {}
        if SECOND_CALL in numbers and on_gpu:
            yield SECOND_CALL, second, {}


def main(peer: str, device: str, task: str, shrink: str) -> None:
    library = PEERS[peer][0](device == "gpu")
    with library.on_device():
        total = float(library.xp.arange(1024, dtype=library.xp.float32).sum())
    print(FIRST_SUM, 0, total, sep="\t", flush=True)
    if task == "cold":
        row = make_rows(int(shrink))[10]
        inputs = make_inputs(library, row)
        assert library.special  # its import is no part of the call
        library.wait(inputs[-1])
        start = time.perf_counter()
        library.wait(result := library.prepare(row)(*inputs))
        ms = (time.perf_counter() - start) * 1e3
        print(FIRST_CALL, ms, float(library.checksum(result)), sep="\t", flush=True)
    os._exit(0)  # an orderly exit takes a peer seconds


if __name__ == "__main__":
    main(*sys.argv[1:])
