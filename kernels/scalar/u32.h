/* The scalar functions of uint32. */
#ifndef SCALAR_U32_H
#define SCALAR_U32_H

#include "scalar/types.h"

#define T u32
#define UNSIGNED u32
#define OWN(name) name##_u32
#include "scalar/integer_template.h"

#endif
