"""Times the host's share: small compiled calls, transfers, and first calls with no cache."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from runners import offer_cudnn, request, time_cudavec
from steps import make_steps
from workloads import Key

HERE = Path(__file__).parent


def main() -> int:
    parser = argparse.ArgumentParser("./dev bench host", description=__doc__)
    parser.add_argument("--shrink", choices=["0", "6", "12"], default="0", help="of the steps")
    parser.add_argument("--lua", default="lua5.4", help=argparse.SUPPRESS)
    options = parser.parse_args()
    offer_cudnn()

    print("in ms", flush=True)
    subprocess.check_call(
        [options.lua, HERE / "host.lua"], env=os.environ | {"CUDAVEC_DRAFTS": "0"}
    )
    steps = make_steps(int(options.shrink))
    requests: dict[Key, str] = {key: request(key, step) for key, step in steps.items()}
    command = [options.lua, str(HERE / "rows.lua"), "--shrink", options.shrink, "--first"]
    with tempfile.TemporaryDirectory() as os.environ["CUDAVEC_CACHE_DIR"]:
        results = dict(time_cudavec(command, requests))
    print(*(f"{key} {it.error or round(it.ms or 0)}" for key, it in results.items()), sep=", ")
    median = statistics.median(it.ms for it in results.values() if it.ms)
    print(f"{'the median of those first calls, in one process':<62}{median:>10.4g}")
    return any(it.error for it in results.values())


if __name__ == "__main__":
    sys.exit(main())
