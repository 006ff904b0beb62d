#include "smt/semantics/compared_pointers.h"

#include "smt/semantics/access.h"
#include "smt/semantics/values.h"

enum { MAX_COMPARED_CONSTANT_BYTES = 16 };

/* Live objects do not overlap. That is said only of those whose pointers are compared. */
static void assume_apart(SymbolicRun *run, Term a, Term b)
{
    World *w = run->w;
    Terms *t = run->t;
    Term distinct = term_ne(t, a, b), objects[] = {a, b}, apart = TERM_FALSE;
    for (uint32_t i = 0; i < 2 && distinct != TERM_FALSE; i++) {
        Term own = objects[i], other = objects[!i];
        Term is_noalias = term_and(t, object_is(w, own, OBJECT_FRESH),
                                   term_not(t, object_is(w, own, OBJECT_HEAP)));
        const Object *known = object_known(w, own);
        if (known && known->symbol && known->symbol->flags & SYMBOL_UNNAMED_ADDR)
            return;
        distinct = term_and(t, distinct, term_not(t, is_noalias));
        distinct = term_and(t, distinct,
                            memory_is_alive(&run->simulation->memories, run->state.memory, own));
        Term end = term_add(t, object_base(w, own), object_size(w, own));
        apart = term_or(t, apart, term_is(t, object_size(w, own), 0));
        apart = term_or(t, apart, term_ule(t, end, object_base(w, other)));
    }
    simulation_assume(run->simulation, run->state.path, term_implies(t, distinct, apart));
}

/* The source may put a local whose address nothing learns away from the few that it is tested
 * against. */
static void assume_unguessed(SymbolicRun *run, Lane own, Lane other)
{
    const uint32_t hidden = OBJECT_STACK | OBJECT_UNSHARED | OBJECT_CONTAINED;
    const Simulation *simulation = run->simulation;
    const Program *source = &simulation->programs[SOURCE];
    const Object *known = object_known(run->w, own.object);
    Terms *t = run->t;
    if (known && (known->kind & hidden) == hidden && !source->orders_pointers &&
        !source->loops.count && simulation->choosing != CHOOSE_ANY &&
        term_op(t, offset_in_object(run->w, own)) == T_CONST)
        simulation_assume(
            run->simulation, run->state.path,
            term_or(t, term_eq(t, own.object, other.object), term_ne(t, own.bits, other.bits)));
}

/* A pointer that turns out to be into a small constant finds its contents there. */
static void assume_constant_contents(SymbolicRun *run, Lane own, Lane other)
{
    Memories *memories = &run->simulation->memories;
    Terms *t = run->t;
    const Object *known = object_known(run->w, own.object);
    if (!known || !known->is_fixed || known->size > MAX_COMPARED_CONSTANT_BYTES ||
        term_op(t, other.object) == T_CONST)
        return;
    uint32_t size = (uint32_t)known->size;
    const Memory *entry = memory_add(memories, (Memory){MEMORY_ENTRY});
    Lane start = pointer_to(run->w, own.object), alias = start;
    alias.object = other.object;
    Lanes fixed = memory_read(memories, entry, start, size, 1);
    Lanes found = memory_read(memories, entry, alias, size, 1);
    for (uint32_t i = 0; i < size; i++) {
        Lane byte = fixed.items[i];
        Term same = term_and(t, term_eq(t, byte.bits, found.items[i].bits),
                             term_not(t, found.items[i].poison));
        if (lane_is_unspecified(t, byte) == TERM_FALSE)
            simulation_assume(run->simulation, run->state.path,
                              term_implies(t, term_eq(t, own.object, other.object), same));
    }
}

/* The source's locals are taken to be apart, but a target's may share an address once dead. */
static void forbid_dead_locals(SymbolicRun *run, Term a, Term b)
{
    const Object *first = object_known(run->w, a), *second = object_known(run->w, b);
    Memories *memories = &run->simulation->memories;
    if (!first || !second || a == b || !(first->kind & second->kind & OBJECT_STACK))
        return;
    Term both_live = term_and(run->t, memory_is_alive(memories, run->state.memory, a),
                              memory_is_alive(memories, run->state.memory, b));
    run_undefined_if(run, term_not(run->t, both_live), "may compare the addresses of dead locals");
}

void describe_compared_pointers(SymbolicRun *run, const Lane *pointers)
{
    if (run->side == TARGET) {
        forbid_dead_locals(run, pointers[0].object, pointers[1].object);
        return;
    }
    assume_apart(run, pointers[0].object, pointers[1].object);
    for (uint32_t i = 0; i < 2; i++) {
        assume_unguessed(run, pointers[i], pointers[!i]);
        assume_constant_contents(run, pointers[i], pointers[!i]);
    }
}
