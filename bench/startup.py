"""The start-up rows. Run as `startup.py PEER gpu|cpu sum|cold SHRINK`, it is one peer's process.

Each library first runs with empty caches, which times its first fused call, and then again with the
caches that this left, which times the process up to its first sum.
"""

import ctypes
import dataclasses
import os
import sys
import tempfile
import time
from collections.abc import Iterator

from libraries import PEERS
from runners import Process, Result
from suites import BARE_CONTEXT, FIRST_CALL, FIRST_SUM, SECOND_CALL
from timing import make_inputs
from workloads import make_rows

CACHES = ("CUDAVEC_CACHE_DIR", "CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR",
          "CUDA_CACHE_PATH")  # fmt: skip


def time_to_answer(command: list[str], number: int, environment: dict[str, str]) -> Result:
    start = time.perf_counter()
    process = Process(command, environment)
    result = process.read_result(number)
    ms = (time.perf_counter() - start) * 1e3
    process.child.wait()
    return result if result.error else dataclasses.replace(result, ms=ms)


def median_time(command: list[str], number: int, environment: dict[str, str]) -> Result:
    runs = [time_to_answer(command, number, environment) for _ in range(3)]
    return sorted(runs, key=lambda run: run.ms or 0)[1]


def time_startup(
    numbers: list[int], peers: list[str], on_gpu: bool, shrink: int, lua: str
) -> Iterator[tuple[int, Result, dict[str, Result]]]:
    ours = [lua, os.path.splitext(__file__)[0] + ".lua"]
    theirs = {name: [sys.executable, __file__, name, "gpu" if on_gpu else "cpu"] for name in peers}
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {name: os.path.join(folder, name) for name in CACHES}
        cold = {}
        # The peers take seconds, so they run side by side; cudavec runs alone.
        for group in ({"cudavec": ours}, theirs):
            started = {
                name: Process([*command, "cold", str(shrink)], environment)
                for name, command in group.items()
            }
            for name, process in started.items():
                cold[name] = process.read_result(FIRST_CALL)
                if name == "cudavec":
                    second = process.read_result(SECOND_CALL)
                process.child.wait()
        if FIRST_SUM in numbers:
            sums = {
                name: time_to_answer([*command, "sum", "0"], FIRST_SUM, environment)
                for name, command in theirs.items()
                if name != "compiled"
            }
            yield FIRST_SUM, median_time([*ours, "sum"], FIRST_SUM, environment), sums
        if FIRST_CALL in numbers:
            yield FIRST_CALL, cold.pop("cudavec"), cold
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
        library.wait(result := library.prepare(row.work)(*inputs))
        ms = (time.perf_counter() - start) * 1e3
        print(FIRST_CALL, ms, float(library.checksum(result)), sep="\t", flush=True)
    os._exit(0)  # an orderly exit takes a peer seconds


if __name__ == "__main__":
    main(*sys.argv[1:])
