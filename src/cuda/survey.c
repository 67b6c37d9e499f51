#include "cuda/survey.h"

typedef struct survey {
    device copy; /* which counts scratch in `in_use` */
    device *subject;
    bool only_starts, all_loaded;
} survey;

device *survey_subject(device *gpu) { return cuda_is_real(gpu) ? gpu : ((survey *)gpu)->subject; }

bool survey_only_starts(const device *gpu) {
    return !cuda_is_real(gpu) && ((const survey *)gpu)->only_starts;
}

bool survey_note(device *surveyed, bool is_loaded) {
    ((survey *)surveyed)->all_loaded &= is_loaded;
    return !call_failed();
}

/* Gives the most scratch that one command takes. */
static int64_t round_run(survey *self, const command *const *orders, int count) {
    int64_t most = 0;
    for (int i = 0; i < count && !call_failed(); i++) {
        self->copy.in_use = 0;
        cuda_plan_only(&self->copy, orders[i]);
        most = max64(most, self->copy.in_use);
    }
    return most;
}

bool cuda_prepare(device *gpu, const command *const *orders, int count, int64_t *scratch_bytes) {
    survey self = {*gpu, gpu, true, true};
    self.copy.backend = NULL;
    int64_t most = round_run(&self, orders, count);
    if (!scratch_bytes)
        return !call_failed();
    self.only_starts = false;
    if (!self.all_loaded)
        most = round_run(&self, orders, count);
    *scratch_bytes = most;
    return !call_failed();
}
