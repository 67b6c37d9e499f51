"""The generated functions of both bindings. Most tests generate every operation, so that those
written by hand show what the others should do."""

import ast
import inspect
import os
import pickle
import re
import subprocess
from pathlib import Path

import cudavec as cv
import pytest
from common import run_python
from cudavec._by_hand import NAMES as BY_HAND
from cudavec._described import function_of
from cudavec._description import entry, operations

SOURCE, BUILD = Path(os.environ["CUDAVEC_SOURCE_DIR"]), Path(os.environ["CUDAVEC_BUILD_DIR"])
MODULES = {"main": cv, "linalg": cv.linalg, "fft": cv.fft}
LUA_BY_HAND = re.sub("#.*", "", (SOURCE / "lua/by_hand.txt").read_text()).split()
needs_lua = pytest.mark.skipif(
    not (BUILD / "share/lua/5.4/cudavec.lua").exists(), reason="the Lua module is not built"
)


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    (folder / "none").touch()
    settings = [
        f"-DDESCRIPTION={BUILD}/src/generated/description.json",
        f"-DLUA_BY_HAND={folder}/none",
        f"-DPYTHON_BY_HAND={folder}/none",
        f"-DOUTPUT={folder}",
    ]
    subprocess.run(["cmake", *settings, "-P", SOURCE / "cmake/bindings.cmake"], check=True)
    return folder


def generated(name):
    return function_of(entry(f"cv_{name}"))


def stubs(folder, module):
    text = (folder / f"python/_described_{module}.pyi").read_text()
    namespace = {}
    body = [it for it in ast.parse(text).body if isinstance(it, ast.FunctionDef)]
    exec("from __future__ import annotations\n" + ast.unparse(ast.Module(body, [])), namespace)
    return {it.name: namespace[it.name] for it in body}


def calling(function):
    """What a caller can see: the names of positional-only parameters do not count."""
    parameters = inspect.signature(function).parameters.values()
    return [it.kind == it.POSITIONAL_ONLY or (it.name, it.default) for it in parameters]


def test_the_lists_name_operations():
    assert BY_HAND | set(LUA_BY_HAND) <= set(operations())


def test_stubs_agree_with_the_functions(everything):
    typed = {name: it for module in MODULES for name, it in stubs(everything, module).items()}
    assert sorted(typed) == sorted(operations())
    for name, stub in typed.items():
        assert (calling(stub), stub.__doc__) == (calling(generated(name)), generated(name).__doc__)


def test_each_stub_is_of_a_generated_function():
    """One that is written by hand belongs in _by_hand.py, or its stub would be false."""
    seen = set()
    for key, module in MODULES.items():
        for name, stub in stubs(BUILD, key).items():
            function = getattr(module, name)
            assert (function.__qualname__, function.__doc__) == (name, stub.__doc__)
            assert name in dir(module) and name in module.__all__
            assert pickle.loads(pickle.dumps(function)) is function
            seen.add(name)
    assert seen == set(operations()) - BY_HAND


def test_arguments_and_results():
    x = cv.rename(cv.asarray([[3.0, 1.0, 2.0], [4.0, 6.0, 5.0]]), ("row", "column"))
    values, positions = generated("topk")(x, 1, axis="row", largest=False)
    assert (values.tolist(), positions.tolist()) == ([[3, 1, 2]], [[0, 0, 0]])
    assert generated("sum")(x).tolist() == 21
    assert generated("sum")(x, axis=1, keepdims=True).tolist() == [[6], [15]]
    assert generated("pad")(x[0], (1, 0), mode="edge").tolist() == [3, 3, 1, 2]
    assert generated("movedim")(x, from_="column", to=0).shape == (3, 2)
    assert [it.shape for it in generated("split")(x, (1, 1))] == [(1, 3), (1, 3)]
    assert generated("equal")(x, x) is True
    assert generated("fill_diagonal")(x, 0) is None
    assert x.tolist() == [[0, 1, 2], [4, 0, 5]]
    with pytest.raises(TypeError, match=r"topk\(\) missing .* 'k'"):
        generated("topk")(x)


def test_other_names_are_absent():
    for name in ("det", "scalar_int", "describe", "no_such_thing", 'add","kind":'):
        assert not hasattr(cv, name)


def test_the_import_reads_no_description():
    script = """
import cudavec._description as description
print(description._text.cache_info().currsize)
from cudavec import *
print(relu.__name__, linalg.__name__)
"""
    assert run_python(script).split() == ["0", "relu", "cudavec.linalg"]


def lua(code, *arguments):
    command = [os.environ["CUDAVEC_LUA"], "-", *arguments]
    done = subprocess.run(command, input=code, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_lua
def test_no_lua_file_replaces_a_generated_function():
    """One that does belongs in lua/by_hand.txt, or its annotation and reference would be false."""
    code = """
        require "cudavec.operations"
        local binding, before = require "cudavec.binding", {}
        for _, owner in ipairs { binding.Array, binding.cv } do
            for name, value in pairs(owner) do before[name] = value end
        end
        local cv = require "cudavec"
        for _, name in ipairs(arg) do
            local value = before[name] or before[name .. "_"]
            if not value or value ~= cv[name] and value ~= cv[name .. "_"] then print(name) end
        end"""
    assert lua(code, *(set(operations()) - set(LUA_BY_HAND))) == ""


@needs_lua
def test_generated_lua_agrees_with_what_is_written_by_hand(everything):
    code = """
        local cv, binding = require "cudavec", require "cudavec.binding"
        local made = {}
        binding.Array, binding.cv = made, made
        dofile(arg[1])
        local function x() return cv.arange(6.0):reshape(2, 3):rename("row", "column") end
        for _, call in ipairs {
            { "cat", { x(), x() } }, { "stack", { x(), x() }, { dim = 3 } },
            { "unsqueeze", x(), -1 }, { "unsqueeze", x(), 1 }, { "diag_embed", x() },
            { "diagonal", x(), 1 }, { "transpose", x(), "row", 2 }, { "flatten", x() },
            { "select", x(), 2, 3 }, { "pad", x(), { 1, 1 }, { mode = "wrap" } },
            { "repeat", x(), { 2, 1 } }, { "zeros", { 2, 1 }, { dtype = "int8" } },
            { "tril_", x() }, { "var", x(), { dim = "column", correction = 0 } },
        } do
            local ours = made[call[1]](table.unpack(call, 2))
            assert(ours:equal(cv[call[1]](table.unpack(call, 2))), call[1])
        end
        assert(#made.split(x(), { 1, 2 }, 2) == 2)
        print(select(2, pcall(made.unsqueeze, x(), 0)))
        print(select(2, pcall(made.transpose, x(), 1, 2, 3)))"""
    printed = lua(code, everything / "share/lua/5.4/cudavec/operations.lua")
    assert "there is no axis 0" in printed and "too many arguments" in printed
