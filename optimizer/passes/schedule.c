/* The order of passes at each level.
 *
 * The function passes between two module passes run on one function after another, callees first,
 * so the inliner sees callees that are already simplified. A callee with one call is left rough,
 * since its caller will clean up the same code; if it is kept after all, the second clean-up
 * catches it. */
#include "optimizer/passes/schedule.h"

#include "optimizer/support/random.h"

typedef struct Entry {
    PassId pass;
    uint32_t level; /* the least that runs it */
    PassSet after;
    bool deferrable;
} Entry;

#define OF(pass) (UINT64_C(1) << PASS_##pass)
#define ANY (~(PassSet)0)
#define ANSWERS (OF(QUERIES) | OF(LAST_QUERIES))
#define NEW_CODE (OF(INLINE) | OF(ARGUMENTS) | ANSWERS)

/* clang-format off */
static const Entry prepare[] = {
    {PASS_LIBRARY,        1},
    {PASS_GLOBALS,        1},
    {PASS_SROA,           1},
    {PASS_SIMPLIFY,       1, .deferrable = true},
    {PASS_CFG,            1},
    {PASS_INLINE,         1},
};

static const Entry clean_up[] = {
    {PASS_SROA,           1, OF(INLINE) | ANSWERS},
    {PASS_SIMPLIFY,       1, NEW_CODE},
    {PASS_QUERIES,        1, NEW_CODE},
    {PASS_SROA,           1, ANSWERS},
    {PASS_SIMPLIFY,       1, ANSWERS},
    {PASS_SCCP,           2, NEW_CODE},
    {PASS_CFG,            1, NEW_CODE | OF(SCCP)},
    {PASS_GVN,            1, NEW_CODE},
    {PASS_LOADS,          1, NEW_CODE},
    {PASS_SIMPLIFY,       2, OF(SCCP) | OF(GVN) | OF(LOADS)},
    {PASS_JUMP_THREADING, 1, NEW_CODE},
    {PASS_DEAD_STORES,    2, NEW_CODE},
    {PASS_DCE,            2, NEW_CODE},
    {PASS_CFG,            1, OF(SIMPLIFY) | OF(GVN) | OF(JUMP_THREADING) | OF(DCE)},
    {PASS_SROA,           2, OF(LOADS) | OF(DEAD_STORES)},
    {PASS_TAIL_RECURSION, 2, NEW_CODE},
    {PASS_IF_CONVERSION,  1, NEW_CODE},
    {PASS_EFFECTS,        1, NEW_CODE | OF(GLOBALS)},
};

static const Entry across_functions[] = {
    {PASS_SPECIALIZE,     2},
    {PASS_GLOBALS,        1},
    {PASS_ARGUMENTS,      2},
    {PASS_SWITCH_TABLES,  2},
    {PASS_INLINE,         2, OF(ARGUMENTS)},
    {PASS_LAST_QUERIES,   1},
};

static const Entry finish[] = {
    {PASS_ROTATE,         1},
    {PASS_RANGES,         2},
    {PASS_SIMPLIFY,       2, ANY},
    {PASS_CFG,            1, ANY},
    {PASS_GVN,            2, OF(ROTATE) | OF(IF_CONVERSION) | OF(RANGES)},
    {PASS_REASSOCIATE,    2},
    {PASS_LICM,           1},
    {PASS_LOOP_GUARDS,    2},
    {PASS_LOOP_COMPARES,  2},
    {PASS_LOOP_CHECKS,    2},
    {PASS_UNROLL,         2},
    {PASS_SIMPLIFY,       2, OF(REQUEST)},
    {PASS_CFG,            2, OF(REQUEST) | OF(GVN)},
    {PASS_SROA,           2, OF(REQUEST)},
    {PASS_GVN,            2, OF(REQUEST)},
    {PASS_LOADS,          2, OF(REQUEST)},
    {PASS_IF_CONVERSION,  2, OF(REQUEST)},
    {PASS_LICM,           2, OF(REQUEST)},
    {PASS_SPECULATE,      2},
    {PASS_LICM,           2, OF(REQUEST)},
    {PASS_WIDE_LOADS,     2},
    {PASS_WIDEN,          2},
    {PASS_LOOP_IDIOMS,    2},
    {PASS_DCE,            2, ANY},
    {PASS_EXIT_VALUES,    2},
    {PASS_VECTORIZE,      2},
    {PASS_UNROLL,         2, OF(REQUEST)},
    {PASS_SIMPLIFY,       2, OF(REQUEST)},
    {PASS_CFG,            2, OF(REQUEST)},
    {PASS_SLP,            2},
    {PASS_LOADS,          2, OF(REQUEST)},
    {PASS_LOAD_PHIS,      2},
    {PASS_UNROLL_PARTLY,  2},
    {PASS_STRENGTH,       2},
    {PASS_LOWER,          1},
    {PASS_GVN,            2, OF(REQUEST) | OF(STRENGTH)},
    {PASS_SINK,           2},
    {PASS_DCE,            2, ANY},
    {PASS_CFG,            1, ANY},
};
/* clang-format on */

typedef struct Phase {
    const Entry *entries;
    size_t count;
    bool deferrable;
} Phase;

static const Phase phases[] = {
    {prepare, COUNT_OF(prepare)},
    {clean_up, COUNT_OF(clean_up), .deferrable = true},
    {across_functions, COUNT_OF(across_functions)},
    {clean_up, COUNT_OF(clean_up)},
    {finish, COUNT_OF(finish)},
};

enum { DROP_PERCENT = 10, EXTRA_PERCENT = 10, SWAP_PERCENT = 20 };

static Schedule perturbed(Schedule passes, uint64_t seed, Arena *arena)
{
    Random random = {seed};
    Schedule result = {0};
    for (uint32_t i = 0; i < passes.count; i++) {
        if (random_percent(&random, EXTRA_PERCENT))
            ARENA_PUSH(arena, &result, (Scheduled){random_below(&random, PASS_COUNT)});
        if (!random_percent(&random, DROP_PERCENT))
            ARENA_PUSH(arena, &result, (Scheduled){passes.items[i].pass, passes.items[i].after});
    }
    for (uint32_t i = 0; i < result.count; i++) {
        if (!random_percent(&random, SWAP_PERCENT))
            continue;
        uint32_t other = random_below(&random, result.count);
        Scheduled pass = result.items[i];
        result.items[i] = result.items[other];
        result.items[other] = pass;
    }
    return result;
}

Schedule schedule_passes(const PipelineOptions *options, Arena *arena)
{
    Schedule passes = {0};
    if (options->passes) {
        for (uint32_t i = 0; i < options->pass_count; i++)
            ARENA_PUSH(arena, &passes, (Scheduled){options->passes[i]});
        return passes;
    }
    for (const Phase *phase = phases; phase < phases + COUNT_OF(phases); phase++)
        for (const Entry *entry = phase->entries; entry < phase->entries + phase->count; entry++)
            if (entry->level <= options->level)
                ARENA_PUSH(
                    arena, &passes,
                    (Scheduled){entry->pass, entry->after, entry->deferrable || phase->deferrable});
    return options->stress_seed ? perturbed(passes, options->stress_seed, arena) : passes;
}
