#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"

bool gep_step(const Func *f, Value v, GepStep *step)
{
    uint32_t position = step->position + 1;
    if (position >= operand_count(f, v))
        return false;
    const Module *m = f->module;
    Value index = operand(f, v, position);
    if (position > 1 && type_kind(m, step->type) == KIND_STRUCT) {
        const TypeInfo *record = type_info(m, step->type);
        uint64_t field = const_unsigned(f, const_splat_element(f, index));
        *step = (GepStep){position, record->members[field], NO_VALUE, 0, record->offsets[field]};
        return true;
    }
    Type element = position == 1 ? inst_at(f, v)->aux : type_info(m, step->type)->element;
    /* Lanes have no padding between them. */
    bool is_lane = position > 1 && type_is_vector(m, step->type);
    *step = (GepStep){position, element, index,
                      is_lane ? type_store_size(m, element) : type_size(m, element), 0};
    return true;
}

bool gep_constant_offset(const Func *f, Value v, int64_t *offset)
{
    uint64_t sum = 0;
    for (GepStep step = {0}; gep_step(f, v, &step);) {
        if (!value_is_word_const(f, operand(f, v, step.position)))
            return false;
        sum += step.index ? (uint64_t)const_signed(f, step.index) * step.stride : step.offset;
    }
    *offset = sign_extend(sum, pointer_layout(f->module, value_type(f, v)).index_bits);
    return true;
}

int32_t shuffle_lane(const Func *f, Value v, uint32_t lane)
{
    Value mask = operand(f, v, 2);
    if (value_op(f, mask) != OP_AGGREGATE)
        return -1;
    Value chosen = operand(f, mask, lane);
    return value_op(f, chosen) == OP_CONST ? (int32_t)const_unsigned(f, chosen) : -1;
}

bool alloca_is_static(const Func *f, Value v)
{
    uint64_t size;
    return value_block(f, v) == ENTRY_BLOCK && alloca_size(f, v, &size);
}

bool alloca_size(const Func *f, Value v, uint64_t *size)
{
    Value count = operand(f, v, 0);
    uint64_t stride = type_size(f->module, inst_at(f, v)->aux);
    return value_is_word_const(f, count) &&
           !__builtin_mul_overflow(const_unsigned(f, count), stride, size) && *size < MAX_TYPE_SIZE;
}

Value query_unknown_answer(Func *f, Value v)
{
    bool wants_most = value_op(f, v) == OP_OBJECT_SIZE && const_is_zero(f, operand(f, v, 1));
    return const_int(f, value_type(f, v), wants_most ? -1 : 0);
}

static const Attrs *site_attrs(const Func *f, Value v)
{
    return &attrs_get(f->module, inst_at(f, v)->attrs)->function;
}

/* NO_SYMBOL has no attributes, so an indirect call needs no case of its own. */
static const Attrs *callee_attrs(const Func *f, Value v)
{
    return &attrs_get(f->module, module_symbol(f->module, call_callee(f, v))->attrs)->function;
}

AttrBits call_attr_bits(const Func *f, Value v)
{
    return site_attrs(f, v)->bits | callee_attrs(f, v)->bits;
}

uint8_t call_memory_denied(const Func *f, Value v)
{
    return site_attrs(f, v)->memory_denied | callee_attrs(f, v)->memory_denied;
}

static bool has_attribute(const AttrList *list, AttrBits bits)
{
    AttrBits all = list->result.bits;
    for (uint32_t i = 0; i < list->parameter_count; i++)
        all |= list->parameters[i].bits;
    return (all & bits) != 0;
}

static Traits call_traits(const Func *f, Value v)
{
    Traits traits = op_table[OP_CALL].traits;
    const Attrs *site = site_attrs(f, v);
    const Attrs *callee = callee_attrs(f, v);
    uint8_t denied = site->memory_denied | callee->memory_denied;
    /* The copy of a byval argument is read on the caller's side. */
    if ((denied & MEMORY_READS) == MEMORY_READS &&
        !has_attribute(attrs_get(f->module, inst_at(f, v)->attrs), ATTR_BYVAL))
        traits &= ~(Traits)TRAIT_READS;
    if ((denied & MEMORY_WRITES) == MEMORY_WRITES)
        traits &= ~(Traits)TRAIT_WRITES;
    AttrBits returns = ATTR_WILLRETURN | ATTR_NOUNWIND;
    if (((site->bits | callee->bits) & (returns | ATTR_NORETURN)) == returns)
        traits &= ~(Traits)TRAIT_MAY_LEAVE;
    return traits;
}

Traits inst_sharpened_traits(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    Traits traits = inst->op == OP_CALL ? call_traits(f, v) : op_table[inst->op].traits;
    if (!inst_is_simple(f, v))
        traits |= TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED;
    if (inst->attrs != NO_ATTRS) {
        traits |= TRAIT_MAY_POISON;
        if (!(traits & TRAIT_MAY_TRAP) &&
            has_attribute(attrs_get(f->module, inst->attrs), ATTR_NOUNDEF))
            traits |= TRAIT_MAY_TRAP;
    }
    return traits;
}
