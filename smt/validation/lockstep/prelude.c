/* An instruction that dominates a block has been run since its operands last were. So when that
 * block starts, its equation still holds, and so does the outcome of each test that leads only
 * there. */
#include "smt/validation/lockstep/prelude.h"

#include "optimizer/ir/constant.h"

enum { MAX_DEPTH = 200, MAX_TESTS = 16, MAX_CASES = 16, MAX_STORES = 8, MAX_SEARCHED_BLOCKS = 600 };
enum { MAX_RELATED_DEPTH = 5 };

typedef struct Planner {
    Segment *s;
    Body *bodies;
    Prelude prelude;
    bool with_facts;
    bool is_binding; /* it may add bindings: facts make do with those that there are */
    uint32_t depth;
} Planner;

static void add_step(Planner *p, PreludeStep step)
{
    ARENA_PUSH(p->s->arena, &p->prelude.steps, step);
    if (step.kind != INPUT_EQUAL && step.kind != INPUT_UNEQUAL)
        idmap_put(&p->prelude.positions[step.side], step.value, p->prelude.steps.count);
}

static bool is_planned(const Planner *p, Side side, Value v)
{
    return value_is_constant(p->bodies[side].f, v) || prelude_step_of(&p->prelude, side, v);
}

static bool is_intact_load(Planner *p, Side side, Value v)
{
    return value_op(p->bodies[side].f, v) == OP_LOAD && p->depth < MAX_DEPTH &&
           access_is_intact(&p->bodies[side], v, p->s->start->blocks[side]);
}

/* Only a pointer that was made in an earlier lifetime could reach it, if any. */
static bool is_fresh(Planner *p, Side side, Value local)
{
    const PointerUses *uses = pointer_uses(&p->bodies[side], local);
    Block b = p->s->start->blocks[side];
    return !uses->may_be_used[b] || (!uses->may_be_alive[b] && uses->is_confined);
}

/* The target */

static void plan_shared(Planner *p, Value v);

static void plan_operands(Planner *p, Side side, Value v, void (*plan)(Planner *, Value))
{
    p->depth++;
    for (uint32_t i = 0; i < operand_count(p->bodies[side].f, v); i++)
        plan(p, operand(p->bodies[side].f, v, i));
    p->depth--;
}

static bool plan_held(Planner *p, Value v)
{
    Value base = segment_held_value(p->s, v).base;
    if (base) {
        plan_shared(p, base);
        add_step(p, (PreludeStep){INPUT_HELD, TARGET, v, base, .is_shared = true});
    }
    return base;
}

/* So that the source can have the very same value. */
static void plan_shared(Planner *p, Value v)
{
    const Func *f = p->bodies[TARGET].f;
    if (is_planned(p, TARGET, v) || (!is_pure(f, v) && plan_held(p, v)))
        return;
    bool repeats =
        is_repeatable(f, v) ? p->depth < MAX_DEPTH : p->with_facts && is_intact_load(p, TARGET, v);
    if (repeats)
        plan_operands(p, TARGET, v, plan_shared);
    add_step(
        p, (PreludeStep){repeats ? INPUT_REPEATED : INPUT_PARAMETER, TARGET, v, .is_shared = true});
}

static void plan_target_local(Planner *p, Value local)
{
    /* A local of the source that such a pointer reaches is dead, so the source does not use it. */
    bool is_dead =
        !pointer_uses(&p->bodies[TARGET], local)->may_be_alive[p->s->start->blocks[TARGET]];
    bool is_new = is_dead || is_fresh(p, TARGET, local);
    p->prelude.is_hopeless |= !is_new;
    add_step(p, (PreludeStep){is_new ? INPUT_FRESH_LOCAL : INPUT_PARAMETER, TARGET, local});
}

static void plan_source(Planner *p, Value v);

/* The source may only pass on what it has bound to `v`, and still know about it. */
static bool plan_bound(Planner *p, Value v)
{
    const Bindings *bindings = &p->s->start->bindings;
    for (uint32_t i = 0; i < bindings->count && !is_planned(p, TARGET, v); i++)
        if (bindings->items[i].values[TARGET] == v)
            plan_source(p, bindings->items[i].values[SOURCE]);
    return is_planned(p, TARGET, v);
}

/* For the target's own use, which may repeat a float's choices: that only adds to its behaviours.
 */
static void plan_target(Planner *p, Value v)
{
    const Func *f = p->bodies[TARGET].f;
    if (is_planned(p, TARGET, v) || plan_held(p, v))
        return;
    if (is_local(f, v)) {
        plan_target_local(p, v);
    } else if (is_pure(f, v) && p->depth < MAX_DEPTH) {
        plan_operands(p, TARGET, v, plan_target);
        add_step(p, (PreludeStep){INPUT_REPEATED, TARGET, v});
    } else if (is_intact_load(p, TARGET, v)) {
        plan_operands(p, TARGET, v, plan_target);
        add_step(p, (PreludeStep){INPUT_REPEATED, TARGET, v});
    } else if (!plan_bound(p, v)) {
        segment_hold(p->s, guess_held_value(&p->bodies[TARGET], v));
        if (plan_held(p, v))
            return;
        bool is_junk = p->bodies->is_flat && value_op(f, v) == OP_FREEZE;
        p->prelude.is_hopeless |= value_op(f, v) != OP_ARG && !is_junk;
        add_step(p, (PreludeStep){INPUT_PARAMETER, TARGET, v});
    }
}

/* The source learns that a repeated load or division is defined by making it too. */
static void share_hazards(Planner *p)
{
    const Func *f = p->bodies[TARGET].f;
    for (uint32_t i = p->prelude.steps.count; i-- > 0;) {
        PreludeStep *step = &p->prelude.steps.items[i];
        if (step->side != TARGET || step->kind != INPUT_REPEATED)
            continue;
        step->is_shared |= (inst_traits(f, step->value) & TRAIT_MAY_TRAP) != 0;
        for (uint32_t j = 0; step->is_shared && j < operand_count(f, step->value); j++) {
            uint32_t position =
                idmap_get(&p->prelude.positions[TARGET], operand(f, step->value, j));
            PreludeStep *used = position ? &p->prelude.steps.items[position - 1] : NULL;
            if (!used)
                continue;
            /* The source would get a choice, or an object, that the real one does not have. */
            if (used->kind == INPUT_FRESH_LOCAL ||
                (is_pure(f, used->value) && !is_repeatable(f, used->value)))
                used->kind = INPUT_PARAMETER;
            used->is_shared = true;
        }
    }
}

/* The source */

static Value bound_partner(Planner *p, Value v)
{
    Segment *s = p->s;
    Value guess =
        p->is_binding && !idmap_get(&s->start->bound, v) ? guessed_partner(s, v) : NO_VALUE;
    if (guess)
        segment_bind(s, (Binding){{v, guess}});
    return idmap_get(&s->start->bound, v);
}

static bool may_be_filled(Planner *p, Binding locals)
{
    uint64_t sizes[SIDE_COUNT];
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        if (!alloca_size(p->bodies[side].f, locals.values[side], &sizes[side]) ||
            !pointer_uses(&p->bodies[side], locals.values[side])->is_confined)
            return false;
    return sizes[SOURCE] == sizes[TARGET] &&
           !pointer_uses(&p->bodies[TARGET], locals.values[TARGET])
                ->may_be_dead[p->s->start->blocks[TARGET]];
}

static void plan_source_local(Planner *p, Value local)
{
    Value guess = guessed_partner(p->s, local);
    bool is_new = is_fresh(p, SOURCE, local) && (!guess || is_fresh(p, TARGET, guess));
    Value partner = is_new ? idmap_get(&p->s->start->bound, local) : bound_partner(p, local);
    if (!partner) {
        add_step(p, (PreludeStep){is_new ? INPUT_FRESH_LOCAL : INPUT_PARAMETER, SOURCE, local});
        return;
    }
    /* Only a segment that names a local is held to what it leaves there. */
    if (!is_planned(p, TARGET, partner) && value_set_has(&p->s->inputs[SOURCE], local) &&
        may_be_filled(p, (Binding){{local, partner}}))
        add_step(p, (PreludeStep){INPUT_FILLED_LOCAL, TARGET, partner, .is_shared = true});
    plan_shared(p, partner);
    add_step(p, (PreludeStep){INPUT_BOUND, SOURCE, local, partner});
}

static void plan_source(Planner *p, Value v)
{
    const Func *f = p->bodies[SOURCE].f;
    if (is_planned(p, SOURCE, v))
        return;
    if (is_local(f, v)) {
        plan_source_local(p, v);
        return;
    }
    Value partner = bound_partner(p, v);
    if (partner) {
        Limits limits = limits_of(p->s->lockstep, partner);
        plan_shared(p, partner);
        if (binding_partial_bits(p->bodies, (Binding){{v, partner}}))
            add_step(p, (PreludeStep){INPUT_PARAMETER, SOURCE, v});
        for (uint32_t i = 0; i < limits.count; i++)
            plan_shared(p, limits.items[i].bound);
        add_step(p, (PreludeStep){limits.count && p->with_facts ? INPUT_LIMITED : INPUT_BOUND,
                                  SOURCE, v, partner});
    } else if ((is_repeatable(f, v) && p->depth < MAX_DEPTH) || is_intact_load(p, SOURCE, v)) {
        plan_operands(p, SOURCE, v, plan_source);
        add_step(p, (PreludeStep){INPUT_REPEATED, SOURCE, v});
    } else {
        add_step(p, (PreludeStep){INPUT_PARAMETER, SOURCE, v});
    }
}

/* Facts */

/* One side of the segment alone makes an access with the same fingerprint, if only at an exit. */
static bool is_loaded_by_one(const Planner *p, uint64_t address)
{
    const Segment *s = p->s;
    const Alignment *alignment = &s->lockstep->alignment;
    for (uint32_t i = 0; i < s->exits.count; i++)
        for (uint32_t j = 0; j < s->exits.items[i].cutpoint->held.count; j++) {
            HeldValue held = s->exits.items[i].cutpoint->held.items[j];
            if (alignment->prints[TARGET][held.base].coarse + (uint64_t)held.offset == address)
                return true;
        }
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Func *f = p->bodies[side].f;
        for (uint32_t i = 0; i < s->blocks[side].list.count; i++)
            EACH_INST (v, f, s->blocks[side].list.items[i])
                if ((value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE) &&
                    alignment->prints[side][operand(f, v, 0)].coarse == address &&
                    !segment_defines(s, !side, alignment->values[side][v]))
                    return true;
    }
    return false;
}

/* Repeats the target's earlier accesses to what only one side accesses in the segment. */
static void plan_memory(Planner *p)
{
    Body *body = &p->bodies[TARGET];
    const Func *f = body->f;
    Block start = p->s->start->blocks[TARGET];
    IdMap seen = {p->s->arena};
    uint32_t count = 0, searched = 0;
    for (Block b = body->dom->parent[start]; b && searched++ < MAX_SEARCHED_BLOCKS;
         b = body->dom->parent[b])
        EACH_INST_BACKWARD (v, f, b) {
            bool is_store = value_op(f, v) == OP_STORE;
            if ((!is_store && value_op(f, v) != OP_LOAD) || count == MAX_STORES ||
                !type_is_scalar(value_type(f, is_store ? operand(f, v, 1) : v)))
                continue;
            uint64_t address = p->s->lockstep->alignment.prints[TARGET][operand(f, v, 0)].coarse;
            if (idmap_get(&seen, address))
                continue;
            idmap_put(&seen, address, v);
            if (is_planned(p, TARGET, v) || !is_loaded_by_one(p, address) ||
                !access_is_intact(body, v, start))
                continue;
            count++;
            plan_operands(p, TARGET, v, plan_shared);
            add_step(p, (PreludeStep){INPUT_REPEATED, TARGET, v, .is_shared = true});
        }
}

static bool is_related(Planner *p, Value v, uint32_t depth)
{
    const Func *f = p->bodies[SOURCE].f;
    if (value_is_constant(f, v) || depth > MAX_RELATED_DEPTH)
        return false;
    Value partner = idmap_get(&p->s->start->bound, v);
    if (is_planned(p, SOURCE, v) || (partner && prelude_step_of(&p->prelude, TARGET, partner)))
        return true;
    if (value_op(f, v) == OP_LOAD)
        return is_loaded_by_one(p,
                                p->s->lockstep->alignment.prints[SOURCE][operand(f, v, 0)].coarse);
    for (uint32_t i = 0; is_repeatable(f, v) && i < operand_count(f, v); i++)
        if (is_related(p, operand(f, v, i), depth + 1))
            return true;
    return false;
}

/* `b` has one predecessor. Returns whether its test bears on the segment. */
static bool plan_test(Planner *p, Block b)
{
    Func *f = p->bodies[SOURCE].f;
    Edge edge = pred_edge(f, b, 0);
    Value branch = block_terminator(f, edge.block), tested = operand_if_any(f, branch, 0);
    Op op = value_op(f, branch);
    if ((op != OP_BRANCH && op != OP_SWITCH) || !is_related(p, tested, 0))
        return false;
    plan_source(p, tested);
    if (op == OP_BRANCH || edge.index)
        add_step(p, (PreludeStep){INPUT_EQUAL, SOURCE, tested,
                                  op == OP_BRANCH ? const_int(f, TYPE_I1, !edge.index)
                                                  : operand(f, branch, edge.index)});
    for (uint32_t i = 1;
         op == OP_SWITCH && !edge.index && i < MIN(operand_count(f, branch), MAX_CASES); i++)
        add_step(p, (PreludeStep){INPUT_UNEQUAL, SOURCE, tested, operand(f, branch, i)});
    return true;
}

static void plan_tests(Planner *p)
{
    const Body *body = &p->bodies[SOURCE];
    Func *f = body->f;
    Block start = p->s->start->blocks[SOURCE];
    uint32_t count = 0, searched = 0;
    for (Block b = start; b && count < MAX_TESTS && searched++ < MAX_SEARCHED_BLOCKS;
         b = body->dom->parent[b]) {
        EACH_INST_BACKWARD (v, f, b)
            if (b != start && value_op(f, v) == OP_ASSUME && is_related(p, operand(f, v, 0), 0)) {
                plan_source(p, operand(f, v, 0));
                add_step(p, (PreludeStep){INPUT_EQUAL, SOURCE, operand(f, v, 0),
                                          const_int(f, TYPE_I1, 1)});
            }
        count += pred_count(f, b) == 1 && plan_test(p, b);
    }
}

/* In the first segment, every input is an argument or a new local. */
static void plan_first(Planner *p)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < p->s->live[side].list.count; i++)
            if (is_local(p->bodies[side].f, p->s->live[side].list.items[i]))
                add_step(p, (PreludeStep){INPUT_FRESH_LOCAL, side, p->s->live[side].list.items[i]});
}

Prelude prelude_plan(Segment *s, bool with_facts)
{
    Planner p = {s, s->lockstep->bodies, {.positions = {{s->arena}, {s->arena}}}, with_facts, true};
    if (segment_is_first(s)) {
        plan_first(&p);
        return p.prelude;
    }
    for (uint32_t i = 0; i < s->live[SOURCE].list.count; i++)
        plan_source(&p, s->live[SOURCE].list.items[i]);
    p.is_binding = false;
    if (with_facts) {
        plan_memory(&p);
        plan_tests(&p);
    }
    for (uint32_t i = 0; i < s->live[TARGET].list.count; i++)
        plan_target(&p, s->live[TARGET].list.items[i]);
    share_hazards(&p);
    return p.prelude;
}
