/* Running a program. */
#include "graph/readers.h"
#include "trace/program.h"

#include <string.h>

/* ---- Signatures ---- */

static bool layouts_match(const cv_array *x, const cv_array *like) {
    return x->storage && x->dtype == like->dtype && x->device == like->device &&
           x->channels_last == like->channels_last && array_same_shape(x, like) &&
           extents_equal(x->strides, like->strides, x->ndim) &&
           memcmp(x->names, like->names, sizeof x->names) == 0;
}

static int64_t shift_of(const cv_array *x, const program_argument *place) {
    return (x->offset - place->stand_in->offset) * dtype_size(x->dtype);
}

/* Each storage is visited once, and then has its shadow as its slot. */
static bool storage_claim(storage *store, int place, uint64_t serial) {
    if (store->visit == serial)
        return store->slot == place;
    store->visit = serial;
    store->slot = place;
    return true;
}

bool program_accepts(const cv_program *self, const cv_array *const *arguments, int64_t count) {
    const shadow *shadows = self->record.shadows;
    int64_t *shifts = call_scratch(self->record.shadow_count, sizeof *shifts);
    if (!shifts || !self->ready || count != self->argument_count ||
        self->fuses != fusion_enabled() || self->tf32_enabled != tf32_enabled ||
        self->default_dtype != default_dtype ||
        self->default_device != device_get(CV_DEVICE_DEFAULT))
        return false;
    const uint64_t serial = serial_next();
    for (int i = 0; i < self->record.shadow_count; i++)
        if (shadows[i].closed_over)
            storage_claim(shadows[i].real->storage, i, serial);
    for (int i = 0; i < count; i++) {
        const program_argument *place = &self->arguments[i];
        const shadow *own = &shadows[place->shadow];
        const cv_array *x = arguments[i];
        if (!layouts_match(x, place->stand_in) ||
            (x->storage->visit != serial) != (place->leads && !own->closed_over) ||
            !storage_claim(x->storage, place->shadow, serial))
            return false;
        if (place->leads)
            shifts[place->shadow] = own->placed ? 0 : shift_of(x, place);
        if (shift_of(x, place) != shifts[place->shadow] ||
            (own->placed && x->storage->bytes != own->stand_in->bytes))
            return false;
    }
    return true;
}

/* ---- Memory ---- */

typedef struct run {
    const cv_program *program;
    const cv_array **arrays; /* over each region's storage */
    int64_t *shifts;
    char **origins; /* of the regions, with their shifts */
    void *memory;   /* for one command */
    draws counters;
    const stretch *now;
} run;

static bool regions_allocate(const run *self, const cv_array *const *arguments) {
    const cv_program *program = self->program;
    /* Temporaries first, which then mostly get the block that they had in the last run. */
    for (int i = program->region_count - 1; i >= 0 && !call_failed(); i--) {
        const region *each = &program->regions[i];
        self->arrays[i] = i < program->record.shadow_count
                              ? program->record.shadows[i].real
                              : array_new(&each->bytes, 1, CV_UINT8, CV_ROW_MAJOR, each->where);
        self->shifts[i] = 0;
    }
    for (int i = 0; i < program->argument_count && !call_failed(); i++) {
        const program_argument *place = &program->arguments[i];
        if (place->leads) {
            self->arrays[place->shadow] = array_over_storage(arguments[i]);
            self->shifts[place->shadow] = shift_of(arguments[i], place);
        }
    }
    return !call_failed();
}

/* Memory that is not ours can overlap without sharing a storage. */
static bool written_check(const run *self, int place) {
    const cv_array *x = self->arrays[place];
    if (x->storage->read_only)
        return fail(CV_INVALID_ARGUMENT, "the destination is read-only");
    for (int i = 0; i < self->program->record.shadow_count; i++) {
        const cv_array *other = self->arrays[i];
        if (i != place && (x->storage->foreign || other->storage->foreign) &&
            arrays_overlap(x, other))
            return fail(
                CV_UNSUPPORTED,
                "the function writes to an array that overlaps another, and is no view of it");
    }
    return true;
}

static bool regions_open(const run *self) {
    const recorder *record = &self->program->record;
    const cv_array **lists = call_scratch(2 * (int64_t)record->shadow_count, sizeof(cv_array *));
    int counts[2] = {0, 0};
    for (int i = 0; lists && i < record->shadow_count; i++) {
        const bool written = record->shadows[i].written;
        if (self->program->regions[i].used && (!written || written_check(self, i)))
            lists[written * record->shadow_count + counts[written]++] = self->arrays[i];
    }
    if (call_failed() ||
        !arrays_open(lists + record->shadow_count, counts[true], lists, counts[false]))
        return false;
    for (int i = 0; i < self->program->region_count; i++)
        self->origins[i] = self->arrays[i]->storage->data
                               ? (char *)self->arrays[i]->storage->data + self->shifts[i]
                               : NULL;
    return true;
}

static void *address_find(void *context, const void *recorded) {
    const run *self = context;
    const placement own = self->program->placements[recorded_block_of(recorded)];
    return self->origins[own.region] + (own.offset + recorded_offset_of(recorded));
}

/* ---- Commands ---- */

static const recorded_command *first_of(const cv_program *program, const stretch *own) {
    return &program->record.commands.commands[own->first];
}

static bool checks_read(const cv_program *program, const stretch *wait, const void *source) {
    int64_t status[2];
    device *host = device_get(CV_DEVICE_CPU), *where = first_of(program, wait)->where;
    if (!host || !(wait->has_mark ? device_read_after_mark(where, status, source, sizeof status)
                                  : device_copy(host, status, where, source, sizeof status)))
        return false;
    if (status[0] == 0)
        return true;
    const check_report *report = &program->record.checks[status[0] - 1];
    const char *name = call_rename(report->call);
    report->function(report, status[1]);
    call_rename(name);
    return false;
}

static device *device_of(const run *self, const void *recorded) {
    return self->program->record.commands.blocks[recorded_block_of(recorded)].where;
}

/* A copy, since a back end may rearrange what it is given. */
static command *command_at(void *context, int place) {
    run *self = context;
    const recorded_command *all = self->program->record.commands.commands;
    command *copy = command_copy_into(self->memory, all[self->now->first + place].order);
    command_map_addresses(copy, address_find, self);
    if (self->counters.end != self->counters.first)
        draws_fill_in(copy, self->counters);
    return copy;
}

static bool lone_run(run *self) {
    const recorded_command *each = first_of(self->program, self->now);
    const command *order = each->order;
    if (!order)
        return checks_read(self->program, self->now, address_find(self, each->status));
    if (order->kind == COMMAND_COPY)
        return device_copy(device_of(self, order->move.to), address_find(self, order->move.to),
                           device_of(self, order->move.from), address_find(self, order->move.from),
                           order->move.bytes);
    return device_submit(each->where, command_at(self, 0));
}

/* With no `changed`, it keeps nothing. */
static bool stretch_run(run *self, stretch *own, const bool *changed) {
    self->now = own;
    if (!own->gpu)
        return lone_run(self);
    sequence work = {own->count, command_at, self};
    if (own->region >= 0) {
        work.scratch_bytes = own->scratch_bytes;
        work.scratch = self->origins[own->region] +
                       (self->program->regions[own->region].bytes - own->scratch_bytes);
    }
    if (changed) {
        work.kept = &own->kept;
        work.changed = changed + own->first;
    }
    return device_replay(own->gpu, &work, own->each_run) &&
           (!own->has_mark || device_mark(own->gpu));
}

static void changes_find(bool *changed, const run *self) {
    const cv_program *program = self->program;
    char **before = program->last_run->origins;
    memset(changed, 0, (size_t)program->record.commands.command_count);
    for (int i = 0; i < program->reliance_count; i++) {
        const reliance each = program->reliances[i];
        changed[each.command] |=
            each.region < 0 || before[each.region] != self->origins[each.region];
    }
    memcpy((void *)before, (void *)self->origins, (size_t)program->region_count * sizeof *before);
}

/* The wait at the program's end, or NULL. */
static const stretch *last_wait(const cv_program *program) {
    const int count = program->stretch_count;
    const stretch *last = count > 0 ? &program->stretches[count - 1] : NULL;
    return last && !first_of(program, last)->order ? last : NULL;
}

static bool stretches_run(run *self, bool *changed) {
    const cv_program *program = self->program;
    const bool leaves_trail = !program->last_run->taken;
    if (leaves_trail) {
        program->last_run->taken = true;
        changes_find(changed, self);
    }
    const int count = program->stretch_count - (last_wait(program) != NULL);
    int done = 0;
    while (done < count &&
           stretch_run(self, &program->stretches[done], leaves_trail ? changed : NULL))
        done++;
    /* Those that have not run have missed the changes. */
    for (int i = done; leaves_trail && i < count; i++) {
        device_forget(program->stretches[i].gpu, program->stretches[i].kept);
        program->stretches[i].kept = NULL;
    }
    program->last_run->taken &= !leaves_trail;
    program->last_run->launches = counter_read(CV_COUNTER_LAUNCHES);
    return done == count;
}

/* The rest of its own last run does not count, so that a loop of runs keeps the device busy. */
bool program_wait(bool *done, const cv_program *self, double seconds) {
    if (!self->ready || self->last_run->launches == counter_read(CV_COUNTER_LAUNCHES))
        return true;
    for (int i = 0; *done && i + 1 < self->stretch_count; i++) {
        const recorded_command *first = first_of(self, &self->stretches[i]);
        if (!first->order && !device_wait(first->where, seconds, done))
            return false;
    }
    return true;
}

bool program_start(cv_run *rest, const cv_array **results, const cv_program *program,
                   const cv_array *const *arguments) {
    const recording *recorded = &program->record.commands;
    const int regions = program->region_count;
    run self = {program, call_scratch(regions, sizeof(cv_array *)),
                call_scratch(regions, sizeof(int64_t)), call_scratch(regions, sizeof(char *)),
                call_scratch((int64_t)program->command_bytes, 1)};
    bool *changed = call_scratch(recorded->command_count, sizeof *changed);
    if (call_failed() || !regions_allocate(&self, arguments))
        return false;
    for (int i = 0; i < program->output_count; i++)
        results[i] = array_transplant(program->outputs[i],
                                      self.arrays[program->record.shadow_count + i]->storage);
    if (call_failed() || !regions_open(&self))
        return false;
    self.counters = draws_take(recorded->drawn);
    if (!stretches_run(&self, changed)) {
        draws_give_back(self.counters);
        return false;
    }
    *rest = (cv_run){program, .counters = self.counters};
    const stretch *wait = last_wait(program);
    if (wait) {
        const void *status = first_of(program, wait)->status;
        rest->memory =
            (cv_array *)self.arrays[program->placements[recorded_block_of(status)].region];
        rest->status = address_find(&self, status);
    }
    return true;
}

bool run_wait(bool *done, const cv_run *rest, double seconds) {
    const stretch *wait = last_wait(rest->program);
    return (wait->has_mark ? device_wait_for_mark : device_wait)(rest->memory->device, seconds,
                                                                 done);
}

bool run_finish(cv_run *rest) {
    if (!rest->status || checks_read(rest->program, last_wait(rest->program), rest->status))
        return true;
    draws_give_back(rest->counters);
    rest->counters.end = rest->counters.first;
    return false;
}
