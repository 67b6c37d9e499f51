/* The part of cuDNN 9's interface that convolution.c uses. A CUDA toolkit lacks its headers. */
#ifndef CUDA_DNN_H
#define CUDA_DNN_H

#include "cuda/cuda.h"

typedef struct dnn_context *dnn_handle;
typedef struct dnn_object *dnn_descriptor;

/* Each gives a status, which is 0 for success. */
typedef struct dnn_functions {
    size_t (*cudart_version)(void);
    const char *(*status_text)(int status);
    int (*create)(dnn_handle *handle);
    int (*destroy)(dnn_handle handle);
    int (*set_stream)(dnn_handle handle, cudaStream_t stream);
    int (*make)(int kind, dnn_descriptor *made);
    int (*discard)(dnn_descriptor object);
    int (*set)(dnn_descriptor object, int attribute, int type, int64_t count, const void *values);
    int (*get)(dnn_descriptor object, int attribute, int type, int64_t room, int64_t *count,
               void *values);
    int (*finalize)(dnn_descriptor object);
    int (*execute)(dnn_handle handle, dnn_descriptor plan, dnn_descriptor arguments);
} dnn_functions;

#define DNN_NAMES                                                                          \
    "cudnnGetCudartVersion", "cudnnGetErrorString", "cudnnCreate", "cudnnDestroy",         \
        "cudnnSetStream", "cudnnBackendCreateDescriptor", "cudnnBackendDestroyDescriptor", \
        "cudnnBackendSetAttribute", "cudnnBackendGetAttribute", "cudnnBackendFinalize",    \
        "cudnnBackendExecute"

/* Kinds of descriptor. */
enum {
    DNN_CONVOLUTION = 1,
    DNN_ENGINE = 2,
    DNN_CONFIGURATION = 3,
    DNN_HEURISTIC = 4,
    DNN_PLAN = 5,
    DNN_FORWARD = 10,
    DNN_BACKWARD_WEIGHT = 11,
    DNN_BACKWARD_INPUT = 12,
    DNN_GRAPH = 15,
    DNN_ARGUMENTS = 16,
    DNN_TENSOR = 17
};

/* Their attributes. Those of an operation count from its first: alpha, beta, the convolution, and
 * then the weight, the input and the output. */
enum {
    DNN_CONVOLUTION_ARITHMETIC = 100,
    DNN_CONVOLUTION_MODE,
    DNN_CONVOLUTION_DILATIONS,
    DNN_CONVOLUTION_STRIDES,
    DNN_CONVOLUTION_AFTER,
    DNN_CONVOLUTION_BEFORE,
    DNN_CONVOLUTION_RANK,
    DNN_HEURISTIC_MODE = 200,
    DNN_HEURISTIC_GRAPH,
    DNN_HEURISTIC_RESULTS,
    DNN_CONFIGURATION_ENGINE = 300,
    DNN_PLAN_HANDLE = 400,
    DNN_PLAN_CONFIGURATION,
    DNN_PLAN_WORKSPACE,
    DNN_FORWARD_FIRST = 700,
    DNN_BACKWARD_INPUT_FIRST = 706,
    DNN_BACKWARD_WEIGHT_FIRST = 712,
    DNN_GRAPH_HANDLE = 800,
    DNN_GRAPH_OPERATIONS,
    DNN_TENSOR_ALIGNMENT = 900,
    DNN_TENSOR_TYPE,
    DNN_TENSOR_SHAPE,
    DNN_TENSOR_STRIDES,
    DNN_TENSOR_ID = 906,
    DNN_ARGUMENTS_IDS = 1000,
    DNN_ARGUMENTS_ADDRESSES,
    DNN_ARGUMENTS_WORKSPACE = 1003,
    DNN_ENGINE_NUMERICS = 1303,
    DNN_ENGINE_BEHAVIOUR = 1305
};

/* The types of attributes. */
enum {
    DNN_AS_HANDLE = 0,
    DNN_AS_TYPE = 1,
    DNN_AS_INT64 = 3,
    DNN_AS_FLOAT = 4,
    DNN_AS_ADDRESS = 6,
    DNN_AS_CONVOLUTION_MODE = 7,
    DNN_AS_HEURISTIC_MODE = 8,
    DNN_AS_NUMERICS = 11,
    DNN_AS_DESCRIPTOR = 15,
    DNN_AS_BEHAVIOUR = 19
};

/* Their values. */
enum { DNN_FLOAT32 = 0, DNN_FLOAT16 = 2, DNN_BFLOAT16 = 9 };
enum { DNN_CROSS_CORRELATION = 1 };
enum { DNN_FALLBACK = 2, DNN_QUICK_CHOICE = 3 };
enum {
    DNN_TENSOR_CORES,
    DNN_NARROWS_INPUTS,
    DNN_NARROW_SUMS,
    DNN_BY_FFT,
    DNN_ATOMICS,
    DNN_WINOGRAD,
    DNN_MOST_NOTES = 32
};
enum { DNN_COMPILES = 0 };

#endif
