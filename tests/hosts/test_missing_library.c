/* A machine without BLAS, which support/hide_libraries.c makes of this one. */
#include "support.h"

static void other_work_goes_on(void) {
    cv_array *x = counting(DIMS(64, 64), CV_FLOAT64), *product = NULL;
    cv_array *eye = NEW(cv_eye, 64, 64, 0, CV_FLOAT64, HERE);
    if (check_on_gpu()) {
        CHECK_INT(cv_matmul(&product, x, eye), CV_MISSING_LIBRARY);
        CHECK_ERROR("libcublas.so");
    } else {
        const char *path = NULL;
        CHECK_INT(cv_dependency_path(&path, "openblas"), CV_MISSING_LIBRARY);
        CHECK(digest(NEW(cv_matmul, x, eye)) == digest(x));
    }
    CHECK_VALUES(sum_of(NEW(cv_add, x, x)), 4095 * 4096);
}

int main(void) {
    TEST(other_work_goes_on);
    return check_summary();
}
