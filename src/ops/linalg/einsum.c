/* einsum: diagonals and sums of each operand alone, then products of two at a time. */
#include "ops/formula.h"

#include <inttypes.h>
#include <string.h>

/* A label is a letter, with capitals first, or an axis of the ellipsis, counted from its end. */
enum { LETTERS = 52, LABELS = LETTERS + CV_MAX_DIMS, MOST_OPERANDS = 64 };

typedef struct labels {
    int count;
    uint8_t of[CV_MAX_DIMS];
} labels;

typedef struct factor {
    const cv_array *x;
    labels axes;
} factor;

typedef struct contraction {
    factor factors[MOST_OPERANDS];
    int count;
    labels output;
    int64_t extents[LABELS];
    int uses[LABELS]; /* by the factors that are left, and by the output */
} contraction;

static int label_find(const labels *list, int label) {
    for (int d = 0; d < list->count; d++)
        if (list->of[d] == label)
            return d;
    return -1;
}

static bool label_add(labels *list, int label) {
    if (!ndim_check(list->count + 1))
        return false;
    list->of[list->count++] = (uint8_t)label;
    return true;
}

static void label_remove(labels *list, int axis) {
    memmove(list->of + axis, list->of + axis + 1, (size_t)(--list->count - axis));
}

static char label_letter(int label) { return (char)(label < 26 ? 'A' + label : 'a' + label - 26); }

/* ---- The equation ---- */

/* Reads letters up to a comma, an arrow or the end. `dots` is the place of an ellipsis, or -1. */
static bool letters_read(labels *list, int *dots, const char **next) {
    *dots = -1;
    for (; **next && **next != ',' && strncmp(*next, "->", 2) != 0; ++*next) {
        const char c = **next;
        if ((c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z')) {
            if (!label_add(list, c >= 'a' ? c - 'a' + 26 : c - 'A'))
                return false;
        } else if (*dots < 0 && strncmp(*next, "...", 3) == 0) {
            *dots = list->count;
            *next += 2;
        } else if (c != ' ') {
            return fail(
                CV_INVALID_ARGUMENT,
                "a term has letters and at most one \"...\", but the equation has \"%.12s\"",
                *next);
        }
    }
    return true;
}

static bool ellipsis_insert(labels *list, int place, int width) {
    if (!ndim_check(list->count + width))
        return false;
    memmove(list->of + place + width, list->of + place, (size_t)(list->count - place));
    for (int i = 0; i < width; i++)
        list->of[place + i] = (uint8_t)(LETTERS + width - 1 - i);
    list->count += width;
    return true;
}

/* `widest` becomes the most axes that an ellipsis stands for. */
static bool inputs_read(contraction *c, int *widest, const char **next) {
    for (int i = 0; i < c->count; i++) {
        factor *f = &c->factors[i];
        int dots;
        if (!letters_read(&f->axes, &dots, next))
            return false;
        if ((**next == ',') != (i + 1 < c->count))
            return fail(CV_INVALID_ARGUMENT, "the equation has %s terms than the %d operands",
                        **next == ',' ? "more" : "fewer", c->count);
        *next += **next == ',';
        const int width = f->x->ndim - f->axes.count;
        if (width < 0 || (width > 0 && dots < 0))
            return fail(CV_SHAPE_ERROR,
                        "a term of %d letters does not fit its operand, of shape %s", f->axes.count,
                        shape_text(f->x->shape, f->x->ndim).text);
        if (width > 0 && !ellipsis_insert(&f->axes, dots, width))
            return false;
        *widest = width > *widest ? width : *widest;
    }
    return true;
}

static bool output_read(contraction *c, int widest, const char *next) {
    int seen[LABELS] = {0}, dots = 0;
    for (const factor *f = c->factors; f < c->factors + c->count; f++)
        for (int d = 0; d < f->axes.count; d++)
            seen[f->axes.of[d]]++;
    if (*next == '\0') {
        for (int label = 0; label < LETTERS; label++)
            if (seen[label] == 1 && !label_add(&c->output, label))
                return false;
        return ellipsis_insert(&c->output, 0, widest);
    }
    next += 2;
    if (!letters_read(&c->output, &dots, &next))
        return false;
    if (*next != '\0')
        return fail(CV_INVALID_ARGUMENT, "the equation must end with one term after \"->\"");
    for (int d = 0; d < c->output.count; d++) {
        const int label = c->output.of[d];
        if (!seen[label] || label_find(&c->output, label) != d)
            return fail(CV_INVALID_ARGUMENT, "the result's letter '%c' is %s", label_letter(label),
                        seen[label] ? "repeated" : "in no operand's term");
    }
    return dots < 0 || ellipsis_insert(&c->output, dots, widest);
}

static bool extents_mismatch(int label, int64_t a, int64_t b) {
    if (label >= LETTERS)
        return fail(CV_SHAPE_ERROR, "extents %" PRId64 " and %" PRId64 " meet in the \"...\"", a,
                    b);
    return fail(CV_SHAPE_ERROR, "the letter '%c' stands for extents %" PRId64 " and %" PRId64,
                label_letter(label), a, b);
}

/* ---- One operand ---- */

static bool diagonals_take(factor *f) {
    for (int d = 0; f->x && d < f->axes.count; d++) {
        const int label = f->axes.of[d], first = label_find(&f->axes, label);
        if (first == d)
            continue;
        if (f->x->shape[first] != f->x->shape[d])
            return extents_mismatch(label, f->x->shape[first], f->x->shape[d]);
        f->x = array_movedim(array_diagonal(f->x, 0, first, d), f->axes.count - 2, first);
        label_remove(&f->axes, d--);
    }
    return f->x != NULL;
}

/* An axis of extent 1 goes, and so broadcasts. */
static bool factor_enter(contraction *c, factor *f) {
    for (int d = f->axes.count - 1; f->x && d >= 0; d--) {
        const int label = f->axes.of[d];
        const int64_t extent = f->x->shape[d];
        if (extent == 1) {
            f->x = array_select(f->x, d, 0);
            label_remove(&f->axes, d);
        } else if (c->extents[label] == 1 || c->extents[label] == extent) {
            c->extents[label] = extent;
            c->uses[label]++;
        } else {
            return extents_mismatch(label, c->extents[label], extent);
        }
    }
    return f->x != NULL;
}

static void lone_labels_sum(const contraction *c, factor *f) {
    uint32_t lone = 0;
    for (int d = f->axes.count - 1; d >= 0; d--)
        if (c->uses[f->axes.of[d]] == 1) {
            lone |= axis_bit(d);
            label_remove(&f->axes, d);
        }
    if (lone) {
        const cv_array *x = dtype_is_inexact(f->x->dtype) ? array_widened(f->x) : f->x;
        f->x = x ? array_drop_axes(array_guarded_sum(x, lone, x->dtype), lone) : NULL;
    }
}

/* A view with these labels' axes. Those that the factor lacks have extent 1. */
static cv_array *factor_arranged(const factor *f, const labels *wanted) {
    cv_array *view = view_without_axes(f->x);
    for (int i = 0; view && i < wanted->count; i++) {
        const int d = label_find(&f->axes, wanted->of[i]);
        view_add_axis(view, d < 0 ? 1 : f->x->shape[d], d < 0 ? 0 : f->x->strides[d], 0);
    }
    return view;
}

/* ---- Two operands ---- */

enum { BATCH, ROWS, INNER, COLUMNS, GROUPS };

static void pair_sort(labels groups[GROUPS], const contraction *c, const factor *a,
                      const factor *b) {
    memset(groups, 0, GROUPS * sizeof *groups);
    for (int d = 0; d < a->axes.count; d++) {
        const int label = a->axes.of[d];
        const bool shared = label_find(&b->axes, label) >= 0;
        label_add(&groups[!shared ? ROWS : c->uses[label] > 2 ? BATCH : INNER], label);
    }
    for (int d = 0; d < b->axes.count; d++)
        if (label_find(&a->axes, b->axes.of[d]) < 0)
            label_add(&groups[COLUMNS], b->axes.of[d]);
}

static double labels_size(const contraction *c, const labels *list) {
    double size = 1;
    for (int d = 0; d < list->count; d++)
        size *= (double)c->extents[list->of[d]];
    return size;
}

/* The pair whose product adds least to the memory held, and of equals takes the least work. */
static void pair_choose(int pair[2], const contraction *c) {
    double least = 0, least_work = 0;
    for (int j = 1; j < c->count; j++)
        for (int i = 0; i < j; i++) {
            labels groups[GROUPS];
            const factor *a = &c->factors[i], *b = &c->factors[j];
            pair_sort(groups, c, a, b);
            const double size = labels_size(c, &groups[BATCH]) * labels_size(c, &groups[ROWS]) *
                                labels_size(c, &groups[COLUMNS]);
            const double growth = size - labels_size(c, &a->axes) - labels_size(c, &b->axes);
            const double work = size * labels_size(c, &groups[INNER]);
            if (j == 1 || growth < least || (growth == least && work < least_work)) {
                least = growth;
                least_work = work;
                pair[0] = i;
                pair[1] = j;
            }
        }
}

static bool groups_join(labels *all, const labels *groups, int rows, int columns) {
    const labels *parts[] = {&groups[BATCH], &groups[rows], &groups[columns]};
    all->count = 0;
    for (int i = 0; i < 3; i++)
        for (int d = 0; d < parts[i]->count; d++)
            if (!label_add(all, parts[i]->of[d]))
                return false;
    return true;
}

static cv_array *factor_matrices(const factor *f, const labels *groups, int rows, int columns) {
    labels all;
    const cv_array *x = groups_join(&all, groups, rows, columns) ? factor_arranged(f, &all) : NULL;
    if (!x)
        return NULL;
    const int first = groups[BATCH].count, second = first + groups[rows].count;
    const int64_t shape[] = {shape_size(x->shape, first),
                             shape_size(x->shape + first, second - first),
                             shape_size(x->shape + second, x->ndim - second)};
    return array_reshape(x, shape, 3);
}

static factor pair_multiply(contraction *c, const factor *a, const factor *b) {
    labels groups[GROUPS];
    factor both = {NULL};
    int64_t shape[CV_MAX_DIMS];
    pair_sort(groups, c, a, b);
    if (!groups_join(&both.axes, groups, ROWS, COLUMNS))
        return both;
    for (int d = 0; d < both.axes.count; d++) {
        shape[d] = c->extents[both.axes.of[d]];
        c->uses[both.axes.of[d]] -= d < groups[BATCH].count;
    }
    if (groups[INNER].count == 0)
        both.x = apply2(OP_mul, factor_arranged(a, &both.axes), factor_arranged(b, &both.axes));
    else if (shape_check(shape, both.axes.count, a->x->dtype))
        both.x = array_reshape(array_matmul(factor_matrices(a, groups, ROWS, INNER),
                                            factor_matrices(b, groups, INNER, COLUMNS)),
                               shape, both.axes.count);
    return both;
}

/* ---- The whole ---- */

static cv_array *contraction_run(contraction *c) {
    for (int label = 0; label < LABELS; label++) {
        c->extents[label] = 1;
        c->uses[label] = label_find(&c->output, label) >= 0;
    }
    for (factor *f = c->factors; f < c->factors + c->count; f++)
        if (!diagonals_take(f) || !factor_enter(c, f))
            return NULL;
    for (factor *f = c->factors; f < c->factors + c->count; f++)
        lone_labels_sum(c, f);
    const temporaries_mark mark = temporaries_now();
    while (c->count > 1 && !call_failed()) {
        int pair[2] = {0, 1};
        const cv_array *kept[MOST_OPERANDS];
        pair_choose(pair, c);
        c->factors[pair[0]] = pair_multiply(c, &c->factors[pair[0]], &c->factors[pair[1]]);
        c->factors[pair[1]] = c->factors[--c->count];
        for (int i = 0; i < c->count; i++)
            kept[i] = c->factors[i].x;
        temporaries_keep(mark, kept, c->count);
    }
    return call_failed() ? NULL : factor_arranged(&c->factors[0], &c->output);
}

static cv_array *einsum(const char *equation, const cv_array *const *operands, int64_t count) {
    contraction c = {.count = (int)count};
    cv_dtype dtype;
    device *where;
    int widest = 0;
    if (!require(equation, "equation") || !list_check(operands, count, MOST_OPERANDS, "operands") ||
        (count == 0 && !fail(CV_INVALID_ARGUMENT, "there are no operands")) ||
        !operands_agree(&dtype, &where, operands, count))
        return NULL;
    /* A 16-bit float is not rounded between one product and the next. */
    const cv_dtype runs_in = count == 2 || !dtype_is_inexact(dtype) ? dtype : dtype_widened(dtype);
    for (int i = 0; i < count; i++) {
        const cv_array *x = array_operand(operands[i], dtype, where);
        if (!(c.factors[i].x = array_named(array_cast(x, runs_in), NULL)))
            return NULL;
    }
    if (!inputs_read(&c, &widest, &equation) || !output_read(&c, widest, equation))
        return NULL;
    cv_array *value = array_cast(contraction_run(&c), dtype);
    return value && count > 1 && array_is_contiguous(value, CV_ROW_MAJOR)
               ? value
               : array_clone(value, CV_ROW_MAJOR);
}

cv_status cv_einsum(cv_array **result, const char *equation, const cv_array *const *operands,
                    int64_t count) {
    call_begin(__func__);
    return call_return(result, einsum(equation, operands, count));
}
