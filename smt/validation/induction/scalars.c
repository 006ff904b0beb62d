/* The state of a loop at one moment, and what must be shown of it.
 *
 * The source may go on from any state that refines its own, since all that it can do from there it
 * could have done anyway. So a guess need not equal the source's value. It only has to refine it.
 */
#include "smt/semantics/undef.h"
#include "smt/validation/induction/plan.h"

enum {
    PART_NUMBER = 1,
    PART_POISON,
    PART_START,
    PART_START_POISON,
    PART_OBJECT,
    PART_PATCHES,
    PART_IS_UNDEF,
    PART_UNDEF,
    PART_BYTE = PART_UNDEF + MOMENT_COUNT
};

static Term scalar_variable(World *w, const LoopPair *pair, const CarriedScalar *scalar,
                            uint32_t part, uint32_t width)
{
    uint64_t name = hash_mix(hash_pair(part << 1 | scalar->side, scalar->type),
                             (uint64_t)scalar->value << 32 | scalar->lane);
    name = hash_mix(name, scalar->cell.pointer.bits);
    return world_scoped_variable(w, pair->scope, unknown_name(UNKNOWN_SLOT, name), width);
}

CarriedScalar *scalar_new(Induction *in, const LoopPair *pair, CarriedScalar description)
{
    CarriedScalar *scalar = arena_copy(in->arena, &description, sizeof description);
    scalar->number = scalar_variable(in->w, pair, scalar, PART_NUMBER, scalar_bits(scalar->type));
    scalar->poison = scalar_variable(in->w, pair, scalar, PART_POISON, 1);
    scalar->start = scalar_variable(in->w, pair, scalar, PART_START, scalar_bits(scalar->type));
    scalar->start_poison = scalar_variable(in->w, pair, scalar, PART_START_POISON, 1);
    return scalar;
}

Term lane_number(World *w, Lane lane)
{
    return lane.object ? offset_in_object(w, lane) : lane.bits;
}

/* Translating */

#define VARIES UINT32_MAX

Snapshot snapshot_new(Induction *in, LoopPair *pair, SymbolicRun *run, Moment moment)
{
    Terms *t = in->t;
    Snapshot snapshot = {in, pair, run, moment, .values = {&in->simulation.arena}};
    Term counts[] = {term_const(t, 64, 0), pair->counter,
                     term_add(t, pair->counter, term_const(t, 64, 1))};
    idmap_put(&snapshot.values, pair->counter, counts[moment]);
    return snapshot;
}

static bool is_fixed_scope(const Snapshot *s, Scope scope)
{
    for (uint32_t i = 0; scope && i < s->pair->extents[s->run->side].entered; i++)
        if (s->run->entered.items[i] == scope)
            return true;
    return !scope;
}

/* A byte of the memory that this loop forgot, as it is at the snapshot's moment. */
static Term byte_at_moment(Snapshot *s, TermNode node)
{
    Terms *t = s->in->t;
    Term is_shared = region_holds(t, &region_shared, node.operands[0]);
    const Memory *memory =
        s->memories[is_shared == TERM_TRUE && s->pair->sites[TARGET] ? TARGET : SOURCE];
    if (!term_is_const(t, is_shared) || !memory)
        return VARIES;
    Lane pointer = {node.operands[1], .object = node.operands[0]};
    Lane byte = memory_read(&s->in->simulation.memories, memory, pointer, 1, 1).items[0];
    Term object = term_extract(t, byte.object, 0, node.width - BYTE_OBJECT_BIT);
    return term_concat(t, object, term_concat(t, byte.poison, byte.bits));
}

static Term translated(Snapshot *s, Term x)
{
    Terms *t = s->in->t;
    TermNode node = term_node(t, x);
    if (node.op == T_VARIABLE) {
        Term meaning = idmap_get(&s->in->meanings, x);
        return !is_fixed_scope(s, idmap_get(&s->in->w->scopes, x)) ? VARIES : meaning ? meaning : x;
    }
    for (uint32_t i = 0; i < node.count; i++)
        if ((node.operands[i] = idmap_get(&s->values, node.operands[i])) == VARIES)
            return VARIES;
    Scope scope = loop_byte_scope(t, x);
    if (scope == s->pair->scope && s->moment != AT_HEADER)
        return byte_at_moment(s, node);
    if (scope != s->pair->scope && !is_fixed_scope(s, scope))
        return VARIES;
    if (unknown_kind(t, x) == UNKNOWN_BASE)
        return object_base(s->in->w, node.operands[0]);
    return node.count ? term_make(t, node.op, node.width, node.aux, node.operands[0],
                                  node.operands[1], node.operands[2])
                      : x;
}

static bool is_translated(void *user, Term x)
{
    return idmap_get(&((Snapshot *)user)->values, x);
}

static void translate_one(void *user, Term x)
{
    Snapshot *s = user;
    Term result = translated(s, x);
    idmap_put(&s->values, x, result);
}

Term snapshot_translate(Snapshot *snapshot, Term x)
{
    terms_visit(snapshot->in->t, x, is_translated, translate_one, snapshot);
    Term result = idmap_get(&snapshot->values, x);
    return result == VARIES ? NO_TERM : result;
}

/* Cells */

CarriedScalars cells_in_use(const Induction *in, const LoopPair *pair)
{
    CarriedScalars cells = {0};
    for (uint32_t i = pair->value_scalar_count; i < pair->scalars[SOURCE].count; i++) {
        CarriedScalar *scalar = pair->scalars[SOURCE].items[i];
        bool is_shared =
            pair->sites[TARGET] &&
            region_holds(in->t, &region_shared, scalar->cell.pointer.object) != TERM_FALSE;
        if (!is_shared || in->phase == PHASE_SURVEY || scalar_guess(in, scalar))
            ARENA_PUSH(in->arena, &cells, scalar);
    }
    return cells;
}

MemoryLocation cell_now(Snapshot *snapshot, const CarriedScalar *scalar)
{
    /* With no variable of the loop in it, this cannot move from one moment to the next. */
    Snapshot fixed = {snapshot->in, snapshot->pair, snapshot->run, AT_ENTRY,
                      .values = {&snapshot->in->simulation.arena}};
    MemoryLocation cell = scalar->cell;
    cell.pointer.bits = snapshot_translate(&fixed, cell.pointer.bits);
    cell.pointer.object = snapshot_translate(&fixed, cell.pointer.object);
    /* The source may not have accessed it yet, so nothing is known of its alignment. */
    cell.align = 1;
    if (!cell.pointer.bits || !cell.pointer.object)
        cell.pointer =
            pointer_to(snapshot->in->w, term_const(snapshot->in->t, OBJECT_BITS, NULL_OBJECT));
    return cell;
}

Lanes cell_bytes(SymbolicRun *run, const LoopPair *pair, const CarriedScalar *scalar)
{
    Terms *t = run->t;
    Lane lane = scalar->actual[AT_HEADER];
    Lanes bytes = bytes_from_lanes(&run->simulation->memories, scalar->type, (Lanes){&lane, 1});
    if (!scalar->is_patchy)
        return bytes;
    Term patches = scalar_variable(run->w, pair, scalar, PART_PATCHES, bytes.count);
    for (uint32_t i = 0; i < bytes.count; i++) {
        bytes.items[i].poison = term_and(
            t, lane.poison, term_or(t, term_extract(t, patches, i, 1), term_is(t, patches, 0)));
        if (!lane.object)
            bytes.items[i].object =
                scalar_variable(run->w, pair, scalar, PART_BYTE + i, OBJECT_BITS);
    }
    return bytes;
}

static Term cell_refines(SymbolicRun *run, const CarriedScalar *scalar, Lane taken)
{
    Terms *t = run->t;
    Lanes bytes = bytes_from_lanes(&run->simulation->memories, scalar->type, (Lanes){&taken, 1});
    Term holds = TERM_TRUE, has_poison = TERM_FALSE;
    for (uint32_t i = 0; i < bytes.count; i++) {
        has_poison = term_or(t, has_poison, scalar->bytes.items[i].poison);
        if (scalar->is_patchy)
            bytes.items[i].poison = TERM_FALSE;
        if (scalar->is_patchy && !taken.object)
            bytes.items[i].object = scalar->bytes.items[i].object;
        holds = term_and(t, holds, lane_refines(run->w, scalar->bytes.items[i], bytes.items[i]));
    }
    return scalar->is_patchy ? term_and(t, holds, term_implies(t, taken.poison, has_poison))
                             : holds;
}

/* CarriedScalars */

static Term object_at_moment(const Snapshot *s, const CarriedScalar *scalar)
{
    World *w = s->in->w;
    if (!type_is_pointer(scalar->type) || scalar->reach == REACH_FIRST)
        return scalar->actual[AT_ENTRY].object;
    uint32_t width = scalar->reach == REACH_ANY ? OBJECT_BITS : w->stored_object_bits;
    Term low = s->moment == AT_HEADER
                   ? scalar_variable(w, s->pair, scalar, PART_OBJECT, width)
                   : term_extract(w->t, scalar->actual[s->moment].object, 0, width);
    return term_zext(w->t, low, OBJECT_BITS);
}

/* The target's undef bits become any bits. */
static Lane own_lane(const Snapshot *s, const CarriedScalar *scalar)
{
    World *w = s->in->w;
    if (s->moment == AT_HEADER)
        return (Lane){scalar->number,
                      w->is_flat && scalar->side == TARGET ? TERM_FALSE : scalar->poison};
    Lane lane = scalar->actual[s->moment];
    Term is_open = lane_has_undef(w->t, lane);
    if (scalar->side == TARGET && is_open != TERM_FALSE) {
        uint32_t part = PART_UNDEF + s->moment, width = scalar_bits(scalar->type);
        lane.bits =
            term_ite(w->t, is_open, scalar_variable(w, s->pair, scalar, part, width), lane.bits);
    }
    return (Lane){lane_number(w, lane), lane.poison};
}

static void define(Snapshot *s, Term variable, Term value)
{
    idmap_put(&s->values, variable, value);
}

/* What the scalar is taken to be. */
static Lane add_scalar(Snapshot *s, CarriedScalar *scalar)
{
    World *w = s->in->w;
    Lane own = own_lane(s, scalar);
    Term held = s->moment == AT_HEADER ? NO_TERM : scalar->actual[s->moment].object;
    if (w->is_flat && held && object_known(w, held) != w->objects.items)
        world_give_up(w, "a loop carries a pointer to a local that was not found in the frame");
    define(s, scalar->start, lane_number(w, scalar->actual[AT_ENTRY]));
    define(s, scalar->start_poison, scalar->actual[AT_ENTRY].poison);
    define(s, scalar->number, own.bits);
    define(s, scalar->poison, own.poison);
    const Guess *guess = scalar_guess(s->in, scalar);
    Term number = guess ? snapshot_translate(s, guess->number) : NO_TERM;
    if (number) {
        own = (Lane){number, snapshot_translate(s, guess->poison)};
        define(s, scalar->number, own.bits);
        define(s, scalar->poison, own.poison);
    }
    if (!number && s->moment == AT_HEADER && scalar->may_be_undef)
        undef_declare(s->run, scalar->number, scalar_variable(w, s->pair, scalar, PART_IS_UNDEF, 1),
                      UNDEF_CARRIED);
    Term object =
        object_at_moment(s, number && guess->copied && !w->is_flat ? guess->copied : scalar);
    Lane lane = lane_defined(
        w->t, object ? term_add(w->t, object_base(w, object), own.bits) : own.bits, object);
    lane.poison = own.poison;
    return lane;
}

static Term scalar_is_as_taken(Snapshot *s, const CarriedScalar *scalar, Lane taken)
{
    Terms *t = s->in->t;
    const Guess *guess = scalar_guess(s->in, scalar);
    Lane actual = scalar->actual[s->moment];
    if (scalar->side == TARGET || !guess) {
        Term same = guess ? term_and(t, term_eq(t, actual.bits, taken.bits),
                                     term_not(t, lane_has_undef(t, actual)))
                          : TERM_TRUE;
        if (guess && guess->poison != scalar->poison)
            same = term_and(t, same, term_eq(t, actual.poison, taken.poison));
        Term keeps_object = actual.object ? term_eq(t, actual.object, taken.object) : TERM_TRUE;
        if (keeps_object != TERM_TRUE)
            keeps_object =
                term_or(t, keeps_object, term_or(t, actual.poison, term_is(t, actual.undef, -1)));
        return term_and(t, same, keeps_object);
    }
    if (guess->copied && guess->copied->type == scalar->type)
        taken = guess->copied->actual[s->moment];
    return scalar->value ? lane_refines(s->in->w, actual, taken)
                         : cell_refines(s->run, scalar, taken);
}

static const char carries_undef[] = "may carry undef round a loop";

/* The source may settle on one value for its own undef bits, but not on the target's. */
static void require_single_value(Snapshot *s, CarriedScalar *scalar, const Path *path)
{
    Simulation *simulation = &s->in->simulation;
    Lane actual = scalar->actual[s->moment];
    Term varies = undef_varies(s->run, actual);
    if (scalar->side == TARGET)
        varies = term_or(s->in->t, varies, lane_has_undef(s->in->t, actual));
    simulation_require(simulation, (Obligation){path, term_implies(s->in->t, varies, actual.poison),
                                                simulation->assumptions.count, carries_undef,
                                                .scope = s->pair->scope, scalar});
}

bool scalar_weaken(CarriedScalar *scalar, const Obligation *failed)
{
    if (failed->failure == carries_undef)
        return scalar->may_be_undef = true;
    return scalar->reach++ < REACH_ANY;
}

static void add_one(Snapshot *s, CarriedScalar *scalar, const Path *path)
{
    scalar->may_be_undef |=
        scalar->side == TARGET && lane_has_undef(s->in->t, scalar->actual[AT_ENTRY]) == TERM_TRUE;
    Lane taken = add_scalar(s, scalar);
    Simulation *simulation = &s->in->simulation;
    if (s->moment == AT_HEADER) {
        scalar->actual[AT_HEADER] = taken;
        const Term variables[] = {scalar->start, scalar->start_poison, scalar->number,
                                  scalar->poison};
        for (size_t i = 0; i < COUNT_OF(variables); i++)
            idmap_put(&s->in->meanings, variables[i], idmap_get(&s->values, variables[i]));
    } else if (path) {
        if (!scalar->may_be_undef && !scalar_guess(s->in, scalar) && s->in->phase == PHASE_PROOF)
            require_single_value(s, scalar, path);
        simulation_require(simulation, (Obligation){path, scalar_is_as_taken(s, scalar, taken),
                                                    simulation->assumptions.count,
                                                    "may not keep a value in step with the source",
                                                    .scope = s->pair->scope, scalar});
    }
}

void snapshot_add_scalars(Snapshot *snapshot, Side side, const Path *path)
{
    const LoopPair *pair = snapshot->pair;
    for (uint32_t i = 0;
         i < (side == TARGET ? pair->scalars[TARGET].count : pair->value_scalar_count); i++)
        add_one(snapshot, pair->scalars[side].items[i], path);
    CarriedScalars cells = side == SOURCE ? cells_in_use(snapshot->in, pair) : (CarriedScalars){0};
    for (uint32_t i = 0; i < cells.count; i++)
        add_one(snapshot, cells.items[i], path);
}
