/* What a scan carries along, and how two of those combine.
 *
 * Settings:
 *   POSITIONS   0, or the bytes that suffice for the i64 that goes with each value
 *   OPERATION   the fold, or with positions the comparison by which a later value takes over
 *   EXPONENTS   0; or 1 for a product of significands, whose positions are their exponents; or 2 to
 *               store that as whole values
 *   GUARDED     whether a sum that is not finite is found again, from shrunken terms */
#pragma once
#include "task.cuh"

#if POSITIONS == 4
typedef i32 position_t;
#else
typedef i64 position_t;
#endif

struct running {
    result0_t value;
#if POSITIONS
    position_t position;
#endif
};

__device__ __forceinline__ running combine(const running &earlier, const running &later) {
#if EXPONENTS
    const result0_t product = RESULT0(mul)(earlier.value, later.value);
    const i32 carry = RESULT0(exponent)(product);
    return {RESULT0(scaled)(-carry, product), earlier.position + later.position + carry};
#elif POSITIONS
    const bool takes_over =
        OF_RESULT0(OPERATION)(later.value, earlier.value) || RESULT0(isnan)(later.value);
    return {takes_over ? later.value : earlier.value,
            takes_over ? later.position : earlier.position};
#else
    return {OF_RESULT0(OPERATION)(earlier.value, later.value)};
#endif
}

__device__ __forceinline__ running identity_from(const u64 (&bits)[2]) {
    running identity = {};
    memcpy(&identity.value, bits, sizeof identity.value);
    return identity;
}

__device__ __forceinline__ running lane_get(const lane_results &lane, int k) {
#if POSITIONS
    return {lane.first[k], (position_t)lane.second[k]};
#else
    return {lane.first[k]};
#endif
}

__device__ __forceinline__ void lane_set(lane_results &lane, int k, const running &to) {
    lane.first[k] = to.value;
#if POSITIONS
    lane.second[k] = to.position;
#endif
}

/* Puts `before` in front of each of the lane's values. */
__device__ __forceinline__ void lane_follow(lane_results &lane, const running &before) {
#pragma unroll
    for (int k = 0; k < LANES; k++)
        lane_set(lane, k, combine(before, lane_get(lane, k)));
}

/* Makes a lane ready to store. */
__device__ __forceinline__ void lane_finish(lane_results &lane) {
#if EXPONENTS == 2
#pragma unroll
    for (int k = 0; k < LANES; k++)
        lane.first[k] =
            RESULT0(scaled)((i32)max(min(lane.second[k], 4096LL), -4096LL), lane.first[k]);
#endif
}

/* ---- Guarded sums ----
 *
 * The same code runs a second time, `again`, where the first gave a value that is not finite. It
 * then adds shrunken terms, and replaces those values alone. */

#if GUARDED
template <class Float> __device__ __forceinline__ Float times(Float x, f32 factor) {
    return x * factor;
}
__device__ __forceinline__ c64 times(c64 z, f32 factor) { return {z.re * factor, z.im * factor}; }
__device__ __forceinline__ c128 times(c128 z, f32 factor) { return {z.re * factor, z.im * factor}; }
#endif

__device__ __forceinline__ bool has_failed(const running &sum) {
#if GUARDED
    return !RESULT0(isfinite)(sum.value);
#else
    return false;
#endif
}

__device__ __forceinline__ running shrunken_if(bool again, running sum) {
#if GUARDED
    sum.value = times(sum.value, again ? (f32)SCALAR_SHRINKING : 1);
#endif
    return sum;
}

/* Stores the first `length` of a lane's results. Gives whether any of the lane's has failed. */
__device__ __forceinline__ bool lane_write(lane_results &lane, const task_arguments &t,
                                           const position &p, int length, bool again) {
    lane_finish(lane);
    bool fails = false;
#if GUARDED
#define RECALL(output, type, pattern, twin, ...)                                                   \
    const element_##type *first = (element_##type *)t.operands[INPUT_COUNT + output].data +        \
                                  offset_of<offset_t>(t.operands[twin], p, pattern);               \
    _Pragma("unroll") for (int k = 0; k < LANES; k++) if (k < length) lane.first[k] =              \
        RESULT0(rescued)(load_##type(first[k * last_stride<offset_t>(t.operands[twin], pattern)]), \
                         times(lane.first[k], (f32)(1 / SCALAR_SHRINKING)));
    if (__builtin_expect(again, 0)) {
        STORES(RECALL)
    }
#pragma unroll
    for (int k = 0; k < LANES; k++)
        fails |= has_failed(lane_get(lane, k));
#endif
    if (length == LANES)
        task_store<true>(t, lane, p, LANES);
    else if (LANES > 1 && length > 0)
        task_store<false>(t, lane, p, length);
    return fails;
}
