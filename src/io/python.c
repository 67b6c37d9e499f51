/* Callbacks for a Python binding, which sets the interpreter's functions before it uses any. */
#include "io/dlpack.h"

#include <stddef.h>

static struct {
    cv_python_capsule_test capsule_is_valid;
    cv_python_capsule_reader capsule_pointer;
    cv_python_state_getter is_initialized, lock;
    cv_python_state_setter unlock;
    cv_python_object_action drop;
} python;

void cv_python_release_array(cv_array **handle) {
    if (!handle)
        return;
    cv_array *x = *handle;
    *handle = NULL;
    cv_release(x);
}

int32_t cv_python_eval(cv_gc_policy *policy, const cv_array *x) {
    const cv_status status = cv_eval(&x, 1);
    return status != CV_OK ? (int32_t)status : -(int32_t)cv_gc_due(policy, x, 0);
}

void cv_python_use_capsules(cv_python_capsule_test is_valid, cv_python_capsule_reader get_pointer) {
    python.capsule_is_valid = get_pointer ? is_valid : NULL;
    python.capsule_pointer = get_pointer;
}

/* A consumer renames the capsule whose tensor it takes. */
static void *capsule_unused(void *capsule, const char *name) {
    const bool unused = python.capsule_is_valid && python.capsule_is_valid(capsule, name);
    return unused ? python.capsule_pointer(capsule, name) : NULL;
}

void cv_python_destroy_capsule(void *capsule) {
    versioned_tensor *versioned = capsule_unused(capsule, "dltensor_versioned");
    unversioned_tensor *unversioned = capsule_unused(capsule, "dltensor");
    if (versioned)
        versioned->deleter(versioned);
    else if (unversioned)
        unversioned->deleter(unversioned);
}

void cv_python_use_objects(cv_python_state_getter is_initialized, cv_python_state_getter lock,
                           cv_python_state_setter unlock, cv_python_object_action drop) {
    python.is_initialized = lock && unlock && drop ? is_initialized : NULL;
    python.lock = lock;
    python.unlock = unlock;
    python.drop = drop;
}

void cv_python_release_object(void *object) {
    /* Once the interpreter is closing, its lock cannot be had. */
    if (!python.is_initialized || !python.is_initialized())
        return;
    const int32_t state = python.lock();
    python.drop(object);
    python.unlock(state);
}
