#include "smt/semantics/narrow_pointers.h"

#include "optimizer/support/bits.h"

static Term fits_in(Terms *t, Term x, uint32_t bits)
{
    return term_is(t, term_extract(t, x, bits, 64 - bits), 0);
}

void confine_address(World *w, Term address)
{
    if (world_layout(w)->pointer_bits < 64)
        VEC_PUSH(&w->facts, fits_in(w->t, address, world_layout(w)->pointer_bits));
}

void confine_object(World *w, Term base, Term size)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w)->index_bits;
    if (bits == 64)
        return;
    confine_address(w, base);
    VEC_PUSH(&w->facts, fits_in(t, size, bits - 1));
    VEC_PUSH(&w->facts, term_ule(t, address_index(w, base), term_not(t, address_index(w, size))));
}

void check_objects_fit(World *w)
{
    if (!pointers_are_alike(w->modules[SOURCE], w->modules[TARGET]))
        world_give_up(w, "the two modules differ in the width of pointers");
    if (!module_is_narrow(w->modules[SOURCE]))
        return;
    uint64_t room = UINT64_C(1) << (world_layout(w)->index_bits - 1), needed = 0;
    for (uint32_t i = 1; i < w->objects.count && needed < room; i++)
        needed += w->objects.items[i].size + w->objects.items[i].align;
    if (needed >= room)
        world_give_up(w, "the objects need half of the address space");
}

Term address_index(World *w, Term address)
{
    return term_zext(w->t, address, world_layout(w)->index_bits);
}

Term address_with_index(World *w, Term address, Term index)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w)->index_bits;
    if (bits == world_layout(w)->pointer_bits)
        return term_zext(t, index, 64);
    return term_concat(t, term_extract(t, address, bits, 64 - bits), index);
}

static Term without_high_bits(World *w, Term x)
{
    uint32_t width = term_width(w->t, x);
    return term_zext(w->t, term_zext(w->t, x, MIN(width, world_layout(w)->pointer_bits)), width);
}

void narrow_operands(World *w, Operation *operation)
{
    uint32_t bits = world_layout(w)->pointer_bits;
    TermScalar *x = operation->operands;
    if (bits < 64 && (operation->op == OP_PTRTOINT || operation->op == OP_INTTOPTR))
        x[0].bits = without_high_bits(w, x[0].bits);
    /* Extending the sign keeps both orders. */
    if (bits < 64 && operation->op == OP_ICMP && operation->operand_type == TYPE_PTR)
        for (uint32_t i = 0; i < 2; i++)
            x[i].bits = term_sext(w->t, term_zext(w->t, x[i].bits, bits), 64);
}

/* A pointer that is wholly undef is so in all its lane. */
static Term undef_lengthened(World *w, Term undef)
{
    Terms *t = w->t;
    Term own = term_zext(t, undef, world_layout(w)->pointer_bits);
    return term_ite(t, term_is(t, own, -1), term_int(t, 64, -1), term_zext(t, own, 64));
}

Term narrow_undef(World *w, Op op, Term undef)
{
    if (world_layout(w)->pointer_bits == 64)
        return undef;
    return op == OP_PTRTOINT   ? without_high_bits(w, undef)
           : op == OP_INTTOPTR ? undef_lengthened(w, undef)
                               : undef;
}

Lane pointer_shortened(World *w, Lane pointer)
{
    pointer.bits = term_zext(w->t, pointer.bits, world_layout(w)->pointer_bits);
    pointer.undef = term_zext(w->t, pointer.undef, world_layout(w)->pointer_bits);
    return pointer;
}

Lane pointer_lengthened(World *w, Lane pointer)
{
    if (world_layout(w)->pointer_bits < 64) {
        pointer.bits = term_zext(w->t, pointer.bits, 64);
        pointer.undef = undef_lengthened(w, pointer.undef);
    }
    return pointer;
}

Lane mask_lengthened(World *w, Lane mask)
{
    Terms *t = w->t;
    uint32_t bits = world_layout(w)->index_bits;
    if (bits < 64) {
        mask.bits = term_or(t, term_zext(t, mask.bits, 64), term_const(t, 64, ~low_mask(bits)));
        mask.undef = term_zext(t, mask.undef, 64);
    }
    return mask;
}
