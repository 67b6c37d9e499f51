/* Transforms against the sums that define them, or the error of a build without the CPU's FFT. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

#define WHOLE (-1)

static double largest_gap(const cv_array *a, const cv_array *b) {
    return item(NEW(cv_norm, NEW(cv_sub, a, b), ALL_AXES, false, INFINITY));
}

#ifdef CUDAVEC_WITH_CPU_FFT

static cv_array *first_frequencies(const cv_array *x, int64_t count) {
    const int64_t length = cv_shape(x)[0], lines = cv_shape(x)[1];
    const size_t in_bytes = (size_t)(length * lines) * sizeof(double);
    double *in = malloc(in_bytes), *out = calloc((size_t)(2 * count * lines), sizeof *out);
    if (!in || !out)
        abort();
    CHECK_OK(cv_to_host(in, (int64_t)in_bytes, NEW(cv_cast, x, CV_FLOAT64), CV_ROW_MAJOR));
    for (int64_t k = 0; k < count; k++) {
        for (int64_t t = 0; t < length; t++) {
            double angle = -6.283185307179586 * (double)(k * t % length) / (double)length;
            double cosine = cos(angle), sine = sin(angle);
            for (int64_t j = 0; j < lines; j++) {
                out[2 * (k * lines + j)] += in[t * lines + j] * cosine;
                out[2 * (k * lines + j) + 1] += in[t * lines + j] * sine;
            }
        }
    }
    cv_array *result = NEW(cv_from_host, out, 16 * count * lines, DIMS(count, lines), CV_COMPLEX128,
                           CV_ROW_MAJOR, HERE);
    free(in);
    free(out);
    return result;
}

static void check_columns(int64_t length, int64_t lines, cv_dtype dtype) {
    const double tolerance = (dtype == CV_FLOAT32 ? 2e-6 : 1e-14) * (double)length;
    cv_array *x = uniform(DIMS(length, lines), dtype);
    cv_array *whole = NEW(cv_fft, x, WHOLE, 0, CV_FFT_BACKWARD);
    cv_array *half = NEW(cv_rfft, x, WHOLE, 0, CV_FFT_BACKWARD);
    const double gaps[] = {largest_gap(whole, first_frequencies(x, length)),
                           largest_gap(half, first_frequencies(x, length / 2 + 1)),
                           largest_gap(NEW(cv_ifft, whole, WHOLE, 0, CV_FFT_BACKWARD), x),
                           largest_gap(NEW(cv_irfft, half, length, 0, CV_FFT_BACKWARD), x)};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        CHECK_THAT(gaps[i] < tolerance, "transform %d of %s %d x %d is off by %g", (int)i,
                   cv_dtype_name(dtype), (int)length, (int)lines, gaps[i]);
    release_kept();
}

/* One line, a part of a vector, and enough for several threads with some left over. */
static void any_length_and_number_of_lines(void) {
    static const int64_t lengths[] = {1, 2, 3, 4, 6, 31, 37, 62, 74, 120}, lines[] = {1, 3, 301};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (size_t j = 0; j < COUNT_OF(lines); j++) {
            check_columns(lengths[i], lines[j], CV_FLOAT32);
            check_columns(lengths[i], lines[j], CV_FLOAT64);
        }
    }
}

static void a_line_has_the_same_bits_alone_and_in_a_batch(void) {
    static const int64_t lengths[] = {74, 105, 120};
    for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
        cv_array *x = uniform(DIMS(301, lengths[i / 2]), i % 2 ? CV_FLOAT32 : CV_FLOAT64);
        cv_array *all = NEW(cv_rfft, x, WHOLE, 1, CV_FFT_BACKWARD);
        for (int64_t row = 0; row < 301; row += 75)
            CHECK(digest(NEW(cv_rfft, NEW(cv_select, x, 0, row, 0), WHOLE, 0, CV_FFT_BACKWARD)) ==
                  digest(NEW(cv_select, all, 0, row, 0)));
    }
}

#else

static void a_transform_names_what_the_build_left_out(void) {
    cv_array *x = counting(DIMS(8), CV_FLOAT32), *result = NULL;
    CHECK_INT(cv_fft(&result, x, WHOLE, 0, CV_FFT_BACKWARD), CV_MISSING_LIBRARY);
    CHECK_ERROR("CUDAVEC_CPU_FFT=OFF");
    CHECK_INT(cv_convolve(&result, x, x, CV_CONVOLVE_SAME, CV_BOUNDARY_ZERO, CV_METHOD_FFT),
              CV_MISSING_LIBRARY);
    CHECK_ERROR("KISS FFT");
    CHECK(!result);
}

#endif

static void a_large_mask_needs_no_choice_of_method(void) {
    cv_array *x = uniform(DIMS(4096), CV_FLOAT64);
    CHECK(largest_gap(
              NEW(cv_convolve, x, x, CV_CONVOLVE_SAME, CV_BOUNDARY_ZERO, CV_METHOD_AUTO),
              NEW(cv_convolve, x, x, CV_CONVOLVE_SAME, CV_BOUNDARY_ZERO, CV_METHOD_DIRECT)) < 1e-9);
}

int main(void) {
#ifdef CUDAVEC_WITH_CPU_FFT
    TEST(any_length_and_number_of_lines);
    if (!check_on_gpu())
        TEST(a_line_has_the_same_bits_alone_and_in_a_batch);
#else
    if (!check_on_gpu())
        TEST(a_transform_names_what_the_build_left_out);
#endif
    TEST(a_large_mask_needs_no_choice_of_method);
    return check_summary();
}
