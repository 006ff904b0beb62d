#include "smt/semantics/samples.h"

#include "optimizer/support/random.h"
#include "smt/semantics/memory.h"

enum { OBJECT_SIZE = 1 << 20 };

static Bits number(const Sample *sample, uint64_t hash, uint32_t width)
{
    static const uint32_t limits[SMALL_SAMPLES] = {3, 5, 8, 8, 16, 40, 100, 100};
    if (width == 1)
        return 0;
    bool is_object = width >= EXISTING_OBJECT_BITS && width <= OBJECT_BITS;
    return is_object || sample->number >= SMALL_SAMPLES ? hash : hash % limits[sample->number];
}

static Bits made_up(Valuation *valuation, Term x, const Bits *operands)
{
    const Sample *sample = (const Sample *)valuation;
    const Terms *t = valuation->terms;
    if (term_op(t, x) == T_ITE)
        return 3 * (operands[1] + operands[2]);
    uint64_t name = term_op(t, x) == T_VARIABLE ? x : application_hash(t, x, operands);
    uint64_t hash = random_next(&(Random){hash_mix(name, sample->number)});
    switch (unknown_kind(t, x)) {
    case UNKNOWN_BASE: return operands[0] ? (hash >> 40) * 2 * OBJECT_SIZE : 0;
    case UNKNOWN_SIZE: return OBJECT_SIZE;
    case UNKNOWN_ALIVE:
    case UNKNOWN_RETURNS: return 1;
    case UNKNOWN_ENTRY_BYTE:
    case UNKNOWN_CONSTANT_BYTE:
    case UNKNOWN_CALL_BYTE:
    case UNKNOWN_LOOP_BYTE: {
        bool is_zero = sample->number < SMALL_SAMPLES - 2 && operands[1] % 4;
        return (hash >> 40) << BYTE_OBJECT_BIT | (is_zero ? 0 : (uint8_t)number(sample, hash, 8));
    }
    default: return number(sample, hash, term_width(t, x));
    }
}

static bool is_choice(const Valuation *valuation, Term x)
{
    return term_op(valuation->terms, x) == T_ITE;
}

Sample sample_new(const Terms *t, uint32_t number)
{
    return (Sample){{t, made_up, number >= BLENDED_SAMPLE ? is_choice : NULL}, number};
}
