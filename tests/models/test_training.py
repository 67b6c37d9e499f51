"""The training example learns, and a resumed run is an unbroken one."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import safetensors.numpy

SCRIPT = Path(os.environ["CUDAVEC_SOURCE_DIR"], "examples/lua/models/train.lua")


def train(text, folder, steps, width=32):
    folder.mkdir(exist_ok=True)
    command = [os.environ["CUDAVEC_LUA"], SCRIPT, text, folder, str(steps), str(width)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def test_training(tmp_path):
    text = tmp_path / "text"
    text.write_text("the tide comes in. " * 40)
    # It samples what it writes, so it must be sure of each byte.
    whole = train(text, tmp_path / "whole", 400)
    assert float(re.findall(r"loss (\S+),", whole.stderr)[-1]) < 0.1
    assert whole.stdout.startswith("the tide comes in. the tide")

    for steps in (5, 12):
        assert train(text, tmp_path / "resumed", steps).returncode == 0
    train(text, tmp_path / "unbroken", 12)
    a, b = (
        safetensors.numpy.load_file(tmp_path / it / "checkpoint.safetensors")
        for it in ("resumed", "unbroken")
    )
    for name, x in b.items():
        np.testing.assert_allclose(a[name], x, atol=1e-4, err_msg=name)
    assert "is of another model" in train(text, tmp_path / "resumed", 20, 64).stderr
