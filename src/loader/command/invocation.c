/* One call: its arguments from words, the checks that its prototype allows, and its results. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

bool is_array_function(const cfunction *function) {
    return session_is_cudavec() && strncmp(function->name, "cv_", strlen("cv_")) == 0;
}

bool is_drop_in_function(const cfunction *function) {
    return session_is_cudavec() && !is_array_function(function);
}

/* A cv_* function's results come first. */
static size_t count_leading_results(const cfunction *function) {
    size_t count = 0;
    while (is_array_function(function) && count < function->parameter_count) {
        const ctype *type = function->parameters[count].type;
        if (type->kind != CTYPE_POINTER || type->target->is_const || type->target->is_char ||
            ctype_size(type->target) == 0)
            break;
        count++;
    }
    return count;
}

/* The parameter that gives a list's length, by the conventions of libcudavec's headers. */
static const argument *length_of(const invocation *self, const argument *list) {
    const cfunction *function = self->function;
    const argument *end = self->arguments + function->parameter_count;
    const char *name = list->parameter->name, *wanted = NULL;
    if (list->parameter->type->target->kind == CTYPE_VOID)
        wanted = "bytes";
    else if (!is_array_function(function))
        wanted = strcmp(name, "shape") == 0 && !list->parameter->type->count ? "rank" : NULL;
    else if (strcmp(name, "shape") == 0 || strcmp(name, "strides") == 0)
        wanted = "ndim";
    else if (strcmp(name, "results") == 0)
        wanted = "count";
    else if (list + 1 < end && !list->is_out && strstr(list[1].parameter->name, "count"))
        return list + 1;
    for (const argument *other = self->arguments; wanted && other < end; other++) {
        if (strcmp(other->parameter->name, wanted) == 0)
            return other;
    }
    return NULL;
}

/* The library knows where its own blocks end, but not the command's lists. */
static void check_host_list(const invocation *self, const argument *list) {
    const argument *length = length_of(self, list);
    if (!length || !ctype_is_integer(length->parameter->type))
        return;
    bool in_bytes = list->parameter->type->target->kind == CTYPE_VOID;
    size_t given = list->count * (in_bytes ? ctype_size(list->element) : 1);
    int64_t needed = ctype_load_integer(length->parameter->type, length->value);
    /* CudaMat's volumes read three extents at most, whatever the rank. */
    bool is_whole_volume = !in_bytes && is_drop_in_function(self->function) && given >= 3;
    if (needed > (int64_t)given && !is_whole_volume)
        argument_fail(list, "it has %zu %s, but %s is %zu", given, in_bytes ? "bytes" : "elements",
                      length->parameter->name, (size_t)needed);
}

invocation *invocation_prepare(const char *name, int count, char **words) {
    loader_error error;
    const cfunction *function = loader_function(session_loader(), name, &error);
    if (!function)
        command_fail(EXIT_USAGE, "%s; see cudavec exports", error.text);
    size_t total = function->parameter_count, results = count_leading_results(function);
    if ((size_t)count != total && (size_t)count != total - results) {
        prototype_text text;
        command_fail(EXIT_USAGE, "%s: expected %zu argument%s%s, got %d: %s", name, total - results,
                     total - results == 1 ? "" : "s", results > 0 ? " after the results" : "",
                     count, loader_spell(&text, function));
    }
    invocation *self = session_allocate(1, sizeof *self);
    self->function = function;
    self->result = session_allocate(1, ctype_size(function->result));
    size_t omitted = total - (size_t)count;
    for (size_t i = 0; i < total; i++) {
        self->arguments[i] =
            (argument){.function = function, .parameter = &function->parameters[i]};
        argument_read(&self->arguments[i], i < omitted ? "out" : words[i - omitted]);
    }
    for (size_t i = 0; i < total && session_is_cudavec(); i++) {
        if (self->arguments[i].host && !self->arguments[i].device)
            check_host_list(self, &self->arguments[i]);
    }
    if (strcmp(name, "cv_free_text") == 0 && self->arguments[0].host)
        argument_fail(&self->arguments[0], "only the library's own text can be freed");
    return self;
}

static size_t bytes_of(const argument *self) {
    return self->host ? self->count * ctype_size(self->element) : 0;
}

static const char *library_failure(void) {
    const char *text = session_is_cudavec() ? session_api()->cv_last_error() : "";
    return text[0] ? text : NULL;
}

const char *invocation_run(invocation *self) {
    size_t count = self->function->parameter_count;
    void *values[LOADER_MAX_PARAMETERS], *before[LOADER_MAX_PARAMETERS];
    for (size_t i = 0; i < count; i++) {
        const argument *given = &self->arguments[i];
        values[i] = given->value;
        before[i] = session_allocate(bytes_of(given), 1);
        if (given->host)
            memcpy(before[i], given->host, bytes_of(given));
    }
    if (session_is_cudavec())
        session_api()->cv_clear_error();
    loader_call(self->function, self->result, values);
    /* Errors in slices surface only when the device is waited for. */
    if (is_drop_in_function(self->function) && !library_failure())
        session_api()->CudaDeviceSynchronize();
    bool was_freed = strcmp(self->function->name, "CudaFree") == 0;
    for (size_t i = 0; i < count && !was_freed && !library_failure(); i++) {
        argument *given = &self->arguments[i];
        if (given->device)
            session_api()->CudaMemcpy(given->host, given->device, (uint32_t)bytes_of(given), 2);
        given->changed = given->host && memcmp(before[i], given->host, bytes_of(given)) != 0;
    }
    return library_failure();
}
