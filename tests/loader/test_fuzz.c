/* Seeded mutations of valid declarations: each is accepted soundly, or refused with a position. */
#include "check.h"
#include "fuzz_declarations.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 20000, MAX_EDITS = 4, MAX_PIECE = 40 };

static const char valid[] =
    "enum { N = (1 << 2) + 1, M }; typedef enum e { A = -1, B, } e; /* note */\n"
    "typedef struct { size_t s[N]; } S; typedef struct o o; typedef void (*cb)(void *p); // note\n"
    "struct t { char c, d[2][3]; struct { double x; } in; S s; struct t *next; cb f; };\n"
    "const char *f(float *x, S s, size_t shape[5], unsigned long long n, e mode, o **out);\n"
    "struct t g(const struct t *const *list, int (*compare)(const void *, bool), long); int "
    "h(void);";

static const char *const pieces[] = {
    "",    "*",   "(",      ")",      "[",       "]",        "{",         "}",          ",",
    ";",   "=",   "-",      "/",      "%",       "~",        "0",         "<<",         "/*",
    " S ", " o ", " void ", " long ", " const ", " enum ",   " t ",       " e ",        " N ",
    "[]",  "\n",  "\xff",   "(*)",    "[4096]",  " struct ", " typedef ", "2147483647",
};

/* Replaces a few bytes by a piece of syntax, or by another part of the valid text. */
static size_t mutate(char *text, size_t length, uint64_t *state) {
    size_t at = check_random(state) % (length + 1), removed = check_random(state) % 4;
    removed = removed < length - at ? removed : length - at;
    const char *piece = pieces[check_random(state) % COUNT_OF(pieces)];
    size_t added = strlen(piece);
    if (check_random(state) % 4 == 0) {
        piece = valid + check_random(state) % (sizeof valid - MAX_PIECE);
        added = check_random(state) % MAX_PIECE;
    }
    memmove(text + at + added, text + at + removed, length - at - removed);
    for (size_t i = 0; i < added; i++)
        text[at + i] = piece[i];
    return length + added - removed;
}

/* In a block of exactly its size, so that a sanitizer sees any read past the end. */
static bool parse_copy(const char *text, size_t length) {
    char *copy = malloc(length);
    bool accepted = copy && fuzz_declarations(memcpy(copy, text, length), length);
    free(copy);
    return accepted;
}

static void mutations_are_accepted_or_refused(void) {
    uint64_t state = 2;
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char text[sizeof valid + (size_t)MAX_EDITS * MAX_PIECE];
        size_t length = sizeof valid - 1;
        memcpy(text, valid, sizeof valid);
        for (int edits = round % MAX_EDITS; edits >= 0; edits--)
            length = mutate(text, length, &state);
        accepted += parse_copy(text, length);
    }
    CHECK_THAT(accepted > ROUNDS / 100 && accepted < ROUNDS / 2, "%d were accepted", accepted);
}

static void text_cut_inside_a_declaration_is_refused(void) {
    CHECK(parse_copy(valid, sizeof valid - 1));
    for (size_t length = 1; length < sizeof valid - 1; length++) {
        bool accepted = parse_copy(valid, length);
        if (strchr("([{,=", valid[length - 1]))
            CHECK(!accepted);
    }
}

int main(void) {
    RUN(mutations_are_accepted_or_refused);
    RUN(text_cut_inside_a_declaration_is_refused);
    return check_summary();
}
