/* What the library asks of cuBLAS, cuSOLVER and cuFFT on a T4, and what it makes of their failures.
 * The argument is the folder of their stand-in. */
#include "stand_in.h"
#include "support.h"
#include "vendors.h"

#include <library_types.h>

static cv_status attempt(int vendor) {
    cv_array *result = NULL;
    cv_array *x =
        NEW(cv_empty, DIMS(2, 16, 16), vendor == 2 ? CV_COMPLEX64 : CV_FLOAT32, CV_ROW_MAJOR, HERE);
    const cv_status status = vendor == 0   ? cv_matmul(&result, x, x)
                             : vendor == 1 ? cv_eigvalsh(&result, x, false, 0)
                                           : cv_fft(&result, x, 16, 2, (cv_fft_norm)0);
    cv_release(result);
    drop(x);
    return status;
}

static const char *const names[] = {"cuBLAS", "cuSOLVER", "cuFFT"};

/* A GPU of 64 MiB, of which a vendor wants half. */
static cv_array *crowd(void) {
    CHECK_OK(cv_shutdown());
    stand_in()->memory = 64 * MIB;
    vendors()->wanted_bytes = 32 * MIB;
    return NEW(cv_empty, DIMS(48 * MIB), CV_UINT8, CV_ROW_MAJOR, HERE);
}

static void bfloat16_products_go_through_float32(void) {
    cv_array *x = NEW(cv_empty, DIMS(64, 64), CV_BFLOAT16, CV_ROW_MAJOR, HERE);
    cv_array *y = evaluated(NEW(cv_matmul, x, x));
    CHECK_INT(vendors()->runs, 1);
    CHECK_INT(vendors()->product_type, CUDA_R_32F);
    CHECK_INT(bytes_of(y), 64 * 64 * 2);
}

static void small_eigenproblems_take_little_scratch(void) {
    cv_array *x = NEW(cv_empty, DIMS(1027, 4, 4), CV_FLOAT32, CV_ROW_MAJOR, HERE);
    start_measuring();
    NEW(cv_eigvalsh, x, false, 0);
    CHECK_AT_MOST(measured().peak, 33 * MIB);
    CHECK_INT(vendors()->matrices, 1027);
}

static void another_failure_is_named_and_not_repeated(void) {
    static const char *const causes[] = {"cuBLAS failed: the stand-in's status",
                                         "cuSOLVER failed: its kernel did not run",
                                         "cuFFT failed: its kernel did not run"};
    vendors()->fails_to_run = true;
    for (int vendor = 0; vendor < 3; vendor++) {
        const int64_t runs = vendors()->runs;
        CHECK_INT(attempt(vendor), CV_DEVICE_ERROR);
        CHECK_ERROR(causes[vendor]);
        /* Only a product is sure to have left its operands alone. */
        CHECK_INT(vendors()->runs - runs, vendor == 0 ? 2 : 1);
    }
    vendors()->fails_to_run = false;
}

static void spare_memory_goes_to_a_vendor_that_lacks_it(void) {
    for (int vendor = 0; vendor < 3; vendor++) {
        drop(crowd());
        CHECK(stand_in()->bytes >= 48 * MIB);
        CHECK_OK(attempt(vendor));
    }
}

static void with_none_to_spare_it_is_out_of_memory(void) {
    for (int vendor = 0; vendor < 3; vendor++) {
        cv_array *large = crowd();
        CHECK_INT(attempt(vendor), CV_OUT_OF_MEMORY);
        CHECK_ERROR(names[vendor]);
        drop(large);
        CHECK_OK(attempt(vendor));
    }
}

int main(int count, char **words) {
    if (!CHECK(count == 2) || !CHECK_OK(cv_add_dependency_folder(words[1])))
        return check_summary();
    TEST(bfloat16_products_go_through_float32);
    TEST(small_eigenproblems_take_little_scratch);
    TEST(another_failure_is_named_and_not_repeated);
    TEST(spare_memory_goes_to_a_vendor_that_lacks_it);
    TEST(with_none_to_spare_it_is_out_of_memory);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
