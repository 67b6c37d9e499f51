/* Finds the kernels of a drop-in interface by calling each of its functions on the CPU: once on
 * ordinary arguments, for the tuned kernels, and then on many odd ones, for the general forms. A
 * prototype says what to pass. CudaMat's programs depend on which extents are 1, or very short, or
 * long, so its functions also get a survey of valid calls with every mixture of those. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

enum { AXES = 8, CUDAMAT_AXES = 5, TRIALS = 400, BLOCK_BYTES = 2 << 20, LARGE = 1 << 16 };
/* Convolutions take other kernels for wide pictures and for large masks. */
enum { WIDE = 512, LARGE_SIDE = 17 };
/* A leading dimension that is above the rows of any matrix here. */
enum { LEAD = 128 };
/* From an extent of 5 on, no two of the Hessian's shifts coincide. */
enum { SURVEY_TRIALS = 4000, SURVEY_EXTENT = 5 };

static const struct drop_in {
    const char *name, *prefix;
    int axes;
    bool surveyed;
} interfaces[] = {{"flat", "Cuda_", AXES, false},
                  {"packed", "Vector", 1, false},
                  {"packed", "Matrix_", 1, false},
                  {"cudamat", "CUDA", CUDAMAT_AXES, true}};

typedef struct trial {
    bool ordinary, surveying;
    int rank, long_axis; /* the latter in a survey, or else the rank */
    int64_t shape[AXES], size;
    int64_t side; /* of a mask */
    uint64_t random;
    char *blocks[LOADER_MAX_PARAMETERS]; /* device memory for each parameter */
    char *foreign;                       /* the same, not from CudaMalloc and so of no known size */
    int foreign_order; /* 1 or -1 to use that, by ascending or descending address */
} trial;

static int64_t pick(trial *self, int64_t count) {
    self->random = self->random * UINT64_C(6364136223846793005) + 1;
    return self->ordinary ? 0 : (int64_t)(self->random >> 33) % count;
}

static bool is_named(const char *name, const char *list) {
    const size_t length = strlen(name);
    for (const char *at = list; length > 0 && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* The first few trials are the ordinary ones, with masks of 3, 5, 7 and 9. */
static void trial_begin(trial *self, int index, int axes) {
    self->ordinary = index < 4;
    self->surveying = false;
    self->foreign_order = 0;
    self->rank = self->ordinary ? (axes > 1 ? 2 : 1) : 1 + (int)pick(self, axes);
    self->side = self->ordinary ? 3 + 2 * index : pick(self, 8) == 1 ? LARGE_SIDE : pick(self, 4);
    self->size = 1;
    for (int d = 0; d < AXES; d++) {
        self->shape[d] = d >= self->rank ? 1 : self->ordinary ? 64 : 1 + pick(self, 4);
        self->size *= self->shape[d];
    }
    /* Reductions take other kernels once they are large. */
    if (pick(self, 8) == 1) {
        const int64_t factor = LARGE / self->size + 1;
        self->shape[pick(self, self->rank)] *= factor;
        self->size *= factor;
    }
}

/* The product of the extents after an axis, each made larger by `margin`. */
static int64_t stride_of(const trial *self, int axis, int64_t margin) {
    int64_t stride = 1;
    for (int d = axis + 1; d < self->rank; d++)
        stride *= self->shape[d] + margin;
    return stride;
}

static void extents_draw(trial *self, int64_t shape[AXES]) {
    const int64_t ones = pick(self, 5);
    for (int d = 0; d < AXES; d++)
        shape[d] =
            d >= CUDAMAT_AXES || pick(self, 5) < ones ? 1 : 2 + pick(self, SURVEY_EXTENT - 1);
}

/* `listed` is whether the function indexes an array of no stated size, which may be foreign. */
static void survey_begin(trial *self, bool listed) {
    self->ordinary = false;
    self->surveying = true;
    self->foreign_order = listed ? (int)pick(self, 3) - 1 : 0;
    self->rank = self->long_axis = CUDAMAT_AXES;
    extents_draw(self, self->shape);
    self->size = stride_of(self, -1, 0);
    const int64_t kind = pick(self, 32), axis = pick(self, CUDAMAT_AXES);
    if (kind == 0) {
        self->shape[axis] = 0;
    } else if (kind <= 8) {
        self->shape[axis] *= LARGE / self->size + 1;
        self->long_axis = (int)axis;
    }
    self->size = stride_of(self, -1, 0);
}

/* A projection sees only the extents before, along and after its dimension. */
static void projection_begin(trial *self) {
    survey_begin(self, false);
    if (self->size == 0)
        return;
    for (int d = 0; d < AXES; d++)
        self->shape[d] = d < 3 ? 1 + pick(self, 3) : 1;
    const int64_t factor = pick(self, 2) ? LARGE / stride_of(self, -1, 0) + 1 : 1;
    self->shape[pick(self, 3)] *= factor;
}

/* `odd` is whether this parameter departs from the trial's shape. */
static int64_t integer_for(trial *self, const char *name, int axis, bool odd) {
    if (strstr(name, "_ld"))
        return LEAD;
    if (strstr(name, "mask_") || strstr(name, "kernel"))
        return axis < 2 ? self->side : 1 + (axis < self->rank && odd);
    if (strstr(name, "shape") || is_named(name, "count"))
        return odd && pick(self, 2) ? 1 + pick(self, 4) : self->shape[axis];
    if (is_named(name, "slice_strides parent_strides"))
        return stride_of(self, axis, name[0] == 'p') + (odd ? pick(self, 3) : 0);
    if (strstr(name, "_step"))
        return odd ? pick(self, 3) : 1;
    /* A slice may start past the end of its parent. */
    if (is_named(name, "start") && odd && pick(self, 2))
        return BLOCK_BYTES;
    if (strstr(name, "start") || strstr(name, "offset"))
        return odd ? pick(self, 2) : 0;
    if (is_named(name, "n len x_length"))
        return self->size;
    if (is_named(name, "rows in_rows"))
        return self->side + (pick(self, 2) ? 3 : 63);
    if (is_named(name, "cols in_cols"))
        return self->side + (pick(self, 2) ? 3 : 63 + WIDE * pick(self, 2));
    if (is_named(name, "rank"))
        return odd ? pick(self, self->rank + 1) : self->rank;
    if (is_named(name, "dim"))
        return 1 + pick(self, self->rank);
    if (is_named(name, "order"))
        return odd && axis < 2 ? 1 - axis : axis;
    if (is_named(name, "direction"))
        return 1 - 2 * pick(self, 2);
    /* Without an inner extent, a product needs no vendor library. */
    return is_named(name, "inner") ? 0 : pick(self, 2);
}

/* `other` is a shape of this parameter's own. */
static int64_t survey_integer(trial *self, const char *name, int axis, const int64_t *other) {
    if (is_named(name, "x_shape src_shape image_shape"))
        return other[axis];
    if (strstr(name, "shape"))
        return self->shape[axis];
    if (is_named(name, "rows"))
        return self->size + SURVEY_EXTENT;
    if (is_named(name, "x_length"))
        return pick(self, 2) * self->size;
    /* A long mask is summed, and not slid. */
    if (is_named(name, "rank"))
        return pick(self, self->long_axis + 1);
    if (is_named(name, "dim"))
        return 2;
    if (is_named(name, "shift turn"))
        return pick(self, 4) > 0;
    return integer_for(self, name, axis, false);
}

/* Powers have kernels of their own for some exponents. */
static double float_for(trial *self) {
    static const double values[] = {1.5, 2, 3, 0.5, -1, 0, 1};
    return values[pick(self, sizeof values / sizeof *values)];
}

static void numbers_store(trial *self, const char *name, const ctype *type, size_t count,
                          char *to) {
    const bool odd = pick(self, 3) == 1;
    int64_t other[AXES] = {0};
    if (self->surveying)
        extents_draw(self, other);
    for (size_t i = 0; i < count; i++, to += ctype_size(type)) {
        if (type->kind == CTYPE_FLOAT)
            ctype_store_float(type, to, float_for(self));
        else if (self->surveying)
            ctype_store_integer(type, to, survey_integer(self, name, (int)i, other));
        else
            ctype_store_integer(type, to, integer_for(self, name, (int)i, odd));
    }
}

/* Arrays that are one and the same are read once, which is another kernel. */
static void *pointer_for(trial *self, const cfunction *function, size_t index) {
    const cmember *parameter = &function->parameters[index];
    const ctype *element = parameter->type->target;
    if (is_named(parameter->name, "stream"))
        return NULL;
    if (element->kind == CTYPE_UNSIGNED || parameter->type->count > 0) {
        numbers_store(self, parameter->name, element, AXES, self->blocks[index]);
        return self->blocks[index];
    }
    if (is_named(parameter->name, "mask where") && pick(self, 2))
        return NULL;
    const size_t other = (size_t)pick(self, (int64_t)index + 1);
    const bool shares = function->parameters[other].type->kind == CTYPE_POINTER &&
                        ctype_same(function->parameters[other].type->target, element);
    const size_t chosen = shares && pick(self, 2) ? other : index;
    if (self->foreign_order == 0)
        return self->blocks[chosen];
    return self->foreign +
           BLOCK_BYTES *
               (self->foreign_order > 0 ? chosen : function->parameter_count - 1 - chosen);
}

/* Many of the odd calls are refused, which does no harm. */
static void trial_run(trial *self, const cfunction *function) {
    int64_t storage[LOADER_MAX_PARAMETERS + 1][AXES];
    void *values[LOADER_MAX_PARAMETERS];
    for (size_t i = 0; i < function->parameter_count; i++) {
        const cmember *parameter = &function->parameters[i];
        const ctype *list = ctype_wrapped_array(parameter->type);
        values[i] = storage[i];
        if (parameter->type->kind == CTYPE_POINTER)
            ctype_store_pointer(values[i], pointer_for(self, function, i));
        else
            numbers_store(self, parameter->name, list ? list->target : parameter->type,
                          list ? list->count : 1, values[i]);
    }
    session_check(
        session_api()->cv_pack_collect(self->ordinary ? CV_COLLECT_ALL : CV_COLLECT_GENERAL));
    loader_call(function, storage[LOADER_MAX_PARAMETERS], values);
}

/* Ones serve as masks and as indices. */
static void ones_fill(char *block, size_t bytes) {
    for (size_t k = 0; k < bytes / sizeof(float); k++)
        ((float *)(void *)block)[k] = 1;
}

static void blocks_prepare(trial *self, const cfunction *function) {
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (function->parameters[i].type->kind != CTYPE_POINTER)
            continue;
        if (!self->blocks[i])
            self->blocks[i] = session_api()->CudaMalloc(BLOCK_BYTES);
        if (!self->blocks[i])
            command_fail(EXIT_FAILURE, "%s", session_api()->cv_last_error());
        ones_fill(self->blocks[i], BLOCK_BYTES);
    }
}

static bool has_parameter(const cfunction *function, const char *names) {
    for (size_t i = 0; i < function->parameter_count; i++)
        if (is_named(function->parameters[i].name, names))
            return true;
    return false;
}

/* Whether its program depends on its shapes. Broadcasting alone changes only the strides. */
static bool needs_survey(const cfunction *function) {
    return has_parameter(function, "list") ||
           (has_parameter(function, "shape x_shape src_shape image_shape") &&
            !has_parameter(function, "x_single count"));
}

static void function_collect(trial *self, const cfunction *function, int axes, bool surveyed) {
    blocks_prepare(self, function);
    self->random = 0;
    for (int index = 0; index < TRIALS; index++) {
        trial_begin(self, index, axes);
        trial_run(self, function);
    }
    if (!surveyed || !needs_survey(function))
        return;
    /* These functions only move values, so their indices stay small, and within this memory. */
    const bool listed = has_parameter(function, "list");
    const size_t bytes = listed ? function->parameter_count * BLOCK_BYTES : 0;
    self->foreign = listed ? malloc(bytes) : NULL;
    if (listed && !self->foreign)
        command_fail(EXIT_FAILURE, "out of memory");
    ones_fill(self->foreign, bytes);
    for (int index = 0; index < SURVEY_TRIALS; index++) {
        if (has_parameter(function, "dim"))
            projection_begin(self);
        else
            survey_begin(self, listed);
        trial_run(self, function);
    }
    free(self->foreign);
}

static void functions_collect(const struct drop_in *chosen) {
    static trial self;
    const declarations *all = session_loader()->declared;
    session_check(session_api()->cv_set_default_device(CV_DEVICE_CPU));
    for (size_t i = 0; declarations_function_at(all, i); i++) {
        cfunction *function = declarations_function_at(all, i);
        loader_error error;
        if (strncmp(function->name, chosen->prefix, strlen(chosen->prefix)) != 0)
            continue;
        if (!loader_bind(session_loader(), function, &error))
            command_fail(EXIT_FAILURE, "%s", error.text);
        function_collect(&self, function, chosen->axes, chosen->surveyed);
    }
}

bool interface_collect(const char *name) {
    bool known = false;
    for (size_t i = 0; i < sizeof interfaces / sizeof *interfaces; i++) {
        if (strcmp(name, interfaces[i].name) != 0)
            continue;
        functions_collect(&interfaces[i]);
        known = true;
    }
    return known;
}
