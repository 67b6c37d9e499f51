/* The draft of reduce.cu, for a row that is not held. Each thread of a team takes a run of the row,
 * an element at a time. One loop serves all the passes, so the code that joins stands once.
 *
 * Settings: ACROSS, and DRAFT_PARTS: whether teams may share a row. */
#include "draft.cuh"
#include "joins.cuh"

enum { DRAFT_THREADS = 128 };

struct draft_arguments {
    u32 kept, folded; /* in lanes */
    u32 run, parts;   /* a run is a power of two; the parts are the teams that share a row */
    u32 team_bits, block_bits; /* a team has 2^team_bits threads, and a part 2^block_bits blocks */
    void *partials;            /* for each part of each row, as are the tickets */
    u32 *tickets;
};

#define TOTAL_MEMBER(term, ...) fold##term::value total##term[1];
#define PART_MEMBER(term, ...) fold##term::value part##term[1];
#define VALUE_MEMBER(Value, term) Value v##term[1];

#define IN_PASS(action, operand, type, pattern, twin, passes, ...) \
    if (passes & wanted)                                           \
    action(operand, type, pattern, twin, passes, __VA_ARGS__)
#define READ_WANTED(...) IN_PASS(READ, __VA_ARGS__)
#define COUNT_WANTED(...) IN_PASS(COUNT, __VA_ARGS__)
#define WRITE_WANTED(...) IN_PASS(WRITE, __VA_ARGS__)

#define START(term, pass, given, ...) own.total##term[0] = IDENTITY(term, given);
#define TAKE(term, pass, ...) \
    if (pass == PASS)         \
        own.total##term[0] = v.part##term[0];
#define JOIN(term, ...) \
    own.total##term[0] = fold##term::join(own.total##term[0], other.total##term[0]);
#define KEEP(term, pass, ...) \
    if (pass == PASS)         \
        w.total##term[0] = own.total##term[0];

/* The programs then choose their pass at run time. */
#define constexpr

/* clang-format off */
struct totals { FOLDS(TOTAL_MEMBER) };

extern "C" __global__ void reduce(const task_arguments t, const draft_arguments a) {
    __shared__ totals shared[DRAFT_THREADS];
    await_earlier_work();
    enum { k, j = 0, ROW_LANES = ACROSS ? LANES : 1, RUN_LANES = ACROSS ? 1 : LANES };
    const u32 part = blockIdx.x >> a.block_bits, block = blockIdx.x - (part << a.block_bits);
    const u32 team = 1 << a.team_bits, member = threadIdx.x & (team - 1);
    const u32 row = block * (DRAFT_THREADS >> a.team_bits) + (threadIdx.x >> a.team_bits);
    const u32 home = row / ROW_LANES * (ACROSS ? 1 : a.folded);
    u32 lane = home;
    AXES(LOCATE, lane, row % ROW_LANES)
    const bool exists = !(row / ROW_LANES >= a.kept AXES(PAST_END, ));
    struct { LOADS(LOAD_MEMBER) COUNTERS(COUNTER_MEMBER) } in;
    struct { RESULTS(RESULT_MEMBER) } r;
    struct { FOLDS(TOTAL_MEMBER) ROW_VALUES(VALUE_MEMBER) } w;
    enum { wanted = ROW_PASS };
    SCALARS
    if (exists) { LOADS(READ_WANTED) COUNTERS(COUNT_WANTED) }
#pragma unroll 1
    for (int PASS = 0;; PASS++) {
        if (exists) { ROW_PROGRAM }
        if (PASS == PASS_COUNT)
            break;
        /* The totals of earlier steps wait as the digits of a binary counter do. */
        totals own, waiting[31];
#pragma unroll 1
        for (u32 step = 0; step < a.run; step++) {
            const u32 place = (part * team + member) * a.run + step, wanted = 1 << PASS;
            u32 lane = home + place / RUN_LANES * (ACROSS ? a.kept : 1), level = 0;
            AXES(LOCATE, lane, ACROSS ? row % LANES : place % LANES)
            FOLDS(START)
            if (exists && !(place / RUN_LANES >= a.folded AXES(PAST_END, ))) {
                struct { FOLDS(PART_MEMBER) } v;
                LOADS(READ_WANTED) COUNTERS(COUNT_WANTED) LANE_PROGRAM STORES(WRITE_WANTED) FOLDS(TAKE)
            }
#pragma unroll 1
            for (; step >> level & 1; level++) {
                const totals other = waiting[level];
                FOLDS(JOIN)
            }
            waiting[level] = own;
        }
#pragma unroll 1
        for (u32 apart = 1; apart < team; apart *= 2) {
            shared[threadIdx.x] = own;
            __syncthreads();
            const totals other = shared[threadIdx.x ^ apart];
            __syncthreads();
            FOLDS(JOIN)
        }
#if DRAFT_PARTS
        /* Of two neighbouring groups of parts, the later to finish goes on with both. */
        totals *slots = (totals *)a.partials + row * a.parts;
#pragma unroll 1
        for (u32 apart = 1; apart < a.parts; apart *= 2) {
            const u32 first = part & -apart;
            if (member || !exists)
                return;
            if ((first ^ apart) >= a.parts)
                continue;
            slots[first] = own;
            __threadfence();
            if (!atomicInc(a.tickets + row * a.parts + (first | apart), 1))
                return;
            __threadfence();
            const totals other = slots[first ^ apart];
            FOLDS(JOIN)
        }
#endif
        FOLDS(KEEP)
    }
    if (exists && !member) { STORES(WRITE_WANTED) }
}
