"""The array's operators and methods, most of which are the functions of the same name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy

from . import _creation, _elementwise, _indexing, _joins, _products, _reductions, _shapes, _sorting
from ._core import OURS, WEAK, defers_to, ndarray, own_type, scalar, value, wrap
from ._elementwise import COMPARISONS, UFUNCS, pairs
from ._subscripts import flatiter, read, write, write_part

Method = Callable[..., Any]
_FUNCTIONS = {
    _creation: "astype",
    _elementwise: "round",
    _indexing: "choose diagonal nonzero put take",
    _joins: "repeat",
    _products: "dot trace",
    _reductions: "all any argmax argmin cumprod cumsum max mean min prod std sum var",
    _shapes: "ravel squeeze swapaxes",
    _sorting: "argpartition argsort searchsorted",
}
# A function, and after a colon Python's name for its operator.
_ARITHMETIC = """
add subtract:sub multiply:mul divide:truediv floor_divide:floordiv remainder:mod power:pow
bitwise_and:and bitwise_or:or bitwise_xor:xor left_shift:lshift right_shift:rshift
"""
_UNARY = "negative:neg positive:pos absolute:abs invert"
_USUAL = {*OURS, *WEAK}


def _is_foreign(other: Any) -> bool:
    return type(other) not in _USUAL and (isinstance(other, (str, bytes)) or defers_to(other))


def _repeats(name: str, a: ndarray, other: Any) -> bool:
    """Whether this is `[0] * n`, which Python finishes by `__index__`."""
    return name == "multiply" and type(a) is scalar and type(other) in (list, tuple)


def _operator(name: str, reflected: bool = False) -> Method:
    compute = UFUNCS[name].compute

    def apply(self: ndarray, other: Any) -> Any:
        if type(other) not in _USUAL:
            if other is None and name in ("equal", "not_equal"):
                return value(_creation.full_like(self, name != "equal", bool)._array)
            if other is None or _is_foreign(other) or _repeats(name, self, other):
                return NotImplemented
        return value(compute(other, self) if reflected else compute(self, other))

    return apply


def _in_place(name: str) -> Method:
    function = UFUNCS[name]

    def apply(self: ndarray, other: Any) -> Any:
        if type(self) is scalar or _is_foreign(other):
            return NotImplemented
        function.store(self, function.compute(self, other))
        return self

    return apply


def _unary(name: str) -> Method:
    return lambda self: value(UFUNCS[name].compute(self))


def _binary(function: Method, reflected: bool = False) -> Method:
    def apply(self: ndarray, other: Any) -> Any:
        if _is_foreign(other):
            return NotImplemented
        return function(other, self) if reflected else function(self, other)

    return apply


def _overwriting(function: Method) -> Method:
    return lambda self, *rest, **options: write(self, ..., function(self, *rest, **options))


def _part(name: str) -> property:
    def replace(self: ndarray, values: Any) -> None:
        if self.dtype.kind == "c":
            write_part(self, name, ..., values)
        elif name == "real":
            write(self, ..., values)
        else:
            raise TypeError("a real array has no imaginary part to set")

    return property(getattr(_elementwise, name), replace)


def _listed(values: tuple[Any, ...]) -> Any:
    return values[0] if len(values) == 1 else values


def _view(self: ndarray, dtype: Any = None) -> Any:
    if dtype is not None and own_type(dtype) is not self._array.dtype:
        raise NotImplementedError(f"view cannot show {self.dtype} as {numpy.dtype(dtype)}")
    return self[...]


def _copy(self: ndarray, order: str = "C") -> Any:
    return self if type(self) is scalar else _creation.copy(self, order)


def _clip(self: ndarray, min: Any = None, max: Any = None, out: Any = None) -> Any:
    return _elementwise.clip(self, min, max, out)


def _conjugate(self: ndarray) -> Any:
    return UFUNCS["conjugate"](self) if self.dtype.kind == "c" else self


def _all_methods() -> dict[str, Any]:
    methods: dict[str, Any] = {
        "T": property(_shapes.transpose),
        "mT": property(_shapes.matrix_transpose),
        "real": _part("real"),
        "imag": _part("imag"),
        "flat": property(flatiter, lambda self, values: write(self, ..., _cycled(self, values))),
        "__getitem__": read,
        "__setitem__": write,
        "__contains__": lambda self, x: bool((self == x).any()),
        "__matmul__": _binary(_products.matmul),
        "__rmatmul__": _binary(_products.matmul, True),
        "__imatmul__": lambda self, other: _products.matmul(self, other, self),
        "__divmod__": _binary(_elementwise.divmod),
        "__rdivmod__": _binary(_elementwise.divmod, True),
        "clip": _clip,
        "compress": lambda self, condition, *rest: _indexing.compress(condition, self, *rest),
        "conj": _conjugate,
        "conjugate": _conjugate,
        "copy": _copy,
        "fill": lambda self, value: write(self, ..., value),
        "flatten": lambda self, order="C": wrap(_shapes.reshape(self, -1, order)._array.copy()),
        "partition": _overwriting(_sorting.partition),
        "reshape": lambda self, *shape, **options: _shapes.reshape(self, _listed(shape), **options),
        "sort": _overwriting(_sorting.sort),
        "transpose": lambda self, *axes: _shapes.transpose(self, _listed(axes) if axes else None),
        "view": _view,
    }
    for module, names in _FUNCTIONS.items():
        methods.update({name: getattr(module, name) for name in names.split()})
    for name, short in pairs(_ARITHMETIC):
        methods[f"__r{short}__"], methods[f"__i{short}__"] = _operator(name, True), _in_place(name)
    for name, short in pairs(_ARITHMETIC + COMPARISONS):
        methods[f"__{short}__"] = _operator(name)
    for name, short in pairs(_UNARY):
        methods[f"__{short}__"] = _unary(name)
    return methods


def _cycled(a: ndarray, values: Any) -> Any:
    return _joins.resize(values, a.shape)


for _name, _method in _all_methods().items():
    setattr(ndarray, _name, _method)
