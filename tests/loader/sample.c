/* A library with every kind of parameter that the loader passes. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sample.inc"

int8_t same_int8(int8_t value) { return value; }
uint16_t same_uint16(uint16_t value) { return value; }
int64_t same_int64(int64_t value) { return value; }
uint64_t same_uint64(uint64_t value) { return value; }
float same_float(float value) { return value; }
colour same_colour(colour value) { return value; }
const void *same_pointer(const void *value) { return value; }
bool negate(bool value) { return !value; }

/* With one digit in each argument, the result spells them out. */
static double join_digits(const double *digits, int count) {
    double number = 0;
    for (int i = 0; i < count; i++)
        number = number * 10 + digits[i];
    return number;
}

double weigh(int8_t a, float b, long c, double d, long long e, unsigned f, short g, float h,
             size_t i, int j) {
    return join_digits((double[]){a, b, (double)c, d, (double)e, f, g, h, (double)i, j}, 10);
}

double weigh_structs(float k, SizeND shape, BoolND flags, VecND first, int rank) {
    return join_digits((double[]){k, (double)shape.s[0], (double)shape.s[4], flags.s[0], flags.s[4],
                                  first.s[0], first.s[4], rank},
                       8);
}

SizeND reverse_shape(SizeND shape) {
    return (SizeND){{shape.s[4], shape.s[3], shape.s[2], shape.s[1], shape.s[0]}};
}

point swap_point(point p) { return (point){p.y, p.x}; }

BoolND invert_flags(BoolND flags) {
    for (int i = 0; i < 5; i++)
        flags.s[i] = !flags.s[i];
    return flags;
}

box rename_box(box original, const char *name) {
    snprintf(original.name, sizeof original.name, "%s", name);
    return original;
}

float sum_x(const point *points, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += points[i].x;
    return sum;
}

int sum_nodes(const node *first) { return first ? first->value + sum_nodes(first->next) : 0; }

void scan_shape(size_t shape[SAMPLE_RANK], size_t *product, double *ends) {
    *product = shape[0] * shape[1] * shape[2] * shape[3] * shape[4];
    ends[0] = (double)shape[0];
    ends[1] = (double)shape[4];
}

void double_all(int32_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] *= 2;
}

size_t total_length(const char *const *texts, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += strlen(texts[i]);
    return total;
}

char *shout(char *text) {
    for (char *c = text; *c; c++)
        *c &= ~0x20;
    return text;
}

const int64_t *primes(void) {
    static const int64_t first[] = {2, 3, 5, 7};
    return first;
}

struct counter {
    int next;
};

int counter_create(counter **result, int start) {
    *result = malloc(sizeof **result);
    if (!*result)
        return 1;
    (*result)->next = start;
    return 0;
}

int counter_next(counter *self) { return self->next++; }
void counter_destroy(counter *self) { free(self); }

other *other_get(void) {
    static int anything;
    return (other *)&anything;
}

static int square(int value) { return value * value; }
unary find_square(void) { return square; }
int apply(unary function, int value) { return function(value); }
