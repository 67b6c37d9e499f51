"""The public headers and cv_declarations(), as other people's compilers see them."""

import ctypes
import os
import re
import subprocess
from pathlib import Path

import cffi
import pytest

EXPORT = Path(os.environ["CUDAVEC_SOURCE_DIR"], "export")
HEADERS = sorted(str(path.relative_to(EXPORT)) for path in EXPORT.rglob("*.h"))
CUDA_INCLUDE = Path(os.environ["CUDAVEC_CUDA_INCLUDE"])
LANGUAGES = {"c": [os.environ["CC"], "-std=c11"], "c++": ["g++", "-std=c++11"]}


def compile_text(language, text, *options):
    command = [*LANGUAGES[language], "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{EXPORT}"]
    return subprocess.run(
        [*command, *options, "-x", language, "-"],
        input=text,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def includes(*headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def declarations():
    function = ctypes.CDLL(os.environ["CUDAVEC_LIBRARY"]).cv_declarations
    function.restype = ctypes.c_char_p
    return function().decode()


def declared_names():
    return re.findall(r"(\w+)\(", declarations())


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("header", HEADERS)
def test_each_header_compiles_alone_and_twice(language, header):
    compile_text(language, includes(header, header), "-fsyntax-only")


@pytest.mark.skipif(not (CUDA_INCLUDE / "cuda_runtime_api.h").exists(), reason="no CUDA headers")
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("order", [1, -1])
def test_headers_compile_before_and_after_cudas(language, order):
    text = includes(*["cuda_runtime_api.h", *HEADERS][::order])
    compile_text(language, text, "-fsyntax-only", "-isystem", CUDA_INCLUDE)


def test_cpp_sees_every_function_with_c_linkage():
    names = declared_names()
    table = ", ".join(f"reinterpret_cast<void *>({name})" for name in names)
    assembly = compile_text("c++", includes(*HEADERS) + f"void *all[] = {{{table}}};", "-S", "-o-")
    assert set(names) <= set(assembly.split())


def test_declarations_agree_with_the_headers():
    prototypes = re.findall(r"(?m)^(?!typedef).*\);$", declarations())
    assert len(prototypes) == len(declared_names())
    compile_text("c", includes(*HEADERS) + "\n".join(prototypes), "-fsyntax-only")
    compile_text(
        "c", includes("stdbool.h", "stddef.h", "stdint.h") + declarations(), "-fsyntax-only"
    )


def test_the_drop_in_interfaces_are_whole():
    names = declared_names()
    assert sum(name.startswith("Cuda") for name in names) == 38
    assert sum(name.startswith("VectorPacked_") for name in names) == 31
    assert sum(name.startswith(("VectorFragment_", "Matrix_")) for name in names) == 32


def test_cffi_takes_the_declarations():
    ffi = cffi.FFI()
    ffi.cdef(declarations())
    library = ffi.dlopen(os.environ["CUDAVEC_LIBRARY"])
    assert all(callable(getattr(library, name)) for name in declared_names())
    assert re.fullmatch(rb"\d+\.\d+\.\d+", ffi.string(library.cv_version()))
