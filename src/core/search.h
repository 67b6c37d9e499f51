/* Where the files of dependencies are looked for. */
#ifndef CORE_SEARCH_H
#define CORE_SEARCH_H

#include "core/call.h"
#include "platform/platform.h"

#ifdef _WIN32
#define BY_SYSTEM(posix, windows) windows
#else
#define BY_SYSTEM(posix, windows) posix
#endif

bool search_add_folder(const char *path);

/* These two may run in a pause. `major` is the version of CUDA that the file is part of, or 0. */
void *search_open(const char *file, int major);
void *search_open_beside(library_function function, const char *file);

#endif
