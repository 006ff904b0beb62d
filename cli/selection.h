/* The functions that --function and --shard leave to one run. */
#ifndef ASSAY_CLI_SELECTION_H
#define ASSAY_CLI_SELECTION_H

#include "cli/shard.h"
#include "host/cache.h"
#include "host/words.h"

typedef struct Selection {
    Words names; /* none for all */
    Shard shard;
} Selection;

static inline bool selection_is_partial(const Selection *selection)
{
    return selection->names.count || selection->shard.count > 1;
}

/* `number` is the function's place in the module, or anything else that all shards agree on. */
static inline bool selection_has(const Selection *selection, const char *name, uint64_t number)
{
    return (!selection->names.count || words_contain(selection->names, name)) &&
           number % selection->shard.count == selection->shard.index;
}

/* For a module whose functions come and go. */
static inline bool selection_has_name(const Selection *selection, const char *name)
{
    return selection_has(selection, name, cache_key_add_string((CacheKey){0}, name).words[0]);
}

/* The part that also answers for the module as a whole. */
static inline bool selection_has_module(const Selection *selection)
{
    return !selection->names.count && !selection->shard.index;
}

#endif
