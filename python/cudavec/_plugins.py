"""Operations from a shared library."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int64, c_void_p
from itertools import count
from types import SimpleNamespace
from typing import Any

from ._array import Operand, operand, wrap
from ._library import call, library, text_of
from ._ownership import Handle


def _operation(plugin: c_void_p, name: str) -> Callable[..., Any]:
    listed, output_count, summary, key = c_char_p(), c_int64(), c_char_p(), name.encode()
    call(library.cv_plugin_operation, *map(byref, (listed, output_count, summary)), plugin, key)
    parameters = (listed.value or b"").decode()
    variadic = parameters.endswith("...")
    fewest = len(parameters.replace(",", " ").split()) - variadic

    def operation(*operands: Operand) -> Any:
        given = len(operands)
        if given < fewest or (given > fewest and not variadic):
            wanted = f"{'at least ' * variadic}{fewest} operand{'s' * (fewest != 1)}"
            raise TypeError(f"{name}: expected {wanted} ({parameters}), got {given}")
        arrays = [operand(value) for value in operands]
        inputs = (ctypes.c_void_p * given)(*[x._as_parameter_ for x in arrays])
        places = (Handle * output_count.value)()
        handles = list(places)  # each lies in its place, and owns what the call puts there
        call(library.cv_plugin_call, places, output_count, plugin, key, inputs, c_int64(given))
        results = tuple(map(wrap, handles))
        return results[0] if len(results) == 1 else results or None

    text = (summary.value or b"").decode(errors="replace")
    operation.__name__ = operation.__qualname__ = name
    operation.__doc__ = f"{name}({parameters})\n\n{text}".strip()
    return operation


def load_plugin(path: str | bytes | os.PathLike[str], /) -> SimpleNamespace:
    """Runs the plugin at `path`, which is never searched for. Its operations are the attributes."""
    encoded, plugin = os.fsencode(path), c_void_p()
    if b"\0" in encoded:
        raise ValueError(f"{path!r} holds a null character")
    call(library.cv_load_plugin, byref(plugin), encoded)
    names = (text_of("cv_plugin_operation_name", plugin, c_int64(i)) for i in count())
    found = iter(names.__next__, None)
    return SimpleNamespace(**{name: _operation(plugin, name) for name in found})
