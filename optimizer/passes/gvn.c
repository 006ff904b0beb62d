/* Value numbering down the dominator tree, with what the conditions on the way there imply.
 *
 * The table holds one instruction for each expression. In preorder, a twin that does not dominate
 * the current instruction will dominate no later one, so it is simply replaced. Loads are left to
 * the load pass. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/conditions.h"
#include "optimizer/passes/expression.h"
#include "optimizer/rules/fold.h"

typedef struct Numbering {
    Func *f;
    const Dominators *dom;
    Conditions *conditions;
    /* An expression's first place goes by its newest operand, so a walk over the code is nearly a
     * walk over this array. Those that find it taken go to `table`. */
    Value *by_operand;
    uint32_t value_count;
    Value *table; /* open addressing; never more than half full */
    uint32_t mask;
    bool changed;
} Numbering;

static void replace(Numbering *n, Value v, Value with)
{
    inst_replace(n->f, v, with);
    n->changed = true;
}

static bool is_numbered(const Func *f, Value v)
{
    Traits traits = value_op(f, v) == OP_CALL ? inst_traits(f, v) : op_table[value_op(f, v)].traits;
    return !(traits & (TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED | TRAIT_TERMINATES)) &&
           value_type(f, v) != TYPE_VOID;
}

static bool is_place_for(const Func *f, Value held, Value v)
{
    return held == NO_VALUE || expression_equals(f, held, v);
}

static Value *place_of(const Numbering *n, Value v)
{
    const Func *f = n->f;
    Value newest = MAX(operand_if_any(f, v, 0), operand_if_any(f, v, 1));
    if (newest < n->value_count && is_place_for(f, n->by_operand[newest], v))
        return &n->by_operand[newest];
    uint32_t slot = (uint32_t)(expression_hash(f, v) >> 32) & n->mask;
    while (!is_place_for(f, n->table[slot], v))
        slot = (slot + 1) & n->mask;
    return &n->table[slot];
}

static void share(Numbering *n, Value v)
{
    Func *f = n->f;
    Value *place = place_of(n, v), twin = *place;
    if (twin == NO_VALUE || !dom_dominates(n->dom, value_block(f, twin), value_block(f, v))) {
        *place = v;
        return;
    }
    expression_absorb(f, twin, v);
    replace(n, v, twin);
}

/* Only integers are replaced: equal pointers can differ in provenance, and zeros in sign. */
static bool substitute_constants(Numbering *n, Value v)
{
    Func *f = n->f;
    bool all_constant = true;
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Value used = operand(f, v, i);
        const Facts *facts = conditions_about(n->conditions, used);
        if (facts && facts_are_constant(*facts)) {
            operand_set(f, v, i, const_bits(f, value_type(f, used), facts->unsigned_min));
            n->changed = true;
        } else {
            all_constant &= value_is_constant(f, used);
        }
    }
    return all_constant;
}

static bool is_non_negative(Numbering *n, Value v)
{
    return conditions_facts(n->conditions, v).signed_min >= 0;
}

/* Unsigned division is the cheaper, above all by a constant. */
static void drop_sign(Numbering *n, Value v)
{
    Func *f = n->f;
    if (!type_is_word(value_type(f, v)) || !is_non_negative(n, operand(f, v, 0)) ||
        !is_non_negative(n, operand(f, v, 1)))
        return;
    inst_at(f, v)->op = value_op(f, v) == OP_SDIV ? OP_UDIV : OP_UREM;
    n->changed = true;
}

static void visit_check(Numbering *n, Value v)
{
    Value condition = operand(n->f, v, 0);
    if (value_op(n->f, condition) == OP_CONST && const_unsigned(n->f, condition))
        replace(n, v, v);
    else
        conditions_assume(n->conditions, condition);
}

static void visit(Numbering *n, Value v)
{
    Func *f = n->f;
    Op op = value_op(f, v);
    bool all_constant = substitute_constants(n, v);
    if (op == OP_GUARD || op == OP_ASSUME)
        visit_check(n, v);
    if (op == OP_GUARD || op == OP_ASSUME || !is_numbered(f, v))
        return;
    Value result = all_constant ? fold_inst(f, v, NULL) : NO_VALUE;
    if (result == NO_VALUE && (op == OP_ICMP || op == OP_FCMP) && value_type(f, v) == TYPE_I1) {
        Truth truth = conditions_decide(n->conditions, v);
        if (truth != TRUTH_UNKNOWN)
            result = const_bits(f, TYPE_I1, truth == TRUTH_TRUE);
    }
    if (result != NO_VALUE) {
        replace(n, v, result);
        return;
    }
    if (op == OP_SDIV || op == OP_SREM)
        drop_sign(n, v);
    share(n, v);
}

bool run_gvn(PassContext *context)
{
    Func *f = context->f;
    const Dominators *dom = pass_dominators(context);
    uint32_t slots = 2U << ceil_log2(f->insts.count);
    Numbering n = {.f = f,
                   .dom = dom,
                   .conditions = conditions_new(f, dom, context->scratch),
                   .by_operand = ARENA_ARRAY(context->scratch, Value, f->insts.count),
                   .value_count = f->insts.count,
                   .table = ARENA_ARRAY(context->scratch, Value, slots),
                   .mask = slots - 1};
    for (uint32_t i = 0; i < dom->order.count; i++) {
        conditions_enter(n.conditions, dom->preorder[i]);
        EACH_INST (v, f, dom->preorder[i])
            if (value_op(f, v) != OP_PHI)
                visit(&n, v);
    }
    return n.changed;
}
