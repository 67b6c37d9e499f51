"""Times whole NumPy scripts under cudavec.numpy and under a peer, by changing their import.

Each figure is the median of three runs, after one that fills the kernel caches. A script ends by
printing, which waits for the device.
"""

import argparse
import contextlib
import io
import re
import statistics
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "tests/numpy_names/scripts"
# What each script's SCALE is on a GPU.
SCALES = {"heat": 100, "nbody": 100, "options": 100, "kmeans": 5000, "reaction": 128}


def run(name: str, module: str, scale: int) -> tuple[float, list[float]]:
    """The milliseconds, and the numbers that it printed."""
    source = (FOLDER / f"{name}.py").read_text().replace("SCALE = 1\n", f"SCALE = {scale}\n")
    code = compile(source.replace("import numpy as", f"import {module} as"), name, "exec")
    times = []
    for _ in range(4):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            start = time.perf_counter()
            exec(code, {})
            times.append(1e3 * (time.perf_counter() - start))
    numbers = re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", printed.getvalue())
    return statistics.median(times[1:]), list(map(float, numbers))


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench scripts", description=__doc__)
    parser.add_argument("--peer", choices=["cupy", "numpy"], default="cupy")
    parser.add_argument("--shrink", type=int, default=1, help="divides each script's scale")
    options = parser.parse_args()

    print(f"{'in ms':<10}{'cudavec':>10}{options.peer:>10}{'ratio':>10}{'result':>10}")
    ratios, failed = [], False
    for name, scale in SCALES.items():
        (ours, got), (theirs, want) = (
            run(name, module, max(scale // options.shrink, 1))
            for module in ("cudavec.numpy", options.peer)
        )
        agrees = all(abs(a - b) <= 1e-3 * (1 + abs(b)) for a, b in zip(got, want, strict=True))
        ratios.append(theirs / ours)
        failed |= not agrees
        verdict = "ok" if agrees else "DIFFERS"
        print(f"{name:<10}{ours:>10.1f}{theirs:>10.1f}{ratios[-1]:>10.2f}{verdict:>10}", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
