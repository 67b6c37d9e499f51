/* Gradients. A tape follows the calls of its thread from some arrays on, and then gives the
 * gradient of results with respect to them. Tapes nest, and an outer one follows the making of an
 * inner one's gradients. Ties, corners and complex values are treated as in PyTorch. */
#ifndef CUDAVEC_GRADIENT_H
#define CUDAVEC_GRADIENT_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The values of x, through which no gradient flows. */
cv_status cv_detach(cv_array **result, const cv_array *x);
/* Whether this thread has a tape open, or records a function. Then a compiled function is to be
 * called as it stands. */
bool cv_is_tracing(void);

/* ---- Tapes. @raw ---- */

typedef struct cv_tape cv_tape;

/* Opens a tape on this thread. `results` gets a stand-in for each of the float or complex `arrays`:
 * the tape follows those, and not the arrays themselves. Neither may be written while it is open.
 */
cv_status cv_tape_begin(cv_tape **tape, cv_array **results, const cv_array *const *arrays,
                        int64_t count);
/* Closes it, and any that were opened after it. `outputs` are what is to be differentiated. */
cv_status cv_tape_end(cv_tape *tape, const cv_array *const *outputs, int64_t count);
/* For each stand-in of a closed tape, the gradient of the sum of outputs[i] * weights[i]. A weight
 * has its output's shape, or is a scalar. With `last` the tape gives up its saved values as it
 * goes, and cannot be asked again. One thread at a time may use a tape. */
cv_status cv_tape_gradients(cv_array **results, int64_t result_count, cv_tape *tape,
                            const cv_array *const *weights, int64_t count, bool last);
/* It accepts NULL. A tape that is still open must be freed on its own thread. */
void cv_tape_free(cv_tape *tape);

/* ---- A rule of your own. @raw ---- */

/* Sets each of `results` to the gradient for that input, as a handle that it gives away, from the
 * `gradients` of the outputs. One that it leaves NULL is an error if a tape needs it. It runs
 * between calls, on the thread of cv_tape_gradients(). */
typedef cv_status (*cv_gradient_function)(void *context, cv_array **results,
                                          const cv_array *const *inputs, int64_t input_count,
                                          const cv_array *const *outputs,
                                          const cv_array *const *gradients, int64_t output_count);

/* `results` gets the values of `outputs`, with `function` as their rule. Compute those from
 * cv_detach() of the inputs. `context` must last as long as the tapes that are open now. */
cv_status cv_custom_gradient(cv_array **results, const cv_array *const *outputs, int64_t count,
                             const cv_array *const *inputs, int64_t input_count,
                             cv_gradient_function function, void *context);

#ifdef __cplusplus
}
#endif

#endif
