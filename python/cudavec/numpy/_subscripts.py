"""Reading and writing by subscript."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import numpy

from .. import _indexing
from .._array import Array, _ndim
from .._binding import C
from ._core import SEQUENCES, WEAK, ndarray, positions, raw, scalar, target_of, weak, wrap


def _one(key: Any) -> Any:
    kind = type(key)
    if kind is scalar and key.dtype.kind in "iu" and not C.is_tracing():
        return key.item()  # which selects a view, as NumPy's integer does
    if kind is ndarray or kind is scalar:
        return key._array
    if isinstance(key, SEQUENCES):
        x = raw(key)
        return x if x.size else positions(x)
    return bool(key) if kind is numpy.bool_ else key


def translated(key: Any) -> tuple[Any, ...]:
    return tuple(map(_one, key)) if isinstance(key, tuple) else (_one(key),)


def read(a: ndarray, key: Any) -> Any:
    keys = translated(key)
    x = _indexing.read(a._array, keys)
    if _ndim(x._as_parameter_) or any([it is Ellipsis for it in keys]):
        return wrap(x.copy() if type(a) is scalar else x)
    return wrap(x.copy(), scalar)


def assignable(a: ndarray, source: Any) -> Array:
    """`source` in a's type, however much is lost."""
    if type(source) is not scalar and isinstance(source, WEAK):
        return weak(source, a.dtype)
    x = raw(source, a.dtype if isinstance(source, SEQUENCES) else None, a.device)
    if x.dtype.kind == "c" and a.dtype.kind in "iuf":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, numpy.exceptions.ComplexWarning, stacklevel=3)
    return raw(x, a.dtype)


def write(a: ndarray, key: Any, source: Any) -> None:
    _indexing.write(target_of(a), translated(key), assignable(a, source))
    if hasattr(a, "_part_of"):
        write_part(*a._part_of, key, a[key])


def write_part(z: ndarray, name: str, key: Any, source: Any) -> None:
    """Into the real or the imaginary parts of a complex array."""
    parts = {"real": C.real(raw(z[key])), "imag": C.imag(raw(z[key]))}
    parts[name] = raw(source, parts[name].dtype, z.device)
    write(z, key, C.complex(parts["real"], parts["imag"]))


class flatiter:
    """An array's elements in row-major order."""

    __module__ = "cudavec.numpy"

    def __init__(self, base: ndarray) -> None:
        self.base = base

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.base.reshape(-1))

    def __getitem__(self, key: Any) -> Any:
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, source: Any) -> None:
        flat = self.base.reshape(-1)
        flat[key] = source
        if not C.shares_storage(flat._array, self.base._array):
            self.base[...] = flat.reshape(self.base.shape)
