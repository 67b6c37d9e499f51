"""The user's own CUDA C. Its values need a GPU; on the CPU it is refused."""

import numpy as np
import pytest
from harness import expect, fails, lua, wide
from samples import layouts, sample

AXPY = """extern "C" __global__ void axpy(int n, float a, const float *x, float *__restrict__ y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""
LAUNCH = 'local axpy = cv.raw_kernel(source, "axpy"); local size = {grid = 3, block = 32}; '
X, Y = sample(70, "int8").astype("float32"), sample(70, "int8", seed=1).astype("float32")


@pytest.fixture
def gpu():
    if lua("cv.default_device()") == "cpu":
        pytest.skip("needs a GPU")


def axpy_fails(code, *parts):
    fails(LAUNCH + code, *parts, source=AXPY, x=X, y=Y)


def test_the_cpu_refuses_and_changes_nothing():
    code = """local x = cv.ones(3, "float32", "cpu")
        local _, first = pcall(cv.elementwise_kernel({"a"}, "a + 1"), x)
        local _, second = pcall(cv.raw_kernel(source, "axpy"), {grid = 1, block = 3}, 3, 2, x, x)
        return first, second, x"""
    *messages, x = lua(code, source=AXPY)
    assert all("needs a GPU" in message for message in messages)
    expect(x, np.ones(3, "float32"))


def test_bad_texts_and_names():
    fails('cv.elementwise_kernel({"a b"}, "1")(1)', '"a b"', "identifier")
    fails('cv.elementwise_kernel({"2a"}, "1")(1)', '"2a"', "identifier")
    fails('cv.elementwise_kernel({"a", "a"}, "a")(1, 2)', "twice")
    fails('cv.elementwise_kernel({"a", "b"}, "a")(1)', "takes 2 operands, not 1")
    fails('cv.elementwise_kernel({"a", "b"}, "a")(nil, 1)', "argument 1 is nil")
    fails('cv.elementwise_kernel({}, "1")()', "1 to 16")
    fails('cv.elementwise_kernel({"a"}, 1)', "expression", "string")
    fails('cv.elementwise_kernel({"a"}, ("a"):rep(2^20 + 1))(1)', "1 MiB")
    fails('cv.elementwise_kernel({"a", "b"}, "a")(cv.ones(2), cv.ones(3))', "broadcast")
    fails('cv.raw_kernel("", "f()"){grid = 1, block = 1}', "identifier")


def test_bad_launch_sizes():
    axpy_fails("axpy(70, 2, x, y)", "grid and block")
    axpy_fails("axpy{grid = 1}", "block")
    axpy_fails("axpy{grid = 0, block = 1}", "grid", "from 1")
    axpy_fails("axpy{grid = {1, 65536}, block = 1}", "grid", "65535")
    axpy_fails("axpy{grid = 1, block = {64, 32}}", "1024 threads")
    axpy_fails("axpy{grid = {1, 1, 1, 1}, block = 1}", "1 to 3")
    axpy_fails("axpy{grid = 1, block = 1, shared_bytes = -1}", "shared_bytes")


def test_an_expression_broadcasts_in_any_layout(gpu):
    x, row = sample((33, 40), "float32"), sample(40, "float32", seed=1)
    code = 'cv.elementwise_kernel({"x", "y", "k"}, "x > y ? k * x : fabsf(y)")(x, row, 2)'
    for view in layouts(x):
        expect(lua(code, x=view, row=row), np.where(x > row, 2 * x, abs(row)))
    expect(lua(code, x=x[:0], row=row), x[:0])


@pytest.mark.parametrize(
    ("expression", "inputs", "dtype", "reference"),
    [
        ("a * b", ("int8", "float64"), None, np.multiply),
        ("a * b", ("float16", "float16"), None, np.multiply),
        ("a * 100 + b", ("uint8", "uint8"), "int32", lambda a, b: a * 100 + b),
        ("a * b / 32", ("float32", "int64"), "bool", lambda a, b: a * b != 0),
        ("-a * b + 2 - b / 4", ("complex64", "complex64"), None, lambda a, b: -a * b + 2 - b / 4),
        ("a.re * b", ("complex128", "float32"), "float64", lambda a, b: a.real * b),
        ("a + b", ("float32", "float32"), "complex128", np.add),
    ],
)
def test_types_of_an_expression(gpu, expression, inputs, dtype, reference):
    a, b = (sample(50, kind, seed=seed).round().astype(kind) for seed, kind in enumerate(inputs))
    code = 'cv.elementwise_kernel({"a", "b"}, text, dtype)(a, b)'
    result = lua(code, text=expression, dtype=dtype, a=a, b=b)
    expect(result, reference(wide(a), wide(b)).astype(dtype or np.result_type(a, b)))


def test_an_expression_fuses_its_operands_and_is_compiled_once(gpu):
    code = """local f = cv.elementwise_kernel({"position", "k"}, "map(position) + k // a comment",
            {preamble = "template <class T> __device__ T map(T x) { return x * x; }"})
        x = x:rename("n")
        f(x + 1, 0)
        local before = cv.counters()
        local y = f(x + 2, 5)
        local after = cv.counters()
        return y, y:names(), after.launches - before.launches, after.kernels - before.kernels"""
    y, *rest = lua(code, x=X)
    expect(y, (X + 2) ** 2 + 5)
    assert rest == [["n"], 1, 0]


def test_expressions_that_differ_only_in_their_text(gpu):
    for k in (1, 2):
        expect(lua('cv.elementwise_kernel({"a"}, text)(x)', text=f"a + {k}", x=X), X + k)


def test_the_compilers_message_reaches_the_caller(gpu):
    fails('cv.elementwise_kernel({"a"}, "a +\\n unheard_of")(x)', "expression", "unheard_of", x=X)
    code = 'cv.raw_kernel(source, "f"){grid = 1, block = 1}'
    fails(code, "does not compile", "missing", source='extern "C" __global__ void f() { missing; }')
    fails(code, "does not compile", source=AXPY)
    expect(lua("x + 1", x=X), X + 1)


def test_a_kernel_writes_its_array_and_no_earlier_result(gpu):
    code = LAUNCH + "local earlier = y * 2; axpy(size, 70, 3, x, y); return y, earlier"
    for x in layouts(X):
        y, earlier = lua(code, source=AXPY, x=x, y=Y)
        expect(y, Y + 3 * X)
        expect(earlier, 2 * Y)


def test_a_kernel_takes_pending_arrays_and_views(gpu):
    code = LAUNCH + "y = y + 1; axpy(size, 10, 0.5, x * 4, y:narrow(1, 6, 10)); return y"
    expected = Y + 1
    expected[5:15] += 2 * X[:10]
    expect(lua(code, source=AXPY, x=X, y=Y), expected)


def test_numbers_are_converted_for_their_parameters(gpu):
    source = """extern "C" __global__ void keep(bool a, signed char b, unsigned short c, size_t d,
            long long e, double f, const float2 *z, void *out) {
        const double values[] = {1.0 * a, 1.0 * b, 1.0 * c, 1.0 * d, 1.0 * (e & 7), f, z->y};
        ((double *)out)[threadIdx.x] = values[threadIdx.x];
    }"""
    code = """local out = cv.empty(7)
        cv.raw_kernel(source, "keep")({grid = 1, block = 7}, true, -5, 60000, 1 << 40,
            (1 << 60) + 3, 7, z, out)
        return out"""
    expect(lua(code, source=source, z=np.complex64(1 + 9j)), [1.0, -5, 60000, 2**40, 3, 7, 9])


@pytest.mark.parametrize("shared_bytes", [96, 60000])
def test_three_axes_and_shared_memory(gpu, shared_bytes):
    source = """extern "C" __global__ void reverse(int *x) {
        extern __shared__ int tile[];
        int own = (threadIdx.z * 3 + threadIdx.y) * 4 + threadIdx.x;
        x += ((blockIdx.z * 2 + blockIdx.y) * 5 + blockIdx.x) * 24;
        tile[own] = x[own];
        __syncthreads();
        x[own] = tile[23 - own];
    }"""
    launch = {"grid": [5, 2, 3], "block": [4, 3, 2], "shared_bytes": shared_bytes}
    x = sample((30, 24), "int32")
    code = 'cv.raw_kernel(source, "reverse")(launch, x); return x'
    expect(lua(code, source=source, launch=launch, x=x), x[:, ::-1])


def test_arguments_are_checked_against_the_parameters(gpu):
    axpy_fails("axpy(size, 70, 2, x)", "takes 4 arguments, not 3")
    axpy_fails("axpy(size, 70, 2, x:double(), y)", "argument 3", "float64", "pointer to float32")
    axpy_fails("axpy(size, 70.5, 2, x, y)", "argument 1", "int32")
    axpy_fails("axpy(size, 1 << 31, 2, x, y)", "2147483648", "int32")
    axpy_fails("axpy(size, 70, x, x, y)", "argument 2 is an array")
    axpy_fails("axpy(size, 70, 2, 0, y)", "argument 3 is a scalar")
    axpy_fails("axpy(size, 35, 2, x, y[{{step = 2}}])", "argument 4 is not contiguous")
    axpy_fails("axpy(size, 70, 2, x:cpu(), y)", "cpu")
    axpy_fails("size.shared_bytes = 1 << 30; axpy(size, 70, 2, x, y)", "shared memory")
    source = 'extern "C" __global__ void f(float2 z) {}'
    fails('cv.raw_kernel(source, "f")({grid = 1, block = 1}, 1)', "parameter 1", source=source)
