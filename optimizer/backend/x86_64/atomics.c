/* Atomics. Every load acquires and every store releases, and a locked instruction is a full fence,
 * so only sequentially consistent stores and fences cost anything. */
#include "optimizer/backend/x86_64/patterns.h"
#include "optimizer/ir/atomic.h"

enum {
    CMPXCHG = ANY_SIZE | MAP_0F | 0xb1,
    CMPXCHG16B = SIZED | MAP_0F | DIGIT(1) | 0xc7,
    XADD = ANY_SIZE | MAP_0F | 0xc1,
    XCHG = ANY_SIZE | 0x87,
    MFENCE = 0xf0ae0f,
};

bool x86_update_is_supported(const Func *f, Value v)
{
    switch (inst_atomic(f, v).update) {
    case UPDATE_XCHG:
    case UPDATE_ADD: return true;
    case UPDATE_AND:
    case UPDATE_OR:
    case UPDATE_XOR: return !value_is_used(f, v);
    default: return false;
    }
}

static Vreg input(Selector *s, Value v, uint32_t index)
{
    return select_reg(s, operand(s->f, v, index));
}

/* A store counts as an exchange. */
static void select_update(Selector *s, Value v, Address address, uint32_t size)
{
    Update update = inst_atomic(s->f, v).update;
    MirOperand x = mir_use(input(s, v, 1));
    Alu alu;
    if (!select_is_needed(s, v) && x86_alu_for(update_table[update].op, &alu)) {
        select_emit_at(s, x86_inst(X86_LOCKED, ALU_TO_RM(alu), size), address, &x, 1);
        return;
    }
    Vreg old = select_is_needed(s, v) ? select_reg(s, v) : select_temp(s, VREG_INTEGER);
    MirInst inst =
        update == UPDATE_XCHG ? x86_inst(X86_REG_RM, XCHG, size) : x86_inst(X86_LOCKED, XADD, size);
    select_emit_at(s, inst, address, OPERANDS(x86_tied(old), x));
}

static void select_compare_swap(Selector *s, Value v)
{
    Address address = select_address(s, operand(s->f, v, 0), false);
    Type t = value_type(s->f, v);
    if (t != TYPE_I128) {
        select_emit_at(s, x86_inst(X86_LOCKED, CMPXCHG, type_bytes(t)), address,
                       OPERANDS(mir_use(input(s, v, 2)), mir_fixed(ROLE_DEF, select_reg(s, v), RAX),
                                mir_fixed(ROLE_USE, input(s, v, 1), RAX)));
        return;
    }
    select_emit_at(s, x86_inst(X86_LOCKED, CMPXCHG16B, 8), address,
                   OPERANDS(mir_fixed(ROLE_DEF, select_part(s, v, 0), RAX),
                            mir_fixed(ROLE_DEF, select_part(s, v, 1), RDX),
                            mir_fixed(ROLE_USE, input(s, v, 1), RAX),
                            mir_fixed(ROLE_USE, input(s, v, 2), RDX),
                            mir_fixed(ROLE_USE, input(s, v, 3), RBX),
                            mir_fixed(ROLE_USE, input(s, v, 4), RCX)));
}

void x86_select_atomic(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Atomic atomic = inst_atomic(s->f, v);
    bool fences = atomic.ordering == ORDER_SEQ_CST && !atomic.single_thread;
    if (op == OP_COMPARE_SWAP) {
        select_compare_swap(s, v);
        return;
    }
    if (op == OP_FENCE) {
        if (fences)
            select_emit(s, x86_inst_with(MIR_BYTES, 0, 3, MFENCE), NULL, 0);
        return;
    }
    Address address = x86_address(s, operand(s->f, v, 0));
    uint8_t size = type_bytes(atomic_access_type(s->f, v));
    if (op == OP_ATOMIC_LOAD)
        select_emit_at(s, (MirInst){MIR_LOAD, .size = size}, address,
                       OPERANDS(mir_def(select_reg(s, v))));
    else if (op == OP_ATOMIC_STORE && !fences)
        select_emit_at(s, (MirInst){MIR_STORE, .size = size}, address,
                       OPERANDS(mir_use(input(s, v, 1))));
    else
        select_update(s, v, address, size);
}
