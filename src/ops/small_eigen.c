#include "ops/linalg.h"

bool small_eigen_run(device *where, const small_eigen *work) {
    if (work->count == 0)
        return true;
    counter_add(CV_COUNTER_LAUNCHES, 1);
    return where->backend->small_eigen(where, work);
}
