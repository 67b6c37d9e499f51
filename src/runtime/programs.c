/* The exports of cudavec/compile.h. */
#include "graph/watch.h"
#include "ops/ops.h"
#include "trace/program.h"

enum { MOST_ARRAYS = 1 << 16 };

static bool arrays_listed(const cv_array *const *arrays, int64_t count, const char *name) {
    return list_check((const void *)arrays, count, MOST_ARRAYS, name) &&
           arrays_check(arrays, count, name);
}

cv_status cv_program_begin(cv_program **result, cv_array **results,
                           const cv_array *const *arguments, int64_t count) {
    call_begin(__func__);
    const bool valid =
        require((void *)result, "program") && arrays_listed(arguments, count, "arguments");
    const cv_array **stand_ins = valid ? call_scratch(count, sizeof(cv_array *)) : NULL;
    cv_program *program = stand_ins ? program_begin(stand_ins, arguments, (int)count) : NULL;
    if (program && results_hand_over(results, stand_ins, count))
        *result = program;
    else if (program)
        program_free(program);
    return call_end();
}

cv_status cv_program_end(cv_program *program, const cv_array *const *outputs, int64_t count) {
    call_begin(__func__);
    if (require(program, "program") &&
        (program_is_recorded_here(program) ||
         fail(CV_INVALID_ARGUMENT, "this thread is not recording the program"))) {
        const bool valid = arrays_listed(outputs, count, "outputs");
        program_end(program, outputs, valid ? (int)count : 0);
    }
    return call_end();
}

bool cv_program_accepts(const cv_program *program, const cv_array *const *arguments,
                        int64_t count) {
    call_begin(__func__);
    const bool accepts = program && arrays_listed(arguments, count, "arguments") &&
                         program_accepts(program, arguments, count);
    call_end();
    return accepts;
}

cv_status cv_program_wait(bool *done, const cv_program *program, double seconds) {
    call_begin(__func__);
    bool idle = true;
    if (require(done, "done") && require(program, "program") &&
        program_wait(&idle, program, seconds))
        *done = idle;
    return call_end();
}

static bool is_untraced(void) {
    return !(watcher_now() || recording_now()) ||
           fail(CV_UNSUPPORTED, "this thread is tracing; call the function as it stands");
}

/* Gives the results. */
static const cv_array **started(cv_run **rest, cv_array **results, int64_t result_count,
                                const cv_program *program, const cv_array *const *arguments,
                                int64_t count) {
    if (!require(program, "program") ||
        !list_check((void *)results, result_count, MOST_ARRAYS, "results") ||
        !arrays_listed(arguments, count, "arguments") || !is_untraced())
        return NULL;
    if (!program_accepts(program, arguments, count))
        fail(CV_INVALID_ARGUMENT, "the program was not recorded for such arguments and settings");
    else if (result_count != program->output_count)
        fail(CV_INVALID_ARGUMENT, "result_count must be %d", program->output_count);
    const cv_array **made = call_failed() ? NULL : call_scratch(result_count, sizeof(cv_array *));
    return made && program_run(rest, made, program, arguments) ? made : NULL;
}

cv_status cv_program_run(cv_array **results, int64_t result_count, const cv_program *program,
                         const cv_array *const *arguments, int64_t count) {
    call_begin(__func__);
    const cv_array **made = started(NULL, results, result_count, program, arguments, count);
    return made ? call_return_list(results, made, result_count) : call_end();
}

cv_status cv_program_start(cv_run **run, cv_array **results, int64_t result_count,
                           const cv_program *program, const cv_array *const *arguments,
                           int64_t count) {
    call_begin(__func__);
    cv_run *rest = NULL;
    const cv_array **made = require((void *)run, "run")
                                ? started(&rest, results, result_count, program, arguments, count)
                                : NULL;
    if (made && results_hand_over(results, made, result_count))
        *run = rest;
    else
        run_free(rest);
    return call_end();
}

cv_status cv_run_wait(bool *done, cv_run *run, double seconds) {
    call_begin(__func__);
    if (require(done, "done") && require(run, "run") && is_untraced())
        run_resume(done, run, seconds);
    return call_end();
}

void cv_run_free(cv_run *run) {
    if (!run)
        return;
    call_begin(__func__);
    run_free(run);
    call_end();
}

void cv_program_free(cv_program *program) {
    if (!program)
        return;
    call_begin(__func__);
    if (program->ended || program_is_recorded_here(program))
        program_free(program);
    else
        fail(CV_INVALID_ARGUMENT, "another thread is recording the program");
    call_end();
}
