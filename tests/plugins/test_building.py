"""A plugin builds against an installation alone, whatever its compiler's options."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CC, CMAKE = os.environ["CC"], os.environ["CMAKE"]
EXAMPLE = "share/doc/cudavec/examples/plugin"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-shared", "-fPIC"]
LEAN = "-O2 -flto -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections"
COMPILERS = [f"{CC} -std=c99 -O0", f"{CC} {LEAN}", "g++ -x c++ -O0", f"g++ -x c++ {LEAN}"]
COMPILERS += ["clang -O0", "clang -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections"]


def run(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run(CMAKE, "--install", os.environ["CUDAVEC_BUILD_DIR"], "--prefix", folder)
    return folder


def build(prefix, folder, source, compiler=CC):
    (folder / "plugin.c").write_text(source)
    plugin = folder / "plugin.so"
    run(*compiler.split(), *STRICT, f"-I{prefix}/include", folder / "plugin.c", "-o", plugin)
    return plugin


def call(prefix, plugin, *words):
    return run(prefix / "bin/cudavec", "plugin", plugin, *words)


def test_the_installed_example_builds_with_find_package(prefix, tmp_path):
    run(CMAKE, "-S", prefix / EXAMPLE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run(CMAKE, "--build", tmp_path)
    plugin = tmp_path / "example.so"
    assert re.search(r"\b34\b", call(prefix, plugin, "saxpy", "5", "6", "4"))
    assert "cudavec" not in run("readelf", "--dynamic", plugin)
    assert "cv_" not in run("nm", "--dynamic", "--undefined-only", plugin)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_manuals_plugin_asks_for_just_what_it_calls(prefix, tmp_path, compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"needs {compiler.split()[0]}")
    manual = Path(os.environ["CUDAVEC_SOURCE_DIR"], "docs/plugins.md").read_text()
    source = re.findall(r"```c\n(.*?)```", manual, re.DOTALL)[0]
    plugin = build(prefix, tmp_path, source, compiler)
    assert re.search(r"\b34\b", call(prefix, plugin, "saxpy", "5", "6", "4"))
    assert b"cv_mul\0" in plugin.read_bytes() and b"cv_sub\0" not in plugin.read_bytes()


def test_a_plugin_may_call_nothing(prefix, tmp_path):
    source = "#include <cudavec_plugin.h>\nCV_PLUGIN(plugin) { (void)plugin; return CV_OK; }\n"
    assert call(prefix, build(prefix, tmp_path, source, f"{CC} {LEAN}")) == ""


def test_every_export_can_be_called(prefix, tmp_path):
    table = run("nm", "--dynamic", "--defined-only", prefix / "lib/libcudavec.so")
    names = [line.split()[-1] for line in table.splitlines()]
    assert {"cv_add", "Cuda_Add"} < set(names)
    headers = [f"cudavec/{file.name}" for file in prefix.glob("include/cudavec/*.h")]
    source = "".join(f"#include <{header}>\n" for header in [*headers, "cudavec_plugin.h"])
    checks = "".join(f"if (!{name}) return CV_UNSUPPORTED;\n" for name in names)
    source += f"CV_PLUGIN(plugin) {{ (void)plugin;\n{checks} return CV_OK; }}\n"
    assert call(prefix, build(prefix, tmp_path, source)) == ""
