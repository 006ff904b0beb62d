#include "smt/semantics/narrow_pointers.h"

#include "optimizer/support/bits.h"

static Term fits_in(Terms *t, Term x, uint32_t bits)
{
    return term_is(t, term_extract(t, x, bits, 64 - bits), 0);
}

void confine_address(World *w, Type type, Term address)
{
    if (world_layout(w, type).bits < 64)
        VEC_PUSH(&w->facts, fits_in(w->t, address, world_layout(w, type).bits));
}

void confine_object(World *w, Type type, Term base, Term size)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w, type).index_bits;
    if (bits == 64)
        return;
    confine_address(w, type, base);
    VEC_PUSH(&w->facts, fits_in(t, size, bits - 1));
    VEC_PUSH(&w->facts,
             term_ule(t, address_index(w, type, base), term_not(t, address_index(w, type, size))));
}

void check_objects_fit(World *w, Type type)
{
    if (!pointers_are_alike(w->modules[SOURCE], w->modules[TARGET]))
        world_give_up(w, "the two modules differ in the width of pointers");
    if (world_layout(w, type).index_bits == 64)
        return;
    uint64_t room = UINT64_C(1) << (world_layout(w, type).index_bits - 1), needed = 0;
    for (uint32_t i = 1; i < w->objects.count && needed < room; i++)
        needed += w->objects.items[i].size + w->objects.items[i].align;
    if (needed >= room)
        world_give_up(w, "the objects need half of the address space");
}

Term address_index(World *w, Type type, Term address)
{
    return term_zext(w->t, address, world_layout(w, type).index_bits);
}

Term address_with_index(World *w, Type type, Term address, Term index)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w, type).index_bits;
    if (bits == world_layout(w, type).bits)
        return term_zext(t, index, 64);
    return term_concat(t, term_extract(t, address, bits, 64 - bits), index);
}

static Term without_high_bits(World *w, Type type, Term x)
{
    uint32_t width = term_width(w->t, x);
    return term_zext(w->t, term_zext(w->t, x, MIN(width, world_layout(w, type).bits)), width);
}

static Type pointer_type_of(const Operation *operation)
{
    return operation->op == OP_INTTOPTR ? operation->result_type : operation->operand_type;
}

void narrow_operands(World *w, Operation *operation)
{
    Type type = pointer_type_of(operation);
    uint32_t bits = world_layout(w, type).bits;
    TermScalar *x = operation->operands;
    if (bits < 64 && (operation->op == OP_PTRTOINT || operation->op == OP_INTTOPTR))
        x[0].bits = without_high_bits(w, type, x[0].bits);
    /* Extending the sign keeps both orders. */
    if (bits < 64 && operation->op == OP_ICMP && type_is_pointer(operation->operand_type))
        for (uint32_t i = 0; i < 2; i++)
            x[i].bits = term_sext(w->t, term_zext(w->t, x[i].bits, bits), 64);
}

/* A pointer that is wholly undef is so in all its lane. */
static Term undef_lengthened(World *w, Type type, Term undef)
{
    Terms *t = w->t;
    Term own = term_zext(t, undef, world_layout(w, type).bits);
    return term_ite(t, term_is(t, own, -1), term_int(t, 64, -1), term_zext(t, own, 64));
}

Term narrow_undef(World *w, const Operation *operation, Term undef)
{
    Type type = pointer_type_of(operation);
    Op op = operation->op;
    if (world_layout(w, type).bits == 64)
        return undef;
    return op == OP_PTRTOINT   ? without_high_bits(w, type, undef)
           : op == OP_INTTOPTR ? undef_lengthened(w, type, undef)
                               : undef;
}

Lane pointer_shortened(World *w, Type type, Lane pointer)
{
    pointer.bits = term_zext(w->t, pointer.bits, world_layout(w, type).bits);
    pointer.undef = term_zext(w->t, pointer.undef, world_layout(w, type).bits);
    return pointer;
}

Lane pointer_lengthened(World *w, Type type, Lane pointer)
{
    if (world_layout(w, type).bits < 64) {
        pointer.bits = term_zext(w->t, pointer.bits, 64);
        pointer.undef = undef_lengthened(w, type, pointer.undef);
    }
    return pointer;
}

Lane mask_lengthened(World *w, Type type, Lane mask)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w, type).index_bits;
    if (bits < 64) {
        mask.bits = term_or(t, term_zext(t, mask.bits, 64), term_const(t, 64, ~low_mask(bits)));
        mask.undef = term_zext(t, mask.undef, 64);
    }
    return mask;
}
