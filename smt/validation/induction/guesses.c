/* Guesses what each of the source's scalars is, in terms of the target's: a copy of one, the sum of
 * a vector's lanes, or a counter.
 *
 * Copies are found by colouring. All scalars start with one colour, a number, and each in turn
 * takes a new one from its first and next values under the old colours. CarriedScalars that are
 * equal by induction keep equal colours, whatever they are called and however they are computed. */
#include "optimizer/support/bits.h"
#include "smt/semantics/values.h"
#include "smt/validation/induction/plan.h"

#include <string.h>

enum { COLOUR_ROUNDS = 4, MAX_COPIES = 3, LEAST_LIKENESS = 3 };

static const uint32_t colour_samples[COLOUR_COUNT] = {
    2, 5, 7, SMALL_SAMPLES, BLENDED_SAMPLE, BLENDED_SAMPLE + 1};

static CarriedScalars all_scalars(const Induction *in, Arena *arena)
{
    CarriedScalars all = {0};
    for (uint32_t i = 0; i < in->pairs.count; i++)
        for (Side side = SOURCE; side < SIDE_COUNT && in->pairs.items[i]->is_reached[SOURCE];
             side++)
            for (uint32_t j = 0; j < in->pairs.items[i]->scalars[side].count; j++)
                ARENA_PUSH(arena, &all, in->pairs.items[i]->scalars[side].items[j]);
    return all;
}

void colour_scalars(Induction *in)
{
    CarriedScalars all = all_scalars(in, &in->simulation.arena);
    for (uint32_t c = 0; c < COLOUR_COUNT; c++) {
        Sample sample = sample_new(in->t, colour_samples[c]);
        for (uint32_t round = 0; round < COLOUR_ROUNDS; round++) {
            valuation_clear(&sample.valuation);
            for (uint32_t i = 0; i < all.count; i++)
                valuation_set(&sample.valuation, all.items[i]->number,
                              round ? all.items[i]->colours[c] : c + 1);
            for (uint32_t i = 0; i < all.count; i++) {
                CarriedScalar *scalar = all.items[i];
                scalar->colours[c] =
                    (uint64_t)(sample_value(&sample, scalar->surveyed[AT_ENTRY]) * 2 +
                               sample_value(&sample, scalar->surveyed[AT_LATCH]));
            }
        }
        valuation_free(&sample.valuation);
    }
}

/* 1 if both are the same constant in their low bits, -1 if they are different ones, else 0. */
static int compare_constants(const Terms *t, Term x, Term y, uint64_t mask)
{
    if (!x || !y || !term_is_const(t, x) || !term_is_const(t, y))
        return 0;
    return (term_node(t, x).aux ^ term_node(t, y).aux) & mask ? -1 : 1;
}

static bool may_copy(const Induction *in, const CarriedScalar *source, const CarriedScalar *target)
{
    if (in->w->is_flat && (type_is_pointer(source->type) || source->type == TYPE_I1))
        return scalar_bits(target->type) >= scalar_bits(source->type);
    if (type_is_int(source->type) && type_is_int(target->type))
        return source->type == target->type || (source->type > TYPE_I1 && target->type > TYPE_I1);
    return source->type == target->type ||
           (scalar_bits(source->type) == scalar_bits(target->type) &&
            !type_is_pointer(source->type) && !type_is_pointer(target->type));
}

static uint32_t likeness(const Induction *in, const LoopPair *pair, const CarriedScalar *source,
                         const CarriedScalar *target)
{
    const Func *f = pair->sites[SOURCE]->frame->f, *g = pair->sites[TARGET]->frame->f;
    uint64_t mask = low_mask(MIN(scalar_bits(source->type), scalar_bits(target->type)));
    int steps = compare_constants(in->t, source->step, target->step, mask);
    int starts =
        compare_constants(in->t, source->surveyed[AT_ENTRY], target->surveyed[AT_ENTRY], mask);
    if (source->starts_open)
        starts = 0;
    if (!may_copy(in, source, target) ||
        (!value_is_used(g, target->value) &&
         !(source->value && !value_is_used(f, source->value))) ||
        steps < 0 || starts < 0)
        return 0;
    uint32_t score = 3U * (steps > 0) + (starts > 0) + (source->type == target->type);
    for (uint32_t c = 0; c < COLOUR_COUNT; c++)
        score += (source->colours[c] ^ target->colours[c]) & mask ? 0
                 : source->type == TYPE_I1                        ? 2
                                                                  : 4;
    if (!source->value || source->lane != target->lane)
        return score;
    const char *name = value_name(f, source->value);
    uint32_t line = inst_at(f, source->value)->line;
    score += 6U * (*name && strcmp(name, value_name(g, target->value)) == 0);
    score += 4U * (f->module == g->module && line && line == inst_at(g, target->value)->line);
    score +=
        6U * (f->module == g->module && f->symbol == g->symbol && source->value == target->value);
    return score + 2U * (!source->step == !target->step && source->type == target->type);
}

static void add_guess(Induction *in, CarriedScalar *scalar, Guess guess)
{
    ARENA_PUSH(in->arena, &scalar->guesses, guess);
}

static void guess_copies(Induction *in, const LoopPair *pair, CarriedScalar *scalar)
{
    const CarriedScalars *targets = &pair->scalars[TARGET];
    uint32_t *scores = ARENA_ARRAY(&in->simulation.arena, uint32_t, targets->count + 1),
             width = scalar_bits(scalar->type);
    for (uint32_t i = 0; i < targets->count; i++)
        scores[i] = likeness(in, pair, scalar, targets->items[i]);
    for (uint32_t taken = 0; taken < MAX_COPIES && targets->count; taken++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < targets->count; i++)
            best = scores[i] > scores[best] ? i : best;
        if (scores[best] < LEAST_LIKENESS)
            return;
        const CarriedScalar *copied = targets->items[best];
        add_guess(in, scalar,
                  (Guess){term_sext(in->t, copied->number, width), copied->poison, copied});
        if (width > scalar_bits(copied->type))
            add_guess(in, scalar,
                      (Guess){term_zext(in->t, copied->number, width), copied->poison, copied});
        scores[best] = 0;
    }
}

static bool has_guessed(const CarriedScalar *scalar, const CarriedScalar *copied, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (scalar->guesses.items[i].copied == copied)
            return true;
    return false;
}

void guess_again(Induction *in, const LoopPair *pair, CarriedScalar *scalar)
{
    uint32_t next = ++scalar->guess;
    Term start = scalar->actual[AT_ENTRY].bits;
    for (uint32_t i = 0;
         i < pair->scalars[TARGET].count && scalar->side == SOURCE && !term_is_const(in->t, start);
         i++) {
        const CarriedScalar *copied = pair->scalars[TARGET].items[i];
        if (copied->actual[AT_ENTRY].bits != start || !may_copy(in, scalar, copied) ||
            has_guessed(scalar, copied, next))
            continue;
        add_guess(in, scalar, (Guess){0});
        Guess *guesses = scalar->guesses.items;
        memmove(guesses + next + 1, guesses + next,
                (scalar->guesses.count - next - 1) * sizeof *guesses);
        guesses[next] = (Guess){copied->number, copied->poison, copied};
        return;
    }
}

static Term combined(Induction *in, Op op, Type type, Term x, Term y)
{
    Operation operation = {op, .operand_type = type, type,
                           .operands = {{x, TERM_FALSE}, {y, TERM_FALSE}}};
    return x ? encode_operation(&(Chooser){in->t}, &operation).result.bits : y;
}

/* The lanes of the target's vector `phi`, or of all its vectors that fit if that is NO_VALUE. */
static void guess_reduction(Induction *in, const LoopPair *pair, CarriedScalar *scalar, Op op,
                            Value phi)
{
    const Func *f = pair->sites[TARGET]->frame->f;
    Term total = NO_TERM, first = NO_TERM;
    for (uint32_t i = 0; i < pair->scalars[TARGET].count; i++) {
        const CarriedScalar *lane = pair->scalars[TARGET].items[i];
        if (lane->type != scalar->type || lane->step || (phi && lane->value != phi) ||
            !type_is_vector(f->module, value_type(f, lane->value)))
            continue;
        total = combined(in, op, scalar->type, total, lane->number);
        first = combined(in, op, scalar->type, first, lane->start);
    }
    if (!total)
        return;
    if (op == OP_ADD || op == OP_XOR)
        total = (op == OP_ADD ? term_sub : term_xor)(in->t, total, first);
    if (op == OP_MUL)
        add_guess(in, scalar, (Guess){total, scalar->poison});
    add_guess(in, scalar,
              (Guess){combined(in, op, scalar->type, scalar->start, total), scalar->poison});
}

static void guess_reductions(Induction *in, const LoopPair *pair, CarriedScalar *scalar)
{
    const Func *f = pair->sites[TARGET]->frame->f;
    const CarriedScalars *lanes = &pair->scalars[TARGET];
    for (Op op = 0; op < OP_COUNT; op++) {
        if (op_shape(op) != SHAPE_INT_REDUCE)
            continue;
        bool is_used = false;
        for (Value v = 1; v < f->insts.count; v++)
            is_used |= value_op(f, v) == op && value_type(f, v) == scalar->type;
        uint32_t before = scalar->guesses.count;
        for (uint32_t i = 0; is_used && i < lanes->count; i++)
            if (lanes->items[i]->lane == 1)
                guess_reduction(in, pair, scalar, reduced_op(op), lanes->items[i]->value);
        if (scalar->guesses.count > before + 1)
            guess_reduction(in, pair, scalar, reduced_op(op), NO_VALUE);
    }
}

static void guess_constant(Induction *in, CarriedScalar *scalar)
{
    add_guess(in, scalar, (Guess){scalar->start, scalar->start_poison});
}

static void guess_counter(Induction *in, const LoopPair *pair, CarriedScalar *scalar)
{
    Term distance =
        term_mul(in->t, scalar->step, term_zext(in->t, pair->counter, scalar_bits(scalar->type)));
    add_guess(in, scalar, (Guess){term_add(in->t, scalar->start, distance), scalar->poison});
}

static void guess_source_scalar(Induction *in, LoopPair *pair, CarriedScalar *scalar)
{
    if (scalar->is_constant)
        guess_constant(in, scalar);
    if (pair->sites[TARGET] && pair->schedule.stride > 1 && !scalar->step)
        guess_reductions(in, pair, scalar);
    if (pair->sites[TARGET])
        guess_copies(in, pair, scalar);
    if (scalar->step && pair->is_deep)
        guess_counter(in, pair, scalar);
    else if (scalar->value && !scalar->guesses.count && pair->sites[TARGET] && !scalar->step)
        guess_constant(in, scalar);
}

void make_guesses(Induction *in, LoopPair *pair)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < pair->scalars[side].count; i++) {
            CarriedScalar *scalar = pair->scalars[side].items[i];
            scalar->guess = scalar->guesses.count = 0;
            if (side == SOURCE)
                guess_source_scalar(in, pair, scalar);
            else if (scalar->is_constant)
                guess_constant(in, scalar);
            else if (scalar->step && pair->is_deep)
                guess_counter(in, pair, scalar);
        }
}
