/* The steps of optimisers. All that a step changes goes to one assignment. */
#include "ops/layers/layers.h"

#include <math.h>

enum { MOST_PARAMETERS = 1 << 12, MOST_LISTS = 3 };

typedef struct update {
    const cv_array *const *lists[MOST_LISTS], *const *gradients;
    int list_count, count;
    const cv_array *steps, *lr, *clipping; /* 0-d and stored, in float64; the last may be NULL */
    const cv_array **destinations, **values;
    int written;
} update;

static bool lists_check(const update *u, int64_t count) {
    static const char *const names[] = {"parameters", "the state", "the state"};
    if (!list_check((const void *)u->gradients, count, MOST_PARAMETERS, "gradients") ||
        !arrays_check(u->gradients, count, "gradients"))
        return false;
    for (int k = 0; k < u->list_count; k++)
        for (int i = arrays_check(u->lists[k], count, names[k]) ? 0 : (int)count;
             i < count && !call_failed(); i++) {
            const cv_array *x = u->lists[k][i], *g = u->gradients[i];
            if (dtype_kind(x->dtype) != CV_KIND_FLOAT || dtype_is_complex(g->dtype))
                fail(CV_TYPE_ERROR, "%s must be real floats, not %s", names[k],
                     dtype_name(dtype_is_complex(g->dtype) ? g->dtype : x->dtype));
            else if (!array_same_shape(x, g))
                fail(CV_SHAPE_ERROR, "a gradient has the shape %s, but its entry of %s has %s",
                     shape_text(g->shape, g->ndim).text, names[k],
                     shape_text(x->shape, x->ndim).text);
        }
    return !call_failed();
}

static cv_array *clipping_factor(const update *u, double limit) {
    const cv_array *norm = array_operand(weak_int(0), CV_FLOAT64, u->steps->device);
    for (int i = 0; i < u->count; i++) {
        const uint32_t axes = all_axes(u->gradients[i]->ndim);
        const cv_array *own = array_norm(array_widened(u->gradients[i]), axes, 2);
        norm = apply2(OP_hypot, norm, array_drop_axes(own, axes));
    }
    return formula("minimum(m / (n + 0.000001), 1)", weak_float(limit), norm);
}

static void write_add(update *u, const cv_array *destination, const cv_array *value) {
    u->destinations[u->written] = destination;
    u->values[u->written++] = value;
}

static bool update_begin(update *u, int64_t count, const cv_array *steps, const cv_array *lr,
                         double limit) {
    if (!(limit >= 0))
        return fail(CV_INVALID_ARGUMENT, "max_grad_norm must be 0 or more, not %g", limit);
    if (!lists_check(u, count) || !array_destination(scalar_argument(steps, "steps"), "steps") ||
        !array_real_only(scalar_argument(lr, "lr")))
        return false;
    u->count = (int)count;
    u->destinations = call_scratch(count * MOST_LISTS + 1, sizeof(cv_array *));
    u->values = call_scratch(count * MOST_LISTS + 1, sizeof(cv_array *));
    u->steps = apply2(OP_add, array_cast(steps, CV_FLOAT64), weak_int(1));
    u->lr = array_source(lr, CV_FLOAT64, steps->device);
    if (call_failed())
        return false;
    u->clipping = limit > 0 && !isinf(limit) ? array_stored(clipping_factor(u, limit)) : NULL;
    write_add(u, steps, u->steps);
    return !call_failed();
}

static cv_array *gradient_of(const update *u, int place, cv_dtype dtype) {
    cv_array *g = array_cast(u->gradients[place], dtype);
    return u->clipping ? apply2(OP_mul, g, array_cast(u->clipping, dtype)) : g;
}

static cv_status update_end(const update *u) {
    if (!call_failed())
        array_assign_all(u->destinations, u->values, u->written);
    return call_end();
}

static bool rate_check(double value, double end, const char *name) {
    return (value >= 0 && value < end) ||
           fail(CV_INVALID_ARGUMENT, "%s must be 0 or more and below %g, not %g", name, end, value);
}

cv_status cv_sgd_step(cv_array *const *parameters, cv_array *const *velocities,
                      const cv_array *const *gradients, int64_t count, cv_array *steps,
                      const cv_array *lr, double momentum, double weight_decay, bool nesterov,
                      double max_grad_norm) {
    call_begin(__func__);
    update u = {
        {(const cv_array *const *)parameters, (const cv_array *const *)velocities}, gradients, 2};
    if (!rate_check(momentum, INFINITY, "momentum") ||
        !rate_check(weight_decay, INFINITY, "weight_decay") ||
        !update_begin(&u, count, steps, lr, max_grad_norm))
        return call_end();
    for (int i = 0; i < count; i++) {
        const cv_dtype wide = dtype_widened(parameters[i]->dtype);
        const cv_array *p = array_cast(parameters[i], wide), *g = gradient_of(&u, i, wide);
        if (weight_decay > 0)
            g = formula("g + d * p", g, weak_float(weight_decay), p);
        if (momentum > 0) {
            const cv_array *v =
                formula("m * v + g", weak_float(momentum), array_cast(velocities[i], wide), g);
            write_add(&u, velocities[i], v);
            g = nesterov ? formula("g + m * v", g, weak_float(momentum), v) : v;
        }
        write_add(&u, parameters[i], formula("p - r * g", p, array_cast(u.lr, wide), g));
    }
    return update_end(&u);
}

cv_status cv_adamw_step(cv_array *const *parameters, cv_array *const *means,
                        cv_array *const *squares, const cv_array *const *gradients, int64_t count,
                        cv_array *steps, const cv_array *lr, double beta1, double beta2, double eps,
                        double weight_decay, double max_grad_norm) {
    call_begin(__func__);
    update u = {{(const cv_array *const *)parameters, (const cv_array *const *)means,
                 (const cv_array *const *)squares},
                gradients,
                3};
    if (!rate_check(beta1, 1, "beta1") || !rate_check(beta2, 1, "beta2") ||
        !rate_check(eps, INFINITY, "eps") || !rate_check(weight_decay, INFINITY, "weight_decay") ||
        !update_begin(&u, count, steps, lr, max_grad_norm))
        return call_end();
    const cv_array *factors[] = {formula("1 - r * d", u.lr, weak_float(weight_decay)),
                                 formula("r / (1 - pow(b, t))", u.lr, weak_float(beta1), u.steps),
                                 formula("rsqrt(1 - pow(b, t))", weak_float(beta2), u.steps)};
    if (call_failed() || !arrays_evaluate(factors, 3))
        return call_end();
    for (int i = 0; i < count; i++) {
        const cv_dtype wide = dtype_widened(parameters[i]->dtype);
        const cv_array *g = gradient_of(&u, i, wide);
        const cv_array *m =
            formula("b * m + (1 - b) * g", weak_float(beta1), array_cast(means[i], wide), g);
        const cv_array *v = formula("b * v + (1 - b) * square(g)", weak_float(beta2),
                                    array_cast(squares[i], wide), g);
        write_add(&u, means[i], m);
        write_add(&u, squares[i], v);
        write_add(&u, parameters[i],
                  formula("p * k - r * m / (sqrt(v) * c + e)", array_cast(parameters[i], wide),
                          array_cast(factors[0], wide), array_cast(factors[1], wide), m, v,
                          array_cast(factors[2], wide), weak_float(eps)));
    }
    return update_end(&u);
}
