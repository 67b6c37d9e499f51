/* On a GPU: memory and streams from the caller's own CUDA runtime. */
#define _POSIX_C_SOURCE 200809L
#include "check.h"
#include "cudavec/flat.h"
#include "cudavec/packed.h"
#include "guarded.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { STREAM_NON_BLOCKING = 1, MANAGED_GLOBAL = 1, NOT_READY = 600 };

static int (*cudaMalloc)(void *pointer, size_t bytes);
static int (*cudaMallocManaged)(void *pointer, size_t bytes, unsigned flags);
static int (*cudaFree)(void *memory);
static int (*cudaMemcpy)(void *to, const void *from, size_t bytes, int kind);
static int (*cudaMemcpyAsync)(void *to, const void *from, size_t bytes, int kind, cudaStream_t);
static int (*cudaMemsetAsync)(void *memory, int byte, size_t bytes, cudaStream_t);
static int (*cudaStreamCreateWithFlags)(cudaStream_t *, unsigned flags);
static int (*cudaStreamSynchronize)(cudaStream_t);
static int (*cudaStreamQuery)(cudaStream_t);
static int (*cudaStreamDestroy)(cudaStream_t);
static int (*cudaLaunchHostFunc)(cudaStream_t, void (*function)(void *), void *argument);
static int (*cudaGetLastError)(void);

#define BIND(name) CHECK((*(void **)&(name) = dlsym(cudart, #name)) != NULL)
#define CUDA(call) CHECK_INT(call, 0)

static bool open_cudart(void) {
    const char *path = NULL;
    void *cudart = CHECK_OK(cv_dependency_path(&path, "cudart")) ? dlopen(path, RTLD_NOW) : NULL;
    return CHECK(cudart != NULL) && BIND(cudaMalloc) && BIND(cudaMallocManaged) && BIND(cudaFree) &&
           BIND(cudaMemcpy) && BIND(cudaMemcpyAsync) && BIND(cudaMemsetAsync) &&
           BIND(cudaStreamCreateWithFlags) && BIND(cudaStreamSynchronize) &&
           BIND(cudaStreamQuery) && BIND(cudaStreamDestroy) && BIND(cudaLaunchHostFunc) &&
           BIND(cudaGetLastError);
}

static void check_flat_calls(double *d) {
    double values[12] = {1, 2, 3, 4};
    uint32_t *tables = NULL;
    CUDA(cudaMalloc(&tables, 3 * sizeof *tables));
    CUDA(cudaMemcpy(tables, (uint32_t[]){1, 1, 2}, 3 * sizeof *tables, HOST_TO_DEVICE));
    CudaMemcpy(d, values, sizeof values, HOST_TO_DEVICE);
    Cuda_Matmul(0, 0, d, d, d, 2, 2, 2, 0, 0, 4);
    Cuda_Conv2d(0, 2, 2, 2, 2, d, d + 4, d + 8);
    Cuda_Get_Slice(0, 2, 1, tables, tables + 1, tables + 2, d + 9, d);
    Cuda_Sub(0, 1, d + 8, d + 1, d + 11);
    CUDA(cudaMemcpy(values, d, sizeof values, DEVICE_TO_HOST));
    static const double expected[] = {1, 2, 3, 4, 7, 10, 15, 22, 160, 3, 7, 158};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK_THAT(values[i] == expected[i], "element %zu is %g", i, values[i]);
    CHECK_NO_ERROR();
    CudaFree(d);
    CHECK_ERROR("CudaFree");
    CUDA(cudaFree(d));
    CUDA(cudaFree(tables));
}

static void the_callers_memory_serves(void) {
    double *d = NULL;
    CUDA(cudaMalloc(&d, 12 * sizeof *d));
    check_flat_calls(d);
    CUDA(cudaMallocManaged(&d, 12 * sizeof *d, MANAGED_GLOBAL));
    check_flat_calls(d);
}

static void a_refusal_leaves_no_error_in_the_callers_runtime(void) {
    float host[4] = {0};
    VectorPacked_init_f32(host, 1, 4, NULL);
    CHECK_ERROR("VectorPacked_init_f32");
    CUDA(cudaGetLastError());
}

/* On any other stream the library's steps would overtake the long fills, or lag behind the copy. */
static void work_keeps_its_place_in_the_callers_streams(void) {
    enum { STREAMS = 3, N = 1 << 24, TURNS = 4 };
    cudaStream_t streams[STREAMS];
    int32_t *vectors[STREAMS];
    for (int s = 0; s < STREAMS; s++) {
        CUDA(cudaStreamCreateWithFlags(&streams[s], STREAM_NON_BLOCKING));
        CUDA(cudaMalloc(&vectors[s], (N + TURNS) * sizeof(int32_t)));
    }
    for (int turn = 0; turn < TURNS; turn++)
        for (int s = 0; s < STREAMS; s++) {
            int32_t *v = vectors[s];
            CUDA(cudaMemsetAsync(v, turn, N * sizeof *v, streams[s]));
            VectorPacked_aypb_i32(2, v, s, N, streams[s]);
            CUDA(cudaMemcpyAsync(v + N + turn, v + N - 1, sizeof *v, DEVICE_TO_DEVICE, streams[s]));
        }
    CudaDeviceSynchronize();
    for (int s = 0; s < STREAMS; s++) {
        int32_t seen[TURNS];
        CUDA(cudaStreamQuery(streams[s]));
        CUDA(cudaMemcpy(seen, vectors[s] + N, sizeof seen, DEVICE_TO_HOST));
        for (int turn = 0; turn < TURNS; turn++)
            CHECK_INT(seen[turn], 2 * 0x01010101 * turn + s);
        CUDA(cudaFree(vectors[s]));
        CUDA(cudaStreamDestroy(streams[s]));
    }
    CHECK_NO_ERROR();
}

/* Every pass of a convolution must follow the long fill and precede the copy, in place too. */
static void matrices_keep_their_place_in_the_callers_stream(void) {
    enum { SIDE = 2048, N = SIDE * SIDE, MASK = 4, LAST = (SIDE - MASK) * (SIDE + 1), TURNS = 4 };
    cudaStream_t stream = NULL;
    float *in = NULL, seen[TURNS] = {0};
    CUDA(cudaStreamCreateWithFlags(&stream, STREAM_NON_BLOCKING));
    CUDA(cudaMalloc(&in, sizeof *in * 3 * N));
    float *out = in + N, *mask = out + N, *copies = mask + SIDE;
    VectorFragment_init_f32(mask, MASK, 1, MASK, MASK, stream);
    for (int turn = 0; turn < TURNS; turn++) {
        float *target = turn % 2 ? in : out;
        CUDA(cudaMemsetAsync(in, 0, sizeof *in * 2 * N, stream));
        VectorFragment_aypb_f32(1, in, SIDE, (float)turn + 1, SIDE, SIDE, stream);
        Matrix_convolution(in, SIDE, SIDE, SIDE, mask, MASK, MASK, MASK, 1, 1, target, SIDE,
                           stream);
        CUDA(cudaMemcpyAsync(copies + turn, target + LAST, sizeof *in, DEVICE_TO_DEVICE, stream));
    }
    CUDA(cudaStreamSynchronize(stream));
    CUDA(cudaMemcpy(seen, copies, sizeof seen, DEVICE_TO_HOST));
    for (int turn = 0; turn < TURNS; turn++)
        CHECK_THAT(seen[turn] == (float)(MASK * MASK * (turn + 1)), "turn %d gives %g", turn,
                   seen[turn]);
    CUDA(cudaFree(in));
    CUDA(cudaStreamDestroy(stream));
    CHECK_NO_ERROR();
}

/* Holds up its stream until the flag is set, or for five seconds if it never is. */
static void wait_for_flag(void *flag) {
    for (int tick = 0; tick < 5000 && !atomic_load((atomic_bool *)flag); tick++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void a_call_does_not_wait_for_its_stream(void) {
    cudaStream_t stream = NULL;
    atomic_bool released = false;
    int32_t seen = 0, *v = CudaMalloc(sizeof seen);
    CUDA(cudaStreamCreateWithFlags(&stream, STREAM_NON_BLOCKING));
    /* Loading a kernel may wait for the device, so that happens first. */
    VectorPacked_init_i32(v, 1, 1, NULL);
    CudaDeviceSynchronize();
    CUDA(cudaLaunchHostFunc(stream, wait_for_flag, &released));
    VectorPacked_init_i32(v, 2, 1, stream);
    CHECK_INT(cudaStreamQuery(stream), NOT_READY);
    atomic_store(&released, true);
    CUDA(cudaStreamSynchronize(stream));
    CudaMemcpy(&seen, v, sizeof seen, DEVICE_TO_HOST);
    CHECK_INT(seen, 2);
    CudaFree(v);
    CUDA(cudaStreamDestroy(stream));
    CHECK_NO_ERROR();
}

/* A non-blocking stream does not wait for the default one, on which blocks are made and freed. */
static void blocks_are_safe_on_the_callers_stream(void) {
    enum { N = 1 << 24, TURNS = 8 };
    cudaStream_t stream = NULL;
    CUDA(cudaStreamCreateWithFlags(&stream, STREAM_NON_BLOCKING));
    int32_t seen[2] = {0}, *sum = CudaMalloc(N * sizeof *sum);
    for (int turn = 0; turn < TURNS; turn++) {
        int32_t *term = CudaMalloc(N * sizeof *term);
        for (int step = 0; step < 5; step++)
            VectorPacked_addValue_i32(term, 1, term, N, stream);
        VectorPacked_add_i32(sum, term, sum, N, stream);
        CudaFree(term);
    }
    CUDA(cudaStreamSynchronize(stream));
    CudaMemcpy(&seen[0], sum, sizeof *sum, DEVICE_TO_HOST);
    CudaMemcpy(&seen[1], sum + N - 1, sizeof *sum, DEVICE_TO_HOST);
    CHECK(seen[0] == 5 * TURNS && seen[1] == 5 * TURNS);
    CudaFree(sum);
    CUDA(cudaStreamDestroy(stream));
    CHECK_NO_ERROR();
}

int main(void) {
    if (!check_on_gpu()) {
        puts("skipped: the default device is not a GPU");
        return CHECK_SKIPPED;
    }
    if (open_cudart()) {
        RUN(the_callers_memory_serves);
        RUN(a_refusal_leaves_no_error_in_the_callers_runtime);
        RUN(work_keeps_its_place_in_the_callers_streams);
        RUN(matrices_keep_their_place_in_the_callers_stream);
        RUN(a_call_does_not_wait_for_its_stream);
        RUN(blocks_are_safe_on_the_callers_stream);
    }
    return check_summary();
}
