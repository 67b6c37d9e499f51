/* `cudavec selftest`: known answers, by the same path as `cudavec call`. */
#include "command.h"
#include "known_answers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static invocation *prepare_answer(const known_answer *answer) {
    size_t bytes = strlen(answer->arguments) + 1;
    char *text = memcpy(session_allocate(bytes, 1), answer->arguments, bytes);
    char *words[LOADER_MAX_PARAMETERS];
    int count = 0;
    for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
    return invocation_prepare(answer->function, count, words);
}

static bool values_agree(const ctype *type, const void *found, const void *wanted,
                         double tolerance) {
    if (memcmp(found, wanted, ctype_size(type)) == 0)
        return true;
    if (type->kind != CTYPE_FLOAT)
        return false;
    double a = ctype_load_float(type, found), b = ctype_load_float(type, wanted);
    return (isnan(a) && isnan(b)) || fabs(a - b) < tolerance * fabs(b);
}

static bool list_agrees(const argument *output, const literal *expected, double tolerance) {
    const char *found = output->host;
    bool agrees = output->count == expected->count;
    for (const literal *item = expected->first; agrees && item; item = item->next) {
        int64_t wanted = 0;
        argument_store(output, item, output->element, &wanted);
        agrees = values_agree(output->element, found, &wanted, tolerance);
        found += ctype_size(output->element);
    }
    return agrees;
}

static const argument *argument_named(const invocation *call, const char *name) {
    for (size_t i = 0; i < call->function->parameter_count; i++) {
        if (strcmp(call->arguments[i].parameter->name, name) == 0 && call->arguments[i].host)
            return &call->arguments[i];
    }
    command_fail(EXIT_FAILURE, "%s has no list '%s'", call->function->name, name);
}

/* Prints the call unless it gives the known answer. */
static bool check_answer(const known_answer *answer) {
    invocation *call = prepare_answer(answer);
    const char *failure = invocation_run(call);
    loader_error unused;
    const literal *expected = answer->expected[0] ? literal_parse(answer->expected, &unused) : NULL;
    const argument *output = NULL;
    bool passed = !failure;
    if (expected && expected->word) {
        passed = failure && strstr(failure, expected->word);
    } else if (expected && passed) {
        output = argument_named(call, expected->field);
        passed = list_agrees(output, expected, answer->tolerance);
    } else if (call->function->result->kind == CTYPE_POINTER) {
        passed &= ctype_load_pointer(call->result) != NULL;
    }
    if (passed)
        return true;
    printf("FAILED %s %s\n  expected %s\n  got ", answer->function, answer->arguments,
           expected ? answer->expected : "success");
    if (output)
        print_elements(output->element, output->count, output->host);
    puts(output ? "" : failure ? failure : "no error");
    return false;
}

int command_selftest(int count, char **words) {
    (void)count, (void)words;
    cv_device device = CV_DEVICE_DEFAULT;
    const char *device_name = "";
    session_check(session_api()->cv_default_device(&device));
    session_check(session_api()->cv_device_name(&device_name, device));
    int functions = 0, passed = 0;
    for (const known_answer *answer = known_answers; answer->function; functions++) {
        const char *name = answer->function;
        bool is_right = true;
        for (; answer->function && strcmp(answer->function, name) == 0; answer++)
            is_right &= check_answer(answer);
        passed += is_right;
    }
    printf("%d of %d functions passed on %s\n", passed, functions, device_name);
    return passed == functions ? EXIT_SUCCESS : EXIT_FAILURE;
}
