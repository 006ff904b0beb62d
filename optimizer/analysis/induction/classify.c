/* Classifies a loop's values by the strongly connected components of its SSA graph (Gerlek, Stoltz
 * and Wolfe, "Beyond Induction Variables"). Tarjan's walk finishes a component after everything
 * that it uses, so a value on no cycle is simply derived from its operands.
 *
 * A cycle through one header phi k is solved by pretending that k is invariant and deriving the
 * rest of the cycle. That gives the update as a SCEV in k, whose form names the class. */
#include "optimizer/analysis/induction/internal.h"

#include <string.h>

#define FINISHED UINT32_MAX

enum { MAX_SCEVS = 1 << 15, MAX_LOOP_SIZE = 50000 };

typedef struct Walk {
    Inductions *inductions;
    const Func *f;
    LoopId loop;
    Block header;
    uint32_t visits;
    IdList *components;
} Walk;

static bool is_header_phi(const Walk *walk, Value v)
{
    return value_op(walk->f, v) == OP_PHI && value_block(walk->f, v) == walk->header;
}

static bool is_back_edge(const Walk *walk, uint32_t index)
{
    return loop_contains(walk->inductions->loops, walk->loop,
                         block_pred(walk->f, walk->header, index));
}

/* What a header phi takes over all its back edges, or over all its other edges. */
static Views incoming(const Walk *walk, Value phi, bool over_back_edges)
{
    Views result = {0};
    bool first = true;
    for (uint32_t i = 0; i < operand_count(walk->f, phi); i++) {
        if (is_back_edge(walk, i) != over_back_edges)
            continue;
        Views views = induction_views(walk->inductions, walk->loop, operand(walk->f, phi, i));
        result = first ? views : induction_merge(result, views);
        first = false;
    }
    return result;
}

static Value only_update(const Walk *walk, Value phi)
{
    Value update = NO_VALUE;
    for (uint32_t i = 0; i < operand_count(walk->f, phi); i++) {
        if (!is_back_edge(walk, i))
            continue;
        if (update && update != operand(walk->f, phi, i))
            return NO_VALUE;
        update = operand(walk->f, phi, i);
    }
    return update;
}

static Scev start_of(const Walk *walk, Views views, View view)
{
    const Induction *x = induction_view(walk->inductions, walk->loop, views, view);
    return x ? x->start : NO_SCEV;
}

static void describe(const Walk *walk, Value v, Views views)
{
    induction_state(walk->inductions, v)->inside = views;
}

static void derive_members(const Walk *walk, const Value *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!is_header_phi(walk, members[i])) {
            Views views = induction_derive(walk->inductions, walk->loop, members[i]);
            induction_state(walk->inductions, members[i])->inside = views;
        }
}

/* Solving one cycle */

typedef struct Recurrence {
    Inductions *inductions;
    Scevs *pool;
    LoopId loop;
    Scev self; /* the phi, as an atom */
    Scev start;
} Recurrence;

static Scev without_self(const Recurrence *r, Scev x)
{
    return scev_mentions(r->pool, x, r->self) ? NO_SCEV : x;
}

/* `next` is `current` plus something that is invariant or linear. */
static const Induction *solve_sum(const Recurrence *r, Scev current, const Induction *next)
{
    if (!next || (next->kind != INDUCTION_INVARIANT && next->kind != INDUCTION_LINEAR) ||
        (next->type == TYPE_PTR && scev_base(r->pool, next->start) != r->self))
        return NULL;
    Scev step = without_self(r, scev_subtract(r->pool, next->start, current));
    if (next->kind == INDUCTION_INVARIANT)
        return induction_linear(r->inductions, r->start, step);
    return induction_intern(r->inductions, (Induction){.kind = INDUCTION_POLYNOMIAL,
                                                       .start = r->start,
                                                       .step = step,
                                                       .growth = without_self(r, next->step)});
}

static const Induction *geometric(const Recurrence *r, Op op, Scev ratio)
{
    Scev zero = scev_constant(r->pool, scev_type(r->pool, r->start), 0);
    return induction_intern(r->inductions, (Induction){.kind = INDUCTION_GEOMETRIC,
                                                       .op = op,
                                                       .start = r->start,
                                                       .step = ratio,
                                                       .offset = zero});
}

static const Induction *alternating(const Recurrence *r, Scev second)
{
    return induction_periodic(r->inductions, (Scev[]){r->start, second}, 2);
}

static const Induction *solve_shift(const Recurrence *r, Op op, Scev amount)
{
    Type t = scev_type(r->pool, r->start);
    int64_t known;
    if (!scev_is_constant(r->pool, amount, &known) || (uint64_t)known >= scalar_bits(t))
        return NULL;
    /* Shifting a negative number rounds down, and dividing it does not. */
    if (op == OP_ASHR && induction_entry_facts(r->inductions, r->loop, r->start).signed_min < 0)
        return NULL;
    return geometric(r, OP_UDIV, scev_constant(r->pool, t, UINT64_C(1) << known));
}

/* k = k op c */
static const Induction *solve_operation(const Recurrence *r, const ScevNode *next)
{
    if (op_shape(next->op) != SHAPE_INT_BINARY)
        return NULL;
    bool swapped = op_has(next->op, TRAIT_COMMUTES) && next->operands[1] == r->self;
    Scev c = without_self(r, next->operands[!swapped]);
    if (next->operands[swapped] != r->self || !c)
        return NULL;
    Scev second = scev_binary(r->pool, next->op, r->start, c);
    switch (next->op) {
    case OP_MUL:
    case OP_SDIV:
    case OP_UDIV: return geometric(r, next->op, c);
    case OP_SHL: return NULL;
    case OP_LSHR:
    case OP_ASHR: return solve_shift(r, next->op, c);
    case OP_XOR: return alternating(r, second);
    /* The others (remainders, and, or, minimum, maximum) change nothing the second time. */
    default:
        return induction_wrap(r->inductions, r->start, induction_invariant(r->inductions, second));
    }
}

/* k = extend(truncate(k) + c), for a start that survives the round trip. */
static const Induction *solve_narrow(const Recurrence *r, const ScevNode *next)
{
    if (next->op != OP_SEXT && next->op != OP_ZEXT)
        return NULL;
    Type narrow = scev_type(r->pool, next->operands[0]);
    if (!induction_fits(r->inductions, r->loop, r->start, narrow, next->op))
        return NULL;
    Scev current = scev_resize(r->pool, narrow, r->self, false);
    Scev step = without_self(r, scev_subtract(r->pool, next->operands[0], current));
    const Induction *linear =
        induction_linear(r->inductions, scev_resize(r->pool, narrow, r->start, false), step);
    return induction_resize(r->inductions, next->type, linear, next->op == OP_SEXT);
}

typedef struct Substitution {
    Value v;
    uint64_t bits;
} Substitution;

static bool substitute(void *context, Value v, uint64_t *bits)
{
    const Substitution *substitution = context;
    *bits = substitution->bits;
    return v == substitution->v;
}

/* An update that exchanges 0 and 1, as k = (k == 0) does. */
static const Induction *solve_toggle(const Recurrence *r, Scev next)
{
    for (uint64_t bit = 0; bit <= 1; bit++) {
        Substitution substitution = {scev_node(r->pool, r->self)->value, bit};
        uint64_t result;
        if (!scev_evaluate(r->pool, next, substitute, &substitution, &result) || result != !bit)
            return NULL;
    }
    if (induction_entry_facts(r->inductions, r->loop, r->start).unsigned_max > 1)
        return NULL;
    Scev one = scev_constant(r->pool, scev_type(r->pool, next), 1);
    return alternating(r, scev_binary(r->pool, OP_XOR, r->start, one));
}

static const Induction *solve(const Recurrence *r, const Induction *next)
{
    const Induction *result = solve_sum(r, r->self, next);
    if (result || !next || next->kind != INDUCTION_INVARIANT || next->type == TYPE_PTR)
        return result;
    Scev mirror = without_self(r, scev_add(r->pool, next->start, r->self));
    if (mirror)
        return alternating(r, scev_subtract(r->pool, mirror, r->start));
    const ScevNode *node = scev_node(r->pool, next->start);
    if (node->addend_count == 1 && node->addends[0].atom == r->self && !node->constant)
        return geometric(r, OP_MUL, scev_constant(r->pool, node->type, node->addends[0].factor));
    result = solve_operation(r, node);
    result = result ? result : solve_narrow(r, node);
    return result ? result : solve_toggle(r, next->start);
}

static void classify_cycle(const Walk *walk, const Value *members, uint32_t count)
{
    Inductions *inductions = walk->inductions;
    Value phi = members[0];
    Scev self = scev_value(&inductions->pool, phi);
    describe(walk, phi, (Views){{induction_invariant(inductions, self)}});
    Views current = induction_views(inductions, walk->loop, phi);
    derive_members(walk, members, count);

    Views entry = incoming(walk, phi, false), next = incoming(walk, phi, true), result = {0};
    Recurrence r = {inductions, &inductions->pool, walk->loop, self};
    for (View view = VIEW_PLAIN; view < VIEW_COUNT; view++) {
        r.start = next.as[view] ? start_of(walk, entry, view) : NO_SCEV;
        if (r.start)
            result.as[view] = view == VIEW_PLAIN
                                  ? solve(&r, next.as[view])
                                  : solve_sum(&r, start_of(walk, current, view), next.as[view]);
    }
    describe(walk, phi, result);
    derive_members(walk, members, count);

    /* The update is the phi's next value, even where its operation has no rule. */
    Value update = only_update(walk, phi);
    if (update && result.as[VIEW_PLAIN] &&
        inductions->loops->innermost[value_block(walk->f, update)] == walk->loop &&
        !induction_views(inductions, walk->loop, update).as[VIEW_PLAIN])
        describe(walk, update, (Views){{induction_advance(inductions, result.as[VIEW_PLAIN])}});
}

/* Header phis that hand their values round. */
static void classify_rotation(const Walk *walk, Value first, uint32_t count)
{
    Scev starts[2 * MAX_INDUCTION_CHAIN];
    Value phi = first;
    for (uint32_t i = 0; i < count; i++) {
        starts[i] = starts[count + i] = start_of(walk, incoming(walk, phi, false), VIEW_PLAIN);
        phi = only_update(walk, phi);
        if (!phi)
            return;
    }
    for (uint32_t i = 0; i < count; i++, phi = only_update(walk, phi))
        describe(walk, phi, (Views){{induction_periodic(walk->inductions, starts + i, count)}});
}

static bool uses_itself(const Func *f, Value phi)
{
    for (uint32_t i = 0; i < operand_count(f, phi); i++)
        if (operand(f, phi, i) == phi)
            return true;
    return false;
}

static void classify_trailing(const Walk *walk, Value phi)
{
    Views entry = incoming(walk, phi, false), next = incoming(walk, phi, true), result;
    for (View view = VIEW_PLAIN; view < VIEW_COUNT; view++)
        result.as[view] =
            induction_wrap(walk->inductions, start_of(walk, entry, view), next.as[view]);
    if (result.as[VIEW_PLAIN] && result.as[VIEW_PLAIN]->kind == INDUCTION_LINEAR)
        for (View view = VIEW_SIGNED; view < VIEW_COUNT; view++)
            if (result.as[view] && result.as[view]->kind == INDUCTION_WRAP)
                result.as[view] = NULL;
    describe(walk, phi, result);
}

/* `members` are in program order, so header phis come first. */
static void classify_component(const Walk *walk, const Value *members, uint32_t count)
{
    uint32_t phis = 0;
    while (phis < count && is_header_phi(walk, members[phis]))
        phis++;
    if (phis == 1 && count == 1 && !uses_itself(walk->f, members[0]))
        classify_trailing(walk, members[0]);
    else if (phis == 1)
        classify_cycle(walk, members, count);
    else if (phis == count && count <= MAX_INDUCTION_CHAIN)
        classify_rotation(walk, members[0], count);
    else
        derive_members(walk, members, count);
}

static void classify_components(const Walk *walk, uint32_t first)
{
    const Value *items = walk->components->items;
    for (uint32_t end = first; end < walk->components->count; end++)
        if (items[end] == NO_VALUE) {
            classify_component(walk, items + first, end - first);
            first = end + 1;
        }
}

/* Finding the components */

static bool takes_part(const Walk *walk, Value v)
{
    const Inst *inst = inst_at(walk->f, v);
    if (!value_is_inst(walk->f, v) || !type_has_scevs(inst->type) ||
        walk->inductions->loops->innermost[inst->block] != walk->loop)
        return false;
    Shape shape = op_shape((Op)inst->op);
    return shape == SHAPE_INT_BINARY || shape == SHAPE_CAST || shape == SHAPE_GEP ||
           shape == SHAPE_ICMP || shape == SHAPE_SELECT || shape == SHAPE_PHI;
}

static int by_sequence(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* A pass may have added `v` since the loop was last numbered. */
static void number_values(const Walk *walk, Value v)
{
    Inductions *inductions = walk->inductions;
    IdList *sequence = &inductions->sequence;
    if (v < sequence->count && sequence->items[v])
        return;
    uint32_t added = walk->f->insts.count - sequence->count, number = 0;
    ARENA_RESERVE(inductions->arena, sequence, added);
    memset(sequence->items + sequence->count, 0, added * sizeof(uint32_t));
    sequence->count += added;
    EACH_OWN_BLOCK (b, inductions->loops, walk->loop)
        EACH_INST (member, walk->f, b)
            sequence->items[member] = ++number;
}

static void sort_in_program_order(const Walk *walk, Value *members, uint32_t count)
{
    if (count == 2 && is_header_phi(walk, members[0]))
        return;
    if (count == 2 && is_header_phi(walk, members[1])) {
        Value phi = members[1];
        members[1] = members[0];
        members[0] = phi;
        return;
    }
    uint64_t *keys = ARENA_ARRAY(walk->inductions->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        number_values(walk, members[i]);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)walk->inductions->sequence.items[members[i]] << 32 | members[i];
    qsort(keys, count, sizeof *keys, by_sequence);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (Value)keys[i];
}

static void finish_component(const Walk *walk, Value root)
{
    Inductions *inductions = walk->inductions;
    IdList *components = walk->components;
    uint32_t first = components->count;
    for (Value v = NO_VALUE; v != root;) {
        v = VEC_POP(&inductions->open);
        induction_state(inductions, v)->visit = FINISHED;
        ARENA_PUSH(inductions->arena, components, v);
    }
    if (components->count - first > 1)
        sort_in_program_order(walk, components->items + first, components->count - first);
    ARENA_PUSH(inductions->arena, components, NO_VALUE);
}

static void enter(Walk *walk, Value v)
{
    ValueState *state = induction_state(walk->inductions, v);
    state->visit = state->lowest_visit = ++walk->visits;
    ARENA_PUSH(walk->inductions->arena, &walk->inductions->frames, (WalkFrame){v, 0});
    ARENA_PUSH(walk->inductions->arena, &walk->inductions->open, v);
}

static void find_components(Walk *walk, Value root)
{
    enter(walk, root);
    while (walk->inductions->frames.count) {
        WalkFrame *frame = &VEC_LAST(&walk->inductions->frames);
        ValueState *state = induction_state(walk->inductions, frame->v);
        if (frame->next_operand == operand_count(walk->f, frame->v)) {
            if (state->lowest_visit == state->visit)
                finish_component(walk, frame->v);
            walk->inductions->frames.count--;
            continue;
        }
        Value used = operand(walk->f, frame->v, frame->next_operand);
        if (takes_part(walk, used)) {
            const ValueState *used_state = induction_state(walk->inductions, used);
            if (!used_state->visit) {
                enter(walk, used);
                continue;
            }
            if (used_state->visit != FINISHED)
                state->lowest_visit = MIN(state->lowest_visit, used_state->lowest_visit);
        }
        frame->next_operand++;
    }
}

static Walk walk_of(Inductions *inductions, LoopId loop)
{
    return (Walk){inductions, inductions->f, loop, inductions->loops->items[loop].header,
                  .components = &inductions->states[loop].components};
}

bool induction_admits(Inductions *inductions, LoopId loop)
{
    LoopState *state = &inductions->states[loop];
    state->admitted |= inductions->pool.nodes.count < MAX_SCEVS &&
                       state->own_size <= MAX_LOOP_SIZE &&
                       !inductions->loops->items[loop].irreducible;
    return state->admitted;
}

Views induction_classify(Inductions *inductions, LoopId loop, Value v)
{
    Walk walk = walk_of(inductions, loop);
    if (!induction_admits(inductions, loop))
        return (Views){0};
    if (takes_part(&walk, v) && !induction_state(inductions, v)->visit) {
        uint32_t first = walk.components->count;
        find_components(&walk, v);
        classify_components(&walk, first);
    }
    return induction_views(inductions, loop, v);
}

/* Showing by the trip count that a counter does not wrap is costly, and seldom needed. */
static Views mended_views(Inductions *inductions, LoopId loop, Value v)
{
    LoopState *state = &inductions->states[loop];
    Views views = induction_classify(inductions, loop, v);
    if (state->extension_wraps && !state->mends_extensions &&
        induction_trip_count(inductions, loop)->count) {
        Walk walk = walk_of(inductions, loop);
        state->mends_extensions = true;
        classify_components(&walk, 0);
        views = induction_views(inductions, loop, v);
    }
    return views;
}

static void measure_loops(Inductions *inductions)
{
    const Loop *all = &inductions->loops->items[NO_LOOP];
    for (uint32_t i = 0; i < all->block_count; i++)
        EACH_INST (v, inductions->f, all->blocks[i])
            inductions->states[inductions->loops->innermost[all->blocks[i]]].own_size++;
}

Inductions *inductions_new(const Func *f, const Dominators *dom, const Loops *loops, Arena *arena)
{
    Inductions *inductions = ARENA_NEW(arena, Inductions);
    *inductions = (Inductions){.f = f,
                               .dom = dom,
                               .loops = loops,
                               .arena = arena,
                               .description_index = {.arena = arena},
                               .facts_index = {.arena = arena},
                               .states = ARENA_ARRAY(arena, LoopState, loops->count)};
    scevs_init(&inductions->pool, f, arena);
    if (f->insts.count > MAX_LOOP_SIZE)
        measure_loops(inductions);
    return inductions;
}

Scevs *inductions_scevs(Inductions *inductions)
{
    return &inductions->pool;
}

const Induction *induction_of(Inductions *inductions, LoopId loop, Value v)
{
    return mended_views(inductions, loop, v).as[VIEW_PLAIN];
}

const Induction *induction_extended(Inductions *inductions, LoopId loop, Value v, bool is_signed)
{
    return induction_view(inductions, loop, mended_views(inductions, loop, v),
                          is_signed ? VIEW_SIGNED : VIEW_UNSIGNED);
}

void induction_assume(Inductions *inductions, LoopId loop, Value v, const Induction *x)
{
    Walk walk = walk_of(inductions, loop);
    describe(&walk, v, (Views){{x}});
}
