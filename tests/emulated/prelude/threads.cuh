/* Barriers, exchanges within a warp, and atomics. */
#pragma once

#define EMULATED_SITE const char *file = __builtin_FILE(), int line = __builtin_LINE()
inline void __syncthreads(EMULATED_SITE) { emulated_barrier(0, file, line); }
inline int __syncthreads_count(int vote, EMULATED_SITE) {
    return emulated_barrier(vote, file, line);
}
inline int __syncthreads_or(int vote, EMULATED_SITE) {
    return emulated_barrier(vote, file, line) > 0;
}
inline int __syncthreads_and(int vote, EMULATED_SITE) {
    return emulated_barrier(!vote, file, line) == 0;
}

inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}

namespace emulated {

inline unsigned lane() {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}

/* The unary plus promotes as CUDA's overloads do, and like them refuses a struct. */
template <class T> union word {
    unsigned long long bits;
    decltype(+T()) value;
};

template <class T> unsigned long long bits_of(T value) {
    word<T> own = {};
    own.value = value;
    return own.bits;
}

template <class T> auto shuffle(unsigned mask, T value, unsigned source) {
    return word<T>{emulated_warp(EMULATED_SHUFFLE, mask, bits_of(value), source)}.value;
}

/* Keeps an argument out of deduction. */
template <class T> struct same { typedef T type; };

} // namespace emulated

inline void __syncwarp(unsigned mask = ~0U) { emulated_warp(EMULATED_SYNC, mask, 0, 0); }

template <class T> auto __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return emulated::shuffle(mask, value, (emulated::lane() & -width) | (source & (width - 1)));
}

/* The GPU reads five bits of a distance. */
template <class T> auto __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = 32) {
    const unsigned own = emulated::lane(), step = distance % 32;
    return emulated::shuffle(mask, value, own % width >= step ? own - step : own);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = 32) {
    const unsigned own = emulated::lane(), step = distance % 32;
    return emulated::shuffle(mask, value, own % width + step < width ? own + step : own);
}

template <class T> auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
    const unsigned own = emulated::lane(), other = own ^ (flip & 31);
    return emulated::shuffle(mask, value, other <= (own | (width - 1)) ? other : own);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    return emulated_warp(EMULATED_BALLOT, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
    return emulated_warp(EMULATED_MATCH, mask, emulated::bits_of(value), 0);
}

template <class T> unsigned __match_all_sync(unsigned mask, T value, int *all) {
    const unsigned present = __ballot_sync(mask, 1);
    *all = __match_any_sync(mask, value) == present;
    return *all ? mask : 0;
}

#define EMULATED_ATOMIC(name, result)                                             \
    template <class T> T name(T *place, typename emulated::same<T>::type value) { \
        const T old = *place;                                                     \
        *place = result;                                                          \
        return old;                                                               \
    }
EMULATED_ATOMIC(atomicAdd, old + value)
EMULATED_ATOMIC(atomicSub, old - value)
EMULATED_ATOMIC(atomicExch, value)
EMULATED_ATOMIC(atomicMin, value < old ? value : old)
EMULATED_ATOMIC(atomicMax, value > old ? value : old)
EMULATED_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
EMULATED_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
EMULATED_ATOMIC(atomicAnd, (old & value))
EMULATED_ATOMIC(atomicOr, old | value)
EMULATED_ATOMIC(atomicXor, old ^ value)

template <class T>
T atomicCAS(T *place, typename emulated::same<T>::type expected,
            typename emulated::same<T>::type value) {
    const T old = *place;
    *place = old == expected ? value : old;
    return old;
}

/* These differ only in what a GPU caches. */
#define EMULATED_LOAD(name) \
    template <class T> T name(const T *place) { return *place; }
EMULATED_LOAD(__ldg)
EMULATED_LOAD(__ldca)
EMULATED_LOAD(__ldcg)
EMULATED_LOAD(__ldcs)
EMULATED_LOAD(__ldcv)
#define EMULATED_STORE(name)                                                         \
    template <class T> void name(T *place, typename emulated::same<T>::type value) { \
        *place = value;                                                              \
    }
EMULATED_STORE(__stcg)
EMULATED_STORE(__stcs)
