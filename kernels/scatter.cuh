/* Writing or adding a value at an offset that other threads may share. */
#pragma once
#include "task.cuh"

typedef OF_TYPE(element_, SCATTER) scattered_t;

__device__ __forceinline__ void add_at(i32 *place, i32 value) { atomicAdd(place, value); }
__device__ __forceinline__ void add_at(u32 *place, u32 value) { atomicAdd(place, value); }
__device__ __forceinline__ void add_at(u64 *place, u64 value) { atomicAdd(place, value); }
__device__ __forceinline__ void add_at(i64 *place, i64 value) { add_at((u64 *)place, (u64)value); }
__device__ __forceinline__ void add_at(f32 *place, f32 value) { atomicAdd(place, value); }
__device__ __forceinline__ void add_at(f64 *place, f64 value) { atomicAdd(place, value); }

template <class Complex> __device__ __forceinline__ void add_at(Complex *place, Complex value) {
    add_at(&place->re, value.re);
    add_at(&place->im, value.im);
}

/* One store where alignment allows, so that of several writers one wins whole. */
template <class Element> __device__ __forceinline__ void put_at(Element *place, Element value) {
    if (alignof(Element) == sizeof(Element) || (u64)place % sizeof(Element) == 0)
        aligned_write(place, value);
    else
        *place = value;
}

template <class Element = scattered_t>
__device__ __forceinline__ void scatter(char *data, i64 offset, result0_t value) {
    Element *place = (Element *)data + offset;
    if (offset < 0)
        return;
    if constexpr (!ACCUMULATE)
        put_at<Element>(place, OF_TYPE(store_, SCATTER)(value));
    else if constexpr (sizeof(Element) >= 4)
        add_at(place, value);
    else if (Element(value))
        *place = 1;
}
