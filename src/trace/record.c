/* Recording a function, from its stand-ins to its outputs. */
#include "graph/readers.h"
#include "trace/journal.h"
#include "trace/program.h"

#include <stdlib.h>

static bool argument_add(cv_program *self, const cv_array **stand_in, const cv_array *x) {
    if (!x->storage)
        return fail(CV_INVALID_ARGUMENT, "an argument is a host scalar; make it a 0-d array");
    const int known = self->record.shadow_count, place = shadow_for(&self->record, x);
    cv_array *own = place < 0 ? NULL : array_transplant(x, self->record.shadows[place].stand_in);
    if (!own)
        return false;
    own->variable = 0;
    self->arguments[self->argument_count++] =
        (program_argument){array_retain(own), place, place == known};
    return (*stand_in = array_view(own)) != NULL;
}

cv_program *program_begin(const cv_array **stand_ins, const cv_array *const *arguments, int count) {
    static uint64_t serials;
    if (journal_now() || recording_now()) {
        fail(CV_UNSUPPORTED, "this thread is tracing already; call the function as it stands");
        return NULL;
    }
    device *where = device_get(CV_DEVICE_DEFAULT);
    cv_program *self = where ? host_allocate(sizeof *self) : NULL;
    if (!self)
        return NULL;
    *self = (cv_program){.record.commands.serial = ++serials,
                         .default_device = where,
                         .default_dtype = default_dtype,
                         .fuses = fusion_enabled(),
                         .tf32_enabled = tf32_enabled,
                         .arguments = host_allocate((size_t)count * sizeof *self->arguments)};
    recording_switch(&self->record.commands);
    for (int i = 0; i < count && !call_failed(); i++)
        argument_add(self, &stand_ins[i], arguments[i]);
    if (!call_failed())
        return self;
    program_free(self);
    return NULL;
}

bool program_is_recorded_here(const cv_program *self) { return recorder_now() == &self->record; }

/* With storage that is its own, and that only the program has. */
static bool output_add(cv_program *self, const cv_array *x) {
    bool shared = !x->storage || !x->storage->recorded || x->storage->is_shadow;
    for (int i = 0; i < self->output_count; i++)
        shared |= self->outputs[i]->storage == x->storage;
    cv_array *own = shared ? array_clone(x, CV_ROW_MAJOR) : array_view(x);
    if (own)
        self->outputs[self->output_count++] = array_retain(own);
    return own != NULL;
}

bool program_end(cv_program *self, const cv_array *const *outputs, int count) {
    if (self->record.commands.refusal[0])
        fail(CV_UNSUPPORTED, "%s", self->record.commands.refusal);
    else if (journal_now())
        fail(CV_INVALID_ARGUMENT, "a tape is still open");
    if (!call_failed())
        self->outputs = (cv_array **)host_allocate(((size_t)count + 1) * sizeof(cv_array *));
    for (int i = 0; i < count && !call_failed(); i++)
        output_add(self, outputs[i]);
    if (!call_failed())
        self->outputs[count] = self->record.status;
    self->ready =
        !call_failed() &&
        arrays_evaluate((const cv_array *const *)self->outputs, count + !!self->record.status) &&
        checks_await(&self->record) && program_arrange(self);
    self->ended = true;
    array_release(self->record.status);
    self->record.status = NULL;
    recording_switch(NULL);
    self->ready = self->ready && program_prepare(self);
    for (shadow *each = self->record.shadows;
         each < self->record.shadows + self->record.shadow_count; each++) {
        if (!each->closed_over) {
            array_release(each->real);
            each->real = NULL;
        }
    }
    return self->ready;
}

void program_free(cv_program *self) {
    recorder *record = &self->record;
    if (program_is_recorded_here(self))
        recording_switch(NULL);
    for (int i = 0; i < record->shadow_count; i++) {
        array_release(record->shadows[i].real);
        storage_release(record->shadows[i].stand_in);
    }
    for (int i = 0; i < self->argument_count; i++)
        array_release(self->arguments[i].stand_in);
    for (int i = 0; i < self->output_count; i++)
        array_release(self->outputs[i]);
    for (int i = 0; i < self->stretch_count; i++)
        device_forget(self->stretches[i].gpu, self->stretches[i].kept);
    array_release(record->status);
    recording_clear(&record->commands);
    free(record->shadows);
    free(record->checks);
    free(self->arguments);
    free((void *)self->outputs);
    free(self->regions);
    free(self->placements);
    free(self->stretches);
    free(self->reliances);
    free(self->last_run);
    free(self);
}
