/* One step of an optimiser, in place: all of it happens, or none. The lists have an entry for each
 * parameter, of its shape, and the state starts as zeros. `steps` is a 0-d count, which goes up by
 * 1, and `lr` a scalar or a 0-d array. Unless `max_grad_norm` is 0, the gradients are scaled down
 * to that 2-norm, taken over them all. The rest is as in torch.optim. */
#ifndef CUDAVEC_OPTIM_H
#define CUDAVEC_OPTIM_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With a momentum of 0 the velocities are left alone. */
cv_status cv_sgd_step(cv_array *const *parameters, cv_array *const *velocities,
                      const cv_array *const *gradients, int64_t count, cv_array *steps,
                      const cv_array *lr, double momentum, double weight_decay, bool nesterov,
                      double max_grad_norm);
/* `means` and `squares` are the running means of the gradients and of their squares. */
cv_status cv_adamw_step(cv_array *const *parameters, cv_array *const *means,
                        cv_array *const *squares, const cv_array *const *gradients, int64_t count,
                        cv_array *steps, const cv_array *lr, double beta1, double beta2, double eps,
                        double weight_decay, double max_grad_norm);

#ifdef __cplusplus
}
#endif

#endif
