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

/* Types under 32 bits have no atomics, so this swaps the word around the element. */
template <class Element>
__device__ __forceinline__ void add_within_word(Element *place, result0_t value) {
    u32 *word = (u32 *)((u64)place & ~3ULL);
    const u32 shift = 8 * (u32)((u64)place & 3), mask = (1U << 8 * sizeof(Element)) - 1;
    for (u32 seen = *(volatile u32 *)word;;) {
        const Element sum =
            OF_TYPE(store_, SCATTER)(OF_TYPE(load_, SCATTER)((Element)(seen >> shift)) + value);
        const u32 found =
            atomicCAS(word, seen, (seen & ~(mask << shift)) | ((u32)sum & mask) << shift);
        if (found == seen)
            return;
        seen = found;
    }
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
    else if constexpr (!LOGICAL)
        add_within_word(place, value);
    else if (Element(value))
        *place = 1;
}
