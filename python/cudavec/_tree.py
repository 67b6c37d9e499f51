"""Arrays in nested tuples, lists, dicts and dataclasses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from ._array import WRAPPERS, Array, operand

# What is left of a value without its arrays: (kind, type, detail, parts). Two are equal only if no
# function could tell the values apart, and one is hashable if its host values are.
Structure = tuple[int, type, Any, Any]

_ARRAY, _SEQUENCE, _MAPPING, _DATACLASS, _HOST = range(5)
_DEEPEST = 64
_PLAIN_ARRAY: Structure = (_ARRAY, Array, None, None)


def _take_apart(value: Any, arrays: list[Array], depth: int) -> Structure:
    kind = type(value)
    if kind in WRAPPERS:
        arrays.append(WRAPPERS[kind][0](value))
        return (_ARRAY, kind, None, None)
    if isinstance(value, Array):
        arrays.append(value)
        return _PLAIN_ARRAY
    if isinstance(value, (tuple, list)):
        form, detail, parts = _SEQUENCE, None, value
    elif isinstance(value, dict):
        factory = value.default_factory if isinstance(value, defaultdict) else None
        form, detail, parts = _MAPPING, (tuple(value), factory), list(value.values())
    elif hasattr(kind, "__dataclass_fields__"):
        names = tuple(kind.__dataclass_fields__)
        form, detail, parts = _DATACLASS, names, [getattr(value, name) for name in names]
    elif isinstance(value, (float, complex)):
        return (_HOST, kind, _Exact(value), None)
    else:
        return (_HOST, kind, value, None)
    if depth >= _DEEPEST:
        raise ValueError(f"a {kind.__name__} holds itself, or is nested more than {_DEEPEST} deep")
    return (form, kind, detail, tuple([_take_apart(part, arrays, depth + 1) for part in parts]))


class _Exact:
    """A float for which 0.0 is not -0.0, and a NaN is itself."""

    __slots__ = ("text", "value")

    def __init__(self, value: complex) -> None:
        self.value, self.text = value, repr(value)

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Exact) and self.text == other.text


def _put_together(structure: Structure, arrays: Iterator[Array], arrays_only: bool) -> Any:
    kind: Any
    form, kind, detail, parts = structure
    if form == _ARRAY:
        return next(arrays) if kind is Array else WRAPPERS[kind][1](next(arrays))
    if form == _HOST:
        return None if arrays_only else detail.value if isinstance(detail, _Exact) else detail
    values = [_put_together(part, arrays, arrays_only) for part in parts]
    if form == _SEQUENCE:
        return kind(*values) if hasattr(kind, "_fields") else kind(values)
    if form == _MAPPING:
        entries = dict(zip(detail[0], values, strict=True))
        return kind(detail[1], entries) if issubclass(kind, defaultdict) else kind(entries)
    instance: object = object.__new__(kind)
    for name, value in zip(detail, values, strict=True):
        object.__setattr__(instance, name, value)
    return instance


def flatten(value: Any) -> tuple[list[Array], Structure]:
    """The arrays in a value, which may be one itself, and the rest of it."""
    arrays: list[Array] = []
    return arrays, _take_apart(value, arrays, 0)


def unflatten(structure: Structure, arrays: Iterable[Array], arrays_only: bool = False) -> Any:
    """A new value of that structure, with these arrays in the order that flatten() gives."""
    return _put_together(structure, iter(arrays), arrays_only)


def array_of(value: Any) -> Array | None:
    """The array that a value is, or stands for."""
    if type(value) in WRAPPERS:
        return WRAPPERS[type(value)][0](value)
    return value if isinstance(value, Array) else None


def _paths(structure: Structure) -> Iterator[tuple[tuple[int, Any], ...]]:
    """For each array, the form of each container around it and its key there."""
    form, _, detail, parts = structure
    if form == _ARRAY:
        yield ()
    elif form != _HOST:
        keys = range(len(parts)) if form == _SEQUENCE else detail[0] if form == _MAPPING else detail
        for key, part in zip(keys, parts, strict=True):
            yield from (((form, key), *rest) for rest in _paths(part))


def _spelt(path: tuple[tuple[int, Any], ...]) -> str:
    return ".".join(str(key) for _, key in path)


def along(structure: Structure, other: Any, name: str, partial: bool = False) -> list[Any]:
    """What `other` has in the places of a structure's arrays. With `partial` some may be None."""
    found = []
    for path in _paths(structure):
        value = other
        try:
            for form, key in path:
                if array_of(value) is not None:
                    raise TypeError
                value = getattr(value, key) if form == _DATACLASS else value[key]
        except (LookupError, TypeError, AttributeError):
            value = None
        if value is None and not partial:
            raise ValueError(f"{name} have nothing at {_spelt(path) or 'all'}")
        array = array_of(value)
        found.append(operand(value) if array is None and value is not None else array)
    return found


def named_arrays(value: Any, /) -> dict[str, Array]:
    """The arrays in nested lists, dicts and dataclasses, by names such as "layers.0.weight"."""
    arrays, structure = flatten(value)
    named = dict(zip(map(_spelt, _paths(structure)), arrays, strict=True))
    if len(named) != len(arrays):
        raise ValueError("two arrays would have the same name")
    return named
