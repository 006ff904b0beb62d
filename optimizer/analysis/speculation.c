/* Decides what may run where it did not before. The operands may then be anything, poison
 * included, so only constants and the sizes of objects can be relied on. */
#include "optimizer/analysis/address.h"

enum { MAX_STEPS = 8 };

typedef struct Extent {
    uint64_t size;
    uint64_t align;
    bool writable;
} Extent;

static bool is_marker(const Func *f, Value v)
{
    return value_op(f, v) == OP_LIFETIME_START || value_op(f, v) == OP_LIFETIME_END;
}

bool alloca_has_lifetime(const Func *f, Value alloca)
{
    EACH_USE (use, f, alloca) {
        Value user = use_user(f, use);
        if (is_marker(f, user))
            return true;
        /* With typed pointers a marker is given a cast of the alloca. */
        if (is_pointer_step(f, user))
            EACH_USE (inner, f, user)
                if (is_marker(f, use_user(f, inner)))
                    return true;
    }
    return false;
}

static Extent global_extent(const Module *m, const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_VARIABLE || symbol->linkage == LINKAGE_EXTERN_WEAK ||
        symbol->unsupported || !type_is_sized(m, symbol->type))
        return (Extent){0};
    bool writable = symbol->data && !(symbol->flags & SYMBOL_CONSTANT);
    return (Extent){type_size(m, symbol->type), symbol_align(m, symbol), writable};
}

static Extent argument_extent(const Func *f, uint32_t index)
{
    const Attrs *attrs = attrs_parameter(func_attrs(f), index);
    uint64_t align = MAX(attrs->align, 1);
    if (attrs->bits & ATTR_BYVAL)
        return (Extent){type_size(f->module, attrs->pointee), align,
                        !(attrs->bits & (ATTR_READONLY | ATTR_READNONE))};
    /* A callee could free the block, and an access would break what these attributes promise. */
    const Attrs *function = &func_attrs(f)->function;
    bool stays = (function->bits & ATTR_NOFREE) || (attrs->bits & ATTR_NOFREE) ||
                 (function->memory_denied & MEMORY_WRITES) == MEMORY_WRITES;
    if (!stays || (attrs->bits & (ATTR_READNONE | ATTR_WRITEONLY)))
        return (Extent){0};
    return (Extent){attrs->dereferenceable, align, false};
}

static Extent object_extent(const Func *f, Value object)
{
    uint64_t size;
    switch (value_op(f, object)) {
    case OP_SYMBOL:
        return global_extent(f->module, module_symbol(f->module, inst_at(f, object)->aux));
    case OP_ARG: return argument_extent(f, inst_at(f, object)->aux);
    case OP_ALLOCA:
        if (alloca_is_static(f, object) && alloca_size(f, object, &size) &&
            !alloca_has_lifetime(f, object))
            return (Extent){size, inst_align(f, object), true};
        return (Extent){0};
    default: return (Extent){0};
    }
}

/* An offset that only moves forward cannot leave the object and come back, which could make the
 * address poison. */
static bool add_forward_offset(const Func *f, Value gep, uint64_t *offset)
{
    for (GepStep step = {0}; gep_step(f, gep, &step);) {
        uint64_t bytes = step.offset;
        if (step.index != NO_VALUE &&
            (!value_is_word_const(f, step.index) || const_signed(f, step.index) < 0 ||
             __builtin_mul_overflow(const_unsigned(f, step.index), step.stride, &bytes)))
            return false;
        if (__builtin_add_overflow(*offset, bytes, offset))
            return false;
    }
    return true;
}

static bool lies_in_object(const Func *f, const Location *location, uint64_t align, bool to_write)
{
    Value base = location->address;
    uint64_t offset = 0;
    for (uint32_t steps = 0; steps < MAX_STEPS && is_pointer_step(f, base); steps++) {
        if (value_op(f, base) == OP_GEP && !add_forward_offset(f, base, &offset))
            return false;
        base = operand(f, base, 0);
    }
    Extent extent = object_extent(f, base);
    return location->size <= extent.size && offset <= extent.size - location->size &&
           extent.align >= align && offset % align == 0 && (extent.writable || !to_write);
}

bool alias_is_dereferenceable(Alias *alias, const Location *location, uint64_t align)
{
    return lies_in_object(alias_func(alias), location, align, false);
}

bool alias_is_writable(Alias *alias, const Location *location, uint64_t align)
{
    return lies_in_object(alias_func(alias), location, align, true);
}

static bool is_safe_divisor(const Func *f, Value divisor, bool is_signed)
{
    Value element = const_splat_element(f, divisor);
    if (element == NO_VALUE || !value_is_word_const(f, element))
        return false;
    return const_signed(f, element) != 0 && !(is_signed && const_signed(f, element) == -1);
}

bool alias_can_speculate(Alias *alias, Value v)
{
    const Func *f = alias_func(alias);
    switch (value_op(f, v)) {
    case OP_PHI: return false;
    case OP_UDIV:
    case OP_UREM: return is_safe_divisor(f, operand(f, v, 1), false);
    case OP_SDIV:
    case OP_SREM: return is_safe_divisor(f, operand(f, v, 1), true);
    case OP_LOAD: {
        Location location = {.address = operand(f, v, 0),
                             .size = type_store_size(f->module, value_type(f, v))};
        return inst_is_simple(f, v) && alias_is_dereferenceable(alias, &location, inst_align(f, v));
    }
    default:
        return !op_has(value_op(f, v), TRAIT_MAY_TRAP | TRAIT_READS | TRAIT_WRITES |
                                           TRAIT_MAY_LEAVE | TRAIT_PINNED | TRAIT_TERMINATES);
    }
}

bool inst_depends_on_memory(const Func *f, Value v)
{
    for (uint32_t i = 1; value_op(f, v) == OP_CALL && i < operand_count(f, v); i++) {
        Type type = value_type(f, operand(f, v, i));
        if (type == TYPE_PTR || !type_is_scalar(type))
            return true;
    }
    return (inst_traits(f, v) & TRAIT_READS) != 0;
}

void inst_make_speculative(Func *f, Value v)
{
    inst_at(f, v)->attrs = NO_ATTRS;
    if (value_op(f, v) == OP_LOAD)
        inst_at(f, v)->aux = NO_ATTRS;
}
