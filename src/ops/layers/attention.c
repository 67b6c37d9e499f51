/* Attention. Without a kernel for it, it goes a block of queries at a time, so that the scores
 * never take more than a bounded amount. Where there are several blocks, the gradient computes each
 * one's scores again. */
#include "ops/layers/layers.h"

#include <math.h>

enum { MOST_SCORE_BYTES = 64 << 20 };
enum { QUERY = AT_QUERY, KEY = AT_KEY, VALUE = AT_VALUE, MASK = AT_MASK, OPERANDS };

typedef struct attention {
    double scale;
    bool causal;
    int64_t block; /* queries */
} attention;

/* The operands for some queries. With `causal`, the keys that none of them sees are left out. */
typedef struct block {
    const cv_array *of[OPERANDS];
    int64_t first;
} block;

static int rows_axis(const cv_array *x) { return x->ndim - 2; }
static cv_array *turned(const cv_array *x) {
    return x ? array_transpose(x, x->ndim - 2, x->ndim - 1) : NULL;
}
static cv_array *times(const cv_array *a, const cv_array *b) {
    return a && b ? array_matmul(a, b) : NULL;
}

static block block_at(const attention *how, const cv_array *const *whole, int64_t first) {
    const int axis = rows_axis(whole[QUERY]);
    const int64_t count = min64(how->block, whole[QUERY]->shape[axis] - first);
    const int64_t keys = min64(whole[KEY]->shape[axis], how->causal ? first + count : INT64_MAX);
    return (block){{array_narrow(whole[QUERY], axis, first, count),
                    array_narrow(whole[KEY], axis, 0, keys),
                    array_narrow(whole[VALUE], axis, 0, keys),
                    array_narrow(array_narrow(whole[MASK], axis, first, count), axis + 1, 0, keys)},
                   first};
}

/* Scores are in float32 for 16-bit floats, whose few digits would show in the exponential. */
static cv_array *chances(const attention *how, const block *b) {
    const cv_array *scores =
        apply2(OP_mul, times(array_widened(b->of[QUERY]), turned(array_widened(b->of[KEY]))),
               weak_float(how->scale));
    const cv_array *mask = b->of[MASK];
    if (scores && how->causal)
        scores = formula("where(k <= q, s, -inf)",
                         array_positions(scores, axis_bit(scores->ndim - 1), 0, CV_INT64),
                         array_positions(scores, axis_bit(rows_axis(scores)), b->first, CV_INT64),
                         scores);
    if (!scores || !mask)
        return scores ? array_softmax(scores, scores->ndim - 1, false) : NULL;
    scores = mask->dtype == CV_BOOL ? formula("where(m, s, -inf)", mask, scores)
                                    : apply2(OP_add, scores, array_cast(mask, scores->dtype));
    const cv_array *blind = scores ? array_reduce(OP_logical_and, formula("s == -inf", scores),
                                                  axis_bit(scores->ndim - 1))
                                   : NULL;
    return blind ? formula("where(b, 0, p)", blind,
                           array_softmax(formula("where(b, 0, s)", blind, scores), scores->ndim - 1,
                                         false))
                 : NULL;
}

static cv_array *block_run(const attention *how, const block *b, double dropout) {
    return call_failed()
               ? NULL
               : times(array_cast(array_dropout(chances(how, b), dropout), b->of[VALUE]->dtype),
                       b->of[VALUE]);
}

static cv_array *blocks_run(const attention *how, const cv_array *const *whole, double dropout) {
    cv_array layout = *whole[QUERY];
    const int axis = rows_axis(&layout);
    layout.shape[axis + 1] = whole[VALUE]->shape[axis + 1];
    cv_array *result =
        array_new(layout.shape, layout.ndim, layout.dtype, CV_ROW_MAJOR, layout.device);
    const temporaries_mark mark = temporaries_now();
    for (int64_t first = 0; first < layout.shape[axis] && !call_failed(); first += how->block) {
        const block b = block_at(how, whole, first);
        const cv_array *part = block_run(how, &b, dropout);
        if (part)
            array_assign(array_narrow(result, axis, first, part->shape[axis]), part, NULL);
        temporaries_release(mark, NULL);
    }
    return call_failed() ? NULL : result;
}

static void rows_add(const cv_array *sum, int64_t first, const cv_array *terms) {
    const cv_array *rows =
        terms ? array_narrow(sum, rows_axis(sum), first, terms->shape[rows_axis(sum)]) : NULL;
    if (rows)
        array_assign(rows, apply2(OP_add, rows, terms), NULL);
}

static void attention_rule(const backward *step) {
    const attention *how = step->options;
    const cv_array *g = step->gradients[0], **sums = step->results;
    const int axis = rows_axis(g);
    for (int i = QUERY; i <= VALUE; i++) {
        cv_array layout = *g;
        layout.shape[axis] = step->inputs[i]->shape[axis];
        layout.shape[axis + 1] = step->inputs[i]->shape[axis + 1];
        sums[i] = array_full(layout.shape, g->ndim, weak_int(0), dtype_widened(g->dtype),
                             CV_ROW_MAJOR, g->device);
    }
    const temporaries_mark mark = temporaries_now();
    for (int64_t first = 0; first < g->shape[axis] && !call_failed(); first += how->block) {
        const block b = block_at(how, step->inputs, first);
        const cv_array *p = call_failed() ? NULL : array_stored(chances(how, &b));
        const cv_array *own = p ? array_narrow(g, axis, first, p->shape[axis]) : NULL;
        const cv_array *for_p = times(own, turned(b.of[VALUE]));
        const cv_array *for_scores =
            array_cast(formula("p * (d - s) * c", p, for_p,
                               array_reduce(OP_add, apply2(OP_mul, p, for_p), axis_bit(axis + 1)),
                               weak_float(how->scale)),
                       g->dtype);
        rows_add(sums[VALUE], 0, times(turned(array_cast(p, g->dtype)), own));
        rows_add(sums[KEY], 0, times(turned(for_scores), b.of[QUERY]));
        rows_add(sums[QUERY], first, times(for_scores, b.of[KEY]));
        temporaries_release(mark, NULL);
    }
}

/* An outer tape can follow only the other rule. */
static void kernel_rule(const backward *step) {
    const attention *how = step->options;
    attention_layer work;
    if (tape_pause(step->inputs, MASK) || tape_pause(step->gradients, 1)) {
        tape_unpause();
        attention_rule(step);
    } else if (attention_describe(&work, step->inputs, how->scale, how->causal)) {
        attention_gradients_by_kernel(step, work);
    }
}

static cv_array *kernel_run(attention how, attention_layer work, const cv_array *const *whole) {
    const cv_array *results[] = {NULL, NULL};
    const bool taped = tape_pause(whole, MASK);
    if (!attention_by_kernel(&results[0], taped ? &results[1] : NULL, work, whole))
        return NULL;
    const taping step = {kernel_rule, KEEP_INPUTS | KEEP_OUTPUTS, whole, OPERANDS, OPTIONS(how)};
    return !taped || tape_resume_all(results, 2, step) ? (cv_array *)results[0] : NULL;
}

static cv_array *attended(attention how, const cv_array *const *whole, double dropout) {
    const cv_array *q = whole[QUERY];
    const int axis = rows_axis(q);
    const int64_t row_bytes =
        shape_size(q->shape, axis) * whole[KEY]->shape[axis] * dtype_size(dtype_widened(q->dtype));
    how.block = max64(MOST_SCORE_BYTES / max64(row_bytes, 1), 1);
    attention_layer work;
    if (dropout == 0 && !tape_follows(whole[MASK]) &&
        attention_describe(&work, whole, how.scale, how.causal))
        return kernel_run(how, work, whole);
    if (how.block >= q->shape[axis]) {
        const block b = block_at(&how, whole, 0);
        return block_run(&how, &b, dropout);
    }
    if (dropout > 0 || tape_follows(whole[MASK]) || !tape_pause(whole, MASK))
        return blocks_run(&how, whole, dropout);
    return tape_resume(blocks_run(&how, whole, 0),
                       (taping){attention_rule, KEEP_INPUTS, whole, OPERANDS, OPTIONS(how)});
}

/* ---- The arguments ---- */

/* Splits the heads' axis into `groups` and those in each. */
static cv_array *heads_grouped(const cv_array *x, int64_t groups) {
    if (!x)
        return NULL;
    const int axis = x->ndim - 3;
    cv_array *view = array_insert_axis(x, axis, groups);
    if (view) {
        view->shape[axis + 1] /= groups;
        view->strides[axis] = view->strides[axis + 1] * view->shape[axis + 1];
    }
    return view;
}

static bool shapes_fail(const cv_array *const *of) {
    return fail(CV_SHAPE_ERROR,
                "the query, key and value must be (..., L, E), (..., S, E) and (..., S, V), not "
                "%s, %s and %s",
                shape_text(of[QUERY]->shape, of[QUERY]->ndim).text,
                shape_text(of[KEY]->shape, of[KEY]->ndim).text,
                shape_text(of[VALUE]->shape, of[VALUE]->ndim).text);
}

/* Gives all one number of axes, and the query and the mask the whole batch. */
static bool operands_fit(const cv_array **of, int64_t *heads, bool grouped) {
    int64_t shape[CV_MAX_DIMS];
    int ndim = 0;
    for (int i = QUERY; i <= VALUE; i++) {
        cv_array batch = *of[i];
        batch.ndim -= 2;
        if (grouped && i > QUERY && batch.ndim > 0 && ndim > 0 && batch.shape[batch.ndim - 1] > 0 &&
            shape[ndim - 1] % batch.shape[batch.ndim - 1] == 0 &&
            (i == KEY || batch.shape[batch.ndim - 1] == *heads)) {
            *heads = batch.shape[batch.ndim - 1];
            batch.shape[batch.ndim - 1] = 1;
        } else if (i == VALUE && *heads) {
            return shapes_fail(of);
        }
        if (!shape_broadcast(shape, NULL, &ndim, &batch))
            return false;
    }
    const int64_t *q = of[QUERY]->shape + rows_axis(of[QUERY]),
                  *k = of[KEY]->shape + rows_axis(of[KEY]);
    if (q[1] != k[1] || k[0] != of[VALUE]->shape[rows_axis(of[VALUE])])
        return shapes_fail(of);
    shape[ndim] = q[0];
    shape[ndim + 1] = k[0];
    if (!shape_check(shape, ndim + 2, CV_FLOAT64))
        return false;
    of[MASK] = array_expand(of[MASK], shape, ndim + 2);
    shape[ndim + 1] = q[1];
    of[QUERY] = array_expand(of[QUERY], shape, ndim + 2);
    for (int i = KEY; i <= VALUE; i++)
        while (of[i] && of[i]->ndim < ndim + 2)
            of[i] = array_insert_axis(of[i], 0, 1);
    return !call_failed();
}

cv_status cv_scaled_dot_product_attention(cv_array **result, const cv_array *query,
                                          const cv_array *key, const cv_array *value,
                                          const cv_array *attn_mask, double dropout_p,
                                          bool is_causal, const cv_array *scale, bool enable_gqa) {
    static const char *const names[] = {"query", "key", "value"};
    call_begin(__func__);
    const cv_array *of[OPERANDS] = {query, key, value};
    cv_dtype dtype;
    device *where;
    for (int i = QUERY; i <= VALUE; i++)
        of[i] = array_with_axes(of[i], names[i], 2) ? layer_argument(of[i], names[i]) : NULL;
    if (call_failed() || !require((void *)result, "result") ||
        !operands_agree(&dtype, &where, of, MASK))
        return call_end();
    for (int i = QUERY; i <= VALUE; i++)
        of[i] = array_cast(of[i], dtype);
    if (attn_mask && array_require(attn_mask, "attn_mask") && attn_mask->dtype != CV_BOOL &&
        dtype_kind(attn_mask->dtype) != CV_KIND_FLOAT)
        fail(CV_TYPE_ERROR, "attn_mask must be bool or a real float, not %s",
             dtype_name(attn_mask->dtype));
    of[MASK] = attn_mask && !call_failed()
                   ? array_named(array_operand(attn_mask, attn_mask->dtype, where), NULL)
                   : NULL;
    attention how = {1 / sqrt((double)max64(query->shape[query->ndim - 1], 1)), is_causal};
    if (scale && array_real_only(scalar_argument(scale, "scale"))) {
        how.scale =
            array_is_weak(scale) ? scalar_cast(scale->value, scale->dtype, CV_FLOAT64).f64 : 1;
        of[QUERY] =
            array_is_weak(scale) ? of[QUERY] : apply2(OP_mul, of[QUERY], array_cast(scale, dtype));
    }
    int64_t heads = 0;
    if (call_failed() || !operands_fit(of, &heads, enable_gqa))
        return call_end();
    cv_array layout = *of[QUERY];
    layout.shape[layout.ndim - 1] = value->shape[value->ndim - 1];
    for (int i = QUERY; heads && i < OPERANDS; i++)
        of[i] = heads_grouped(of[i], heads);
    return call_return(result, call_failed() ? NULL
                                             : array_reshape(attended(how, of, dropout_p),
                                                             layout.shape, layout.ndim));
}
