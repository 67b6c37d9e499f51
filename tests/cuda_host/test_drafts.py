"""When an expression runs as its draft, and when its tuned kernel is compiled."""

import os
import re

import pytest
from processes import lua

SMALL, LARGE = "cv.eval(cv.empty(65536) + 1) ", "cv.eval(cv.empty(65537) + 1) "
UNTIL_TUNED = f"repeat {LARGE} until cv.counters().kernels == 2 "
DRAFT, TUNED = "map_draft.cu", "map.cu"


@pytest.fixture
def steps(tmp_path):
    """The files that a process compiles, and the blocks of its launches."""

    def run(code, **settings):
        log = lua(code, **{"CUDAVEC_DRAFTS": "", "CUDAVEC_CACHE_DIR": tmp_path} | settings).log
        found = re.findall(r"compiling (\S+)|launching map on \S+ (\d+) blocks", log)
        return [file or int(blocks) for file, blocks in found]

    return run


def test_small_launches_keep_the_draft(steps):
    assert steps(3 * SMALL) == [DRAFT, 256, 256, 256]
    assert steps(SMALL) == [256]


def test_the_second_large_launch_has_it_tuned_in_the_background(steps):
    seen = steps(LARGE + SMALL + LARGE + UNTIL_TUNED + SMALL)
    assert seen[:3] == [DRAFT, 257, 256] and seen[-2:] == [129, 128]
    assert [it for it in seen[3:-2] if it != 257] == [TUNED]
    assert steps(SMALL + LARGE) == [128, 129]


def test_it_takes_over_with_no_cache_too(steps, tmp_path):
    (tmp_path / "file").touch()
    seen = steps(2 * LARGE + UNTIL_TUNED, CUDAVEC_CACHE_DIR=tmp_path / "file/cache")
    assert [it for it in seen if it != 257] == [DRAFT, TUNED, 129]


def test_it_takes_over_in_a_graph(steps):
    code = """
        local x, y = cv.empty(65537):eval(), cv.empty(9):eval()
        local step = cv.compile(function() x:add_(1) y:mul_(3) end)
        repeat step() until cv.counters().kernels == 3
    """
    assert steps(code)[-2:] == [129, 1]


@pytest.mark.parametrize("ending", ["", "os.exit(0)", "os.exit(0, true)", "cv.shutdown()"])
@pytest.mark.parametrize("delay", [0, 0.01, 0.04])
def test_a_process_may_end_during_a_compile(steps, ending, delay):
    """With the draft in the cache, NVRTC first runs on the other thread."""
    steps(SMALL)
    wait = f"local t = cv.clock() repeat until cv.clock() > t + {delay} "
    assert steps(2 * LARGE + wait + ending)[0] == 257


def test_the_kernels_of_a_plan_all_start_before_the_first_launch(tmp_path):
    code = """
        local x = cv.empty { 300, 300 }
        local y = (x - x:sum(1, true)):amax(2, true) * x:t()
        y:sum():eval()
        print(cv.counters().launches)
    """
    outcome = lua(code, CUDAVEC_CACHE_DIR=tmp_path)
    assert int(outcome.printed) > 1
    if len(os.sched_getaffinity(0)) > 1:
        assert outcome.log.split("launching")[0].count("compiling") > 1


def test_drafts_can_be_turned_off(steps):
    steps(SMALL)
    assert steps(SMALL + 2 * LARGE, CUDAVEC_DRAFTS="0") == [TUNED, 128, 129, 129]


def test_a_recorded_run_has_no_drafts(steps, tmp_path):
    assert steps(SMALL, CUDAVEC_RECORD=tmp_path / "record") == [TUNED, 128]


def test_a_fold_of_any_size_is_tuned_after_its_second_launch(steps):
    fold = "cv.empty(9):sum():eval() "
    assert steps(fold) == ["reduce_draft.cu"]
    assert steps(f"repeat {fold} until cv.counters().kernels == 2") == ["reduce.cu"]
