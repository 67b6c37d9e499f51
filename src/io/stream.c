#include "io/stream.h"

#include "ops/ops.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 24 };

bool(file_fail)(const char *path, const char *format, ...) {
    char cause[MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(CV_FILE_ERROR, "%s: %s", path, cause);
}

static bool system_fail(const char *path) {
    const int cause = errno;
    return fail_system(cause, "%s: %s", path, strerror(cause));
}

static int64_t array_bytes(const cv_array *x) { return array_size(x) * dtype_size(x->dtype); }

/* ---- In ---- */

static bool regular_open(input *in) {
    if (!(in->file = file_open(in->path, "rb")))
        return system_fail(in->path);
    in->size = file_size(in->file);
    const int cause = errno;
    return in->size >= 0 ||
           fail_system(cause, "%s: this is not a regular file (%s)", in->path, strerror(cause));
}

bool input_open(input *in, const char *path) {
    in->path = path;
    return require(path, "path") && recording_allows("reading a file") &&
           UNLOCKED(regular_open(in));
}

void input_close(input *in) {
    if (in->file)
        (void)UNLOCKED(fclose(in->file));
    in->file = NULL;
}

bool input_seek(input *in, int64_t offset) {
    return UNLOCKED(file_seek(in->file, offset) || system_fail(in->path));
}

static bool bytes_read(input *in, void *data, int64_t bytes) {
    return bytes == 0 || fread(data, 1, (size_t)bytes, in->file) == (size_t)bytes ||
           (ferror(in->file) ? system_fail(in->path)
                             : file_fail(in->path, "the file is cut short"));
}

bool input_read(input *in, void *data, int64_t bytes) {
    return UNLOCKED(bytes_read(in, data, bytes));
}

char *input_text(input *in, int64_t bytes) {
    char *data = call_scratch(bytes + 1, 1);
    if (!data || !input_read(in, data, bytes))
        return NULL;
    data[bytes] = 0;
    return data;
}

char *file_contents(const char *path, int64_t limit, int64_t *size) {
    input in = {0};
    if (input_open(&in, path) && in.size > limit)
        file_fail(path, "the file is past the limit of %lld bytes", (long long)limit);
    char *bytes = call_failed() ? NULL : input_text(&in, *size = in.size);
    input_close(&in);
    return bytes;
}

static bool elements_read(input *in, char *data, int64_t bytes, cv_dtype dtype, bool big_endian) {
    const int64_t size = dtype_size(dtype_real(dtype));
    if (!bytes_read(in, data, bytes))
        return false;
    for (int64_t i = 0; dtype == CV_BOOL && i < bytes; i++)
        data[i] = (char)(data[i] != 0);
    for (int64_t i = 0; big_endian && i < bytes; i += size)
        for (char *low = data + i, *high = low + size - 1; low < high; low++, high--) {
            const char byte = *low;
            *low = *high;
            *high = byte;
        }
    return true;
}

static bool elements_upload(input *in, const cv_array *x, bool big_endian) {
    const int64_t bytes = array_bytes(x);
    device *cpu = device_get(CV_DEVICE_CPU);
    char *piece = cpu ? host_allocate((size_t)min64(bytes, PIECE_BYTES)) : NULL;
    for (int64_t done = 0; done < bytes && !call_failed(); done += PIECE_BYTES) {
        const int64_t length = min64(bytes - done, PIECE_BYTES);
        if (UNLOCKED(elements_read(in, piece, length, x->dtype, big_endian)))
            device_copy(x->device, array_data(x) + done, cpu, piece, length);
    }
    free(piece);
    return !call_failed();
}

cv_array *input_array(input *in, const int64_t *shape, int ndim, cv_dtype dtype, cv_order order,
                      bool big_endian, device *where) {
    cv_array *x = array_new(shape, ndim, dtype, order, where);
    if (!x)
        return NULL;
    if (device_is_gpu(where))
        return elements_upload(in, x, big_endian) ? x : NULL;
    return UNLOCKED(elements_read(in, array_data(x), array_bytes(x), dtype, big_endian)) ? x : NULL;
}

/* ---- Out ---- */

bool output_open(output *out, const char *path) {
    out->path = path;
    return recording_allows("writing a file") &&
           UNLOCKED(file_draft_open(&out->draft, path) || system_fail(path));
}

bool output_write(output *out, const void *data, int64_t bytes) {
    return bytes == 0 ||
           UNLOCKED(fwrite(data, 1, (size_t)bytes, out->draft.file) == (size_t)bytes ||
                    system_fail(out->path));
}

static bool pieces_write(output *out, const cv_array *x, device *cpu) {
    if (!x)
        return false;
    const int64_t bytes = array_bytes(x);
    if (bytes <= PIECE_BYTES || (x->device == cpu && array_is_contiguous(x, CV_ROW_MAJOR)))
        return (x = array_packed(array_moved(x, cpu), CV_ROW_MAJOR)) &&
               output_write(out, array_data(x), bytes);
    const int64_t rows = x->shape[0], step = max64(PIECE_BYTES / (bytes / rows), 1);
    const temporaries_mark mark = temporaries_now();
    for (int64_t row = 0; row < rows && !call_failed(); row += step) {
        pieces_write(out,
                     step == 1 ? array_select(x, 0, row)
                               : array_narrow(x, 0, row, min64(step, rows - row)),
                     cpu);
        temporaries_release(mark, NULL);
    }
    return !call_failed();
}

bool output_array(output *out, const cv_array *x) {
    device *cpu = device_get(CV_DEVICE_CPU);
    const temporaries_mark mark = temporaries_now();
    const bool written = cpu && pieces_write(out, array_stored(x), cpu);
    temporaries_release(mark, NULL);
    return written;
}

bool output_close(output *out) {
    const bool keep = !call_failed();
    return UNLOCKED(file_draft_close(&out->draft, keep, true) || system_fail(out->path));
}

cv_array *array_of_texts(text *list) {
    const int64_t bytes = (int64_t)list->length;
    device *cpu = call_failed() ? NULL : device_get(CV_DEVICE_CPU);
    cv_array *x = cpu ? array_upload(list->bytes, &bytes, 1, CV_UINT8, CV_ROW_MAJOR, cpu) : NULL;
    free(list->bytes);
    return x;
}
