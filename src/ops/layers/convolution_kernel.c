/* Convolution layers and their gradients as one command, where the device has that. */
#include "ops/layers/layers.h"

/* Tensor cores want the channels side by side, which is worth a copy. */
static bool runs_channels_last(const cv_array *const *parts, bool tf32) {
    return tf32 || dtype_size(parts[PART_INPUT]->dtype) == 2 ||
           array_is_channels_last(parts[PART_INPUT]) || array_is_channels_last(parts[PART_OUTPUT]);
}

/* A line is a picture of one row. */
static bool layer_describe(convolution_layer *work, const sliding *w,
                           const cv_array *const *parts) {
    const int added = w->rank == 1;
    work->rank = w->rank + added;
    work->stride[0] = work->dilation[0] = 1;
    for (int i = 0; i < w->rank; i++) {
        if (w->before[i] != w->after[i] || w->before[i] < 0)
            return false;
        work->padding[added + i] = w->before[i];
        work->stride[added + i] = w->stride[i];
        work->dilation[added + i] = w->dilation[i];
    }
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++) {
        work->shapes[part][SPACE] = 1;
        for (int d = 0; d < SPACE + w->rank; d++)
            work->shapes[part][d < SPACE ? d : d + added] = parts[part]->shape[d];
        if (array_size(parts[part]) == 0)
            return false;
    }
    return true;
}

static cv_array *part_new(const cv_array *like, bool channels_last) {
    int64_t shape[CONVOLUTION_DIMS];
    for (int d = 0; d < like->ndim; d++)
        shape[d] = like->shape[!channels_last || d == 0 ? d : d % (like->ndim - 1) + 1];
    cv_array *made = array_new(shape, like->ndim, like->dtype, CV_ROW_MAJOR, like->device);
    return channels_last ? channels_from_end(made) : made;
}

cv_array *convolution_by_kernel(const sliding *how, const cv_array *const *parts,
                                convolution_part written) {
    const cv_array *like = parts[written];
    convolution_layer work = {like->dtype, written,
                              .tf32 = tf32_enabled && like->dtype == CV_FLOAT32};
    command order = {COMMAND_CONVOLVE, .convolve = &work};
    work.channels_last = runs_channels_last(parts, work.tf32);
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        if (part != written && tape_follows(parts[part]))
            return NULL;
    /* With no addresses it asks about aligned ones, before anything is copied. */
    if (!layer_describe(&work, how, parts) || !device_accepts(like->device, &order))
        return NULL;
    const cv_array *held[CONVOLUTION_PARTS];
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        held[part] = part == written      ? part_new(like, work.channels_last)
                     : work.channels_last ? array_stored(array_channels_last(parts[part]))
                                          : array_packed(parts[part], CV_ROW_MAJOR);
    for (convolution_part part = 0; part < CONVOLUTION_PARTS && !call_failed(); part++)
        work.data[part] = array_data(held[part]);
    return device_accepts(like->device, &order) && device_submit(like->device, &order)
               ? (cv_array *)held[written]
               : NULL;
}
