/* Turns a dense switch that only chooses constants into a range check and loads from constant
 * tables, one for each phi where the cases meet. It is a module pass because it adds symbols. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/computed_gotos.h"

enum { LEAST_CASES = 4, MAX_ENTRIES_PER_CASE = 8, MAX_TABLES = 4 };

typedef struct Lookup {
    Func *f;
    Value terminator;
    Block head;
    Block join;
    int64_t least;
    uint64_t entry_count;
} Lookup;

/* Where a successor leads, past one empty block. */
static Edge arrival(const Func *f, Block head, uint32_t succ)
{
    Edge edge = succ_edge(f, head, succ);
    return value_op(f, block_at(f, edge.block)->first) == OP_JUMP ? succ_edge(f, edge.block, 0)
                                                                  : edge;
}

static bool brings_constants(const Lookup *l, uint32_t succ)
{
    Edge edge = arrival(l->f, l->head, succ);
    uint32_t tables = 0;
    if (edge.block != l->join)
        return false;
    EACH_PHI (phi, l->f, l->join) {
        Type type = value_type(l->f, phi);
        if (++tables > MAX_TABLES || !(type_is_word(type) || type_is_native_float(type)) ||
            value_op(l->f, operand(l->f, phi, edge.index)) != OP_CONST)
            return false;
    }
    return tables > 0;
}

static bool plan_lookup(Lookup *l)
{
    const Func *f = l->f;
    uint32_t cases = operand_count(f, l->terminator) - 1;
    if (cases < LEAST_CASES || !type_is_word(value_type(f, operand(f, l->terminator, 0))))
        return false;
    l->join = arrival(f, l->head, 1).block;
    l->least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (uint32_t i = 1; i <= cases; i++) {
        if (!brings_constants(l, i))
            return false;
        l->least = MIN(l->least, const_signed(f, operand(f, l->terminator, i)));
        most = MAX(most, const_signed(f, operand(f, l->terminator, i)));
    }
    uint64_t span = (uint64_t)most - (uint64_t)l->least;
    l->entry_count = span + 1;
    /* A gap among the cases takes the default's constants. */
    return span / MAX_ENTRIES_PER_CASE < cases &&
           (l->entry_count == cases || brings_constants(l, 0));
}

static void write_entry(const Lookup *l, uint8_t *entry, uint32_t size, Value phi, uint32_t succ)
{
    uint64_t bits = const_unsigned(l->f, operand(l->f, phi, arrival(l->f, l->head, succ).index));
    for (uint32_t i = 0; i < size; i++)
        entry[i] = (uint8_t)(bits >> (8 * i));
}

static SymbolId add_constant(Module *m, Type type, uint8_t *bytes)
{
    const char *name;
    uint32_t number = m->symbols.count;
    do
        name = arena_format(&m->arena, "switch.table.%u", number++);
    while (module_find(m, name) != NO_SYMBOL);
    SymbolId id = module_add(m, name, SYMBOL_VARIABLE, type);
    Symbol *symbol = module_symbol(m, id);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->flags = SYMBOL_CONSTANT | SYMBOL_UNNAMED_ADDR;
    symbol->data = ARENA_NEW(&m->arena, Data);
    symbol->data->bytes = bytes;
    return id;
}

static Value load_from_table(const Lookup *l, Builder *at, Value phi, Value index)
{
    Func *f = l->f;
    Module *m = f->module;
    Type type = value_type(f, phi);
    uint32_t size = 1U << ceil_log2(type_store_size(m, type));
    Type element = type_is_float(type) ? type : type_int(size * 8);
    uint32_t stride = (uint32_t)type_size(m, element);
    uint8_t *bytes = arena_alloc(&m->arena, l->entry_count * stride);
    uint32_t cases = operand_count(f, l->terminator) - 1;
    for (uint64_t i = 0; l->entry_count > cases && i < l->entry_count; i++)
        write_entry(l, bytes + i * stride, size, phi, 0);
    for (uint32_t i = 1; i <= cases; i++) {
        uint64_t place = (uint64_t)(const_signed(f, operand(f, l->terminator, i)) - l->least);
        write_entry(l, bytes + place * stride, size, phi, i);
    }
    Value table = const_symbol(f, add_constant(m, type_array(m, element, l->entry_count), bytes));
    Value address = build_gep(at, FLAG_INBOUNDS, element, table, index);
    return build_resize(at, type, build_load(at, element, address, type_align(m, element)), false);
}

static void make_lookup(const Lookup *l)
{
    Func *f = l->f;
    Value selector = operand(f, l->terminator, 0);
    Type type = value_type(f, selector);
    Builder check = builder_before(f, l->terminator);
    Value distance = build_binary(&check, OP_SUB, 0, selector, const_int(f, type, l->least));
    Value inside =
        build_compare(&check, PRED_ULE, distance, const_bits(f, type, l->entry_count - 1));

    Builder at = builder_at_end(f, block_new(f));
    Value index = build_resize(&at, TYPE_I64, distance, false);
    uint32_t input = edge_add(f, at.block, l->join);
    EACH_PHI (phi, f, l->join)
        operand_set(f, phi, input, load_from_table(l, &at, phi, index));
    build(&at, OP_JUMP, TYPE_VOID, NULL, 0);

    while (succ_count(f, l->head) > 1)
        edge_remove(f, l->head, succ_count(f, l->head) - 1);
    edge_add(f, l->head, at.block);
    block_swap_succs(f, l->head, 0, 1);
    build(&check, OP_BRANCH, TYPE_VOID, &inside, 1);
    inst_delete(f, l->terminator);
}

static bool convert_switches(PassContext *context, void *unused)
{
    (void)unused;
    Func *f = context->f;
    bool changed = false;
    EACH_BLOCK (b, f) {
        Lookup l = {.f = f, .terminator = block_terminator(f, b), .head = b};
        if (value_op(f, l.terminator) != OP_SWITCH)
            continue;
        if (plan_lookup(&l)) {
            make_lookup(&l);
            changed = true;
        } else {
            changed |= switch_on_table_index(f, b);
        }
    }
    return changed;
}

bool run_switch_tables(PassContext *context)
{
    bool changed = false;
    EACH_SYMBOL (id, context->module) {
        Func *f = module_symbol(context->module, id)->body;
        changed |= f && pass_edit(context, f, convert_switches, NULL);
    }
    return changed;
}
