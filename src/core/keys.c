#include "core/keys.h"

#include "core/device.h"

static const uint64_t infinities[DTYPE_COUNT] = {
    [CV_FLOAT16] = 0x7c00,
    [CV_BFLOAT16] = 0x7f80,
    [CV_FLOAT32] = 0x7f800000,
    [CV_FLOAT64] = 0x7ff0000000000000,
};

key_rule key_rule_of(const key_rows *rows) {
    const uint64_t sign = UINT64_C(1) << (8 * dtype_size(rows->dtype) - 1);
    const uint64_t flip = dtype_kind(rows->dtype) == CV_KIND_SIGNED ? sign : 0;
    return (key_rule){infinities[rows->dtype], rows->descending ? flip ^ (2 * sign - 1) : flip};
}

bool sort_plan(sort_pass passes[8], const sorting *work, device *where) {
    const int64_t size = dtype_size(work->rows.dtype), total = work->rows.count * work->rows.length;
    const int64_t position_size = sort_position_size(work->rows.length);
    /* Pair 0 is written by the last pass and every second one before it, so it can lie in the
     * results: 64-bit positions even have room for narrow positions and values together. */
    void *values[2] = {work->values}, *positions[2] = {work->positions};
    if (work->narrow) {
        /* The first quarter is left to the rows, which may lie there. */
        values[1] = (char *)work->positions + 2 * total;
        positions[1] = (char *)work->positions + 4 * total;
        positions[0] = work->narrow;
    } else if (size > 1) {
        values[1] = device_scratch(where, total * size);
        positions[1] = work->positions ? device_scratch(where, total * position_size) : NULL;
    }
    if (size > 2 && !work->values)
        values[0] = size + position_size <= 8 ? (char *)work->positions + total * position_size
                                              : device_scratch(where, total * size);
    for (int pass = 0; pass < size; pass++) {
        const int to = (int)(size - 1 - pass) % 2;
        passes[pass] = (sort_pass){.from_values = pass ? values[1 - to] : work->rows.data,
                                   .from_positions = pass ? positions[1 - to] : NULL,
                                   .to_values = pass == size - 1 ? work->values : values[to],
                                   .to_positions = positions[to]};
    }
    if (!work->narrow) {
        passes[size - 1].kept = work->kept ? work->kept : total;
        passes[size - 1].stride = work->kept ? work->stride : 1;
    }
    return !call_failed();
}
