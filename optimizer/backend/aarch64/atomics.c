/* Atomics, with the exclusive accesses that every AArch64 processor has. A whole retry loop is one
 * machine instruction, because a spill inside it could clear the reservation for ever. */
#include "optimizer/backend/aarch64/aarch64.h"
#include "optimizer/ir/atomic.h"

enum { ACQUIRES = 1, RELEASES = 2 }; /* in a loop's `condition` */

#define COMPARE (A64_SUBTRACT | A64_SET_FLAGS | a64_d(A64_ZR))

/* The word that computes an update; 0 if there is none. */
static Encoding update_word(Update update)
{
    switch (update) {
    case UPDATE_ADD: return A64_ADD_SHIFTED;
    case UPDATE_AND: return A64_AND_SHIFTED;
    case UPDATE_OR: return A64_AND_SHIFTED | A64_OR;
    case UPDATE_XOR: return A64_AND_SHIFTED | A64_XOR;
    default: return 0;
    }
}

bool a64_update_is_supported(const Func *f, Value v)
{
    Update update = inst_atomic(f, v).update;
    return update == UPDATE_XCHG || update_word(update);
}

/* Operands: the old value's words and a status, all early; then those of `v`. */
static void select_loop(Selector *s, Value v, Atomic atomic)
{
    Type t = value_type(s->f, v);
    bool updates = value_op(s->f, v) == OP_ATOMICRMW;
    MirOperand operands[8];
    uint32_t count = 0;
    for (uint32_t i = 0; i < (t == TYPE_I128 ? 2U : 1U); i++)
        operands[count++] =
            mir_operand(ROLE_DEF_EARLY, t == TYPE_I128 ? select_part(s, v, i) : select_reg(s, v));
    if (t == TYPE_I128)
        operands[count++] = mir_operand(ROLE_DEF_EARLY, select_temp(s, VREG_INTEGER));
    for (uint32_t i = 0; i < operand_count(s->f, v); i++)
        operands[count++] = mir_use(a64_input(s, v, i));
    MirInst inst = {updates ? A64_MIR_UPDATE : A64_MIR_COMPARE_SWAP, .size = type_bytes(t),
                    .variant = updates ? update_word(atomic.update) : 0};
    inst.condition = (uint8_t)((atomic_acquires(atomic) ? ACQUIRES : 0) |
                               (atomic_releases(atomic) ? RELEASES : 0));
    select_emit(s, inst, operands, count);
}

void a64_select_atomic(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    Atomic atomic = inst_atomic(s->f, v);
    if (op == OP_FENCE) {
        if (!atomic.single_thread)
            a64_unary(s, atomic.ordering == ORDER_ACQUIRE ? A64_DMB_LOADS : A64_DMB, NO_VREG,
                      NO_VREG);
    } else if (op == OP_ATOMIC_LOAD) {
        a64_unary(s, A64_LDAR | a64_access_size(type_bytes(value_type(s->f, v))), select_reg(s, v),
                  a64_input(s, v, 0));
    } else if (op == OP_ATOMIC_STORE) {
        Encoding word = A64_STLR | a64_access_size(type_bytes(atomic_access_type(s->f, v)));
        select_emit(s, (MirInst){A64_MIR_WORD, .condition = FIELD_D | FIELD_N, .variant = word},
                    OPERANDS(mir_use(a64_input(s, v, 1)), mir_use(a64_input(s, v, 0))));
    } else {
        select_loop(s, v, atomic);
    }
}

/* Encoding */

static Encoding acquiring(const MirInst *inst)
{
    return inst->condition & ACQUIRES ? A64_ORDERED : 0;
}

static Encoding releasing(const MirInst *inst)
{
    return inst->condition & RELEASES ? A64_ORDERED : 0;
}

static void retry_unless_stored(Emitter *e, uint32_t status, uint32_t start)
{
    Encoding words = (start - e->code.count) / sizeof(Encoding) & (Encoding)low_mask(19);
    a64_put(e, A64_CBZ | A64_NONZERO | words << 5 | a64_d(status));
}

/* Only a store that succeeds shows that the pair was read at once, so a mismatch stores it back. */
static void emit_pair_swap(Emitter *e, const MirInst *inst, const MirOperand *operands)
{
    Register low = operands[0].reg, high = operands[1].reg, status = operands[2].reg;
    Encoding address = a64_n(operands[3].reg), choose = A64_CSEL | A64_WIDE | a64_if(A64_EQ);
    uint32_t start = e->code.count;
    a64_put(e, A64_LDXP | acquiring(inst) | a64_d(low) | a64_a(high) | address);
    a64_put(e, A64_ADD_SHIFTED | COMPARE | A64_WIDE | a64_n(low) | a64_m(operands[4].reg));
    a64_put(e, A64_CCMP | A64_WIDE | a64_if(A64_EQ) | a64_n(high) | a64_m(operands[5].reg));
    a64_put(e, choose | a64_d(A64_SCRATCH) | a64_n(operands[6].reg) | a64_m(low));
    a64_put(e, choose | a64_d(A64_SCRATCH2) | a64_n(operands[7].reg) | a64_m(high));
    a64_put(e, A64_STXP | releasing(inst) | a64_m(status) | a64_d(A64_SCRATCH) |
                   a64_a(A64_SCRATCH2) | address);
    retry_unless_stored(e, status, start);
}

void a64_emit_atomic(Emitter *e, const MirInst *inst)
{
    const MirOperand *operands = mir_operands(e->mir, inst);
    if (inst->size == 16) {
        emit_pair_swap(e, inst, operands);
        return;
    }
    Register old = operands[0].reg, stored = operands[inst->operand_count - 1].reg;
    Encoding access = a64_access_size(inst->size) | a64_n(operands[1].reg);
    Encoding with_old = (inst->size == 8 ? A64_WIDE : 0) | a64_n(old) | a64_m(operands[2].reg);
    uint32_t start = e->code.count;
    a64_put(e, A64_LDXR | acquiring(inst) | access | a64_d(old));
    if (inst->opcode == A64_MIR_COMPARE_SWAP) {
        a64_put(e, A64_ADD_EXTENDED | COMPARE | with_old |
                       a64_extended(A64_UXTB + floor_log2(inst->size), 0));
        a64_put_local_branch(e, A64_NE, 3);
    } else if (inst->variant) {
        stored = A64_SCRATCH;
        a64_put(e, inst->variant | with_old | a64_d(stored));
    }
    a64_put(e, A64_STXR | releasing(inst) | access | a64_m(A64_SCRATCH2) | a64_d(stored));
    retry_unless_stored(e, A64_SCRATCH2, start);
}
