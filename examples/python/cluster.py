"""Heat spreads through a plate that is shared among the workers of a dask.distributed cluster.

Each worker keeps a strip on a device of its own, and sends its edge rows to its neighbours. Without
--scheduler it starts a local cluster, with a worker for each GPU and at least two.
"""

import argparse
import math
from typing import Any

import cudavec as cv
from distributed import Client

RATE = 0.2
# With this many rows from each neighbour, a strip can take this many steps alone.
HALO = 8


def prepare_worker(rank: int) -> None:
    cv.seed()  # Each process starts with the seed 0, so all workers would draw the same numbers.
    if str(cv.default_device()) != "cpu":
        cv.set_default_device(f"cuda:{rank % cv.gpu_count()}")


def first_strip(rank: int, rows: int, size: int) -> cv.Array:
    """One wave each way across a square that wraps around. Such a wave only fades."""
    wave = cv.sin(2 * math.pi / size * cv.arange(size))
    return wave[rank * rows : (rank + 1) * rows, None] * wave


def edge(strip: cv.Array, last: bool) -> cv.Array:
    return strip[-HALO:] if last else strip[:HALO]


def advance(above: cv.Array, strip: cv.Array, below: cv.Array) -> cv.Array:
    u = cv.concat([above, strip, below])
    for _ in range(HALO):
        centre = u[1:-1]
        around = u[:-2] + u[2:] + cv.roll(centre, 1, axis=1) + cv.roll(centre, -1, axis=1)
        u = centre + RATE * (around - 4 * centre)
        cv.eval(u)
    return u


def simulate(client: Any, rows: int, rounds: int) -> cv.Array:
    workers = sorted(client.nthreads())  # by address, so those of one machine are neighbours
    count = len(workers)

    def on(rank: int, function: Any, *arguments: Any) -> Any:
        return client.submit(function, *arguments, workers=workers[rank % count], pure=False)

    client.gather([on(rank, prepare_worker, rank) for rank in range(count)])
    strips = [on(rank, first_strip, rank, rows, rows * count) for rank in range(count)]
    for _ in range(rounds):
        strips = [
            on(
                rank,
                advance,
                on(rank - 1, edge, strips[rank - 1], True),
                strips[rank],
                on(rank + 1, edge, strips[(rank + 1) % count], False),
            )
            for rank in range(count)
        ]
    places = client.gather([on(i, lambda it: str(it.device), it) for i, it in enumerate(strips)])
    print(f"{count} workers, on {', '.join(places)}")
    return cv.concat(client.gather(strips))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="the address of a running cluster")
    parser.add_argument("--rows", type=int, default=256, help=f"for each worker; at least {HALO}")
    parser.add_argument("--rounds", type=int, default=10, help=f"of {HALO} steps each")
    parser.add_argument("--output", help="a .npy file for the last temperatures")
    options = parser.parse_args()
    if options.rows < HALO:
        parser.error(f"--rows must be at least {HALO}")

    local = {
        "n_workers": max(2, cv.gpu_count()),
        "threads_per_worker": 1,
        "dashboard_address": None,
    }
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        plate = simulate(client, options.rows, options.rounds)

    size, steps = plate.shape[0], options.rounds * HALO
    fading = (1 - 8 * RATE * math.sin(math.pi / size) ** 2) ** steps
    error = cv.max(abs(plate - fading * first_strip(0, size, size)))
    print(f"after {steps} steps the wave is {fading:.4f} of its height, to within {error:.0e}")
    if options.output:
        cv.save(options.output, plate)


if __name__ == "__main__":
    main()
