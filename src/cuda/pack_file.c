/* A file is one or more sections, each a header and entries. A pack has one section. A record has
 * one for each kernel, so that processes can add to it side by side. */
#include "cuda/pack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PACK_MAGIC "cudavec pack\n"
#define RECORD_MAGIC "cudavec record\n"
enum { MAGIC_BYTES = 16, LARGEST_FILE = 1 << 30 };

typedef struct section_header {
    char magic[MAGIC_BYTES];
    uint64_t version, bytes, checksum;
} section_header;

/* The source's name, text and program follow it, each with its 0, and then the image. */
typedef struct entry_header {
    uint32_t image_bytes;
    uint16_t capability;
    uint8_t ptx, contracts;
} entry_header;

void entries_append(text *entries, const pack_entry *entry) {
    const kernel_source *source = &entry->source;
    const entry_header header = {(uint32_t)entry->image_bytes, (uint16_t)entry->target.capability,
                                 entry->target.ptx, source->contracts};
    const size_t before = entries->length;
    text_append(entries, (const char *)&header, sizeof header);
    text_print(entries, "%s%c%s%c%s%c", source->name, 0, source->text, 0, source->program, 0);
    if (entry->image)
        text_append(entries, entry->image, entry->image_bytes);
    if (call_failed())
        entries->length = before;
}

bool entries_next(pack_entry *entry, const text *entries, size_t *offset) {
    entry_header header;
    const char *strings[3];
    size_t at = *offset + sizeof header;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (at >= entries->length)
            return false;
        strings[i] = entries->bytes + at;
        at += strlen(strings[i]) + 1;
    }
    memcpy(&header, entries->bytes + *offset, sizeof header);
    if (at + header.image_bytes > entries->length)
        return false;
    *entry = (pack_entry){{strings[0], strings[1], strings[2], header.contracts != 0, false},
                          {header.capability, header.ptx != 0},
                          entries->bytes + at,
                          header.image_bytes};
    *offset = at + header.image_bytes;
    return true;
}

/* ---- Sections ---- */

/* Two builds with one number may still differ in their kernels. */
static uint64_t own_version(void) {
    return hash_bytes(cuda_kernels_hash(), CUDAVEC_VERSION, sizeof CUDAVEC_VERSION);
}

static section_header header_for(const char *magic, const text *entries) {
    section_header header = {"", own_version(), entries->length,
                             hash_bytes(HASH_START, entries->bytes, entries->length)};
    memcpy(header.magic, magic, strlen(magic));
    return header;
}

static bool has_magic(const section_header *header, const char *magic) {
    return strncmp(header->magic, magic, MAGIC_BYTES) == 0;
}

static bool version_check(const section_header *header, const char *path) {
    return header->version == own_version() ||
           fail(CV_FILE_ERROR, "%s is from another version of cudavec", path);
}

static bool file_fail(const char *verb, const char *path) {
    return fail_system(errno, "cannot %s %s: %s", verb, path, strerror(errno));
}

/* `left` counts the file's unread bytes. */
static bool section_read(text *entries, FILE *file, int64_t *left, const char *path) {
    section_header header = {0};
    *left -= (int64_t)fread(&header, 1, sizeof header, file);
    if (entries->length == 0 && !has_magic(&header, PACK_MAGIC) &&
        !has_magic(&header, RECORD_MAGIC))
        return fail(CV_FILE_ERROR, "%s is neither a kernel pack nor a record", path);
    text section = {NULL, (size_t)header.bytes, 0};
    if (header.bytes > 0 && header.bytes <= (uint64_t)max64(*left, 0))
        section.bytes = host_allocate(section.length);
    if (!section.bytes || fread(section.bytes, 1, section.length, file) != section.length ||
        header.checksum != header_for("", &section).checksum)
        fail(CV_FILE_ERROR, "%s is damaged", path);
    else if (version_check(&header, path))
        text_append(entries, section.bytes, section.length);
    *left -= call_failed() ? 0 : (int64_t)section.length;
    free(section.bytes);
    return !call_failed();
}

bool entries_read(text *entries, const char *path) {
    FILE *file = file_open(path, "rb");
    if (!file)
        return file_fail("read", path);
    int64_t left = file_size(file);
    if (left < 0 || left > LARGEST_FILE)
        fail(CV_FILE_ERROR, "%s is not a file of at most 1 GiB", path);
    while (!call_failed() && section_read(entries, file, &left, path) && left > 0) {
    }
    fclose(file);
    if (call_failed()) {
        free(entries->bytes);
        *entries = (text){0};
    }
    return !call_failed();
}

/* ---- Writing ---- */

/* False if the file is absent or empty. */
static bool header_peek(section_header *header, const char *path) {
    FILE *file = file_open(path, "rb");
    *header = (section_header){0};
    const bool found = file && fread(header, 1, sizeof *header, file) > 0;
    if (file)
        fclose(file);
    return found;
}

/* In one write, which the system keeps whole beside those of other processes. */
static bool section_write(FILE *file, const char *magic, const text *entries) {
    const section_header header = header_for(magic, entries);
    text whole = {0};
    text_append(&whole, (const char *)&header, sizeof header);
    text_append(&whole, entries->bytes, entries->length);
    setvbuf(file, NULL, _IONBF, 0);
    const bool written = !call_failed() && fwrite(whole.bytes, whole.length, 1, file) == 1;
    free(whole.bytes);
    return written;
}

bool record_append(const char *path, const text *entries) {
    section_header first;
    if (header_peek(&first, path)) {
        if (!has_magic(&first, RECORD_MAGIC))
            return fail(CV_FILE_ERROR, "CUDAVEC_RECORD names %s, which is not a record", path);
        if (!version_check(&first, path))
            return false;
    }
    FILE *file = file_open(path, "ab");
    const bool written = file && section_write(file, RECORD_MAGIC, entries);
    return (file && fclose(file) == 0 && written) || file_fail("write", path);
}

bool pack_file_open(file_draft *draft, const char *path) {
    section_header first;
    if (!file_draft_open(draft, path))
        return file_fail("write", path);
    if (!header_peek(&first, path) || has_magic(&first, PACK_MAGIC))
        return true;
    file_draft_close(draft, false, false);
    return fail(CV_FILE_ERROR, "%s exists, and is not a kernel pack", path);
}

bool pack_file_close(file_draft *draft, const text *entries) {
    if (entries->length > LARGEST_FILE - sizeof(section_header))
        fail(CV_FILE_ERROR, "%s would be over 1 GiB", draft->path);
    const bool written = !call_failed() && section_write(draft->file, PACK_MAGIC, entries);
    return file_draft_close(draft, written, true) || file_fail("write", draft->path);
}
