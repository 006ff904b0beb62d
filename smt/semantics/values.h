/* Symbolic execution of one instruction, and the values that it works on. */
#ifndef ASSAY_SMT_SEMANTICS_VALUES_H
#define ASSAY_SMT_SEMANTICS_VALUES_H

#include "smt/semantics/simulation.h"

Lanes run_constant(SymbolicRun *run, const Func *f, Value v);
Lanes run_value(SymbolicRun *run, Frame *frame, Value v);
/* Computes an instruction that is neither a phi nor a terminator. */
Lanes run_instruction(SymbolicRun *run, Frame *frame, Value v);
/* The operation that a vector reduction repeats. */
Op reduced_op(Op op);
/* Behaviour is undefined here if `condition` holds. */
void run_undefined_if(SymbolicRun *run, Term condition, const char *failure);
/* So it is if `when` holds and the lane is poison or undef. */
void run_require_defined(SymbolicRun *run, Lane lane, Term when, const char *failure);
/* It would have been undefined on the way here. */
bool run_has_avoided(const SymbolicRun *run, Term condition);
/* The lane's bits, with a new choice for those that are undef. */
Term run_resolve(SymbolicRun *run, Lane lane);
Lane run_operation(SymbolicRun *run, Operation operation, const Lane *given, uint32_t count,
                   Lane *second);
/* Lanes of `type` whose every part is an unknown function, called `name`, of `inputs`. */
Lanes run_unknown(SymbolicRun *run, const Module *m, Type type, uint64_t name, const Term *inputs,
                  uint32_t input_count, uint32_t object_bits);

#endif
