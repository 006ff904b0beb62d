/* Gives a small counted loop a copy in which its addresses are linear, and which runs if tests
 * before the loop show that to be right. Two things hide such addresses from the analysis:
 *
 *   - A load from an invariant address, as of `rows[i]` or `list->count`, that one of the loop's
 *     stores might change. It is made once, before the loop, and tested to lie outside their
 * ranges. The ranges assume that it is invariant, which then follows one iteration after another.
 *   - A narrow index that might wrap, as unsigned arithmetic may. Its last value is tested.
 *
 * The analysis is told these assumptions, so this pass shares it with no other. */
#include "optimizer/passes/loop/duplicate.h"
#include "optimizer/passes/loop/expand.h"

enum { MAX_SIZE = 80, MAX_TESTS = 12, MAX_STRIDE = 1 << 20, MIN_BACK_EDGES = 8 };

typedef struct Index {
    Value extension;
    const Induction *linear;
    Value start;
} Index;

typedef struct Speculation {
    LoopPass *pass;
    Func *f;
    LoopShape shape;
    IdMap steering; /* values that addresses or the exit test are computed from */
    IdMap copies;   /* in the preheader, where they equal the first iteration's values */
    IdList loads;   /* pairs of a load and its copy */
    IdList stores;
    VEC(Index) indices;
    IdList tests;
    Value condition;
} Speculation;

static bool is_access(const Func *f, Value v)
{
    return value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE;
}

/* False unless the loop only computes, loads and stores. */
static bool survey(Speculation *s)
{
    const Func *f = s->f;
    const Loop *loop = &s->pass->loops->items[s->shape.id];
    uint32_t size = 0;
    for (uint32_t i = loop->block_count; i-- > 0;)
        EACH_INST_BACKWARD (v, f, loop->blocks[i]) {
            bool steers = is_access(f, v) || v == block_terminator(f, s->shape.latch);
            if (++size > MAX_SIZE || !inst_is_simple(f, v) ||
                (!steers && op_has(value_op(f, v), TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED)))
                return false;
            if (value_op(f, v) == OP_STORE)
                ARENA_PUSH(s->pass->arena, &s->stores, v);
            uint32_t count = steers ? 1 : idmap_get(&s->steering, v) ? operand_count(f, v) : 0;
            for (uint32_t k = 0; k < count; k++)
                if (loop_defines(s->pass, s->shape.id, operand(f, v, k)))
                    idmap_put(&s->steering, operand(f, v, k), 1);
        }
    return true;
}

/* Loads */

/* What stands for `v` before the loop, or NO_VALUE. */
static Value before_loop(const Speculation *s, Value v)
{
    return loop_defines(s->pass, s->shape.id, v) ? idmap_get(&s->copies, v) : v;
}

/* After a store the first iteration may load something else than the copy, even poison. So the copy
 * is frozen, and nothing is computed from it that could be undefined. */
static void copy_if_invariant(Speculation *s, Value v, bool after_store)
{
    Func *f = s->f;
    Op op = value_op(f, v);
    Value operands[4];
    if (operand_count(f, v) > COUNT_OF(operands) || !type_has_scevs(value_type(f, v)) ||
        (op != OP_LOAD && op != OP_GEP && op_shape(op) != SHAPE_CAST))
        return;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!(operands[i] = before_loop(s, operand(f, v, i))))
            return;
    Builder at = loop_before_entry(f, &s->shape);
    Value copy = build_copy(&at, f, v, operands);
    inst_make_speculative(f, copy);
    if (op != OP_LOAD || !after_store)
        idmap_put(&s->copies, v, copy);
    if (op != OP_LOAD)
        return;
    copy = after_store ? build_unary(&at, OP_FREEZE, 0, copy) : copy;
    induction_assume(s->pass->inductions, s->shape.id, v,
                     induction_of(s->pass->inductions, s->shape.id, copy));
    ARENA_PUSH(s->pass->arena, &s->loads, v);
    ARENA_PUSH(s->pass->arena, &s->loads, copy);
}

static void copy_invariant_loads(Speculation *s)
{
    bool after_store = false;
    EACH_LOOP_BLOCK (b, s->pass->loops, s->shape.id)
        EACH_INST (v, s->f, b) {
            after_store |= value_op(s->f, v) == OP_STORE;
            if (idmap_get(&s->steering, v) && loop_always_runs(s->pass, &s->shape, b))
                copy_if_invariant(s, v, after_store);
        }
}

static Scev word(const Speculation *s, uint64_t bits)
{
    return scev_constant(s->pass->pool, TYPE_I64, bits);
}

static Scev back_edges(Speculation *s)
{
    return scev_add_constant(s->pass->pool, loop_iterations(s->pass, s->shape.id), UINT64_MAX);
}

static void require_at_most(Speculation *s, Scev x, Scev limit)
{
    ARENA_PUSH(s->pass->arena, &s->tests, scev_compare(s->pass->pool, PRED_ULE, x, limit));
}

static bool has_stride(const Speculation *s, const Induction *x, int64_t *stride)
{
    *stride = 0;
    return x && induction_is_affine(x) &&
           (!x->step || scev_is_constant(s->pass->pool, x->step, stride)) &&
           *stride >= -MAX_STRIDE && *stride <= MAX_STRIDE;
}

static const Induction *address_of(const Speculation *s, Value access)
{
    return induction_of(s->pass->inductions, s->shape.id, operand(s->f, access, 0));
}

static bool test_apart(Speculation *s, Alias *alias, Value load, Value store)
{
    Scevs *pool = s->pass->pool;
    Location read = alias_location_of(alias, load), written = alias_location_of(alias, store);
    if (alias_distinct_objects(alias, &read, &written))
        return true;
    const Induction *point = address_of(s, load), *range = address_of(s, store);
    int64_t stride;
    if (!point || !has_stride(s, range, &stride))
        return false;
    Scev travel = scev_scale(pool, back_edges(s), (uint64_t)(stride < 0 ? -stride : stride));
    Scev lowest = stride < 0 ? scev_subtract(pool, range->start, travel) : range->start;
    Scev distance = scev_subtract(pool, point->start, lowest);
    require_at_most(s, scev_add_constant(pool, travel, written.size + read.size - 1),
                    scev_add_constant(pool, distance, read.size - 1));
    return true;
}

/* Indices */

static void assume_no_wrap(Speculation *s, Value v)
{
    LoopPass *pass = s->pass;
    const Induction *x = induction_of(pass->inductions, s->shape.id, v);
    int64_t step;
    if (!x || x->kind != INDUCTION_NARROW || x->rest->type != TYPE_I32 ||
        !has_stride(s, x->rest, &step) || !scev_can_expand(pass->pool, x->rest->start))
        return;
    const Induction *linear = induction_linear(
        pass->inductions, scev_resize(pass->pool, TYPE_I64, x->rest->start, x->op == OP_SEXT),
        word(s, (uint64_t)step));
    if (!linear)
        return;
    induction_assume(pass->inductions, s->shape.id, v, linear);
    ARENA_PUSH(pass->arena, &s->indices, (Index){v, linear});
    Scev last = induction_at(pass->inductions, linear, back_edges(s));
    require_at_most(s, scev_add_constant(pass->pool, last, x->op == OP_SEXT ? 1U << 31 : 0),
                    word(s, UINT32_MAX));
}

static bool is_extended_index(const Speculation *s, Value v)
{
    const Func *f = s->f;
    if ((value_op(f, v) != OP_ZEXT && value_op(f, v) != OP_SEXT) || value_type(f, v) != TYPE_I64 ||
        !idmap_get(&s->steering, v) || idmap_get(&s->copies, v))
        return false;
    Value narrow = operand(f, v, 0);
    return value_type(f, narrow) == TYPE_I32 && value_op(f, narrow) != OP_LOAD &&
           !(value_op(f, v) == OP_SEXT &&
             (value_op(f, narrow) == OP_PHI || (inst_at(f, narrow)->flags & FLAG_NSW)));
}

static bool all_accesses_are_linear(const Speculation *s)
{
    int64_t stride;
    EACH_LOOP_BLOCK (b, s->pass->loops, s->shape.id)
        EACH_INST (v, s->f, b)
            if (is_access(s->f, v) && !has_stride(s, address_of(s, v), &stride))
                return false;
    return true;
}

/* Deciding and copying */

static bool find_tests(Speculation *s, Alias *alias)
{
    LoopPass *pass = s->pass;
    EACH_LOOP_BLOCK (b, pass->loops, s->shape.id)
        EACH_INST (v, s->f, b)
            if (is_extended_index(s, v) && loop_always_runs(pass, &s->shape, b))
                assume_no_wrap(s, v);
    if ((!s->loads.count && !s->indices.count) || !loop_is_counted(pass, &s->shape))
        return false;
    const TripCount *trip = induction_trip_count(pass->inductions, s->shape.id);
    if (!pass_heuristic(pass->context, trip->most >= MIN_BACK_EDGES && all_accesses_are_linear(s)))
        return false;
    for (uint32_t i = 0; i < s->loads.count; i += 2)
        for (uint32_t k = 0; k < s->stores.count; k++)
            if (!test_apart(s, alias, s->loads.items[i], s->stores.items[k]))
                return false;
    /* With that, no product in the other tests overflows. */
    if (trip->most > UINT32_MAX)
        require_at_most(s, back_edges(s), word(s, UINT32_MAX));
    if (trip->finite_test)
        ARENA_PUSH(pass->arena, &s->tests, trip->finite_test);
    for (uint32_t i = 0; i < s->tests.count; i++)
        if (!scev_can_expand(pass->pool, s->tests.items[i]) ||
            scev_is_zero(pass->pool, s->tests.items[i]))
            return false;
    return s->tests.count <= MAX_TESTS;
}

static bool plan(Speculation *s, Alias *alias)
{
    Func *f = s->f;
    if (succ_count(f, s->shape.latch) != 2 || !survey(s) ||
        loop_contents(s->pass, s->shape.id).exit_count != 1 ||
        loop_has_block(s->pass, s->shape.id, block_succ(f, s->shape.latch, 0)) ==
            loop_has_block(s->pass, s->shape.id, block_succ(f, s->shape.latch, 1)))
        return false;
    Value first_copy = f->insts.count;
    if (s->stores.count)
        copy_invariant_loads(s);
    Expander expander = expander_new(s->pass->pool, loop_before_entry(f, &s->shape));
    if (!find_tests(s, alias) || !loop_reserve(s->pass, MAX_SIZE)) {
        for (Value v = f->insts.count; v-- > first_copy;)
            if (value_is_inst(f, v))
                inst_delete(f, v);
        return false;
    }
    s->condition = const_bits(f, TYPE_I1, 1);
    for (uint32_t i = 0; i < s->tests.count; i++)
        s->condition =
            build_binary(&expander.at, OP_AND, 0,
                         expand(&expander, s->tests.items[i], FREEZE_POISON), s->condition);
    for (uint32_t i = 0; i < s->indices.count; i++)
        s->indices.items[i].start =
            expand(&expander, s->indices.items[i].linear->start, FREEZE_POISON);
    return true;
}

static void carry_out(const Speculation *s)
{
    Func *f = s->f;
    CloneMap copy = loop_version(s->pass, &s->shape, s->condition);
    LoopShape shape = {.header = cloned_block(&copy, s->shape.header),
                       .latch = cloned_block(&copy, s->shape.latch)};
    for (uint32_t i = 0; i < s->loads.count; i += 2)
        inst_replace(f, cloned_value(&copy, s->loads.items[i]), s->loads.items[i + 1]);
    for (uint32_t i = 0; i < s->indices.count; i++) {
        const Index *index = &s->indices.items[i];
        Value step = const_int(f, TYPE_I64, scev_offset(s->pass->pool, index->linear->step));
        inst_replace(f, cloned_value(&copy, index->extension),
                     loop_add_counter(f, &shape, index->start, step));
    }
}

bool run_speculate(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    Alias *alias = pass_alias(context);
    VEC(Speculation) plans = {0};
    for (LoopId loop = 1; loop < pass.loops->count && pass.room; loop++) {
        Speculation s = {&pass, pass.f, .steering = {.arena = pass.arena},
                         .copies = {.arena = pass.arena}};
        if (loop_shape(&pass, loop, &s.shape) && s.shape.innermost && plan(&s, alias))
            ARENA_PUSH(pass.arena, &plans, s);
    }
    if (plans.count)
        loops_close_innermost(&pass);
    for (uint32_t i = 0; i < plans.count; i++)
        carry_out(&plans.items[i]);
    return pass.changed;
}
