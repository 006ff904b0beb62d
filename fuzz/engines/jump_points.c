#include "fuzz/engines/jump_points.h"

static uint64_t stack_pointer(const HostCall *call, const Registers *registers)
{
    return registers->integers[machine_abi(call->machine)->stack_pointer];
}

void jump_points_save(MachineJumpPoints *points, const HostCall *call, JumpBuffer buffer)
{
    MachineJumpPoint point = {buffer, *call->returned};
    uint64_t sp = stack_pointer(call, call->returned);
    while (points->count && stack_pointer(call, &VEC_LAST(points).registers) < sp)
        points->count--;
    /* A loop that calls setjmp replaces its earlier point. */
    for (uint32_t i = points->count;
         i-- && stack_pointer(call, &points->items[i].registers) == sp;) {
        MachineJumpPoint *old = &points->items[i];
        if (old->buffer.address == buffer.address && old->registers.pc == point.registers.pc) {
            *old = point;
            return;
        }
    }
    VEC_PUSH(points, point);
}

bool jump_points_resume(const MachineJumpPoints *points, HostCall *call, uint64_t number,
                        uint32_t value)
{
    for (uint32_t i = points->count; i--;) {
        const MachineJumpPoint *point = &points->items[i];
        if (point->buffer.number != number)
            continue;
        if (stack_pointer(call, &point->registers) < stack_pointer(call, call->returned))
            return false;
        *call->returned = point->registers;
        uint64_t *result =
            &call->returned->integers[machine_abi(call->machine)->integer_results[0]];
        *result = *result >> 32 << 32 | value;
        call->wrote_registers = true;
        return true;
    }
    return false;
}
