/* Opening and closing tapes, and what a caller puts on them. */
#include "ops/gradient/tapes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = 1 << 20 };

static _Thread_local cv_tape *innermost;

bool cv_is_tracing(void) {
    call_begin(__func__);
    const bool tracing = journal_now() || recording_now();
    call_end();
    return tracing;
}

cv_status cv_detach(cv_array **result, const cv_array *x) {
    call_begin(__func__);
    x = array_argument(x, "x");
    watcher_pause(1);
    return call_return(result, array_clone(x, CV_ROW_MAJOR));
}

static void leaf_rule(const backward *step) { step->results[0] = step->gradients[0]; }

/* The outermost tape tags a second handle of the caller's memory, so that no weight is copied. That
 * memory cannot change before the journal closes, so the others take a pending copy. */
static const cv_array *leaf_make(cv_tape *tape, const cv_array *x) {
    if (!(x = array_shadowed(array_argument(x, "an array"), false)) ||
        !dtype_inexact_check(x->dtype))
        return NULL;
    const bool shares = tape->depth == 0 && array_is_dense(x) && !storage_is_borrowed(x->storage);
    watcher_pause(1);
    const cv_array *leaf = shares ? array_view(x) : array_clone(x, CV_ROW_MAJOR);
    watcher_pause(-1);
    if (!leaf || !journal_append(tape->log, &leaf, 1, (taping){leaf_rule, KEEP_NOTHING, INPUTS(x)},
                                 axis_bit(tape->depth), shares))
        return NULL;
    leaf->storage->watched = tape->log->serial;
    cv_array *outline = outline_of(leaf);
    if (!outline)
        return NULL;
    memcpy(outline->names, x->names, sizeof x->names);
    tape->leaves[tape->count++] = array_retain(outline);
    return leaf;
}

static void tape_close(cv_tape *tape) {
    for (; tape->open; innermost = innermost->outer) {
        innermost->open = false;
        innermost->end_step = tape->log->step_count;
        innermost->end_variable = tape->log->variable_count;
    }
    journal_leave(tape->log, tape->depth);
}

static bool is_open_here(const cv_tape *tape) {
    return (tape->open && tape->log == journal_now()) ||
           fail(CV_INVALID_ARGUMENT, "the tape is not open on this thread");
}

static void tape_free(cv_tape *tape) {
    if (tape->open)
        tape_close(tape);
    while (tape->count > 0)
        array_release(tape->leaves[--tape->count]);
    while (tape->output_count > 0)
        array_release(tape->outputs[--tape->output_count]);
    free((void *)tape->outputs);
    journal_release(tape->log);
    free(tape);
}

cv_status cv_tape_begin(cv_tape **result, cv_array **results, const cv_array *const *arrays,
                        int64_t count) {
    call_begin(__func__);
    if (!require(result, "tape") ||
        !list_check((const void *)results, count, MOST_ARRAYS, "results") ||
        !arrays_check(arrays, count, "arrays"))
        return call_end();
    const cv_array **leaves = call_scratch(count, sizeof(cv_array *));
    cv_tape *tape =
        leaves ? host_allocate(sizeof *tape + (size_t)count * sizeof(cv_array *)) : NULL;
    journal *log = tape ? journal_enter(&tape_watcher) : NULL;
    if (!log) {
        free(tape);
        return call_end();
    }
    *tape = (cv_tape){log, innermost, log->depth - 1, log->variable_count, .open = true};
    innermost = tape;
    for (int64_t i = 0; i < count && !call_failed(); i++)
        leaves[i] = leaf_make(tape, arrays[i]);
    tape->first_step = log->step_count;
    if (call_failed() || !results_hand_over(results, leaves, count))
        tape_free(tape);
    else
        *result = tape;
    return call_end();
}

cv_status cv_tape_end(cv_tape *tape, const cv_array *const *outputs, int64_t count) {
    call_begin(__func__);
    if (!require(tape, "tape") || !is_open_here(tape) || !arrays_check(outputs, count, "outputs"))
        return call_end();
    cv_array **outlines = (cv_array **)host_allocate((size_t)count * sizeof(cv_array *));
    for (int64_t i = 0; i < count && !call_failed(); i++) {
        journal_tapes_of(tape->log, outputs[i]);
        outlines[i] = outline_of(outputs[i]);
    }
    if (call_failed()) {
        free((void *)outlines);
        return call_end();
    }
    for (tape->outputs = outlines; tape->output_count < count; tape->output_count++)
        array_retain(outlines[tape->output_count]);
    tape_close(tape);
    return call_end();
}

void cv_tape_free(cv_tape *tape) {
    if (!tape)
        return;
    call_begin(__func__);
    if (tape->running)
        fail(CV_INVALID_ARGUMENT, "the tape is in use");
    else if (!tape->open || is_open_here(tape))
        tape_free(tape);
    call_end();
}

void custom_marker(const backward *step) { (void)step; }

cv_status cv_custom_gradient(cv_array **results, const cv_array *const *outputs, int64_t count,
                             const cv_array *const *inputs, int64_t input_count,
                             cv_gradient_function function, void *context) {
    call_begin(__func__);
    const custom_rule rule = {function, context};
    if (!function)
        fail(CV_INVALID_ARGUMENT, "function is NULL");
    if (call_failed() || !list_check((const void *)results, count, MOST_ARRAYS, "results") ||
        !list_check((const void *)inputs, input_count, MOST_ARRAYS, "inputs") ||
        !arrays_check(outputs, count, "outputs") || !arrays_check(inputs, input_count, "inputs"))
        return call_end();
    const cv_array **copies = call_scratch(count, sizeof(cv_array *));
    for (int64_t i = 0; i < count && !call_failed(); i++) {
        if (tape_follows(outputs[i]))
            fail(CV_UNSUPPORTED, "the function uses an array that is being differentiated, but is "
                                 "not among its arguments");
        copies[i] = array_clone(array_argument(outputs[i], "an output"), CV_ROW_MAJOR);
    }
    if (!call_failed() && tape_pause(inputs, (int)input_count))
        tape_resume_all(copies, (int)count,
                        (taping){custom_marker, KEEP_INPUTS | KEEP_OUTPUTS, inputs,
                                 (int)input_count, OPTIONS(rule)});
    return call_failed() ? call_end() : call_return_list(results, copies, count);
}
