"""Compiled functions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from ctypes import byref, c_bool, c_int64, c_void_p
from typing import Any, NamedTuple, TypeVar, cast

from . import _tree
from ._array import Array
from ._binding import handles
from ._gradient import freed_on_failure, results_of
from ._library import call, library, wait_until_done
from ._ownership import finalizer

F = TypeVar("F", bound=Callable[..., Any])
_MOST_PROGRAMS = 32
_is_tracing, _accepts = library["cv_is_tracing"], library["cv_program_accepts"]
_is_tracing.restype = _accepts.restype = c_bool


class _Program(c_void_p):
    __slots__ = ()
    __del__ = finalizer("cv_program_free")


class _Run(c_void_p):
    __slots__ = ()
    __del__ = finalizer("cv_run_free")


class _Entry(NamedTuple):
    arguments: _tree.Structure
    program: _Program
    results: _tree.Structure
    result_count: int


def _record(f: Callable[..., Any], arrays: list[Array], structure: _tree.Structure) -> _Entry:
    try:
        hash(structure)
    except TypeError as error:
        raise TypeError(
            f"a compiled function takes cudavec arrays and values that cannot change: {error}"
        ) from None
    program, given = _Program(), (handles(arrays), c_int64(len(arrays)))
    with freed_on_failure(program, library.cv_program_free):
        stand_ins = results_of(
            library.cv_program_begin, len(arrays), *given, before=[byref(program)]
        )
        arguments, named = both = _tree.unflatten(structure, stand_ins)
        outputs, results = _tree.flatten(f(*arguments, **named))
        now, now_structure = _tree.flatten(both)
        if now_structure != structure or list(map(id, now)) != list(map(id, stand_ins)):
            raise ValueError(
                "a compiled function cannot change a list, a dict or an object that it is given; "
                "write into its arrays, or return a new one"
            )
        call(library.cv_program_end, program, handles(outputs), c_int64(len(outputs)))
    return _Entry(structure, program, results, len(outputs))


def _run(entry: _Entry, *given: Any) -> list[Array]:
    run, count = _Run(), entry.result_count
    wait_until_done(library.cv_program_wait, entry.program)
    results = results_of(
        library.cv_program_start, count, c_int64(count), entry.program, *given, before=[byref(run)]
    )
    if run:
        with freed_on_failure(run, library.cv_run_free):
            wait_until_done(library.cv_run_wait, run)
    return results


def compile(f: F) -> F:
    """A function that means what f does, but runs f only once for each signature."""
    entries: tuple[_Entry, ...] = ()  # the latest first; replaced whole, since threads share it

    @functools.wraps(f)
    def compiled(*arguments: Any, **named: Any) -> Any:
        nonlocal entries
        if _is_tracing():
            return f(*arguments, **named)
        arrays, structure = _tree.flatten((arguments, named))
        given = handles(arrays), c_int64(len(arrays))
        for entry in entries:
            if entry.arguments == structure and _accepts(entry.program, *given):
                break
        else:
            entry = _record(f, arrays, structure)
        if not entries or entries[0] is not entry:
            entries = (entry, *[it for it in entries if it is not entry][: _MOST_PROGRAMS - 1])
        return _tree.unflatten(entry.results, _run(entry, *given))

    return cast(F, compiled)
