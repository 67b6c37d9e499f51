"""Times cudavec beside its peers, in one run, and checks its results against theirs."""

import argparse
import ctypes
import dataclasses
import importlib.util
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from libraries import PEERS
from runners import Peers, Result, fill_kernel_cache, time_cudavec
from startup import time_startup
from suites import SUITES, all_rows
from workloads import Row

HERE = Path(__file__).parent
GPU_PEERS = ["torch", "compiled", "cupy", "jax"]
CPU_SHRINK = 6
RATIO_CAP = 10


@dataclasses.dataclass(frozen=True)
class Outcome:
    suite: str
    row: int
    title: str
    cudavec: Result
    peers: dict[str, Result]
    gigabytes_per_second: float | None
    ratio: float | None  # the best peer's time over cudavec's
    agrees: bool | None  # with the result of at least one peer


def judge(suite: str, number: int, row: Row, ours: Result, peers: dict[str, Result]) -> Outcome:
    bandwidth = ratio = agrees = None
    times = [peer.ms for peer in peers.values() if peer.ms]
    sums = [peer.checksum for peer in peers.values() if peer.checksum is not None]
    if ours.ms and ours.checksum is not None:
        bandwidth = row.bytes_moved() / ours.ms / 1e6 or None
        if times:
            ratio = min(times) / ours.ms
            agrees = any(math.isclose(ours.checksum, it, rel_tol=row.tolerance) for it in sums)
    title = f"{row.title}, {row.dtype.replace('float', 'f').replace('complex', 'c')}"
    return Outcome(suite, number, title, ours, peers, bandwidth, ratio, agrees)


def print_line(number: object, title: str, *cells: str) -> None:
    print(f"{number:>3}  {title:<38}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def print_outcome(outcome: Outcome, peer_names: list[str]) -> None:
    def cell(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    def time_cell(result: Result) -> str:
        return "error" if result.error else cell(result.ms, "#.4g")

    print_line(
        outcome.row,
        outcome.title,
        time_cell(outcome.cudavec),
        cell(outcome.gigabytes_per_second, ".0f"),
        *(time_cell(outcome.peers.get(name, Result())) for name in peer_names),
        cell(outcome.ratio, ".2f"),
        {None: "", True: "ok", False: "DIFFERS"}[outcome.agrees],
    )
    results = {"cudavec": outcome.cudavec, **outcome.peers}
    if outcome.cudavec.peak_bytes:
        peaks = [results.get(name, Result()).peak_bytes for name in ("cudavec", "", *peer_names)]
        print_line(
            "", "  peak MiB", *(cell(peak / 2**20 if peak else None, ".0f") for peak in peaks)
        )
    for name, result in results.items():
        if result.error or (outcome.agrees is False):
            print(f"       {name}: {result.error or result.checksum}", flush=True)


def print_mean(outcomes: list[Outcome]) -> None:
    if ratios := [min(outcome.ratio, RATIO_CAP) for outcome in outcomes if outcome.ratio]:
        mean = statistics.geometric_mean(ratios)
        print(f"Geometric mean of {len(ratios)} ratios, each capped at {RATIO_CAP}: {mean:.2f}")
        print(f"The lowest: {min(ratios):.2f}")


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
    add("rows", nargs="*", type=int, help="row numbers; by default all")
    add(
        "--suites",
        type=lambda text: names_among(SUITES, text),
        default=[name for name in SUITES if name != "sweep"],
        help="some of arrays (from Lua), flat (from C), python, vendor (FFT and inverse), "
        "programs, startup and sweep (other shapes and types); by default all but the last",
    )
    add(
        "--peers",
        type=lambda text: names_among(PEERS, text),
        help=f"none, or some of {','.join(PEERS)}; by default numpy on the CPU, and on a GPU "
        "the others that are installed",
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
    known = {number for suite in options.suites for number in SUITES[suite]}
    if unknown := set(options.rows) - known:
        parser.error(f"there is no row {min(unknown)} in {' or '.join(options.suites)}")
    options.rows = sorted(set(options.rows) or known)
    return options


def command_for(suite: str, on_gpu: bool, options: argparse.Namespace) -> list[str]:
    shrink = str(options.shrink)
    if suite == "python":
        return [
            sys.executable,
            str(HERE / "timing.py"),
            "cudavec",
            "gpu" if on_gpu else "cpu",
            shrink,
        ]
    if suite == "flat":
        return [str(options.build / "bin/bench_flat"), "--shrink", shrink]
    return [options.lua, str(HERE / "rows.lua"), "--shrink", shrink]


def run_suite(
    suite: str, rows: dict[int, Row], peers: Peers, on_gpu: bool, options: argparse.Namespace
) -> Iterable[Outcome]:
    rows = {number: rows[number] for number in SUITES[suite] if number in rows}
    if not rows:
        return
    print()
    print_line("", f"{suite}, in ms", "cudavec", "GB/s", *peers.names, "ratio", "result")
    timed: Iterable[tuple[int, Result, dict[str, Result]]]
    if suite == "startup":
        timed = time_startup(list(rows), peers.names, on_gpu, options.shrink, options.lua)
    else:
        results = time_cudavec(command_for(suite, on_gpu, options), rows)
        # cudavec runs ahead of its reader, so it must finish before a peer is timed.
        finished = list(results) if peers.names else results
        timed = ((number, ours, peers.time(number)) for number, ours in finished)
    for number, ours, theirs in timed:
        outcome = judge(suite, number, rows[number], ours, theirs)
        print_outcome(outcome, peers.names)
        yield outcome


def main() -> int:
    options, start = parse_options(), time.monotonic()
    device, on_gpu = default_device(options.build)
    if options.shrink is None:
        options.shrink = 0 if on_gpu else CPU_SHRINK
    if options.peers is None:
        wanted = GPU_PEERS if on_gpu else ["numpy"]
        options.peers = [name for name in wanted if importlib.util.find_spec(PEERS[name][1])]
    rows = {key: row for key, row in all_rows(options.shrink).items() if key in options.rows}
    os.environ["CUDAVEC_LIBRARY"] = str(options.build.resolve() / "lib/libcudavec.so")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE.parent / "python"), *sys.path])
    print(
        device + (f", sizes divided by {2**options.shrink}" if options.shrink else ""), flush=True
    )

    outcomes: list[Outcome] = []
    served = {number: row for number, row in rows.items() if number not in SUITES["startup"]}
    peers = Peers(options.peers, served, on_gpu, options.shrink)
    report = {"device": device, "shrink": options.shrink, "versions": peers.versions}
    try:
        if on_gpu:
            from_lua = {key: row for key, row in served.items() if key not in (33, 34)}
            fill_kernel_cache(command_for("arrays", on_gpu, options), from_lua)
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
