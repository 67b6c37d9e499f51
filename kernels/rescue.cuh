/* Adding a guarded sum again in reduce.cu, where its total is not finite. This seldom runs, so it
 * is written to take few registers and little code, which NVRTC's time grows with: a thread walks a
 * stretch of its own, loops stay rolled, and one copy serves a group of sums. */
#pragma once
#include "teams.cuh"

/* For a thread's earlier terms, which wait as the digits of a binary counter do. All sums share it,
 * since local memory is set aside for each thread that a GPU can hold. */
struct waiting_room {
    c128 levels[30];
};

/* Whether any of the threads that join their totals together says so. */
__device__ __forceinline__ bool any_neighbour(bool vote) {
    return ACROSS ? __syncthreads_or(vote) : __any_sync(0xffffffff, vote);
}

/* Of term(0) to term(count - 1). The count is a power of two. */
template <class Fold, class Term>
__device__ __forceinline__ typename Fold::value stretch_total(index_t count, waiting_room &room,
                                                              Term term) {
    typename Fold::value own;
#pragma unroll 1
    for (index_t step = 0; step < count; step++) {
        own = term(step);
        c128 *level = room.levels;
#pragma unroll 1
        for (index_t digits = step; digits & 1; digits >>= 1) {
            typename Fold::value earlier;
            memcpy(&earlier, level++, sizeof earlier);
            own = Fold::join(earlier, own);
        }
        memcpy(level, &own, sizeof own);
    }
    return own;
}

/* values[which], by choices: an index would take the array out of the registers. */
template <class Value, int COUNT>
__device__ __forceinline__ Value chosen(const Value (&values)[COUNT], int which) {
    Value value = values[0];
#pragma unroll
    for (int n = 1; n < COUNT; n++)
        if (n == which)
            value = values[n];
    return value;
}

/* Whether a guarded sum of the pass has failed, for this thread or a neighbour. */
template <int PASS> __device__ __forceinline__ bool any_failed(const row_state (&rows)[ROWS]) {
    bool guards = false, fails = false;
#define TEST(term, pass, ...)                                                   \
    _Pragma("unroll") for (int n = 0; pass == PASS && n < ROWS * TOTALS; n++) { \
        guards = true;                                                          \
        fails |= !is_finite(rows[n / TOTALS].total##term[n % TOTALS]);          \
    }
    GUARDS(TEST)
#undef TEST
    return guards && __builtin_expect(any_neighbour(fails), 0);
}

/* One of the totals of a group. */
struct total_place {
    int sum, row, column;
};

/* Replaces each of the group's totals that is not finite with again(its place). */
template <class Fold, int GROUP, int COUNT, class Again>
__device__ __forceinline__ void totals_rescue(row_state (&rows)[ROWS], Again again) {
#define SUM(term, pass, group, ...) +(group == GROUP)
#define EACH(term, group, number, statement)                         \
    if constexpr (group == GROUP) {                                  \
        _Pragma("unroll") for (int n = 0; n < COUNT * TOTALS; n++) { \
            auto &kept = rows[n / TOTALS].total##term[n % TOTALS];   \
            const bool is_it = which == number * COUNT * TOTALS + n; \
            statement;                                               \
        }                                                            \
    }
#define TAKE(term, pass, group, number) EACH(term, group, number, total = is_it ? kept : total)
#define GIVE(term, pass, group, number) EACH(term, group, number, kept = is_it ? total : kept)
#pragma unroll 1
    for (int which = 0; which < (0 GUARDS(SUM)) * COUNT * TOTALS; which++) {
        typename Fold::plain total = 0;
        GUARDS(TAKE)
        if (!any_neighbour(!is_finite(total)))
            continue;
        total =
            again(total_place{which / (COUNT * TOTALS), which / TOTALS % COUNT, which % TOTALS});
        GUARDS(GIVE)
    }
#undef SUM
#undef EACH
#undef TAKE
#undef GIVE
}

constexpr int SHARING = ACROSS ? 1 : 32; /* the threads that have one slot */

/* All sums of one class share these. */
template <class Value> __device__ __forceinline__ Value *rescue_slots() {
    __shared__ Value slots[THREADS / SHARING];
    return slots;
}

/* As team_totals(), of each thread's stretch. */
template <class Fold, class Term>
__device__ __forceinline__ typename Fold::value stretches_total(const reduce_arguments &a,
                                                                const place &me, index_t each,
                                                                waiting_room &room, Term term) {
    typedef typename Fold::value value;
    value own = stretch_total<Fold>(each, room,
                                    [&](index_t step) { return term(me.member * each + step); });
    const u32 spacing = ACROSS ? a.teams : 1;
#pragma unroll 1
    for (u32 apart = spacing; apart < a.team * spacing; apart *= 2) {
        value other = exchanged(own, apart % 32);
        if (apart >= 32) {
            value *slots = rescue_slots<value>();
            const u32 partner = ((threadIdx.x ^ apart) & -apart) | (threadIdx.x & (spacing - 1));
            __syncthreads();
            if (threadIdx.x % SHARING == 0)
                slots[threadIdx.x / SHARING] = own;
            __syncthreads();
            other = partner < blockDim.x ? slots[partner / SHARING] : Fold::identity(-0.0F);
        }
        own = Fold::join(own, other);
    }
    if constexpr (CLUSTER) {
        cluster_sync(false);
        own = cluster_total<Fold, -1>(own, a.parts, Fold::identity(-0.0F));
    }
    return own;
}

template <int LAST, int PASS = 0>
__device__ __forceinline__ void lane_compute_again(const task_arguments &t, const row_state &w,
                                                   const lane_inputs &in, lane_values &v) {
    lane_results unused;
    lane_compute<PASS>(t, w, in, v, unused);
    if constexpr (PASS < LAST)
        lane_compute_again<LAST, PASS + 1>(t, w, in, v);
}

/* What a lane adds to a total, from memory. That is as it was, since a task that writes over an
 * input does so after its last fold. */
template <class Fold, int PASS, int GROUP>
__device__ __forceinline__ typename Fold::value
lane_again(const task_arguments &t, const row_state &row, index_t lane, total_place at) {
    position p = row.home;
    locate<FOLDED_FIRST, FOLDED_END>(t, p, lane);
    const int length = lane_length(t, p);
    lane_inputs in;
    lane_values values;
    task_load<WHOLE_LANES, (2U << PASS) - 1>(t, in, p, length);
    lane_compute_again<PASS>(t, row, in, values);
    typename Fold::value parts[LANES], total[TOTALS];
#define TAKE(term, pass, group, number)                                                        \
    if constexpr (group == GROUP) {                                                            \
        _Pragma("unroll") for (int k = 0; k < LANES; k++) if (number == 0 || number == at.sum) \
            parts[k] = values.UNBOUNDED(term)[k];                                              \
    }
    GUARDS(TAKE)
#undef TAKE
    if constexpr (ACROSS)
        return chosen(parts, at.column);
    lane_totals<Fold>(total, parts, length, Fold::identity(-0.0F));
    return total[0];
}

/* Of a part, for those of its totals that are not finite. */
struct shrunken_totals {
#define MEMBER(term, ...) fold##term::value total##term[TOTALS];
    GUARDS(MEMBER)
#undef MEMBER
};

/* They follow the totals of all parts. */
__device__ __forceinline__ shrunken_totals *shrunken_slots(const reduce_arguments &a,
                                                           const place &me) {
    return (shrunken_totals *)((row_totals *)a.partials + (u64)gridDim.x * a.teams) +
           first_slot(a, me);
}

/* In a part's totals, or its shrunken ones. */
template <class Fold, int GROUP, class Totals>
__device__ __forceinline__ typename Fold::plain *total_in(Totals *slot, total_place at) {
    typename Fold::plain *totals = nullptr;
#define TAKE(term, pass, group, number) \
    if constexpr (group == GROUP)       \
        totals = number == 0 || number == at.sum ? slot->total##term : totals;
    GUARDS(TAKE)
#undef TAKE
    return totals + at.column;
}

/* After a pass, whose totals cover the team's part of its rows. */
template <class Fold, int PASS, int GROUP>
__device__ __forceinline__ void pass_rescue(const task_arguments &t, const reduce_arguments &a,
                                            const place &me, row_state (&rows)[ROWS],
                                            waiting_room &room) {
    totals_rescue<Fold, GROUP, ROWS>(rows, [&](total_place at) {
        const row_state row = chosen(rows, at.row);
        const index_t lanes = (index_t)a.run / me.width;
        const index_t each = lanes > 1 ? (index_t)1 << (64 - __clzll(lanes - 1)) : 1;
        const auto total = stretches_total<Fold>(a, me, each, room, [&](index_t n) {
            const index_t lane = (index_t)me.part * a.team * each + n;
            return lane < (index_t)a.folded ? lane_again<Fold, PASS, GROUP>(t, row, lane, at)
                                            : Fold::identity(-0.0F);
        });
        if (PARTS && a.parts > 1 && me.member == 0)
            *total_in<Fold, GROUP>(shrunken_slots(a, me) + (u64)me.part * a.teams, at) =
                total.pair.im;
        return total.pair.re;
    });
}

/* After `count` parts have been joined, whose slots lie `apart` from `first` on. */
template <class Fold, int GROUP>
__device__ __forceinline__ void parts_rescue(const reduce_arguments &a, const place &me,
                                             row_state (&rows)[ROWS], u64 first, u64 apart,
                                             u32 count, waiting_room &room) {
    row_totals *slots = (row_totals *)a.partials + first_slot(a, me) + first;
    shrunken_totals *shrunken = shrunken_slots(a, me) + first;
    totals_rescue<Fold, GROUP, 1>(rows, [&](total_place at) {
        const auto total = stretches_total<Fold>(a, me, GATHERED, room, [&](u32 n) {
            typename Fold::value x =
                n < count ? fresh_read(total_in<Fold, GROUP>(slots + n * apart, at)) : -0.0F;
            if (!is_finite(x.pair.re))
                x.pair.im = fresh_read(total_in<Fold, GROUP>(shrunken + n * apart, at));
            return x;
        });
        if (me.member == 0)
            *total_in<Fold, GROUP>(shrunken, at) = total.pair.im;
        return total.pair.re;
    });
}
