/* Pending arrays: building them, storing them, and writing without changing what they read.
 * Operations are composed from these. Within one call everything fuses, whatever the settings. */
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "core/text.h"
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

/* x if it has storage, else a copy that has. */
cv_array *array_backed(const cv_array *x);

/* For a counter with the strides of x, which has storage: the start that makes it
 * give each element's offset in array_span(x), and the type for those offsets, int32 if they fit.
 */
cv_dtype array_offsets(int64_t *start, const cv_array *x);
/* The packed vector that runs from such an array's lowest address to its highest. */
cv_array *array_span(const cv_array *x);
/* span[offsets], where `span` is a packed vector and `offsets` int32 or int64 below its length. A
 * negative offset gives 0. */
cv_array *array_gather(const cv_array *span, const cv_array *offsets);
/* Of `shape`, which has x's number of axes, and without names: x, which is not empty, at each
 * position plus `shifts`, bent back inside it. Where that was outside, `fill` if there is one: a
 * 0-d value. */
cv_array *array_bent(const cv_array *x, const int64_t *shape, const int64_t *shifts, bend_kind kind,
                     const cv_array *fill);
/* Up to MOST_JOINED pieces that fit together, one after another and cast, without names. */
enum { MOST_JOINED = 32 };
cv_array *array_joined(const cv_array *const *pieces, int count, int axis, cv_dtype dtype);

/* Folds x with `op` over the bit set `axes`, which stay with extent 1. The result has x's type, so
 * cast narrow types up before a sum or product. Folding nothing gives the identity. `op` is one of
 * add, mul (of integers), mul_significands, maximum, minimum, fmax, fmin, logaddexp, logical_and,
 * logical_or and contest. */
cv_array *array_reduce(operation op, const cv_array *x, uint32_t axes);
/* The same for maximum or minimum, with the winner's entry in `positions`, an int32 or int64 value
 * of x's shape such as a counter. A NaN wins, and of equals the lowest position. */
cv_array *array_reduce_at(cv_array **winners, operation op, const cv_array *x,
                          const cv_array *positions, uint32_t axes);

/* ---- Storing ---- */

/* Plans them together. Then no other call writes them until this one ends. */
bool arrays_evaluate(const cv_array *const *arrays, int64_t count);
/* The same as text for people, with nothing run. */
bool arrays_explain(text *out, const cv_array *const *arrays, int count);
/* Stores the results of reductions and joins that nothing has consumed. */
bool graph_complete(device *where);
/* Frees what is kept for speed. If there is a device, it also stores the pending arrays there that
 * hold much more memory than they would take. */
void graph_trim(device *where);
/* x, once the reductions that this call has made for it are stored, each by a kernel whose program
 * does not depend on the sizes. */
cv_array *array_folds_stored(const cv_array *x);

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

/* arrays_evaluate() that stores nothing beneath them for later, and gives no later plan a reason
 * to.
 */
bool arrays_evaluate_alone(const cv_array *const *arrays, int64_t count);

/* Bounds on the values of an integer x, if they are known with no work. They may be too wide. */
bool array_bounds_known(integer_bounds *found, const cv_array *x);
/* The exact ones, of an x that is not empty and not uint64. It may wait for the device. */
bool array_bounds_find(integer_bounds *found, const cv_array *x);

/* ---- Primitives that take pending inputs into their loads, and run at once ---- */

/* Scans values[0] into outputs[0], with the positions or exponents in values[1] if `count` is 2, as
 * a COMMAND_SCAN does. The outputs are new, or NULL for exponents. */
bool array_scan_into(const cv_array *const *outputs, operation op, const cv_array *const *values,
                     int count, int axis);
/* Writes `value` over those rows of a target, along `axes`, for which the bool `flags` is set. That
 * costs little where few are. The target is not empty, and nothing but `value` reads it. */
bool array_rewrite_rows(const cv_array *target, const cv_array *value, const cv_array *flags,
                        uint32_t axes);
/* Adds 1, or the weight, to the totals for each of `bins` that is not negative. */
bool array_tally(const cv_array *totals, const cv_array *bins, const cv_array *weights);
/* The vector of x's elements, in row-major order, where the bool `mask` is set. The mask broadcasts
 * to x. It waits for the device. */
cv_array *array_compact(const cv_array *x, const cv_array *mask);

/* Fills a new array on a GPU, which is not empty, with a user's function of values that broadcast
 * to it. `source` is the text of a user_function. */
bool array_fill_by_user(const cv_array *target, const char *source, const cv_array *const *values,
                        int count);

/* ---- Writes. Pending temporaries that feed `value` are spent, if they read the destination. ----
 */

/* Broadcasts and casts, from any device. Fails if the destination repeats an element. `moved` is a
 * caller's handle that will be released on success, or NULL. */
bool array_assign(const cv_array *destination, const cv_array *value, const cv_array *moved);
/* Several at once, as if every value were read first. They are on one device, and do not overlap.
 */
bool array_assign_all(const cv_array *const *destinations, const cv_array *const *values,
                      int count);
/* By a kernel, on a CUDA stream or NULL, of a value of the destination's type, with no look at
 * readers or overlap. The destination is stored and not empty, and no other call knows of either.
 */
bool array_assign_unchecked(const cv_array *destination, const cv_array *value, void *stream);
/* array_span(destination)[offsets] = value, or += with `accumulate`. `value` broadcasts to the
 * offsets, and negative offsets are skipped. Only bool and types that fill their class accumulate.
 */
bool array_scatter(const cv_array *destination, const cv_array *offsets, const cv_array *value,
                   bool accumulate);
/* Its checks alone. Gives the value in the destination's type and on its device. */
const cv_array *array_scatter_source(const cv_array *destination, const cv_array *offsets,
                                     const cv_array *value);
/* Before anything else writes x's elements: stores x, and gives its readers the old contents. */
bool array_make_writable(const cv_array *x);
/* The same for several, along with arrays_evaluate() of others. All have storage. */
bool arrays_open(const cv_array *const *written, int written_count, const cv_array *const *read,
                 int read_count);
/* Before a caller's handle changes its layout: gives nodes that hold it a copy. */
bool array_unshare(cv_array *x);
/* Whether two arrays with storage may have a byte in common, and whether x repeats an element. */
bool arrays_overlap(const cv_array *a, const cv_array *b);
bool array_repeats(const cv_array *x);

/* ---- Ending a call ---- */

/* Hands `count` arrays to the caller and ends the call, or on any failure touches no result. An
 * array that is not a fresh temporary is returned as a new view; clone first for a new value. This
 * is where fusion's off switch and borrowed inputs make a pending result run. Among several, a
 * NULL result is not wanted, and its array may be NULL too. */
cv_status call_return_all(cv_array **const *results, const cv_array *const *arrays, int64_t count);
cv_status call_return(cv_array **result, const cv_array *array);
/* The same for a list, but the call goes on. */
bool results_hand_over(cv_array **results, const cv_array *const *arrays, int64_t count);

bool fusion_enabled(void);
void fusion_enable(bool enabled);

#endif
