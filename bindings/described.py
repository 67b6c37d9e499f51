"""The functions and enums of cv_describe() that a binding for a typed language offers."""

import ctypes
import json
from dataclasses import dataclass
from typing import Any

Entry = dict[str, Any]

# Each binding's own code calls these, and offers them in another form.
BY_HAND = """
last_error last_errno ndim numel dtype_of device_of item_bool item_int item_uint item_float
item_complex scope_begin scope_keep scope_end list_safetensors
""".split()
LEFT_OUT = "clear_error declarations elementwise_arity elementwise_name shutdown unborrow".split()
LISTS = ("axes", "list", "operands", "destinations")
_FILLED_IN = ("result", "results", "length", "origin")
_ROLES = {*LISTS, *_FILLED_IN, "operand", "destination", "axis", "value"}


@dataclass(frozen=True)
class Function:
    name: str  # without cv_
    summary: str
    returns: str
    parameters: list[Entry]
    public: bool
    is_method: bool

    @property
    def results(self) -> list[Entry]:
        return [it for it in self.parameters if it["role"] in ("result", "results")]

    @property
    def arguments(self) -> list[Entry]:
        """The required ones, and then those with defaults."""
        given = [it for it in self.parameters if it["role"] not in _FILLED_IN]
        return sorted(given, key=lambda it: "default" in it)

    def counted_by(self, length: Entry) -> list[Entry]:
        return [
            it
            for it in self.parameters
            if it.get("length") == length["name"] and it["role"] in LISTS
        ]

    @property
    def last_length(self) -> Entry:
        """The number of `results`."""
        return [it for it in self.parameters if it["role"] == "length"][-1]


def read(library: str) -> tuple[list[Function], list[Entry]]:
    describe = ctypes.CDLL(library).cv_describe
    describe.restype = ctypes.c_char_p
    description = json.loads(describe())
    functions = []
    for entry in description["functions"]:
        name, parameters = entry["name"].removeprefix("cv_"), entry["parameters"]
        offered = entry["kind"] in ("operation", "utility") and name not in LEFT_OUT
        if offered and all(it["role"] in _ROLES for it in parameters):
            first: Entry = next((it for it in parameters if it["role"] not in _FILLED_IN), {})
            on_array = first.get("role") in ("operand", "destination") and "default" not in first
            public = name not in BY_HAND
            details = entry["summary"], entry["returns"], parameters, public, public and on_array
            functions.append(Function(name, *details))
    used = {it["element"] for function in functions for it in function.parameters}
    used |= {function.returns for function in functions}
    return functions, [
        it for it in description["types"] if it["kind"] == "enum" and it["name"] in used
    ]


def is_every_axis(parameter: Entry) -> bool:
    """Whether a list of axes defaults to all of them."""
    return bool(parameter["role"] == "axes" and parameter.get("default", []) is None)


def pascal(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def camel(name: str) -> str:
    return name[0] + pascal(name)[1:]


def type_name(c_type: str) -> str:
    """For an enum or a device. Some have a longer name than in C, which the platform has taken."""
    special = {"cv_dtype": "DType", "cv_collection": "KernelCollection", "cv_order": "Layout"}
    return special.get(c_type) or pascal(c_type.removeprefix("cv_"))


def word_of(constant: str) -> str:
    return constant.removeprefix("dtype_")
