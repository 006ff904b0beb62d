/* The order of passes at each level.
 *
 * The function passes between two module passes run on one function after another, callees first,
 * so the inliner sees callees that are already simplified. The driver skips a pass if the function
 * has not changed since that pass last ran, which makes a repeated clean-up cheap. */
#include "optimizer/passes/schedule.h"

#include "optimizer/support/random.h"

typedef struct Entry {
    PassId pass;
    uint32_t level; /* the least that runs it */
    uint32_t mark;
} Entry;

/* clang-format off */
static const Entry schedule[] = {
    {PASS_LIBRARY, 1},
    {PASS_GLOBALS, 1},

    {PASS_SROA, 1},
    {PASS_CFG, 1},
    {PASS_INLINE, 1},
    {PASS_SROA, 1},
    {PASS_SIMPLIFY, 1},
    {PASS_SCCP, 2},
    {PASS_CFG, 1},
    {PASS_GVN, 1},
    {PASS_LOADS, 1},
    {PASS_SIMPLIFY, 1},
    {PASS_JUMP_THREADING, 1},
    {PASS_DEAD_STORES, 2},
    {PASS_DCE, 1},
    {PASS_CFG, 1},
    {PASS_TAIL_RECURSION, 2},
    {PASS_IF_CONVERSION, 1},
    {PASS_RANGES, 2},
    {PASS_SIMPLIFY, 2},
    {PASS_EFFECTS, 1},

    {PASS_ARGUMENTS, 2},
    {PASS_SWITCH_TABLES, 2},
    {PASS_GLOBALS, 1},

    {PASS_EFFECTS, 2},
    {PASS_ROTATE, 1},
    {PASS_SIMPLIFY, 1},
    {PASS_CFG, 1},
    {PASS_GVN, 2},
    {PASS_REASSOCIATE, 2},
    {PASS_LICM, 1},
    {PASS_LOOP_COMPARES, 2},
    {PASS_LOOP_CHECKS, 2},
    {PASS_UNROLL, 2},
    {PASS_SIMPLIFY, 2, ON_REQUEST},
    {PASS_CFG, 2, ON_REQUEST},
    {PASS_SROA, 2, ON_REQUEST},
    {PASS_GVN, 2, ON_REQUEST},
    {PASS_LOADS, 2, ON_REQUEST},
    {PASS_LICM, 2, ON_REQUEST},
    {PASS_WIDE_LOADS, 2},
    {PASS_WIDEN, 2},
    {PASS_LOOP_IDIOMS, 2},
    {PASS_DCE, 2},
    {PASS_EXIT_VALUES, 2},
    {PASS_VECTORIZE, 2},
    {PASS_LOAD_PHIS, 2},
    {PASS_UNROLL_PARTLY, 2},
    {PASS_STRENGTH, 2},
    {PASS_LOWER, 1},
    {PASS_GVN, 2},
    {PASS_SINK, 2},
    {PASS_DCE, 1},
    {PASS_CFG, 1},
};
/* clang-format on */

enum { DROP_PERCENT = 10, EXTRA_PERCENT = 10, SWAP_PERCENT = 20 };

static IdList perturbed(IdList passes, uint64_t seed, Arena *arena)
{
    Random random = {seed};
    IdList result = {0};
    for (uint32_t i = 0; i < passes.count; i++) {
        if (random_percent(&random, EXTRA_PERCENT))
            ARENA_PUSH(arena, &result, random_below(&random, PASS_COUNT));
        if (!random_percent(&random, DROP_PERCENT))
            ARENA_PUSH(arena, &result, passes.items[i]);
    }
    for (uint32_t i = 0; i < result.count; i++) {
        if (!random_percent(&random, SWAP_PERCENT))
            continue;
        uint32_t other = random_below(&random, result.count);
        uint32_t pass = result.items[i];
        result.items[i] = result.items[other];
        result.items[other] = pass;
    }
    return result;
}

IdList schedule_passes(const PipelineOptions *options, Arena *arena)
{
    IdList passes = {0};
    if (options->passes) {
        for (uint32_t i = 0; i < options->pass_count; i++)
            ARENA_PUSH(arena, &passes, options->passes[i]);
        return passes;
    }
    for (size_t i = 0; i < COUNT_OF(schedule); i++)
        if (schedule[i].level <= options->level)
            ARENA_PUSH(arena, &passes,
                       schedule[i].pass | (options->stress_seed ? 0 : schedule[i].mark));
    return options->stress_seed ? perturbed(passes, options->stress_seed, arena) : passes;
}
