/* softmax, log_softmax and logsumexp along the innermost axis. A row that fits its group's
 * registers is read once. A longer one keeps a running peak and sum, and is read again to be
 * stored.
 *
 * Settings: FORM, and LONG_ROWS. */
#include "rows.cuh"

enum normal_form { SOFTMAX, LOG_SOFTMAX, LOGSUMEXP };

typedef result0_t real;

/* Every member gets the same bits, since `fold` commutes. */
template <class Fold>
__device__ __forceinline__ real group_fold(real value, const row_place &place, real *partials,
                                           Fold fold) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const real other = __shfl_xor_sync(EVERY_THREAD, value, distance);
        value = distance < place.group ? fold(value, other) : value;
    }
    if (place.group <= 32)
        return value;
    const int warps = place.group / 32, warp = threadIdx.x / 32;
    if (threadIdx.x % 32 == 0)
        partials[warp] = value;
    __syncthreads();
    value = partials[(warp & -warps) + (threadIdx.x & (warps - 1))];
#pragma unroll
    for (int distance = 1; distance < WARPS; distance *= 2) {
        const real other = __shfl_xor_sync(EVERY_THREAD, value, distance);
        value = distance < warps ? fold(value, other) : value;
    }
    return value;
}

__device__ __forceinline__ real minus_infinity() { return from_bits_f32(0xff800000); }

/* What lies past the row's end becomes -inf, which adds nothing. */
__device__ __forceinline__ void tile_mask(lane_results (&items)[ITEMS], const task_arguments &t,
                                          const row_place &place, index_t tile) {
    position p;
    if (item_locate(p, t, place, tile, ITEMS - 1) == LANES)
        return;
#pragma unroll
    for (int n = 0; n < ITEMS; n++) {
        const int length = item_locate(p, t, place, tile, n);
#pragma unroll
        for (int k = 0; k < LANES; k++)
            items[n].first[k] = k < length ? items[n].first[k] : minus_infinity();
    }
}

/* The sum of exp(x - shift), where the shift is the peak if that is finite. A NaN shows in the sum.
 */
struct exponentials {
    real peak, shift, sum;
};

__device__ __forceinline__ void exponentials_add(exponentials &so_far,
                                                 const lane_results (&items)[ITEMS],
                                                 const row_place &place, real *partials) {
    real peak = so_far.peak, sum = 0;
#pragma unroll
    for (int n = 0; n < ITEMS * LANES; n++)
        peak = fmax(peak, items[n / LANES].first[n % LANES]);
    peak = group_fold(peak, place, partials, [](real a, real b) { return fmax(a, b); });
    const real shift = RESULT0(isinf)(peak) ? 0 : peak;
#pragma unroll
    for (int n = 0; n < ITEMS * LANES; n++)
        sum += RESULT0(exp)(items[n / LANES].first[n % LANES] - shift);
    if (LONG_ROWS)
        sum += so_far.sum * RESULT0(exp)(so_far.peak - shift);
    so_far = {peak, shift, sum};
}

extern "C" __global__ void __launch_bounds__(THREADS)
    normalise(const task_arguments t, const row_layout layout) {
    await_earlier_work();
    /* Folds take turns with these, so that one barrier serves each. */
    __shared__ real peaks[2][WARPS], sums[WARPS];
    const row_place place = row_place_of(t, layout, blockIdx.x);
    const index_t tiles = LONG_ROWS ? (index_t)layout.tiles : 1;
    lane_results items[ITEMS];
    exponentials row = {minus_infinity(), 0, 0};
    for (index_t tile = 0; tile < tiles; tile++) {
        tile_load(items, t, place, tile);
        tile_mask(items, t, place, tile);
        exponentials_add(row, items, place, peaks[tile % 2]);
    }
    real sum = group_fold(row.sum, place, sums, [](real a, real b) { return a + b; });
    if (FORM == LOGSUMEXP) {
        items[0].first[0] = RESULT0(log)(sum) + row.shift;
        if (place.exists && place.member == 0)
            task_store<false>(t, items[0], place.start, 1);
        return;
    }
    sum += row.peak - row.peak; /* an infinite peak makes the whole row NaN */
    const real scale = FORM == SOFTMAX ? 1 / sum : RESULT0(log)(sum);
    /* Backwards, since the last tile is still in registers and those before it in the cache. */
    for (index_t tile = tiles; tile-- > 0;) {
        if (tile + 1 < tiles)
            tile_load(items, t, place, tile);
#pragma unroll
        for (int n = 0; n < ITEMS; n++) {
#pragma unroll
            for (int k = 0; k < LANES; k++) {
                const real shifted = items[n].first[k] - row.shift;
                items[n].first[k] =
                    FORM == SOFTMAX ? RESULT0(exp)(shifted) * scale : shifted - scale;
            }
            item_store(items[n], t, place, tile, n);
        }
    }
}
