#include "fuzz/engines/passing.h"

#include "reference-interp/values/wide.h"

static const void *home_of(const AbiPart *part, const Registers *registers, uint64_t stack)
{
    if (part->home == HOME_STACK)
        return machine_pointer(stack + part->at);
    return part->home == HOME_INTEGER ? &registers->integers[part->at]
                                      : registers->vectors[part->at];
}

static uint32_t bytes_of(const AbiPart *part)
{
    return (part->extended_bits + 7) / 8;
}

static WideInt extended(const AbiPart *part, WideInt bits)
{
    bits = wideint_truncate(bits, part->bits);
    return wideint_truncate(part->is_signed ? wideint_sign_extend(bits, part->bits) : bits,
                            part->extended_bits);
}

void passing_give(const AbiPart *part, const Scalar *scalars, Registers *registers, uint64_t stack)
{
    void *home = (void *)(uintptr_t)home_of(part, registers, stack);
    const Scalar *lanes = scalars + part->scalar;
    if (part->copied_bytes) {
        memcpy(home, machine_pointer(lanes->bits.words[0]), part->copied_bytes);
        return;
    }
    WideInt bits = wideint_shift_right(lanes->bits, part->shift), old = {{0}};
    for (uint32_t i = 1; i < part->lanes; i++)
        bits = wideint_or(bits, wideint_shift_left(lanes[i].bits, i * scalar_bits(part->type)));
    memcpy(&old, home, bytes_of(part));
    bits =
        wideint_or(extended(part, bits), wideint_without(old, wideint_ones(part->extended_bits)));
    memcpy(home, &bits, bytes_of(part));
}

void passing_take(const AbiPart *part, Scalar *scalars, const Registers *registers, uint64_t stack)
{
    Scalar *lanes = scalars + part->scalar;
    if (part->copied_bytes) {
        lanes->bits = wideint(stack + part->at);
        return;
    }
    WideInt bits = {{0}};
    memcpy(&bits, home_of(part, registers, stack), bytes_of(part));
    if (!wideint_equal(extended(part, bits), wideint_truncate(bits, part->extended_bits))) {
        lanes->undef = wideint_ones(part->bits);
        return;
    }
    uint32_t width = part->bits / part->lanes;
    for (uint32_t i = 0; i < part->lanes; i++) {
        WideInt lane = wideint_truncate(wideint_shift_right(bits, i * width), width);
        lanes[i].bits = wideint_or(lanes[i].bits, wideint_shift_left(lane, part->shift));
    }
}
