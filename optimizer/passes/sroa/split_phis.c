/* Calling conventions pack a small struct into an i64, a short vector or a pair, and after inlining
 * the packed form is what a loop carries. A phi is split if something packs one of its inputs and
 * nothing computes with it whole. It is then packed again itself, so the phis after it follow. */
#include "optimizer/passes/sroa/split_phis.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/constant.h"
#include "optimizer/passes/bytes.h"

enum { MAX_PARTS = 4, MAX_INPUTS = 16, HALF_BITS = 32 };

static uint64_t part_count(const Module *m, Type t)
{
    return t == TYPE_I64 ? 2 : type_is_derived(t) ? type_info(m, t)->count : 0;
}

static bool shifts_by_half(const Func *f, Value v, Op op)
{
    return value_op(f, v) == op && value_is_word_const(f, operand(f, v, 1)) &&
           const_unsigned(f, operand(f, v, 1)) == HALF_BITS;
}

static bool is_packing(const Func *f, Value v)
{
    if (value_op(f, v) != OP_OR)
        return value_op(f, v) == OP_INSERTELEMENT || value_op(f, v) == OP_INSERTVALUE;
    return shifts_by_half(f, operand(f, v, 0), OP_SHL) ||
           shifts_by_half(f, operand(f, v, 1), OP_SHL);
}

static bool needs_no_whole(const Func *f, Value user)
{
    Op op = value_op(f, user);
    return op == OP_PHI || op == OP_STORE || op == OP_RET || op == OP_CALL || op == OP_TRUNC ||
           op == OP_EXTRACTELEMENT || op == OP_EXTRACTVALUE || shifts_by_half(f, user, OP_LSHR) ||
           shifts_by_half(f, user, OP_ASHR);
}

static bool should_split(const Func *f, Value phi)
{
    uint64_t parts = part_count(f->module, value_type(f, phi));
    if (parts < 2 || parts > MAX_PARTS || operand_count(f, phi) > MAX_INPUTS)
        return false;
    bool packed = false;
    for (uint32_t i = 0; i < operand_count(f, phi); i++)
        packed |= is_packing(f, operand(f, phi, i));
    if (!packed)
        return false;
    EACH_USE (use, f, phi)
        if (!needs_no_whole(f, use_user(f, use)))
            return false;
    return true;
}

static Value build_part(Builder *at, Value whole, uint32_t index)
{
    Type t = value_type(at->f, whole);
    if (t == TYPE_I64)
        return build_bytes_of(at, TYPE_I32, whole, index * HALF_BITS / 8);
    return type_is_vector(at->f->module, t) ? build_extract_lane(at, whole, index)
                                            : build_extract_field(at, whole, index);
}

static Value build_whole(Builder *at, Type t, const Value *parts)
{
    Func *f = at->f;
    if (t == TYPE_I64) {
        Value high = build_cast(at, OP_ZEXT, t, parts[1]);
        high = build_binary(at, OP_SHL, 0, high, const_bits(f, t, HALF_BITS));
        return build_binary(at, OP_OR, 0, high, build_cast(at, OP_ZEXT, t, parts[0]));
    }
    Value whole = const_poison(f, t);
    for (uint32_t i = 0; i < part_count(f->module, t); i++)
        whole = type_is_vector(f->module, t) ? build_insert_lane(at, whole, parts[i], i)
                                             : build_insert_field(at, whole, parts[i], i);
    return whole;
}

/* Two edges from one block must bring the very same value. */
static Value part_on_edge(Func *f, Value phi, Value part_phi, uint32_t index, uint32_t pred)
{
    Block from = block_pred(f, value_block(f, phi), pred);
    for (uint32_t twin = 0; twin < pred; twin++)
        if (block_pred(f, value_block(f, phi), twin) == from)
            return operand(f, part_phi, twin);
    Builder at = builder_before(f, block_terminator(f, from));
    return build_part(&at, operand(f, phi, pred), index);
}

/* Returns the packed value that takes its place. `after` is past the block's phis. */
static Value split(Func *f, Value phi, Value after)
{
    Type t = value_type(f, phi);
    Value parts[MAX_PARTS] = {0};
    for (uint32_t i = 0; i < part_count(f->module, t); i++) {
        Type part = t == TYPE_I64 ? TYPE_I32 : type_member(f->module, t, i);
        parts[i] = build_phi(f, value_block(f, phi), part);
        for (uint32_t pred = 0; pred < operand_count(f, phi); pred++)
            operand_set(f, parts[i], pred, part_on_edge(f, phi, parts[i], i, pred));
    }
    Builder at = builder_before(f, after);
    return build_whole(&at, t, parts);
}

/* Each block's first instruction that is no phi, found once. Packing goes in front of it. */
static Value top_of(const Func *f, Value *tops, Block b)
{
    if (tops[b] == NO_VALUE)
        tops[b] = block_first_non_phi(f, b);
    while (inst_at(f, tops[b])->prev && value_op(f, inst_at(f, tops[b])->prev) != OP_PHI)
        tops[b] = inst_at(f, tops[b])->prev;
    return tops[b];
}

bool split_packed_phis(Func *f, Arena *arena)
{
    IdList pending = {0};
    EACH_BLOCK (b, f)
        EACH_PHI (phi, f, b)
            if (should_split(f, phi))
                ARENA_PUSH(arena, &pending, phi);
    if (!pending.count)
        return false;
    Value *tops = ARENA_ARRAY(arena, Value, f->blocks.count);
    while (pending.count) {
        Value phi = VEC_POP(&pending);
        if (value_op(f, phi) != OP_PHI || !should_split(f, phi))
            continue;
        Value whole = split(f, phi, top_of(f, tops, value_block(f, phi)));
        inst_replace(f, phi, whole);
        EACH_USE (use, f, whole)
            ARENA_PUSH(arena, &pending, use_user(f, use));
    }
    return true;
}
