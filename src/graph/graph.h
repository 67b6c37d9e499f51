/* Pending expressions: building them, storing them, and writing without changing what they read.
 * Operations are composed from these. Within one call everything fuses, whatever the settings. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "graph/array.h"

/* ---- Building. Results are pending, and keep their operands' axis names. ---- */

/* The type that operands promote to, and the device that they share: the default one if all are
 * host scalars. Either result may be NULL. */
bool operands_agree(cv_dtype *dtype, device **where, const cv_array *const *operands,
                    int64_t count);

/* Broadcasts and promotes, by the operation's row. */
cv_array *array_apply(operation op, const cv_array *const *operands);
cv_array *apply1(operation op, const cv_array *x);
cv_array *apply2(operation op, const cv_array *a, const cv_array *b);
cv_array *apply3(operation op, const cv_array *a, const cv_array *b, const cv_array *c);
/* Runs in a given type rather than the promoted one. */
cv_array *array_apply_in(operation op, cv_dtype dtype, const cv_array *const *operands);

/* x itself if it has that type. A host scalar becomes a constant on the default device. */
cv_array *array_cast(const cv_array *x, cv_dtype dtype);
/* As array_cast(), but a host scalar goes to `where`, and fails if it is an integer that the type
 * cannot hold. An array must be on that device. */
cv_array *array_operand(const cv_array *x, cv_dtype dtype, device *where);
/* An independent, packed value. */
cv_array *array_clone(const cv_array *x, cv_order order);

/* For a counter with the strides of x, which comes from array_stored(): the start that makes it
 * give each element's offset in array_span(x), and the type for those offsets, int32 if they fit.
 */
cv_dtype array_offsets(int64_t *start, const cv_array *x);
/* The packed vector that runs from a stored array's lowest address to its highest. */
cv_array *array_span(const cv_array *x);
/* span[offsets], where `span` is a packed vector and `offsets` int32 or int64 below its length. A
 * negative offset gives 0. */
cv_array *array_gather(const cv_array *span, const cv_array *offsets);

/* ---- Storing ---- */

/* x with its values in memory, for array_data(): x itself, unless it is a constant or a counter. */
cv_array *array_stored(const cv_array *x);
/* The same, packed: x itself if it is already. */
cv_array *array_packed(const cv_array *x, cv_order order);
/* x itself if it is on that device, else a row-major copy there. */
cv_array *array_moved(const cv_array *x, device *where);
/* Packed host memory to a new array and back. Both are done with `data` on return. */
cv_array *array_upload(const void *data, const int64_t *shape, int64_t ndim, cv_dtype dtype,
                       cv_order order, device *where);
bool array_download(void *data, const cv_array *x, cv_order order);
/* The one element of x, cast. */
bool array_item(scalar *value, const cv_array *x, cv_dtype dtype);

/* Makes the task that computes `count` values over the shape of the first, to which the others
 * broadcast; pending values go into its program. outputs[i] is a stored array that broadcasts to
 * that shape, or NULL for a result that is not stored. The shape must not be empty. */
bool task_lower(task *work, const cv_array *const *values, const cv_array *const *outputs,
                int count);

/* ---- Primitives that take pending inputs into their loads, and run at once ---- */

/* Folds x with `op` over the bit set `axes`, which stay with extent 1. The result has x's type, so
 * cast narrow types up before a sum or product. Folding nothing gives the identity. `op` is one of
 * add, mul, maximum, minimum, fmax, fmin, logaddexp, logical_and, logical_or and contest. */
cv_array *array_reduce(operation op, const cv_array *x, uint32_t axes);
/* The same for maximum or minimum, with the winner's entry in `positions`, an int32 or int64 value
 * of x's shape such as a counter. A NaN wins, and of equals the lowest position. */
cv_array *array_reduce_at(cv_array **winners, operation op, const cv_array *x,
                          const cv_array *positions, uint32_t axes);
/* The vector of x's elements, in row-major order, where the bool `mask` is set. The mask broadcasts
 * to x. It waits for the device. */
cv_array *array_compact(const cv_array *x, const cv_array *mask);

/* Fills a new array on a GPU, which is not empty, with a user's function of values that broadcast
 * to it. `text` is that of a user_function. */
bool array_fill_by_user(const cv_array *target, const char *text, const cv_array *const *values,
                        int count);

/* ---- Writes. Pending temporaries that feed `value` are spent, if they read the destination. ----
 */

/* Broadcasts and casts, from any device. Fails if the destination repeats an element. `moved` is a
 * caller's handle that will be released on success, or NULL. */
bool array_assign(const cv_array *destination, const cv_array *value, const cv_array *moved);
/* array_span(destination)[offsets] = value, or += with `accumulate`. `value` broadcasts to the
 * offsets, and negative offsets are skipped. The destination must come from array_stored(). */
bool array_scatter(const cv_array *destination, const cv_array *offsets, const cv_array *value,
                   bool accumulate);
/* Before anything else writes x's elements: stores x, and gives its readers the old contents. */
bool array_make_writable(const cv_array *x);
/* Before a caller's handle changes its layout: gives expressions that hold it a copy. */
bool array_unshare(cv_array *x);
/* Whether two stored arrays may have a byte in common, and whether x repeats an element. */
bool arrays_overlap(const cv_array *a, const cv_array *b);
bool array_repeats(const cv_array *x);

/* ---- Ending a call ---- */

/* Hands `count` arrays to the caller and ends the call, or on any failure touches no result. An
 * array that is not a fresh temporary is returned as a new view; clone first for a new value. This
 * is where fusion's off switch and borrowed inputs make a pending result run. */
cv_status call_return_all(cv_array **const *results, const cv_array *const *arrays, int64_t count);
cv_status call_return(cv_array **result, const cv_array *array);

bool fusion_enabled(void);
void fusion_enable(bool enabled);

#endif
