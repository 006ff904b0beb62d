/* Trip counts. Each exit test that every iteration passes is put in the form
 * `for (v = first; v predicate limit; v += step)` and counted by itself. The most useful count
 * describes the loop; it is exact if there is no other way out. */
#include "optimizer/analysis/induction/internal.h"
#include "optimizer/ir/inst.h"

enum { MAX_TEST_DEPTH = 3, MAX_OFFSET_CHAIN = 4 };

/* The loop goes on while this holds. */
typedef struct Test {
    Inductions *inductions;
    Scevs *pool;
    LoopId loop;
    Predicate predicate;
    Value counter; /* NO_VALUE if its flags say nothing about this test */
    Scev first;
    Scev limit;
    Type type; /* of distances */
    int64_t step;
} Test;

static void count_exits(Inductions *inductions)
{
    inductions->exits_counted = true;
    const Loops *loops = inductions->loops;
    const Func *f = inductions->f;
    LoopState *states = inductions->states;
    /* An edge leaves every loop from its source's up to, but without, the one that holds both ends.
     * Mark those two, and sum over the tree. */
    for (uint32_t i = 0; i < inductions->dom->order.count; i++) {
        Block b = inductions->dom->order.items[i];
        for (uint32_t edge = 0; loops->innermost[b] && edge < succ_count(f, b); edge++) {
            LoopId common = loops->innermost[block_succ(f, b, edge)];
            while (!loop_contains(loops, common, b))
                common = loops->items[common].parent;
            states[loops->innermost[b]].exit_edges++;
            states[common].exit_edges--;
        }
    }
    for (LoopId loop = loops->count - 1; loop != NO_LOOP; loop--)
        states[loops->items[loop].parent].exit_edges += states[loop].exit_edges;
}

/* Flags */

/* `v` is its first operand moved by an invariant amount, and is poison if that wraps. */
static bool moves_without_wrapping(const Test *test, Value v, bool is_signed)
{
    const Func *f = test->inductions->f;
    const Inst *inst = inst_at(f, v);
    int64_t offset;
    if (inst->op == OP_GEP)
        return !is_signed && (inst->flags & (FLAG_INBOUNDS | FLAG_NUSW)) &&
               gep_constant_offset(f, v, &offset);
    return (inst->op == OP_ADD || inst->op == OP_SUB) &&
           (inst->flags & (is_signed ? FLAG_NSW : FLAG_NUW)) &&
           induction_is_outside(test->inductions, test->loop, operand(f, v, 1));
}

/* Wrapping would make the counter poison, and so the branch undefined. */
static bool wrapping_is_undefined(const Test *test, bool is_signed)
{
    const Func *f = test->inductions->f;
    Block header = test->inductions->loops->items[test->loop].header;
    Value phi = test->counter;
    for (uint32_t i = 0; i < MAX_OFFSET_CHAIN && moves_without_wrapping(test, phi, is_signed); i++)
        phi = operand(f, phi, 0);
    if (value_op(f, phi) != OP_PHI || value_block(f, phi) != header)
        return false;
    for (uint32_t i = 0; i < pred_count(f, header); i++) {
        Value update = operand(f, phi, i);
        if (!loop_contains(test->inductions->loops, test->loop, block_pred(f, header, i)))
            continue;
        if (!moves_without_wrapping(test, update, is_signed) || operand(f, update, 0) != phi)
            return false;
        /* Without a sign, adding only goes up and subtracting only down. */
        if (!is_signed && value_op(f, update) == (test->step > 0 ? OP_SUB : OP_ADD))
            return false;
    }
    return true;
}

/* Counting */

static uint64_t stride_of(const Test *test)
{
    return test->step > 0 ? (uint64_t)test->step : -(uint64_t)test->step;
}

static Scev distance_from(const Test *test, Scev from)
{
    return test->step > 0 ? scev_subtract(test->pool, test->limit, from)
                          : scev_subtract(test->pool, from, test->limit);
}

/* (x + added) / stride */
static Scev in_strides(const Test *test, Scev x, int64_t added)
{
    return scev_binary(test->pool, OP_UDIV, scev_add_constant(test->pool, x, (uint64_t)added),
                       scev_constant(test->pool, test->type, stride_of(test)));
}

static bool is_whole_strides(const Test *test, Scev distance)
{
    uint64_t stride = stride_of(test);
    return is_power_of_two(stride) && scev_is_multiple(test->pool, distance, stride);
}

static TripCount count_until_equal(const Test *test)
{
    Scev distance = distance_from(test, test->first);
    if (!distance)
        return (TripCount){0};
    uint64_t stride = stride_of(test);
    TripCount trip = {.count = in_strides(test, distance, 0), .most = UINT64_MAX};
    if (!is_whole_strides(test, distance)) {
        Scev remainder = scev_binary(test->pool, OP_UREM, distance,
                                     scev_constant(test->pool, test->type, stride));
        if (!scev_is_zero(test->pool, remainder)) {
            trip.finite_test = scev_compare(test->pool, PRED_EQ, remainder,
                                            scev_constant(test->pool, test->type, 0));
            return trip.finite_test ? trip : (TripCount){0};
        }
    }
    trip.most = induction_entry_facts(test->inductions, test->loop, distance).unsigned_max / stride;
    return trip;
}

/* A range, measured from the end of the type that the counter moves away from. */
typedef struct Progress {
    uint64_t least;
    uint64_t most;
} Progress;

/* Maps between a value's bits and its progress. */
static uint64_t progress_mask(const Test *test)
{
    uint64_t all = low_mask(test->type);
    return (predicate_is_signed(test->predicate) ? all ^ all >> 1 : 0) ^ (test->step < 0 ? all : 0);
}

static Progress progress_of(const Test *test, Scev x)
{
    Facts facts = induction_entry_facts(test->inductions, test->loop, x);
    bool is_signed = predicate_is_signed(test->predicate);
    uint64_t all = low_mask(test->type), mask = progress_mask(test);
    uint64_t a = ((is_signed ? (uint64_t)facts.signed_min : facts.unsigned_min) ^ mask) & all;
    uint64_t b = ((is_signed ? (uint64_t)facts.signed_max : facts.unsigned_max) ^ mask) & all;
    return (Progress){MIN(a, b), MAX(a, b)};
}

static bool is_strict(Predicate predicate)
{
    return predicate == PRED_ULT || predicate == PRED_UGT || predicate == PRED_SLT ||
           predicate == PRED_SGT;
}

static bool counts_up(Predicate predicate)
{
    return predicate == PRED_ULT || predicate == PRED_ULE || predicate == PRED_SLT ||
           predicate == PRED_SLE;
}

/* The limit leaves `overshoot` values beyond it. */
static Scev room_test(const Test *test, uint64_t overshoot)
{
    Predicate within = predicate_is_signed(test->predicate) ? PRED_SLE : PRED_ULE;
    uint64_t bound = (low_mask(test->type) - overshoot) ^ progress_mask(test);
    return scev_compare(test->pool, test->step > 0 ? within : predicate_swapped(within),
                        scev_resize(test->pool, test->type, test->limit, false),
                        scev_constant(test->pool, test->type, bound));
}

static bool holds_on_entry(const Test *test, Predicate predicate, Scev x)
{
    return induction_proves_on_entry(test->inductions, test->loop, predicate, x, test->limit);
}

static TripCount count_until_past(const Test *test)
{
    Scevs *pool = test->pool;
    if (holds_on_entry(test, predicate_inverted(test->predicate), test->first))
        return (TripCount){.count = scev_constant(pool, test->type, 0)};
    Scev distance = distance_from(test, test->first);
    if (!distance || counts_up(test->predicate) != (test->step > 0))
        return (TripCount){0};

    bool strict = is_strict(test->predicate);
    uint64_t stride = stride_of(test), all = low_mask(test->type);
    Progress first = progress_of(test, test->first), limit = progress_of(test, test->limit);
    uint64_t span = limit.most > first.least ? limit.most - first.least - strict : 0;
    /* How far past the limit the value that ends the loop can be. */
    uint64_t overshoot = stride - strict;
    int64_t known;
    if (scev_is_constant(pool, distance, &known))
        overshoot -= (((uint64_t)known - strict) & all) % stride;
    else if (strict && is_whole_strides(test, distance))
        overshoot = 0;
    bool has_room = limit.most <= all - overshoot;

    TripCount trip = {.most = UINT64_MAX};
    if (has_room ||
        (span / stride < all && wrapping_is_undefined(test, predicate_is_signed(test->predicate))))
        trip.most = span / stride + 1;
    else if (!(trip.finite_test = room_test(test, overshoot)))
        return (TripCount){0};

    trip.count = scev_add_constant(pool, in_strides(test, distance, -(int64_t)strict), 1);
    if (holds_on_entry(test, test->predicate, test->first))
        return trip;
    /* A rotated loop was entered because the value one step earlier passed this test. */
    Scev earlier = scev_add_constant(pool, test->first, -(uint64_t)test->step);
    if (holds_on_entry(test, test->predicate, earlier) &&
        progress_of(test, earlier).most <= all - stride) {
        trip.count = in_strides(test, distance_from(test, earlier), -(int64_t)strict);
        return trip;
    }
    trip.entry_test = scev_compare(pool, test->predicate, test->first, test->limit);
    return trip.entry_test ? trip : (TripCount){0};
}

/* Compares in the counter's own width, if the limit is a value that it can reach. */
static const Induction *narrow_test(Test *test, const Induction *counter)
{
    Type narrow = counter->rest->type;
    if (!induction_fits(test->inductions, test->loop, test->limit, narrow, counter->op))
        return NULL;
    if (counter->op == OP_ZEXT)
        test->predicate = predicate_as_unsigned(test->predicate);
    test->limit = scev_resize(test->pool, narrow, test->limit, false);
    test->counter = NO_VALUE;
    return counter->rest;
}

static TripCount count_compare(Inductions *inductions, LoopId loop, Value compare, bool stays_if)
{
    const Func *f = inductions->f;
    Test test = {inductions, &inductions->pool, loop, (Predicate)inst_at(f, compare)->predicate};
    const Induction *sides[2];
    for (uint32_t i = 0; i < 2; i++)
        if (!(sides[i] =
                  induction_classify(inductions, loop, operand(f, compare, i)).as[VIEW_PLAIN]))
            return (TripCount){0};
    bool swapped = sides[0]->kind == INDUCTION_INVARIANT;
    const Induction *counter = sides[swapped], *limit = sides[!swapped];
    if (limit->kind != INDUCTION_INVARIANT)
        return (TripCount){0};
    test.predicate = stays_if ? test.predicate : predicate_inverted(test.predicate);
    test.predicate = swapped ? predicate_swapped(test.predicate) : test.predicate;
    test.counter = operand(f, compare, swapped);
    test.limit = limit->start;
    if (counter->kind == INDUCTION_NARROW)
        counter = narrow_test(&test, counter);
    if (!counter || counter->kind != INDUCTION_LINEAR || test.predicate == PRED_EQ || !test.limit ||
        !scev_is_constant(test.pool, counter->step, &test.step))
        return (TripCount){0};
    test.first = counter->start;
    test.type = type_of_offsets(counter->type);
    /* Half the type's size is a step in neither direction. */
    if (stride_of(&test) > low_mask(test.type) >> 1)
        return (TripCount){0};
    return test.predicate == PRED_NE ? count_until_equal(&test) : count_until_past(&test);
}

/* Choosing among exits */

static void consider(Inductions *inductions, LoopId loop, TripCount found)
{
    TripCount *best = &inductions->states[loop].trip;
    if (!found.count || scev_is_zero(&inductions->pool, found.finite_test))
        return;
    if (!found.finite_test && !found.entry_test)
        found.most =
            MIN(found.most, induction_entry_facts(inductions, loop, found.count).unsigned_max);
    /* The last test is the loop's own; those before it are breaks and bounds checks. */
    if (!best->count || !found.finite_test)
        *best = found;
}

static void count_condition(Inductions *inductions, LoopId loop, Block exiting, Value condition,
                            bool stays_if, uint32_t depth)
{
    const Func *f = inductions->f;
    Value second;
    if (value_op(f, condition) == OP_ICMP) {
        TripCount found = count_compare(inductions, loop, condition, stays_if);
        found.exiting = exiting;
        found.whole_test = depth == 0;
        found.exact = found.whole_test && inductions->states[loop].exit_edges == 1;
        consider(inductions, loop, found);
    } else if (depth < MAX_TEST_DEPTH && condition_needs_both(f, condition, stays_if, &second)) {
        count_condition(inductions, loop, exiting, operand(f, condition, 0), stays_if, depth + 1);
        count_condition(inductions, loop, exiting, second, stays_if, depth + 1);
    }
}

static void find_trip_count(Inductions *inductions, LoopId loop)
{
    const Func *f = inductions->f;
    const Loops *loops = inductions->loops;
    Block header = loops->items[loop].header, before_back_edges = NO_BLOCK;
    for (uint32_t i = 0; i < pred_count(f, header); i++) {
        Block pred = block_pred(f, header, i);
        if (loop_contains(loops, loop, pred))
            before_back_edges = before_back_edges
                                    ? dom_common_ancestor(inductions->dom, before_back_edges, pred)
                                    : pred;
    }
    EACH_OWN_BLOCK (b, loops, loop) {
        Value branch = block_terminator(f, b);
        if (value_op(f, branch) != OP_BRANCH ||
            !dom_dominates(inductions->dom, b, before_back_edges))
            continue;
        bool stays_if = loop_contains(loops, loop, block_succ(f, b, 0));
        if (stays_if != loop_contains(loops, loop, block_succ(f, b, 1)))
            count_condition(inductions, loop, b, operand(f, branch, 0), stays_if, 0);
    }
}

const TripCount *induction_trip_count(Inductions *inductions, LoopId loop)
{
    LoopState *state = &inductions->states[loop];
    if (state->counted)
        return &state->trip;
    state->counted = true;
    state->trip.most = UINT64_MAX;
    if (!inductions->exits_counted)
        count_exits(inductions);
    if (induction_admits(inductions, loop))
        find_trip_count(inductions, loop);
    return &state->trip;
}

Scev induction_back_edges(Inductions *inductions, LoopId loop)
{
    const TripCount *trip = induction_trip_count(inductions, loop);
    Scevs *pool = &inductions->pool;
    if (!trip->count || trip->finite_test)
        return NO_SCEV;
    if (!trip->entry_test)
        return trip->count;
    return scev_select(pool, trip->entry_test, trip->count,
                       scev_constant(pool, scev_type(pool, trip->count), 0));
}
