/* Sums and products of floats keep to the order of core/task.h. Other folds give the same in any
 * order, so they combine whole patches, element by element. */
#include "cpu/folding.h"

#include <string.h>

fold fold_describe(const task *work, const term *step, bool long_row) {
    const value_class runs_in = (value_class)step->runs_in;
    const bool largest = step->source == OP_maximum;
    fold how = {step, cpu_loop_of(operation_unguarded(step->source), runs_in),
                .value_bytes = class_size(runs_in)};
    if (term_is_ordered(step))
        how.pairs = cpu_loops()->pairs[runs_in][step->source == OP_mul_significands];
    if (step->kind == TERM_CONTEST) {
        how.position_bytes = class_size(work->terms[step->operands[2]].result);
        how.contest = cpu_loops()->contests[runs_in][largest][how.position_bytes == 8];
        how.screen = long_row ? cpu_loops()->screenings[runs_in][largest] : NULL;
    }
    return how;
}

fold fold_unbounded(const term *step) {
    const value_class runs_in = (value_class)step->runs_in;
    return (fold){step, cpu_loop_of(OP_add_unbounded, runs_in),
                  cpu_loops()->unbounded_pairs[runs_in], .value_bytes = 2 * class_size(runs_in)};
}

partial partial_unbounded(const fold *how, char *room, partial plain) {
    cpu_loop_of(OP_unbounded, how->step->runs_in)(room, plain.values, NULL, NULL, plain.count);
    return (partial){room, NULL, plain.count};
}

void partial_bounded(const fold *how, char *room, partial unbounded) {
    const value_class pair = dtype_class(dtype_complex(class_rows[how->step->runs_in].dtype));
    cpu_loop_of(OP_real, pair)(room, unbounded.values, NULL, NULL, unbounded.count);
}

static partial partial_slice(const fold *how, partial whole, int64_t first, int64_t count) {
    return (partial){whole.values + first * how->value_bytes,
                     how->contest ? whole.positions + first * how->position_bytes : NULL, count};
}

/* Combines the elements that both have, and takes over those that only `from` has. */
static void partial_absorb(const fold *how, partial *into, partial from) {
    const int64_t shared = min64(into->count, from.count);
    if (how->contest)
        how->contest(into->values, into->positions, from.values, from.positions, shared);
    else
        how->combine(into->values, into->values, from.values, NULL, shared);
    if (shared == from.count)
        return;
    const partial rest = partial_slice(how, from, shared, from.count - shared);
    const partial room = partial_slice(how, *into, shared, rest.count);
    memcpy(room.values, rest.values, (size_t)(rest.count * how->value_bytes));
    if (how->contest)
        memcpy(room.positions, rest.positions, (size_t)(rest.count * how->position_bytes));
    into->count = from.count;
}

/* Gives where the total is: in `room`, unless there is only one row. */
static const char *pair_off(const fold *how, char *room, const char *values, int64_t rows,
                            int64_t width) {
    const int64_t row_bytes = width * how->value_bytes;
    for (; rows > 1; values = room) {
        const int64_t made = how->pairs(room, values, rows, width);
        if (rows % 2)
            memcpy(room + made * row_bytes, values + (rows - 1) * row_bytes, (size_t)row_bytes);
        rows = made + rows % 2;
    }
    return values;
}

void partial_fold(const fold *how, partial *whole, int64_t width) {
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): work is never empty */
    int64_t rows = whole->count / width;
    if (how->pairs)
        pair_off(how, whole->values, whole->values, rows, width);
    for (; !how->pairs && rows > 1; rows -= rows / 2) {
        whole->count = (rows - rows / 2) * width;
        partial_absorb(how, whole, partial_slice(how, *whole, whole->count, rows / 2 * width));
    }
    whole->count = width;
}

int64_t folding_bytes(const fold *how, int64_t capacity, int64_t width, int64_t blocks) {
    int64_t elements = capacity;
    for (; how->pairs && blocks > 0; blocks /= 2)
        elements += width;
    return divide_up(elements * (how->value_bytes + how->position_bytes), CACHE_LINE) * CACHE_LINE;
}

void folding_start(folding *self, const fold *how, char *room, int64_t capacity, int64_t width,
                   int64_t block) {
    char *after = room + capacity * how->value_bytes;
    /* Field by field, since clearing the whole of it slows short rows. */
    self->how = how;
    self->width = width;
    self->block = block;
    self->held = (partial){room, after, 0};
    self->stack = after;
    self->blocks = self->depth = 0;
}

static char *stack_entry(const folding *self, int depth) {
    return self->stack + depth * self->width * self->how->value_bytes;
}

/* Two totals that cover as many blocks as each other are combined, as in counting in binary. */
static void block_push(folding *self, const char *values, int64_t count) {
    const char *total =
        pair_off(self->how, self->held.values, values, count / self->width, self->width);
    if (self->blocks % 2 == 0)
        memcpy(stack_entry(self, self->depth), total,
               (size_t)(self->width * self->how->value_bytes));
    for (int64_t bits = self->blocks++; bits % 2; bits /= 2) {
        char *earlier = stack_entry(self, --self->depth);
        self->how->combine(earlier, earlier, total, NULL, self->width);
        total = earlier;
    }
    self->depth++;
    self->held.count = 0;
}

void folding_feed(folding *self, partial next) {
    const fold *how = self->how;
    partial *held = &self->held;
    if (how->pairs && next.count == self->block) {
        block_push(self, next.values, next.count);
    } else if (how->pairs) {
        memcpy(held->values + held->count * how->value_bytes, next.values,
               (size_t)(next.count * how->value_bytes));
        if ((held->count += next.count) == self->block)
            block_push(self, held->values, held->count);
    } else {
        if (how->screen && held->count == 0)
            memcpy(&self->bar, next.values, (size_t)how->value_bytes);
        if (!how->screen || how->screen(&self->bar, next.values, next.count))
            partial_absorb(how, held, next);
    }
}

partial folding_finish(folding *self) {
    if (!self->how->pairs) {
        partial_fold(self->how, &self->held, self->width);
        return self->held;
    }
    if (self->held.count > 0)
        block_push(self, self->held.values, self->held.count);
    for (int depth = self->depth - 1; depth > 0; depth--) {
        char *earlier = stack_entry(self, depth - 1);
        self->how->combine(earlier, earlier, stack_entry(self, depth), NULL, self->width);
    }
    return (partial){self->stack, NULL, self->width};
}
