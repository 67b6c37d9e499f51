/* A short, seeded run of the .npy fuzzer: valid files, damaged in a few places each. */
#include "check.h"
#include "fuzz_npy.h"

#include <stdio.h>
#include <string.h>

enum { ROUNDS = 5000, MOST_BYTES = 1024, MOST_DATA = 96 };

static const struct {
    const char *descr, *shape;
    size_t data_bytes;
} arrays[] = {{"<f8", "3, 4", 96}, {">c8", "2, 1, 3", 48}, {"|b1", "7,", 7},
              {"<f2", "", 2},      {">u4", "0, 5", 0},     {"<i2", "1, 1, 1, 1, 9", 18}};

static const char *const tokens[] = {"'",
                                     "\"",
                                     "(",
                                     ")",
                                     ",",
                                     ":",
                                     "{",
                                     "}",
                                     "-",
                                     "0",
                                     "L",
                                     "\\",
                                     "True",
                                     "False",
                                     "'shape'",
                                     "'descr'",
                                     "4294967296,",
                                     "9223372036854775807,",
                                     "[(",
                                     "16",
                                     ">",
                                     "\n",
                                     "1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,"};

static uint64_t state = 1;

/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no caller passes 0 */
static size_t below(size_t count) { return check_random(&state) % count; }

static void damage_text(char *text) {
    size_t length = strlen(text), at = below(length + 1), cut = below(3);
    const char *token = below(4) ? tokens[below(COUNT_OF(tokens))] : "";
    char rest[MOST_BYTES];
    snprintf(rest, sizeof rest, "%s", text + (at + cut < length ? at + cut : length));
    snprintf(text + at, MOST_BYTES - at, "%s%s", token, rest);
}

static size_t make_file(uint8_t *file) {
    char header[MOST_BYTES];
    size_t which = below(COUNT_OF(arrays)), version = 1 + below(3), start = version == 1 ? 10 : 12;
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n",
             arrays[which].descr, below(2) ? "True" : "False", arrays[which].shape);
    for (size_t count = below(4); count > 0; count--)
        damage_text(header);
    size_t length = strlen(header), size = start + length + arrays[which].data_bytes;
    const uint8_t lead[12] = {0x93,
                              'N',
                              'U',
                              'M',
                              'P',
                              'Y',
                              (uint8_t)version,
                              0,
                              (uint8_t)length,
                              (uint8_t)(length >> 8)};
    for (size_t i = 0; i < size; i++)
        file[i] = i < start ? lead[i] : i < start + length ? header[i - start] : (int)below(256);
    return size;
}

static void damaged_files_are_read_or_refused(void) {
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t file[12 + MOST_BYTES + MOST_DATA];
        size_t size = make_file(file);
        if (below(3) == 0) {
            size_t at = below(below(2) ? 12 : size);
            file[at] = (uint8_t)below(256);
        }
        LLVMFuzzerTestOneInput(file, below(8) ? size : below(size));
    }
    CHECK(fuzz_npy_accepted > ROUNDS / 10 && fuzz_npy_accepted < ROUNDS / 2);
}

int main(void) {
    RUN(damaged_files_are_read_or_refused);
    return check_summary();
}
