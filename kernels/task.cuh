/* Placing, loading, computing and storing a lane of a task. */
#pragma once
#include "task_arguments.cuh"

/* For names that are themselves settings. */
#define JOINED(a, b) a##b
#define OF_TYPE(prefix, type) JOINED(prefix, type)
#define OF_RESULT0(name) RESULT0(name)

template <class Float> __device__ __forceinline__ bool is_finite(Float x) {
    return (Float)fabs(x) < (Float)SCALAR_INFINITY;
}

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
    if (LANES == 1 || WHOLE_LANES)
        return LANES;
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

__device__ __forceinline__ index_t position_along(const position &p, int axis, int k) {
    index_t at = p.at[DIMS - 1] + k;
#pragma unroll
    for (int d = 0; d < DIMS - 1; d++)
        at = d == axis ? p.at[d] : at;
    return at;
}

/* What an input's bends add to the offset of a lane's element k. */
template <int INPUT>
__device__ __forceinline__ offset_t bends_of(const task_arguments &t, const position &p, int k) {
    offset_t offset = 0;
#define ADD(input, bend, kind, own_axis, ...) \
    if constexpr (input == INPUT)             \
        offset += bend_offset<kind>(          \
            t.bends[bend], position_along(p, own_axis < 0 ? t.bends[bend].axis : own_axis, k));
    BENDS(ADD, )
#undef ADD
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

/* Memory that STREAMS is global, and leaves the caches first. */
template <bool STREAMS = false, class Value>
__device__ __forceinline__ void aligned_read(Value &value, const void *place) {
    typedef typename word_of<sizeof(Value)>::type word;
    word words[sizeof(Value) / sizeof(word)];
#pragma unroll
    for (int i = 0; i < (int)(sizeof(Value) / sizeof(word)); i++)
        words[i] = STREAMS ? __ldcs((const word *)place + i) : ((const word *)place)[i];
    memcpy(&value, words, sizeof value);
}

template <bool STREAMS = false, class Value>
__device__ __forceinline__ void aligned_write(void *place, const Value &value) {
    typedef typename word_of<sizeof(Value)>::type word;
    word words[sizeof(Value) / sizeof(word)];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (int i = 0; i < (int)(sizeof(Value) / sizeof(word)); i++)
        if (STREAMS)
            __stcs((word *)place + i, words[i]);
        else
            ((word *)place)[i] = words[i];
}

/* Narrow elements come in the aligned words that hold them, which are then shifted into place. */
template <class Element>
__device__ __forceinline__ void unaligned_read(lane_of<Element> &lane, const Element *first) {
    if constexpr (sizeof(Element) < 4 && sizeof lane >= 8) {
        constexpr int WORDS = sizeof lane / 4;
        const u32 skipped = (u32)(u64)first & 3;
        const u32 *place = (const u32 *)((const char *)first - skipped);
        u32 words[WORDS + 1];
#pragma unroll
        for (int i = 0; i <= WORDS; i++)
            words[i] = place[i < WORDS || skipped ? i : 0];
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skipped);
        memcpy(&lane, words, sizeof lane);
    } else {
#pragma unroll
        for (int k = 0; k < LANES; k++)
            lane.at[k] = first[k];
    }
}

template <class Word, int COUNT, class Value>
__device__ __forceinline__ void words_take(Word (&words)[COUNT], const Value &value) {
    memcpy(words, &value, sizeof value);
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Word) == 4)
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            asm("" : "+r"(words[i]));
#endif
}

/* A short lane repeats its first element, so that the program sees only values that exist. */
template <int INPUT, int PATTERN, int TWIN, bool WHOLE, class Element>
__device__ __forceinline__ void read_lane(lane_of<Element> &lane, const task_arguments &t,
                                          const position &p, int length) {
    const Element *data = (const Element *)t.operands[INPUT].data;
    const offset_t straight = offset_of<offset_t>(t.operands[TWIN], p, PATTERN);
    const offset_t bent = bends_of<INPUT>(t, p, 0);
    const Element *first = data + (straight + bent);
    if constexpr (PATTERN == TILED) {
    } else if constexpr (PATTERN == VECTOR && WHOLE) {
        aligned_read<GATHERS>(lane, first);
    } else if constexpr (PATTERN == UNIT && WHOLE) {
        unaligned_read(lane, first);
    } else if constexpr (PATTERN == BENT_RUN && WHOLE) {
        /* The branches meet in whole words, or each narrow element would take a register. */
        typedef typename word_of<(sizeof lane < 4 ? sizeof lane : 4)>::type word;
        word words[sizeof lane / sizeof(word)];
        if (bends_of<INPUT>(t, p, LANES - 1) != bent + LANES - 1) {
#pragma unroll
            for (int k = 0; k < LANES; k++)
                lane.at[k] = data[straight + bends_of<INPUT>(t, p, k)];
            words_take(words, lane);
        } else if ((u64)first % alignof(lane_of<Element>) == 0) {
            aligned_read(words, first);
        } else {
            unaligned_read(lane, first);
            words_take(words, lane);
        }
        memcpy(&lane, words, sizeof lane);
    } else {
#pragma unroll
        for (int k = 0; k < LANES; k++) {
            const int at = WHOLE || k < length ? k : 0;
            const offset_t step = at * last_stride<offset_t>(t.operands[TWIN], PATTERN);
            lane.at[k] =
                PATTERN >= BENT ? data[straight + step + bends_of<INPUT>(t, p, at)] : first[step];
        }
    }
}

/* A VECTOR counter starts each lane at a multiple of LANES. Shown that, the compiler lets a lane's
 * random numbers share their generator's block. */
template <int INPUT, int PATTERN, bool WHOLE, class Value>
__device__ __forceinline__ void count_lane(lane_of<Value> &lane, const task_arguments &t,
                                           const position &p, int length) {
    const task_operand &o = t.operands[INPUT];
    const Value first = (Value)o.start + offset_of<Value>(o, p, PATTERN);
#pragma unroll
    for (int k = 0; k < LANES; k++) {
        const int at = WHOLE || k < length ? k : 0;
        lane.at[k] = PATTERN == VECTOR
                         ? (first & -LANES) | k
                         : first + at * last_stride<Value>(o, PATTERN) + bends_of<INPUT>(t, p, at);
    }
}

template <int PATTERN, bool WHOLE, class Element>
__device__ __forceinline__ void write_lane(const lane_of<Element> &lane, char *data,
                                           const task_operand &o, const position &p, int length) {
    Element *first = (Element *)data + offset_of<offset_t>(o, p, PATTERN);
    if (PATTERN == VECTOR && WHOLE) {
        aligned_write<GATHERS>(first, lane);
    } else {
#pragma unroll
        for (int k = 0; k < LANES; k++)
            if (WHOLE || k < length)
                first[k * last_stride<offset_t>(o, PATTERN)] = lane.at[k];
    }
}

/* The inputs of one lane, as they are in memory. */
struct lane_inputs {
#define MEMBER(input, type, ...) lane_of<element_##type> in##input;
    LOADS(MEMBER)
#undef MEMBER
#define MEMBER(input, type, ...) lane_of<type> in##input;
    COUNTERS(MEMBER)
#undef MEMBER
};

struct lane_results {
#define MEMBER(Value, member) Value member[LANES];
    RESULTS(MEMBER)
#undef MEMBER
};

constexpr u32 EVERY_PASS = ~0U;

/* WHOLE promises that length is LANES. Loading is apart from computing so that a thread can have
 * the loads of several lanes in flight. */
template <bool WHOLE, u32 PASSES = EVERY_PASS>
__device__ __forceinline__ void task_load(const task_arguments &t, lane_inputs &in,
                                          const position &p, int length) {
#define READ(input, type, pattern, twin, passes) \
    if constexpr ((passes & PASSES) != 0)        \
        read_lane<input, pattern, twin, WHOLE>(in.in##input, t, p, length);
    LOADS(READ)
#undef READ
#define COUNT(input, type, pattern, twin, passes) \
    if constexpr ((passes & PASSES) != 0)         \
        count_lane<input, pattern, WHOLE>(in.in##input, t, p, length);
    COUNTERS(COUNT)
#undef COUNT
}

/* Loads N lanes, which must all exist, with one branch between whole lanes and short ones. */
template <u32 PASSES = EVERY_PASS, int N>
__device__ __forceinline__ void task_load_all(const task_arguments &t, lane_inputs (&in)[N],
                                              const position *p) {
    bool whole = true;
#pragma unroll
    for (int n = 0; n < N; n++)
        whole &= lane_length(t, p[n]) == LANES;
    if (whole) {
#pragma unroll
        for (int n = 0; n < N; n++)
            task_load<true, PASSES>(t, in[n], p[n], LANES);
    } else {
#pragma unroll
        for (int n = 0; n < N; n++)
            task_load<false, PASSES>(t, in[n], p[n], lane_length(t, p[n]));
    }
    /* Again, since the compiler loses sight of their low bits where the branches meet. */
#define RECOUNT(input, type, pattern, ...)                             \
    _Pragma("unroll") for (int n = 0; pattern == VECTOR && n < N; n++) \
        count_lane<input, pattern, true>(in[n].in##input, t, p[n], LANES);
    COUNTERS(RECOUNT)
#undef RECOUNT
}

#ifdef PROGRAM
__device__ __forceinline__ void task_compute(const task_arguments &t, const lane_inputs &in,
                                             lane_results &r) {
    SCALARS
#pragma unroll
    for (int k = 0; k < LANES; k++) {
        PROGRAM
    }
}
#endif

/* Declares `lane`, with a result's values as they lie in memory. */
#define LANE_TO_STORE(lane, type, values) \
    lane_of<element_##type> lane;         \
    _Pragma("unroll") for (int k = 0; k < LANES; k++) lane.at[k] = store_##type(values[k]);

/* Stores the first `length` results. */
template <bool WHOLE, u32 PASSES = EVERY_PASS>
__device__ __forceinline__ void task_store(const task_arguments &t, const lane_results &r,
                                           const position &p, int length) {
#define WRITE(output, type, pattern, twin, passes, member)                                        \
    if constexpr ((passes & PASSES) != 0) {                                                       \
        LANE_TO_STORE(lane, type, r.member)                                                       \
        write_lane<pattern, WHOLE>(lane, t.operands[INPUT_COUNT + output].data, t.operands[twin], \
                                   p, length);                                                    \
    }
    STORES(WRITE)
#undef WRITE
}

/* Stores as much of a lane as exists. */
template <u32 PASSES = EVERY_PASS>
__device__ __forceinline__ void task_store_lane(const task_arguments &t, const lane_results &r,
                                                const position &p) {
    const int length = lane_length(t, p);
    if (length == LANES)
        task_store<true, PASSES>(t, r, p, LANES);
    else
        task_store<false, PASSES>(t, r, p, length);
}
