/* Heap blocks, arenas and growable arrays. None of them returns NULL. */
#ifndef ASSAY_SUPPORT_MEMORY_H
#define ASSAY_SUPPORT_MEMORY_H

#include "optimizer/support/check.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Release these with free(). heap_alloc zeroes. */
void *heap_alloc(size_t size);
void *heap_resize(void *block, size_t size);
void *heap_copy(const void *block, size_t size);

/* A bump allocator. A zeroed Arena is empty and ready. */
typedef struct Arena {
    struct ArenaChunk *chunk;
    char *next;
    char *end;
} Arena;

/* Zeroed and aligned to 16 bytes. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *block, size_t size);
char *arena_string(Arena *arena, const char *bytes, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Forgets every allocation but keeps the newest chunk, unless it is huge, so reuse costs no malloc.
 */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define ARENA_NEW(arena, T) ARENA_ARRAY(arena, T, 1)

/* A growable array. A zeroed one is empty and ready. It grows on the heap (VEC_PUSH, then
 * VEC_FREE) or in an arena (ARENA_PUSH), never both. The macros evaluate `vec` repeatedly. */
#define VEC(T) \
    struct { \
        T *items; \
        uint32_t count; \
        uint32_t capacity; \
    }

/* `arena` is NULL for the heap. */
void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define ARENA_RESERVE(arena, vec, extra) \
    (UNLIKELY((size_t)(vec)->count + (extra) > (vec)->capacity) \
         ? (void)((vec)->items = \
                      vec_grow(arena, (vec)->items, &(vec)->capacity, \
                               (size_t)(vec)->count + (extra), sizeof(__typeof__(*(vec)->items)))) \
         : (void)0)

/* The item is evaluated first, so it may read the array or push onto it. */
#define ARENA_PUSH(arena, vec, ...) \
    do { \
        __typeof__(*(vec)->items) pushed_item = (__VA_ARGS__); \
        ARENA_RESERVE(arena, vec, 1); \
        (vec)->items[(vec)->count++] = pushed_item; \
    } while (0)

/* An arena keeps every array that a growing one has left behind. So once an array is long, this
 * makes room for all `most` items at once; pages that are never written cost nothing. */
#define ARENA_EXPECT(arena, vec, most) \
    (UNLIKELY((vec)->count == LONG_ARRAY_ITEMS) ? ARENA_RESERVE(arena, vec, most) : (void)0)
enum { LONG_ARRAY_ITEMS = 1 << 14 };

#define VEC_RESERVE(vec, extra) ARENA_RESERVE(NULL, vec, extra)
#define VEC_PUSH(vec, ...) ARENA_PUSH(NULL, vec, __VA_ARGS__)
#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

/* Values, blocks, types and symbols are all 32-bit ids, so one list type serves them. */
typedef VEC(uint32_t) IdList;

#endif
