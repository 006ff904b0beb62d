#include "fuzz/compilers/c_driver_frames.h"

#include "reference-interp/values/float_bits.h"
#include "reference-interp/values/wide.h"

/* Frames */

Frame driver_frame_new(Driver *d, uint64_t stack_bytes, uint64_t fill)
{
    uint64_t words = stack_bytes / WORD + 1;
    Frame frame = {.stack = ARENA_ARRAY(&d->arena, uint64_t, words),
                   .stack_pointers = ARENA_ARRAY(&d->arena, const char *, words)};
    for (uint32_t i = 0; i < MAX_REGISTERS; i++)
        frame.registers.integers[i] = frame.registers.vectors[i][0] =
            frame.registers.vectors[i][1] = fill;
    while (words--)
        frame.stack[words] = fill;
    return frame;
}

static Location location_of(const AbiPart *part, uint32_t word)
{
    return part->home == HOME_STACK ? (Location){HOME_STACK, part->at / WORD + word}
                                    : (Location){part->home, part->at, word};
}

uint64_t driver_frame_word(const Frame *frame, Location at)
{
    return at.home == HOME_STACK     ? frame->stack[at.number]
           : at.home == HOME_INTEGER ? frame->registers.integers[at.number]
                                     : frame->registers.vectors[at.number][at.half];
}

static const char **frame_pointer(Frame *frame, Location at)
{
    return (at.home == HOME_STACK ? frame->stack_pointers : frame->register_pointers) + at.number;
}

const char *driver_frame_value(Driver *d, Frame *frame, Location at)
{
    const char *pointer = at.home == HOME_VECTOR ? NULL : *frame_pointer(frame, at);
    return pointer ? pointer : arena_format(&d->arena, HEX, driver_frame_word(frame, at));
}

const char *driver_location_name(Driver *d, Location at)
{
    return at.home == HOME_INTEGER ? abi_integer_name(d->abi, at.number)
           : at.home == HOME_STACK ? arena_format(&d->arena, "s%u", at.number)
                                   : arena_format(&d->arena, "v%u[%u]", at.number, at.half);
}

bool driver_is_visible(const Driver *d, const char *global)
{
    SymbolId id = global ? module_find(d->m, global) : NO_SYMBOL;
    return !global || (id && !symbol_is_local(module_symbol(d->m, id)) &&
                       module_symbol(d->m, id)->kind == SYMBOL_VARIABLE);
}

const char *driver_object_address(Driver *d, uint32_t object, uint64_t offset)
{
    return arena_format(&d->arena, "(uint64_t)OBJECT%u + %" PRIu64 "u", object, offset);
}

/* A pointer's `bits` are its offset, or with `objects` its address. */
void driver_frame_give(Driver *d, Frame *frame, const AbiPart *part, const Scalar *scalars,
                       const ObjectList *objects)
{
    const Scalar *x = &scalars[part->scalar];
    uint64_t offset = x->bits.words[0];
    if (x->object && objects)
        offset -= objects->items[x->object - 1].address;
    const InputObject *object = x->object ? &d->shown->input->objects.items[x->object - 1] : NULL;
    if (!part->copied_bytes)
        passing_give(part, scalars, &frame->registers, (uintptr_t)frame->stack);
    else if (object && object->bytes)
        memcpy((char *)frame->stack + part->at, object->bytes + offset, part->copied_bytes);
    if (object && !part->copied_bytes)
        *frame_pointer(frame, location_of(part, 0)) = driver_object_address(d, x->object, offset);
}

/* Checks */

/* The bits that any right run has in common with this one. */
static WideInt settled_bits(const Scalar *x)
{
    uint64_t word = x->bits.words[0];
    if (x->poison || (x->type == TYPE_PTR && word && !x->object))
        return wideint(0);
    /* Arithmetic may give any quiet NaN. One that signals has only been copied. */
    if (type_is_native_float(x->type) && bits_are_nan(x->type, word) &&
        word & float_fields(x->type).quiet)
        return wideint_of_128(float_fields(x->type).exponent | float_fields(x->type).quiet);
    return wideint_without(wideint_ones(scalar_bits(x->type)), x->undef);
}

static bool differs(const Scalar *expected, const Scalar *actual)
{
    WideInt wrong = wideint_or(wideint_xor(expected->bits, actual->bits), actual->undef);
    return !wideint_is_zero(wideint_and(wrong, settled_bits(expected)));
}

/* Gives each scalar's settled bits, or none where `actual` has them right. */
Scalar *driver_masks_of(Driver *d, Datum expected, Datum actual)
{
    Datum masks = datum_copy(&d->arena, expected);
    for (uint32_t i = 0; i < expected.count; i++) {
        bool is_right = i < actual.count && !differs(&expected.scalars[i], &actual.scalars[i]);
        masks.scalars[i] =
            (Scalar){expected.scalars[i].type,
                     .bits = is_right ? wideint(0) : settled_bits(&expected.scalars[i])};
    }
    return masks.scalars;
}

void driver_add_checks(Driver *d, const char *what, const char *prefix, AbiPart part,
                       const Scalar *values, const Scalar *masks)
{
    uint32_t words = part.copied_bytes ? 0 : (part.extended_bits + 63) / 64;
    uint64_t end = part.at + (uint64_t)words * WORD;
    Frame expected = driver_frame_new(d, end, 0), mask = driver_frame_new(d, end, 0);
    if (words)
        driver_frame_give(d, &expected, &part, values, &d->shown->expected->objects);
    part.is_signed = true;
    if (words)
        driver_frame_give(d, &mask, &part, masks, NULL);
    for (uint32_t k = 0; k < words; k++) {
        Location at = location_of(&part, k);
        if (driver_frame_word(&mask, at))
            text_format(d->out, "    expect(\"%s, %s\", %s%s, %s, " HEX ");\n", what,
                        driver_location_name(d, at), prefix, driver_location_name(d, at),
                        driver_frame_value(d, &expected, at), driver_frame_word(&mask, at));
    }
}
