/* What a scan carries along, and how two of those combine.
 *
 * Settings:
 *   POSITIONS   0, or the bytes that suffice for the i64 that goes with each value
 *   OPERATION   the fold, or with positions the comparison by which a later value takes over
 *   EXPONENTS   0; or 1 for a product of significands, whose positions are their exponents; or 2 to
 *               store that as whole values */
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
