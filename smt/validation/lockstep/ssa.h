/* Builds SSA form for one variable at a time. The optimizer has its own, which this is to check. */
#ifndef ASSAY_SMT_VALIDATION_LOCKSTEP_SSA_H
#define ASSAY_SMT_VALIDATION_LOCKSTEP_SSA_H

#include "optimizer/ir/func.h"

typedef struct PromotedVariable {
    Func *f; /* whose edges are all there, and whose blocks are all reachable */
    Type type;
    Value initial;
    IdMap assigned; /* by Block: the last value that it is given there. Fill it before reading. */
    IdMap at_start;
    IdList unfilled; /* phis */
} PromotedVariable;

PromotedVariable *variable_new(Func *f, Value initial, Arena *arena);
/* These add a phi wherever paths meet, needed or not. */
Value variable_at_start(PromotedVariable *variable, Block b);
Value variable_at_end(PromotedVariable *variable, Block b);

/* Those that merge only one value, also around cycles. */
void remove_trivial_phis(Func *f);
/* Gives each lane a phi of its own. */
void split_vector_phis(Func *f);

#endif
