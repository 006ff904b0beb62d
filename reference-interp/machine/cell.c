/* Moving between cells and scalars, and flattening types. */
#include "reference-interp/machine/cell.h"

static uint64_t undef_bits_of_pointer(Cell pointer)
{
    uint64_t bits = 0;
    for (uint32_t byte = 0; byte < 8; byte++)
        if ((pointer.shadow >> (UNDEF_BYTES_SHIFT + byte)) & 1)
            bits |= UINT64_C(0xff) << 8 * byte;
    return bits;
}

static Cell partly_undef_pointer(uint64_t bits, uint64_t undef)
{
    Cell pointer = {bits, 0};
    for (uint32_t byte = 0; byte < 8; byte++)
        if ((undef >> 8 * byte) & 0xff)
            pointer.shadow |= UINT64_C(1) << (UNDEF_BYTES_SHIFT + byte);
    pointer.bits &= ~undef_bits_of_pointer(pointer);
    return pointer;
}

Scalar cells_read(const Cell *cells, Type t)
{
    Scalar scalar = {.type = t};
    if (cell_is_poison(cells[0])) {
        scalar.poison = true;
    } else if (type_is_pointer(t)) {
        scalar.bits.words[0] = cells->bits;
        scalar.undef.words[0] = pointer_is_defined(*cells) ? 0 : undef_bits_of_pointer(*cells);
    } else {
        for (uint32_t i = 0; i < scalar_cells(t); i++) {
            scalar.bits.words[i] = cells[i].bits;
            scalar.undef.words[i] = cells[i].shadow;
        }
    }
    return scalar;
}

void cells_write(Cell *cells, const Scalar *scalar)
{
    for (uint32_t i = 0; i < scalar_cells(scalar->type); i++) {
        uint64_t bits = scalar->bits.words[i], undef = scalar->undef.words[i];
        if (scalar->poison)
            cells[i] = POISON_CELL;
        else if (type_is_pointer(scalar->type) && undef)
            cells[i] = partly_undef_pointer(bits, undef);
        else
            cells[i] = (Cell){bits & ~undef, undef};
    }
}

static void add_leaves(Form *form, const Module *m, Type t, uint64_t bit_offset, bool in_vector)
{
    if (type_is_scalar(t)) {
        form->leaves[form->leaf_count++] = (Leaf){t, in_vector, form->cell_count, bit_offset};
        form->cell_count += scalar_cells(t);
        return;
    }
    const TypeInfo *info = type_info(m, t);
    bool vector = info->kind == KIND_VECTOR;
    for (uint64_t i = 0; info->size && i < info->count; i++) {
        uint64_t offset =
            vector ? i * type_bits(m, info->element) : 8 * type_member_offset(m, t, i);
        add_leaves(form, m, type_member(m, t, i), bit_offset + offset, vector);
    }
}

const Form *form_new(Arena *arena, const Module *m, Type t)
{
    uint32_t count = type_scalar_count(m, t);
    if (count > MAX_SCALARS)
        return NULL;
    Form *form = ARENA_NEW(arena, Form);
    if (count) {
        form->leaves = ARENA_ARRAY(arena, Leaf, count);
        form->store_size = type_store_size(m, t);
        add_leaves(form, m, t, 0, false);
    }
    return form;
}
