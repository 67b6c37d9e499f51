/* What the library asks of cudart when all goes well. */
#include "stand_in.h"
#include "support.h"

#include "cudavec/flat.h"
#include "cudavec/packed.h"

#include <string.h>

static cv_array *empty(int64_t count, cv_device device) {
    return NEW(cv_empty, &count, 1, CV_FLOAT32, CV_ROW_MAJOR, device);
}

static bool launch_was_given(const void *bytes, size_t count) {
    const recorded_launch *last = &stand_in()->last;
    for (size_t at = 0; at + count <= last->parameter_bytes; at += 4)
        if (memcmp(last->parameters + at, bytes, count) == 0)
            return true;
    return false;
}

static void the_device_is_as_cudart_describes_it(void) {
    const char *name = NULL;
    int64_t capability = 0;
    CHECK_INT(cv_gpu_count(), 2);
    CHECK_OK(cv_device_name(&name, HERE));
    CHECK_CONTAINS(name, "Stand-in");
    CHECK_OK(cv_device_property(&capability, HERE, CV_PROPERTY_COMPUTE_CAPABILITY));
    CHECK_INT(capability, 90);
}

static void an_expression_is_one_launch_and_no_wait(void) {
    cv_array *x = empty(100000, HERE);
    const stand_in_record before = *stand_in();
    evaluated(NEW(cv_tanh, NEW(cv_add, NEW(cv_mul, x, x), number(1.25))));
    CHECK_INT(stand_in()->launches - before.launches, 1);
    CHECK_INT(stand_in()->waits, before.waits);
    CHECK_INT(stand_in()->allocations - before.allocations, 1);
    CHECK_INT(stand_in()->last.architecture, 90);
    CHECK(!stand_in()->last.from_ptx && !stand_in()->last.stream);
    CHECK(launch_was_given(&(float){1.25F}, sizeof(float)));
}

static void sizes_and_scalars_load_no_new_kernel(void) {
    evaluated(NEW(cv_mul, empty(4096, HERE), number(1.5)));
    const int64_t libraries = stand_in()->libraries;
    evaluated(NEW(cv_mul, empty(8192, HERE), number(2.5)));
    CHECK_INT(stand_in()->libraries, libraries);
    CHECK(launch_was_given(&(float){2.5F}, sizeof(float)));
}

static void a_packed_call_passes_its_pointers_on_the_callers_stream(void) {
    float *blocks[] = {CudaMalloc(4096), CudaMalloc(4096), CudaMalloc(4096)};
    int stream = 0;
    VectorPacked_add_f32(blocks[0], blocks[1], blocks[2], 1024, (cudaStream_t)&stream);
    CHECK_NO_ERROR();
    CHECK(stand_in()->last.stream == &stream);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(launch_was_given((const void *)&blocks[i], sizeof *blocks));
        CudaFree(blocks[i]);
    }
    evaluated(NEW(cv_mul, empty(4096, HERE), number(1.5)));
    CHECK(!stand_in()->last.stream);
}

static void matrix_calls_launch_on_the_callers_stream_and_do_not_wait(void) {
    float *in = CudaMalloc(4096), *mask = CudaMalloc(4096), *out = CudaMalloc(4096);
    int streams[3] = {0};
    const int64_t waits = stand_in()->waits;
    VectorFragment_add_f32(in, 32, mask, 31, out, 30, 29, 28, (cudaStream_t)&streams[0]);
    CHECK(stand_in()->last.stream == &streams[0]);
    Matrix_convolution(in, 30, 30, 32, mask, 5, 5, 6, 2, 1, out, 32, (cudaStream_t)&streams[1]);
    CHECK(stand_in()->last.stream == &streams[1]);
    Matrix_convolution(in, 30, 30, 32, mask, 5, 5, 6, 2, 1, in, 32, (cudaStream_t)&streams[2]);
    CHECK(stand_in()->last.stream == &streams[2]);
    CHECK_INT(stand_in()->waits, waits);
    CudaFree(in);
    CudaFree(mask);
    CudaFree(out);
    CHECK_NO_ERROR();
}

static void reading_a_value_waits(void) {
    cv_array *x = NEW(cv_from_host, &(double){7}, 8, DIMS(1), CV_FLOAT64, CV_ROW_MAJOR, HERE);
    const int64_t waits = stand_in()->waits;
    CHECK(item(x) == 7);
    CHECK_INT(stand_in()->waits - waits, 1);
}

static void streams_are_ordered_without_a_wait(void) {
    int stream = 0;
    const int64_t waits = stand_in()->waits;
    CHECK_OK(cv_stream_wait(HERE, &stream));
    CHECK(stand_in()->recorded_stream == &stream && !stand_in()->waiting_stream);
    CHECK_OK(cv_stream_signal(HERE, &stream));
    CHECK(!stand_in()->recorded_stream && stand_in()->waiting_stream == &stream);
    CHECK_INT(stand_in()->waits, waits);
}

static void the_hosts_current_device_stays(void) {
    for (int hosts = 1; hosts >= 0; hosts--) {
        int current = -1;
        cudaSetDevice(hosts);
        evaluated(NEW(cv_mul, empty(MIB, 1 - hosts), number(1.5)));
        release_kept();
        CHECK_INT(stand_in()->last.device, 1 - hosts);
        cudaGetDevice(&current);
        CHECK_INT(current, hosts);
    }
}

static void small_blocks_are_reused(void) {
    drop(empty(1000, HERE));
    const int64_t allocations = stand_in()->allocations;
    for (int i = 0; i < 100; i++)
        drop(empty(1000, HERE));
    CHECK_INT(stand_in()->allocations, allocations);
}

static void a_users_kernel_gets_its_shape_and_shared_memory(void) {
    const char *source = "extern \"C\" __global__ void own() {}";
    const recorded_launch *last = &stand_in()->last;
    CHECK_OK(cv_raw_kernel(source, "own", NULL, 0, DIMS(2, 3, 4), DIMS(8, 4), 100000));
    CHECK_CONTAINS(last->name, "own");
    CHECK(last->grid.x == 2 && last->grid.y == 3 && last->grid.z == 4);
    CHECK(last->block.x == 8 && last->block.y == 4 && last->block.z == 1);
    CHECK_INT((int64_t)last->shared_bytes, 100000);
    CHECK_INT(cv_raw_kernel("no C", "own", NULL, 0, DIMS(1), DIMS(1), 0), CV_COMPILE_ERROR);
    CHECK_ERROR("does not compile");
}

static void shutting_down_gives_everything_back(void) {
    drop(NEW(cv_pin_memory, empty(100, CV_DEVICE_CPU)));
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->blocks + stand_in()->pinned_blocks, 0);
    CHECK_INT(stand_in()->libraries + stand_in()->events, 0);
    evaluated(NEW(cv_mul, empty(4096, HERE), number(1.5)));
    CHECK_INT(stand_in()->libraries, 1);
}

int main(void) {
    TEST(the_device_is_as_cudart_describes_it);
    TEST(an_expression_is_one_launch_and_no_wait);
    TEST(sizes_and_scalars_load_no_new_kernel);
    TEST(a_packed_call_passes_its_pointers_on_the_callers_stream);
    TEST(matrix_calls_launch_on_the_callers_stream_and_do_not_wait);
    TEST(reading_a_value_waits);
    TEST(streams_are_ordered_without_a_wait);
    TEST(the_hosts_current_device_stays);
    TEST(small_blocks_are_reused);
    TEST(a_users_kernel_gets_its_shape_and_shared_memory);
    TEST(shutting_down_gives_everything_back);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
