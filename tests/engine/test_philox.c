/* The random stream against Philox4x32-10, written here from its definition. */
#include "support.h"

#include <math.h>
#include <string.h>

enum { COUNT = 5003 };

static void philox(uint32_t block[4], uint32_t key0, uint32_t key1) {
    for (int round = 0; round < 10; round++) {
        uint64_t first = UINT64_C(0xD2511F53) * block[0], second = UINT64_C(0xCD9E8D57) * block[2];
        const uint32_t next[4] = {(uint32_t)(second >> 32) ^ block[1] ^ key0, (uint32_t)second,
                                  (uint32_t)(first >> 32) ^ block[3] ^ key1, (uint32_t)first};
        memcpy(block, next, sizeof next);
        key0 += 0x9E3779B9;
        key1 += 0xBB67AE85;
    }
}

/* Known answers that were published with the generator. */
static void the_reference_is_philox(void) {
    uint32_t zeros[4] = {0}, pi[4] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    philox(zeros, 0, 0);
    philox(pi, 0xa4093822, 0x299f31d0);
    CHECK(!memcmp(zeros, (uint32_t[]){0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}, 16));
    CHECK(!memcmp(pi, (uint32_t[]){0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}, 16));
}

/* The elements are the top `digits` bits of each word from the counter `first` on, or for float64
 * of each pair of words. */
static void check_uniforms(const cv_array *x, uint64_t seed, uint64_t first, int digits) {
    static double values[COUNT];
    CHECK_OK(cv_to_host(values, sizeof values, NEW(cv_cast, x, CV_FLOAT64), CV_ROW_MAJOR));
    int wrong = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        const uint64_t word = digits > 32 ? 2 * i + 1 : i, counter = first + word / 4;
        uint32_t block[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
        philox(block, (uint32_t)seed, (uint32_t)(seed >> 32));
        uint64_t bits = (uint64_t)block[word % 4] << 32 | (digits > 32 ? block[word % 4 - 1] : 0);
        wrong += values[i] != ldexp((double)(bits >> (64 - digits)), -digits);
    }
    CHECK_THAT(wrong == 0, "%d uniforms of %d digits are wrong", wrong, digits);
}

static cv_array *draw(cv_dtype dtype) { return NEW(cv_rand, DIMS(COUNT), dtype, HERE); }

static void the_first_seed_is_0(void) { check_uniforms(draw(CV_FLOAT64), 0, 0, 53); }

static void draws_take_the_next_counters_when_they_are_made(void) {
    const uint64_t seed = UINT64_C(0xfedcba9876543210), count = COUNT;
    cv_manual_seed(seed);
    cv_array *doubles = draw(CV_FLOAT64), *floats = draw(CV_FLOAT32);
    NEW(cv_randn, DIMS(COUNT), CV_FLOAT32, HERE);
    NEW(cv_randint, 0, 9, DIMS(COUNT), CV_INT8, HERE);
    cv_array *halves = draw(CV_FLOAT16), *brain_floats = draw(CV_BFLOAT16);
    cv_array *on_cpu = NEW(cv_rand, DIMS(COUNT), CV_FLOAT32, CV_DEVICE_CPU);
    cv_manual_seed(1);
    check_uniforms(on_cpu, seed, 6 * count, 24);
    check_uniforms(brain_floats, seed, 5 * count, 8);
    check_uniforms(halves, seed, 4 * count, 11);
    check_uniforms(floats, seed, count, 24);
    check_uniforms(doubles, seed, 0, 53);
}

static void counters_pass_32_bits(void) {
    const int64_t skipped = (INT64_C(1) << 32) - 100;
    cv_manual_seed(7);
    NEW(cv_rand, DIMS(skipped), CV_FLOAT16, HERE);
    check_uniforms(draw(CV_FLOAT64), 7, skipped, 53);
}

static void a_failed_draw_takes_no_counters(void) {
    cv_array *result = NULL;
    cv_manual_seed(7);
    cv_set_fusion(false);
    CHECK_OK(cv_set_memory_limit(HERE, MIB));
    CHECK_INT(cv_rand(&result, DIMS(MIB), CV_FLOAT64, HERE), CV_OUT_OF_MEMORY);
    CHECK_INT(cv_rand(&result, DIMS(3), CV_INT32, HERE), CV_TYPE_ERROR);
    check_uniforms(draw(CV_FLOAT64), 7, 0, 53);
}

static void a_random_array_is_the_same_in_every_kernel(void) {
    cv_array *sums[2];
    for (int stored = 0; stored < 2; stored++) {
        cv_manual_seed(3);
        cv_array *x = NEW(cv_randn, DIMS(40, 50), CV_FLOAT32, HERE);
        if (stored)
            evaluated(x);
        sums[stored] = NEW(cv_empty, DIMS(40, 50), CV_FLOAT32, CV_COLUMN_MAJOR, HERE);
        CHECK_OK(cv_assign(sums[stored], NEW(cv_add, x, x)));
        CHECK(digest(NEW(cv_sub, sums[stored], x)) == digest(x));
    }
    CHECK(digest(sums[0]) == digest(sums[1]));
}

int main(void) {
    TEST(the_reference_is_philox);
    TEST(the_first_seed_is_0);
    TEST(draws_take_the_next_counters_when_they_are_made);
    TEST(counters_pass_32_bits);
    TEST(a_failed_draw_takes_no_counters);
    TEST(a_random_array_is_the_same_in_every_kernel);
    return check_summary();
}
