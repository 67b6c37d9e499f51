/* The type at the start of a declaration: built-in, a typedef's name, a struct or an enum. */
#include "parser.h"

#include <limits.h>
#include <string.h>

/* What stands in for a type after a failure. */
static const ctype placeholder = {.kind = CTYPE_SIGNED, .name = "int", .scalar_size = sizeof(int)};

const ctype *parser_keep_type(parser *p, ctype type) {
    const ctype *copy = parser_keep(p, &type, sizeof type);
    return copy ? copy : &placeholder;
}

/* ---- Built-in types ---- */

/* A set of keywords is a sum with two bits for each, since `long` may come twice. */
#define WORD_UNIT(word) (1U << 2 * (word))
#define WORD(name) WORD_UNIT(KEYWORD_##name)
#define BUILTIN(type, its_kind) \
    { .kind = (its_kind), .name = #type, .scalar_size = sizeof(type) }

static const struct {
    unsigned required, optional;
    ctype type;
} builtins[] = {
    {WORD(VOID), 0, {.kind = CTYPE_VOID, .name = "void"}},
    {WORD(BOOL), 0, {.kind = CTYPE_BOOL, .name = "bool", .scalar_size = sizeof(bool)}},
    {WORD(FLOAT), 0, BUILTIN(float, CTYPE_FLOAT)},
    {WORD(DOUBLE), 0, BUILTIN(double, CTYPE_FLOAT)},
    {WORD(CHAR),
     0,
     {.kind = CHAR_MIN ? CTYPE_SIGNED : CTYPE_UNSIGNED,
      .name = "char",
      .is_char = true,
      .scalar_size = 1}},
    {WORD(CHAR) + WORD(SIGNED), 0, BUILTIN(signed char, CTYPE_SIGNED)},
    {WORD(CHAR) + WORD(UNSIGNED), 0, BUILTIN(unsigned char, CTYPE_UNSIGNED)},
    {WORD(SHORT), WORD(INT) + WORD(SIGNED), BUILTIN(short, CTYPE_SIGNED)},
    {WORD(SHORT) + WORD(UNSIGNED), WORD(INT), BUILTIN(unsigned short, CTYPE_UNSIGNED)},
    {0, WORD(INT) + WORD(SIGNED), BUILTIN(int, CTYPE_SIGNED)},
    {WORD(UNSIGNED), WORD(INT), BUILTIN(unsigned int, CTYPE_UNSIGNED)},
    {WORD(LONG), WORD(INT) + WORD(SIGNED), BUILTIN(long, CTYPE_SIGNED)},
    {WORD(LONG) + WORD(UNSIGNED), WORD(INT), BUILTIN(unsigned long, CTYPE_UNSIGNED)},
    {2 * WORD(LONG), WORD(INT) + WORD(SIGNED), BUILTIN(long long, CTYPE_SIGNED)},
    {2 * WORD(LONG) + WORD(UNSIGNED), WORD(INT), BUILTIN(unsigned long long, CTYPE_UNSIGNED)},
};

static const ctype *find_builtin(parser *p, const char *where, unsigned words) {
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++) {
        if ((words & ~builtins[i].optional) == builtins[i].required)
            return &builtins[i].type;
    }
    parser_fail(p, where,
                words == WORD(LONG) + WORD(DOUBLE) ? "'long double' is not supported"
                                                   : "these keywords do not make a type");
    return &placeholder;
}

/* ---- Structs and enums ---- */

static const ctype *find_tag(parser *p, ctype_kind kind) {
    const token *tag = &p->current;
    const symbol *entry = symbols_find(p->set, tag->start, tag->length, true);
    if (entry && entry->as.type->kind != kind) {
        parser_fail(p, tag->start, "this tag already names '%s'", entry->as.type->name);
        return NULL;
    }
    return entry ? entry->as.type : NULL;
}

static const ctype *define_tag(parser *p, const char *where, const char *tag, ctype type) {
    const ctype *kept = parser_keep_type(p, type);
    symbol *entry = tag ? parser_define(p, where, tag, SYMBOL_TAG) : NULL;
    if (entry)
        entry->as.type = kept;
    return kept;
}

static size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static void parse_field(parser *p, const ctype *base, cstruct *record, cmember *fields) {
    const char *where = p->current.start;
    cmember field = parse_declarator(p, base, true);
    if (p->current.kind == ':')
        parser_fail(p, p->current.start, "bit-fields are not supported");
    if (record->field_count == LOADER_MAX_FIELDS)
        parser_fail(p, where, "a struct may have at most %d fields", LOADER_MAX_FIELDS);
    for (size_t i = 0; i < record->field_count; i++) {
        if (strcmp(fields[i].name, field.name) == 0)
            parser_fail(p, where, "there is already a field '%s'", field.name);
    }
    if (!parser_check_complete(p, where, field.type))
        return;
    size_t alignment = ctype_alignment(field.type);
    int depth = parser_check_depth(p, where, field.type) + 1;
    field.offset = round_up(record->size, alignment);
    fields[record->field_count++] = field;
    record->size = field.offset + ctype_size(field.type);
    record->alignment = alignment > record->alignment ? alignment : record->alignment;
    record->depth = depth > record->depth ? depth : record->depth;
    if (record->size > LOADER_MAX_OBJECT)
        parser_fail(p, where, "a struct may have at most %d bytes", LOADER_MAX_OBJECT);
}

/* The struct stays opaque until its closing brace, so it cannot contain itself. */
static void parse_fields(parser *p, const char *where, const ctype *type) {
    cmember fields[LOADER_MAX_FIELDS];
    cstruct record = {.tag = type->record->tag, .alignment = 1};
    parser_nest(p);
    do {
        const ctype *base = parse_specifiers(p);
        do
            parse_field(p, base, &record, fields);
        while (parser_accept(p, ','));
        parser_expect(p, ';');
    } while (!p->failed && !parser_accept(p, '}'));
    p->nesting--;
    if (type->record->fields)
        parser_fail(p, where, "'%s' is already defined", type->name);
    record.fields = parser_keep(p, fields, record.field_count * sizeof *fields);
    record.size = round_up(record.size, record.alignment);
    if (!p->failed)
        *type->record = record;
}

static const ctype *parse_struct(parser *p) {
    const char *where = p->current.start;
    const char *name = "struct", *tag = NULL;
    const ctype *type = NULL;
    if (p->current.kind == TOKEN_NAME) {
        type = find_tag(p, CTYPE_STRUCT);
        name = parser_take_name(p, "struct ");
        tag = name + strlen("struct ");
    } else if (p->current.kind != '{') {
        parser_fail_expected(p, "a tag or '{'");
    }
    if (!type) {
        cstruct *record = parser_keep(p, &(cstruct){.tag = tag}, sizeof *record);
        type = define_tag(p, where, tag, (ctype){CTYPE_STRUCT, name, .record = record});
    }
    if (parser_accept(p, '{'))
        parse_fields(p, where, type);
    return p->failed ? &placeholder : type;
}

static cconstant *parse_enumerator(parser *p, int64_t value) {
    const char *where = p->current.start;
    if (p->current.kind != TOKEN_NAME)
        parser_fail_expected(p, "the name of a constant");
    const char *name = parser_take_name(p, "");
    if (parser_accept(p, '='))
        value = parse_expression(p);
    if (value > INT32_MAX)
        parser_fail(p, where, "this value does not fit in an int");
    cconstant *constant = parser_keep(p, &(cconstant){name, value, NULL}, sizeof *constant);
    symbol *entry = parser_define(p, where, name, SYMBOL_CONSTANT);
    if (!entry)
        return NULL;
    entry->as.constant = constant;
    return constant;
}

static const cconstant *parse_enumerators(parser *p) {
    parser_expect(p, '{');
    cconstant *first = parse_enumerator(p, 0);
    for (cconstant *last = first; last && parser_accept(p, ',') && p->current.kind != '}';) {
        cconstant *next = parse_enumerator(p, last->value + 1);
        last->next = next;
        last = next;
    }
    parser_expect(p, '}');
    return first;
}

static const ctype *parse_enum(parser *p) {
    const char *where = p->current.start;
    const char *name = "enum", *tag = NULL;
    if (p->current.kind == TOKEN_NAME) {
        const ctype *known = find_tag(p, CTYPE_SIGNED);
        name = parser_take_name(p, "enum ");
        tag = name + strlen("enum ");
        if (known && p->current.kind != '{')
            return known;
        if (known || p->current.kind != '{')
            parser_fail(p, where, known ? "'%s' is already defined" : "unknown type '%s'", name);
    }
    ctype type = {CTYPE_SIGNED, name, .scalar_size = sizeof(int)};
    type.constants = parse_enumerators(p);
    return define_tag(p, where, tag, type);
}

/* ---- Putting them together ---- */

static const ctype *parse_named_type(parser *p) {
    token first = p->current;
    if (first.word == KEYWORD_STRUCT || first.word == KEYWORD_ENUM) {
        parser_advance(p);
        return first.word == KEYWORD_STRUCT ? parse_struct(p) : parse_enum(p);
    }
    if (first.meaning && first.meaning->kind == SYMBOL_TYPEDEF) {
        parser_advance(p);
        return first.meaning->as.type;
    }
    if (first.kind == TOKEN_NAME)
        parser_fail(p, first.start, "unknown type '%.*s'", (int)first.length, first.start);
    parser_fail_expected(p, "a type");
    return &placeholder;
}

const ctype *parse_specifiers(parser *p) {
    const char *where = p->current.start;
    const ctype *type = NULL;
    unsigned words = 0;
    bool is_const = false;
    for (;;) {
        keyword word = p->current.word;
        if (word == KEYWORD_CONST || word == KEYWORD_IGNORED) {
            is_const |= word == KEYWORD_CONST;
            parser_advance(p);
        } else if (!type && word >= KEYWORD_VOID && word <= KEYWORD_UNSIGNED) {
            /* The count stops at 3, which matches no type. */
            words += words / WORD_UNIT(word) % 4 < 3 ? WORD_UNIT(word) : 0;
            parser_advance(p);
        } else if (!type && !words) {
            type = parse_named_type(p);
        } else {
            break;
        }
    }
    if (!type)
        type = find_builtin(p, where, words);
    if (!is_const)
        return type;
    ctype qualified = *type;
    qualified.is_const = true;
    return parser_keep_type(p, qualified);
}
