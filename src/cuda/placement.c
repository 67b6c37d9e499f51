/* A term that is the same all along a row is computed once, before the first pass that can have it.
 * Any other is computed in each pass that uses it, or if the row is held only in the first. */
#include "cuda/fused.h"

#include <string.h>

static bool reads_input(const term *step) {
    return step->kind == TERM_LOAD || step->kind == TERM_COUNTER;
}

/* Marks them in `computed`. */
static void row_terms_find(placement *self, const fused *plan) {
    const task *work = plan->work;
    for (int i = 0; i < work->term_count; i++) {
        const term *step = &work->terms[i];
        bool of_row = !reads_input(step) || plan->inputs[step->source].per_row;
        for (int k = 0; !term_folds(step) && k < term_arity(step); k++)
            of_row &= self->computed[step->operands[k]] != 0;
        self->computed[i] = of_row ? (uint32_t)ROW_PASS << self->passes.stage[i] : 0;
    }
}

void placement_find(placement *self, const fused *plan) {
    const task *work = plan->work;
    task_passes_find(&self->passes, work);
    row_terms_find(self, plan);
    memset(self->used, 0, (size_t)work->term_count * sizeof *self->used);
    for (int i = 0; i < work->output_count; i++)
        self->used[work->results[i]] |= work->outputs[i].per_row
                                            ? (uint32_t)ROW_PASS << self->passes.count
                                            : 1U << self->passes.storing;
    for (int i = work->term_count - 1; i >= 0; i--) {
        const term *step = &work->terms[i];
        const uint32_t used = self->used[i];
        if (!self->computed[i])
            self->computed[i] = plan->held ? used & (0 - used) : used;
        const uint32_t wanted =
            term_folds(step) ? 1U << (self->passes.stage[i] - 1) : self->computed[i];
        for (int k = term_folds(step); step->kind != TERM_WINNER && k < term_arity(step); k++)
            self->used[step->operands[k]] |= wanted;
    }
}

void fused_find_row_inputs(fused *plan) {
    const task *work = plan->work;
    const int first = plan->across ? 0 : work->ndim - work->folded;
    for (int i = 0; !plan->general && i < work->input_count; i++) {
        const operand *input = &work->inputs[i];
        bool still = true;
        for (int d = first; d < first + work->folded; d++)
            still &= input->strides[d] == 0 && !operand_bends_along(work, input, d);
        plan->inputs[i].per_row = still;
    }
    if (!plan->general)
        return;
    /* A general form knows only that what makes a row's output cannot change along the row. */
    bool needed[MAX_TERMS];
    memset(needed, 0, (size_t)work->term_count);
    for (int i = 0; i < work->input_count; i++)
        plan->inputs[i].per_row = false;
    for (int i = 0; i < work->output_count; i++)
        needed[work->results[i]] |= work->outputs[i].per_row;
    for (int i = work->term_count - 1; i >= 0; i--) {
        const term *step = &work->terms[i];
        if (needed[i] && reads_input(step))
            plan->inputs[step->source].per_row = true;
        for (int k = 0; needed[i] && !term_folds(step) && k < term_arity(step); k++)
            needed[step->operands[k]] = true;
    }
}
