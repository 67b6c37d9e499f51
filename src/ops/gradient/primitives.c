/* The rules for the graph's nodes and writes, and the watcher that puts them on a tape. */
#include "ops/gradient/gradient.h"

#include <string.h>

static void cast_rule(const backward *step) { step->results[0] = step->gradients[0]; }

static void move_rule(const backward *step) {
    step->results[0] = array_moved(step->gradients[0], step->inputs[0]->device);
}

/* The inputs are the offsets and the span. */
static void gather_rule(const backward *step) {
    step->results[1] =
        array_scattered(step->inputs[1]->shape[0], step->inputs[0], step->gradients[0]);
}

static void compact_rule(const backward *step) {
    const cv_array *x = step->inputs[0];
    step->results[0] =
        gradient_unmoved(step->gradients[0], array_compact(array_places(x), step->inputs[1]), x);
}

static void join_rule(const backward *step) {
    const int axis = (int)*(const int64_t *)step->options;
    for (int64_t i = 0, start = 0; i < step->input_count; start += step->inputs[i++]->shape[axis])
        if (step->wanted[i])
            step->results[i] =
                array_narrow(step->gradients[0], axis, start, step->inputs[i]->shape[axis]);
}

typedef struct bending {
    bend_kind kind;
    int64_t shifts[CV_MAX_DIMS];
} bending;

static void pad_rule(const backward *step) {
    const bending *how = step->options;
    const cv_array *x = step->inputs[0], *g = step->gradients[0];
    const bool filled = step->input_count == 2;
    int64_t back[CV_MAX_DIMS];
    for (int d = 0; d < x->ndim; d++)
        back[d] = -how->shifts[d];
    if (step->wanted[0] && filled)
        step->results[0] = array_bent(g, x->shape, back, BEND_CLAMP,
                                      array_operand(weak_int(0), g->dtype, g->device));
    else if (step->wanted[0] && how->kind == BEND_WRAP && array_same_shape(x, g))
        step->results[0] = array_bent(g, x->shape, back, BEND_WRAP, NULL);
    else if (step->wanted[0])
        step->results[0] = gradient_unmoved(
            g, array_bent(array_places(x), g->shape, how->shifts, how->kind, NULL), x);
    if (filled && step->wanted[1]) {
        const cv_array *outside = offset_constant(-1, counter_dtype(array_size(x)), g->device);
        step->results[1] =
            formula("where(p < 0, g, 0)",
                    array_bent(array_places(x), g->shape, how->shifts, how->kind, outside), g);
    }
}

typedef struct folding {
    operation op;
    uint32_t axes;
} folding;

static void sum_rule(const backward *step) { step->results[0] = step->gradients[0]; }

/* Equal extremes share. */
static void extreme_rule(const backward *step) {
    const folding *how = step->options;
    const cv_array *x = step->inputs[0], *g = array_widened(step->gradients[0]);
    const cv_array *wins = formula("x == y | isnan(x)", x, step->outputs[0]);
    const cv_array *count = array_sum(wins, how->axes, counter_dtype(axes_size(x, how->axes)));
    step->results[0] =
        g ? formula("where(w, g / n, 0)", wins, g, array_cast(count, g->dtype)) : NULL;
}

/* The inputs are the values and their positions. */
static void winner_rule(const backward *step) {
    const folding *how = step->options;
    cv_array *winners = NULL;
    array_reduce_at(&winners, how->op, step->inputs[0], step->inputs[1], how->axes);
    step->results[0] = formula("where(p == w, g, 0)", step->inputs[1], winners, step->gradients[0]);
}

static bool node_made(const recipe *wanted, const cv_array *result) {
    bool follows = false;
    for (int i = 0; dtype_is_inexact(result->dtype) && i < wanted->operand_count; i++)
        follows |= tape_follows(wanted->operands[i]);
    if (!follows || array_size(result) == 0)
        return !call_failed();
    if (wanted->kind == NODE_APPLY)
        return derivative_note(journal_now(), wanted, result);
    const cv_array *const *inputs = wanted->operands;
    const int count = wanted->operand_count;
    const folding fold = {wanted->op, (uint32_t)wanted->detail};
    bending bent = {(bend_kind)wanted->detail};
    taping step = {NULL, KEEP_NOTHING, inputs, count};
    if (wanted->kind == NODE_CAST) {
        step.rule = cast_rule;
    } else if (wanted->kind == NODE_GATHER) {
        step = (taping){gather_rule, 1, inputs, count};
    } else if (wanted->kind == NODE_JOIN) {
        step = (taping){join_rule, KEEP_NOTHING, inputs, count, OPTIONS(wanted->detail)};
    } else if (wanted->kind == NODE_PAD) {
        memcpy(bent.shifts, wanted->shifts, (size_t)result->ndim * sizeof *bent.shifts);
        step = (taping){pad_rule, KEEP_NOTHING, inputs, count, OPTIONS(bent)};
    } else if (wanted->kind == NODE_WINNER) {
        step = (taping){winner_rule, KEEP_INPUTS, inputs, count, OPTIONS(fold)};
    } else if (operation_adds(fold.op)) {
        step.rule = sum_rule;
    } else if (fold.op == OP_maximum || fold.op == OP_minimum) {
        step = (taping){extreme_rule, KEEP_INPUTS | KEEP_OUTPUTS, inputs, count, OPTIONS(fold)};
    }
    return journal_append(journal_now(), &result, 1, step, 0, false);
}

static bool moved(const cv_array *x, const cv_array *copy) {
    return !tape_follows(x) ||
           journal_append(journal_now(), &copy, 1, (taping){move_rule, KEEP_NOTHING, INPUTS(x)}, 0,
                          false);
}

static bool compacted(const cv_array *x, const cv_array *mask, const cv_array *packed) {
    return !tape_follows(x) || journal_append(journal_now(), &packed, 1,
                                              (taping){compact_rule, 2, INPUTS(x, mask)}, 0, false);
}

/* ---- Writes. A step's output is all of the storage afterwards. ---- */

enum { BEFORE, VALUE, PLACE, OFFSETS };

static void assign_rule(const backward *step) {
    const cv_array *g = step->gradients[0], *whole = step->outputs[0], *place = step->inputs[PLACE];
    if (step->wanted[VALUE])
        step->results[VALUE] = gradient_viewed(g, place, whole);
    if (!step->wanted[BEFORE] || array_size(place) == array_size(whole))
        return;
    const cv_array *ones =
        array_expand(array_operand(weak_int(1), CV_INT32, g->device), place->shape, place->ndim);
    step->results[BEFORE] = apply3(OP_where, gradient_embedded(ones, place, whole), weak_int(0), g);
}

/* Here the place is the destination's span. */
static void scatter_rule(const backward *step) {
    const cv_array *g = step->gradients[0], *whole = step->outputs[0], *span = step->inputs[PLACE];
    const cv_array *offsets = step->inputs[OFFSETS];
    if (step->wanted[VALUE] && (g = gradient_viewed(g, span, whole)))
        step->results[VALUE] = array_gather(g, offsets);
    step->results[BEFORE] = g = step->gradients[0];
    if (!step->wanted[BEFORE] || *(const bool *)step->options)
        return;
    const cv_array *hits =
        array_scattered(span->shape[0], offsets, array_operand(weak_int(1), CV_INT32, g->device));
    step->results[BEFORE] = apply3(OP_where, gradient_embedded(hits, span, whole), weak_int(0), g);
}

static bool is_followed(const watched_write *write) {
    return tape_follows(write->destination) || tape_follows(write->before);
}

static bool write_begins(watched_write *write) {
    write->before = outline_of(write->value);
    /* The write may spend pending offsets. */
    return write->before &&
           journal_allows_write(journal_now(), write->destination, is_followed(write)) &&
           (!write->offsets || !is_followed(write) || !write->offsets->storage ||
            array_stored(write->offsets));
}

static bool write_ended(const watched_write *write) {
    if (!is_followed(write))
        return true;
    const cv_array *whole = journal_whole(journal_now(), write->destination);
    cv_array *place =
        outline_of(write->offsets ? array_span(write->destination) : write->destination);
    if (!whole || !place)
        return false;
    place->variable = 0;
    const taping step = {write->offsets ? scatter_rule : assign_rule, 1 << OFFSETS,
                         INPUTS(whole, write->before, place, write->offsets),
                         OPTIONS(write->accumulates)};
    return journal_append(journal_now(), &whole, 1, step, 0, false);
}

const watcher tape_watcher = {journal_pause,     node_made,           moved,
                              compacted,         write_begins,        write_ended,
                              journal_note_read, journal_note_return, journal_note_end};
