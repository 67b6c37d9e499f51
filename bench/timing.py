"""One peer's process: timing.py PEER gpu|cpu SHRINK ROW...

It first runs each row once, which compiles it, and prints "ready<TAB>version". Then for each row
number on its input it prints "row<TAB>milliseconds<TAB>checksum" or "row<TAB>error<TAB>message".
A program adds its peak memory. The peer "cudavec" does not wait to be asked.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable

from libraries import PEERS, Cudavec, NumPy
from suites import all_rows
from workloads import Array, Row

# A batch is long beside its one wait, which takes JAX about a millisecond.
BATCHES, BATCH_MS, MOST_CALLS = 5, 40, 2000
# A call that takes this long is steady enough to be timed once.
SLOW_MS = 100


def make_inputs(library: NumPy, row: Row) -> list[Array]:
    shapes = enumerate(row.shapes)
    return [library.make_input(number, shape, row.dtype, row.skipped) for number, shape in shapes]


def time_calls(
    wait: Callable[[Array], object],
    work: Callable[..., Array],
    inputs: list[Array],
    batch_ms: float = BATCH_MS,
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


def main(peer: str, device: str, shrink: str, *numbers: str) -> None:
    # Whatever the libraries print must not get among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    library = (Cudavec if peer == "cudavec" else PEERS[peer][0])(device == "gpu")
    rows, prepared, failures = all_rows(int(shrink)), {}, {}
    # The smallest sizes serve only to check results.
    batch_ms = BATCH_MS if int(shrink) < 12 else 0
    for number in map(int, numbers):
        try:
            work = library.prepare(rows[number].work)
            result = work(*make_inputs(library, rows[number]))
            checksum = float(library.checksum(result) if rows[number].shapes else result)
            prepared[number] = work, checksum
        except Exception as error:
            failures[number] = describe(error)
        result = None
        library.release_memory()
    print("ready", library.version(), sep="\t", file=answers)

    for number in map(int, numbers if peer == "cudavec" else sys.stdin):
        try:
            if number in failures:
                answer = failures[number]
            elif inputs := make_inputs(library, rows[number]):
                work, checksum = prepared[number]
                answer = f"{time_calls(library.wait, work, inputs, batch_ms)}\t{checksum}"
            else:
                work, checksum = prepared[number]
                peak = library.peak_memory(work)  # which also fills the memory pool
                answer = f"{time_program(work)}\t{checksum}\t{peak}"
        except Exception as error:
            answer = describe(error)
        inputs = []
        library.release_memory()
        print(number, answer, sep="\t", file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
