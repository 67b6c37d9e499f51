"""`C.name` is the library's cv_name, bound at first use by the roles that cv_describe() gives.

It takes the C arguments in order, less results, lengths and the origin, which is 0, and raises on
failure.

    Role or C type         In Python
    result, results        A result; a tuple of them
    operand                An array, a scalar, or after the first None for NULL
    operands, list, axes   One sequence. For integers also one of them, or None for none; but None
                           for `axes` is CV_ALL_AXES.
    axis, axes             Numbers, or the names of axes
    cv_dtype, cv_device    The object, or None for the default
    Another enum           "edge" for CV_PAD_EDGE; None for the constant 0
    Another pointer        Whatever ctypes takes
"""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any

from . import _array, _collector, _devices, _dtypes
from ._description import Entry, entry
from ._library import call, library, retry, wait_for
from ._ownership import Handle, Text

Converter = Callable[[Any], Any]

_NUMBERS: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64,
    "double": ctypes.c_double,
}
_HANDLE_LIST = "const cv_array *const *"
_ALL_AXES = -1
# These need their operand's values in memory. The others that wait may fuse it.
_READERS = ("cv_item_", "cv_to_host", "cv_save")


def integer(value: Any, low: int = -(2**63), high: int = 2**63) -> int:
    """Within the range of its C type, to which ctypes would wrap it silently."""
    number = operator.index(value)
    if not low <= number < high:
        raise OverflowError(f"{number} is outside the range from {low} to {high - 1}")
    return number


def integers(values: Any) -> Any:
    if not isinstance(values, (tuple, list)):
        values = () if values is None else (values,)
    return (ctypes.c_int64 * len(values))(*map(integer, values))


def _doubles(values: Any) -> Any:
    values = () if values is None else (values,) if isinstance(values, (int, float)) else values
    return (ctypes.c_double * len(values))(*values)


def _text(value: Any) -> bytes:
    text = os.fsencode(value)
    if b"\0" in text:
        raise ValueError(f"{value!r} holds a null character")
    return text


def _texts(values: Any) -> Any:
    return (ctypes.c_char_p * len(values))(*[None if it is None else _text(it) for it in values])


def handles(values: Iterable[Any]) -> Any:
    arrays = [_array.operand(value) for value in values]
    listed = (ctypes.c_void_p * len(arrays))(*[x._as_parameter_ for x in arrays])
    listed.arrays = arrays  # type: ignore[attr-defined]  # keeps scalars alive
    return listed


def _enum(c_type: str) -> dict[str, int]:
    """The number of each word, if the type is an enum."""
    described = entry(c_type) if c_type.startswith("cv_") else None
    return {it["word"]: it["value"] for it in (described or {}).get("constants", ())}


def _word_converter(numbers: dict[str, int], name: str) -> Converter:
    def convert(value: str | None) -> int:
        if value is not None and value not in numbers:
            raise ValueError(f"{name} must be one of {', '.join(numbers)}, not {value!r}")
        return 0 if value is None else numbers[value]

    return convert


_CONVERTERS: dict[str, Converter] = {
    "const cv_array *": lambda x: None if x is None else _array.operand(x),
    "cv_array *": lambda x: _array.checked(x),
    "bool": lambda value: 1 if value else 0,
    "int32_t": lambda value: integer(value, -(2**31), 2**31),
    "int64_t": lambda value: ctypes.c_int64(integer(value)),
    "uint64_t": lambda value: ctypes.c_uint64(integer(value, 0, 2**64)),
    "double": ctypes.c_double,
    "cv_dtype": lambda dtype: -1 if dtype is None else _dtypes.checked(dtype)._number,
    "cv_device": _devices.number_of,
    "const char *": _text,
    "const char *const *": _texts,
    "cv_array *const *": lambda arrays: handles(map(_array.checked, arrays)),
    "const int64_t *": lambda values: None if values is None else integers(values),
}
_LISTS: dict[str, Converter] = {
    _HANDLE_LIST: handles,
    "const int64_t *": integers,
    "const double *": _doubles,
    "const char *const *": _texts,
}
# The ctypes type of a result, and what makes a Python value of it.
_RESULTS: dict[str, tuple[Any, Converter]] = {
    "cv_array **": (Handle, lambda handle: _array.wrap(_collector.watch(handle))),
    "cv_dtype *": (ctypes.c_int32, lambda number: _dtypes.DTYPES[number.value]),
    "cv_device *": (ctypes.c_int32, lambda number: _devices.numbered(number.value)),
    "char **": (Text, lambda text: text.value.decode()),
    "const char **": (ctypes.c_char_p, lambda text: os.fsdecode(text.value)),
    **{f"{name} *": (kind, operator.attrgetter("value")) for name, kind in _NUMBERS.items()},
}


def _result(c_type: str) -> tuple[Any, Converter] | None:
    if c_type in _RESULTS:
        return _RESULTS[c_type]
    words = {number: word for word, number in _enum(c_type.removesuffix(" *")).items()}
    return (ctypes.c_int32, lambda number: words[number.value]) if words else None


def _converter(parameter: Entry, counted: bool, first: bool) -> Converter:
    c_type = parameter["type"]
    if counted:
        return _LISTS[c_type]
    if parameter["role"] == "operand" and first and "default" not in parameter:
        return _array.operand
    if parameter["role"] == "value" and c_type == "const char *" and "default" in parameter:
        return lambda text: None if text is None else _text(text)
    if c_type in _CONVERTERS:
        return _CONVERTERS[c_type]
    numbers = _enum(c_type)
    return _word_converter(numbers, parameter["name"]) if numbers else lambda value: value


def _steps(parameters: list[Entry]) -> list[tuple[Converter, bool, int | None]]:
    """For each argument: its converter, whether a length follows it, and for axes the place of the
    array whose names they may be."""
    steps: list[tuple[Converter, bool, int | None]] = []
    names: list[str] = []
    while parameters:
        parameter = parameters.pop(0)
        counted = parameter["type"] in _LISTS and [it["role"] for it in parameters[:1]] == [
            "length"
        ]
        if counted:
            parameters.pop(0)
        owner = None
        if "of" in parameter:
            owner = names.index(parameter["of"]) if parameter["of"] in names else 0
        steps.append((_converter(parameter, counted, not steps), counted, owner))
        names.append(parameter["name"])
    return steps


def _axis_numbers(axes: Any, x: Any) -> Any:
    if isinstance(axes, (tuple, list)):
        return [_axis_numbers(axis, x) for axis in axes]
    return C.find_axis(x, axes) if isinstance(axes, str) else axes


def _waiting_first(function: Any, place: int, evaluates: bool) -> Callable[..., int]:
    def wait_and_call(*arguments: Any) -> int:
        wait_for(arguments[place], evaluates)
        status: int = function(*arguments)
        return status

    return wait_and_call


def _bind(name: str) -> Callable[..., Any]:
    described = entry(name)
    if described is None or "returns" not in described:
        raise AttributeError(f"the library has no function {name}")
    returned, parameters = described["returns"], described["parameters"]
    function: Any = library[name]
    function.restype = ctypes.c_char_p if returned == "const char *" else _NUMBERS.get(returned)
    if returned == "cv_status":
        function.restype = ctypes.c_int
    operands = [i for i, it in enumerate(parameters) if it["role"] in ("operand", "destination")]
    if described["waits"] and operands and returned == "cv_status":
        function = _waiting_first(function, operands[0], name.startswith(_READERS))
    many = bool(parameters) and parameters[0]["role"] == "results"
    results = []
    while parameters and parameters[0]["role"] in ("result", "results"):
        if not (result := _result(parameters[0]["type"])):
            break
        results.append(result)
        parameters.pop(0)
    origin = []
    if parameters and parameters[-1]["role"] == "origin":
        parameters.pop()
        origin.append(0)
    steps = _steps(parameters)

    def converted(values: tuple[Any, ...]) -> tuple[list[Any], int]:
        """The C arguments after the results, and the length of the last list."""
        arguments: list[Any] = []
        length = 0
        for (convert, counted, owner), value in zip(steps, values, strict=True):
            given = value if owner is None else _axis_numbers(value, values[owner])
            arguments.append(convert(given))
            if counted:
                length = _ALL_AXES if owner is not None and value is None else len(arguments[-1])
                arguments.append(ctypes.c_int64(length))
        return arguments + origin, length

    def giving_answer(*values: Any) -> Any:
        answer = function(*converted(values)[0])
        return os.fsdecode(answer) if isinstance(answer, bytes) else answer

    def giving_list(*values: Any) -> Any:
        arguments, length = converted(values)
        places = (Handle * length)()
        owners = list(places)  # each lies in its place, and owns what the call puts there
        call(function, places, *arguments)
        return tuple(map(_array.wrap, owners))

    def giving_one(*values: Any) -> Any:
        kind, read = results[0]
        output, arguments = kind(), converted(values)[0]
        if status := function(ctypes.byref(output), *arguments):
            retry(status, function, ctypes.byref(output), *arguments)
        return read(output)

    def giving_tuple(*values: Any) -> Any:
        outputs = [kind() for kind, _ in results]
        call(function, *map(ctypes.byref, outputs), *converted(values)[0])
        made = [read(output) for (_, read), output in zip(results, outputs, strict=True)]
        return tuple(made) or None

    if returned != "cv_status":
        return giving_answer
    return giving_list if many else giving_one if len(results) == 1 else giving_tuple


class _Functions:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        bound = _bind(f"cv_{name}")
        setattr(self, name, bound)
        return bound


C = _Functions()
