"""On a GPU, a draft gives the values of its tuned kernel, to the last bit."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import LuaError, expect, lua, server, wide
from samples import COMPLEX, DTYPES, layouts, numbered, real_type, sample, special

TABLE = Path(__file__).parents[2] / "src/core/operations.def"
OPERATIONS = re.findall(r"^EXPORTED\((\w+), (\d)", TABLE.read_text(), re.MULTILINE)


def result_of(code, inputs):
    try:
        return lua(code, **inputs)
    except LuaError as error:
        assert re.search("not defined|complex|type", error.args[0]), error.args
        return None


@pytest.fixture
def compare(monkeypatch, tmp_path):
    """Runs each (code, inputs) both ways, and gives how many of them the types allow."""

    def run(cases, draft=b"map_draft.cu"):
        if lua("cv.empty(1):device()") == "cpu":
            pytest.skip("the CPU back end has no drafts")
        tuned = [result_of(*case) for case in cases]
        assert server.stop() == 0
        monkeypatch.setenv("CUDAVEC_DRAFTS", "1")
        monkeypatch.setenv("CUDAVEC_CACHE_DIR", str(tmp_path))
        allowed = [pair for pair in zip(cases, tuned, strict=True) if pair[1] is not None]
        for (code, inputs), expected in allowed:
            drafted = lua(code, **inputs)
            expect(drafted, expected)
            zeros = wide(expected).real == 0
            expect(np.signbit(wide(drafted).real[zeros]), np.signbit(wide(expected).real[zeros]))
        assert server.stop() == 0
        assert any(draft in entry.read_bytes() for entry in tmp_path.iterdir())
        return len(allowed)

    return run


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64", "complex64"])
def test_every_operation(compare, dtype):
    values = np.concatenate([special(real_type(dtype)), sample(40, real_type(dtype))])
    values = values[(abs(values) < 1e6) | ~np.isfinite(values)] if dtype != "int32" else values % 31
    a, b = (grid.ravel() for grid in np.meshgrid(values, values))
    if dtype in COMPLEX:
        a, b = (np.stack(parts, 1).view(dtype).ravel() for parts in [(a, b), (b[::-1], a)])
    inputs = {"a": a, "b": b, "c": np.roll(a, 7)}
    cases = [(f"cv.{name}({','.join('abc'[: int(arity)])})", inputs) for name, arity in OPERATIONS]
    assert compare(cases) > 30


def test_types_and_layouts(compare):
    cases = [("x:clone() + x", {"x": numbered(1031, dtype)}) for dtype in DTYPES]
    for dtype in "int8", "float32":
        for x in layouts(numbered((3, 5, 37), dtype)):
            cases.append(("x * row + column", {"x": x, "row": x[0, 0], "column": x[:, :, :1]}))
            cases.append(("x:mul_(3)", {"x": x}))
    x = sample((9, 33), "float32")
    counted = ["x:roll(5, 2)", "x:tril()", "x:pad{1, 2, 3, 4}", "x:flip(2) + 1"]
    counted += [f"cv.manual_seed(3); return x:{name}_like()" for name in ["rand", "randn"]]
    cases += [(code, {"x": x}) for code in counted]
    assert compare(cases) == len(cases)


FOLDS = [
    "x:sum(AXES)",
    "x:argmax(FIRST) + x:amin(FIRST)",
    "x:softmax(FIRST)",
    "(x - x:mean(AXES, true)) / x:std(AXES, 1, true)",
    "(x:roll(1, FIRST) * x:amax(AXES, true) + cv.arange(0, x:size(-1))):sum(AXES)",
]


@pytest.mark.parametrize(
    ("shape", "axes", "dtype"),
    [
        ((70001,), [1], "float32"),
        ((3, 40000), [2], "float16"),
        ((70, 1003), [2], "float32"),
        ((3001, 24), [2], "float64"),
        ((2051, 36), [1], "float32"),
        ((37, 7), [1], "float32"),
        ((30, 5, 44), [1, 3], "float32"),
        ((9, 300, 30), [2], "bfloat16"),
        ((3, 384, 64), [2], "float32"),
        ((1100, 384), [2], "float32"),
        ((1100, 150), [2], "float64"),
    ],
)
def test_folds(compare, shape, axes, dtype):
    x = sample(shape, dtype)
    listed = "{" + ", ".join(map(str, axes)) + "}"
    codes = [code.replace("AXES", listed).replace("FIRST", str(axes[0])) for code in FOLDS]
    assert compare([(code, {"x": x}) for code in codes], b"reduce_draft.cu") == len(FOLDS)


def test_sums_that_overflow_on_the_way(compare):
    rising = sample((7, 20_000), "float32", 1, 2) * np.float32(1e38)
    x = np.concatenate([rising, -np.flip(rising, 1), rising[:, :1]], 1)
    cases = [("x:sum(2)", {"x": x}), ("x:sum(1)", {"x": x.T.copy()})]
    cases += [("x - x:sum(2, true)", {"x": x}), ("x:sum(1)", {"x": x[:, 19_998:20_002].T.copy()})]
    assert compare(cases, b"reduce_draft.cu") == len(cases)


def test_folds_of_every_type(compare):
    inputs = [{"x": sample((5, 331), dtype)} for dtype in DTYPES]
    cases = [(code, x) for x in inputs for code in ["x:sum(2)", "x:prod(1)", "x:any()"]]
    assert compare(cases, b"reduce_draft.cu") == len(cases)
