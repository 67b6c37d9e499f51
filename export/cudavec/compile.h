/* Programs: the commands of one run of a function, which can be given again to other arrays without
 * the function. A binding's `compile` keeps one for each signature. @raw */
#ifndef CUDAVEC_COMPILE_H
#define CUDAVEC_COMPILE_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cv_program cv_program;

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
/* Waits at most `seconds` for other work that lies ahead of the program's checks, and gives whether
 * it is done. A host calls it in a loop before a run, as it does cv_wait_for(). @waits */
cv_status cv_program_wait(bool *done, const cv_program *program, double seconds);
/* It accepts NULL. One that is still being recorded must be freed on its own thread. */
void cv_program_free(cv_program *program);

#ifdef __cplusplus
}
#endif

#endif
