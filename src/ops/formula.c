#include "ops/formula.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

typedef struct parser {
    const char *next, *letters;
    const cv_array *const *values;
} parser;

static bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static size_t word_length(const char *words) {
    size_t length = 0;
    while (is_letter(words[length]) ||
           (length > 0 && (is_digit(words[length]) || words[length] == '_')))
        length++;
    return length;
}

static bool accept(parser *in, const char *token) {
    in->next += strspn(in->next, " ");
    const size_t length = strlen(token);
    const bool found = strncmp(in->next, token, length) == 0;
    in->next += found ? length : 0;
    return found;
}

static bool is_number(const cv_array *x) {
    return x && array_is_weak(x) && !dtype_is_complex(x->dtype);
}

static double number_of(const cv_array *x) {
    return scalar_cast(x->value, x->dtype, CV_FLOAT64).f64;
}

static const cv_array *number_read(parser *in) {
    double digits = 0, scale = 0;
    for (; is_digit(*in->next) || *in->next == '.'; in->next++) {
        scale = *in->next == '.' ? 1 : 10 * scale;
        digits = *in->next == '.' ? digits : 10 * digits + (*in->next - '0');
    }
    return scale > 0 ? weak_float(digits / scale) : weak_int((int64_t)digits);
}

static const cv_array *binary_read(parser *in, int least_rank);

static const cv_array *call_read(parser *in, const char *name, size_t length) {
    int op = 0;
    while (op < OP_COUNT &&
           (operation_rows[op].name[0] != name[0] ||
            strncmp(operation_rows[op].name, name, length) != 0 || operation_rows[op].name[length]))
        op++;
    const cv_array *operands[MAX_ARITY] = {NULL};
    for (int i = 0; i < MAX_ARITY && (i == 0 || accept(in, ",")); i++)
        operands[i] = binary_read(in, 0);
    if (!accept(in, ")") || op == OP_COUNT)
        fail(CV_UNSUPPORTED, "a formula of the library's is wrong at \"%.32s\"", name);
    if (call_failed() || !operands[0])
        return NULL;
    const bool idle = (op == OP_conj || op == OP_real) && !dtype_is_complex(operands[0]->dtype);
    return idle ? operands[0] : array_apply((operation)op, operands);
}

static const cv_array *term_read(parser *in) {
    if (accept(in, "-")) {
        const cv_array *x = term_read(in);
        return is_number(x) ? weak_float(-number_of(x)) : apply1(OP_neg, x);
    }
    if (accept(in, "!"))
        return apply1(OP_logical_not, term_read(in));
    if (accept(in, "(")) {
        const cv_array *x = binary_read(in, 0);
        accept(in, ")");
        return x;
    }
    const char *word = in->next;
    const size_t length = word_length(word);
    if (length == 0)
        return number_read(in);
    in->next += length;
    if (length == 1)
        return in->values[strchr(in->letters, *word) - in->letters];
    if (accept(in, "("))
        return call_read(in, word, length);
    return weak_float(*word == 'p'   ? 3.141592653589793
                      : *word == 'l' ? 0.6931471805599453
                                     : INFINITY);
}

static const cv_array *combine(operation op, const cv_array *a, const cv_array *b) {
    if (op > OP_div || !is_number(a) || !is_number(b))
        return apply2(op, a, b);
    const double x = number_of(a), y = number_of(b);
    return weak_float(op == OP_add ? x + y : op == OP_sub ? x - y : op == OP_mul ? x * y : x / y);
}

static const cv_array *binary_read(parser *in, int least_rank) {
    static const struct {
        const char *sign;
        operation op;
        int rank;
    } signs[] = {{"*", OP_mul, 4}, {"/", OP_div, 4},         {"+", OP_add, 3},
                 {"-", OP_sub, 3}, {"<=", OP_le, 2},         {">=", OP_ge, 2},
                 {"<", OP_lt, 2},  {">", OP_gt, 2},          {"==", OP_eq, 2},
                 {"!=", OP_ne, 2}, {"&", OP_logical_and, 1}, {"|", OP_logical_or, 0}};
    const cv_array *x = term_read(in);
    for (size_t i = 0; i < COUNT_OF(signs) && signs[i].rank >= least_rank;) {
        const bool found = accept(in, signs[i].sign);
        if (found)
            x = combine(signs[i].op, x, binary_read(in, signs[i].rank + 1));
        i = found ? 0 : i + 1;
    }
    return x;
}

cv_array *formula_of(const char *words, const char *letters, const cv_array *const *values) {
    const temporaries_mark mark = temporaries_now();
    return temporaries_release(mark, binary_read(&(parser){words, letters, values}, 0));
}

/* The next letter that stands alone, or the end of the text. */
static const char *letter_find(const char *words) {
    while (*words && word_length(words) != 1)
        words += max64((int64_t)word_length(words), 1);
    return words;
}

bool formula_uses(const char *words, char letter) {
    while (*(words = letter_find(words)) && *words != letter)
        words++;
    return *words != 0;
}

cv_array *formula(const char *words, ...) {
    enum { MOST_LETTERS = 12 };
    char letters[MOST_LETTERS + 1] = "";
    const cv_array *values[MOST_LETTERS];
    int count = 0;
    va_list arguments;
    va_start(arguments, words);
    for (const char *next = letter_find(words); *next; next = letter_find(next + 1)) {
        if (!strchr(letters, *next)) {
            values[count] = va_arg(arguments, const cv_array *);
            letters[count++] = *next;
        }
    }
    va_end(arguments);
    return formula_of(words, letters, values);
}
