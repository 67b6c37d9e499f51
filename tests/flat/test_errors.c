/* Each function refuses each kind of bad array: it names itself, and writes nothing. */
#include "check.h"
#include "cudavec/flat.h"
#include "functions.h"
#include "guarded.h"
#include <string.h>

enum { SIDE = 4, N = SIDE * SIDE };

/* The functions that are not element-wise, shaped so that each array has N elements. */

static void run_matmul(const call *c) {
    Cuda_Matmul(0, 0, c->arrays[X], c->arrays[V], c->arrays[OUT], c->n ? SIDE : 0, SIDE, SIDE, 0, 0,
                0);
}

/* The mask and the output cannot both be as large as the data, so each has a row of its own. */
static void run_conv2d_for_mask(const call *c) {
    double *out = CudaMalloc(sizeof(double));
    Cuda_Conv2d(0, c->n ? SIDE : 0, SIDE, SIDE, SIDE, c->arrays[X], c->arrays[OUT], out);
    CudaFree(out);
}

static void run_conv2d_for_output(const call *c) {
    double *mask = CudaMalloc(sizeof(double));
    Cuda_Conv2d(0, SIDE, c->n ? SIDE : 0, 1, 1, c->arrays[X], mask, c->arrays[OUT]);
    CudaFree(mask);
}

static const function matrix_functions[] = {
    {"Cuda_Matmul", F64, 2, run_matmul, NULL},
    {"Cuda_Conv2d", F64, 1, run_conv2d_for_mask, NULL},
    {"Cuda_Conv2d", F64, 1, run_conv2d_for_output, NULL},
};

static void for_each_function(void (*test)(const function *)) {
    for (size_t i = 0; i < function_count; i++)
        test(&functions[i]);
    for (size_t i = 0; i < COUNT_OF(matrix_functions); i++)
        test(&matrix_functions[i]);
}

/* Calls with good arrays, except that array number `which` (unless -1) is `bad`. */
static void check_refusal(const function *f, int64_t n, int which, void *bad) {
    /* With these inputs and scalars no function leaves the output as it is. */
    unsigned char filling[N * sizeof(double)];
    memset(filling, 0x41, sizeof filling);
    guarded buffers[ARRAY_COUNT];
    call c = {.n = n, .scalars = {2, 3, 4}};
    for (int array = 0; array < ARRAY_COUNT; array++) {
        filling[3] = filling[7] = (unsigned char)(0x41 + array);
        buffers[array] = guarded_create(filling, N * element_size(f->type), 0);
        c.arrays[array] = array == which ? bad : buffers[array].data;
    }
    f->run(&c);
    CHECK_THAT(strstr(cv_last_error(), f->name), "%s, with array %d at %p and n %lld, says \"%s\"",
               f->name, which, bad, (long long)n, cv_last_error());
    cv_clear_error();
    CHECK_THAT(guarded_holds(buffers[OUT], filling), "%s failed, yet wrote", f->name);
    for (int array = 0; array < ARRAY_COUNT; array++)
        guarded_free(buffers[array]);
    CHECK_NO_ERROR();
}

static void refuse_bad_arrays(const function *f) {
    size_t size = element_size(f->type);
    char *block = CudaMalloc((uint32_t)(2 * size * N));
    char *ragged = CudaMalloc((uint32_t)(size * N - 1));
    double host[N] = {0};
    for (int array = 0; array < ARRAY_COUNT; array++) {
        if (!function_uses(f, array))
            continue;
        check_refusal(f, N, array, NULL);
        check_refusal(f, N, array, block + 1);
        check_refusal(f, N, array, block + size / 2);
        check_refusal(f, N, array, block + (N + 1) * size);
        check_refusal(f, N, array, ragged);
        if (check_on_gpu())
            check_refusal(f, N, array, host);
    }
    CudaFree(block);
    CudaFree(ragged);
}

static void bad_arrays_are_refused(void) { for_each_function(refuse_bad_arrays); }

/* Counted in 32 bits, the bytes of the first two lengths would wrap around to a few. */
static void bad_lengths_are_refused(void) {
    for (const function *f = functions; f < functions + function_count; f++) {
        check_refusal(f, (1 << 30) + 1, -1, NULL);
        check_refusal(f, f->type == F64 ? (1 << 29) + 1 : INT32_MAX, -1, NULL);
        check_refusal(f, f->type == F64 ? (int64_t)UINT32_MAX : -1, -1, NULL);
        check_refusal(f, f->type == F64 ? 1000 : INT32_MIN, -1, NULL);
    }
}

static void accept_no_work(const function *f) {
    char host[2];
    f->run(&(call){.n = 0});
    f->run(&(call){.n = 0, .arrays = {host, host + 1, host + 1}});
    CHECK_THAT(!*cv_last_error(), "%s with nothing to do says \"%s\"", f->name, cv_last_error());
    cv_clear_error();
}

static void no_work_succeeds_whatever_the_pointers(void) { for_each_function(accept_no_work); }

static void accept_the_end_of_a_block(const function *f) {
    size_t size = element_size(f->type);
    call c = {.n = N};
    for (int array = 0; array < ARRAY_COUNT; array++)
        c.arrays[array] = (char *)CudaMalloc((uint32_t)((N + 1) * size)) + size;
    f->run(&c);
    for (int array = 0; array < ARRAY_COUNT; array++)
        CudaFree((char *)c.arrays[array] - size);
    CudaDeviceSynchronize();
    CHECK_NO_ERROR();
}

static void an_array_may_end_where_its_block_does(void) {
    for_each_function(accept_the_end_of_a_block);
}

static void an_error_stays_until_cleared_or_replaced(void) {
    double value = 2, *block = block_create(&value, sizeof value);
    Cuda_Neg(0, 1, NULL, block);
    Cuda_Mul(0, 1, block, block, block);
    CudaMemcpy(&value, block, sizeof value, DEVICE_TO_HOST);
    CHECK(value == 4);
    CHECK_CONTAINS(cv_last_error(), "Cuda_Neg");
    Cuda_Ceil(0, 2, block, block);
    CHECK(!strstr(cv_last_error(), "Cuda_Neg"));
    CHECK_ERROR("Cuda_Ceil");
    CHECK(strcmp(cv_last_error(), "") == 0);
    CudaFree(block);
}

int main(void) {
    RUN(bad_arrays_are_refused);
    RUN(bad_lengths_are_refused);
    RUN(no_work_succeeds_whatever_the_pointers);
    RUN(an_array_may_end_where_its_block_does);
    RUN(an_error_stays_until_cleared_or_replaced);
    return check_summary();
}
