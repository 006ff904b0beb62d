/* The reader turns a computed goto into a switch on the numbers that stand for labels. An
 * interpreter loads those from a constant table, and the switch would go through a second. So it
 * switches on the index instead, which the load requires to lie inside the table. */
#include "optimizer/passes/computed_gotos.h"

#include "optimizer/analysis/address.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/passes/edit.h"
#include "optimizer/rules/fold.h"

enum { MOST_ENTRIES = 1024, ENTRY_SIZE = 8 };

/* The i64 index at which `v` loads a label from `*table`, which it sets if that is still unknown.
 */
static Value table_index(const Func *f, Value v, SymbolId *table)
{
    if (value_op(f, v) != OP_LOAD || !inst_is_simple(f, v))
        return NO_VALUE;
    Location at = address_decompose(f, operand(f, v, 0), ENTRY_SIZE);
    if (value_op(f, at.base) != OP_SYMBOL || !at.exact || at.offset || at.term_count != 1 ||
        at.terms[0].stride != ENTRY_SIZE || value_type(f, at.terms[0].index) != TYPE_I64)
        return NO_VALUE;
    *table = *table ? *table : inst_at(f, at.base)->aux;
    return *table == inst_at(f, at.base)->aux ? at.terms[0].index : NO_VALUE;
}

static SymbolId common_table(const Func *f, Value label)
{
    SymbolId table = NO_SYMBOL;
    bool is_phi = value_op(f, label) == OP_PHI;
    for (uint32_t i = 0; i < (is_phi ? operand_count(f, label) : 1); i++)
        if (!table_index(f, is_phi ? operand(f, label, i) : label, &table))
            return NO_SYMBOL;
    const Symbol *symbol = module_symbol(f->module, table);
    if (!table || !symbol_has_fixed_data(symbol))
        return NO_SYMBOL;
    const Data *data = symbol->data;
    bool holds_numbers = data->bytes && !data->states && !data->fill && !data->relocation_count;
    return holds_numbers && type_size(f->module, symbol->type) / ENTRY_SIZE <= MOST_ENTRIES
               ? table
               : NO_SYMBOL;
}

static Value build_index(Func *f, Value label, SymbolId table)
{
    if (value_op(f, label) != OP_PHI)
        return table_index(f, label, &table);
    Value phi = build_phi(f, value_block(f, label), TYPE_I64);
    for (uint32_t i = 0; i < operand_count(f, label); i++)
        operand_set(f, phi, i, table_index(f, operand(f, label, i), &table));
    return phi;
}

bool switch_on_table_index(Func *f, Block b)
{
    Value old = block_terminator(f, b), number = operand(f, old, 0);
    if (value_op(f, number) != OP_PTRTOINT || value_type(f, number) != TYPE_I64)
        return false;
    SymbolId table = common_table(f, operand(f, number, 0));
    if (!table)
        return false;
    const Symbol *symbol = module_symbol(f->module, table);
    Builder outside = builder_at_end(f, block_new(f)), at = builder_at_end(f, block_new(f));
    at.line = inst_at(f, old)->line;
    build_unreachable(&outside);
    Value made = build_switch(&at, build_index(f, operand(f, number, 0), table), outside.block);
    for (uint64_t i = 0; i < type_size(f->module, symbol->type) / ENTRY_SIZE; i++) {
        uint64_t entry;
        memcpy(&entry, symbol->data->bytes + i * ENTRY_SIZE, sizeof entry);
        Edge like = succ_edge(f, b, succ_taken_for(f, old, const_bits(f, TYPE_I64, entry)));
        switch_add_case(f, made, const_bits(f, TYPE_I64, i), like.block);
        edge_copy_phi_operands(f, at.block, (uint32_t)i + 1, like);
    }
    block_remove_terminator(f, b);
    Builder end = builder_at_end(f, b);
    build_jump(&end, at.block);
    block_merge_succ(f, b);
    delete_if_unused(f, number);
    return true;
}
