/* Commands for one GPU that are run again and again, each time perhaps at other addresses. */
#ifndef CORE_SEQUENCE_H
#define CORE_SEQUENCE_H

#include "core/command.h"

typedef struct sequence {
    int count;
    /* A command of this run. It lasts until the next is asked for, and may be rearranged. */
    command *(*command_at)(void *context, int place);
    void *context;
    /* As much as device_prepare() has asked for. */
    void *scratch;
    int64_t scratch_bytes;
    /* The place of what the back end keeps from run to run, which starts as NULL. If it is NULL
     * itself, nothing is kept. One run at a time may use it. */
    void **kept;
    const bool *changed; /* for each command, since the last run that was given `kept` */
} sequence;

#endif
