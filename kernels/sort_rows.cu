/* Sorting rows that fit in a block, with one read and one write. The results may replace the rows.
 */
#include "radix.cuh"

struct sort_arguments {
    key_rows rows;
    element *values;
    i64 *positions, origin;
};

__device__ __forceinline__ void result_store(const sort_arguments &a, i64 at, element bits,
                                             u32 position) {
    if (a.values)
        a.values[at] = bits;
    if (a.positions)
        a.positions[at] = a.origin + position;
}

extern "C" __global__ void __launch_bounds__(THREADS) sort_short(const sort_arguments a) {
    short_place place;
    if (short_place_of(place, a.rows))
        result_store(a, place.row * a.rows.length + place.rank, place.bits, place.position);
}

/* A tile takes as many whole rows as fit, at most DIGITS. They are sorted together, and a last pass
 * by the row's number parts them again. Empty slots have the last digit, and so stay last. */
extern "C" __global__ void __launch_bounds__(THREADS) sort_tiles(const sort_arguments a) {
    __shared__ element staged[TILE];
    __shared__ unsigned short staged_sources[TILE];
    const u32 length = (u32)a.rows.length, rows_each = TILE / length;
    const i64 first_row = (i64)blockIdx.x * rows_each, first = first_row * length;
    const u32 filled = (u32)min((i64)rows_each, a.rows.count - first_row) * length;
    element bits[ITEMS];
    u32 sources[ITEMS], slots[ITEMS];
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        sources[n] = slot_of(n);
        bits[n] = a.rows.data[first + min(sources[n], filled - 1)];
    }
    for (int shift = 0; shift < KEY_WIDTH + (filled > length); shift += 8) {
#pragma unroll
        for (int n = 0; n < ITEMS; n++)
            slots[n] = slot_of(n) >= filled ? DIGITS - 1
                       : shift < KEY_WIDTH  ? digit_of(key_of(bits[n], a.rows), shift)
                                            : sources[n] / length;
        digits_to_slots(slots);
#pragma unroll
        for (int n = 0; n < ITEMS; n++) {
            staged[slots[n]] = bits[n];
            staged_sources[slots[n]] = (unsigned short)sources[n];
        }
        __syncthreads();
#pragma unroll
        for (int n = 0; n < ITEMS; n++) {
            bits[n] = staged[slot_of(n)];
            sources[n] = staged_sources[slot_of(n)];
        }
    }
    for (u32 slot = threadIdx.x; slot < filled; slot += THREADS)
        result_store(a, first + slot, staged[slot], staged_sources[slot] % length);
}
