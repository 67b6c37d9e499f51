"""Files, which NumPy itself reads and writes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy

from ._core import SEQUENCES, host, named
from ._creation import array

__all__ = ["genfromtxt", "load", "loadtxt", "save", "savetxt", "savez", "savez_compressed"]


def _arrived(x: Any) -> Any:
    """Text and records have no place on a device, so they stay NumPy's."""
    return array(x) if isinstance(x, numpy.ndarray) and x.dtype.kind in "biufc" else x


def _leaving(x: Any) -> Any:
    return [_leaving(it) for it in x] if isinstance(x, SEQUENCES) else host(x)


class NpzFile(Mapping[str, Any]):
    """The arrays of an .npz file, each read when it is asked for."""

    def __init__(self, archive: Any) -> None:
        self._archive, self.files = archive, archive.files

    def __getitem__(self, name: str) -> Any:
        return _arrived(self._archive[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        self._archive.close()

    def __enter__(self) -> NpzFile:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _reading(name: str) -> Callable[..., Any]:
    def read(*arguments: Any, **options: Any) -> Any:
        found = getattr(numpy, name)(*arguments, **options)
        return NpzFile(found) if isinstance(found, numpy.lib.npyio.NpzFile) else _arrived(found)

    return named(name, read)


def _writing(name: str) -> Callable[..., None]:
    def write(*arguments: Any, **options: Any) -> None:
        listed = {key: _leaving(x) for key, x in options.items()}
        getattr(numpy, name)(*map(_leaving, arguments), **listed)

    return named(name, write)


load, loadtxt, genfromtxt = map(_reading, ("load", "loadtxt", "genfromtxt"))
save, savetxt = map(_writing, ("save", "savetxt"))
savez, savez_compressed = map(_writing, ("savez", "savez_compressed"))
