/* The first few places of each row's stable sort, in one pass. A warp keeps the best that it has
 * met in a sorted list, spread over its threads, and most elements fail one comparison with the
 * last of them. A row's warps then join their lists, as do its spans, in a second launch.
 *
 * Settings: SLOTS, the entries of a list for each thread; and TEAM, the warps that share a span. */
#include "keys.cuh"

struct entry {
    key_bits key;
    u32 position;
};

struct leading_arguments {
    key_rows rows;
    i64 *positions, origin;
    entry *lists; /* `count` entries for each span, if a row has several */
    u32 count, spans, span_length;
};

constexpr u32 NOWHERE = 0xffffffff;

__device__ __forceinline__ bool precedes(entry a, entry b) {
    return a.key < b.key || (a.key == b.key && a.position < b.position);
}

__device__ __forceinline__ entry entry_from(entry own, u32 lane) {
    return {__shfl_sync(EVERY_THREAD, own.key, lane),
            __shfl_sync(EVERY_THREAD, own.position, lane)};
}

struct list {
    entry at[SLOTS]; /* slot s of a lane has rank 32 * s + lane */
    entry last;      /* that counts */
    u32 count;

    __device__ __forceinline__ explicit list(u32 wanted) : last{LAST_KEY, NOWHERE}, count(wanted) {
#pragma unroll
        for (int s = 0; s < SLOTS; s++)
            at[s] = last;
    }

    __device__ __forceinline__ void insert(entry added) {
        const u32 lane = threadIdx.x % 32;
#pragma unroll
        for (int s = SLOTS - 1; s >= 0; s--) {
            const entry before =
                entry_from(s > 0 && lane == 31 ? at[s - 1] : at[s], (lane + 31) % 32);
            if (precedes(added, at[s]))
                at[s] = (s > 0 || lane > 0) && precedes(added, before) ? before : added;
        }
        last = entry_from(at[SLOTS - 1], (count - 1) % 32);
    }

    /* Each thread offers some. The best go first, so at most `count` are taken. */
    template <int N> __device__ __forceinline__ void offer(const entry (&offered)[N]) {
        entry taken = {0, 0};
        for (bool is_first = true;; is_first = false) {
            entry best = last;
#pragma unroll
            for (int i = 0; i < N; i++)
                if (precedes(offered[i], best) && (is_first || precedes(taken, offered[i])))
                    best = offered[i];
            const u32 hopeful = __ballot_sync(EVERY_THREAD, precedes(best, last));
            if (!hopeful)
                return;
            taken = entry_from(best, __ffs(hopeful) - 1);
            if (hopeful & (hopeful - 1)) {
#pragma unroll
                for (int apart = 1; apart < 32; apart *= 2) {
                    const entry other = entry_from(best, threadIdx.x % 32 ^ apart);
                    best = precedes(other, best) ? other : best;
                }
                taken = best;
            }
            insert(taken);
        }
    }

    __device__ __forceinline__ void offer_all(const entry *others, u32 length) {
        for (u32 i = threadIdx.x % 32; i < length + threadIdx.x % 32; i += 32)
            offer({i < length ? others[i] : last});
    }

    __device__ __forceinline__ void write(entry *to) const {
#pragma unroll
        for (u32 s = 0, rank = threadIdx.x % 32; s < SLOTS; s++, rank += 32)
            if (rank < count)
                to[rank] = at[s];
    }

    __device__ __forceinline__ void write(i64 *to, i64 origin) const {
#pragma unroll
        for (u32 s = 0, rank = threadIdx.x % 32; s < SLOTS; s++, rank += 32)
            if (rank < count)
                to[rank] = origin + at[s].position;
    }
};

/* The warp's share of the elements from `start` up to `end`. */
__device__ __forceinline__ void span_scan(list &best, const key_rows &rows, const element *row,
                                          u32 start, u32 end, u32 member) {
    constexpr u32 EACH = 16 / sizeof(element), IN_FLIGHT = 4;
    struct alignas(16) pack {
        element at[EACH];
    };
    const u32 lane = threadIdx.x % 32;
    const u32 head = min((u32)(-(u64)(row + start) % 16 / sizeof(element)), end - start);
    const u32 packs = (end - start - head) / EACH, loose = end - start - packs * EACH;
    for (u32 first = member * 32 * IN_FLIGHT; first < packs; first += TEAM * 32 * IN_FLIGHT) {
        pack loaded[IN_FLIGHT];
#pragma unroll
        for (u32 n = 0; n < IN_FLIGHT; n++)
            loaded[n] = ((const pack *)(row + start + head))[min(first + 32 * n + lane, packs - 1)];
#pragma unroll
        for (u32 n = 0; n < IN_FLIGHT; n++) {
            const u32 own = first + 32 * n + lane;
            entry offered[EACH];
            key_bits least = LAST_KEY;
#pragma unroll
            for (u32 k = 0; k < EACH; k++) {
                offered[k] = {key_of(loaded[n].at[k], rows), start + head + own * EACH + k};
                least = min(least, offered[k].key);
            }
            /* Positions only rise, so an equal key wins only an empty place. */
            if (!__any_sync(EVERY_THREAD, least < best.last.key || best.last.position == NOWHERE))
                continue;
#pragma unroll
            for (u32 k = 0; k < EACH; k++)
                offered[k] = own < packs ? offered[k] : best.last;
            best.offer(offered);
        }
    }
    const u32 position = start + (lane < head ? lane : lane + packs * EACH);
    if (member == 0)
        best.offer({lane < loose ? entry{key_of(row[position], rows), position} : best.last});
}

extern "C" __global__ void __launch_bounds__(THREADS) leading_find(const leading_arguments a) {
    __shared__ entry lists[TEAM > 1 ? WARPS * 32 * SLOTS : 1];
    const u32 warp = threadIdx.x / 32, member = warp % TEAM;
    const i64 span = (i64)blockIdx.x * (WARPS / TEAM) + warp / TEAM, row = span / a.spans;
    if (row >= a.rows.count)
        return;
    const u32 start = (u32)(span - row * a.spans) * a.span_length;
    list best(a.count);
    span_scan(best, a.rows, a.rows.data + row * a.rows.length, start,
              start + min(a.span_length, (u32)a.rows.length - start), member);
    if (TEAM > 1) {
        best.write(lists + warp * a.count);
        __syncthreads();
        if (member > 0)
            return;
        best.offer_all(lists + a.count, (TEAM - 1) * a.count);
    }
    if (a.spans > 1)
        best.write(a.lists + span * a.count);
    else
        best.write(a.positions + row * a.count, a.origin);
}

/* A warp to a row. */
extern "C" __global__ void __launch_bounds__(THREADS) leading_join(const leading_arguments a) {
    const i64 row = (i64)blockIdx.x * WARPS + threadIdx.x / 32;
    if (row >= a.rows.count)
        return;
    list best(a.count);
    best.offer_all(a.lists + row * a.spans * a.count, a.spans * a.count);
    best.write(a.positions + row * a.count, a.origin);
}
