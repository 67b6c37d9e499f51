/* The general forms of kernels, by which a pack serves layouts and sizes that were never recorded.
 * A general form takes the same arguments and launch as the tuned one, and gives the same bits. */
#include "cuda/pack.h"

#include <string.h>

/* A map with up to this many axes has one general form. */
enum { GENERAL_AXES = 6 };

/* In each line that starts with `line`, `general` takes the place of `tuned`, or if that is NULL of
 * the rest of the line. */
static const struct rewrite {
    const char *line, *tuned, *general;
} rewrites[] = {
    {"#define MASK_ROWS ", NULL, "0"},
    {"#define MASK_COLUMNS ", NULL, "0"},
    {"#define LOADS(X)", " VECTOR)", " STRIDED)"},
    {"#define LOADS(X)", " UNIT)", " STRIDED)"},
    {"#define LOADS(X)", " BROADCAST)", " STRIDED)"},
    {"#define COUNTERS(X)", " VECTOR)", " STRIDED)"},
    {"#define COUNTERS(X)", " UNIT)", " STRIDED)"},
    {"#define COUNTERS(X)", " BROADCAST)", " STRIDED)"},
    {"#define STORES(X)", " VECTOR)", " STRIDED)"},
    {"#define STORES(X)", " UNIT)", " STRIDED)"},
    {"#define STORES(X)", " BROADCAST)", " STRIDED)"},
};

static bool starts_with(const char *whole, const char *start) {
    return strncmp(whole, start, strlen(start)) == 0;
}

static const struct rewrite *rewrite_at(const char *line, const char *at) {
    for (const struct rewrite *rule = rewrites; rule < rewrites + COUNT_OF(rewrites); rule++)
        if ((rule->tuned ? starts_with(at, rule->tuned) : at == line + strlen(rule->line)) &&
            starts_with(line, rule->line))
            return rule;
    return NULL;
}

/* No rewrite doubles a line's length. */
static const char *text_generalise(const char *tuned) {
    char *general = call_scratch(2 * (int64_t)strlen(tuned) + 1, 1), *end = general;
    if (!general)
        return NULL;
    for (const char *at = tuned, *line = tuned; *at;) {
        const struct rewrite *rule = *line == '#' && *at != '\n' ? rewrite_at(line, at) : NULL;
        if (rule) {
            memcpy(end, rule->general, strlen(rule->general) + 1);
            end += strlen(rule->general);
            at += rule->tuned ? strlen(rule->tuned) : strcspn(at, "\n");
        } else {
            line = *at == '\n' ? at + 1 : line;
            *end++ = *at++;
        }
    }
    *end = '\0';
    return general;
}

bool source_generalise(kernel_source *general, const kernel_source *tuned) {
    *general = *tuned;
    /* Only a user's whole kernel contracts, and its text is not ours to change. */
    if (!tuned->contracts) {
        general->text = text_generalise(tuned->text);
        general->program = text_generalise(tuned->program);
    }
    return !call_failed();
}

/* Last axes of extent 1 leave cuda_map() no lanes or tiles to choose. */
static task *task_padded(const task *work) {
    task *padded = call_scratch(1, sizeof *padded);
    if (!padded)
        return NULL;
    *padded = *work;
    padded->ndim = (int)max64(work->ndim, GENERAL_AXES) + 1;
    for (int d = work->ndim; d < padded->ndim; d++) {
        padded->shape[d] = 1;
        for (int i = 0; i < work->input_count; i++)
            padded->inputs[i].strides[d] = 2;
        for (int i = 0; i < work->output_count; i++)
            padded->outputs[i].strides[d] = 2;
    }
    return padded;
}

/* `forms` are those of its kernel that may be collected. */
static bool map_collecting(device *gpu, task *work, unsigned forms) {
    collection_allow(forms);
    const bool queued = work && cuda_map(gpu, work);
    collection_allow(FORM_TUNED | FORM_GENERAL);
    return queued;
}

bool general_map_collect(device *stage, const task *work) {
    return map_collecting(stage, task_padded(work), FORM_GENERAL);
}

bool cuda_map_in_any_form(device *gpu, task *work) {
    if (collection_forms() && !rehearse_general_map(work))
        return false;
    if (map_collecting(gpu, work, FORM_TUNED))
        return true;
    if (call_status() != CV_MISSING_LIBRARY)
        return false;
    call_recover();
    return map_collecting(gpu, task_padded(work), 0);
}
