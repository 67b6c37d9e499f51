/* What the library asks of the vendors' libraries on a T4, and what it makes of their failures.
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

static int64_t convolutions_of(int64_t side, cv_dtype dtype) {
    const int64_t before = vendors()->convolutions;
    cv_array *x = NEW(cv_empty, DIMS(2, 16, side, side), dtype, CV_ROW_MAJOR, HERE);
    cv_array *weight = NEW(cv_empty, DIMS(16, 16, 3, 3), dtype, CV_ROW_MAJOR, HERE);
    evaluated(NEW(cv_conv2d, x, weight, NULL, NULL, 0, NULL, 0, NULL, 0, 1));
    return vendors()->convolutions - before;
}

static void cudnn_runs_its_first_choice_that_keeps_the_promises(void) {
    enum { TENSOR_CORES = 1, BY_FFT = 4 };
    vendors()->engine_notes[0] = BY_FFT;
    vendors()->engine_workspaces[1] = 1024 * MIB;
    vendors()->engine_notes[2] = TENSOR_CORES;
    CHECK_INT(convolutions_of(8, CV_FLOAT16), 1);
    CHECK_INT(vendors()->engine, 2);
    CHECK_INT(convolutions_of(8, CV_FLOAT32), 1);
    CHECK_INT(vendors()->engine, 3);
    const int64_t choices = vendors()->choices;
    CHECK_INT(convolutions_of(8, CV_FLOAT32), 1);
    CHECK_INT(vendors()->choices, choices);
    cv_set_tf32(true);
    CHECK_INT(convolutions_of(8, CV_FLOAT32), 1);
    CHECK_INT(vendors()->engine, 2);
    cv_set_tf32(false);
    CHECK_OK(cv_shutdown());
    CHECK_INT(vendors()->descriptors, 0);
}

static void layers_go_through_plain_products_where_they_must(void) {
    cv_array *x = NEW(cv_empty, DIMS(64, 64), CV_FLOAT16, CV_ROW_MAJOR, HERE);
    cv_array *bias = NEW(cv_empty, DIMS(64), CV_FLOAT16, CV_ROW_MAJOR, HERE);
    const int64_t runs = vendors()->runs;
    CHECK(!cv_is_pending(NEW(cv_linear, x, x, bias, CV_ACTIVATION_GELU_TANH)));
    CHECK_INT(vendors()->biased_products, 1);
    vendors()->has_no_kernel = true;
    NEW(cv_linear, x, x, bias, CV_ACTIVATION_NONE);
    CHECK_INT(vendors()->biased_products, 1);
    CHECK_INT(convolutions_of(9, CV_FLOAT16), 0);
    vendors()->has_no_kernel = false;
    CHECK_OK(cv_shutdown());
    vendors()->dnn_is_older = true;
    CHECK_INT(convolutions_of(9, CV_FLOAT16), 0);
    CHECK_INT(vendors()->runs - runs, 3);
}

int main(int count, char **words) {
    if (!CHECK(count == 2) || !CHECK_OK(cv_add_dependency_folder(words[1])))
        return check_summary();
    TEST(bfloat16_products_go_through_float32);
    TEST(small_eigenproblems_take_little_scratch);
    TEST(cudnn_runs_its_first_choice_that_keeps_the_promises);
    TEST(layers_go_through_plain_products_where_they_must);
    TEST(another_failure_is_named_and_not_repeated);
    TEST(spare_memory_goes_to_a_vendor_that_lacks_it);
    TEST(with_none_to_spare_it_is_out_of_memory);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
