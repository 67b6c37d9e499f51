/* Commands: all the work that a device is given, as data. None is empty. */
#ifndef CORE_COMMAND_H
#define CORE_COMMAND_H

#include "core/factorisation.h"
#include "core/fourier.h"
#include "core/keys.h"
#include "core/layers.h"
#include "core/task.h"

/* out[p] is the sum over q of mask[q] * in[p + q - origin], for each of `batch` packed, row-major
 * volumes. Outside the input, `in` is 0 or wraps around. The type is float32, float64, complex64 or
 * complex128. An infinity or NaN reaches only the sums that contain it, and a sum that is not
 * finite is added again of shrunken factors. */
typedef struct stencil {
    cv_dtype dtype;
    const void *input, *mask;
    void *output;
    int64_t batch;
    int64_t input_shape[3], mask_shape[3], output_shape[3], origin[3];
    bool wrap;
} stencil;

/* Element (i, j) of matrix k is data[k * step + i * lead + j], or with i and j exchanged if it is
 * transposed. `lead` is at least the length of a stored row, and `step` is not negative. */
typedef struct matrix {
    const void *data;
    int64_t lead, step;
    bool transposed;
} matrix;

/* `batch` packed, row-major products of a (rows x inner) and b (inner x columns). */
typedef struct product {
    cv_dtype dtype;
    int64_t batch, rows, columns, inner;
    matrix a, b;
    void *output;
    /* Only on a GPU. With a bias, a vector that is added to each row, there is one product. */
    const void *bias;
    cv_activation activation; /* after the bias: none, ReLU, or GELU by tanh */
    bool tf32;
    bool wide; /* only on a GPU, with no bias: 16-bit floats give float32 */
} product;

static inline cv_dtype product_dtype(const product *work) {
    return work->wide ? CV_FLOAT32 : work->dtype;
}

/* A back end may rearrange the tasks that it is given. */
typedef enum command_kind {
    COMMAND_ZERO, /* `move`, with no `from` */
    /* `move`, between any two of this device and the host, or another GPU. With `host`, one side
     * may be host memory, which is ready to read or reuse on return. */
    COMMAND_COPY,
    /* `maps`: tasks from task_simplify(), in order. After a failure none has run. */
    COMMAND_MAP,
    COMMAND_REDUCE, /* `reduce`, from task_group() */
    /* `scan`, from task_group() of one axis: stores the running fold of result 0 along it, with
     * add, mul, maximum, minimum or logaddexp. With two outputs, result 1 is an i64 position that
     * goes with the maximum or minimum so far: a NaN wins, and of equals the latest. Outputs are
     * packed alike. A product of floats is of significands, and result 1 is their i64 exponents:
     * output 0 gets whole values unless output 1 is stored too. */
    COMMAND_SCAN,
    /* `compact`, from task_merge(): packs result 0, in the type of output 0, wherever result 1 (a
     * bool) is set. It sets `count`, and `block` to memory from device_allocate(), or to NULL. */
    COMMAND_COMPACT,
    /* `tally`, from task_merge(): counts result 0, an i64 below `bins`, into int64 totals, unless
     * it is negative. If there is a result 1, an f64, it adds that to float64 totals instead. */
    COMMAND_TALLY,
    COMMAND_SORT,
    COMMAND_SELECT,
    COMMAND_SEARCH,
    COMMAND_STENCIL,
    COMMAND_MULTIPLY,
    COMMAND_FACTORISE,
    COMMAND_SMALL_EIGEN,
    COMMAND_SMALL_SOLVE,
    COMMAND_FOURIER,
    COMMAND_CONVOLVE, /* from here on, only on a GPU */
    COMMAND_ATTEND,
    COMMAND_USER,
    COMMAND_KINDS
} command_kind;

typedef struct command {
    command_kind kind;
    void *stream; /* NULL, or for a map a caller's CUDA stream */
    union {
        struct {
            void *to;
            const void *from;
            int64_t bytes;
            bool host;
            bool after_mark; /* to the host, after only the work that device_mark() has followed */
        } move;
        struct {
            task *const *tasks;
            int count;
        } maps;
        task *reduce;
        struct {
            task *work;
            reducer how;
        } scan;
        struct {
            task *work;
            void *block;
            int64_t count;
        } compact;
        struct {
            task *work;
            void *totals;
            int64_t bins;
        } tally;
        const sorting *sort;
        const selection *select;
        const searching *search;
        const stencil *stencil;
        const product *multiply;
        factorisation *factorise;
        const small_eigen *small_eigen;
        const small_solve *small_solve;
        const fourier *fourier;
        const convolution_layer *convolve;
        const attention_layer *attend;
        const user_kernel *user;
    };
} command;

const char *command_name(const command *order);

/* Calls `visit` for the bounds of all the memory that a command reads or writes. */
typedef void buffer_visitor(void *context, memory_span touched);
void command_visit_buffers(const command *order, buffer_visitor *visit, void *context);

/* How many tasks it has, and where they are. */
int command_tasks(task *const **tasks, const command *order);
/* A copy that needs nothing of the original. `memory` has command_bytes(), aligned to 16. */
size_t command_bytes(const command *order);
command *command_copy_into(void *memory, const command *order);
/* Replaces each of a copy's addresses of device memory, but for NULL. */
typedef void *address_map(void *context, const void *address);
void command_map_addresses(command *order, address_map *function, void *context);

#endif
