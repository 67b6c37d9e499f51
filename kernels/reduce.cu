/* Folding result 0 over some axes. A team of threads shares one result, or with ACROSS one lane of
 * results, and a long fold is cut into parts, each with blocks of its own. The order of the fold
 * follows from the arguments alone.
 *
 * Settings: THREADS; UNROLL, the lanes that a thread has in flight; BORDER, the first axis of the
 * second group; ACROSS, set if that group is kept and the first folded; and OPERATION, the fold, or
 * with positions the comparison that a winner passes. */
#include "task.cuh"

constexpr int KEPT_FIRST = ACROSS ? BORDER : 0, KEPT_END = ACROSS ? DIMS : BORDER;
constexpr int FOLDED_FIRST = ACROSS ? 0 : BORDER, FOLDED_END = ACROSS ? BORDER : DIMS;
constexpr int TOTALS = ACROSS ? LANES : 1;

struct reduce_arguments {
    u64 identity[2];
    i64 kept, folded; /* in lanes */
    i64 part_length;  /* in folded lanes */
    i64 part_stride;  /* in the outputs */
    u32 blocks_per_part;
    int team_bits;
};

struct partial {
    result0_t value;
#if OUTPUT_COUNT == 2
    result1_t position;
#endif
};

#if OUTPUT_COUNT == 2
__device__ __forceinline__ partial partial_of(result0_t value, result1_t position) {
    return {value, position};
}

/* A NaN beats any number, and of equals the lowest position wins. */
__device__ __forceinline__ partial fold(partial a, partial b) {
    const bool a_is_nan = a.value != a.value, b_is_nan = b.value != b.value;
    const bool b_wins = b.position < a.position
                            ? b_is_nan | (!a_is_nan & !OF_RESULT0(OPERATION)(a.value, b.value))
                            : !a_is_nan & (b_is_nan | OF_RESULT0(OPERATION)(b.value, a.value));
    return {b_wins ? b.value : a.value, b_wins ? b.position : a.position};
}
#else
__device__ __forceinline__ partial partial_of(result0_t value, result1_t) { return {value}; }

__device__ __forceinline__ partial fold(partial a, partial b) {
    return {OF_RESULT0(OPERATION)(a.value, b.value)};
}
#endif

__device__ __forceinline__ partial shuffle_down(partial x, int distance) {
    u32 words[sizeof x / 4];
    memcpy(words, &x, sizeof x);
#pragma unroll
    for (int i = 0; i < (int)(sizeof x / 4); i++)
        words[i] = __shfl_down_sync(0xffffffff, words[i], distance);
    memcpy(&x, words, sizeof x);
    return x;
}

/* A team's members are `spacing` threads apart, and its first gets the total. */
__device__ __forceinline__ partial team_fold(partial total, int spacing, int team, bool first) {
    __shared__ partial totals[THREADS];
    const int span = spacing * team, stride = max(spacing, 32);
    for (int distance = spacing; distance < min(span, 32); distance *= 2)
        total = fold(total, shuffle_down(total, distance));
    if (span > stride) {
        __syncthreads();
        totals[threadIdx.x] = total;
        __syncthreads();
        for (int other = stride; first && other < span; other += stride)
            total = fold(total, totals[threadIdx.x + other]);
    }
    return total;
}

__device__ __forceinline__ void lane_fold(partial (&totals)[TOTALS], const lane_results &lane,
                                          int length) {
    if (ACROSS) {
#pragma unroll
        for (int k = 0; k < TOTALS; k++)
            totals[k] = fold(totals[k], partial_of(lane.first[k], lane.second[k]));
    } else {
        partial own = partial_of(lane.first[0], lane.second[0]);
#pragma unroll
        for (int k = 1; k < LANES; k++)
            if (k < length)
                own = fold(own, partial_of(lane.first[k], lane.second[k]));
        totals[0] = fold(totals[0], own);
    }
}

__device__ __forceinline__ void totals_store(const task_arguments &t,
                                             const partial (&totals)[TOTALS], const position &p,
                                             i64 shift) {
    lane_results results = {};
#pragma unroll
    for (int k = 0; k < TOTALS; k++) {
        results.first[k] = totals[k].value;
#if OUTPUT_COUNT == 2
        results.second[k] = totals[k].position;
#endif
    }
    if (ACROSS)
        task_store_lane(t, results, p, shift);
    else
        task_store<false>(t, results, p, 1, shift);
}

extern "C" __global__ void __launch_bounds__(THREADS)
    reduce(const task_arguments t, const reduce_arguments a) {
    await_earlier_work();
    const int team = 1 << a.team_bits, teams = THREADS >> a.team_bits;
    const int team_index = ACROSS ? threadIdx.x & (teams - 1) : threadIdx.x >> a.team_bits;
    const int member = ACROSS ? (threadIdx.x << a.team_bits) / THREADS : threadIdx.x & (team - 1);
    const u32 part = blockIdx.x / a.blocks_per_part;
    const index_t kept = (index_t)(blockIdx.x - part * a.blocks_per_part) * teams + team_index;
    const bool exists = kept < (index_t)a.kept;
    position home = {};
    locate<KEPT_FIRST, KEPT_END>(t, home, exists ? kept : 0);

    result0_t identity;
    memcpy(&identity, a.identity, sizeof identity);
    partial totals[TOTALS];
#pragma unroll
    for (int k = 0; k < TOTALS; k++)
        totals[k] = partial_of(identity, (result1_t)(~0ULL >> (65 - 8 * sizeof(result1_t))));

    const index_t start = (index_t)part * (index_t)a.part_length;
    const index_t end = exists ? min(start + (index_t)a.part_length, (index_t)a.folded) : 0;
#pragma unroll 1
    for (index_t first = start + member; first < end; first += UNROLL * team) {
        position p[UNROLL];
#pragma unroll
        for (int n = 0; n < UNROLL; n++) {
            p[n] = home;
            locate<FOLDED_FIRST, FOLDED_END>(t, p[n],
                                             first + n * team < end ? first + n * team : first);
        }
        lane_inputs in[UNROLL];
        task_load_all(t, in, p);
#pragma unroll
        for (int n = 0; n < UNROLL; n++) {
            lane_results lane = {};
            task_compute(t, in[n], lane);
            if (first + n * team < end)
                lane_fold(totals, lane, lane_length(t, p[n]));
        }
    }

#pragma unroll
    for (int k = 0; k < TOTALS; k++)
        totals[k] = team_fold(totals[k], ACROSS ? teams : 1, team, member == 0);
    if (exists && member == 0)
        totals_store(t, totals, home, part * a.part_stride);
}
