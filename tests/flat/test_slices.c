#include "check.h"
#include "cudavec/flat.h"
#include "guarded.h"
#include <stdlib.h>
#include <string.h>

enum { START, SLICE_STRIDES, PARENT_STRIDES, TABLE_COUNT };
enum { MOST_AXES = 3000, NO_OFFSET = -1 };

typedef struct slicing {
    uint32_t n, rank;
    uint32_t parent_count; /* from the parent's pointer to the end of its block */
    uint32_t tables[TABLE_COUNT][MOST_AXES];
} slicing;

static uint64_t seed = 4;

static uint32_t random_below(uint32_t limit) { return (uint32_t)(check_random(&seed) % limit); }

static int64_t slicing_offset(const slicing *s, uint32_t remainder) {
    uint32_t offset = 0;
    for (uint32_t axis = 0; axis < s->rank; axis++) {
        uint32_t stride = s->tables[SLICE_STRIDES][axis];
        if (stride == 0)
            return NO_OFFSET;
        offset += (s->tables[START][axis] + remainder / stride) * s->tables[PARENT_STRIDES][axis];
        remainder %= stride;
    }
    return offset < s->parent_count ? (int64_t)offset : NO_OFFSET;
}

static double *counting(size_t count, double step) {
    double *values = host_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = step * (double)(i + 1);
    return values;
}

static void check_report(const slicing *s, const char *name) {
    bool skips = false;
    for (uint32_t i = 0; i < s->n && !skips; i++)
        skips = slicing_offset(s, i) == NO_OFFSET;
    CudaDeviceSynchronize();
    if (skips)
        CHECK_ERROR(name);
    CudaDeviceSynchronize();
    CHECK_NO_ERROR();
}

/* The parent holds 1, 2, 3... and the slice -1, -2, -3..., so a value tells where it came from. */
static void check_get(const slicing *s, const double *slice) {
    for (uint32_t i = 0; i < s->n; i++) {
        int64_t offset = slicing_offset(s, i);
        double expected = offset == NO_OFFSET ? -1.0 - i : (double)offset + 1;
        if (!CHECK_THAT(slice[i] == expected, "rank %u, n %u: slice[%u] is %g, not %g", s->rank,
                        s->n, i, slice[i], expected))
            return;
    }
}

static void check_set(const slicing *s, const double *parent) {
    bool *reached = host_allocate(s->parent_count);
    for (uint32_t i = 0; i < s->n; i++)
        if (slicing_offset(s, i) != NO_OFFSET)
            reached[slicing_offset(s, i)] = true;
    for (uint32_t offset = 0; offset < s->parent_count; offset++) {
        double source = -1 - parent[offset];
        bool right = reached[offset] ? source >= 0 && source < s->n &&
                                           slicing_offset(s, (uint32_t)source) == offset
                                     : parent[offset] == offset + 1;
        if (!CHECK_THAT(right, "rank %u, n %u: parent[%u] is %g", s->rank, s->n, offset,
                        parent[offset]))
            break;
    }
    free(reached);
}

/* The parent's pointer lies `shift` elements into its block. */
static void check_slicing(const slicing *s, uint32_t shift, size_t rank_high_bits) {
    uint32_t *tables[TABLE_COUNT], parent_bytes = s->parent_count * (uint32_t)sizeof(double);
    for (int i = 0; i < TABLE_COUNT; i++)
        tables[i] = block_create(s->tables[i], s->rank * sizeof(uint32_t));
    double *values = counting(s->parent_count, 1), *slice_values = counting(s->n, -1);
    double *parent = (double *)CudaMalloc(parent_bytes + shift * 8) + shift;
    CudaMemcpy(parent, values, parent_bytes, HOST_TO_DEVICE);
    guarded got = guarded_create(slice_values, s->n * sizeof(double), shift * sizeof(double));
    guarded given = guarded_create(slice_values, s->n * sizeof(double), shift * sizeof(double));
    size_t rank = rank_high_bits << 32 | s->rank;

    Cuda_Get_Slice(shift * 999, s->n, rank, tables[0], tables[1], tables[2], got.data, parent);
    check_report(s, "Cuda_Get_Slice");
    Cuda_Set_Slice(shift * 999, s->n, rank, tables[0], tables[1], tables[2], parent, given.data);
    check_report(s, "Cuda_Set_Slice");

    CHECK(guarded_holds(given, slice_values));
    guarded_read(got, slice_values);
    check_get(s, slice_values);
    CudaMemcpy(values, parent, parent_bytes, DEVICE_TO_HOST);
    check_set(s, values);
    for (int i = 0; i < TABLE_COUNT; i++)
        CudaFree(tables[i]);
    CudaFree(parent - shift);
    guarded_free(got);
    guarded_free(given);
    free(values), free(slice_values);
    CHECK_NO_ERROR();
}

/* Adds an outer axis: `extent` of its `parent_extent` positions, from `start`. Begin at the last.
 */
static void box_add_axis(slicing *s, uint32_t axis, uint32_t start, uint32_t extent,
                         uint32_t parent_extent) {
    s->tables[START][axis] = start;
    s->tables[SLICE_STRIDES][axis] = s->n;
    s->tables[PARENT_STRIDES][axis] = s->parent_count;
    s->n *= extent;
    s->parent_count *= parent_extent;
}

/* About `wide_axes` of the axes are longer than 1. */
static slicing random_box(uint32_t rank, uint32_t wide_axes, uint32_t longest) {
    slicing s = {.n = 1, .rank = rank, .parent_count = 1};
    for (uint32_t axis = rank; axis-- > 0;) {
        bool wide = random_below(rank) < wide_axes && s.parent_count < 10000;
        uint32_t parent_extent = wide ? 2 + random_below(longest - 1) : 1;
        uint32_t start = random_below(parent_extent) / 2;
        uint32_t extent = parent_extent - start - random_below(parent_extent - start) / 2;
        box_add_axis(&s, axis, start, extent, parent_extent);
    }
    return s;
}

static void the_example_holds(void) {
    static const uint32_t tables[] = {0, 1, 1, 4, 2, 1, 12, 4, 1};
    static const double expected[] = {6, 7, 10, 11, 18, 19, 22, 23};
    double *values = counting(24, 1), *parent = block_create(values, 24 * sizeof(double));
    uint32_t *t = block_create(tables, sizeof tables);
    guarded slice = guarded_create(NULL, sizeof expected, 0);
    Cuda_Get_Slice(32, 8, 3, t, t + 3, t + 6, slice.data, parent);
    CHECK(guarded_holds(slice, expected));
    /* The tables are read in order with other work: changing them does not reach back. */
    Cuda_Get_Slice(32, 8, 3, t, t + 3, t + 6, slice.data, parent);
    CudaMemcpy(t, (uint32_t[]){0, 0, 0}, 3 * sizeof(uint32_t), HOST_TO_DEVICE);
    CHECK(guarded_holds(slice, expected));
    Cuda_Get_Slice(32, 8, 3, t, t + 3, t + 6, slice.data, parent);
    CHECK(guarded_holds(slice, (double[]){1, 2, 5, 6, 13, 14, 17, 18}));
    CudaFree(parent);
    CudaFree(t);
    guarded_free(slice);
    free(values);
    CHECK_NO_ERROR();
}

static void boxes(void) {
    for (uint32_t turn = 0; turn < 60; turn++) {
        uint32_t rank = 1 + turn % 6;
        slicing s = random_box(rank, rank, rank <= 2 ? 90 : 9);
        check_slicing(&s, turn / 6 % 2, 0);
    }
    slicing large = {.n = 1, .rank = 3, .parent_count = 1};
    for (uint32_t axis = 3; axis-- > 0;)
        box_add_axis(&large, axis, 6, 68, 80);
    check_slicing(&large, 0, 0);
    /* Not a whole number of rows. */
    large.n -= 1001;
    check_slicing(&large, 1, 0);
}

static void any_rank(void) {
    static const uint32_t ranks[] = {9, 32, 33, 100, MOST_AXES};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        slicing s = random_box(ranks[i], 7, 3);
        check_slicing(&s, 0, 0);
    }
    check_slicing(&(slicing){.n = 5, .rank = 0, .parent_count = 3}, 1, 0);
}

static void only_the_low_bits_of_rank_count(void) {
    slicing s = random_box(3, 3, 5);
    check_slicing(&s, 0, 0xdeadbeef);
    check_slicing(&(slicing){.n = 1, .rank = 0, .parent_count = 1}, 0, 1);
}

/* Strides that neither divide nor fall, offsets that repeat, wrap around and leave the block. */
static void arbitrary_tables(void) {
    for (uint32_t turn = 0; turn < 300; turn++) {
        slicing s = {1 + random_below(700), 1 + random_below(5), 1 + random_below(3000), {{0}}};
        for (uint32_t axis = 0; axis < s.rank; axis++) {
            s.tables[START][axis] = random_below(4) - (turn % 3 == 0);
            s.tables[SLICE_STRIDES][axis] = 1 + random_below(random_below(2) ? 6 : 200);
            s.tables[PARENT_STRIDES][axis] = random_below(30) - (turn % 2 ? 8 : 0);
        }
        check_slicing(&s, 0, 0);
    }
}

static void offsets_are_modulo_2_to_the_32(void) {
    check_slicing(&(slicing){10, 1, 10, {{UINT32_MAX - 8}, {1}, {UINT32_MAX}}}, 0, 0);
    check_slicing(&(slicing){8, 2, 4, {{2, 0}, {4, 1}, {1U << 31, 1}}}, 0, 0);
    check_slicing(&(slicing){9, 2, 9, {{65536, 0}, {UINT32_MAX, 1}, {65536, 1}}}, 0, 0);
}

static void bad_offsets_skip_only_their_own_elements(void) {
    check_slicing(&(slicing){10, 1, 12, {{3}, {1}, {1}}}, 0, 0);
    check_slicing(&(slicing){10, 1, 12, {{3}, {1}, {1}}}, 2, 0);
    check_slicing(&(slicing){10, 1, 12, {{0}, {1}, {1U << 29}}}, 0, 0);
    check_slicing(&(slicing){10, 2, 12, {{0, 0}, {5, 0}, {5, 1}}}, 0, 0);
}

static void bad_pointers_are_refused(void) {
    enum { SLICE = TABLE_COUNT, PARENT, POINTER_COUNT };
    uint32_t *ones = block_create((uint32_t[]){1, 1}, 2 * sizeof(uint32_t));
    char *tiny = CudaMalloc(4);
    double host[4] = {0};
    guarded slice = guarded_create(NULL, 16, 0), parent = guarded_create(host, sizeof host, 0);
    for (int which = 0; which < POINTER_COUNT; which++) {
        void *p[] = {ones, ones, ones, slice.data, parent.data};
        void *bad[] = {NULL, (char *)p[which] + (which < SLICE ? 2 : 4), tiny, host};
        for (size_t i = 0; i < COUNT_OF(bad) - !check_on_gpu(); i++) {
            p[which] = bad[i];
            Cuda_Get_Slice(0, 2, 2, p[0], p[1], p[2], p[SLICE], p[PARENT]);
            CudaDeviceSynchronize();
            CHECK_THAT(CHECK_ERROR("Cuda_Get_Slice"), "pointer %d, fault %zu", which, i);
            Cuda_Set_Slice(0, 2, 2, p[0], p[1], p[2], p[PARENT], p[SLICE]);
            CudaDeviceSynchronize();
            CHECK_THAT(CHECK_ERROR("Cuda_Set_Slice"), "pointer %d, fault %zu", which, i);
        }
    }
    CHECK(guarded_holds(slice, NULL) && guarded_holds(parent, host));
    Cuda_Get_Slice(0, 0, 3, NULL, NULL, NULL, NULL, NULL);
    Cuda_Set_Slice(0, 0, 3, NULL, NULL, NULL, NULL, NULL);
    CudaFree(ones);
    CudaFree(tiny);
    guarded_free(slice);
    guarded_free(parent);
    CHECK_NO_ERROR();
}

int main(void) {
    RUN(the_example_holds);
    RUN(boxes);
    RUN(any_rank);
    RUN(only_the_low_bits_of_rank_count);
    RUN(arbitrary_tables);
    RUN(offsets_are_modulo_2_to_the_32);
    RUN(bad_offsets_skip_only_their_own_elements);
    RUN(bad_pointers_are_refused);
    return check_summary();
}
