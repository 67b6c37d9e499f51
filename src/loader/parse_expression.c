/* Integer constant expressions, for enum values and array lengths. Every step must fit in an int,
 * so none can overflow the 64 bits that it is computed in. */
#include "parser.h"

static int precedence_of(int mark) {
    switch (mark) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '<':
    case '>': return 4;
    case '+':
    case '-': return 5;
    case '*':
    case '/':
    case '%': return 6;
    default: return 0;
    }
}

static int64_t check_range(parser *p, const char *where, int64_t value) {
    if (value >= INT32_MIN && value <= INT32_MAX)
        return value;
    parser_fail(p, where, "this value does not fit in an int");
    return 0;
}

/* Its caller checks the range, so that -2147483648 can be written. */
static int64_t parse_operand(parser *p) {
    int64_t value = 0;
    parser_nest(p);
    token first = p->current;
    if (parser_accept(p, TOKEN_NUMBER)) {
        value = first.number;
    } else if (first.meaning && first.meaning->kind == SYMBOL_CONSTANT) {
        value = first.meaning->as.constant->value;
        parser_advance(p);
    } else if (parser_accept(p, '-')) {
        value = -parse_operand(p);
    } else if (parser_accept(p, '+')) {
        value = parse_operand(p);
    } else if (parser_accept(p, '~')) {
        value = ~parse_operand(p);
    } else if (parser_accept(p, '(')) {
        value = parse_expression(p);
        parser_expect(p, ')');
    } else {
        parser_fail_expected(p, "a number or an enum constant");
    }
    p->nesting--;
    return value;
}

static int64_t apply_operator(parser *p, const token *mark, int64_t left, int64_t right) {
    if ((mark->kind == '<' || mark->kind == '>') && (right < 0 || right > 31)) {
        parser_fail(p, mark->start, "a shift must be by 0 to 31 bits");
        return 0;
    }
    switch (mark->kind) {
    case '|': return left | right;
    case '^': return left ^ right;
    case '&': return left & right;
    case '<': return left * ((int64_t)1 << right);
    case '>': return left >> right;
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    default: break;
    }
    if (right == 0) {
        parser_fail(p, mark->start, "division by zero");
        return 0;
    }
    return mark->kind == '/' ? left / right : left % right;
}

static int64_t parse_above(parser *p, int floor) {
    const char *where = p->current.start;
    int64_t value = check_range(p, where, parse_operand(p));
    while (precedence_of(p->current.kind) > floor) {
        token mark = p->current;
        parser_advance(p);
        int64_t right = parse_above(p, precedence_of(mark.kind));
        value = check_range(p, where, apply_operator(p, &mark, value, right));
    }
    return value;
}

int64_t parse_expression(parser *p) { return parse_above(p, 0); }
