/* When one memory may stand for another. Both must have been through the same events and loops. */
#ifndef ASSAY_SMT_SEMANTICS_COMPARISON_H
#define ASSAY_SMT_SEMANTICS_COMPARISON_H

#include "smt/semantics/memory.h"

typedef struct MemoryPair {
    Memories *all;
    const Memory *source;
    const Memory *target;
    const Region *scope;
    const MemoryLocation *excepted;
    uint32_t excepted_count;
} MemoryPair;

/* Within the scope and outside the excepted cells, the target refines the source. */
Term memory_refines(const MemoryPair *pair);
/* Implies that, and is much easier to prove where the two made their writes in much the same way.
 */
Term memory_keeps_step(const MemoryPair *pair);

/* It is plain from the terms that no call could tell them apart. */
bool memory_looks_same(Memories *all, const Memory *a, const Memory *b);

#endif
