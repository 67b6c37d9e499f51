"""Kernels and launches are fitted to the card, within limits that leave the bits alone."""

import os
import re

import pytest
from processes import lua

CAPABILITIES = {"GTX 1080": 61, "T4": 75, "RTX 4090": 89, "H100": 90}
OLDEST = 60 if os.environ["CUDAVEC_CUDA_VERSION"] == "12" else 75
CARDS = [card for card, capability in CAPABILITIES.items() if capability >= OLDEST]
SCAN = "cv.eval(cv.empty(1 << 22, 'float32'):cumsum())"


def blocks(card, code, kernel):
    log = lua(code, STAND_IN_CARD=card).log
    return int(re.search(rf"launching {kernel} on cuda:0: (\d+) blocks", log)[1])


def resident_blocks(card, code, kernel, cache):
    """What the kernel's PTX asks to have on a multiprocessor."""
    lua(code, STAND_IN_CARD=card, CUDAVEC_PTX=CAPABILITIES[card], CUDAVEC_CACHE_DIR=cache)
    text = b"".join(file.read_bytes() for file in cache.rglob("*") if file.is_file())
    return int(re.search(rb"\.entry %b\([^{]*\.minnctapersm (\d+)" % kernel.encode(), text)[1])


@pytest.mark.parametrize("card", CARDS)
def test_a_scan_asks_for_the_blocks_that_fit_and_keeps_its_tiles(card, tmp_path):
    # Each block parks 24 KiB.
    fitting = {"GTX 1080": 3, "T4": 2, "RTX 4090": 4, "H100": 8}
    assert resident_blocks(card, SCAN, "scan_rows", tmp_path) == fitting[card]
    assert blocks(card, SCAN, "scan_rows") == 512


@pytest.mark.parametrize("card", CARDS)
def test_a_sort_asks_for_the_blocks_that_fit(card, tmp_path):
    code = "cv.eval(cv.empty(1 << 16, 'float32'):sorted())"
    assert resident_blocks(card, code, "sort_move", tmp_path) == (1 if card == "T4" else 2)


@pytest.mark.parametrize("card", CARDS)
def test_a_selection_fills_the_card_once(card):
    full = {"GTX 1080": 20 * 4, "T4": 40 * 2, "RTX 4090": 128 * 3, "H100": 132 * 4}
    code = "cv.eval(cv.empty(1 << 25, 'float32'):median())"
    assert blocks(card, code, "select_count") == full[card]


@pytest.mark.parametrize("card", CARDS)
def test_a_weighted_count_fills_the_card_once(card):
    full = {"GTX 1080": 20 * 3, "T4": 40 * 2, "RTX 4090": 128 * 3, "H100": 132 * 4}
    code = "x = cv.empty(1 << 24, 'float32') cv.eval(x:histogram(100, {0, 1}, x))"
    assert blocks(card, code, "tally") == full[card]


@pytest.mark.parametrize("card", CARDS)
def test_a_smaller_card_cuts_a_sum_into_fewer_parts(card):
    parts = {"GTX 1080": 4096, "T4": 8192, "RTX 4090": 16384, "H100": 16384}
    code = "cv.eval(cv.empty(1 << 28, 'float32'):sum())"
    assert blocks(card, code, "reduce") == parts[card]


def test_ptx_for_the_oldest_architecture_runs_on_a_new_card(tmp_path):
    code = f"{SCAN} cv.eval(cv.empty({{128, 50001}}, 'float32'):softmax(2))"
    outcome = lua(code, STAND_IN_CARD="H100", CUDAVEC_PTX=OLDEST, CUDAVEC_CACHE_DIR=tmp_path)
    assert outcome.compiles == [f"compute_{OLDEST}"] * 2
    assert outcome.launches == ["scan_rows", "reduce"]


@pytest.mark.parametrize("value", ["sm_80", "80x", "50", "100"])
def test_ptx_that_cannot_run_is_an_error(value):
    outcome = lua(SCAN, check=False, CUDAVEC_PTX=value)
    assert f'CUDAVEC_PTX is "{value}"; on cuda:0 use a number from {OLDEST} to 90' in outcome.log
