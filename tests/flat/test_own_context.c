/* On a GPU: a caller that has a context of its own, from the driver. */
#include "check.h"
#include "cudavec.h"
#include "cudavec/flat.h"
#include "guarded.h"
#include <dlfcn.h>
#include <stdio.h>

static int (*cuCtxCreate_v2)(void **context, unsigned flags, int device);
static int (*cuCtxDestroy_v2)(void *context);
static int (*cuCtxGetCurrent)(void **context);
static int (*cuDevicePrimaryCtxGetState)(int device, unsigned *flags, int *active);

#define BIND(name) CHECK((*(void **)&(name) = dlsym(driver, #name)) != NULL)

static bool open_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    return CHECK(driver != NULL) && BIND(cuCtxCreate_v2) && BIND(cuCtxDestroy_v2) &&
           BIND(cuCtxGetCurrent) && BIND(cuDevicePrimaryCtxGetState);
}

static void counting_gpus_makes_no_context(void) {
    unsigned flags = 0;
    int active = -1;
    CHECK_INT(cuDevicePrimaryCtxGetState(0, &flags, &active), 0);
    CHECK_INT(active, 0);
}

/* A flat call, and a transform of its result, whose first value is the sum. */
static void check_work(double *block, void *own) {
    enum { N = 1024 };
    static double values[N];
    void *current = NULL;
    cv_array *x = NULL, *waves = NULL;
    double sums[N + 2] = {0};
    for (int i = 0; i < N; i++)
        values[i] = i;
    CudaMemcpy(block, values, sizeof values, HOST_TO_DEVICE);
    Cuda_Add(0, N, block, block, block);
    CHECK_OK(cv_wrap(&x, block, &(int64_t){N}, 1, NULL, CV_FLOAT64, CV_DEVICE_DEFAULT, NULL, NULL));
    CHECK_OK(cv_rfft(&waves, x, N, 0, CV_FFT_BACKWARD));
    CHECK_OK(cv_to_host(sums, sizeof sums, waves, CV_ROW_MAJOR));
    CHECK_THAT(sums[0] == N * (N - 1), "the sum is %g", sums[0]);
    cv_release(x);
    cv_release(waves);
    CHECK_NO_ERROR();
    CHECK_INT(cuCtxGetCurrent(&current), 0);
    CHECK(!own || current == own);
}

/* The library starts under the caller's context, and outlives it. */
static void the_callers_context_is_left_alone(void) {
    double *block = NULL;
    for (int turn = 0; turn < 2; turn++) {
        void *own = NULL;
        CHECK_INT(cuCtxCreate_v2(&own, 0, 0), 0);
        block = block ? block : CudaMalloc(1 << 20);
        check_work(block, own);
        CHECK_INT(cuCtxDestroy_v2(own), 0);
        check_work(block, NULL);
    }
    CudaFree(block);
}

int main(void) {
    const bool has_driver = cv_gpu_count() > 0 && open_driver();
    if (has_driver)
        RUN(counting_gpus_makes_no_context);
    if (!check_on_gpu()) {
        puts("skipped: the default device is not a GPU");
        return CHECK_SKIPPED;
    }
    if (has_driver)
        RUN(the_callers_context_is_left_alone);
    return check_summary();
}
