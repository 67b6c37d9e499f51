/* What the loading of plugins and their operations share. A plugin's code calls exports, so it runs
 * between calls, and never inside one. */
#ifndef RUNTIME_PLUGIN_H
#define RUNTIME_PLUGIN_H

#include "core/call.h"

typedef struct plugin_operation {
    char *name; /* the other two texts follow it in its block */
    const char *parameters, *summary;
    int64_t fewest, output_count;
    bool variadic;
    cv_plugin_function function;
    cv_gradient_function gradient; /* or NULL */
} plugin_operation;

/* It changes only while it loads. */
struct cv_plugin {
    struct cv_plugin *next;
    void (*entry)(void); /* which tells it from other plugins */
    bool loading;
    bool abandoned; /* in the child of a fork, where the thread that was loading it is gone */
    plugin_operation *operations;
    int count, capacity;
    cv_status fault; /* of the first definition that failed */
    char fault_text[256];
};

/* The thread's error is put aside while a plugin's code runs, to see whether that leaves one. */
typedef struct earlier_error {
    char text[MESSAGE_BYTES];
} earlier_error;

void plugin_enter(earlier_error *earlier);
/* After a success, puts it back. */
void plugin_succeeded(const earlier_error *earlier);
/* Within a call, fails with `subject` and the error that the plugin left. */
void plugin_failed(cv_status status, const char *subject);

#endif
