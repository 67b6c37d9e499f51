/* Running a program. */
#include "core/draws.h"
#include "graph/readers.h"
#include "trace/program.h"

#include <string.h>

/* ---- Signatures ---- */

static bool layouts_match(const cv_array *x, const cv_array *like) {
    return x->storage && x->dtype == like->dtype && x->device == like->device &&
           array_same_shape(x, like) && extents_equal(x->strides, like->strides, x->ndim) &&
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
        self->fuses != fusion_enabled() || self->default_dtype != default_dtype ||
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
    char **bases;
} run;

static bool regions_allocate(const run *self, const cv_array *const *arguments) {
    const cv_program *program = self->program;
    for (int i = 0; i < program->region_count && !call_failed(); i++) {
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
        self->bases[i] = self->arrays[i]->storage->data;
    return true;
}

static void *address_find(void *context, const void *recorded) {
    const run *self = context;
    const placement own = self->program->placements[recorded_block_of(recorded)];
    return self->bases[own.region] +
           (self->shifts[own.region] + own.offset + recorded_offset_of(recorded));
}

/* ---- Commands ---- */

static bool checks_read(run *self, const recorded_command *wait) {
    int64_t status[2];
    device *host = device_get(CV_DEVICE_CPU);
    if (!host ||
        !device_copy(host, status, wait->where, address_find(self, wait->status), sizeof status))
        return false;
    if (status[0] == 0)
        return true;
    const check_report *report = &self->program->record.checks[status[0] - 1];
    const char *name = call_rename(report->call);
    report->function(report, status[1]);
    call_rename(name);
    return false;
}

static device *device_of(const run *self, const void *recorded) {
    return self->program->record.commands.blocks[recorded_block_of(recorded)].where;
}

static bool command_run(run *self, const recorded_command *each, void *memory, draws counters) {
    const command *order = each->order;
    if (order->kind == COMMAND_COPY)
        return device_copy(device_of(self, order->move.to), address_find(self, order->move.to),
                           device_of(self, order->move.from), address_find(self, order->move.from),
                           order->move.bytes);
    /* A back end may rearrange what it is given. */
    command *copy = command_copy_into(memory, order);
    command_map_addresses(copy, address_find, self);
    if (counters.end != counters.first)
        draws_fill_in(copy, counters);
    return device_submit(each->where, copy);
}

bool program_run(const cv_array **results, const cv_program *program,
                 const cv_array *const *arguments) {
    const recording *recorded = &program->record.commands;
    const int regions = program->region_count;
    run self = {program, call_scratch(regions, sizeof(cv_array *)),
                call_scratch(regions, sizeof(int64_t)), call_scratch(regions, sizeof(char *))};
    void *memory = call_scratch((int64_t)program->command_bytes, 1);
    if (call_failed() || !regions_allocate(&self, arguments))
        return false;
    for (int i = 0; i < program->output_count; i++)
        results[i] = array_transplant(program->outputs[i],
                                      self.arrays[program->record.shadow_count + i]->storage);
    if (call_failed() || !regions_open(&self))
        return false;
    const draws counters = draws_take(recorded->drawn);
    for (int i = 0; i < recorded->command_count; i++) {
        const recorded_command *each = &recorded->commands[i];
        if (!(each->order ? command_run(&self, each, memory, counters)
                          : checks_read(&self, each))) {
            draws_give_back(counters);
            return false;
        }
    }
    return true;
}
