/* The scalar functions of int64. */
#ifndef SCALAR_I64_H
#define SCALAR_I64_H

#include "scalar/types.h"

#define T i64
#define UNSIGNED u64
#define OWN(name) name##_i64
#include "scalar/integer_template.h"

#endif
