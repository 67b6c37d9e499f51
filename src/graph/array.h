/* Handles, the storage behind them, and shapes.
 *
 * Every handle that an internal function makes is a temporary: the call releases it when it ends.
 * call_return() in graph/graph.h hands one to the caller. Internal functions may give back their
 * own argument when there is nothing to do, so only change a handle that came from array_view(). */
#ifndef GRAPH_ARRAY_H
#define GRAPH_ARRAY_H

#include "device/device.h"

typedef enum array_form {
    FORM_STORED,   /* a view of `storage`, whose values may be pending */
    FORM_CONSTANT, /* `value` at every position */
    FORM_COUNTER   /* offset + position . strides, as an int32 or int64; for use within a call */
} array_form;

/* What scopes have made of a caller's handle. */
enum {
    LIFE_FREE,
    LIFE_SCOPED,
    LIFE_SHARED,  /* scoped, and used by another thread than the scope's */
    LIFE_RELEASED /* it has lost its storage, and waits for cv_release() */
};

/* An interned name, or 0. */
typedef uint16_t axis_name;

struct cv_array {
    int64_t references;
    struct cv_array *next_temporary;
    bool temporary;
    bool original; /* it has the layout that its node gave it */
    bool holds_names;
    bool channels_last; /* it comes of cv_channels_last(); views inherit it */
    uint8_t life;
    array_form form;
    device *device; /* NULL for a host scalar, which is a weakly typed constant */
    struct storage *storage;
    scalar value;
    cv_dtype dtype;
    int ndim;
    uint64_t variable;            /* a tape's tag, in place of the storage's; views inherit it */
    int64_t offset;               /* elements into the storage */
    axis_name names[CV_MAX_DIMS]; /* 0 past ndim */
    int64_t shape[CV_MAX_DIMS], strides[CV_MAX_DIMS];
    struct scope *scope; /* from here on, set only while it is in one */
    int64_t owners;      /* how many of the references are the caller's */
    struct cv_array *next_in_scope, **scope_link;
};

typedef struct integer_bounds {
    int64_t least, greatest;
} integer_bounds;
enum { BOUNDS_SOUGHT = -1 };

typedef struct storage {
    deferred deletion; /* calls the deleter, after the lock is released */
    int64_t references;
    device *device;
    int64_t bytes;
    char *data;                 /* from here on, all start as 0 */
    struct graph_node *pending; /* what computes all of it, while it has no data */
    struct edge *readers;       /* the holds of other nodes on it, newest first */
    struct reader_index *index; /* of the older ones, if there are many */
    uint64_t visit, family;     /* the last walk that met it, and the last count that has it */
    uint64_t variable, watched; /* a tape's tags: for its values, and while it must not change */
    uint64_t recorded;          /* the serial of the recording that made it, or 0 */
    usage usage;
    int64_t borrows;
    int32_t slot; /* for that walk */
    bool exposed; /* the host has had a handle of it */
    bool foreign; /* not ours to free, and borrowed for good */
    bool pinned, is_shadow;
    bool read_only;
    int8_t bounded; /* one more than the type that `bounds` hold for, or not above 0 */
    integer_bounds bounds;
    cv_deleter deleter;
    void *context;
} storage;

/* ---- Making handles ---- */

/* Uninitialised and packed. These check the shape. */
cv_array *array_new(const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_order order,
                    device *where);
/* The same with no data yet: the caller gives its storage a node, or a block of
 * storage->bytes from device_allocate(). */
cv_array *array_unfilled(const int64_t *shape, int64_t ndim, cv_dtype dtype, cv_order order,
                         device *where);
/* Over memory that is not ours. NULL strides mean row-major. The storage spans just the elements
 * that the view reaches. */
cv_array *array_wrap(void *data, const int64_t *shape, int64_t ndim, const int64_t *strides,
                     cv_dtype dtype, device *where);
/* A second handle like x, whose layout and names the caller may change. */
cv_array *array_view(const cv_array *x);
/* The same without names. */
cv_array *array_nameless(const cv_array *x);
/* A vector of all the elements in x's storage. */
cv_array *array_over_storage(const cv_array *x);

/* Host scalars. */
cv_array *weak_bool(bool value);
cv_array *weak_int(int64_t value);
cv_array *weak_uint(uint64_t value);
cv_array *weak_float(double value);
cv_array *weak_complex(double real, double imag);
/* A 0-d constant with a type and a device of its own. array_expand() gives it a shape. */
cv_array *array_constant(scalar value, cv_dtype dtype, device *where);
/* start + position . strides, of type int32 or int64. NULL strides count in row-major order. It
 * costs no memory, and any view of it is a counter too. */
cv_array *array_counter(const int64_t *shape, int64_t ndim, const int64_t *strides, int64_t start,
                        cv_dtype dtype, device *where);

/* ---- Lifetime ---- */

static inline cv_array *array_retain(const cv_array *x) {
    cv_array *counted = (cv_array *)x;
    if (counted)
        counted->references++;
    return counted;
}
void array_release(cv_array *x);
/* For long loops and large scratch: releases the temporaries made since the mark, but for `keep`,
 * which may be NULL and is returned. */
typedef const cv_array *temporaries_mark;
temporaries_mark temporaries_now(void);
cv_array *temporaries_release(temporaries_mark mark, const cv_array *keep);
void temporaries_keep(temporaries_mark mark, const cv_array *const *kept, int count);

/* Releases the call's temporaries, and leaves it. */
cv_status call_end(void);

static inline storage *storage_retain(storage *store) {
    store->references++;
    return store;
}
void storage_release(storage *store);

/* ---- Scopes. Their lists hold no references. ---- */

/* How many threads have a scope open. */
extern int scoped_threads;
void scope_enter_innermost(cv_array *x);
/* Counts references that a caller takes or gives back. With the last, x leaves its scope. */
void scope_count_owners(cv_array *x, int change);
/* It also refuses the arrays of a recording that is not this thread's. */
bool scope_allows_use(const cv_array *x, const char *name);
static inline bool array_is_free(const cv_array *x) {
    return x->life == LIFE_FREE && !(x->storage && x->storage->recorded);
}

bool scope_begin(int64_t *number);
/* These fail for a number that is no open scope of this thread. */
bool scope_keep(int64_t number, const cv_array *const *arrays, int64_t count);
bool scope_end(int64_t number);

/* A reference for the caller, and the end of one. */
static inline cv_array *array_hand_over(const cv_array *x) {
    if (scoped_threads > 0)
        scope_enter_innermost((cv_array *)x);
    return array_retain(x);
}

static inline void array_take_back(cv_array *x) {
    if (x->life != LIFE_FREE)
        scope_count_owners(x, -1);
    array_release(x);
}

/* Fails if a caller's array is NULL or released. Each passes this or operands_agree() before the
 * call can pause, and then no scope releases it until the call ends. */
static inline bool array_require(const cv_array *x, const char *name) {
    return require(x, name) && (array_is_free(x) || scope_allows_use(x, name));
}

/* ---- Queries ---- */

static inline bool array_is_weak(const cv_array *x) { return !x->device; }
static inline bool array_is_pending(const cv_array *x) { return x->storage && x->storage->pending; }
static inline bool storage_is_borrowed(const storage *store) {
    return store->foreign || store->borrows > 0;
}
/* As array_data(), for the graph's own use. */
static inline char *array_address(const cv_array *x) {
    return x->storage->data ? x->storage->data + x->offset * dtype_size(x->dtype) : NULL;
}
/* Tells this thread's tape that x is read past it, and gives array_shadowed(). */
const cv_array *watch_read(const cv_array *x);
/* The first element of an array that array_stored() gave. It stays there until the call ends. */
static inline char *array_data(const cv_array *x) {
    return watched_threads == 0 || (x = watch_read(x)) ? array_address(x) : NULL;
}
/* Whether results should follow it in having the second axis innermost. */
static inline bool array_is_channels_last(const cv_array *x) {
    return x->channels_last && x->ndim > 2 && (x->shape[1] == 1 || x->strides[1] == 1);
}
bool array_is_contiguous(const cv_array *x, cv_order order);
/* Whether x has each element of a stretch of its storage once, and whether that is all of it. */
bool array_is_dense(const cv_array *x);
bool array_fills_storage(const cv_array *x);
static inline bool array_same_shape(const cv_array *a, const cv_array *b) {
    return a->ndim == b->ndim && extents_equal(a->shape, b->shape, a->ndim);
}
/* The least and the greatest of position . strides, for an array that is not empty. */
void array_extent(const cv_array *x, int64_t *lowest, int64_t *highest);

/* ---- Shapes ---- */

static inline int64_t array_size(const cv_array *x) { return shape_size(x->shape, x->ndim); }
/* Widens `shape` and `names` (which may be NULL) so that x broadcasts to them too. */
bool shape_broadcast(int64_t *shape, axis_name *names, int *ndim, const cv_array *x);
/* Fails unless x broadcasts to the shape. */
bool array_broadcasts_to(const cv_array *x, const int64_t *shape, int ndim);
/* A view of x broadcast to a checked shape. */
cv_array *array_expand(const cv_array *x, const int64_t *shape, int ndim);
/* A view whose axis d is axis order[d] of x. */
cv_array *array_permute(const cv_array *x, const int *order);

/* ---- Axis names ---- */

/* Names an axis of a view whose names were cleared. NULL and "" leave it unnamed. */
bool name_set(cv_array *view, int axis, const char *text);
/* Keeps the names of a handle that does not hold them yet, until they are cleared. */
void names_hold(cv_array *x);
void names_clear(cv_array *x);
/* NULL for 0. */
const char *name_text(axis_name name);

#endif
