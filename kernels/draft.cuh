/* What drafts are made of. They take an element at a time, and their indices have 32 bits. It is
 * all macros, since each loop and call would add to the compile time. The scalar functions become
 * templates, so that the compiler analyses only those that are used. */
#pragma once
#define DRAFT
#define SCALAR template <int = 0> __device__ __forceinline__
#include "task_arguments.cuh"

/* Takes an axis's position off `lane`, a row-major count. `element` is the place in the lane. */
#define LOCATE(d, lane, element)                                                              \
    const u32 outer##d = d ? (__umulhi(lane, t.axes[d].magic) + lane) >> t.axes[d].shift : 0; \
    const u32 own##d = d ? lane - outer##d * (u32)t.axes[d].count : lane;                     \
    const u32 at##d = d == DIMS - 1 ? own##d * LANES + (element) : own##d;                    \
    lane = outer##d;
#define STEP(d, Offset, operand, pattern)                                            \
    +(Offset)at##d *(d < DIMS - 1 || pattern >= STRIDED ? (Offset)operand.strides[d] \
                                                        : pattern != BROADCAST)
#define TURN(owner, bend, kind, d, index) \
    +(owner == index ? bend_offset<kind>(t.bends[bend], at##d) : 0)
#define PAST_END(d, ...) || (d == DIMS - 1 && at##d >= (u32)t.axes[d].extent)
#define OFFSET(Offset, index, pattern, twin) \
    AXES(STEP, Offset, t.operands[twin], pattern) BENDS(TURN, index)
#define ELEMENT(index, type, pattern, twin) \
    ((element_##type *)t.operands[index].data)[OFFSET(i32, index, pattern, twin)]

#define LOAD_MEMBER(input, type, ...) \
    struct {                          \
        element_##type at[1];         \
    } in##input;
#define COUNTER_MEMBER(input, type, ...) \
    struct {                             \
        type at[1];                      \
    } in##input;
#define RESULT_MEMBER(Value, member) Value member[1];
#define READ(input, type, pattern, twin, ...) \
    in.in##input.at[0] = ELEMENT(input, type, pattern, twin);
#define COUNT(input, type, pattern, twin, ...) \
    in.in##input.at[0] = (type)t.operands[input].start OFFSET(type, input, pattern, twin);
#define WRITE(output, type, pattern, twin, passes, member) \
    ELEMENT(INPUT_COUNT + output, type, pattern, twin) = store_##type(r.member[0]);
