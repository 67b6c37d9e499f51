/* What every file format needs: bytes and elements in and out. Each function here pauses, and a
 * failure's message starts with the path. Every supported machine is little-endian. */
#ifndef IO_STREAM_H
#define IO_STREAM_H

#include "graph/graph.h"
#include "platform/platform.h"

/* A CV_FILE_ERROR of the format's own. It does not pause. */
bool file_fail(const char *path, const char *format, ...) PRINTF_LIKE(2, 3);
#ifdef __clang_analyzer__
#define file_fail(...) (file_fail(__VA_ARGS__) && false)
#endif

/* A regular file. Starts as zeros, and may then be closed whether or not it has opened. */
typedef struct input {
    FILE *file;
    const char *path;
    int64_t size;
} input;

bool input_open(input *in, const char *path);
void input_close(input *in);
bool input_seek(input *in, int64_t offset);
bool input_read(input *in, void *data, int64_t bytes);
/* The next bytes and then a 0, in the call's scratch. */
char *input_text(input *in, int64_t bytes);
/* The next elements, as a new array. They reach a GPU in pieces, so the host never holds all. */
cv_array *input_array(input *in, const int64_t *shape, int ndim, cv_dtype dtype, cv_order order,
                      bool big_endian, device *where);

/* A whole file of up to `limit` bytes and then a 0, in the call's scratch. */
char *file_contents(const char *path, int64_t limit, int64_t *size);

/* A file that takes the place of `path` whole, or not at all. */
typedef struct output {
    file_draft draft;
    const char *path;
} output;

bool output_open(output *out, const char *path);
bool output_write(output *out, const void *data, int64_t bytes);
/* x's elements in row-major order, in pieces where they must be moved or packed. */
bool output_array(output *out, const cv_array *x);
/* Keeps the file unless the call has failed. */
bool output_close(output *out);

/* A list of texts as cudavec/files.h gives it: `list` holds each and its zero byte. This frees it.
 */
cv_array *array_of_texts(text *list);

#endif
