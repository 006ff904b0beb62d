/* All of memory as one SSA variable. Each instruction that may write makes a new state, and so
 * does each block where different states meet. */
#ifndef ASSAY_PASSES_MEMORY_MEMORY_SSA_H
#define ASSAY_PASSES_MEMORY_MEMORY_SSA_H

#include "optimizer/passes/pass.h"

typedef uint32_t MemoryVersion;
enum { LIVE_ON_ENTRY = 0 };

typedef struct MemorySsa MemorySsa;

/* Stays good while reads are added or removed, and writes removed. */
MemorySsa *memory_ssa_new(PassContext *context, Alias *alias);

/* Every MemoryVersion is below it. */
uint32_t state_count(const MemorySsa *states);
MemoryVersion state_on_entry(const MemorySsa *states, Block b);
MemoryVersion state_on_exit(const MemorySsa *states, Block b);
/* The state after `v`, given the one before it. */
MemoryVersion state_after(const MemorySsa *states, Value v, MemoryVersion before);
/* The instruction that made it, or NO_VALUE. */
Value state_writer(const MemorySsa *states, MemoryVersion state);

/* Steps back to an earlier state on the dominator path in which `location` holds the same bytes.
 * False if there is none, or `*budget` is spent. */
bool state_step_back(MemorySsa *states, MemoryVersion *state, const Location *location,
                     uint32_t *budget);
/* `location` holds the same bytes in `now` as in `then`, which lies on its dominator path. */
bool state_unchanged_since(MemorySsa *states, MemoryVersion now, MemoryVersion then,
                           const Location *location);

enum { STATE_WALK_BUDGET = 96 };

#endif
