/* Turns a recursive call whose result is returned at once into a jump back to the start.
 *
 * The result may first be combined with another value by one associative and commutative
 * operation, as in n * factorial(n - 1). Those values are then gathered in an accumulator, and
 * every return applies it. */
#include "optimizer/passes/pass.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum { MAX_TRAILING = 8 };

typedef struct TailCall {
    Value call;
    Value combine; /* the operation on its result, or NO_VALUE */
} TailCall;

typedef struct Recursion {
    Func *f;
    Alias *alias;
    Arena *arena;
    VEC(TailCall) calls;
    Op accumulation; /* OP_DELETED for none */
} Recursion;

/* The `ret` with which `b` ends, directly or through a block that only returns; else NO_VALUE. */
static Value return_after(const Func *f, Block b, Value *returned)
{
    Value last = block_terminator(f, b);
    bool jumps = value_op(f, last) == OP_JUMP;
    if (jumps)
        last = block_first_non_phi(f, block_succ(f, b, 0));
    if (value_op(f, last) != OP_RET)
        return NO_VALUE;
    *returned = operand_count(f, last) ? operand(f, last, 0) : NO_VALUE;
    if (jumps && value_op(f, *returned) == OP_PHI &&
        value_block(f, *returned) == block_succ(f, b, 0))
        *returned = operand(f, *returned, succ_edge(f, b, 0).index);
    return last;
}

static bool is_accumulation(const Func *f, Value v, Value call)
{
    Op op = value_op(f, v);
    return (op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR) &&
           value_block(f, v) == value_block(f, call) && value_has_one_use(f, v) &&
           (operand(f, v, 0) == call || operand(f, v, 1) == call);
}

/* What follows the call will run before it instead, so it must not care. */
static Value last_call(const Recursion *r, Block b)
{
    const Func *f = r->f;
    Value v = inst_at(f, block_terminator(f, b))->prev;
    for (uint32_t seen = 0; v != NO_VALUE && value_op(f, v) != OP_CALL; v = inst_at(f, v)->prev)
        if (seen++ == MAX_TRAILING || value_op(f, v) == OP_LOAD ||
            inst_at(f, v)->attrs != NO_ATTRS || !alias_can_speculate(r->alias, v))
            return NO_VALUE;
    bool recursive = v != NO_VALUE && call_callee(f, v) == f->symbol &&
                     inst_at(f, v)->aux == func_symbol(f)->type;
    return recursive ? v : NO_VALUE;
}

static void consider_block(Recursion *r, Block b)
{
    const Func *f = r->f;
    Value returned;
    Value call = return_after(f, b, &returned) != NO_VALUE ? last_call(r, b) : NO_VALUE;
    if (call == NO_VALUE || (returned != NO_VALUE && !value_has_one_use(f, call)))
        return;
    if (returned == NO_VALUE || returned == call) {
        ARENA_PUSH(r->arena, &r->calls, (TailCall){call, NO_VALUE});
    } else if (is_accumulation(f, returned, call) &&
               (r->accumulation == OP_DELETED || r->accumulation == value_op(f, returned))) {
        r->accumulation = value_op(f, returned);
        ARENA_PUSH(r->arena, &r->calls, (TailCall){call, returned});
    }
}

/* One frame will serve all the activations, and a side exit would skip the accumulator. */
static bool can_share_frame(const Func *f)
{
    const Symbol *symbol = func_symbol(f);
    if (type_info(f->module, symbol->type)->variadic || symbol_is_interposable(symbol))
        return false;
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_parameter(func_attrs(f), i)->bits & ATTR_BYVAL)
            return false;
    for (Value v = 1; v < f->insts.count; v++) {
        Op op = value_op(f, v);
        if (op == OP_ALLOCA || op == OP_GUARD || op == OP_DEOPTIMIZE ||
            (op == OP_CALL && (call_attr_bits(f, v) & ATTR_RETURNS_TWICE)))
            return false;
    }
    return true;
}

static Value add_loop_phi(Func *f, Block header, Value initial)
{
    Value phi = build_phi(f, header, value_type(f, initial));
    value_replace_uses(f, initial, phi);
    operand_set(f, phi, 0, initial);
    return phi;
}

static void jump_back(Recursion *r, TailCall tail, Block header, const Value *phis, Value gathered)
{
    Func *f = r->f;
    Builder at = builder_at_end(f, value_block(f, tail.call));
    block_remove_terminator(f, at.block);
    Value next = gathered;
    if (tail.combine != NO_VALUE) {
        Value other = operand(f, tail.combine, operand(f, tail.combine, 0) == tail.call);
        next = build_binary(&at, r->accumulation, 0, gathered, other);
    }
    build_jump(&at, header);
    uint32_t index = pred_count(f, header) - 1;
    for (uint32_t i = 0; i < f->parameter_count; i++)
        operand_set(f, phis[i], index, operand(f, tail.call, i + 1));
    if (gathered != NO_VALUE)
        operand_set(f, gathered, index, next);
    /* Any use that remains is in a block that has just become unreachable. */
    Type type = value_type(f, tail.call);
    inst_replace(f, tail.call, type != TYPE_VOID ? const_poison(f, type) : tail.call);
}

static void make_loop(Recursion *r)
{
    Func *f = r->f;
    Block header = block_split(f, block_at(f, ENTRY_BLOCK)->first);
    Builder entry = builder_at_end(f, ENTRY_BLOCK);
    build_jump(&entry, header);
    Value *phis = ARENA_ARRAY(r->arena, Value, f->parameter_count);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        phis[i] = add_loop_phi(f, header, func_arg(i));
    Value gathered = NO_VALUE;
    if (r->accumulation != OP_DELETED) {
        int64_t identity = r->accumulation == OP_MUL ? 1 : r->accumulation == OP_AND ? -1 : 0;
        gathered = add_loop_phi(f, header, const_int(f, func_result_type(f), identity));
    }
    for (uint32_t i = 0; i < r->calls.count; i++)
        jump_back(r, r->calls.items[i], header, phis, gathered);
    EACH_BLOCK (b, f) {
        Value ret = block_terminator(f, b);
        if (gathered == NO_VALUE || value_op(f, ret) != OP_RET)
            continue;
        Builder at = builder_before(f, ret);
        operand_set(f, ret, 0, build_binary(&at, r->accumulation, 0, gathered, operand(f, ret, 0)));
    }
}

bool run_tail_recursion(PassContext *context)
{
    Recursion r = {.f = context->f, .alias = pass_alias(context), .arena = context->scratch};
    EACH_BLOCK (b, r.f)
        consider_block(&r, b);
    if (!r.calls.count || !can_share_frame(r.f))
        return false;
    make_loop(&r);
    return true;
}
