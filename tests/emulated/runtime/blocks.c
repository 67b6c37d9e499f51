/* The threads of one block. A warp runs as far as it can before the next one starts, and a lane as
 * far as it can before the next lane. Both orders vary, so a missing barrier shows in the values.
 */
#include "emulator.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { WARP = 32 };

/* Sets of lanes. One that is in none of them runs, has exited, or does not exist. */
typedef struct warp {
    uint32_t ready, at_barrier, at_exchange;
} warp;

typedef struct exchange {
    emulated_exchange kind;
    uint32_t mask, source;
    uint64_t value, result;
} exchange;

static struct {
    const emulated_kernel *kernel;
    void **arguments;
    unsigned thread;     /* that runs */
    unsigned first_lane; /* of each warp to run */
    bool backwards;
    warp warps[MOST_THREADS / WARP];
    struct {
        const char *file; /* NULL until a thread arrives */
        int line, votes;
    } barrier;
    int votes; /* of the latest barrier */
    char fault[512];
} block;

static exchange exchanges[MOST_THREADS];
static uint3 indices[MOST_THREADS];
emulated_position emulated_here;

static unsigned lowest(uint32_t lanes) { return (unsigned)__builtin_ctz(lanes); }

void thread_fault(const char *format, ...) {
    const int length = snprintf(block.fault, sizeof block.fault, "thread %u ", block.thread);
    va_list values;
    va_start(values, format);
    vsnprintf(block.fault + length, sizeof block.fault - (size_t)length, format, values);
    va_end(values);
    fibre_leave(HOST_FIBRE);
}

/* The fibre of a ready lane of that warp, which then counts as running, or else the host's. */
static unsigned turn_take(unsigned index) {
    warp *own = &block.warps[index];
    if (!own->ready)
        return HOST_FIBRE;
    const uint32_t later = own->ready >> block.first_lane << block.first_lane;
    const uint32_t choice = later ? later : own->ready;
    const unsigned lane = block.backwards ? 31 - (unsigned)__builtin_clz(choice) : lowest(choice);
    own->ready &= ~(1U << lane);
    block.thread = index * WARP + lane;
    emulated_here.thread = indices[block.thread];
    accesses_count_anew();
    return block.thread;
}

static void thread_main(void) {
    block.kernel->run(block.arguments);
    fibre_leave(turn_take(block.thread / WARP));
}

int emulated_barrier(int vote, const char *file, int line) {
    if (block.barrier.file && (block.barrier.line != line || strcmp(block.barrier.file, file) != 0))
        thread_fault("waits at the barrier of %s:%d, and others at that of %s:%d", file, line,
                     block.barrier.file, block.barrier.line);
    block.barrier.file = file;
    block.barrier.line = line;
    block.barrier.votes += vote != 0;
    block.warps[block.thread / WARP].at_barrier |= 1U << block.thread % WARP;
    fibre_switch(turn_take(block.thread / WARP));
    return block.votes;
}

unsigned long long emulated_warp(emulated_exchange kind, unsigned mask, unsigned long long value,
                                 unsigned source) {
    const uint32_t lane = 1U << block.thread % WARP;
    if (!(mask & lane))
        thread_fault("is not in its own mask, %08x", mask);
    exchange *own = &exchanges[block.thread];
    *own = (exchange){kind, mask, source % WARP, value, 0};
    block.warps[block.thread / WARP].at_exchange |= lane;
    fibre_switch(turn_take(block.thread / WARP));
    return own->result;
}

static uint32_t lanes_with(const exchange *lanes, uint32_t members, uint64_t value) {
    uint32_t found = 0;
    for (; members; members &= members - 1)
        found |= (uint32_t)(lanes[lowest(members)].value == value) << lowest(members);
    return found;
}

/* A shuffle from a lane that takes no part is undefined, and harmless while nothing uses it. */
static void exchange_complete(exchange *lanes, uint32_t members) {
    const uint32_t ballot = members & ~lanes_with(lanes, members, 0);
    for (uint32_t left = members; left; left &= left - 1) {
        exchange *own = &lanes[lowest(left)];
        if (own->kind == EMULATED_SHUFFLE)
            own->result = members >> own->source & 1 ? lanes[own->source].value
                                                     : POISON * UINT64_C(0x0101010101010101);
        else
            own->result =
                own->kind == EMULATED_MATCH ? lanes_with(lanes, members, own->value) : ballot;
    }
}

/* With no lane ready, completes each exchange that all the living lanes of its mask have joined. */
static void exchanges_complete(unsigned index) {
    warp *own = &block.warps[index];
    exchange *lanes = &exchanges[index * WARP];
    const uint32_t living = own->at_barrier | own->at_exchange;
    for (uint32_t left = own->at_exchange; left;) {
        const exchange *first = &lanes[lowest(left)];
        uint32_t members = 0;
        for (uint32_t others = left; others; others &= others - 1) {
            const exchange *other = &lanes[lowest(others)];
            members |= (uint32_t)(other->mask == first->mask && other->kind == first->kind)
                       << lowest(others);
        }
        left &= ~members;
        if (members == (first->mask & living)) {
            exchange_complete(lanes, members);
            own->ready |= members;
            own->at_exchange &= ~members;
        }
    }
}

/* Until each lane has exited or is at the barrier. False after a fault. */
static bool warp_run(unsigned index) {
    const warp *own = &block.warps[index];
    while (own->ready) {
        fibre_switch(turn_take(index));
        if (block.fault[0])
            return false;
        exchanges_complete(index);
    }
    if (own->at_exchange) {
        const unsigned thread = index * WARP + lowest(own->at_exchange);
        snprintf(block.fault, sizeof block.fault,
                 "thread %u waits for ever for the lanes %08x, of which %08x are at a barrier",
                 thread, exchanges[thread].mask, exchanges[thread].mask & own->at_barrier);
    }
    return !own->at_exchange;
}

static void indices_set(dim3 extents) {
    static dim3 known;
    if (memcmp(&known, &extents, sizeof known) == 0)
        return;
    known = extents;
    for (unsigned i = 0; i < extents.x * extents.y * extents.z; i++)
        indices[i] = (uint3){i % extents.x, i / extents.x % extents.y, i / extents.x / extents.y};
}

uint64_t scrambling_step(uint64_t count) {
    for (uint64_t step = count / 8 * 5 + count % 8 * 5 / 8;; step++) {
        uint64_t divisor = count;
        for (uint64_t other = step; other;) {
            const uint64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
        if (divisor == 1)
            return step;
    }
}

const char *block_run(const emulated_kernel *kernel, void **arguments, uint64_t seed) {
    const dim3 extents = emulated_here.block_extents;
    const unsigned threads = extents.x * extents.y * extents.z, warps = (threads + WARP - 1) / WARP;
    if (!fibres_reserve(threads))
        return "there is no memory for its stacks";
    fibres_restart(threads, thread_main);
    indices_set(extents);
    memset(&block, 0, sizeof block);
    block.kernel = kernel;
    block.arguments = arguments;
    for (unsigned i = 0; i < threads; i++)
        block.warps[i / WARP].ready |= 1U << i % WARP;

    const uint64_t step = scrambling_step(warps);
    for (bool waiting = true; waiting;) {
        seed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
        block.backwards = seed >> 63;
        block.first_lane = seed >> 58 & 31;
        for (unsigned i = 0; i < warps; i++)
            if (!warp_run((unsigned)(((seed >> 32) + i * step) % warps)))
                return block.fault;
        /* Threads that have exited count as having arrived. */
        waiting = block.barrier.file != NULL;
        block.votes = block.barrier.votes;
        memset(&block.barrier, 0, sizeof block.barrier);
        for (unsigned i = 0; i < warps; i++)
            block.warps[i] = (warp){.ready = block.warps[i].at_barrier};
    }
    return NULL;
}
