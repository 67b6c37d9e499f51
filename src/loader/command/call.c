/* `cudavec call`: what it prints. */
#include "command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether the result says no more than the exit status does. */
static bool returns_only_success(const cfunction *function) {
    return function->result->kind == CTYPE_VOID ||
           (is_array_function(function) && strcmp(function->result->name, "cv_status") == 0) ||
           (is_drop_in_function(function) && ctype_is_text(function->result));
}

/* cv_shape() and cv_strides() return an entry for each axis of their argument. */
static bool returns_axis_list(const cfunction *function) {
    return is_array_function(function) &&
           (strcmp(function->name, "cv_shape") == 0 || strcmp(function->name, "cv_strides") == 0);
}

static void print_result(const invocation *call) {
    const ctype *type = call->function->result;
    if (returns_axis_list(call->function) && ctype_load_pointer(call->result)) {
        int64_t ndim = session_api()->cv_ndim(ctype_load_pointer(call->arguments[0].value));
        print_elements(type->target, (size_t)ndim, ctype_load_pointer(call->result));
    } else {
        print_value(type, call->result);
    }
    putchar('\n');
}

static void print_label(const argument *self) {
    if (self->parameter->name[0])
        fputs(self->parameter->name, stdout);
    else
        printf("argument %d", (int)(self->parameter - self->function->parameters) + 1);
}

/* An array's text has several lines, so it starts on its own. */
static void print_arrays(const argument *self, const ctype *type, const char *handles,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        print_label(self);
        if (count > 1)
            printf("[%zu]", i);
        puts(" =");
        print_value(type, handles + i * ctype_size(type));
        putchar('\n');
    }
}

static void print_argument(const argument *self) {
    const ctype *type = self->parameter->type;
    if (is_array_handle(type) && !type->target->is_const)
        print_arrays(self, type, self->value, 1);
    if (!self->is_out && !self->changed)
        return;
    if (is_array_handle(self->element)) {
        print_arrays(self, self->element, self->host, self->count);
        return;
    }
    print_label(self);
    fputs(" = ", stdout);
    if (self->is_single)
        print_value(self->element, self->host);
    else
        print_elements(self->element, self->count, self->host);
    putchar('\n');
}

int command_call(int count, char **words) {
    invocation *call = invocation_prepare(words[0], count - 1, words + 1);
    const char *failure = invocation_run(call);
    if (failure)
        command_fail(EXIT_FAILURE, "%s", failure);
    if (!returns_only_success(call->function))
        print_result(call);
    for (size_t i = 0; i < call->function->parameter_count; i++)
        print_argument(&call->arguments[i]);
    return EXIT_SUCCESS;
}
