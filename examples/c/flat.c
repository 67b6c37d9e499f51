/* The flat interface from C: the lengths of four vectors.
 *     cc flat.c -lcudavec -o flat && ./flat */
#include <cudavec/flat.h>
#include <stdio.h>

enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, N = 4 };

int main(void) {
    double xs[N] = {3, 5, 8, 7}, ys[N] = {4, 12, 15, 24}, lengths[N];
    double *x = CudaMalloc(sizeof xs), *y = CudaMalloc(sizeof ys);
    CudaMemcpy(x, xs, sizeof xs, HOST_TO_DEVICE);
    CudaMemcpy(y, ys, sizeof ys, HOST_TO_DEVICE);

    Cuda_Mul(0, N, x, x, x);
    Cuda_Mul(0, N, y, y, y);
    Cuda_Add(0, N, x, y, x);
    Cuda_Dsqrt_rn(0, N, x, x);

    CudaMemcpy(lengths, x, sizeof lengths, DEVICE_TO_HOST);
    CudaFree(x);
    CudaFree(y);

    /* An error stays until it is cleared, so one look covers all the calls. */
    if (*cv_last_error()) {
        fprintf(stderr, "%s\n", cv_last_error());
        return 1;
    }
    printf("%g %g %g %g\n", lengths[0], lengths[1], lengths[2], lengths[3]);
    return 0;
}
