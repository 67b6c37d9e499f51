/* A seed from the system. */
#include "graph/array.h"
#include "platform/platform.h"

#include <errno.h>
#include <string.h>

cv_status cv_seed(uint64_t *seed) {
    uint64_t drawn = 0;
    const int cause = machine_entropy(&drawn) ? 0 : errno;
    call_begin(__func__);
    if (require(seed, "seed") && recording_allows("seeding") && cause)
        fail_system(cause, "the system gave no random bytes: %s", strerror(cause));
    const cv_status status = call_end();
    if (status == CV_OK) {
        *seed = drawn >> 1; /* so that Lua's integers hold it */
        cv_manual_seed(*seed);
    }
    return status;
}
