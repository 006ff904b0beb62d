/* Puts addresses in the form that rules and back ends expect, and decides what follows from a
 * known object and offset. In that form a getelementptr has one i64 index. A constant index counts
 * bytes, and a variable one has the element type that address_element gives its stride. */
#include "optimizer/ir/inst.h"
#include "optimizer/rules/builtins.h"
#include "optimizer/rules/fold.h"

static bool is_canonical(const Func *f, Value v)
{
    if (operand_count(f, v) != 2 || value_type(f, operand(f, v, 1)) != TYPE_I64)
        return false;
    Type element = inst_at(f, v)->aux;
    if (element == TYPE_I8 || value_op(f, operand(f, v, 1)) == OP_CONST)
        return element == TYPE_I8;
    uint64_t stride = type_size(f->module, element);
    return stride != 0 && element == address_element(f->module, stride);
}

static Value add_bytes(Builder *b, Flags flags, Value base, uint64_t offset)
{
    return offset ? build_gep(b, flags, TYPE_I8, base, const_bits(b->f, TYPE_I64, offset)) : base;
}

/* The flags speak of every partial sum, so each step keeps them. */
static Value build_steps(Builder *b, Value v)
{
    Func *f = b->f;
    Flags flags = inst_at(f, v)->flags;
    Value address = operand(f, v, 0);
    for (GepStep step = {0}; gep_step(f, v, &step);) {
        if (!step.index)
            address = add_bytes(b, flags, address, step.offset);
        else if (value_is_word_const(f, step.index))
            address =
                add_bytes(b, flags, address, (uint64_t)const_signed(f, step.index) * step.stride);
        else if (step.stride != 0)
            address = build_address(b, flags, address, build_resize(b, TYPE_I64, step.index, true),
                                    step.stride);
    }
    return address;
}

/* It stays the same address, so its flags stay true. */
static Value become_step(Func *f, Value v, Type element, Value index)
{
    while (operand_count(f, v) > 2)
        operand_remove(f, v, operand_count(f, v) - 1);
    operand_set(f, v, 1, index);
    inst_at(f, v)->aux = element;
    return v;
}

/* True if one i64 index is all that moves the address. */
static bool find_only_step(const Func *f, Value v, GepStep *only)
{
    uint32_t count = 0;
    for (GepStep step = {0}; gep_step(f, v, &step);) {
        if (step.index ? !const_is_zero(f, step.index) : step.offset != 0) {
            *only = step;
            count++;
        }
    }
    return count == 1 && only->stride && only->index && value_type(f, only->index) == TYPE_I64;
}

Value rewrite_address(Match *m, Value v)
{
    Func *f = m->f;
    if (value_type(f, v) != TYPE_PTR || is_canonical(f, v) ||
        !builtin_allowed(m, BUILTIN_ADDRESS_STEPS))
        return NO_VALUE;
    int64_t offset;
    if (gep_constant_offset(f, v, &offset))
        return offset ? become_step(f, v, TYPE_I8, const_int(f, TYPE_I64, offset))
                      : operand(f, v, 0);
    GepStep only = {0};
    if (find_only_step(f, v, &only))
        return become_step(f, v, address_element(f->module, only.stride), only.index);
    Builder b = builder_before(f, v);
    return build_steps(&b, v);
}

typedef struct Place {
    Value object;
    int64_t offset;
} Place;

/* Rules merge constant offsets, so one step finds the object. */
static Place place_of(const Func *f, Value address)
{
    int64_t offset;
    if (value_op(f, address) == OP_GEP && value_type(f, address) == TYPE_PTR &&
        gep_constant_offset(f, address, &offset))
        return (Place){operand(f, address, 0), offset};
    return (Place){address, 0};
}

Value rewrite_constant_load(Match *m, Value v)
{
    Func *f = m->f;
    Place place = place_of(f, operand(f, v, 0));
    if (value_op(f, place.object) != OP_SYMBOL || !inst_is_simple(f, v))
        return NO_VALUE;
    Value loaded = fold_load(f, value_type(f, v), inst_at(f, place.object)->aux, place.offset);
    return loaded && builtin_allowed(m, BUILTIN_LOAD_CONSTANT) ? loaded : NO_VALUE;
}

/* One past the end does not count: the next object may start there. */
static bool is_inside_own_object(const Func *f, Place place)
{
    uint64_t size = 0;
    if (value_op(f, place.object) == OP_SYMBOL) {
        SymbolId id = inst_at(f, place.object)->aux;
        const Symbol *symbol = module_symbol(f->module, id);
        if (symbol->kind == SYMBOL_VARIABLE && symbol_has_own_address(f->module, id))
            size = type_size(f->module, symbol->type);
    } else if (value_op(f, place.object) != OP_ALLOCA || !alloca_size(f, place.object, &size)) {
        return false;
    }
    return (uint64_t)place.offset < size;
}

/* Two allocas may share a place when their lifetimes do not overlap. */
static bool addresses_differ(const Func *f, Value x, Value y)
{
    Place a = place_of(f, x), b = place_of(f, y);
    if (!is_inside_own_object(f, a))
        return false;
    if (value_op(f, y) == OP_CONST)
        return !(func_attrs(f)->function.bits & ATTR_NULL_POINTER_IS_VALID);
    return a.object != b.object && is_inside_own_object(f, b) &&
           (value_op(f, a.object) == OP_SYMBOL || value_op(f, b.object) == OP_SYMBOL);
}

Value rewrite_address_compare(Match *m, Value v)
{
    Func *f = m->f;
    Predicate predicate = (Predicate)inst_at(f, v)->predicate;
    if ((predicate != PRED_EQ && predicate != PRED_NE) ||
        !addresses_differ(f, operand(f, v, 0), operand(f, v, 1)) ||
        !builtin_allowed(m, BUILTIN_ADDRESSES_DIFFER))
        return NO_VALUE;
    return const_bits(f, TYPE_I1, predicate == PRED_NE);
}
