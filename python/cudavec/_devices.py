"""Where arrays live."""

from __future__ import annotations

import ctypes
from typing import Any

from ._library import call, library

DEFAULT, CPU = -2, -1


class Device:
    """The CPU or a GPU: `Device("cpu")`, `Device("cuda")` or `Device("cuda:1")`.

    Wherever a device is expected, its name serves too.
    """

    __module__ = "cudavec"
    __slots__ = ("_number",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or "\0" in name:
            raise TypeError(f'expected a device or a name such as "cuda:0", not {name!r}')
        number = ctypes.c_int32()
        call(library.cv_parse_device, ctypes.byref(number), name.encode())
        self._number = number.value

    def __str__(self) -> str:
        return "cpu" if self._number == CPU else f"cuda:{self._number}"

    def __repr__(self) -> str:
        return f"cudavec.Device('{self}')"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._number == other._number

    def __hash__(self) -> int:
        return self._number

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (str(self),)


def numbered(number: int) -> Device:
    device = object.__new__(Device)
    device._number = number
    return device


def number_of(device: Device | str | None) -> int:
    if device is None:
        return DEFAULT
    return (device if isinstance(device, Device) else Device(device))._number


cpu = numbered(CPU)
