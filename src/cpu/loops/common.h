/* What the loops share. */
#ifndef CPU_LOOPS_COMMON_H
#define CPU_LOOPS_COMMON_H

#include "cpu/loops.h"
#include "scalar/c128.h"
#include "scalar/c64.h"
#include "scalar/i32.h"
#include "scalar/i64.h"
#include "scalar/u32.h"
#include "scalar/u64.h"

/* A SPECIALISED function is inlined into callers that give it constants. An INDEPENDENT loop has no
 * step that reads what another step writes, so it vectorises without tests for overlap. */
#if defined __clang__
#define SPECIALISED static inline __attribute__((always_inline))
#define INDEPENDENT
#elif defined __GNUC__
#define SPECIALISED static inline __attribute__((always_inline))
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define SPECIALISED static inline
#define INDEPENDENT
#endif

/* A loop of one vector instruction spends as long again on counting, unless it is unrolled. */
#if defined __AVX2__ && defined __GNUC__ && !defined __clang__
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/* Into the second-level cache, where runs a power of two apart do not evict each other so soon. */
#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch((const void *)(address), 0, 2)
#else
#define PREFETCH(address) (void)(address)
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_EACH_FROM(i, first, count) INDEPENDENT for (int64_t i = (first); i < (count); i++)
#define FOR_EACH(i, count) FOR_EACH_FROM (i, 0, count)

/* X(class, ...) for each class of a set in operations.def. */
#define EACH_I32(X, ...) X(i32, __VA_ARGS__)
#define EACH_U64(X, ...) X(u64, __VA_ARGS__)
#define EACH_F32(X, ...) X(f32, __VA_ARGS__)
#define EACH_C128(X, ...) X(c128, __VA_ARGS__)
#define EACH_INTEGER(X, ...) \
    X(i32, __VA_ARGS__) X(u32, __VA_ARGS__) X(i64, __VA_ARGS__) X(u64, __VA_ARGS__)
#define EACH_FLOAT(X, ...) X(f32, __VA_ARGS__) X(f64, __VA_ARGS__)
#define EACH_COMPLEX(X, ...) X(c64, __VA_ARGS__) X(c128, __VA_ARGS__)
#define EACH_REAL(X, ...) EACH_INTEGER(X, __VA_ARGS__) EACH_FLOAT(X, __VA_ARGS__)
#define EACH_ALL(X, ...) EACH_REAL(X, __VA_ARGS__) EACH_COMPLEX(X, __VA_ARGS__)

/* The head of a cpu_loop. */
#define LOOP(name) \
    static void name(void *out, const void *a, const void *b, const void *c, int64_t count)

#endif
