/* Keeping pending readers' values the same across a write. */
#ifndef GRAPH_READERS_H
#define GRAPH_READERS_H

#include "graph/expression.h"

/* Marks the nodes of `value` that only the write numbered `write` can read. They need no old
 * contents. `moved` is a caller's handle that goes with the write, or NULL. */
void readers_spend(const cv_array *value, const cv_array *moved, uint64_t write);
/* The bytes that expressions which outlive the write read, where they meet `written`, a stored
 * array. The count stops once it has reached the size of the storage. */
int64_t readers_need(const cv_array *written, uint64_t write);
/* Gives those expressions a copy of the old contents. */
bool readers_detach(const cv_array *written, uint64_t write);
/* `store` takes the contents of `fresh`, which takes the old contents and all their readers. */
bool readers_exchange(storage *store, storage *fresh);

/* Computes `value` into a stored array that it does not read. */
bool array_fill(const cv_array *target, const cv_array *value);
/* A view with x's layout and type, of another storage. */
cv_array *array_transplant(const cv_array *x, storage *store);

#endif
