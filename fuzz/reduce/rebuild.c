/* One copying routine for inlining, changing a signature and changing types. */
#include "fuzz/reduce/edit.h"

#include "optimizer/ir/cfg.h"

#include <string.h>

Rebuild rebuild_begin(Edit *e, const Func *from, Func *to)
{
    return (Rebuild){from, to, ARENA_ARRAY(&e->arena, Value, from->insts.count),
                     ARENA_ARRAY(&e->arena, Block, from->blocks.count)};
}

static Value copy_of(Rebuild *r, Value v)
{
    if (!value_is_constant(r->from, v))
        return r->values[v];
    bool changes = r->map_type && r->map_type(r, value_type(r->from, v)) != value_type(r->from, v);
    return changes ? r->map_constant(r, v) : const_import(r->to, r->from, v);
}

/* A phi gains its operands with its block's edges. */
static void copy_instruction(Rebuild *r, Value v)
{
    Builder b = builder_at_end(r->to, r->blocks[value_block(r->from, v)]);
    Value copy = value_op(r->from, v) == OP_PHI ? build(&b, OP_PHI, value_type(r->from, v), NULL, 0)
                                                : build_copy(&b, r->from, v, NULL);
    if (r->map_type)
        inst_at(r->to, copy)->type = r->map_type(r, value_type(r->from, v));
    inst_at(r->to, copy)->flags = inst_at(r->from, v)->flags;
    r->values[v] = copy;
}

static void connect_block(Rebuild *r, Block b, Value first_copy)
{
    const Func *from = r->from;
    EACH_INST (v, from, b)
        for (uint32_t i = 0; r->values[v] >= first_copy && value_op(from, v) != OP_PHI &&
                             i < operand_count(from, v);
             i++)
            operand_set(r->to, r->values[v], i, copy_of(r, operand(from, v, i)));
    for (uint32_t i = 0; i < succ_count(from, b); i++) {
        Edge edge = succ_edge(from, b, i);
        uint32_t index = edge_add(r->to, r->blocks[b], r->blocks[edge.block]);
        EACH_PHI (phi, from, edge.block)
            if (r->values[phi] >= first_copy)
                operand_set(r->to, r->values[phi], index,
                            copy_of(r, operand(from, phi, edge.index)));
    }
}

void rebuild_copy(Rebuild *r)
{
    Value first_copy = r->to->insts.count;
    EACH_BLOCK (b, r->from) {
        if (!r->blocks[b])
            r->blocks[b] = block_new(r->to);
        EACH_INST (v, r->from, b)
            if (!r->values[v])
                copy_instruction(r, v);
    }
    EACH_BLOCK (b, r->from)
        connect_block(r, b, first_copy);
}

Rebuild rebuild_with_signature(Edit *e, const Func *from, Type result, IdList parameters,
                               IdList kept)
{
    Module *m = e->module;
    Symbol *symbol = func_symbol(from);
    AttrList attrs = *func_attrs(from);
    Attrs *kept_attrs = ARENA_ARRAY(&e->arena, Attrs, kept.count);
    for (uint32_t i = 0; i < kept.count; i++) {
        kept_attrs[i] = *attrs_parameter(&attrs, kept.items[i]);
        kept_attrs[i].bits &= ~(AttrBits)ATTR_RETURNED;
    }
    attrs.parameters = kept_attrs;
    attrs.parameter_count = kept.count;
    if (result != func_result_type(from))
        attrs.result = (Attrs){0};
    symbol->attrs = attrs_intern(m, &attrs);
    symbol->type = type_function(m, result, parameters.items, parameters.count,
                                 type_info(m, symbol->type)->variadic);
    if (strcmp(symbol->name, "main") == 0)
        edit_rename(e, from->symbol, "f");
    Rebuild r = rebuild_begin(e, from, func_new(m, from->symbol));
    r.blocks[ENTRY_BLOCK] = ENTRY_BLOCK;
    for (uint32_t i = 0; i < kept.count; i++)
        r.values[func_arg(kept.items[i])] = func_arg(i);
    return r;
}

void rebuild_finish(Rebuild *r)
{
    rebuild_copy(r);
    Symbol *symbol = func_symbol(r->to);
    func_free(symbol->body);
    symbol->body = r->to;
    r->from = NULL;
}
