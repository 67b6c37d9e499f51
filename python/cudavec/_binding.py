"""`C.name` is the library's cv_name, derived from its declaration at first use.

It takes the C arguments in order, less those that the table fills in, and raises on failure.

    C parameter                           In Python
    cv_array **, int64_t * and the like   A result. `cv_array **results` is as long as the list.
    const cv_array *                      An array, a scalar, or after the first None for NULL
    const T *, and ndim or ...count       One sequence. For integers also one of them, or None for
                                          none; but None for `axes` is CV_ALL_AXES.
    axis, axes                            Numbers, or names of the first array's axes
    origin                                Filled in with 0
    cv_dtype, cv_device                   The object, or None for the default
    Another enum                          "edge" for CV_PAD_EDGE; None for the constant 0
    Another pointer                       Whatever ctypes takes
"""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any

from . import _array, _collector, _devices, _dtypes
from ._library import call, declarations, library, retry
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


def _text(value: Any) -> bytes:
    text = os.fsencode(value)
    if b"\0" in text:
        raise ValueError(f"{value!r} holds a null character")
    return text


def _texts(values: Any) -> Any:
    return (ctypes.c_char_p * len(values))(*[None if it is None else _text(it) for it in values])


def _handles(values: Iterable[Any]) -> Any:
    arrays = [_array.operand(value) for value in values]
    handles = (ctypes.c_void_p * len(arrays))(*[x._as_parameter_ for x in arrays])
    handles.arrays = arrays  # type: ignore[attr-defined]  # keeps scalars alive
    return handles


def _enum(c_type: str, name: str) -> Converter:
    body = declarations.partition(f"typedef enum {c_type} {{")[2].partition("}")[0]
    constants = [constant.split("=") for constant in body.lower().split(",")]
    numbers = {word.strip(): int(number) for word, number in constants}
    while len(numbers) > 1 and len({word.partition("_")[0] for word in numbers}) == 1:
        numbers = {word.partition("_")[2]: number for word, number in numbers.items()}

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
    "cv_array *const *": lambda arrays: _handles(map(_array.checked, arrays)),
    "const int64_t *": lambda values: None if values is None else integers(values),
}
_LISTS: dict[str, Converter] = {
    _HANDLE_LIST: _handles,
    "const int64_t *": integers,
    "const double *": lambda values: (ctypes.c_double * len(values))(*values),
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


def _declaration(name: str) -> tuple[str, list[tuple[str, str]]]:
    """The return type, and each parameter's type and name."""
    middle = max(declarations.find(f" {name}("), declarations.find(f"*{name}("))
    if middle < 0:
        raise AttributeError(f"the library has no function {name}")
    returned = declarations[declarations.rfind("\n", 0, middle) + 1 : middle + 1].strip()
    listed = declarations[middle + len(name) + 2 : declarations.index(")", middle)]
    parameters = []
    for parameter in [] if listed == "void" else listed.split(","):
        cut = max(parameter.rfind(" "), parameter.rfind("*")) + 1
        parameters.append((parameter[:cut].strip(), parameter[cut:]))
    return returned, parameters


def _axis_numbers(axes: Any, x: Any) -> Any:
    if isinstance(axes, (tuple, list)):
        return [_axis_numbers(axis, x) for axis in axes]
    return C.find_axis(x, axes) if isinstance(axes, str) else axes


def _bind(name: str) -> Callable[..., Any]:
    returned, parameters = _declaration(name)
    function = library[name]
    function.restype = ctypes.c_char_p if returned == "const char *" else _NUMBERS.get(returned)
    if returned == "cv_status":
        function.restype = ctypes.c_int
    many = bool(parameters) and parameters[0][1] == "results"
    results = []
    while parameters and parameters[0][0] in _RESULTS:
        results.append(_RESULTS[parameters.pop(0)[0]])
    origin = []
    if parameters and parameters[-1][1] == "origin":
        parameters.pop()
        origin.append(0)

    steps: list[tuple[Converter, bool, bool]] = []  # and whether it is a list, and of axes
    while parameters:
        c_type, word = parameters.pop(0)
        counted = c_type in _LISTS and bool(parameters) and parameters[0][1].endswith(_COUNTS)
        if counted:
            parameters.pop(0)
        if f"typedef enum {c_type} {{" in declarations and c_type not in _CONVERTERS:
            convert = _enum(c_type, word)
        else:
            convert = _LISTS[c_type] if counted else _CONVERTERS.get(c_type, lambda value: value)
        if c_type == "const cv_array *" and not steps:
            convert = _array.operand
        steps.append((convert, counted, word in ("axis", "axes", "axis1", "axis2")))

    def converted(values: tuple[Any, ...]) -> tuple[list[Any], int]:
        """The C arguments after the results, and the length of the last list."""
        arguments: list[Any] = []
        length = 0
        for (convert, counted, of_axes), value in zip(steps, values, strict=True):
            arguments.append(convert(_axis_numbers(value, values[0]) if of_axes else value))
            if counted:
                length = _ALL_AXES if of_axes and value is None else len(arguments[-1])
                arguments.append(ctypes.c_int64(length))
        return arguments + origin, length

    def giving_answer(*values: Any) -> Any:
        answer = function(*converted(values)[0])
        return os.fsdecode(answer) if isinstance(answer, bytes) else answer

    def giving_list(*values: Any) -> Any:
        arguments, length = converted(values)
        places = (Handle * length)()
        handles = list(places)  # each lies in its place, and owns what the call puts there
        call(function, places, *arguments)
        return tuple(map(_array.wrap, handles))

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


_COUNTS = ("count", "ndim")


class _Functions:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        bound = _bind(f"cv_{name}")
        setattr(self, name, bound)
        return bound


C = _Functions()
