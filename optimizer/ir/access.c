#include "optimizer/ir/access.h"

static OperandRole role_if_simple(Op op, uint32_t index)
{
    switch (op) {
    case OP_MASKED_LOAD:
    case OP_GATHER:
    case OP_EXPAND_LOAD: return index == 0 ? ROLE_READ : ROLE_ESCAPES;
    case OP_ATOMIC_LOAD:
    case OP_LOAD: return ROLE_READ;
    case OP_ATOMICRMW:
    case OP_CMPXCHG: return index == 0 ? ROLE_ACCESSED : ROLE_ESCAPES;
    case OP_MASKED_STORE:
    case OP_SCATTER:
    case OP_COMPRESS_STORE:
    case OP_ATOMIC_STORE:
    case OP_STORE: return index == 0 ? ROLE_WRITTEN : ROLE_ESCAPES;
    case OP_MEMCPY:
    case OP_MEMMOVE: return index == 0 ? ROLE_WRITTEN : ROLE_READ;
    case OP_MEMSET: return ROLE_WRITTEN;
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return ROLE_LIFETIME;
    case OP_ASSUME_BUNDLE:
    case OP_IS_CONSTANT:
    case OP_OBJECT_SIZE:
    case OP_ICMP: return ROLE_COMPARED;
    case OP_GEP:
    case OP_BITCAST:
    case OP_PHI:
    case OP_SELECT: return ROLE_DERIVED;
    case OP_RET: return ROLE_ESCAPES;
    default: return ROLE_UNKNOWN;
    }
}

OperandRole operand_role(const Func *f, Value v, uint32_t index)
{
    return role_if_simple(value_op(f, v), index) | (inst_is_simple(f, v) ? 0 : ROLE_ESCAPES);
}
