/* From a recording to a program. A command stays if it leads to an output, a real array or a check,
 * so what the host's collector had yet to free makes no difference. Temporaries then share one
 * block on each device, by their lifetimes. */
#include "trace/program.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

typedef struct arrangement {
    cv_program *program;
    recording *recorded;
    int *last_use; /* of each block: the command, INT32_MAX if it outlasts the run, or -1 */
    int *living;   /* the temporaries that have a place now, by region and then by offset */
    int living_count, command;
    bool needed;
} arrangement;

static void region_add(arrangement *self, const storage *store, bool outlasts) {
    cv_program *program = self->program;
    if (store->data) {
        program->placements[recorded_block_of(store->data)].region = program->region_count;
        self->last_use[recorded_block_of(store->data)] = outlasts ? INT32_MAX : -1;
    }
    program->regions[program->region_count++] = (region){store->device, store->bytes, outlasts};
}

/* ---- What is needed ---- */

static void write_consider(void *context, memory_span touched) {
    arrangement *self = context;
    self->needed |= touched.written && self->last_use[recorded_block_of(touched.first)] >= 0;
}

static void *use_note(void *context, const void *address) {
    arrangement *self = context;
    int *last = &self->last_use[recorded_block_of(address)];
    *last = *last < 0 ? self->command : *last;
    return (void *)address;
}

static void addresses_visit(arrangement *self, address_map *visit) {
    const recorded_command *each = &self->recorded->commands[self->command];
    if (each->order)
        command_map_addresses(each->order, visit, self);
    else if (each->status)
        visit(self, each->status);
}

static void commands_prune(arrangement *self) {
    for (self->command = self->recorded->command_count - 1; self->command >= 0; self->command--) {
        recorded_command *each = &self->recorded->commands[self->command];
        /* A user's kernel may print, or write through a pointer that it has read. */
        self->needed = !each->order || each->order->kind == COMMAND_USER;
        if (!self->needed)
            command_visit_buffers(each->order, write_consider, self);
        if (self->needed) {
            addresses_visit(self, use_note);
        } else {
            free(each->order);
            each->order = NULL;
        }
    }
}

/* ---- Order ---- */

/* A GPU's own work is stopped by a failed check without any wait. So it goes ahead of the wait, and
 * of what other devices do after that, until something else passes between devices. */
static void waits_defer(recording *recorded) {
    recorded_command *all = recorded->commands;
    for (int i = 0, wait = -1; i < recorded->command_count; i++) {
        const recorded_command each = all[i];
        if (command_waits(&each)) {
            /* A later wait for the same GPU keeps its turn, behind the work of other devices. */
            const bool repeats = wait >= 0 && !each.order && each.where == all[wait].where;
            wait = repeats ? wait : !each.order && device_is_gpu(each.where) ? i : -1;
        } else if (wait >= 0 && each.where == all[wait].where) {
            memmove(all + wait + 1, all + wait, (size_t)(i - wait) * sizeof *all);
            all[wait++] = each;
        }
    }
}

/* ---- Places ---- */

int temporaries_region(cv_program *program, device *where) {
    int found = program->record.shadow_count + program->output_count;
    while (found < program->region_count && program->regions[found].where != where)
        found++;
    if (found == program->region_count)
        program->regions[program->region_count++] = (region){where};
    return found;
}

/* In the first gap that holds it. */
static void temporary_place(arrangement *self, int block) {
    const placement *placements = self->program->placements;
    const recorded_block *blocks = self->recorded->blocks;
    placement own = {temporaries_region(self->program, blocks[block].where)};
    int rank = 0;
    for (; rank < self->living_count && placements[self->living[rank]].region <= own.region;
         rank++) {
        const int other = self->living[rank];
        if (placements[other].region < own.region)
            continue;
        if (own.offset + blocks[block].bytes <= placements[other].offset)
            break;
        own.offset =
            divide_up(placements[other].offset + blocks[other].bytes, ALIGNMENT) * ALIGNMENT;
    }
    memmove(self->living + rank + 1, self->living + rank,
            (size_t)(self->living_count++ - rank) * sizeof(int));
    self->living[rank] = block;
    self->program->placements[block] = own;
    int64_t *bytes = &self->program->regions[own.region].bytes;
    *bytes = max64(*bytes, own.offset + blocks[block].bytes);
}

static void *block_place(void *context, const void *address) {
    arrangement *self = context;
    const placement *own = &self->program->placements[recorded_block_of(address)];
    if (own->region < 0)
        temporary_place(self, recorded_block_of(address));
    self->program->regions[own->region].used = true;
    return (void *)address;
}

static void blocks_place(arrangement *self) {
    recording *recorded = self->recorded;
    int kept = 0;
    for (self->command = 0; self->command < recorded->command_count; self->command++) {
        const recorded_command each = recorded->commands[self->command];
        addresses_visit(self, block_place);
        int alive = 0;
        for (int i = 0; i < self->living_count; i++)
            if (self->last_use[self->living[i]] > self->command)
                self->living[alive++] = self->living[i];
        self->living_count = alive;
        if (each.order && command_bytes(each.order) > self->program->command_bytes)
            self->program->command_bytes = command_bytes(each.order);
        if (each.order || each.status)
            recorded->commands[kept++] = each;
    }
    recorded->command_count = kept;
}

bool program_arrange(cv_program *program) {
    const recorder *record = &program->record;
    const int blocks = record->commands.block_count;
    const int regions = record->shadow_count + program->output_count + 1 + MAX_GPUS;
    arrangement self = {program, &program->record.commands, call_scratch(blocks, sizeof(int)),
                        call_scratch(blocks, sizeof(int))};
    program->regions = host_allocate((size_t)regions * sizeof(region));
    program->placements = host_allocate((size_t)blocks * sizeof(placement));
    if (call_failed())
        return false;
    for (int i = 0; i < blocks; i++) {
        program->placements[i] = (placement){-1};
        self.last_use[i] = -1;
    }
    for (int i = 0; i < record->shadow_count; i++)
        region_add(&self, record->shadows[i].stand_in, record->shadows[i].written);
    for (int i = 0; i < program->output_count; i++)
        region_add(&self, program->outputs[i]->storage, true);
    waits_defer(self.recorded);
    commands_prune(&self);
    blocks_place(&self);
    return true;
}
