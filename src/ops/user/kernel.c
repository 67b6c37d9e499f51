/* The exports of cudavec/kernel.h: checking a user's texts and arguments. */
#include "core/text.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 1 << 20, MOST_NAME_BYTES = 255 };

static bool text_check(const char *bytes, const char *name) {
    if (!require(bytes, name))
        return false;
    for (size_t length = 0; bytes[length]; length++)
        if (length == MOST_TEXT_BYTES)
            return fail(CV_INVALID_ARGUMENT, "the %s is past the limit of 1 MiB", name);
    return true;
}

static bool identifier_check(const char *name) {
    if (!require(name, "a name"))
        return false;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return (length > 0 && length <= MOST_NAME_BYTES && !name[length] && name[0] > '9') ||
           fail(CV_INVALID_ARGUMENT, "the name \"%.40s\" is no C identifier of up to %d bytes",
                name, MOST_NAME_BYTES);
}

static bool gpu_check(const device *where) {
    return device_is_gpu(where) ||
           fail(CV_UNSUPPORTED, "CUDA C needs a GPU, but the device is the CPU");
}

/* ---- Element-wise expressions ---- */

typedef struct formula {
    const char *code, *preamble, *const *names;
    const cv_array *operands[MAX_USER_OPERANDS];
    int count;
    cv_dtype dtype;
} formula;

static const char *class_name_of(cv_dtype dtype) { return class_rows[dtype_class(dtype)].name; }

static bool formula_is_complex(const formula *f) {
    bool complex = dtype_is_complex(f->dtype);
    for (int i = 0; i < f->count; i++)
        complex |= dtype_is_complex(f->operands[i]->dtype);
    return complex;
}

/* The #line directives make the compiler count within each of the user's texts. */
static void formula_write(text *out, const formula *f) {
    text_print(out, "#include \"%s\"\n",
               formula_is_complex(f) ? "user_complex.cuh" : "scalar/types.h");
    text_print(out, "namespace user {\n#line 1 \"preamble\"\n%s\n\n#line 1 \"names\"\n",
               f->preamble);
    text_print(out, "SCALAR %s cudavec_value(", class_name_of(f->dtype));
    for (int i = 0; i < f->count; i++)
        text_print(out, "%s%s %s", i ? ", " : "", class_name_of(f->operands[i]->dtype),
                   f->names[i]);
    text_print(out, ") { return %s%s((\n#line 1 \"expression\"\n%s\n\n)); }\n}\n",
               dtype_is_complex(f->dtype) ? "as_" : "",
               f->dtype == CV_BOOL ? "bool" : class_name_of(f->dtype), f->code);
}

static bool names_check(const char *const *names, int count) {
    if (!require(names, "names"))
        return false;
    for (int i = 0; i < count; i++) {
        if (!identifier_check(names[i]))
            return false;
        for (int j = 0; j < i; j++)
            if (strcmp(names[i], names[j]) == 0)
                return fail(CV_INVALID_ARGUMENT, "the name %s is given twice", names[i]);
    }
    return true;
}

/* Gives host scalars their type and device, and makes the result. */
static cv_array *formula_prepare(formula *f, const cv_array *const *operands) {
    cv_dtype promoted;
    device *where;
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS] = {0};
    int ndim = 0;
    if (!operands_agree(&promoted, &where, operands, f->count) ||
        !dtype_choose(&f->dtype, promoted))
        return NULL;
    for (int i = 0; i < f->count; i++) {
        const cv_array *x = operands[i];
        f->operands[i] = array_operand(x, array_is_weak(x) ? promoted : x->dtype, where);
        if (!f->operands[i] || !shape_broadcast(shape, names, &ndim, x))
            return NULL;
    }
    return gpu_check(where)
               ? array_named(array_new(shape, ndim, f->dtype, CV_ROW_MAJOR, where), names)
               : NULL;
}

cv_status cv_elementwise_kernel(cv_array **result, const char *code, const char *preamble,
                                const cv_array *const *operands, int64_t count,
                                const char *const *names, cv_dtype dtype) {
    call_begin(__func__);
    if (count < 1 || count > MAX_USER_OPERANDS)
        fail(CV_INVALID_ARGUMENT, "there must be 1 to %d operands, not %" PRId64, MAX_USER_OPERANDS,
             count);
    formula f = {code, preamble ? preamble : "", names, .count = (int)count, .dtype = dtype};
    if (call_failed() || !require(result, "result") || !text_check(code, "expression") ||
        !text_check(f.preamble, "preamble") || !arrays_check(operands, count, "operands") ||
        !names_check(names, f.count))
        return call_end();
    cv_array *values = formula_prepare(&f, operands);
    text source = {0};
    if (values && array_size(values) > 0)
        formula_write(&source, &f);
    if (source.bytes && !call_failed())
        array_fill_by_user(values, source.bytes, f.operands, f.count);
    free(source.bytes);
    return call_return(result, values);
}

/* ---- Whole kernels ---- */

static bool extents_read(int64_t extents[3], const int64_t *list, int64_t count,
                         const int64_t limits[3], const char *name) {
    if (count < 1 || count > 3)
        return fail(CV_INVALID_ARGUMENT, "the %s must have 1 to 3 extents, not %" PRId64, name,
                    count);
    if (!require(list, name))
        return false;
    for (int d = 0; d < 3; d++) {
        extents[d] = d < count ? list[d] : 1;
        if (extents[d] < 1 || extents[d] > limits[d])
            return fail(CV_INVALID_ARGUMENT, "the %s, %s, must be from 1 up to %s", name,
                        shape_text(list, count).text, shape_text(limits, count).text);
    }
    return true;
}

/* The limits are CUDA's, on every architecture. */
static bool launch_read(user_kernel *kernel, const int64_t *grid, int64_t grid_count,
                        const int64_t *block, int64_t block_count) {
    enum { MOST_THREADS = 1024 };
    static const int64_t largest_grid[] = {INT32_MAX, 65535, 65535},
                         largest_block[] = {1024, 1024, 64};
    if (!extents_read(kernel->grid, grid, grid_count, largest_grid, "grid") ||
        !extents_read(kernel->block, block, block_count, largest_block, "block"))
        return false;
    if (shape_size(kernel->block, 3) > MOST_THREADS)
        return fail(CV_INVALID_ARGUMENT, "the block, %s, has more than %d threads",
                    shape_text(block, block_count).text, MOST_THREADS);
    return (kernel->shared_bytes >= 0 && kernel->shared_bytes <= INT32_MAX) ||
           fail(CV_INVALID_ARGUMENT, "shared_bytes must be from 0 to 2^31 - 1, not %" PRId64,
                kernel->shared_bytes);
}

typedef union argument {
    scalar number;
    void *address;
} argument;

/* Messages count arguments from 1, as compilers do. */
static bool number_pass(argument *passed, const cv_array *x, cv_dtype dtype, device *where,
                        int place) {
    if (dtype == CV_DTYPE_AUTO)
        return fail(CV_TYPE_ERROR, "parameter %d is neither a number nor a pointer", place);
    if (!array_is_weak(x))
        return fail(CV_TYPE_ERROR, "argument %d is an array, but the kernel takes one %s", place,
                    dtype_name(dtype));
    if (dtype_rank(x->dtype) > dtype_rank(dtype))
        return fail(CV_TYPE_ERROR, "argument %d is %s, but the kernel takes %s", place,
                    dtype_name(x->dtype), dtype_name(dtype));
    const cv_array *converted = array_operand(x, dtype, where);
    if (converted)
        scalar_store(passed, converted->value, dtype);
    return converted != NULL;
}

/* The array whose address the kernel gets. */
static cv_array *pointer_target(const cv_array *x, user_parameter wanted, int place) {
    /* The compiler has no type for the 16-bit floats, which are held as their bits. */
    bool as_bits = wanted.dtype == CV_UINT16 && (x->dtype == CV_FLOAT16 || x->dtype == CV_BFLOAT16);
    if (array_is_weak(x))
        fail(CV_TYPE_ERROR, "argument %d is a scalar, but the kernel takes a pointer", place);
    else if (wanted.dtype != CV_DTYPE_AUTO && wanted.dtype != x->dtype && !as_bits)
        fail(CV_TYPE_ERROR, "argument %d holds %s, but the kernel takes a pointer to %s", place,
             dtype_name(x->dtype), dtype_name(wanted.dtype));
    else if (wanted.form == PARAMETER_READS)
        return array_packed(x, CV_ROW_MAJOR);
    else if (!array_is_contiguous(x, CV_ROW_MAJOR) || x->storage->read_only)
        fail(CV_INVALID_ARGUMENT, "argument %d is %s, but the kernel's pointer is not to const",
             place, x->storage->read_only ? "read-only" : "not contiguous");
    return call_failed() ? NULL : array_stored(x);
}

/* Lists the arrays in the kernel's buffers. */
static bool arguments_pass(argument *passed, user_kernel *kernel, memory_span *buffers,
                           const user_signature *signature, const cv_array *const *arguments,
                           device *where) {
    const cv_array *targets[MAX_USER_ARGUMENTS] = {0}, *lists[2][MAX_USER_ARGUMENTS];
    int counts[2] = {0, 0};
    for (int i = 0; i < signature->count && !call_failed(); i++) {
        const user_parameter wanted = signature->parameters[i];
        const bool written = wanted.form == PARAMETER_WRITES;
        if (wanted.form == PARAMETER_VALUE)
            number_pass(&passed[i], arguments[i], wanted.dtype, where, i + 1);
        else if ((targets[i] = pointer_target(arguments[i], wanted, i + 1)))
            lists[written][counts[written]++] = targets[i];
    }
    const cv_array *gate = NULL;
    if (call_failed() || !checks_gate(&gate, where) ||
        !arrays_open(lists[true], counts[true], lists[false], counts[false]))
        return false;
    for (int i = 0; i < signature->count; i++) {
        if (!targets[i])
            continue;
        passed[i].address = array_data(targets[i]);
        kernel->addresses |= UINT64_C(1) << i;
        buffers[kernel->buffer_count++] =
            (memory_span){passed[i].address, array_size(targets[i]) * dtype_size(targets[i]->dtype),
                          signature->parameters[i].form == PARAMETER_WRITES};
    }
    kernel->gate = gate ? array_address(gate) : NULL;
    return tape_lose_track(lists[true], counts[true]);
}

static bool kernel_run(user_kernel kernel, const cv_array *const *arguments, int count) {
    device *where;
    user_signature signature;
    argument passed[MAX_USER_ARGUMENTS] = {0};
    void *addresses[MAX_USER_ARGUMENTS];
    memory_span buffers[MAX_USER_ARGUMENTS];
    if (!operands_agree(NULL, &where, arguments, count) || !gpu_check(where) ||
        !device_user_signature(where, &kernel, &signature))
        return false;
    if (signature.count != count)
        return fail(CV_INVALID_ARGUMENT, "%s takes %d arguments, not %d", kernel.name,
                    signature.count, count);
    if (!arguments_pass(passed, &kernel, buffers, &signature, arguments, where))
        return false;
    for (int i = 0; i < count; i++)
        addresses[i] = &passed[i];
    kernel.needs = signature.needs;
    kernel.arguments = addresses;
    kernel.argument_count = count;
    kernel.buffers = buffers;
    return device_submit(where, &(command){COMMAND_USER, .user = &kernel});
}

cv_status cv_raw_kernel(const char *source, const char *name, const cv_array *const *arguments,
                        int64_t count, const int64_t *grid, int64_t grid_count,
                        const int64_t *block, int64_t block_count, int64_t shared_bytes) {
    call_begin(__func__);
    user_kernel kernel = {source, name, .shared_bytes = shared_bytes};
    if (text_check(source, "source") && identifier_check(name) &&
        list_check(arguments, count, MAX_USER_ARGUMENTS, "arguments") &&
        launch_read(&kernel, grid, grid_count, block, block_count))
        kernel_run(kernel, arguments, (int)count);
    return call_end();
}
