/* Loads and stores: their patterns, and the dependences between them.
 *
 * All lanes of an earlier access happen before any lane of a later one. That is wrong only if the
 * later access, in some iteration, touches what the earlier one touches fewer than `width`
 * iterations after it, and one of the two writes. */
#include "optimizer/passes/loop/expand.h"
#include "optimizer/passes/vectorize/plan.h"

enum { MAX_TESTS = 16, MAX_STRIDE = 1 << 20 };
/* So many iterations of the largest stride do not go round the address space. */
#define MAX_TESTED_ITERATIONS (UINT64_C(1) << 40)

#define EACH_ACCESS(access, plan) \
    for (MemoryAccess *access = (plan)->accesses; \
         access < (plan)->accesses + (plan)->access_count; access++)

static int64_t magnitude(int64_t number)
{
    return number < 0 ? -number : number;
}

static MemoryAccess describe_access(const VectorPlan *plan, Node *node)
{
    const Func *f = plan->f;
    const LoopPass *pass = plan->pass;
    MemoryAccess access = {node, value_op(f, node->v) == OP_STORE, .position = node->position};
    access.type = value_type(f, access.is_store ? operand(f, node->v, 1) : node->v);
    access.size = (int64_t)type_store_size(f->module, access.type);
    Value address = operand(f, node->v, 0);
    const Node *computed = plan_node(plan, address);
    access.address =
        computed ? computed->progression : induction_of(pass->inductions, plan->shape.id, address);
    access.has_stride = access.address &&
                        (!access.address->step ||
                         scev_is_constant(pass->pool, access.address->step, &access.stride)) &&
                        access.stride >= -MAX_STRIDE && access.stride <= MAX_STRIDE;
    return access;
}

static bool list_accesses(VectorPlan *plan)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->node_count; i++)
        count += op_has(value_op(plan->f, plan->nodes[i].v), TRAIT_READS | TRAIT_WRITES);
    if (count > MAX_ACCESSES)
        return plan_refuse(plan, "it has too many loads and stores");
    plan->accesses = ARENA_ARRAY(plan->pass->arena, MemoryAccess, count);
    for (Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++)
        if (op_has(value_op(plan->f, node->v), TRAIT_READS | TRAIT_WRITES)) {
            node->access = &plan->accesses[plan->access_count++];
            *node->access = describe_access(plan, node);
        }
    return true;
}

/* They move in step, `second` always `*distance` bytes after `first`. */
static bool are_parallel(const VectorPlan *plan, const MemoryAccess *first,
                         const MemoryAccess *second, int64_t *distance)
{
    return first->has_stride && second->has_stride && first->stride == second->stride &&
           scev_distance(plan->pass->pool, first->address->start, second->address->start,
                         distance) &&
           *distance >= INT32_MIN && *distance <= INT32_MAX;
}

/* Accesses under a mask */

/* Every path through the body reads or writes these bytes; for a store, writes them. */
static bool is_touched_on_every_path(const VectorPlan *plan, const MemoryAccess *access)
{
    const Func *f = plan->f;
    /* By the position of a block's terminator. */
    bool *touched = ARENA_ARRAY(plan->pass->arena, bool, plan->node_count);
    EACH_ACCESS (other, plan)
        if (other->address == access->address && other->size >= access->size &&
            other->is_store >= access->is_store)
            touched[plan_node(plan, block_terminator(f, value_block(f, other->node->v)))
                        ->position] = true;
    EACH_LOOP_BLOCK (b, plan->pass->loops, plan->shape.id) {
        bool before = b != plan->shape.header;
        for (uint32_t i = 0; before && i < pred_count(f, b); i++)
            before = touched[plan_node(plan, block_terminator(f, block_pred(f, b, i)))->position];
        touched[plan_node(plan, block_terminator(f, b))->position] |= before;
    }
    return touched[plan_node(plan, block_terminator(f, plan->shape.latch))->position];
}

static bool stays_in_known_object(const VectorPlan *plan, Alias *alias, const MemoryAccess *load)
{
    const Scevs *pool = plan->pass->pool;
    uint64_t most = induction_trip_count(plan->pass->inductions, plan->shape.id)->most;
    Scev base = scev_base(pool, load->address->start);
    int64_t offset;
    if (!load->has_stride || most >= MAX_TESTED_ITERATIONS || !scev_node(pool, base)->value ||
        !scev_distance(pool, base, load->address->start, &offset) || offset < 0 ||
        offset > INT32_MAX)
        return false;
    int64_t last = offset + (int64_t)most * load->stride;
    Location whole = {.address = scev_node(pool, base)->value,
                      .size = (uint64_t)(MAX(offset, last) + load->size)};
    return last >= 0 && alias_is_dereferenceable(alias, &whole, 1);
}

static bool can_ignore_mask(const VectorPlan *plan, Alias *alias, const MemoryAccess *access)
{
    return access->address && (is_touched_on_every_path(plan, access) ||
                               (!access->is_store && stays_in_known_object(plan, alias, access)));
}

static void choose_pattern(const VectorPlan *plan, Alias *alias, MemoryAccess *access)
{
    if (access->has_stride && type_fills_lanes(access->type)) {
        if (access->stride == 0 && !access->is_store)
            access->pattern = PATTERN_UNIFORM;
        else if (magnitude(access->stride) == access->size)
            access->pattern = access->stride > 0 ? PATTERN_FORWARD : PATTERN_BACKWARD;
    }
    access->diverted = access->node->conditional && (access->pattern == PATTERN_SCATTERED ||
                                                     !can_ignore_mask(plan, alias, access));
    if (access->diverted)
        access->pattern = PATTERN_SCATTERED;
}

/* Dependences */

/* The fewest iterations, from `least` on, by which `ahead` runs ahead when the two overlap. */
static uint32_t overlap_lag(const MemoryAccess *ahead, const MemoryAccess *behind, int64_t distance,
                            uint32_t least)
{
    uint32_t lag = least;
    while (lag < MAX_WIDTH && (lag * ahead->stride >= distance + behind->size ||
                               lag * ahead->stride + ahead->size <= distance))
        lag++;
    return lag;
}

static void note_reload(VectorPlan *plan, const MemoryAccess *load, const MemoryAccess *store,
                        int64_t distance)
{
    uint32_t lag = overlap_lag(load, store, distance, 1);
    if (!load->is_store && lag < MAX_WIDTH && (!plan->reload_lag || lag < plan->reload_lag))
        plan->reload_lag = lag;
}

static bool check_pair(VectorPlan *plan, Alias *alias, const MemoryAccess *first,
                       const MemoryAccess *second)
{
    int64_t distance;
    if (are_parallel(plan, first, second, &distance)) {
        plan->safe_width = MIN(plan->safe_width, overlap_lag(first, second, distance, 1));
        note_reload(plan, first, second, distance);
        note_reload(plan, second, first, -distance);
        return plan->safe_width > 1 ||
               plan_refuse(plan, "an iteration depends on the one before it through memory");
    }
    Location a = alias_location_of(alias, first->node->v);
    Location b = alias_location_of(alias, second->node->v);
    if (alias_distinct_objects(alias, &a, &b))
        return true;
    if (!first->has_stride || !second->has_stride)
        return plan_refuse(plan, "accesses may overlap, and their ranges are unknown");
    ARENA_PUSH(plan->pass->arena, &plan->overlaps, (Overlap){first, second});
    return true;
}

/* Groups */

static bool can_join_group(const MemoryAccess *access)
{
    return access->has_stride && !access->node->conditional && type_fills_lanes(access->type) &&
           access->stride > access->size && access->stride <= MAX_GROUP * access->size &&
           access->stride % access->size == 0;
}

/* The store can wait until `position`: nothing on the way that moves with it ever meets it. Other
 * accesses are to another object, or are tested to lie wholly apart. */
static bool can_delay(const VectorPlan *plan, const MemoryAccess *store, uint32_t position)
{
    int64_t distance;
    for (const MemoryAccess *other = store + 1;
         other < plan->accesses + plan->access_count && other->node->position <= position; other++)
        if (are_parallel(plan, store, other, &distance) &&
            (overlap_lag(store, other, distance, 0) < MAX_WIDTH ||
             overlap_lag(other, store, -distance, 0) < MAX_WIDTH))
            return false;
    return true;
}

/* Looks for accesses to the other elements of a record that `lowest` begins. */
static void form_group(const VectorPlan *plan, MemoryAccess *lowest)
{
    MemoryAccess *members[MAX_GROUP] = {lowest};
    uint32_t size = (uint32_t)(lowest->stride / lowest->size), last = lowest->position;
    for (uint32_t i = 1; i < size; i++) {
        int64_t distance;
        EACH_ACCESS (other, plan)
            if (!members[i] && other->pattern == PATTERN_SCATTERED && can_join_group(other) &&
                other->type == lowest->type && other->is_store == lowest->is_store &&
                are_parallel(plan, lowest, other, &distance) && distance == i * lowest->size)
                members[i] = other;
        if (!members[i])
            return;
        last = MAX(last, members[i]->position);
    }
    for (uint32_t i = 0; i < size; i++)
        if (lowest->is_store && !can_delay(plan, members[i], last))
            return;
    for (uint32_t i = 0; i < size; i++) {
        members[i]->pattern = PATTERN_GROUPED;
        members[i]->group_size = size;
        members[i]->group_index = i;
        members[i]->position = lowest->is_store ? last : members[i]->position;
        for (uint32_t k = 0; k < size; k++)
            members[i]->group[k] = members[k];
    }
}

bool plan_accesses(VectorPlan *plan, Alias *alias)
{
    plan->safe_width = MAX_WIDTH;
    if (!list_accesses(plan))
        return false;
    EACH_ACCESS (second, plan)
        for (const MemoryAccess *first = plan->accesses; first < second; first++)
            if ((first->is_store || second->is_store) && !check_pair(plan, alias, first, second))
                return false;
    EACH_ACCESS (access, plan)
        choose_pattern(plan, alias, access);
    EACH_ACCESS (access, plan)
        if (access->pattern == PATTERN_SCATTERED && can_join_group(access))
            form_group(plan, access);
    return true;
}

/* Tests at run time. They compare differences, so a range may wrap round the address space. */

static void add_test(VectorPlan *plan, Scev difference, Scev least)
{
    Scev test = scev_compare(plan->pass->pool, PRED_UGE, difference, least);
    for (uint32_t i = 0; i < plan->tests.count; i++)
        if (plan->tests.items[i] == test)
            return;
    int64_t known;
    if (!scev_is_constant(plan->pass->pool, test, &known) || !known)
        ARENA_PUSH(plan->pass->arena, &plan->tests, test);
}

static Scev word(const VectorPlan *plan, int64_t number)
{
    return scev_constant(plan->pass->pool, TYPE_I64, (uint64_t)number);
}

/* Consecutive accesses that move in step conflict only if the second is less than a round ahead. */
static void test_distance(VectorPlan *plan, Overlap overlap)
{
    Scevs *pool = plan->pass->pool;
    Scev ahead = scev_subtract(pool, overlap.second->address->start, overlap.first->address->start);
    ahead = scev_scale(pool, ahead, overlap.first->stride > 0 ? 1 : UINT64_MAX);
    add_test(plan, scev_add_constant(pool, ahead, UINT64_MAX),
             word(plan, plan->width * overlap.first->size - 1));
}

typedef struct Span {
    Scev first;
    Scev length;
} Span;

/* All that the access and those parallel to it touch, so that they share their tests. */
static Span span_of(const VectorPlan *plan, const MemoryAccess *access, Scev back_edges)
{
    Scevs *pool = plan->pass->pool;
    int64_t low = 0, high = 0, distance;
    EACH_ACCESS (other, plan)
        if (are_parallel(plan, access, other, &distance) && magnitude(distance) <= REGISTER_BITS) {
            low = MIN(low, distance);
            high = MAX(high, distance + other->size);
        }
    Scev travel = scev_scale(pool, back_edges, (uint64_t)magnitude(access->stride));
    Scev first = scev_add_constant(pool, access->address->start, (uint64_t)low);
    return (Span){access->stride < 0 ? scev_subtract(pool, first, travel) : first,
                  scev_add_constant(pool, travel, (uint64_t)(high - low))};
}

static void test_spans(VectorPlan *plan, Overlap overlap)
{
    LoopPass *pass = plan->pass;
    Scev back_edges =
        scev_add_constant(pass->pool, loop_iterations(pass, plan->shape.id), UINT64_MAX);
    Span a = span_of(plan, overlap.first, back_edges);
    Span b = span_of(plan, overlap.second, back_edges);
    add_test(plan, scev_subtract(pass->pool, b.first, a.first), a.length);
    add_test(plan, scev_subtract(pass->pool, a.first, b.first), b.length);
    /* An access in every iteration stays within its object, which bounds the length. */
    if ((overlap.first->node->conditional || overlap.second->node->conditional) &&
        induction_trip_count(pass->inductions, plan->shape.id)->most > MAX_TESTED_ITERATIONS)
        add_test(plan, word(plan, (int64_t)MAX_TESTED_ITERATIONS), back_edges);
}

bool plan_overlap_tests(VectorPlan *plan)
{
    for (uint32_t i = 0; i < plan->overlaps.count; i++) {
        Overlap overlap = plan->overlaps.items[i];
        const MemoryAccess *a = overlap.first, *b = overlap.second;
        bool in_step =
            a->stride == b->stride && a->size == b->size && magnitude(a->stride) == a->size;
        (in_step ? test_distance : test_spans)(plan, overlap);
        if (plan->tests.count > MAX_TESTS)
            return plan_refuse(plan, "it needs too many tests for overlap");
    }
    for (uint32_t i = 0; i < plan->tests.count; i++)
        if (!scev_can_expand(plan->pass->pool, plan->tests.items[i]) ||
            scev_is_zero(plan->pass->pool, plan->tests.items[i]))
            return plan_refuse(plan, "accesses may overlap, and no test can tell");
    return true;
}
