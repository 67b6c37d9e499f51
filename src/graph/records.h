/* Host memory for handles, storage and nodes. An operation makes one of each, and a collector
 * frees them by the hundred, which is more than malloc() keeps at hand; so freed ones are kept. */
#ifndef GRAPH_RECORDS_H
#define GRAPH_RECORDS_H

#include "core/call.h"

typedef enum record_kind { RECORD_HANDLE, RECORD_STORAGE, RECORD_NODE } record_kind;

/* Uninitialised. It comes from malloc(), so free() may take it too. */
void *record_allocate(record_kind kind);
void record_release(record_kind kind, void *record);
/* Frees those that are kept. */
void records_trim(void);

#endif
