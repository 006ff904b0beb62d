/* What the files of the shared selector call in one another. */
#ifndef ASSAY_BACKEND_SELECT_INTERNAL_H
#define ASSAY_BACKEND_SELECT_INTERNAL_H

#include "optimizer/backend/select.h"

/* switches.c: leaves only switches whose i64 selector indexes a table. Their cases ascend from 0;
 * the default serves the gaps, and no value lies past the last case. */
void lower_switch(Func *f, Value v, bool with_tables, Arena *arena);

/* branches.c */
/* Leaves a branch two different successors, and no negation in its condition. */
void simplify_branch(Func *f, Value v);
/* Turns a branch on `x && y` or `x || y` into a branch on each. */
void split_conditions(Func *f, Block b);
/* If `b` only returns, its predecessors return instead. Then a call can be a tail call, and a path
 * that needs no frame does not join one that has it. */
void copy_return(Func *f, Block b);

/* counters.c */
void tune_counter(Func *f, Value phi);

/* facts.c: fills in every ValueState but for `vreg`. */
void find_value_facts(Selector *s);

/* calls.c */
void select_parameters(Selector *s);
void select_call(Selector *s, Value v);
/* The call or intrinsic `v` has it, or its callee does. */
bool call_has_attribute(const Func *f, Value v, AttrKind kind);
/* For OP_THREAD_LOCAL. False if it needs no call. */
bool select_dynamic_thread_local(Selector *s, Value v);
void select_return(Selector *s, Value v);
/* Places the parameters without emitting anything, to fill in Selector.parameters. */
void measure_parameters(Selector *s);

/* likelihood.c */
/* The probability that the branch that ends `b` goes to successor 0. `cold` is from
 * find_doomed_blocks. */
float branch_probability(const Selector *s, const bool *cold, Block b);

static inline Address area_address(AddressBase base, uint64_t offset)
{
    return (Address){.base = base, .offset = (int32_t)offset};
}

#endif
