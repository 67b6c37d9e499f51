/* Many small matrices, a thread each. */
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

bool cuda_small_solve(device *gpu, const small_solve *work) {
    enum { THREADS = 128 };
    const setting settings[] = {{"SIZE", NULL, work->size},
                                {"VALUE", class_rows[dtype_class(work->dtype)].name, 0}};
    const kernel_request kernel = {"small_solve.cu", "small_solve_each", settings,
                                   COUNT_OF(settings)};
    return cuda_launch(
        gpu, &kernel, &(launch){divide_up(work->count * work->columns, THREADS), THREADS, 0, work});
}
