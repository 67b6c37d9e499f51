/* The rules of the reductions and scans that are not plain sums of element-wise work. */
#ifndef OPS_REDUCE_GRADIENTS_H
#define OPS_REDUCE_GRADIENTS_H

#include "ops/formula.h"

typedef struct reduced {
    uint32_t axes;
    double number; /* a norm's p, or a variance's correction */
} reduced;

/* Each keeps its input and its output, and has `reduced` as its options. */
gradient_rule product_rule, significand_rule, variance_rule, deviation_rule, norm_rule,
    logsumexp_rule;
/* These keep x; and the second, whose inputs are x and eps, its output too. */
gradient_rule mean_square_rule, inverse_root_rule;
/* These keep only their output. */
gradient_rule softmax_rule, log_softmax_rule;
/* The inputs are x and the count. It keeps the count, and for that one's gradient the output. */
gradient_rule mean_rule;
/* Their options are an int, the axis. The first keeps nothing. */
gradient_rule cumsum_rule, cumprod_rule, logcumsumexp_rule;

#endif
