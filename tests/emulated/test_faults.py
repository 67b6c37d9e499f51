"""The emulator reports what a GPU would crash on, hang on, or pass over in silence."""

import numpy as np
import pytest
from arrays.harness import LuaError, expect, fails, lua
from launching import run

X = np.zeros(63, "int32")

FAULTS = {
    "x[i] = 1;": "thread 63 writes 4 bytes out of bounds, at offset 252 of a block of 252 bytes",
    "x[0] = x[i - 1];": "thread 0 reads 4 bytes out of bounds, at offset -4 of a block",
    "x[0] = ((int4 *)x)[i / 4].w;": "reads 4 bytes out of bounds, at offset 252",
    "int4 v = ((int4 *)x)[i / 4];": "reads 16 bytes out of bounds, at offset 240",
    "long v; memcpy(&v, x + i / 2 * 2, 8);": "reads 8 bytes out of bounds, at offset 248",
    "atomicAdd(x + i, 1);": "thread 63 reads 4 bytes out of bounds",
    "uint4 v = *(uint4 *)(x + 2);": "uses a misaligned address at kernel:1",
    "*(uint2 *)(x + 1) = uint2();": "uses a misaligned address at kernel:1",
    "__shared__ int s[63]; s[i] = 1;": "thread 63 indexes an array out of bounds",
    "struct { int at[4]; } own; own.at[i % 5] = 1;": "indexes an array out of bounds",
    "extern __shared__ int s[]; s[i] = 1;": "at offset 252 of shared memory of 252 bytes",
    "x[0] = 1 / i;": "thread 0 divides an integer by 0",
    "x[0] = 1 << i % 33;": "thread 32 shifts by a count outside",
    "if (i == 33) __syncthreads(); else __syncwarp();": "of which 00000002 are at a barrier",
    "if (i % 2) __ballot_sync(~0, 1); else __shfl_sync(~0, i, 0);": "waits for ever for the lanes",
    "__syncwarp(i % 32 ? ~0 : 3);": "waits for ever for the lanes",
    "__syncwarp(~4);": "is not in its own mask, fffffffb",
    "if (i) __syncthreads();\n else __syncthreads();": "and others at that of kernel:",
    "while (!*(volatile int *)x);": "seems to wait for ever",
}


@pytest.mark.parametrize("body", FAULTS)
def test_a_fault_fails_its_launch_and_no_other(body, capfd):
    with pytest.raises(LuaError, match="launching a kernel"):
        run(body, X, shared_bytes=X.nbytes)
    report = capfd.readouterr().err
    assert report.startswith("stand-in: in block 0 of f, ") and FAULTS[body] in report
    expect(lua("(x + 1):sum()", x=X), np.int64(63))


def test_a_launch_keeps_to_the_kernels_bound(capfd):
    source = 'extern "C" __global__ void __launch_bounds__(2 * 32, 4) f() {}'
    code = 'cv.raw_kernel(source, "f"){grid = 1, block = threads}'
    lua(code, source=source, threads=64)
    fails(code, "launching a kernel", source=source, threads=65)
    assert "most_threads" in capfd.readouterr().err


def test_new_device_memory_is_poisoned():
    expect(lua('cv.empty(100, "float32")'), np.full(100, np.nan, "float32"))


@pytest.mark.parametrize("shared", ["__shared__ int s[1];", "extern __shared__ int s[];"])
def test_shared_memory_is_poisoned_for_each_block(shared):
    body = shared + "x[blockIdx.x] = s[0]; s[0] = 7;"
    expect(run(body, X, grid=63, block=1, shared_bytes=4), X - 1)


@pytest.mark.parametrize(("other", "barrier"), [(1, "__syncwarp();"), (32, "__syncthreads();")])
def test_a_missing_barrier_shows_in_the_values(other, barrier):
    body = f"__shared__ int s[64]; s[i] = i; BARRIER x[i] = s[i ^ {other}];"
    threads = np.arange(64, dtype="int32")
    expect(run(body.replace("BARRIER", barrier), threads), threads ^ other)
    assert (run(body.replace("BARRIER", ""), threads) == -1).sum() == 32


def test_blocks_are_scrambled():
    body = "x[1 + x[0]++] = blockIdx.x;"
    order = run(body, X, grid=62, block=1)[1:].tolist()
    assert sorted(order) == list(range(62)) and order[0] != 0 and order[-1] != 61
    assert run(body, X, grid=62, block=1)[1:].tolist() == order
    assert run("volatile int v;" + body, X, grid=62, block=1)[1:].tolist() == order


@pytest.mark.parametrize(
    ("library", "work"), [("cublas", "x:mm(x)"), ("cusolver", "x:cholesky()"), ("cufft", "x:fft()")]
)
def test_nvidias_libraries_are_missing(library, work):
    fails(work, f"cannot load lib{library}.so", x=np.eye(64, dtype="complex64"))
