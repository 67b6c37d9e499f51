#include "platform/native.h"

#include <errno.h>
#include <string.h>

static bool is_separator(char c) {
#ifdef _WIN32
    return c == '/' || c == '\\';
#else
    return c == '/';
#endif
}

/* The length of a path's folder, with the separator after it. */
static size_t folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !is_separator(path[length - 1]))
        length--;
    return length;
}

bool library_folder(char path[PATH_BYTES], library_function function) {
    if (!library_path(path, function) || folder_length(path) == 0)
        return false;
    path[folder_length(path) - 1] = '\0';
    return true;
}

void folder_make(const char *path) {
    char part[PATH_BYTES];
    size_t length = strlen(path);
    for (size_t end = 1; end <= length && end < sizeof part; end++) {
        if (end == length || is_separator(path[end])) {
            memcpy(part, path, end);
            part[end] = '\0';
            native_make_folder(part);
        }
    }
}

bool file_draft_open(file_draft *draft, const char *path) {
    if (!native_resolve_target(draft->path, path))
        return false;
    /* Processes on other machines or in other containers can share a folder and a process id. */
    for (int attempt = 0; attempt < 100; attempt++) {
        int length = snprintf(draft->temporary, PATH_BYTES, "%.*scudavec-%lld-%d.draft",
                              (int)folder_length(draft->path), draft->path,
                              (long long)native_process_id(), attempt);
        if (length >= PATH_BYTES) {
            errno = ENAMETOOLONG;
            return false;
        }
        draft->file = file_open(draft->temporary, "wbx");
        if (draft->file || errno != EEXIST)
            break;
    }
    if (draft->file)
        native_inherit(draft);
    return draft->file != NULL;
}

bool file_draft_close(file_draft *draft, bool keep, bool durable) {
    keep = keep && !ferror(draft->file) && fflush(draft->file) == 0 &&
           (!durable || native_flush_to_disk(draft->file));
    keep = fclose(draft->file) == 0 && keep && native_replace(draft->temporary, draft->path);
    if (!keep) {
        int cause = errno;
        file_remove(draft->temporary);
        errno = cause;
    }
    return keep;
}
