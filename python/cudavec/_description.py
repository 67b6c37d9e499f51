"""Entries of cv_describe(), each parsed when needed. docs/description.md has the format."""

from __future__ import annotations

import ctypes
import functools
from typing import Any

from ._library import library

Entry = dict[str, Any]
_NAME = b'\n{"name":"'


@functools.cache
def _text() -> bytes:
    function = library["cv_describe"]
    function.restype = ctypes.c_char_p
    text: bytes = function()
    return text


def entry(name: str) -> Entry | None:
    """The function or the type of that name. Each has a line to itself."""
    import json

    text = _text()
    start = text.find(_NAME + name.encode(errors="replace") + b'","kind":')
    if start < 0:
        return None
    found: Entry = json.loads(text[start : text.index(b"\n", start + 1)].rstrip(b","))
    return found


def operations() -> list[str]:
    """Their names, without "cv_"."""
    starts = _text().split(b'","kind":"operation"')[:-1]
    return [start.rpartition(_NAME)[2].decode().removeprefix("cv_") for start in starts]
