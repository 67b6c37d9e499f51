"""Times cudavec beside its peers, in one run, and checks its results against theirs."""

import argparse
import ctypes
import dataclasses
import importlib.util
import json
import os
import statistics
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from libraries import PEERS
from runners import Peers, Result, fill_kernel_cache, offer_cudnn, request, time_cudavec
from startup import time_startup
from steps import Step
from suites import FROM_PYTHON, ONLY_IF_NAMED, SUITES, all_rows
from workloads import Key, Row, parse_key

HERE = Path(__file__).parent
GPU_PEERS = ["torch", "compiled", "cupy", "jax"]
CPU_SHRINK = 6
RATIO_CAP = 10


@dataclasses.dataclass(frozen=True)
class Outcome:
    suite: str
    row: Key
    title: str
    cudavec: Result
    peers: dict[str, Result]
    gigabytes_per_second: float | None
    ratio: float | None  # the best peer's time over cudavec's
    agrees: bool | None  # with the result of at least one peer


def judge(suite: str, key: Key, row: Row, ours: Result, peers: dict[str, Result]) -> Outcome:
    bandwidth = ratio = agrees = None
    times = [peer.ms for peer in peers.values() if peer.ms]
    sums = [peer.checksum for peer in peers.values() if peer.checksum]
    if ours.ms and ours.checksum:
        bandwidth = (ours.least_bytes or row.bytes_moved()) / ours.ms / 1e6 or None
        if times:
            ratio = min(times) / ours.ms
            agrees = any(row.agrees(ours.checksum, it) for it in sums)
    title = f"{row.title}, {row.dtype.replace('float', 'f').replace('complex', 'c')}"
    return Outcome(suite, key, title, ours, peers, bandwidth, ratio, agrees)


def print_line(number: object, title: str, *cells: str) -> None:
    print(f"{number:>3}  {title:<38}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def print_outcome(outcome: Outcome, peer_names: list[str], with_costs: bool) -> None:
    def cell(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    def time_cell(result: Result) -> str:
        return "error" if result.error else cell(result.ms, "#.4g")

    peak = outcome.cudavec.peak_bytes
    costs = cell(outcome.cudavec.launches, "d"), cell(peak and peak / 2**20, ".0f")
    print_line(
        outcome.row,
        outcome.title,
        time_cell(outcome.cudavec),
        cell(outcome.gigabytes_per_second, ".0f"),
        *(costs if with_costs else ()),
        *(time_cell(outcome.peers.get(name, Result())) for name in peer_names),
        cell(outcome.ratio, ".2f"),
        {None: "", True: "ok", False: "DIFFERS"}[outcome.agrees],
    )
    results = {"cudavec": outcome.cudavec, **outcome.peers}
    if peak and not with_costs:
        peaks = [results.get(name, Result()).peak_bytes for name in ("cudavec", "", *peer_names)]
        print_line(
            "", "  peak MiB", *(cell(peak / 2**20 if peak else None, ".0f") for peak in peaks)
        )
    for name, result in results.items():
        if result.error or (outcome.agrees is False):
            numbers = " ".join(f"{it:.12g}" for it in result.checksum)
            print(f"       {name}: {result.error or numbers}", flush=True)


def print_mean(outcomes: list[Outcome]) -> None:
    if ratios := [min(outcome.ratio, RATIO_CAP) for outcome in outcomes if outcome.ratio]:
        mean = statistics.geometric_mean(ratios)
        print(f"Geometric mean of {len(ratios)} ratios, each capped at {RATIO_CAP}: {mean:.2f}")
        print(f"The median: {statistics.median(ratios):.2f}. The lowest: {min(ratios):.2f}")


def default_device(build: Path) -> tuple[str, bool]:
    """Its name, and whether it is a GPU."""
    library = ctypes.CDLL(str(build / "lib/libcudavec.so"))
    library.cv_last_error.restype = ctypes.c_char_p
    device, name = ctypes.c_int32(), ctypes.c_char_p()
    if library.cv_default_device(ctypes.byref(device)) or library.cv_device_name(
        ctypes.byref(name), device
    ):
        sys.exit(library.cv_last_error().decode())
    return (name.value or b"").decode(), device.value >= 0


def parse_options() -> argparse.Namespace:
    def names_among(known: Iterable[str], text: str) -> list[str]:
        names = [] if text == "none" else text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return names

    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", type=parse_key, help="such as 9, S1 or V3; by default all")
    add(
        "--suites",
        type=lambda text: names_among(SUITES, text),
        help="some of arrays (from Lua), flat (from C), python, vendor (FFT and inverse), "
        "steps (of real programs), steps_compiled, steps_python, programs, startup, sweep and "
        "variants (rows and steps at other shapes and types); by default all but the last two",
    )
    add(
        "--peers",
        type=lambda text: names_among(PEERS, text),
        help=f"none, or some of {','.join(PEERS)}; by default numpy on the CPU, and on a GPU "
        "the others that are installed, or for variants torch and compiled",
    )
    add(
        "--shrink",
        type=int,
        choices=[0, 6, 12],
        help=f"use 2^SHRINK times fewer elements; by default 0 on a GPU, else {CPU_SHRINK}",
    )
    add("--patience", type=float, default=240, help="seconds for the peers to start and compile")
    add("--output", type=Path, help="also write the figures to this JSON file")
    add("--build", type=Path, default="build", help=argparse.SUPPRESS)
    add("--lua", default="lua5.4", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.suites is None:
        options.suites = [name for name in SUITES if options.rows or name not in ONLY_IF_NAMED]
    known = {key for suite in options.suites for key in SUITES[suite]}
    if unknown := [key for key in options.rows if key not in known]:
        parser.error(f"there is no row {unknown[0]} in {' or '.join(options.suites)}")
    options.rows = set(options.rows) or known
    return options


def command_for(suite: str, on_gpu: bool, options: argparse.Namespace) -> list[str]:
    shrink = str(options.shrink)
    if suite in FROM_PYTHON:
        return [
            sys.executable,
            str(HERE / "timing.py"),
            "cudavec",
            "gpu" if on_gpu else "cpu",
            shrink,
        ]
    if suite == "flat":
        return [str(options.build / "bin/bench_flat"), "--shrink", shrink]
    compiled = ["--compiled"] if suite == "steps_compiled" else []
    return [options.lua, str(HERE / "rows.lua"), "--shrink", shrink, *compiled]


def requests_for(suite: str, rows: dict[Key, Row]) -> dict[Key, str]:
    return {key: str(key) if suite in FROM_PYTHON else request(key, rows[key]) for key in rows}


def compile_kernels(rows: dict[Key, Row], options: argparse.Namespace) -> None:
    """Python's turn comes second, when it finds most of its kernels in the cache."""
    from_lua = {key for name in options.suites if name not in FROM_PYTHON for key in SUITES[name]}
    from_python = SUITES["steps_python"] if "steps_python" in options.suites else []
    # Rows 33 and 34 exist only in C, and the largest rows would not fit side by side.
    for suite, keys in ("arrays", from_lua - {33, 34}), ("python", set(from_python)):
        chosen = {
            key: row
            for key, row in rows.items()
            if key in keys
            and "cudavec" not in row.unwarmed
            and (isinstance(row, Step) or 0 < row.bytes_moved() < 2**32)
        }
        requests = list(requests_for(suite, chosen).values())
        fill_kernel_cache(command_for(suite, True, options), requests)


def run_suite(
    suite: str, rows: dict[Key, Row], peers: Peers, on_gpu: bool, options: argparse.Namespace
) -> Iterable[Outcome]:
    rows = {key: rows[key] for key in SUITES[suite] if key in rows}
    if not rows:
        return
    print()
    costs = ["launches", "peak MiB"] if any(isinstance(it, Step) for it in rows.values()) else []
    print_line("", f"{suite}, in ms", "cudavec", "GB/s", *costs, *peers.names, "ratio", "result")
    timed: Iterable[tuple[Key, Result, dict[str, Result]]]
    if suite == "startup":
        timed = time_startup(list(rows), peers.names, on_gpu, options.shrink, options.lua)
    else:
        command = command_for(suite, on_gpu, options)
        results = time_cudavec(command, requests_for(suite, rows), CUDAVEC_DRAFTS="0")
        # cudavec runs ahead of its reader, so it must finish before a peer is timed.
        finished = list(results) if peers.names else results
        timed = ((key, ours, peers.time(key)) for key, ours in finished)
    for key, ours, theirs in timed:
        outcome = judge(suite, key, rows[key], ours, theirs)
        print_outcome(outcome, peers.names, bool(costs))
        yield outcome


def main() -> int:
    options, start = parse_options(), time.monotonic()
    device, on_gpu = default_device(options.build)
    if options.shrink is None:
        options.shrink = 0 if on_gpu else CPU_SHRINK
    rows = {key: row for key, row in all_rows(options.shrink).items() if key in options.rows}
    if options.peers is None:
        wanted = GPU_PEERS if on_gpu else ["numpy"]
        options.peers = [name for name in wanted if importlib.util.find_spec(PEERS[name][1])]
        for key in rows.keys() & SUITES["variants"]:
            rows[key] = dataclasses.replace(rows[key], without=("cupy", "jax"))
    os.environ["CUDAVEC_LIBRARY"] = str(options.build.resolve() / "lib/libcudavec.so")
    offer_cudnn()
    os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE.parent / "python"), *sys.path])
    print(
        device + (f", sizes divided by {2**options.shrink}" if options.shrink else ""), flush=True
    )

    outcomes: list[Outcome] = []
    served = {key: row for key, row in rows.items() if key not in SUITES["startup"]}
    peers = Peers(options.peers, served, on_gpu, options.shrink)
    report = {"device": device, "shrink": options.shrink, "versions": peers.versions}
    try:
        if on_gpu:
            compile_kernels(served, options)
        peers.wait_until_ready(options.patience)
        versions = ", ".join(f"{name} {version}" for name, version in peers.versions.items())
        print(f"Peers, ready after {time.monotonic() - start:.0f} s: {versions or 'none'}")
        for suite in options.suites:
            for outcome in run_suite(suite, rows, peers, on_gpu, options):
                outcomes.append(outcome)
                if options.output:
                    report["rows"] = [dataclasses.asdict(outcome) for outcome in outcomes]
                    options.output.write_text(json.dumps(report, indent=1) + "\n")
            print_mean([outcome for outcome in outcomes if outcome.suite == suite])
    finally:
        peers.stop()
    print(f"\nFinished after {time.monotonic() - start:.0f} s")
    return any(
        outcome.cudavec.error or outcome.agrees is False or (outcome.peers and not outcome.ratio)
        for outcome in outcomes
    )


if __name__ == "__main__":
    sys.exit(main())
