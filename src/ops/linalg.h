/* The internal forms of linear algebra. Matrices are in the last two axes. */
#ifndef OPS_LINALG_H
#define OPS_LINALG_H

#include "ops/ops.h"

/* Queues thread-each 2 x 2 or 3 x 3 eigenproblems; see core/factorisation.h. The count may be 0. */
bool small_eigen_run(device *where, const small_eigen *work);

#endif
