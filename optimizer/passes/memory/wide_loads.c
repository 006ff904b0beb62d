/* Finds an integer that is put together from neighbouring narrow loads, as portable code reads
 * p[0] | p[1] << 8 | ..., and loads it at once. The opposite byte order adds a bswap. Either way
 * one poison byte makes the whole result poison. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/address.h"
#include "optimizer/ir/builder.h"

enum { MAX_BYTES = 8, MAX_NODES = 32, MAX_DISTANCE = 64 };

typedef struct Piece {
    Value load;
    uint32_t position; /* in bytes, within the result */
    Location location;
} Piece;

typedef struct Assembly {
    Func *f;
    Piece pieces[MAX_BYTES];
    uint32_t count;
    uint32_t filled; /* a bit for each byte of the result */
    uint32_t nodes;
} Assembly;

static bool add_piece(Assembly *a, Value load, uint32_t position, uint32_t size)
{
    uint32_t bytes = (uint32_t)low_mask(size) << position;
    if (!inst_is_simple(a->f, load) || (a->filled & bytes))
        return false;
    a->filled |= bytes;
    a->pieces[a->count++] =
        (Piece){load, position, address_decompose(a->f, operand(a->f, load, 0), size)};
    return true;
}

/* `v` ends up `position` bytes into the result, and a byte from `end` on would be lost. */
static bool collect(Assembly *a, Value v, uint32_t position, uint32_t end)
{
    const Func *f = a->f;
    uint32_t width = value_type(f, v);
    if (width % 8 || !value_is_inst(f, v) || (a->nodes > 0 && !value_has_one_use(f, v)) ||
        ++a->nodes > MAX_NODES)
        return false;
    if (value_op(f, v) == OP_LOAD)
        return position + width / 8 <= end && add_piece(a, v, position, width / 8);
    end = MIN(end, position + width / 8);
    switch (value_op(f, v)) {
    case OP_OR:
    case OP_ADD:
        return collect(a, operand(f, v, 0), position, end) &&
               collect(a, operand(f, v, 1), position, end);
    case OP_ZEXT: return collect(a, operand(f, v, 0), position, end);
    case OP_SHL: {
        Value amount = operand(f, v, 1);
        return value_is_word_const(f, amount) && const_unsigned(f, amount) < width &&
               const_unsigned(f, amount) % 8 == 0 &&
               collect(a, operand(f, v, 0), position + (uint32_t)const_unsigned(f, amount) / 8,
                       end);
    }
    default: return false;
    }
}

/* The piece at the lowest address, if all lie as that byte order has them; otherwise NULL. */
static const Piece *first_in_memory(const Assembly *a, uint32_t size, bool reversed)
{
    const Piece *first = NULL;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->pieces[i].position == (reversed ? size - 1 : 0))
            first = &a->pieces[i];
    for (uint32_t i = 0; first && i < a->count; i++) {
        const Piece *piece = &a->pieces[i];
        int64_t distance;
        if (!alias_distance(&first->location, &piece->location, &distance) ||
            distance != (reversed ? size - 1 - piece->position : piece->position))
            return NULL;
    }
    return reversed && a->count != size ? NULL : first;
}

static bool nothing_written_since_loads(const Assembly *a, Value root)
{
    const Func *f = a->f;
    uint32_t unseen = a->count;
    Value v = root;
    for (uint32_t distance = 0; unseen > 0; distance++) {
        v = inst_at(f, v)->prev;
        if (v == NO_VALUE || distance == MAX_DISTANCE || (inst_traits(f, v) & TRAIT_WRITES))
            return false;
        for (uint32_t i = 0; i < a->count; i++)
            unseen -= a->pieces[i].load == v;
    }
    return true;
}

static bool widen(Func *f, Value root)
{
    Assembly a;
    a.f = f;
    a.count = a.filled = a.nodes = 0;
    if (!collect(&a, root, 0, MAX_BYTES))
        return false;
    uint32_t size = floor_log2(a.filled) + 1;
    if (a.filled != low_mask(size) || !is_power_of_two(size))
        return false;
    const Piece *in_order = first_in_memory(&a, size, false);
    const Piece *first = in_order ? in_order : first_in_memory(&a, size, true);
    if (!first || !nothing_written_since_loads(&a, root))
        return false;
    Builder at = builder_before(f, root);
    Value whole =
        build_load(&at, type_int(size * 8), first->location.address, inst_align(f, first->load));
    if (!in_order)
        whole = build_unary(&at, OP_BSWAP, 0, whole);
    value_replace_uses(f, root, build_resize(&at, value_type(f, root), whole, false));
    return true;
}

/* Backward, so that the whole is met before its parts, which are then unused. */
bool run_wide_loads(PassContext *context)
{
    Func *f = context->f;
    bool changed = false;
    EACH_BLOCK (b, f) {
        EACH_INST_BACKWARD (v, f, b) {
            Op op = value_op(f, v);
            if ((op == OP_OR || op == OP_ADD) && type_is_word(value_type(f, v)) &&
                value_is_used(f, v))
                changed |= widen(f, v);
            if (changed && !value_is_used(f, v) && !inst_has_effects(f, v))
                inst_delete(f, v);
        }
    }
    return changed;
}
