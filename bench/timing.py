"""One peer's process: timing.py PEER gpu|cpu SHRINK ROW...

It first runs each row once, which compiles it, and prints "ready<TAB>version". Then for each row
number on its input it prints "row<TAB>milliseconds<TAB>checksum" or "row<TAB>error<TAB>message".
"""

import os
import statistics
import sys
import time
from collections.abc import Callable

from libraries import PEERS, NumPy
from workloads import Array, Row, make_rows

BATCHES, BATCH_MS, MOST_CALLS = 5, 8, 2000
# A call that takes this long is steady enough to be timed once.
SLOW_MS = 100


def make_inputs(library: NumPy, row: Row) -> list[Array]:
    return [library.make_input(number, shape, row.dtype) for number, shape in enumerate(row.shapes)]


def time_calls(
    wait: Callable[[Array], object], work: Callable[..., Array], inputs: list[Array]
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
    calls = min(int(BATCH_MS / single) + 1, MOST_CALLS)
    return statistics.median(time_batch(calls) for _ in range(BATCHES))


def describe(error: Exception) -> str:
    return "error\t" + " ".join(f"{type(error).__name__}: {error}".split())[:300]


def main(peer: str, device: str, shrink: str, *numbers: str) -> None:
    # Whatever the libraries print must not get among the answers.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    library, rows = PEERS[peer][0](device == "gpu"), make_rows(int(shrink))
    prepared, failures = {}, {}
    for number in map(int, numbers):
        try:
            work = library.prepare(rows[number].work)
            checksum = float(library.checksum(work(*make_inputs(library, rows[number]))))
            prepared[number] = work, checksum
        except Exception as error:
            failures[number] = describe(error)
        library.release_memory()
    print("ready", library.version(), sep="\t", file=answers)

    for number in map(int, sys.stdin):
        try:
            if number in failures:
                answer = failures[number]
            else:
                work, checksum = prepared[number]
                ms = time_calls(library.wait, work, make_inputs(library, rows[number]))
                answer = f"{ms}\t{checksum}"
        except Exception as error:
            answer = describe(error)
        library.release_memory()
        print(number, answer, sep="\t", file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
