/* What differs between POSIX and Windows. All paths and texts are UTF-8. */
#ifndef PLATFORM_PLATFORM_H
#define PLATFORM_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { PATH_BYTES = 4096 };

/* ---- Shared libraries ---- */

typedef void (*library_function)(void);

/* A bare name is looked up in the system's places, which never include the working directory. */
void *library_open(const char *path);
/* The file at that path, with no search, and with every symbol that it needs resolved at once. */
void *library_open_file(const char *path);
/* Whether the open file starts as a library and lacks its end, which would crash the loader. */
bool library_is_cut_short(FILE *file);
void library_close(void *library);
library_function library_symbol(void *library, const char *name);
/* An export of the library that holds a function. */
library_function library_neighbour(library_function function, const char *name);
/* Why this thread's last library_open() gave NULL. */
const char *library_error(void);
/* The absolute path of the library or program that holds a function. */
bool library_path(char path[PATH_BYTES], library_function function);
/* The folder of that file. */
bool library_folder(char path[PATH_BYTES], library_function function);
/* Keeps the library that holds a function loaded until the process ends. */
void library_pin(library_function function);
/* From now on it can set no handler of Ctrl-C by signal(). */
void library_deny_signals(void *library);

/* ---- Files. Failures leave their cause in errno. ---- */

FILE *file_open(const char *path, const char *mode);
/* The size of an open regular file, or -1. */
int64_t file_size(FILE *file);
bool file_seek(FILE *file, int64_t offset);
bool file_remove(const char *path);
/* Marks the file as modified now. */
void file_touch(const char *path);

/* A file that takes the place of `path` whole, or not at all. */
typedef struct file_draft {
    FILE *file;
    char path[PATH_BYTES];
    char temporary[PATH_BYTES];
} file_draft;

bool file_draft_open(file_draft *draft, const char *path);
/* Closes the draft. If `keep` is set and every write succeeded it replaces the file, after reaching
 * the disk when `durable` is set; otherwise it is removed. */
bool file_draft_close(file_draft *draft, bool keep, bool durable);

/* Makes a folder and any missing parents. */
void folder_make(const char *path);
typedef void folder_visitor(void *context, const char *name, int64_t bytes, int64_t modified);
/* Visits each regular file in a folder. */
void folder_visit(const char *path, folder_visitor *visit, void *context);

/* ---- The process and the machine ---- */

/* False if the variable is unset, empty or too long. */
bool environment_read(char value[PATH_BYTES], const char *name);
#ifdef _WIN32
/* A value of any length, from malloc(), or NULL. */
char *environment_copy(const char *name);
#endif
/* Where the user's programs keep caches. */
bool user_cache_folder(char path[PATH_BYTES]);

/* Aligned to 256 bytes. */
void *pages_allocate(size_t bytes);
void pages_release(void *block);
int64_t machine_total_memory(void);
int64_t machine_free_memory(void);
int machine_processors(void);
/* From some fixed moment. They never run backwards. */
double machine_seconds(void);
/* Bits that nobody can predict. A failure leaves its cause in errno. */
bool machine_entropy(uint64_t *bits);

#endif
