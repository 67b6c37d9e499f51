"""Makes an application's folder, which has a pack in place of NVRTC, and runs programs from it."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
BUILD = Path(os.environ["CUDAVEC_BUILD_DIR"])
COMMAND = BUILD / "bin/cudavec"
INFO = subprocess.check_output([COMMAND, "info"], text=True)
GPU = re.search(r"(?m)^device +cuda.*(sm_\d+)", INFO)
ARCHITECTURE = GPU[1] if GPU else "sm_90"

WAVE = [os.environ["CUDAVEC_LUA"], SOURCE / "examples/lua/wave.lua"]
LAYOUTS = [os.environ["CUDAVEC_LUA"], SOURCE / "tests/shipping/layouts.lua"]
FLAT_TESTS = ["conv2d", "elementwise", "errors", "known_answers", "memory", "slices", "threads"]
FLAT_TESTS += ["convolution", "fragments"]
PROGRAMS = {name: [BUILD / f"bin/flat_{name}"] for name in FLAT_TESTS}
PROGRAMS |= {"wave": [*WAVE, "192"], "wave at another size": [*WAVE, "201"]}
NO_GPU = os.environ | {"CUDAVEC_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": ""}

SECTION = struct.Struct("<24xQ8x")
ENTRY = struct.Struct("<I4x")
TUNED = re.compile(rb"VECTOR|UNIT|BROADCAST|TILED|MASK_\w+ [1-9]|(?s:map\.cu.*DIMS [1-5]\n)")


def sources(file):
    """The texts of a pack's or a record's kernels, as src/cuda/pack_file.c lays them out."""
    data, at, found = file.read_bytes(), 0, set()
    while at < len(data):
        end = at + SECTION.size + SECTION.unpack_from(data, at)[0]
        at += SECTION.size
        while at < end:
            texts = re.compile(rb"([^\0]*\0){3}").match(data, at + ENTRY.size)
            at = texts.end() + ENTRY.unpack_from(data, at)[0]
            found.add(texts[0])
    return found


def record(command: list[str | Path], file: Path) -> None:
    settings = NO_GPU | {"CUDAVEC_RECORD": str(file)}
    subprocess.run(command, cwd=file.parent, env=settings, stdout=subprocess.DEVNULL, check=True)


def check_general_forms(command: list[str | Path], packed: set[bytes], work: Path) -> None:
    record(command, work / "record")
    general = {text for text in sources(work / "record") if not TUNED.search(text)}
    assert general and not general - packed, (general - packed).pop().decode()


def add_libraries(folder: Path, cudart: Path | None = None) -> None:
    shutil.copy(BUILD / "lib/libcudavec.so.0", folder)
    shutil.copy(cudart or re.search(r"(?m)^cudart +(.*)", INFO)[1], folder)


def make_folder(folder: Path, work: Path) -> Path:
    """For the flat interfaces and the simulation. None of it takes a GPU to make."""
    record(PROGRAMS["wave"], work / "record")
    record([*LAYOUTS, "0"], work / "record")
    parts = {source: work / f"{source}.pack" for source in ("flat", "packed", "record")}
    makers = [
        subprocess.Popen([COMMAND, "pack", part, ARCHITECTURE, source], cwd=work, env=NO_GPU)
        for source, part in parts.items()
    ]
    assert [maker.wait() for maker in makers] == [0] * len(parts)
    whole = [COMMAND, "pack", folder / "cudavec.pack", ARCHITECTURE, *parts.values()]
    subprocess.run(whole, env=NO_GPU, check=True)
    add_libraries(folder)
    sizes = {file.name: file.stat().st_size for file in folder.iterdir()}
    assert sum(sizes.values()) <= 10_000_000, sizes
    return folder


def run_from(folder, command, work, **more):
    settings = {
        "LD_PRELOAD": f"{os.environ['HIDE_LIBRARIES']} {folder}/libcudavec.so.0",
        "CUDAVEC_TEST_HIDE": "nvrtc",
        "CUDAVEC_CACHE_DIR": str(work / "cache"),
        "CUDAVEC_LOG": "1",
        **more,
    }
    done = subprocess.run(
        command, cwd=work, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    log = [line for line in done.stderr.splitlines() if "launching" not in line]
    assert done.returncode == 0, done.stdout[-2000:] + "\n".join(log[-20:])
    assert not [line for line in log if "compiling" in line or "must be compiled" in line]
    return done
