/* The operations of the probe's second file. */
#ifndef CUDAVEC_TESTS_PLUGINS_PROBE_H
#define CUDAVEC_TESTS_PLUGINS_PROBE_H

#include <cudavec.h>

cv_status probe_scale(cv_array **outputs, const cv_array *const *operands, int64_t count);
cv_status probe_flat_add(cv_array **outputs, const cv_array *const *operands, int64_t count);

#endif
