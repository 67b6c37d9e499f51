/* A failure of cudart is an error that gives its cause, leaks nothing and can be got over. */
#include "stand_in.h"
#include "support.h"

#include "cudavec/flat.h"

enum { SIDE = 600 };

static void fail_after(int64_t calls, const char *function, cudaError_t failure) {
    stand_in()->calls_to_failure = calls;
    stand_in()->failing = function;
    stand_in()->failure = failure;
}

static cv_status step(cv_status status, cv_array **result) {
    CHECK((status == CV_OK) == (*result != NULL));
    if (*result)
        keep(*result);
    return status;
}

#define STEP(result, function, ...) (status = step(function(&(result), __VA_ARGS__), &(result)))

/* An upload, a map, a reduction and a scan with scratch memory, a sort in passes, and a download.
 */
static cv_status program_run(void) {
    static float values[SIDE * SIDE];
    cv_array *x = NULL, *y = NULL, *sums = NULL, *sorted = NULL, *total = NULL;
    cv_status status = CV_OK;
    double answer = 0;
    if (STEP(x, cv_from_host, values, sizeof values, DIMS(SIDE * SIDE), CV_FLOAT32, CV_ROW_MAJOR,
             HERE) ||
        STEP(y, cv_mul, x, x) || STEP(sums, cv_cumsum, y, 0, CV_DTYPE_AUTO) ||
        STEP(sorted, cv_sorted, y, 0, false) ||
        STEP(total, cv_sum, sorted, ALL_AXES, false, CV_DTYPE_AUTO))
        return status;
    return cv_item_float(&answer, total);
}

static void each_call_fails_in_turn(void) {
    int64_t reported = 0, turn = 0;
    for (bool reached = true; reached;) {
        CHECK_OK(cv_shutdown());
        fail_after(turn++, NULL, cudaErrorUnknown);
        const cv_status status = program_run();
        reached = stand_in()->failure == cudaSuccess;
        stand_in()->failure = cudaSuccess;
        /* Only a release may fail unreported. */
        if (status != CV_OK) {
            reported++;
            CHECK(reached && status == CV_DEVICE_ERROR);
            CHECK_ERROR("the stand-in's error 999");
        }
        CHECK_INT(cudaGetLastError(), cudaSuccess);
        CHECK_OK(program_run());
        release_kept();
        CHECK_INT(memory_in_use(), 0);
        CHECK_OK(cv_shutdown());
        CHECK_THAT(stand_in()->libraries == 0, "turn %d leaks a kernel", (int)turn);
    }
    CHECK(reported > 20);
}

static void each_launch_that_fails_is_reported(void) {
    const int64_t before = stand_in()->launches;
    CHECK_OK(program_run());
    const int64_t launches = stand_in()->launches - before;
    for (int64_t turn = 0; turn < launches; turn++) {
        fail_after(turn, "cudaLaunchKernelExC", cudaErrorLaunchOutOfResources);
        CHECK_INT(program_run(), CV_DEVICE_ERROR);
        CHECK_ERROR("launching a kernel: the stand-in's error 701");
        release_kept();
    }
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->blocks, 0);
}

static void a_full_gpu_takes_back_the_spare_blocks_first(void) {
    cv_array *x = NULL;
    const int64_t memory = stand_in()->memory;
    CHECK_OK(cv_trim_memory(HERE));
    stand_in()->memory = stand_in()->bytes + MIB;
    drop(NEW(cv_empty, DIMS(MIB / 2), CV_UINT8, CV_ROW_MAJOR, HERE));
    NEW(cv_empty, DIMS(MIB - 4), CV_UINT8, CV_ROW_MAJOR, HERE);
    CHECK_INT(cv_empty(&x, DIMS(MIB), CV_UINT8, CV_ROW_MAJOR, HERE), CV_OUT_OF_MEMORY);
    CHECK_ERROR("out of memory on cuda:0");
    CHECK(!x && cudaGetLastError() == cudaSuccess);
    stand_in()->memory = memory;
}

static void a_fault_in_queued_work_shows_at_the_wait(void) {
    fail_after(0, "cudaDeviceSynchronize", cudaErrorIllegalAddress);
    CHECK_INT(cv_sync(HERE), CV_DEVICE_ERROR);
    CHECK_ERROR("running queued work: the stand-in's error 700");
}

static void a_flat_call_reports_through_the_last_error(void) {
    double *block = CudaMalloc(4096);
    fail_after(0, "cudaLaunchKernelExC", cudaErrorUnknown);
    Cuda_Add(0, 512, block, block, block);
    CHECK_ERROR("Cuda_Add: launching a kernel");
    CudaFree(block);
}

int main(void) {
    TEST(each_launch_that_fails_is_reported);
    TEST(a_full_gpu_takes_back_the_spare_blocks_first);
    TEST(a_fault_in_queued_work_shows_at_the_wait);
    TEST(a_flat_call_reports_through_the_last_error);
    TEST(each_call_fails_in_turn);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
