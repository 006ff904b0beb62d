/* Gives each web that is ever in memory a spill slot. Webs whose extents do not overlap share one,
 * by a scan in order of their starts. */
#include "optimizer/backend/allocate/allocator.h"

typedef struct Tenant {
    Span extent;
    uint32_t web;
    uint32_t cells;
} Tenant;

typedef struct SlotPlan {
    Allocator *a;
    uint32_t *tenant_of; /* by web, from 1 */
    VEC(Tenant) tenants;
} SlotPlan;

static void note_location(SlotPlan *plan, Location location)
{
    if (location < FIRST_SLOT || plan->tenant_of[location - FIRST_SLOT])
        return;
    const MirFunc *mir = plan->a->mir;
    uint32_t web = location - FIRST_SLOT;
    /* The slots of the parallel mover come after the webs. After a longjmp, a slot must still
     * hold what it did at the setjmp. */
    bool is_web = web < mir->vregs.count, shares = is_web && !mir->calls_returns_twice;
    Tenant tenant = {shares ? (Span){UINT32_MAX, 0} : (Span){0, UINT32_MAX}, web,
                     (is_web ? vreg_size(mir, web) : mir_vector_size(mir)) / SLOT_SIZE};
    ARENA_EXPECT(plan->a->arena, &plan->tenants, mir->vregs.count);
    ARENA_PUSH(plan->a->arena, &plan->tenants, tenant);
    plan->tenant_of[web] = plan->tenants.count;
}

static void note_moves(SlotPlan *plan, const MoveList *moves)
{
    for (uint32_t m = 0; m < moves->count; m++) {
        note_location(plan, moves->items[m].to);
        note_location(plan, moves->items[m].from);
    }
}

static void extend(SlotPlan *plan, Vreg v, Span points)
{
    uint32_t tenant = plan->tenant_of[plan->a->vregs[v].web];
    if (!tenant)
        return;
    Span *extent = &plan->tenants.items[tenant - 1].extent;
    *extent = (Span){MIN(extent->start, points.start), MAX(extent->end, points.end)};
}

static void measure_extents(SlotPlan *plan)
{
    const Allocator *a = plan->a;
    const MirFunc *mir = a->mir;
    for (Vreg v = 1; v < mir->vregs.count; v++)
        if (a->live.of[v].ranges.end)
            extend(plan, v, (Span){a->live.of[v].start, liveness_end(&a->live, v)});
    /* A phi's slot is written while its edge's other moves still read theirs. */
    for (uint32_t e = 0; e < mir->edges.count; e++) {
        uint32_t end = use_point(mir->blocks.items[mir->edges.items[e].from].insts.end);
        EACH_INDEX (p, mir->blocks.items[mir->edges.items[e].to].phis)
            extend(plan, mir->phis.items[p], (Span){end - 1, end});
    }
}

static int by_start(const void *x, const void *y)
{
    const Tenant *first = x, *second = y;
    if (first->extent.start != second->extent.start)
        return first->extent.start < second->extent.start ? -1 : 1;
    return first->web < second->web ? -1 : 1;
}

static int by_end(const void *x, const void *y)
{
    const Tenant *first = x, *second = y;
    if (first->extent.end != second->extent.end)
        return first->extent.end < second->extent.end ? -1 : 1;
    return first->web < second->web ? -1 : 1;
}

static void share_slots(SlotPlan *plan, Allocation *allocation)
{
    Arena *arena = plan->a->arena;
    uint32_t count = plan->tenants.count;
    Tenant *arriving = plan->tenants.items;
    Tenant *leaving = arena_copy(arena, arriving, count * sizeof(Tenant));
    qsort(arriving, count, sizeof(Tenant), by_start);
    qsort(leaving, count, sizeof(Tenant), by_end);
    IdList vacant[4] = {0}; /* by size */
    for (uint32_t i = 0; i < count; i++) {
        for (; leaving->extent.end <= arriving[i].extent.start; leaving++)
            ARENA_PUSH(arena, &vacant[leaving->cells - 1], allocation->slots[leaving->web]);
        uint32_t cells = arriving[i].cells;
        if (vacant[cells - 1].count) {
            allocation->slots[arriving[i].web] = VEC_POP(&vacant[cells - 1]);
            continue;
        }
        while (allocation->slot_count % cells)
            ARENA_PUSH(arena, &vacant[0], FIRST_SLOT + allocation->slot_count++);
        allocation->slots[arriving[i].web] = FIRST_SLOT + allocation->slot_count;
        allocation->slot_count += cells;
    }
}

static void rename_slots(const Allocation *allocation, MoveList *moves)
{
    for (uint32_t m = 0; m < moves->count; m++) {
        Move *move = &moves->items[m];
        if (move->to >= FIRST_SLOT)
            move->to = allocation->slots[move->to - FIRST_SLOT];
        if (move->from >= FIRST_SLOT)
            move->from = allocation->slots[move->from - FIRST_SLOT];
    }
}

void assign_slots(Allocator *a, Allocation *allocation)
{
    const MirFunc *mir = a->mir;
    uint32_t limit = a->parallel.borrow_slot + 1 - FIRST_SLOT;
    SlotPlan plan = {a, ARENA_ARRAY(a->arena, uint32_t, limit)};
    allocation->slots = ARENA_ARRAY(mir->arena, Location, limit);
    note_moves(&plan, &allocation->moves);
    note_moves(&plan, &allocation->edge_moves);
    for (uint32_t k = 0; k < mir->operands.count; k++)
        if (mir->operands.items[k].reg == IN_MEMORY)
            note_location(&plan, home_location(a, mir->operands.items[k].vreg));
    if (!plan.tenants.count)
        return;
    measure_extents(&plan);
    share_slots(&plan, allocation);
    rename_slots(allocation, &allocation->moves);
    rename_slots(allocation, &allocation->edge_moves);
    for (Vreg v = 1; v < mir->vregs.count; v++)
        allocation->slots[v] = allocation->slots[a->vregs[v].web];
}
