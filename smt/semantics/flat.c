#include "smt/semantics/flat.h"

#include "optimizer/support/bits.h"
#include "smt/semantics/values.h"
#include "smt/terms/simplify.h"

enum { CHUNK = 8, MAX_LISTED_BYTES = 512, WIDEST_LOAD = 16 };

/* The details of UNKNOWN_ACCESSIBLE. */
typedef enum Permission { MAY_READ, MAY_WRITE, MAY_READ_RANGE, MAY_WRITE_RANGE } Permission;

Term flat_object(World *w, Term object)
{
    const Object *known = object_known(w, object);
    bool is_own = known && known->kind & OBJECT_STACK && known->kind & OBJECT_UNSHARED;
    return is_own ? object : term_const(w->t, OBJECT_BITS, NULL_OBJECT);
}

Term flat_origin(World *w, Term address)
{
    Sum sum = {64};
    Term origin = NO_TERM;
    if (!sum_add(w->t, &sum, address, 1))
        return NO_TERM;
    for (uint32_t i = 0; i < sum.count; i++) {
        Term atom = sum.addends[i].atom;
        if (unknown_kind(w->t, atom) == UNKNOWN_BASE && sum.addends[i].factor == 1)
            origin = term_node(w->t, atom).operands[0];
    }
    const Object *known = origin ? object_known(w, origin) : NULL;
    return known && known->size && !known->may_be_null ? origin : NO_TERM;
}

static Term lies_within(Terms *t, Term address, Term size, Term start, uint64_t room)
{
    Term all = term_const(t, 64, room);
    return term_and(t, term_ule(t, size, all),
                    term_ule(t, term_sub(t, address, start), term_sub(t, all, size)));
}

static Term is_in_origin(World *w, Term origin, Term address, Term size)
{
    return lies_within(w->t, address, size, object_base(w, origin), object_known(w, origin)->size);
}

/* NULL unless the address is an object's plus a constant that stays inside it. */
static const Object *plain_holder(World *w, Term address)
{
    TermNode node = term_node(w->t, address);
    bool has_offset = node.op == T_ADD && term_is_const(w->t, node.operands[1]);
    Term base = has_offset ? node.operands[0] : address;
    const Object *known = unknown_kind(w->t, base) == UNKNOWN_BASE
                              ? object_known(w, term_node(w->t, base).operands[0])
                              : NULL;
    uint64_t offset = has_offset ? term_node(w->t, node.operands[1]).aux : 0;
    return known && !known->may_be_null && offset < known->size ? known : NULL;
}

/* Constants may share their bytes, but nothing writes those. */
bool flat_are_apart(World *w, Term a, Term b)
{
    const Object *first = plain_holder(w, a), *second = first ? plain_holder(w, b) : NULL;
    return second && first != second;
}

/* Accesses */

static Term permits_bytes(SymbolicRun *run, Permission permission, Lane pointer, uint64_t from,
                          uint64_t to)
{
    Terms *t = run->t;
    Term all = TERM_TRUE;
    for (uint64_t i = from; i < to; i++)
        all = term_and(t, all,
                       term_apply(t, unknown_name(UNKNOWN_ACCESSIBLE, permission), 1,
                                  (Term[]){pointer_plus(t, pointer, i).bits, run->state.epoch}, 2));
    return all;
}

/* What may be accessed at any time: the frame's locals, and for reading, globals and whatever the
 * parameters promise. */
static Term is_always_accessible(SymbolicRun *run, Term address, Term size, bool writes)
{
    World *w = run->w;
    const Func *f = w->functions[SOURCE];
    for (uint32_t i = 0; !writes && run->simulation->arguments && i < f->parameter_count; i++) {
        uint64_t room = attrs_parameter(func_attrs(f), i)->dereferenceable;
        Lanes argument = run->simulation->arguments[i];
        if (room && argument.items &&
            lies_within(run->t, address, size, argument.items[0].bits, room) == TERM_TRUE)
            return TERM_TRUE;
    }
    Term origin = flat_origin(w, address);
    if (!origin || (writes && !(object_known(w, origin)->kind & OBJECT_STACK)))
        return TERM_FALSE;
    return is_in_origin(w, origin, address, size);
}

/* Both sides state the same terms for the same access, which then needs no solver. */
static void permit(SymbolicRun *run, Term always, Term now, bool writes)
{
    if (run->side == SOURCE)
        simulation_assume(run->simulation, run->state.path, now);
    run_undefined_if(run, term_not(run->t, term_or(run->t, always, now)),
                     writes ? "may write memory that the source does not"
                            : "may read memory that the source does not, and that may fault");
}

static void permit_bytes(SymbolicRun *run, Lane pointer, uint64_t from, uint64_t to, bool writes)
{
    Terms *t = run->t;
    for (uint64_t start = from; start < to; start += CHUNK) {
        uint64_t end = MIN(start + CHUNK, to);
        Term always = is_always_accessible(run, pointer_plus(t, pointer, start).bits,
                                           term_const(t, 64, end - start), writes);
        if (always != TERM_TRUE || run->side == SOURCE)
            permit(run, always,
                   permits_bytes(run, writes ? MAY_WRITE : MAY_READ, pointer, start, end), writes);
    }
}

void flat_check_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes)
{
    Terms *t = run->t;
    TermNode length = term_node(t, size);
    if (object_known(run->w, pointer.object) != run->w->objects.items)
        return;
    if (length.op != T_CONST || length.aux > MAX_LISTED_BYTES) {
        Term range = term_apply(
            t, unknown_name(UNKNOWN_ACCESSIBLE, writes ? MAY_WRITE_RANGE : MAY_READ_RANGE), 1,
            (Term[]){pointer.bits, run->state.epoch, size}, 3);
        permit(run, is_always_accessible(run, pointer.bits, size, writes), range, writes);
        return;
    }
    permit_bytes(run, pointer, 0, length.aux, writes);
    /* The rest of an aligned block is in the same page. */
    if (run->side == SOURCE && !writes)
        permit_bytes(run, pointer, length.aux, align_up(length.aux, MIN(align, WIDEST_LOAD)),
                     false);
}

void flat_except_locals(Simulation *simulation, MemoryPair *pair)
{
    World *w = simulation->w;
    const Program *target = &simulation->programs[TARGET];
    VEC(MemoryLocation) cells = {0};
    for (uint32_t i = 0; i < target->locals.count; i++) {
        const Local *local = target->locals.items[i];
        if (flat_object(w, local->object) != local->object && local->size <= UINT32_MAX)
            ARENA_PUSH(&simulation->arena, &cells,
                       (MemoryLocation){pointer_to(w, local->object), (uint32_t)local->size, 1});
    }
    pair->excepted = cells.items;
    pair->excepted_count = cells.count;
}
