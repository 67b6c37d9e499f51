/* The generated part of a fused kernel: the macros that kernels/task_arguments.cuh lists, and for a
 * task that folds those of kernels/reduce.cu. */
#include "cuda/fused.h"

#include <stdio.h>

static const char *const pattern_names[] = {"VECTOR", "UNIT", "BROADCAST", "STRIDED",
                                            "TILED",  "BENT", "BENT_RUN"};
static const char *const bend_names[] = {"CLAMP", "REFLECT", "WRAP"};

typedef struct writer {
    text *out;
    const fused *plan;
    const task *work;
    placement places; /* if it folds */
    int scalar_word[MAX_SCALARS], scalar_words;
    int16_t served[MAX_TERMS + TASK_SPARE_TERMS]; /* by the rescuers that lie in a branch */
} writer;

static const char *class_name(int value) { return class_rows[value].name; }

static const char *term_class(const task *work, int index) {
    return class_name(work->terms[index].result);
}

static const char *result_class(const task *work, int index) {
    return index < work->output_count ? term_class(work, work->results[index]) : "i32";
}

typedef struct member_name {
    char text[20];
} member_name;

static member_name result_member(int index) {
    member_name name;
    if (index < 2)
        snprintf(name.text, sizeof name.text, "%s", index ? "second" : "first");
    else
        snprintf(name.text, sizeof name.text, "result%d", (uint8_t)index);
    return name;
}

/* ---- The operands ---- */

/* Parsing is much of a compile, so only the classes in use are read. */
static void includes_write(const writer *self) {
    const task *work = self->work;
    unsigned classes = 1U << work->terms[work->results[0]].result;
    for (int i = 0; i < work->term_count; i++)
        if (work->terms[i].kind == TERM_APPLY || term_folds(&work->terms[i]))
            classes |= 1U << work->terms[i].runs_in;
    for (int value = 0; value < CLASS_COUNT; value++)
        if (classes >> value & 1)
            text_print(self->out, "#include \"scalar/%s.h\"\n", class_name(value));
}

static void inputs_write(const writer *self, const char *macro, term_kind kind) {
    text_print(self->out, "\n#define %s(X)", macro);
    for (int i = 0; i < self->work->term_count; i++) {
        const term *step = &self->work->terms[i];
        if (step->kind != kind)
            continue;
        const access *how = &self->plan->inputs[step->source];
        text_print(self->out, " X(%d, %s, %s, %d, %u)", step->source,
                   kind == TERM_LOAD ? dtype_name(self->work->inputs[step->source].dtype)
                                     : class_name(step->result),
                   pattern_names[how->pattern], how->twin,
                   self->plan->folds ? self->places.computed[i] : 1);
    }
}

static void outputs_write(const writer *self) {
    const task *work = self->work;
    text_print(self->out, "\n#define RESULTS(X)");
    for (int i = 0; i < max64(work->output_count, 2); i++)
        text_print(self->out, " X(%s, %s)", result_class(work, i), result_member(i).text);
    text_print(self->out, "\n#define STORES(X)");
    for (int i = 0; i < work->output_count; i++) {
        const access *how = &self->plan->outputs[i];
        const int passes = !self->plan->folds         ? 1
                           : work->outputs[i].per_row ? ROW_PASS
                                                      : 1 << self->places.passes.storing;
        if (output_is_stored(work, i))
            text_print(self->out, " X(%d, %s, %s, %d, %d, %s)", i,
                       dtype_name(work->outputs[i].dtype), pattern_names[how->pattern], how->twin,
                       passes, result_member(i).text);
    }
}

static void bends_write(const writer *self) {
    const task *work = self->work;
    text_print(self->out, "\n#define BENDS(X, ...)");
    for (int i = 0; i < work->input_count; i++)
        for (int k = 0, b = work->inputs[i].first_bend; k < work->inputs[i].bend_count; k++, b++)
            text_print(self->out, " X(%d, %d, %s, %d, __VA_ARGS__)", i, b,
                       bend_names[work->bends[b].kind],
                       self->plan->general ? -1 : work->bends[b].axis);
}

/* ---- The terms ---- */

static void scalar_write(const writer *self, const term *step) {
    text_print(self->out, "TASK_SCALAR(%s, %d)", class_name(step->result),
               self->scalar_word[step->operands[0]]);
}

static void call_write(text *out, const uint16_t *operands, int count) {
    text_print(out, "(");
    for (int i = 0; i < count; i++)
        text_print(out, "%sv%d", i ? ", " : "", operands[i]);
    text_print(out, ")");
}

static void value_write(const writer *self, int index) {
    const task *work = self->work;
    const term *step = &work->terms[index];
    const int source = step->source;
    text *out = self->out;
    switch ((term_kind)step->kind) {
    case TERM_LOAD:
        text_print(out, "load_%s(in.in%d.at[k])", dtype_name(work->inputs[source].dtype), source);
        break;
    case TERM_COUNTER: text_print(out, "in.in%d.at[k]", source); break;
    case TERM_SCALAR: scalar_write(self, step); break;
    case TERM_GATHER: {
        const char *type = dtype_name(work->inputs[source].dtype);
        text_print(out, "load_%s(task_gather<element_%s>(t, %d, v%d))", type, type, source,
                   step->operands[0]);
        break;
    }
    case TERM_USER:
        text_print(out, "user::cudavec_value");
        if (work->user)
            call_write(out, work->user->operands, work->user->operand_count);
        break;
    case TERM_APPLY:
        text_print(out, "%s_%s", operation_rows[source].name, class_name(step->runs_in));
        call_write(out, step->operands, operation_rows[source].arity);
        break;
    case TERM_FOLD: text_print(out, "w.total%d[k]", index); break;
    case TERM_CONTEST: text_print(out, "w.total%d[k].position", index); break;
    case TERM_WINNER: text_print(out, "w.total%d[k].value", step->operands[0]); break;
    }
}

/* No value is const. In a template NVRTC follows such a one back through its initialisers, along
 * every path, which for a loop that reuses its values takes exponential time. */
static void statement_write(const writer *self, int index) {
    text_print(self->out, " \\\n    %s v%d = ", term_class(self->work, index), index);
    value_write(self, index);
    text_print(self->out, ";");
}

static void rescue_write(const writer *self, int index) {
    const char *value = term_class(self->work, index);
    const int plain = self->work->terms[index].operands[0];
    text_print(self->out, " \\\n    %s v%d = v%d; if (__builtin_expect(!isfinite_%s(v%d), 0)) {",
               value, index, plain, value, plain);
    for (int i = 0; i < index; i++)
        if (self->served[i] == index)
            statement_write(self, i);
    text_print(self->out, " v%d = ", index);
    value_write(self, index);
    text_print(self->out, "; }");
}

static void term_write(const writer *self, int index) {
    if (!self->served[index])
        (term_is_rescued(&self->work->terms[index]) ? rescue_write : statement_write)(self, index);
}

static void terms_write(const writer *self, const char *macro, bool scalars) {
    text_print(self->out, "\n#define %s", macro);
    for (int i = 0; i < self->work->term_count; i++)
        if ((self->work->terms[i].kind == TERM_SCALAR) == scalars)
            term_write(self, i);
}

static void result_write(const writer *self, int output) {
    text_print(self->out, " \\\n    r.%s[k] = v%d;", result_member(output).text,
               self->work->results[output]);
}

/* ---- Tasks that fold ---- */

static bool is_of_row(const writer *self, int index) {
    return self->places.computed[index] >= ROW_PASS;
}

static bool is_kept(const writer *self, int index) {
    return self->work->terms[index].kind != TERM_SCALAR &&
           self->places.used[index] & ~self->places.computed[index];
}

static void folds_write(const writer *self) {
    const task *work = self->work;
    text_print(self->out, "\n#define FOLDS(X)");
    for (int i = 0; i < work->term_count; i++) {
        const term *step = &work->terms[i];
        if (!term_folds(step))
            continue;
        const char *value = class_name(step->runs_in);
        text_print(self->out, " X(%d, %d, ", i, self->places.passes.stage[i] - 1);
        scalar_write(self, &work->terms[step->operands[0]]);
        if (term_is_guarded(step))
            text_print(self->out, ", guarded_sum<%s, %s, add_%s, add_unbounded_%s>)", value,
                       step->runs_in == CLASS_f32 ? "c64" : "c128", value, value);
        else if (step->kind == TERM_FOLD)
            text_print(self->out, ", plain_fold<%s, %s_%s, %d>)", value,
                       operation_rows[step->source].name, value, term_is_ordered(step));
        else
            text_print(self->out, ", contest<%s, %s, %s_%s>)", value, class_name(step->result),
                       step->source == OP_maximum ? "gt" : "lt", value);
    }
}

/* A group goes by its first term. */
static void guards_write(const writer *self) {
    const term *terms = self->work->terms;
    const uint8_t *stage = self->places.passes.stage;
    text_print(self->out, "\n#define GUARDS(X)");
    for (int i = 0; i < self->work->term_count; i++) {
        if (!term_is_guarded(&terms[i]))
            continue;
        int group = i, number = 0;
        for (int k = i - 1; k >= 0; k--)
            if (term_is_guarded(&terms[k]) && stage[k] == stage[i] &&
                terms[k].runs_in == terms[i].runs_in) {
                group = k;
                number++;
            }
        text_print(self->out, " X(%d, %d, %d, %d)", i, stage[i] - 1, group, number);
    }
}

static void kept_values_write(const writer *self, const char *macro, bool of_row) {
    text_print(self->out, "\n#define %s(X)", macro);
    for (int i = 0; i < self->work->term_count; i++)
        if (is_kept(self, i) && is_of_row(self, i) == of_row)
            text_print(self->out, " X(%s, %d)", term_class(self->work, i), i);
}

/* The statements of one pass, or those that come before it. */
static void block_write(const writer *self, int pass, bool of_row) {
    const task *work = self->work;
    const placement *places = &self->places;
    const uint32_t bit = (of_row ? (uint32_t)ROW_PASS : 1U) << pass;
    text_print(self->out, " \\\n    if constexpr (PASS == %d) {", pass);
    for (int i = 0; i < work->term_count; i++) {
        const term *step = &work->terms[i];
        const char *home = is_of_row(self, i) ? "w" : "v";
        if (step->kind != TERM_SCALAR && places->computed[i] & bit) {
            term_write(self, i);
            if (is_kept(self, i))
                text_print(self->out, " %s.v%d[k] = v%d;", home, i, i);
        } else if (step->kind != TERM_SCALAR && places->used[i] & bit) {
            text_print(self->out, " \\\n    %s v%d = %s.v%d[%s];", term_class(work, i), i, home, i,
                       is_of_row(self, i) && !of_row ? "j" : "k");
        }
        if (of_row || !term_folds(step) || places->passes.stage[i] != pass + 1)
            continue;
        if (step->kind == TERM_FOLD)
            text_print(self->out, " \\\n    v.part%d[k] = v%d;", i, step->operands[1]);
        else
            text_print(self->out, " \\\n    v.part%d[k] = {v%d, v%d};", i, step->operands[1],
                       step->operands[2]);
        if (term_is_guarded(step))
            text_print(self->out, " v.UNBOUNDED(%d)[k] = v%d;", i,
                       step->operands[1 + term_has_unbounded_terms(step)]);
    }
    for (int i = 0; i < work->output_count; i++)
        if (work->outputs[i].per_row == of_row &&
            pass == (of_row ? places->passes.count : places->passes.storing))
            result_write(self, i);
    text_print(self->out, " }");
}

static void passes_write(const writer *self) {
    const int count = self->places.passes.count;
    text_print(self->out, "\n#define PASS_COUNT %d", count);
    folds_write(self);
    guards_write(self);
    kept_values_write(self, "ROW_VALUES", true);
    kept_values_write(self, "LANE_VALUES", false);
    text_print(self->out, "\n#define ROW_PROGRAM");
    for (int pass = 0; pass <= count; pass++)
        block_write(self, pass, true);
    text_print(self->out, "\n#define LANE_PROGRAM");
    for (int pass = 0; pass < count; pass++)
        block_write(self, pass, false);
}

static void head_write(const writer *self) {
    const task *work = self->work;
    text *out = self->out;
    includes_write(self);
    if (work->user)
        text_print(out, "%s#line 1 \"program.cuh\"\n", work->user->text);
    text_print(out, "#define DIMS %d\n#define LANES %d\n#define WHOLE_LANES %d\n#define WIDE %d\n",
               work->ndim, self->plan->lanes, self->plan->whole_lanes, self->plan->wide);
    bool gathers = false;
    for (int i = 0; i < work->term_count; i++)
        gathers |= work->terms[i].kind == TERM_GATHER;
    text_print(out, "#define GATHERS %d\n", gathers);
    text_print(out, "#define INPUT_COUNT %d\n#define OUTPUT_COUNT %d\n", work->input_count,
               work->output_count);
    text_print(out, "#define BEND_COUNT %d\n#define SCALAR_WORDS %d\n", work->bend_count,
               self->scalar_words);
    text_print(out, "typedef %s result0_t;\ntypedef %s result1_t;\n#define RESULT0(name) name##_%s",
               result_class(work, 0), result_class(work, 1), result_class(work, 0));
    text_print(out, "\n#define AXES(X, ...)");
    for (int d = work->ndim - 1; d >= 0; d--)
        text_print(out, " X(%d, __VA_ARGS__)", d);
}

void fused_program(text *out, const fused *plan) {
    const task *work = plan->work;
    writer *self = call_scratch(1, sizeof *self);
    if (!self)
        return;
    self->out = out;
    self->plan = plan;
    self->work = work;
    self->scalar_words = 0;
    for (const term *step = work->terms; step < work->terms + work->term_count; step++) {
        if (step->kind == TERM_SCALAR) {
            self->scalar_word[step->operands[0]] = self->scalar_words;
            self->scalar_words += scalar_words(step);
        }
    }
    task_rescuers_find(self->served, work);
    if (plan->folds)
        placement_find(&self->places, plan);
    for (int i = 0; plan->folds && i < work->term_count; i++)
        if (self->places.computed[i] != self->places.computed[self->served[i]])
            self->served[i] = 0;
    head_write(self);
    inputs_write(self, "LOADS", TERM_LOAD);
    inputs_write(self, "COUNTERS", TERM_COUNTER);
    outputs_write(self);
    bends_write(self);
    terms_write(self, "SCALARS", true);
    if (plan->folds) {
        passes_write(self);
    } else {
        terms_write(self, "PROGRAM", false);
        for (int i = 0; i < work->output_count; i++)
            result_write(self, i);
    }
    text_print(out, "\n");
}
