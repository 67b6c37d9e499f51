"""The operations that need no code by hand. Each function is made at its first use.

cmake/bindings/python.cmake writes their stubs by the same rules.
"""

from __future__ import annotations

import keyword
from collections.abc import Callable
from typing import Any

from ._array import binary, unary
from ._binding import C
from ._by_hand import NAMES as BY_HAND
from ._description import Entry, entry, operations

# Headers whose operations are in a module of that name.
_SUBMODULES = ("linalg", "fft")
_RENAMED = {"axes": "axis", "keepdim": "keepdims"}
_FILLED_IN = ("result", "results", "length", "origin")


def _name_of(parameter: Entry) -> str:
    name: str = parameter["name"]
    name = _RENAMED.get(name, name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _with_default(parameter: Entry) -> str:
    value = parameter["default"]
    return f"{_name_of(parameter)}={tuple(value) if isinstance(value, list) else value!r}"


def _with_signature(name: str, given: list[Entry]) -> Callable[..., Any]:
    """Compiled from text, so that Python itself matches the arguments and `help` shows them."""
    head = [_name_of(it) for it in given if "default" not in it]
    head += [_with_default(it) for it in given if "default" in it]
    if given and all(it["role"] == "operand" and "default" not in it for it in given):
        head.append("/")
    scope: dict[str, Any] = {"_bound": getattr(C, name)}
    exec(f"def apply({', '.join(head)}): return _bound({', '.join(map(_name_of, given))})", scope)
    return scope["apply"]


def function_of(operation: Entry) -> Callable[..., Any]:
    name, parameters = operation["name"].removeprefix("cv_"), operation["parameters"]
    form = [(it["role"], it["element"], "default" in it) for it in parameters]
    result, operand = ("result", "cv_array *", False), ("operand", "cv_array *", False)
    function: Callable[..., Any]
    if form == [result, operand]:
        function = unary(name)
    elif form == [result, operand, operand]:
        function = binary(name)
    else:
        function = _with_signature(name, [it for it in parameters if it["role"] not in _FILLED_IN])
    function.__name__ = function.__qualname__ = name
    function.__module__ = _module_of(operation)
    function.__doc__ = operation["summary"]
    return function


def _module_of(operation: Entry) -> str:
    return f"cudavec.{operation['header']}" if operation["header"] in _SUBMODULES else "cudavec"


def attach(namespace: dict[str, Any]) -> None:
    """Gives a module, by its globals, the operations that belong to it."""
    module, listed = namespace["__name__"], namespace.pop("__all__", None)

    def described(name: str) -> Entry | None:
        found = None if name.startswith("_") or name in BY_HAND else entry(f"cv_{name}")
        ours = found and found["kind"] == "operation" and _module_of(found) == module
        return found if ours else None

    def public() -> list[str]:
        own = listed or [name for name in namespace if not name.startswith("_")]
        return sorted({*own, *filter(described, operations())})

    def attribute(name: str) -> Any:
        if name == "__all__":
            return namespace.setdefault(name, public())
        if operation := described(name):
            return namespace.setdefault(name, function_of(operation))
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    namespace["__getattr__"] = attribute
    namespace["__dir__"] = lambda: sorted({*namespace, *public()})
