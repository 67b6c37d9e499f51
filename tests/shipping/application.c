/* A program for windows.cmake. It runs a few kernels on the default device, and says how. */
#include "cudavec.h"
#include "cudavec/flat.h"

#include <stdio.h>

int main(void) {
    enum { SIDE = 64, COUNT = SIDE * SIDE };
    const int64_t shape[] = {SIDE, SIDE}, axis = 1;
    cv_array *x = NULL, *squares = NULL, *sums = NULL;
    const char *device = "", *cudart = "none";
    double *a = CudaMalloc(COUNT * sizeof *a), *b = CudaMalloc(COUNT * sizeof *b);
    if (a && b) {
        Cuda_Add(0, COUNT, a, a, b);
        Cuda_Conv2d(0, SIDE, SIDE, 3, 3, a, a, b);
    }
    if (*cv_last_error() || cv_device_name(&device, CV_DEVICE_DEFAULT) ||
        cv_empty(&x, shape, 2, CV_FLOAT32, CV_ROW_MAJOR, CV_DEVICE_DEFAULT) ||
        cv_mul(&squares, x, x) || cv_sum(&sums, squares, &axis, 1, false, CV_DTYPE_AUTO) ||
        cv_eval((const cv_array *[]){sums}, 1)) {
        printf("failed: %s\n", cv_last_error());
        return 1;
    }
    cv_dependency_path(&cudart, "cudart");
    printf("%s: %d kernels, %d compiled, through %s\n", device,
           (int)cv_read_counter(CV_COUNTER_KERNELS), (int)cv_read_counter(CV_COUNTER_COMPILES),
           cudart);
    return 0;
}
