/* The teams of reduce.cu, which explains its terms and settings: where a thread stands, what it
 * keeps of its rows, and how a team's totals are joined. */
#pragma once
#include "folds.cuh"

constexpr int KEPT_FIRST = ACROSS ? BORDER : 0, KEPT_END = ACROSS ? DIMS : BORDER;
constexpr int FOLDED_FIRST = ACROSS ? 0 : BORDER, FOLDED_END = ACROSS ? BORDER : DIMS;
constexpr int TOTALS = ACROSS ? LANES : 1, SLOTS = ROWS * ITEMS;

struct reduce_arguments {
    i64 kept, folded; /* in lanes */
    i64 run;          /* likewise; a power of two, if a row has several */
    void *partials;
    u32 *tickets;                     /* zeros, before and after */
    u32 parts, blocks, block_tickets; /* the blocks of each part, and the tickets of each */
    u32 teams, team;                  /* in a block, and the threads of one */
    u32 shift; /* the bits of threadIdx.x that count the team's threads; or across, the teams */
};

struct row_totals {
#define MEMBER(term, ...) fold##term::value total##term[TOTALS];
    FOLDS(MEMBER)
#undef MEMBER
};

struct row_state : row_totals {
    position home;
    bool exists; /* a row past the last shadows it, and stores nothing */
    lane_inputs in;
    lane_results r;
#define MEMBER(Value, term) Value v##term[TOTALS];
    ROW_VALUES(MEMBER)
#undef MEMBER
};

struct lane_values {
#define MEMBER(Value, term) Value v##term[LANES];
    LANE_VALUES(MEMBER)
#undef MEMBER
#define MEMBER(term, ...) fold##term::value part##term[LANES];
    FOLDS(MEMBER)
#undef MEMBER
#define MEMBER(term, ...) fold##term::unbounded::value UNBOUNDED(term)[LANES];
    GUARDS(MEMBER)
#undef MEMBER
};

struct place {
    u32 block, part, team_index, member;
    u32 width;          /* of a runner */
    index_t start, end; /* of its run */
};

__device__ __forceinline__ place place_find(const reduce_arguments &a) {
    place me;
    me.part = PARTS ? blockIdx.x / a.blocks : CLUSTER ? blockIdx.x % a.parts : 0;
    me.block = CLUSTER ? blockIdx.x / a.parts : blockIdx.x - me.part * a.blocks;
    const u32 high = threadIdx.x >> a.shift, low = threadIdx.x - (high << a.shift);
    me.team_index = ACROSS ? low : high;
    me.member = ACROSS ? high : low;
    me.width = ACROSS ? 1 : ITEMS > 1 ? 32 : min(a.team, 32U);
    const u32 runners = ACROSS ? a.team : (a.team + 31) / 32;
    me.start =
        ((index_t)me.part * runners + (ACROSS ? me.member : me.member / 32)) * (index_t)a.run;
    me.end = min(me.start + (index_t)a.run, (index_t)a.folded);
    return me;
}

template <int PASS>
__device__ __forceinline__ void row_compute(const task_arguments &t, row_state &w) {
    const lane_inputs &in = w.in;
    lane_results &r = w.r;
    SCALARS
#pragma unroll
    for (int k = 0; k < TOTALS; k++) {
        ROW_PROGRAM
    }
}

template <int PASS>
__device__ __forceinline__ void lane_compute(const task_arguments &t, const row_state &w,
                                             const lane_inputs &in, lane_values &v,
                                             lane_results &r) {
    SCALARS
#pragma unroll
    for (int k = 0; k < LANES; k++) {
        const int j = ACROSS ? k : 0;
        LANE_PROGRAM
    }
}

/* What a lane of `length` elements adds to each of the row's totals. */
template <class Fold>
__device__ __forceinline__ void lane_totals(typename Fold::value (&totals)[TOTALS],
                                            typename Fold::value (&parts)[LANES], int length,
                                            typename Fold::value identity) {
#pragma unroll
    for (int k = 1; !ACROSS && !WHOLE_LANES && k < LANES; k++)
        parts[k] = k < length ? parts[k] : identity;
#pragma unroll
    for (int k = 0; k < TOTALS; k++)
        totals[k] = !length ? identity : ACROSS ? parts[k] : thread_total<Fold, LANES>(parts);
}

/* From the totals of the team's runners, or of its threads unless those are joined already. */
template <class Fold, int NUMBER, int COUNT>
__device__ __forceinline__ void team_totals(typename Fold::value (&totals)[COUNT],
                                            const reduce_arguments &a, const place &me, bool joined,
                                            typename Fold::value identity) {
    if constexpr (ACROSS) {
        column_totals<Fold>(totals, a.teams, identity);
    } else {
        if (!joined)
            totals[0] = warp_total<Fold>(totals[0], 1, me.width);
        if (ROWS == 1 && a.team > 32)
            totals[0] = block_total<Fold, NUMBER>(totals[0], identity);
        if constexpr (CLUSTER)
            totals[0] = cluster_total<Fold, NUMBER>(totals[0], a.parts, identity);
    }
}

/* Of the team's first part, among a.partials. */
__device__ __forceinline__ u64 first_slot(const reduce_arguments &a, const place &me) {
    return (u64)me.block * a.parts * a.teams + me.team_index;
}

/* Past the cache, since another block has written it. */
template <class Value> __device__ __forceinline__ Value fresh_read(const Value *place) {
    u32 words[sizeof(Value) / 4];
#pragma unroll
    for (int i = 0; i < (int)(sizeof(Value) / 4); i++)
        words[i] = __ldcg((const u32 *)place + i);
    Value value;
    memcpy(&value, words, sizeof value);
    return value;
}
