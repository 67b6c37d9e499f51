/* What the CPU back end's parts share: vectorised loops, and evaluating a task. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include "core/device.h"
#include "core/threads.h"

/* ---- Loops ---- */

/* out[i] = op(a[i], b[i], c[i]), on packed values in their classes. `out` may be an operand of the
 * same class, and operands past the arity may be NULL. */
typedef void cpu_loop(void *out, const void *a, const void *b, const void *c, int64_t count);
/* The fastest loop that this processor can run. */
cpu_loop *cpu_loop_of(operation op, value_class runs_in);

/* ---- Evaluating a task ---- */

typedef struct evaluator evaluator;

/* Prepares to compute the one or two results of a task, in their classes. The task must have at
 * least one axis, and stay as it is until evaluator_close(). */
evaluator *evaluator_open(const task *work, int workers);
void evaluator_close(evaluator *self);
/* Packs the results at `count` row-major positions, from `first` on, into a buffer for each output.
 * A buffer may be NULL. */
void evaluator_read(evaluator *self, int worker, int64_t first, int64_t count,
                    void *const buffers[2]);

/* ---- The members of cpu_backend ---- */

void *cpu_allocate(device *self, int64_t bytes);
void cpu_release(device *self, void *block, int64_t bytes);
bool cpu_trim(device *self);
/* cpu_allocate() that fails the call. */
void *cpu_working_memory(int64_t bytes);

bool cpu_maps(task *const *tasks, int count);
bool cpu_some_rows(const task *work);
bool cpu_reduce(task *work);
bool cpu_compact(device *self, task *work, void **block, int64_t *count);
bool cpu_scan(device *self, task *work, const reducer *how);
bool cpu_tally(device *self, task *work, void *totals, int64_t bins);
bool cpu_sort(device *self, const sorting *work);
bool cpu_select(device *self, const selection *work);
bool cpu_search(device *self, const searching *work);
bool cpu_stencil(device *self, const stencil *work);
bool cpu_multiplies(device *self, const product *work);
bool cpu_multiply(device *self, const product *work);
bool cpu_factorise(device *self, factorisation *work);
/* Runs the work, and gives true, only if it is LU for a batch of small matrices. */
bool cpu_small_lu(factorisation *work);
bool cpu_small_eigen(device *self, const small_eigen *work);
void cpu_small_solve(const small_solve *work);
bool cpu_fourier(device *self, const fourier *work);
/* Releases the plans that cpu_fourier() keeps. */
void cpu_fourier_trim(void);

#endif
