/* The exports of cudavec/fft.h: their arguments, shifts and frequencies. */
#include "ops/signal/fft.h"

#include <inttypes.h>

static bool length_choose(int64_t *length, const cv_array *x, int axis, bool from_half) {
    if (*length == -1)
        *length = from_half ? 2 * (x->shape[axis] - 1) : x->shape[axis];
    return *length >= 1 || fail(CV_INVALID_ARGUMENT,
                                "a transform's length must be at least 1, not %" PRId64, *length);
}

/* Replaces CV_ALL_AXES by its count. */
static bool axes_read(int *list, int64_t *count, const int64_t *axes, int64_t length_count,
                      int ndim) {
    uint32_t set;
    bool last_ones = *count == CV_ALL_AXES;
    if (!axes_check(&set, axes, *count, ndim))
        return false;
    if (last_ones)
        *count = length_count ? min64(length_count, ndim) : ndim;
    if (length_count && length_count != *count)
        return fail(CV_INVALID_ARGUMENT, "there are %" PRId64 " lengths for %" PRId64 " axes",
                    length_count, *count);
    for (int i = 0; i < *count; i++)
        if (!axis_check(&list[i], last_ones ? ndim - *count + i : axes[i], ndim))
            return false;
    return true;
}

static cv_array *fft_over_axes(const cv_array *x, fourier_kind kind, const int64_t *lengths,
                               int64_t length_count, const int64_t *axes, int64_t count,
                               cv_fft_norm norm) {
    int list[CV_MAX_DIMS];
    int64_t chosen[CV_MAX_DIMS];
    x = array_argument(x, "x");
    if (kind == FOURIER_FROM_REAL)
        x = array_real_only(x);
    if (!x || !list_check(lengths, length_count, CV_MAX_DIMS, "lengths") ||
        !axes_read(list, &count, axes, length_count, x->ndim))
        return NULL;
    if ((unsigned)norm > CV_FFT_FORWARD)
        fail(CV_INVALID_ARGUMENT, "%d is not a norm", (int)norm);
    if (count == 0 && (kind == FOURIER_FROM_REAL || kind == FOURIER_TO_REAL))
        fail(CV_INVALID_ARGUMENT, "a real transform needs at least one axis");
    for (int i = 0; i < count; i++) {
        chosen[i] = length_count ? lengths[i] : -1;
        length_choose(&chosen[i], x, list[i], kind == FOURIER_TO_REAL && i == count - 1);
    }
    return call_failed() ? NULL : array_fourier(x, kind, list, chosen, (int)count, norm);
}

static cv_array *array_fft(const cv_array *x, fourier_kind kind, int64_t length, int64_t axis,
                           cv_fft_norm norm) {
    return fft_over_axes(x, kind, &length, 1, &axis, 1, norm);
}

#define TRANSFORM_EXPORTS(along_one, over_many, kind)                                         \
    cv_status along_one(cv_array **result, const cv_array *x, int64_t length, int64_t axis,   \
                        cv_fft_norm norm) {                                                   \
        call_begin(__func__);                                                                 \
        return call_return(result, array_fft(x, kind, length, axis, norm));                   \
    }                                                                                         \
    cv_status over_many(cv_array **result, const cv_array *x, const int64_t *lengths,         \
                        int64_t length_count, const int64_t *axes, int64_t count,             \
                        cv_fft_norm norm) {                                                   \
        call_begin(__func__);                                                                 \
        return call_return(result,                                                            \
                           fft_over_axes(x, kind, lengths, length_count, axes, count, norm)); \
    }
TRANSFORM_EXPORTS(cv_fft, cv_fftn, FOURIER_FORWARD)
TRANSFORM_EXPORTS(cv_ifft, cv_ifftn, FOURIER_BACKWARD)
TRANSFORM_EXPORTS(cv_rfft, cv_rfftn, FOURIER_FROM_REAL)
TRANSFORM_EXPORTS(cv_irfft, cv_irfftn, FOURIER_TO_REAL)

cv_status cv_hfft(cv_array **result, const cv_array *x, int64_t length, int64_t axis,
                  cv_fft_norm norm) {
    call_begin(__func__);
    if ((x = array_argument(x, "x")) && dtype_is_complex(x->dtype))
        x = apply1(OP_conj, x);
    return call_return(result, array_fft(x, FOURIER_TO_REAL, length, axis, norm_reversed(norm)));
}

cv_status cv_ihfft(cv_array **result, const cv_array *x, int64_t length, int64_t axis,
                   cv_fft_norm norm) {
    call_begin(__func__);
    cv_array *spectrum = array_fft(x, FOURIER_FROM_REAL, length, axis, norm_reversed(norm));
    return call_return(result, apply1(OP_conj, spectrum));
}

/* ---- Shifts and frequencies ---- */

static cv_array *shifted(const cv_array *x, const int64_t *axes, int64_t count, int direction) {
    int64_t shifts[CV_MAX_DIMS];
    uint32_t set;
    if (!(x = array_argument(x, "x")) || !axes_check(&set, axes, count, x->ndim))
        return NULL;
    for (int d = 0; d < x->ndim; d++)
        shifts[d] = set & axis_bit(d) ? direction * (x->shape[d] / 2) : 0;
    return array_roll(x, shifts);
}

cv_status cv_fftshift(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count) {
    call_begin(__func__);
    return call_return(result, shifted(x, axes, count, 1));
}

cv_status cv_ifftshift(cv_array **result, const cv_array *x, const int64_t *axes, int64_t count) {
    call_begin(__func__);
    return call_return(result, shifted(x, axes, count, -1));
}

static cv_array *frequencies(int64_t length, double spacing, cv_dtype dtype, cv_device id,
                             bool halved) {
    int64_t count = halved ? length / 2 + 1 : length;
    device *where = device_get(id);
    if (length < 1)
        fail(CV_INVALID_ARGUMENT, "the length must be at least 1, not %" PRId64, length);
    if (dtype_choose(&dtype, default_dtype) && dtype_kind(dtype) != CV_KIND_FLOAT)
        fail(CV_TYPE_ERROR, "frequencies are real floats, not %s", dtype_name(dtype));
    if (call_failed() || !shape_check(&count, 1, CV_FLOAT64))
        return NULL;
    cv_array *cycles = array_counter(&count, 1, NULL, 0, CV_INT64, where);
    if (!halved)
        cycles = apply3(OP_where, apply2(OP_le, cycles, weak_int((length - 1) / 2)), cycles,
                        apply2(OP_sub, cycles, weak_int(length)));
    return array_cast(apply2(OP_div, cycles, weak_float((double)length * spacing)), dtype);
}

cv_status cv_fftfreq(cv_array **result, int64_t length, double spacing, cv_dtype dtype,
                     cv_device where) {
    call_begin(__func__);
    return call_return(result, frequencies(length, spacing, dtype, where, false));
}

cv_status cv_rfftfreq(cv_array **result, int64_t length, double spacing, cv_dtype dtype,
                      cv_device where) {
    call_begin(__func__);
    return call_return(result, frequencies(length, spacing, dtype, where, true));
}
