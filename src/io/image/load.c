#include "io/image/image.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <string.h>

bool image_size_check(const image_file *file, int64_t height, int64_t width) {
    if (height < 1 || width < 1)
        return file_fail(file->path, "the file holds no picture");
    return height * width <= MOST_PIXELS ||
           file_fail(file->path, "%" PRId64 " x %" PRId64 " is past the limit of 2^28 pixels",
                     width, height);
}

cv_array *image_new(int64_t height, int64_t width, int channels, cv_dtype dtype) {
    device *cpu = device_get(CV_DEVICE_CPU);
    return cpu ? array_new((const int64_t[]){height, width, channels}, 3, dtype, CV_ROW_MAJOR, cpu)
               : NULL;
}

static cv_array *upright(const cv_array *x, int orientation) {
    enum { ROWS = 1, COLUMNS = 2 };
    static const uint32_t flips[] = {0, COLUMNS, ROWS | COLUMNS, ROWS,
                                     0, COLUMNS, ROWS | COLUMNS, ROWS};
    return array_flip(orientation > 4 ? array_transpose(x, 0, 1) : x, flips[orientation - 1]);
}

/* By the weights of ITU-R BT.601, as JPEG has them. */
static cv_array *luma(const cv_array *rgb) {
    static const double weights[] = {0.299, 0.587, 0.114};
    const cv_array *sum = weak_float(0), *wide = array_cast(rgb, CV_FLOAT64);
    for (int i = 0; i < 3; i++)
        sum = apply2(OP_add, sum,
                     apply2(OP_mul, array_narrow(wide, 2, i, 1), weak_float(weights[i])));
    return array_cast(apply1(OP_round, sum), rgb->dtype);
}

static const cv_array *with_channels(const cv_array *x, int64_t channels) {
    if (!x || channels == 0 || channels == x->shape[2])
        return x;
    const int64_t has = x->shape[2] < 3 ? 1 : 3, wanted = channels < 3 ? 1 : 3;
    const cv_array *colour = array_narrow(x, 2, 0, has);
    if (colour && has > wanted)
        colour = luma(colour);
    colour = array_expand(colour, (const int64_t[]){x->shape[0], x->shape[1], wanted}, 3);
    if (channels == wanted)
        return colour;
    const cv_array *alpha =
        x->shape[2] > has ? array_narrow(x, 2, has, 1)
                          : array_full((const int64_t[]){x->shape[0], x->shape[1], 1}, 3,
                                       weak_int(x->dtype == CV_UINT8 ? UINT8_MAX : UINT16_MAX),
                                       x->dtype, CV_ROW_MAJOR, x->device);
    return colour && alpha ? array_cat((const cv_array *[]){colour, alpha}, 2, 2) : NULL;
}

static cv_array *decode(image_file *file) {
    if (file->size >= 8 && memcmp(file->bytes, "\x89PNG\r\n\x1a\n", 8) == 0)
        return png_decode(file);
    if (file->size >= 3 && memcmp(file->bytes, "\xff\xd8\xff", 3) == 0)
        return jpeg_decode(file);
    file_fail(file->path, "this is not a PNG or JPEG file");
    return NULL;
}

cv_status cv_load_image(cv_array **result, const char *path, int64_t channels, cv_device id) {
    call_begin(__func__);
    image_file file = {.path = path, .orientation = 1};
    if (channels < 0 || channels > 4)
        fail(CV_INVALID_ARGUMENT, "channels must be from 0 to 4, not %" PRId64, channels);
    device *where = call_failed() ? NULL : device_get(id);
    if (!where ||
        !(file.bytes = (unsigned char *)file_contents(path, MOST_IMAGE_BYTES, &file.size)))
        return call_end();
    const cv_array *x = with_channels(decode(&file), channels);
    return call_return(
        result, array_moved(array_packed(upright(x, file.orientation), CV_ROW_MAJOR), where));
}
