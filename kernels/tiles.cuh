/* Matrix products of 16-bit floats on the tensor cores, for a block of four warps.
 *
 * It has 64 rows of sums, 16 to a warp. A thread has two of them, `lane / 4` and 8 later, and in
 * every eight columns the two from `lane % 4 * 2`. A factor is held likewise, or is a panel in
 * shared memory: 64 rows of 64 elements, in which a row's 16-byte pieces are swapped about by its
 * number, so that no column lies in one bank. sm_90 multiplies straight from there; from sm_80 on a
 * warp first loads its share. The code for the host serves the emulator.
 *
 * Settings: BRAIN, whether the type is bfloat16. */
#pragma once
#include "scalar/types.h"

typedef unsigned short half_bits;
constexpr int SIDE = 64, TILE_THREADS = 128, PANEL_BYTES = SIDE * SIDE * 2;
constexpr u32 WHOLE_WARP = 0xffffffff;

/* 64 by 64 sums: at[4 * j + 2 * lower + odd] is in the eight columns from 8 * j. */
struct sums {
    f32 at[32];
};
/* 64 by 64 elements, in the same order and in pairs. */
struct factor {
    u32 at[16];
};

#if BRAIN
#define TYPE_NAME "bf16"
#define load_half load_bfloat16
#define store_half store_bfloat16
#else
#define TYPE_NAME "f16"
#define load_half load_float16
#define store_half store_float16
#endif

__device__ __forceinline__ f32 pair_first(u32 pair) { return load_half((half_bits)pair); }
__device__ __forceinline__ f32 pair_second(u32 pair) { return load_half((half_bits)(pair >> 16)); }

__device__ __forceinline__ u32 pair_of(f32 first, f32 second) {
#if __CUDA_ARCH__ >= 800
    u32 pair;
    asm("cvt.rn." TYPE_NAME "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
#else
    return store_half(first) | (u32)store_half(second) << 16;
#endif
}

__device__ __forceinline__ f32 quick_exp2(f32 x) {
#ifdef __CUDA_ARCH__
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return exp2f(x);
#endif
}

__device__ __forceinline__ factor factor_of(const sums &x) {
    factor rounded;
#pragma unroll
    for (int i = 0; i < 16; i++)
        rounded.at[i] = pair_of(x.at[2 * i], x.at[2 * i + 1]);
    return rounded;
}

__device__ __forceinline__ u32 piece_place(u32 row, u32 piece) {
    return row * 128 + (piece ^ row % 8) * 16;
}

__device__ __forceinline__ factor factor_in(const char *panel) {
    const u32 row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
    factor read;
#pragma unroll
    for (int i = 0; i < 16; i++)
        read.at[i] = ((const u32 *)(panel + piece_place(row + i % 2 * 8, i / 2)))[threadIdx.x % 4];
    return read;
}

/* ---- Filling shared memory while other work goes on ---- */

/* Unless the piece exists, it reads nothing and writes zeros. */
__device__ __forceinline__ void piece_fetch(char *to, const void *from, bool exists) {
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((u32)__cvta_generic_to_shared(to)),
        "l"(from), "r"(exists ? 16 : 0));
#else
    for (int i = 0; i < 4; i++)
        ((u32 *)to)[i] = exists ? ((const u32 *)from)[i] : 0;
#endif
}

/* For the whole block. */
__device__ __forceinline__ void fetches_await() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
    __syncthreads();
}

/* ---- Products. From products_begin() to products_await(), nothing else touches their sums. ----
 */

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#define FOUR(x, i) "+f"(x.at[i]), "+f"(x.at[i + 1]), "+f"(x.at[i + 2]), "+f"(x.at[i + 3])
#define ALL_SUMS(x)                                                                         \
    FOUR(x, 0), FOUR(x, 4), FOUR(x, 8), FOUR(x, 12), FOUR(x, 16), FOUR(x, 20), FOUR(x, 24), \
        FOUR(x, 28)

/* The compiler moves no use of the sums past this. */
__device__ __forceinline__ void sums_pin(sums &x) { asm volatile("" : ALL_SUMS(x)::"memory"); }

__device__ __forceinline__ void products_begin() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void products_end() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

__device__ __forceinline__ void products_await() {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
}

/* Its address, the 1,024 bytes between every eight rows, and its kind of swap. */
__device__ __forceinline__ u64 described(const char *panel) {
    return (u32)__cvta_generic_to_shared(panel) % (1 << 18) / 16 | 64ULL << 16 | 64ULL << 32 |
           1ULL << 62;
}

#define PRODUCT                                                                                    \
    "wgmma.mma_async.sync.aligned.m64n64k16.f32." TYPE_NAME "." TYPE_NAME                          \
    " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24," \
    "%25,%26,%27,%28,%29,%30,%31}, "

/* Sets `into` to a times the transpose of b, or adds that. A factor that a loop uses again must not
 * stay in registers: CUDA 13.0's assembler may give them to other values. */
__device__ __forceinline__ void panels_multiply(sums &into, const char *a, const char *b,
                                                bool adds) {
#pragma unroll
    for (int k = 0; k < 4; k++)
        asm volatile("{.reg .pred p;\nsetp.ne.b32 p, %34, 0;\n" PRODUCT "%32, %33, p, 1, 1, 0, 0;}"
                     : ALL_SUMS(into)
                     : "l"(described(a) + 2 * k), "l"(described(b) + 2 * k),
                       "r"((int)(adds || k > 0)));
}

/* Adds a times b. */
__device__ __forceinline__ void factor_multiply(sums &into, const factor &a, const char *b) {
#pragma unroll
    for (int k = 0; k < 4; k++)
        asm volatile(PRODUCT "{%32,%33,%34,%35}, %36, 1, 1, 1, 1;"
                     : ALL_SUMS(into)
                     : "r"(a.at[4 * k]), "r"(a.at[4 * k + 1]), "r"(a.at[4 * k + 2]),
                       "r"(a.at[4 * k + 3]), "l"(described(b) + 128 * k));
}

#else

__device__ __forceinline__ void sums_pin(sums &) {}
__device__ __forceinline__ void products_begin() {}
__device__ __forceinline__ void products_end() {}
__device__ __forceinline__ void products_await() {}

#if __CUDA_ARCH__ >= 800

/* Adds the product for 16 terms, from 16 * k, to the 16 columns from 16 * n. */
template <bool TRANSPOSED>
__device__ __forceinline__ void block_multiply(f32 *c, const u32 *a, const char *panel, u32 k,
                                               u32 n) {
    const u32 lane = threadIdx.x % 32, later = lane / 8 % 2, right = lane / 16;
    const u32 place = (u32)__cvta_generic_to_shared(panel) +
                      (TRANSPOSED ? piece_place(16 * n + 8 * right + lane % 8, 2 * k + later)
                                  : piece_place(16 * k + 8 * later + lane % 8, 2 * n + right));
    u32 b[4];
    if (TRANSPOSED)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                     : "r"(place));
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                     : "r"(place));
#pragma unroll
    for (int j = 0; j < 2; j++, c += 4)
        asm("mma.sync.aligned.m16n8k16.row.col.f32." TYPE_NAME "." TYPE_NAME
            ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * j]), "r"(b[2 * j + 1]));
}

#else

template <bool TRANSPOSED>
__device__ __forceinline__ void block_multiply(f32 *c, const u32 *a, const char *panel, u32 k,
                                               u32 n) {
    for (u32 held = 0; held < 16; held++) {
        const u32 pair = __shfl_sync(WHOLE_WARP, a[held / 4], held % 4, 4), lower = held / 4 % 2;
        for (u32 i = 0; i < 8; i++) {
            const u32 term = 16 * k + held / 8 * 8 + held % 4 * 2 + i / 4;
            const u32 column = 16 * n + i / 2 % 2 * 8 + threadIdx.x % 4 * 2 + i % 2;
            const u32 row = TRANSPOSED ? column : term, along = TRANSPOSED ? term : column;
            c[i / 2 % 2 * 4 + 2 * lower + i % 2] +=
                (i / 4 ? pair_second(pair) : pair_first(pair)) *
                load_half(((const half_bits *)(panel + piece_place(row, along / 8)))[along % 8]);
        }
    }
}

#endif

template <bool TRANSPOSED>
__device__ __forceinline__ void multiply(sums &into, const factor &a, const char *panel) {
#pragma unroll
    for (int i = 0; i < 16; i++)
        block_multiply<TRANSPOSED>(into.at + i % 4 * 8, a.at + i / 4 * 4, panel, i / 4, i % 4);
}

__device__ __forceinline__ void panels_multiply(sums &into, const char *a, const char *b,
                                                bool adds) {
    if (!adds)
        into = {};
    multiply<true>(into, factor_in(a), b);
}

__device__ __forceinline__ void factor_multiply(sums &into, const factor &a, const char *b) {
    multiply<false>(into, a, b);
}

#endif
