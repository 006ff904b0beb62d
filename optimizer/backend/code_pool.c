/* A chunk is one zone for each kind of segment, close enough together for relative addresses.
 *
 * A page that holds live code is never made writable, and has no writable twin either. To add to
 * it, we fill a copy, protect that, and move it over the original with mremap. Another thread sees
 * one or the other, and its own code is the same in both. So the memory stays private, which fork
 * needs, and emulators learn that their translations are stale. */
#include "optimizer/backend/code_pool.h"

#include "optimizer/support/bits.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ZONE_SIZE = 64 << 10, ZONE_UNITS = ZONE_SIZE / POOL_UNIT };
enum { CHUNK_SIZE = SEGMENT_COUNT * ZONE_SIZE };

typedef struct PoolChunk {
    uint8_t *base;
    struct PoolChunk *next_open;
    bool is_open;
    bool is_protected; /* false until its first block is written */
    bool is_patched;   /* some pages are mappings of their own */
    uint32_t blocks;
    uint32_t high_water[SEGMENT_COUNT];
    bool taken[SEGMENT_COUNT][ZONE_UNITS];
} PoolChunk;

static const int access_of[SEGMENT_COUNT] = {[SEGMENT_CODE] = PROT_READ | PROT_EXEC,
                                             [SEGMENT_CONSTANTS] = PROT_READ,
                                             [SEGMENT_DATA] = PROT_READ | PROT_WRITE};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
/* Those that may have room. One leaves when a request does not fit, and returns on a release. */
static PoolChunk *open_chunks;

static void take_lock(void)
{
    pthread_mutex_lock(&pool_lock);
}

void code_pool_unlock(void)
{
    pthread_mutex_unlock(&pool_lock);
}

static void prepare_for_fork(void)
{
    pthread_atfork(take_lock, code_pool_unlock, code_pool_unlock);
}

void code_pool_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_fork);
    take_lock();
}

/* Pages */

static uint8_t *map_writable(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* `bytes` may be `to` itself. */
static bool replace_pages(uint8_t *to, const uint8_t *bytes, size_t size, int access)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = (uintptr_t)to % page;
    size_t length = align_up(lead + size, page);
    uint8_t *copy = map_writable(length);
    if (!copy)
        return false;
    memcpy(copy, to - lead, length);
    memcpy(copy + lead, bytes, size);
    __builtin___clear_cache((char *)copy, (char *)copy + length);
    if (mprotect(copy, length, access) == 0 &&
        mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, to - lead) != MAP_FAILED)
        return true;
    munmap(copy, length);
    return false;
}

static uint8_t *zone_start(const PoolChunk *chunk, SegmentKind kind)
{
    return chunk->base + (size_t)kind * ZONE_SIZE;
}

/* The kernel limits a process's mappings, and does not join those that were moved together. */
static void join_mappings(PoolChunk *chunk)
{
    for (SegmentKind kind = 0; chunk->is_patched && kind < SEGMENT_DATA; kind++)
        if (chunk->high_water[kind])
            replace_pages(zone_start(chunk, kind), zone_start(chunk, kind), chunk->high_water[kind],
                          access_of[kind]);
    chunk->is_patched = false;
}

/* Chunks */

static void open_chunk(PoolChunk *chunk)
{
    if (chunk->is_open)
        return;
    chunk->is_open = true;
    chunk->next_open = open_chunks;
    open_chunks = chunk;
}

static void close_chunk(PoolChunk *chunk)
{
    PoolChunk **link = &open_chunks;
    while (*link != chunk)
        link = &(*link)->next_open;
    *link = chunk->next_open;
    chunk->is_open = false;
}

/* The first of `count` free units in a row, or ZONE_UNITS. */
static size_t find_units(const bool *taken, size_t count, size_t align)
{
    for (size_t at = 0; at + count <= ZONE_UNITS;) {
        const bool *obstacle = memchr(taken + at, true, count);
        if (!obstacle)
            return at;
        const bool *vacant = memchr(obstacle, false, (size_t)(taken + ZONE_UNITS - obstacle));
        at = vacant ? align_up((size_t)(vacant - taken), align) : ZONE_UNITS;
    }
    return ZONE_UNITS;
}

static void mark(const PoolBlock *block, bool taken)
{
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) {
        uint32_t start = block->offsets[kind] % ZONE_SIZE, *high = &block->chunk->high_water[kind];
        memset(block->chunk->taken[kind] + start / POOL_UNIT, taken,
               block->sizes[kind] / POOL_UNIT);
        *high = MAX(*high, start + block->sizes[kind]);
    }
}

static bool place_in(PoolChunk *chunk, PoolBlock *block, uint32_t align)
{
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) {
        size_t unit =
            find_units(chunk->taken[kind], block->sizes[kind] / POOL_UNIT, align / POOL_UNIT);
        if (unit == ZONE_UNITS)
            return false;
        block->offsets[kind] = (uint32_t)kind * ZONE_SIZE + (uint32_t)unit * POOL_UNIT;
    }
    block->chunk = chunk;
    block->base = chunk->base;
    chunk->blocks++;
    mark(block, true);
    return true;
}

bool code_pool_reserve(PoolBlock *block, uint32_t align)
{
    code_pool_lock();
    while (open_chunks && !place_in(open_chunks, block, align)) {
        join_mappings(open_chunks);
        close_chunk(open_chunks);
    }
    code_pool_unlock();
    if (block->chunk)
        return true;
    /* No other thread knows a new chunk until it has been written. */
    uint8_t *base = map_writable(CHUNK_SIZE);
    if (!base)
        return false;
    PoolChunk *chunk = heap_alloc(sizeof *chunk);
    chunk->base = base;
    return place_in(chunk, block, align);
}

static bool write_segment(const PoolBlock *block, SegmentKind kind, const uint8_t *bytes)
{
    uint8_t *to = block->base + block->offsets[kind];
    uint32_t size = block->sizes[kind];
    if (block->chunk->is_protected && kind != SEGMENT_DATA) {
        block->chunk->is_patched = true;
        return !size || replace_pages(to, bytes, size, access_of[kind]);
    }
    memcpy(to, bytes, size);
    __builtin___clear_cache((char *)to, (char *)to + size);
    return kind == SEGMENT_DATA ||
           mprotect(zone_start(block->chunk, kind), ZONE_SIZE, access_of[kind]) == 0;
}

bool code_pool_write(const PoolBlock *block, uint8_t *const segments[SEGMENT_COUNT])
{
    code_pool_lock();
    bool written = true;
    for (SegmentKind kind = 0; written && kind < SEGMENT_COUNT; kind++)
        written = write_segment(block, kind, segments[kind]);
    if (written && !block->chunk->is_protected) {
        block->chunk->is_protected = true;
        open_chunk(block->chunk);
    }
    code_pool_unlock();
    return written;
}

void code_pool_release(PoolBlock *block)
{
    PoolChunk *chunk = block->chunk;
    if (!chunk)
        return;
    code_pool_lock();
    mark(block, false);
    open_chunk(chunk);
    if (!--chunk->blocks) {
        close_chunk(chunk);
        munmap(chunk->base, CHUNK_SIZE);
        free(chunk);
    }
    code_pool_unlock();
    block->chunk = NULL;
}
