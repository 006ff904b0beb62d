/* Keeps the variables in SSA form as control flow is written. */
#include "fuzz/generate/generator.h"

uint32_t add_variable(Generator *g, Value initial)
{
    uint32_t variable = g->w.variable_count++;
    CHECK(variable < MOST_VARIABLES);
    g->w.variables.values[variable] = initial;
    return variable;
}

uint32_t some_assignable(Generator *g)
{
    VariableSet others = g->w.assignable & ~(1U << CHECKSUM);
    if (!others)
        return CHECKSUM;
    for (uint32_t skipped = below(g, (uint32_t)__builtin_popcount(others)); skipped > 0; skipped--)
        others &= others - 1;
    return (uint32_t)__builtin_ctz(others);
}

/* Each step is invertible, so a difference in any one mixed value survives to the end. */
void mix(Generator *g, Value v)
{
    Value *checksum = &g->w.variables.values[CHECKSUM];
    Type t = type_of(g, *checksum);
    Type from = type_of(g, v);
    if (type_is_aggregate(g->m, from)) {
        for (uint32_t i = 0; i < type_info(g->m, from)->count; i++)
            mix(g, build_extract_field(&g->at, v, i));
        return;
    }
    Value term = convert(g, v, t);
    if (g->risk != RISK_UNDEFINED && percent(g, 25))
        *checksum = build_binary(&g->at, OP_MUL, 0, *checksum,
                                 const_int(g->f, t, ONE_OF(g, int, 3, 5, 31, 1000003)));
    *checksum = build_binary(&g->at, ONE_OF(g, Op, OP_ADD, OP_XOR, OP_SUB), 0, *checksum, term);
}

void assign(Generator *g, uint32_t variable, Value v)
{
    Value old = g->w.variables.values[variable];
    if (variable == CHECKSUM) {
        mix(g, v);
        return;
    }
    if (old != v && value_is_inst(g->f, old) && !value_is_used(g->f, old))
        mix(g, old);
    g->w.variables.values[variable] = v;
}

Label *label_new(Generator *g)
{
    Label *label = ARENA_NEW(&g->arena, Label);
    label->block = block_new(g->f);
    return label;
}

void label_arrive(Generator *g, Label *label)
{
    while (label->arrivals.count < pred_count(g->f, label->block)) {
        for (uint32_t i = 0; label->bound && i < g->w.variable_count; i++)
            if (label->phis.values[i])
                operand_set(g->f, label->phis.values[i], label->arrivals.count,
                            g->w.variables.values[i]);
        ARENA_PUSH(&g->arena, &label->arrivals, g->w.variables);
    }
}

static bool arrivals_differ(const Label *label, uint32_t variable)
{
    for (uint32_t i = 1; i < label->arrivals.count; i++)
        if (label->arrivals.items[i].values[variable] != label->arrivals.items[0].values[variable])
            return true;
    return false;
}

void label_bind(Generator *g, Label *label, VariableSet cyclic)
{
    label->bound = true;
    g->at = builder_at_end(g->f, label->block);
    g->w.variables = label->arrivals.items[0];
    for (uint32_t i = 0; i < g->w.variable_count; i++) {
        bool is_needless = (g->w.assignable >> i & 1) && !cyclic && percent(g, 2);
        if (!(cyclic >> i & 1) && !arrivals_differ(label, i) && !is_needless)
            continue;
        Value phi = build_phi(g->f, label->block, type_of(g, g->w.variables.values[i]));
        for (uint32_t edge = 0; edge < label->arrivals.count; edge++)
            operand_set(g->f, phi, edge, label->arrivals.items[edge].values[i]);
        g->w.variables.values[i] = label->phis.values[i] = phi;
    }
}

void jump_to(Generator *g, Label *label)
{
    build_jump(&g->at, label->block);
    label_arrive(g, label);
}

void branch_to(Generator *g, Value test, Label *if_true, Label *if_false)
{
    build_branch(&g->at, test, if_true->block, if_false->block);
    label_arrive(g, if_true);
    label_arrive(g, if_false);
}

Label *open_guarded(Generator *g, Value test)
{
    Label *allowed = label_new(g);
    Label *end = label_new(g);
    branch_to(g, test, allowed, end);
    label_bind(g, allowed, 0);
    return end;
}

Value close_guarded(Generator *g, Label *end, Value v, Value otherwise)
{
    jump_to(g, end);
    label_bind(g, end, 0);
    Value phi = build_phi(g->f, end->block, type_of(g, v));
    operand_set(g->f, phi, 0, otherwise);
    operand_set(g->f, phi, 1, v);
    return phi;
}
