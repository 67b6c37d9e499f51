/* Complex arithmetic for a user's element-wise expression. */
#pragma once
#include "scalar/c128.h"
#include "scalar/c64.h"

#define USER_OPERATOR(Complex, Real, symbol, name)                                          \
    SCALAR Complex operator symbol(Complex a, Complex b) { return name##_##Complex(a, b); } \
    SCALAR Complex operator symbol(Complex a, Real b) { return a symbol as_##Complex(b); }  \
    SCALAR Complex operator symbol(Real a, Complex b) { return as_##Complex(a) symbol b; }

#define USER_COMPLEX(Complex, Real)                                        \
    SCALAR Complex as_##Complex(Real x) { return make_##Complex(x, 0); }   \
    SCALAR Complex as_##Complex(c64 z) { return to_##Complex##_c64(z); }   \
    SCALAR Complex as_##Complex(c128 z) { return to_##Complex##_c128(z); } \
    SCALAR Complex operator-(Complex z) { return neg_##Complex(z); }       \
    USER_OPERATOR(Complex, Real, +, add)                                   \
    USER_OPERATOR(Complex, Real, -, sub)                                   \
    USER_OPERATOR(Complex, Real, *, mul)                                   \
    USER_OPERATOR(Complex, Real, /, div)

USER_COMPLEX(c64, f32)
USER_COMPLEX(c128, f64)
