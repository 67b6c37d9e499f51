/* The scalar functions of complex128. */
#ifndef SCALAR_C128_H
#define SCALAR_C128_H

#include "scalar/contest.h"
#include "scalar/f64.h"

#define T c128
#define R f64
#define LARGE 0x1p53
#define EXTREME 0x1p1016
#define ROOT 0x1p513
#define OWN(name) name##_c128
#define PART(name) name##_f64
#include "scalar/complex_template.h"

#endif
