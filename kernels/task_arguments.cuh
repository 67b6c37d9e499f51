/* A task's arguments inside a kernel. A lane is LANES neighbours along the last axis. The host
 * generates "program.cuh", which gives
 *
 *   DIMS, LANES, WIDE       the axes, the lane's length, and whether indices need 64 bits
 *   WHOLE_LANES             whether the last extent is known to be a multiple of LANES
 *   GATHERS                 whether it does. The caches are then kept for what it gathers from
 *   AXES(X, ...)            X(axis, ...) for each axis, from the last
 *   INPUT_COUNT, OUTPUT_COUNT, BEND_COUNT, SCALAR_WORDS
 *   LOADS(X), COUNTERS(X)   X(input, type or class, pattern, twin, passes) for each of that kind
 *   STORES(X)               X(output, type, pattern, twin, passes, member) for each that is stored
 *   BENDS(X, ...)           X(input, bend, kind, axis, ...); an axis of -1 is found at run time
 *   RESULTS(X)              X(class, member) for each result: `first`, `second` and others
 *   result0_t, result1_t    the first two's classes; result1_t is i32 if there is none
 *   RESULT0(name)           the scalar function `name` of result 0's class
 *   SCALARS                 the statements that read the scalars
 *   PROGRAM                 the statements that set each r.member[k]
 *
 * An operand has the strides of its twin, so that they share their arithmetic. `passes` has a bit
 * for each pass of reduce.cu that needs it. */
#pragma once
#include "program.cuh"

#if WIDE
typedef u64 index_t;
typedef i64 offset_t;
#else
typedef u32 index_t;
typedef i32 offset_t;
#endif

/* As in src/cuda/fused.h, src/cuda/cuda.h and src/core/bend.h. */
enum { ROW_PASS = 1 << 8 };
enum access_pattern { VECTOR, UNIT, BROADCAST, STRIDED, TILED, BENT, BENT_RUN };
enum bend_kind { CLAMP, REFLECT, WRAP };

struct task_axis {
    i64 extent;
    i64 count;        /* of positions, or on the last axis of lanes */
    u32 magic, shift; /* n / count is (mulhi(n, magic) + n) >> shift, for n < 2^31 */
};

struct task_operand {
    union {
        char *data;
        i64 start;
    };
    i64 strides[DIMS];
};

struct task_bend {
    i64 shift, step, extent, stride;
    i32 axis, kind;
};

struct task_words {
    task_axis axes[DIMS];
    task_operand operands[INPUT_COUNT + OUTPUT_COUNT];
#if BEND_COUNT
    task_bend bends[BEND_COUNT];
#endif
    u64 scalars[SCALAR_WORDS + 1];
};

/* Before sm_70 a kernel's parameters have 4 KiB in all, so a large task's stay in device memory. */
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
template <bool LARGE> struct task_passing { typedef task_words type; };
template <> struct task_passing<true> { typedef const task_words &type; };
typedef task_passing<(sizeof(task_words) > 480 * 8)>::type task_arguments;
#else
typedef task_words task_arguments;
#endif

/* The first statement of each kernel that takes a task. From sm_90 on, the host lets such a kernel
 * start while the one before it ends, which hides the gap between them; this waits for the rest. */
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define TASK_SCALAR(Value, word) (*(const Value *)&t.scalars[word])

#if BEND_COUNT
/* As unsigned numbers the negative ones are large, so the least of three wraps with no branch. */
template <int KIND>
__device__ __forceinline__ offset_t bend_offset(const task_bend &b, index_t at) {
    const index_t extent = (index_t)b.extent, p = at * (index_t)b.step + (index_t)b.shift;
    const index_t mirrored = min(p, 0 - p);
    const index_t inside = KIND == WRAP ? min(p, min(p + extent, p - extent))
                           : KIND == REFLECT
                               ? min(mirrored, 2 * (extent - 1) - mirrored)
                               : (index_t)min(max((offset_t)p, (offset_t)0), (offset_t)extent - 1);
    return (offset_t)inside * (offset_t)b.stride;
}
#endif

template <class Element, class Offset>
__device__ __forceinline__ Element task_gather(const task_arguments &t, int input, Offset offset) {
    return offset < 0 ? Element() : ((const Element *)t.operands[input].data)[offset];
}
