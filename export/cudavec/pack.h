/* Kernel packs: kernels compiled ahead, so that a program needs no NVRTC. Making one takes NVRTC
 * but no GPU. `cudavec pack` is a command over these functions. */
#ifndef CUDAVEC_PACK_H
#define CUDAVEC_PACK_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The file cudavec.pack beside the library, which owns the text. CV_FILE_ERROR says why it is not
 * in use: it is absent, damaged or from another version. */
cv_status cv_pack_path(const char **path);

/* Most kernels are tuned to the layout of their operands. Each of those has a general form, which
 * gives the same results more slowly, and runs where the tuned one cannot be had. */
typedef enum cv_collection {
    CV_COLLECT_NOTHING = 0,
    CV_COLLECT_GENERAL = 1,
    CV_COLLECT_ALL = 2
} cv_collection;

/* Which kernels of the work that follows are collected for cv_pack_write(). Work on the CPU gives
 * those that a GPU would run. CUDAVEC_RECORD=FILE starts with CV_COLLECT_ALL, and also adds what is
 * collected to that file. */
cv_status cv_pack_collect(cv_collection kernels);

/* Collects the kernels of such a record, or of a pack. */
cv_status cv_pack_add(const char *path);

/* Compiles all that has been collected, and gives how many kernels that is. `architectures` is a
 * list such as "sm_80,sm_90", of up to 32; the pack also gets PTX for the oldest. The only file
 * that it replaces is a pack. */
cv_status cv_pack_write(int64_t *kernels, const char *path, const char *architectures);

#ifdef __cplusplus
}
#endif

#endif
