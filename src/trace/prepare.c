/* What a program's runs on a GPU need beforehand: its kernels, room for their scratch, and which
 * commands change when memory moves. */
#include "core/draws.h"
#include "trace/program.h"

#include <string.h>

enum { ALIGNMENT = 256 };

/* The GPU that takes it in a sequence, or NULL. */
static device *gpu_of(const recorded_command *each) {
    return !command_waits(each) && device_is_gpu(each->where) ? each->where : NULL;
}

/* A program's scalars are fixed, so a task need not repeat what it does with equal ones. */
static void terms_share(const recording *recorded) {
    for (int i = 0; i < recorded->command_count; i++) {
        const command *order = recorded->commands[i].order;
        task *const *tasks = NULL;
        if (!order || (order->kind != COMMAND_MAP && order->kind != COMMAND_REDUCE))
            continue;
        for (int t = command_tasks(&tasks, order) - 1; t >= 0; t--)
            task_share_terms(tasks[t]);
    }
}

typedef struct writer_search {
    int block;
    bool found;
} writer_search;

static void write_note(void *context, memory_span touched) {
    writer_search *self = context;
    self->found |= touched.written && recorded_block_of(touched.first) == self->block;
}

/* Sets `marked` for each wait that comes later than it must, and for the command that it awaits. */
static void marks_find(bool *marked, const recording *recorded) {
    const recorded_command *all = recorded->commands;
    for (int wait = 0; wait < recorded->command_count; wait++) {
        marked[wait] = false;
        if (all[wait].order)
            continue;
        writer_search search = {recorded_block_of(all[wait].status)};
        int writer = wait;
        while (!search.found && writer > 0 && gpu_of(&all[writer - 1]) == all[wait].where)
            command_visit_buffers(all[--writer].order, write_note, &search);
        if (search.found && writer < wait - 1)
            marked[writer] = marked[wait] = true;
    }
}

static void stretches_find(cv_program *self, const bool *marked) {
    const recording *recorded = &self->record.commands;
    stretch *last = NULL;
    for (int i = 0; i < recorded->command_count; i++) {
        device *gpu = gpu_of(&recorded->commands[i]);
        if (!last || !gpu || last->gpu != gpu || last->has_mark) {
            last = &self->stretches[self->stretch_count++];
            *last = (stretch){i, 0, gpu, -1};
        }
        last->has_mark = marked[i];
        last->count++;
        if (gpu)
            tallies_add(&last->each_run, recorded->commands[i].order);
    }
}

static bool stretch_prepare(cv_program *self, stretch *own, const command **orders, bool waits) {
    for (int i = 0; i < own->count; i++)
        orders[i] = self->record.commands.commands[own->first + i].order;
    return !own->gpu ||
           device_prepare(own->gpu, orders, own->count, waits ? &own->scratch_bytes : NULL);
}

/* A GPU's stretches share it. */
static void scratch_place(cv_program *self) {
    int64_t most[MAX_GPUS] = {0};
    for (stretch *each = self->stretches; each < self->stretches + self->stretch_count; each++) {
        if (each->scratch_bytes == 0)
            continue;
        each->region = temporaries_region(self, each->gpu);
        int64_t *bytes = &self->regions[each->region].bytes, *known = &most[each->gpu->id];
        *bytes = divide_up(*bytes, ALIGNMENT) * ALIGNMENT + max64(each->scratch_bytes - *known, 0);
        *known = max64(*known, each->scratch_bytes);
    }
}

typedef struct noting {
    cv_program *program;
    int command;
} noting;

static void reliance_add(const noting *self, int place) {
    cv_program *program = self->program;
    for (int i = program->reliance_count - 1;
         i >= 0 && program->reliances[i].command == self->command; i--)
        if (program->reliances[i].region == place)
            return;
    if (LIST_RESERVE(program->reliances, program->reliance_room, program->reliance_count + 1))
        program->reliances[program->reliance_count++] = (reliance){self->command, place};
}

static void *address_note(void *context, const void *address) {
    const noting *self = context;
    reliance_add(self, self->program->placements[recorded_block_of(address)].region);
    return (void *)address;
}

static void reliances_find(cv_program *self, const stretch *own) {
    for (noting at = {self, own->first}; own->gpu && at.command < own->first + own->count;
         at.command++) {
        command *order = self->record.commands.commands[at.command].order;
        command_map_addresses(order, address_note, &at);
        if (own->region >= 0)
            reliance_add(&at, own->region);
        if (draws_are_in(order))
            reliance_add(&at, -1);
    }
}

bool program_prepare(cv_program *self) {
    const int count = self->record.commands.command_count;
    const command **orders = call_scratch(count, sizeof(command *));
    bool *marked = call_scratch(count, sizeof *marked);
    if (call_failed() || !(self->stretches = host_allocate((size_t)count * sizeof(stretch))))
        return false;
    if (!device_kernels_are_packed())
        terms_share(&self->record.commands);
    marks_find(marked, &self->record.commands);
    stretches_find(self, marked);
    /* All start to compile before any is awaited. */
    for (int waits = self->stretch_count == 1; waits <= 1; waits++)
        for (int i = 0; i < self->stretch_count; i++)
            if (!stretch_prepare(self, &self->stretches[i], orders, waits))
                return false;
    scratch_place(self);
    for (int i = 0; i < self->stretch_count; i++)
        reliances_find(self, &self->stretches[i]);
    const size_t bytes =
        sizeof(trail) + (size_t)self->region_count * sizeof(char *) + (size_t)count;
    if (!call_failed() && (self->last_run = host_allocate(bytes))) {
        memset(self->last_run, 0, bytes);
        self->last_run->changed = (bool *)(self->last_run->origins + self->region_count);
    }
    return !call_failed();
}
