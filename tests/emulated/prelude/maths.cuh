/* CUDA's maths, from the C library, and its intrinsics on numbers. */
#pragma once

/* CUDA also gives the float function under the double's name. Other types become doubles. */
#define EMULATED_MATHS_1(name)       \
    extern "C" double name(double);  \
    extern "C" float name##f(float); \
    template <class T, class = emulated::only_float<T>> float name(T x) { return name##f(x); }
#define EMULATED_MATHS_2(name)                                                 \
    extern "C" double name(double, double);                                    \
    extern "C" float name##f(float, float);                                    \
    template <class T, class = emulated::only_float<T>> float name(T a, T b) { \
        return name##f(a, b);                                                  \
    }

namespace emulated {
template <class T> struct if_float {};
template <> struct if_float<float> { typedef float type; };
template <class T> using only_float = typename if_float<T>::type;
} // namespace emulated

/* clang-format off */
#define EMULATED_UNARY(X)                                                                          \
    X(fabs) X(floor) X(ceil) X(trunc) X(rint) X(round) X(sqrt) X(cbrt) X(exp) X(exp2) X(expm1)     \
    X(log) X(log2) X(log10) X(log1p) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh)  \
    X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(lgamma) X(tgamma)
#define EMULATED_BINARY(X)                                                                         \
    X(fmax) X(fmin) X(fmod) X(remainder) X(pow) X(hypot) X(atan2) X(copysign) X(nextafter)
EMULATED_UNARY(EMULATED_MATHS_1)
EMULATED_BINARY(EMULATED_MATHS_2)
/* clang-format on */

extern "C" {
double fma(double, double, double), ldexp(double, int), frexp(double, int *), jn(int, double);
float fmaf(float, float, float), ldexpf(float, int), frexpf(float, int *);
}
template <class T, class = emulated::only_float<T>> float fma(T a, T b, T c) {
    return fmaf(a, b, c);
}
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
inline float frexp(float x, int *exponent) { return frexpf(x, exponent); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }

template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }
template <class T> auto abs(T x) { return x <= 0 ? 0 - x : +x; }

/* As in CUDA, unsigned wins over signed, and a number over a NaN. */
template <class A, class B> auto min(A a, B b) {
    const decltype(a + b) x = a, y = b;
    return x < y || y != y ? x : y;
}

template <class A, class B> auto max(A a, B b) {
    const decltype(a + b) x = a, y = b;
    return x > y || y != y ? x : y;
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) >> shift % 32;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) << shift % 32 >> 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    const unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

#define EMULATED_REINTERPRET(name, To, From) \
    inline To name(From x) { return __builtin_bit_cast(To, x); }
EMULATED_REINTERPRET(__float_as_int, int, float)
EMULATED_REINTERPRET(__float_as_uint, unsigned, float)
EMULATED_REINTERPRET(__int_as_float, float, int)
EMULATED_REINTERPRET(__uint_as_float, float, unsigned)
EMULATED_REINTERPRET(__double_as_longlong, long long, double)
EMULATED_REINTERPRET(__longlong_as_double, double, long long)
