/* Running a program. */
#include "graph/readers.h"
#include "trace/program.h"

#include <stdlib.h>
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

/* What one call does of a run. */
typedef struct leg {
    const cv_program *program;
    const cv_run *run;
    char **origins; /* of the regions, with their shifts */
    void *memory;   /* for one command */
    const stretch *now;
} leg;

static bool regions_allocate(const cv_run *self, const cv_array *const *arguments) {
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
static bool written_check(const cv_run *self, int place) {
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

static bool regions_open(const cv_run *self) {
    const recorder *record = &self->program->record;
    const cv_array **lists = call_scratch(2 * (int64_t)record->shadow_count, sizeof(cv_array *));
    int counts[2] = {0, 0};
    for (int i = 0; lists && i < record->shadow_count; i++) {
        const bool written = record->shadows[i].written;
        if (self->program->regions[i].used && (!written || written_check(self, i)))
            lists[written * record->shadow_count + counts[written]++] = self->arrays[i];
    }
    return !call_failed() &&
           arrays_open(lists + record->shadow_count, counts[true], lists, counts[false]);
}

/* While a run pauses, other calls may read its arrays, or move their values. */
static bool leg_begin(leg *self, const cv_run *run, bool opens) {
    const cv_program *program = run->program;
    *self = (leg){program, run, call_scratch(program->region_count, sizeof(char *)),
                  call_scratch((int64_t)program->command_bytes, 1)};
    if (call_failed() || (opens && !regions_open(run)))
        return false;
    for (int i = 0; i < program->region_count; i++) {
        char *data = run->arrays[i]->storage->data;
        self->origins[i] = data ? data + run->shifts[i] : NULL;
    }
    return true;
}

static void *address_find(void *context, const void *recorded) {
    const leg *self = context;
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

static device *device_of(const cv_program *program, const void *recorded) {
    return program->record.commands.blocks[recorded_block_of(recorded)].where;
}

/* A copy, since a back end may rearrange what it is given. */
static command *command_at(void *context, int place) {
    leg *self = context;
    const recorded_command *all = self->program->record.commands.commands;
    command *copy = command_copy_into(self->memory, all[self->now->first + place].order);
    command_map_addresses(copy, address_find, self);
    if (self->run->counters.end != self->run->counters.first)
        draws_fill_in(copy, self->run->counters);
    return copy;
}

static bool lone_run(leg *self) {
    const recorded_command *each = first_of(self->program, self->now);
    const command *order = each->order;
    if (!order)
        return checks_read(self->program, self->now, address_find(self, each->status));
    if (order->kind == COMMAND_COPY)
        return device_copy(device_of(self->program, order->move.to),
                           address_find(self, order->move.to),
                           device_of(self->program, order->move.from),
                           address_find(self, order->move.from), order->move.bytes);
    return device_submit(each->where, command_at(self, 0));
}

/* With no `changed`, it keeps nothing. */
static bool stretch_run(leg *self, stretch *own, const bool *changed) {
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

static void changes_find(const leg *self) {
    const cv_program *program = self->program;
    trail *last = program->last_run;
    for (int i = 0; i < program->reliance_count; i++) {
        const reliance each = program->reliances[i];
        last->changed[each.command] |=
            each.region < 0 || last->origins[each.region] != self->origins[each.region];
    }
    memcpy((void *)last->origins, (void *)self->origins,
           (size_t)program->region_count * sizeof(char *));
}

/* ---- Runs ---- */

static bool stretch_waits(const cv_program *program, int place) {
    return command_waits(first_of(program, &program->stretches[place]));
}

/* The first stretch from `place` on that waits, or the end. */
static int pause_after(const cv_program *program, int place) {
    while (place < program->stretch_count && !stretch_waits(program, place))
        place++;
    return place;
}

/* Up to the stretch `end`. A lone wait for checks needs nothing but their status. */
static bool run_advance(cv_run *run, int end, bool is_resumed) {
    const cv_program *program = run->program;
    trail *last = program->last_run;
    const bool only_checks = is_resumed && end == run->next + 1 &&
                             !first_of(program, &program->stretches[run->next])->order;
    leg self;
    run->failed = !leg_begin(&self, run, !only_checks);
    const bool leaves_trail = !run->failed && !only_checks && !last->taken;
    if (leaves_trail) {
        last->taken = true;
        changes_find(&self);
    }
    for (; !run->failed && run->next < end; run->next++) {
        stretch *own = &program->stretches[run->next];
        run->failed = !stretch_run(&self, own, leaves_trail ? last->changed : NULL);
        if (leaves_trail && !run->failed)
            memset(last->changed + own->first, 0, (size_t)own->count);
    }
    last->taken &= !leaves_trail;
    last->launches = counter_read(CV_COUNTER_LAUNCHES);
    if (run->failed)
        draws_give_back(run->counters);
    return !run->failed;
}

/* The rest of its own last run does not count, so that a loop of runs keeps the device busy. */
bool program_wait(bool *done, const cv_program *self, double seconds) {
    if (!self->ready || self->last_run->launches == counter_read(CV_COUNTER_LAUNCHES))
        return true;
    for (int i = 0; *done && i + 1 < self->stretch_count; i++) {
        const recorded_command *first = first_of(self, &self->stretches[i]);
        if (command_waits(first) && !device_wait(first->where, seconds, done))
            return false;
    }
    return true;
}

/* Room for a run that outlasts its call, taken before any work. */
static cv_run *run_keep(const cv_run *given) {
    const size_t count = (size_t)given->array_count;
    cv_run *self = host_allocate(sizeof *self + count * (sizeof(int64_t) + sizeof(cv_array *)));
    if (!self)
        return NULL;
    *self = *given;
    self->shifts = memcpy(self + 1, given->shifts, count * sizeof(int64_t));
    self->arrays = (const cv_array **)(self->shifts + count);
    for (size_t i = 0; i < count; i++)
        self->arrays[i] = array_retain(given->arrays[i]);
    return self;
}

void run_free(cv_run *rest) {
    for (int i = 0; rest && i < rest->array_count; i++)
        array_release((cv_array *)rest->arrays[i]);
    free(rest);
}

bool program_run(cv_run **rest, const cv_array **results, const cv_program *program,
                 const cv_array *const *arguments) {
    const int regions = program->region_count;
    cv_run whole = {program, call_scratch(regions, sizeof(cv_array *)),
                    call_scratch(regions, sizeof(int64_t)), .array_count = regions};
    if (call_failed() || !regions_allocate(&whole, arguments))
        return false;
    for (int i = 0; i < program->output_count; i++)
        results[i] = array_transplant(program->outputs[i],
                                      whole.arrays[program->record.shadow_count + i]->storage);
    const int end = rest ? pause_after(program, 0) : program->stretch_count;
    cv_run *run = end < program->stretch_count ? (*rest = run_keep(&whole)) : &whole;
    if (!run || call_failed())
        return false;
    run->counters = draws_take(program->record.commands.drawn);
    return run_advance(run, end, false);
}

/* A copy between GPUs waits for both. */
static bool stretch_await(bool *idle, const cv_program *program, const stretch *own,
                          double seconds) {
    const recorded_command *each = first_of(program, own);
    device *other = each->order ? device_of(program, each->order->move.to) : each->where;
    return (own->has_mark ? device_wait_for_mark : device_wait)(each->where, seconds, idle) &&
           (!*idle || other == each->where || device_wait(other, seconds, idle));
}

bool run_resume(bool *done, cv_run *rest, double seconds) {
    const cv_program *program = rest->program;
    bool idle = false;
    if (rest->failed)
        return fail(CV_INVALID_ARGUMENT, "the run has failed already");
    if (rest->next < program->stretch_count &&
        (!stretch_await(&idle, program, &program->stretches[rest->next], seconds) ||
         (idle && !run_advance(rest, pause_after(program, rest->next + 1), true))))
        return false;
    *done = rest->next == program->stretch_count;
    return true;
}
