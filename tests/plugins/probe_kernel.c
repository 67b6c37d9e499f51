/* Operations that work on device memory: by a whole kernel, and through a drop-in interface. */
#include "probe.h"

#include <cudavec/flat.h>
#include <cudavec_plugin.h>

static const char source[] = "extern \"C\" __global__ void scale(int n, double a, double *x) {"
                             "    int i = blockIdx.x * blockDim.x + threadIdx.x;"
                             "    if (i < n) x[i] *= a;"
                             "}";

/* scale(x, a) writes to x, which is float64. */
cv_status probe_scale(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)outputs, (void)count;
    const int64_t block = 64, grid = cv_numel(operands[0]) / block + 1;
    cv_array *n = NULL;
    cv_status status = cv_scalar_int(&n, cv_numel(operands[0]));
    const cv_array *const arguments[] = {n, operands[1], operands[0]};
    if (!status)
        status = cv_raw_kernel(source, "scale", arguments, 3, &grid, 1, &block, 1, 0);
    cv_release(n);
    return status;
}

/* flat_add(x) gives x + x, for a float64 array on the default device. */
cv_status probe_flat_add(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)count;
    void *address = NULL;
    cv_status status = cv_clone(&outputs[0], operands[0], CV_ROW_MAJOR);
    if (!status)
        status = cv_borrow(&address, outputs[0]);
    if (status)
        return status;
    Cuda_Add(0, (uint32_t)cv_numel(outputs[0]), address, address, address);
    return cv_unborrow(outputs[0]);
}
