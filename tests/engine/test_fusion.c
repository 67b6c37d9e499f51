/* What fuses, and where fusion stops, as the counters and the memory queries show it. */
#include "support.h"

#include <math.h>

enum { COUNT = 1 << 18, SIDE = 512 };

static cv_array *add(cv_array *a, cv_array *b) { return NEW(cv_add, a, b); }
static cv_array *sub(cv_array *a, cv_array *b) { return NEW(cv_sub, a, b); }
static cv_array *mul(cv_array *a, cv_array *b) { return NEW(cv_mul, a, b); }
static cv_array *times(double scale, cv_array *x) { return mul(number(scale), x); }

static cv_array *gelu(cv_array **in) {
    cv_array *x = in[0];
    cv_array *inner = times(0.7978845608, add(x, mul(mul(times(0.044715, x), x), x)));
    return mul(times(0.5, x), add(number(1), NEW(cv_tanh, inner)));
}

static cv_array *normal_cdf(cv_array *d) {
    return times(0.5, add(number(1), NEW(cv_erf, times(0.7071067811865476, d))));
}

static cv_array *call_price(cv_array **in) {
    cv_array *spot = in[0], *strike = in[1], *years = in[2];
    cv_array *spread = times(0.3, NEW(cv_sqrt, years));
    cv_array *drift = add(NEW(cv_log, NEW(cv_div, spot, strike)), times(0.065, years));
    cv_array *d1 = NEW(cv_div, drift, spread);
    cv_array *discounted = mul(strike, NEW(cv_exp, times(-0.02, years)));
    return sub(mul(spot, normal_cdf(d1)), mul(discounted, normal_cdf(sub(d1, spread))));
}

static cv_array *mean_of_neighbours(cv_array **in) {
    cv_array *vertical = add(block(in[0], 0, -3, 1, -2), block(in[0], 2, -1, 1, -2));
    return times(0.25, add(add(vertical, block(in[0], 1, -2, 0, -3)), block(in[0], 1, -2, 2, -1)));
}

static cv_array *generated(cv_array **in) {
    cv_array *ramp = NEW(cv_radius_ramp, DIMS(SIDE, SIDE), CV_FLOAT32, HERE);
    cv_manual_seed(1);
    cv_array *noise = NEW(cv_randn_like, in[0], CV_FLOAT32);
    return NEW(cv_cast, add(mul(ramp, noise), NEW(cv_ones_like, in[0], CV_INT8)), CV_FLOAT16);
}

static void expressions_take_one_kernel_and_keep_their_bits(void) {
    cv_array *(*const expressions[])(cv_array **) = {gelu, call_price, mean_of_neighbours,
                                                     generated};
    for (size_t i = 0; i < 2 * COUNT_OF(expressions); i++) {
        cv_array *inputs[3];
        for (int j = 0; j < 3; j++)
            inputs[j] = uniform(DIMS(SIDE, SIDE), i % 2 ? CV_FLOAT64 : CV_FLOAT32);
        cv_set_fusion(true);
        start_measuring();
        cv_array *fused = expressions[i / 2](inputs);
        CHECK(cv_is_pending(fused));
        CHECK_INT(measured().steps + measured().allocations, 0);
        CHECK(!cv_is_pending(evaluated(fused)));
        CHECK_INT(measured().steps, 1);
        CHECK_INT(measured().allocations, 1);
        CHECK_AT_MOST(measured().peak, bytes_of(fused) + 512);

        cv_set_fusion(false);
        cv_array *unfused = expressions[i / 2](inputs);
        CHECK(!cv_fusion_enabled() && !cv_is_pending(unfused));
        CHECK(measured().steps > 4);
        CHECK_THAT(digest(fused) == digest(unfused), "case %d differs when fused", (int)i);
        release_kept();
    }
}

static void reductions_do_not_store_a_pending_input(void) {
    cv_array *a = uniform(DIMS(SIDE, SIDE), CV_FLOAT32), *b = uniform(DIMS(SIDE, SIDE), CV_FLOAT32);
    start_measuring();
    cv_array *squares = mul(sub(a, b), sub(a, b));
    evaluated(sum_of(squares));
    CHECK_AT_MOST(measured().steps, 2);
    CHECK_AT_MOST(measured().peak, bytes_of(a) / 16);
    evaluated(NEW(cv_mean, sub(a, b), DIMS(1), false, CV_DTYPE_AUTO));
    evaluated(NEW(cv_argmax, add(a, b), DIMS(0), false, 0));
    CHECK_AT_MOST(measured().peak, bytes_of(a) / 2);
}

static void assigning_a_pending_source_is_one_kernel(void) {
    cv_array *x = counting(DIMS(COUNT), CV_FLOAT64), *y = counting(DIMS(COUNT), CV_FLOAT64);
    start_measuring();
    CHECK_OK(cv_assign(y, add(times(2, x), number(1))));
    CHECK_INT(measured().steps, 1);
    CHECK_INT(measured().allocations, 0);
    CHECK(item(sum_of(y)) == (double)COUNT * COUNT);
}

static void errors_come_from_the_call_that_made_them(void) {
    cv_array *result = NULL, *pending = times(2, counting(DIMS(2, 3), CV_FLOAT32));
    cv_array *other = NEW(cv_ones, DIMS(4), CV_FLOAT32, CV_ROW_MAJOR, HERE);
    CHECK_INT(cv_add(&result, pending, other), CV_SHAPE_ERROR);
    CHECK_ERROR("cv_add: shapes (2, 3) and (4) do not broadcast");
    CHECK_INT(cv_gcd(&result, pending, pending), CV_TYPE_ERROR);
    CHECK_ERROR("float32");
    CHECK(result == NULL && cv_is_pending(pending));
}

static void scalars_and_sizes_make_no_new_kernels(void) {
    for (int i = 0; i < 50; i++) {
        cv_array *x = counting(DIMS(1024 + 64 * i), CV_FLOAT64);
        cv_array *y = add(times(i + 4.5, x), NEW(cv_pow, x, number(i + 4)));
        CHECK(fabs(item(NEW(cv_select, y, 0, 1, 0)) - (i + 5.5)) < 1e-12);
        if (i == 0)
            start_measuring();
    }
    CHECK_INT(measured().kernels, 0);
}

static void a_long_chain_is_cut_into_few_kernels(void) {
    enum { LINKS = 5000 };
    cv_array *x = VECTOR(CV_INT64, 0, 1), *one = integer(1);
    start_measuring();
    for (int i = 0; i < LINKS; i++)
        x = add(x, one);
    CHECK(measured().steps > 0);
    CHECK_VALUES(x, LINKS, LINKS + 1);
    CHECK_AT_MOST(measured().steps, LINKS / 16);
    CHECK_AT_MOST(measured().kernels, 10);
}

static int64_t steps_of_a_wide_sum(bool release_early) {
    cv_array *inputs[100], *sum = integer(0);
    for (int i = 0; i < 100; i++)
        inputs[i] = VECTOR(CV_INT32, i, 1);
    start_measuring();
    for (int i = 0; i < 100; i++) {
        cv_array *next = add(sum, inputs[i]);
        if (release_early) {
            drop(sum);
            drop(inputs[i]);
        }
        sum = next;
    }
    CHECK_VALUES(sum, 4950, 100);
    return measured().steps;
}

static void cuts_do_not_depend_on_which_handles_live(void) {
    int64_t steps = steps_of_a_wide_sum(false);
    CHECK_AT_MOST(steps, 30);
    CHECK_INT(steps_of_a_wide_sum(true), steps);
}

static void a_node_that_a_second_kernel_needs_is_stored(void) {
    cv_array *shared = NEW(cv_exp, uniform(DIMS(COUNT), CV_FLOAT32));
    evaluated(times(2, shared));
    CHECK(cv_is_pending(shared));
    evaluated(add(shared, number(1)));
    CHECK(!cv_is_pending(shared));
}

static void a_node_that_is_broadcast_is_stored(void) {
    cv_array *row = NEW(cv_exp, uniform(DIMS(SIDE), CV_FLOAT32));
    evaluated(add(uniform(DIMS(SIDE, SIDE), CV_FLOAT32), row));
    CHECK(!cv_is_pending(row));
}

static void views_of_a_pending_array_share_its_future_storage(void) {
    cv_array *base = times(2, counting(DIMS(2, 3), CV_FLOAT32));
    start_measuring();
    cv_array *row = NEW(cv_select, base, 0, 1, 0), *turned = NEW(cv_transpose, base, 0, 1);
    CHECK(cv_is_pending(row) && cv_shares_storage(row, turned));
    CHECK_OK(cv_eval(ARRAYS(row, turned, base)));
    CHECK_INT(measured().steps, 1);
    CHECK_INT(measured().allocations, 1);
    CHECK_OK(cv_assign(row, number(-1)));
    CHECK_VALUES(turned, 0, -1, 2, -1, 4, -1);
}

int main(void) {
    TEST(expressions_take_one_kernel_and_keep_their_bits);
    TEST(reductions_do_not_store_a_pending_input);
    TEST(assigning_a_pending_source_is_one_kernel);
    TEST(errors_come_from_the_call_that_made_them);
    TEST(scalars_and_sizes_make_no_new_kernels);
    TEST(a_long_chain_is_cut_into_few_kernels);
    TEST(cuts_do_not_depend_on_which_handles_live);
    TEST(a_node_that_a_second_kernel_needs_is_stored);
    TEST(a_node_that_is_broadcast_is_stored);
    TEST(views_of_a_pending_array_share_its_future_storage);
    return check_summary();
}
