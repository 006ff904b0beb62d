/* Copies an expression tree out of another module, onto operands of this function. */
#include "fuzz/generate/generator.h"

enum { TRIES = 40, DEEPEST = 4 };

typedef struct Splice {
    Generator *g;
    const Func *from;
    Value *copies; /* by the donor's Value, so that what it shared stays shared */
} Splice;

static Type imported_type(const Splice *s, Value v)
{
    return type_import(s->g->m, s->from->module, value_type(s->from, v));
}

static bool is_numeric(const Func *f, Value v)
{
    Type t = type_scalar(f->module, value_type(f, v));
    return type_is_int(t) || type_is_float(t);
}

static bool can_copy(const Splice *s, Value v)
{
    Op op = value_op(s->from, v);
    bool is_pure =
        !(op_table[op].traits & (TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED | TRAIT_MAY_LEAVE));
    if (!value_is_inst(s->from, v) || op == OP_PHI || !is_pure || !is_numeric(s->from, v) ||
        !op_suits_dialect(s->g, op) ||
        (s->g->risk == RISK_NONE && op_has(op, TRAIT_MAY_TRAP | TRAIT_MAY_POISON)))
        return false;
    for (uint32_t i = 0; i < operand_count(s->from, v); i++)
        if (!is_numeric(s->from, operand(s->from, v, i)))
            return false;
    return true;
}

static Value copy_constant(const Splice *s, Value v)
{
    Generator *g = s->g;
    Type t = imported_type(s, v);
    if (value_op(s->from, v) == OP_CONST)
        return const_wide(g->f, t, const_words(s->from, v));
    if (value_op(s->from, v) != OP_AGGREGATE)
        return g->risk == RISK_NONE ? const_zero(g->f, t) : const_poison(g->f, t);
    Value *lanes = ARENA_ARRAY(&g->arena, Value, operand_count(s->from, v));
    for (uint32_t i = 0; i < operand_count(s->from, v); i++)
        lanes[i] = copy_constant(s, operand(s->from, v, i));
    return const_aggregate(g->f, t, lanes);
}

static Value copy_tree(const Splice *s, Value v, uint32_t depth)
{
    Generator *g = s->g;
    if (s->copies[v])
        return s->copies[v];
    if (value_is_constant(s->from, v))
        return copy_constant(s, v);
    if (!depth || !can_copy(s, v))
        return s->copies[v] = leaf(g, imported_type(s, v));
    Value operands[3];
    const Inst *original = inst_at(s->from, v);
    for (uint32_t i = 0; i < original->operand_count; i++)
        operands[i] = copy_tree(s, operand(s->from, v, i), depth - 1);
    Value copy =
        build(&g->at, original->op, imported_type(s, v), operands, original->operand_count);
    Inst *inst = inst_at(g->f, copy);
    inst->predicate = original->predicate;
    inst->aux = original->aux;
    inst->flags = g->risk == RISK_NONE ? 0 : original->flags;
    return s->copies[v] = copy;
}

Value splice_expression(Generator *g, const Module *donor, Type t)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        Splice s = {g, module_symbol(donor, below(g, donor->symbols.count))->body, NULL};
        Value root = s.from ? below(g, s.from->insts.count) : NO_VALUE;
        if (!root || !can_copy(&s, root) || (i < TRIES / 2 && imported_type(&s, root) != t))
            continue;
        s.copies = ARENA_ARRAY(&g->arena, Value, s.from->insts.count);
        return convert(g, copy_tree(&s, root, DEEPEST), t);
    }
    return NO_VALUE;
}
