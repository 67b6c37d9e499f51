/* Callbacks for a Python binding. They may run on any thread, while an exception is pending, or as
 * the interpreter exits, so a binding cannot write them in Python. It passes the interpreter's own
 * functions once, and the library is not linked to Python. */
#ifndef CUDAVEC_PYTHON_H
#define CUDAVEC_PYTHON_H

#include "lifetime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t (*cv_python_capsule_test)(void *capsule, const char *name);
typedef void *(*cv_python_capsule_reader)(void *capsule, const char *name);
typedef int32_t (*cv_python_state_getter)(void);
typedef void (*cv_python_state_setter)(int32_t state);
typedef void (*cv_python_object_action)(void *object);

/* The finalizer of an object that holds a handle: it releases *handle and sets it to NULL. @raw */
void cv_python_release_array(cv_array **handle);

/* cv_eval() of x and cv_gc_due() in one call, since each costs ctypes more than the work. It gives
 * the status of a failure, or else the kind of collection, negated. */
int32_t cv_python_eval(cv_gc_policy *policy, const cv_array *x);

/* Takes PyCapsule_IsValid and PyCapsule_GetPointer. */
void cv_python_use_capsules(cv_python_capsule_test is_valid, cv_python_capsule_reader get_pointer);
/* The destructor for PyCapsule_New. It deletes a DLPack tensor that nobody took. */
void cv_python_destroy_capsule(void *capsule);

/* Takes Py_IsInitialized, PyGILState_Ensure, PyGILState_Release and Py_DecRef. */
void cv_python_use_objects(cv_python_state_getter is_initialized, cv_python_state_getter lock,
                           cv_python_state_setter unlock, cv_python_object_action drop);
/* The deleter for cv_wrap() when the context is a reference to the memory's owner. */
void cv_python_release_object(void *object);

#ifdef __cplusplus
}
#endif

#endif
