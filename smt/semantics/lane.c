#include "smt/semantics/lane.h"

Lane lane_defined(Terms *t, Term bits, Term object)
{
    return (Lane){bits, TERM_FALSE, term_const(t, term_width(t, bits), 0), object};
}

Lane lane_ite(Terms *t, Term condition, Lane if_true, Lane if_false)
{
    Lane lane = {term_ite(t, condition, if_true.bits, if_false.bits)};
    lane.poison = term_ite(t, condition, if_true.poison, if_false.poison);
    lane.undef = term_ite(t, condition, if_true.undef, if_false.undef);
    if (if_true.object)
        lane.object = term_ite(t, condition, if_true.object, if_false.object);
    return lane;
}

Term lane_has_undef(Terms *t, Lane lane)
{
    return term_not(t, term_is(t, lane.undef, 0));
}

Term lane_is_unspecified(Terms *t, Lane lane)
{
    return term_or(t, lane.poison, lane_has_undef(t, lane));
}

Term lane_bits_refine(Terms *t, Lane source, Lane target)
{
    if (lane_has_undef(t, source) == TERM_FALSE)
        return term_and(t, term_is(t, target.undef, 0), term_eq(t, source.bits, target.bits));
    Term wrong = term_or(t, target.undef, term_xor(t, source.bits, target.bits));
    return term_is(t, term_and(t, wrong, term_not(t, source.undef)), 0);
}

Lanes lanes_new(Arena *arena, uint32_t count)
{
    return (Lanes){ARENA_ARRAY(arena, Lane, count + 1), count};
}

static Lane stacked(Terms *t, Lane high, Lane low)
{
    if (!low.bits)
        return high;
    Term bits = term_concat(t, high.bits, low.bits), poison = term_or(t, high.poison, low.poison);
    return (Lane){bits, poison, term_concat(t, high.undef, low.undef)};
}

Lanes lanes_regroup(Terms *t, Arena *arena, Lanes from, uint32_t width, uint32_t count)
{
    Lanes to = lanes_new(arena, count);
    uint32_t from_width = term_width(t, from.items[0].bits);
    for (uint32_t at = 0; at < width * count;) {
        uint32_t taken = width - at % width;
        Lane part;
        if (at / from_width < from.count) {
            Lane whole = from.items[at / from_width];
            taken = MIN(taken, from_width - at % from_width);
            part = (Lane){term_extract(t, whole.bits, at % from_width, taken), whole.poison};
            part.undef = term_extract(t, whole.undef, at % from_width, taken);
        } else {
            part = (Lane){term_const(t, taken, 0), TERM_FALSE};
            part.undef = term_int(t, taken, -1);
        }
        to.items[at / width] = stacked(t, part, to.items[at / width]);
        at += taken;
    }
    return to;
}

static void add_pieces(Arena *arena, const Module *m, Type type, uint64_t offset, Pieces *pieces)
{
    if (type_is_aggregate(m, type)) {
        for (uint64_t i = 0; type_size(m, type) && i < type_info(m, type)->count; i++)
            add_pieces(arena, m, type_member(m, type, i), offset + type_member_offset(m, type, i),
                       pieces);
        return;
    }
    Type scalar = type_scalar(m, type);
    uint32_t lanes = type_lanes(m, type), bits = type_bits(m, scalar);
    if (bits % 8)
        ARENA_PUSH(arena, pieces, (Piece){scalar, lanes, offset});
    else
        for (uint32_t i = 0; i < lanes; i++)
            ARENA_PUSH(arena, pieces,
                       (Piece){scalar, 1, offset + i * bits / 8, scalar_bits(scalar) - bits});
}

Pieces pieces_of(Arena *arena, const Module *m, Type type)
{
    Pieces pieces = {0};
    if (type != TYPE_VOID)
        add_pieces(arena, m, type, 0, &pieces);
    return pieces;
}
