/* The last IR-to-IR step: brings addresses, allocas and switches into the few forms that select.h
 * promises and, above -O0, tunes counters, branches and returns. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum { MAX_GEP_SHIFT = 3 };

static Value word(Func *f, uint64_t bits)
{
    return const_bits(f, TYPE_I64, bits);
}

static Value build_scaled(Builder *b, Value x, uint64_t factor)
{
    if (factor == 1)
        return x;
    if (is_power_of_two(factor))
        return build_binary(b, OP_SHL, 0, x, word(b->f, floor_log2(factor)));
    return build_binary(b, OP_MUL, 0, x, word(b->f, factor));
}

/* `((x >> n) & mask) << shift` is `(x >> (n - shift)) & (mask << shift)`: a field of a word can be
 * taken out already scaled. NO_VALUE if `index` is no such field. */
static Value build_scaled_field(Builder *b, Value index, uint32_t shift)
{
    Func *f = b->f;
    Value field =
        value_op(f, index) == OP_ZEXT && value_has_one_use(f, index) ? operand(f, index, 0) : index;
    if (value_type(f, index) != TYPE_I64 || value_op(f, field) != OP_AND ||
        !value_has_one_use(f, field) || !value_is_word_const(f, operand(f, field, 1)))
        return NO_VALUE;
    Value shifted = operand(f, field, 0);
    Type t = value_type(f, field);
    if (value_op(f, shifted) != OP_LSHR || !value_is_word_const(f, operand(f, shifted, 1)) ||
        t < TYPE_I32 || const_unsigned(f, operand(f, shifted, 1)) < shift ||
        const_unsigned(f, operand(f, shifted, 1)) >= scalar_bits(t))
        return NO_VALUE;
    uint64_t count = const_unsigned(f, operand(f, shifted, 1));
    uint64_t mask =
        const_unsigned(f, operand(f, field, 1)) & low_mask(scalar_bits(t) - (uint32_t)count);
    Value scaled =
        build_binary(b, OP_LSHR, 0, operand(f, shifted, 0), const_bits(f, t, count - shift));
    scaled = build_binary(b, OP_AND, 0, scaled, const_bits(f, t, mask << shift));
    return build_resize(b, TYPE_I64, scaled, false);
}

static Value build_indexed(Builder *b, const Target *target, Value base, Value index,
                           uint64_t stride)
{
    uint32_t shift = MIN((uint32_t)__builtin_ctzll(stride), MAX_GEP_SHIFT);
    /* One shift or multiplication serves as well as two, unless the rest is one addition. */
    uint64_t rest = stride >> shift;
    if ((rest > 2 || (rest == 2 && target->adds_shifted)) &&
        !(rest > 2 && rest <= 9 && is_power_of_two(rest - 1)))
        shift = 0;
    bool is_long_shift = rest > 1 && is_power_of_two(stride) && !target->adds_shifted;
    Value field = is_long_shift ? build_scaled_field(b, index, floor_log2(stride)) : NO_VALUE;
    if (field)
        return build_gep(b, 0, TYPE_I8, base, field);
    index = build_scaled(b, build_resize(b, TYPE_I64, index, true), stride >> shift);
    return build_gep(b, 0, type_int(8U << shift), base, index);
}

/* Most have one index and a small stride already, and change in place. */
static bool simplify_gep_in_place(Func *f, Value v)
{
    Value index = NO_VALUE;
    uint64_t offset = 0, stride = 1;
    for (GepStep step = {0}; gep_step(f, v, &step);) {
        if (!step.index) {
            offset += step.offset;
        } else if (value_op(f, step.index) == OP_CONST) {
            offset += (uint64_t)const_signed(f, step.index) * step.stride;
        } else if (index) {
            return false;
        } else {
            index = step.index;
            stride = step.stride;
        }
    }
    if (operand_count(f, v) < 2 ||
        (index && (offset || value_type(f, index) != TYPE_I64 || !is_power_of_two(stride) ||
                   stride > 1 << MAX_GEP_SHIFT)))
        return false;
    while (operand_count(f, v) > 2)
        operand_remove(f, v, operand_count(f, v) - 1);
    operand_set(f, v, 1, index ? index : word(f, offset));
    inst_at(f, v)->aux = type_int(8 * (uint32_t)stride);
    return true;
}

static void simplify_gep(Func *f, const Target *target, Value v)
{
    if (simplify_gep_in_place(f, v))
        return;
    Builder b = builder_before(f, v);
    Value address = operand(f, v, 0);
    uint64_t offset = 0;
    for (GepStep step = {0}; gep_step(f, v, &step);) {
        if (!step.index)
            offset += step.offset;
        else if (value_op(f, step.index) == OP_CONST)
            offset += (uint64_t)const_signed(f, step.index) * step.stride;
        else if (step.stride)
            address = build_indexed(&b, target, address, step.index, step.stride);
    }
    inst_replace(f, v, offset ? build_gep(&b, 0, TYPE_I8, address, word(f, offset)) : address);
}

static Value build_rounded_up(Builder *b, Value x, uint64_t align)
{
    Value sum = build_binary(b, OP_ADD, 0, x, word(b->f, align - 1));
    return build_binary(b, OP_AND, 0, sum, word(b->f, ~(align - 1)));
}

/* An over-aligned object is found inside a larger one. */
static void simplify_alloca(Func *f, Value v)
{
    uint64_t align = inst_align(f, v), slack = align > STACK_ALIGN ? align - STACK_ALIGN : 0, size;
    bool is_static = alloca_is_static(f, v) && alloca_size(f, v, &size);
    if (is_static && !slack)
        return;
    Builder b = builder_before(f, v);
    Value bytes;
    if (is_static) {
        bytes = word(f, size + slack);
    } else {
        Value count = build_resize(&b, TYPE_I64, operand(f, v, 0), false);
        bytes = build_scaled(&b, count, type_size(f->module, inst_at(f, v)->aux));
        bytes =
            build_rounded_up(&b, build_binary(&b, OP_ADD, 0, bytes, word(f, slack)), STACK_ALIGN);
    }
    Value space = build_alloca(&b, TYPE_I8, STACK_ALIGN);
    operand_set(f, space, 0, bytes);
    if (slack) {
        Value address = build_rounded_up(&b, build_cast(&b, OP_PTRTOINT, TYPE_I64, space), align);
        space = build_cast(&b, OP_INTTOPTR, TYPE_PTR, address);
    }
    inst_replace(f, v, space);
}

/* Backward, so that a block which has just been given a return can pass it on. */
static void tune_blocks(Func *f, const Target *target)
{
    for (Block b = f->blocks.count; b-- > ENTRY_BLOCK;) {
        if (block_at(f, b)->deleted)
            continue;
        EACH_PHI (phi, f, b)
            tune_counter(f, phi);
        Op op = value_op(f, block_terminator(f, b));
        if (op == OP_RET)
            copy_return(f, b);
        else if (op == OP_BRANCH && target->splits_conditions)
            split_conditions(f, b);
    }
}

void prepare_function(Func *f, const Target *target, const BackendOptions *options,
                      const Requests *requests)
{
    Arena arena = {0};
    bool had_switch = false;
    for (Value v = 1, limit = f->insts.count; v < limit; v++) {
        if (!value_block(f, v))
            continue;
        switch (value_op(f, v)) {
        case OP_GEP: simplify_gep(f, target, v); break;
        case OP_ALLOCA: simplify_alloca(f, v); break;
        case OP_SWITCH:
            lower_switch(f, v, !requests->no_jump_tables, &arena);
            had_switch = true;
            break;
        case OP_BRANCH: simplify_branch(f, v); break;
        default: break;
        }
    }
    arena_free(&arena);
    if (had_switch)
        cfg_remove_unreachable(f);
    if (options->level)
        tune_blocks(f, target);
}
