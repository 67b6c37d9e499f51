/* The device's properties, which a GPU takes from CUDA and the CPU reports as zeros. */
#include "check.h"
#include "cudavec/cudamat.h"
#include "cudavec/flat.h"

#include <string.h>

#ifdef CUDAVEC_WITH_CUDA
#include <cuda_runtime_api.h>
#else
struct cudaDeviceProp {
    _Alignas(8) char name[1008];
};
#endif

/* Every GPU that CUDA supports has these limits. */
static void limits_need_no_start_up(void) {
    int64_t gpu = check_on_gpu();
    for (int turn = 0; turn < 3; turn++) {
        CHECK_INT(GetMaxThreads(), gpu * 1024);
        CHECK_INT(GetMaxBlocksX(), gpu * INT32_MAX);
        CHECK_INT((int64_t)CUDAmaxSize(), gpu * INT32_MAX * 65535 * 1024);
        CHECK_INT(ReduceThreadsDef(), gpu * 512);
        CHECK(SetDeviceProperties() == NULL);
    }
    CHECK_NO_ERROR();
}

static void the_struct_is_the_devices(void) {
    struct cudaDeviceProp properties = GetDeviceProp();
    const char *name = "";
    if (check_on_gpu())
        CHECK_OK(cv_device_name(&name, CV_DEVICE_DEFAULT));
    CHECK(strcmp(properties.name, name) == 0);
#ifdef CUDAVEC_WITH_CUDA
    int64_t processors = 0;
    if (check_on_gpu())
        CHECK_OK(cv_device_property(&processors, CV_DEVICE_DEFAULT, CV_PROPERTY_PROCESSORS));
    CHECK_INT(properties.multiProcessorCount, processors);
    CHECK_INT(properties.maxThreadsPerBlock, GetMaxThreads());
#endif
}

static void the_reduction_size_follows_the_first_whole_reduction(void) {
    float *x = CudaMalloc(4 * sizeof *x);
    double sum = -1;
    CHECK(CUDApsum_arr(x, NULL, x + 3, (size_t[]){3, 1, 1, 1, 1}, 1) == NULL);
    CHECK(GetCurrentRedSize() == 0);
    CHECK(CUDAsum_arr(x, 4, &sum) == NULL && sum == 0);
    CHECK(GetCurrentRedSize() == (check_on_gpu() ? 65536 : 0));
    CudaFree(x);
}

int main(void) {
    RUN(limits_need_no_start_up);
    RUN(the_struct_is_the_devices);
    RUN(the_reduction_size_follows_the_first_whole_reduction);
    return check_summary();
}
