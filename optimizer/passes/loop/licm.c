/* Moves invariant instructions to the preheader, and keeps memory at an invariant address in a
 * register while the loop runs. Loops go inner to outer, so an instruction climbs level by level.
 * Only the innermost few levels of a nest are visited, which keeps the work linear. */
#include "optimizer/passes/loop/form.h"
#include "optimizer/passes/ssa_repair.h"

enum { MAX_NEST_HEIGHT = 6, MAX_WRITERS = 64, MAX_PROMOTION_ATTEMPTS = 24 };

/* What is hoisted runs on every entry and holds a register throughout, which rarer code does not
 * repay. */
#define LEAST_SHARE 0.3f

typedef struct Motion {
    LoopPass *pass;
    Func *f;
    Alias *alias;
    LoopShape shape;
    IdList writers;
    IdList accesses;  /* everything that reads or writes, in program order */
    IdList exits;     /* blocks */
    IdList certain;   /* the stores that run whenever the loop is entered */
    IdList promoting; /* the accesses to one address */
    float *share;     /* by Block: a guess at how many of the iterations pass it */
    bool may_leave;
} Motion;

static void survey(Motion *m)
{
    const LoopPass *pass = m->pass;
    m->writers.count = m->accesses.count = m->exits.count = m->certain.count = 0;
    m->may_leave = false;
    EACH_LOOP_BLOCK (b, pass->loops, m->shape.id) {
        EACH_INST (v, m->f, b) {
            if (!op_has(value_op(m->f, v), TRAIT_READS | TRAIT_WRITES))
                continue;
            Traits traits = inst_traits(m->f, v);
            ARENA_PUSH(pass->arena, &m->accesses, v);
            if (traits & TRAIT_WRITES)
                ARENA_PUSH(pass->arena, &m->writers, v);
            m->may_leave |= (traits & TRAIT_MAY_LEAVE) != 0;
        }
        for (uint32_t i = 0; i < succ_count(m->f, b); i++)
            if (!loop_has_block(pass, m->shape.id, block_succ(m->f, b, i)))
                ARENA_PUSH(pass->arena, &m->exits, block_succ(m->f, b, i));
    }
}

/* Hoisting */

static bool reads_the_same(Motion *m, Value v)
{
    if (!m->writers.count)
        return true;
    if (value_op(m->f, v) != OP_LOAD || m->writers.count > MAX_WRITERS)
        return false;
    Location location = alias_location_read(m->alias, v);
    for (uint32_t i = 0; i < m->writers.count; i++)
        if (alias_access(m->alias, m->writers.items[i], &location) & ACCESS_WRITE)
            return false;
    return true;
}

static void try_hoist(Motion *m, Value v, bool is_certain)
{
    Func *f = m->f;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (loop_defines(m->pass, m->shape.id, operand(f, v, i)))
            return;
    Traits traits = inst_traits(f, v);
    if (value_op(f, v) == OP_PHI || (traits & TRAIT_PINNED) || inst_has_effects(f, v) ||
        (value_op(f, v) == OP_CALL && value_type(f, v) == TYPE_PTR) ||
        (!is_certain && !alias_can_speculate(m->alias, v)) ||
        (inst_depends_on_memory(f, v) && !reads_the_same(m, v)))
        return;
    if (!is_certain)
        inst_make_speculative(f, v);
    inst_move(f, v, m->shape.preheader, block_terminator(f, m->shape.preheader));
    m->pass->changed = true;
}

static void guess_shares(Motion *m)
{
    const Func *f = m->f;
    const Loops *loops = m->pass->loops;
    EACH_LOOP_BLOCK (b, loops, m->shape.id)
        m->share[b] = b == m->shape.header;
    EACH_LOOP_BLOCK (b, loops, m->shape.id) {
        uint32_t staying = 0;
        for (uint32_t i = 0; i < succ_count(f, b); i++)
            staying += loop_contains(loops, loops->innermost[b], block_succ(f, b, i));
        for (uint32_t i = 0; i < succ_count(f, b); i++) {
            Block to = block_succ(f, b, i);
            bool stays = loop_contains(loops, loops->innermost[b], to);
            if (!dom_dominates(m->pass->dom, to, b))
                m->share[to] += stays ? m->share[b] / (float)staying : m->share[b];
        }
    }
}

/* A block is certain to run if every iteration passes it and nothing before it can leave or, as
 * an inner loop might, never end. A run may end at a volatile access. */
static void hoist(Motion *m)
{
    const LoopPass *pass = m->pass;
    bool reached = true;
    guess_shares(m);
    EACH_OWN_BLOCK (b, pass->loops, m->shape.id) {
        bool always = loop_always_runs(pass, &m->shape, b);
        bool pays = always || pass_heuristic(pass->context, m->share[b] >= LEAST_SHARE);
        EACH_INST (v, m->f, b) {
            if (value_op(m->f, v) == OP_STORE && reached && always)
                ARENA_PUSH(pass->arena, &m->certain, v);
            if (pays)
                try_hoist(m, v, reached && always);
            reached =
                reached && inst_is_simple(m->f, v) && !(inst_traits(m->f, v) & TRAIT_MAY_LEAVE);
        }
        for (uint32_t i = 0; i < succ_count(m->f, b); i++)
            reached &= pass->loops->innermost[block_succ(m->f, b, i)] == m->shape.id;
    }
}

/* Promotion */

static Type accessed_type(const Func *f, Value v)
{
    return value_type(f, value_op(f, v) == OP_STORE ? operand(f, v, 1) : v);
}

/* False unless all that touches the stored bytes is a plain load or store of just those bytes. */
static bool collect_accesses(Motion *m, Value store, const Location *location)
{
    const Func *f = m->f;
    m->promoting.count = 0;
    for (uint32_t i = 0; i < m->accesses.count; i++) {
        Value v = m->accesses.items[i];
        Op op = value_op(f, v);
        if (op == OP_DELETED || !loop_defines(m->pass, m->shape.id, v) ||
            alias_access(m->alias, v, location) == ACCESS_NONE)
            continue;
        if ((op != OP_LOAD && op != OP_STORE) || !inst_is_simple(f, v) ||
            accessed_type(f, v) != accessed_type(f, store))
            return false;
        Location other = alias_location_of(m->alias, v);
        if (alias_query(m->alias, location, &other) != ALIAS_MUST)
            return false;
        ARENA_PUSH(m->pass->arena, &m->promoting, v);
    }
    return m->promoting.count != 0;
}

static bool runs_before_every_exit(const Motion *m, Value v)
{
    for (uint32_t i = 0; i < m->exits.count; i++)
        if (!dom_dominates(m->pass->dom, value_block(m->f, v), m->exits.items[i]))
            return false;
    return true;
}

/* Memory that others can see gets no store that the loop would not have made. */
static bool can_promote(const Motion *m, Value store, const Location *location)
{
    uint64_t align = inst_align(m->f, store);
    bool is_private = alias_is_private(m->alias, location->object);
    if ((m->may_leave && !is_private) || !m->exits.count)
        return false;
    for (uint32_t i = 0; i < m->certain.count; i++)
        if (m->certain.items[i] == store)
            return true;
    return is_private ? alias_is_writable(m->alias, location, align)
                      : alias_is_dereferenceable(m->alias, location, align) &&
                            runs_before_every_exit(m, store);
}

static void promote(Motion *m, Value store)
{
    Func *f = m->f;
    const IdList *list = &m->promoting;
    Value address = operand(f, store, 0);
    uint64_t align = inst_align(f, store);
    Builder at = loop_before_entry(f, &m->shape);
    SsaVariable *variable = ssa_variable_new(f, accessed_type(f, store), m->pass->arena);
    Value initial = build_load(&at, accessed_type(f, store), address, align);
    ssa_define(variable, m->shape.preheader, initial);
    for (uint32_t i = 0; i < list->count; i++)
        if (value_op(f, list->items[i]) == OP_STORE)
            ssa_define(variable, value_block(f, list->items[i]), operand(f, list->items[i], 1));

    Value *held = ARENA_ARRAY(m->pass->arena, Value, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        Value v = list->items[i];
        if (value_op(f, v) == OP_STORE)
            held[i] = operand(f, v, 1);
        else if (i && value_block(f, list->items[i - 1]) == value_block(f, v))
            held[i] = held[i - 1];
        else
            held[i] = ssa_value_on_entry(variable, value_block(f, v));
    }
    for (uint32_t i = 0; i < m->exits.count; i++) {
        Value last = ssa_value_on_entry(variable, m->exits.items[i]);
        at = builder_before(f, block_first_non_phi(f, m->exits.items[i]));
        build_store(&at, address, last, align);
    }
    /* Backward, because one load can stand for an earlier one. */
    for (uint32_t i = list->count; i-- > 0;) {
        if (value_op(f, list->items[i]) == OP_LOAD)
            value_replace_uses(f, list->items[i], held[i]);
        inst_delete(f, list->items[i]);
    }
    if (!value_is_used(f, initial))
        inst_delete(f, initial);
    pass_ask_for_clean_up(m->pass->context);
    m->pass->changed = true;
}

/* What is loaded before the loop may be stored again after it, and must not lose spare bits. */
static bool survives_round_trip(const Module *m, Type t)
{
    Type lane = type_scalar(m, t);
    return !type_is_aggregate(m, t) && (!type_is_int(lane) || scalar_bits(lane) % 8 == 0);
}

static void promote_memory(Motion *m)
{
    uint32_t attempts = 0;
    for (uint32_t i = 0; i < m->writers.count && attempts < MAX_PROMOTION_ATTEMPTS; i++) {
        Value store = m->writers.items[i];
        if (value_op(m->f, store) != OP_STORE ||
            loop_defines(m->pass, m->shape.id, operand(m->f, store, 0)) ||
            !survives_round_trip(m->f->module, accessed_type(m->f, store)))
            continue;
        attempts++;
        Location location = alias_location_of(m->alias, store);
        if (can_promote(m, store, &location) && collect_accesses(m, store, &location))
            promote(m, store);
    }
}

bool run_licm(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    Motion motion = {&pass, pass.f, pass_alias(context)};
    motion.share = ARENA_ARRAY(pass.arena, float, pass.f->blocks.count);
    uint32_t *height = ARENA_ARRAY(pass.arena, uint32_t, pass.loops->count);
    for (LoopId loop = pass.loops->count - 1; loop != NO_LOOP; loop--) {
        LoopId parent = pass.loops->items[loop].parent;
        height[parent] = MAX(height[parent], height[loop] + 1);
        if (height[loop] >= MAX_NEST_HEIGHT || !loop_shape(&pass, loop, &motion.shape))
            continue;
        survey(&motion);
        hoist(&motion);
        promote_memory(&motion);
    }
    return pass.changed;
}
