/* CudaMat as a C program uses it: from threads, in memory of its own, and past 32-bit positions. */
#include "check.h"
#include "cudavec.h"
#include "cudavec/cudamat.h"
#include "cudavec/flat.h"
#include "guarded.h"

#include <pthread.h>
#include <string.h>

#define SUCCEEDS(call) CHECK_THAT((call) == NULL, "%s", cv_last_error())

enum { THREADS = 6, TURNS = 10, ROWS = 300, COLUMNS = 201, N = ROWS * COLUMNS };

static float element(float *x, size_t index) {
    float value = -1;
    CudaMemcpy(&value, x + index, sizeof value, DEVICE_TO_HOST);
    return value;
}

/* Thread k adds k times each column's number to that column, and fails once in each turn. */
static void *accumulate(void *argument) {
    const int k = *(const int *)argument;
    const SizeND shape = {{ROWS, COLUMNS, 1, 1, 1}}, line = {{COLUMNS, 1, 1, 1, 1}};
    float *x = CudaMalloc(N * sizeof *x), *row = CudaMalloc(COLUMNS * sizeof *row);
    SUCCEEDS(CUDAarr_xyz_2vec(row, (VecND){{0}}, (VecND){{(float)(k * COLUMNS)}}, line, COLUMNS));
    for (int turn = 1; turn <= TURNS; turn++) {
        double largest[2] = {0};
        const char *error = k % 2 ? CUDAset_arr(0, x, N + 1) : CUDAabs_arr(NULL, x, N);
        CHECK_CONTAINS(error, k % 2 ? "CUDAset_arr: out needs" : "CUDAabs_arr: x is NULL");
        CHECK(error && strcmp(error, cv_last_error()) == 0);
        SUCCEEDS(CUDAarr_plus_arr(x, row, x, N, 2, shape, (BoolND){{0}}, (BoolND){{1}}));
        SUCCEEDS(CUDAmax_arr(x, N, largest));
        CHECK(largest[0] == turn * k * (COLUMNS - 1) && largest[1] == N - ROWS);
    }
    CudaFree(x);
    CudaFree(row);
    return NULL;
}

static void threads_need_no_start_up(void) {
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i + 1;
        CHECK_INT(pthread_create(&threads[i], NULL, accumulate, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_INT(pthread_join(threads[i], NULL), 0);
}

/* Device memory that is in no CudaMalloc block. */
static float *borrowed(cv_array **owner, int64_t count) {
    void *address = NULL;
    CHECK_OK(cv_zeros(owner, &count, 1, CV_FLOAT32, CV_ROW_MAJOR, CV_DEVICE_DEFAULT));
    CHECK_OK(cv_borrow(&address, *owner));
    return address;
}

static void give_back(cv_array *owner) {
    CHECK_OK(cv_unborrow(owner));
    cv_release(owner);
}

static void memory_with_no_known_end_is_trusted(void) {
    static const float indices[] = {7, 2}, expected[] = {3, 4, 3, 4};
    cv_array *owner = NULL;
    float *x = borrowed(&owner, 16), *list = block_create(indices, sizeof indices);
    guarded out = guarded_create(NULL, sizeof expected, 0);
    const BoolND none = {{0}};
    SUCCEEDS(CUDAcarr_subsasgn_const(list, 3, 4, x, 2));
    SUCCEEDS(CUDAcarr_subsref_vec(x, list, out.data, 2, 0, (SizeND){{0}}, none, none));
    CHECK(guarded_holds(out, expected));
    SUCCEEDS(CUDAconst_5dsubcpy_arr(x, 9, 0, Size5DOnes, Size5DOnes, Size5DZeros, Size5DOnes));
    SUCCEEDS(CUDAarr_subsasgn_vec(out.data, list, x, 2, 0, (SizeND){{0}}, none, none));
    CHECK(element(x, 0) == 9 && element(x, 2) == 4 && element(x, 7) == 3 && element(x, 15) == 4);
    guarded_free(out);
    CudaFree(list);
    give_back(owner);
}

static void a_gpu_refuses_host_memory(void) {
    float values[2] = {1, 2};
    const char *error = CUDAuminus_arr(values, values, 2);
    if (check_on_gpu())
        CHECK_CONTAINS(error, "is not in the memory of cuda");
    CHECK(values[1] == (check_on_gpu() ? 2 : -2));
    cv_clear_error();
}

/* Only a GPU with room for two such arrays does this quickly enough. */
static void positions_have_64_bits(void) {
    size_t shape[5] = {65537, 65537, 1, 1, 1}, n = shape[0] * shape[1];
    int64_t room = 0;
    CHECK_OK(cv_device_property(&room, CV_DEVICE_DEFAULT, CV_PROPERTY_FREE_MEMORY));
    if (!check_on_gpu() || (size_t)room < 3 * n * sizeof(float))
        return;
    cv_array *owners[2] = {NULL};
    float *x = borrowed(&owners[0], (int64_t)n), *y = borrowed(&owners[1], (int64_t)n);
    double result[2] = {0};
    SUCCEEDS(CUDAarr_plus_const(x, 1, x, n));
    SUCCEEDS(CUDAset_arr(5, x + n - 3, 1));
    SUCCEEDS(CUDAsumpos_arr(x, n, result));
    CHECK(result[0] == (double)n);
    SUCCEEDS(CUDAarr_circshift_vec(x, (size_t[5]){1}, y, shape, n));
    SUCCEEDS(CUDAmax_arr(y, n, result));
    CHECK(result[0] == 5 && result[1] == (double)(n - 2));
    SUCCEEDS(CUDAarr_permute_vec(y, (size_t[]){1, 0, 2, 3, 4}, x, shape, n));
    CHECK(element(x, n - shape[0] - 1) == 5 && element(x, n - 1) == 1);
    SUCCEEDS(CUDApsum_arr(x, NULL, y, shape, 2));
    CHECK(element(y, 0) == 65537 && element(y, 65536) == 65541);
    give_back(owners[0]);
    give_back(owners[1]);
}

int main(void) {
    RUN(threads_need_no_start_up);
    RUN(memory_with_no_known_end_is_trusted);
    RUN(a_gpu_refuses_host_memory);
    RUN(positions_have_64_bits);
    return check_summary();
}
