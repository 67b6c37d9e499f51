/* A task's arguments inside a kernel. A lane is LANES neighbours along the last axis. The host
 * generates "program.cuh", which gives
 *
 *   DIMS, LANES, WIDE       the axes, the lane's length, and whether indices need 64 bits
 *   AXES(X, ...)            X(axis, ...) for each axis, from the last
 *   INPUT_COUNT, OUTPUT_COUNT, SCALAR_COUNT
 *   LOADS(X), COUNTERS(X)   X(input, type or class, pattern) for each input of that kind
 *   STORES(X)               X(output, type, pattern) for each output that is stored
 *   result0_t, result1_t    the results' classes; result1_t is i32 if there is none
 *   RESULT0(name)           the scalar function `name` of result 0's class
 *   SCALARS                 the statements that read the scalars
 *   PROGRAM                 the statements that set r.first[k] and r.second[k] */
#pragma once
#include "program.cuh"

#if WIDE
typedef u64 index_t;
typedef i64 offset_t;
#else
typedef u32 index_t;
typedef i32 offset_t;
#endif

enum access_pattern { VECTOR, UNIT, BROADCAST, STRIDED, TILED };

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

struct task_arguments {
    task_axis axes[DIMS];
    task_operand operands[INPUT_COUNT + OUTPUT_COUNT];
    u64 scalars[2 * SCALAR_COUNT + 2];
};

/* The first statement of each kernel that takes a task. From sm_90 on, the host lets such a kernel
 * start while the one before it ends, which hides the gap between them; this waits for the rest. */
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define TASK_SCALAR(Value, index) (*(const Value *)&t.scalars[2 * index])

template <class Element, class Offset>
__device__ __forceinline__ Element task_gather(const task_arguments &t, int input, Offset offset) {
    return offset < 0 ? Element() : ((const Element *)t.operands[input].data)[offset];
}
