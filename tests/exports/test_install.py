"""cmake --install gives a tree that works by itself, wherever it is moved."""

import os
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(os.environ["CUDAVEC_SOURCE_DIR"])
needs_hosts = pytest.mark.skipif(os.environ["CUDAVEC_HOSTS"] == "OFF", reason="no hosts were built")


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "CUDAVEC_LIBRARY"}
    return subprocess.check_output(command, env=environment | variables, cwd="/", text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    first = tmp_path_factory.mktemp("install") / "first"
    run(os.environ["CMAKE"], "--install", os.environ["CUDAVEC_BUILD_DIR"], "--prefix", first)
    return first.rename(first.with_name("déplacé ici"))


def test_the_headers_are_installed(prefix):
    def listing(folder):
        return sorted(path.relative_to(folder) for path in folder.rglob("*"))

    assert listing(prefix / "include") == listing(SOURCE / "export")


def test_a_c_program_builds_and_runs(prefix, tmp_path):
    program = tmp_path / "flat"
    options = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lcudavec"]
    run(os.environ["CC"], SOURCE / "examples/c/flat.c", *options, "-o", program)
    assert run(program) == "5 13 17 25\n"


@needs_hosts
def test_the_layout(prefix):
    assert sorted(os.listdir(prefix)) == ["bin", "include", "lib", "share"]
    assert os.listdir(prefix / "bin") == ["cudavec"]
    assert (prefix / "lib/lua/5.4/cudavec/core.so").is_file()
    assert (prefix / "share/lua/5.4/cudavec.lua").is_file()


@needs_hosts
def test_the_command_finds_the_library(prefix):
    assert "Cuda_Add" in run(prefix / "bin/cudavec", "exports")


@needs_hosts
def test_lua_finds_the_library(prefix):
    script = """
        print(require("cudavec").array{1, 2, 3}:sum():item(), io.open("/proc/self/maps"):read("a"))
    """
    paths = {
        "LUA_PATH": f"{prefix}/share/lua/5.4/?.lua",
        "LUA_CPATH": f"{prefix}/lib/lua/5.4/?.so",
    }
    total, maps = run(os.environ["CUDAVEC_LUA"], "-e", script, **paths).split("\t", 1)
    assert float(total) == 6
    assert all(str(prefix) in line for line in maps.splitlines() if "libcudavec" in line)
