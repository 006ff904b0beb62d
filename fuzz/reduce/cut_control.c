/* Cuts of branches, blocks and calls. */
#include "fuzz/reduce/edit.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"

static void keep_taken_edge(Edit *e, Func *f, Value v)
{
    Block b = value_block(f, v);
    const FuncTrace *seen = traced_function(e->trace, f);
    if (!seen || v != block_terminator(f, b) || succ_count(f, b) < 2)
        return;
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        if (block_succ(f, b, i) == seen->only_successor[b]) {
            if (edit_picks(e))
                block_keep_succ(f, b, i);
            return;
        }
    }
}

void cut_untaken_edges(Edit *e)
{
    edit_each_instruction(e, keep_taken_edge);
}

static void keep_one_edge(Edit *e, Func *f, Value v)
{
    Block b = value_block(f, v);
    if (v == block_terminator(f, b) && succ_count(f, b) > 1 && edit_picks(e))
        block_keep_succ(f, b, e->variant);
}

void cut_branches(Edit *e)
{
    edit_each_instruction(e, keep_one_edge);
}

static void skip_successors(Edit *e, Func *f, Value v)
{
    Block b = value_block(f, v);
    for (uint32_t i = 0; v == block_terminator(f, b) && i < succ_count(f, b); i++) {
        Block skipped = block_succ(f, b, i);
        if (skipped == b || succ_count(f, skipped) < 2 || !edit_picks(e))
            continue;
        Block to = block_succ(f, skipped, e->variant);
        uint32_t index = edge_redirect(f, b, i, to);
        EACH_PHI (phi, f, to)
            operand_set(f, phi, index, const_zero(f, value_type(f, phi)));
    }
}

/* A crash may need a shape of loop or handler that no deletion reaches. */
void cut_detours(Edit *e)
{
    if (!e->entry)
        edit_each_instruction(e, skip_successors);
}

static void remove_cases(Edit *e, Func *f, Value v)
{
    for (uint32_t i = value_op(f, v) == OP_SWITCH ? operand_count(f, v) : 0; i-- > 1;)
        if (edit_picks(e))
            switch_remove_case(f, v, i);
}

void cut_switch_cases(Edit *e)
{
    edit_each_instruction(e, remove_cases);
}

static void remove_clauses(Edit *e, Func *f, Value v)
{
    for (uint32_t i = value_op(f, v) == OP_LANDINGPAD ? operand_count(f, v) : 0; i-- > 0;) {
        if (!edit_picks(e))
            continue;
        operand_remove(f, v, i);
        bool is_cleanup = inst_at(f, v)->aux || !operand_count(f, v);
        inst_at(f, v)->aux = is_cleanup;
    }
}

void cut_exception_handling(Edit *e)
{
    edit_each_instruction(e, remove_clauses);
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        if (symbol->personality && !(symbol->body && func_handles_exceptions(symbol->body)) &&
            edit_picks(e))
            symbol->personality = NO_SYMBOL;
    }
}

static void bypass_block(Func *f, Block b)
{
    Edge out = succ_edge(f, b, 0);
    while (pred_count(f, b)) {
        Edge in = pred_edge(f, b, pred_count(f, b) - 1);
        uint32_t index = edge_redirect(f, in.block, in.index, out.block);
        EACH_PHI (phi, f, out.block)
            operand_set(f, phi, index, operand(f, phi, out.index));
    }
    block_delete(f, b);
}

static void remove_jump(Edit *e, Func *f, Value v)
{
    Block b = value_block(f, v);
    if (value_op(f, v) != OP_JUMP || block_succ(f, b, 0) == b)
        return;
    bool merges = pred_count(f, block_succ(f, b, 0)) == 1;
    if (!(merges || (block_at(f, b)->first == v && b != ENTRY_BLOCK)) || !edit_picks(e))
        return;
    if (!merges) {
        bypass_block(f, b);
        return;
    }
    /* In an unreachable cycle a phi may be its own operand. */
    EACH_PHI (phi, f, block_succ(f, b, 0))
        inst_replace(f, phi,
                     operand(f, phi, 0) == phi ? const_zero(f, value_type(f, phi))
                                               : operand(f, phi, 0));
    block_merge_succ(f, b);
}

void cut_jumps(Edit *e)
{
    edit_each_instruction(e, remove_jump);
}

void cut_unreachable_blocks(Edit *e)
{
    EACH_SYMBOL (id, e->module) {
        Func *f = module_symbol(e->module, id)->body;
        if (!f)
            continue;
        EACH_BLOCK (b, f)
            if (b != ENTRY_BLOCK && !pred_count(f, b) && edit_picks(e))
                block_delete(f, b);
        if (edit_picks(e))
            cfg_remove_unreachable(f);
    }
}

static void inline_call(Edit *e, Func *f, Value call, const Func *callee)
{
    Block home = value_block(f, call), after = block_split(f, inst_at(f, call)->next);
    CloneMap r = clone_map_new(callee, f, &e->arena);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        idmap_put(&r.values, func_arg(i), operand(f, call, i + 1));
    clone_body(&r);
    Builder at = builder_at_end(f, home);
    build_jump(&at, cloned_block(&r, ENTRY_BLOCK));
    Value result = value_is_used(f, call) ? build_phi(f, after, value_type(f, call)) : NO_VALUE;
    EACH_BLOCK (b, callee) {
        Block copy = cloned_block(&r, b);
        Value ret = block_terminator(f, copy);
        if (value_op(f, ret) != OP_RET)
            continue;
        Value returned = result ? operand(f, ret, 0) : NO_VALUE;
        block_remove_terminator(f, copy);
        at = builder_at_end(f, copy);
        build_jump(&at, after);
        if (result)
            operand_set(f, result, pred_count(f, after) - 1, returned);
    }
    if (result)
        value_replace_uses(f, call, result);
    inst_delete(f, call);
    if (result && pred_count(f, after) == 1)
        inst_replace(f, result, operand(f, result, 0));
    block_merge_succ(f, home);
}

static void inline_if_picked(Edit *e, Func *f, Value v)
{
    SymbolId id = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
    const Symbol *callee = id && id != f->symbol ? module_symbol(e->module, id) : NULL;
    if (!callee || !callee->body || callee->type != inst_at(f, v)->aux || call_is_invoked(f, v) ||
        !edit_picks(e))
        return;
    if (!func_symbol(f)->personality)
        func_symbol(f)->personality = callee->personality;
    inline_call(e, f, v, callee->body);
}

void cut_calls_by_inlining(Edit *e)
{
    edit_each_instruction(e, inline_if_picked);
}
