"""The names, the signatures and the questions about types."""

import importlib
import inspect
import itertools
import operator
from pathlib import Path

import cudavec
import numpy as np
import pytest
from oracle import ALL, BOOL, INEXACT, INTEGER, REAL, agree, for_each, run, strict

KINDS = ["bool", "signed integer", "unsigned integer", "integral", "real floating",
         "complex floating", "numeric"]  # fmt: skip
OWNERS = {"": (strict, cudavec), "linalg.": (strict.linalg, cudavec.linalg),
          "fft.": (strict.fft, cudavec.fft)}  # fmt: skip
FUNCTIONS = {
    prefix + name: (getattr(theirs, name), ours)
    for prefix, (theirs, ours) in OWNERS.items()
    for name in {*theirs.__all__, *(["eig", "eigvals"] if prefix == "linalg." else [])}
    if inspect.isfunction(getattr(theirs, name)) and "array_api_strict" not in name
}


def test_every_function_has_a_property_test():
    files = Path(__file__).parent.glob("test_*.py")
    tests = [it for file in files for it in vars(importlib.import_module(file.stem)).values()]
    covered = {name for test in tests for name in getattr(test, "covers", ())}
    assert len(FUNCTIONS) > 170
    assert set(FUNCTIONS) - covered == set()


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_signature(name):
    theirs, owner = FUNCTIONS[name]
    wanted = inspect.signature(theirs).parameters.values()
    ours = list(inspect.signature(getattr(owner, name.rpartition(".")[2])).parameters.values())
    for want, got in zip(wanted, ours[: len(wanted)], strict=True):
        assert (got.name, got.kind) == (want.name, want.kind)
        if want.default is not want.empty:
            assert got.default == (None if "UNDEF" in repr(want.default) else want.default)
    assert all(it.default is not it.empty for it in ours[len(wanted) :])


def test_constants_and_methods():
    for name in ("e", "inf", "nan", "pi", "newaxis", "__array_api_version__"):
        np.testing.assert_equal(getattr(cudavec, name), getattr(strict, name))
    public = {name for name in vars(type(strict.ones(1))) if name[:2] == "__" or name[0] != "_"}
    assert public - set(dir(cudavec.Array)) <= {"__buffer__"}
    x = cudavec.ones(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2025.12") is cudavec
    with pytest.raises(ValueError, match=r"1999\.12"):
        x.__array_namespace__(api_version="1999.12")


@for_each("__array_namespace_info__")
def test_inspection(name, draw):
    ours, theirs = cudavec.__array_namespace_info__(), strict.__array_namespace_info__()
    kind = draw.choice(None, *KINDS, ("bool", "integral"))
    assert ours.dtypes(kind=kind) == {it: getattr(cudavec, it) for it in theirs.dtypes(kind=kind)}
    defaults = {key: getattr(strict, it.name) for key, it in ours.default_dtypes().items()}
    assert defaults == theirs.default_dtypes()
    assert ours.capabilities() == theirs.capabilities() | {"max dimensions": 32}
    assert isinstance(ours.devices(), tuple)
    assert cudavec.ones(1).device == ours.default_device() in ours.devices()


@for_each("finfo", "iinfo")
def test_limits(name, draw):
    x = draw.array(INEXACT if name == "finfo" else INTEGER)
    fields = ["bits", "max", "min", "dtype"] + ["eps", "smallest_normal"] * (name == "finfo")

    def limits(like, x):
        return operator.attrgetter(*fields)(getattr(like.__array_namespace__(), name)(x))

    agree(limits, x, draw.choice(x, x.dtype))


@for_each("isdtype")
def test_isdtype(name, draw):
    kind = draw.choice(*KINDS, draw.dtype(), (draw.dtype(), draw.choice(*KINDS)))
    for dtype in ALL:
        agree(name, np.dtype(dtype), kind)


@for_each("can_cast")
def test_can_cast(name, draw):
    source = draw.choice(draw.dtype(), draw.array())
    for target in ALL:
        agree(name, source, np.dtype(target))


@for_each("result_type")
def test_result_type(name, draw):
    a, b = draw.pair()
    agree(name, a, b, np.result_type(a, b))


def test_promotion_table():
    for family in (BOOL, INTEGER, INEXACT):
        for pair in itertools.product(map(np.dtype, family), repeat=2):
            if np.result_type(*pair).name in family:
                agree("result_type", *pair)
            else:
                with pytest.raises(TypeError):
                    run(cudavec, "result_type", pair, {})


@for_each("__bool__", "__int__", "__float__", "__complex__", "__index__")
def test_python_scalars(name, draw):
    dtypes = {"__int__": REAL + BOOL, "__float__": REAL + BOOL, "__index__": INTEGER}.get(name, ALL)
    agree(operator.methodcaller(name), draw.array(dtypes, (), special=name != "__int__"))
