/* Hash functions, and an open-addressing map from 64-bit keys to 32-bit ids. */
#ifndef ASSAY_SUPPORT_HASH_H
#define ASSAY_SUPPORT_HASH_H

#include "optimizer/support/memory.h"

#include <stdbool.h>

/* `hash` must be mixed already, or a constant: small numbers with the same exclusive or collide. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_pair(uint64_t first, uint64_t second)
{
    return hash_mix(hash_mix(1, first), second);
}

uint64_t hash_bytes(const void *bytes, size_t length);

typedef struct IdMapSlot {
    uint64_t key;
    uint32_t id; /* 0 marks an empty slot, so 0 cannot be stored */
} IdMapSlot;

/* A zeroed IdMap is empty and grows on the heap. With `arena` set it grows there instead.
 * Use it as a dictionary (idmap_get, idmap_put), or keep several ids under one hash and tell
 * them apart yourself (idmap_add, IDMAP_EACH). */
typedef struct IdMap {
    Arena *arena;
    IdMapSlot *slots;
    uint32_t count;
    uint32_t capacity; /* zero or a power of two */
} IdMap;

/* Makes room for `count` ids in all, which spares a map of known size its growing. */
void idmap_reserve(IdMap *map, uint32_t count);
void idmap_put(IdMap *map, uint64_t key, uint32_t id);
void idmap_add(IdMap *map, uint64_t key, uint32_t id);
void idmap_clear(IdMap *map);
IdMap idmap_clone(const IdMap *map);
void idmap_free(IdMap *map);

static inline uint32_t idmap_home(const IdMap *map, uint64_t key)
{
    return (uint32_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The next id stored under `key` from slot `*cursor` on, or 0. */
static inline uint32_t idmap_next(const IdMap *map, uint64_t key, uint32_t *cursor)
{
    while (map->count) {
        const IdMapSlot *slot = &map->slots[(*cursor)++ & (map->capacity - 1)];
        if (!slot->id || slot->key == key)
            return slot->id;
    }
    return 0;
}

static inline uint32_t idmap_get(const IdMap *map, uint64_t key)
{
    uint32_t cursor = idmap_home(map, key);
    return idmap_next(map, key, &cursor);
}

#define IDMAP_EACH(id, map, key) \
    for (uint32_t id##_cursor = idmap_home(map, key), id; \
         (id = idmap_next(map, key, &id##_cursor)) != 0;)

#endif
