/* Whether strided regions of memory meet. Interleaved regions, such as two columns of a matrix,
 * need more than their bounds: they meet if sum(step[k] * x[k]) = target has a solution with each
 * x[k] from 0 to most[k]. */
#include "graph/node.h"

/* The search is exponential at worst, so it gives up after this many tries. */
enum { SEARCH_BUDGET = 4096, MOST_STEPS = TASK_DIMS + 8, MAX_UNKNOWNS = 2 * MOST_STEPS + 1 };

typedef enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } answer;

/* Steps are positive, distinct and descending. */
typedef struct equation {
    int count, budget;
    uint64_t step[MAX_UNKNOWNS], most[MAX_UNKNOWNS];
} equation;

static void equation_add(equation *sum, uint64_t step, uint64_t most) {
    if (step == 0 || most == 0)
        return;
    int at = 0;
    while (at < sum->count && sum->step[at] > step)
        at++;
    if (at < sum->count && sum->step[at] == step) {
        sum->most[at] += most;
        return;
    }
    for (int k = sum->count++; k > at; k--) {
        sum->step[k] = sum->step[k - 1];
        sum->most[k] = sum->most[k - 1];
    }
    sum->step[at] = step;
    sum->most[at] = most;
}

static answer solve(equation *sum, int k, uint64_t target) {
    if (k == sum->count)
        return target == 0 ? ANSWER_YES : ANSWER_NO;
    uint64_t rest = 0;
    for (int later = k + 1; later < sum->count; later++)
        rest += sum->step[later] * sum->most[later];
    const uint64_t step = sum->step[k];
    const uint64_t first = target > rest ? (target - rest + step - 1) / step : 0;
    for (uint64_t x = first; x <= sum->most[k] && x <= target / step; x++) {
        const answer found =
            sum->budget-- > 0 ? solve(sum, k + 1, target - x * step) : ANSWER_UNKNOWN;
        if (found != ANSWER_NO)
            return found;
    }
    return ANSWER_NO;
}

typedef struct region {
    uint64_t first, last; /* bytes */
    int64_t size;         /* of an element */
    int ndim;
    const int64_t *shape, *strides;
} region;

static region region_of(uintptr_t data, int64_t size, int ndim, const int64_t *shape,
                        const int64_t *strides) {
    region found = {data, data + (uint64_t)size - 1, size, ndim, shape, strides};
    for (int d = 0; d < ndim; d++)
        *(strides[d] < 0 ? &found.first : &found.last) +=
            (uint64_t)((shape[d] - 1) * strides[d] * size);
    return found;
}

static void equation_add_region(equation *sum, const region *part) {
    equation_add(sum, 1, (uint64_t)part->size - 1);
    for (int d = 0; d < part->ndim; d++)
        if (part->shape[d] > 1)
            equation_add(sum, (uint64_t)(abs64(part->strides[d]) * part->size),
                         (uint64_t)part->shape[d] - 1);
}

/* Counting up from a's first byte and down from b's last. */
static bool regions_meet(const region *a, const region *b) {
    if (a->last < b->first || b->last < a->first)
        return false;
    equation sum = {.budget = SEARCH_BUDGET};
    equation_add_region(&sum, a);
    equation_add_region(&sum, b);
    return solve(&sum, 0, b->last - a->first) != ANSWER_NO;
}

/* A pending storage counts from 0. */
static region array_region(const cv_array *x) {
    const int64_t size = dtype_size(x->dtype);
    return region_of((uintptr_t)x->storage->data + (uintptr_t)(x->offset * size), size, x->ndim,
                     x->shape, x->strides);
}

bool arrays_overlap(const cv_array *a, const cv_array *b) {
    const storage *one = a->storage, *other = b->storage;
    if (one != other && (!(one->foreign || other->foreign) || !one->data || !other->data))
        return false;
    if (a->device != b->device || array_size(a) == 0 || array_size(b) == 0)
        return false;
    const region first = array_region(a), second = array_region(b);
    return regions_meet(&first, &second);
}

/* Two positions share an element if they first differ on some axis, and the later axes make up for
 * that. With each later difference counted from its least, that is the equation above. */
bool array_repeats(const cv_array *x) {
    if (array_is_contiguous(x, CV_ROW_MAJOR))
        return false;
    for (int d = 0; d < x->ndim; d++) {
        if (x->shape[d] == 1)
            continue;
        equation sum = {.budget = SEARCH_BUDGET};
        const uint64_t step = (uint64_t)abs64(x->strides[d]);
        uint64_t later = 0;
        for (int e = d + 1; e < x->ndim; e++) {
            const uint64_t most = (uint64_t)x->shape[e] - 1;
            const uint64_t stride = most ? (uint64_t)abs64(x->strides[e]) : 0;
            equation_add(&sum, stride, 2 * most);
            later += stride * most;
        }
        equation_add(&sum, step, (uint64_t)x->shape[d] - 2);
        if (later >= step && solve(&sum, 0, later - step) == ANSWER_YES)
            return true;
    }
    return false;
}

bool arrays_coincide(const cv_array *a, const cv_array *b) {
    return a == b || (a->storage == b->storage && a->offset == b->offset && a->dtype == b->dtype &&
                      array_same_shape(a, b) && extents_equal(a->strides, b->strides, a->ndim));
}

/* A bend or a gather counts as one more axis. */
static region operand_region(int64_t *shape, int64_t *strides, const task *work, const operand *x,
                             const char *data) {
    int count = 0;
    for (; count < work->ndim; count++) {
        shape[count] = work->shape[count];
        strides[count] = x->strides[count];
    }
    for (int i = x->first_bend; i < x->first_bend + x->bend_count; i++, count++) {
        shape[count] = work->bends[i].extent;
        strides[count] = work->bends[i].stride;
    }
    shape[count] = max64(x->reach, 1);
    strides[count] = 1;
    return region_of((uintptr_t)data, dtype_size(x->dtype), count + 1, shape, strides);
}

/* A kernel that folds and gathers may come back to a position after another thread has written it.
 */
static bool rereads_elsewhere(const task *work) {
    for (int i = 0; work->folded && i < work->input_count; i++)
        if (work->inputs[i].reach)
            return true;
    return false;
}

bool operands_clash(const task *work, const operand *input, const char *read, const operand *output,
                    const char *written) {
    /* Each position may read just the element that it then writes. */
    if (read == written && !input->reach && !output->reach && !input->bend_count &&
        dtype_size(input->dtype) == dtype_size(output->dtype) &&
        extents_equal(input->strides, output->strides, work->ndim))
        return rereads_elsewhere(work);
    int64_t shapes[2][MOST_STEPS], strides[2][MOST_STEPS];
    const region from = operand_region(shapes[0], strides[0], work, input, read);
    const region to = operand_region(shapes[1], strides[1], work, output, written);
    return regions_meet(&from, &to);
}
