/* What a simulation that relates nothing shows about each loop: which cells of memory it uses as
 * variables, where its pointers go, and which of its values are counters. */
#include "smt/validation/induction/plan.h"

enum { MAX_CELLS = 96, MAX_SURVEYED = 400 };

typedef struct Dependence {
    Induction *in;
    const LoopPair *pair;
    bool may_use_state;
    IdMap seen;
    bool varies;
} Dependence;

static bool is_state(const LoopPair *pair, Term x)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < pair->scalars[side].count; i++)
            if (pair->scalars[side].items[i]->number == x ||
                pair->scalars[side].items[i]->poison == x)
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
    const LoopPair *pair = d->pair;
    Scope byte_scope = loop_byte_scope(d->in->t, x);
    Scope scope = byte_scope ? byte_scope : idmap_get(&d->in->w->scopes, x);
    bool is_fine =
        !scope || (d->may_use_state && scope == pair->scope && (byte_scope || is_state(pair, x)));
    for (uint32_t i = 0; i < pair->earlier.count && !is_fine; i++)
        is_fine = pair->earlier.items[i] == scope;
    d->varies |= !is_fine;
    idmap_put(&d->seen, x, x);
}

static bool depends_only_on(Induction *in, const LoopPair *pair, Term x, bool may_use_state)
{
    Dependence d = {in, pair, may_use_state};
    terms_visit(in->t, x, is_checked, check_one, &d);
    idmap_free(&d.seen);
    return !d.varies;
}

bool is_invariant(Induction *in, const LoopPair *pair, Term x)
{
    return depends_only_on(in, pair, x, false);
}

bool is_of_state(Induction *in, const LoopPair *pair, Term x)
{
    return depends_only_on(in, pair, x, true);
}

/* Cells */

static uint32_t store_count(const Induction *in, const LoopPair *pair, Side side)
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

static CarriedScalar *scalar_for_cell(Induction *in, const LoopPair *pair, const Access *access)
{
    for (uint32_t i = pair->value_scalar_count; i < pair->scalars[SOURCE].count; i++) {
        CarriedScalar *old = pair->scalars[SOURCE].items[i];
        if (old->cell.pointer.bits == access->cell.pointer.bits &&
            old->cell.pointer.object == access->cell.pointer.object &&
            old->type == access->piece.type)
            return old;
    }
    in->is_spoiled = true;
    return scalar_new(in, pair, (CarriedScalar){SOURCE, .cell = access->cell, access->piece.type});
}

static void widen_reach(Induction *in, CarriedScalar *scalar)
{
    if (!type_is_pointer(scalar->type))
        return;
    Term first = scalar->actual[AT_ENTRY].object, next = scalar->actual[AT_LATCH].object;
    uint32_t stored = in->w->stored_object_bits;
    Region storable = {1, {{0, OBJECT_BITS - stored}}};
    Reach needed = first == next ? REACH_FIRST
                   : region_holds(in->t, &storable, first) == TERM_TRUE &&
                           region_holds(in->t, &storable, next) == TERM_TRUE
                       ? REACH_STORED
                       : REACH_ANY;
    in->is_spoiled |= needed > scalar->reach;
    scalar->reach = MAX(scalar->reach, needed);
}

void survey_cells(Induction *in, LoopPair *pair)
{
    const SymbolicRun *run = &in->simulation.runs[SOURCE];
    const Extent *extent = &pair->extents[SOURCE];
    pair->earlier.count = 0;
    for (uint32_t i = 0; i < extent->entered; i++)
        ARENA_PUSH(in->arena, &pair->earlier, run->entered.items[i]);
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < pair->scalars[side].count; i++)
            widen_reach(in, pair->scalars[side].items[i]);

    bool lost_stores =
        !pair->sites[TARGET] || store_count(in, pair, SOURCE) > store_count(in, pair, TARGET);
    CarriedScalars cells = {0};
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
            ARENA_PUSH(in->arena, &cells, scalar_for_cell(in, pair, access));
    }
    CarriedScalars *scalars = &pair->scalars[SOURCE];
    in->is_spoiled |= scalars->count != pair->value_scalar_count + cells.count;
    scalars->count = pair->value_scalar_count;
    for (uint32_t i = 0; i < cells.count; i++)
        ARENA_PUSH(in->arena, scalars, cells.items[i]);
}

/* Counters */

static void survey_scalar(Induction *in, const LoopPair *pair, CarriedScalar *scalar)
{
    for (Moment moment = AT_ENTRY; moment < MOMENT_COUNT; moment++)
        scalar->surveyed[moment] = lane_number(in->w, scalar->actual[moment]);
    scalar->starts_open = lane_is_unspecified(in->t, scalar->actual[AT_ENTRY]) == TERM_TRUE;
    scalar->object = scalar->actual[AT_HEADER].object;
    scalar->is_constant =
        lane_equal(scalar->actual[AT_LATCH], scalar->actual[AT_HEADER]) && !scalar->starts_open;
    scalar->step = NO_TERM;
    if (scalar_bits(scalar->type) > 64 || scalar->reach != REACH_FIRST)
        return;
    Term step = term_sub(in->t, scalar->surveyed[AT_LATCH], scalar->surveyed[AT_HEADER]);
    scalar->step = is_invariant(in, pair, step) ? step : NO_TERM;
}

void survey_loop(Induction *in, LoopPair *pair)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Extent *extent = &pair->extents[side];
        for (uint32_t i = 0; i < pair->scalars[side].count; i++)
            survey_scalar(in, pair, pair->scalars[side].items[i]);
        pair->surveyed[side].count = 0;
        for (uint32_t i = extent->first_computed; i < extent->end_computed; i++) {
            const Computed *computed = &in->simulation.runs[side].computed.items[i];
            if (computed->scope == pair->scope && !term_is_const(in->t, computed->lane.bits) &&
                pair->surveyed[side].count < MAX_SURVEYED)
                ARENA_PUSH(in->arena, &pair->surveyed[side], computed->lane);
        }
    }
}
