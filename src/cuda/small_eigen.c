/* Launches kernels/small_eigen.cu. */
#include "cuda/cuda.h"

bool cuda_small_eigen(device *gpu, const small_eigen *work) {
    enum { THREADS = 128 };
    const setting settings[] = {{"SIZE", NULL, work->size},
                                {"DOUBLES", NULL, work->dtype == CV_FLOAT64}};
    kernel_request kernel = {.file = "small_eigen.cu",
                             .entry = "small_eigen_each",
                             .settings = settings,
                             .setting_count = COUNT_OF(settings)};
    launch how = {.blocks = divide_up(work->count, THREADS), .threads = THREADS, .arguments = work};
    return cuda_launch(gpu, &kernel, &how);
}
