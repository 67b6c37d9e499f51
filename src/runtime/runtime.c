/* The exports for errors, devices, dependencies, memory and counters. */
#include "core/cache.h"
#include "core/dependency.h"
#include "core/search.h"
#include "graph/graph.h"

#include <string.h>

const char *cv_version(void) { return CUDAVEC_VERSION; }

const char *cv_last_error(void) { return call_last_error(); }

int32_t cv_last_errno(void) { return call_last_errno(); }

void cv_clear_error(void) { call_last_error()[0] = '\0'; }

/* ---- Devices ---- */

/* The device, if the caller gave a place for the answer. */
static device *device_asked(const void *answer, const char *name, cv_device id) {
    return require(answer, name) ? device_get(id) : NULL;
}

int32_t cv_gpu_count(void) {
    call_begin(__func__);
    const int count = device_gpu_count();
    call_end();
    return count;
}

cv_status cv_default_device(cv_device *id) {
    call_begin(__func__);
    const device *where = device_asked(id, "device", CV_DEVICE_DEFAULT);
    if (where)
        *id = where->id;
    return call_end();
}

cv_status cv_set_default_device(cv_device id) {
    call_begin(__func__);
    if (recording_allows("changing a setting"))
        device_set_default(id);
    return call_end();
}

const char *cv_cpu_reason(void) {
    call_begin(__func__);
    const char *reason = device_cpu_reason();
    call_end();
    return reason;
}

cv_status cv_parse_device(cv_device *id, const char *name) {
    call_begin(__func__);
    if (require(id, "device") && require(name, "text"))
        device_parse(id, name);
    return call_end();
}

cv_status cv_device_name(const char **name, cv_device id) {
    call_begin(__func__);
    const device *where = device_asked(name, "name", id);
    if (where)
        *name = where->name;
    return call_end();
}

static void property_read(int64_t *value, device *where, cv_property property) {
    switch (property) {
    case CV_PROPERTY_TOTAL_MEMORY: *value = where->total_memory; break;
    case CV_PROPERTY_FREE_MEMORY: device_free_memory(where, value); break;
    case CV_PROPERTY_PROCESSORS: *value = where->processors; break;
    case CV_PROPERTY_COMPUTE_CAPABILITY: *value = where->capability; break;
    default: fail(CV_INVALID_ARGUMENT, "%d is not a property", (int)property);
    }
}

cv_status cv_device_property(int64_t *value, cv_device id, cv_property property) {
    call_begin(__func__);
    device *where = device_asked(value, "value", id);
    if (where)
        property_read(value, where, property);
    return call_end();
}

cv_status cv_sync(cv_device id) {
    call_begin(__func__);
    device *where = device_get(id);
    if (where && graph_complete(where))
        device_sync(where);
    return call_end();
}

cv_status cv_sync_for(bool *done, cv_device id, double seconds) {
    call_begin(__func__);
    device *where = require(done, "done") ? device_get(id) : NULL;
    bool idle = false;
    if (where && graph_complete(where) && device_wait(where, seconds, &idle) &&
        (!idle || device_sync(where)))
        *done = idle;
    return call_end();
}

static cv_status streams_order(const char *name, cv_device id, void *stream, bool signal) {
    call_begin(name);
    device *where = device_get(id);
    if (where && recording_allows("using another stream"))
        device_order(where, stream, signal);
    return call_end();
}

cv_status cv_stream_wait(cv_device id, void *stream) {
    return streams_order(__func__, id, stream, false);
}

cv_status cv_stream_signal(cv_device id, void *stream) {
    return streams_order(__func__, id, stream, true);
}

/* ---- Dependencies ---- */

const char *cv_dependency_name(int64_t index) {
    return index >= 0 && index < DEPENDENCY_COUNT ? dependency_name((dependency)index) : NULL;
}

static const char *path_by_name(const char *name) {
    for (int i = 0; i < DEPENDENCY_COUNT; i++)
        if (strcmp(dependency_name((dependency)i), name) == 0)
            return dependency_path((dependency)i);
    fail(CV_INVALID_ARGUMENT, "\"%.80s\" is not a dependency", name);
    return NULL;
}

cv_status cv_dependency_path(const char **path, const char *name) {
    call_begin(__func__);
    const char *found = require(path, "path") && require(name, "name") ? path_by_name(name) : NULL;
    if (found)
        *path = found;
    return call_end();
}

cv_status cv_add_dependency_folder(const char *path) {
    call_begin(__func__);
    if (require(path, "path"))
        search_add_folder(path);
    return call_end();
}

const char *cv_cache_directory(void) {
    call_begin(__func__);
    const char *folder = cache_folder();
    call_end();
    return folder;
}

/* ---- Memory ---- */

cv_status cv_memory_in_use(int64_t *bytes, cv_device id) {
    /* A binding may ask after each operation, so the usual answer takes no lock. */
    const int64_t used = device_bytes_in_use(id);
    if (bytes && used > 0) {
        *bytes = used;
        return CV_OK;
    }
    call_begin(__func__);
    const device *where = device_asked(bytes, "bytes", id);
    if (where)
        *bytes = where->in_use;
    return call_end();
}

cv_status cv_memory_peak(int64_t *bytes, cv_device id) {
    call_begin(__func__);
    const device *where = device_asked(bytes, "bytes", id);
    if (where)
        *bytes = where->peak;
    return call_end();
}

cv_status cv_reset_memory_peak(cv_device id) {
    call_begin(__func__);
    device *where = device_get(id);
    if (where)
        where->peak = where->in_use;
    return call_end();
}

cv_status cv_memory_limit(int64_t *bytes, cv_device id) {
    call_begin(__func__);
    const device *where = device_asked(bytes, "bytes", id);
    if (where)
        *bytes = where->limit;
    return call_end();
}

cv_status cv_set_memory_limit(cv_device id, int64_t bytes) {
    call_begin(__func__);
    device *where = device_get(id);
    if (bytes < 0)
        fail(CV_INVALID_ARGUMENT, "the limit is negative: %lld", (long long)bytes);
    else if (where)
        where->limit = bytes ? bytes : where->default_limit;
    return call_end();
}

cv_status cv_trim_memory(cv_device id) {
    call_begin(__func__);
    device *where = device_get(id);
    graph_trim(where);
    if (where)
        device_trim(where);
    return call_end();
}

/* ---- Control ---- */

bool cv_tf32_enabled(void) {
    call_begin(__func__);
    const bool enabled = tf32_enabled;
    call_end();
    return enabled;
}

void cv_set_tf32(bool enabled) {
    call_begin(__func__);
    if (recording_allows("changing a setting"))
        tf32_enabled = enabled;
    call_end();
}

bool cv_fusion_enabled(void) {
    call_begin(__func__);
    const bool enabled = fusion_enabled();
    call_end();
    return enabled;
}

void cv_set_fusion(bool enabled) {
    call_begin(__func__);
    if (recording_allows("changing a setting"))
        fusion_enable(enabled);
    call_end();
}

int64_t cv_read_counter(cv_counter counter) {
    call_begin(__func__);
    const int64_t total = counter_read(counter);
    call_end();
    return total;
}

cv_status cv_shutdown(void) {
    call_begin(__func__);
    lock_exclude();
    devices_shutdown();
    graph_trim(NULL);
    return call_end();
}
