#include "optimizer/ir/atomic.h"

#include "optimizer/support/bits.h"

const UpdateInfo update_table[UPDATE_COUNT] = {
#define UPDATE(name, text, op) {text, OP_##op},
#include "optimizer/ir/atomic_updates.def"
#undef UPDATE
};

const char *const ordering_texts[ORDER_COUNT] = {
    "", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst",
};

static bool suits_load(Ordering ordering)
{
    return ordering != ORDER_NONE && ordering != ORDER_RELEASE && ordering != ORDER_ACQ_REL;
}

static bool suits_update(Ordering ordering)
{
    return ordering != ORDER_NONE && ordering != ORDER_UNORDERED;
}

static bool update_suits(const Module *m, Update update, Type t)
{
    if (update == UPDATE_XCHG)
        return type_is_scalar(t);
    return op_shape(update_table[update].op) == SHAPE_FLOAT_BINARY
               ? type_is_float(type_scalar(m, t))
               : type_is_int(t);
}

static bool is_exchange_result(const Module *m, Type result, Type t)
{
    if (type_kind(m, result) != KIND_STRUCT)
        return false;
    const TypeInfo *pair = type_info(m, result);
    return pair->count == 2 && pair->members[0] == t && pair->members[1] == TYPE_I1;
}

static bool is_valid_access(const Func *f, Value v, uint32_t count)
{
    Type t = atomic_access_type(f, v);
    if (operand_count(f, v) != count || !type_is_pointer(value_type(f, operand(f, v, 0))) ||
        !type_is_scalar(type_scalar(f->module, t)))
        return false;
    return type_bits(f->module, t) >= 8 && is_power_of_two(type_bits(f->module, t));
}

bool atomic_is_valid(const Func *f, Value v)
{
    Atomic atomic = inst_atomic(f, v);
    Type result = value_type(f, v), t = atomic_access_type(f, v);
    switch (value_op(f, v)) {
    case OP_ATOMIC_LOAD: return is_valid_access(f, v, 1) && suits_load(atomic.ordering);
    case OP_ATOMIC_STORE:
        return is_valid_access(f, v, 2) && result == TYPE_VOID && atomic.ordering != ORDER_NONE &&
               atomic.ordering != ORDER_ACQUIRE && atomic.ordering != ORDER_ACQ_REL;
    case OP_ATOMICRMW:
        return is_valid_access(f, v, 2) && result == t && suits_update(atomic.ordering) &&
               update_suits(f->module, atomic.update, t);
    case OP_CMPXCHG:
        return is_valid_access(f, v, 3) && (type_is_int(t) || type_is_pointer(t)) &&
               value_type(f, operand(f, v, 2)) == t && is_exchange_result(f->module, result, t) &&
               suits_update(atomic.ordering) && suits_update(atomic.failure) &&
               suits_load(atomic.failure);
    case OP_FENCE:
        return !operand_count(f, v) && result == TYPE_VOID && atomic_synchronizes(atomic);
    default: return false;
    }
}
