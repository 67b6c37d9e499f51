/* The plans that an evaluation would run, as text. */
#include "graph/evaluation.h"

/* Adds the kernels of one evaluation, and gives how many of the storages it has taken. */
static int batch_explain(text *out, int *kernels, storage *const *stores, int *asked, int first,
                         int count) {
    evaluation *work = evaluation_begin(stores[first]->device);
    if (!work)
        return count;
    const int end = first + (int)evaluation_ask_some(work, stores + first, count - first);
    for (int i = 0; i < count; i++)
        asked[i] = stores[i]->pending && evaluation_has(work, stores[i]) && stores[i]->slot >= 0 &&
                           work->graph.nodes[stores[i]->slot].flags & NODE_ASKED
                       ? stores[i]->slot
                       : -1;
    work->busy = false;
    if (evaluation_plan(work)) {
        plan_describe(out, work->made, &work->graph, asked, count, *kernels);
        *kernels += work->made->kernel_count;
    }
    evaluation_end(work);
    return end;
}

bool arrays_explain(text *out, const cv_array *const *arrays, int count) {
    static storage nothing;
    storage **stores = call_scratch(count, sizeof(storage *));
    int *asked = call_scratch(count, sizeof *asked), kernels = 0;
    if (!stores || !asked)
        return false;
    for (int i = 0; i < count; i++)
        stores[i] = arrays[i]->storage ? arrays[i]->storage : &nothing;
    for (int first = 0; first < count && !call_failed();)
        first = stores[first]->pending ? batch_explain(out, &kernels, stores, asked, first, count)
                                       : first + 1;
    for (int i = 0; i < count; i++)
        if (!stores[i]->pending)
            text_print(out, "result %d is stored already\n", i + 1);
    text_print(out, "%d kernel%s", kernels, kernels == 1 ? "" : "s");
    return !call_failed();
}
