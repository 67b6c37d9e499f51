/* The system calls behind the portable parts of files.c. */
#ifndef PLATFORM_NATIVE_H
#define PLATFORM_NATIVE_H

#include "platform/platform.h"

int64_t native_process_id(void);
void native_make_folder(const char *path);
/* Follows symbolic links, dangling ones too, so that replacing a file keeps the links to it. Fails
 * if something that is not a writable regular file is in the way. */
bool native_resolve_target(char resolved[PATH_BYTES], const char *path);
bool native_flush_to_disk(FILE *file);
/* Gives it the permissions, group and owner of the file that it will replace, as far as this
 * process may. */
void native_inherit(const file_draft *draft);
/* Renames over an existing file. */
bool native_replace(const char *from, const char *to);

#endif
