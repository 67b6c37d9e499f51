"""Random programs give the same results fused, unfused and on a model in NumPy."""

import os
import random

import numpy as np
import pytest
from harness import expect, lua
from plans import FAMILIES, PlannedProgram
from programs import Program

# Nearly every fused expression is a kernel of its own, which a GPU has to compile.
PROGRAMS = int(os.environ.get("CUDAVEC_TEST_PROGRAMS", 0))
GROUPS = 4


def run(program, fused):
    code = f"cv.set_fusion(fused)\n{program.text()}"
    return [os.fsencode(data) for data in lua(code, inputs=program.inputs, fused=fused)]


def check(program, seed):
    unfused, fused = run(program, False), run(program, True)
    for number, (data, model) in enumerate(zip(fused, program.results, strict=True), 1):
        assert data == unfused[number - 1], f"seed {seed}, out[{number}]:\n{program.text()}"
        expect(np.frombuffer(data, model.dtype).reshape(model.shape), model)


def program_count(on_cpu, on_gpu):
    return PROGRAMS or (on_cpu if lua("cv.default_device()") == "cpu" else on_gpu)


@pytest.mark.parametrize("group", range(GROUPS))
def test_random_programs(group):
    for seed in range(group, program_count(400, 16), GROUPS):
        check(Program(seed), seed)


@pytest.mark.parametrize("family", FAMILIES)
def test_random_steps(family):
    for seed in range(program_count(200 if family == "tiny" else 30, 2)):
        check(PlannedProgram(seed, family), seed)


FUNCTIONS = ["exp", "tanh", "sin", "erf", "sigmoid", "gelu", "log1p", "sqrt", "rsqrt", "square"]


def expression(choose, depth):
    if depth == 0:
        return choose(["a", "b", "c", "a", "b", "(a * 0.3)", "(b ^ 2)", "(1 / c)", "(c ^ 0.5)"])
    left, right = expression(choose, depth - 1), expression(choose, choose(range(depth)))
    return choose([f"{left}:{choose(FUNCTIONS)}()", *(f"({left} {op} {right})" for op in "+-*/")])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_inexact_functions_give_the_same_bits_fused_and_unfused(dtype):
    values = np.random.default_rng(0).uniform(0.1, 2, (3, 509)).astype(dtype)
    inputs = dict(zip("abc", values, strict=True))
    for seed in range(12):
        code = f"cv.set_fusion(fused); return {expression(random.Random(seed).choice, 5)}"
        expect(lua(code, fused=True, **inputs), lua(code, fused=False, **inputs))


SUMS = [
    "local d = x - x:mean(dim, true); return d / (d * d):mean(dim, true):sqrt()",
    "return (x * y):sum(dim), x:sum(dim), y:var(dim), x:softmax(1):sum(dim)",
    "return (x:roll(1, 1) * y):sum(dim) + cv.cat({x, y}, 1):sum()",
]


@pytest.mark.parametrize("code", SUMS, ids=["stages", "siblings", "leaves"])
@pytest.mark.parametrize(
    ("shape", "dim"),
    [
        ((70, 1001), 2),
        ((1001, 70), 1),
        ((22000, 3), 2),
        ((5, 14000), 1),
        ((31, 7, 310), [1, 3]),
        ((3, 32000), 2),
        ((3, 30001), 2),
        ((70000, 3), 1),
    ],
)
def test_float_sums_have_the_same_bits_in_whichever_kernel(code, shape, dim):
    x, y = np.random.default_rng(0).normal(size=(2, *shape)).astype("float32")
    code = f"cv.set_fusion(fused); return {{cv.eval((function() {code} end)())}}"
    fused, unfused = (lua(code, fused=fused, x=x, y=y, dim=dim) for fused in (True, False))
    for actual, expected in zip(fused, unfused, strict=True):
        expect(actual, expected)


COMPILED = """
local function body(inputs)
    {}
end
-- Even inputs are arguments, and the function closes over the odd ones.
local function calls(wrap)
    local own, given, seen = {{}}, {{}}, {{}}
    for i, x in ipairs(inputs) do
        own[i] = x:clone()
        given[i] = i % 2 == 0 and own[i]
    end
    local f = wrap(function(arguments)
        local views = {{}}
        for i, x in ipairs(own) do views[i] = (arguments[i] or x):expand(x:shape()) end
        return body(views)
    end)
    for call = 1, 3 do
        table.move(f(given), 1, {count}, #seen + 1, seen)
        for i, x in ipairs(own) do
            seen[#seen + 1] = x * 1
            if (i + call) % 3 == 0 then x:neg_() end
        end
        if call == 1 then collectgarbage() else cv.trim_memory() end
    end
    for i, x in ipairs(seen) do seen[i] = x:where(x, 0):nan_to_num():tobytes() end
    return seen
end
cv.set_fusion(true)
return {{ calls(function(f) return f end), calls(cv.compile) }}
"""


class Compilable(Program):
    def steps(self):
        return [it for it in super().steps() if it not in (self.borrow, self.write_borrowed)]


@pytest.mark.parametrize("family", [None, *FAMILIES])
def test_compiled_programs_mean_the_same(family):
    for seed in range(program_count(150 if family in (None, "tiny") else 10, 2)):
        program = PlannedProgram(seed, family) if family else Compilable(seed)
        text = program.text().replace(":tobytes()", ":clone()")
        code = COMPILED.format(text, count=len(program.results))
        plain, compiled = lua(code, inputs=program.inputs)
        assert plain == compiled, f"seed {seed}:\n{text}"
