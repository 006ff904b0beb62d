/* Chooses what comes next in a function. */
#include "fuzz/generate/generator.h"

enum { USUAL_NESTING = 3, DEEPEST_NESTING = 12, TRIES = 20 };

bool has_room(const Generator *g)
{
    return g->f->insts.count - g->f->constants.count < g->w.size_limit;
}

static void write_assignment(Generator *g)
{
    uint32_t variable = some_assignable(g);
    Type t = variable == CHECKSUM ? some_type(g) : type_of(g, g->w.variables.values[variable]);
    assign(g, variable, percent(g, 8) ? some_constant(g, t) : expression(g, t, between(g, 1, 3)));
}

/* Costs no instruction here, and in a loop makes phis that read each other. */
static void write_rotation(Generator *g)
{
    Value *values = g->w.variables.values;
    uint32_t first = some_assignable(g);
    for (uint32_t n = between(g, 1, 4); n > 0; n--) {
        uint32_t other = some_assignable(g);
        if (type_of(g, values[other]) == type_of(g, values[first])) {
            Value displaced = values[first];
            values[first] = values[other];
            values[other] = displaced;
        }
    }
}

static const struct {
    void (*write)(Generator *);
    Features needs;
    uint8_t chance;
    bool nests;
} kinds[] = {
    {write_assignment, 0, 100, false},
    {write_assignment, 0, 60, false},
    {write_rotation, FEATURE_LOOPS | FEATURE_WEBS, 25, false},
    {write_assumption, FEATURE_FLAGS, 8, false},
    {write_if, FEATURE_BRANCHES, 50, true},
    {write_early_exit, FEATURE_BRANCHES, 20, false},
    {write_switch, FEATURE_SWITCHES, 35, true},
    {write_loop, FEATURE_LOOPS, 60, true},
    {write_web, FEATURE_WEBS, 40, true},
    {write_array_loop, FEATURE_ARRAY_LOOPS, 90, true},
    {write_store, FEATURE_MEMORY, 90, false},
    {write_related_accesses, FEATURE_MEMORY, 30, false},
    {write_atomic, FEATURE_ATOMICS, 80, false},
    {write_masked_access, FEATURE_MASKS, 70, false},
    {write_block_operation, FEATURE_MEMORY, 15, false},
    {write_pointer_operation, FEATURE_POINTERS, 25, false},
    {write_risky_result, FEATURE_POISON, 50, false},
    {write_call, FEATURE_CALLS, 60, false},
    {write_unknown_call, FEATURE_UNKNOWN_CALLS, 40, false},
    {write_library_call, FEATURE_LIBRARY, 70, false},
    {write_vector_intrinsic, FEATURE_PROCESSOR, 100, false},
    {write_empty_assembly, FEATURE_PROCESSOR, 25, false},
    {write_guard, FEATURE_GUARDS, 50, false},
};

void statement(Generator *g)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t kind = below(g, COUNT_OF(kinds));
        if ((kinds[kind].needs && !has(g, kinds[kind].needs)) || !percent(g, kinds[kind].chance) ||
            (kinds[kind].nests &&
             g->w.nesting >= (percent(g, 15) ? DEEPEST_NESTING : USUAL_NESTING)))
            continue;
        g->w.nesting++;
        kinds[kind].write(g);
        g->w.nesting--;
        return;
    }
    write_assignment(g);
}

void statements(Generator *g, uint32_t most)
{
    for (uint32_t n = between(g, 1, most); n > 0 && has_room(g); n--)
        statement(g);
}
