"""Holds a build against the record of the released interface, or adds its new names to the record.

interface.py check|record BUILD_FOLDER LUA
"""

import ctypes
import inspect
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

RECORD = Path(__file__).with_name("interface.txt")
SUBMODULES = ("linalg", "fft", "optim", "random")
CLASSES = ("Array", "ndarray", "Generator", "RandomState", "SGD", "AdamW")
LUA_NAMES = """
    for _, module in ipairs {"cudavec", "cudavec.ffi"} do
        for name, value in pairs(require(module)) do
            print(("lua %s.%s: %s"):format(module, name, type(value)))
            for inner in pairs(name == "optim" and value or {}) do
                print(("lua %s.%s.%s"):format(module, name, inner))
            end
            if module == "cudavec" and require(module).zeros(1)[name] == value then
                print("lua array:" .. name)
            end
        end
    end
"""


def symbols(library: Path) -> Iterator[str]:
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return (f"symbol {line.split()[-1]}" for line in table.splitlines())


def declarations(text: str) -> Iterator[str]:
    """A line for each declaration, and for each constant, since an enum may grow."""
    for declaration in re.findall(r"(?:[^;{]|\{[^}]*\})+;", " ".join(text.split())):
        enum = re.search(r"enum (\w*) ?\{(.*)\}", declaration)
        if not enum:
            yield f"c {declaration.strip()}"
            continue
        yield f"c {declaration.replace(enum[2], '...').strip()}"
        base, step = "0", 0
        for constant in filter(str.strip, enum[2].split(",")):
            name, _, value = (part.strip() for part in constant.partition("="))
            base, step = (value, 0) if value else (base, step)
            yield f"c {enum[1] or 'enum'} {name} = {base}" + (f" + {step}" if step else "")
            step += 1


def lua_names(build: Path, lua: str) -> list[str]:
    paths = {"LUA_PATH": f"{build}/share/lua/5.4/?.lua", "LUA_CPATH": f"{build}/lib/lua/5.4/?.so"}
    output = subprocess.check_output([lua, "-e", LUA_NAMES], env=os.environ | paths, text=True)
    return output.splitlines()


def python_names(owner: object, prefix: str) -> Iterator[str]:
    public = [name for name in dir(owner) if not name.startswith("_")]
    for name in getattr(owner, "__all__", public):
        yield f"python {prefix}.{name}"
        member = getattr(owner, name)
        if (name in SUBMODULES and inspect.ismodule(member)) or name in CLASSES:
            yield from python_names(member, f"{prefix}.{name}")


def describe(build: Path, lua: str) -> set[str]:
    library = build / "lib/libcudavec.so"
    function = ctypes.CDLL(str(library)).cv_declarations
    function.restype = ctypes.c_char_p
    os.environ["CUDAVEC_LIBRARY"] = str(library)
    sys.path.insert(0, str(RECORD.parent.parent / "python"))
    return {
        *symbols(library),
        *declarations(function().decode()),
        *lua_names(build, lua),
        *python_names(import_module("cudavec"), "cudavec"),
        *python_names(import_module("cudavec.numpy"), "cudavec.numpy"),
    }


def main(action: str, build: str, lua: str) -> None:
    recorded = set(RECORD.read_text().splitlines())
    present = describe(Path(build).resolve(), lua)
    if lost := sorted(recorded - present):
        sys.exit("\n  ".join(["These were released, and have been removed or changed:", *lost]))
    if action == "record":
        RECORD.write_text("".join(f"{line}\n" for line in sorted(present)))
    print(f"{len(recorded)} recorded entries hold; {len(present - recorded)} are new")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("check", "record"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
