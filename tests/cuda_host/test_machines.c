/* GPUs that lack a feature. Each is described before its first use. */
#include "stand_in.h"
#include "support.h"

enum { TOO_OLD, POOLLESS, PAGING, SLICED, GPUS };

static cv_array *empty(int64_t bytes, cv_device gpu) {
    return NEW(cv_empty, &bytes, 1, CV_UINT8, CV_ROW_MAJOR, gpu);
}

static void the_default_is_the_first_that_can_be_used(void) {
    cv_device chosen = CV_DEVICE_CPU;
    cv_array *x = NULL;
    stand_in()->has_pools = false;
    CHECK_OK(cv_default_device(&chosen));
    CHECK_INT(chosen, POOLLESS);
    CHECK_INT(cv_empty(&x, DIMS(1), CV_UINT8, CV_ROW_MAJOR, TOO_OLD), CV_DEVICE_ERROR);
    CHECK_ERROR("cuda:0 needs CUDA 12");
    NEW(cv_pin_memory, empty(9, CV_DEVICE_CPU));
    CHECK_INT(stand_in()->contexts, 1 << POOLLESS);
}

static void memory_needs_no_pool(void) {
    const int64_t memory = stand_in()->memory;
    cv_array *x = NULL;
    stand_in()->memory = 8 * MIB;
    drop(empty(6 * MIB, POOLLESS));
    drop(empty(MIB / 2, POOLLESS));
    empty(8 * MIB - 4, POOLLESS);
    CHECK_INT(cv_empty(&x, DIMS(MIB), CV_UINT8, CV_ROW_MAJOR, POOLLESS), CV_OUT_OF_MEMORY);
    stand_in()->memory = memory;
    evaluated(NEW(cv_mul, NEW(cv_empty, DIMS(99), CV_FLOAT32, CV_ROW_MAJOR, HERE), number(1.5)));
    release_kept();
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->blocks, 0);
    stand_in()->has_pools = true;
}

static void where_the_driver_pages_the_limit_is_the_free_memory(void) {
    int64_t limit = 0;
    stand_in()->pages = true;
    stand_in()->bytes += 100 * MIB;
    for (int turn = 0; turn < 2; turn++) {
        CHECK_OK(cv_memory_limit(&limit, PAGING));
        CHECK_INT(limit, stand_in()->memory - 100 * MIB);
        CHECK_OK(cv_set_memory_limit(PAGING, MIB));
        CHECK_OK(cv_set_memory_limit(PAGING, 0));
    }
    stand_in()->pages = false;
    CHECK_OK(cv_memory_limit(&limit, SLICED));
    CHECK_INT(limit, stand_in()->memory);
    stand_in()->bytes -= 100 * MIB;
}

static void rows_are_read_again_where_a_cluster_has_no_room(void) {
    cv_array *x = NEW(cv_empty, DIMS(128, 50001), CV_FLOAT32, CV_ROW_MAJOR, SLICED);
    evaluated(NEW(cv_softmax, x, 1, CV_DTYPE_AUTO));
    CHECK(stand_in()->last.cluster > 2);
    stand_in()->largest_cluster = 2;
    const int64_t launches = stand_in()->launches;
    evaluated(NEW(cv_softmax, x, 1, CV_DTYPE_AUTO));
    CHECK_INT(stand_in()->launches - launches, 1);
    CHECK_INT(stand_in()->last.cluster, 0);
    CHECK_INT(cudaGetLastError(), cudaSuccess);
}

static void a_kernel_that_lacks_memory_gets_the_spare_blocks(void) {
    static const char *const functions[] = {"cudaLibraryLoadData", "cudaLaunchKernelExC"};
    cv_array *x = NEW(cv_empty, DIMS(99), CV_FLOAT32, CV_ROW_MAJOR, PAGING);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const int64_t trims = stand_in()->trims;
        stand_in()->failing = functions[i];
        stand_in()->failure = cudaErrorMemoryAllocation;
        evaluated(NEW(cv_mul, x, number(1.5)));
        CHECK_INT(stand_in()->trims - trims, 1);
    }
}

int main(void) {
    stand_in()->gpus = GPUS;
    stand_in()->first_capability = 61;
    TEST(the_default_is_the_first_that_can_be_used);
    TEST(memory_needs_no_pool);
    TEST(where_the_driver_pages_the_limit_is_the_free_memory);
    TEST(rows_are_read_again_where_a_cluster_has_no_room);
    TEST(a_kernel_that_lacks_memory_gets_the_spare_blocks);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
