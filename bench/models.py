"""Times whole models from Lua beside PyTorch, with random weights, and compares their results."""

import argparse
import contextlib
import gc
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from models_torch import gpt, make_step, network, resnet
from runners import offer_cudnn

# The tolerance is a share of the result's norm.
ROWS = {
    "M1": ("GPT-2, one token, f16", gpt, 1e-2),
    "M2": ("GPT-2 forward, bf16", gpt, 5e-2),
    "M3": ("GPT-2 training step, bf16", gpt, 5e-2),
    "M4": ("ResNet-18 forward, f16", resnet, 1e-2),
    "M5": ("ResNet-18 training step, bf16", resnet, 5e-2),
    "M6": ("small training step, f32", network, 1e-4),
}
MODES = ["eager", "graph", "compiled"]
torch.backends.cudnn.benchmark = True


def time_peer(row: str, path: str, device: str, mode: str, calls: int) -> tuple[float, Any, int]:
    """The milliseconds of a call, the third call's result, and the peak bytes on a GPU."""
    gc.collect()
    step, on_gpu = make_step(ROWS[row][1], path, device, mode == "compiled"), device != "cpu"
    wait = torch.cuda.synchronize if on_gpu else torch.cpu.synchronize
    wait()
    # A graph is captured after a warm-up on another stream.
    with torch.cuda.stream(torch.cuda.Stream()) if on_gpu else contextlib.nullcontext():
        for _ in range(3):
            third = step()
    wait()
    third = (third[0] if isinstance(third, tuple) else third).flatten()[: 2**16].float().cpu()
    if mode == "graph":
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            step()
        step = graph.replay
    if on_gpu:
        torch.cuda.reset_peak_memory_stats()
    times = []
    for _ in range(7):
        start = time.perf_counter()
        for _ in range(calls):
            step()
        wait()
        times.append(1e3 * (time.perf_counter() - start) / calls)
    return (
        statistics.median(times),
        third.numpy(),
        torch.cuda.max_memory_allocated() if on_gpu else 0,
    )


def run_lua(
    row: str, job: str, path: str, options: argparse.Namespace, **settings: str
) -> list[str]:
    command = [options.lua, Path(__file__).with_suffix(".lua"), row, job, path]
    command += ["small"] * options.small
    return subprocess.check_output(command, text=True, env=os.environ | settings).split()


def prepare(row: str, path: str, options: argparse.Namespace) -> str:
    """Fills both sides' caches of kernels, and gives the device."""
    (device,) = run_lua(row, "save", path, options, CUDAVEC_DRAFTS="0")
    if "compiled" in options.modes:
        make_step(ROWS[row][1], path, device, True)()
    return device


def run_row(row: str, path: str, device: str, options: argparse.Namespace) -> tuple[float, bool]:
    """Prints its line, and gives its ratio and whether the results agree."""
    first = float(run_lua(row, "first", path, options, CUDAVEC_CACHE_DIR=f"{path}.cache")[0])
    (ours, peak), got = map(float, run_lua(row, "time", path, options)), np.load(f"{path}.npy")
    modes = [mode for mode in options.modes if mode != "graph" or device != "cpu"]
    peers = {mode: time_peer(row, path, device, mode, 1 if options.small else 10) for mode in modes}
    title, _, tolerance = ROWS[row]
    norm = np.linalg.norm
    agrees = all(norm(got - want) <= tolerance * norm(want) for _, want, _ in peers.values())
    ratio = min(ms for ms, *_ in peers.values()) / ours
    cells = [f"{ours:#.4g}", f"{first:.2f}", f"{peak / 2**20:.0f}"]
    cells += [f"{peers[mode][0]:#.4g}" if mode in peers else "" for mode in MODES]
    cells.append(f"{peers['eager'][2] / 2**20:.0f}" if "eager" in peers else "")
    print_line(f"{row}  {title}", *cells, f"{ratio:.2f}", "ok" if agrees else "DIFFERS")
    return ratio, agrees


def print_line(title: str, *cells: str) -> None:
    print(f"{title:<36}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench models", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES, help="PyTorch's")
    parser.add_argument("--small", action="store_true", help="tiny models, which a CPU can run")
    parser.add_argument("--output", type=Path, help="also write the ratios to this JSON file")
    parser.add_argument("--lua", default="lua5.4", help=argparse.SUPPRESS)
    options = parser.parse_args()
    offer_cudnn()

    print_line("in ms", "cudavec", "first, s", "peak MiB", *MODES, "eager MiB", "ratio", "result")
    rows = list(dict.fromkeys(options.rows))
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        # In a process that has compiled another model, torch.compile would take shapes as dynamic.
        workers = {row: ProcessPoolExecutor(1, get_context("spawn")) for row in rows}
        preparing = [
            stack.enter_context(worker).submit(prepare, row, f"{folder}/{row}", options)
            for row, worker in workers.items()
        ]
        devices = [it.result() for it in preparing]
        outcomes = [
            workers[row].submit(run_row, row, f"{folder}/{row}", device, options).result()
            for row, device in zip(rows, devices, strict=True)
        ]
    ratios = [ratio for ratio, _ in outcomes]
    if options.output:
        found = [
            {"suite": "models", "row": row, "title": ROWS[row][0], "ratio": ratio}
            for row, ratio in zip(rows, ratios, strict=True)
        ]
        options.output.write_text(json.dumps({"rows": found}, indent=1) + "\n")
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}")
    print(f"The median: {statistics.median(ratios):.2f}")
    return not all(agrees for _, agrees in outcomes)


if __name__ == "__main__":
    sys.exit(main())
