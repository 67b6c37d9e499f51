/* The drop-in interfaces from many threads at once, the library's first use included. */
#include "check.h"
#include "cudavec/flat.h"
#include "cudavec/packed.h"
#include "guarded.h"
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 8, TURNS = 12, SIDE = 400, N = SIDE * SIDE, BYTES = N * sizeof(double) };

typedef struct worker {
    pthread_t thread;
    int number;
    double *shared; /* N ones, which every worker reads */
    double *made;   /* left for another thread to read and free */
} worker;

static void run_workers(worker workers[THREADS], void *(*work)(void *)) {
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        CHECK_INT(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_INT(pthread_join(workers[i].thread, NULL), 0);
}

static double element(double *array, uint32_t index) {
    double value = -1;
    CudaMemcpyShift(&value, array, sizeof value, index * (uint32_t)sizeof value, DEVICE_TO_HOST);
    return value;
}

static void *count_in_tiny_blocks(void *argument) {
    const worker *w = argument;
    for (int32_t turn = 0; turn < 200; turn++) {
        int32_t value = 0, *block = CudaMalloc(sizeof value);
        VectorPacked_addValue_i32(block, w->number * 1000 + turn, block, 1, NULL);
        CudaMemcpy(&value, block, sizeof value, DEVICE_TO_HOST);
        CHECK_INT(value, w->number * 1000 + turn);
        CudaFree(block);
    }
    CHECK_NO_ERROR();
    return NULL;
}

static void threads_start_the_library_together(void) {
    worker workers[THREADS] = {0};
    run_workers(workers, count_in_tiny_blocks);
}

static void *compute(void *argument) {
    worker *w = argument;
    w->made = CudaMalloc(BYTES);
    for (int turn = 0; turn < TURNS; turn++) {
        double *scaled = CudaMalloc(BYTES), *result = CudaMalloc(BYTES);
        Cuda_Mul_Scalar(0, N, w->shared, w->number, scaled);
        Cuda_Add(0, N, w->made, scaled, w->made);
        Cuda_Conv2d(0, SIDE, SIDE, 2, 2, scaled, w->shared, result);
        CHECK(element(result, (SIDE - 1) * (SIDE - 1) - 1) == 4 * w->number);
        Cuda_Matmul(0, 0, scaled, w->shared, result, 20, 20, 20, 0, 0, 0);
        CHECK(element(result, 399) == 20 * w->number);
        CudaFree(scaled);
        CudaFree(result);
    }
    CudaDeviceSynchronize();
    CHECK_NO_ERROR();
    return NULL;
}

static void threads_share_inputs_and_hand_over_blocks(void) {
    double *shared = CudaMalloc(BYTES);
    Cuda_Add_Scalar(0, N, shared, 1, shared);
    worker workers[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        workers[i].shared = shared;
    run_workers(workers, compute);
    for (int i = 0; i < THREADS; i++) {
        CHECK(element(workers[i].made, N - 1) == TURNS * i);
        CudaFree(workers[i].made);
    }
    CudaFree(shared);
    CHECK_NO_ERROR();
}

static void *fail(void *argument) {
    const worker *w = argument;
    for (int turn = 0; turn < 500; turn++) {
        CHECK_NO_ERROR();
        (w->number % 2 ? Cuda_Floor : Cuda_Ceil)(0, 1, NULL, NULL);
        CHECK_ERROR(w->number % 2 ? "Cuda_Floor" : "Cuda_Ceil");
    }
    return NULL;
}

static void each_thread_has_its_own_error(void) {
    worker workers[THREADS] = {0};
    Cuda_Neg(0, 1, NULL, NULL);
    run_workers(workers, fail);
    CHECK_ERROR("Cuda_Neg");
}

int main(void) {
    RUN(threads_start_the_library_together);
    RUN(threads_share_inputs_and_hand_over_blocks);
    RUN(each_thread_has_its_own_error);
    return check_summary();
}
