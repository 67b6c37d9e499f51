/* Adding a guarded sum again in reduce.cu, where its total is not finite. This seldom runs, so it
 * is written to take few registers and little code: a thread walks a stretch of its own. */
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
#define TEST(term, pass)                                                        \
    _Pragma("unroll") for (int n = 0; pass == PASS && n < ROWS * TOTALS; n++) { \
        guards = true;                                                          \
        fails |= !is_finite(rows[n / TOTALS].total##term[n % TOTALS]);          \
    }
    GUARDS(TEST)
#undef TEST
    return guards && __builtin_expect(any_neighbour(fails), 0);
}

/* Replaces each of the totals that is not finite with again(its number). */
template <class Value, int COUNT, class Again>
__device__ __forceinline__ void totals_rescue(Value (&totals)[COUNT], Again again) {
#pragma unroll 1
    for (int which = 0; which < COUNT; which++) {
        if (!any_neighbour(!is_finite(chosen(totals, which))))
            continue;
        const Value total = again(which);
#pragma unroll
        for (int n = 0; n < COUNT; n++)
            totals[n] = n == which ? total : totals[n];
    }
}

/* As team_totals(), of each thread's stretch. */
template <class Fold, int NUMBER, class Term>
__device__ __forceinline__ typename Fold::value stretches_total(const reduce_arguments &a,
                                                                const place &me, index_t each,
                                                                waiting_room &room, Term term) {
    typename Fold::value own[1] = {stretch_total<Fold>(
        each, room, [&](index_t step) { return term(me.member * each + step); })};
    team_totals<Fold, NUMBER>(own, a, me, false, Fold::identity(-0.0F));
    return own[0];
}

template <int LAST, int PASS = 0>
__device__ __forceinline__ void lane_compute_again(const task_arguments &t, const row_state &w,
                                                   const lane_inputs &in, lane_values &v) {
    lane_results unused;
    lane_compute<PASS>(t, w, in, v, unused);
    if constexpr (PASS < LAST)
        lane_compute_again<LAST, PASS + 1>(t, w, in, v);
}

/* What a lane adds to the row's total number `which`, from memory. That is as it was, since a task
 * that writes over an input does so after its last fold. */
template <class Fold, int PASS, class Parts>
__device__ __forceinline__ typename Fold::value
lane_again(const task_arguments &t, const row_state &row, index_t lane, int which, Parts parts_of) {
    position p = row.home;
    locate<FOLDED_FIRST, FOLDED_END>(t, p, lane);
    const int length = lane_length(t, p);
    lane_inputs in;
    lane_values values;
    task_load<WHOLE_LANES, (2U << PASS) - 1>(t, in, p, length);
    lane_compute_again<PASS>(t, row, in, values);
    if constexpr (ACROSS) {
        return chosen(parts_of(values), which);
    } else {
        typename Fold::value parts[LANES], total[TOTALS];
#pragma unroll
        for (int k = 0; k < LANES; k++)
            parts[k] = parts_of(values)[k];
        lane_totals<Fold>(total, parts, length, Fold::identity(-0.0F));
        return total[0];
    }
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

/* After a pass, whose totals cover the team's part of its rows. */
template <int PASS>
__device__ __forceinline__ void pass_rescue(const task_arguments &t, const reduce_arguments &a,
                                            const place &me, row_state (&rows)[ROWS],
                                            waiting_room &room) {
#define RESCUE(term, pass)                                                                        \
    if constexpr (pass == PASS) {                                                                 \
        typedef fold##term::unbounded Fold;                                                       \
        fold##term::value totals[ROWS * TOTALS];                                                  \
        _Pragma("unroll") for (int n = 0; n < ROWS * TOTALS; n++) totals[n] =                     \
            rows[n / TOTALS].total##term[n % TOTALS];                                             \
        totals_rescue(totals, [&](int which) {                                                    \
            const row_state row = chosen(rows, which / TOTALS);                                   \
            const index_t lanes = (index_t)a.run / me.width;                                      \
            const index_t each = lanes > 1 ? (index_t)1 << (64 - __clzll(lanes - 1)) : 1;         \
            const Fold::value total =                                                             \
                stretches_total<Fold, term>(a, me, each, room, [&](index_t n) {                   \
                    const index_t lane = (index_t)me.part * a.team * each + n;                    \
                    if (lane >= (index_t)a.folded)                                                \
                        return Fold::identity(-0.0F);                                             \
                    return lane_again<Fold, PASS>(                                                \
                        t, row, lane, which,                                                      \
                        [](lane_values & v) -> auto & { return v.part##term; });                  \
                });                                                                               \
            if (PARTS && a.parts > 1 && me.member == 0)                                           \
                shrunken_slots(a, me)[(u64)me.part * a.teams].total##term[which] = total.pair.im; \
            return total.pair.re;                                                                 \
        });                                                                                       \
        _Pragma("unroll") for (int n = 0; n < ROWS * TOTALS; n++) rows[n / TOTALS]                \
            .total##term[n % TOTALS] = totals[n];                                                 \
    }
    GUARDS(RESCUE)
#undef RESCUE
}

/* After `count` parts have been joined, whose slots lie `apart` from `first` on. */
__device__ __forceinline__ void parts_rescue(const reduce_arguments &a, const place &me,
                                             row_totals &own, u64 first, u64 apart, u32 count,
                                             waiting_room &room) {
#define RESCUE(term, ...)                                                                         \
    totals_rescue(own.total##term, [&](int which) {                                               \
        typedef fold##term::unbounded Fold;                                                       \
        const row_totals *slots = (row_totals *)a.partials + first_slot(a, me) + first;           \
        shrunken_totals *shrunken = shrunken_slots(a, me) + first;                                \
        const Fold::value total = stretches_total<Fold, term>(a, me, GATHERED, room, [&](u32 n) { \
            Fold::value x = n < count ? fresh_read(&slots[n * apart].total##term[which]) : -0.0F; \
            if (!is_finite(x.pair.re))                                                            \
                x.pair.im = fresh_read(&shrunken[n * apart].total##term[which]);                  \
            return x;                                                                             \
        });                                                                                       \
        if (me.member == 0)                                                                       \
            shrunken->total##term[which] = total.pair.im;                                         \
        return total.pair.re;                                                                     \
    });
    GUARDS(RESCUE)
#undef RESCUE
}
