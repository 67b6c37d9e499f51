"""The example on a local dask.distributed cluster gives what NumPy gives for the whole plate."""

import subprocess
import sys
from pathlib import Path

import cudavec as cv
import numpy as np
from common import ON_GPU

EXAMPLE = Path(__file__).parents[2] / "examples/python/cluster.py"


def test_the_example(tmp_path: Path) -> None:
    options = ["--rows=12", "--rounds=3", "--output=plate.npy"]
    output = subprocess.check_output([sys.executable, EXAMPLE, *options], cwd=tmp_path, text=True)

    count = max(2, cv.gpu_count())
    places = [f"cuda:{rank % cv.gpu_count()}" if ON_GPU else "cpu" for rank in range(count)]
    assert f"{count} workers, on {', '.join(places)}\n" in output
    assert float(output.split()[-1]) < 1e-13

    wave = np.sin(np.linspace(0, 2 * np.pi, 12 * count, endpoint=False))
    u = np.outer(wave, wave)
    for _ in range(24):
        u = 0.2 * (u + sum(np.roll(u, step, axis) for step in (1, -1) for axis in (0, 1)))
    np.testing.assert_allclose(np.load(tmp_path / "plate.npy"), u, atol=1e-13)
