/* Running a tape backwards. Rules only make pending arrays and call operations, so the gradients
 * fuse like any other work, and an outer tape follows them. */
#include "ops/gradient/tapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING = 64, MOST_WAITING_BYTES = 64 << 20 };

typedef struct pass {
    cv_tape *tape;
    cv_array **sums; /* the gradient of each of the tape's variables, or NULL */
    /* Leaves whose gradients are pending, and so keep larger arrays alive. */
    int waiting[MOST_WAITING], waiting_count;
    int64_t waiting_bytes;
    int leaf_end;
} pass;

/* x's place among the sums, or -1 if this tape does not follow it. */
static int place_of(const pass *self, const cv_array *x) {
    const cv_tape *tape = self->tape;
    const int found = x && array_size(x) > 0 ? journal_find(tape->log, x) : -1;
    const bool follows = found >= tape->first_variable && found < tape->end_variable &&
                         tape->log->variables[found].tapes & axis_bit(tape->depth);
    return follows ? found - tape->first_variable : -1;
}

/* The others are stored when the next one comes, since its product has just stored what they read.
 */
static void leaf_wait(pass *self, int place) {
    if (self->waiting_bytes > MOST_WAITING_BYTES || self->waiting_count == MOST_WAITING) {
        const cv_array *sums[MOST_WAITING];
        for (int i = 0; i < self->waiting_count; i++)
            sums[i] = self->sums[self->waiting[i]];
        arrays_evaluate(sums, self->waiting_count);
        self->waiting_bytes = self->waiting_count = 0;
    }
    if (array_is_pending(self->sums[place])) {
        self->waiting[self->waiting_count++] = place;
        self->waiting_bytes += self->sums[place]->storage->pending->size.bytes;
    }
}

static void gradient_add(pass *self, const cv_array *x, const cv_array *g) {
    const int place = place_of(self, x);
    if (place < 0 || !g)
        return;
    const cv_array *whole = self->tape->log->variables[self->tape->first_variable + place].whole;
    g = gradient_embedded(gradient_fitted(array_nameless(g), x), x, whole);
    if (self->sums[place])
        g = apply2(OP_add, self->sums[place], g);
    if (!g)
        return;
    array_retain(g);
    array_release(self->sums[place]);
    self->sums[place] = (cv_array *)g;
    if (place < self->leaf_end)
        leaf_wait(self, place);
}

/* ---- A caller's rule, which runs between two calls ---- */

static const cv_array *zeros_like(const cv_array *x) {
    return array_full(x->shape, x->ndim, weak_int(0), x->dtype, CV_ROW_MAJOR, x->device);
}

static const cv_array *for_caller(const cv_array *x) {
    return array_view(x && array_is_weak(x) ? x : array_backed(x));
}

static void custom_results_take(const backward *step, cv_array **given) {
    for (int i = 0; i < step->input_count; i++) {
        const cv_array *x = step->inputs[i];
        if (step->wanted[i] && !given[i])
            fail(CV_INVALID_ARGUMENT, "a custom rule gave no gradient for its array number %d",
                 i + 1);
        else if (step->wanted[i] && array_require(given[i], "a gradient") &&
                 !array_is_weak(given[i]) && !array_same_shape(given[i], x))
            fail(CV_SHAPE_ERROR,
                 "a custom rule gave a gradient of shape %s for an array of shape %s",
                 shape_text(given[i]->shape, given[i]->ndim).text,
                 shape_text(x->shape, x->ndim).text);
        if (step->wanted[i] && !call_failed())
            step->results[i] = array_view(array_source(given[i], x->dtype, x->device));
        if (given[i])
            array_take_back(given[i]);
    }
}

/* `arrays` holds the inputs, the outputs and their gradients, and room for as many as the inputs.
 */
static void custom_run(const backward *step, const cv_array **arrays) {
    const custom_rule rule = *(const custom_rule *)step->options;
    const int outputs = step->output_count, count = step->input_count + 2 * outputs;
    cv_array **given = (cv_array **)memset((void *)(arrays + count), 0,
                                           (size_t)step->input_count * sizeof(cv_array *));
    for (int i = 0; i < count; i++)
        arrays[i] = call_failed()
                        ? NULL
                        : for_caller(arrays[i] ? arrays[i] : zeros_like(arrays[i - outputs]));
    if (call_failed())
        return;
    for (int i = 0; i < count; i++)
        if (array_retain(arrays[i])->storage)
            arrays[i]->storage->exposed = true;
    const char *name = call_name();
    call_end();
    const cv_status status = rule.function(rule.context, given, step->inputs, step->input_count,
                                           step->outputs, step->gradients, outputs);
    call_begin(name);
    if (status != CV_OK)
        fail(status, "a custom rule failed: %.2000s", call_last_error());
    custom_results_take(step, given);
    for (int i = 0; i < count; i++)
        array_release((cv_array *)arrays[i]);
}

/* ---- Steps ---- */

static bool step_is_reached(const pass *self, const journal_step *step) {
    for (int i = 0; step->uses && i < step->output_count; i++) {
        const int place = place_of(self, step->uses[step->input_count + i].outline);
        if (place >= 0 && self->sums[place])
            return true;
    }
    return false;
}

/* The step is a copy, since rules may lengthen the journal. */
static void step_run(pass *self, journal_step step) {
    const size_t inputs = (size_t)step.input_count, outputs = (size_t)step.output_count;
    if (!step.rule) {
        fail(CV_UNSUPPORTED,
             "%s has no gradient; detach its operands, or give it one with custom_gradient",
             step.name);
        return;
    }
    const cv_array **arrays =
        (const cv_array **)host_allocate((3 * inputs + 2 * outputs) * sizeof(cv_array *) + inputs);
    if (!arrays)
        return;
    const cv_array **gradients = arrays + inputs + outputs,
                   **results = gradients + outputs + inputs;
    bool *wanted = (bool *)(results + inputs);
    for (size_t i = 0; i < inputs + outputs; i++)
        arrays[i] = use_value(self->tape->log, &step.uses[i]);
    for (size_t i = 0; i < inputs; i++) {
        wanted[i] = place_of(self, step.uses[i].outline) >= 0;
        results[i] = NULL;
    }
    for (size_t i = 0; i < outputs; i++) {
        const int place = place_of(self, step.uses[inputs + i].outline);
        gradients[i] = place < 0 ? NULL : array_view(self->sums[place]);
        if (gradients[i]) {
            array_release(self->sums[place]);
            self->sums[place] = NULL;
        }
    }
    const backward call = {
        arrays,       arrays + inputs, gradients, step.input_count, step.output_count,
        step.options, wanted,          results};
    if (!call_failed() && step.rule == custom_marker)
        custom_run(&call, arrays);
    else if (!call_failed())
        step.rule(&call);
    for (size_t i = 0; i < inputs && !call_failed(); i++)
        gradient_add(self, step.uses[i].outline, results[i]);
    free((void *)arrays);
}

static void steps_run(pass *self, bool last) {
    journal *log = self->tape->log;
    /* Any other tape of the journal may need the same steps. */
    const bool lets_go = last && log->references == 1;
    for (int place = self->tape->end_step - 1; place >= self->tape->first_step && !call_failed();
         place--) {
        if (step_is_reached(self, &log->steps[place]))
            step_run(self, log->steps[place]);
        temporaries_release(NULL, NULL);
        if (lets_go)
            step_let_go(&log->steps[place]);
    }
}

static void weight_add(pass *self, const cv_array *output, const cv_array *weight) {
    if (weight->ndim > 0 && !array_same_shape(weight, output))
        fail(CV_SHAPE_ERROR, "an output has the shape %s, but its weight %s",
             shape_text(output->shape, output->ndim).text,
             shape_text(weight->shape, weight->ndim).text);
    else if (place_of(self, output) >= 0)
        gradient_add(
            self, output,
            array_clone(array_source(weight, output->dtype, output->device), CV_ROW_MAJOR));
}

/* Independent of everything else, and packed. */
static const cv_array *leaf_gradient(const pass *self, const cv_array *leaf) {
    const int place = place_of(self, leaf);
    const cv_array *g = place < 0 ? NULL : self->sums[place];
    if (!g)
        g = zeros_like(leaf);
    else if (!array_fills_storage(g) || !array_is_contiguous(g, CV_ROW_MAJOR) ||
             g->references > 1 || g->storage->references > 1 || g->storage->exposed)
        g = array_clone(g, CV_ROW_MAJOR);
    return array_named(g, leaf->names);
}

static bool tape_check(const cv_tape *tape, int64_t result_count, int64_t count) {
    if (tape->spent && tape->fault == CV_OUT_OF_MEMORY)
        return fail(tape->fault, "%s", tape->fault_text);
    if (tape->open || tape->running || tape->spent)
        return fail(CV_INVALID_ARGUMENT, "the tape %s",
                    tape->open      ? "is still open"
                    : tape->running ? "is in use"
                                    : "has been used for the last time");
    return (result_count == tape->count && count == tape->output_count) ||
           fail(CV_INVALID_ARGUMENT, "the tape has %d stand-ins and %d outputs", tape->count,
                tape->output_count);
}

cv_status cv_tape_gradients(cv_array **results, int64_t result_count, cv_tape *tape,
                            const cv_array *const *weights, int64_t count, bool last) {
    call_begin(__func__);
    if (!require(tape, "tape") || !tape_check(tape, result_count, count) ||
        !list_check((const void *)results, result_count, INT32_MAX, "results") ||
        !arrays_check(weights, count, "weights"))
        return call_end();
    const size_t variables = (size_t)(tape->end_variable - tape->first_variable);
    pass self = {tape, (cv_array **)host_allocate(variables * sizeof(cv_array *))};
    if (!self.sums)
        return call_end();
    memset((void *)self.sums, 0, variables * sizeof(cv_array *));
    for (int i = 0; i < tape->count; i++)
        self.leaf_end += array_size(tape->leaves[i]) > 0;
    tape->running = true;
    for (int64_t i = 0; i < count && !call_failed(); i++)
        weight_add(&self, tape->outputs[i], weights[i]);
    tape->spent = last && !call_failed();
    steps_run(&self, last);
    tape->running = false;
    const cv_array **gradients = call_scratch(result_count, sizeof(cv_array *));
    for (int i = 0; i < result_count && !call_failed(); i++)
        gradients[i] = leaf_gradient(&self, tape->leaves[i]);
    if (!call_failed())
        results_hand_over(results, gradients, result_count);
    if ((tape->fault = call_status()) != CV_OK)
        snprintf(tape->fault_text, sizeof tape->fault_text, "%s", call_failure());
    for (size_t i = 0; i < variables; i++)
        array_release(self.sums[i]);
    free((void *)self.sums);
    return call_end();
}
