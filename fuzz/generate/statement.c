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

static void write_merged_access(Generator *g)
{
    (g->options->for_backend && percent(g, 75) ? write_split_store : write_assembled_load)(g);
}

static const struct {
    void (*write)(Generator *);
    Features needs;
    uint8_t chance;
    uint8_t focus_weight; /* by how much of a compiler works on it */
    bool nests;
} kinds[] = {
    {write_assignment, 0, 100, 0, false},
    {write_assignment, 0, 60, 0, false},
    {write_rotation, FEATURE_LOOPS | FEATURE_WEBS, 25, 0, false},
    {write_assumption, FEATURE_FLAGS, 8, 2, false},
    {write_if, FEATURE_BRANCHES, 50, 5, true},
    {write_early_exit, FEATURE_BRANCHES, 20, 0, false},
    {write_switch, FEATURE_SWITCHES, 35, 40, true},
    {write_loop, FEATURE_LOOPS, 60, 20, true},
    {write_web, FEATURE_WEBS, 40, 5, true},
    {write_array_loop, FEATURE_ARRAY_LOOPS, 90, 100, true},
    {write_store, FEATURE_MEMORY, 90, 5, false},
    {write_merged_access, FEATURE_MEMORY, 6, 8, false},
    {write_neighbours, FEATURE_MEMORY, 6, 4, false},
    {write_twins, FEATURE_MEMORY, 6, 3, false},
    {write_punned, FEATURE_MEMORY, 6, 4, false},
    {write_relay, FEATURE_MEMORY, 6, 15, false},
    {write_atomic, FEATURE_ATOMICS, 80, 5, false},
    {write_masked_access, FEATURE_MASKS, 70, 5, false},
    {write_block_operation, FEATURE_MEMORY, 15, 5, false},
    {write_pointer_operation, FEATURE_POINTERS, 25, 5, false},
    {write_risky_result, FEATURE_POISON, 50, 5, false},
    {write_call, FEATURE_CALLS, 60, 5, false},
    {write_unknown_call, FEATURE_UNKNOWN_CALLS, 40, 3, false},
    {write_library_call, FEATURE_LIBRARY, 70, 60, false},
    {write_vector_intrinsic, FEATURE_PROCESSOR, 100, 5, false},
    {write_empty_assembly, FEATURE_PROCESSOR, 25, 0, false},
    {write_guard, FEATURE_GUARDS, 50, 0, false},
};

static bool is_available(const Generator *g, uint32_t kind)
{
    return !kinds[kind].needs || has(g, kinds[kind].needs);
}

void draw_focus(Generator *g)
{
    uint32_t total = 0;
    for (uint32_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        uint32_t weight = is_available(g, kind) ? kinds[kind].focus_weight : 0;
        total += weight;
        if (weight && below(g, total) < weight)
            g->focus = kinds[kind].write;
    }
}

static uint32_t draw_kind(Generator *g)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t kind = below(g, COUNT_OF(kinds));
        if (is_available(g, kind) && percent(g, kinds[kind].chance) &&
            (!kinds[kind].nests ||
             g->w.nesting < (percent(g, 15) ? DEEPEST_NESTING : USUAL_NESTING)))
            return kind;
    }
    return 0;
}

void statement(Generator *g)
{
    bool is_focused = g->focus && !g->w.nesting && percent(g, 85);
    void (*write)(Generator *) = is_focused ? g->focus : kinds[draw_kind(g)].write;
    g->w.nesting++;
    write(g);
    g->w.nesting--;
}

void statements(Generator *g, uint32_t most)
{
    for (uint32_t n = between(g, 1, most); n > 0 && has_room(g); n--)
        statement(g);
}
