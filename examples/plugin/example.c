/* A plugin. CV_OK is 0, so each chain of calls stops at its first failure. */
#include <cudavec_plugin.h>

/* Composed from the library's operations, so it fuses with the work before and after it. */
static cv_status saxpy(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)count;
    cv_array *product = NULL;
    cv_status status = cv_mul(&product, operands[0], operands[1]);
    if (!status)
        status = cv_add(&outputs[0], product, operands[2]);
    cv_release(product);
    return status;
}

/* Two results. If the second fails, the library releases the first. */
static cv_status polar(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)count;
    const cv_status status = cv_hypot(&outputs[0], operands[0], operands[1]);
    return status ? status : cv_atan2(&outputs[1], operands[1], operands[0]);
}

/* A kernel of its own, for a GPU. */
static const char collatz_source[] = "__device__ int steps(long long n) {"
                                     "    int taken = 0;"
                                     "    for (; n > 1; taken++)"
                                     "        n = n % 2 ? 3 * n + 1 : n / 2;"
                                     "    return taken;"
                                     "}";

static cv_status collatz(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    static const char *const names[] = {"n"};
    const cv_kind kind = cv_dtype_kind(cv_dtype_of(operands[0]));
    if (kind != CV_KIND_SIGNED && kind != CV_KIND_UNSIGNED)
        return cv_plugin_fail(CV_TYPE_ERROR, "n must hold integers");
    return cv_elementwise_kernel(&outputs[0], "steps(n)", collatz_source, operands, count, names,
                                 CV_INT32);
}

/* Plain C over borrowed memory. That lies on the array's device, so this borrows a CPU copy. */
static cv_status smooth_in_place(cv_array *x, double weight) {
    void *address = NULL;
    const cv_status status = cv_borrow(&address, x);
    if (status)
        return status;
    double *values = address;
    const int64_t length = cv_numel(x), stride = cv_strides(x)[0];
    for (int64_t i = 1; i < length; i++)
        values[i * stride] = weight * values[i * stride] + (1 - weight) * values[(i - 1) * stride];
    return cv_unborrow(x);
}

static cv_status smooth(cv_array **outputs, const cv_array *const *operands, int64_t count) {
    (void)count;
    const cv_array *x = operands[0];
    double weight = 0;
    cv_status status = cv_item_float(&weight, operands[1]);
    if (status)
        return status;
    if (cv_ndim(x) != 1)
        return cv_plugin_fail(CV_SHAPE_ERROR, "x must be a vector");
    if (!(weight >= 0 && weight <= 1))
        return cv_plugin_fail(CV_INVALID_ARGUMENT, "weight must be from 0 to 1");

    cv_array *copy = NULL;
    status = cv_empty(&copy, cv_shape(x), 1, CV_FLOAT64, CV_ROW_MAJOR, CV_DEVICE_CPU);
    if (!status)
        status = cv_assign(copy, x);
    if (!status)
        status = smooth_in_place(copy, weight);
    if (!status)
        status = cv_to_device(&outputs[0], copy, cv_device_of(x));
    cv_release(copy);
    return status;
}

/* No tape can see into that loop, so it needs a rule. This one is for x alone: each entry's
 * gradient is its own, plus a share of the next one's. */
static cv_status smooth_gradient(void *context, cv_array **results, const cv_array *const *inputs,
                                 int64_t input_count, const cv_array *const *outputs,
                                 const cv_array *const *gradients, int64_t output_count) {
    (void)context, (void)input_count, (void)outputs, (void)output_count;
    double weight = 0, carried = 0;
    void *address = NULL;
    cv_status status = cv_item_float(&weight, inputs[1]);
    if (!status)
        status = cv_to_device(&results[0], gradients[0], CV_DEVICE_CPU);
    if (status || (status = cv_borrow(&address, results[0])))
        return status;
    double *values = address;
    for (int64_t i = cv_numel(results[0]) - 1; i >= 0; i--) {
        carried = values[i] + (1 - weight) * carried;
        values[i] = i > 0 ? weight * carried : carried;
    }
    return cv_unborrow(results[0]);
}

/* If a definition fails, so does the load. */
CV_PLUGIN(plugin) {
    cv_plugin_define(plugin, "saxpy", "a, x, y", 1, saxpy, "a * x + y");
    cv_plugin_define(plugin, "polar", "x, y", 2, polar, "The radius and the angle of each point");
    cv_plugin_define(plugin, "collatz", "n", 1, collatz, "The Collatz steps down to 1, on a GPU");
    cv_plugin_define(plugin, "smooth", "x, weight", 1, smooth, "An exponential moving average");
    cv_plugin_define_gradient(plugin, "smooth", smooth_gradient);
    return CV_OK;
}
