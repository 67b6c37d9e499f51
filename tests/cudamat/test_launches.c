/* A function with two results reads its input once. */
#include "check.h"
#include "cudavec.h"
#include "cudavec/cudamat.h"
#include "cudavec/flat.h"

enum { SIDE = 64, AREA = SIDE * SIDE };

static void extremes_and_their_positions_take_one_fold(void) {
    float *x = CudaMalloc(sizeof *x * AREA * SIDE), *out = CudaMalloc(sizeof *x * 2 * AREA);
    for (int dim = 1; dim <= 3; dim++) {
        const int64_t launches = cv_read_counter(CV_COUNTER_LAUNCHES);
        const int64_t written = cv_read_counter(CV_COUNTER_BYTES_WRITTEN);
        CHECK(!CUDApmax_arr(x, NULL, out, out + AREA, (size_t[]){SIDE, SIDE, SIDE, 1, 1}, dim));
        /* The other two move the results into place. */
        CHECK_INT(cv_read_counter(CV_COUNTER_LAUNCHES) - launches, 3);
        CHECK(cv_read_counter(CV_COUNTER_BYTES_WRITTEN) - written <
              (int64_t)sizeof *x * AREA * SIDE);
    }
    CudaFree(x);
    CudaFree(out);
}

int main(void) {
    RUN(extremes_and_their_positions_take_one_fold);
    return check_summary();
}
