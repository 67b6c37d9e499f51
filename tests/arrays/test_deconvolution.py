"""examples/lua/deconvolve.lua, against the same steps in NumPy and SciPy."""

import subprocess

import numpy as np
import pytest
from harness import HERE, LUA, lua_environment
from matrices import close
from samples import sample
from scipy import ndimage

SCRIPT = HERE.parent.parent / "examples" / "lua" / "deconvolve.lua"
# Lopsided, and with an even extent, so that a wrong centre or a missing mirror shows.
PSF = sample((3, 4, 5), low=0, high=1) ** 4
BEADS = 100.0 * (sample((12, 15, 17), low=0, high=1) < 0.02)


def blur(x):
    return ndimage.convolve(x, PSF / PSF.sum(), mode="wrap")


def richardson_lucy(blurred, iterations):
    estimate = np.full(blurred.shape, blurred.mean())
    for _ in range(iterations):
        ratio = blurred / np.maximum(blur(estimate), 1e-6 * blurred.max())
        estimate *= ndimage.correlate(ratio, PSF / PSF.sum(), mode="wrap")
    return estimate


def deconvolve(folder, blurred, psf, iterations="25"):
    np.save(folder / "blurred.npy", blurred)
    np.save(folder / "psf.npy", psf)
    command = [LUA, SCRIPT, "blurred.npy", "psf.npy", "sharp.npy", iterations]
    return subprocess.run(command, cwd=folder, env=lua_environment(), capture_output=True)


@pytest.mark.parametrize(
    ("dtype", "result_type"),
    [("float64", "float64"), ("float32", "float32"), ("uint16", "float32")],
)
def test_the_result_is_that_of_numpy_and_sharper(tmp_path, dtype, result_type):
    blurred = blur(BEADS + 1).astype(dtype)
    run = deconvolve(tmp_path, blurred, PSF)
    assert run.returncode == 0, run.stderr
    assert b"\riteration 24 of 25\riteration 25 of 25\n" in run.stderr
    sharp = np.load(tmp_path / "sharp.npy")
    close(sharp, richardson_lucy(blurred.astype(float), 25), result_type)
    assert np.linalg.norm(sharp - BEADS - 1) < 0.5 * np.linalg.norm(blurred - BEADS - 1)


@pytest.mark.parametrize(
    ("blurred", "psf", "iterations", "cause"),
    [
        (BEADS[0], PSF, "1", b"blurred.npy is no real 3-D volume"),
        (-BEADS, PSF, "1", b"negative"),
        (BEADS, 0 * PSF, "1", b"0 everywhere"),
        (PSF, BEADS, "1", b"larger"),
        (BEADS, PSF, "many", b"usage"),
    ],
)
def test_bad_input_is_refused(tmp_path, blurred, psf, iterations, cause):
    run = deconvolve(tmp_path, blurred, psf, iterations)
    assert run.returncode == 1
    assert cause in run.stderr
    assert not (tmp_path / "sharp.npy").exists()
