/* Handing results to the caller. */
#include "graph/watch.h"

#include "platform/platform.h"

#include <string.h>

static enum { FUSION_UNREAD, FUSION_ON, FUSION_OFF } fusion;

void fusion_enable(bool enabled) { fusion = enabled ? FUSION_ON : FUSION_OFF; }

bool fusion_enabled(void) {
    if (fusion == FUSION_UNREAD) {
        char value[PATH_BYTES];
        fusion_enable(!environment_read(value, "CUDAVEC_FUSION") || strcmp(value, "0") != 0);
    }
    return fusion == FUSION_ON;
}

/* A temporary that a caller may hold: a host scalar, or a view of storage. */
static cv_array *result_prepare(const cv_array *x) {
    if (!x) {
        fail(CV_INVALID_ARGUMENT, "an array is NULL");
        return NULL;
    }
    if (watched_threads > 0 && watcher_now() && !(x = watcher_now()->returns(x)))
        return NULL;
    if (x->form != FORM_STORED && !(array_is_weak(x) && x->ndim == 0 && x->temporary))
        x = array_clone(x, CV_ROW_MAJOR);
    else if (!x->temporary)
        x = array_view(x);
    return (cv_array *)x;
}

static bool is_new_and_owed(const cv_array *x) {
    return array_is_pending(x) && !x->storage->exposed && x->storage->pending->owed;
}

static bool results_settle(const cv_array *const *results, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (array_is_pending(results[i]) &&
            (results[i]->storage->pending->reads_borrowed || !fusion_enabled()))
            return arrays_evaluate(results, count);
    if (count == 2 && is_new_and_owed(results[0]) && is_new_and_owed(results[1]) &&
        results[0]->storage != results[1]->storage) {
        results[0]->storage->pending->partner = results[1]->storage->pending;
        results[1]->storage->pending->partner = results[0]->storage->pending;
    }
    return true;
}

static cv_array *result_expose(const cv_array *x) {
    storage *store = x->storage;
    if (store && store->pending && !store->exposed)
        backlog_enter(store->pending);
    if (store)
        store->exposed = true;
    return array_hand_over(x);
}

static bool results_give(cv_array **const *results, const cv_array *const *arrays, int64_t count) {
    const cv_array *few[4] = {NULL};
    const cv_array **prepared =
        count <= (int64_t)COUNT_OF(few) ? few : call_scratch(count, sizeof(cv_array *));
    int64_t wanted = 0;
    for (int64_t i = 0; i < count && !call_failed(); i++)
        if (results[i])
            prepared[wanted++] = result_prepare(arrays[i]);
    const bool whole = !call_failed() && results_settle(prepared, wanted);
    for (int64_t i = 0, given = 0; whole && given < wanted; i++)
        if (results[i])
            *results[i] = result_expose(prepared[given++]);
    return whole;
}

bool results_hand_over(cv_array **results, const cv_array *const *arrays, int64_t count) {
    cv_array ***places =
        call_failed() ? NULL : (cv_array ***)call_scratch(count + 1, sizeof *places);
    if (!places || (count > 0 && !require((void *)results, "results")))
        return false;
    for (int64_t i = 0; i < count; i++)
        places[i] = results + i;
    return results_give(places, arrays, count);
}

cv_status call_return_all(cv_array **const *results, const cv_array *const *arrays, int64_t count) {
    results_give(results, arrays, count);
    return call_end();
}

cv_status call_return(cv_array **result, const cv_array *array) {
    if (!call_failed() && require(result, "result") && (array = result_prepare(array)) &&
        results_settle(&array, 1))
        *result = result_expose(array);
    return call_end();
}
