/* Finding a kernel by its structure, so that a hit builds no text. */
#include "cuda/requests.h"

#include "cuda/fused.h"
#include "cuda/pack.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

/* It starts with a 0 byte, which no user's source does. */
typedef struct request_key {
    module_key whole;
    struct {
        uint64_t setting_count;
        const char *file;
    } head;
    uint8_t fused[FUSED_KEY_BYTES];
} request_key;

static void key_write(request_key *key, const kernel_request *request) {
    const task *work = request->fused ? request->fused->work : NULL;
    key_piece *piece = key->whole.pieces;
    key->head.setting_count = request->setting_count << 8;
    key->head.file = request->file;
    *piece++ = (key_piece){&key->head, sizeof key->head};
    *piece++ = (key_piece){request->settings, request->setting_count * sizeof(setting)};
    if (work) {
        *piece++ = (key_piece){key->fused, fused_key(key->fused, request->fused)};
        *piece++ = (key_piece){work->terms, (size_t)work->term_count * sizeof(term)};
    }
    if (work && work->user)
        *piece++ = (key_piece){work->user->text, strlen(work->user->text)};
    key->whole.count = (int)(piece - key->whole.pieces);
}

static void source_write(text *source, const kernel_request *request, const char *file) {
    for (size_t i = 0; i < request->setting_count; i++) {
        const setting *macro = &request->settings[i];
        if (macro->word)
            text_print(source, "#define %s %s\n", macro->name, macro->word);
        else
            text_print(source, "#define %s %lld\n", macro->name, (long long)macro->number);
    }
    text_print(source, "#include \"%s\"\n", file);
}

static const char *request_name(const kernel_request *request) {
    return request->fused && request->fused->work->user ? "the expression" : request->file;
}

/* The caller frees both texts. */
static kernel_source request_source(text *source, text *program, const kernel_request *request) {
    source_write(source, request, request->file);
    if (request->fused)
        fused_program(program, request->fused);
    return (kernel_source){request_name(request), source->bytes,
                           request->fused ? program->bytes : "", false, false};
}

/* ---- For a pack ---- */

/* Their keys, since a run meets the same kernels again and again. */
static table collected;

void cuda_collected_forget(void) { table_clear(&collected, NULL); }

static bool form_collect(const kernel_request *request) {
    request_key key;
    key_write(&key, request);
    if (table_find(&collected, key.whole.pieces, key.whole.count))
        return true;
    text source = {0}, program = {0};
    const kernel_source whole = request_source(&source, &program, request);
    const bool added = !call_failed() && collection_add(&whole) &&
                       table_add(&collected, key.whole.pieces, key.whole.count, 0);
    free(source.bytes);
    free(program.bytes);
    return added;
}

bool request_collect(const kernel_request *request) {
    const unsigned forms = collection_forms();
    if (request->form)
        return !(forms & request->form) || form_collect(request);
    general_request general;
    request_generalise(&general, request);
    return (!(forms & FORM_TUNED) || form_collect(request)) &&
           (!(forms & FORM_GENERAL) || form_collect(&general.request));
}

/* ---- Finding ---- */

/* A pack takes no drafts, so neither does a run that collects for one. */
static bool drafts_allowed(void) {
    char value[PATH_BYTES];
    return !collection_forms() &&
           (!environment_read(value, "CUDAVEC_DRAFTS") || strcmp(value, "0") != 0);
}

typedef enum purpose { TO_START, TO_LOAD, TO_LOAD_IF_READY } purpose;

static void source_have_compiled(const device *gpu, const kernel_source *source) {
    if (!call_failed() && image_needs_compile(source, gpu))
        build_start(&(build){*source, gpu});
}

/* If it must be compiled, and there is a draft, this is done for the draft. */
static module *request_load(device *gpu, const module_key *key, const kernel_request *request,
                            const kernel_draft *quick, purpose aim) {
    if (module_is_absent(gpu, key)) {
        if (aim == TO_LOAD)
            fail_without_image(request_name(request), (int)gpu->capability);
        return NULL;
    }
    text source = {0}, program = {0};
    kernel_source whole = request_source(&source, &program, request);
    if (quick && !call_failed() && drafts_allowed() && image_needs_compile(&whole, gpu)) {
        fused plan = *request->fused;
        plan.held = false;
        source.length = program.length = 0;
        source_write(&source, request, quick->file);
        fused_program(&program, &plan);
        whole = (kernel_source){quick->file, source.bytes, program.bytes, .draft = true};
    }
    if (aim == TO_START)
        source_have_compiled(gpu, &whole);
    const bool loads = !call_failed() && aim != TO_START &&
                       (aim == TO_LOAD || !build_is_under_way(&(build){whole, gpu}));
    module *loaded = loads ? module_load(gpu, key, &whole, request->entry) : NULL;
    free(source.bytes);
    free(program.bytes);
    return loaded;
}

bool request_start(device *gpu, const kernel_request *request, const kernel_draft *draft) {
    request_key key;
    key_write(&key, request);
    if (module_find(gpu, &key.whole))
        return true;
    request_load(gpu, &key.whole, request, draft, TO_START);
    return false;
}

/* Gives the tuned kernel once it is ready. The draft serves until then, and for ever if that fails.
 */
static module_entry *draft_advance(device *gpu, const module_key *key,
                                   const kernel_request *request, module_entry *draft) {
    if (draft->stage == DRAFT_RAN_SLOWER) {
        draft->stage = DRAFT_AWAITS;
        draft->builds_seen = -1;
        request_load(gpu, key, request, NULL, TO_START);
    }
    draft->stage = draft->stage == DRAFT_NEW ? DRAFT_RAN_SLOWER : draft->stage;
    module_entry *tuned = NULL;
    if (draft->stage == DRAFT_AWAITS && draft->builds_seen != builds_ended()) {
        draft->builds_seen = builds_ended();
        module *loaded = request_load(gpu, key, request, NULL, TO_LOAD_IF_READY);
        tuned = loaded ? module_entry_find(loaded, request->entry) : NULL;
    }
    if (call_failed()) {
        log_line("the draft stays: %s", call_failure());
        call_recover();
        draft->stage = DRAFT_STAYS;
    }
    return tuned ? tuned : draft;
}

module_entry *request_entry(device *gpu, const kernel_request *request, const kernel_draft *draft,
                            bool launches) {
    request_key key;
    key_write(&key, request);
    module *loaded = module_find(gpu, &key.whole);
    if (!loaded)
        loaded = request_load(gpu, &key.whole, request, draft, TO_LOAD);
    module_entry *entry = loaded ? module_entry_find(loaded, request->entry) : NULL;
    if (!entry || entry->stage == NO_DRAFT)
        return entry;
    if (draft)
        return launches && draft->is_slower ? draft_advance(gpu, &key.whole, request, entry)
                                            : entry;
    loaded = request_load(gpu, &key.whole, request, NULL, TO_LOAD);
    return loaded ? module_entry_find(loaded, request->entry) : NULL;
}

/* ---- A user's text ---- */

static kernel_source users_source(const char *source) {
    return (kernel_source){"the kernel", source, "", .contracts = true};
}

bool source_start(device *gpu, const char *source) {
    const kernel_source whole = users_source(source);
    if (module_find(gpu, &(module_key){1, {{source, strlen(source)}}}))
        return true;
    source_have_compiled(gpu, &whole);
    return false;
}

module_entry *source_entry(device *gpu, const char *source, const char *name) {
    const kernel_source whole = users_source(source);
    const module_key key = {1, {{source, strlen(source)}}};
    if (collection_forms() && !collection_add(&whole))
        return NULL;
    module *loaded = module_find(gpu, &key);
    if (!loaded)
        loaded = module_load(gpu, &key, &whole, name);
    return loaded ? module_entry_find(loaded, name) : NULL;
}
