/* The arguments of stencil.cu, which explains its settings, and where its inputs lie. */
#pragma once
#include VALUE_HEADER

#define JOINED(name, class) name##_##class
#define OF_CLASS(name, class) JOINED(name, class)
#define OWN(name) OF_CLASS(name, VALUE)

typedef VALUE value;

enum { WARP = 32, CHUNK = 16 };

struct stencil_axis {
    i64 input, mask, output, origin;
};

struct stencil_arguments {
    const value *input, *mask;
    value *output;
    stencil_axis batch, z, y, x;
    int wrap;
};

__device__ __forceinline__ void multiply_add(f32 &sum, f32 a, f32 b) { sum = fmaf(a, b, sum); }
__device__ __forceinline__ void multiply_add(f64 &sum, f64 a, f64 b) { sum = fma(a, b, sum); }
template <class Complex>
__device__ __forceinline__ void multiply_add(Complex &sum, Complex a, Complex b) {
    multiply_add(sum.re, a.re, b.re);
    multiply_add(sum.re, -a.im, b.im);
    multiply_add(sum.im, a.re, b.im);
    multiply_add(sum.im, a.im, b.re);
}

__device__ __noinline__ i64 modulo(i64 at, i64 extent) { return (at % extent + extent) % extent; }

/* The input position that `at` stands for, or -1 where the input is 0. */
__device__ __forceinline__ i64 resolve(i64 at, i64 extent, bool wrap) {
    if ((u64)at < (u64)extent)
        return at;
    if (!wrap)
        return -1;
    at += at < 0 ? extent : -extent;
    return (u64)at < (u64)extent ? at : modulo(at, extent);
}

/* The number of the input's row or plane at `at`, within its plane or volume `outer`; or -1. */
__device__ __forceinline__ i64 descend(i64 outer, const stencil_axis &axis, i64 at, bool wrap) {
    at = resolve(at - axis.origin, axis.input, wrap);
    return (outer | at) < 0 ? -1 : outer * axis.input + at;
}

template <class Index> __device__ __forceinline__ Index split_off(Index &index, Index extent) {
    const Index inner = index % extent;
    index /= extent;
    return inner;
}
