/* A task that folds. A team of threads takes a row through the task's passes, or with ACROSS a lane
 * of neighbouring rows. Values are always paired as src/core/task.h says, so no setting and no
 * argument changes the bits.
 *
 * A team's runners each take a run of the row, a step at a time. A runner is a warp or part of one,
 * whose threads read side by side; or across, a single thread.
 *
 * Settings:
 *   THREADS   the most in a block
 *   BORDER    the first axis of the second group, which is folded; or with ACROSS, kept
 *   ITEMS     the lanes that a thread takes in a step
 *   ROWS      the rows that a team takes side by side
 *   HELD      whether one step covers the row, which then stays in registers between passes
 *   FILLED    whether that step covers no more than the row
 *   STAGED    whether stores go through shared memory, since they are not aligned
 *   FAR       the levels of steps_join() in local memory, or 1 for none
 *   PARTS     whether blocks may share a row, which needs a task of one pass
 *   GATHERED  the totals of parts that a thread joins at once
 *   CLUSTER   whether the blocks of a cluster hold a row between them
 *   LEAST_BLOCKS   that a multiprocessor must have the registers for, or 0
 *
 * For such a task "program.cuh" gives, in place of PROGRAM:
 *   PASS_COUNT
 *   FOLDS(X)                X(term, pass, identity, type...) for each fold
 *   GUARDS(X)               X(term, pass, group, number) for each of them that is a guarded sum.
 *                           A group is those of one pass and class, which it numbers from 0
 *   ROW_VALUES(X), LANE_VALUES(X)   X(class, term) for each value that is kept for later
 *   ROW_PROGRAM, LANE_PROGRAM       the statements before pass PASS, and those in it */
#include "rescue.cuh"

constexpr int NEAR = 4, LATER_SLOTS = THREADS > 256 ? 1 : 4;

/* Adds a step's items. An ordered fold then has the runner's total, and another the thread's. */
template <class Fold>
__device__ __forceinline__ void
step_add(typename Fold::value (&totals)[TOTALS], const typename Fold::value *items,
         typename Fold::value (&near)[NEAR][TOTALS], typename Fold::value (&far)[FAR][TOTALS],
         const place &me, u32 step, bool last, typename Fold::value identity) {
#pragma unroll
    for (int k = 0; k < TOTALS; k++) {
        if constexpr (Fold::ORDERED && !ACROSS && ITEMS > 1) {
            totals[k] = tile_total<Fold, ITEMS>(items, identity);
        } else {
            const typename Fold::value own = thread_total<Fold, ITEMS, TOTALS>(items + k);
            totals[k] = Fold::ORDERED ? warp_total<Fold>(own, 1, me.width)
                        : HELD        ? own
                                      : Fold::join(totals[k], own);
        }
    }
    if constexpr (Fold::ORDERED && !HELD)
        steps_join<Fold>(totals, near, far, step, last);
}

/* Of a runner's lanes, where rows start anywhere. They go through shared memory, so that
 * neighbouring threads write neighbouring elements, and so whole sectors. The row is the last axis,
 * and `first` is the runner's first lane. */
template <class Element>
__device__ __forceinline__ void staged_write(const lane_of<Element> &lane, const task_arguments &t,
                                             char *data, const task_operand &o,
                                             const row_state &row, const place &me, index_t first) {
    uint4 *slots = column_memory<uint4, 1>();
    const u32 own = threadIdx.x & (me.width - 1);
    const Element *staged = (const Element *)(slots + (threadIdx.x - own));
    __syncwarp();
    aligned_write((Element *)staged + own * LANES, lane);
    __syncwarp();
    position p = row.home;
    const index_t at = p.at[DIMS - 1] = first * LANES + own;
    const index_t end = row.exists ? (index_t)t.axes[DIMS - 1].extent : 0;
    Element *target = (Element *)data + offset_of<offset_t>(o, p, UNIT);
#pragma unroll
    for (int k = 0; k < LANES; k++)
        if (at + k * me.width < end)
            target[k * me.width] = staged[own + k * me.width];
}

/* `p` is the thread's lane, if that `exists`. */
template <int PASS>
__device__ __forceinline__ void lane_store(const task_arguments &t, const lane_results &r,
                                           const position &p, bool exists, const row_state &row,
                                           const place &me, index_t first) {
#define STAGE(output, type, pattern, twin, passes, member)                                      \
    if constexpr (passes >> PASS & 1) {                                                         \
        LANE_TO_STORE(lane, type, r.member)                                                     \
        staged_write(lane, t, t.operands[INPUT_COUNT + output].data, t.operands[twin], row, me, \
                     first);                                                                    \
    }
    if constexpr (STAGED) {
        STORES(STAGE)
    } else if (exists && row.exists) {
        task_store_lane<1U << PASS>(t, r, p);
    }
}

template <int PASS>
__device__ __forceinline__ void pass_run(const task_arguments &t, const reduce_arguments &a,
                                         const place &me, row_state (&rows)[ROWS],
                                         lane_values (&values)[SLOTS]) {
#define START(term, pass, given, ...)                                                           \
    fold##term::value near##term[NEAR][TOTALS], far##term[FAR][TOTALS];                         \
    fold##term::value items##term[SLOTS][TOTALS];                                               \
    _Pragma("unroll") for (int k = 0; pass == PASS && k < TOTALS; k++) rows[0].total##term[k] = \
        IDENTITY(term, given);
    FOLDS(START)
    const index_t stride = ITEMS * me.width;
    /* The shuffle hides that each pass has the same addresses, or the compiler would keep them all
     * in registers. */
    const bool is_crowded = HELD && !FILLED && (ITEMS > 4 || THREADS > 256);
    const index_t start =
        is_crowded && PASS > 0 ? __shfl_sync(0xffffffff, me.start, threadIdx.x % 32) : me.start;
    u32 step = 0;
#pragma unroll 1
    for (index_t first = start; HELD ? step == 0 : first < me.end; first += stride, step++) {
        /* A lane past the end reads the row's first, and counts for nothing. */
        position p[SLOTS];
        bool exists[ITEMS];
#pragma unroll
        for (int n = 0; n < SLOTS; n++) {
            const index_t lane = first + n % ITEMS * me.width + (ACROSS ? 0 : me.member % 32);
            exists[n % ITEMS] = FILLED || lane < me.end;
            p[n] = rows[n / ITEMS].home;
            locate<FOLDED_FIRST, FOLDED_END>(t, p[n], exists[n % ITEMS] ? lane : 0);
        }
        /* A held row leaves few registers for the loads of later passes. */
        constexpr int AT_ONCE = HELD && PASS > 0 && SLOTS % LATER_SLOTS == 0 ? LATER_SLOTS : SLOTS;
        lane_inputs in[AT_ONCE];
#pragma unroll
        for (int n = 0; n < SLOTS; n++) {
            if (n % AT_ONCE == 0)
                task_load_all<1U << PASS>(t, in, p + n);
            lane_results results;
            lane_compute<PASS>(t, rows[n / ITEMS], in[n % AT_ONCE], values[n], results);
            lane_store<PASS>(t, results, p[n], exists[n % ITEMS], rows[n / ITEMS], me,
                             first + n % ITEMS * me.width);
            const int length = exists[n % ITEMS] ? lane_length(t, p[n]) : 0;
#define LANE(term, pass, given, ...)                                          \
    if constexpr (pass == PASS)                                               \
        lane_totals<fold##term>(items##term[n], values[n].part##term, length, \
                                IDENTITY(term, given));
            FOLDS(LANE)
        }
#define STEP(term, pass, given, ...)                                                       \
    if constexpr (pass == PASS)                                                            \
        step_add<fold##term>(rows[i].total##term, &items##term[0][0] + i * ITEMS * TOTALS, \
                             near##term, far##term, me, step, first + stride >= me.end,    \
                             IDENTITY(term, given));
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            FOLDS(STEP)
        }
    }
#define FINISH(term, pass, given, ...)                                                 \
    if constexpr (pass == PASS)                                                        \
        team_totals<fold##term, term>(rows[i].total##term, a, me, fold##term::ORDERED, \
                                      IDENTITY(term, given));
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        FOLDS(FINISH)
    }
}

/* Each block leaves its totals in memory and takes a ticket. The last of a group of neighbouring
 * parts joins theirs, and goes on in the same way among the groups. Gives whether this block has
 * the totals of all. */
__device__ __forceinline__ bool parts_join(const task_arguments &t, const reduce_arguments &a,
                                           const place &me, row_state (&rows)[ROWS],
                                           waiting_room &room) {
    row_totals &own = rows[0];
    __shared__ bool is_last;
    row_totals *slots = (row_totals *)a.partials + first_slot(a, me);
    u32 *tickets = a.tickets + (u64)me.block * a.block_tickets;
    const u32 fan = a.team * GATHERED;
    u64 apart = a.teams;
#pragma unroll 1
    for (u32 part = me.part, parts = a.parts; parts > 1; apart *= fan) {
        if (me.member == 0) {
            slots[part * apart] = own;
            __threadfence();
        }
        part /= fan;
        const u32 count = min(fan, parts - part * fan);
        __syncthreads();
        if (threadIdx.x == 0)
            is_last = atomicInc(tickets + part, count - 1) == count - 1;
        __syncthreads();
        if (!is_last)
            return false;
        __threadfence();
        const u32 first = me.member * GATHERED;
#define GATHER(term, pass, given, ...)                                                \
    _Pragma("unroll") for (int k = 0; k < TOTALS; k++) {                              \
        fold##term::value all[GATHERED];                                              \
        _Pragma("unroll") for (int n = 0; n < GATHERED; n++) all[n] =                 \
            first + n < count                                                         \
                ? fresh_read(&slots[(part * fan + first + n) * apart].total##term[k]) \
                : IDENTITY(term, given);                                              \
        own.total##term[k] = thread_total<fold##term, GATHERED>(all);                 \
    }                                                                                 \
    team_totals<fold##term, term>(own.total##term, a, me, false, IDENTITY(term, given));
        FOLDS(GATHER)
#define RESCUE_PARTS(term, pass, group, number)                                                   \
    if constexpr (number == 0)                                                                    \
        parts_rescue<fold##term::unbounded, group>(a, me, rows, part * fan * apart, apart, count, \
                                                   room);
        if (any_failed<0>(rows)) {
            GUARDS(RESCUE_PARTS)
        }
        parts = (parts + fan - 1) / fan;
        tickets += parts;
    }
    return true;
}

/* Gives whether the block has its rows' totals. */
template <int PASS>
__device__ __forceinline__ bool passes_run(const task_arguments &t, const reduce_arguments &a,
                                           const place &me, row_state (&rows)[ROWS],
                                           lane_values (&values)[SLOTS], waiting_room &room) {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        row_compute<PASS>(t, rows[i]);
    if constexpr (PASS < PASS_COUNT) {
        pass_run<PASS>(t, a, me, rows, values);
#define RESCUE_PASS(term, pass, group, number) \
    if constexpr (pass == PASS && number == 0) \
        pass_rescue<fold##term::unbounded, PASS, group>(t, a, me, rows, room);
        if (any_failed<PASS>(rows)) {
            GUARDS(RESCUE_PASS)
        }
        if constexpr (PARTS)
            if (!parts_join(t, a, me, rows, room))
                return false;
        return passes_run<PASS + 1>(t, a, me, rows, values, room);
    }
    return true;
}

extern "C" __global__ void __launch_bounds__(THREADS, LEAST_BLOCKS)
    reduce(const task_arguments t, const reduce_arguments a) {
    await_earlier_work();
    const place me = place_find(a);
    row_state rows[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const index_t kept = ((index_t)me.block * ROWS + i) * a.teams + me.team_index;
        rows[i].exists = kept < (index_t)a.kept;
        rows[i].home = {};
        locate<KEPT_FIRST, KEPT_END>(t, rows[i].home, min(kept, (index_t)a.kept - 1));
        task_load<false, ROW_PASS>(t, rows[i].in, rows[i].home,
                                   ACROSS ? lane_length(t, rows[i].home) : 1);
    }
    lane_values values[SLOTS];
    waiting_room room;
    const bool has_totals = passes_run<0>(t, a, me, rows, values, room);
    /* No block may end while another reads its shared memory. */
    if constexpr (CLUSTER)
        cluster_sync(false);
    if (!has_totals || me.member != 0 || (CLUSTER && me.part != 0))
        return;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        if (rows[i].exists && ACROSS)
            task_store_lane<ROW_PASS>(t, rows[i].r, rows[i].home);
        else if (rows[i].exists)
            task_store<false, ROW_PASS>(t, rows[i].r, rows[i].home, 1);
    }
}
