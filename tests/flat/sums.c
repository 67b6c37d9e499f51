#include "sums.h"

#include "check.h"
#include "guarded.h"
#include <math.h>

double *matrix_random(size_t count, filling kind) {
    static uint64_t seed = 3;
    double *values = host_allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = check_random(&seed);
        values[i] =
            kind == FRACTIONS ? (double)(bits >> 11) * 0x1p-52 - 1 : (double)(bits % 17) - 8;
    }
    if (kind == NOT_ALL_FINITE && count > 0) {
        values[check_random(&seed) % count] = NAN;
        values[count - 1] = -INFINITY;
        values[0] = INFINITY;
    }
    return values;
}

void sum_add_product(sum *s, double a, double b) {
    long double product = (long double)a * b;
    s->value += product;
    s->magnitude += fabsl(product);
    s->terms++;
}

bool sum_allows(sum s, filling kind, double actual) {
    if (isnan(s.value))
        return isnan(actual);
    if (kind != FRACTIONS)
        return actual == s.value;
    return fabsl(actual - s.value) <= (long double)s.terms * 0x1p-52 * s.magnitude;
}
