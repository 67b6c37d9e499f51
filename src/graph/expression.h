/* What the files of this layer share. */
#ifndef GRAPH_EXPRESSION_H
#define GRAPH_EXPRESSION_H

#include "graph/graph.h"

/* What expression_new() makes. The operands broadcast to the shape. */
typedef struct recipe {
    expression_kind kind;
    operation op;
    cv_dtype runs_in, dtype;
    cv_order order;
    device *device;
    const cv_array *const *operands;
    int operand_count;
} recipe;

/* A pending array of the operands' broadcast shape, cut to the limits. */
cv_array *expression_new(const recipe *wanted);
/* The type that an expression takes an operand in. */
cv_dtype expression_operand_dtype(const expression *node, int index);
/* Whether the result must be rounded from its class to its type. */
bool expression_narrows(const expression *node);

/* Stores whatever keeps the values, or an expression's operands, out of one kernel over `size`
 * elements. Afterwards each pending array among them and below them can be computed in place. */
bool values_settle(const cv_array *const *values, int count, int64_t size);
bool expression_settle(const expression *node);

/* A number that no earlier walk, kernel or write has had. */
uint64_t serial_next(void);

/* Computes a storage if it is pending. */
bool storage_evaluate(storage *store);
/* Runs an element-wise task, and counts it. */
bool task_run(task *work, device *where);
/* x as a task's operand, broadcast to the task's shape. */
void operand_describe(operand *described, const cv_array *x, int ndim);

/* Whether two arrays are the same elements in the same places. */
bool arrays_coincide(const cv_array *a, const cv_array *b);
/* Whether a thread of the task may read what another writes. */
bool task_has_hazard(const task *work);

#endif
