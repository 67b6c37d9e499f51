#include "io/json.h"
#include "io/safetensors/format.h"
#include "io/stream.h"
#include "io/unicode.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct tensor {
    const char *name;
    const cv_array *x;
} tensor;

static bool text_check(const char *entry, const char *list) {
    return (entry && utf8_is_valid(entry, strlen(entry))) ||
           fail(CV_INVALID_ARGUMENT, "each entry of %s must be text in UTF-8", list);
}

static bool repeats_check(void *records, int64_t count, size_t record_bytes, const char *list) {
    const char *twice = names_sort(records, count, record_bytes);
    return !twice || fail(CV_INVALID_ARGUMENT, "%s has '%.200s' twice", list, twice);
}

/* Wide elements come first, so that every tensor is aligned for readers that map the file. */
static int tensor_compare(const void *first, const void *second) {
    const tensor *a = first, *b = second;
    const int wider = (int)(dtype_size(b->x->dtype) - dtype_size(a->x->dtype));
    return wider ? wider : strcmp(a->name, b->name);
}

static tensor *tensors_gather(const cv_array *const *arrays, const char *const *names,
                              int64_t count) {
    tensor *tensors = call_scratch(count, sizeof *tensors);
    for (int64_t i = 0; i < count && !call_failed() && text_check(names[i], "names"); i++) {
        if (strcmp(names[i], METADATA_KEY) == 0)
            fail(CV_INVALID_ARGUMENT, "the format keeps the name " METADATA_KEY " for itself");
        else if (!safetensors_type(arrays[i]->dtype))
            fail(CV_TYPE_ERROR, "'%.200s' is complex128, which the format lacks", names[i]);
        tensors[i] = (tensor){names[i], array_argument(arrays[i], "an array")};
    }
    if (call_failed() || !repeats_check(tensors, count, sizeof *tensors, "names"))
        return NULL;
    qsort(tensors, (size_t)count, sizeof *tensors, tensor_compare);
    return tensors;
}

/* Gives it sorted by key, so that the same contents make the same file. */
static const char **metadata_gather(const char *const *metadata, int64_t count) {
    if (count % 2 != 0) {
        fail(CV_INVALID_ARGUMENT, "metadata needs a value after each key");
        return NULL;
    }
    const char **sorted = call_scratch(count, sizeof *sorted);
    for (int64_t i = 0; sorted && i < count && text_check(metadata[i], "metadata"); i++)
        sorted[i] = metadata[i];
    if (call_failed() || !repeats_check((void *)sorted, count / 2, 2 * sizeof *sorted, "metadata"))
        return NULL;
    return sorted;
}

/* A string, after a comma unless it is its object's first. */
static void key_print(text *out, const char *key) {
    if (!call_failed() && out->bytes[out->length - 1] != '{')
        text_print(out, ",");
    json_print_string(out, key);
    text_print(out, ":");
}

static void metadata_print(text *out, const char *const *metadata, int64_t count) {
    key_print(out, METADATA_KEY);
    text_print(out, "{");
    for (int64_t i = 0; i < count; i += 2) {
        key_print(out, metadata[i]);
        json_print_string(out, metadata[i + 1]);
    }
    text_print(out, "}");
}

static void tensors_print(text *out, const tensor *tensors, int64_t count) {
    for (int64_t i = 0, begin = 0, end = 0; i < count; i++, begin = end) {
        const cv_array *x = tensors[i].x;
        if (!add_checked(&end, begin, array_size(x) * dtype_size(x->dtype)))
            fail(CV_SHAPE_ERROR, "the arrays take more than 2^63 bytes");
        key_print(out, tensors[i].name);
        text_print(out, "{\"dtype\":\"%s\",\"shape\":[", safetensors_type(x->dtype));
        for (int d = 0; d < x->ndim; d++)
            text_print(out, "%s%" PRId64, d > 0 ? "," : "", x->shape[d]);
        text_print(out, "],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}", begin, end);
    }
}

static void file_write(const char *path, const text *header, const tensor *tensors, int64_t count) {
    const uint64_t length = header->length;
    output out;
    if (length > MOST_HEADER_BYTES)
        fail(CV_INVALID_ARGUMENT, "the header would be past the limit of %d bytes",
             MOST_HEADER_BYTES);
    if (call_failed() || !output_open(&out, path))
        return;
    if (output_write(&out, &length, LENGTH_BYTES))
        output_write(&out, header->bytes, (int64_t)length);
    for (int64_t i = 0; i < count && !call_failed(); i++)
        output_array(&out, tensors[i].x);
    output_close(&out);
}

cv_status cv_save_safetensors(const char *path, const cv_array *const *arrays, int64_t count,
                              const char *const *names, const char *const *metadata,
                              int64_t metadata_count) {
    call_begin(__func__);
    const tensor *tensors = NULL;
    if (!require(path, "path") || !list_check((const void *)names, count, MOST_ENTRIES, "names") ||
        !list_check((const void *)metadata, metadata_count, 2 * MOST_ENTRIES, "metadata") ||
        !arrays_check(arrays, count, "arrays") ||
        !(tensors = tensors_gather(arrays, names, count)) ||
        !(metadata = metadata_gather(metadata, metadata_count)) || !arrays_evaluate(arrays, count))
        return call_end();
    text header = {0};
    text_print(&header, "{");
    if (metadata_count > 0)
        metadata_print(&header, metadata, metadata_count);
    tensors_print(&header, tensors, count);
    text_print(&header, "}%*s", (int)(LENGTH_BYTES - 1 - header.length % LENGTH_BYTES), "");
    file_write(path, &header, tensors, count);
    free(header.bytes);
    return call_end();
}
