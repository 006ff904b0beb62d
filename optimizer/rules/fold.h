/* The constant folder: one operation on constants gives a constant. It shares no arithmetic with
 * the reference interpreter, or one mistake would hide on both sides. */
#ifndef ASSAY_RULES_FOLD_H
#define ASSAY_RULES_FOLD_H

#include "optimizer/ir/constant.h"

/* What an instruction does, apart from its operands. */
typedef struct FoldOperation {
    Op op;
    Type type; /* of the result */
    Flags flags;
    Predicate predicate;
    uint32_t aux;
} FoldOperation;

static inline FoldOperation inst_operation(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    return (FoldOperation){(Op)inst->op, inst->type, inst->flags, (Predicate)inst->predicate,
                           inst->aux};
}

/* A constant of `f` that refines the operation on `operands`, which are all constants of `f` in
 * any form (vectors, undef, poison and symbols too). NO_VALUE if there is none: the operation
 * touches memory, is undefined behaviour, gives an address, or is the C library's to decide. */
Value fold_operation(Func *f, FoldOperation operation, const Value *operands, uint32_t count);

/* The operation of `v` on other operands, or on its own for NULL. NO_VALUE too if any of them is
 * not a constant. */
Value fold_inst(Func *f, Value v, const Value *operands);

/* A constant global whose initializer is what it holds at run time. */
bool symbol_has_fixed_data(const Symbol *symbol);
/* What a load of `type` reads `offset` bytes into a constant global, or NO_VALUE. */
Value fold_load(Func *f, Type type, SymbolId symbol, int64_t offset);

/* Its address differs from that of every other symbol of which this is true. */
bool symbol_has_own_address(const Module *m, SymbolId id);
/* The plain 8-byte address that a constant global holds at `offset`, or NULL. */
const DataRelocation *fold_relocation(const Module *m, SymbolId symbol, int64_t offset);

#endif
