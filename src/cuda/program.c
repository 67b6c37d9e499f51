/* The generated part of a fused kernel: the macros that kernels/task_arguments.cuh lists. */
#include "cuda/fused.h"

static const char *const pattern_names[] = {"VECTOR", "UNIT", "BROADCAST", "STRIDED", "TILED"};

static const char *class_name(int value) { return class_rows[value].name; }

static const char *result_class(const task *work, int index) {
    return class_name(index < work->output_count ? work->terms[work->results[index]].result
                                                 : CLASS_i32);
}

/* Parsing is much of a compile, so only the classes in use are read. */
static void includes_write(text *out, const task *work) {
    unsigned classes = 0;
    for (int i = 0; i < work->term_count; i++)
        if (work->terms[i].kind == TERM_APPLY)
            classes |= 1U << work->terms[i].runs_in;
    classes |= 1U << work->terms[work->results[0]].result;
    for (int value = 0; value < CLASS_COUNT; value++)
        if (classes >> value & 1)
            text_print(out, "#include \"scalar/%s.h\"\n", class_name(value));
}

static void inputs_write(text *out, const fused *plan, const char *macro, term_kind kind) {
    text_print(out, "\n#define %s(X)", macro);
    for (int i = 0; i < plan->work->term_count; i++) {
        const term *step = &plan->work->terms[i];
        if (step->kind == kind)
            text_print(out, " X(%d, %s, %s)", step->source,
                       kind == TERM_LOAD ? dtype_name(plan->work->inputs[step->source].dtype)
                                         : class_name(step->result),
                       pattern_names[plan->inputs[step->source]]);
    }
}

static void value_write(text *out, const task *work, const term *step) {
    const int source = step->source;
    switch ((term_kind)step->kind) {
    case TERM_LOAD:
        text_print(out, "load_%s(in.in%d.at[k])", dtype_name(work->inputs[source].dtype), source);
        break;
    case TERM_COUNTER: text_print(out, "in.in%d.at[k]", source); break;
    case TERM_SCALAR:
        text_print(out, "TASK_SCALAR(%s, %d)", class_name(step->result), source);
        break;
    case TERM_GATHER: {
        const char *type = dtype_name(work->inputs[source].dtype);
        text_print(out, "load_%s(task_gather<element_%s>(t, %d, v%d))", type, type, source,
                   step->operands[0]);
        break;
    }
    case TERM_USER:
        text_print(out, "user::cudavec_value(");
        for (int i = 0; work->user && i < work->user->operand_count; i++)
            text_print(out, "%sv%d", i ? ", " : "", work->user->operands[i]);
        text_print(out, ")");
        break;
    case TERM_APPLY:
        text_print(out, "%s_%s(", operation_rows[source].name, class_name(step->runs_in));
        for (int i = 0; i < operation_rows[source].arity; i++)
            text_print(out, "%sv%d", i ? ", " : "", step->operands[i]);
        text_print(out, ")");
        break;
    }
}

static void terms_write(text *out, const task *work, const char *macro, bool scalars) {
    text_print(out, "\n#define %s", macro);
    for (int i = 0; i < work->term_count; i++) {
        if ((work->terms[i].kind == TERM_SCALAR) != scalars)
            continue;
        text_print(out, " \\\n    const %s v%d = ", class_name(work->terms[i].result), i);
        value_write(out, work, &work->terms[i]);
        text_print(out, ";");
    }
}

void fused_program(text *out, const fused *plan) {
    const task *work = plan->work;
    includes_write(out, work);
    if (work->user)
        text_print(out, "%s#line 1 \"program.cuh\"\n", work->user->text);
    text_print(out, "#define DIMS %d\n#define LANES %d\n#define WIDE %d\n", work->ndim, plan->lanes,
               plan->wide);
    text_print(out, "#define INPUT_COUNT %d\n#define OUTPUT_COUNT %d\n#define SCALAR_COUNT %d\n",
               work->input_count, work->output_count, work->scalar_count);
    text_print(out, "typedef %s result0_t;\ntypedef %s result1_t;\n#define RESULT0(name) name##_%s",
               result_class(work, 0), result_class(work, 1), result_class(work, 0));
    text_print(out, "\n#define AXES(X, ...)");
    for (int d = work->ndim - 1; d >= 0; d--)
        text_print(out, " X(%d, __VA_ARGS__)", d);
    inputs_write(out, plan, "LOADS", TERM_LOAD);
    inputs_write(out, plan, "COUNTERS", TERM_COUNTER);
    text_print(out, "\n#define STORES(X)");
    for (int i = 0; i < work->output_count; i++)
        if (output_is_stored(work, i))
            text_print(out, " X(%d, %s, %s)", i, dtype_name(work->outputs[i].dtype),
                       pattern_names[plan->outputs[i]]);
    terms_write(out, work, "SCALARS", true);
    terms_write(out, work, "PROGRAM", false);
    for (int i = 0; i < work->output_count; i++)
        text_print(out, " \\\n    r.%s[k] = v%d;", i ? "second" : "first", work->results[i]);
    text_print(out, "\n");
}
