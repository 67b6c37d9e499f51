"""Makes the folder of an application that uses the flat interfaces and runs the simulation."""

import os
import re
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
BUILD = Path(os.environ["CUDAVEC_BUILD_DIR"])
COMMAND = BUILD / "bin/cudavec"
INFO = subprocess.check_output([COMMAND, "info"], text=True)
GPU = re.search(r"(?m)^device +cuda.*(sm_\d+)", INFO)

WAVE = [os.environ["CUDAVEC_LUA"], SOURCE / "examples/lua/wave.lua"]
LAYOUTS = [os.environ["CUDAVEC_LUA"], SOURCE / "tests/shipping/layouts.lua"]
FLAT_TESTS = ["conv2d", "elementwise", "errors", "known_answers", "memory", "slices", "threads"]
PROGRAMS = {name: [BUILD / f"bin/flat_{name}"] for name in FLAT_TESTS}
PROGRAMS |= {"wave": [*WAVE, "192"], "wave at another size": [*WAVE, "201"]}
NO_GPU = os.environ | {"CUDAVEC_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": ""}


def record(command: list[str | Path], file: Path) -> None:
    settings = NO_GPU | {"CUDAVEC_RECORD": str(file)}
    subprocess.run(command, cwd=file.parent, env=settings, stdout=subprocess.DEVNULL, check=True)


def make_folder(folder: Path, work: Path) -> Path:
    """It gets the library, cudart and a pack, none of which takes a GPU to make."""
    architecture = GPU[1] if GPU else "sm_90"
    record(PROGRAMS["wave"], work / "record")
    record([*LAYOUTS, "0"], work / "record")
    parts = {source: work / f"{source}.pack" for source in ("flat", "packed", "record")}
    makers = [
        subprocess.Popen([COMMAND, "pack", part, architecture, source], cwd=work, env=NO_GPU)
        for source, part in parts.items()
    ]
    assert [maker.wait() for maker in makers] == [0] * len(parts)
    whole = [COMMAND, "pack", folder / "cudavec.pack", architecture, *parts.values()]
    subprocess.run(whole, env=NO_GPU, check=True)
    shutil.copy(BUILD / "lib/libcudavec.so.0", folder)
    shutil.copy(re.search(r"(?m)^cudart +(.*)", INFO)[1], folder / "libcudart.so.13")
    sizes = {file.name: file.stat().st_size for file in folder.iterdir()}
    assert sum(sizes.values()) <= 10_000_000, sizes
    return folder
