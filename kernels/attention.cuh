/* What the kernels of attention share. src/core/layers.h describes the work.
 *
 * Settings: BRAIN; PANELS, how many times 64 holds a row; CAUSAL; MASK, 0 for none, 1 for bools and
 * 2 for terms; and ALIGNED, whether all rows are whole pieces of 16 bytes. */
#pragma once
#include "tiles.cuh"

enum {
    QUERY,
    KEY,
    VALUE,
    MASKS,
    OUTPUT,
    OUTPUT_GRADIENT,
    QUERY_GRADIENT,
    KEY_GRADIENT,
    VALUE_GRADIENT,
    PARTS
};
enum { ROW_AXIS = 3, COLUMN_AXIS };
constexpr f32 LOG2_E = 1.44269504f;
#define INFINITE from_bits_f32(0x7f800000)

struct attention_arguments {
    struct {
        void *data;
        i64 strides[5];
    } parts[PARTS];
    f32 *logarithms, *deltas;
    u32 batch[3], queries, keys, width;
    f32 scale;
};

/* One head's rows. */
struct head {
    const attention_arguments &a;
    u32 number;

    __device__ __forceinline__ i64 start(int part) const {
        const i64 *strides = a.parts[part].strides;
        const u32 outer = number / a.batch[2];
        return outer / a.batch[1] * strides[0] + outer % a.batch[1] * strides[1] +
               number % a.batch[2] * strides[2];
    }
    __device__ __forceinline__ half_bits *rows(int part) const {
        return (half_bits *)a.parts[part].data + start(part);
    }
    __device__ __forceinline__ i64 step(int part) const { return a.parts[part].strides[ROW_AXIS]; }

    /* Scores times this are exponents to base 2. */
    __device__ __forceinline__ f32 rate() const { return MASK == 2 ? LOG2_E : a.scale * LOG2_E; }

    /* The score of a query and a key with that product. */
    __device__ __forceinline__ f32 score(f32 product, u32 query, u32 key, i64 mask_start) const {
        if (query >= a.queries || key >= a.keys || (CAUSAL && key > query))
            return -INFINITE;
        const i64 place =
            mask_start + query * step(MASKS) + key * a.parts[MASKS].strides[COLUMN_AXIS];
        if (MASK == 1)
            return __ldg((const unsigned char *)a.parts[MASKS].data + place) ? product : -INFINITE;
        return MASK == 2 ? fmaf(product, a.scale,
                                load_half(__ldg((const half_bits *)a.parts[MASKS].data + place)))
                         : product;
    }
};

/* The pair from an even column, with zeros past the row's end. */
__device__ __forceinline__ u32 pair_read(const half_bits *row, u32 column, u32 width) {
    if (ALIGNED)
        return column < width ? *(const u32 *)(row + column) : 0;
    return (column < width ? row[column] : 0) |
           (column + 1 < width ? (u32)row[column + 1] << 16 : 0);
}

__device__ __forceinline__ void pair_write(half_bits *row, u32 column, u32 width, u32 pair) {
    if (ALIGNED && column < width)
        *(u32 *)(row + column) = pair;
    if (!ALIGNED && column < width)
        row[column] = (half_bits)pair;
    if (!ALIGNED && column + 1 < width)
        row[column + 1] = (half_bits)(pair >> 16);
}
