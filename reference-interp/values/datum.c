/* Making and describing flattened values. */
#include "reference-interp/values/datum.h"

#include "optimizer/ir/text/print.h"
#include "reference-interp/values/wide.h"

#include <inttypes.h>

enum { MOST_SCALARS_DESCRIBED = 64 };

Scalar scalar_of(Type type, uint64_t bits)
{
    return (Scalar){.type = type, .bits = wideint(bits & low_mask(scalar_bits(type)))};
}

bool scalar_is_defined(const Scalar *scalar)
{
    return !scalar->poison && wideint_is_zero(scalar->undef);
}

/* Stops early, since a type that repeats its members can be exponentially larger than its text. */
static uint64_t count_scalars(const Module *m, Type t)
{
    if (t < TYPE_FIRST_DERIVED)
        return t != TYPE_VOID;
    const TypeInfo *info = type_info(m, t);
    if (!info->size)
        return 0;
    uint64_t count = 0;
    if (info->kind == KIND_STRUCT) {
        for (uint64_t i = 0; i < info->count && count <= MAX_SCALARS; i++)
            count += count_scalars(m, info->members[i]);
    } else if (info->kind == KIND_VECTOR || info->kind == KIND_ARRAY) {
        count = MIN(info->count, MAX_SCALARS + 1) * count_scalars(m, info->element);
    }
    return MIN(count, MAX_SCALARS + 1);
}

uint32_t type_scalar_count(const Module *m, Type t)
{
    return (uint32_t)count_scalars(m, t);
}

static Scalar *set_types(const Module *m, Type t, Scalar *next)
{
    if (type_is_scalar(t)) {
        next->type = t;
        return next + 1;
    }
    const TypeInfo *info = type_info(m, t);
    for (uint64_t i = 0; info->size && i < info->count; i++)
        next = set_types(m, type_member(m, t, i), next);
    return next;
}

Datum datum_new(Arena *arena, const Module *m, Type t)
{
    Datum datum = {type_scalar_count(m, t), NULL};
    if (!datum.count || datum.count > MAX_SCALARS)
        return (Datum){0};
    datum.scalars = ARENA_ARRAY(arena, Scalar, datum.count);
    set_types(m, t, datum.scalars);
    return datum;
}

Datum datum_copy(Arena *arena, Datum datum)
{
    if (datum.count)
        datum.scalars = arena_copy(arena, datum.scalars, datum.count * sizeof(Scalar));
    return datum;
}

static void describe_scalar(Text *out, const Scalar *scalar)
{
    Type t = scalar->type;
    if (type_is_int(t))
        text_format(out, "i%u ", t);
    else if (type_address_space(t))
        text_format(out, "ptr addrspace(%u) ", type_address_space(t));
    else
        text_format(out, "%s ", type_is_pointer(t) ? "ptr" : float_format(t)->text);
    if (scalar->poison) {
        text_add(out, "poison");
    } else if (wideint_equal(scalar->undef, wideint_ones(scalar_bits(t)))) {
        text_add(out, "undef");
    } else if (!wideint_is_zero(scalar->undef)) {
        text_add(out, "0b");
        for (uint32_t i = scalar_bits(t); i-- > 0;)
            text_add_char(out,
                          wideint_bit(scalar->undef, i) ? '?' : "01"[wideint_bit(scalar->bits, i)]);
    } else if (type_is_pointer(t) && !wideint_is_zero(scalar->bits)) {
        text_format(out, "0x%" PRIx64, scalar->bits.words[0]);
    } else {
        print_scalar(out, t, scalar->bits);
    }
}

void datum_describe_in(Text *out, Datum datum, PointerNamer *name_pointer, const void *context)
{
    if (!datum.count)
        text_add(out, "void");
    if (datum.count > 1)
        text_add_char(out, '<');
    for (uint32_t i = 0; i < MIN(datum.count, MOST_SCALARS_DESCRIBED); i++) {
        const Scalar *scalar = &datum.scalars[i];
        text_add(out, i ? ", " : "");
        if (!name_pointer || !type_is_pointer(scalar->type) || !scalar_is_defined(scalar) ||
            !name_pointer(out, scalar, context))
            describe_scalar(out, scalar);
    }
    if (datum.count > 1)
        text_add(out, datum.count > MOST_SCALARS_DESCRIBED ? ", ...>" : ">");
}

void datum_describe(Text *out, Datum datum)
{
    datum_describe_in(out, datum, NULL, NULL);
}

void place_describe(Text *out, const char *global, uint32_t number, uint64_t offset)
{
    if (global)
        text_format(out, "@%s", global);
    else
        text_format(out, "object%u", number);
    if (offset)
        text_format(out, "%+" PRId64, (int64_t)offset);
}

void bytes_describe(Text *out, const uint8_t *bytes, const uint8_t *undef, uint64_t size)
{
    for (uint64_t i = 0; i < MIN(size, MOST_SCALARS_DESCRIBED); i++) {
        text_add(out, i ? " " : "");
        uint8_t byte = bytes ? bytes[i] : 0;
        if (undef && undef[i])
            text_add(out, byte_is_poison(byte, undef[i]) ? "poison" : "undef");
        else
            text_format(out, "%02x", byte);
    }
    if (size > MOST_SCALARS_DESCRIBED)
        text_add(out, " ...");
}
