/* An Object, linked into this process and ready to call.
 *
 * No page is ever writable and executable: the image is written first and then protected. The
 * mapping is private, so it survives fork, and zero data costs nothing until it is touched. */
#ifndef ASSAY_BACKEND_CODE_MEMORY_H
#define ASSAY_BACKEND_CODE_MEMORY_H

#include "optimizer/backend/link.h"

/* A zeroed CodeMemory is empty and ready. */
typedef struct CodeMemory {
    LinkPlan plan;
    uint8_t *base;
    uint8_t *mapping;
    size_t mapping_size;
} CodeMemory;

#if defined(__x86_64__)
#define HOST_ARCHITECTURE ((Architecture)ARCH_X86_64)
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE ((Architecture)ARCH_AARCH64)
#else
#define HOST_ARCHITECTURE ((Architecture)ARCH_OTHER)
#endif

/* Replaces whatever `memory` held; on failure it is left empty. `object` must be for
 * HOST_ARCHITECTURE and must outlive the image. Constructors are the caller's to run. */
bool code_memory_load(CodeMemory *memory, const Object *object, Resolver resolver,
                      Diagnostic *error);
void code_memory_free(CodeMemory *memory);

static inline void *code_memory_address(const CodeMemory *memory, ObjectSymbolId id)
{
    return memory->base + link_offset(&memory->plan, id);
}

#endif
