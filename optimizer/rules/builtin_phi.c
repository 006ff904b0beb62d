/* The two phi rewrites that follow from the graph rather than from one edge. An input over an
 * edge that is never taken becomes poison, which the phi rules then ignore. A web of phis that
 * only one value enters is that value. */
#include "optimizer/rules/builtins.h"

enum { MAX_WEB_PHIS = 16, MAX_WEB_INPUTS = 64 };

static Block only_possible_succ(const Func *f, Block b)
{
    Value choice = block_terminator(f, b);
    if (value_op(f, choice) == OP_JUMP || value_op(f, operand(f, choice, 0)) != OP_CONST)
        return NO_BLOCK;
    if (value_op(f, choice) == OP_BRANCH)
        return block_succ(f, b, const_unsigned(f, operand(f, choice, 0)) ? 0 : 1);
    if (operand_count(f, choice) > MAX_WEB_INPUTS)
        return NO_BLOCK;
    for (uint32_t i = 1; i < operand_count(f, choice); i++)
        if (operand(f, choice, i) == operand(f, choice, 0))
            return block_succ(f, b, i);
    return block_succ(f, b, 0);
}

/* Parallel edges carry one value, so an edge is dead only if all from its source are. */
static bool edge_is_dead(const Match *m, Block pred, Block b)
{
    if (m->never_runs[pred] || !dom_reachable(m->dom, pred))
        return true;
    Block taken = only_possible_succ(m->f, pred);
    return taken && taken != b;
}

bool block_is_cut_off(const Match *m, Block b)
{
    for (uint32_t edge = 0; edge < pred_count(m->f, b); edge++) {
        Block pred = block_pred(m->f, b, edge);
        if (!edge_is_dead(m, pred, b) && !dom_dominates(m->dom, b, pred))
            return false;
    }
    return b != ENTRY_BLOCK;
}

static bool has_dead_input(const Match *m, Value phi, uint32_t edge)
{
    const Func *f = m->f;
    Block b = value_block(f, phi);
    return edge_is_dead(m, block_pred(f, b, edge), b) &&
           value_op(f, operand(f, phi, edge)) != OP_POISON;
}

static Value poison_dead_inputs(Match *m, Value phi)
{
    Func *f = m->f;
    Value poison = NO_VALUE;
    for (uint32_t edge = 0; edge < operand_count(f, phi); edge++) {
        if (!has_dead_input(m, phi, edge))
            continue;
        if (!poison && !builtin_allowed(m, BUILTIN_PHI_DEAD_EDGE))
            return NO_VALUE;
        poison = const_poison(f, value_type(f, phi));
        operand_set(f, phi, edge, poison);
    }
    return poison ? phi : NO_VALUE;
}

/* Every path to such a web passes the value's definition, so the value dominates it. It may yet
 * be defined again between two phis of the web only on a path that then enters the web anew. */
static Value only_value_of_web(const Func *f, Value phi)
{
    Value web[MAX_WEB_PHIS] = {phi}, entering = NO_VALUE;
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        if (operand_count(f, web[next]) > MAX_WEB_INPUTS)
            return NO_VALUE;
        for (uint32_t i = 0; i < operand_count(f, web[next]); i++) {
            Value input = operand(f, web[next], i);
            uint32_t place = 0;
            while (place < count && web[place] != input)
                place++;
            if (place < count || input == entering)
                continue;
            if (value_op(f, input) == OP_PHI && count < MAX_WEB_PHIS)
                web[count++] = input;
            else if (entering)
                return NO_VALUE;
            else
                entering = input;
        }
    }
    return count > 1 ? entering : NO_VALUE;
}

Value rewrite_phi_graph(Match *m, Value v)
{
    if (poison_dead_inputs(m, v))
        return v;
    Value only = only_value_of_web(m->f, v);
    return only && builtin_allowed(m, BUILTIN_PHI_CYCLE) ? only : NO_VALUE;
}
