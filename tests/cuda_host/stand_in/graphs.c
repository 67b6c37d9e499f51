/* Streams, their captures, and graphs, which are lists of what was queued. */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

struct CUgraphNode_st {
    cudaGraphNode_t next, original;
    struct CUkern_st *kernel; /* or NULL, for a copy, a clearing or a vendor's work */
    cudaLaunchConfig_t config;
    cudaLaunchAttribute attributes[2];
    void *arguments[MOST_PARAMETERS];
    memory_move move;
};

struct CUgraph_st {
    cudaGraphNode_t first, last;
};

struct CUgraphExec_st {
    struct CUgraph_st nodes;
};

/* Tests pass made-up streams too, so ours are known by their addresses. */
static struct CUstream_st {
    bool exists;
    cudaGraph_t capture;
} streams[8];

static cudaGraph_t capture_of(cudaStream_t stream) {
    return (uintptr_t)stream - (uintptr_t)streams < sizeof streams ? stream->capture : NULL;
}

bool any_stream_captures(void) {
    for (size_t i = 0; i < sizeof streams / sizeof *streams; i++)
        if (streams[i].capture)
            return true;
    return false;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
    ARRIVE();
    size_t free_place = 0;
    while (free_place < sizeof streams / sizeof *streams && streams[free_place].exists)
        free_place++;
    REQUIRE(flags == cudaStreamNonBlocking && free_place < sizeof streams / sizeof *streams);
    *pStream = &streams[free_place];
    (*pStream)->exists = true;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    REQUIRE(stream && stream->exists && !stream->capture);
    stream->exists = false;
    return call_arrives(__func__);
}

/* ---- Nodes ---- */

static void arguments_keep(cudaGraphNode_t node, void *const *arguments) {
    for (size_t i = 0; node->kernel && i < MOST_PARAMETERS && node->kernel->parameters[i].bytes > 0;
         i++) {
        const size_t bytes = node->kernel->parameters[i].bytes;
        if (node->arguments[i] || (node->arguments[i] = malloc(bytes)))
            memcpy(node->arguments[i], arguments[i], bytes);
    }
}

static cudaError_t node_append(cudaGraph_t graph, struct CUgraphNode_st like,
                               void *const *arguments) {
    cudaGraphNode_t node = malloc(sizeof *node);
    if (!node)
        return refuse(cudaErrorMemoryAllocation);
    *node = like;
    node->next = NULL;
    memset((void *)node->arguments, 0, sizeof node->arguments);
    arguments_keep(node, arguments);
    *(graph->last ? &graph->last->next : &graph->first) = node;
    graph->last = node;
    return cudaSuccess;
}

static void nodes_free(cudaGraph_t graph) {
    while (graph->first) {
        cudaGraphNode_t node = graph->first;
        graph->first = node->next;
        for (size_t i = 0; i < MOST_PARAMETERS; i++)
            free(node->arguments[i]);
        free(node);
    }
    stand_in()->graphs--;
}

bool launch_is_captured(const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    struct CUgraphNode_st node = {.kernel = (struct CUkern_st *)kernel, .config = *config};
    for (unsigned i = 0; i < config->numAttrs && i < 2; i++)
        node.attributes[i] = config->attrs[i];
    cudaGraph_t graph = capture_of(config->stream);
    return graph && node_append(graph, node, arguments) == cudaSuccess;
}

bool move_is_captured(cudaStream_t stream, memory_move move) {
    cudaGraph_t graph = capture_of(stream);
    return graph && node_append(graph, (struct CUgraphNode_st){.move = move}, NULL) == cudaSuccess;
}

/* ---- Captures ---- */

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    ARRIVE();
    REQUIRE(stream && stream->exists && !stream->capture && mode == cudaStreamCaptureModeRelaxed);
    if (!(stream->capture = calloc(1, sizeof *stream->capture)))
        return refuse(cudaErrorMemoryAllocation);
    stand_in()->graphs++;
    return cudaSuccess;
}

cudaError_t capture_describe(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                             unsigned long long *id, cudaGraph_t *graph,
                             const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                             size_t *last_count) {
    ARRIVE();
    REQUIRE(capture_of(stream) && !id && !graph && edges);
    *status = cudaStreamCaptureStatusActive;
    *last = &stream->capture->last;
    *last_count = stream->capture->last != NULL;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
    REQUIRE(capture_of(stream));
    *pGraph = stream->capture;
    stream->capture = NULL;
    const cudaError_t result = call_arrives(__func__);
    if (result != cudaSuccess) {
        nodes_free(*pGraph);
        free(*pGraph);
        *pGraph = NULL;
    }
    return result;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    nodes_free(graph);
    free(graph);
    return call_arrives(__func__);
}

/* ---- Graphs that are ready ---- */

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
    ARRIVE();
    REQUIRE(graph && flags == 0);
    cudaGraphExec_t made = calloc(1, sizeof *made);
    if (!made)
        return refuse(cudaErrorMemoryAllocation);
    stand_in()->graphs++;
    stand_in()->graphs_made++;
    for (cudaGraphNode_t node = graph->first; node; node = node->next)
        if (node_append(&made->nodes, *node, node->arguments) == cudaSuccess && made->nodes.last)
            made->nodes.last->original = node;
    *pGraphExec = made;
    return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *pNodeParams) {
    ARRIVE();
    cudaGraphNode_t own = hGraphExec->nodes.first;
    while (own && own->original != node)
        own = own->next;
    REQUIRE(own && own->kernel == pNodeParams->func);
    own->config.gridDim = pNodeParams->gridDim;
    own->config.blockDim = pNodeParams->blockDim;
    own->config.dynamicSmemBytes = pNodeParams->sharedMemBytes;
    arguments_keep(own, pNodeParams->kernelParams);
    stand_in()->nodes_changed++;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
    ARRIVE();
    REQUIRE(graphExec && !stream);
    stand_in()->graph_launches++;
    for (cudaGraphNode_t node = graphExec->nodes.first; node; node = node->next) {
        cudaLaunchConfig_t config = node->config;
        config.stream = NULL;
        config.attrs = node->attributes;
        UNLESS_FAILING(node->kernel ? kernel_launch(&config, node->kernel, node->arguments)
                                    : move_run(node->move));
    }
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
    nodes_free(&graphExec->nodes);
    free(graphExec);
    return call_arrives(__func__);
}
