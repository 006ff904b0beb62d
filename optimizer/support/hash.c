#include "optimizer/support/hash.h"

#include "optimizer/support/bits.h"

#include <string.h>

enum { FIRST_CAPACITY = 32 };

uint64_t hash_bytes(const void *bytes, size_t length)
{
    const uint8_t *next = bytes;
    uint64_t hash = length;
    for (; length >= sizeof(uint64_t); next += sizeof(uint64_t), length -= sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    uint64_t rest = 1;
    while (length--)
        rest = rest << 8 | next[length];
    return hash_mix(hash_mix(hash, rest), 0);
}

static IdMapSlot *free_slot(const IdMap *map, uint64_t key)
{
    uint32_t at = idmap_home(map, key);
    while (map->slots[at].id)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void resize(IdMap *map, uint32_t capacity)
{
    IdMap old = *map;
    map->capacity = capacity;
    size_t size = map->capacity * sizeof *map->slots;
    map->slots = map->arena ? arena_alloc(map->arena, size) : heap_alloc(size);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id)
            *free_slot(map, old.slots[i].key) = old.slots[i];
    idmap_free(&old);
}

void idmap_reserve(IdMap *map, uint32_t count)
{
    if (count > map->capacity / 2)
        resize(map, 2U << ceil_log2(count));
}

void idmap_put(IdMap *map, uint64_t key, uint32_t id)
{
    uint32_t cursor = idmap_home(map, key);
    if (idmap_next(map, key, &cursor))
        map->slots[(cursor - 1) & (map->capacity - 1)].id = id;
    else
        idmap_add(map, key, id);
}

void idmap_add(IdMap *map, uint64_t key, uint32_t id)
{
    if (map->count >= map->capacity / 2)
        resize(map, MAX(2 * map->capacity, FIRST_CAPACITY));
    *free_slot(map, key) = (IdMapSlot){key, id};
    map->count++;
}

void idmap_clear(IdMap *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

IdMap idmap_clone(const IdMap *map)
{
    IdMapSlot *slots = heap_copy(map->slots, map->capacity * sizeof *slots);
    return (IdMap){NULL, slots, map->count, map->capacity};
}

void idmap_free(IdMap *map)
{
    if (!map->arena)
        free(map->slots);
    *map = (IdMap){.arena = map->arena};
}
