/* Literals as `cv_array *`: nested lists, scalars and .npy files. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

typedef struct array_data {
    const argument *source;
    int64_t shape[CV_MAX_DIMS];
    int ndim;
    const char **words; /* in row-major order */
    size_t count;
} array_data;

bool is_array_handle(const ctype *type) {
    return type->kind == CTYPE_POINTER && strcmp(type->target->name, "cv_array") == 0 &&
           session_is_cudavec();
}

/* Checks the lengths of the lists, and gathers their words if there is room for them yet. */
static void gather_words(array_data *data, const literal *given, int axis) {
    bool is_leaf = axis == data->ndim;
    if (is_leaf != (given->word != NULL) ||
        (!is_leaf && (int64_t)given->count != data->shape[axis]))
        argument_fail(data->source, "the lists of an array must have one length at each depth");
    if (axis > 0 && (given->field || given->placed || given->type))
        argument_fail(data->source, "only the whole array can have a prefix");
    if (is_leaf && data->words)
        data->words[data->count] = given->word;
    data->count += is_leaf;
    for (const literal *item = given->first; item; item = item->next)
        gather_words(data, item, axis + 1);
}

static array_data array_data_of(const argument *self, const literal *given) {
    array_data data = {.source = self};
    for (const literal *list = given; list && !list->word; list = list->first) {
        if (data.ndim == CV_MAX_DIMS)
            argument_fail(self, "an array may have at most %d axes", CV_MAX_DIMS);
        data.shape[data.ndim++] = (int64_t)list->count;
    }
    gather_words(&data, given, 0);
    data.words = (const char **)session_allocate(data.count, sizeof *data.words);
    data.count = 0;
    gather_words(&data, given, 0);
    return data;
}

static bool is_imaginary_unit(const char *text) { return !strcmp(text, "i") || !strcmp(text, "j"); }

/* The type that the words suggest. As in Lua, arrays of numbers are float64. */
static const element_type *infer_type(const array_data *data) {
    const char *first = data->count > 0 ? data->words[0] : "";
    if (strcmp(first, "true") == 0 || strcmp(first, "false") == 0)
        return element_type_named("bool");
    for (size_t i = 0; i < data->count; i++) {
        if (is_imaginary_unit(data->words[i] + strlen(data->words[i]) - 1))
            return element_type_named("complex128");
    }
    bool is_integer = data->ndim == 0 && first[strspn(first, "+-0123456789")] == '\0';
    return element_type_named(is_integer ? "int64" : "float64");
}

/* Reads 1, 2i or 1-2i. */
static void read_complex(const argument *self, const char *word, double parts[2]) {
    char *end;
    double first = strtod(word, &end);
    bool is_valid = end != word;
    if (is_imaginary_unit(end)) {
        parts[1] = first;
    } else {
        parts[0] = first;
        if (*end) {
            is_valid &= *end == '+' || *end == '-';
            parts[1] = strtod(end, &end);
            is_valid &= is_imaginary_unit(end);
        }
    }
    if (!is_valid)
        argument_fail(self, "expected a complex number such as 1-2i, got '%s'", word);
}

static void *read_values(const array_data *data, const ctype *element) {
    size_t size = ctype_size(element);
    char *values = session_allocate(data->count, size);
    for (size_t i = 0; i < data->count; i++) {
        void *value = values + i * size;
        if (element->kind == CTYPE_ARRAY)
            read_complex(data->source, data->words[i], value);
        else
            argument_store(data->source, &(literal){.word = data->words[i]}, element, value);
    }
    return values;
}

static cv_status make_scalar(cv_array **array, cv_dtype dtype, const void *value) {
    const cudavec_api *api = session_api();
    const double *parts = value;
    switch (dtype) {
    case CV_BOOL: return api->cv_scalar_bool(array, *(const bool *)value);
    case CV_INT64: return api->cv_scalar_int(array, *(const int64_t *)value);
    case CV_FLOAT64: return api->cv_scalar_float(array, parts[0]);
    default: return api->cv_scalar_complex(array, parts[0], parts[1]);
    }
}

static cv_array *array_from_values(const argument *self, const literal *given) {
    const cudavec_api *api = session_api();
    array_data data = array_data_of(self, given);
    const element_type *type = given->type ? given->type : infer_type(&data);
    const ctype *element = session_type(type->c_type);
    const void *values = read_values(&data, element);
    cv_array *array = NULL, *cast = NULL;
    if (given->word && !given->type)
        session_check(make_scalar(&array, type->dtype, values));
    else
        session_check(api->cv_from_host(&array, values, (int64_t)(data.count * ctype_size(element)),
                                        data.shape, data.ndim, type->c_dtype, CV_ROW_MAJOR,
                                        CV_DEVICE_DEFAULT));
    if (type->dtype == type->c_dtype)
        return array;
    session_check(api->cv_cast(&cast, array, type->dtype));
    api->cv_release(array);
    return cast;
}

cv_array *array_from_literal(const argument *self, const literal *given) {
    const char *dot = given->word ? strrchr(given->word, '.') : NULL;
    cv_array *array = NULL;
    if (dot && strcmp(dot, ".npy") == 0 && !given->type)
        session_check(session_api()->cv_load(&array, given->word, CV_DEVICE_DEFAULT));
    else
        array = array_from_values(self, given);
    /* Some functions release their argument, which is printed afterwards. */
    session_api()->cv_retain(array);
    return array;
}
