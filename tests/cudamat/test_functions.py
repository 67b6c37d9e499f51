"""The values and the refusals of every CudaMat function. families/ describes the calls.

With CUDAMAT_FAMILY set, only that family's functions are tested. CUDAMAT_TURNS lengthens the
test of wild arguments."""

import os
import re
from pathlib import Path

import pytest
from calls import FAMILIES, PROTOTYPES, Output, make_calls, random
from direct import make, run

HERE = Path(__file__).parent
CHOSEN = os.environ.get("CUDAMAT_FAMILY", " ".join(FAMILIES)).split()
FUNCTIONS = [(family, name) for family in CHOSEN for name in FAMILIES[family]]


def test_every_function_has_calls():
    """test_properties.c has the seven that take no arguments."""
    header = (HERE.parent.parent / "export/cudavec/cudamat.h").read_text()
    declared = set(re.findall(r"(\w+)\((?:float|void)\b", header))
    described = {name for family in FAMILIES.values() for name in family}
    properties = (HERE / "test_properties.c").read_text()
    assert len(declared) == 246
    assert described == PROTOTYPES.keys()
    assert all(f"{name}()" in properties for name in declared - described)


@pytest.mark.parametrize(("family", "name"), FUNCTIONS)
def test_calls(family, name):
    for number, call in enumerate(make_calls(family, name)):
        print("call", number, call.changes)
        run(call)


@pytest.mark.parametrize(("family", "name"), FUNCTIONS)
def test_bad_pointers(family, name):
    good = next(make_calls(family, name))
    for kind, key in zip(good.prototype.types, good.prototype.names, strict=True):
        if "*" in kind and key not in good.optional:
            run(good.refused(f"{key} is NULL", **{key: None}).named(name))
        if kind == "float *":
            run(good.refused("not aligned").named(name), misaligned=key)
        if kind == "float *" and key != good.unbounded:
            run(good.refused(f"{key} needs").named(name), short=key)
    run(good)


@pytest.mark.parametrize(("family", "name"), FUNCTIONS)
def test_sizes_that_overflow(family, name):
    good = next(make_calls(family, name))
    for key, value in good.values.items():
        if key in ("n", "x_length"):
            for size in 2**62, 2**64 - 1, 2**62 + value:
                run(good.refused("", **{key: size}).named(name))
        if key.endswith(("shape", "count")) and key not in good.optional:
            for sizes in (2**32, 2**32), (2**64 - 1, 1), (2**62 + value[0], value[1]):
                run(good.refused("too large", **{key: (*sizes, *value[2:])}).named(name))


def wild_value(value):
    if isinstance(value, tuple):
        return tuple(wild_value(entry) if random.random() < 0.4 else entry for entry in value)
    choices = 0, 0, 1, 1, 2, -1, value - 1, value + 1, 2**31, 2**32, 2**55, 2**63 - 1, -(2**63)
    return choices[random.integers(len(choices))]


@pytest.mark.parametrize(("family", "name"), FUNCTIONS)
def test_wild_arguments(family, name):
    """Whatever its sizes, a call leaves its inputs alone, and if it fails its outputs too. Each
    array ends with its block, where a sanitizer sees an overrun."""
    good = next(make_calls(family, name))
    keys = [key for key, value in good.values.items() if isinstance(value, int | tuple)]
    for _ in range(int(os.environ.get("CUDAMAT_TURNS", len(keys) ** 2))):
        changes = {key: wild_value(good.values[key]) for key in random.choice(keys, 2)}
        call = good.refused("", **changes).named(name)
        _, error, contents = make(call, dict.fromkeys(call.values, 0))
        for key, before in call.memory().items():
            if error or not isinstance(call.values[key], Output):
                assert contents[key].tobytes() == before.tobytes(), f"{key} after {changes}"
