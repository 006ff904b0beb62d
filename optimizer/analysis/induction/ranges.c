/* What is known about SCEVs on entry to a loop, and about descriptions inside it.
 *
 * On entry there are the atoms' own facts, the ranges of enclosing loops' counters, and the
 * comparisons on the branches that lead here. Inside, a linear value that does not wrap lies
 * between its first and last values, so a comparison that holds for both holds throughout. */
#include "optimizer/analysis/induction/internal.h"

enum {
    MAX_CONDITIONS = 8,
    MAX_DOMINATORS_SEARCHED = 12,
    MAX_CONDITION_DEPTH = 2,
    MAX_OUTER_QUERIES = 2,
};

/* Reasons from the first `condition_count` conditions of the loop. The one after those that lead
 * to the loop, if there is one, is its entry test. */
typedef struct RangeContext {
    Inductions *inductions;
    Scevs *pool;
    LoopId loop;
    uint32_t condition_count;
} RangeContext;

static Condition condition_at(const RangeContext *context, uint32_t index)
{
    return context->inductions->states[context->loop].conditions.items[index];
}

/* Conditions */

static Condition condition_of(Predicate predicate, Scev x, Scev y)
{
    bool greater = predicate == PRED_UGT || predicate == PRED_UGE || predicate == PRED_SGT ||
                   predicate == PRED_SGE;
    return greater ? (Condition){predicate_swapped(predicate), y, x} : (Condition){predicate, x, y};
}

bool condition_needs_both(const Func *f, Value v, bool truth, Value *second)
{
    if (value_op(f, v) == (truth ? OP_AND : OP_OR)) {
        *second = operand(f, v, 1);
        return true;
    }
    if (value_op(f, v) != OP_SELECT)
        return false;
    Value other_arm = operand(f, v, truth ? 2 : 1);
    *second = operand(f, v, truth ? 1 : 2);
    return value_is_word_const(f, other_arm) && const_unsigned(f, other_arm) == !truth;
}

static void learn(Inductions *inductions, LoopId loop, Value v, bool truth, uint32_t depth)
{
    const Func *f = inductions->f;
    Value second;
    if (depth < MAX_CONDITION_DEPTH && condition_needs_both(f, v, truth, &second)) {
        learn(inductions, loop, operand(f, v, 0), truth, depth + 1);
        learn(inductions, loop, second, truth, depth + 1);
    }
    if (value_op(f, v) != OP_ICMP || inductions->states[loop].conditions.count >= MAX_CONDITIONS)
        return;
    Predicate predicate = (Predicate)inst_at(f, v)->predicate;
    predicate = truth ? predicate : predicate_inverted(predicate);
    Views x = induction_views(inductions, loop, operand(f, v, 0));
    Views y = induction_views(inductions, loop, operand(f, v, 1));
    LoopState *state = &inductions->states[loop];
    View views[] = {VIEW_PLAIN, predicate_is_signed(predicate) ? VIEW_SIGNED : VIEW_UNSIGNED};
    if (!x.as[VIEW_PLAIN] || !y.as[VIEW_PLAIN])
        return;
    for (uint32_t i = 0; i < (scalar_bits(x.as[VIEW_PLAIN]->type) == 64 ? 1 : 2); i++) {
        const Induction *left = induction_view(inductions, loop, x, views[i]);
        const Induction *right = induction_view(inductions, loop, y, views[i]);
        if (left && right && state->conditions.count < MAX_CONDITIONS)
            ARENA_PUSH(inductions->arena, &state->conditions,
                       condition_of(predicate, left->start, right->start));
    }
}

static void find_conditions(Inductions *inductions, LoopId loop)
{
    const Func *f = inductions->f;
    const Dominators *dom = inductions->dom;
    Block b = inductions->loops->items[loop].header;
    for (uint32_t i = 0; i < MAX_DOMINATORS_SEARCHED && b != ENTRY_BLOCK; i++, b = dom->parent[b]) {
        /* The edge from the dominator counts if it is the only way in, back edges apart. */
        if (pred_count(f, b) > 2)
            continue;
        uint32_t entry = dom_dominates(dom, b, block_pred(f, b, 0)) ? 1 : 0;
        if (pred_count(f, b) == 2 && !dom_dominates(dom, b, block_pred(f, b, !entry)))
            continue;
        Edge edge = pred_edge(f, b, entry);
        Value branch = block_terminator(f, edge.block);
        if (value_op(f, branch) == OP_BRANCH)
            learn(inductions, loop, operand(f, branch, 0), edge.index == 0, 0);
    }
}

static void context_init(RangeContext *context, Inductions *inductions, LoopId loop)
{
    LoopState *state = &inductions->states[loop];
    if (!state->conditions_known) {
        find_conditions(inductions, loop);
        state->conditions_known = true;
        state->leading_conditions = state->conditions.count;
    }
    *context = (RangeContext){inductions, &inductions->pool, loop, state->leading_conditions};
}

/* For questions about iterations after the first test has passed. */
static void assume_entry_test(RangeContext *context)
{
    LoopState *state = &context->inductions->states[context->loop];
    const ScevNode *node = scev_node(context->pool, state->trip.entry_test);
    if (node->op == OP_ICMP && state->conditions.count == state->leading_conditions)
        ARENA_PUSH(context->inductions->arena, &state->conditions,
                   condition_of(node->predicate, node->operands[0], node->operands[1]));
    context->condition_count = state->conditions.count;
}

/* Facts about SCEVs */

/* The values `first`, `first` + 1, ..., `first` + `length`, modulo the width. */
typedef struct Arc {
    uint64_t first;
    uint64_t length; /* saturates */
} Arc;

static Arc arc_of(Facts facts)
{
    Arc as_unsigned = {facts.unsigned_min, facts.unsigned_max - facts.unsigned_min};
    Arc as_signed = {(uint64_t)facts.signed_min,
                     (uint64_t)facts.signed_max - (uint64_t)facts.signed_min};
    return as_signed.length < as_unsigned.length ? as_signed : as_unsigned;
}

/* a + b * factor */
static Arc arc_add(Arc a, Arc b, int64_t factor)
{
    uint64_t length, magnitude = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;
    if (__builtin_mul_overflow(b.length, magnitude, &length) ||
        __builtin_add_overflow(a.length, length, &length))
        length = UINT64_MAX;
    return (Arc){a.first + (factor < 0 ? b.first + b.length : b.first) * (uint64_t)factor, length};
}

static bool arc_wraps(Arc arc, uint32_t width, bool is_signed)
{
    uint64_t all = low_mask(width);
    return arc.length == UINT64_MAX ||
           arc.length > all - ((arc.first ^ (is_signed ? all ^ all >> 1 : 0)) & all);
}

static Facts facts_of_arc(Arc arc, uint32_t width)
{
    Facts facts = facts_unknown(width);
    if (!arc_wraps(arc, width, false)) {
        facts.unsigned_min = arc.first & low_mask(width);
        facts.unsigned_max = facts.unsigned_min + arc.length;
    }
    if (!arc_wraps(arc, width, true)) {
        facts.signed_min = sign_extend(arc.first, width);
        facts.signed_max = sign_extend(arc.first + arc.length, width);
    }
    return facts_intersect(facts, facts_unknown(width), width);
}

static Arc arc_in_view(Facts facts, bool is_signed)
{
    if (!is_signed)
        return (Arc){facts.unsigned_min, facts.unsigned_max - facts.unsigned_min};
    return (Arc){(uint64_t)facts.signed_min,
                 (uint64_t)facts.signed_max - (uint64_t)facts.signed_min};
}

static Facts atom_facts(const RangeContext *context, Value v)
{
    Inductions *inductions = context->inductions;
    const Func *f = inductions->f;
    if (!type_is_word(value_type(f, v)))
        return facts_unknown(64);
    LoopId home = value_is_inst(f, v) ? inductions->loops->innermost[value_block(f, v)] : NO_LOOP;
    Block header = inductions->loops->items[context->loop].header;
    if (value_op(f, v) != OP_PHI || home == NO_LOOP || home == context->loop ||
        !loop_contains(inductions->loops, home, header) ||
        inductions->outer_queries == MAX_OUTER_QUERIES)
        return value_facts(f, v);
    inductions->outer_queries++;
    Facts facts = induction_range(inductions, home, v, header);
    inductions->outer_queries--;
    return facts;
}

static Facts scev_facts(const RangeContext *context, Scev x, bool with_conditions);

static Facts operation_facts(const RangeContext *context, const ScevNode *node,
                             bool with_conditions)
{
    uint32_t width = scalar_bits(node->type);
    int64_t constant = 0;
    bool by_positive =
        scev_is_constant(context->pool, node->operands[1], &constant) && constant > 0;
    if (node->op != OP_SEXT && node->op != OP_ZEXT && node->op != OP_TRUNC &&
        !(by_positive && node->op == OP_UDIV))
        return facts_unknown(width);
    Facts x = scev_facts(context, node->operands[0], with_conditions);
    if (node->op == OP_UDIV)
        return facts_of_arc((Arc){0, x.unsigned_max / (uint64_t)constant}, width);
    return facts_of_arc(node->op == OP_TRUNC ? arc_of(x) : arc_in_view(x, node->op == OP_SEXT),
                        width);
}

static Facts moved(Facts facts, uint64_t by, uint32_t width)
{
    if (!by)
        return facts;
    Arc as_signed = arc_in_view(facts, true), as_unsigned = arc_in_view(facts, false);
    as_signed.first += by;
    as_unsigned.first += by;
    return facts_intersect(facts_of_arc(as_signed, width), facts_of_arc(as_unsigned, width), width);
}

/* Sharpens the facts about `x` by `side predicate other`, if `side` is a constant away from it. */
static Facts given(const RangeContext *context, Scev x, Facts facts, Condition condition)
{
    uint32_t width = scalar_bits(scev_type(context->pool, x));
    int64_t distance;
    if (!scev_distance(context->pool, condition.x, x, &distance))
        return facts;
    Facts side = facts_given(moved(facts, -(uint64_t)distance, width), condition.predicate,
                             scev_facts(context, condition.y, false), width);
    return facts_intersect(facts, moved(side, (uint64_t)distance, width), width);
}

static Facts find_facts(const RangeContext *context, Scev x, bool with_conditions)
{
    const ScevNode *node = scev_node(context->pool, x);
    uint32_t width = scalar_bits(node->type);
    Facts facts;
    if (node->kind == SCEV_VALUE) {
        facts = with_conditions ? scev_facts(context, x, false) : atom_facts(context, node->value);
    } else if (node->kind == SCEV_OPERATION) {
        facts = operation_facts(context, node, with_conditions);
    } else {
        Arc arc = {node->constant, 0};
        for (uint32_t i = 0; i < node->addend_count; i++)
            arc = arc_add(arc, arc_of(scev_facts(context, node->addends[i].atom, with_conditions)),
                          sign_extend(node->addends[i].factor, width));
        facts = facts_of_arc(arc, width);
    }
    for (uint32_t i = 0; with_conditions && i < context->condition_count; i++) {
        Condition c = condition_at(context, i);
        if (scev_node(context->pool, c.x)->shape == node->shape)
            facts = given(context, x, facts, c);
        if (scev_node(context->pool, c.y)->shape == node->shape)
            facts = given(context, x, facts, (Condition){predicate_swapped(c.predicate), c.y, c.x});
    }
    return facts;
}

static Facts scev_facts(const RangeContext *context, Scev x, bool with_conditions)
{
    Inductions *inductions = context->inductions;
    const ScevNode *node = scev_node(context->pool, x);
    if (node->kind == SCEV_SUM && !node->addend_count)
        return facts_constant(node->constant, scalar_bits(node->type));
    uint32_t conditions = with_conditions ? context->condition_count : 0;
    uint64_t key = x | ((uint64_t)context->loop * (MAX_CONDITIONS + 2) + conditions) << 32;
    uint32_t index = idmap_get(&inductions->facts_index, key);
    if (!index) {
        ARENA_PUSH(inductions->arena, &inductions->facts, find_facts(context, x, conditions != 0));
        idmap_put(&inductions->facts_index, key, index = inductions->facts.count);
    }
    return inductions->facts.items[index - 1];
}

Facts induction_entry_facts(Inductions *inductions, LoopId loop, Scev x)
{
    int64_t known;
    if (scev_is_constant(&inductions->pool, x, &known))
        return facts_constant(scev_node(&inductions->pool, x)->constant,
                              scev_type(&inductions->pool, x));
    RangeContext context;
    context_init(&context, inductions, loop);
    return scev_facts(&context, x, true);
}

bool induction_fits(Inductions *inductions, LoopId loop, Scev x, Type narrow, Op op)
{
    Facts facts = induction_entry_facts(inductions, loop, x);
    int64_t signed_max = (int64_t)(low_mask(narrow) >> 1);
    return op == OP_SEXT ? facts.signed_max <= signed_max && facts.signed_min >= -signed_max - 1
                         : facts.unsigned_max <= low_mask(narrow);
}

/* Comparing SCEVs */

/* `to` is `from` plus `*by`, without wrapping. */
static bool is_near(const RangeContext *context, Scev from, Scev to, bool is_signed, int64_t *by)
{
    if (!scev_distance(context->pool, from, to, by))
        return false;
    if (*by == 0)
        return true;
    Arc arc = arc_add(arc_in_view(scev_facts(context, from, true), is_signed), (Arc){0, 1}, *by);
    return !arc_wraps(arc, scalar_bits(scev_type(context->pool, from)), is_signed);
}

static bool is_less_than(Predicate predicate)
{
    return predicate == PRED_ULT || predicate == PRED_SLT;
}

/* Both are orderings, and `goal` compares what `known` does, give or take constants. */
static bool follows(const RangeContext *context, Condition known, Condition goal)
{
    bool is_signed = predicate_is_signed(known.predicate);
    int64_t x_moves, y_moves;
    if (!is_near(context, known.x, goal.x, is_signed, &x_moves) ||
        !is_near(context, known.y, goal.y, is_signed, &y_moves) ||
        (__int128)x_moves + is_less_than(goal.predicate) >
            (__int128)y_moves + is_less_than(known.predicate))
        return false;
    /* The two orders agree where neither side is negative. */
    return is_signed == predicate_is_signed(goal.predicate) ||
           scev_facts(context, is_signed ? goal.x : goal.y, true).signed_min >= 0;
}

static bool proves(const RangeContext *context, Predicate predicate, Scev x, Scev y)
{
    if (!x || !y)
        return false;
    Facts x_facts = scev_facts(context, x, true);
    Truth truth = facts_compare(predicate, x_facts, scev_facts(context, y, true));
    int64_t distance;
    if (truth != TRUTH_UNKNOWN)
        return truth == TRUTH_TRUE;
    if (predicate == PRED_EQ || predicate == PRED_NE)
        return scev_distance(context->pool, x, y, &distance) &&
               (distance == 0) == (predicate == PRED_EQ);
    Condition goal = condition_of(predicate, x, y);
    Predicate at_most = predicate_is_signed(predicate) ? PRED_SLE : PRED_ULE;
    if (follows(context, (Condition){at_most, x, x}, goal))
        return true;
    for (uint32_t i = 0; i < context->condition_count; i++) {
        Condition known = condition_at(context, i);
        if (known.predicate != PRED_EQ && known.predicate != PRED_NE &&
            follows(context, known, goal))
            return true;
    }
    return false;
}

bool induction_proves_on_entry(Inductions *inductions, LoopId loop, Predicate predicate, Scev x,
                               Scev y)
{
    int64_t known;
    RangeContext context = {inductions, &inductions->pool, loop};
    if (!scev_is_constant(context.pool, x, &known) || !scev_is_constant(context.pool, y, &known))
        context_init(&context, inductions, loop);
    return proves(&context, predicate, x, y);
}

bool induction_never_entered(Inductions *inductions, LoopId loop)
{
    RangeContext context;
    context_init(&context, inductions, loop);
    while (context.condition_count > 1) {
        Condition last = condition_at(&context, --context.condition_count);
        if (proves(&context, predicate_inverted(last.predicate), last.x, last.y))
            return true;
    }
    return false;
}

/* Inside the loop */

/* The iterations that reach some block: from 0 to at most `last`, which is at most `most`. `last`
 * counts only once the entry test has passed, which `later` assumes. */
typedef struct Iterations {
    RangeContext first;
    RangeContext later;
    Scev last;
    uint64_t most;
} Iterations;

static void iterations_init(Iterations *range, Inductions *inductions, LoopId loop, Block where)
{
    const TripCount *trip = induction_trip_count(inductions, loop);
    bool passed = trip->count && where != trip->exiting &&
                  dom_dominates(inductions->dom, trip->exiting, where);
    context_init(&range->first, inductions, loop);
    range->later = range->first;
    assume_entry_test(&range->later);
    if (passed)
        range->first = range->later;
    range->last = trip->finite_test
                      ? NO_SCEV
                      : scev_add_constant(&inductions->pool, trip->count, passed ? UINT64_MAX : 0);
    range->most = trip->most - (passed && range->last && trip->most);
}

static Arc travel(const Iterations *range, Facts start, bool is_signed, int64_t step)
{
    return arc_add(arc_in_view(start, is_signed), (Arc){0, range->most}, step);
}

static bool is_monotonic(const Iterations *range, const Induction *x, bool is_signed)
{
    const RangeContext *context = &range->later;
    uint32_t width = scalar_bits(x->type);
    int64_t step;
    if (!range->last || !scev_is_constant(context->pool, x->step, &step))
        return false;
    Facts start = scev_facts(&range->first, x->start, true);
    if (!arc_wraps(travel(range, start, is_signed, step), width, is_signed))
        return true;
    /* Going less than once round the type, a value that wraps ends short of where it began. */
    uint64_t distance;
    if (__builtin_mul_overflow(range->most, step < 0 ? -(uint64_t)step : (uint64_t)step,
                               &distance) ||
        distance > low_mask(width))
        return false;
    Predicate at_most = is_signed ? PRED_SLE : PRED_ULE;
    return proves(context, step > 0 ? at_most : predicate_swapped(at_most), x->start,
                  induction_at(context->inductions, x, range->last));
}

bool induction_never_wraps(Inductions *inductions, LoopId loop, const Induction *x, bool is_signed)
{
    Iterations range;
    iterations_init(&range, inductions, loop, inductions->loops->items[loop].header);
    return is_monotonic(&range, x, is_signed);
}

static Facts linear_facts(const Iterations *range, const Induction *x)
{
    const RangeContext *context = &range->later;
    uint32_t width = scalar_bits(x->type);
    Facts facts = facts_unknown(width);
    int64_t step;
    if (!range->last || !scev_is_constant(context->pool, x->step, &step))
        return facts;
    Facts start = scev_facts(&range->first, x->start, true);
    Scev last = induction_at(context->inductions, x, range->last);
    Facts ends = last ? facts_union(start, scev_facts(context, last, true)) : facts;
    for (int is_signed = 0; is_signed <= 1; is_signed++) {
        Arc arc =
            is_monotonic(range, x, is_signed) ? arc_in_view(ends, is_signed) : (Arc){0, UINT64_MAX};
        facts = facts_intersect(facts, facts_of_arc(arc, width), width);
        facts = facts_intersect(facts, facts_of_arc(travel(range, start, is_signed, step), width),
                                width);
    }
    return facts;
}

static Facts description_facts(const Iterations *range, const Induction *x)
{
    uint32_t width = scalar_bits(x->type);
    Facts facts;
    switch (x->kind) {
    case INDUCTION_INVARIANT: return scev_facts(&range->first, x->start, true);
    case INDUCTION_LINEAR: return linear_facts(range, x);
    case INDUCTION_NARROW:
        return facts_of_arc(arc_in_view(description_facts(range, x->rest), x->op == OP_SEXT),
                            width);
    case INDUCTION_WRAP:
    case INDUCTION_PERIODIC:
        facts = scev_facts(&range->first, x->start, true);
        return x->rest ? facts_union(facts, description_facts(range, x->rest)) : facts;
    default: return facts_unknown(width);
    }
}

Facts induction_range(Inductions *inductions, LoopId loop, Value v, Block where)
{
    const Induction *x = induction_of(inductions, loop, v);
    Facts facts = value_facts(inductions->f, v);
    if (!x)
        return facts;
    Iterations range;
    iterations_init(&range, inductions, loop, where);
    return facts_intersect(facts, description_facts(&range, x), scalar_bits(x->type));
}

static bool holds_throughout(const Iterations *range, Predicate predicate, const Induction *x,
                             Scev y)
{
    if (x->kind == INDUCTION_INVARIANT)
        return proves(&range->first, predicate, x->start, y);
    if (x->kind != INDUCTION_LINEAR || predicate == PRED_EQ)
        return false;
    if (predicate == PRED_NE)
        return holds_throughout(range, PRED_ULT, x, y) || holds_throughout(range, PRED_SLT, x, y) ||
               holds_throughout(range, PRED_UGT, x, y) || holds_throughout(range, PRED_SGT, x, y);
    return range->last && proves(&range->first, predicate, x->start, y) &&
           proves(&range->later, predicate, induction_at(range->later.inductions, x, range->last),
                  y) &&
           is_monotonic(range, x, predicate_is_signed(predicate));
}

bool induction_proves(Inductions *inductions, LoopId loop, Block where, Predicate predicate,
                      Value x, Value y)
{
    const Induction *left = induction_of(inductions, loop, x);
    const Induction *right = left ? induction_of(inductions, loop, y) : NULL;
    if (!right)
        return false;
    Iterations range;
    iterations_init(&range, inductions, loop, where);
    if (right->kind == INDUCTION_INVARIANT && induction_is_affine(left))
        return holds_throughout(&range, predicate, left, right->start);
    if (left->kind == INDUCTION_INVARIANT && right->kind == INDUCTION_LINEAR)
        return holds_throughout(&range, predicate_swapped(predicate), right, left->start);
    Facts left_facts = description_facts(&range, left);
    return facts_compare(predicate, left_facts, description_facts(&range, right)) == TRUTH_TRUE;
}
