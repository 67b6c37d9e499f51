"""The example gives what theory does, on local workers that could not hold its array."""

import re
import subprocess
import sys
from pathlib import Path

import cudavec as cv
import pytest
from common import ON_GPU

EXAMPLE = Path(__file__).parents[2] / "examples/python/cluster.py"


def test_the_example(tmp_path: Path) -> None:
    options = ["--size=4096", "--rows=64", "--limit=120"]
    output = subprocess.check_output([sys.executable, EXAMPLE, *options], cwd=tmp_path, text=True)

    count = max(2, cv.gpu_count())
    places = [f"cuda:{rank % cv.gpu_count()}" if ON_GPU else "cpu" for rank in range(count)]
    assert f"{count} workers, on {', '.join(places)}\n" in output
    assert "the array has 128 MiB, and each may hold 120\n" in output
    results = re.findall(r"(\w+): ([\d.]+), and in theory ([\d.]+)", output)
    assert [name for name, *_ in results] == ["reduction", "product", "stencil"]
    for _, got, expected in results:
        assert float(got) == pytest.approx(float(expected), rel=1e-11)
    assert 0 < int(output.split()[-2]) <= 120
