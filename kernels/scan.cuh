/* What a scan carries along, and how two of those combine.
 *
 * Settings: POSITIONS, and OPERATION: the fold, or with positions the comparison by which a later
 * value takes over. */
#pragma once
#include "task.cuh"

struct running {
    result0_t value;
#if POSITIONS
    i64 position;
#endif
};

__device__ __forceinline__ running combine(const running &earlier, const running &later) {
#if POSITIONS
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
    return {lane.first[k], lane.second[k]};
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
