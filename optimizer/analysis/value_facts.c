/* Finds the facts of a value on demand, from its operands' facts. The search stops a few
 * instructions down, where it assumes nothing, so its depth and cost are bounded. A cache lets a
 * later search start from where the earlier ones ended. */
#include "optimizer/analysis/conditions.h"

#include <string.h>

enum {
    CACHED_DEPTH = 8,
    UNCACHED_DEPTH = 5,
    MAX_UNCACHED_PHI_INPUTS = 3,
    MAX_CACHED_PHI_INPUTS = 64,
};

static Facts search(FactCache *cache, Value v, uint32_t depth);

static const Attrs *result_attrs(const Func *f, Value v)
{
    if (value_op(f, v) == OP_ARG)
        return attrs_parameter(func_attrs(f), inst_at(f, v)->aux);
    return &attrs_get(f->module, inst_at(f, v)->attrs)->result;
}

static Facts range_facts(const AttrRange *range, uint32_t width)
{
    Facts facts = facts_unknown(width);
    uint64_t first = range->low.words[0], last = (range->high.words[0] - 1) & low_mask(width);
    if (first <= last) {
        facts.unsigned_min = first;
        facts.unsigned_max = last;
    }
    if (sign_extend(first, width) <= sign_extend(last, width)) {
        facts.signed_min = sign_extend(first, width);
        facts.signed_max = sign_extend(last, width);
    }
    return facts_sharpen(facts, width);
}

static Facts declared_facts(const Func *f, Value v, uint32_t width)
{
    const Attrs *attrs = result_attrs(f, v);
    if (attrs->range_count == 0)
        return facts_unknown(width);
    Facts facts = range_facts(&attrs->ranges[0], width);
    for (uint32_t i = 1; i < attrs->range_count; i++)
        facts = facts_union(facts, range_facts(&attrs->ranges[i], width));
    return facts;
}

static bool is_step(const Func *f, Value phi, Value input)
{
    return value_op(f, input) == OP_ADD && operand(f, input, 0) == phi &&
           value_op(f, operand(f, input, 1)) == OP_CONST;
}

/* What stays true of `facts` however often the constant is added by `step`. */
static Facts after_steps(const Func *f, Facts facts, Value step, uint32_t width)
{
    Flags flags = inst_at(f, step)->flags;
    int64_t amount = const_signed(f, operand(f, step, 1));
    uint64_t untouched = ((uint64_t)amount - 1) & ~(uint64_t)amount;
    Facts after = facts_unknown(width);
    after.zeros = facts.zeros & untouched;
    after.ones = facts.ones & untouched;
    if (flags & FLAG_NUW)
        after.unsigned_min = facts.unsigned_min;
    if ((flags & FLAG_NSW) && amount >= 0)
        after.signed_min = facts.signed_min;
    if ((flags & FLAG_NSW) && amount <= 0)
        after.signed_max = facts.signed_max;
    return after;
}

static Facts phi_facts(FactCache *cache, Value phi, uint32_t width, uint32_t depth)
{
    const Func *f = cache->f;
    uint32_t count = operand_count(f, phi);
    if (cache->skips_phis ||
        count > (cache->arena ? MAX_CACHED_PHI_INPUTS : MAX_UNCACHED_PHI_INPUTS))
        return facts_unknown(width);
    Facts facts = facts_unknown(width);
    bool started = false;
    for (uint32_t i = 0; i < count; i++) {
        Value input = operand(f, phi, i);
        if (input == NO_VALUE)
            return facts_unknown(width);
        if (input == phi || value_op(f, input) == OP_POISON || is_step(f, phi, input))
            continue;
        Facts incoming = search(cache, input, depth);
        facts = started ? facts_union(facts, incoming) : incoming;
        started = true;
    }
    /* Not sharpened between steps: a bound that one step keeps must not imply one for the next. */
    for (uint32_t i = 0; i < count; i++)
        if (is_step(f, phi, operand(f, phi, i)))
            facts = after_steps(f, facts, operand(f, phi, i), width);
    return facts_sharpen(facts, width);
}

static Facts operation_facts(FactCache *cache, Value v, uint32_t width, uint32_t depth)
{
    const Func *f = cache->f;
    const Inst *inst = inst_at(f, v);
    Type operand_type = value_type(f, operand(f, v, 0));
    if (!type_is_word(operand_type))
        return facts_unknown(width);
    FactsOperation operation = {(Op)inst->op, inst->flags, (Predicate)inst->predicate, width,
                                scalar_bits(operand_type)};
    for (uint32_t i = 0; i < inst->operand_count; i++)
        operation.operands[i] = search(cache, operand(f, v, i), depth);
    return facts_of_operation(&operation);
}

static Facts derive(FactCache *cache, Value v, uint32_t depth)
{
    const Func *f = cache->f;
    uint32_t width = scalar_bits(value_type(f, v));
    switch (op_shape(value_op(f, v))) {
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_THREE_WAY:
    case SHAPE_ICMP:
    case SHAPE_SELECT:
    case SHAPE_CAST: return operation_facts(cache, v, width, depth);
    case SHAPE_PHI: return phi_facts(cache, v, width, depth);
    default: return declared_facts(f, v, width);
    }
}

static uint32_t slot_of(const FactCache *cache, Value v)
{
    return v < cache->slots.count ? cache->slots.items[v] : 0;
}

static Facts at_definition(FactCache *cache, Value v, uint32_t depth)
{
    const Inst *inst = inst_at(cache->f, v);
    uint32_t width = scalar_bits(inst->type);
    if (slot_of(cache, v))
        return cache->known.items[slot_of(cache, v) - 1];
    if (depth == 0)
        return facts_unknown(width);
    if (!cache->arena)
        return derive(cache, v, depth - 1);
    if (inst->op == OP_PHI) /* ends the search when it comes round a loop */
        facts_set(cache, v, facts_unknown(width));
    Facts facts = derive(cache, v, depth - 1);
    facts_set(cache, v, facts);
    return facts;
}

static Facts search(FactCache *cache, Value v, uint32_t depth)
{
    const Inst *inst = inst_at(cache->f, v);
    if (inst->op == OP_CONST)
        return facts_constant(inst->bits, scalar_bits(inst->type));
    const Facts *learnt = cache->conditions ? conditions_about(cache->conditions, v) : NULL;
    if (!learnt)
        return at_definition(cache, v, depth);
    return facts_intersect(*learnt, at_definition(cache, v, depth), scalar_bits(inst->type));
}

Facts facts_get(FactCache *cache, Value v)
{
    return search(cache, v, cache->arena ? CACHED_DEPTH : UNCACHED_DEPTH);
}

Facts facts_derive(FactCache *cache, Value v)
{
    return derive(cache, v, UNCACHED_DEPTH);
}

Facts value_facts(const Func *f, Value v)
{
    return facts_get(&(FactCache){f}, v);
}

void facts_set(FactCache *cache, Value v, Facts facts)
{
    if (v >= cache->slots.count) {
        uint32_t extra = cache->f->insts.count - cache->slots.count;
        ARENA_RESERVE(cache->arena, &cache->slots, extra);
        memset(cache->slots.items + cache->slots.count, 0, extra * sizeof(uint32_t));
        cache->slots.count += extra;
    }
    if (slot_of(cache, v)) {
        cache->known.items[slot_of(cache, v) - 1] = facts;
        return;
    }
    ARENA_EXPECT(cache->arena, &cache->known, cache->slots.count);
    ARENA_PUSH(cache->arena, &cache->known, facts);
    cache->slots.items[v] = cache->known.count;
}

void facts_forget_users(FactCache *cache, Value v)
{
    if (cache->known.count == 0)
        return;
    for (;; v = VEC_POP(&cache->pending)) {
        EACH_USE (use, cache->f, v) {
            Value user = use_user(cache->f, use);
            if (slot_of(cache, user)) {
                cache->slots.items[user] = 0;
                ARENA_PUSH(cache->arena, &cache->pending, user);
            }
        }
        if (cache->pending.count == 0)
            return;
    }
}

/* Whether a value is defined */

typedef enum Definedness { DEFINED_ALWAYS, DEFINED_IF_OPERANDS_ARE, DEFINED_UNKNOWN } Definedness;

static bool may_make_poison(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    if ((inst->flags & FLAG_POISONING) || inst->attrs != NO_ATTRS)
        return true;
    if (!op_has((Op)inst->op, TRAIT_MAY_POISON))
        return false;
    return op_shape((Op)inst->op) != SHAPE_INT_BINARY ||
           !value_is_word_const(f, operand(f, v, 1)) ||
           const_unsigned(f, operand(f, v, 1)) >= scalar_bits(inst->type);
}

static Definedness definedness(const Func *f, Value v, bool allows_poison)
{
    switch (value_op(f, v)) {
    case OP_CONST:
    case OP_ZERO:
    case OP_SYMBOL:
    case OP_FREEZE:
    case OP_ALLOCA: return DEFINED_ALWAYS;
    case OP_POISON: return allows_poison ? DEFINED_ALWAYS : DEFINED_UNKNOWN;
    case OP_DELETED:
    case OP_UNDEF:
    case OP_FREXP: /* the exponent of a NaN is unspecified, as these are when out of range */
    case OP_LROUND:
    case OP_LLROUND:
    case OP_LRINT:
    case OP_LLRINT: return DEFINED_UNKNOWN;
    case OP_ARG:
    case OP_LOAD:
    case OP_CALL: return result_attrs(f, v)->bits & ATTR_NOUNDEF ? DEFINED_ALWAYS : DEFINED_UNKNOWN;
    default:
        if (op_has(value_op(f, v), TRAIT_READS))
            return DEFINED_UNKNOWN;
        return allows_poison || !may_make_poison(f, v) ? DEFINED_IF_OPERANDS_ARE : DEFINED_UNKNOWN;
    }
}

/* A cycle of phis adds nothing to what enters it, so a value that was seen is not asked again. */
static bool is_defined(const Func *f, Value v, bool allows_poison)
{
    enum { MAX_SEEN = 16 };
    Value seen[MAX_SEEN] = {v};
    uint32_t count = 1;
    Definedness own = definedness(f, v, allows_poison);
    if (own != DEFINED_IF_OPERANDS_ARE)
        return own == DEFINED_ALWAYS;
    for (uint32_t next = 0; next < count; next++) {
        if (operand_count(f, seen[next]) > MAX_CACHED_PHI_INPUTS)
            return false;
        for (uint32_t i = 0; i < operand_count(f, seen[next]); i++) {
            Value input = operand(f, seen[next], i);
            Definedness kind = definedness(f, input, allows_poison);
            uint32_t place = 0;
            while (place < count && seen[place] != input)
                place++;
            if (kind == DEFINED_ALWAYS || place < count)
                continue;
            if (kind == DEFINED_UNKNOWN || count == MAX_SEEN)
                return false;
            seen[count++] = input;
        }
    }
    return true;
}

bool value_is_never_undef(const Func *f, Value v)
{
    return is_defined(f, v, true);
}

bool value_is_well_defined(const Func *f, Value v)
{
    return is_defined(f, v, false);
}
