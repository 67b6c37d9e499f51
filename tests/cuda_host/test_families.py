"""NVRTC compiles every kernel for $STAND_IN_CAPABILITY, and each launch is one that a GPU takes."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import SOURCE, finish, start

SCRIPT = [os.environ["CUDAVEC_LUA"], SOURCE / "tests/cuda_host/families.lua"]
FAMILIES = sorted(finish(start(*SCRIPT)).printed.split())


@pytest.fixture(scope="module")
def runs():
    with ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        yield {name: pool.submit(lambda n: finish(start(*SCRIPT, n)), name) for name in FAMILIES}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_compiles_and_launches(runs, family):
    outcome = runs[family].result()
    assert outcome.launches
    assert set(outcome.compiles) <= {f"sm_{os.environ['STAND_IN_CAPABILITY']}"}


def test_no_kernel_is_left_out(runs):
    text = "".join(file.read_text() for file in (SOURCE / "kernels").glob("*.cu*"))
    kernels = set(
        re.findall(
            r"__global__\s+void\s+(?:__launch_bounds__\([^;{]*?\)\s+)?(\w+)\((?:const|\))", text
        )
    )
    launched = {name for run in runs.values() for name in run.result().launches}
    # These are compiled, but need a count above 0 or a real GPU to be launched.
    unlaunched = {"compact_write", "pivots_trace", "pivots_apply"}
    unlaunched |= {"attend"} if int(os.environ["STAND_IN_CAPABILITY"]) < 80 else set()
    assert kernels - launched == unlaunched, "families.lua needs a case for each kernel"
