/* JPEG, through the TurboJPEG interface of libjpeg-turbo 2.0 or later. */
#include "core/dependency.h"
#include "io/image/image.h"
#include "ops/ops.h"

#include <string.h>

static struct {
    void *(*init_decompress)(void);
    void *(*init_compress)(void);
    int (*header)(void *, const unsigned char *, unsigned long, int *width, int *height,
                  int *sampling, int *colours);
    int (*decompress)(void *, const unsigned char *, unsigned long, char *, int width, int pitch,
                      int height, int format, int flags);
    int (*compress)(void *, const char *, int width, int pitch, int height, int format,
                    unsigned char **, unsigned long *, int sampling, int quality, int flags);
    const char *(*error)(void *);
    int (*error_code)(void *);
    void (*free_buffer)(unsigned char *);
    int (*destroy)(void *);
} turbo;
static const char *const names[] = {"tjInitDecompress", "tjInitCompress", "tjDecompressHeader3",
                                    "tjDecompress2",    "tjCompress2",    "tjGetErrorStr2",
                                    "tjGetErrorCode",   "tjFree",         "tjDestroy"};

enum { FORMAT_RGB = 0, FORMAT_GREY = 6, FORMAT_CMYK = 11 };
enum { COLOURS_GREY = 2, COLOURS_CMYK = 3 /* and above */ };
enum { SAMPLING_444 = 0, SAMPLING_420 = 2, SAMPLING_GREY = 3 };
enum { ACCURATE = 4096, STOP_ON_WARNING = 8192, LIMIT_SCANS = 32768, ONLY_A_WARNING = 0 };

static void *handle_open(bool reading) {
    if (!dependency_bind(DEPENDENCY_JPEG, &turbo, names, COUNT_OF(names)))
        return NULL;
    void *handle = reading ? turbo.init_decompress() : turbo.init_compress();
    if (!handle)
        fail(CV_OUT_OF_MEMORY, "out of host memory in libjpeg-turbo");
    return handle;
}

static int orientation_find(const image_file *file) {
    const unsigned char *bytes = file->bytes;
    enum { EXIF_MARKER = 0xe1, SCAN_MARKER = 0xda, LEAD = 10 };
    for (int64_t at = 2;
         at + LEAD <= file->size && bytes[at] == 0xff && bytes[at + 1] != SCAN_MARKER;) {
        const int64_t end = min64(at + 2 + (bytes[at + 2] << 8 | bytes[at + 3]), file->size);
        if (bytes[at + 1] == EXIF_MARKER && memcmp(bytes + at + 4, "Exif\0", 6) == 0)
            return exif_orientation(bytes + at + LEAD, end - at - LEAD);
        at = bytes[at + 1] == 0xff ? at + 1 : end;
    }
    return 1;
}

/* Cameras and phones write files with these, and every pixel is there. */
static bool is_harmless(void *handle) {
    const char *message = turbo.error(handle);
    return turbo.error_code(handle) == ONLY_A_WARNING &&
           (strstr(message, "extraneous bytes") || strstr(message, "SOS parameters") ||
            strstr(message, "JFIF revision"));
}

static bool damage_fail(const image_file *file, void *handle) {
    return file_fail(file->path, "the JPEG is damaged or of an unsupported kind: %.200s",
                     turbo.error(handle));
}

static bool pixels_read(void *handle, const image_file *file, const cv_array *x, int format) {
    for (int stop = STOP_ON_WARNING;; stop = 0) {
        if (turbo.decompress(handle, file->bytes, (unsigned long)file->size, array_data(x),
                             (int)x->shape[1], 0, (int)x->shape[0], format,
                             ACCURATE | LIMIT_SCANS | stop) == 0)
            return true;
        if (!is_harmless(handle))
            return damage_fail(file, handle);
        if (!stop)
            return true;
    }
}

/* The inks are stored inverted. */
static cv_array *from_cmyk(const cv_array *x) {
    x = array_cast(x, CV_FLOAT32);
    const cv_array *mixed = apply2(OP_mul, array_narrow(x, 2, 0, 3), array_narrow(x, 2, 3, 1));
    return array_cast(apply1(OP_round, apply2(OP_div, mixed, weak_int(255))), CV_UINT8);
}

cv_array *jpeg_decode(image_file *file) {
    void *handle = handle_open(true);
    if (!handle)
        return NULL;
    int width = 0, height = 0, sampling = 0, colours = 0;
    cv_array *x = NULL;
    if (turbo.header(handle, file->bytes, (unsigned long)file->size, &width, &height, &sampling,
                     &colours) != 0 &&
        !is_harmless(handle))
        damage_fail(file, handle);
    else if (image_size_check(file, height, width))
        x = image_new(height, width,
                      colours == COLOURS_GREY  ? 1
                      : colours < COLOURS_CMYK ? 3
                                               : 4,
                      CV_UINT8);
    const int format = colours == COLOURS_GREY  ? FORMAT_GREY
                       : colours < COLOURS_CMYK ? FORMAT_RGB
                                                : FORMAT_CMYK;
    if (x && !UNLOCKED(pixels_read(handle, file, x, format)))
        x = NULL;
    turbo.destroy(handle);
    file->orientation = orientation_find(file);
    return format == FORMAT_CMYK ? from_cmyk(x) : x;
}

void jpeg_encode(output *out, const cv_array *x, int quality) {
    void *handle = handle_open(false);
    if (!handle)
        return;
    const bool grey = x->shape[2] == 1;
    const int sampling = grey ? SAMPLING_GREY : quality >= 90 ? SAMPLING_444 : SAMPLING_420;
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    if (UNLOCKED(turbo.compress(handle, array_data(x), (int)x->shape[1], 0, (int)x->shape[0],
                                grey ? FORMAT_GREY : FORMAT_RGB, &bytes, &size, sampling, quality,
                                ACCURATE) == 0))
        output_write(out, bytes, (int64_t)size);
    else
        file_fail(out->path, "libjpeg-turbo failed: %.200s", turbo.error(handle));
    turbo.free_buffer(bytes);
    turbo.destroy(handle);
}
