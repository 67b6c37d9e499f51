/* The scalar functions of complex64. */
#ifndef SCALAR_C64_H
#define SCALAR_C64_H

#include "scalar/f32.h"

#define T c64
#define R f32
#define LARGE 0x1p24F
#define EXTREME 0x1p120F
#define ROOT 0x1p65F
#define OWN(name) name##_c64
#define PART(name) name##_f32
#include "scalar/complex_template.h"

#endif
