#include "io/json.h"
#include "io/safetensors/format.h"
#include "io/stream.h"
#include "io/unicode.h"
#include "ops/ops.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct tensor {
    const char *name, *type;
    cv_dtype dtype; /* CV_DTYPE_AUTO for one that the library lacks */
    int ndim, first_extent;
    int64_t begin, end;
} tensor;

typedef struct note {
    const char *key, *value;
} note;

/* Its texts lie in the call's scratch. The tensors end up sorted by name. */
typedef struct header {
    input in;
    int64_t data_start;
    tensor *tensors;
    note *notes;
    int64_t *extents;
    int tensor_count, tensor_capacity, note_count, note_capacity, extent_count, extent_capacity;
} header;

/* ---- Parsing. A failure to allocate is the call's, and ends each loop. ---- */

static const char *utf8_only(json *in, const char *string) {
    return !string || utf8_is_valid(string, strlen(string)) ||
                   json_fail(in, "has a string that is not UTF-8")
               ? string
               : NULL;
}

static void shape_parse(header *read, tensor *found, json *in) {
    found->first_extent = read->extent_count;
    for (found->ndim = 0; json_more(in, "[]", found->ndim); found->ndim++) {
        if (found->ndim == CV_MAX_DIMS)
            json_fail(in, "has a shape past the limit of 32 axes");
        else if (!LIST_RESERVE(read->extents, read->extent_capacity, read->extent_count + 1))
            json_fail(in, "");
        else
            json_count(in, &read->extents[read->extent_count++]);
    }
}

static void offsets_parse(tensor *found, json *in) {
    if (!json_more(in, "[]", 0) || !json_count(in, &found->begin) || !json_more(in, "[]", 1) ||
        !json_count(in, &found->end) || json_more(in, "[]", 2))
        json_fail(in, "has data_offsets that are not a pair");
}

static cv_dtype dtype_named(const char *type) {
    for (cv_dtype dtype = CV_BOOL; dtype <= CV_COMPLEX64; dtype++)
        if (strcmp(type, safetensors_type(dtype)) == 0)
            return dtype;
    return CV_DTYPE_AUTO;
}

static void tensor_parse(header *read, const char *name, json *in) {
    tensor found = {.name = name, .ndim = -1, .end = -1};
    const char *key;
    for (int64_t i = 0; json_more(in, "{}", i) && (key = json_key(in)); i++) {
        if (strcmp(key, "dtype") == 0)
            found.type = utf8_only(in, json_string(in));
        else if (strcmp(key, "shape") == 0)
            shape_parse(read, &found, in);
        else if (strcmp(key, "data_offsets") == 0)
            offsets_parse(&found, in);
        else
            json_skip(in);
    }
    if (!found.type || found.ndim < 0 || found.end < 0) {
        json_fail(in, "has a tensor without dtype, shape or data_offsets");
    } else if (read->tensor_count == MOST_ENTRIES ||
               !LIST_RESERVE(read->tensors, read->tensor_capacity, read->tensor_count + 1)) {
        json_fail(in, "is past the limit of 2^20 tensors");
    } else {
        found.dtype = dtype_named(found.type);
        read->tensors[read->tensor_count++] = found;
    }
}

static void metadata_parse(header *read, json *in) {
    for (int64_t i = 0; json_more(in, "{}", i); i++) {
        const char *key = utf8_only(in, json_key(in));
        if (json_accept(in, "") && *in->next != '"')
            json_fail(in, "has metadata that is not a string");
        const char *value = utf8_only(in, json_string(in));
        if (read->note_count == MOST_ENTRIES ||
            !LIST_RESERVE(read->notes, read->note_capacity, read->note_count + 1))
            json_fail(in, "is past the limit of 2^20 entries of metadata");
        else
            read->notes[read->note_count++] = (note){key, value};
    }
}

static bool header_parse(header *read, char *start) {
    json in = {start};
    const char *name;
    for (int64_t i = 0; json_more(&in, "{}", i) && (name = utf8_only(&in, json_key(&in))); i++) {
        if (strcmp(name, METADATA_KEY) != 0)
            tensor_parse(read, name, &in);
        else if (!json_accept(&in, "null"))
            metadata_parse(read, &in);
    }
    if (json_accept(&in, "") && in.next - start != read->data_start - LENGTH_BYTES)
        json_fail(&in, "goes on after its end");
    return !in.fault || file_fail(read->in.path, "the header %s, at byte %" PRId64, in.fault,
                                  (int64_t)(in.next - start) + LENGTH_BYTES);
}

/* ---- Checking ---- */

static const int64_t *shape_of(const header *read, const tensor *which) {
    return which->ndim > 0 ? read->extents + which->first_extent : NULL;
}

static bool size_check(const header *read, const tensor *which) {
    const int64_t *shape = shape_of(read, which);
    int64_t bytes = dtype_size(which->dtype);
    for (int d = 0; d < which->ndim; d++)
        if (!multiply_checked(&bytes, bytes, max64(shape[d], 1)))
            return file_fail(read->in.path, "the shape of '%.200s' takes more than 2^63 bytes",
                             which->name);
    bytes = shape_size(shape, which->ndim) * dtype_size(which->dtype);
    return bytes == which->end - which->begin ||
           file_fail(read->in.path,
                     "'%.200s' has %" PRId64 " bytes, but shape %s of %s takes %" PRId64,
                     which->name, which->end - which->begin, shape_text(shape, which->ndim).text,
                     dtype_name(which->dtype), bytes);
}

static int place_compare(const void *first, const void *second) {
    const tensor *a = first, *b = second;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* The format has every byte belong to one tensor, so a file cannot claim more memory than its size.
 */
static bool layout_check(header *read) {
    const char *path = read->in.path;
    const int64_t available = read->in.size - read->data_start;
    int64_t end = 0;
    if (read->tensor_count > 1)
        qsort(read->tensors, (size_t)read->tensor_count, sizeof(tensor), place_compare);
    for (int i = 0; i < read->tensor_count; end = read->tensors[i++].end) {
        const tensor *next = &read->tensors[i];
        if (next->begin != end || next->end < next->begin)
            return file_fail(path, "the offsets of '%.200s' %s", next->name,
                             next->begin > end ? "leave a gap" : "overlap others or run backwards");
        if (next->dtype != CV_DTYPE_AUTO && !size_check(read, next))
            return false;
    }
    return end == available ||
           file_fail(path, "the file %s: its tensors take %" PRId64 " bytes, not %" PRId64,
                     end > available ? "is cut short" : "is too long", end, available);
}

static bool header_check(header *read) {
    if (!layout_check(read))
        return false;
    const char *twice = names_sort(read->tensors, read->tensor_count, sizeof(tensor));
    if (!twice)
        twice = names_sort(read->notes, read->note_count, sizeof(note));
    return !twice || file_fail(read->in.path, "the header has '%.200s' twice", twice);
}

/* A header's length has zeros in its upper half, which no text and hardly another format has. */
static bool foreign_fail(const char *path, const char *start) {
    const char *guess = memcmp(start, "version ", 8) == 0 ? ", but a pointer of Git LFS to one"
                        : memcmp(start, "PK", 2) == 0     ? ", but a ZIP archive"
                                                          : "";
    return file_fail(path, "this is not a safetensors file%s", guess);
}

static bool header_read(header *read, const char *path) {
    char start[LENGTH_BYTES];
    uint64_t length;
    if (!input_open(&read->in, path) || !input_read(&read->in, start, sizeof start))
        return false;
    memcpy(&length, start, sizeof length);
    if (length > UINT32_MAX)
        return foreign_fail(path, start);
    if (length > MOST_HEADER_BYTES)
        return file_fail(path, "the header is past the limit of %d bytes", MOST_HEADER_BYTES);
    if ((read->data_start = LENGTH_BYTES + (int64_t)length) > read->in.size)
        return file_fail(path, "the file is cut short");
    char *bytes = input_text(&read->in, (int64_t)length);
    return bytes && UNLOCKED(header_parse(read, bytes) && header_check(read));
}

static void header_close(header *read) {
    input_close(&read->in);
    free(read->tensors);
    free(read->notes);
    free(read->extents);
}

/* ---- The exports ---- */

static void list_add(text *list, const char *entry) { text_append(list, entry, strlen(entry) + 1); }

cv_status cv_list_safetensors(cv_array **names, cv_array **metadata, const char *path) {
    call_begin(__func__);
    header read = {0};
    text name_list = {0}, note_list = {0};
    if (header_read(&read, path)) {
        for (int i = 0; i < read.tensor_count; i++)
            list_add(&name_list, read.tensors[i].name);
        for (int i = 0; i < read.note_count; i++) {
            list_add(&note_list, read.notes[i].key);
            list_add(&note_list, read.notes[i].value);
        }
    }
    header_close(&read);
    const cv_array *listed = array_of_texts(&name_list);
    return call_return_pair(names, listed, metadata, array_of_texts(&note_list));
}

static const tensor *tensor_find(const header *read, const char *name) {
    if (!require(name, "an entry of names"))
        return NULL;
    const tensor *found = names_find(read->tensors, read->tensor_count, sizeof(tensor), name);
    if (!found)
        fail(CV_INVALID_ARGUMENT, "%s: there is no tensor '%.200s'", read->in.path, name);
    else if (found->dtype == CV_DTYPE_AUTO)
        fail(CV_TYPE_ERROR, "%s: '%.200s' has the type '%.20s', which is not supported",
             read->in.path, name, found->type);
    return call_failed() ? NULL : found;
}

static cv_array *tensor_read(header *read, const tensor *which, device *where) {
    if (!which || !input_seek(&read->in, read->data_start + which->begin))
        return NULL;
    return input_array(&read->in, shape_of(read, which), which->ndim, which->dtype, CV_ROW_MAJOR,
                       false, where);
}

cv_status cv_load_safetensors(cv_array **results, const char *path, const char *const *names,
                              int64_t count, cv_device id) {
    call_begin(__func__);
    header read = {0};
    device *where = list_check((const void *)names, count, MOST_ENTRIES, "names") &&
                            list_check((const void *)results, count, MOST_ENTRIES, "results")
                        ? device_get(id)
                        : NULL;
    const cv_array **arrays = where ? call_scratch(count, sizeof(cv_array *)) : NULL;
    if (!arrays)
        return call_end();
    header_read(&read, path);
    /* A wrong name is reported before gigabytes are read. */
    for (int64_t i = 0; i < count && !call_failed(); i++)
        tensor_find(&read, names[i]);
    for (int64_t i = 0; i < count && !call_failed(); i++)
        arrays[i] = tensor_read(&read, tensor_find(&read, names[i]), where);
    header_close(&read);
    return call_failed() ? call_end() : call_return_list(results, arrays, count);
}
