/* NumPy's .npy files: a magic string, a version, the length of a header, the header as a Python
 * dictionary, and the elements. */
#include "io/stream.h"
#include "ops/ops.h"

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

static void save(const char *path, const cv_array *x) {
    text header = {0};
    output out;
    if (x->dtype == CV_BFLOAT16)
        fail(CV_TYPE_ERROR, "the .npy format has no bfloat16; cast to float32 first");
    header_print(&header, x);
    if (!call_failed() && output_open(&out, path)) {
        if (output_write(&out, header.bytes, (int64_t)header.length))
            output_array(&out, x);
        output_close(&out);
    }
    free(header.bytes);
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

/* Gives the number of bytes read, or 0. */
static int64_t header_read(header *parsed, input *in) {
    const char *path = in->path;
    unsigned char start[MAGIC_BYTES + 2], size[4] = {0};
    if (!input_read(in, start, sizeof start))
        return 0;
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return file_fail(path, "this is not a .npy file");
    int version = start[MAGIC_BYTES], size_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return file_fail(path, "version %d of the format is unknown", version);
    if (!input_read(in, size, size_bytes))
        return 0;
    int64_t length = size[0] | size[1] << 8 | size[2] << 16 | (int64_t)size[3] << 24;
    if (length > MAX_HEADER)
        return file_fail(path, "the header is past the limit of %d bytes", MAX_HEADER);
    if (!(parsed->next = input_text(in, length)))
        return 0;
    const char *cause = header_parse(parsed);
    return cause ? file_fail(path, "%s", cause) : (int64_t)sizeof start + size_bytes + length;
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

static cv_array *file_read(input *in, device *where) {
    header parsed = {0};
    cv_dtype dtype;
    const int64_t used = header_read(&parsed, in);
    if (used == 0 || !type_find(&dtype, parsed.type, in->path) ||
        !size_check(&parsed, dtype, in->size - used, in->path))
        return NULL;
    return input_array(in, parsed.shape, parsed.ndim, dtype,
                       parsed.column_major ? CV_COLUMN_MAJOR : CV_ROW_MAJOR, parsed.type[0] == '>',
                       where);
}

cv_status cv_load(cv_array **result, const char *path, cv_device id) {
    call_begin(__func__);
    input in = {0};
    device *where = device_get(id);
    const cv_array *x = where && input_open(&in, path) ? file_read(&in, where) : NULL;
    input_close(&in);
    return call_return(result, x);
}
