"""Gradients of functions."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, byref, c_int64, c_void_p
from typing import Any, TypeVar, cast

from . import _tree
from ._array import Array, python_scalar, wrap
from ._binding import C, handles
from ._dtypes import FLOAT
from ._host import asarray
from ._library import call, library
from ._ownership import Handle, finalizer

F = TypeVar("F", bound=Callable[..., Any])
_Handles = POINTER(c_void_p)
_Rule = ctypes.CFUNCTYPE(
    ctypes.c_int, c_void_p, _Handles, _Handles, c_int64, _Handles, _Handles, c_int64
)
_FAILED = 1


class _Tape(c_void_p):
    __slots__ = ()
    __del__ = finalizer("cv_tape_free")


class _Thread(threading.local):
    rules: list[Any] | None = None  # on the open tapes, which each of those keeps alive
    raised: BaseException | None = None  # by one of them


_thread = _Thread()


@contextlib.contextmanager
def freed_on_failure(owner: c_void_p, free: Any) -> Iterator[None]:
    """A traceback would keep the owner alive, and the thread would go on tracing."""
    try:
        yield
    except BaseException:
        address, owner.value = owner.value, None
        free(c_void_p(address))
        raise


def results_of(function: Any, count: int, *arguments: Any, before: Any = ()) -> list[Array]:
    """Calls a function of the library that fills a list of handles."""
    places = (Handle * count)()
    owners = list(places)
    call(function, *before, places, *arguments)
    return list(map(wrap, owners))


def _as_array(value: Any) -> Any:
    return value if python_scalar(value) is None else asarray(value)


def _traced(f: Callable[..., Any], x: Any, split: bool) -> tuple[Any, tuple[Any, ...], Any]:
    """Runs f(x) on a tape. With `split`, all but the first entry of a tuple only pass through."""
    arrays, structure = _tree.flatten(_as_array(x))
    if not arrays:
        raise TypeError("the first argument must be a cudavec array, or hold some")
    tape, outer = _Tape(), _thread.rules
    rules: list[Any] = [] if outer is None else outer
    count = c_int64(len(arrays))
    try:
        _thread.rules = rules
        with freed_on_failure(tape, library.cv_tape_free):
            stand_ins = results_of(
                library.cv_tape_begin, len(arrays), handles(arrays), count, before=[byref(tape)]
            )
            result = f(_tree.unflatten(structure, stand_ins))
            result, *rest = result if split and isinstance(result, tuple) else (result,)
            outputs = _tree.flatten(result)[0]
            call(library.cv_tape_end, tape, handles(outputs), c_int64(len(outputs)))
    finally:
        _thread.rules = outer

    def pull(weights: Sequence[Any], last: bool, _kept: Any = rules) -> Any:
        given = count, tape, handles(weights), c_int64(len(weights)), last
        try:
            gradients = results_of(library.cv_tape_gradients, len(arrays), *given)
        except Exception as error:
            raised, _thread.raised = _thread.raised, None
            raise raised or error from None
        return _tree.unflatten(structure, gradients, arrays_only=True)

    return result, tuple(rest), pull


def value_and_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """A function that gives f's value and its gradient for the first argument.

    If f returns a tuple, its first entry is the value, and the others follow the gradient.
    """

    @functools.wraps(f)
    def both(x: Any, /, *arguments: Any, **named: Any) -> Any:
        value, rest, pull = _traced(lambda it: f(it, *arguments, **named), x, True)
        array = _tree.array_of(value)
        if array is None or array.size != 1 or array.dtype._kind != FLOAT:
            found = type(value).__name__ if array is None else f"{array.shape} of {array.dtype}"
            raise TypeError(f"f must give an array of one real float, not {found}; see vjp")
        return value, pull([1], True), *rest

    return both


def grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """The same as value_and_grad(f), without the value."""
    both = value_and_grad(f)

    @functools.wraps(f)
    def gradient(*arguments: Any, **named: Any) -> Any:
        results = both(*arguments, **named)
        return results[1] if len(results) == 2 else results[1:]

    return gradient


def vjp(f: Callable[..., Any], x: Any, /, *arguments: Any) -> tuple[Any, Callable[[Any], Any]]:
    """Gives f(x, ...), and a function from weights of that result's form to the gradient for x."""
    result, _, pull = _traced(lambda it: f(it, *arguments), x, False)
    structure = _tree.flatten(result)[1]
    return result, lambda weights: pull(_tree.along(structure, weights, "the weights"), False)


def _borrowed(pointers: Any, count: int) -> list[Array]:
    owners = [Handle(pointers[i]) for i in range(count)]
    for owner in owners:
        library.cv_retain(owner)
    return list(map(wrap, owners))


def custom_gradient(f: F, rule: Callable[..., Any]) -> F:
    """f, with a gradient of your own.

    `rule(g, y, *arguments)` gets the gradient of f's result, that result and f's arguments. It
    gives the gradient of the one argument, or a tuple with one for each.
    """

    @functools.wraps(f)
    def ruled(*arguments: Any) -> Any:
        if _thread.rules is None:
            return f(*arguments)
        inputs, given = _tree.flatten(arguments)
        outputs, form = _tree.flatten(f(*_tree.unflatten(given, map(C.detach, inputs))))

        def run(
            _context: Any, results: Any, xs: Any, input_count: int, ys: Any, gs: Any, count: int
        ) -> int:
            try:
                g, y = (_tree.unflatten(form, _borrowed(it, count)) for it in (gs, ys))
                found = rule(g, y, *_tree.unflatten(given, _borrowed(xs, input_count)))
                found = (found,) if len(given[3]) == 1 else found
                for i, x in enumerate(_tree.along(given, found, "the rule's results", True)):
                    if x is not None:
                        library.cv_retain(x)
                        results[i] = x._as_parameter_.value
            except BaseException as error:
                _thread.raised = error
                return _FAILED
            return 0

        _thread.rules.append(callback := _Rule(run))
        lists = handles(outputs), c_int64(len(outputs)), handles(inputs), c_int64(len(inputs))
        return _tree.unflatten(
            form, results_of(library.cv_custom_gradient, len(outputs), *lists, callback, None)
        )

    return cast(F, ruled)
