/* Questions about one instruction that its operation alone does not answer. */
#ifndef ASSAY_IR_INST_H
#define ASSAY_IR_INST_H

#include "optimizer/ir/access.h"
#include "optimizer/ir/constant.h"

/* One index of a getelementptr. It adds `offset` for a struct field, and otherwise `index`
 * (sign-extended or truncated to 64 bits) times `stride`. */
typedef struct GepStep {
    uint32_t position; /* of the operand; 0 before the first step */
    Type type;         /* what the address points to after this step */
    Value index;       /* NO_VALUE for a struct field */
    uint64_t stride;
    uint64_t offset;
} GepStep;

/* for (GepStep step = {0}; gep_step(f, v, &step);) */
bool gep_step(const Func *f, Value v, GepStep *step);
/* False unless every index is a scalar constant. The sum wraps. */
bool gep_constant_offset(const Func *f, Value v, int64_t *offset);

/* Which lane of the two joined operands a shuffle puts in `lane`; -1 for poison. */
int32_t shuffle_lane(const Func *f, Value v, uint32_t lane);

/* In the entry block with a constant count: it has one place in the frame. */
bool alloca_is_static(const Func *f, Value v);
/* The size in bytes, if the count is constant and the size below MAX_TYPE_SIZE. */
bool alloca_size(const Func *f, Value v, uint64_t *size);

/* What an operation of SHAPE_QUERY says when nothing is known. */
Value query_unknown_answer(Func *f, Value v);

/* The symbol that a call names, or NO_SYMBOL. The call's type may differ from the symbol's. */
static inline SymbolId call_callee(const Func *f, Value v)
{
    const Inst *callee = inst_at(f, operand(f, v, 0));
    return callee->op == OP_SYMBOL ? callee->aux : NO_SYMBOL;
}

/* What the call site or the callee says about the function as a whole. */
AttrBits call_attr_bits(const Func *f, Value v);
uint8_t call_memory_denied(const Func *f, Value v);

Traits inst_sharpened_traits(const Func *f, Value v);

/* The operation's traits, sharpened by volatile and by attributes. */
static inline Traits inst_traits(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    bool plain = inst->op != OP_CALL && inst_is_simple(f, v) && inst->attrs == NO_ATTRS;
    return plain ? op_table[inst->op].traits : inst_sharpened_traits(f, v);
}

/* It must stay even if nothing uses its result. */
static inline bool inst_has_effects(const Func *f, Value v)
{
    return (inst_traits(f, v) & (TRAIT_WRITES | TRAIT_MAY_LEAVE | TRAIT_TERMINATES)) != 0 ||
           value_op(f, v) == OP_ASSUME || value_op(f, v) == OP_PREFETCH ||
           value_op(f, v) == OP_LANDINGPAD;
}

/* The pointer that a chain of getelementptrs starts from. Unreachable code may hold a cycle of
 * them. */
static inline Value gep_root(const Func *f, Value pointer)
{
    for (uint32_t left = f->insts.count; left && value_op(f, pointer) == OP_GEP; left--)
        pointer = operand(f, pointer, 0);
    return pointer;
}

#endif
