/* The library works in primary contexts, leaves the host's as it was, and touches no other GPU. */
#include "stand_in.h"
#include "support.h"

#include "cudavec/flat.h"

static void work_on(cv_device gpu) {
    cv_array *x = NEW(cv_from_host, &(double){7}, 8, DIMS(1), CV_FLOAT64, CV_ROW_MAJOR, gpu);
    evaluated(NEW(cv_mul, NEW(cv_empty, DIMS(MIB), CV_FLOAT32, CV_ROW_MAJOR, gpu), number(1.5)));
    CHECK_INT(stand_in()->last.device, gpu);
    CHECK(item(x) == 7);
    NEW(cv_pin_memory, NEW(cv_empty, DIMS(9), CV_FLOAT32, CV_ROW_MAJOR, CV_DEVICE_CPU));
    CHECK_OK(cv_stream_wait(gpu, &x));
    release_kept();
    CHECK_OK(cv_sync(gpu));
    CHECK_OK(cv_trim_memory(gpu));
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->blocks + stand_in()->pinned_blocks, 0);
}

static void asking_about_gpus_makes_no_context(void) {
    const char *name = NULL;
    for (cv_device gpu = 0; gpu < cv_gpu_count(); gpu++)
        CHECK_OK(cv_device_name(&name, gpu));
    CHECK_CONTAINS(name, "Stand-in");
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->contexts, 0);
}

static void the_second_gpu_alone_gets_a_context(void) {
    work_on(1);
    CHECK_INT(stand_in()->contexts, 2);
    CHECK(*stand_in_current() == NULL);
}

static void the_hosts_context_is_not_used_and_stays(void) {
    for (int hosts = 0; hosts < 2; hosts++)
        for (cv_device gpu = 0; gpu < 2; gpu++) {
            *stand_in_current() = stand_in_hosts_context(hosts);
            work_on(gpu);
            CudaFree(CudaMalloc(MIB));
            CHECK_INT(stand_in()->calls_in_hosts_context, 0);
            CHECK(*stand_in_current() == stand_in_hosts_context(hosts));
        }
}

static void it_stays_after_a_failure(void) {
    *stand_in_current() = stand_in_hosts_context(0);
    stand_in()->failing = "cudaDeviceSynchronize";
    stand_in()->failure = cudaErrorUnknown;
    CHECK_INT(cv_sync(0), CV_DEVICE_ERROR);
    CHECK(*stand_in_current() == stand_in_hosts_context(0));
}

int main(void) {
    RUN(asking_about_gpus_makes_no_context);
    RUN(the_second_gpu_alone_gets_a_context);
    TEST(the_hosts_context_is_not_used_and_stays);
    TEST(it_stays_after_a_failure);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
