#include "smt/validation/lockstep/segment.h"

bool value_set_add(ValueSet *set, Value v)
{
    if (value_set_has(set, v))
        return false;
    idmap_put(&set->has, v, v);
    ARENA_PUSH(set->has.arena, &set->list, v);
    return true;
}

static SegmentExit *exit_to(Segment *s, Cutpoint *cutpoint, IdMap *positions)
{
    if (!idmap_get(positions, cutpoint->blocks[SOURCE])) {
        ARENA_PUSH(s->arena, &s->exits, (SegmentExit){cutpoint});
        idmap_put(positions, cutpoint->blocks[SOURCE], s->exits.count);
    }
    return &s->exits.items[idmap_get(positions, cutpoint->blocks[SOURCE]) - 1];
}

Segment segment_walk(Lockstep *lockstep, Cutpoint *start, Arena *arena)
{
    Segment s = {lockstep, start, arena, .guesses = {arena}};
    IdMap positions = {arena};
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Func *f = lockstep->bodies[side].f;
        ValueSet *blocks = &s.blocks[side];
        *blocks = s.live[side] = s.inputs[side] = (ValueSet){.has = {arena}};
        value_set_add(blocks, start->blocks[side]);
        for (uint32_t i = 0; i < blocks->list.count; i++)
            for (uint32_t j = 0; j < succ_count(f, blocks->list.items[i]); j++) {
                Block next = block_succ(f, blocks->list.items[i], j);
                Cutpoint *end = lockstep->cutpoints[side][next];
                if (end && !idmap_get(&start->passed, end->blocks[SOURCE]))
                    exit_to(&s, end, &positions)->is_reached[side] = true;
                else
                    value_set_add(blocks, next);
            }
    }
    return s;
}

bool segment_defines(const Segment *s, Side side, Value v)
{
    const Func *f = s->lockstep->bodies[side].f;
    return value_is_inst(f, v) && value_set_has(&s->blocks[side], value_block(f, v)) &&
           !is_local(f, v) &&
           (value_op(f, v) != OP_PHI || value_block(f, v) != s->start->blocks[side]);
}

bool segment_bind(Segment *s, Binding binding)
{
    Cutpoint *start = s->start;
    Value old = idmap_get(&start->bound, binding.values[SOURCE]);
    if (old || s->lockstep->is_frozen || segment_is_first(s))
        return old == binding.values[TARGET];
    idmap_put(&start->bound, binding.values[SOURCE], binding.values[TARGET]);
    ARENA_PUSH(&s->lockstep->bindings_arena, &start->bindings, binding);
    return true;
}

HeldValue segment_held_value(const Segment *s, Value v)
{
    for (uint32_t i = 0; i < s->start->held.count; i++)
        if (s->start->held.items[i].value == v)
            return s->start->held.items[i];
    return (HeldValue){0};
}

void segment_hold(Segment *s, HeldValue held)
{
    if (!s->lockstep->is_frozen && !segment_is_first(s) &&
        !segment_held_value(s, held.value).value &&
        held_value_is_ordered(&s->lockstep->bodies[TARGET], held))
        ARENA_PUSH(&s->lockstep->bindings_arena, &s->start->held, held);
}

/* Liveness */

/* Some path leads from the segment's start to the end of `b` without passing `avoided`. */
static bool is_reached_around(const Segment *s, Side side, Block b, Block avoided)
{
    const Func *f = s->lockstep->bodies[side].f;
    ValueSet seen = {.has = {s->arena}};
    value_set_add(&seen, b);
    for (uint32_t i = 0; i < seen.list.count; i++) {
        b = seen.list.items[i];
        if (b == s->start->blocks[side])
            return true;
        for (uint32_t j = 0; b != avoided && j < pred_count(f, b); j++)
            if (value_set_has(&s->blocks[side], block_pred(f, b, j)))
                value_set_add(&seen, block_pred(f, b, j));
    }
    return false;
}

static void add_inputs(Segment *s, Side side, Value v)
{
    const Func *f = s->lockstep->bodies[side].f;
    ValueSet *inputs = &s->inputs[side];
    uint32_t first = inputs->list.count;
    value_set_add(inputs, v);
    for (uint32_t i = first; i < inputs->list.count; i++) {
        v = inputs->list.items[i];
        for (uint32_t j = 0; is_pure(f, v) && j < operand_count(f, v); j++)
            if (!value_is_constant(f, operand(f, v, j)))
                value_set_add(inputs, operand(f, v, j));
    }
}

/* `v` is used in `b`, or at its end. */
static void note_use(Segment *s, Side side, Value v, Block b)
{
    const Body *body = &s->lockstep->bodies[side];
    if (value_is_constant(body->f, v) || value_set_has(&s->live[side], v) ||
        !is_available(body, v, s->start->blocks[side]) ||
        (segment_defines(s, side, v) && !is_reached_around(s, side, b, value_block(body->f, v))))
        return;
    value_set_add(&s->live[side], v);
    add_inputs(s, side, v);
}

/* `v` is used once control has come from the segment to `b`. */
static void note_use_on_edges(Segment *s, Side side, Value v, Block b)
{
    const Func *f = s->lockstep->bodies[side].f;
    bool is_own_phi = value_op(f, v) == OP_PHI && value_block(f, v) == b;
    for (uint32_t i = 0; i < pred_count(f, b); i++)
        if (value_set_has(&s->blocks[side], block_pred(f, b, i)))
            note_use(s, side, is_own_phi ? operand(f, v, i) : v, block_pred(f, b, i));
}

static void note_uses_in_blocks(Segment *s, Side side)
{
    const Func *f = s->lockstep->bodies[side].f;
    for (uint32_t i = 0; i < s->blocks[side].list.count; i++) {
        Block b = s->blocks[side].list.items[i];
        EACH_INST (v, f, b) {
            if (value_op(f, v) == OP_PHI && i)
                note_use_on_edges(s, side, v, b);
            for (uint32_t j = 0; value_op(f, v) != OP_PHI && j < operand_count(f, v); j++)
                note_use(s, side, operand(f, v, j), b);
        }
    }
}

/* Exits */

static bool has_local(const Segment *s, Binding binding)
{
    return is_local(s->lockstep->bodies[SOURCE].f, binding.values[SOURCE]);
}

/* A local stands for its contents too, which any segment that names it may change. */
static bool is_untouched(const Segment *s, const SegmentExit *exit, Binding binding)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Body *body = &s->lockstep->bodies[side];
        Value v = binding.values[side];
        if (segment_defines(s, side, v) || !is_available(body, v, s->start->blocks[side]) ||
            (value_op(body->f, v) == OP_PHI &&
             value_block(body->f, v) == exit->cutpoint->blocks[side]) ||
            (has_local(s, binding) && value_set_has(&s->inputs[side], v)))
            return false;
    }
    return true;
}

static void show(Segment *s, SegmentExit *exit, Binding binding)
{
    ARENA_PUSH(s->arena, &exit->shown, binding);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        note_use_on_edges(s, side, binding.values[side], exit->cutpoint->blocks[side]);
    Limits limits = limits_of(s->lockstep, binding.values[TARGET]);
    for (uint32_t i = 0; i < limits.count; i++)
        note_use_on_edges(s, TARGET, limits.items[i].bound, exit->cutpoint->blocks[TARGET]);
}

/* If memory is to hold `v` at an exit, it probably held at the start whichever input that may be.
 */
static void hold_origins(Segment *s, HeldValue held, Value v, Block exit, uint32_t depth)
{
    const Func *f = s->lockstep->bodies[TARGET].f;
    bool is_merge =
        value_op(f, v) == OP_PHI && (value_block(f, v) == exit || segment_defines(s, TARGET, v));
    for (uint32_t i = 0; is_merge && depth && i < operand_count(f, v); i++)
        if (value_set_has(&s->blocks[TARGET], block_pred(f, value_block(f, v), i)))
            hold_origins(s, held, operand(f, v, i), NO_BLOCK, depth - 1);
    held.value = v;
    if (!is_merge && !segment_defines(s, TARGET, v) && value_set_has(&s->live[TARGET], v))
        segment_hold(s, held);
}

static void show_held_values(Segment *s)
{
    enum { MAX_MERGES = 4 };
    for (const SegmentExit *exit = s->exits.items; exit < s->exits.items + s->exits.count; exit++)
        for (uint32_t i = 0; exit->is_reached[TARGET] && i < exit->cutpoint->held.count; i++) {
            HeldValue held = exit->cutpoint->held.items[i];
            Block b = exit->cutpoint->blocks[TARGET];
            note_use_on_edges(s, TARGET, held.value, b);
            note_use_on_edges(s, TARGET, held.base, b);
            hold_origins(s, held, held.value, b, MAX_MERGES);
        }
}

static void settle_exits(Segment *s, bool of_locals)
{
    for (uint32_t i = 0; i < s->exits.count; i++) {
        SegmentExit *exit = &s->exits.items[i];
        /* If only one side goes there, the proof must show that neither does. */
        for (uint32_t j = 0; exit->is_reached[SOURCE] && exit->is_reached[TARGET] &&
                             j < exit->cutpoint->bindings.count;
             j++) {
            Binding binding = exit->cutpoint->bindings.items[j];
            if (has_local(s, binding) == of_locals &&
                !(is_untouched(s, exit, binding) && segment_bind(s, binding)))
                show(s, exit, binding);
        }
    }
}

static void add_lookahead(Segment *s)
{
    const Body *source = &s->lockstep->bodies[SOURCE];
    IdMap hoisted = hoisted_prints(s);
    for (SegmentExit *exit = s->exits.items;
         hoisted.count && exit < s->exits.items + s->exits.count; exit++) {
        Block b = exit->cutpoint->blocks[SOURCE];
        exit->ahead = exit->is_reached[SOURCE] ? look_ahead(s, b, &hoisted) : (IdList){0};
        for (uint32_t i = 0; i < exit->ahead.count; i++)
            for (uint32_t j = 0; j < operand_count(source->f, exit->ahead.items[i]); j++)
                if (is_available(source, operand(source->f, exit->ahead.items[i], j), b))
                    note_use_on_edges(s, SOURCE, operand(source->f, exit->ahead.items[i], j), b);
    }
}

Segment segment_new(Lockstep *lockstep, Cutpoint *start, Arena *arena)
{
    Segment s = segment_walk(lockstep, start, arena);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        note_uses_in_blocks(&s, side);
    add_lookahead(&s);
    show_held_values(&s);
    settle_exits(&s, false);
    settle_exits(&s, true);
    return s;
}
