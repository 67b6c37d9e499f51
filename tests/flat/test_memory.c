/* CudaMalloc, CudaFree and the copies. */
#include "check.h"
#include "cudavec/flat.h"
#include "guarded.h"
#include <stdlib.h>
#include <string.h>

static int64_t memory_in_use(void) {
    int64_t bytes = -1;
    CHECK_OK(cv_memory_in_use(&bytes, CV_DEVICE_DEFAULT));
    return bytes;
}

static unsigned char *random_bytes(size_t count) {
    static uint64_t seed = 2;
    unsigned char *bytes = host_allocate(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)check_random(&seed);
    return bytes;
}

/* The second round gets memory that the first has dirtied. */
static void blocks_are_zeroed_and_aligned(void) {
    static const uint32_t sizes[] = {1, 7, 8, 255, 256, 257, 4097, (1 << 21) + 3};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        uint32_t size = sizes[i / 2];
        unsigned char *dirt = random_bytes(size), *zeros = host_allocate(size);
        unsigned char *seen = random_bytes(size);
        void *block = CudaMalloc(size);
        CHECK(block && (uintptr_t)block % 256 == 0);
        CudaMemcpy(seen, block, size, DEVICE_TO_HOST);
        CHECK_THAT(memcmp(seen, zeros, size) == 0, "a block of %u bytes is not zeroed", size);
        CudaMemcpy(block, dirt, size, HOST_TO_DEVICE);
        CudaFree(block);
        free(dirt), free(zeros), free(seen);
    }
    CHECK_NO_ERROR();
}

static void nothing_is_no_error(void) {
    CHECK(CudaMalloc(0) == NULL);
    CudaFree(NULL);
    for (uint32_t kind = 0; kind <= INFER_DIRECTION; kind++) {
        CudaMemcpy(NULL, NULL, 0, kind);
        CudaMemcpyShift(NULL, NULL, 0, UINT32_MAX, kind);
    }
    CudaDeviceSynchronize();
    CHECK_NO_ERROR();
}

static void lack_of_memory_is_an_error(void) {
    CHECK_OK(cv_set_memory_limit(CV_DEVICE_DEFAULT, memory_in_use() + (1 << 20)));
    CHECK(CudaMalloc(UINT32_MAX) == NULL);
    CHECK_ERROR("CudaMalloc");
    void *block = CudaMalloc(1000);
    CHECK(block != NULL);
    CudaFree(block);
    CHECK_OK(cv_set_memory_limit(CV_DEVICE_DEFAULT, 0));
    CHECK_NO_ERROR();
}

static void many_tiny_blocks_stay_apart(void) {
    enum { COUNT = 20000, STEP = 7919, SAMPLE = 41 };
    int64_t before = memory_in_use();
    uint32_t **blocks = host_allocate(COUNT * sizeof *blocks);
    for (uint32_t i = 0; i < COUNT; i++)
        blocks[i] = block_create(&i, sizeof i);
    CHECK(memory_in_use() - before <= (int64_t)COUNT * 512);
    for (uint32_t turn = 0; turn < COUNT; turn++) {
        uint32_t i = turn * STEP % COUNT, seen[2] = {0};
        if (turn % SAMPLE == 0) {
            CudaMemcpy(seen, blocks[i], sizeof seen, DEVICE_TO_HOST);
            CHECK_ERROR("CudaMemcpy");
            CudaMemcpy(seen, blocks[i], sizeof *seen, DEVICE_TO_HOST);
            CHECK_INT(seen[0], i);
        }
        CudaFree(blocks[i]);
        CHECK_NO_ERROR();
    }
    free(blocks);
    CHECK_INT(memory_in_use(), before);
}

static void only_a_live_block_can_be_freed(void) {
    double values[2] = {1, 2}, seen[2] = {0}, *block = block_create(values, sizeof values);
    CudaFree(block + 1);
    CHECK_ERROR("CudaFree");
    CudaFree(values);
    CHECK_ERROR("CudaFree");
    CudaMemcpy(seen, block, sizeof seen, DEVICE_TO_HOST);
    CHECK(seen[0] == 1 && seen[1] == 2);
    CudaFree(block);
    CHECK_NO_ERROR();
    CudaFree(block);
    CHECK_ERROR("CudaFree");
}

/* Each new block may be the one just freed, and its zeros must wait for the queued work. */
static void freeing_is_safe_while_work_is_queued(void) {
    enum { N = 1 << 18, BYTES = N * sizeof(double), STEPS = 20 };
    double *sum = CudaMalloc(BYTES), last = 0;
    for (int step = 1; step <= STEPS; step++) {
        double *term = CudaMalloc(BYTES);
        Cuda_Add_Scalar(0, N, term, step, term);
        Cuda_Add(0, N, sum, term, sum);
        CudaFree(term);
    }
    CudaMemcpyShift(&last, sum, sizeof last, BYTES - sizeof last, DEVICE_TO_HOST);
    CHECK(2 * last == STEPS * (STEPS + 1));
    CudaFree(sum);
    CHECK_NO_ERROR();
}

/* Whether the copy works. Where it must not, it is a clean failure. */
static void check_copy(uint32_t kind, bool to_device, bool from_device, uint32_t bytes) {
    unsigned char *values = random_bytes(bytes + 1), *host = host_allocate(bytes + 1);
    guarded source = guarded_create(values + 1, bytes, 3), target = guarded_create(NULL, bytes, 5);
    CudaMemcpy(to_device ? target.data : host + 1, from_device ? source.data : values + 1, bytes,
               kind);
    bool needs_device = (!to_device && (kind == HOST_TO_DEVICE || kind == DEVICE_TO_DEVICE)) ||
                        (!from_device && (kind == DEVICE_TO_HOST || kind == DEVICE_TO_DEVICE));
    if (needs_device && check_on_gpu()) {
        CHECK_ERROR("CudaMemcpy");
        CHECK(guarded_holds(target, NULL));
    } else {
        CHECK_THAT(to_device ? guarded_holds(target, values + 1)
                             : memcmp(host + 1, values + 1, bytes) == 0,
                   "kind %u did not copy %u bytes from %s to %s", kind, bytes,
                   from_device ? "device" : "host", to_device ? "device" : "host");
    }
    guarded_free(source);
    guarded_free(target);
    free(values), free(host);
    CHECK_NO_ERROR();
}

static void each_kind_copies_between_each_pair_of_sides(void) {
    for (uint32_t kind = 0; kind <= INFER_DIRECTION; kind++)
        for (int sides = 0; sides < 4; sides++) {
            check_copy(kind, sides & 1, sides & 2, 1);
            check_copy(kind, sides & 1, sides & 2, 300007);
        }
}

static void the_host_side_is_free_on_return(void) {
    enum { BYTES = 1 << 22 };
    unsigned char *values = random_bytes(BYTES), *staging = host_allocate(BYTES);
    guarded target = guarded_create(NULL, BYTES, 0);
    CudaMemcpy(target.data, memcpy(staging, values, BYTES), BYTES, HOST_TO_DEVICE);
    memset(staging, 0, BYTES);
    CHECK(guarded_holds(target, values));
    guarded_free(target);
    free(values), free(staging);
}

static void shift_moves_the_device_side_of_kinds_1_and_2(void) {
    double values[] = {0, 1, 2, 3, 4, 5}, x = -1;
    guarded d = guarded_create(values, sizeof values, 0);
    CudaMemcpyShift(&x, d.data, 8, 40, DEVICE_TO_HOST);
    CHECK(x == 5);
    x = values[5] = 50;
    CudaMemcpyShift(d.data, &x, 8, 40, HOST_TO_DEVICE);
    CHECK(guarded_holds(d, values));
    char bytes[3];
    CudaMemcpyShift(bytes, d.data, 3, 13, DEVICE_TO_HOST);
    CHECK(memcmp(bytes, (char *)values + 13, 3) == 0);

    static const uint32_t unshifted[] = {HOST_TO_HOST, DEVICE_TO_DEVICE, INFER_DIRECTION};
    for (size_t i = 0; i < COUNT_OF(unshifted); i++) {
        guarded copy = guarded_create(NULL, sizeof values, 0);
        CudaMemcpyShift(copy.data, d.data, sizeof values, UINT32_MAX, unshifted[i]);
        CHECK(guarded_holds(copy, values));
        guarded_free(copy);
    }
    guarded_free(d);
    CHECK_NO_ERROR();
}

static void bad_copies_are_refused(void) {
    char host[64] = "the host's", values[16] = "the device's", seen[16] = "";
    char *block = block_create(values, 16), *large = CudaMalloc(64);
    const struct {
        void *dst, *src;
        uint32_t bytes, shift, kind;
    } copies[] = {
        {block, host, 8, 0, 5},
        {block, host, 8, 0, UINT32_MAX},
        {NULL, host, 8, 0, HOST_TO_DEVICE},
        {NULL, host, 8, 8, HOST_TO_DEVICE},
        {block, NULL, 8, 0, HOST_TO_DEVICE},
        {NULL, block, 8, 0, DEVICE_TO_HOST},
        {host, NULL, 8, 0, HOST_TO_HOST},
        {block, host, 17, 0, HOST_TO_DEVICE},
        {block, host, 17, 0, HOST_TO_HOST},
        {block + 9, host, 8, 0, INFER_DIRECTION},
        {host, block, 17, 0, DEVICE_TO_HOST},
        {host, block, 17, 0, INFER_DIRECTION},
        {block, large, 17, 0, DEVICE_TO_DEVICE},
        {large, block, 17, 0, DEVICE_TO_DEVICE},
        {block, host, 8, 9, HOST_TO_DEVICE},
        {host, block, 8, 16, DEVICE_TO_HOST},
        {host, block, 8, 256, DEVICE_TO_HOST},
        {host, block, 8, UINT32_MAX - 3, DEVICE_TO_HOST},
        {block, host, UINT32_MAX, 2, HOST_TO_DEVICE},
    };
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        CudaMemcpyShift(copies[i].dst, copies[i].src, copies[i].bytes, copies[i].shift,
                        copies[i].kind);
        CHECK_THAT(strstr(cv_last_error(), "CudaMemcpyShift"), "copy %zu says \"%s\"", i,
                   cv_last_error());
        cv_clear_error();
        if (copies[i].shift == 0) {
            CudaMemcpy(copies[i].dst, copies[i].src, copies[i].bytes, copies[i].kind);
            CHECK(!strstr(cv_last_error(), "CudaMemcpyShift"));
            CHECK_ERROR("CudaMemcpy");
        }
    }
    CudaMemcpy(seen, block, 16, DEVICE_TO_HOST);
    CHECK(strcmp(seen, values) == 0 && strcmp(host, "the host's") == 0);
    CudaFree(block);
    CudaFree(large);
    CHECK_NO_ERROR();
}

int main(void) {
    RUN(blocks_are_zeroed_and_aligned);
    RUN(nothing_is_no_error);
    RUN(lack_of_memory_is_an_error);
    RUN(many_tiny_blocks_stay_apart);
    RUN(only_a_live_block_can_be_freed);
    RUN(freeing_is_safe_while_work_is_queued);
    RUN(each_kind_copies_between_each_pair_of_sides);
    RUN(the_host_side_is_free_on_return);
    RUN(shift_moves_the_device_side_of_kinds_1_and_2);
    RUN(bad_copies_are_refused);
    return check_summary();
}
