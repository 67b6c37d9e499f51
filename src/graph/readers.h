/* Keeping pending readers' values the same across a write. Each write has a serial, and `written`
 * is stored unless a comment says otherwise. */
#ifndef GRAPH_READERS_H
#define GRAPH_READERS_H

#include "graph/evaluation.h"

/* Marks the nodes of `value` that only the write can read. They need no old contents. `moved` is a
 * caller's handle that goes with the write, or NULL. */
void readers_spend(const cv_array *value, const cv_array *moved, uint64_t write);
/* Lists the nodes that outlive the write and are much smaller than what they read of it, such as
 * reductions. It costs less to store them than to copy that. */
bool readers_list_small(storage_list *small, const cv_array *written, uint64_t write);
/* Whether the nodes that outlive it read as many bytes there as the whole storage has. */
bool readers_need_all(const cv_array *written, uint64_t write);
/* Gives those nodes a copy of the old contents. */
bool readers_detach(const cv_array *written, uint64_t write);
/* Before readers_exchange(), which then cannot fail. */
bool readers_prepare_exchange(storage *store);
/* `store` takes the contents of `fresh`, which takes the old ones, pending or not, and all their
 * readers. */
void readers_exchange(storage *store, storage *fresh);

/* A view with x's layout and type, of another storage. */
cv_array *array_transplant(const cv_array *x, storage *store);

#endif
