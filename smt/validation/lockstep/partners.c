/* Guesses which of the target's values stands for each input of the source's segment. Evidence
 * comes from how the two are made, and from their being put to the same use. */
#include "smt/validation/lockstep/segment.h"

enum { MAX_DEPTH = 8, MAX_LEAVES = 12, MAX_CANDIDATES = 400 };

/* Points. */
enum {
    SAME_ARGUMENT = 60,
    SAME_ANCHOR = 30,
    SAME_COARSE = 8,
    SAME_FINE = 14,
    SAME_BLOCK = 8,
    SAME_NAME = 20,
    SAME_USE = 24,
    SAME_EFFECT = 14,
    MOST_FOR_USES = 72,
    BOTH_INPUTS = 4,
    ENOUGH = 12,
};

typedef struct Guesser {
    Segment *s;
    const Func *f[SIDE_COUNT];
    const Alignment *alignment;
    IdMap votes;    /* by pair */
    IdMap compared; /* by pair */
    ValueSet candidates;
} Guesser;

static uint64_t key_of(Value source, Value target)
{
    return (uint64_t)source << 32 | target;
}

static void vote(Guesser *g, Value source, Value target, uint32_t points)
{
    uint64_t key = key_of(source, target);
    idmap_put(&g->votes, key, MIN(idmap_get(&g->votes, key) + points, MOST_FOR_USES));
}

/* Uses */

static bool is_transparent(const Guesser *g, Side side, Value v)
{
    return is_pure(g->f[side], v) ||
           (value_op(g->f[side], v) == OP_PHI && segment_defines(g->s, side, v));
}

/* The inputs that `v` is made from. */
static IdList inputs_below(const Guesser *g, Side side, Value v)
{
    const Func *f = g->f[side];
    ValueSet seen = {.has = {g->s->arena}};
    IdList inputs = {0};
    value_set_add(&seen, v);
    for (uint32_t i = 0; i < MIN(seen.list.count, 4 * MAX_LEAVES) && inputs.count < MAX_LEAVES;
         i++) {
        v = seen.list.items[i];
        if (value_set_has(&g->s->inputs[side], v))
            ARENA_PUSH(g->s->arena, &inputs, v);
        for (uint32_t j = 0; is_transparent(g, side, v) && j < operand_count(f, v); j++)
            value_set_add(&seen, operand(f, v, j));
    }
    return inputs;
}

/* How `v` moves when its input does, however it is written. 0 for an input that is computed. */
static uint64_t effect_on(const Guesser *g, Side side, Value v, Value input)
{
    const Fingerprint *prints = g->alignment->prints[side];
    return is_pure(g->f[side], input)
               ? 0
               : nudged_print(g->f[side], prints, v, input) - prints[v].coarse;
}

static void vote_loosely(Guesser *g, Value source, Value target)
{
    IdList sources = inputs_below(g, SOURCE, source), targets = inputs_below(g, TARGET, target);
    uint64_t effects[MAX_LEAVES];
    for (uint32_t j = 0; j < targets.count; j++)
        effects[j] = effect_on(g, TARGET, target, targets.items[j]);
    for (uint32_t i = 0; i < sources.count; i++) {
        uint64_t effect = effect_on(g, SOURCE, source, sources.items[i]);
        for (uint32_t j = 0; j < targets.count; j++)
            vote(g, sources.items[i], targets.items[j],
                 effect && effect == effects[j]
                     ? SAME_EFFECT
                     : MAX(SAME_USE / (sources.count + targets.count), 1));
    }
}

static bool same_print(const Guesser *g, Value source, Value target)
{
    return g->alignment->prints[SOURCE][source].fine == g->alignment->prints[TARGET][target].fine;
}

static void compare_uses(Guesser *g, Value source, Value target, uint32_t depth);

static void compare_operands(Guesser *g, Value source, Value target, uint32_t depth)
{
    const Func *f = g->f[SOURCE], *h = g->f[TARGET];
    uint32_t count = MIN(operand_count(f, source), operand_count(h, target));
    bool is_swapped = count == 2 && !same_print(g, operand(f, source, 0), operand(h, target, 0)) &&
                      (same_print(g, operand(f, source, 0), operand(h, target, 1)) ||
                       same_print(g, operand(f, source, 1), operand(h, target, 0)));
    for (uint32_t i = 0; i < count; i++)
        compare_uses(g, operand(f, source, i), operand(h, target, i ^ is_swapped), depth + 1);
}

/* The two are put to the same use. */
static void compare_uses(Guesser *g, Value source, Value target, uint32_t depth)
{
    const Func *f = g->f[SOURCE], *h = g->f[TARGET];
    bool is_input = value_set_has(&g->s->inputs[SOURCE], source);
    if (is_input &&
        (value_set_has(&g->s->inputs[TARGET], target) || value_is_constant(h, target))) {
        vote(g, source, target, SAME_USE);
        value_set_add(&g->candidates, target);
        if (!is_pure(f, source) || !is_pure(h, target))
            return;
    }
    if (depth > MAX_DEPTH || idmap_get(&g->compared, key_of(source, target)))
        return;
    idmap_put(&g->compared, key_of(source, target), 1);
    if (is_pure(f, source) && value_op(f, source) == value_op(h, target) &&
        operand_count(f, source) == operand_count(h, target))
        compare_operands(g, source, target, depth);
    else
        vote_loosely(g, source, target);
}

/* The cutpoint's phi, if only one edge of the segment leads there, is its operand on that edge. */
static IdList arriving(const Guesser *g, Side side, Value v, Block b)
{
    const Func *f = g->f[side];
    IdList values = {0};
    bool is_own_phi = value_op(f, v) == OP_PHI && value_block(f, v) == b;
    for (uint32_t i = 0; is_own_phi && i < pred_count(f, b) && values.count < MAX_LEAVES; i++)
        if (value_set_has(&g->s->blocks[side], block_pred(f, b, i)))
            ARENA_PUSH(g->s->arena, &values, operand(f, v, i));
    if (!is_own_phi)
        ARENA_PUSH(g->s->arena, &values, v);
    return values;
}

static void compare_shown(Guesser *g, const SegmentExit *exit, Binding shown)
{
    IdList sources = arriving(g, SOURCE, shown.values[SOURCE], exit->cutpoint->blocks[SOURCE]);
    IdList targets = arriving(g, TARGET, shown.values[TARGET], exit->cutpoint->blocks[TARGET]);
    for (uint32_t i = 0; i < sources.count; i++)
        for (uint32_t j = 0; j < targets.count; j++)
            if (sources.count + targets.count == 2 ||
                same_print(g, sources.items[i], targets.items[j]))
                compare_uses(g, sources.items[i], targets.items[j], 0);
            else if (!value_is_constant(g->f[TARGET], targets.items[j]))
                vote_loosely(g, sources.items[i], targets.items[j]);
}

static void gather_votes(Guesser *g)
{
    const Segment *s = g->s;
    for (uint32_t i = 0; i < s->blocks[SOURCE].list.count; i++)
        EACH_INST (v, g->f[SOURCE], s->blocks[SOURCE].list.items[i]) {
            Value other = g->alignment->values[SOURCE][v];
            if (other && segment_defines(s, TARGET, other))
                compare_operands(g, v, other, 0);
        }
    for (uint32_t i = 0; i < s->exits.count; i++)
        for (uint32_t j = 0; j < s->exits.items[i].shown.count; j++)
            compare_shown(g, &s->exits.items[i], s->exits.items[i].shown.items[j]);
}

/* Definitions */

static bool derives_from_local(const Func *f, Value v, uint32_t depth)
{
    bool found = is_local(f, v) || depth > MAX_DEPTH;
    for (uint32_t i = 0; !found && is_pure(f, v) && i < operand_count(f, v); i++)
        found = derives_from_local(f, operand(f, v, i), depth + 1);
    return found;
}

static bool may_be_widened(const Segment *s, Value source, Value target)
{
    Body *bodies = s->lockstep->bodies;
    Type narrow = value_type(bodies[SOURCE].f, source), wide = value_type(bodies[TARGET].f, target);
    return value_op(bodies[SOURCE].f, source) == OP_PHI &&
           value_op(bodies[TARGET].f, target) == OP_PHI && type_is_word(narrow) &&
           type_is_word(wide) && narrow != TYPE_I1 && scalar_bits(narrow) < scalar_bits(wide) &&
           s->lockstep->alignment.blocks[SOURCE][value_block(bodies[SOURCE].f, source)] ==
               value_block(bodies[TARGET].f, target) &&
           !may_be_undef(&bodies[TARGET], target);
}

static bool may_be_converted(Type source, Type target, bool needs_same_width)
{
    return type_is_word(target) && type_is_scalar(source) &&
           (scalar_bits(source) == scalar_bits(target) ||
            (type_is_word(source) && !needs_same_width));
}

/* A pure value is computed again if it can be, and a local only ever stands for another. */
static bool may_pair(const Segment *s, Value source, Value target)
{
    const Func *f = s->lockstep->bodies[SOURCE].f, *h = s->lockstep->bodies[TARGET].f;
    if (!target || !is_available(&s->lockstep->bodies[TARGET], target, s->start->blocks[TARGET]))
        return false;
    if (!types_equal(f->module, value_type(f, source), h->module, value_type(h, target))) {
        if (!s->lockstep->bodies->is_flat)
            return may_be_widened(s, source, target);
        if (!may_be_converted(value_type(f, source), value_type(h, target),
                              is_repeatable(f, source)))
            return false;
    }
    if (is_repeatable(f, source))
        return value_is_inst_or_arg(h, target) && !is_repeatable(h, target) &&
               !derives_from_local(f, source, 0);
    return !is_local(f, source) || is_local(h, target);
}

static uint32_t likeness(const Segment *s, Value source, Value target)
{
    const Func *f = s->lockstep->bodies[SOURCE].f, *h = s->lockstep->bodies[TARGET].f;
    const Alignment *alignment = &s->lockstep->alignment;
    Fingerprint a = alignment->prints[SOURCE][source], b = alignment->prints[TARGET][target];
    if (value_op(f, source) == OP_ARG)
        return source == target && value_op(h, target) == OP_ARG ? SAME_ARGUMENT : 0;
    bool are_phis = value_op(f, source) == OP_PHI && value_op(h, target) == OP_PHI;
    const char *name = value_name(f, source);
    return (alignment->values[SOURCE][source] == target ? SAME_ANCHOR : 0U) +
           (a.coarse == b.coarse && !are_phis ? SAME_COARSE : 0U) +
           (a.fine == b.fine ? SAME_FINE : 0U) +
           (are_phis && value_type(f, source) == value_type(h, target)) +
           (*name && !strcmp(name, value_name(h, target)) ? SAME_NAME : 0U) +
           (are_phis && alignment->blocks[SOURCE][value_block(f, source)] == value_block(h, target)
                ? SAME_BLOCK
                : 0U);
}

/* By its definition alone. */
static Value evident_partner(const Segment *s, Value v)
{
    const Func *f = s->lockstep->bodies[SOURCE].f, *h = s->lockstep->bodies[TARGET].f;
    const Alignment *alignment = &s->lockstep->alignment;
    Value found = value_op(f, v) == OP_ARG ? v : alignment->values[SOURCE][v];
    Block other =
        value_op(f, v) == OP_PHI ? alignment->blocks[SOURCE][value_block(f, v)] : NO_BLOCK;
    uint32_t best = SAME_BLOCK + SAME_FINE - 1;
    for (Value phi = other ? block_at(h, other)->first : NO_VALUE; value_op(h, phi) == OP_PHI;
         phi = inst_at(h, phi)->next) {
        uint32_t points = likeness(s, v, phi);
        found = points > best ? phi : points == best ? NO_VALUE : found;
        best = MAX(best, points);
    }
    return may_pair(s, v, found) ? found : NO_VALUE;
}

Value guessed_partner(const Segment *s, Value v)
{
    Value guess = idmap_get(&s->guesses, v);
    return guess ? guess : evident_partner(s, v);
}

/* Choosing */

typedef struct Offer {
    uint32_t points;
    Binding binding;
} Offer;

typedef VEC(Offer) Offers;

static int compare_offers(const void *a, const void *b)
{
    const Offer *x = a, *y = b;
    uint64_t p = key_of(x->binding.values[SOURCE], x->binding.values[TARGET]);
    uint64_t q = key_of(y->binding.values[SOURCE], y->binding.values[TARGET]);
    return x->points != y->points ? (x->points < y->points ? 1 : -1) : (p > q) - (p < q);
}

static void add_offers(Guesser *g, Value source, Offers *offers)
{
    const Segment *s = g->s;
    for (uint32_t i = 0; i < MIN(g->candidates.list.count, MAX_CANDIDATES); i++) {
        Value target = g->candidates.list.items[i];
        if (!may_pair(s, source, target))
            continue;
        uint32_t points =
            likeness(s, source, target) + idmap_get(&g->votes, key_of(source, target));
        /* A load that left its loop looks the same, but a phi now stands for it. */
        if (!value_set_has(&s->inputs[TARGET], target) && !value_is_constant(g->f[TARGET], target))
            points = MIN(points, SAME_USE - 1);
        if (!is_repeatable(g->f[SOURCE], source) && !is_repeatable(g->f[TARGET], target) &&
            value_set_has(&s->inputs[TARGET], target))
            points += BOTH_INPUTS;
        if (points >= ENOUGH)
            ARENA_PUSH(s->arena, offers, (Offer){points, {{source, target}}});
    }
}

/* Best first. A value of the target is taken twice only if the source's has no other offer, as when
 * two loads were merged; and a pure value of the source gets only one that would be left over. */
static void accept_offers(Guesser *g, Offers offers)
{
    Segment *s = g->s;
    IdMap taken = {s->arena};
    for (uint32_t i = 0; i < s->start->bindings.count; i++)
        idmap_put(&taken, s->start->bindings.items[i].values[TARGET], 1);
    enum { FIRST_CHOICE, LEFT_OVER, SHARED, ROUND_COUNT };
    for (uint32_t round = FIRST_CHOICE; round < ROUND_COUNT; round++)
        for (uint32_t i = 0; i < offers.count; i++) {
            Value source = offers.items[i].binding.values[SOURCE];
            Value target = offers.items[i].binding.values[TARGET];
            bool is_taken = idmap_get(&taken, target) && !value_is_constant(g->f[TARGET], target);
            if (idmap_get(&s->guesses, source) || (is_taken && round != SHARED) ||
                is_repeatable(g->f[SOURCE], source) != (round == LEFT_OVER))
                continue;
            idmap_put(&s->guesses, source, target);
            idmap_put(&taken, target, 1);
        }
}

void guess_partners(Segment *s)
{
    Lockstep *lockstep = s->lockstep;
    Guesser g = {s,
                 {lockstep->bodies[SOURCE].f, lockstep->bodies[TARGET].f},
                 &lockstep->alignment,
                 {s->arena},
                 {s->arena},
                 {.has = {s->arena}}};
    const IdList *sources = &s->inputs[SOURCE].list;
    for (uint32_t i = 0; i < s->inputs[TARGET].list.count; i++)
        value_set_add(&g.candidates, s->inputs[TARGET].list.items[i]);
    for (uint32_t i = 0; i < sources->count; i++)
        if (evident_partner(s, sources->items[i]))
            value_set_add(&g.candidates, evident_partner(s, sources->items[i]));
    gather_votes(&g);
    Offers offers = {0};
    for (uint32_t i = 0; i < sources->count; i++)
        if (!idmap_get(&s->start->bound, sources->items[i]))
            add_offers(&g, sources->items[i], &offers);
    if (offers.count)
        qsort(offers.items, offers.count, sizeof *offers.items, compare_offers);
    accept_offers(&g, offers);
}
