/* The kernel cache on disk. It is disposable, so nothing here fails the call. */
#ifndef CORE_CACHE_H
#define CORE_CACHE_H

#include "core/text.h"

/* "" if the environment names none. */
const char *cache_folder(void);

/* Appends what was stored under the key to an empty text, unless it is absent or damaged. */
bool cache_read(text *value, const text *key);
/* Stores a value, then drops the entries that were used longest ago, down to the size limit. */
void cache_write(const text *key, const text *value);

#endif
