/* Walks the callee's blocks that stay live under the call's arguments, in reverse postorder, and
 * charges for each instruction that would remain.
 *
 * A value is known as a constant, or as one of the caller's pointers plus an offset. A phi ignores
 * itself and the edges known not to be taken, and is known if the rest agree. An edge from a
 * block not yet walked counts as taken. */
#include "optimizer/passes/inline/cost.h"

#include "optimizer/analysis/address.h"
#include "optimizer/passes/edit.h"
#include "optimizer/rules/fold.h"

enum { MAX_FOLDED_OPERANDS = 4 };

typedef struct Known {
    Value constant; /* of the callee */
    Value base;     /* of the caller */
    int64_t offset;
} Known;

#define EVERY_SUCC UINT32_MAX
#define NO_SUCC (UINT32_MAX - 1)

/* An entry counts only if its `walk` is the current one, so nothing is cleared between calls. */
typedef struct ValueNote {
    uint32_t walk;
    Known known;
} ValueNote;

typedef struct BlockNote {
    uint32_t walk;
    uint32_t taken; /* the successor, EVERY_SUCC, or NO_SUCC for a dead block */
} BlockNote;

struct CostModel {
    Func *f;
    const Func *caller;
    IdList order;
    uint32_t walk;
    ValueNote *values;
    BlockNote *blocks;
    bool returned;
    uint64_t last_key; /* of the last walk's arguments and limit */
    int64_t last_cost;
};

CostModel *cost_model_new(Func *callee, IdList order, Arena *arena)
{
    CostModel *model = ARENA_NEW(arena, CostModel);
    *model = (CostModel){.f = callee,
                         .order = order,
                         .values = ARENA_ARRAY(arena, ValueNote, callee->insts.count),
                         .blocks = ARENA_ARRAY(arena, BlockNote, callee->blocks.count)};
    return model;
}

static Known known_of(const CostModel *model, Value v)
{
    if (value_is_constant(model->f, v))
        return (Known){.constant = v};
    return model->values[v].walk == model->walk ? model->values[v].known : (Known){0};
}

static bool is_known(Known known)
{
    return known.constant != NO_VALUE || known.base != NO_VALUE;
}

static bool same_known(Known a, Known b)
{
    return a.constant == b.constant && a.base == b.base && a.offset == b.offset;
}

static Known known_argument(const CostModel *model, Value v)
{
    const Func *caller = model->caller;
    if (value_is_constant(caller, v))
        return (Known){.constant = const_import(model->f, caller, v)};
    if (value_type(caller, v) != TYPE_PTR)
        return (Known){0};
    Location location = address_decompose(caller, v, 0);
    return location.term_count ? (Known){.base = v} : (Known){0, location.base, location.offset};
}

static bool edge_may_be_taken(const CostModel *model, Edge from)
{
    const BlockNote *note = &model->blocks[from.block];
    return note->walk != model->walk || note->taken == EVERY_SUCC || note->taken == from.index;
}

static Known evaluate_phi(const CostModel *model, Value phi)
{
    const Func *f = model->f;
    Known merged = {0};
    for (uint32_t i = 0; i < operand_count(f, phi); i++) {
        if (operand(f, phi, i) == phi ||
            !edge_may_be_taken(model, pred_edge(f, value_block(f, phi), i)))
            continue;
        Known input = known_of(model, operand(f, phi, i));
        if (!is_known(input) || (is_known(merged) && !same_known(merged, input)))
            return (Known){0};
        merged = input;
    }
    return merged;
}

/* True if the offset is constant. */
static bool evaluate_offset(const CostModel *model, Value v, Known *result)
{
    const Func *f = model->f;
    uint64_t offset = 0;
    for (GepStep step = {0}; value_op(f, v) == OP_GEP && gep_step(f, v, &step);) {
        Value index = step.index != NO_VALUE ? known_of(model, step.index).constant : NO_VALUE;
        if (step.index != NO_VALUE && !value_is_word_const(f, index))
            return false;
        offset += index != NO_VALUE ? (uint64_t)const_signed(f, index) * step.stride : step.offset;
    }
    Known base = known_of(model, operand(f, v, 0));
    if (base.base != NO_VALUE)
        *result = (Known){0, base.base, (int64_t)((uint64_t)base.offset + offset)};
    return true;
}

static bool is_callers_alloca(const CostModel *model, Known known)
{
    return known.base != NO_VALUE && value_op(model->caller, known.base) == OP_ALLOCA;
}

static Value compare_pointers(const CostModel *model, Value v)
{
    Func *f = model->f;
    Known x = known_of(model, operand(f, v, 0));
    Known y = known_of(model, operand(f, v, 1));
    Predicate predicate = inst_at(f, v)->predicate;
    if (x.base != NO_VALUE && x.base == y.base) {
        Value offsets[] = {const_int(f, TYPE_I64, x.offset), const_int(f, TYPE_I64, y.offset)};
        return fold_inst(f, v, offsets);
    }
    if ((predicate == PRED_EQ || predicate == PRED_NE) && is_callers_alloca(model, x) &&
        y.constant != NO_VALUE && const_is_zero(f, y.constant))
        return const_bits(f, TYPE_I1, predicate == PRED_NE);
    return NO_VALUE;
}

static Value fold(const CostModel *model, Value v)
{
    Func *f = model->f;
    Value operands[MAX_FOLDED_OPERANDS];
    if (operand_count(f, v) > MAX_FOLDED_OPERANDS)
        return NO_VALUE;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if ((operands[i] = known_of(model, operand(f, v, i)).constant) == NO_VALUE)
            return value_op(f, v) == OP_ICMP ? compare_pointers(model, v) : NO_VALUE;
    return fold_inst(f, v, operands);
}

static Value known_condition(const CostModel *model, Value v)
{
    Value constant = known_of(model, operand(model->f, v, 0)).constant;
    return value_op(model->f, constant) == OP_CONST ? constant : NO_VALUE;
}

static int64_t charge_terminator(CostModel *model, Value v, uint32_t *taken)
{
    *taken = EVERY_SUCC;
    switch (value_op(model->f, v)) {
    case OP_BRANCH:
    case OP_SWITCH:
        if (known_condition(model, v) == NO_VALUE)
            return INSTRUCTION_COST;
        *taken = succ_taken_for(model->f, v, known_condition(model, v));
        return 0;
    case OP_RET: {
        bool first = !model->returned;
        model->returned = true;
        return first ? 0 : INSTRUCTION_COST;
    }
    default: return 0;
    }
}

static int64_t charge(const CostModel *model, Value v, Known *result)
{
    const Func *f = model->f;
    if (is_pointer_step(f, v))
        return evaluate_offset(model, v, result) ? 0 : INSTRUCTION_COST;
    switch (value_op(f, v)) {
    case OP_PHI: *result = evaluate_phi(model, v); return 0;
    case OP_CALL: return CALL_COST;
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return 0;
    case OP_LOAD:
        return is_callers_alloca(model, known_of(model, operand(f, v, 0))) ? 0 : INSTRUCTION_COST;
    case OP_SELECT:
        if (known_condition(model, v) == NO_VALUE)
            return INSTRUCTION_COST;
        *result =
            known_of(model, operand(f, v, const_is_zero(f, known_condition(model, v)) ? 2 : 1));
        return 0;
    default:
        result->constant = fold(model, v);
        return result->constant != NO_VALUE ? 0 : INSTRUCTION_COST;
    }
}

static bool is_live(const CostModel *model, Block b)
{
    for (uint32_t i = 0; i < pred_count(model->f, b); i++) {
        Edge from = pred_edge(model->f, b, i);
        if (model->blocks[from.block].walk == model->walk && edge_may_be_taken(model, from))
            return true;
    }
    return b == ENTRY_BLOCK;
}

static int64_t cost_of_call(const Func *callee)
{
    return CALL_COST + (int64_t)INSTRUCTION_COST * callee->parameter_count;
}

int64_t cost_at_most(const Func *callee, uint32_t size, uint32_t calls)
{
    return (int64_t)INSTRUCTION_COST * (size - calls) + (int64_t)CALL_COST * calls -
           cost_of_call(callee);
}

static int64_t walk_callee(CostModel *model, int64_t limit)
{
    const Func *f = model->f;
    model->returned = false;
    int64_t cost = -cost_of_call(f);
    for (uint32_t i = 0; i < model->order.count && cost < limit; i++) {
        Block b = model->order.items[i];
        uint32_t taken = NO_SUCC;
        for (Value v = is_live(model, b) ? block_at(f, b)->first : NO_VALUE;
             v != NO_VALUE && cost < limit; v = inst_at(f, v)->next) {
            Known result = {0};
            cost += v == block_terminator(f, b) ? charge_terminator(model, v, &taken)
                                                : charge(model, v, &result);
            model->values[v] = (ValueNote){model->walk, result};
        }
        model->blocks[b] = (BlockNote){model->walk, taken};
    }
    return cost;
}

/* Which global an argument names makes no difference worth a walk. */
static uint64_t hash_known(const CostModel *model, uint64_t hash, Known known)
{
    bool global = value_op(model->f, known.constant) == OP_SYMBOL;
    hash = hash_mix(hash, global ? UINT64_MAX : (uint64_t)known.constant << 32 | known.base);
    return hash_mix(hash, (uint64_t)known.offset);
}

int64_t cost_of_inlining(CostModel *model, const Func *caller, Value call, int64_t limit)
{
    model->caller = caller;
    model->walk++;
    uint64_t key = hash_mix(1, (uint64_t)limit);
    for (uint32_t i = 0; i < model->f->parameter_count; i++) {
        Known known = known_argument(model, operand(caller, call, i + 1));
        model->values[func_arg(i)] = (ValueNote){model->walk, known};
        key = hash_known(model, key, known);
    }
    if (key != model->last_key)
        model->last_cost = walk_callee(model, limit);
    model->last_key = key;
    return model->last_cost;
}
