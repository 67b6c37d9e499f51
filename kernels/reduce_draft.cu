/* The draft of reduce.cu, for a row that is not held. Each thread of a team takes a run of the row,
 * an element at a time. One loop serves all the passes, so the code that joins stands once.
 * Values are declared as far in as they can be, since each that a loop carries adds to the compile
 * time.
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

#define OF_ROW(action, operand, type, pattern, twin, passes, ...) \
    if (passes & ROW_PASS)                                        \
    action(operand, type, pattern, twin, passes, __VA_ARGS__)
#define READ_OF_ROW(...) OF_ROW(READ, __VA_ARGS__)
#define COUNT_OF_ROW(...) OF_ROW(COUNT, __VA_ARGS__)
#define WRITE_OF_ROW(...) OF_ROW(WRITE, __VA_ARGS__)

/* What is wanted in every pass, or in none, takes no branch. */
#define IN_PASS(action, operand, type, pattern, twin, passes, ...)                               \
    if (passes % ROW_PASS == (1 << PASS_COUNT) - 1 || (passes % ROW_PASS && passes >> PASS & 1)) \
    action(operand, type, pattern, twin, passes, __VA_ARGS__)
#define READ_IN_PASS(...) IN_PASS(READ, __VA_ARGS__)
#define COUNT_IN_PASS(...) IN_PASS(COUNT, __VA_ARGS__)
#define WRITE_IN_PASS(...) IN_PASS(WRITE, __VA_ARGS__)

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
struct inputs { LOADS(LOAD_MEMBER) COUNTERS(COUNTER_MEMBER) };
struct results { RESULTS(RESULT_MEMBER) };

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
    inputs in = {};
    struct { FOLDS(TOTAL_MEMBER) ROW_VALUES(VALUE_MEMBER) } w = {};
    SCALARS
    if (exists) { LOADS(READ_OF_ROW) COUNTERS(COUNT_OF_ROW) }
#if PASS_COUNT == 1
    {
        enum { PASS };
#else
#pragma unroll 1
    for (int PASS = 0; PASS < PASS_COUNT; PASS++) {
#endif
        if (exists) { results r; ROW_PROGRAM }
        /* The totals of earlier steps wait as the digits of a binary counter do. */
        totals own, waiting[31];
        u32 step = 0;
#pragma unroll 1
        do {
            const u32 place = (part * team + member) * a.run + step;
            u32 lane = home + place / RUN_LANES * (ACROSS ? a.kept : 1);
            AXES(LOCATE, lane, ACROSS ? row % LANES : place % LANES)
            FOLDS(START)
            if (exists & (place / RUN_LANES < a.folded) & !(false AXES(PAST_END, ))) {
                inputs in = {};
                results r = {};
                struct { FOLDS(PART_MEMBER) } v = {};
                LOADS(READ_IN_PASS) COUNTERS(COUNT_IN_PASS) LANE_PROGRAM STORES(WRITE_IN_PASS) FOLDS(TAKE)
            }
            totals *level = waiting;
#pragma unroll 1
            for (u32 digits = step; digits & 1; digits >>= 1) {
                const totals other = *level++;
                FOLDS(JOIN)
            }
            *level = own;
        } while (++step < a.run);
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
    enum { PASS = PASS_COUNT };
    if (exists & !member) { results r; ROW_PROGRAM STORES(WRITE_OF_ROW) }
}
