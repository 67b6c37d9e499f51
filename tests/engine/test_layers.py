"""Includes only go down the layers, and one place gives devices their work."""

import os
import re
from pathlib import Path

ROOT = Path(os.environ["CUDAVEC_SOURCE_DIR"])
# From the top. Folders that share a layer do not include each other.
LAYERS = ["compat", "runtime", "io", "ops", "trace", "graph", "plan", "device", "cpu cuda"]
LAYERS += ["core", "platform"]
DEPTHS = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer.split()}
FOLDERS = {folder.name for folder in (ROOT / "src").iterdir() if any(folder.glob("**/*.[ch]"))}


def sources(folder):
    return [
        file for file in (ROOT / folder).rglob("*") if file.suffix in (".c", ".h", ".cu", ".cuh")
    ]


def included_folders(file):
    return set(re.findall(r'#include "(\w+)/', file.read_text())) & FOLDERS


def test_every_folder_has_a_layer():
    assert FOLDERS - set(DEPTHS) == {"loader"}


def test_includes_only_go_down():
    upward = [
        f"{file} includes {other}/"
        for folder in FOLDERS & set(DEPTHS)
        for file in sources(f"src/{folder}")
        for other in included_folders(file) - {folder}
        if DEPTHS.get(other, -1) <= DEPTHS[folder]
    ]
    assert upward == []


def test_hosts_and_kernels_know_nothing_of_the_engine():
    for file in sources("lua") + sources("src/loader"):
        assert included_folders(file) <= {"loader", "platform"}, file
    for file in sources("kernels") + sources("export"):
        assert not included_folders(file), file


def test_one_file_runs_commands():
    callers = {file.name for file in sources("src") if "backend->run(" in file.read_text()}
    assert callers == {"submit.c"}
    for file in sources("src/plan"):
        assert "device" not in included_folders(file) and "device_" not in file.read_text(), file
