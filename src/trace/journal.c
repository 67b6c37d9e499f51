#include "trace/journal.h"

#include "graph/shadow.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLACE_BITS = 28 };

static journal *open_journals;
static _Thread_local journal *current;

journal *journal_now(void) { return watched_threads > 0 ? current : NULL; }

journal *journal_enter(const watcher *events) {
    static uint64_t serials;
    if (current && current->depth == MOST_OPEN_TAPES) {
        fail(CV_UNSUPPORTED, "gradients are nested past the limit of %d", MOST_OPEN_TAPES);
        return NULL;
    }
    if (!current) {
        if (!(current = host_allocate(sizeof *current)))
            return NULL;
        *current = (journal){open_journals, .serial = ++serials};
        open_journals = current;
        watcher_set(events);
    }
    current->depth++;
    current->references++;
    return current;
}

void journal_leave(journal *self, int depth) {
    self->depth = depth;
    if (depth > 0)
        return;
    journal **link = &open_journals;
    while (*link != self)
        link = &(*link)->next_open;
    *link = self->next_open;
    current = NULL;
    watcher_set(NULL);
}

void step_let_go(journal_step *step) {
    for (int i = 0; step->uses && i < step->input_count + step->output_count; i++) {
        array_release(step->uses[i].outline);
        array_release(step->uses[i].held);
    }
    free(step->uses);
    step->uses = NULL;
}

void journal_release(journal *self) {
    if (--self->references > 0)
        return;
    while (self->step_count > 0)
        step_let_go(&self->steps[--self->step_count]);
    while (self->variable_count > 0)
        array_release(self->variables[--self->variable_count].whole);
    free(self->steps);
    free(self->variables);
    free(self);
}

/* ---- Tags ---- */

static bool tag_is_open(uint64_t tag) {
    for (const journal *each = open_journals; tag && each; each = each->next_open)
        if (each->serial == tag >> PLACE_BITS)
            return true;
    return false;
}

static uint64_t tag_of(const cv_array *x) {
    if (!x->storage || tag_is_open(x->variable))
        return x->variable;
    const shadow *own = x->storage->recorded ? NULL : shadow_find(x->storage);
    return (own ? own->stand_in : x->storage)->variable;
}

int journal_find(const journal *self, const cv_array *x) {
    const uint64_t tag = x ? tag_of(x) : 0;
    return tag >> PLACE_BITS == self->serial ? (int)(tag & ((1 << PLACE_BITS) - 1)) : -1;
}

uint32_t journal_tapes_of(const journal *self, const cv_array *x) {
    const int place = journal_find(self, x);
    if (place < 0 && x && tag_is_open(tag_of(x)))
        fail(CV_UNSUPPORTED, "an operand is being differentiated on another thread");
    return place < 0 ? 0 : self->variables[place].tapes & all_axes(self->depth);
}

cv_array *outline_of(const cv_array *x) {
    cv_array *outline = array_view(x);
    if (!outline)
        return NULL;
    outline->variable = tag_of(x);
    if (outline->storage)
        storage_release(outline->storage);
    outline->storage = NULL;
    outline->form = FORM_CONSTANT;
    /* NaN, so that a rule which uses what it has not kept is seen to be wrong. */
    memset(&outline->value, 0xff, sizeof outline->value);
    names_clear(outline);
    return outline;
}

/* ---- Steps ---- */

static bool is_followable(const cv_array *x) {
    return x && dtype_is_inexact(x->dtype) && array_size(x) > 0;
}

/* A borrower writes without the graph's knowledge, so those values are copied at once. */
static cv_array *hold(const cv_array *x) {
    cv_array *copy = x->storage ? array_clone(array_nameless(x), CV_ROW_MAJOR) : array_nameless(x);
    return copy && array_is_pending(copy) && copy->storage->pending->reads_borrowed
               ? array_stored(copy)
               : copy;
}

static bool variable_add(journal *self, const cv_array *x, uint32_t tapes, bool by_handle) {
    if (self->variable_count == 1 << PLACE_BITS)
        return fail(CV_UNSUPPORTED, "the tape is past the limit of 2^28 arrays");
    cv_array *whole = outline_of(x);
    if (!whole || !LIST_RESERVE(self->variables, self->variable_room, self->variable_count + 1))
        return false;
    whole->variable = self->serial << PLACE_BITS | (uint64_t)self->variable_count;
    *(by_handle ? &((cv_array *)x)->variable : &x->storage->variable) = whole->variable;
    self->variables[self->variable_count++] = (variable){array_retain(whole), tapes};
    return true;
}

static bool use_fill(use *place, const cv_array *x, bool kept) {
    place->outline = array_retain(outline_of(x));
    place->held = x && kept ? array_retain(hold(x)) : NULL;
    return !call_failed();
}

bool journal_append(journal *self, const cv_array *const *outputs, int count, taping made,
                    uint32_t tapes, bool by_handle) {
    const size_t use_bytes = (size_t)(made.input_count + count) * sizeof(use);
    use *uses = LIST_RESERVE(self->steps, self->step_room, self->step_count + 1)
                    ? host_allocate(use_bytes + made.option_bytes)
                    : NULL;
    if (!uses)
        return false;
    journal_step step = {made.rule,
                         "",
                         made.input_count,
                         count,
                         memset(uses, 0, use_bytes),
                         (char *)uses + use_bytes};
    snprintf(step.name, sizeof step.name, "%s", call_name());
    if (made.options)
        memcpy(step.options, made.options, made.option_bytes);
    const temporaries_mark mark = temporaries_now();
    self->pauses++;
    for (int i = 0; i < made.input_count && !call_failed(); i++) {
        tapes |= journal_tapes_of(self, made.inputs[i]);
        use_fill(&uses[i], made.inputs[i], made.keeps >> min64(i, 15) & 1);
    }
    for (int i = 0; i < count && !call_failed(); i++)
        if (!is_followable(outputs[i]) || variable_add(self, outputs[i], tapes, by_handle))
            use_fill(&uses[made.input_count + i], outputs[i], made.keeps & KEEP_OUTPUTS);
    self->pauses--;
    temporaries_release(mark, NULL);
    /* What has a tag already must not pass for a constant. */
    step.rule = call_failed() ? NULL : step.rule;
    self->steps[self->step_count++] = step;
    return !call_failed();
}

static void copy_rule(const backward *step) { step->results[0] = step->gradients[0]; }

const cv_array *use_value(const journal *self, const use *which) {
    const cv_array *x = which->held, *outline = which->outline;
    if (!x)
        return outline;
    if (array_is_pending(x))
        x = x->storage->pending->operands[0].array;
    cv_array *value = array_nameless(x);
    if (!value || !value->storage)
        return value;
    value->variable = outline->variable;
    if (self != current || !journal_tapes_of(self, outline) ||
        (value->offset == outline->offset &&
         extents_equal(value->strides, outline->strides, value->ndim)))
        return value;
    /* A write has moved the values. */
    current->pauses++;
    return tape_resume(array_clone(value, CV_ROW_MAJOR),
                       (taping){copy_rule, KEEP_NOTHING, INPUTS(outline)});
}

/* ---- For operations ---- */

static journal *unpaused(void) {
    journal *self = journal_now();
    return self && self->pauses == 0 ? self : NULL;
}

bool tape_follows(const cv_array *x) { return unpaused() && journal_tapes_of(current, x); }

bool tape_pause(const cv_array *const *inputs, int count) {
    for (int i = 0; watched_threads > 0 && i < count; i++)
        if (tape_follows(inputs[i]))
            return ++current->pauses;
    return false;
}

void tape_unpause(void) { current->pauses--; }

static bool stands_alone(const cv_array *const *outputs, int place) {
    const cv_array *x = outputs[place];
    for (int i = 0; i < place; i++)
        if (outputs[i] && outputs[i]->storage == x->storage)
            return false;
    return array_fills_storage(x) && !x->storage->exposed && !tag_is_open(tag_of(x));
}

bool tape_resume_all(const cv_array **outputs, int count, taping step) {
    for (int i = 0; i < count && !call_failed(); i++)
        if (is_followable(outputs[i]) && !stands_alone(outputs, i))
            outputs[i] = array_clone(outputs[i], CV_ROW_MAJOR);
    current->pauses--;
    return !call_failed() && journal_append(current, outputs, count, step, 0, false);
}

cv_array *tape_resume(const cv_array *output, taping step) {
    return tape_resume_all(&output, 1, step) ? (cv_array *)output : NULL;
}

bool tape_allows(const cv_array *x, const char *deed) {
    return !(tape_follows(x) ||
             (unpaused() && x->storage && x->storage->watched == current->serial)) ||
           fail(CV_UNSUPPORTED,
                "%s an array that is being differentiated cannot be followed; detach it first",
                deed);
}

/* ---- What a tape cannot follow ---- */

int journal_pause(int change) { return current->pauses += change; }

void journal_note_read(const cv_array *x) { current->unseen |= journal_tapes_of(current, x); }

void journal_note_end(void) {
    current->pauses = 0;
    current->unseen = 0;
}

const cv_array *journal_note_return(const cv_array *x) {
    if (!current->unseen || !is_followable(x))
        return x;
    current->pauses++;
    x = array_clone(x, CV_ROW_MAJOR);
    current->pauses--;
    return x && journal_append(current, &x, 1, (taping){NULL}, current->unseen, false) ? x : NULL;
}

bool journal_allows_write(const journal *self, const cv_array *destination, bool followed) {
    const shadow *own = shadow_find(destination->storage);
    if ((own ? own->stand_in : destination->storage)->watched == self->serial)
        return fail(CV_UNSUPPORTED, "a write to an argument that is being differentiated cannot be "
                                    "followed; clone it, or pass it apart from that argument");
    return !followed || !storage_is_borrowed(own ? own->real->storage : destination->storage) ||
           fail(CV_UNSUPPORTED, "a write to borrowed memory cannot be followed for a gradient");
}

cv_array *journal_whole(const journal *self, const cv_array *destination) {
    const int place = journal_find(self, destination);
    const cv_array *like = place >= 0                         ? self->variables[place].whole
                           : array_fills_storage(destination) ? destination
                                                              : NULL;
    cv_array *whole = array_over_storage(destination);
    if (whole && like) {
        whole->ndim = like->ndim;
        memcpy(whole->shape, like->shape, (size_t)like->ndim * sizeof *like->shape);
        memcpy(whole->strides, like->strides, (size_t)like->ndim * sizeof *like->strides);
    }
    return whole;
}

bool tape_lose_track(const cv_array *const *written, int count) {
    for (int i = 0; unpaused() && i < count && !call_failed(); i++) {
        const cv_array *x = array_shadowed(written[i], true);
        if (x && journal_allows_write(current, x, current->unseen) && current->unseen &&
            (x = journal_whole(current, x)))
            journal_append(current, &x, 1, (taping){NULL}, current->unseen, false);
    }
    return !call_failed();
}
