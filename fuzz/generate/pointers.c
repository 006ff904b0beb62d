/* Pointers that are compared, chosen between, or kept in memory, so that it is hard to tell what
 * they point to. */
#include "fuzz/generate/generator.h"

enum { WORD = 8 };

Value pointer_chosen_by(Generator *g, Value test, Value if_true, Value if_false)
{
    if (percent(g, 50))
        return build_select(&g->at, test, if_true, if_false);
    return close_guarded(g, open_guarded(g, test), if_true, if_false);
}

static Value either_pointer(Generator *g, Value x, Value y)
{
    return pointer_chosen_by(g, condition(g, 1), x, y);
}

/* Within one object, neither the order of two addresses nor their distance depends on the layout.
 */
static void relate_pointers(Generator *g, Region region)
{
    Value x = part_of(g, region, 1, 1).base;
    Value y = part_of(g, region, 1, 0).base;
    if (percent(g, 60)) {
        mix(g, remember(g, build_compare(&g->at, between(g, PRED_EQ, PRED_ULE), x, y)));
        return;
    }
    x = build_cast(&g->at, OP_PTRTOINT, TYPE_I64, x);
    y = build_cast(&g->at, OP_PTRTOINT, TYPE_I64, y);
    mix(g, remember(g, build_binary(&g->at, OP_SUB, 0, x, y)));
}

/* Nor does it matter where two objects lie, if the addresses are inside them and only equality is
 * asked. */
static void tell_apart(Generator *g, Region x, Region y)
{
    Value first = part_of(g, x, 1, 0).base;
    Value second = part_of(g, y, 1, 0).base;
    mix(g, remember(g, build_compare(&g->at, between(g, PRED_EQ, PRED_NE), first, second)));
}

/* Two nodes that point to each other, and a walk that updates their values. */
static void write_list_walk(Generator *g)
{
    Type node = type_struct(g->m, NULL, (Type[]){TYPE_PTR, TYPE_I64}, 2, false);
    Region nodes[2];
    for (uint32_t i = 0; i < COUNT_OF(nodes); i++)
        nodes[i] = (Region){entry_alloca(g, node, WORD), 2 * WORD, WORD, true};
    for (uint32_t i = 0; i < COUNT_OF(nodes); i++) {
        build_store(&g->at, nodes[i].base, nodes[!i].base, WORD);
        Value value = defined_expression(g, TYPE_I64, 0);
        build_store(&g->at, advanced(g, nodes[i], WORD).base, value, WORD);
    }
    Region at = nodes[0];
    at.base = either_pointer(g, nodes[0].base, nodes[1].base);
    for (uint32_t n = between(g, 1, 3); n > 0; n--) {
        at.base = build_load(&g->at, TYPE_PTR, at.base, WORD);
        Value field = advanced(g, at, WORD).base;
        mix(g, build_load(&g->at, TYPE_I64, field, WORD));
        if (percent(g, 30))
            build_store(&g->at, field, defined_expression(g, TYPE_I64, 0), WORD);
    }
}

/* A global that holds the addresses of two others. */
static Value from_table(Generator *g, Value x, Value y)
{
    SymbolId id = add_global(g, "table", type_array(g->m, TYPE_PTR, 2), WORD);
    Symbol *table = module_symbol(g->m, id);
    table->linkage = LINKAGE_INTERNAL;
    table->flags = SYMBOL_CONSTANT * percent(g, 50);
    table->data->relocation_count = 2;
    table->data->relocations = ARENA_ARRAY(&g->m->arena, DataRelocation, 2);
    for (uint32_t i = 0; i < 2; i++)
        table->data->relocations[i] =
            (DataRelocation){i * WORD, WORD, (SymbolId)inst_at(g->f, i ? y : x)->bits};
    Value index =
        percent(g, 30) ? constant_between(g, TYPE_I64, 0, 2) : expression_below(g, TYPE_I64, 2, 1);
    Value entry = build_gep(&g->at, FLAG_INBOUNDS, TYPE_PTR, const_symbol(g->f, id), index);
    return build_load(&g->at, TYPE_PTR, entry, WORD);
}

static Value disguised(Generator *g, Value x, Value y)
{
    if (value_op(g->f, x) == OP_SYMBOL && value_op(g->f, y) == OP_SYMBOL && percent(g, 40))
        return from_table(g, x, y);
    if (percent(g, 70))
        return either_pointer(g, x, y);
    Value cell = entry_alloca(g, TYPE_PTR, WORD);
    build_store(&g->at, cell, percent(g, 50) ? x : either_pointer(g, x, y), WORD);
    return build_load(&g->at, TYPE_PTR, cell, WORD);
}

/* Steps a little way into the region, and rounds down to its start again. */
static Value realigned(Generator *g, Region region)
{
    Value step = expression_below(g, TYPE_I64, (uint32_t)MIN(region.align, region.size), 1);
    Value operands[] = {build_gep(&g->at, FLAG_INBOUNDS, TYPE_I8, region.base, step),
                        const_int(g->f, TYPE_I64, -(int64_t)region.align)};
    return build(&g->at, OP_PTRMASK, TYPE_PTR, operands, 2);
}

void write_pointer_operation(Generator *g)
{
    Region x;
    Region y;
    if (!some_region(g, 2, false, &x) || !some_region(g, 2, false, &y))
        return;
    if (percent(g, 20)) {
        relate_pointers(g, x);
    } else if (percent(g, 10)) {
        tell_apart(g, x, y);
    } else if (percent(g, 20)) {
        write_list_walk(g);
    } else {
        Region hidden = {disguised(g, x.base, y.base), MIN(x.size, y.size), MIN(x.align, y.align),
                         x.writable && y.writable};
        if (!g->options->dialect && percent(g, 15))
            hidden.base = realigned(g, hidden);
        add_region(g, hidden);
        write_store(g);
        mix(g, build_load(&g->at, TYPE_I16, hidden.base, hidden.align));
    }
}
