/* Attention and its gradients as one command, where the device has that. */
#include "ops/layers/layers.h"

bool attention_describe(attention_layer *work, const cv_array *const *of, double scale,
                        bool causal) {
    const cv_array *q = of[AT_QUERY], *mask = of[AT_MASK];
    const int axis = q->ndim - 2;
    if (axis > ATTENTION_BATCH_DIMS || dtype_size(q->dtype) != 2 ||
        (mask && mask->dtype != CV_BOOL && mask->dtype != q->dtype) ||
        of[AT_VALUE]->shape[axis + 1] != q->shape[axis + 1] || array_size(q) == 0 ||
        array_size(of[AT_KEY]) == 0)
        return false;
    *work = (attention_layer){q->dtype,
                              mask ? mask->dtype : CV_BOOL,
                              causal,
                              scale,
                              {1, 1, 1},
                              q->shape[axis],
                              of[AT_KEY]->shape[axis],
                              q->shape[axis + 1]};
    for (int d = 0; d < axis; d++)
        work->batch[ATTENTION_BATCH_DIMS - axis + d] = q->shape[d];
    return device_accepts(q->device, &(command){COMMAND_ATTEND, .attend = work});
}

/* An axis of one entry is broadcast. */
static bool part_set(attention_layer *work, attention_part part, const cv_array *x) {
    if (x && part != AT_MASK && work->width > 1 && x->strides[x->ndim - 1] != 1)
        x = array_clone(x, CV_ROW_MAJOR);
    if (!(x = array_stored(x)))
        return false;
    work->parts[part].data = array_data(x);
    for (int d = 0; d < x->ndim; d++)
        work->parts[part].strides[ATTENTION_DIMS - x->ndim + d] =
            x->shape[d] > 1 ? x->strides[d] : 0;
    return true;
}

static cv_array *part_new(attention_layer *work, attention_part part, const cv_array *query) {
    cv_array layout = *query;
    layout.shape[layout.ndim - 2] = attention_rows(work, part);
    cv_array *made = array_new(layout.shape, layout.ndim, work->dtype, CV_ROW_MAJOR, query->device);
    return part_set(work, part, made) ? made : NULL;
}

static bool operands_set(attention_layer *work, const cv_array *const *of) {
    const cv_array *backed[AT_OUTPUT];
    const int count = of[AT_MASK] ? AT_OUTPUT : AT_MASK;
    for (int i = 0; i < count; i++)
        backed[i] = array_backed(of[i]);
    if (call_failed() || !arrays_evaluate(backed, count))
        return false;
    for (int i = 0; i < count; i++)
        part_set(work, (attention_part)i, backed[i]);
    return !call_failed();
}

bool attention_by_kernel(const cv_array **output, const cv_array **logarithms, attention_layer work,
                         const cv_array *const *of) {
    device *where = of[AT_QUERY]->device;
    const int64_t count = attention_logarithm_count(&work);
    if (!operands_set(&work, of) || !(*output = part_new(&work, AT_OUTPUT, of[AT_QUERY])) ||
        (logarithms && !(*logarithms = array_new(&count, 1, CV_FLOAT32, CV_ROW_MAJOR, where))))
        return false;
    work.logarithms = logarithms ? (float *)array_data(*logarithms) : NULL;
    return device_submit(where, &(command){COMMAND_ATTEND, .attend = &work});
}

void attention_gradients_by_kernel(const backward *step, attention_layer work) {
    const cv_array *query = step->inputs[AT_QUERY], *logarithms = array_stored(step->outputs[1]);
    if (!logarithms || !operands_set(&work, step->inputs) ||
        !part_set(&work, AT_OUTPUT, step->outputs[0]) ||
        !part_set(&work, AT_OUTPUT_GRADIENT, step->gradients[0]))
        return;
    for (int i = AT_QUERY; i <= AT_VALUE; i++)
        step->results[i] = part_new(&work, (attention_part)(AT_QUERY_GRADIENT + i), query);
    work.logarithms = (float *)array_data(logarithms);
    if (!call_failed())
        device_submit(query->device, &(command){COMMAND_ATTEND, .attend = &work});
}
