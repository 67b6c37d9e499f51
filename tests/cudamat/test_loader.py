"""Each function's first call through the loader: `cudavec.ffi` in Lua, and `cudavec call`."""

import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from calls import FAMILIES, LIBRARY, HostOutput, make_calls

COMMAND = Path(os.environ["CUDAVEC_BUILD_DIR"], "bin", "cudavec")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def first_calls(family):
    return [next(make_calls(family, name)) for name in FAMILIES[family]]


def numbers(values):
    return ", ".join(map(str, np.asarray(values).tolist()))


def lua_argument(value, array):
    if isinstance(value, HostOutput):
        kind = "double" if array.dtype == np.float64 else "size_t"
        return f'host("{kind}", "{array.tobytes().hex()}")'
    if array is not None:
        return f'device("{array.tobytes().hex()}")'
    return "{" + numbers(value) + "}" if isinstance(value, tuple) else str(value)


@pytest.mark.parametrize("family", FAMILIES)
def test_through_lua(family):
    calls, lines = first_calls(family), []
    for call in calls:
        memory = call.memory()
        arguments = (lua_argument(value, memory.get(key)) for key, value in call.values.items())
        lines.append(f"report(library.{call.name}({', '.join(arguments)}))")
    script = Path(__file__).with_name("replay.lua")
    answers = output_of(os.environ["CUDAVEC_LUA"], script, input="\n".join(lines))
    for call, answer in zip(calls, answers, strict=True):
        returned, *parts = answer.split("\t")
        contents = {
            key: np.frombuffer(bytes.fromhex(part), array.dtype)
            for (key, array), part in zip(call.memory().items(), parts, strict=True)
        }
        call.check(None if returned == "nil" else int(returned), contents)


def command_argument(kind, value, array):
    if array is not None:
        return f"[{numbers(array.view(array.real.dtype))}]"
    if isinstance(value, tuple):
        return f"[{numbers(value)}]" if "*" in kind else "{" + numbers(value) + "}"
    return str(value)


def run_as_command(call):
    contents, returned = call.memory(), None
    arguments = [
        command_argument(kind, value, contents.get(key))
        for kind, (key, value) in zip(call.prototype.types, call.values.items(), strict=True)
    ]
    for line in output_of(COMMAND, "call", call.name, *arguments):
        if printed := re.fullmatch(r"(\w+) = \[?(.*?)\]?", line):
            like = contents[printed[1]]
            contents[printed[1]] = np.array(printed[2].split(","), like.real.dtype).view(like.dtype)
        else:
            returned = int(line)
    call.check(returned, contents)


def test_through_the_command():
    """A process takes long to open a GPU, so there one function stands for all of its type."""
    calls = [call for family in FAMILIES for call in first_calls(family)]
    if LIBRARY.GetMaxThreads() > 0:
        calls = {call.prototype.types: call for call in calls}.values()
    with ThreadPoolExecutor(4, initializer=np.seterr, initargs=["ignore"]) as pool:
        list(pool.map(run_as_command, calls))


def test_the_properties_through_the_command():
    assert output_of(COMMAND, "call", "SetDeviceProperties") == []
    assert output_of(COMMAND, "call", "GetCurrentRedSize") == ["0"]
    for name in "GetMaxThreads", "GetMaxBlocksX", "ReduceThreadsDef":
        assert output_of(COMMAND, "call", name) == [str(LIBRARY[name]())]


def test_the_manuals_examples():
    manual = (Path(__file__).parents[2] / "docs/drop-in.md").read_text()
    examples = re.findall(r"^\$ cudavec (.*)\n([^$`]*)", manual, re.MULTILINE)
    assert examples
    for line, printed in examples:
        assert output_of(COMMAND, *shlex.split(line)) == printed.splitlines()
