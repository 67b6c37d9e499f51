/* The exports for scopes. */
#include "ops/ops.h"

cv_status cv_scope_begin(int64_t *scope) {
    call_begin(__func__);
    if (require(scope, "scope"))
        scope_begin(scope);
    return call_end();
}

cv_status cv_scope_keep(int64_t scope, const cv_array *const *arrays, int64_t count) {
    call_begin(__func__);
    if (arrays_check(arrays, count, "arrays"))
        scope_keep(scope, arrays, count);
    return call_end();
}

cv_status cv_scope_end(int64_t scope) {
    call_begin(__func__);
    scope_end(scope);
    return call_end();
}
