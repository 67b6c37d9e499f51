/* When a program runs as CUDA graphs. tests/compile/ checks what they compute. */
#include "stand_in.h"
#include "support.h"

static cv_array *state, *given;
static cv_program *program;

static cv_array *fresh(void) { return NEW(cv_empty, DIMS(5000), CV_FLOAT32, CV_ROW_MAJOR, HERE); }

/* Three kernels, a copy of the argument, and three more. */
static void record(bool copies) {
    cv_array *stand_in_of_given = NULL, *kept = fresh();
    state = fresh();
    given = fresh();
    CHECK_OK(cv_program_begin(&program, &stand_in_of_given, (const cv_array *[]){given}, 1));
    for (int i = 0; i < 6; i++) {
        CHECK_OK(
            cv_assign_move(state, take(NEW(cv_add, state, i == 5 ? stand_in_of_given : state))));
        if (i == 2 && copies)
            CHECK_OK(cv_assign(kept, stand_in_of_given));
    }
    CHECK_OK(cv_program_end(program, NULL, 0));
    cv_release(stand_in_of_given);
}

/* What that many runs add to the record. */
static stand_in_record run(int times, const cv_array *x, const cv_array *other) {
    const stand_in_record before = *stand_in();
    for (int i = 0; i < times; i++)
        CHECK_OK(cv_program_run(NULL, 0, program, i % 2 ? &other : &x, 1));
    return (stand_in_record){.launches = stand_in()->launches - before.launches,
                             .graphs_made = stand_in()->graphs_made - before.graphs_made,
                             .graph_launches = stand_in()->graph_launches - before.graph_launches,
                             .nodes_changed = stand_in()->nodes_changed - before.nodes_changed};
}

static void finish(void) {
    cv_program_free(program);
    CHECK_INT(stand_in()->graphs, 0);
}

static void later_runs_are_one_launch_of_a_graph(void) {
    record(true);
    const int64_t compiles = cv_read_counter(CV_COUNTER_COMPILES);
    const int64_t launches = cv_read_counter(CV_COUNTER_LAUNCHES);
    CHECK_INT(run(1, given, given).graph_launches, 0);
    const stand_in_record later = run(10, given, given);
    CHECK_INT(later.graphs_made, 1);
    CHECK_INT(later.graph_launches, 10);
    CHECK_INT(later.nodes_changed, 0);
    CHECK_INT(later.launches, 60);
    CHECK_INT(cv_read_counter(CV_COUNTER_LAUNCHES) - launches, 66);
    CHECK_INT(cv_read_counter(CV_COUNTER_COMPILES), compiles);
    finish();
}

static void another_argument_changes_only_its_kernel(void) {
    record(false);
    run(2, given, given);
    const stand_in_record later = run(10, fresh(), given);
    CHECK_INT(later.graphs_made, 0);
    CHECK_INT(later.graph_launches, 10);
    CHECK_INT(later.nodes_changed, 10);
    finish();
}

static void a_copy_stays_out_for_as_long_as_it_changes(void) {
    record(true);
    run(2, given, given);
    const stand_in_record changing = run(20, fresh(), given);
    CHECK_INT(changing.graphs_made, 2);
    CHECK_INT(changing.graph_launches, 40);
    CHECK_INT(run(10, given, given).graphs_made, 1);
    CHECK_INT(run(10, given, given).graph_launches, 10);
    finish();
}

static void a_graph_that_cannot_be_made_or_changed_costs_no_work(void) {
    static const char *const steps[] = {
        "cudaStreamCreateWithFlags",     "cudaStreamBeginCapture",
        "cudaLaunchKernelExC",           "cudaStreamEndCapture",
        "cudaGraphInstantiateWithFlags", "cudaGraphExecKernelNodeSetParams"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        record(false);
        run(1, given, given);
        stand_in()->failing = steps[i];
        stand_in()->failure = cudaErrorUnknown;
        stand_in()->calls_to_failure = 0;
        CHECK_INT(run(4, fresh(), given).launches, 24);
        CHECK_THAT(stand_in()->failure == cudaSuccess, "%s was not called", steps[i]);
        finish();
    }
}

static void a_program_outlives_a_shutdown(void) {
    record(true);
    run(3, given, given);
    CHECK_OK(cv_shutdown());
    CHECK_INT(stand_in()->graphs + stand_in()->libraries, 0);
    const stand_in_record later = run(3, given, given);
    CHECK_INT(later.launches, 18);
    CHECK_INT(later.graph_launches, 2);
    finish();
}

/* The wait is on a stream that follows the default one only as far as the check. */
static void a_wait_for_checks_leaves_later_work_running(void) {
    cv_array *positions = NEW(cv_zeros, DIMS(9), CV_INT64, CV_ROW_MAJOR, HERE), *own = NULL;
    state = fresh();
    CHECK_OK(cv_program_begin(&program, &own, (const cv_array *[]){positions}, 1));
    CHECK_OK(cv_assign_move(state, take(NEW(cv_add, state,
                                            NEW(cv_sum, NEW(cv_index_select, state, 0, own, 0),
                                                NULL, CV_ALL_AXES, false, CV_DTYPE_AUTO)))));
    CHECK_OK(cv_program_end(program, NULL, 0));
    cv_release(own);
    for (int i = 0; i < 3; i++) {
        stand_in()->waiting_stream = stand_in()->awaited_stream = NULL;
        run(1, positions, positions);
        CHECK(stand_in()->waiting_stream &&
              stand_in()->awaited_stream == stand_in()->waiting_stream);
    }
    finish();
}

/* Nothing is waited for until the GPU has all its work, which a check stops by itself. */
static void a_raw_kernel_and_a_write_elsewhere_do_not_hold_up_the_gpu(void) {
    cv_array *positions = NEW(cv_zeros, DIMS(9), CV_INT64, CV_ROW_MAJOR, HERE), *own = NULL;
    cv_array *count = NEW(cv_zeros, DIMS(9), CV_FLOAT32, CV_ROW_MAJOR, CV_DEVICE_CPU);
    state = fresh();
    CHECK_OK(cv_program_begin(&program, &own, (const cv_array *[]){positions}, 1));
    NEW(cv_index_select, state, 0, own, 0);
    CHECK_OK(cv_assign_move(count, take(NEW(cv_cos, count))));
    CHECK_OK(cv_raw_kernel("extern \"C\" __global__ void own() {}", "own", NULL, 0, DIMS(1),
                           DIMS(1), 0));
    CHECK_OK(cv_program_end(program, NULL, 0));
    cv_release(own);
    cv_run *rest = NULL;
    const int64_t stalls = stand_in_stalls(), downloads = stand_in()->downloads;
    CHECK_OK(cv_program_start(&rest, NULL, 0, program, (const cv_array *[]){positions}, 1));
    CHECK_CONTAINS(stand_in()->last.name, "cudavec_gated");
    CHECK_INT(stand_in_stalls(), stalls);
    bool done = false;
    CHECK_OK(cv_run_wait(&done, rest, 1));
    CHECK(done);
    CHECK_INT(stand_in()->downloads, downloads + 1);
    cv_run_free(rest);
    finish();
}

int main(void) {
    TEST(a_raw_kernel_and_a_write_elsewhere_do_not_hold_up_the_gpu);
    TEST(a_wait_for_checks_leaves_later_work_running);
    TEST(later_runs_are_one_launch_of_a_graph);
    TEST(another_argument_changes_only_its_kernel);
    TEST(a_copy_stays_out_for_as_long_as_it_changes);
    TEST(a_graph_that_cannot_be_made_or_changed_costs_no_work);
    TEST(a_program_outlives_a_shutdown);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
