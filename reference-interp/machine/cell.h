/* How the interpreter holds a value: as cells of 64 bits, each with a shadow that is zero when the
 * bits are plain. A wide integer takes a cell a word, and anything else a cell a scalar.
 *
 * A number's shadow marks its undef bits. A pointer's shadow is its provenance. In both, a cell of
 * all ones is poison, which no other value can be: an undef bit is always clear in `bits`. */
#ifndef ASSAY_INTERP_CELL_H
#define ASSAY_INTERP_CELL_H

#include "reference-interp/values/datum.h"
#include "reference-interp/values/wide.h"

typedef struct Cell {
    uint64_t bits;
    uint64_t shadow;
} Cell;

#define POISON_CELL ((Cell){UINT64_MAX, UINT64_MAX})

static inline bool cell_is_poison(Cell cell)
{
    return (cell.bits & cell.shadow) == UINT64_MAX;
}

static inline uint32_t scalar_cells(Type t)
{
    return (scalar_bits(t) + 63) / 64;
}

/* A pointer's shadow: its object, its tag (see attributes.c) and a bit for each undef byte. The
 * fields between are used only in memory (see access.c). */
typedef uint32_t ObjectId;
typedef uint32_t TagId;
enum { NO_OBJECT = 0, NO_TAG = 0, TAG_SHIFT = 32, PLACE_SHIFT = 52, UNDEF_BYTES_SHIFT = 56 };
/* Of a pointer made from an integer, which belongs to whichever object it points into. */
enum { WILD_TAG = (1 << (PLACE_SHIFT - TAG_SHIFT)) - 1 };

static inline Cell pointer_cell(uint64_t address, ObjectId object, TagId tag)
{
    return (Cell){address, object | (uint64_t)tag << TAG_SHIFT};
}

static inline bool pointer_is_defined(Cell pointer)
{
    return !(pointer.shadow >> UNDEF_BYTES_SHIFT);
}

static inline ObjectId pointer_object(Cell pointer)
{
    return (ObjectId)pointer.shadow;
}

static inline TagId pointer_tag(Cell pointer)
{
    return (TagId)(pointer.shadow >> TAG_SHIFT) & WILD_TAG;
}

static inline bool cell_is_defined(Cell cell, Type t)
{
    return type_is_pointer(t) ? pointer_is_defined(cell) : !cell.shadow;
}

/* A pointer's provenance is lost both ways. */
Scalar cells_read(const Cell *cells, Type t);
void cells_write(Cell *cells, const Scalar *scalar);

static inline Scalar scalar_poison(Type t)
{
    return (Scalar){.type = t, .poison = true};
}

static inline Scalar scalar_undef(Type t)
{
    return (Scalar){.type = t, .undef = wideint_ones(scalar_bits(t))};
}

static inline Scalar scalar_wide(Type t, WideInt bits)
{
    return (Scalar){.type = t, .bits = wideint_truncate(bits, scalar_bits(t))};
}

static inline Scalar scalar_with_undef(Scalar scalar, WideInt undef)
{
    scalar.undef = wideint_truncate(undef, scalar_bits(scalar.type));
    scalar.bits = wideint_without(scalar.bits, undef);
    return scalar;
}

/* One scalar of a type: where it lies among the type's cells, and in memory. */
typedef struct Leaf {
    Type type;
    bool in_vector; /* so it has no padding bits of its own */
    uint32_t cell;
    uint64_t bit_offset;
} Leaf;

/* A type, flattened. */
typedef struct Form {
    uint32_t cell_count;
    uint32_t leaf_count;
    Leaf *leaves;
    uint64_t store_size;
} Form;

/* NULL if the type has more than MAX_SCALARS. */
const Form *form_new(Arena *arena, const Module *m, Type t);

#endif
