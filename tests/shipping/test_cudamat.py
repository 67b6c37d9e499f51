"""The pack of `cudamat` has every kernel of that interface. Without a GPU the stand-in for cudart
takes its place, and values are not checked."""

import subprocess
import sys

import pytest
from shipped import (
    ARCHITECTURE,
    BUILD,
    COMMAND,
    GPU,
    NO_GPU,
    SOURCE,
    add_libraries,
    check_general_forms,
    run_from,
    sources,
)

STAND_IN = BUILD / "tests/cuda_host/stand_in/libcudart.so.13"
PYTHON = [sys.executable, "-B"]
SWEEP = [*PYTHON, SOURCE / "tests/cudamat/sweep.py"]
TESTS = [*PYTHON, "-m", "pytest", "-qs", "-p", "no:cacheprovider"]
TESTS += [SOURCE / "tests/cudamat/test_functions.py"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("application")
    command = [COMMAND, "pack", made / "cudavec.pack", ARCHITECTURE, "cudamat"]
    subprocess.run(command, env=NO_GPU, check=True)
    add_libraries(made, None if GPU else STAND_IN)
    return made


def check_runs(folder, command, work):
    library = str(folder / "libcudavec.so.0")
    done = run_from(folder, command, work, CUDAVEC_DEVICE="cuda", CUDAVEC_LIBRARY=library)
    assert "launching" in done.stderr and "stand-in:" not in done.stderr


@pytest.mark.parametrize("command", [SWEEP, TESTS], ids=["sweep", "tests"])
def test_the_pack_has_the_general_form_of_each_kernel(folder, command, tmp_path):
    """The CPU also reaches the kernels that depend on values, which the stand-in has not."""
    check_general_forms(command, sources(folder / "cudavec.pack"), tmp_path)


def test_every_call_runs_with_no_compiler(folder, tmp_path):
    check_runs(folder, SWEEP, tmp_path)


@pytest.mark.skipif(not GPU, reason="needs a GPU")
def test_the_values_are_right_with_no_compiler(folder, tmp_path):
    check_runs(folder, TESTS, tmp_path)
