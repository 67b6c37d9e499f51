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
