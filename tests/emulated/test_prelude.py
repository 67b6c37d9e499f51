"""CUDA's names mean what its programming guide says."""

import numpy as np
from arrays.harness import expect, lua
from launching import run

I = np.arange(64)  # noqa: E741
LANE, WARP = I % 32, I // 32 * 32


def check(cases, before=""):
    """Each thread evaluates the expressions in turn. One that has exited leaves -7."""
    body = "".join(f"x[{64 * n} + i] = {text};\n" for n, text in enumerate(cases))
    rows = run(before + body, np.full((len(cases), 64), -7, "int32"))
    for (text, expected), row in zip(cases.items(), rows, strict=True):
        assert row.tolist() == np.broadcast_to(expected, 64).astype("int32").tolist(), text


def test_shuffles():
    check(
        {
            "__shfl_sync(~0, i, 37)": WARP + 5,
            "__shfl_sync(~0, i, i + 1, 8)": I // 8 * 8 + (I + 1) % 8,
            "__shfl_up_sync(~0, i, 3)": np.where(LANE < 3, I, I - 3),
            "__shfl_up_sync(~0, i, 3, 8)": np.where(I % 8 < 3, I, I - 3),
            "__shfl_down_sync(~0, i, 3)": np.where(LANE > 28, I, I + 3),
            "__shfl_down_sync(~0, i, 3, 8)": np.where(I % 8 > 4, I, I + 3),
            "__shfl_xor_sync(~0, i, 5)": I ^ 5,
            "__shfl_xor_sync(~0, i, 8, 8)": I & ~8,
            "4 * __shfl_xor_sync(~0, i / 4.0, 1)": I ^ 1,
            "__shfl_xor_sync(~0, (long long)i << 40, 1) >> 40": I ^ 1,
            "__shfl_xor_sync(i & 16 ? 0xffff0000 : 0xffff, i, 2)": I ^ 2,
        }
    )


def test_votes():
    check(
        {
            "__ballot_sync(~0, i & 2)": 0xCCCCCCCC,
            "__ballot_sync(15U << (i & 28), 1)": 15 << (I & 28),
            "__any_sync(~0, i == 40)": I >= 32,
            "__all_sync(~0, i != 40)": I < 32,
            "__match_any_sync(~0, i % 4)": 0x11111111 << I % 4,
            "__match_all_sync(~0, i == 40, &all)": np.where(I < 32, -1, 0),
            "all": I < 32,
            "__syncthreads_count(i % 4)": 48,
            "__syncthreads_or(i == 40)": 1,
            "__syncthreads_or(0)": 0,
            "__syncthreads_and(i != 40)": 0,
            "__syncthreads_and(2)": 1,
        },
        before="int all;",
    )


def test_nothing_waits_for_threads_that_have_exited():
    cases = {
        "__ballot_sync(~0, 1)": np.where(I < 32, -1, 0xFF),
        "__all_sync(~0, 1)": 1,
        "__syncthreads_count(1)": 40,
        "__syncthreads_and(1)": 1,
        "__shfl_down_sync(~0, i, 1)": np.select([I == 31, I == 39], [31, -1], I + 1),
    }
    check({text: np.where(I < 40, v, -7) for text, v in cases.items()}, "if (i >= 40) return;")


def test_intrinsics():
    check(
        {
            "__umulhi(0xc0000000, i)": 3 * I // 4,
            "__funnelshift_r(0x89abcdef, 0x01234567, i)": 0x0123456789ABCDEF >> LANE,
            "__funnelshift_l(0x89abcdef, 0x01234567, i)": 0x0123456789ABCDEF >> 32 - LANE,
            "__byte_perm(0x33221100, 0x77665544, 0x1472)": 0x11447722,
            "__popc(i)": np.bitwise_count(I),
            "__clz(i)": [32 - i.bit_length() for i in range(64)],
            "__ffs(i)": [(i & -i).bit_length() for i in range(64)],
            "min(i - 9, 5)": np.minimum(I - 9, 5),
            "min(i - 9, 5U)": np.where(I < 9, 5, np.minimum(I - 9, 5)),
            "max(1.0F * i, __int_as_float(-1))": I,
            "sizeof exp(1.0F) + 10 * sizeof exp(1)": 84,
            "__ldcg(x + i) - __ldg(x + i)": 0,
        }
    )


def test_atomics():
    body = """const int n = blockIdx.x * blockDim.x + i;
        atomicAdd(x, n), atomicMax(x + 1, n), atomicMin(x + 2, -n), atomicOr(x + 3, n);
        atomicInc((unsigned *)x + 4, 99);
        atomicAdd(x + 6, atomicCAS(x + 5, 0, 9) == 0);
        atomicAdd(x + 8, atomicExch(x + 7, 1));"""
    totals = np.array([sum(range(120)), 119, -119, 127, 20, 9, 1, 1, 119], "int32")
    expect(run(body, 0 * totals, grid=3, block=40), totals)


def test_declarations_in_other_forms():
    source = """#define KERNEL(name) extern "C" __launch_bounds__(64) __global__ void name
        extern __shared__ __align__(16) int pairs[][2];
        template <class T> __device__ T *all() { __shared__ extern T words[]; return words; }
        KERNEL(f)(int *x);
        KERNEL(other)() { const char *text = "extern __shared__ {"; }
        KERNEL(f)(int *x) {
            __shared__ alignas(16) int first[64];
            static __shared__ __align__(16) int second[64];
            const int i = threadIdx.x;
            first[i] = second[i] = all<int>()[i] = i;
            __syncthreads();
            x[i] = pairs[i / 2][1] + ((int4 *)first)[i / 4].x + ((int4 *)second)[1].y;
        }"""
    code = 'cv.raw_kernel(source, "f")({grid = 1, block = 64, shared_bytes = 256}, x); return x'
    expect(lua(code, source=source, x=I.astype("int32")), (I | 1) + (I & ~3) + 5, "int32")
