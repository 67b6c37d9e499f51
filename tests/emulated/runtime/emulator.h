/* What the emulator's files share. It runs one launch at a time, on the caller's thread. */
#ifndef CUDAVEC_TESTS_EMULATED_EMULATOR_H
#define CUDAVEC_TESTS_EMULATED_EMULATOR_H

#include "../prelude/interface.h"
#include "gpu.h"

/* Memory that nothing has written reads as NaN, or as -1. */
enum { POISON = 0xff, MOST_SHARED_BYTES = 256 << 10 };

/* Calls between these files and from images are too many to go through the loader's tables. */
#pragma GCC visibility push(hidden)

/* ---- fibres.c ---- */

enum { HOST_FIBRE = MOST_THREADS };

/* Makes fibres up to that count exist. */
bool fibres_reserve(unsigned count);
/* Leaves the running fibre, until another switches to it. */
void fibre_switch(unsigned to);
/* Leaves the running fibre for good. */
_Noreturn void fibre_leave(unsigned to);
/* The next switch to each of the first `count` starts `body`, which must not return. */
void fibres_restart(unsigned count, void (*body)(void));
/* Of the running fibre. */
extern span fibre_stack;

/* ---- blocks.c ---- */

/* Runs the block of emulated_here. Gives what went wrong, or NULL. */
const char *block_run(const emulated_kernel *kernel, void **arguments, uint64_t seed);
/* Ends the block from within one of its threads. */
__attribute__((format(printf, 1, 2))) _Noreturn void thread_fault(const char *format, ...);

/* A step with which `count` steps visit each number below `count`, modulo that. */
uint64_t scrambling_step(uint64_t count);

/* ---- accesses.c ---- */

/* What a launch may touch besides blocks and a thread's stack. */
void accesses_allow(span image, span static_shared, span dynamic_shared);
/* A thread starts, or goes on after a wait. */
void accesses_count_anew(void);

#pragma GCC visibility pop

#endif
