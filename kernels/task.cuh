/* Placing, loading, computing and storing a lane of a task. */
#pragma once
#include "task_arguments.cuh"

/* For names that are themselves settings. */
#define JOINED(a, b) a##b
#define OF_TYPE(prefix, type) JOINED(prefix, type)
#define OF_RESULT0(name) RESULT0(name)

/* Where a lane starts. */
struct position {
    index_t at[DIMS];
};

/* Sets the axes from FIRST up to END from a row-major count of their lanes. */
template <int FIRST, int END>
__device__ __forceinline__ void locate(const task_arguments &t, position &p, index_t lane) {
#pragma unroll
    for (int d = END - 1; d >= FIRST; d--) {
        index_t outer = 0;
        if (d > FIRST) {
#if WIDE
            outer = lane / (index_t)t.axes[d].count;
#else
            outer = (__umulhi(lane, t.axes[d].magic) + lane) >> t.axes[d].shift;
#endif
        }
        p.at[d] = (lane - outer * (index_t)t.axes[d].count) * (d == DIMS - 1 ? LANES : 1);
        lane = outer;
    }
}

/* How many of the lane's elements exist. */
__device__ __forceinline__ int lane_length(const task_arguments &t, const position &p) {
    if (LANES == 1)
        return 1;
    const index_t left = (index_t)t.axes[DIMS - 1].extent - p.at[DIMS - 1];
    return left < LANES ? (int)left : LANES;
}

template <class Offset>
__device__ __forceinline__ Offset last_stride(const task_operand &o, int pattern) {
    return pattern == BROADCAST ? 0 : pattern <= UNIT ? 1 : (Offset)o.strides[DIMS - 1];
}

template <class Offset>
__device__ __forceinline__ Offset offset_of(const task_operand &o, const position &p, int pattern) {
    Offset offset = (Offset)p.at[DIMS - 1] * last_stride<Offset>(o, pattern);
#pragma unroll
    for (int d = 0; d < DIMS - 1; d++)
        offset += (Offset)p.at[d] * (Offset)o.strides[d];
    return offset;
}

template <class Element>
struct alignas(sizeof(Element) * LANES < 16 ? sizeof(Element) * LANES : 16) lane_of {
    Element at[LANES];
};

/* The machine word that moves a value of this size, or a piece of it, in one access. Copying a
 * struct of narrow elements would take an access for every four of them. */
template <int BYTES> struct word_of { typedef uint4 type; };
template <> struct word_of<8> { typedef uint2 type; };
template <> struct word_of<4> { typedef u32 type; };
template <> struct word_of<2> { typedef unsigned short type; };
template <> struct word_of<1> { typedef unsigned char type; };

template <class Value>
__device__ __forceinline__ void aligned_read(Value &value, const void *place) {
    typedef typename word_of<sizeof(Value)>::type word;
    word words[sizeof(Value) / sizeof(word)];
#pragma unroll
    for (int i = 0; i < (int)(sizeof(Value) / sizeof(word)); i++)
        words[i] = ((const word *)place)[i];
    memcpy(&value, words, sizeof value);
}

template <class Value>
__device__ __forceinline__ void aligned_write(void *place, const Value &value) {
    typedef typename word_of<sizeof(Value)>::type word;
    word words[sizeof(Value) / sizeof(word)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int i = 0; i < (int)(sizeof(Value) / sizeof(word)); i++)
        ((word *)place)[i] = words[i];
}

/* A short lane repeats its first element, so that the program sees only values that exist. */
template <int PATTERN, bool WHOLE, class Element>
__device__ __forceinline__ void read_lane(lane_of<Element> &lane, const task_operand &o,
                                          const position &p, int length) {
    const Element *first = (const Element *)o.data + offset_of<offset_t>(o, p, PATTERN);
    if (PATTERN == VECTOR && WHOLE) {
        aligned_read(lane, first);
    } else if (PATTERN != TILED) {
#pragma unroll
        for (int k = 0; k < LANES; k++)
            lane.at[k] = first[(WHOLE || k < length ? k : 0) * last_stride<offset_t>(o, PATTERN)];
    }
}

/* A VECTOR counter starts each lane at a multiple of LANES. Shown that, the compiler lets a lane's
 * random numbers share their generator's block. */
template <int PATTERN, bool WHOLE, class Value>
__device__ __forceinline__ void count_lane(lane_of<Value> &lane, const task_operand &o,
                                           const position &p, int length) {
    const Value first = (Value)o.start + offset_of<Value>(o, p, PATTERN);
#pragma unroll
    for (int k = 0; k < LANES; k++)
        lane.at[k] = PATTERN == VECTOR
                         ? (first & -LANES) | k
                         : first + (WHOLE || k < length ? k : 0) * last_stride<Value>(o, PATTERN);
}

template <int PATTERN, bool WHOLE, class Element>
__device__ __forceinline__ void write_lane(const lane_of<Element> &lane, const task_operand &o,
                                           const position &p, int length, i64 shift) {
    Element *first = (Element *)o.data + shift + offset_of<offset_t>(o, p, PATTERN);
    if (PATTERN == VECTOR && WHOLE) {
        aligned_write(first, lane);
    } else {
#pragma unroll
        for (int k = 0; k < LANES; k++)
            if (WHOLE || k < length)
                first[k * last_stride<offset_t>(o, PATTERN)] = lane.at[k];
    }
}

/* The inputs of one lane, as they are in memory. */
struct lane_inputs {
#define MEMBER(input, type, pattern) lane_of<element_##type> in##input;
    LOADS(MEMBER)
#undef MEMBER
#define MEMBER(input, type, pattern) lane_of<type> in##input;
    COUNTERS(MEMBER)
#undef MEMBER
};

struct lane_results {
    result0_t first[LANES];
    result1_t second[LANES];
};

/* WHOLE promises that length is LANES. Loading is apart from computing so that a thread can have
 * the loads of several lanes in flight. */
template <bool WHOLE>
__device__ __forceinline__ void task_load(const task_arguments &t, lane_inputs &in,
                                          const position &p, int length) {
#define READ(input, type, pattern) \
    read_lane<pattern, WHOLE>(in.in##input, t.operands[input], p, length);
    LOADS(READ)
#undef READ
#define COUNT(input, type, pattern) \
    count_lane<pattern, WHOLE>(in.in##input, t.operands[input], p, length);
    COUNTERS(COUNT)
#undef COUNT
}

/* Loads N lanes, which must all exist, with one branch between whole lanes and short ones. */
template <int N>
__device__ __forceinline__ void task_load_all(const task_arguments &t, lane_inputs (&in)[N],
                                              const position (&p)[N]) {
    bool whole = true;
#pragma unroll
    for (int n = 0; n < N; n++)
        whole &= lane_length(t, p[n]) == LANES;
    if (whole) {
#pragma unroll
        for (int n = 0; n < N; n++)
            task_load<true>(t, in[n], p[n], LANES);
    } else {
#pragma unroll
        for (int n = 0; n < N; n++)
            task_load<false>(t, in[n], p[n], lane_length(t, p[n]));
    }
    /* Again, since the compiler loses sight of their low bits where the branches meet. */
#define RECOUNT(input, type, pattern)                                  \
    _Pragma("unroll") for (int n = 0; pattern == VECTOR && n < N; n++) \
        count_lane<pattern, true>(in[n].in##input, t.operands[input], p[n], LANES);
    COUNTERS(RECOUNT)
#undef RECOUNT
}

__device__ __forceinline__ void task_compute(const task_arguments &t, const lane_inputs &in,
                                             lane_results &r) {
    SCALARS
#pragma unroll
    for (int k = 0; k < LANES; k++) {
        PROGRAM
    }
}

/* Stores the first `length` results, `shift` elements past their place. */
template <bool WHOLE>
__device__ __forceinline__ void task_store(const task_arguments &t, const lane_results &r,
                                           const position &p, int length, i64 shift = 0){
#define RESULT_0 r.first
#define RESULT_1 r.second
#define WRITE(output, type, pattern)                                                          \
    {                                                                                         \
        lane_of<element_##type> lane;                                                         \
        _Pragma("unroll") for (int k = 0; k < LANES; k++) lane.at[k] =                        \
            store_##type(RESULT_##output[k]);                                                 \
        write_lane<pattern, WHOLE>(lane, t.operands[INPUT_COUNT + output], p, length, shift); \
    }
    STORES(WRITE)
#undef WRITE
}

/* Stores as much of a lane as exists. */
__device__ __forceinline__ void task_store_lane(const task_arguments &t, const lane_results &r,
                                                const position &p, i64 shift = 0) {
    const int length = lane_length(t, p);
    if (length == LANES)
        task_store<true>(t, r, p, LANES, shift);
    else
        task_store<false>(t, r, p, length, shift);
}
