"""The NuGet package and the jar, used outside the checkout with no library but their own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LIBRARY = os.environ["CUDAVEC_LIBRARY"]
QUIET = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "LC_ALL": "C.UTF-8"}


def run(*command, folder, **settings):
    environment = {**os.environ, **QUIET, **settings, "CUDAVEC_LIBRARY": ""}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["csharp", "java"])
def package(request, tmp_path_factory):
    language, folder = request.param, tmp_path_factory.mktemp("dist")
    tool, least = {"csharp": ("dotnet", 10), "java": ("javac", 22)}[language]
    version = shutil.which(tool) and re.search(r"\d+", run(tool, "--version", folder=folder))
    if not version or int(version[0]) < least:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool} {least} is not on PATH")
    run(ROOT / "bindings/package.sh", language, sys.executable, folder, LIBRARY, folder=folder)
    return language, folder


def output_of(package, source, folder):
    language, dist = package
    if language == "java":
        name = re.search(r"public class (\w+)", source)[1]
        (folder / f"{name}.java").write_text(source, encoding="utf-8")
        run("javac", "-cp", f"{dist}/*", f"{name}.java", folder=folder)
        return run(
            "java", "--enable-native-access=ALL-UNNAMED", "-cp", f".:{dist}/*", name, folder=folder
        )
    (folder / "Program.cs").write_text(source, encoding="utf-8")
    shutil.copy(ROOT / "examples/csharp/Spiral.csproj", folder)
    options = "--source", dist, "--disable-build-servers", "-warnaserror", "--output", "bin"
    run("dotnet", "build", *options, folder=folder, NUGET_PACKAGES=str(dist / "installed"))
    return run("dotnet", "bin/Spiral.dll", folder=folder)


def read(package, pattern):
    language = package[0]
    path = pattern.format(language=language, suffix="cs" if language == "csharp" else "java")
    return (ROOT / path).read_text(encoding="utf-8")


def test_the_checks(package, tmp_path):
    assert "passed" in output_of(package, read(package, "tests/bindings/Checks.{suffix}"), tmp_path)


def test_the_example_trains(package, tmp_path):
    output = output_of(package, read(package, "examples/{language}/Spiral.{suffix}"), tmp_path)
    assert int(re.search(r"(\d+) of 300 right", output)[1]) >= 295


def test_the_manual(package, tmp_path):
    page = read(package, "docs/{language}.md")
    (source,) = re.findall(rf"```{package[0]}\n(.*?)```", page, re.DOTALL)
    assert re.search(
        r"8 values on \S+, of mean 0.40\n.*1.*-1", output_of(package, source, tmp_path)
    )
