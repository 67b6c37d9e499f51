/* Declarators, typedefs and prototypes. */
#include "parser.h"

#include <string.h>

/* Function pointers are plain addresses here, so one type serves all their targets. */
static const ctype any_function = {.kind = CTYPE_FUNCTION, .name = "function"};

bool parser_check_complete(parser *p, const char *where, const ctype *type) {
    if (ctype_size(type) == 0)
        parser_fail(p, where, "the size of '%s' is unknown", ctype_spell(type, "").text);
    return !p->failed;
}

int parser_check_depth(parser *p, const char *where, const ctype *type) {
    int depth = 0;
    bool by_value = true;
    for (; type->target; type = type->target, depth++)
        by_value &= type->kind == CTYPE_ARRAY;
    if (by_value && type->record)
        depth += type->record->depth;
    if (depth > LOADER_MAX_DEPTH)
        parser_fail(p, where, "nested more than %d deep", LOADER_MAX_DEPTH);
    return depth;
}

static ctype pointer_to(const ctype *target) {
    return (ctype){CTYPE_POINTER, "", .scalar_size = sizeof(void *), .target = target};
}

static const ctype *parse_pointers(parser *p, const ctype *type) {
    const char *where = p->current.start;
    while (parser_accept(p, '*')) {
        ctype pointer = pointer_to(type);
        while (p->current.word == KEYWORD_CONST || p->current.word == KEYWORD_IGNORED) {
            pointer.is_const |= p->current.word == KEYWORD_CONST;
            parser_advance(p);
        }
        type = parser_keep_type(p, pointer);
        parser_check_depth(p, where, type);
    }
    return type;
}

/* `[]` gives an array of unknown size, which only a parameter can use. */
static const ctype *parse_brackets(parser *p, const ctype *type) {
    const char *where = p->current.start;
    if (!parser_accept(p, '['))
        return type;
    bool has_count = p->current.kind != ']';
    int64_t count = has_count ? parse_expression(p) : 0;
    if (has_count && count < 1)
        parser_fail(p, where, "an array needs at least one element");
    parser_expect(p, ']');
    parser_nest(p);
    const ctype *element = parse_brackets(p, type);
    p->nesting--;
    if ((uint64_t)count * ctype_size(element) > LOADER_MAX_OBJECT)
        parser_fail(p, where, "an array may have at most %d bytes", LOADER_MAX_OBJECT);
    if (!parser_check_complete(p, where, element))
        return type;
    type = parser_keep_type(p, (ctype){CTYPE_ARRAY, "", .target = element, .count = (size_t)count});
    parser_check_depth(p, where, type);
    return type;
}

/* Arrays and functions are passed as pointers. */
static const ctype *decay(parser *p, const ctype *type) {
    if (type->kind == CTYPE_FUNCTION)
        return parser_keep_type(p, pointer_to(type));
    if (type->kind != CTYPE_ARRAY)
        return type;
    ctype element = *type->target;
    element.is_const |= type->is_const;
    ctype pointer = pointer_to(parser_keep_type(p, element));
    pointer.count = type->count;
    return parser_keep_type(p, pointer);
}

/* From after the opening parenthesis. */
static void parse_parameters(parser *p, cfunction *function) {
    cmember parameters[LOADER_MAX_PARAMETERS];
    size_t count = 0;
    if (parser_accept(p, ')'))
        return;
    parser_nest(p);
    do {
        const char *where = p->current.start;
        cmember parameter = parse_declarator(p, parse_specifiers(p), false);
        parameter.type = decay(p, parameter.type);
        if (parameter.type->kind == CTYPE_VOID) {
            if (count > 0 || parameter.name[0] || p->current.kind == ',')
                parser_fail(p, where, "a parameter cannot be void");
        } else if (count == LOADER_MAX_PARAMETERS) {
            parser_fail(p, where, "a function may have at most %d parameters",
                        LOADER_MAX_PARAMETERS);
        } else {
            parameters[count++] = parameter;
        }
    } while (parser_accept(p, ','));
    p->nesting--;
    if (!parser_accept(p, ')'))
        parser_fail_expected(p, "',' or ')'");
    function->parameters = parser_keep(p, parameters, count * sizeof *parameters);
    function->parameter_count = count;
}

static void skip_parameters(parser *p) {
    cfunction unused = {0};
    parser_expect(p, '(');
    parse_parameters(p, &unused);
}

cmember parse_declarator(parser *p, const ctype *type, bool needs_name) {
    type = parse_pointers(p, type);
    bool is_function_pointer = parser_accept(p, '(');
    if (is_function_pointer) {
        if (p->current.kind != '*')
            parser_fail_expected(p, needs_name ? "a name before '(', or '*'" : "'*'");
        type = parse_pointers(p, &any_function);
    }
    cmember member = {.name = ""};
    if (p->current.kind == TOKEN_NAME)
        member.name = parser_take_name(p, "");
    else if (needs_name)
        parser_fail_expected(p, "a name");
    member.type = parse_brackets(p, type);
    if (is_function_pointer) {
        parser_expect(p, ')');
        skip_parameters(p);
    }
    return member;
}

static void declare_typedef(parser *p, const char *where, cmember declared) {
    if (p->current.kind == '(') {
        skip_parameters(p);
        declared.type = &any_function;
    }
    const ctype *known = declarations_typedef(p->set, declared.name);
    if (known && ctype_same(known, declared.type))
        return;
    ctype named = *declared.type;
    named.name = declared.name;
    const ctype *type = parser_keep_type(p, named);
    symbol *entry = parser_define(p, where, declared.name, SYMBOL_TYPEDEF);
    if (entry)
        entry->as.type = type;
}

static bool same_prototype(const cfunction *a, const cfunction *b) {
    bool same = a->parameter_count == b->parameter_count && ctype_same(a->result, b->result);
    for (size_t i = 0; same && i < a->parameter_count; i++)
        same = ctype_same(a->parameters[i].type, b->parameters[i].type);
    return same;
}

static void declare_function(parser *p, const char *where, cmember declared) {
    cfunction function = {.name = declared.name, .result = declared.type};
    if (p->current.kind == ';' || p->current.kind == '=' || p->current.kind == ',')
        parser_fail(p, where, "'%s' is a variable; only functions can be loaded", function.name);
    parser_expect(p, '(');
    if (function.result->kind == CTYPE_ARRAY || function.result->kind == CTYPE_FUNCTION)
        parser_fail(p, where, "'%s' cannot return an array or a function", function.name);
    parse_parameters(p, &function);
    cfunction *kept = parser_keep(p, &function, sizeof function);
    if (p->failed)
        return;
    const symbol *known = symbols_find(p->set, function.name, strlen(function.name), false);
    if (known && (known->kind != SYMBOL_FUNCTION || !same_prototype(known->as.function, kept)))
        parser_fail(p, where, "'%s' is already declared as something else", function.name);
    if (!known && !symbols_add_function(p->set, kept))
        parser_fail(p, where, "out of memory");
}

static void parse_declaration(parser *p) {
    bool is_typedef = p->current.word == KEYWORD_TYPEDEF && parser_accept(p, TOKEN_KEYWORD);
    const ctype *base = parse_specifiers(p);
    if (!is_typedef && (base->record || base->constants) && parser_accept(p, ';'))
        return;
    do {
        const char *where = p->current.start;
        cmember declared = parse_declarator(p, base, true);
        (is_typedef ? declare_typedef : declare_function)(p, where, declared);
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}

declarations *declarations_parse(const char *text, size_t length, loader_error *error) {
    if (length > LOADER_MAX_TEXT) {
        loader_fail(error, "the text is longer than the limit of %d bytes", LOADER_MAX_TEXT);
        return NULL;
    }
    declarations *set = symbols_create();
    if (!set) {
        loader_fail(error, "out of memory");
        return NULL;
    }
    parser p;
    parser_start(&p, set, text, length, error);
    while (p.current.kind != TOKEN_END) {
        if (!parser_accept(&p, ';'))
            parse_declaration(&p);
    }
    if (!p.failed)
        return set;
    declarations_free(set);
    return NULL;
}

const ctype *declarations_parse_type(declarations *set, const char *text, loader_error *error) {
    parser p;
    parser_start(&p, set, text, strlen(text), error);
    const char *brace = strchr(text, '{');
    if (brace)
        parser_fail(&p, brace, "a type cannot be defined here");
    const ctype *base = parse_specifiers(&p);
    const char *where = p.current.start;
    cmember declared = parse_declarator(&p, base, false);
    if (declared.name[0])
        parser_fail(&p, where, "unexpected name '%s'", declared.name);
    if (p.current.kind != TOKEN_END)
        parser_fail_expected(&p, "the end of the type");
    return p.failed ? NULL : declared.type;
}
