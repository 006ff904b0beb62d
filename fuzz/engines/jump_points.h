/* setjmp and longjmp for code on a machine. */
#ifndef ASSAY_ENGINES_JUMP_POINTS_H
#define ASSAY_ENGINES_JUMP_POINTS_H

#include "fuzz/engines/machine.h"
#include "reference-interp/library/library.h"

typedef struct MachineJumpPoint {
    JumpBuffer buffer;
    Registers registers; /* as setjmp returns */
} MachineJumpPoint;

/* Outermost first. */
typedef VEC(MachineJumpPoint) MachineJumpPoints;

void jump_points_save(MachineJumpPoints *points, const HostCall *call, JumpBuffer buffer);
/* Makes `call` return from that setjmp. False if it is unknown, or lies below the stack pointer. */
bool jump_points_resume(const MachineJumpPoints *points, HostCall *call, uint64_t number,
                        uint32_t value);

#endif
