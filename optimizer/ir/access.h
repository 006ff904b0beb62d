/* What an instruction does with a pointer, and with the memory behind it. */
#ifndef ASSAY_IR_ACCESS_H
#define ASSAY_IR_ACCESS_H

#include "optimizer/ir/func.h"

static inline bool inst_is_volatile(const Func *f, Value v)
{
    return inst_at(f, v)->flags & FLAG_VOLATILE;
}

/* Neither volatile nor atomic: it is no event of its own, so it may be merged, moved or removed
 * like any other. True of whatever is no access at all. */
static inline bool inst_is_simple(const Func *f, Value v)
{
    return !inst_is_volatile(f, v) && !op_is_atomic(value_op(f, v));
}

/* A memcpy, or a memmove that has `noalias` on either pointer. */
static inline bool inst_forbids_overlap(const Func *f, Value v)
{
    const AttrList *attrs = attrs_get(f->module, inst_at(f, v)->attrs);
    return value_op(f, v) == OP_MEMCPY ||
           (value_op(f, v) == OP_MEMMOVE &&
            (attrs_parameter(attrs, 0)->bits | attrs_parameter(attrs, 1)->bits) & ATTR_NOALIAS);
}

typedef uint32_t OperandRole;
enum {
    ROLE_READ = 1 << 0,    /* memory behind it is read */
    ROLE_WRITTEN = 1 << 1, /* or written */
    ROLE_LIFETIME = 1 << 2,
    ROLE_COMPARED = 1 << 3,
    ROLE_DERIVED = 1 << 4, /* the result may point into the same object */
    ROLE_ESCAPES = 1 << 5, /* somebody else may learn it */
    ROLE_ACCESSED = ROLE_READ | ROLE_WRITTEN,
    ROLE_UNKNOWN = ROLE_ACCESSED | ROLE_ESCAPES,
};

/* For an operand that holds a pointer. An access that is not simple shows its address, so that
 * escapes. A call's attributes are not consulted: its operands, like those of any operation that
 * this has not been taught, have ROLE_UNKNOWN. */
OperandRole operand_role(const Func *f, Value v, uint32_t index);

#endif
