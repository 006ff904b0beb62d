/* Moves IR values into and out of the registers and stack slots that an AbiLayout names. */
#include "machine-code/lift/state.h"

#include "optimizer/support/bits.h"

enum { WORD_BITS = 64 };

/* Scalars, as integers */

static void flatten(Lifter *l, Value x, IdList *scalars)
{
    const Module *m = l->m;
    Type t = value_type(lifted_func(l), x);
    if (type_is_scalar(t)) {
        ARENA_PUSH(&l->arena, scalars,
                   t == TYPE_PTR      ? build_cast(&l->at, OP_PTRTOINT, TYPE_I64, x)
                   : type_is_float(t) ? lift_as_bits(l, x)
                                      : x);
        return;
    }
    for (uint32_t i = 0; i < type_info(m, t)->count; i++)
        flatten(l, (type_is_vector(m, t) ? build_extract_lane : build_extract_field)(&l->at, x, i),
                scalars);
}

static Value assemble(Lifter *l, Type t, const Value **next)
{
    const Module *m = l->m;
    if (type_is_scalar(t)) {
        Value x = *(*next)++;
        return t == TYPE_PTR      ? build_cast(&l->at, OP_INTTOPTR, t, x)
               : type_is_float(t) ? lift_as_float(l, x)
                                  : x;
    }
    Value whole = const_poison(lifted_func(l), t);
    for (uint32_t i = 0; i < type_info(m, t)->count; i++) {
        Value member = assemble(l, type_member(m, t, i), next);
        whole = (type_is_vector(m, t) ? build_insert_lane : build_insert_field)(&l->at, whole,
                                                                                member, i);
    }
    return whole;
}

/* Homes */

/* The bits above `x` stay junk. */
static void write_word(Lifter *l, const AbiPart *part, uint32_t word, Value x, int64_t base)
{
    uint32_t bits = lift_width(l, x);
    uint32_t room = part->home == HOME_STACK ? 8U << ceil_log2((bits + 7) / 8) : WORD_BITS;
    x = bits < room ? lift_join(l, lift_junk(l, room - bits), x) : x;
    if (part->home == HOME_STACK)
        lift_store(l, frame_address(l, base + part->at + word * (int64_t)sizeof(uint64_t)), x);
    else if (part->home == HOME_VECTOR)
        l->state.vectors[part->at].halves[word] = x;
    else
        l->state.integers[part->at] = x;
}

static Value read_word(Lifter *l, const AbiPart *part, uint32_t word, uint32_t bits, int64_t base)
{
    Value x = part->home == HOME_VECTOR    ? l->state.vectors[part->at].halves[word]
              : part->home == HOME_INTEGER ? l->state.integers[part->at]
                                           : NO_VALUE;
    int64_t start = base + part->at + word * (int64_t)sizeof(uint64_t);
    return lift_part(
        l, x ? x : slots_read(l, &l->state.slots, (Span){start, start + (bits + 7) / 8}), 0, bits);
}

void give_value(Lifter *l, const AbiParts *parts, uint32_t argument, Value x, int64_t base)
{
    IdList scalars = {0};
    flatten(l, x, &scalars);
    for (const AbiPart *part = parts->items; part < parts->items + parts->count; part++) {
        if (part->argument != argument)
            continue;
        const Value *lanes = scalars.items + part->scalar;
        if (part->lanes == 1) {
            Value bits = lift_part(l, *lanes, part->shift, part->bits);
            write_word(l, part, 0, lift_resize(l, bits, part->extended_bits, part->is_signed),
                       base);
            continue;
        }
        VectorValue vector = lift_from_lanes(l, lanes, part->lanes);
        for (uint32_t word = 0; word < part->bits / WORD_BITS; word++)
            write_word(l, part, word, vector.halves[word], base);
    }
}

/* Only poison may be passed without the extension that the convention asks for. */
static Value take_scalar(Lifter *l, const AbiPart *part, int64_t base)
{
    Value whole = read_word(l, part, 0, part->extended_bits, base);
    Value bits = lift_part(l, whole, 0, part->bits);
    Value extended = lift_resize(l, bits, part->extended_bits, part->is_signed);
    return lift_select(l, lift_compare(l, PRED_EQ, whole, extended), bits,
                       const_poison(lifted_func(l), part->bits));
}

Value take_value(Lifter *l, const AbiParts *parts, uint32_t argument, Type t, int64_t base)
{
    IdList scalars = {0};
    for (const AbiPart *part = parts->items; part < parts->items + parts->count; part++) {
        if (part->argument != argument)
            continue;
        VectorValue vector = {{NO_VALUE}};
        for (uint32_t word = 0; part->lanes > 1 && word < part->bits / WORD_BITS; word++)
            vector.halves[word] = read_word(l, part, word, WORD_BITS, base);
        for (uint32_t i = 0; i < part->lanes; i++) {
            Value x = part->lanes > 1 ? lift_lane(l, vector, scalar_bits(part->type), i)
                                      : take_scalar(l, part, base);
            ARENA_PUSH(&l->arena, &scalars, part->shift ? lift_join(l, x, VEC_POP(&scalars)) : x);
        }
    }
    const Value *next = scalars.items;
    return assemble(l, t, &next);
}

void clobber_registers(Lifter *l, bool all)
{
    const Abi *abi = l->abi;
    MachineState *state = &l->state;
    for (uint32_t i = 0; i < abi->register_count; i++)
        if (all || !(abi->preserved_integers >> i & 1 || i == abi->stack_pointer))
            state->integers[i] = lift_junk(l, TYPE_I64);
    /* On x86-64 the numbers past the last register hold the upper parts. */
    for (uint32_t i = 0; i < MAX_REGISTERS; i++) {
        if (all || !(abi->preserved_vectors >> i & 1))
            state->vectors[i].halves[0] = lift_junk(l, TYPE_I64);
        state->vectors[i].halves[1] = lift_junk(l, TYPE_I64);
    }
    for (Condition i = 0; i < CONDITION_COUNT; i++)
        state->conditions.of[i] = lift_junk(l, TYPE_I1);
}
