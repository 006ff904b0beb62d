/* Builds machine functions by hand, for the tests of the allocator and its checker. */
#ifndef ASSAY_TESTS_UNIT_BACKEND_MACHINE_H
#define ASSAY_TESTS_UNIT_BACKEND_MACHINE_H

#include "optimizer/backend/allocate/allocation.h"
#include "optimizer/backend/select.h"
#include "tests/unit/test.h"

/* Any instruction of a target's own; as a block's last, a branch. */
enum { OPAQUE = MIR_FIRST_TARGET_OPCODE };

static inline MirFunc new_machine_function(Arena *arena)
{
    MirFunc mir = {.arena = arena, .name = "f"};
    ARENA_PUSH(arena, &mir.vregs, (VregInfo){0});
    ARENA_PUSH(arena, &mir.constants, (MirConstant){0});
    ARENA_RESERVE(arena, &mir.phi_arguments, 1);
    ARENA_RESERVE(arena, &mir.operands, 1);
    return mir;
}

static inline Vreg new_vreg(MirFunc *mir, VregKind kind)
{
    ARENA_PUSH(mir->arena, &mir->vregs, (VregInfo){.kind = kind & 3});
    return mir->vregs.count - 1;
}

static inline Vreg new_constant(MirFunc *mir, VregKind kind)
{
    Vreg v = new_vreg(mir, kind);
    mir->vregs.items[v].constant = mir->constants.count & UINT16_MAX;
    ARENA_PUSH(mir->arena, &mir->constants, (MirConstant){CONSTANT_BITS, 8, .bits = {v}});
    return v;
}

/* Phis, instructions and edges go to the latest block. */
static inline void start_block(MirFunc *mir)
{
    ARENA_PUSH(mir->arena, &mir->blocks,
               (MirBlock){.insts = {mir->insts.count, mir->insts.count},
                          .phis = {mir->phis.count, mir->phis.count},
                          .succs = {mir->edges.count, mir->edges.count}});
}

static inline void add_phi(MirFunc *mir, Vreg v)
{
    ARENA_PUSH(mir->arena, &mir->phis, v);
    VEC_LAST(&mir->blocks).phis.end++;
}

static inline void add_inst(MirFunc *mir, uint16_t opcode, const MirOperand *operands,
                            uint32_t count)
{
    ARENA_PUSH(mir->arena, &mir->insts,
               (MirInst){opcode, .operand_count = (uint8_t)count, .operands = mir->operands.count});
    for (uint32_t k = 0; k < count; k++)
        ARENA_PUSH(mir->arena, &mir->operands, operands[k]);
    VEC_LAST(&mir->blocks).insts.end++;
    mir->has_calls |= opcode == MIR_CALL;
}

static inline void add_edge(MirFunc *mir, uint32_t to, float probability)
{
    ARENA_PUSH(mir->arena, &mir->edges,
               (MirEdge){mir->blocks.count - 1, to, mir->phi_arguments.count, probability});
    VEC_LAST(&mir->blocks).succs.end++;
}

/* To the latest edge. */
static inline void add_argument(MirFunc *mir, Vreg v)
{
    ARENA_PUSH(mir->arena, &mir->phi_arguments, v);
}

#endif
