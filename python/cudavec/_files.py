"""Arrays in files. A save that fails leaves an older file whole."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping

from ._array import Array, Place, checked
from ._binding import C
from ._dtypes import DType
from ._host import to_bytes

Path = str | os.PathLike[str]


@contextlib.contextmanager
def _errors_as_open(path: Path) -> Iterator[None]:
    """Gives the system's errors a `filename`, as those of `open` have."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from None


def _decoded(texts: Array) -> list[str]:
    return to_bytes(texts).decode().split("\0")[:-1]


def _encoded(texts: Iterable[str], name: str) -> list[bytes]:
    """In UTF-8, whatever the encoding of paths is."""
    if isinstance(texts, str):
        raise TypeError(f"{name} must be a sequence of strings, not one string")
    listed = list(texts)
    for text in listed:
        if not isinstance(text, str):
            raise TypeError(f"{name} must be strings, not {type(text).__name__}")
    return [text.encode() for text in listed]


def save(path: Path, x: Array, /) -> None:
    """Writes a NumPy .npy file."""
    with _errors_as_open(path):
        C.save(path, checked(x))


def load(path: Path, /, *, device: Place = None) -> Array:
    """Reads a NumPy .npy file."""
    with _errors_as_open(path):
        return C.load(path, device)


def list_safetensors(path: Path, /) -> tuple[list[str], dict[str, str]]:
    """The sorted names of a safetensors file's tensors, and its metadata."""
    with _errors_as_open(path):
        names, flat = map(_decoded, C.list_safetensors(path))
    return names, dict(zip(flat[::2], flat[1::2], strict=True))


def load_safetensors(
    path: Path, /, *, device: Place = None, names: Iterable[str] | None = None
) -> dict[str, Array]:
    """A safetensors file's tensors by name, or just those of `names`."""
    wanted = _encoded(list_safetensors(path)[0] if names is None else names, "names")
    with _errors_as_open(path):
        arrays = C.load_safetensors(path, wanted, device)
    return {name.decode(): x for name, x in zip(wanted, arrays, strict=True)}


def save_safetensors(
    path: Path, tensors: Mapping[str, Array], /, metadata: Mapping[str, str] | None = None
) -> None:
    """Writes arrays by name as a safetensors file."""
    if not isinstance(tensors, Mapping) or not isinstance(metadata, Mapping | None):
        raise TypeError("tensors and metadata must be dicts")
    for name, x in tensors.items():
        if not isinstance(x, Array):
            raise TypeError(f"tensors[{name!r}] must be an array, not {type(x).__name__}")
    flat = _encoded([text for pair in (metadata or {}).items() for text in pair], "metadata")
    with _errors_as_open(path):
        C.save_safetensors(path, tensors.values(), _encoded(tensors, "the keys of tensors"), flat)


def load_csv(
    path: Path,
    /,
    *,
    dtype: DType | None = None,
    device: Place = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int = 0,
) -> tuple[Array, list[str]]:
    """The matrix in a CSV file, and its columns' names: none if it has no header."""
    if header is not None and not isinstance(header, bool):
        raise TypeError(f"header must be True, False or None, not {header!r}")
    word = {None: "auto", True: "present", False: "absent"}[header]
    with _errors_as_open(path):
        x, names = C.load_csv(path, dtype, device, separator, decimal, word, skip)
    return x, _decoded(names)


def save_csv(
    path: Path,
    x: Array,
    /,
    names: Iterable[str] | None = None,
    *,
    separator: str | None = None,
    decimal: str | None = None,
) -> None:
    """Writes a matrix, or a vector as one column."""
    listed = _encoded([] if names is None else names, "names")
    with _errors_as_open(path):
        C.save_csv(path, checked(x), listed, separator, decimal)


def load_image(path: Path, /, *, channels: int = 0, device: Place = None) -> Array:
    """A PNG or JPEG file as (height, width, channels). 0 channels means those of the file."""
    with _errors_as_open(path):
        return C.load_image(path, channels, device)


def save_image(
    path: Path,
    x: Array,
    /,
    *,
    colormap: str | None = None,
    low: float | Array | None = None,
    high: float | Array | None = None,
    quality: int = 90,
) -> None:
    """Writes a PNG or JPEG file. `colormap` is "gray", "heat" or "diverging", for a matrix."""
    with _errors_as_open(path):
        C.save_image(path, checked(x), colormap or "none", low, high, quality)
