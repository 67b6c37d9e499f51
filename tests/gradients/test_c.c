/* Tapes and programs through their C calls: misuse, and several threads at once. */
#include "check.h"
#include "cudavec.h"
#include "cudavec/flat.h"

#ifndef _WIN32
#include <pthread.h>
#endif

static cv_array *scalar(double value) {
    cv_array *x = NULL;
    CHECK_OK(cv_from_host(&x, &value, sizeof value, NULL, 0, CV_FLOAT64, CV_ROW_MAJOR,
                          CV_DEVICE_DEFAULT));
    return x;
}

static double taken(cv_array *x) {
    double value = 0;
    CHECK_OK(cv_item_float(&value, x));
    cv_release(x);
    return value;
}

#define ONE(x) (const cv_array *[]){x}, 1

/* Of x * x * factor. */
static cv_array *slope_at(const cv_array *x, const cv_array *factor) {
    cv_tape *tape = NULL;
    cv_array *leaf = NULL, *square = NULL, *slope = NULL;
    CHECK_OK(cv_tape_begin(&tape, &leaf, ONE(x)));
    CHECK_OK(cv_mul(&square, leaf, leaf));
    CHECK_OK(cv_tape_end(tape, ONE(square)));
    CHECK_OK(cv_tape_gradients(&slope, 1, tape, ONE(factor), true));
    cv_tape_free(tape);
    cv_release(leaf);
    cv_release(square);
    return slope;
}

static cv_program *slope_program(const cv_array *like, const cv_array *factor) {
    cv_program *program = NULL;
    cv_array *x = NULL;
    CHECK_OK(cv_program_begin(&program, &x, ONE(like)));
    cv_array *slope = slope_at(x, factor);
    CHECK_OK(cv_program_end(program, ONE(slope)));
    cv_release(x);
    cv_release(slope);
    return program;
}

static void tapes_refuse_misuse(void) {
    cv_array *x = scalar(3), *leaves[2] = {NULL}, *slope = NULL;
    cv_tape *outer = NULL, *inner = NULL;
    CHECK(cv_tape_begin(&outer, leaves, ONE(NULL)) != CV_OK && !outer && !cv_is_tracing());
    CHECK(cv_tape_begin(&outer, NULL, ONE(x)) != CV_OK && !outer && !cv_is_tracing());
    CHECK_OK(cv_tape_begin(&outer, &leaves[0], ONE(x)));
    CHECK_OK(cv_tape_begin(&inner, &leaves[1], ONE(x)));
    cv_tape_gradients(&slope, 1, outer, ONE(x), false);
    CHECK_ERROR("still open");
    CHECK_OK(cv_tape_end(outer, ONE(leaves[0])));
    CHECK(!cv_is_tracing());
    cv_tape_end(inner, NULL, 0);
    CHECK_ERROR("not open");
    cv_tape_gradients(&slope, 2, outer, ONE(x), false);
    CHECK_ERROR("1 stand-ins and 1 outputs");
    CHECK_OK(cv_tape_gradients(&slope, 1, outer, ONE(x), true));
    CHECK(taken(slope) == 3);
    cv_tape_gradients(&slope, 1, outer, ONE(x), true);
    CHECK_ERROR("last time");
    cv_tape_free(outer);
    cv_tape_free(inner);
    cv_tape_free(NULL);
    cv_release(leaves[0]);
    cv_release(leaves[1]);
    cv_release(x);
}

static void programs_refuse_misuse(void) {
    cv_array *x = scalar(3), *stand_in = NULL, *result = NULL;
    cv_program *program = NULL, *second = NULL;
    CHECK_OK(cv_program_begin(&program, &stand_in, ONE(x)));
    cv_program_begin(&second, NULL, NULL, 0);
    CHECK_ERROR("tracing already");
    CHECK(CudaMalloc(8) == NULL);
    CHECK_ERROR("not possible in a compiled function");
    cv_program_end(program, ONE(stand_in));
    CHECK_ERROR("CudaMalloc");
    CHECK(!cv_is_tracing() && !cv_program_accepts(program, ONE(x)));
    cv_program_run(&result, 1, program, ONE(x));
    CHECK_ERROR("not recorded for such");
    cv_program_free(program);
    cv_neg(&result, stand_in);
    CHECK_ERROR("escaped");
    cv_release(stand_in);

    program = slope_program(x, x);
    cv_program_run(&result, 2, program, ONE(x));
    CHECK_ERROR("result_count must be 1");
    CHECK_OK(cv_program_run(&result, 1, program, ONE(x)));
    CHECK(taken(result) == 18);
    cv_program_free(program);
    cv_release(x);
}

static cv_array *position(int64_t place) {
    cv_array *at = NULL;
    CHECK_OK(cv_from_host(&at, &place, sizeof place, (int64_t[]){1}, 1, CV_INT64, CV_ROW_MAJOR,
                          CV_DEVICE_DEFAULT));
    return at;
}

/* Gives the status of a run that reads x at `place`, and leaves its result. */
static cv_status read_in_short_waits(cv_array **result, const cv_program *program, int64_t place) {
    cv_array *at = position(place);
    cv_run *run = NULL;
    cv_status status = CV_OK;
    CHECK_OK(cv_program_start(&run, result, 1, program, ONE(at)));
    CHECK(run && cv_run_wait(&(bool){false}, run, -1) == CV_INVALID_ARGUMENT);
    cv_run_wait(NULL, run, 0);
    CHECK_ERROR("done is NULL");
    for (bool done = false; !done && status == CV_OK;)
        status = cv_run_wait(&done, run, 0.001);
    CHECK(cv_run_wait(&(bool){false}, run, 0) == (status == CV_OK ? CV_OK : CV_INVALID_ARGUMENT));
    cv_run_free(run);
    cv_release(at);
    return status;
}

static void a_started_run_reports_its_checks_later(void) {
    cv_array *x = NULL, *at = position(0), *stand_in = NULL, *result = NULL;
    cv_program *program = NULL;
    CHECK_OK(cv_from_host(&x, (double[]){4, 7}, 16, (int64_t[]){2}, 1, CV_FLOAT64, CV_ROW_MAJOR,
                          CV_DEVICE_DEFAULT));
    CHECK_OK(cv_program_begin(&program, &stand_in, ONE(at)));
    CHECK_OK(cv_index_select(&result, x, 0, stand_in, 0));
    CHECK_OK(cv_program_end(program, ONE(result)));
    cv_release(result);
    CHECK_OK(read_in_short_waits(&result, program, 1));
    CHECK(taken(result) == 7);
    CHECK(read_in_short_waits(&result, program, 9) != CV_OK);
    cv_release(result);
    cv_program_free(program);
    cv_release(stand_in);
    cv_release(at);
    cv_release(x);

    cv_run *run = (cv_run *)&program;
    x = scalar(3);
    program = slope_program(x, x);
    cv_program_start(NULL, &result, 1, program, ONE(x));
    CHECK_ERROR("run is NULL");
    cv_program_start(&run, &result, 2, program, ONE(x));
    CHECK_ERROR("result_count must be 1");
    CHECK_OK(cv_program_start(&run, &result, 1, program, ONE(x)));
    CHECK(!run && taken(result) == 18);
    cv_run_wait(&(bool){false}, run, 0);
    CHECK_ERROR("run is NULL");
    cv_run_free(run);
    cv_program_free(program);
    cv_release(x);
}

#ifndef _WIN32
static cv_array *shared_factor;
static cv_program *shared_program;

static void *slopes_take(void *unused) {
    for (int i = 0; i < 100; i++) {
        cv_array *x = scalar(i), *slope = NULL;
        cv_program *own = i % 2 ? slope_program(x, shared_factor) : NULL;
        CHECK(taken(slope_at(x, shared_factor)) == 10 * i);
        CHECK_OK(cv_program_run(&slope, 1, own ? own : shared_program, ONE(x)));
        CHECK(taken(slope) == 10 * i);
        CHECK_OK(cv_assign(shared_factor, shared_factor));
        cv_program_free(own);
        cv_release(x);
    }
    return unused;
}

static void threads_trace_side_by_side(void) {
    pthread_t threads[4];
    cv_array *like = scalar(0);
    shared_program = slope_program(like, shared_factor = scalar(5));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK_INT(pthread_create(&threads[i], NULL, slopes_take, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cv_program_free(shared_program);
    cv_release(shared_factor);
    cv_release(like);
}
#endif

int main(void) {
    RUN(tapes_refuse_misuse);
    RUN(programs_refuse_misuse);
    RUN(a_started_run_reports_its_checks_later);
#ifndef _WIN32
    RUN(threads_trace_side_by_side);
#endif
    int64_t in_use = -1;
    CHECK(cv_memory_in_use(&in_use, CV_DEVICE_DEFAULT) == CV_OK && in_use == 0);
    return check_summary();
}
