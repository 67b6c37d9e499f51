/* Writing into arrays that exist.
 *
 * A write claims its destinations, which keeps other calls from them until this one ends. Waiting
 * for another call gives up the claims, so a write that has waited starts again. */
#include "graph/readers.h"
#include "graph/shadow.h"
#include "graph/watch.h"

#include <string.h>

/* ---- Checks ---- */

static bool destination_check(const cv_array *destination) {
    if (!array_require(destination, "destination"))
        return false;
    if (!destination->storage)
        return fail(CV_INVALID_ARGUMENT, "the destination is a host scalar");
    if (destination->storage->read_only)
        return fail(CV_INVALID_ARGUMENT, "the destination is read-only");
    if (array_repeats(destination))
        return fail(CV_INVALID_ARGUMENT,
                    "the destination repeats elements, as a broadcast view does: its shape is %s "
                    "and its strides are %s",
                    shape_text(destination->shape, destination->ndim).text,
                    shape_text(destination->strides, destination->ndim).text);
    return true;
}

/* Checks shapes and names. A source may have more axes, if those at the front have extent 1. */
static const cv_array *source_fit(const cv_array *value, const cv_array *destination) {
    if (!require(value, "source"))
        return NULL;
    int extra = 0;
    while (value->ndim - extra > destination->ndim && value->shape[extra] == 1)
        extra++;
    if (extra > 0) {
        cv_array *view = array_view(value);
        if (!view)
            return NULL;
        view->ndim -= extra;
        for (int d = 0; d < value->ndim; d++) {
            view->shape[d] = d < view->ndim ? value->shape[d + extra] : 0;
            view->strides[d] = d < view->ndim ? value->strides[d + extra] : 0;
            view->names[d] = d < view->ndim ? value->names[d + extra] : 0;
        }
        value = view;
    }
    int64_t shape[CV_MAX_DIMS];
    axis_name names[CV_MAX_DIMS];
    int ndim = destination->ndim;
    memcpy(shape, destination->shape, (size_t)ndim * sizeof *shape);
    memcpy(names, destination->names, sizeof names);
    return array_broadcasts_to(value, shape, ndim) && shape_broadcast(shape, names, &ndim, value)
               ? value
               : NULL;
}

static const cv_array *source_convert(const cv_array *value, const cv_array *destination) {
    device *where = destination->device;
    return array_operand(!value || array_is_weak(value) ? value : array_moved(value, where),
                         destination->dtype, where);
}

/* ---- Claims ---- */

/* Only a call that has found it beneath a pending array can know of memory that is not exposed. */
static void destinations_claim(const cv_array *const *destinations, int count) {
    enum { PATIENCE = 4 };
    for (int i = 0, waits = 0; lock_has_paused_calls() && i < count; i++) {
        const storage *store = destinations[i]->storage;
        if (!usage_is_shared(&store->usage) && !usage_is_written_elsewhere(&store->usage))
            continue;
        if (store->exposed)
            usage_wait_to_write(++waits > PATIENCE);
        else
            lock_wait();
        i = -1;
    }
    for (int i = 0; i < count; i++) {
        destinations[i]->storage->bounded = 0;
        if (destinations[i]->storage->exposed)
            usage_mark_written(&destinations[i]->storage->usage);
    }
}

static bool claims_hold(const cv_array *const *destinations, int count) {
    for (int i = 0; i < count; i++)
        if (destinations[i]->storage->exposed &&
            !usage_is_written_here(&destinations[i]->storage->usage))
            return false;
    return true;
}

/* Whether the write may leave the old block to its readers, and take a new one. */
static bool can_replace(const cv_array *destination) {
    const storage *store = destination->storage;
    return !storage_is_borrowed(store) && !store->pinned && !store->is_shadow &&
           array_size(destination) * dtype_size(destination->dtype) == store->bytes;
}

/* Stores the destinations, but with `replaces` not those that can be replaced, and then their small
 * readers. False with no failure if the claims are lost. */
static bool destinations_settle(const cv_array *const *destinations, int count, uint64_t write,
                                bool replaces) {
    storage_list list = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < count && !call_failed(); i++) {
            const cv_array *x = destinations[i];
            if (round == 0 && array_is_pending(x) && !(replaces && can_replace(x)))
                storage_list_add(&list, x->storage);
            else if (round == 1 && !array_is_pending(x))
                readers_list_small(&list, x, write);
        }
        if (!list.items)
            continue;
        const bool stored = !call_failed() && storages_evaluate(list.items, list.count);
        storage_list_clear(&list);
        if (!stored || !claims_hold(destinations, count))
            return false;
    }
    return !call_failed();
}

/* The same, and then no reader that outlives the write reads them. */
static bool destinations_free(const cv_array *const *destinations, int count, uint64_t write) {
    if (!destinations_settle(destinations, count, write, false))
        return false;
    for (int i = 0; i < count; i++)
        if (array_size(destinations[i]) > 0 && !readers_detach(destinations[i], write))
            return false;
    return true;
}

bool arrays_open(const cv_array *const *written, int written_count, const cv_array *const *read,
                 int read_count) {
    const cv_array **shadowed =
        recording_now() ? call_scratch(written_count, sizeof(cv_array *)) : NULL;
    for (int i = 0; shadowed && i < written_count; i++)
        shadowed[i] = array_shadowed(written[i], true);
    written = shadowed ? shadowed : written;
    bool open = false;
    watcher_pause(1);
    while (!open && !call_failed()) {
        destinations_claim(written, written_count);
        open = destinations_free(written, written_count, serial_next()) &&
               arrays_evaluate(read, read_count) && claims_hold(written, written_count);
    }
    watcher_pause(-1);
    return open;
}

bool array_make_writable(const cv_array *x) { return x && arrays_open(&x, 1, NULL, 0); }

/* ---- Assignment ---- */

typedef struct writes {
    const cv_array **destinations, **values;
    const cv_array **targets; /* each destination, or its layout over a new block */
    int *places;              /* of the targets, in the snapshot */
    int count;
    const cv_array *moved;
    bool staged;
} writes;

static bool target_replace(const writes *all, int i) {
    const storage *store = all->destinations[i]->storage;
    const cv_array *block = array_new(&store->bytes, 1, CV_UINT8, CV_ROW_MAJOR, store->device);
    all->targets[i] = block ? array_transplant(all->destinations[i], block->storage) : NULL;
    return all->targets[i] != NULL;
}

static bool targets_choose(const writes *all, uint64_t write) {
    for (int i = 0; i < all->count; i++) {
        const cv_array *x = all->targets[i] = all->destinations[i];
        const bool replaces = can_replace(x) && (array_is_pending(x) || readers_need_all(x, write));
        if (!(replaces ? target_replace(all, i) : readers_detach(x, write)))
            return false;
    }
    return true;
}

/* Computes the values into memory of their own. */
static bool values_stage(const writes *all) {
    for (int i = 0; i < all->count; i++)
        if (all->values[i]->storage &&
            !(all->values[i] = array_clone(all->values[i], CV_ROW_MAJOR)))
            return false;
    return arrays_evaluate(all->values, all->count);
}

typedef enum outcome { OUTCOME_DONE, OUTCOME_RETARGETED, OUTCOME_AGAIN } outcome;

/* `places` now tells which targets are endangered. */
static outcome hazards_avoid(writes *all) {
    for (int i = 0; i < all->count; i++) {
        if (all->places[i] && !can_replace(all->destinations[i])) {
            all->staged = values_stage(all);
            return OUTCOME_AGAIN;
        }
    }
    for (int i = 0; i < all->count; i++)
        if (all->places[i] && !target_replace(all, i))
            return OUTCOME_AGAIN;
    return OUTCOME_RETARGETED;
}

static outcome targets_write(writes *all) {
    for (int i = 0; i < all->count; i++)
        if (all->targets[i] != all->destinations[i] &&
            !readers_prepare_exchange(all->destinations[i]->storage))
            return OUTCOME_AGAIN;
    evaluation *work = evaluation_begin(all->targets[0]->device);
    for (int i = 0; work && i < all->count; i++)
        all->places[i] = evaluation_write(work, all->targets[i], all->values[i]);
    const bool planned = work && evaluation_plan(work),
               hazards = planned && !all->staged && evaluation_has_hazards(work);
    for (int i = 0; hazards && i < all->count; i++)
        all->places[i] = work->entries[all->places[i]].endangered;
    const bool done = planned && !hazards && evaluation_run(work, NULL, NULL);
    if (evaluation_end(work) && !call_failed())
        usage_wait_to_read();
    if (hazards)
        return hazards_avoid(all);
    for (int i = 0; done && i < all->count; i++)
        if (all->targets[i] != all->destinations[i])
            readers_exchange(all->destinations[i]->storage, all->targets[i]->storage);
    return done ? OUTCOME_DONE : OUTCOME_AGAIN;
}

static bool writes_run(writes *all) {
    while (!call_failed()) {
        destinations_claim(all->destinations, all->count);
        const uint64_t write = serial_next();
        for (int i = 0; i < all->count; i++)
            readers_spend(all->values[i], all->moved, write);
        if (!destinations_settle(all->destinations, all->count, write, true) ||
            !targets_choose(all, write))
            continue;
        outcome result = OUTCOME_RETARGETED;
        while (result == OUTCOME_RETARGETED)
            result = targets_write(all);
        if (result == OUTCOME_DONE)
            return true;
    }
    return false;
}

static bool writes_start(writes *all) {
    if (watched_threads == 0)
        return writes_run(all);
    const watched_write *seen =
        watch_writes_begin(all->destinations, all->values, NULL, all->count, false);
    return watch_writes_end(seen, all->count, seen && writes_run(all));
}

static bool copies_across(const cv_array *destination, const cv_array *value) {
    return !watcher_now() && !recording_now() && value->storage &&
           value->device != destination->device && value->dtype == destination->dtype &&
           array_size(value) == array_size(destination) &&
           array_is_contiguous(value, CV_ROW_MAJOR) &&
           array_is_contiguous(destination, CV_ROW_MAJOR);
}

bool array_assign(const cv_array *destination, const cv_array *value, const cv_array *moved) {
    if (!destination_check(destination) || !(value = source_fit(value, destination)))
        return false;
    if (copies_across(destination, value))
        return array_stored(value) && arrays_open(&destination, 1, &value, 1) &&
               device_copy(destination->device, array_address(destination), value->device,
                           array_address(value), array_size(value) * dtype_size(value->dtype));
    const cv_array *target = NULL;
    int place = 0;
    return (value = source_convert(value, destination)) &&
           (array_size(destination) == 0 ||
            writes_start(&(writes){&destination, &value, &target, &place, 1, moved}));
}

static bool destinations_are_apart(const cv_array *const *destinations, int count) {
    for (int i = 1; i < count; i++) {
        if (destinations[i]->device != destinations[0]->device)
            return fail(CV_DEVICE_ERROR, "the destinations are on different devices, %s and %s",
                        destinations[0]->device->label, destinations[i]->device->label);
        for (int j = 0; j < i; j++)
            if (arrays_overlap(destinations[i], destinations[j]))
                return fail(CV_INVALID_ARGUMENT, "two destinations overlap");
    }
    return true;
}

bool array_assign_all(const cv_array *const *destinations, const cv_array *const *values,
                      int count) {
    const cv_array **lists = call_scratch(3 * (int64_t)count, sizeof(cv_array *));
    int *places = call_scratch(count, sizeof *places);
    if (!lists || !places)
        return false;
    writes all = {lists, lists + count, lists + 2 * (ptrdiff_t)count, places};
    for (int i = 0; i < count; i++)
        if (!destination_check(destinations[i]) ||
            !(all.values[i] = source_fit(values[i], destinations[i])))
            return false;
    if (!destinations_are_apart(destinations, count))
        return false;
    for (int i = 0; i < count; i++) {
        if (!(all.values[all.count] = source_convert(all.values[i], destinations[i])))
            return false;
        all.destinations[all.count] = destinations[i];
        all.count += array_size(destinations[i]) > 0;
    }
    return all.count == 0 || writes_start(&all);
}

bool array_assign_unchecked(const cv_array *destination, const cv_array *value, void *stream) {
    evaluation *work = array_folds_stored(value) ? evaluation_begin(destination->device) : NULL;
    if (work) {
        work->needs_kernel = true;
        work->stream = stream;
        evaluation_write(work, destination, value);
    }
    const bool done = evaluation_plan(work) && evaluation_run(work, NULL, NULL);
    evaluation_end(work);
    return done;
}

/* ---- Scatters ---- */

typedef struct scatter {
    const cv_array *destination, *span;
    write_mode mode;
    bool done, staged;
} scatter;

static bool scatter_finish(void *context, task *work, device *where) {
    scatter *self = context;
    operand *output = &work->outputs[0];
    if (!claims_hold(&self->destination, 1))
        return true;
    output->data = array_address(self->span);
    output->reach = self->span->shape[0];
    work->mode = self->mode;
    for (const operand *x = work->inputs; !self->staged && x < work->inputs + work->input_count;
         x++)
        if (x->data && operands_clash(work, x, x->data, output, output->data))
            return true;
    return self->done = task_run(work, where);
}

const cv_array *array_scatter_source(const cv_array *destination, const cv_array *offsets,
                                     const cv_array *value) {
    return destination_check(destination) && offsets
               ? source_convert(source_fit(value, offsets), destination)
               : NULL;
}

/* `values` holds the source and the offsets. */
static bool scatter_run(const cv_array *destination, const cv_array **values, bool accumulate) {
    scatter job = {destination, array_span(destination),
                   accumulate ? WRITE_SCATTER_ADD : WRITE_SCATTER};
    while (!job.done && values[0] && values[1] && !call_failed()) {
        destinations_claim(&destination, 1);
        const uint64_t write = serial_next();
        readers_spend(values[1], NULL, write);
        readers_spend(values[0], NULL, write);
        if (!destinations_free(&destination, 1, write) ||
            !sink_run(values[1], values, NULL, 2, scatter_finish, &job) || job.done ||
            !claims_hold(&destination, 1))
            continue;
        /* They read what it writes. */
        for (int i = 0; i < 2; i++)
            values[i] = array_clone(values[i], CV_ROW_MAJOR);
        job.staged = values[0] && values[1] && arrays_evaluate(values, 2);
    }
    return job.done && !call_failed();
}

bool array_scatter(const cv_array *destination, const cv_array *offsets, const cv_array *value,
                   bool accumulate) {
    if (!(value = array_scatter_source(destination, offsets, value)))
        return false;
    const cv_array *values[] = {value, array_operand(offsets, offsets->dtype, destination->device)};
    if (!values[1] || array_size(offsets) == 0 || array_size(destination) == 0)
        return !call_failed();
    if (watched_threads == 0)
        return scatter_run(destination, values, accumulate);
    const watched_write *seen =
        watch_writes_begin(&destination, &values[0], &values[1], 1, accumulate);
    return watch_writes_end(seen, 1, seen && scatter_run(destination, values, accumulate));
}
