"""A dask.array that is too large for any one worker, on a dask.distributed cluster of GPUs.

Without --scheduler it starts a local cluster, with a worker for each GPU and at least two.
"""

import argparse
import math
from typing import Any

import cudavec as cv
import cudavec.numpy as np
import dask.array as da
from distributed import Client

RATE = 0.2
MIB = 2**20


def prepare_worker(rank: int, limit: int) -> str:
    if str(cv.default_device()) != "cpu":
        cv.set_default_device(f"cuda:{rank % cv.gpu_count()}")
    cv.set_memory_limit(limit)
    return str(cv.default_device())


def wave(size: int) -> Any:
    return np.sin(2 * np.pi / size * np.arange(size))


def strip(size: int, block_info: Any) -> Any:
    """Some rows of a square with one wave each way. Each is made on the worker that holds it."""
    first, last = block_info[None]["array-location"][0]
    return np.outer(wave(size)[first:last], wave(size))


def spread(u: Any) -> Any:
    """One step of the heat equation, which fuses into one kernel."""
    around = np.roll(u, 1, 0) + np.roll(u, -1, 0) + np.roll(u, 1, 1) + np.roll(u, -1, 1)
    return u + RATE * (around - 4 * u)


def compute(size: int, rows: int) -> None:
    chunks = da.core.normalize_chunks((rows, size), (size, size))
    plate = da.map_blocks(strip, size, chunks=chunks, meta=np.empty((0, 0)))
    vector = da.from_array(wave(size), chunks=size, asarray=False)
    later = plate.map_overlap(spread, depth={0: 1}, boundary="periodic", meta=np.empty((0, 0)))

    fading = 1 - 8 * RATE * math.sin(math.pi / size) ** 2
    for name, got, expected in [
        ("reduction", (plate**2).mean(), 0.25),
        ("product", (plate @ vector).max(), size / 2),
        ("stencil", later.max(), fading),
    ]:
        print(f"{name}: {got.compute():.12f}, and in theory {expected:.12f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument("--size", type=int, default=8192, help="the square's side, a multiple of 4")
    parser.add_argument("--rows", type=int, default=128, help="in each chunk")
    parser.add_argument("--limit", type=int, default=384, help="MiB of arrays for each worker")
    options = parser.parse_args()

    local = {
        "n_workers": max(2, cv.gpu_count()),
        "threads_per_worker": 1,
        "dashboard_address": None,
    }
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        # By address, so that the workers of one machine take its GPUs in turn.
        places = [
            client.run(prepare_worker, rank, options.limit * MIB, workers=[worker])[worker]
            for rank, worker in enumerate(sorted(client.nthreads()))
        ]
        print(f"{len(places)} workers, on {', '.join(places)}")
        print(f"the array has {8 * options.size**2 // MIB} MiB, and each may hold {options.limit}")
        compute(options.size, options.rows)
        print(f"the most that one held: {max(client.run(cv.memory_peak).values()) // MIB} MiB")


if __name__ == "__main__":
    main()
