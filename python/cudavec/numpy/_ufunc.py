"""The type of NumPy's universal functions. NumPy itself says which types each call works in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy

from .. import _dtypes, _indexing
from .._array import Array, move_into, operand
from .._binding import C
from .._manipulation import broadcast_shapes
from ._core import (
    OURS,
    WEAK,
    at_axis,
    cast,
    defers_to,
    deliver,
    given,
    many_axes,
    one_axis,
    own_type,
    raw,
    target_of,
    value,
    wrap,
)
from ._subscripts import translated

_HOST_NUMBERS = {bool, int, float, complex, *numpy.sctypeDict.values()}
_PLAIN = _HOST_NUMBERS.union(OURS)
# For these the order of the operands makes no difference, rounding aside.
_REORDERABLE = """
add multiply maximum minimum fmax fmin logical_and logical_or logical_xor bitwise_and bitwise_or
bitwise_xor gcd lcm hypot logaddexp logaddexp2
""".split()
_REDUCTIONS: dict[str, Callable[[Array, tuple[int, ...], bool], Array]] = {
    "add": lambda x, axes, keep: C.sum(x, axes, keep, x.dtype),
    "multiply": lambda x, axes, keep: C.prod(x, axes, keep, x.dtype),
    "maximum": C.amax,
    "minimum": C.amin,
    "logical_and": C.all,
    "logical_or": C.any,
    "logaddexp": C.logsumexp,
}
_SCANS: dict[str, Callable[[Array, int], Array]] = {
    "add": lambda x, axis: C.cumsum(x, axis, x.dtype),
    "multiply": lambda x, axis: C.cumprod(x, axis, x.dtype),
    "maximum": lambda x, axis: C.cummax(x, axis)[0],
    "minimum": lambda x, axis: C.cummin(x, axis)[0],
    "logaddexp": C.logcumsumexp,
}
_ON_BOOL = {"add": "logical_or", "multiply": "logical_and"}


class ufunc:
    """An element-wise function, whose results fuse."""

    __module__ = "cudavec.numpy"

    def __init__(self, name: str, apply: Callable[..., Array]) -> None:
        self._model, self._apply = getattr(numpy, name), apply
        self.__name__, self.nin, self.nout = name, self._model.nin, 1
        self.identity = self._model.identity
        self._loops: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> str:
        return self.__name__

    def _find_loop(self, key: tuple[Any, ...]) -> tuple[Any, ...]:
        *kinds, dtype, casting = key
        options = {} if dtype is None else {"signature": (*[None] * self.nin, numpy.dtype(dtype))}
        kinds = [numpy.dtype(kind) if isinstance(kind, str) else kind for kind in kinds]
        loop = self._model.resolve_dtypes((*kinds, None), casting=casting, **options)
        return self._loops.setdefault(key, tuple(map(own_type, loop)))

    def compute(self, *operands: Any, dtype: Any = None, casting: str = "same_kind") -> Array:
        """A new array of the library."""
        key: list[Any] = []
        listed: list[Any] = []
        for x in operands:
            kind = type(x)
            if kind in WEAK:
                key.append(kind)
            elif kind in _HOST_NUMBERS:
                key.append(numpy.dtype(kind).char)
                x = x if kind is bool else x.item()
            else:
                if kind not in OURS:
                    beside = [it.device for it in operands if type(it) in OURS]
                    x = wrap(raw(x, None, beside[0] if beside else None))
                key.append(x.dtype.char)
                x = x._array
            listed.append(x)
        found = (*key, dtype and own_type(dtype).name, casting)
        loop = self._loops.get(found) or self._find_loop(found)
        if Array not in map(type, listed):
            listed[0] = C.full((), operand(listed[0], loop[0]), loop[0], None, None)
        for i, x in enumerate(listed):
            if type(x) is Array:
                listed[i] = cast(x, loop[i])
            elif loop[i] is _dtypes.bool_:
                listed[i] = bool(x)
        try:
            return cast(self._apply(*listed), loop[-1])
        except ValueError as error:
            if "out of range for" in str(error):
                raise OverflowError(*error.args) from None
            raise

    def __call__(self, *operands: Any, **options: Any) -> Any:
        if len(operands) == self.nin and not options:
            if _HOST_NUMBERS.issuperset(map(type, operands)):
                return self._model(*operands)
            if _PLAIN.issuperset(map(type, operands)):
                return value(self.compute(*operands))
        if len(operands) not in (self.nin, self.nin + 1):
            raise TypeError(f"{self.__name__}() takes {self.nin} operands, not {len(operands)}")
        if any([defers_to(x) for x in operands]):
            return self._model(*operands, **options)
        return self._with_options(operands[: self.nin], *operands[self.nin :], **options)

    def _with_options(
        self,
        operands: tuple[Any, ...],
        out: Any = None,
        *,
        where: Any = True,
        dtype: Any = None,
        casting: str = "same_kind",
        order: str = "K",
        subok: bool = True,
    ) -> Any:
        result = self.compute(*operands, dtype=dtype, casting=casting)
        (out,) = out if isinstance(out, tuple) else (out,)
        if out is None:
            return value(result if where is True else C.where(raw(where, bool), result, False))
        self.store(out, result, casting, where)
        return out

    def store(self, out: Any, result: Array, casting: str = "same_kind", where: Any = True) -> None:
        target = target_of(out)
        if result.dtype is not target.dtype:
            if not numpy.can_cast(result.dtype.name, out.dtype, casting):
                raise TypeError(
                    f"cannot cast the {result.dtype.name} result of {self.__name__} to "
                    f"{out.dtype} by the rule {casting!r}"
                )
            result = C.cast(result, target.dtype)
        if where is not True:
            result = C.where(raw(where, bool), result, target)
        shape = result.shape
        if shape != target.shape and broadcast_shapes(shape, target.shape) != target.shape:
            raise ValueError(f"cannot put a result of shape {shape} into {target.shape}")
        move_into(target, result)

    # ---- Methods of functions with two operands ----

    def _pair(self, a: Array, b: Array) -> Array:
        return cast(self.compute(wrap(a), wrap(b)), a.dtype)

    def _folded_type(self, x: Array, dtype: Any, out: Any) -> Array:
        if self.nin != 2:
            raise ValueError(f"{self.__name__} takes one operand, so it cannot fold")
        if dtype is None:
            kinds = (None if out is None else out.dtype, wrap(x).dtype, None)
            dtype = self._model.resolve_dtypes(kinds, reduction=True, casting="unsafe")[0]
        return cast(x, own_type(dtype))

    def _name_for(self, x: Array) -> str:
        name = self.__name__
        return _ON_BOOL.get(name, name) if x.dtype is _dtypes.bool_ else name

    def _fold(self, x: Array, axes: tuple[int, ...], keepdims: bool) -> Array:
        if not axes:
            return x.copy()
        name = self._name_for(x)
        if name in _REDUCTIONS and (x.dtype.kind != "c" or name in _ON_BOOL):
            return _REDUCTIONS[name](x, axes, keepdims)
        if len(axes) > 1 and name not in _REORDERABLE:
            raise ValueError(f"{name} depends on the order, so it reduces one axis at most")
        for axis in axes:
            x = C.movedim(x, axis, 0)
            if not len(x):
                x = C.full((1, *x.shape[1:]), self._start(x), x.dtype, None, x.device)
            while name in _REORDERABLE and len(x) > 1:
                half = len(x) // 2
                x = C.cat([self._pair(x[:half], x[half : 2 * half]), x[2 * half :]], 0)
            total = x[:1].copy()
            for i in range(1, len(x)):
                total = self._pair(total, x[i : i + 1])
            x = C.movedim(total, 0, axis)
        return x if keepdims else C.squeeze(x, axes)

    def _start(self, x: Array) -> Any:
        if self.identity is None:
            raise ValueError(f"{self.__name__} has no identity, so this reduction needs `initial`")
        return numpy.array(self.identity).astype(x.dtype.name).item()

    def reduce(
        self,
        array: Any,
        axis: Any = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        (out,) = out if isinstance(out, tuple) else (out,)
        x = self._folded_type(raw(array), dtype, out)
        axes = many_axes(axis if x.ndim or axis not in (0, -1) else None, x.ndim)
        first = None if initial is None else raw(initial, x.dtype, x.device)
        if where is not True:
            neutral = self._start(x) if first is None or self.identity is not None else first
            x = C.where(raw(where, bool), x, neutral)
        if first is None:
            return deliver(self._fold(x, axes, keepdims), out)
        for number in axes[:1]:
            shape = [1 if i == number else extent for i, extent in enumerate(x.shape)]
            if self.identity is None and x.shape[number] * x.size == 0:
                shape = [1 if i in axes else extent for i, extent in enumerate(x.shape)]
                return deliver(self._fold(C.expand(first, shape), axes, keepdims), out)
            if self.__name__ not in _REORDERABLE:
                x = C.cat([C.expand(first, shape), x], number)
                return deliver(self._fold(x, axes, keepdims), out)
        total = self._fold(x, axes, keepdims)
        return deliver(self._pair(C.expand(first, total.shape), total), out)

    def accumulate(self, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None) -> Any:
        (out,) = out if isinstance(out, tuple) else (out,)
        x = self._folded_type(raw(array), dtype, out)
        axis, name = one_axis(axis, x.ndim), self._name_for(x)
        if name in _SCANS and (x.dtype.kind != "c" or name in _ON_BOOL):
            return deliver(_SCANS[name](x, axis), out)
        x = x.copy()
        steps = C.movedim(x, axis, 0)
        if name in _REORDERABLE:
            for reach in [1 << bit for bit in range((len(steps) - 1).bit_length())]:
                steps[reach:] = self._pair(steps[:-reach], steps[reach:])
        else:
            for i in range(1, len(steps)):
                steps[i] = self._pair(steps[i - 1], steps[i])
        return deliver(x, out)

    def reduceat(self, array: Any, indices: Any, axis: Any = 0, dtype: Any = None) -> Any:
        x = given(array)
        axis, starts = one_axis(axis, x.ndim), given(indices).tolist()
        if not all([0 <= start < x.shape[axis] for start in starts]):
            raise IndexError(f"reduceat's positions must be from 0 to {x.shape[axis] - 1}")
        ends = zip(starts, [*starts[1:], x.shape[axis]], strict=False)
        parts = [x[at_axis(axis, slice(start, max(stop, start + 1)))] for start, stop in ends]
        return wrap(C.stack([raw(self.reduce(part, axis, dtype)) for part in parts], axis))

    def outer(self, a: Any, b: Any, /, **options: Any) -> Any:
        a, b = given(a), given(b)
        return self(a.reshape(a.shape + (1,) * b.ndim), b, **options)

    def at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        """In place, where a position that repeats is updated each time."""
        x, key = target_of(a), translated(indices)
        if (b is None) != (self.nin == 1):
            raise ValueError(f"{self.__name__}.at takes {self.nin - 1} operand after the positions")
        exact = b is not None and a.dtype.kind != "b"
        if exact and self.__name__ in ("add", "subtract"):
            change = raw(b)
            if x.dtype.kind in "fc" or change.dtype.kind in "biu":
                change = cast(change, x.dtype)
                _indexing.write(x, key, change if self.__name__ == "add" else -change, True)
                return
        numbered = C.arange(0, x.size, 1, _dtypes.int64, x.device)
        chosen = C.reshape(numbered, x.shape, None)[key]
        others = [] if b is None else [wrap(C.expand(raw(b), chosen.shape)).reshape(-1)]
        places, order = C.sort(C.reshape(chosen, -1, None), 0, False)
        # Each round updates a position once.
        turn = wrap(C.arange(0, places.size, 1, None, x.device))
        turn -= C.searchsorted(places, places, False, None)
        flat = a.flatten()
        for number in range(int(turn.max()) + 1 if places.size else 0):
            now = (turn == number).nonzero()
            where = wrap(places)[now]
            flat[where] = self(flat[where], *[it[wrap(order)[now]] for it in others])
        a[...] = flat.reshape(a.shape)
