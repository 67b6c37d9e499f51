/* Finding the readers of a part of a storage, without a look at the others. */
#ifndef GRAPH_READER_INDEX_H
#define GRAPH_READER_INDEX_H

#include "graph/node.h"

/* It must not add or remove readers. After false there are no more calls. */
typedef bool reader_visitor(void *context, edge *link);

/* Visits the readers of written's storage that may share a byte with it. False if one visit is. */
bool readers_visit(const cv_array *written, reader_visitor *visit, void *context);
void reader_index_remove(edge *link);

#endif
