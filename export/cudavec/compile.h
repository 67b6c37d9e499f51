/* Programs: the commands of one run of a function, which can be given again to other arrays without
 * the function. A binding's `compile` keeps one for each signature. @raw */
#ifndef CUDAVEC_COMPILE_H
#define CUDAVEC_COMPILE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cv_program cv_program;
typedef struct cv_run cv_run;

/* From here on this thread's calls are recorded, and nothing runs. `results` gets a stand-in for
 * each argument. Any other array that the calls use is kept by the program, and read or written in
 * each run. It fails while cv_is_tracing(). */
cv_status cv_program_begin(cv_program **program, cv_array **results,
                           const cv_array *const *arguments, int64_t count);
/* Ends the recording, whether or not it succeeds. `outputs` are what each run is to give. The
 * stand-ins, and the arrays made meanwhile, can then only be released. */
cv_status cv_program_end(cv_program *program, const cv_array *const *outputs, int64_t count);
/* Whether these have the shapes, strides, types, devices, names and sharing of the arguments that
 * it was recorded with, and the default device, the default type, fusion and TF32 are as they were.
 */
bool cv_program_accepts(const cv_program *program, const cv_array *const *arguments, int64_t count);
/* Gives a new array for each output. If it checks positions or matrices it waits for the device at
 * its end, and a failed check has stopped every later write. Threads may share a program. @waits */
cv_status cv_program_run(cv_array **results, int64_t result_count, const cv_program *program,
                         const cv_array *const *arguments, int64_t count);
/* It accepts NULL. One that is still being recorded must be freed on its own thread. */
void cv_program_free(cv_program *program);

/* ---- The same run in short waits, for a host that must stay awake to signals ---- */

/* A program that passes values between devices waits midway too. This waits at most `seconds` for
 * other work that would hold up such a wait, and gives whether it is done. A host that gives up
 * here has had no part of the program run. @waits */
cv_status cv_program_wait(bool *done, const cv_program *program, double seconds);
/* As cv_program_run(), up to its first wait. `run` gets NULL if there is none; otherwise the
 * results mean nothing until cv_run_wait() is done. @waits */
cv_status cv_program_start(cv_run **run, cv_array **results, int64_t result_count,
                           const cv_program *program, const cv_array *const *arguments,
                           int64_t count);
/* Waits at most `seconds`, goes on up to the next wait if it can, and gives whether the run is
 * done. It fails if a check has. The program must still exist. @waits */
cv_status cv_run_wait(bool *done, cv_run *run, double seconds);
/* It accepts NULL. Queued work goes on, and a failed check still stops later writes. What follows a
 * wait that is not over never runs. */
void cv_run_free(cv_run *run);

#ifdef __cplusplus
}
#endif

#endif
