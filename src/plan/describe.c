/* A plan as text for people. */
#include "plan/plan.h"

typedef struct describer {
    text *out;
    const plan *made;
    const snapshot *graph;
    const int *asked;
    int asked_count;
} describer;

static const char *const reasons[STORE_REASONS] = {
    [STORE_ASKED] = "it is asked for",
    [STORE_USED_AGAIN] = "an earlier evaluation has computed it too",
    [STORE_BROADCAST] = "it is broadcast, which would repeat its work",
    [STORE_SHARED] = "it is read in several places, which would repeat its work",
    [STORE_FOLD] = "its reader cannot run this reduction in a pass of its own",
    [STORE_VIEW] = "it is read through a view that is cheaper to follow in memory",
    [STORE_JOIN] = "its reader would have to compute every piece",
    [STORE_SIZE] = "its reader's kernel is full",
    [STORE_TOTAL] = "it is small, and may be wanted later"};

static const snapshot_node *node_of(const describer *self, int buffer) {
    return &self->graph->nodes[self->made->buffers[buffer].node];
}

/* Views of one storage have one name. */
static int64_t storage_of(const describer *self, int buffer) {
    const snapshot_node *node = node_of(self, buffer);
    return node->kind == NODE_STORED ? self->graph->numbers[node->details]
                                     : self->made->buffers[buffer].node;
}

static int result_number(const describer *self, int buffer) {
    for (int i = 0; i < self->asked_count; i++)
        if (self->asked[i] == self->made->buffers[buffer].node)
            return i + 1;
    return 0;
}

/* Inputs and temporaries are numbered as they first appear. */
static int own_number(const describer *self, int buffer) {
    int number = 0;
    for (int other = 0;; other++) {
        int first = 0;
        while (storage_of(self, first) != storage_of(self, other))
            first++;
        const int kind = node_of(self, other)->kind;
        number += first == other && kind != NODE_COUNTER && !result_number(self, other) &&
                  (kind == NODE_STORED) == (node_of(self, buffer)->kind == NODE_STORED);
        if (storage_of(self, other) == storage_of(self, buffer))
            return number;
    }
}

static void buffer_write(const describer *self, const char *verb, int buffer) {
    const snapshot_node *node = node_of(self, buffer);
    const int64_t *shape = &self->graph->numbers[node->shape];
    const int result = result_number(self, buffer);
    text_print(self->out, "   %s %s %d, %s %s", verb,
               result                      ? "result"
               : node->kind == NODE_STORED ? "input"
                                           : "temporary",
               result ? result : own_number(self, buffer), dtype_name(node->dtype),
               shape_text(shape + 1, shape[0]).text);
}

static void operands_write(const describer *self, const operand *operands, int count,
                           bool written) {
    for (int i = 0; i < count; i++) {
        int places = 0;
        bool first = operands[i].data != NULL;
        for (int k = 0; first && k < count; k++) {
            if (operands[k].data &&
                storage_of(self, operands[k].buffer) == storage_of(self, operands[i].buffer)) {
                first = k >= i;
                places++;
            }
        }
        if (!first)
            continue;
        buffer_write(self, written ? "writes" : "reads", operands[i].buffer);
        if (places > 1)
            text_print(self->out, ", in %d places", places);
        const store_reason reason = self->made->buffers[operands[i].buffer].reason;
        if (written && !result_number(self, operands[i].buffer))
            text_print(self->out, ": %s",
                       reason == STORE_ASKED ? "it comes with a result" : reasons[reason]);
        text_print(self->out, "\n");
    }
}

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void kernel_write(const describer *self, const task *work, int number) {
    int operations = 0, folds = 0;
    for (int i = 0; i < work->term_count; i++) {
        operations += work->terms[i].kind == TERM_APPLY;
        folds += term_folds(&work->terms[i]);
    }
    const int64_t rows = task_rows(work);
    text_print(self->out, "%d. %s of %lld %s%s", number, work->folded ? "reduce" : "map",
               (long long)rows, work->folded ? "row" : "position", plural(rows));
    if (work->folded) {
        task_passes passes;
        task_passes_find(&passes, work);
        text_print(self->out, " of %lld, with %d fold%s in %d pass%s",
                   (long long)(task_size(work) / rows), folds, plural(folds), passes.count,
                   passes.count == 1 ? "" : "es");
    }
    text_print(self->out, ", %d operation%s\n", operations, plural(operations));
    operands_write(self, work->inputs, work->input_count, false);
    operands_write(self, work->outputs, work->output_count, true);
}

void plan_describe(text *out, const plan *made, const snapshot *graph, const int *asked,
                   int asked_count, int kernels_before) {
    const describer self = {out, made, graph, asked, asked_count};
    for (int i = 0; i < made->kernel_count; i++)
        kernel_write(&self, made->kernels[i].work, kernels_before + i + 1);
}
