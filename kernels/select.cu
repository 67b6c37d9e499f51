/* Radix selection: each digit of the wanted key, from the top, narrows a row's candidates, and
 * nothing is moved. A block takes a whole row in select_rows. Few long rows are cut into spans,
 * with a launch of select_count for each digit and then select_finish.
 *
 * Settings: DIGIT_BITS, and WHOLE_ROWS. */
#include "keys.cuh"

#if WHOLE_ROWS
typedef u32 count_t;
#else
typedef u64 count_t;
#endif

constexpr int BINS = 1 << DIGIT_BITS, BINS_EACH = BINS / THREADS;
constexpr int PASSES = (KEY_WIDTH + DIGIT_BITS - 1) / DIGIT_BITS;

enum rank_rule { RANK_GIVEN, RANK_NAN_WINS, RANK_WITHOUT_NAN };

/* The element sought has the rank `rank` among the `count` keys with key & mask == prefix. */
struct candidates {
    key_bits mask, prefix;
    count_t rank, count;
};

/* One for each row and pass, zeroed. The bin after the last counts NaN, in the first pass. */
struct pass_record {
    union {
        candidates left;
        u64 room[4];
    };
    u64 bins[BINS + 1];
};

struct select_arguments {
    key_rows rows;
    element *values;
    i64 *positions, origin, rank;
    pass_record *records;
    u32 *span_bins; /* of the last pass, by row, span and digit */
    i64 spans, span_length;
    int rule, pass;
};

__device__ __forceinline__ count_t rank_beside(count_t nans, const select_arguments &a) {
    const count_t numbers = (count_t)a.rows.length - nans;
    if (a.rule == RANK_GIVEN || nans == 0)
        return (count_t)a.rank;
    return a.rule == RANK_NAN_WINS || numbers == 0 ? numbers : (numbers - 1) / 2;
}

/* The last digit may overlap the one before it. */
__device__ __forceinline__ int shift_of(int pass) {
    return max(KEY_WIDTH - (pass + 1) * DIGIT_BITS, 0);
}

struct found_part {
    u32 index;
    count_t rank, count;
};

/* Among consecutive parts, `each` to a thread, the one that holds `rank`, and the rank within it.
 */
template <class Size>
__device__ __forceinline__ found_part find_part(count_t rank, u32 each, Size size_of) {
    __shared__ found_part found;
    count_t own = 0;
    for (u32 k = 0; k < each; k++)
        own += size_of(threadIdx.x * each + k);
    const count_t before = sum_before(own);
    if (before <= rank && rank < before + own) {
        rank -= before;
        u32 index = threadIdx.x * each;
        for (; rank >= size_of(index); index++)
            rank -= size_of(index);
        found = {index, rank, size_of(index)};
    }
    __syncthreads();
    return found;
}

template <class Bin>
__device__ __forceinline__ void choose_digit(candidates &left, const Bin *bins, int pass,
                                             const select_arguments &a) {
    if (pass == 0)
        left = {0, 0, rank_beside((count_t)bins[BINS], a), 0};
    const found_part digit =
        find_part(left.rank, BINS_EACH, [=](u32 bin) { return (count_t)bins[bin]; });
    left = {left.mask | (key_bits)(BINS - 1) << shift_of(pass),
            left.prefix | (key_bits)digit.index << shift_of(pass), digit.rank, digit.count};
}

/* Gives BINS + 1 counts in shared memory. Two calls need a barrier between them. */
__device__ __forceinline__ const u32 *count_digits(const candidates &left, int pass,
                                                   const key_rows &rows, const element *first,
                                                   u32 length) {
    alignas(16) __shared__ u32 bins[BINS + 1];
    for (int bin = threadIdx.x; bin <= BINS; bin += THREADS)
        bins[bin] = 0;
    __syncthreads();
    const int shift = shift_of(pass);
    if (pass == 0) {
        u32 nans = 0;
        each_key(rows, first, length, threadIdx.x, THREADS, [&](key_bits key) {
            atomicAdd(&bins[key >> shift_of(0)], 1U);
            nans += key == LAST_KEY;
        });
        if (nans > 0)
            atomicAdd(&bins[BINS], nans);
    } else {
        each_key(rows, first, length, threadIdx.x, THREADS, [&](key_bits key) {
            if ((key & left.mask) == left.prefix)
                atomicAdd(&bins[(u32)(key >> shift) % BINS], 1U);
        });
    }
    __syncthreads();
    return bins;
}

/* Stores candidate number left.rank, in the order of positions, of a stretch of the row. */
__device__ __forceinline__ void store_candidate(candidates left, const select_arguments &a, i64 row,
                                                i64 start, u32 length) {
    const element *data = a.rows.data + row * a.rows.length;
    while (length > 1) {
        const u32 piece = (length + THREADS - 1) / THREADS, own = min(threadIdx.x * piece, length);
        count_t count = 0;
        each_key(a.rows, data + start + own, min(piece, length - own), 0, 1,
                 [&](key_bits key) { count += (key & left.mask) == left.prefix; });
        const found_part part = find_part(left.rank, 1, [=](u32) { return count; });
        left.rank = part.rank;
        start += part.index * piece;
        length = min(piece, length - part.index * piece);
    }
    if (threadIdx.x == 0) {
        a.values[row] = data[start];
        a.positions[row] = a.origin + start;
    }
}

#if WHOLE_ROWS

extern "C" __global__ void __launch_bounds__(THREADS) select_short(const select_arguments a) {
    short_place place;
    if (short_place_of(place, a.rows) && place.rank == rank_beside(place.nans, a)) {
        a.values[place.row] = place.bits;
        a.positions[place.row] = a.origin + place.position;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) select_rows(const select_arguments a) {
    const element *data = a.rows.data + blockIdx.x * a.rows.length;
    const u32 length = (u32)a.rows.length;
    candidates left = {};
#pragma unroll 1
    for (int pass = 0; pass < PASSES && left.count != 1; pass++)
        choose_digit(left, count_digits(left, pass, a.rows, data, length), pass, a);
    store_candidate(left, a, blockIdx.x, 0, length);
}

#else

__device__ __forceinline__ candidates after_pass(const select_arguments &a, i64 row, int pass) {
    const pass_record &record = a.records[row * PASSES + pass];
    candidates left = record.left;
    choose_digit(left, record.bins, pass, a);
    return left;
}

__device__ __forceinline__ u32 length_of_span(const select_arguments &a, i64 span) {
    return (u32)min(a.span_length, a.rows.length - span * a.span_length);
}

extern "C" __global__ void __launch_bounds__(THREADS) select_count(const select_arguments a) {
    const i64 row = blockIdx.x / (u32)a.spans, span = blockIdx.x % (u32)a.spans;
    const candidates left = a.pass > 0 ? after_pass(a, row, a.pass - 1) : candidates{};
    const element *first = a.rows.data + row * a.rows.length + span * a.span_length;
    const u32 *bins = count_digits(left, a.pass, a.rows, first, length_of_span(a, span));
    pass_record &record = a.records[row * PASSES + a.pass];
    if (span == 0 && threadIdx.x == 0)
        record.left = left;
    for (int bin = threadIdx.x; bin <= BINS; bin += THREADS) {
        if (bins[bin] > 0)
            atomicAdd(&record.bins[bin], (u64)bins[bin]);
        if (a.pass == PASSES - 1 && bin < BINS)
            a.span_bins[(i64)blockIdx.x * BINS + bin] = bins[bin];
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) select_finish(const select_arguments a) {
    candidates left = after_pass(a, blockIdx.x, PASSES - 1);
    const u32 *ties = a.span_bins + blockIdx.x * a.spans * BINS + left.prefix % BINS;
    const found_part span =
        find_part(left.rank, (u32)(a.spans + THREADS - 1) / THREADS,
                  [&](u32 index) { return (count_t)(index < a.spans ? ties[index * BINS] : 0); });
    left.rank = span.rank;
    store_candidate(left, a, blockIdx.x, span.index * a.span_length, length_of_span(a, span.index));
}

#endif
