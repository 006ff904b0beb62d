/* How long and how deep a correct translation of a run can possibly be. Past these bounds, a
 * target of our own compiler that is still running is wrong, and not merely slow. */
#ifndef ASSAY_ORACLE_LIMITS_H
#define ASSAY_ORACLE_LIMITS_H

#include "optimizer/ir/func.h"

typedef struct RunLimits {
    uint64_t blocks_per_step; /* of machine code, for one instruction of the source */
    uint64_t stack_per_step;  /* bytes */
} RunLimits;

RunLimits limits_of(const Module *m);

/* Each takes the number of instructions that the source ran. */
uint64_t limits_interp_fuel(uint64_t steps);
uint64_t limits_machine_fuel(RunLimits limits, uint64_t steps);
bool limits_stack_must_suffice(RunLimits limits, uint64_t steps);

#endif
