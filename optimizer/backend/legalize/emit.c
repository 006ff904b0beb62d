/* Emits instructions for the legalizer. Splitting leaves many operations on zero words and on
 * constants, so those are folded here and no expansion has to look out for them. */
#include "optimizer/backend/legalize/lowering.h"

static bool is_number(const Func *f, Value x, int64_t value)
{
    return value_is_word_const(f, x) &&
           const_unsigned(f, x) == ((uint64_t)value & low_mask(scalar_bits(value_type(f, x))));
}

static Value fold_identity(Func *f, Op op, Value x, Value y)
{
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_XOR: return is_number(f, y, 0) ? x : NO_VALUE;
    case OP_OR: return is_number(f, y, 0) ? x : is_number(f, y, -1) ? y : NO_VALUE;
    case OP_AND: return is_number(f, y, -1) ? x : is_number(f, y, 0) ? y : NO_VALUE;
    case OP_MUL: return is_number(f, y, 1) ? x : is_number(f, y, 0) ? y : NO_VALUE;
    case OP_UMULH: return is_number(f, y, 0) ? y : is_number(f, x, 0) ? x : NO_VALUE;
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return is_number(f, y, 0) || is_number(f, x, 0) ? x : NO_VALUE;
    default: return NO_VALUE;
    }
}

static Value fold_comparison(Func *f, Predicate predicate, Value x, Value y)
{
    if (predicate == PRED_ULT && (x == y || is_number(f, y, 0)))
        return const_int(f, TYPE_I1, 0);
    return NO_VALUE;
}

static Value fold(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    if (operation.op == OP_SELECT) {
        if (operands[1] == operands[2] || is_number(f, operands[0], 1))
            return operands[1];
        return is_number(f, operands[0], 0) ? operands[2] : NO_VALUE;
    }
    if (!type_is_scalar(operation.type))
        return NO_VALUE;
    uint32_t constants = 0;
    while (constants < count && value_op(f, operands[constants]) == OP_CONST)
        constants++;
    if (constants == count && op_shape(operation.op) != SHAPE_LOWERED) {
        Value folded = fold_operation(f, operation, operands, count);
        if (folded != NO_VALUE)
            return folded;
    }
    if (count != 2)
        return NO_VALUE;
    if (operation.op == OP_ICMP)
        return fold_comparison(f, operation.predicate, operands[0], operands[1]);
    return fold_identity(f, operation.op, operands[0], operands[1]);
}

Value legal_emit_final(Legalizer *z, FoldOperation operation, const Value *operands, uint32_t count)
{
    Value v = build(&z->at, operation.op, operation.type, operands, count);
    Inst *inst = inst_at(z->f, v);
    inst->flags = operation.flags;
    inst->predicate = (uint8_t)operation.predicate;
    inst->aux = operation.aux;
    return v;
}

Value legal_offer(Legalizer *z, FoldOperation operation, const Value *operands, uint32_t count)
{
    Value v = legal_emit_final(z, operation, operands, count);
    if (legal_as_it_is(z, v))
        return v;
    inst_delete(z->f, v);
    return NO_VALUE;
}

Value legal_finish(Legalizer *z, Value v)
{
    if (z->deferring || legal_as_it_is(z, v))
        return v;
    /* What lowering emits for an instruction that stays must come ahead of it. */
    Builder outer = z->at;
    z->at.before = v;
    Value replacement = legal_lower(z, v);
    z->at = outer;
    if (replacement != v)
        inst_delete(z->f, v);
    return replacement;
}

Value legal_emit(Legalizer *z, FoldOperation operation, const Value *operands, uint32_t count)
{
    Value swapped[2];
    if (count == 2 && op_has(operation.op, TRAIT_COMMUTES) &&
        value_is_constant(z->f, operands[0])) {
        swapped[0] = operands[1];
        swapped[1] = operands[0];
        operands = swapped;
    }
    Value folded = fold(z->f, operation, operands, count);
    if (folded != NO_VALUE)
        return folded;
    return legal_finish(z, legal_emit_final(z, operation, operands, count));
}

Builder legal_entry(Legalizer *z)
{
    Value v = block_at(z->f, ENTRY_BLOCK)->first;
    while (value_op(z->f, v) == OP_PART || value_op(z->f, v) == OP_RESULT_ADDRESS)
        v = inst_at(z->f, v)->next;
    return builder_before(z->f, v);
}

Value legal_stack_slot(Legalizer *z, Type t)
{
    Builder entry = legal_entry(z);
    return build_alloca(&entry, t, type_align(z->m, t));
}

Value legal_single_bit(Legalizer *z, Type t, uint32_t bit)
{
    WideInt bits = {0};
    bits.words[bit / WORD_BITS] = UINT64_C(1) << bit % WORD_BITS;
    return const_wide(z->f, t, bits);
}

Value legal_bits_below(Legalizer *z, Type t, uint32_t bit)
{
    WideInt bits = {0};
    for (uint32_t low = 0; low < bit; low += WORD_BITS)
        bits.words[low / WORD_BITS] = low_mask(bit - low);
    return const_wide(z->f, t, bits);
}
