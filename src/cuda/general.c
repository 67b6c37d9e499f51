/* The general forms of kernels, by which a pack serves layouts and sizes that were never recorded.
 * A general form gives the same bits as the tuned one. */
#include "cuda/pack.h"

void fused_generalise(fused *plan) {
    const task *work = plan->work;
    plan->general = true;
    for (int i = 0; i < work->input_count; i++) {
        access *how = &plan->inputs[i];
        if (how->pattern != ACCESS_TILED)
            how->pattern = work->inputs[i].bend_count ? ACCESS_BENT : ACCESS_STRIDED;
        how->twin = (uint8_t)i;
    }
    for (int i = 0; i < work->output_count; i++)
        plan->outputs[i] = (access){ACCESS_STRIDED, (uint8_t)(work->input_count + i), false};
}

void request_generalise(general_request *general, const kernel_request *tuned) {
    general->request = *tuned;
    general->request.settings = general->settings;
    for (size_t i = 0; i < tuned->setting_count; i++) {
        general->settings[i] = tuned->settings[i];
        if (tuned->tuning >> i & 1)
            general->settings[i].number = 0;
    }
    if (tuned->fused) {
        general->plan = *tuned->fused;
        fused_generalise(&general->plan);
        general->request.fused = &general->plan;
    }
}

bool cuda_launch_in_any_form(device *gpu, task *work, void *stream, task_launcher *tuned,
                             task_launcher *general) {
    if (collection_forms() & FORM_GENERAL) {
        task *copy = task_copy(work);
        if (!copy || !general(cuda_imagined_gpu(), copy, stream))
            return false;
    }
    if (tuned(gpu, work, stream))
        return true;
    if (call_status() != CV_MISSING_LIBRARY)
        return false;
    call_recover();
    return general(gpu, work, stream);
}
