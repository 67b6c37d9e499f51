/* Each allocation of each call fails in turn, on the host and on the device. The call must report
 * it, change nothing, leak nothing, and work when it is repeated. */
#include "failing_malloc.h"
#include "support.h"

enum { SIDE = 32, LIMIT_STEP = 1024 };

#define AUTO CV_DTYPE_AUTO
#define BY(index) SUBSCRIPTS({.kind = CV_SUBSCRIPT_ARRAY, .array = (index)})

/* The operands, made afresh for each attempt. All but `x`, `other` and `rows` are pending. */
static cv_array *x, *turned, *reader, *row_reader, *mask, *rows, *places, *scalar;
static cv_array *other, *total, *centred, *joined;
static cv_array *out[2];

static void make_operands(void) {
    cv_manual_seed(1);
    x = counting(DIMS(SIDE, SIDE), CV_FLOAT64);
    turned = NEW(cv_transpose, x, 0, 1);
    scalar = number(2);
    reader = NEW(cv_add, NEW(cv_mul, x, scalar), turned);
    row_reader = NEW(cv_neg, NEW(cv_select, x, 0, 1, 0));
    mask = NEW(cv_gt, x, number(500));
    rows = VECTOR(CV_INT32, 3, 1, 4);
    places = NEW(cv_randint, 0, SIDE, DIMS(1, SIDE), CV_INT64, HERE);
    other = counting(DIMS(SIDE, SIDE), CV_FLOAT64);
    total = NEW(cv_sum, NEW(cv_mul, other, x), DIMS(0), true, AUTO);
    centred = NEW(cv_sub, other, total);
    joined = NEW(cv_cat, ARRAYS(NEW(cv_roll, centred, DIMS(1), DIMS(0)), total), 0);
    out[0] = out[1] = NULL;
}

/* Of every value that the caller can see, the next random number included. */
static uint64_t digest_of_state(void) {
    cv_array *next = NEW(cv_rand, DIMS(1), CV_FLOAT64, HERE);
    cv_array *visible[] = {x, reader, row_reader, mask, other, joined, total, out[0], out[1], next};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(visible); i++)
        hash = 31 * hash + (visible[i] ? digest(visible[i]) : 0);
    return hash;
}

static cv_status move_into_x(void) {
    cv_retain(reader);
    cv_status status = cv_assign_move(x, reader);
    if (status != CV_OK)
        cv_release(reader);
    return status;
}

static cv_status borrow(cv_array *array) {
    void *address;
    cv_status status = cv_borrow(&address, array);
    return status == CV_OK ? cv_unborrow(array) : status;
}

static cv_status print(void) {
    char *text = NULL;
    cv_status status = cv_to_text(&text, reader);
    cv_free_text(text);
    return status;
}

static cv_status explain(void) {
    char *text = NULL;
    cv_status status = cv_explain(&text, ARRAYS(joined, x, reader));
    cv_free_text(text);
    return status;
}

static cv_status assign_two(cv_array *a, cv_array *b, const cv_array *to_a, const cv_array *to_b) {
    return cv_assign_all((cv_array *[]){a, b}, ARRAYS(to_a, to_b));
}

/* Parts of two arrays, each from its own neighbours. */
static cv_status shift_parts(void) {
    cv_array *parts[4] = {NULL};
    cv_status status = CV_OK;
    for (int i = 0; i < 4 && status == CV_OK; i++)
        status = cv_narrow(&parts[i], i % 2 ? other : x, i % 2, i / 2, SIDE - 1, 0);
    if (status == CV_OK)
        status = assign_two(parts[0], parts[1], parts[2], parts[3]);
    for (int i = 0; i < 4; i++)
        cv_release(parts[i]);
    return status;
}

/* Enough readers for an index of them. */
static cv_status write_among_readers(void) {
    cv_array *row = NULL, *readers[20] = {NULL};
    cv_status status = cv_select(&row, x, 0, 1, 0);
    for (size_t i = 0; i < COUNT_OF(readers) && status == CV_OK; i++)
        status = cv_neg(&readers[i], row);
    if (status == CV_OK)
        status = cv_assign(row, scalar);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        cv_release(readers[i]);
    cv_release(row);
    return status;
}

static double host[SIDE][SIDE];
static bool answer;

/* clang-format off */
#define CALLS(CALL) \
    CALL(cv_scalar_int(out, 3)) \
    CALL(cv_zeros(out, DIMS(SIDE, SIDE), AUTO, CV_COLUMN_MAJOR, HERE)) \
    CALL(cv_randn(out, DIMS(SIDE, SIDE), AUTO, HERE)) \
    CALL(cv_randperm(out, 500, AUTO, HERE, 0)) \
    CALL(cv_linspace(out, scalar, scalar, 500, true, AUTO, HERE)) \
    CALL(cv_eye(out, SIDE, SIDE, 1, AUTO, HERE)) \
    CALL(cv_meshgrid(out, ARRAYS(row_reader, row_reader), true)) \
    CALL(cv_one_hot(out, places, -1, AUTO, 0)) \
    CALL(cv_radius_ramp(out, DIMS(SIDE, SIDE), AUTO, HERE)) \
    CALL(cv_from_host(out, host, sizeof host, DIMS(SIDE, SIDE), CV_FLOAT64, CV_COLUMN_MAJOR, HERE)) \
    CALL(cv_to_host(host, sizeof host, reader, CV_COLUMN_MAJOR)) \
    CALL(cv_to_device(out, turned, CV_DEVICE_CPU)) \
    CALL(cv_clone(out, reader, CV_COLUMN_MAJOR)) \
    CALL(cv_save("out_of_memory.npy", reader)) \
    CALL(cv_load(out, "out_of_memory.npy", HERE)) \
    CALL(print()) \
    CALL(cv_rename(out, reader, LIST(const char *, "rows", "columns"))) \
    CALL(cv_add(out, reader, row_reader)) \
    CALL(cv_where(out, mask, reader, scalar)) \
    CALL(cv_clamp(out, reader, scalar, x)) \
    CALL(cv_isclose(out, reader, x, 0.5, 0, false)) \
    CALL(cv_nan_to_num(out, reader, NULL, NULL, NULL)) \
    CALL(cv_prelu_backward(out, out + 1, x, reader, row_reader)) \
    CALL(cv_eval(ARRAYS(reader, row_reader, mask))) \
    CALL(cv_eval(ARRAYS(joined, centred, reader))) \
    CALL(explain()) \
    CALL(cv_sync(HERE)) \
    CALL(assign_two(x, other, centred, reader)) \
    CALL(assign_two(x, other, other, turned)) \
    CALL(shift_parts()) \
    CALL(write_among_readers()) \
    CALL(cv_mvlgamma(out, row_reader, 150)) /* which passes the limit on nodes */ \
    CALL(cv_assign(x, turned)) \
    CALL(cv_assign(x, reader)) \
    CALL(cv_assign(reader, row_reader)) \
    CALL(move_into_x()) \
    CALL(borrow(x)) \
    CALL(borrow(reader)) \
    CALL(cv_fill_diagonal(x, scalar, false)) \
    CALL(cv_resize(turned, DIMS(2 * SIDE, SIDE))) \
    CALL(cv_sum(out, reader, ALL_AXES, false, AUTO)) \
    CALL(cv_std(out, reader, DIMS(0), false, 1)) \
    CALL(cv_max(out, out + 1, reader, DIMS(1), false, 0)) \
    CALL(cv_aminmax(out, out + 1, reader, DIMS(1), true)) \
    CALL(cv_norm(out, reader, DIMS(1), false, 3)) \
    CALL(cv_logsumexp(out, reader, DIMS(0), false)) \
    CALL(cv_approx_equal(&answer, reader, x, 1e-6)) \
    CALL(cv_matmul(out, reader, mask)) \
    CALL(cv_dot(out, row_reader, row_reader)) \
    CALL(cv_det(out, reader)) \
    CALL(cv_qr(out, out + 1, reader, true)) \
    CALL(cv_eigh(out, out + 1, reader, false, 0)) \
    CALL(cv_pinverse(out, reader, NULL, 0)) \
    CALL(cv_matrix_power(out, reader, 5, 0)) \
    CALL(cv_rfft(out, reader, 74, 1, CV_FFT_BACKWARD)) \
    CALL(cv_fftn(out, reader, DIMS(14, 31), ALL_AXES, CV_FFT_BACKWARD)) \
    CALL(cv_irfft(out, reader, 37, 0, CV_FFT_ORTHO)) \
    CALL(cv_convolve(out, reader, row_reader, CV_CONVOLVE_SAME, CV_BOUNDARY_WRAP, CV_METHOD_FFT)) \
    CALL(cv_correlate(out, reader, rows, CV_CONVOLVE_FULL, CV_BOUNDARY_ZERO, CV_METHOD_DIRECT)) \
    CALL(cv_cumsum(out, reader, 0, AUTO)) \
    CALL(cv_cummax(out, out + 1, reader, 1, 0)) \
    CALL(cv_softmax(out, reader, 0, AUTO)) \
    CALL(cv_sort(out, out + 1, reader, 0, true, 0)) \
    CALL(cv_median(out, out + 1, reader, ALL_AXES, false, 0)) \
    CALL(cv_topk(out, out + 1, reader, 3, 1, true, 0)) \
    CALL(cv_unique_counts(out, out + 1, reader)) \
    CALL(cv_histogram(out, out + 1, reader, 9, NULL, 0, NULL, false)) \
    CALL(cv_repeat_interleave(out, rows, rows, 0)) \
    CALL(cv_take_bounded(out, reader, 0, places, CV_BOUNDS_WRAP, NULL, 0)) \
    CALL(cv_masked_max(out, out + 1, reader, mask, DIMS(0), false, 0)) \
    CALL(cv_cyclic_hessian(out, reader, ALL_AXES)) \
    CALL(cv_kron(out, rows, reader)) \
    CALL(cv_reshape(out, turned, DIMS(-1), CV_ROW_MAJOR)) \
    CALL(cv_split(out, reader, DIMS(1, SIDE - 1), 0)) \
    CALL(cv_cat(out, ARRAYS(reader, x, mask), 1)) \
    CALL(cv_stack(out, ARRAYS(reader, x), 0)) \
    CALL(cv_roll(out, reader, DIMS(1, 2), DIMS(0, 1))) \
    CALL(cv_pad(out, reader, DIMS(1, 2, 3, 4), CV_PAD_REFLECT, NULL)) \
    CALL(cv_repeat(out, reader, DIMS(2, 1))) \
    CALL(cv_tril(out, reader, 0)) \
    CALL(cv_diagflat(out, row_reader, 1)) \
    CALL(cv_index(out, reader, BY(rows), 0)) \
    CALL(cv_index(out, reader, BY(mask), 0)) \
    CALL(cv_index_assign(x, BY(rows), row_reader, true, 0)) \
    CALL(cv_index_assign(x, BY(mask), scalar, false, 0)) \
    CALL(cv_gather(out, reader, 0, places, 0)) \
    CALL(cv_scatter_assign(x, 0, places, turned, false, 0)) \
    CALL(cv_nonzero(out, reader, 0))
/* clang-format on */

#define NAME_OF(call) #call,
static const char *const names[] = {CALLS(NAME_OF)};

static cv_status make_call(size_t number) {
#define MAKE_IF_DUE(call) \
    if (number-- == 0)    \
        return call;
    CALLS(MAKE_IF_DUE)
    return CV_INVALID_ARGUMENT;
}

static void release_all(void) {
    cv_release(out[0]);
    cv_release(out[1]);
    release_kept();
    CHECK_OK(cv_trim_memory(HERE));
    CHECK_OK(cv_trim_memory(CV_DEVICE_CPU));
}

typedef enum shortage { ON_THE_HOST, ON_THE_DEVICE } shortage;

/* Makes the call with the `step`th shortage, and tells whether it met that shortage. */
static bool call_in_shortage(size_t number, shortage where, int step, cv_status *status) {
    if (where == ON_THE_DEVICE) {
        CHECK_OK(cv_set_memory_limit(HERE, memory_in_use() + (int64_t)step * LIMIT_STEP));
        *status = make_call(number);
        CHECK_OK(cv_set_memory_limit(HERE, 0));
        return *status == CV_OUT_OF_MEMORY;
    }
    /* Without spare records, each one that the call needs comes from malloc(). */
    CHECK_OK(cv_trim_memory(CV_DEVICE_CPU));
    malloc_fail_after(step);
    *status = make_call(number);
    return malloc_stop_failing();
}

/* The state after the call, or without it. */
static uint64_t undisturbed_state(size_t number, bool called) {
    make_operands();
    if (called)
        CHECK_THAT(make_call(number) == CV_OK, "%s: %s", names[number], cv_last_error());
    uint64_t state = digest_of_state();
    release_all();
    return state;
}

static int check_call(size_t number, shortage where) {
    const char *name = names[number];
    uint64_t before = undisturbed_state(number, false), after = undisturbed_state(number, true);
    int failures = 0;
    bool met = true;
    /* Looking at the state evaluates it, so each shortage comes twice: to look, and to repeat. */
    for (int attempt = 0; met; attempt++) {
        int step = attempt / 2, blocks = malloc_live_blocks();
        cv_status status;
        make_operands();
        met = call_in_shortage(number, where, step, &status);
        failures += status != CV_OK;
        CHECK_THAT(status == CV_OK || (status == CV_OUT_OF_MEMORY && !out[0] && !out[1]),
                   "%s at shortage %d gives %d: %s", name, step, status, cv_last_error());
        if (status != CV_OK && attempt % 2)
            CHECK_OK(status = make_call(number));
        CHECK_THAT(digest_of_state() == (status == CV_OK ? after : before),
                   "%s at shortage %d changes values", name, step);
        release_all();
        /* On a GPU a way round the shortage may add a kernel to the cache. */
        CHECK_THAT(memory_in_use() == 0 && (malloc_live_blocks() <= blocks || measured().kernels),
                   "%s at shortage %d leaks", name, step);
        start_measuring();
    }
    return failures;
}

static void check_calls(shortage where) {
    size_t calls_that_failed = 0;
    for (size_t number = 0; number < COUNT_OF(names); number++)
        calls_that_failed += check_call(number, where) > 0;
    CHECK(calls_that_failed > COUNT_OF(names) / 2);
}

static void each_host_allocation_fails(void) { check_calls(ON_THE_HOST); }

static void each_device_allocation_fails(void) { check_calls(ON_THE_DEVICE); }

static void each_allocation_fails_without_fusion(void) {
    cv_set_fusion(false);
    check_calls(ON_THE_HOST);
    check_calls(ON_THE_DEVICE);
}

static void each_allocation_of_a_fresh_start_fails(void) {
    cv_array *large = counting(DIMS(1 << 19), CV_FLOAT64);
    bool met = true;
    for (int step = 0; met; step++) {
        cv_array *sum = NULL;
        CHECK_OK(cv_shutdown());
        malloc_fail_after(step);
        cv_status status = cv_sum(&sum, large, ALL_AXES, false, AUTO);
        CHECK(status == CV_OK || (status == CV_OUT_OF_MEMORY && !sum));
        status = sum ? cv_eval(ARRAYS(sum)) : status;
        met = malloc_stop_failing();
        CHECK(status == CV_OK || status == CV_OUT_OF_MEMORY);
        CHECK(item(sum ? keep(sum) : sum_of(large)) == 0x1p18 * (0x1p19 - 1));
    }
}

int main(void) {
    TEST(each_host_allocation_fails);
    TEST(each_device_allocation_fails);
    TEST(each_allocation_fails_without_fusion);
    TEST(each_allocation_of_a_fresh_start_fails);
    return check_summary();
}
