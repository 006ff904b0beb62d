/* Maps fresh pages, links an image into them, and then takes write access from all but its data. */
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

bool code_memory_load(CodeMemory *memory, const Object *object, Resolver resolver,
                      Diagnostic *error)
{
    code_memory_free(memory);
    if (object->architecture != HOST_ARCHITECTURE)
        return diagnose(error, 0, 0, "the code is for another processor");
    uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
    if (link_plan(&memory->plan, object, page_size, error) && map_image(memory, page_size, error) &&
        write_image(memory, resolver, error))
        return true;
    code_memory_free(memory);
    return false;
}

void code_memory_free(CodeMemory *memory)
{
    if (memory->mapping)
        munmap(memory->mapping, memory->mapping_size);
    link_plan_free(&memory->plan);
    *memory = (CodeMemory){0};
}
