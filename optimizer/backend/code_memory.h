/* An Object, linked into this process and ready to call.
 *
 * No page is ever writable and executable. The memory is private, so it survives fork. A small
 * image shares pages with others; a large one has a mapping of its own, in which zero data costs
 * nothing until it is touched. */
#ifndef ASSAY_BACKEND_CODE_MEMORY_H
#define ASSAY_BACKEND_CODE_MEMORY_H

#include "optimizer/backend/code_pool.h"

/* A zeroed CodeMemory is empty and ready. */
typedef struct CodeMemory {
    LinkPlan plan;
    uint8_t *base;
    uint8_t *mapping;
    size_t mapping_size;
    PoolBlock block; /* in place of a mapping */
} CodeMemory;

#if defined(__x86_64__)
#define HOST_ARCHITECTURE ((Architecture)ARCH_X86_64)
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE ((Architecture)ARCH_AARCH64)
#else
#define HOST_ARCHITECTURE ((Architecture)ARCH_OTHER)
#endif

/* Replaces whatever `memory` held; on failure it is left empty. `object` must be for
 * HOST_ARCHITECTURE and must outlive `memory->plan`, which may be freed early. Constructors are the
 * caller's to run. */
bool code_memory_load(CodeMemory *memory, const Object *object, Resolver resolver,
                      Diagnostic *error);
void code_memory_free(CodeMemory *memory);

static inline void *code_memory_address(const CodeMemory *memory, ObjectSymbolId id)
{
    return memory->base + link_offset(&memory->plan, id);
}

#endif
