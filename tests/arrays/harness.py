"""Runs Lua snippets on NumPy inputs, so that one test covers the Lua and the C interface.

    x = sample((3, 4), "float32")
    expect(lua("x:sum(2)", x=x), wide(x).sum(1), "float32", ulps=4)
    values, positions = lua("x:max(2)", x=x)
    expect(lua("part:zero_(); return x", x=x, part=x[1:]), ...)
    fails("x:sum(3)", "axis 3", "out of range", x=x)

A snippet is a list of expressions, or statements with a `return`. An array input arrives with its
strides and its offset in its base array, and inputs with one base share storage. NumPy scalars
become 0-d arrays, Python scalars Lua scalars, and lists and dicts tables. Results come back the
same way. samples.py makes inputs, and names.txt lists the functions that each file must call.
"""

import ctypes
import json
import os
import re
import struct
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("CUDAVEC_BUILD_DIR", HERE.parent.parent / "build"))
LUA = os.environ.get("CUDAVEC_LUA", "lua5.4")


class LuaError(Exception):
    """A snippet raised an error. The arguments are its message and the snippet."""


def root_of(x):
    root = x
    while (x := getattr(x, "base", None)) is not None:
        if isinstance(x, np.ndarray):
            root = x
    return root


class Request:
    """The strings of one request: Lua code that builds the inputs, then the data that it reads."""

    def __init__(self, code, inputs):
        self.parts = [b""]
        self.storages = {}
        self.parts[0] = f"return {self.encode(code)}, {self.encode(inputs)}".encode()

    def attach(self, data):
        self.parts.append(data)
        return len(self.parts) - 1

    def encode_array(self, x):
        shape = self.encode(x.shape)
        if x.size == 0:
            return f'cv.empty({shape}, "{x.dtype.name}")'
        root = root_of(x)
        low, high = np.lib.array_utils.byte_bounds(root)
        key = (low, x.dtype)
        if key not in self.storages:
            # The root is kept, so that no other input can come to lie at its address.
            self.storages[key] = self.attach(ctypes.string_at(low, high - low)), root
        size = x.itemsize
        strides = self.encode([stride // size for stride in x.strides])
        storage = f'{self.storages[key][0]}, {(high - low) // size}, "{x.dtype.name}"'
        return f"view({storage}, {shape}, {strides}, {(x.ctypes.data - low) // size})"

    def encode(self, value):
        if isinstance(value, np.ndarray | np.generic):
            return self.encode_array(np.asarray(value))
        if value is None:
            return "nil"
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int):
            return hex(value % 2**64)
        if isinstance(value, float):
            return {"nan": "(0/0)", "inf": "(1/0)", "-inf": "(-1/0)"}.get(str(value), value.hex())
        if isinstance(value, complex):
            return self.encode({"re": value.real, "im": value.imag})
        if isinstance(value, bytes | str | Path):
            return f"text({self.attach(os.fsencode(value))})"
        if isinstance(value, dict):
            entries = (f"[{self.encode(key)}]={self.encode(v)}" for key, v in value.items())
            return "{" + ",".join(entries) + "}"
        return "{" + ",".join(self.encode(entry) for entry in value) + "}"


def decode(node, parts):
    if "text" in node:
        return os.fsdecode(parts[node["text"]])
    if "array" in node:
        return np.frombuffer(parts[node["array"]], node["dtype"]).reshape(node["shape"]).copy()
    table = dict(node["table"])
    if table.keys() == {"re", "im"}:
        return complex(table["re"], table["im"])
    if table.keys() == set(range(1, len(table) + 1)):
        return [table[i + 1] for i in range(len(table))]
    return table


def lua_environment():
    environment = os.environ | {
        "LUA_PATH": f"{BUILD}/share/lua/5.4/?.lua;{HERE}/?.lua",
        "LUA_CPATH": f"{BUILD}/lib/lua/5.4/?.so",
    }
    # Unlike Python, Lua frees all that it has, so the leak checker may watch it.
    environment.pop("LSAN_OPTIONS", None)
    return environment


class Server:
    """The Lua process, started at first use and again after a crash."""

    def __init__(self):
        self.process = None
        self.called = set()
        self.latest = ""

    def start(self):
        command = [LUA, HERE / "server.lua"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=lua_environment()
        )

    def stop(self):
        """Ends the process, and returns its exit status."""
        process, self.process = self.process, None
        if process is None:
            return 0
        process.communicate()
        return process.returncode

    def read(self, count):
        data = self.process.stdout.read(count)
        if len(data) < count:
            pytest.fail(f"Lua ended with status {self.stop()} in: {self.latest}")
        return data

    def read_integer(self):
        return struct.unpack("<q", self.read(8))[0]

    def exchange(self, parts):
        if self.process is None:
            self.start()
        self.process.stdin.write(struct.pack("<q", len(parts)))
        for part in parts:
            self.process.stdin.writelines([struct.pack("<q", len(part)), part])
        self.process.stdin.flush()
        return [self.read(self.read_integer()) for _ in range(self.read_integer())]


server = Server()


def describe(value):
    if not isinstance(value, np.ndarray):
        return repr(value)[:200]
    return f"{value.dtype}{list(value.shape)} by {[s // value.itemsize for s in value.strides]}"


def lua(code, /, **inputs):
    """The value of a snippet, or a tuple if it has several."""
    __tracebackhide__ = True
    server.latest = code + "".join(f", {key} = {describe(v)}" for key, v in inputs.items())
    parts = server.exchange(Request(code, inputs).parts)
    results = json.loads(parts[0], object_hook=lambda node: decode(node, parts))
    if results is None:
        raise LuaError(os.fsdecode(parts[1]), server.latest)
    server.called.update(re.findall(r'(?:[.:]|\[")(\w+)(?:"\])? ?[({"]', code))
    return tuple(results) if len(results) > 1 else results[0] if results else None


def fails(code, /, *parts, **inputs):
    """Checks that a snippet raises an error whose message holds each of `parts`."""
    __tracebackhide__ = True
    try:
        lua(code, **inputs)
    except LuaError as error:
        message = error.args[0]
    else:
        pytest.fail(f"no error in: {server.latest}")
    assert all(part in message for part in parts), f"{message!r} lacks one of {parts}"


def is_inexact(dtype):
    return np.dtype(dtype).kind not in "biu"


def wide(x):
    """The values in float64 or complex128, for a reference to work in."""
    x = np.asarray(x)
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64)


def agreement(actual, expected, ulps, scale):
    if not is_inexact(actual.dtype):
        return actual == expected
    limits = ml_dtypes.finfo(actual.dtype)
    rounded = wide(expected.astype(actual.dtype))
    actual, expected = wide(actual), wide(expected)
    same = (actual == rounded) | (np.isnan(actual) & np.isnan(rounded))
    size = np.maximum(np.maximum(abs(expected), scale), float(limits.tiny))
    return same | (
        np.isfinite(expected) & (abs(actual - expected) <= ulps * float(limits.eps) * size)
    )


def expect(actual, expected, dtype=None, *, ulps=0, scale=0.0):
    """Checks the type (by default that of `expected`), the shape and the values of a result.

    A float may be off by `ulps` epsilons of its type, times the larger of its expected magnitude
    and `scale`. Where terms cancel, pass the sum of their magnitudes as `scale`. NaN equals NaN.
    """
    __tracebackhide__ = True
    expected = np.asarray(expected)
    where = f"in: {server.latest}"
    assert isinstance(actual, np.ndarray), f"{actual!r} is no array {where}"
    assert actual.dtype == np.dtype(dtype or expected.dtype), f"type {actual.dtype} {where}"
    assert actual.shape == expected.shape, f"shape {actual.shape}, not {expected.shape} {where}"
    with np.errstate(all="ignore"):
        wrong = np.argwhere(~agreement(actual, expected, ulps, scale))
    if len(wrong):
        places = [tuple(place) for place in wrong[:6].tolist()]
        lines = [f"  at {place}: {actual[place]}, not {expected[place]}" for place in places]
        pytest.fail("\n".join([f"{len(wrong)} of {actual.size} values are wrong {where}", *lines]))


def listed_names(list_file="names.txt"):
    """The names under each heading: in names.txt, the test file that must call them."""
    text = re.sub(r"#.*", "", (HERE / list_file).read_text())
    return {file: names.split() for file, names in re.findall(r"\[(.*)\]([^[]*)", text)}
