"""Checks before raw kernels, and programs that pass from one device to another."""

import ctypes

import cudavec as cv
import numpy as np
import pytest
from cudavec import _compile

on_gpu = pytest.mark.skipif(str(cv.zeros(1).device) == "cpu", reason="needs a GPU")

# A declaration, bounds, a macro, a helper, shared memory of both kinds, and a second kernel.
ADD = """
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(64) name
KERNEL(add)(float *, const float *__restrict__, double, bool, short);
__device__ float scaled(float x, float by) { return x * by + 0.1f; }
KERNEL(other)(int *x) { *x = 0; }
KERNEL(add)(float *to, const float *__restrict__ x, double k, bool adds, short n) {
    extern __shared__ float given[];
    __shared__ float first;
    given[threadIdx.x] = threadIdx.x < n ? x[threadIdx.x] : 0;
    if (threadIdx.x == 0) first = x[0];
    __syncthreads();
    if (threadIdx.x >= n || !adds) return;
    to[threadIdx.x] += scaled(given[n - 1 - threadIdx.x], k) * first;
}"""
CLUSTERED = """
extern "C" __global__ void __cluster_dims__(2, 1, 1) size(float *to, const float *x) {
    to[blockIdx.x] += x[0] * __clusterSizeInBlocks();
}"""


def history(f, make_state):
    """The state's bytes after each call, where the third and the sixth have a bad position."""
    state, seen = make_state(), []
    for call in range(7):
        positions = cv.asarray([call % 4, 9 if call % 3 == 2 else 1, 0, 3])
        try:
            f(state, cv.asarray([0.3, 1.7, 2.9, call], dtype=cv.float32), positions)
        except IndexError as error:
            seen.append(str(error))
        seen += [np.asarray(x.to_device("cpu")).tobytes() for x in state]
    assert sum(isinstance(it, str) for it in seen) == 2
    return seen


def zeros(*devices):
    return lambda: [cv.zeros(4, dtype=cv.float32, device=it) for it in devices]


@on_gpu
def test_a_failed_check_stops_a_raw_kernel():
    add = cv.raw_kernel(ADD, "add")

    def f(state, x, positions):
        add(state[0], x, 1.3, True, 4, grid=1, block=32, shared_bytes=128)
        add(state[1], x[positions], 0.7, True, 4, grid=1, block=32, shared_bytes=128)
        state[0] += state[1]

    assert history(cv.compile(f), zeros(None, None)) == history(f, zeros(None, None))


@on_gpu
@pytest.mark.parametrize(
    ("outside", "inside"),
    [("__device__ int n;", ""), ("__device__ __align__(16) int n = 0;", ""), ("", "static int n;")],
)
def test_a_raw_kernel_has_one_copy_of_its_variables(outside, inside):
    count = cv.raw_kernel(
        f"""#define type float
        {outside} extern "C" __global__ void count(type *to) {{
            {inside} if (threadIdx.x == 0) *to = ++n;
        }}""",
        "count",
    )

    @cv.compile
    def f(first, second, positions):
        count(first, grid=1, block=1)
        picked = first[positions]
        count(second, grid=1, block=2)
        return picked

    counts = zeros(None, None, None)()
    for _ in range(2):
        f(counts[0], counts[1], cv.asarray([0]))
    count(counts[2], grid=1, block=3)
    assert [float(it[0]) for it in counts] == [3, 4, 5]


@on_gpu
def test_a_raw_kernel_keeps_its_cluster():
    size = cv.raw_kernel(CLUSTERED, "size")
    try:
        size(cv.zeros(4, dtype=cv.float32), cv.ones(1, dtype=cv.float32), grid=4, block=1)
    except RuntimeError as error:
        assert "does not compile" in str(error)
        pytest.skip("needs a GPU with clusters")

    def f(state, x, positions):
        size(state[0], x[positions], grid=4, block=1)

    assert history(cv.compile(f), zeros(None)) == history(f, zeros(None))


def side_by_side(state, x, positions):
    state[1] += 1
    state[0] += x[positions]
    state[1] *= 3
    state[0] *= x[positions % 4]
    state[1] -= 0.5


def there_and_back(state, x, positions):
    state[0] += 1
    state[1] += cv.sort(x * state[0]).to_device("cpu")[positions.to_device("cpu")]
    state[0] += state[1].to_device(x.device)[positions % 4]
    state[1] *= 0.5


@pytest.mark.parametrize("f", [side_by_side, there_and_back])
def test_checks_protect_writes_on_every_device(f):
    assert history(cv.compile(f), zeros(None, "cpu")) == history(f, zeros(None, "cpu"))


def test_other_calls_may_come_while_a_run_pauses(monkeypatch):
    state, readers = cv.ones(4), []
    wait = _compile.wait_until_done

    def wait_late(function, subject: ctypes.c_void_p):
        readers.append(state * 2)
        cv.trim_memory()
        wait(function, subject)

    @cv.compile
    def f(x):
        state[...] += cv.sort(x).to_device("cpu").to_device(x.device)

    monkeypatch.setattr(_compile, "wait_until_done", wait_late)
    for _ in range(4):
        f(cv.ones(4))
    assert state.tolist() == [5] * 4
    assert {reader.tolist()[0] for reader in readers} == {2, 4, 6, 8}
