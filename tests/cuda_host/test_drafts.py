"""When an expression runs as its draft, and when its tuned kernel is compiled."""

import re

import pytest
from processes import lua

SMALL, LARGE = "cv.eval(cv.empty(65536) + 1) ", "cv.eval(cv.empty(65537) + 1) "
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


def test_the_second_large_launch_tunes_it_for_good(steps):
    assert steps(LARGE + SMALL + LARGE + SMALL) == [DRAFT, 257, 256, TUNED, 129, 128]
    assert steps(SMALL + LARGE) == [128, 129]


def test_drafts_can_be_turned_off(steps):
    steps(SMALL)
    assert steps(SMALL + 2 * LARGE, CUDAVEC_DRAFTS="0") == [TUNED, 128, 129, 129]


def test_a_recorded_run_has_no_drafts(steps, tmp_path):
    assert steps(SMALL, CUDAVEC_RECORD=tmp_path / "record") == [TUNED, 128]
