#include "optimizer/support/memory.h"

#include "optimizer/support/bits.h"
#include "optimizer/support/text.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

/* Without a gap that AddressSanitizer knows of, it cannot see an overrun inside a chunk. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

enum {
    ARENA_ALIGN = 16,
    FIRST_CHUNK_BYTES = 8 << 10,
    LARGEST_SHARED_CHUNK_BYTES = 1 << 20,
    LARGEST_KEPT_CHUNK_BYTES = 8 << 20,
    LEAST_HUGE_PAGE_BLOCK_BYTES = 8 << 20
};

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    size_t size;
    _Alignas(ARENA_ALIGN) char bytes[];
} ArenaChunk;

/* Page faults are otherwise a quarter of the time that a very large function takes. The advice
 * covers whole pages, so that the block stays one mapping, which realloc can move without copying.
 */
static void ask_for_huge_pages(char *block, size_t size)
{
    size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - offset, size + offset, MADV_HUGEPAGE);
}

static void *allocated(void *block, size_t size)
{
    if (!block)
        internal_error("out of memory allocating %zu bytes", size);
    if (UNLIKELY(size >= LEAST_HUGE_PAGE_BLOCK_BYTES))
        ask_for_huge_pages(block, size);
    return block;
}

void *heap_alloc(size_t size)
{
    return allocated(calloc(1, MAX(size, 1)), size);
}

void *heap_resize(void *block, size_t size)
{
    return allocated(realloc(block, MAX(size, 1)), size);
}

void *heap_copy(const void *block, size_t size)
{
    void *copy = heap_resize(NULL, size);
    return size ? memcpy(copy, block, size) : copy;
}

static void use_chunk(Arena *arena, ArenaChunk *chunk)
{
    *arena = (Arena){chunk, chunk->bytes, chunk->bytes + chunk->size};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

static void *arena_take(Arena *arena, size_t size)
{
    size_t taken = align_up(size + ARENA_GAP, ARENA_ALIGN);
    if (UNLIKELY(taken >= (uintptr_t)arena->end - (uintptr_t)arena->next)) {
        size_t usual = arena->chunk ? arena->chunk->size * 2 : FIRST_CHUNK_BYTES;
        size_t bytes = MAX(taken, MIN(usual, LARGEST_SHARED_CHUNK_BYTES));
        ArenaChunk *chunk = heap_resize(NULL, sizeof *chunk + bytes);
        chunk->older = arena->chunk;
        chunk->size = bytes;
        use_chunk(arena, chunk);
    }
    void *block = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(arena_take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *block, size_t size)
{
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, block, size) : copy;
}

char *arena_string(Arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_take(arena, length + 1);
    if (length)
        memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    Text text = {0};
    text_vformat(&text, format, arguments);
    char *string = arena_string(arena, text.bytes, text.length);
    text_free(&text);
    return string;
}

static void free_chunks(ArenaChunk *chunk)
{
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena)
{
    if (!arena->chunk || arena->chunk->size > LARGEST_KEPT_CHUNK_BYTES) {
        arena_free(arena);
        return;
    }
    free_chunks(arena->chunk->older);
    arena->chunk->older = NULL;
    use_chunk(arena, arena->chunk);
}

void arena_free(Arena *arena)
{
    free_chunks(arena->chunk);
    *arena = (Arena){0};
}

void *vec_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    CHECK(needed <= UINT32_MAX);
    size_t old = *capacity;
    *capacity = (uint32_t)MIN(MAX(needed, MAX(old * 2, 8)), UINT32_MAX);
    if (!arena)
        return heap_resize(items, *capacity * item_size);
    void *grown = arena_take(arena, *capacity * item_size);
    return old ? memcpy(grown, items, old * item_size) : grown;
}
