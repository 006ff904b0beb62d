/* Takes an address apart into a base, scaled indices and a constant, looking through
 * getelementptr and through the arithmetic of its indices. */
#include "optimizer/analysis/address.h"

enum { MAX_GEP_CHAIN = 12, MAX_INDEX_DEPTH = 6 };

static void add_offset(Location *location, int64_t count, uint64_t stride)
{
    int64_t bytes;
    bool wraps = __builtin_mul_overflow(count, (int64_t)stride, &bytes);
    wraps |= __builtin_add_overflow(location->offset, bytes, &location->offset);
    location->exact &= !wraps;
}

static bool insert_term(Location *location, AddressTerm term)
{
    uint32_t place = 0;
    while (place < location->term_count && location->terms[place].index < term.index)
        place++;
    if (location->term_count == MAX_ADDRESS_TERMS)
        return false;
    for (uint32_t i = location->term_count++; i > place; i--)
        location->terms[i] = location->terms[i - 1];
    location->terms[place] = term;
    return true;
}

/* Moves one operation with a constant from the term's index into the rest of the sum. */
static bool peel_index(const Func *f, Location *location, AddressTerm *term)
{
    const Inst *inst = inst_at(f, term->index);
    if (inst->op == OP_SEXT || (inst->op == OP_ZEXT && (inst->flags & FLAG_NNEG))) {
        term->index = operand(f, term->index, 0);
        return true;
    }
    if (op_shape(inst->op) != SHAPE_INT_BINARY ||
        !value_is_word_const(f, operand(f, term->index, 1)))
        return false;
    /* Sign extension distributes only over an operation that does not overflow. */
    bool fits = inst->flags & (FLAG_NSW | FLAG_DISJOINT);
    if (!fits && inst->type != TYPE_I64)
        return false;
    int64_t constant = const_signed(f, operand(f, term->index, 1));
    if (inst->op == OP_ADD || (inst->op == OP_OR && fits)) {
        add_offset(location, constant, term->stride);
    } else if (inst->op == OP_MUL || (inst->op == OP_SHL && constant >= 0 && constant < 63)) {
        int64_t stride;
        int64_t factor = inst->op == OP_MUL ? constant : INT64_C(1) << constant;
        fits &= !__builtin_mul_overflow((int64_t)term->stride, factor, &stride);
        term->stride = (uint64_t)stride;
    } else {
        return false;
    }
    location->exact &= fits;
    term->index = operand(f, term->index, 0);
    return true;
}

bool location_add_term(const Func *f, Location *location, AddressTerm term)
{
    if (!type_is_word(value_type(f, term.index)))
        return false;
    for (uint32_t depth = 0; depth < MAX_INDEX_DEPTH && peel_index(f, location, &term);)
        depth++;
    if (value_op(f, term.index) != OP_CONST)
        return insert_term(location, term);
    add_offset(location, const_signed(f, term.index), term.stride);
    return true;
}

static bool add_step(const Func *f, Location *location, const GepStep *step)
{
    if (step->index != NO_VALUE)
        return location_add_term(f, location, (AddressTerm){step->index, step->stride});
    add_offset(location, 1, step->offset);
    return true;
}

/* The form that the simplifier gives to most offsets. */
static bool absorb_bytes(const Func *f, Location *location, Value v)
{
    const Inst *inst = inst_at(f, v);
    if (inst->op != OP_GEP || inst->aux != TYPE_I8 || inst->operand_count != 2 ||
        !value_is_word_const(f, operand(f, v, 1)))
        return false;
    location->exact &= (inst->flags & FLAG_INBOUNDS) != 0;
    location->base = operand(f, v, 0);
    add_offset(location, const_signed(f, operand(f, v, 1)), type_size(f->module, TYPE_I8));
    return true;
}

static bool absorb_base(const Func *f, Location *location)
{
    Value v = location->base;
    if (!is_pointer_step(f, v))
        return false;
    if (absorb_bytes(f, location, v))
        return true;
    Location sum = *location;
    if (value_op(f, v) == OP_GEP) {
        sum.exact &= (inst_at(f, v)->flags & FLAG_INBOUNDS) != 0;
        for (GepStep step = {0}; gep_step(f, v, &step);)
            if (!add_step(f, &sum, &step))
                return false;
    }
    sum.base = operand(f, v, 0);
    *location = sum;
    return true;
}

Location address_decompose(const Func *f, Value address, uint64_t size)
{
    Location location = {.address = address, .base = address, .exact = true, .size = size};
    for (uint32_t length = 0; length < MAX_GEP_CHAIN && absorb_base(f, &location);)
        length++;
    location.object = location.base;
    return location;
}

bool alias_distance(const Location *a, const Location *b, int64_t *distance)
{
    if (a->base != b->base || a->term_count != b->term_count)
        return false;
    for (uint32_t i = 0; i < a->term_count; i++)
        if (a->terms[i].index != b->terms[i].index || a->terms[i].stride != b->terms[i].stride)
            return false;
    *distance = (int64_t)((uint64_t)b->offset - (uint64_t)a->offset);
    return true;
}

bool location_covers(const Location *whole, const Location *part, uint64_t *start)
{
    int64_t distance;
    if (whole->size == UNKNOWN_SIZE || part->size > whole->size ||
        !alias_distance(whole, part, &distance))
        return false;
    *start = (uint64_t)distance;
    return *start <= whole->size - part->size;
}

uint64_t location_hash(const Location *location)
{
    uint64_t hash = hash_mix(hash_mix(0, location->base), (uint64_t)location->offset);
    for (uint32_t i = 0; i < location->term_count; i++)
        hash = hash_mix(hash_mix(hash, location->terms[i].index), location->terms[i].stride);
    return hash;
}
