/* All of memory as one SSA variable. Each instruction that may write makes a new state, and so
 * does each block where different states meet. */
#ifndef ASSAY_PASSES_MEMORY_STATES_H
#define ASSAY_PASSES_MEMORY_STATES_H

#include "optimizer/passes/pass.h"

typedef uint32_t State;
enum { INITIAL_STATE = 0 };

typedef struct MemoryStates MemoryStates;

/* Stays good while reads are added or removed, and writes removed. */
MemoryStates *memory_states_new(PassContext *context, Alias *alias);

/* Every State is below it. */
uint32_t state_count(const MemoryStates *states);
State state_on_entry(const MemoryStates *states, Block b);
State state_on_exit(const MemoryStates *states, Block b);
/* The state after `v`, given the one before it. */
State state_after(const MemoryStates *states, Value v, State before);
/* The instruction that made it, or NO_VALUE. */
Value state_writer(const MemoryStates *states, State state);

/* Steps back to an earlier state on the dominator path in which `location` holds the same bytes.
 * False if there is none, or `*budget` is spent. */
bool state_step_back(MemoryStates *states, State *state, const Location *location,
                     uint32_t *budget);
/* `location` holds the same bytes in `now` as in `then`, which lies on its dominator path. */
bool state_unchanged_since(MemoryStates *states, State now, State then, const Location *location);

enum { STATE_WALK_BUDGET = 96 };

#endif
