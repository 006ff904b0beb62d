/* The simplifier's worklist. One sweep visits every instruction after its operands. What a rewrite
 * builds is simplified at once, before anything uses it. Users that the sweep has already passed
 * wait in a queue behind it, so a wide phi is seen again once however many of its inputs change.
 *
 * Every rule moves toward one canonical form. In case two should ever undo each other, a run also
 * has a budget of rewrites that is linear in the function's size. */
#include "optimizer/rules/simplify.h"

#include "optimizer/ir/inst.h"
#include "optimizer/rules/builtins.h"

enum {
    PATTERN_DEPTH = 3,
    REWRITES_PER_VALUE = 16,
    SPARE_REWRITES = 256,
    MAX_NESTING = 24, /* of rewrites within what a rewrite built; deeper ones are queued */
};

typedef struct Work {
    Arena *arena; /* NULL when one instruction is simplified, which needs no queue */
    int64_t budget;
    bool changed;
    IdList queue;
    VEC(bool) queued;
    IdList released;
} Work;

typedef struct Simplifier {
    Match match;
    Work work;
} Simplifier;

static void enqueue(Simplifier *s, Value v)
{
    if (!s->work.arena || !dom_reachable(s->match.dom, value_block(s->match.f, v)))
        return;
    while (s->work.queued.count <= v)
        ARENA_PUSH(s->work.arena, &s->work.queued, false);
    if (!s->work.queued.items[v]) {
        s->work.queued.items[v] = true;
        ARENA_PUSH(s->work.arena, &s->work.queue, v);
    }
}

static void enqueue_users(Simplifier *s, Value v)
{
    if (!s->work.arena)
        return;
    EACH_USE (use, s->match.f, v)
        enqueue(s, use_user(s->match.f, use));
}

static inline bool is_dead(const Func *f, Value v)
{
    return !value_is_used(f, v) && value_is_inst(f, v) && !inst_has_effects(f, v);
}

/* Deletes `v`, and then whatever only it used. */
static void erase(Simplifier *s, Value v)
{
    Func *f = s->match.f;
    if (!s->work.arena) {
        inst_delete(f, v);
        return;
    }
    s->work.changed = true;
    while (v) {
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            if (value_is_inst(f, operand(f, v, i)))
                ARENA_PUSH(s->work.arena, &s->work.released, operand(f, v, i));
        inst_delete(f, v);
        for (v = NO_VALUE; !v && s->work.released.count;) {
            Value released = VEC_POP(&s->work.released);
            if (is_dead(f, released))
                v = released;
            else if (value_is_inst(f, released) && value_has_one_use(f, released))
                enqueue_users(s, released);
        }
    }
}

/* A constant goes second, so that a rule need be written only that way round. */
static void order_operands(Simplifier *s, Value v)
{
    Func *f = s->match.f;
    Op op = value_op(f, v);
    bool is_compare = op == OP_ICMP || op == OP_FCMP;
    if (!is_compare && !op_has(op, TRAIT_COMMUTES))
        return;
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    if (!value_is_constant(f, x) || value_is_constant(f, y))
        return;
    operand_set(f, v, 0, y);
    operand_set(f, v, 1, x);
    if (is_compare)
        inst_at(f, v)->predicate = (uint8_t)predicate_swapped((Predicate)inst_at(f, v)->predicate);
    s->work.changed = true;
}

static Value rewrite(Simplifier *s, Value v)
{
    for (; s->work.budget > 0; s->work.budget--) {
        order_operands(s, v);
        Value result = rewrite_builtin(&s->match, v);
        if (result != v)
            return result ? result : match_rules(&s->match, v);
        s->work.changed = true;
        enqueue_users(s, v);
    }
    return NO_VALUE;
}

static Value visit(Simplifier *s, Value v, uint32_t nesting);

static void visit_new(Simplifier *s, Value first, Value end, uint32_t nesting)
{
    for (Value v = first; v < end; v++) {
        if (!value_is_inst(s->match.f, v))
            continue;
        if (nesting == MAX_NESTING) {
            enqueue(s, v);
            continue;
        }
        visit(s, v, nesting + 1);
    }
}

/* Returns what stands for `v` afterwards. That value is not deleted, even if nothing uses it. */
static Value visit(Simplifier *s, Value v, uint32_t nesting)
{
    Func *f = s->match.f;
    Value first_new = f->insts.count;
    Value result = rewrite(s, v);
    if (!result)
        return v;
    s->work.budget--;
    s->work.changed = true;
    if (s->match.stage != STAGE_RANGES)
        facts_forget_users(s->match.facts, v);
    if (result >= first_new && value_is_inst(f, result))
        inst_at(f, result)->name = inst_at(f, v)->name;
    enqueue_users(s, v);
    value_replace_uses(f, v, result);
    if (!value_is_inst(f, result)) {
        erase(s, v);
        return result;
    }

    /* `v` holds on to the result while its old operands are let go. */
    Value holder = inst_new(f, OP_FREEZE, value_type(f, result), &result, 1);
    erase(s, v);
    visit_new(s, first_new, holder, nesting);
    result = operand(f, holder, 0);
    inst_delete(f, holder);
    return result;
}

static void visit_or_erase(Simplifier *s, Value v)
{
    Func *f = s->match.f;
    if (!value_is_inst(f, v))
        return;
    if (!is_dead(f, v))
        v = visit(s, v, 0);
    if (is_dead(f, v))
        erase(s, v);
}

/* Match is large and its slots are written before they are read, so it is not cleared. */
static void start(Simplifier *s, Func *f, FactCache *facts, RuleStage stage, const RuleHook *hook)
{
    s->match.f = f;
    s->match.dom = NULL;
    s->match.after_phis = NO_VALUE;
    s->match.facts = facts;
    s->match.hook = hook;
    s->match.stage = stage;
    s->work = (Work){.budget = SPARE_REWRITES};
}

/* What decides whether a rule matches at `v` itself. Never 0. */
static inline uint32_t fingerprint(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    bool shared = f->uses.items[inst->first_use].next != NO_USE;
    uint32_t hash =
        inst->flags << 10 | (uint32_t)inst->op << 2 | (uint32_t)shared << 1 | value_is_used(f, v);
    hash = (hash * 0x9e3779b1U + operand_if_any(f, v, 0)) * 0x9e3779b1U + operand_if_any(f, v, 1);
    for (uint32_t i = 2; i < inst->operand_count; i++)
        hash = hash * 0x9e3779b1U + operand(f, v, i);
    for (uint32_t i = 0; inst->op == OP_PHI && i < inst->operand_count; i++)
        hash = hash * 0x9e3779b1U + block_pred(f, inst->block, i) + value_op(f, operand(f, v, i));
    return hash * 0x9e3779b1U | 1U << 31;
}

/* A global may have become constant, and the lowering rules have not seen these yet. */
static bool is_always_visited(Op op, RuleStage stage)
{
    bool divides = op_shape(op) == SHAPE_INT_BINARY && op_has(op, TRAIT_MAY_TRAP);
    return (op == OP_LOAD) | ((stage == STAGE_LOWERING) & ((op == OP_GEP) | divides));
}

/* How many levels of users, counting `v`, a change to `v` or below it may concern. */
static inline uint8_t reach_of(const Func *f, Value v, const IdList *seen, const uint8_t *reach)
{
    if (v >= seen->count)
        return PATTERN_DEPTH;
    int below = MAX(reach[operand_if_any(f, v, 0)], reach[operand_if_any(f, v, 1)]);
    for (uint32_t i = 2; i < operand_count(f, v); i++)
        below = MAX(below, reach[operand(f, v, i)]);
    int own = (seen->items[v] != fingerprint(f, v)) * PATTERN_DEPTH;
    return (uint8_t)MAX(own, below - 1);
}

/* What has changed starts in the queue, with the users whose patterns could reach down to it. So a
 * rewrite queues only the users that are already passed or were left out. */
static void enqueue_changed(Simplifier *s, const IdList *seen)
{
    const Func *f = s->match.f;
    Work *work = &s->work;
    ARENA_RESERVE(work->arena, &work->queue, f->insts.count);
    work->queued.items = ARENA_ARRAY(work->arena, bool, f->insts.count);
    work->queued.count = work->queued.capacity = f->insts.count;
    uint8_t *reach = ARENA_ARRAY(work->arena, uint8_t, f->insts.count);
    for (uint32_t i = 0; i < s->match.dom->order.count; i++) {
        EACH_INST (v, f, s->match.dom->order.items[i]) {
            reach[v] = reach_of(f, v, seen, reach);
            work->queued.items[v] = reach[v] | is_always_visited(value_op(f, v), s->match.stage);
            work->queue.items[work->queue.count] = v;
            work->queue.count += work->queued.items[v];
        }
    }
}

/* The queue starts in the order of the blocks, so the branches above a block are settled by the
 * time that it is judged. What they cut off is left for the next clean-up to delete. */
static void drain_queue(Simplifier *s)
{
    const Dominators *dom = s->match.dom;
    bool *never_runs = ARENA_ARRAY(s->work.arena, bool, s->match.f->blocks.count);
    s->match.never_runs = never_runs;
    for (uint32_t next = 0, judged = 0; next < s->work.queue.count; next++) {
        Value v = s->work.queue.items[next];
        Block b = value_block(s->match.f, v);
        for (; judged < dom->position[b]; judged++)
            never_runs[dom->order.items[judged]] =
                block_is_cut_off(&s->match, dom->order.items[judged]);
        s->work.queued.items[v] = false;
        if (!never_runs[b])
            visit_or_erase(s, v);
    }
}

static void remember(const Func *f, IdList *seen)
{
    seen->count = 0;
    VEC_RESERVE(seen, f->insts.count);
    seen->count = f->insts.count;
    memset(seen->items, 0, seen->count * sizeof *seen->items);
    for (Block b = ENTRY_BLOCK; b < f->blocks.count; b++)
        EACH_INST (v, f, b)
            seen->items[v] = fingerprint(f, v);
}

bool simplify_func(Func *f, const Dominators *dom, RuleStage stage, const RuleHook *hook,
                   IdList *seen)
{
    Arena arena = {0};
    FactCache facts = {f, &arena};
    Simplifier s;
    start(&s, f, &facts, stage, hook);
    s.match.dom = dom;
    s.work.arena = &arena;
    s.work.budget += (int64_t)f->insts.count * REWRITES_PER_VALUE;
    enqueue_changed(&s, seen);
    drain_queue(&s);
    if (stage != STAGE_LOWERING)
        remember(f, seen);
    arena_free(&arena);
    return s.work.changed;
}

static Value simplify_one(Func *f, Value v, FactCache *facts, RuleStage stage, const RuleHook *hook)
{
    Simplifier s;
    start(&s, f, facts, stage, hook);
    Value first_new = f->insts.count;
    Value result = visit(&s, v, 0);
    /* What one rewrite built, the next may have left unused. */
    for (Value made = f->insts.count - 1; made >= first_new; made--)
        if (made != result && is_dead(f, made))
            inst_delete(f, made);
    return result;
}

Value simplify_inst(Func *f, Value v, const RuleHook *hook)
{
    return simplify_one(f, v, &(FactCache){f, NULL, true}, STAGE_CANONICAL, hook);
}

Value simplify_inst_with_facts(Func *f, Value v, FactCache *facts, const RuleHook *hook)
{
    return simplify_one(f, v, facts, STAGE_RANGES, hook);
}
