/* The scalar functions of float64. */
#ifndef SCALAR_F64_H
#define SCALAR_F64_H

#include "scalar/philox.h"
#include "scalar/power.h"

/* The top bits, as a number from 0 up to 1. */
SCALAR f64 fraction_of_f64(u64 bits) {
    /* In two halves, since few processors convert vectors of 64-bit integers. */
    return (f64)(i32)(bits >> 38) * 0x1p-26 + (f64)(i32)(bits >> 11 & 0x7ffffff) * 0x1p-53;
}

/* Above 0 and at most 1. */
SCALAR f64 open_fraction_of_f64(u64 bits) { return fraction_of_f64(bits) + 0x1p-53; }

#define T f64
#define COMPLEX c128
#define DIGITS 53
#define BITS u64
#define BIAS 1023
#define SHRINKING SCALAR_SHRINKING_F64
#define OWN(name) name##_f64
#define MATH(name) name
#include "scalar/float_template.h"

#endif
