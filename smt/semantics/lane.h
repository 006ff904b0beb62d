/* One scalar of a program's value, or one byte of its memory, as terms. */
#ifndef ASSAY_SMT_SEMANTICS_LANE_H
#define ASSAY_SMT_SEMANTICS_LANE_H

#include "optimizer/ir/type.h"
#include "smt/terms/term.h"

typedef struct Lane {
    Term bits; /* a pointer's are its address */
    Term poison;
    Term undef;  /* the bits that are undef */
    Term object; /* what a pointer or a byte may reach (objects.h); NO_TERM for a number */
} Lane;

/* Vectors, arrays and structs list their scalars in order. */
typedef struct Lanes {
    Lane *items;
    uint32_t count;
} Lanes;

typedef VEC(Lane) LaneList;

static inline void lanes_append(Arena *arena, LaneList *list, Lanes lanes)
{
    for (uint32_t i = 0; i < lanes.count; i++)
        ARENA_PUSH(arena, list, lanes.items[i]);
}

Lane lane_defined(Terms *t, Term bits, Term object);
Lane lane_ite(Terms *t, Term condition, Lane if_true, Lane if_false);
Term lane_has_undef(Terms *t, Lane lane);
/* Poison, or undef in some bit. */
Term lane_is_unspecified(Terms *t, Lane lane);
/* `target` has the bits that `source` defines. Poison and objects play no part. */
Term lane_bits_refine(Terms *t, Lane source, Lane target);

static inline bool lane_equal(Lane a, Lane b)
{
    return a.bits == b.bits && a.poison == b.poison && a.undef == b.undef && a.object == b.object;
}

Lanes lanes_new(Arena *arena, uint32_t count);
/* Reads the bits of `from`, lowest lane first, as lanes of `width` bits. A result is poison if any
 * lane that it overlaps is, and bits past the end are undef. */
Lanes lanes_regroup(Terms *t, Arena *arena, Lanes from, uint32_t width, uint32_t count);

/* Where one scalar of a type lies in memory. The lanes of a vector that do not fill whole bytes
 * are one piece. */
typedef struct Piece {
    Type type;
    uint32_t lanes;
    uint64_t offset;
    uint32_t unstored_bits; /* of a narrow pointer's lane */
} Piece;

typedef VEC(Piece) Pieces;

Pieces pieces_of(Arena *arena, const Module *m, Type type);

static inline uint32_t piece_size(Piece piece)
{
    return (scalar_bits(piece.type) * piece.lanes - piece.unstored_bits + 7) / 8;
}

#endif
