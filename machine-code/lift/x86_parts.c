/* x86-64: the operands of SSE and AVX, 128 bits at a time. */
#include "machine-code/lift/x86.h"

enum { MAX_OPERANDS = 4 };

/* The upper parts are kept in the numbers that the target has no registers for. */
VectorValue *x86_register_part(Lifter *l, uint32_t number, uint32_t part)
{
    return lift_vector(l, number + part * X86_REGISTER_COUNT);
}

static bool is_among(const cs_x86_op *operand, x86_reg first)
{
    return operand->type == X86_OP_REG && operand->reg >= first &&
           operand->reg < first + X86_REGISTER_COUNT;
}

VectorValue *x86_operand_part(X86Instruction *x, const cs_x86_op *operand, uint32_t part)
{
    x86_reg first = is_among(operand, X86_REG_YMM0) ? X86_REG_YMM0 : X86_REG_XMM0;
    bool exists = is_among(operand, first) && (!part || first == X86_REG_YMM0);
    x->is_refused |= !exists;
    return x86_register_part(x->l, exists ? operand->reg - first : 0, part);
}

Value x86_address_plus(X86Instruction *x, uint32_t index, uint32_t bytes)
{
    Value start = x86_effective_address(x, index);
    return bytes ? lift_binary(x->l, OP_ADD, start, lift_constant(x->l, TYPE_I64, bytes)) : start;
}

VectorValue x86_read_part(X86Instruction *x, uint32_t index, uint32_t part)
{
    if (!x86_is_memory(x, index))
        return *x86_operand_part(x, index ? &x->operands[index] : x->source, part);
    if (!x->is_avx)
        lift_require_aligned(x->l, x86_effective_address(x, index), X86_PART_BYTES);
    return lift_load_vector(x->l, x86_address_plus(x, index, part * X86_PART_BYTES));
}

/* Leaves the operands that SSE would have. */
static void set_source_apart(X86Instruction *x, cs_x86_op rest[MAX_OPERANDS])
{
    x->source = x->operands;
    if (!x->is_avx || x->operand_count < 3 || x->operands[2].type == X86_OP_IMM)
        return;
    x->source = &x->operands[1];
    x->operand_count = MIN(x->operand_count - 1, MAX_OPERANDS);
    for (uint32_t i = 0; i < x->operand_count; i++)
        rest[i] = x->operands[i ? i + 1 : 0];
    x->operands = rest;
}

/* SSE keeps the upper part, and AVX clears it if it has nothing to put there. */
static void write_results(X86Instruction *x)
{
    VectorValue *results = x->results, zero = lift_from_lanes(x->l, NULL, 0);
    bool has_upper = results[1].halves[0] != NO_VALUE;
    bool is_long = is_among(x->operands, X86_REG_YMM0);
    x->is_refused |= is_long && !has_upper;
    /* A narrowing conversion has filled the low half of each part. */
    if (has_upper && !is_long)
        results[0].halves[1] = results[1].halves[0];
    *x86_operand_part(x, x->operands, 0) = results[0];
    if (x->is_avx && !x->is_refused)
        *x86_register_part(x->l, x->operands->reg - (is_long ? X86_REG_YMM0 : X86_REG_XMM0), 1) =
            is_long ? results[1] : zero;
}

void x86_lift_parts(X86Instruction *given)
{
    X86Instruction x = *given;
    cs_x86_op rest[MAX_OPERANDS];
    set_source_apart(&x, rest);
    x.part_count = x86_vex(x.decoded).is_long ? X86_MAX_PARTS : 1;
    for (; x.part < (x.form->crosses_parts ? 1 : x.part_count); x.part++)
        x.form->lift(&x);
    if (x.results[0].halves[0])
        write_results(&x);
    given->is_refused = x.is_refused;
}
