/* A large image is linked into fresh pages, and all but its data then lose write access. */
#include "optimizer/backend/code_memory.h"

#include "optimizer/support/bits.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool map_image(CodeMemory *memory, uint64_t page_size, Diagnostic *error)
{
    const LinkPlan *plan = &memory->plan;
    size_t size = MAX(plan->size, page_size) + plan->align - page_size;
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return diagnose(error, 0, 0, "cannot map %zu bytes for code: %s", size, strerror(errno));
    memory->mapping = mapping;
    memory->mapping_size = size;
    memory->base =
        memory->mapping + (align_up((uintptr_t)mapping, plan->align) - (uintptr_t)mapping);
    return true;
}

static bool protect(const CodeMemory *memory, SegmentKind kind, int access, Diagnostic *error)
{
    Segment segment = memory->plan.segments[kind];
    if (segment.size && mprotect(memory->base + segment.offset, segment.size, access) != 0)
        return diagnose(error, 0, 0, "cannot protect code: %s", strerror(errno));
    return true;
}

static bool write_image(const CodeMemory *memory, Resolver resolver, Diagnostic *error)
{
    uint8_t *segments[SEGMENT_COUNT];
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        segments[kind] = memory->base + memory->plan.segments[kind].offset;
    if (!link_write(&memory->plan, (uintptr_t)memory->base, resolver, segments, error))
        return false;
    char *code = (char *)segments[SEGMENT_CODE];
    __builtin___clear_cache(code, code + memory->plan.segments[SEGMENT_CODE].filled);
    return protect(memory, SEGMENT_CODE, PROT_READ | PROT_EXEC, error) &&
           protect(memory, SEGMENT_CONSTANTS, PROT_READ, error);
}

static uint64_t largest_align(const Object *object)
{
    uint64_t align = POOL_UNIT;
    for (SectionId id = 1; id < object->sections.count; id++)
        align = MAX(align, object_section(object, id)->align);
    return align;
}

static bool fits_pool(const LinkPlan *plan)
{
    bool fits = plan->align <= MAX_POOLED_ALIGN;
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        fits &= plan->segments[kind].size <= MAX_POOLED_SEGMENT;
    return fits;
}

static bool load_into_pool(CodeMemory *memory, Resolver resolver, Diagnostic *error)
{
    LinkPlan *plan = &memory->plan;
    PoolBlock *block = &memory->block;
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        block->sizes[kind] = (uint32_t)plan->segments[kind].size;
    if (!code_pool_reserve(block, (uint32_t)plan->align))
        return diagnose(error, 0, 0, "cannot map memory for code: %s", strerror(errno));
    memory->base = block->base;
    uint8_t *image = heap_alloc(plan->size), *segments[SEGMENT_COUNT];
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++) {
        segments[kind] = image + plan->segments[kind].offset;
        link_move_segment(plan, kind, block->offsets[kind]);
    }
    bool loaded = link_write(plan, (uintptr_t)memory->base, resolver, segments, error) &&
                  (code_pool_write(block, segments) ||
                   diagnose(error, 0, 0, "cannot protect code: %s", strerror(errno)));
    free(image);
    return loaded;
}

static bool load_alone(CodeMemory *memory, const Object *object, Resolver resolver,
                       Diagnostic *error)
{
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    link_plan_free(&memory->plan);
    return link_plan(&memory->plan, object, page_size, error) &&
           map_image(memory, page_size, error) && write_image(memory, resolver, error);
}

bool code_memory_load(CodeMemory *memory, const Object *object, Resolver resolver,
                      Diagnostic *error)
{
    code_memory_free(memory);
    if (object->architecture != HOST_ARCHITECTURE)
        return diagnose(error, 0, 0, "the code is for another processor");
    if (link_plan(&memory->plan, object, largest_align(object), error) &&
        (fits_pool(&memory->plan) ? load_into_pool(memory, resolver, error)
                                  : load_alone(memory, object, resolver, error)))
        return true;
    code_memory_free(memory);
    return false;
}

void code_memory_free(CodeMemory *memory)
{
    if (memory->mapping)
        munmap(memory->mapping, memory->mapping_size);
    code_pool_release(&memory->block);
    link_plan_free(&memory->plan);
    *memory = (CodeMemory){0};
}
