/* Element-wise operations, casts, gathers, padding and joins as pending arrays: their types and
 * their devices. */
#include "graph/node.h"

#include <float.h>
#include <math.h>

static bool device_share(device **shared, const cv_array *x) {
    if (*shared && x->device && x->device != *shared)
        return fail(CV_DEVICE_ERROR, "the operands are on different devices, %s and %s",
                    (*shared)->label, x->device->label);
    if (x->device)
        *shared = x->device;
    return true;
}

static bool promote(cv_dtype *dtype, const cv_array *const *operands, int64_t count) {
    cv_dtype strong = CV_DTYPE_AUTO, weak = CV_BOOL;
    for (int64_t i = 0; i < count; i++) {
        const cv_dtype next = operands[i]->dtype;
        if (array_is_weak(operands[i]))
            weak = next > weak ? next : weak;
        else if (strong == CV_DTYPE_AUTO || strong == next)
            strong = next;
        else if (!dtype_promote(&strong, strong, next))
            return false;
    }
    *dtype = strong == CV_DTYPE_AUTO ? weak : dtype_promote_weak(strong, weak);
    return true;
}

bool operands_agree(cv_dtype *dtype, device **where, const cv_array *const *operands,
                    int64_t count) {
    device *shared = NULL;
    for (int64_t i = 0; i < count; i++) {
        if (!operands[i])
            return fail(CV_INVALID_ARGUMENT, "operand %lld is NULL", (long long)i + 1);
        if (!array_is_free(operands[i]) && !scope_allows_use(operands[i], "an operand"))
            return false;
        if (where && !device_share(&shared, operands[i]))
            return false;
    }
    if (where && !(*where = shared ? shared : device_get(CV_DEVICE_DEFAULT)))
        return false;
    return !dtype || promote(dtype, operands, count);
}

/* -1 or 1 for a host integer that lies below or above an integer type, else 0. */
static int weak_excess(const cv_array *x, cv_dtype dtype) {
    if (!array_is_weak(x) || !dtype_is_integer(x->dtype) || !dtype_is_integer(dtype))
        return 0;
    const bool is_signed = dtype_kind(dtype) == CV_KIND_SIGNED;
    const uint64_t largest = UINT64_MAX >> (64 - 8 * dtype_size(dtype) + is_signed);
    if (x->dtype == CV_INT64 && x->value.i64 < 0)
        return is_signed && ~x->value.u64 <= largest ? 0 : -1;
    return x->value.u64 > largest;
}

static bool weak_fits(const cv_array *x, cv_dtype dtype) {
    const int excess = weak_excess(x, dtype);
    return !excess || fail(CV_INVALID_ARGUMENT, "the scalar %s%llu is out of range for %s",
                           excess < 0 ? "-" : "",
                           (unsigned long long)(excess < 0 ? 0 - x->value.u64 : x->value.u64),
                           dtype_name(dtype));
}

/* The operation that stands in for `op` with this type and these operands. */
static operation specialise(operation op, cv_dtype dtype, const cv_array *const *operands) {
    if (op == OP_bitwise_not && dtype == CV_BOOL)
        return OP_logical_not;
    if (op == OP_nextafter && dtype_size(dtype) == 2)
        return dtype == CV_FLOAT16 ? OP_nextafter_float16 : OP_nextafter_bfloat16;
    if (op != OP_pow || !array_is_weak(operands[1]) || operands[1]->ndim > 0 ||
        dtype_is_complex(operands[1]->dtype))
        return op;
    const double exponent = scalar_cast(operands[1]->value, operands[1]->dtype, CV_FLOAT64).f64;
    if (exponent == 2 || exponent == 3)
        return exponent == 2 ? OP_square : OP_cube;
    if (exponent == 0.5 && dtype_kind(dtype) == CV_KIND_FLOAT)
        return OP_pow_half;
    return exponent == -1 && dtype_is_inexact(dtype) ? OP_reciprocal : op;
}

cv_array *array_apply_in(operation op, cv_dtype dtype, const cv_array *const *operands) {
    const operation_row *row = &operation_rows[op];
    recipe wanted = {.kind = NODE_APPLY, .runs_in = dtype, .operands = operands};
    if (!operands_agree(NULL, &wanted.device, operands, row->arity))
        return NULL;
    if (!(row->classes >> dtype_class(dtype) & 1) ||
        (row->rule == RULE_NUMBER && dtype == CV_BOOL)) {
        fail(CV_TYPE_ERROR, "%s is not defined for %s", row->name, dtype_name(dtype));
        return NULL;
    }
    for (int i = 0; i < row->arity; i++)
        if (!weak_fits(operands[i], slot_dtype(row->operands[i], dtype)))
            return NULL;
    wanted.op = specialise(op, dtype, operands);
    wanted.operand_count = operation_rows[wanted.op].arity;
    wanted.dtype = slot_dtype(row->result, dtype);
    return node_broadcast(&wanted, wanted.operand_count);
}

/* A host integer outside the type compares with each of its values as an infinity does. */
static cv_array *compare(operation op, cv_dtype dtype, const cv_array *const *operands) {
    const cv_array *sides[MAX_ARITY] = {operands[0], operands[1], operands[1]};
    for (int i = 0; i < 2; i++) {
        const int excess = weak_excess(operands[i], dtype);
        if (excess) {
            sides[i] = weak_float(excess * (double)INFINITY);
            return array_apply_in(op, CV_FLOAT32, sides);
        }
    }
    return array_apply_in(op, dtype, sides);
}

/* Whether a magnitude is a normal number in every float type, float16 included. */
static bool fits_every_float(double size) { return size >= 0x1p-14 && size < 0x1p15; }

/* Whether a float type would make a number infinite, or drop its digits by underflow. */
static bool is_out_of_range(double value, cv_dtype dtype) {
    const double size = fabs(value), least = dtype == CV_FLOAT16 ? 0x1p-14 : FLT_MIN;
    if (fits_every_float(size) || dtype == CV_FLOAT64 || !isfinite(size))
        return false;
    const scalar held = scalar_cast((scalar){.f64 = size}, CV_FLOAT64, dtype);
    return isinf(held.f32) || (size < least && held.f32 != size);
}

/* `dtype`, or a wider one if a host scalar among the operands is out of its range. */
static cv_dtype dtype_in_range(cv_dtype dtype, const cv_array *const *operands, int count) {
    for (int i = 0; i < count; i++) {
        const cv_array *x = operands[i];
        if (!array_is_weak(x))
            continue;
        const scalar z = x->dtype == CV_FLOAT64 ? (scalar){.c128 = {x->value.f64, 0}}
                                                : scalar_cast(x->value, x->dtype, CV_COMPLEX128);
        while (is_out_of_range(z.c128[0], dtype_real(dtype)) ||
               (z.c128[1] != 0 && is_out_of_range(z.c128[1], dtype_real(dtype))))
            dtype = dtype == CV_COMPLEX64 ? CV_COMPLEX128
                    : dtype == CV_FLOAT32 ? CV_FLOAT64
                                          : CV_FLOAT32;
    }
    return dtype;
}

/* A real host scalar that no float type would overflow or lose digits of. */
static bool is_ordinary_number(const cv_array *x) {
    const double size = fabs(x->dtype == CV_FLOAT64 ? x->value.f64 : (double)x->value.i64);
    return (x->dtype == CV_FLOAT64 || x->dtype == CV_INT64) && x->ndim == 0 &&
           (size == 0 || fits_every_float(size));
}

/* Most operations take float arrays of one type, device and shape, and ordinary numbers. They need
 * no promotion and no broadcast. This gives one of the arrays, or else NULL. */
static const cv_array *uniform_operand(operation op, const cv_array *const *operands) {
    const operation_row *row = &operation_rows[op];
    const cv_array *like = NULL;
    for (int i = 0; i < row->arity; i++) {
        const cv_array *x = operands[i];
        if (!x || !array_is_free(x) || row->operands[i] != SLOT_T)
            return NULL;
        if (array_is_weak(x)) {
            if (!is_ordinary_number(x))
                return NULL;
            continue;
        }
        if (like && like != x &&
            (x->dtype != like->dtype || x->device != like->device || !arrays_align(x, like)))
            return NULL;
        like = x;
    }
    if (!like || dtype_kind(like->dtype) != CV_KIND_FLOAT || op == OP_pow || op == OP_nextafter)
        return NULL;
    return row->classes >> dtype_class(like->dtype) & 1 ? like : NULL;
}

cv_array *array_apply(operation op, const cv_array *const *operands) {
    const operation_row *row = &operation_rows[op];
    const cv_array *like = uniform_operand(op, operands);
    if (like)
        return node_like(&(recipe){NODE_APPLY, op, like->dtype,
                                   slot_dtype(row->result, like->dtype), 0, like->device, operands,
                                   row->arity},
                         like);
    if (!operands_agree(NULL, NULL, operands, row->arity))
        return NULL;
    /* Operands in slots of a fixed type, such as a condition, come first and do not promote. */
    int fixed = 0;
    while (fixed < row->arity && row->operands[fixed] != SLOT_T)
        fixed++;
    cv_dtype dtype = CV_BOOL;
    if (!promote(&dtype, operands + fixed, row->arity - fixed))
        return NULL;
    if (row->rule == RULE_COMPARISON)
        return compare(op, dtype, operands);
    if (row->rule == RULE_FUNCTION)
        dtype = dtype_inexact(dtype);
    const bool computes = dtype_is_inexact(dtype) && row->rule != RULE_EXACT &&
                          row->result == SLOT_T && op != OP_nextafter;
    const cv_dtype wide = computes ? dtype_in_range(dtype, operands, row->arity) : dtype;
    if (wide == dtype)
        return array_apply_in(op, dtype, operands);
    /* The others still take the type that they promote to. */
    const cv_array *cast[MAX_ARITY] = {NULL};
    for (int i = 0; i < row->arity; i++)
        cast[i] = array_is_weak(operands[i]) ? operands[i] : array_cast(operands[i], dtype);
    return array_cast(array_apply_in(op, wide, cast), dtype);
}

/* The analyser cannot see that no operand past an operation's arity is read. */
#ifndef __clang_analyzer__
cv_array *apply1(operation op, const cv_array *x) { return apply3(op, x, NULL, NULL); }

cv_array *apply2(operation op, const cv_array *a, const cv_array *b) {
    return apply3(op, a, b, NULL);
}

cv_array *apply3(operation op, const cv_array *a, const cv_array *b, const cv_array *c) {
    return array_apply(op, (const cv_array *[]){a, b, c});
}
#endif

static cv_array *convert(const cv_array *x, cv_dtype dtype, cv_order order) {
    recipe wanted = {.kind = NODE_CAST,
                     .dtype = dtype,
                     .flags = order == CV_COLUMN_MAJOR ? NODE_COLUMN_MAJOR : 0,
                     .operands = &x,
                     .operand_count = 1};
    return order_check(order) && operands_agree(NULL, &wanted.device, &x, 1)
               ? node_broadcast(&wanted, 1)
               : NULL;
}

static cv_array *constant_cast(const cv_array *x, cv_dtype dtype, device *where) {
    cv_array *cast = where ? array_view(x) : NULL;
    if (cast) {
        cast->value = scalar_cast(x->value, x->dtype, dtype);
        cast->dtype = dtype;
        cast->device = where;
    }
    return cast;
}

cv_array *array_cast(const cv_array *x, cv_dtype dtype) {
    if (!x || !dtype_check(dtype))
        return NULL;
    if (x->dtype == dtype && !array_is_weak(x))
        return (cv_array *)x;
    if (x->form == FORM_CONSTANT)
        return constant_cast(x, dtype, x->device ? x->device : device_get(CV_DEVICE_DEFAULT));
    return convert(x, dtype, CV_ROW_MAJOR);
}

cv_array *array_operand(const cv_array *x, cv_dtype dtype, device *where) {
    if (!x || !where || !dtype_check(dtype) || !device_share(&where, x) || !weak_fits(x, dtype))
        return NULL;
    return array_is_weak(x) ? constant_cast(x, dtype, where) : array_cast(x, dtype);
}

cv_array *array_clone(const cv_array *x, cv_order order) {
    return x ? convert(x, x->dtype, order) : NULL;
}

cv_dtype array_offsets(int64_t *start, const cv_array *x) {
    int64_t lowest = 0, highest = 0;
    if (array_size(x) > 0)
        array_extent(x, &lowest, &highest);
    *start = -lowest;
    /* Half the range, so that a sum or a difference of two offsets fits as well. */
    return highest - lowest <= INT32_MAX / 2 ? CV_INT32 : CV_INT64;
}

cv_array *array_span(const cv_array *x) {
    cv_array *span = array_view(x);
    if (!span)
        return NULL;
    int64_t lowest = 0, highest = -1;
    if (array_size(x) > 0)
        array_extent(x, &lowest, &highest);
    for (int d = 0; d < x->ndim; d++)
        span->names[d] = 0;
    span->ndim = 1;
    span->offset += lowest;
    span->shape[0] = highest - lowest + 1;
    span->strides[0] = 1;
    return span;
}

cv_array *array_backed(const cv_array *x) {
    return x && x->form != FORM_STORED ? array_clone(x, CV_ROW_MAJOR) : (cv_array *)x;
}

/* The planner follows positions into arrays and counters alone. */
static const cv_array *positioned(const cv_array *x) {
    return x && x->form == FORM_CONSTANT ? array_clone(x, CV_ROW_MAJOR) : x;
}

cv_array *array_gather(const cv_array *span, const cv_array *offsets) {
    const cv_array *operands[] = {positioned(offsets), array_backed(span)};
    recipe wanted = {.kind = NODE_GATHER, .operands = operands, .operand_count = 2};
    if (!operands_agree(NULL, &wanted.device, operands, 2))
        return NULL;
    wanted.dtype = span->dtype;
    if (array_size(span) > 0)
        return node_broadcast(&wanted, 1);
    return array_expand(array_constant((scalar){.c128 = {0, 0}}, span->dtype, wanted.device),
                        offsets->shape, offsets->ndim);
}

cv_array *array_bent(const cv_array *x, const int64_t *shape, const int64_t *shifts, bend_kind kind,
                     const cv_array *fill) {
    const cv_array *operands[] = {positioned(x), fill};
    recipe wanted = {NODE_PAD, .operands = operands, .operand_count = fill ? 2 : 1, .detail = kind,
                     .shifts = shifts};
    if (!operands_agree(NULL, &wanted.device, operands, wanted.operand_count))
        return NULL;
    wanted.dtype = x->dtype;
    return node_new(&wanted, shape, x->ndim);
}

cv_array *array_joined(const cv_array *const *pieces, int count, int axis, cv_dtype dtype) {
    _Static_assert((int)MOST_JOINED <= (int)MAX_PIECES, "a snapshot can hold a join");
    const cv_array *operands[MOST_JOINED];
    recipe wanted = {NODE_JOIN, .dtype = dtype, .operands = operands, .detail = axis};
    if (!operands_agree(NULL, &wanted.device, pieces, count))
        return NULL;
    int64_t shape[CV_MAX_DIMS];
    for (int d = 0; d < pieces[0]->ndim; d++)
        shape[d] = d == axis ? 0 : pieces[0]->shape[d];
    for (int i = 0; i < count; i++) {
        const cv_array *x = pieces[i];
        shape[axis] += x->shape[axis];
        if (x->form == FORM_CONSTANT)
            x = positioned(array_operand(x, dtype, wanted.device));
        if (!x)
            return NULL;
        operands[wanted.operand_count] = x;
        wanted.operand_count += x->shape[axis] > 0;
    }
    return node_new(&wanted, shape, pieces[0]->ndim);
}
