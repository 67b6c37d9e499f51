"""One peer's process: timing.py PEER gpu|cpu SHRINK [--untimed] ROW...

It first runs each row once, which compiles it, after printing "warming<TAB>row", and then prints
"ready<TAB>version". For each row on its input it then prints "row<TAB>milliseconds<TAB>checksum" or
"row<TAB>error<TAB>message". A program adds its peak memory.

The peer "cudavec" answers for its rows at once, as rows.lua does.
"""

import contextlib
import functools
import os
import statistics
import sys
import time
from collections.abc import Callable

from libraries import PEERS, Cudavec, NumPy, results_of
from steps import Step
from suites import all_rows
from workloads import Array, Key, Row, parse_key

BATCHES, MOST_CALLS = 5, 2000
# A call that takes this long is steady enough to be timed once.
SLOW_MS = 100


def make_inputs(library: NumPy, row: Row) -> list[Array]:
    if isinstance(row, Step):
        return [library.make_step_input(number, it) for number, it in enumerate(row.inputs)]
    shapes = enumerate(row.shapes)
    return [library.make_input(number, shape, row.dtype, row.skipped) for number, shape in shapes]


def checksum_of(library: NumPy, row: Row, result: Array, inputs: list[Array]) -> str:
    if isinstance(row, Step):
        results = results_of(row.checked(library, result, *inputs) if row.checked else result)
        return ",".join(str(float(number)) for it in results for number in library.sketch(it))
    return str(float(library.checksum(result) if inputs else result))


def time_calls(
    wait: Callable[[Array], object],
    work: Callable[..., Array],
    inputs: list[Array],
    batch_ms: float = Row.batch_ms,
) -> float:
    """The median over batches of the wall-clock milliseconds a call, with one wait a batch."""

    def time_batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            work(*inputs)
        wait(work(*inputs))
        return (time.perf_counter() - start) * 1e3 / calls

    time_batch(2)  # fills the memory pool
    single = time_batch(1)
    if single > SLOW_MS:
        return single
    calls = min(int(batch_ms / single) + 1, MOST_CALLS)
    return statistics.median(time_batch(calls) for _ in range(BATCHES))


def time_program(work: Callable[[], Array]) -> float:
    start = time.perf_counter()
    float(work())
    return (time.perf_counter() - start) * 1e3


def describe(error: Exception) -> str:
    return "error\t" + " ".join(f"{type(error).__name__}: {error}".split())[:300]


def main(peer: str, device: str, shrink: str, *arguments: str) -> None:
    # Whatever the libraries print must not get among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    library = (Cudavec if peer == "cudavec" else PEERS[peer][0])(device == "gpu")
    rows, timed = all_rows(int(shrink)), "--untimed" not in arguments
    keys = [parse_key(text) for text in arguments if text != "--untimed"]

    @functools.cache
    def prepare(key: Key) -> tuple[Callable[..., Array], str]:
        work, inputs = library.prepare(rows[key]), make_inputs(library, rows[key])
        if peer == "cudavec":
            work(*inputs)  # so that the call which is checked has tuned kernels
        return work, checksum_of(library, rows[key], work(*inputs), inputs)

    def measure(key: Key) -> list[object]:
        (work, checksum), row = prepare(key), rows[key]
        if not (inputs := make_inputs(library, row)):
            peak = library.peak_memory(work)  # which also fills the memory pool
            return [time_program(work), checksum, peak]
        # The smallest sizes serve only to check results.
        batch_ms = row.batch_ms if int(shrink) < 12 else 0
        ms = time_calls(library.wait, work, inputs, batch_ms) if timed else 0
        if isinstance(library, Cudavec) and isinstance(row, Step):
            return [ms, checksum, *library.costs(work, inputs)]
        return [ms, checksum]

    if peer != "cudavec":
        for key in keys:
            if peer not in rows[key].unwarmed:
                print("warming", key, sep="\t", file=answers)
                # It is tried again when asked for, since other processes may have had the memory.
                with contextlib.suppress(Exception):
                    prepare(key)
                library.release_memory()
        print("ready", library.version(), sep="\t", file=answers)

    for key in keys if peer == "cudavec" else (parse_key(line.strip()) for line in sys.stdin):
        try:
            answer = measure(key)
        except Exception as error:
            answer = [describe(error)]
        library.release_memory()
        print(key, *answer, sep="\t", file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
