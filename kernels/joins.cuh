/* What a fold starts from, and how it joins two values. Every join commutes. */
#pragma once
#include "task_arguments.cuh"

/* An ordered fold is one whose bits depend on how its values are paired. */
template <class Value, Value (*JOIN)(Value, Value), bool IS_ORDERED> struct plain_fold {
    typedef Value value;
    static constexpr bool ORDERED = IS_ORDERED;
    static __device__ __forceinline__ value identity(Value given) { return given; }
    static __device__ __forceinline__ value join(value a, value b) { return JOIN(a, b); }
};

/* Its values are the unbounded numbers of scalar/guarded_sum.h. */
template <class Value, class Pair, Pair (*JOIN)(Pair, Pair)> struct unbounded_sum {
    typedef Value plain;
    struct value {
        Pair pair;
        value() = default;
        __device__ __forceinline__ value(Pair both) : pair(both) {}
        __device__ __forceinline__ value(Value x) : pair{x, x} {}
        __device__ __forceinline__ operator Value() const { return pair.re; }
    };
    static constexpr bool ORDERED = true;
    static __device__ __forceinline__ value identity(Value given) { return given; }
    static __device__ __forceinline__ value join(value a, value b) { return JOIN(a.pair, b.pair); }
};

/* A tuned kernel adds plainly, and again as `unbounded` where that fails. A draft does the latter.
 * UNBOUNDED names the member in which a lane has its terms for that. */
#ifdef DRAFT
#define UNBOUNDED(term) part##term
template <class Value, class Pair, Value (*ADD)(Value, Value), Pair (*JOIN)(Pair, Pair)>
using guarded_sum = unbounded_sum<Value, Pair, JOIN>;
#else
#define UNBOUNDED(term) again##term
template <class Value, class Pair, Value (*ADD)(Value, Value), Pair (*JOIN)(Pair, Pair)>
struct guarded_sum : plain_fold<Value, ADD, true> {
    typedef unbounded_sum<Value, Pair, JOIN> unbounded;
};
#endif

template <class Value, class Position> struct ranked {
    Value value;
    Position position;
};

/* A NaN beats any number, and of equals the lowest position wins. */
template <class Value, class Position, i32 (*BEATS)(Value, Value)> struct contest {
    typedef ranked<Value, Position> value;
    static constexpr bool ORDERED = false;
    static __device__ __forceinline__ value identity(Value given) {
        return {given, (Position)(~0ULL >> (65 - 8 * sizeof(Position)))};
    }
    static __device__ __forceinline__ value join(value a, value b) {
        const bool a_is_nan = a.value != a.value, b_is_nan = b.value != b.value;
        const bool b_wins = b.position < a.position
                                ? b_is_nan | (!a_is_nan & !BEATS(a.value, b.value))
                                : !a_is_nan & (b_is_nan | BEATS(b.value, a.value));
        return {b_wins ? b.value : a.value, b_wins ? b.position : a.position};
    }
};

#define NAME(term, pass, given, ...) typedef __VA_ARGS__ fold##term;
FOLDS(NAME)
#define IDENTITY(term, given) fold##term::identity(given)
