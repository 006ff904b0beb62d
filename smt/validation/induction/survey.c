/* What a simulation that relates nothing shows about each loop: which cells of memory it uses as
 * variables, where its pointers go, and which of its values are counters. */
#include "smt/validation/induction/plan.h"

enum { MAX_CELLS = 96, MAX_SURVEYED = 400 };

typedef struct Dependence {
    Induction *in;
    const Pair *pair;
    bool may_use_state;
    IdMap seen;
    bool varies;
} Dependence;

static bool is_state(const Pair *pair, Term x)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < pair->slots[side].count; i++)
            if (pair->slots[side].items[i]->number == x || pair->slots[side].items[i]->poison == x)
                return true;
    return false;
}

static bool is_checked(void *user, Term x)
{
    const Dependence *d = user;
    return d->varies || idmap_get(&d->seen, x);
}

static void check_one(void *user, Term x)
{
    Dependence *d = user;
    const Pair *pair = d->pair;
    Scope byte_scope = loop_byte_scope(d->in->t, x);
    Scope scope = byte_scope ? byte_scope : idmap_get(&d->in->w->scopes, x);
    bool is_fine =
        !scope || (d->may_use_state && scope == pair->scope && (byte_scope || is_state(pair, x)));
    for (uint32_t i = 0; i < pair->earlier.count && !is_fine; i++)
        is_fine = pair->earlier.items[i] == scope;
    d->varies |= !is_fine;
    idmap_put(&d->seen, x, x);
}

static bool depends_only_on(Induction *in, const Pair *pair, Term x, bool may_use_state)
{
    Dependence d = {in, pair, may_use_state};
    terms_visit(in->t, x, is_checked, check_one, &d);
    idmap_free(&d.seen);
    return !d.varies;
}

bool is_invariant(Induction *in, const Pair *pair, Term x)
{
    return depends_only_on(in, pair, x, false);
}

bool is_of_state(Induction *in, const Pair *pair, Term x)
{
    return depends_only_on(in, pair, x, true);
}

/* Cells */

static uint32_t store_count(const Induction *in, const Pair *pair, Side side)
{
    uint32_t count = 0;
    for (uint32_t i = pair->extents[side].first_access; i < pair->extents[side].end_access; i++) {
        const Access *access = &in->simulation.runs[side].accesses.items[i];
        count += access->writes &&
                 region_holds(in->t, &region_shared, access->cell.pointer.object) != TERM_FALSE;
    }
    return count;
}

static bool overlaps(Terms *t, MemoryLocation a, MemoryLocation b)
{
    TermNode distance = term_node(t, term_sub(t, a.pointer.bits, b.pointer.bits));
    return distance.op == T_CONST && (distance.aux < b.size || 0 - distance.aux < a.size);
}

static Slot *slot_for_cell(Induction *in, const Pair *pair, const Access *access)
{
    for (uint32_t i = pair->value_slot_count; i < pair->slots[SOURCE].count; i++) {
        Slot *old = pair->slots[SOURCE].items[i];
        if (old->cell.pointer.bits == access->cell.pointer.bits &&
            old->cell.pointer.object == access->cell.pointer.object &&
            old->type == access->piece.type)
            return old;
    }
    in->is_spoiled = true;
    return slot_new(in, pair, (Slot){SOURCE, .cell = access->cell, access->piece.type});
}

static void widen_reach(Induction *in, Slot *slot)
{
    if (slot->type != TYPE_PTR)
        return;
    Term first = slot->actual[AT_ENTRY].object, next = slot->actual[AT_LATCH].object;
    uint32_t stored = in->w->stored_object_bits;
    Region storable = {1, {{0, OBJECT_BITS - stored}}};
    Reach needed = first == next ? REACH_FIRST
                   : region_holds(in->t, &storable, first) == TERM_TRUE &&
                           region_holds(in->t, &storable, next) == TERM_TRUE
                       ? REACH_STORED
                       : REACH_ANY;
    in->is_spoiled |= needed > slot->reach;
    slot->reach = MAX(slot->reach, needed);
}

void survey_cells(Induction *in, Pair *pair)
{
    const SymbolicRun *run = &in->simulation.runs[SOURCE];
    const Extent *extent = &pair->extents[SOURCE];
    pair->earlier.count = 0;
    for (uint32_t i = 0; i < extent->entered; i++)
        ARENA_PUSH(in->arena, &pair->earlier, run->entered.items[i]);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < pair->slots[side].count; i++)
            widen_reach(in, pair->slots[side].items[i]);

    bool lost_stores =
        !pair->sites[TARGET] || store_count(in, pair, SOURCE) > store_count(in, pair, TARGET);
    Slots cells = {0};
    for (uint32_t i = extent->first_access; i < extent->end_access && cells.count < MAX_CELLS;
         i++) {
        const Access *access = &run->accesses.items[i];
        Lane pointer = access->cell.pointer;
        bool is_new =
            access->writes && access->piece.lanes == 1 &&
            (lost_stores || region_holds(in->t, &region_shared, pointer.object) == TERM_FALSE);
        for (uint32_t j = 0; j < cells.count && is_new; j++)
            is_new = !overlaps(in->t, cells.items[j]->cell, access->cell);
        if (is_new && is_invariant(in, pair, pointer.bits) &&
            is_invariant(in, pair, pointer.object))
            ARENA_PUSH(in->arena, &cells, slot_for_cell(in, pair, access));
    }
    Slots *slots = &pair->slots[SOURCE];
    in->is_spoiled |= slots->count != pair->value_slot_count + cells.count;
    slots->count = pair->value_slot_count;
    for (uint32_t i = 0; i < cells.count; i++)
        ARENA_PUSH(in->arena, slots, cells.items[i]);
}

/* Counters */

static void survey_slot(Induction *in, const Pair *pair, Slot *slot)
{
    for (Moment moment = AT_ENTRY; moment < MOMENT_COUNT; moment++)
        slot->surveyed[moment] = lane_number(in->w, slot->actual[moment]);
    slot->starts_open = lane_is_unspecified(in->t, slot->actual[AT_ENTRY]) == TERM_TRUE;
    slot->object = slot->actual[AT_HEADER].object;
    slot->is_constant =
        lane_equal(slot->actual[AT_LATCH], slot->actual[AT_HEADER]) && !slot->starts_open;
    slot->step = NO_TERM;
    if (scalar_bits(slot->type) > 64 || slot->reach != REACH_FIRST)
        return;
    Term step = term_sub(in->t, slot->surveyed[AT_LATCH], slot->surveyed[AT_HEADER]);
    slot->step = is_invariant(in, pair, step) ? step : NO_TERM;
}

void survey_loop(Induction *in, Pair *pair)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Extent *extent = &pair->extents[side];
        for (uint32_t i = 0; i < pair->slots[side].count; i++)
            survey_slot(in, pair, pair->slots[side].items[i]);
        pair->surveyed[side].count = 0;
        for (uint32_t i = extent->first_computed; i < extent->end_computed; i++) {
            const Computed *computed = &in->simulation.runs[side].computed.items[i];
            if (computed->scope == pair->scope && !term_is_const(in->t, computed->lane.bits) &&
                pair->surveyed[side].count < MAX_SURVEYED)
                ARENA_PUSH(in->arena, &pair->surveyed[side], computed->lane);
        }
    }
}
