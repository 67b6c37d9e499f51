/* Two steps of arithmetic in one loop, each rounded as if alone. A loop of one step is bound by its
 * stores, so this takes little longer. */
#include "cpu/loops/common.h"

#define STEP_ADD(class, x, y) add_##class(x, y)
#define STEP_SUB(class, x, y) sub_##class(x, y)
#define STEP_MUL(class, x, y) mul_##class(x, y)
#define STEP_SUB_FROM(class, x, y) sub_##class(y, x)

#define EACH_SECOND(X, class, FIRST) \
    X(class, FIRST, ADD) X(class, FIRST, SUB) X(class, FIRST, MUL) X(class, FIRST, SUB_FROM)
#define EACH_OF_CLASS(class, X) \
    EACH_SECOND(X, class, ADD) EACH_SECOND(X, class, SUB) EACH_SECOND(X, class, MUL)
#define EACH_CHAIN(X) EACH_I32(EACH_OF_CLASS, X) EACH_FLOAT(EACH_OF_CLASS, X)

#define CHAIN_LOOP(class, FIRST, SECOND)                                 \
    LOOP(chain_##FIRST##_##SECOND##_##class) {                           \
        const class *x = a, *y = b, *z = c;                              \
        UNROLLED FOR_EACH (i, count)((class *)out)[i] =                  \
            STEP_##SECOND(class, STEP_##FIRST(class, x[i], y[i]), z[i]); \
    }
EACH_CHAIN(CHAIN_LOOP)

#define CHAIN_ENTRY(class, FIRST, SECOND) \
    [CLASS_##class][LINK_##FIRST][LINK_##SECOND] = chain_##FIRST##_##SECOND##_##class,
