/* The rules of the factorisations, and of what comes of them. */
#include "ops/formula.h"
#include "ops/linalg/linalg.h"
#include "ops/reduce/ranged.h"

static cv_array *mm(const cv_array *a, const cv_array *b) {
    return a && b ? array_matmul(a, b) : NULL;
}
static cv_array *adjoint(const cv_array *x) { return matrices_adjoint(x); }
static cv_array *as_row(const cv_array *x) {
    return x ? array_insert_axis(x, x->ndim - 1, 1) : NULL;
}
static cv_array *as_column(const cv_array *x) {
    return x ? array_insert_axis(x, x->ndim, 1) : NULL;
}
static cv_array *as_matrix(const cv_array *x) { return as_column(as_column(x)); }

static cv_array *on_diagonal(const cv_array *x) {
    return x ? array_cast(array_eye(row_count(x), column_count(x), 0, CV_BOOL, x->device), CV_BOOL)
             : NULL;
}

static const cv_array *or_zeros(const cv_array *g, const cv_array *like) {
    return g || !like ? g
                      : array_full(like->shape, like->ndim, weak_int(0), like->dtype, CV_ROW_MAJOR,
                                   like->device);
}

/* a^-1 b, and b a^-1. A singular matrix gives what is not finite. */
static cv_array *left_divide(const cv_array *a, const cv_array *b) {
    cv_array *singular = NULL;
    return b ? matrices_solve(&singular, array_cast(a, b->dtype), b) : NULL;
}

static cv_array *right_divide(const cv_array *b, const cv_array *a) {
    return matrices_transposed(left_divide(matrices_transposed(a), matrices_transposed(b)));
}

static cv_array *inverse_adjoint(const cv_array *x) {
    return left_divide(adjoint(x), x ? matrices_identity(x, row_count(x), row_count(x)) : NULL);
}

void solve_rule(const backward *step) {
    const cv_array *for_b = step->results[1] =
        left_divide(adjoint(step->inputs[0]), step->gradients[0]);
    if (step->wanted[0])
        step->results[0] = apply1(OP_neg, mm(for_b, adjoint(step->outputs[0])));
}

/* The products of all but one of each row of singular values. */
static cv_array *products_of_others(const cv_array *s) {
    const cv_array *rows = s ? array_insert_axis(s, s->ndim - 1, s->shape[s->ndim - 1]) : NULL;
    const uint32_t last = rows ? axis_bit(column_axis(rows)) : 0;
    return array_drop_axes(
        array_product(apply3(OP_where, on_diagonal(rows), weak_int(1), rows), last), last);
}

/* The cofactors come from an SVD, which serves a singular matrix too. Its own gradient fails at
 * equal singular values, so one that is to be differentiated again comes from the inverse. */
void determinant_rule(const backward *step) {
    const cv_array *x = array_widened(step->inputs[0]), *g = as_matrix(step->gradients[0]);
    if (tape_follows(x)) {
        step->results[0] =
            formula("g * conj(d) * v", g, as_matrix(step->outputs[0]), inverse_adjoint(x));
        return;
    }
    const cv_array *finite = matrices_finite(x);
    svd_factors svd;
    if (!matrices_svd(&svd, apply3(OP_where, finite, x, weak_int(0)), SVD_REDUCED, 0))
        return;
    const cv_array *phase = as_matrix(matrices_determinant(mm(svd.u, svd.vh)));
    const cv_array *cofactors =
        mm(apply2(OP_mul, svd.u, as_row(products_of_others(svd.s))), svd.vh);
    step->results[0] =
        formula("where(f, g * conj(sign(p)) * c, inf - inf)", finite, g, phase, cofactors);
}

/* The outputs are the sign and the logarithm. */
void signed_logarithm_rule(const backward *step) {
    const cv_array *sign = step->outputs[0], *g = or_zeros(step->gradients[1], step->outputs[1]);
    if (dtype_is_complex(sign->dtype) && step->gradients[0])
        g = formula("complex(g, -imag(conj(h) * s))", g, step->gradients[0], sign);
    step->results[0] =
        apply2(OP_mul, as_matrix(g), inverse_adjoint(array_widened(step->inputs[0])));
}

void cholesky_rule(const backward *step) {
    const cv_array *l = step->outputs[0],
                   *lower = array_triangle(mm(adjoint(l), step->gradients[0]), 0, false);
    const cv_array *middle =
        formula("(a + b) / 2", lower, adjoint(array_triangle(lower, -1, false)));
    step->results[0] = right_divide(left_divide(adjoint(l), middle), l);
}

/* For m >= n, with the reduced factors. */
static cv_array *qr_of_tall(const cv_array *q, const cv_array *r, const cv_array *for_q,
                            const cv_array *for_r) {
    const cv_array *upper =
        array_triangle(apply2(OP_sub, mm(for_r, adjoint(r)), mm(adjoint(q), for_q)), 0, true);
    const cv_array *hermitian =
        formula("where(d, real(u), u + a)", on_diagonal(upper), upper, adjoint(upper));
    return right_divide(apply2(OP_add, mm(q, hermitian), for_q), adjoint(r));
}

void qr_rule(const backward *step) {
    const cv_array *q = step->outputs[0], *r = step->outputs[1];
    const cv_array *for_q = or_zeros(step->gradients[0], q),
                   *for_r = or_zeros(step->gradients[1], r);
    const int across = column_axis(r);
    const int64_t square = row_count(r), rest = column_count(r) - square;
    if (rest == 0) {
        step->results[0] = qr_of_tall(q, r, for_q, for_r);
        return;
    }
    /* The columns past the square are Q^H times those of x. */
    const cv_array *for_rest = array_narrow(for_r, across, square, rest);
    for_q =
        apply2(OP_add, for_q, mm(mm(q, array_narrow(r, across, square, rest)), adjoint(for_rest)));
    const cv_array *pieces[] = {qr_of_tall(q, array_narrow(r, across, 0, square), for_q,
                                           array_narrow(for_r, across, 0, square)),
                                mm(q, for_rest)};
    step->results[0] = call_failed() ? NULL : array_cat(pieces, 2, across);
}

/* ---- Spectra. The outputs are the values and then the vectors. ---- */

/* Entry (i, j) is value j less value i, and 1 on the diagonal. */
static cv_array *gaps_between(const cv_array *values) {
    const cv_array *gaps = apply2(OP_sub, as_row(values), as_column(values));
    return apply3(OP_where, on_diagonal(gaps), weak_int(1), gaps);
}

static cv_array *with_diagonal(const cv_array *x, const cv_array *values) {
    return apply3(OP_where, on_diagonal(x), as_row(values), x);
}

void hermitian_eigen_rule(const backward *step) {
    const cv_array *v = step->outputs[1],
                   *for_values = or_zeros(step->gradients[0], step->outputs[0]);
    const cv_array *left = apply2(OP_mul, v, as_row(for_values));
    if (step->gradients[1]) {
        const cv_array *turn = mm(adjoint(v), step->gradients[1]);
        left = mm(v, with_diagonal(formula("(t - a) / 2 / e", turn, adjoint(turn),
                                           gaps_between(step->outputs[0])),
                                   for_values));
    }
    step->results[0] = mm(left, adjoint(v));
}

void general_eigen_rule(const backward *step) {
    const cv_array *v = step->outputs[1], *middle = or_zeros(NULL, v);
    if (step->gradients[1]) {
        const cv_array *turn = mm(adjoint(v), step->gradients[1]);
        middle = formula("(t - p * real(d)) / conj(e)", turn, mm(adjoint(v), v),
                         as_row(matrices_diagonal(turn)), gaps_between(step->outputs[0]));
    }
    middle = with_diagonal(middle, or_zeros(step->gradients[0], step->outputs[0]));
    step->results[0] = left_divide(adjoint(v), mm(middle, adjoint(v)));
}

/* g, less its part in the span of q's columns. */
static cv_array *outside_span(const cv_array *g, const cv_array *q) {
    return apply2(OP_sub, g, mm(q, mm(adjoint(q), g)));
}

static cv_array *first_columns(const cv_array *x, int64_t count) {
    return x ? array_narrow(x, column_axis(x), 0, count) : NULL;
}

/* The outputs are U, s and V^H. Vectors past the values' count get no gradient. */
void svd_rule(const backward *step) {
    const cv_array *s = step->outputs[1], *for_s = or_zeros(step->gradients[1], s);
    const int64_t count = s->shape[s->ndim - 1];
    const cv_array *u = first_columns(step->outputs[0], count),
                   *v = first_columns(adjoint(step->outputs[2]), count);
    if (!step->gradients[0] && !step->gradients[2]) {
        step->results[0] = mm(apply2(OP_mul, u, as_row(for_s)), adjoint(v));
        return;
    }
    const cv_array *for_u = or_zeros(first_columns(step->gradients[0], count), u);
    const cv_array *for_v = or_zeros(first_columns(adjoint(step->gradients[2]), count), v);
    const cv_array *left = mm(adjoint(u), for_u), *right = mm(adjoint(v), for_v);
    left = apply2(OP_sub, left, adjoint(left));
    right = apply2(OP_sub, right, adjoint(right));
    const cv_array *middle = formula("(l * r + c * q) / e", left, as_row(s), as_column(s), right,
                                     gaps_between(apply1(OP_square, s)));
    if (u && dtype_is_complex(u->dtype))
        for_s = formula("g + d / (2 * s)", for_s, matrices_diagonal(left), s);
    left = mm(u, with_diagonal(middle, for_s));
    if (left && row_count(left) > count)
        left = formula("l + o / s", left, outside_span(for_u, u), as_row(s));
    step->results[0] = mm(left, adjoint(v));
    if (v && row_count(v) > count)
        step->results[0] =
            apply2(OP_add, step->results[0],
                   mm(apply2(OP_div, u, as_row(s)), adjoint(outside_span(for_v, v))));
}

/* The rank is taken to stay as it is. */
void pseudoinverse_rule(const backward *step) {
    const cv_array *x = array_widened(step->inputs[0]), *p = step->outputs[0];
    const cv_array *ph = adjoint(p), *gh = adjoint(step->gradients[0]);
    const cv_array *down = mm(gh, mm(p, ph)), *across = mm(mm(ph, p), gh);
    step->results[0] = formula("d - e + a - b - m", down, mm(x, mm(p, down)), across,
                               mm(mm(across, p), x), mm(mm(ph, step->gradients[0]), ph));
}

/* The upper right block of the exponential of [x^H g; 0 x^H]. */
void exponential_rule(const backward *step) {
    const cv_array *g = step->gradients[0], *xh = array_cast(adjoint(step->inputs[0]), g->dtype);
    const int down = row_axis(g), across = column_axis(g);
    const int64_t n = row_count(g);
    const cv_array *pieces[] = {xh, g, or_zeros(NULL, g), xh};
    if (call_failed())
        return;
    const cv_array *rows[] = {array_cat(pieces, 2, across), array_cat(pieces + 2, 2, across)};
    const cv_array *whole = call_failed() ? NULL : matrices_exponential(array_cat(rows, 2, down));
    step->results[0] = array_narrow(array_narrow(whole, down, 0, n), across, n, n);
}
