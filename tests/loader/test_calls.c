/* The calling convention from C, so that it is also checked where no Lua runs. */
#include "check.h"
#include "loader/loader.h"

#include <stdlib.h>
#include <string.h>

#include "sample.inc"

static loader sample;

static void call(const char *name, void *result, void **arguments) {
    loader_error error = {""};
    const cfunction *function = loader_function(&sample, name, &error);
    if (CHECK_THAT(function != NULL, "%s", error.text))
        loader_call(function, result, arguments);
}

static void numbers_fill_registers_and_stack(void) {
    double result = 0;
    call("weigh", &result,
         (void *[]){&(int8_t){1}, &(float){2}, &(long){3}, &(double){4}, &(long long){5},
                    &(unsigned){6}, &(short){7}, &(float){8}, &(size_t){9}, &(int){1}});
    CHECK(result == 1234567891);
}

static void narrow_results_write_only_their_own_bytes(void) {
    int8_t bytes[2] = {0, 7};
    call("same_int8", bytes, (void *[]){&(int8_t){-5}});
    CHECK(bytes[0] == -5 && bytes[1] == 7);
    BoolND flags[2] = {{{0}}, {{7, 7, 7, 7, 7}}};
    call("invert_flags", flags, (void *[]){&(BoolND){{1, 0, 0, 1, 0}}});
    CHECK(memcmp(flags, "\0\1\1\0\1\7\7\7\7\7", sizeof flags) == 0);
}

static void structs_go_by_value(void) {
    SizeND shape = {{2, 0, 0, 0, 3}}, reversed = {{0}};
    void *arguments[] = {&(float){1}, &shape, &(BoolND){{4, 0, 0, 0, 5}}, &(VecND){{6, 0, 0, 0, 7}},
                         &(int){8}};
    double result = 0;
    call("weigh_structs", &result, arguments);
    CHECK(result == 12345678 && arguments[1] == &shape);
    call("reverse_shape", &reversed, (void *[]){&shape});
    CHECK(reversed.s[0] == 3 && reversed.s[4] == 2);
    point swapped = {0, 0};
    call("swap_point", &swapped, (void *[]){&(point){1, 2}});
    CHECK(swapped.x == 2 && swapped.y == 1);
}

static void functions_that_cannot_be_called_are_refused(void) {
    const char *text = "struct hidden; int negate(struct hidden h); int absent(void);"
                       "typedef struct { char bytes[4097]; } big; big primes(void);";
    static const char *const cases[][2] = {
        {"negate", "negate: 'struct hidden' goes by value, but its fields are not declared"},
        {"primes", "primes: 'big' goes by value, but has more than 4096 bytes"},
        {"absent", "'absent' is declared, but the library does not export it"},
        {"big", "no function 'big' is declared"},
    };
    loader odd;
    loader_error error;
    if (!CHECK(loader_open(&odd, getenv("SAMPLE_LIBRARY"), text, strlen(text), &error)))
        return;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!loader_function(&odd, cases[i][0], &error));
        CHECK_CONTAINS(error.text, cases[i][1]);
    }
    loader_close(&odd);
    loader_close(&odd);
}

int main(void) {
    loader_error error = {""};
    bool opened = loader_open_with_file(&sample, getenv("SAMPLE_LIBRARY"),
                                        getenv("SAMPLE_DECLARATIONS"), &error);
    if (!CHECK_THAT(opened, "%s", error.text))
        return check_summary();
    RUN(numbers_fill_registers_and_stack);
    RUN(narrow_results_write_only_their_own_bytes);
    RUN(structs_go_by_value);
    RUN(functions_that_cannot_be_called_are_refused);
    loader_close(&sample);
    return check_summary();
}
