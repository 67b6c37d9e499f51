/* The one version of CUDA from which a process takes all of NVIDIA's libraries. */
#ifndef CORE_TOOLKIT_H
#define CORE_TOOLKIT_H

#include "core/call.h"

enum { OLDER_CUDA = 12, NEWER_CUDA = 13 };

/* The oldest compute capability that a version serves. */
static inline int toolkit_oldest_capability(int major) { return major == OLDER_CUDA ? 60 : 75; }

/* Gives the major version that serves this machine best, or 0 if it has neither. It fails, with 0,
 * if CUDAVEC_CUDA_VERSION is something else. It pauses. */
int toolkit_choose(void);

/* CUDA does not survive a fork. Once it has started, a child has this set. */
extern bool toolkit_is_forked;
void toolkit_note_start(void);

#endif
