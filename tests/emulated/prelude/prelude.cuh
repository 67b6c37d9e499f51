/* CUDA's names, for the host's C++ compiler. Every compile parses these files, so they include no
 * system header. One thread runs at a time, and gives way only where it waits for others. */
#pragma once

#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef decltype(sizeof 0) size_t;
typedef decltype((char *)0 - (char *)0) ptrdiff_t;

/* clang-format off */
#define EMULATED_VECTORS(name, T)                                                              \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                         \
    struct name##3 { T x, y, z; };                                                             \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };              \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                 \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                         \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
EMULATED_VECTORS(uchar, unsigned char)
EMULATED_VECTORS(ushort, unsigned short)
EMULATED_VECTORS(int, int)
EMULATED_VECTORS(uint, unsigned)
EMULATED_VECTORS(longlong, long long)
EMULATED_VECTORS(ulonglong, unsigned long long)
EMULATED_VECTORS(float, float)
EMULATED_VECTORS(double, double)
typedef uint3 dim3;
/* clang-format on */

#pragma GCC visibility push(default)
extern "C" {
#include "interface.h"
extern const emulated_image emulated_contents;
}
#pragma GCC visibility pop

#define threadIdx (emulated_here.thread)
#define blockIdx (emulated_here.block)
#define blockDim (emulated_here.block_extents)
#define gridDim (emulated_here.grid_extents)
constexpr int warpSize = 32;

#define memcpy emulated_copy

#include "maths.cuh"
#include "threads.cuh"

/* What compiler/translate.c writes calls for. */
namespace emulated {

template <class... Rest> constexpr int bound(int threads = 1024, Rest...) { return threads; }

struct dynamic_shared {
    template <class T> operator T *() const { return (T *)emulated_dynamic_shared; }
};

inline void touch_shared() {
    static thread_local volatile char anchor;
    anchor = 0;
}

template <int... INDICES> struct indices {};
template <int COUNT, int... INDICES> struct count : count<COUNT - 1, COUNT - 1, INDICES...> {};
template <int... INDICES> struct count<0, INDICES...> : indices<INDICES...> {};

/* These read the host's memory, where the host need not have aligned a parameter. */
#define EMULATED_UNCHECKED __attribute__((no_sanitize("kernel-address", "undefined")))

template <class T> EMULATED_UNCHECKED T parameter(const void *place) {
    T value;
    __builtin_memcpy(&value, place, sizeof value);
    return value;
}

template <class... Types, int... INDICES>
EMULATED_UNCHECKED void call(void (*kernel)(Types...), void **arguments, indices<INDICES...>) {
    kernel(parameter<Types>(arguments[INDICES])...);
}

template <class... Types> count<sizeof...(Types)> indices_of(void (*)(Types...));

template <class... Types> constexpr unsigned sizes[] = {sizeof(Types)..., 0};
template <class... Types> constexpr const unsigned *sizes_of(void (*)(Types...)) {
    return sizes<Types...>;
}

template <auto KERNEL> EMULATED_UNCHECKED void run(void **arguments) {
    call(KERNEL, arguments, decltype(indices_of(KERNEL))());
}

} // namespace emulated
