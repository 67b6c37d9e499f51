"""Each line of calls.txt means the same under both imports, and so shares the same memory."""

import ast
import re
import warnings
from pathlib import Path

import cudavec.numpy as ours
import numpy
import pytest
from cudavec.numpy._elementwise import UFUNCS
from twins import assert_alike

TEXT = Path(__file__).with_name("calls.txt").read_text()
LINES = {i: line for i, line in enumerate(TEXT.splitlines(), 1) if line and line[0] != "#"}


def operands(np):
    rng = numpy.random.default_rng(7)
    made = {
        "v": rng.normal(size=7),
        "f": rng.normal(size=7).astype("float32"),
        "z": rng.normal(size=7) + 1j * rng.normal(size=7),
        "m": rng.normal(size=(4, 5)),
        "s": rng.normal(size=(4, 4)),
        "t": rng.normal(size=(2, 3, 4)),
        "i": [3, -2, 4, 0, 1, 3, -5],
        "u": numpy.array([3, 200, 7, 0, 99, 5, 255], "uint8"),
        "b": [False, True, True, False, True, False, True],
        "n": [0.5, numpy.nan, -1, 2, numpy.nan, 0, 0.5],
    }
    return {name: np.array(x) for name, x in made.items()}


def run(line, np):
    arrays = operands(np)
    scope = {"np": np, "la": np.linalg, "ft": np.fft, **arrays}
    tree = ast.parse(line)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else ast.Expr(ast.Constant(None))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(compile(tree, "calls.txt", "exec"), scope)
        return eval(ast.unparse(last.value), scope), arrays


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("number", [i for i, line in LINES.items() if line[0] != "!"])
def test_the_results_agree(number):
    (want, theirs), (got, own) = (run(LINES[number], np) for np in (numpy, ours))
    assert_alike(got, want)
    for x in (*theirs.values(), *own.values()):
        x[...] = x == 0
    assert_alike(got, want, "after a write to the operands, the result")


@pytest.mark.parametrize("number", [i for i, line in LINES.items() if line[0] == "!"])
def test_the_errors_agree(number):
    with pytest.raises(Exception) as expected:
        run(LINES[number][2:], numpy)
    kind = next(it for it in expected.type.__mro__ if it.__module__ in ("builtins", "numpy.linalg"))
    with pytest.raises(ours.linalg.LinAlgError if kind is numpy.linalg.LinAlgError else kind):
        run(LINES[number][2:], ours)


def test_cross_takes_vectors_of_two_as_numpy_did_before_2_5():
    assert_alike(ours.cross([1.0, 2.0], [3.0, 5.0]), numpy.array(-1.0))
    assert_alike(ours.cross([[1, 2]], [3, 5, 7]), numpy.cross([[1, 2, 0]], [3, 5, 7]))


@pytest.mark.parametrize(
    ("prefix", "module"), [("np", ours), ("la", ours.linalg), ("ft", ours.fft)]
)
def test_every_name_is_called(prefix, module):
    public = getattr(module, "__all__", None) or [it for it in dir(module) if it[0] != "_"]
    elsewhere = {*UFUNCS, "fft", "linalg", "random", "LinAlgError"}
    assert set(public) - set(re.findall(rf"\b{prefix}\.(\w+)", TEXT)) <= elsewhere
