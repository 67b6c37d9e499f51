#include "io/image/image.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_JPEG_SIDE = 65500 };

static bool ends_with(const char *path, const char *ending) {
    const size_t length = strlen(path), count = strlen(ending);
    for (size_t i = 0; i < count; i++)
        if (length < count || (path[length - count + i] | (i ? 0x20 : 0)) != ending[i])
            return false;
    return true;
}

static cv_array *picture_argument(const cv_array *x, cv_colormap colormap) {
    if (!(x = array_real_only(array_argument(x, "x"))))
        return NULL;
    const int64_t channels = x->ndim == 3 ? x->shape[2] : 1;
    if ((unsigned)colormap > CV_COLORMAP_DIVERGING)
        fail(CV_INVALID_ARGUMENT, "colormap must be a cv_colormap, not %d", (int)colormap);
    else if (x->ndim < 2 || x->ndim > 3 || array_size(x) == 0 || channels > (colormap ? 1 : 4))
        fail(CV_SHAPE_ERROR, "x must be (height, width)%s and not empty, but is %s",
             colormap ? "" : " or (height, width, 1 to 4 channels)",
             shape_text(x->shape, x->ndim).text);
    else if (x->shape[0] * x->shape[1] > MOST_PIXELS)
        fail(CV_SHAPE_ERROR, "x is past the limit of 2^28 pixels");
    return call_failed() ? NULL : x->ndim == 2 ? array_insert_axis(x, 2, 1) : (cv_array *)x;
}

static cv_array *limit_choose(const cv_array *given, const cv_array *x, bool by_values,
                              bool upper) {
    if (!x)
        return NULL;
    if (given)
        return array_source(scalar_argument(given, upper ? "high" : "low"), x->dtype, x->device);
    if (!by_values)
        return weak_float(upper);
    const cv_array *neutral = weak_float(upper ? -INFINITY : INFINITY);
    return array_reduce(upper ? OP_maximum : OP_minimum,
                        apply3(OP_where, apply1(OP_isfinite, x), x, neutral), 7);
}

static cv_array *line(const cv_array *x, double slope, double offset) {
    return apply2(OP_add, apply2(OP_mul, x, weak_float(slope)), weak_float(offset));
}

/* From a position in [0, 1] to red, green and blue, which are clamped later. */
static const cv_array *coloured(const cv_array *t, cv_colormap colormap) {
    if (colormap < CV_COLORMAP_HEAT || !t)
        return t;
    const cv_array *heat[] = {line(t, 3, 0), line(t, 3, -1), line(t, 3, -2)};
    const cv_array *rising = line(t, 2, 0), *falling = line(t, -2, 2);
    const cv_array *diverging[] = {rising, apply2(OP_minimum, rising, falling), falling};
    return call_failed() ? NULL : array_cat(colormap == CV_COLORMAP_HEAT ? heat : diverging, 3, 2);
}

static const cv_array *levels(const cv_array *x, cv_colormap colormap, const cv_array *low,
                              const cv_array *high) {
    const bool plain = !colormap && !low && !high;
    if (!x || (plain && (x->dtype == CV_UINT8 || x->dtype == CV_UINT16)))
        return x;
    if (plain && x->dtype != CV_BOOL && !dtype_is_inexact(x->dtype)) {
        fail(CV_TYPE_ERROR, "give %s values a colour map or `high`, or cast them to uint8",
             dtype_name(x->dtype));
        return NULL;
    }
    x = array_cast(x, CV_FLOAT64);
    const cv_array *start = limit_choose(low, x, colormap, false);
    const cv_array *end = limit_choose(high, x, colormap, true);
    if (colormap == CV_COLORMAP_DIVERGING && !low && !high) {
        end = apply2(OP_maximum, end, apply1(OP_neg, start));
        start = apply1(OP_neg, end);
    }
    const cv_array *span = apply2(OP_sub, end, start), *offset = apply2(OP_sub, x, start);
    const cv_array *flat = apply2(OP_logical_and, apply2(OP_eq, span, weak_int(0)),
                                  apply2(OP_eq, offset, weak_int(0)));
    const cv_array *t = apply3(OP_where, flat, weak_float(0.5), apply2(OP_div, offset, span));
    t = apply2(OP_minimum, apply2(OP_maximum, t, weak_int(0)), weak_int(1));
    /* The cast saturates, and takes NaN to black. */
    return array_cast(line(coloured(t, colormap), 255, 0.5), CV_UINT8);
}

static bool jpeg_check(const cv_array *x, int64_t quality) {
    if (quality < 1 || quality > 100)
        return fail(CV_INVALID_ARGUMENT, "quality must be from 1 to 100, not %" PRId64, quality);
    if (x->dtype != CV_UINT8 || x->shape[2] % 2 == 0)
        return fail(CV_TYPE_ERROR, "JPEG has no alpha and no 16 bits; save a PNG");
    return max64(x->shape[0], x->shape[1]) <= MOST_JPEG_SIDE ||
           fail(CV_SHAPE_ERROR, "a JPEG's sides are at most %d", MOST_JPEG_SIDE);
}

cv_status cv_save_image(const char *path, const cv_array *x, cv_colormap colormap,
                        const cv_array *low, const cv_array *high, int64_t quality) {
    call_begin(__func__);
    if (!require(path, "path") || (low && !array_require(low, "low")) ||
        (high && !array_require(high, "high")))
        return call_end();
    const bool is_png = ends_with(path, ".png");
    if (!is_png && !ends_with(path, ".jpg") && !ends_with(path, ".jpeg")) {
        fail(CV_INVALID_ARGUMENT, "%s: the path must end in .png, .jpg or .jpeg", path);
        return call_end();
    }
    output out;
    device *cpu = NULL;
    if ((x = levels(picture_argument(x, colormap), colormap, low, high)) &&
        (is_png || jpeg_check(x, quality)) && (cpu = device_get(CV_DEVICE_CPU)) &&
        (x = array_packed(array_moved(x, cpu), CV_ROW_MAJOR)) && output_open(&out, path)) {
        if (is_png)
            png_encode(&out, x);
        else
            jpeg_encode(&out, x, (int)quality);
        output_close(&out);
    }
    return call_end();
}
