#include "smt/validation/lockstep/invariants.h"

#include "optimizer/analysis/facts.h"

enum { MAX_DEPTH = 3 };

/* Wider counters */

/* Of all that may flow into it through phis, which sees round cycles. */
static Facts facts_of_origins(const Body *body, Value v)
{
    const Func *f = body->f;
    IdMap seen = {0};
    IdList waiting = {0};
    Facts facts = facts_constant(0, scalar_bits(value_type(f, v)));
    VEC_PUSH(&waiting, v);
    while (waiting.count) {
        v = VEC_POP(&waiting);
        if (value_op(f, v) != OP_PHI)
            facts = facts_union(facts, facts_get(body->facts, v));
        for (uint32_t i = 0;
             value_op(f, v) == OP_PHI && !idmap_get(&seen, v) && i < operand_count(f, v); i++)
            VEC_PUSH(&waiting, operand(f, v, i));
        idmap_put(&seen, v, v);
    }
    idmap_free(&seen);
    VEC_FREE(&waiting);
    return facts;
}

/* Machine code may count on the spare bits of a register. */
static Op extension_in_register(const Body *bodies, Binding binding)
{
    Type narrow = value_type(bodies[SOURCE].f, binding.values[SOURCE]);
    Value wide = binding.values[TARGET];
    if (!type_is_word(narrow) || value_op(bodies[TARGET].f, wide) != OP_PHI ||
        scalar_bits(value_type(bodies[TARGET].f, wide)) <= scalar_bits(narrow))
        return OP_DELETED;
    Facts facts = facts_of_origins(&bodies[TARGET], wide),
          room = facts_unknown(scalar_bits(narrow));
    if (facts.unsigned_max <= room.unsigned_max)
        return OP_ZEXT;
    return facts.signed_min >= room.signed_min && facts.signed_max <= room.signed_max ? OP_SEXT
                                                                                      : OP_DELETED;
}

Op binding_extension(const Body *bodies, Binding binding)
{
    if (bodies->is_flat)
        return extension_in_register(bodies, binding);
    const Func *f = bodies[SOURCE].f, *g = bodies[TARGET].f;
    Value narrow = binding.values[SOURCE], wide = binding.values[TARGET];
    if (!type_is_word(value_type(f, narrow)) || value_type(f, narrow) == value_type(g, wide))
        return OP_DELETED;
    for (uint32_t i = 0; i < operand_count(g, wide); i++) {
        const Inst *start = inst_at(g, operand(g, wide, i));
        if (start->op == OP_SEXT || (start->op == OP_ZEXT && !(start->flags & FLAG_NNEG)))
            return (Op)start->op;
    }
    for (uint32_t i = 0; i < operand_count(f, narrow); i++)
        if (value_op(f, operand(f, narrow, i)) == OP_ADD &&
            !(inst_at(f, operand(f, narrow, i))->flags & FLAG_NSW))
            return OP_ZEXT;
    return OP_SEXT;
}

static bool is_compared(const Func *f, Value v)
{
    EACH_USE (use, f, v)
        if (value_op(f, use_user(f, use)) == OP_ICMP)
            return true;
    return false;
}

/* A counter that a test bounds does not overflow. */
bool binding_is_exact(const Body *bodies, Binding binding)
{
    const Func *f = bodies[SOURCE].f;
    Value phi = binding.values[SOURCE];
    if (binding_extension(bodies, binding) == OP_DELETED)
        return false;
    if (bodies->is_flat)
        return true;
    bool is_tested = is_compared(f, phi);
    for (uint32_t i = 0; i < operand_count(f, phi); i++)
        is_tested |=
            value_op(f, operand(f, phi, i)) == OP_ADD && is_compared(f, operand(f, phi, i));
    return is_tested;
}

uint32_t binding_partial_bits(const Body *bodies, Binding binding)
{
    Type whole = value_type(bodies[SOURCE].f, binding.values[SOURCE]);
    Type kept = value_type(bodies[TARGET].f, binding.values[TARGET]);
    if (!bodies->is_flat || !type_is_word(whole) || scalar_bits(kept) >= scalar_bits(whole))
        return 0;
    Facts facts = facts_of_origins(&bodies[SOURCE], binding.values[SOURCE]);
    return facts.unsigned_max >> scalar_bits(kept) ? scalar_bits(kept) : 0;
}

/* Limits */

/* A phi of a loop's header that moves by a constant. */
typedef struct Counter {
    Value phi;
    Value start;
    Value next;
    Block latch;
    bool rises;
} Counter;

static bool read_counter(const Body *body, Value phi, Counter *counter)
{
    const Func *f = body->f;
    Block header = value_block(f, phi);
    for (uint32_t i = 0; i < 2 && operand_count(f, phi) == 2; i++) {
        Value next = operand(f, phi, i);
        int64_t step = 0;
        if (value_op(f, next) == OP_ADD && value_is_word_const(f, operand(f, next, 1)))
            step = const_signed(f, operand(f, next, 1));
        else if (value_op(f, next) != OP_GEP || !gep_constant_offset(f, next, &step))
            continue;
        *counter = (Counter){phi, operand(f, phi, !i), next, block_pred(f, header, i), step > 0};
        if (operand(f, next, 0) == phi)
            return true;
    }
    return false;
}

static void add_limit(Body *target, Limits *limits, Value phi, Limit limit)
{
    bool is_constant = value_is_word_const(target->f, limit.bound);
    if (limits->count < MAX_LIMITS &&
        precedes_block(target, limit.bound, value_block(target->f, phi)) &&
        (is_constant || !may_be_undef(target, limit.bound)))
        limits->items[limits->count++] = limit;
}

static Predicate ordering(bool is_less, bool is_strict, bool is_signed)
{
    Predicate less = is_strict ? PRED_ULT : PRED_ULE;
    Predicate predicate = is_less ? less : predicate_swapped(less);
    return is_signed ? predicate_as_signed(predicate) : predicate;
}

static void limit_by_start(Body *target, Limits *limits, Counter counter, bool was_signed)
{
    Func *f = target->f;
    Type type = value_type(f, counter.phi);
    bool is_signed =
        type_is_word(type) && (was_signed || inst_at(f, counter.next)->flags & FLAG_NSW);
    bool starts_positive = is_signed && counter.rises && !value_is_constant(f, counter.start) &&
                           value_facts(f, counter.start).signed_min >= 0;
    if (starts_positive || value_is_constant(f, counter.start))
        add_limit(target, limits, counter.phi,
                  (Limit){ordering(!counter.rises, false, is_signed),
                          starts_positive ? const_int(f, type, 0) : counter.start});
}

static bool tests_signed(const Func *f, Value branch)
{
    Value test = operand_if_any(f, branch, 0);
    return value_op(f, test) == OP_ICMP &&
           predicate_is_signed((Predicate)inst_at(f, test)->predicate);
}

/* The counter has yet to reach what the latch compares it with. Zeroed if it tests something else.
 */
static Limit limit_of_latch(const Func *f, Counter counter, bool is_signed)
{
    Value branch = block_terminator(f, counter.latch), test = operand_if_any(f, branch, 0);
    if (value_op(f, branch) != OP_BRANCH || value_op(f, test) != OP_ICMP)
        return (Limit){0};
    Predicate predicate = predicate_as_unsigned((Predicate)inst_at(f, test)->predicate);
    if (block_succ(f, counter.latch, 0) != value_block(f, counter.phi))
        predicate = predicate_inverted(predicate);
    bool is_inclusive = predicate == PRED_ULE || predicate == PRED_UGE;
    for (uint32_t i = 0; i < 2; i++) {
        Value tested = operand(f, test, i);
        if (tested == counter.next || tested == counter.phi)
            return (Limit){ordering(counter.rises, tested == counter.next && !is_inclusive,
                                    is_signed || tests_signed(f, branch)),
                           operand(f, test, !i)};
    }
    return (Limit){0};
}

/* A value of the target from before the phi's block that seems to be the source's `v`. */
static Value earlier_twin(const Body *bodies, const Alignment *alignment, Value v, Value phi)
{
    const Func *g = bodies[TARGET].f;
    for (Value twin = 1; twin < bodies[TARGET].value_count; twin++)
        if (value_op(g, twin) == value_op(bodies[SOURCE].f, v) &&
            value_type(g, twin) == value_type(g, phi) &&
            alignment->prints[TARGET][twin].fine == alignment->prints[SOURCE][v].fine &&
            precedes_block(&bodies[TARGET], twin, value_block(g, phi)))
            return twin;
    return NO_VALUE;
}

/* `limit` is the source's, if it has one. It is the better guide, since the target's bound may have
 * wrapped. */
static void limit_by_test(Body *bodies, const Alignment *alignment, Limits *limits, Counter counter,
                          Limit limit)
{
    bool is_signed = limit.bound && predicate_is_signed(limit.predicate);
    limit.bound =
        limit.bound ? earlier_twin(bodies, alignment, limit.bound, counter.phi) : NO_VALUE;
    if (!limit.bound)
        limit = limit_of_latch(bodies[TARGET].f, counter, is_signed);
    if (limit.bound)
        add_limit(&bodies[TARGET], limits, counter.phi, limit);
}

static void limit_by_facts(Body *bodies, Limits *limits, Binding binding)
{
    Func *f = bodies[TARGET].f;
    Value phi = binding.values[TARGET];
    Type type = value_type(f, phi);
    if (!type_is_word(type) || type != value_type(bodies[SOURCE].f, binding.values[SOURCE]))
        return;
    Facts facts = facts_get(bodies[SOURCE].facts, binding.values[SOURCE]),
          any = facts_unknown(scalar_bits(type));
    if (facts.unsigned_max < any.unsigned_max)
        add_limit(&bodies[TARGET], limits, phi,
                  (Limit){PRED_ULE, const_bits(f, type, facts.unsigned_max)});
    if (facts.unsigned_min)
        add_limit(&bodies[TARGET], limits, phi,
                  (Limit){PRED_UGE, const_bits(f, type, facts.unsigned_min)});
    if (facts.signed_min < 0 && facts.signed_min > any.signed_min)
        add_limit(&bodies[TARGET], limits, phi,
                  (Limit){PRED_SGE, const_int(f, type, facts.signed_min)});
}

Limits guess_limits(Body *bodies, const Alignment *alignment, Binding binding)
{
    Limits limits = {.were_guessed = true};
    Counter counter;
    if (bodies->is_flat || may_be_undef(&bodies[TARGET], binding.values[TARGET]))
        return limits;
    if (read_counter(&bodies[TARGET], binding.values[TARGET], &counter)) {
        const Func *f = bodies[SOURCE].f;
        Counter original;
        bool has_original = value_op(f, binding.values[SOURCE]) == OP_PHI &&
                            read_counter(&bodies[SOURCE], binding.values[SOURCE], &original);
        limit_by_start(&bodies[TARGET], &limits, counter,
                       has_original && inst_at(f, original.next)->flags & FLAG_NSW);
        limit_by_test(bodies, alignment, &limits, counter,
                      has_original ? limit_of_latch(f, original, false) : (Limit){0});
    } else {
        limit_by_facts(bodies, &limits, binding);
    }
    return limits;
}

/* Values that memory holds */

bool held_value_is_ordered(const Body *target, HeldValue held)
{
    const Func *f = target->f;
    if (!value_is_inst(f, held.value) || is_local(f, held.value))
        return false;
    for (Value v = inst_at(f, held.value)->prev; v && value_op(f, held.value) != OP_PHI;
         v = inst_at(f, v)->prev)
        if (v == held.base)
            return true;
    return precedes_block(target, held.base, value_block(f, held.value));
}

static HeldValue held_as_by(const Body *target, Value v, Value access)
{
    const Func *f = target->f;
    HeldValue held = {v, operand(f, access, 0), 0, inst_align(f, access)};
    for (int64_t step; value_op(f, held.base) == OP_GEP && gep_constant_offset(f, held.base, &step);
         held.base = operand(f, held.base, 0))
        held.offset = (int64_t)((uint64_t)held.offset + (uint64_t)step);
    return inst_is_simple(f, access) && held_value_is_ordered(target, held) ? held : (HeldValue){0};
}

static HeldValue find_place(const Body *target, Value v, Value origin, uint32_t depth)
{
    const Func *f = target->f;
    HeldValue held =
        value_op(f, origin) == OP_LOAD ? held_as_by(target, v, origin) : (HeldValue){0};
    for (uint32_t i = 0;
         value_op(f, origin) == OP_PHI && depth && !held.value && i < operand_count(f, origin); i++)
        held = find_place(target, v, operand(f, origin, i), depth - 1);
    return held;
}

static HeldValue find_store(const Body *target, Value phi)
{
    const Func *f = target->f;
    for (uint32_t i = 0; value_op(f, phi) == OP_PHI && i < operand_count(f, phi); i++)
        EACH_USE (use, f, operand(f, phi, i)) {
            Value user = use_user(f, use);
            if (value_op(f, user) == OP_STORE && use_index(f, use) == 1 &&
                dom_dominates(target->dom, value_block(f, user),
                              block_pred(f, value_block(f, phi), i)) &&
                held_as_by(target, phi, user).value)
                return held_as_by(target, phi, user);
        }
    return (HeldValue){0};
}

HeldValue guess_held_value(const Body *target, Value v)
{
    HeldValue held = {0};
    if (!type_is_scalar(value_type(target->f, v)))
        return held;
    for (uint32_t depth = 1; depth <= MAX_DEPTH && !held.value; depth++) {
        held = find_place(target, v, v, depth);
        held = held.value || depth > 1 ? held : find_store(target, v);
    }
    return held;
}
