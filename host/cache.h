/* Results kept on disk under a hash of all that they depend on. An entry appears whole or not at
 * all and carries a checksum, so runs may share a folder and may be killed at any time. Trouble
 * with the folder only means a miss. */
#ifndef ASSAY_HOST_CACHE_H
#define ASSAY_HOST_CACHE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct CacheKey {
    uint64_t words[2];
} CacheKey;

/* The key of `key` followed by these bytes. */
CacheKey cache_key_add(CacheKey key, const void *bytes, size_t length);
CacheKey cache_key_add_string(CacheKey key, const char *string);

/* Creates the folder, for this user alone, and now and then drops entries that have gone unused for
 * a month. False with errno set. */
bool cache_open(const char *folder);
/* A NULL folder holds nothing and keeps nothing. NULL for a miss. */
json_t *cache_get(const char *folder, CacheKey key);
void cache_put(const char *folder, CacheKey key, const json_t *value);

#endif
