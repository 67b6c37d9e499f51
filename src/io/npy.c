/* NumPy's .npy files: a magic string, a version, the length of a header, the header as a Python
 * dictionary, and the elements. Every supported machine is little-endian. */
#include "core/text.h"
#include "ops/ops.h"
#include "platform/platform.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, ALIGNMENT = 64, MAX_HEADER = 65536 };

static const char kind_letters[] = {[CV_KIND_BOOL] = 'b',
                                    [CV_KIND_UNSIGNED] = 'u',
                                    [CV_KIND_SIGNED] = 'i',
                                    [CV_KIND_FLOAT] = 'f',
                                    [CV_KIND_COMPLEX] = 'c'};

static bool file_fail(const char *path, const char *cause) {
    return fail(CV_FILE_ERROR, "%s: %s", path, cause);
}

static bool system_fail(const char *path) {
    const int cause = errno;
    return fail_system(cause, "%s: %s", path, strerror(cause));
}

/* ---- Saving ---- */

static void header_print(text *out, const cv_array *x) {
    text_append(out, MAGIC "\1\0\0\0", MAGIC_BYTES + 4);
    text_print(out, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
               dtype_size(x->dtype) == 1 ? '|' : '<', kind_letters[dtype_kind(x->dtype)],
               (int)dtype_size(x->dtype));
    for (int d = 0; d < x->ndim; d++)
        text_print(out, "%s%" PRId64, d > 0 ? ", " : "", x->shape[d]);
    text_print(out, "%s), }", x->ndim == 1 ? "," : "");
    text_print(out, "%*s\n", (int)(ALIGNMENT - 1 - out->length % ALIGNMENT), "");
    if (call_failed())
        return;
    size_t length = out->length - MAGIC_BYTES - 4;
    out->bytes[MAGIC_BYTES + 2] = (char)(length & 0xff);
    out->bytes[MAGIC_BYTES + 3] = (char)(length >> 8);
}

static bool file_write(const char *path, const text *header, const cv_array *x) {
    file_draft draft;
    if (!file_draft_open(&draft, path))
        return system_fail(path);
    size_t bytes = (size_t)(array_size(x) * dtype_size(x->dtype));
    bool written = fwrite(header->bytes, 1, header->length, draft.file) == header->length &&
                   (bytes == 0 || fwrite(array_data(x), 1, bytes, draft.file) == bytes);
    if (!written)
        system_fail(path);
    return (file_draft_close(&draft, written, true) && written) || system_fail(path);
}

static bool save(const char *path, const cv_array *x) {
    if (x->dtype == CV_BFLOAT16)
        return fail(CV_TYPE_ERROR, "the .npy format has no bfloat16; cast to float32 first");
    device *cpu = device_get(CV_DEVICE_CPU);
    if (!cpu || !(x = array_packed(array_moved(x, cpu), CV_ROW_MAJOR)))
        return false;
    text header = {0};
    header_print(&header, x);
    bool saved = !call_failed() && UNLOCKED(file_write(path, &header, x));
    free(header.bytes);
    return saved;
}

cv_status cv_save(const char *path, const cv_array *x) {
    call_begin(__func__);
    if (require(path, "path") && (x = array_argument(x, "x")))
        save(path, x);
    return call_end();
}

/* ---- Parsing a header ---- */

typedef struct header {
    const char *next;
    char type[32];
    bool column_major;
    int ndim;
    int64_t shape[CV_MAX_DIMS];
} header;

static bool accept(header *parsed, const char *token) {
    parsed->next += strspn(parsed->next, " \t\r\n");
    bool found = strncmp(parsed->next, token, strlen(token)) == 0;
    parsed->next += found ? strlen(token) : 0;
    return found;
}

static bool string_parse(header *parsed, char *string, size_t size) {
    const char *quote = accept(parsed, "'") ? "'" : accept(parsed, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(parsed->next, quote) : size;
    if (length >= size)
        return false;
    memcpy(string, parsed->next, length);
    string[length] = 0;
    parsed->next += length;
    return accept(parsed, quote);
}

static const char *const malformed = "the header is malformed";

/* These give the cause of a failure, or NULL. */
static const char *shape_parse(header *parsed) {
    if (!accept(parsed, "("))
        return malformed;
    for (parsed->ndim = 0; !accept(parsed, ")"); parsed->ndim++) {
        if (parsed->ndim == CV_MAX_DIMS)
            return "the shape is past the limit of 32 axes";
        const char *first = parsed->next;
        int64_t extent = 0;
        for (; *parsed->next >= '0' && *parsed->next <= '9'; parsed->next++)
            if (!multiply_checked(&extent, extent, 10) ||
                !add_checked(&extent, extent, *parsed->next - '0'))
                return "an extent is past 2^63";
        bool has_digits = parsed->next > first;
        parsed->shape[parsed->ndim] = extent;
        accept(parsed, "L");
        if (!has_digits || (!accept(parsed, ",") && *parsed->next != ')'))
            return "the shape is not a list of extents";
    }
    return NULL;
}

static const char *type_parse(header *parsed) {
    return string_parse(parsed, parsed->type, sizeof parsed->type)
               ? NULL
               : "the type is not a plain number";
}

static const char *order_parse(header *parsed) {
    parsed->column_major = accept(parsed, "True");
    return parsed->column_major || accept(parsed, "False") ? NULL : malformed;
}

static const char *header_parse(header *parsed) {
    static const struct {
        const char *key;
        const char *(*parse)(header *);
    } fields[] = {{"descr", type_parse}, {"fortran_order", order_parse}, {"shape", shape_parse}};
    unsigned found = 0;
    if (!accept(parsed, "{"))
        return malformed;
    while (!accept(parsed, "}")) {
        char key[16];
        if (!string_parse(parsed, key, sizeof key) || !accept(parsed, ":"))
            return malformed;
        const char *cause = "the header has an unknown key";
        for (unsigned i = 0; i < COUNT_OF(fields); i++)
            if (strcmp(key, fields[i].key) == 0) {
                cause = fields[i].parse(parsed);
                found |= 1u << i;
            }
        if (cause || (!accept(parsed, ",") && *parsed->next != '}'))
            return cause ? cause : malformed;
    }
    return found == 7 ? NULL : "the header lacks descr, fortran_order or shape";
}

/* ---- Loading ---- */

static bool bytes_read(void *data, int64_t bytes, FILE *file, const char *path) {
    return bytes == 0 || fread(data, 1, (size_t)bytes, file) == (size_t)bytes ||
           (ferror(file) ? system_fail(path) : file_fail(path, "the file is cut short"));
}

/* Gives the number of bytes read, or 0. */
static int64_t header_read(header *parsed, FILE *file, const char *path) {
    unsigned char start[MAGIC_BYTES + 2], size[4] = {0};
    if (!bytes_read(start, sizeof start, file, path))
        return 0;
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return file_fail(path, "this is not a .npy file");
    int version = start[MAGIC_BYTES], size_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return fail(CV_FILE_ERROR, "%s: version %d of the format is unknown", path, version);
    if (!bytes_read(size, size_bytes, file, path))
        return 0;
    int64_t length = size[0] | size[1] << 8 | size[2] << 16 | (int64_t)size[3] << 24;
    if (length > MAX_HEADER)
        return fail(CV_FILE_ERROR, "%s: the header is past the limit of %d bytes", path,
                    MAX_HEADER);
    char *bytes = call_scratch(length + 1, 1);
    if (!bytes || !bytes_read(bytes, length, file, path))
        return 0;
    bytes[length] = 0;
    parsed->next = bytes;
    const char *cause = header_parse(parsed);
    return cause ? file_fail(path, cause) : (int64_t)sizeof start + size_bytes + length;
}

static bool type_find(cv_dtype *dtype, const char *type, const char *path) {
    for (*dtype = CV_BOOL; *dtype <= CV_COMPLEX128; ++*dtype) {
        char code[16];
        snprintf(code, sizeof code, "%c%d", kind_letters[dtype_kind(*dtype)],
                 (int)dtype_size(*dtype));
        if (*dtype != CV_BFLOAT16 && strcmp(type + (*type && strchr("<>|=", *type)), code) == 0)
            return true;
    }
    return fail(CV_TYPE_ERROR, "%s: the type '%s' is not supported", path, type);
}

static bool size_check(const header *parsed, cv_dtype dtype, int64_t available, const char *path) {
    int64_t bytes = dtype_size(dtype);
    for (int d = 0; d < parsed->ndim; d++)
        if (!multiply_checked(&bytes, bytes, max64(parsed->shape[d], 1)))
            return file_fail(path, "the shape takes more than 2^63 bytes");
    return shape_size(parsed->shape, parsed->ndim) == 0 || bytes <= available ||
           fail(CV_FILE_ERROR,
                "%s: the file is cut short: shape %s of %s takes %" PRId64 " bytes, not %" PRId64,
                path, shape_text(parsed->shape, parsed->ndim).text, dtype_name(dtype), bytes,
                available);
}

static void elements_normalise(char *data, int64_t bytes, cv_dtype dtype, bool big_endian) {
    int64_t size = dtype_size(dtype_real(dtype));
    for (int64_t i = 0; dtype == CV_BOOL && i < bytes; i++)
        data[i] = (char)(data[i] != 0);
    for (int64_t i = 0; big_endian && i < bytes; i += size)
        for (char *low = data + i, *high = low + size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
}

static cv_array *file_read(FILE *file, const char *path, device *where) {
    header parsed = {0};
    cv_dtype dtype;
    lock_pause();
    int64_t size = file_size(file);
    int64_t used = size < 0 ? fail_system(errno, "%s: this is not a regular file", path)
                            : header_read(&parsed, file, path);
    lock_resume();
    device *cpu = device_get(CV_DEVICE_CPU);
    if (used == 0 || !cpu || !type_find(&dtype, parsed.type, path) ||
        !size_check(&parsed, dtype, size - used, path))
        return NULL;
    cv_array *x = array_new(parsed.shape, parsed.ndim, dtype,
                            parsed.column_major ? CV_COLUMN_MAJOR : CV_ROW_MAJOR, cpu);
    int64_t bytes = x ? array_size(x) * dtype_size(dtype) : 0;
    if (!x)
        return NULL;
    lock_pause();
    if (bytes_read(array_data(x), bytes, file, path))
        elements_normalise(array_data(x), bytes, dtype, parsed.type[0] == '>');
    lock_resume();
    if (call_failed())
        return NULL;
    if (parsed.column_major)
        return array_reversed_axes(array_moved(array_reversed_axes(x), where));
    return array_moved(x, where);
}

cv_status cv_load(cv_array **result, const char *path, cv_device id) {
    call_begin(__func__);
    device *where = require(path, "path") ? device_get(id) : NULL;
    lock_pause();
    FILE *file = where ? file_open(path, "rb") : NULL;
    if (where && !file)
        system_fail(path);
    lock_resume();
    if (!file)
        return call_end();
    cv_array *x = file_read(file, path, where);
    fclose(file);
    return call_return(result, x);
}
