"""Whole scripts print the same under both imports, but for the last digits of floats."""

import re
from pathlib import Path

import numpy
import pytest

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("scripts").glob("*.py")), ids=str)
def test_the_script(path, capsys):
    printed = []
    for module in ("numpy", "cudavec.numpy"):
        scope = {}
        with numpy.printoptions():
            exec(path.read_text().replace("import numpy as", f"import {module} as"), scope)
        assert scope["np"].__name__ == module
        printed.append(capsys.readouterr().out)
    want, got = printed
    assert NUMBER.sub("#", got).split() == NUMBER.sub("#", want).split()
    numbers = [list(map(float, NUMBER.findall(text))) for text in (got, want)]
    numpy.testing.assert_allclose(*numbers, rtol=1e-7, atol=1e-9)
