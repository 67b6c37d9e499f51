"""A function that waits for the device in an ordinary call is described as one that does."""

import ctypes
import os

import pytest
from ordinary_calls import DESCRIBED, FLOAT64, FUNCTIONS, Call, ordinary

stalls = ctypes.CDLL(os.environ["STAND_IN"]).stand_in_stalls
stalls.restype = ctypes.c_int64


class WatchedCall(Call):
    def invoke(self, function, arguments):
        before = stalls()
        status = super().invoke(function, arguments)
        self.waited = stalls() > before
        return status


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("function", [name for name in FUNCTIONS if not DESCRIBED[name]["waits"]])
def test_the_others_do_not_wait(function):
    values = ordinary(function)
    assert not WatchedCall(function, values).waited
    for name in [name for name in values if FUNCTIONS[function][name] == "cv_array*"]:
        assert not WatchedCall(function, values | {name: ((), FLOAT64)}).waited, name


@pytest.mark.parametrize("function", ["cv_sync", "cv_item_float", "cv_nonzero", "cv_bincount"])
def test_a_wait_would_be_seen(function):
    assert DESCRIBED[function]["waits"]
    assert WatchedCall(function, ordinary(function)).waited
