#include "check.h"
#include "loader/loader.h"

#include <cudavec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static declarations *parse(const char *text) {
    loader_error error = {""};
    declarations *set = declarations_parse(text, strlen(text), &error);
    if (!CHECK_THAT(set != NULL, "%s", error.text))
        exit(check_summary());
    return set;
}

static void check_refused(const char *text, const char *part) {
    loader_error error = {""};
    declarations *set = declarations_parse(text, strlen(text), &error);
    CHECK_THAT(!set, "accepted: %.200s", text);
    CHECK_CONTAINS(error.text, part);
    declarations_free(set);
}

static void prototypes_are_read(void) {
    static const char *const cases[][2] = {
        {"int f();", "int f(void)"},
        {"\xef\xbb\xbf extern /* a */ void // b\r\n f ( void ) ;;", "void f(void)"},
        {"long unsigned int long f(signed, short int b, char signed c, unsigned);",
         "unsigned long long f(int, short b, signed char c, unsigned int)"},
        {"char const *f(const char *const *restrict names, _Bool b);",
         "const char *f(const char *const *names, bool b)"},
        {"enum { N = 5 }; void f(size_t shape[N], const long long m[2][3], int any[]);",
         "void f(size_t shape[5], const long long m[2][3], int *any)"},
        {"typedef struct o *h, o; h f(o **a, struct o *b);", "h f(o **a, struct o *b)"},
        {"typedef void (*cb)(int), fn(void); int f(cb a, fn b, int (*c)(char), void (*)(void));",
         "int f(cb a, fn *b, function *c, function *)"},
        {"typedef int row[3]; void f(const row r);", "void f(const int r[3])"},
        {"typedef int int32_t; int g(int), f(int32_t a); int f(int b);", "int f(int32_t a)"},
        {"enum f { A }; enum f f(enum f f);", "enum f f(enum f f)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        declarations *set = parse(cases[i][0]);
        prototype_text text;
        CHECK_CONTAINS(loader_spell(&text, declarations_function(set, "f")), cases[i][1]);
        declarations_free(set);
    }
}

#define DEFINE_AND_QUOTE(name, ...) __VA_ARGS__ static const char name[] = #__VA_ARGS__;

/* clang-format off */
DEFINE_AND_QUOTE(compiled_too,
    enum { A, B = 010, C, D = 0x1F, E = -2147483647 - 1, F = (1 << 4 | 3) ^ (~C & 0xfU),
           G = 2 + 3 * 4 - 7 / 2 % 2, H = 256 >> 2 >> 1, };
    typedef struct mixed {
        char a; double b; short c[3];
        struct { char d; long e; } inner[2];
        bool f; struct mixed *next; float g, h[2][2]; char last;
    } mixed;)
/* clang-format on */

static void constants_agree_with_the_compiler(void) {
    declarations *set = parse(compiled_too);
    const int values[] = {A, B, C, D, E, F, G, H};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        CHECK_INT(declarations_constant(set, (char[]){(char)('A' + i), 0})->value, values[i]);
    CHECK(!declarations_constant(set, "mixed") && !declarations_function(set, "A"));
    declarations_free(set);
}

static void layouts_agree_with_the_compiler(void) {
    declarations *set = parse(compiled_too);
    const ctype *type = declarations_typedef(set, "mixed");
    const int64_t offsets[] = {offsetof(mixed, a),     offsetof(mixed, b), offsetof(mixed, c),
                               offsetof(mixed, inner), offsetof(mixed, f), offsetof(mixed, next),
                               offsetof(mixed, g),     offsetof(mixed, h), offsetof(mixed, last)};
    CHECK(ctype_size(type) == sizeof(mixed) && ctype_alignment(type) == _Alignof(mixed));
    CHECK(type->record->field_count == COUNT_OF(offsets));
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        CHECK_INT((int64_t)type->record->fields[i].offset, offsets[i]);
    declarations_free(set);
}

static void errors_say_where_and_why(void) {
    static const char *const cases[][2] = {
        {"int f(void);\n\n  foo g(void);", "line 3, column 3: unknown type 'foo'"},
        {"int f(int a int b);", "line 1, column 13: expected ',' or ')', found 'int'"},
        {"int f(void)", "line 1, column 12: expected ';', found the end of the text"},
        {"int f(void);\n/* open", "line 2, column 1: this comment never ends"},
        {"#include <math.h>", "line 1, column 1: preprocessor lines"},
        {"int printf(const char *, ...);", "column 26: variadic"},
        {"int f(int @);", "column 11: unexpected character '@'"},
        {"int f\xc3\xa9(void);", "column 6: unexpected byte 0xc3"},
        {"int errno;", "'errno' is a variable"},
        {"union u { int a; };", "'union' is not supported"},
        {"long double f(void);", "'long double' is not supported"},
        {"long long long long long f(void);", "do not make a type"},
        {"unsigned float f(void);", "do not make a type"},
        {"struct s { int a : 3; };", "bit-fields"},
        {"struct s { int a, a; };", "already a field 'a'"},
        {"struct s { struct s inner; };", "the size of 'struct s' is unknown"},
        {"struct s { int a[]; };", "is unknown"},
        {"struct s { };", "expected a type, found '}'"},
        {"struct s { int a; }; struct s { int a; };", "'struct s' is already defined"},
        {"struct s { struct s { int a; } b; };", "'struct s' is already defined"},
        {"struct s; enum s { A };", "already names 'struct s'"},
        {"enum missing f(void);", "unknown type 'enum missing'"},
        {"enum { A, A };", "column 11: 'A' is already declared"},
        {"enum { A = 2147483647, B };", "column 24: this value does not fit"},
        {"enum { A = 1 << 31 };", "does not fit"},
        {"enum { A = 99999999999999999999999 };", "not a 32-bit integer"},
        {"enum { A = 09 };", "not a 32-bit integer"},
        {"enum { A = 1 / 0 };", "division by zero"},
        {"enum { A = 1 << 64 };", "0 to 31 bits"},
        {"int f(int); int f(double);", "column 17: 'f' is already declared"},
        {"typedef char size_t;", "'size_t' is already declared"},
        {"int f(void x);", "cannot be void"},
        {"int f(int, void);", "cannot be void"},
        {"int f[2](void);", "cannot return an array"},
        {"void f(int a[0]);", "at least one element"},
        {"void f(int a[N]);", "expected a number or an enum constant, found 'N'"},
        {"typedef double big[2147483647][2147483647];", "at most 16777216 bytes"},
        {"struct s { char a[16777216], b; };", "at most 16777216 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refused(cases[i][0], cases[i][1]);
}

/* `middle` is repeated, with each '@' in it replaced by a number that counts up. */
static const char *repeat(const char *before, const char *middle, int count, const char *after) {
    static char text[LOADER_MAX_TEXT + 64];
    int used = snprintf(text, 64, "%s", before);
    for (int i = 0; i < count; i++) {
        for (const char *c = middle; *c; c++) {
            if (*c == '@')
                used += snprintf(text + used, 12, "%d", i);
            else
                text[used++] = *c;
        }
    }
    snprintf(text + used, 32, "%s", after);
    return text;
}

static void limits_hold_exactly(void) {
    static const struct {
        const char *before, *middle, *after;
        int limit;
        const char *error;
    } cases[] = {
        {"", " ", "", LOADER_MAX_TEXT, "longer than the limit"},
        {"int ", "f", "(void);", LOADER_MAX_NAME, "longer than 127 bytes"},
        {"int f(int", ", int", ");", LOADER_MAX_PARAMETERS - 1, "at most 32 parameters"},
        {"struct s {", "int a@;", "};", LOADER_MAX_FIELDS, "at most 256 fields"},
        {"int ", "*", "f(void);", LOADER_MAX_DEPTH, "more than 16 deep"},
        {"typedef int a", "[1]", ";", LOADER_MAX_DEPTH, "more than 16 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *before = cases[i].before, *middle = cases[i].middle, *after = cases[i].after;
        declarations_free(parse(repeat(before, middle, cases[i].limit, after)));
        check_refused(repeat(before, middle, cases[i].limit + 1, after), cases[i].error);
    }
}

static void endless_nesting_is_refused(void) {
    static const char *const cases[][2] = {
        {"enum { A = ", "("}, {"enum { A = ", "-"}, {"", "struct {"}, {"int f(", "int (*)("}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refused(repeat(cases[i][0], cases[i][1], 100000, ""), "more than 16 deep");
}

static void many_functions_keep_their_order(void) {
    declarations *set = parse(repeat("", "int f@(void);", 5000, ""));
    CHECK(declarations_function(set, "f0") == declarations_function_at(set, 0));
    CHECK(declarations_function(set, "f4999") == declarations_function_at(set, 4999));
    CHECK(declarations_function_at(set, 4999) && !declarations_function_at(set, 5000));
    declarations_free(set);
}

static void the_librarys_own_declarations_are_read(void) {
    declarations *set = parse(cv_declarations());
    int depth = 0;
    const ctype *base =
        ctype_base(declarations_function(set, "cv_cat")->parameters[1].type, &depth);
    CHECK(strcmp(base->name, "cv_array") == 0 && base->is_const && depth == 2);
    CHECK_INT(declarations_constant(set, "CV_DEVICE_DEFAULT")->value, CV_DEVICE_DEFAULT);
    loader_error error;
    CHECK(ctype_size(declarations_parse_type(set, "cv_subscript[2]", &error)) ==
          sizeof(cv_subscript[2]));
    CHECK(!declarations_parse_type(set, "int x", &error));
    CHECK_CONTAINS(error.text, "unexpected name 'x'");
    CHECK(!declarations_parse_type(set, "struct cv_array { int a; }", &error));
    declarations_free(set);
}

int main(void) {
    RUN(prototypes_are_read);
    RUN(constants_agree_with_the_compiler);
    RUN(layouts_agree_with_the_compiler);
    RUN(errors_say_where_and_why);
    RUN(limits_hold_exactly);
    RUN(endless_nesting_is_refused);
    RUN(many_functions_keep_their_order);
    RUN(the_librarys_own_declarations_are_read);
    return check_summary();
}
