/* Waits with a time limit, and large transfers. */
#include "stand_in.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static void a_wait_gives_up_and_is_then_for_the_same_work(void) {
    cv_array *x = NEW(cv_empty, DIMS(5), CV_FLOAT32, CV_ROW_MAJOR, HERE), *y = NEW(cv_neg, x);
    bool done = true;
    stand_in()->is_busy = true;
    CHECK_OK(cv_wait_for(&done, y, 0, false));
    CHECK(!done && cv_is_pending(y));
    CHECK_OK(cv_sync_for(&done, HERE, 0.001));
    CHECK(!done);
    /* Only other threads' work is left. */
    stand_in()->events_are_reached = true;
    CHECK_OK(cv_wait_for(&done, y, 0, true));
    CHECK(!done && !cv_is_pending(y));
    CHECK_OK(cv_wait_for(&done, y, 0, true));
    CHECK(done);
    stand_in()->is_busy = stand_in()->events_are_reached = false;
    CHECK_INT(cv_sync_for(&done, HERE, -1), CV_INVALID_ARGUMENT);
    CHECK_ERROR("seconds must be 0 or more");
}

static void round_trip(int64_t bytes) {
    uint64_t *sent = malloc((size_t)bytes + 8), state = (uint64_t)bytes;
    char *received = calloc((size_t)bytes + 1, 1);
    if (CHECK(sent && received)) {
        for (int64_t i = 0; i <= bytes / 8; i++)
            sent[i] = check_random(&state);
        cv_array *x = NEW(cv_from_host, sent, bytes, &bytes, 1, CV_UINT8, CV_ROW_MAJOR, HERE);
        CHECK_OK(cv_to_host(received, bytes, x, CV_ROW_MAJOR));
        CHECK(memcmp(sent, received, (size_t)bytes) == 0 && received[bytes] == 0);
    }
    free(sent);
    free(received);
}

static void large_transfers_go_through_pinned_memory(void) {
    round_trip((16 << 20) - 1);
    CHECK_INT(stand_in()->pinned_blocks, 0);
    round_trip(16 << 20);
    round_trip((24 << 20) + 3);
    CHECK_INT(stand_in()->pinned_blocks, 1);
    CHECK_OK(cv_trim_memory(HERE));
    CHECK_INT(stand_in()->pinned_blocks, 0);
}

static void they_work_when_no_memory_can_be_pinned(void) {
    stand_in()->failing = "cudaHostAlloc";
    stand_in()->failure = cudaErrorMemoryAllocation;
    round_trip(17 << 20);
    CHECK_INT(stand_in()->failure, cudaSuccess);
}

static void a_failure_of_earlier_work_leaves_the_destination(void) {
    enum { BYTES = 17 << 20 };
    const cv_array *x = NEW(cv_empty, DIMS(BYTES), CV_UINT8, CV_ROW_MAJOR, HERE);
    char *kept = malloc(BYTES);
    if (CHECK(kept)) {
        memset(kept, 1, BYTES);
        stand_in()->calls_to_failure = 0;
        stand_in()->failing = "cudaStreamSynchronize";
        stand_in()->failure = cudaErrorIllegalAddress;
        CHECK_INT(cv_to_host(kept, BYTES, x, CV_ROW_MAJOR), CV_DEVICE_ERROR);
        CHECK(!memchr(kept, 0, BYTES));
    }
    free(kept);
}

int main(void) {
    TEST(a_wait_gives_up_and_is_then_for_the_same_work);
    TEST(large_transfers_go_through_pinned_memory);
    TEST(they_work_when_no_memory_can_be_pinned);
    TEST(a_failure_of_earlier_work_leaves_the_destination);
    CHECK_INT(stand_in()->misuses, 0);
    return check_summary();
}
