/* Convolution layers and their gradients through cuDNN. A plan is its first choice that sums the
 * plain products in float32 and in a fixed order, so nothing is timed and the bits never vary. */
#include "core/table.h"
#include "cuda/dnn.h"
#include "cuda/graph.h"

enum { MOST_PLANS = 1024, MOST_CHOICES = 32, LEAST_WORKSPACE = 64 << 20, ALIGNMENT = 16 };

static dnn_functions dnn;
static dnn_handle handles[MAX_GPUS];

typedef struct plan {
    dnn_descriptor ready; /* or NULL, if there is none */
    int64_t workspace_bytes;
} plan;

static table plans[MAX_GPUS];

static bool dnn_check(int status) {
    return status == 0 || fail(CV_DEVICE_ERROR, "cuDNN failed: %s", dnn.status_text(status));
}

static void plan_discard(void *value) {
    if (((plan *)value)->ready)
        dnn.discard(((plan *)value)->ready);
}

void cuda_convolution_shutdown(device *gpu) {
    table_clear(&plans[gpu->id], plan_discard);
    if (handles[gpu->id])
        dnn.destroy(handles[gpu->id]);
    handles[gpu->id] = NULL;
}

/* Its file has one name for CUDA 12 and 13. */
static dnn_handle handle_open(device *gpu) {
    static const char *const names[] = {DNN_NAMES};
    if (!cuda_enter(gpu) || !dependency_bind(DEPENDENCY_CUDNN, &dnn, names, COUNT_OF(names)))
        return NULL;
    dnn_handle made = handles[gpu->id];
    if (!made && (int)(dnn.cudart_version() / 1000) != dependency_cuda_major())
        (void)fail(CV_MISSING_LIBRARY, "this cuDNN is not for CUDA %d", dependency_cuda_major());
    else if (!made && dnn_check(UNLOCKED(dnn.create(&made))))
        handles[gpu->id] = made;
    return handles[gpu->id];
}

/* ---- Descriptors. These run in a pause. ---- */

/* Those made for one purpose, which all go at its end. */
typedef struct workshop {
    dnn_descriptor made[8 + 2 * (1 + 2 * MOST_CHOICES)];
    int count;
} workshop;

typedef struct attribute {
    int name, type;
    int64_t count;
    const void *values;
} attribute;

static void workshop_close(workshop *self) {
    while (self->count > 0)
        dnn.discard(self->made[--self->count]);
}

static dnn_descriptor blank(workshop *self, int kind) {
    dnn_descriptor made = NULL;
    return !call_failed() && dnn_check(dnn.make(kind, &made)) ? self->made[self->count++] = made
                                                              : NULL;
}

static int attributes_give(dnn_descriptor object, const attribute *list, size_t count) {
    int status = 0;
    for (size_t i = 0; status == 0 && i < count; i++)
        status = dnn.set(object, list[i].name, list[i].type, list[i].count, list[i].values);
    return status ? status : dnn.finalize(object);
}

static dnn_descriptor described(workshop *self, int kind, const attribute *list, size_t count) {
    dnn_descriptor made = blank(self, kind);
    return made && dnn_check(attributes_give(made, list, count)) ? made : NULL;
}

#define DESCRIBED(self, kind, ...) \
    described(self, kind, (attribute[]){__VA_ARGS__}, COUNT_OF(((attribute[]){__VA_ARGS__})))
#define HOLDS(name, descriptor) \
    { name, DNN_AS_DESCRIPTOR, 1, (const void *)&(descriptor) }

static int64_t alignment_find(const convolution_layer *work, convolution_part part) {
    return min64(alignment_of(work->data[part]), ALIGNMENT);
}

static dnn_descriptor tensor_describe(workshop *self, const convolution_layer *work,
                                      convolution_part part) {
    const int ndim = 2 + work->rank;
    const int64_t *shape = work->shapes[part], id = part + 1,
                  alignment = alignment_find(work, part);
    const int type = work->dtype == CV_FLOAT32   ? DNN_FLOAT32
                     : work->dtype == CV_FLOAT16 ? DNN_FLOAT16
                                                 : DNN_BFLOAT16;
    int64_t strides[CONVOLUTION_DIMS], stride = work->channels_last ? shape[1] : 1;
    for (int d = ndim - 1; d > 1; stride *= shape[d--])
        strides[d] = stride;
    strides[1] = work->channels_last ? 1 : stride;
    strides[0] = shape_size(shape + 1, ndim - 1);
    return DESCRIBED(self, DNN_TENSOR, {DNN_TENSOR_TYPE, DNN_AS_TYPE, 1, &type},
                     {DNN_TENSOR_SHAPE, DNN_AS_INT64, ndim, shape},
                     {DNN_TENSOR_STRIDES, DNN_AS_INT64, ndim, strides},
                     {DNN_TENSOR_ID, DNN_AS_INT64, 1, &id},
                     {DNN_TENSOR_ALIGNMENT, DNN_AS_INT64, 1, &alignment});
}

static dnn_descriptor graph_describe(workshop *self, dnn_handle handle,
                                     const convolution_layer *work) {
    static const int kinds[] = {[PART_INPUT] = DNN_BACKWARD_INPUT,
                                [PART_WEIGHT] = DNN_BACKWARD_WEIGHT,
                                [PART_OUTPUT] = DNN_FORWARD};
    static const int firsts[] = {[PART_INPUT] = DNN_BACKWARD_INPUT_FIRST,
                                 [PART_WEIGHT] = DNN_BACKWARD_WEIGHT_FIRST,
                                 [PART_OUTPUT] = DNN_FORWARD_FIRST};
    const int64_t rank = work->rank;
    const int arithmetic = DNN_FLOAT32, mode = DNN_CROSS_CORRELATION, first = firsts[work->written];
    const float one = 1, zero = 0;
    dnn_descriptor tensors[CONVOLUTION_PARTS];
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        tensors[part] = tensor_describe(self, work, part);
    dnn_descriptor window =
        DESCRIBED(self, DNN_CONVOLUTION, {DNN_CONVOLUTION_ARITHMETIC, DNN_AS_TYPE, 1, &arithmetic},
                  {DNN_CONVOLUTION_MODE, DNN_AS_CONVOLUTION_MODE, 1, &mode},
                  {DNN_CONVOLUTION_RANK, DNN_AS_INT64, 1, &rank},
                  {DNN_CONVOLUTION_BEFORE, DNN_AS_INT64, rank, work->padding},
                  {DNN_CONVOLUTION_AFTER, DNN_AS_INT64, rank, work->padding},
                  {DNN_CONVOLUTION_DILATIONS, DNN_AS_INT64, rank, work->dilation},
                  {DNN_CONVOLUTION_STRIDES, DNN_AS_INT64, rank, work->stride});
    dnn_descriptor step =
        DESCRIBED(self, kinds[work->written], HOLDS(first + 2, window),
                  HOLDS(first + 3, tensors[PART_WEIGHT]), HOLDS(first + 4, tensors[PART_INPUT]),
                  HOLDS(first + 5, tensors[PART_OUTPUT]), {first, DNN_AS_FLOAT, 1, &one},
                  {first + 1, DNN_AS_FLOAT, 1, &zero});
    return DESCRIBED(self, DNN_GRAPH, HOLDS(DNN_GRAPH_OPERATIONS, step),
                     {DNN_GRAPH_HANDLE, DNN_AS_HANDLE, 1, (const void *)&handle});
}

/* ---- Choosing ---- */

static uint32_t notes_read(dnn_descriptor engine, int name, int type) {
    int notes[DNN_MOST_NOTES];
    int64_t count = 0;
    uint32_t set = 0;
    dnn_check(dnn.get(engine, name, type, DNN_MOST_NOTES, &count, notes));
    for (int64_t i = 0; i < min64(count, DNN_MOST_NOTES); i++)
        set |= UINT32_C(1) << notes[i] % DNN_MOST_NOTES;
    return set;
}

/* An engine that compiles would hold up the first call for seconds. */
static bool is_suitable(workshop *self, dnn_descriptor choice, const convolution_layer *work) {
    uint32_t refused = 1U << DNN_NARROW_SUMS | 1U << DNN_BY_FFT | 1U << DNN_ATOMICS |
                       1U << DNN_WINOGRAD | 1U << DNN_NARROWS_INPUTS;
    if (work->dtype == CV_FLOAT32)
        refused =
            work->tf32 ? refused & ~(1U << DNN_NARROWS_INPUTS) : refused | 1U << DNN_TENSOR_CORES;
    dnn_descriptor engine = blank(self, DNN_ENGINE);
    int64_t count = 0;
    if (!engine || !dnn_check(dnn.get(choice, DNN_CONFIGURATION_ENGINE, DNN_AS_DESCRIPTOR, 1,
                                      &count, (void *)&engine)))
        return false;
    return !(notes_read(engine, DNN_ENGINE_NUMERICS, DNN_AS_NUMERICS) & refused) &&
           !(notes_read(engine, DNN_ENGINE_BEHAVIOUR, DNN_AS_BEHAVIOUR) >> DNN_COMPILES & 1);
}

/* A choice may yet turn out not to apply. */
static void plan_try(plan *made, dnn_handle handle, dnn_descriptor choice, int64_t most_bytes) {
    const attribute list[] = {{DNN_PLAN_HANDLE, DNN_AS_HANDLE, 1, (const void *)&handle},
                              HOLDS(DNN_PLAN_CONFIGURATION, choice)};
    int64_t count = 0;
    if (dnn_check(dnn.make(DNN_PLAN, &made->ready)) &&
        attributes_give(made->ready, list, COUNT_OF(list)) == 0 &&
        dnn.get(made->ready, DNN_PLAN_WORKSPACE, DNN_AS_INT64, 1, &count, &made->workspace_bytes) ==
            0 &&
        made->workspace_bytes <= most_bytes)
        return;
    plan_discard(made);
    *made = (plan){0};
}

static void plan_choose(plan *made, dnn_handle handle, const convolution_layer *work) {
    static const int modes[] = {DNN_QUICK_CHOICE, DNN_FALLBACK};
    workshop self = {0};
    dnn_descriptor whole = graph_describe(&self, handle, work), choices[MOST_CHOICES];
    int64_t most_bytes = LEAST_WORKSPACE;
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        most_bytes += shape_size(work->shapes[part], 2 + work->rank) * dtype_size(work->dtype);
    for (size_t m = 0; m < COUNT_OF(modes) && !made->ready; m++) {
        dnn_descriptor heuristic =
            DESCRIBED(&self, DNN_HEURISTIC, HOLDS(DNN_HEURISTIC_GRAPH, whole),
                      {DNN_HEURISTIC_MODE, DNN_AS_HEURISTIC_MODE, 1, &modes[m]});
        int64_t count = 0;
        for (int i = 0; i < MOST_CHOICES; i++)
            choices[i] = blank(&self, DNN_CONFIGURATION);
        if (call_failed() || !dnn_check(dnn.get(heuristic, DNN_HEURISTIC_RESULTS, DNN_AS_DESCRIPTOR,
                                                MOST_CHOICES, &count, (void *)choices)))
            break;
        for (int i = 0; i < min64(count, MOST_CHOICES) && !made->ready && !call_failed(); i++)
            if (is_suitable(&self, choices[i], work))
                plan_try(made, handle, choices[i], most_bytes);
    }
    workshop_close(&self);
}

static const plan *plan_find(device *gpu, const convolution_layer *work) {
    const int64_t form[] = {work->dtype,
                            work->written,
                            work->rank,
                            work->channels_last,
                            work->tf32,
                            alignment_find(work, PART_INPUT),
                            alignment_find(work, PART_WEIGHT),
                            alignment_find(work, PART_OUTPUT)};
    const key_piece key[] = {{form, sizeof form},
                             {work->shapes, sizeof work->shapes},
                             {work->padding, sizeof work->padding},
                             {work->stride, sizeof work->stride},
                             {work->dilation, sizeof work->dilation}};
    dnn_handle handle = handle_open(gpu);
    plan made = {0}, *kept = handle ? table_find(&plans[gpu->id], key, COUNT_OF(key)) : NULL;
    if (kept || !handle)
        return kept;
    lock_pause();
    plan_choose(&made, handle, work);
    lock_resume();
    /* Graphs may refer to a plan's kernels, and one that is being launched must stay. */
    if (plans[gpu->id].count >= MOST_PLANS && !lock_has_paused_calls() && !graph_is_being_made()) {
        graphs_drop(gpu);
        table_clear(&plans[gpu->id], plan_discard);
    }
    if (!call_failed() && (kept = table_add(&plans[gpu->id], key, COUNT_OF(key), sizeof made)))
        *kept = made;
    else
        plan_discard(&made);
    return kept;
}

/* ---- Running ---- */

bool cuda_convolves(device *gpu, const convolution_layer *work) {
    for (convolution_part part = 0; part < CONVOLUTION_PARTS; part++)
        if (shape_size(work->shapes[part], 2 + work->rank) > INT32_MAX)
            return false;
    if (dtype_widened(work->dtype) != CV_FLOAT32 || !dependency_present(DEPENDENCY_CUDNN))
        return false;
    const plan *found = plan_find(gpu, work);
    return found && found->ready;
}

bool cuda_convolve(device *gpu, const convolution_layer *work) {
    const plan *found = plan_find(gpu, work);
    if (found && !found->ready)
        return fail(CV_UNSUPPORTED, "cuDNN has no kernel for arrays that are so aligned");
    void *workspace =
        found && found->workspace_bytes ? device_scratch(gpu, found->workspace_bytes) : NULL;
    if (!found || call_failed() || !cuda_is_real(gpu))
        return !call_failed();
    const int64_t ids[] = {PART_INPUT + 1, PART_WEIGHT + 1, PART_OUTPUT + 1};
    dnn_handle handle = handles[gpu->id];
    workshop self;
    self.count = 0;
    lock_pause();
    dnn_descriptor arguments = DESCRIBED(
        &self, DNN_ARGUMENTS, {DNN_ARGUMENTS_IDS, DNN_AS_INT64, CONVOLUTION_PARTS, ids},
        {DNN_ARGUMENTS_ADDRESSES, DNN_AS_ADDRESS, CONVOLUTION_PARTS, (const void *)work->data},
        {DNN_ARGUMENTS_WORKSPACE, DNN_AS_ADDRESS, 1, (const void *)&workspace});
    const bool queued = arguments && dnn_check(dnn.set_stream(handle, graph_stream())) &&
                        dnn_check(dnn.execute(handle, found->ready, arguments));
    if (graph_is_being_made())
        dnn.set_stream(handle, NULL);
    workshop_close(&self);
    lock_resume();
    return queued;
}
