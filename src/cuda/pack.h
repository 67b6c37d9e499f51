/* Kernel packs: their files, the one in use, and the collection that a new one is made of. */
#ifndef CUDA_PACK_H
#define CUDA_PACK_H

#include "cuda/compile.h"

/* ---- pack_file.c: packs and records are both lists of entries ---- */

typedef struct architecture {
    int capability;
    bool ptx; /* rather than machine code */
} architecture;

/* In a record an entry is its source alone. */
typedef struct pack_entry {
    kernel_source source;
    architecture target;
    const char *image;
    size_t image_bytes;
} pack_entry;

void entries_append(text *entries, const pack_entry *entry);
/* Reads the entry at *offset, which then points into the list, and moves on. False at the end. */
bool entries_next(pack_entry *entry, const text *entries, size_t *offset);

/* Fills an empty list from a pack or a record, if all of it is sound and of this version. */
bool entries_read(text *entries, const char *path);
/* Both fail if the file is there and is anything else. */
bool pack_file_open(file_draft *draft, const char *path);
bool record_append(const char *path, const text *entries);
/* Finishes the pack, or drops it if the call has failed. */
bool pack_file_close(file_draft *draft, const text *entries);

/* ---- pack.c: the pack beside the library ---- */

/* Fails with the reason if there is none in use. */
bool pack_locate(const char **path);
/* Fills an empty text with what cudaLibraryLoadData() takes: the pack's machine code if that is
 * `*packed`, else NVRTC's, else the pack's PTX. `*packed` then says whether it is the first. It
 * fails with CV_MISSING_LIBRARY if there is none. */
bool image_obtain(text *image, bool *packed, const kernel_source *source, const device *gpu);
/* That failure, for the kernel of this name. */
bool fail_without_image(const char *name, int capability);
/* Whether a pack is in use and there is no NVRTC, so that a kernel which it lacks stays missing. */
bool pack_stands_alone(void);
/* Whether image_obtain() would run NVRTC. */
bool image_needs_compile(const kernel_source *source, const device *gpu);

/* ---- general.c ---- */

typedef struct general_request {
    kernel_request request;
    setting settings[MAX_SETTINGS];
    fused plan;
} general_request;

/* For a request whose `form` is 0. The result may equal it. */
void request_generalise(general_request *general, const kernel_request *tuned);

/* Maps and folds have general forms that serve any shape, and so take launches of their own. This
 * runs the tuned one, or where that cannot be had the other. A launcher may rearrange the task. */
typedef bool task_launcher(device *gpu, task *work, void *stream);
bool cuda_launch_in_any_form(device *gpu, task *work, void *stream, task_launcher *tuned,
                             task_launcher *general);

/* ---- collection.c ---- */

/* The forms of each kernel that are being collected. */
unsigned collection_forms(void);
void collection_choose(cv_collection kernels);
bool collection_add(const kernel_source *source);
bool collection_add_file(const char *path);
const text *collection_entries(void);

/* ---- pack_compile.c ---- */

bool pack_write(int64_t *count, const char *path, const char *architectures);

#endif
