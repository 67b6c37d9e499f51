/* CUDA graphs of a sequence's commands. A command is run in the usual way, and what it queues goes
 * to the GPU, into a new graph, or into the arguments of its kernels in an old one. */
#ifndef CUDA_GRAPH_H
#define CUDA_GRAPH_H

#include "cuda/cuda.h"

/* ---- capture.c: what the command under way tells ---- */

/* Launches a kernel of ours. It is called in a pause. */
cudaError_t graph_launch(const cudaLaunchConfig_t *config, cudaKernel_t kernel, void **arguments);
/* The stream for any other work, which a graph can hold but not change. */
cudaStream_t graph_stream(void);
/* Before work that a graph cannot hold. It fails if one is being made. */
bool graph_goes_without(void);
/* A kernel is a draft, which may give way once builds_ended() is past that. */
void graph_note_draft(int64_t builds_seen);
bool graph_is_being_made(void);
/* CUDA refuses to wait for a whole device during a capture. Setting a bar waits for one to end. */
void captures_bar(const device *gpu, bool barred);

/* ---- capture.c, for replay.c ---- */

/* What a graph can do with a command, from the most to the least. */
typedef enum graph_fit { FIT_CHANGEABLE, FIT_FIXED, FIT_NONE } graph_fit;

typedef struct graph_node {
    cudaGraphNode_t handle;
    cudaKernel_t kernel;
} graph_node;

/* It starts as zeros. */
typedef struct graph {
    cudaGraph_t definition;
    cudaGraphExec_t ready; /* or NULL */
    graph_node *nodes;     /* of our own kernels, in order */
    int node_count, node_room;
} graph;

/* What is learnt of commands as they run. */
typedef struct findings {
    graph_fit fit;
    int64_t launches;
    int64_t builds_seen; /* the least of their drafts', or INT64_MAX */
} findings;

bool captures_are_possible(const device *gpu);
/* Between these two, commands go into the graph. The second leaves it ready, or else empty. */
bool capture_begin(graph *made, device *gpu);
bool capture_end(graph *made, device *gpu);
/* Runs a command of a sequence: on the GPU with a NULL graph, into one that is being made, or as a
 * change to the nodes of one that is ready, from `first_node` on. */
bool capture_run(findings *found, device *gpu, const sequence *work, int place, graph *into,
                 int first_node);
void graph_clear(graph *self);

/* ---- replay.c ---- */

bool cuda_replay(device *gpu, const sequence *work, int64_t *launches);
void cuda_replay_forget(device *gpu, void *kept);
/* Before kernels, or anything else that graphs refer to, are given back. */
void graphs_drop(const device *gpu);

#endif
