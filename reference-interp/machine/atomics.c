/* Atomics, as they act when there is one thread: an access is a load, a store, or one after the
 * other, and a fence does nothing. A source's weak cmpxchg may fail without reason.
 *
 * What other threads could count on is summed up for the whole run: see Guarantees. */
#include "optimizer/ir/atomic.h"
#include "reference-interp/machine/machine.h"

#include <string.h>

static Scalar compute(Interp *interp, Op op, Predicate predicate, Scalar x, Scalar y)
{
    Operation operation = {op, .predicate = predicate, .result = predicate ? TYPE_I1 : x.type,
                           .count = 2, .operands = {x, y}};
    Scalar results[2];
    evaluate_scalars(interp, &operation, results);
    return results[0];
}

static Scalar arithmetic(Interp *interp, Op op, Scalar x, Scalar y)
{
    return compute(interp, op, PRED_FALSE, x, y);
}

/* No one run covers both ways, so one that leaves its choices open ends here. */
static bool choose_way(Interp *interp)
{
    if (interp->plan->stance == STANCE_OPEN)
        machine_undefined(interp, "what an atomic stores is a choice");
    return choose_in(interp, scalar_of(TYPE_I1, 0), wideint(1)).bits.words[0];
}

static bool holds(Interp *interp, Predicate predicate, Scalar x, Scalar y)
{
    Scalar truth = compute(interp, OP_ICMP, predicate, x, y);
    return scalar_is_defined(&truth) ? truth.bits.words[0] : choose_way(interp);
}

static Scalar updated(Interp *interp, Update update, Scalar old, Scalar x)
{
    Scalar zero = scalar_of(x.type, 0), one = scalar_of(x.type, 1);
    if (old.poison || x.poison)
        return scalar_poison(x.type);
    switch (update) {
    case UPDATE_NAND:
        return arithmetic(interp, OP_XOR, arithmetic(interp, OP_AND, old, x),
                          arithmetic(interp, OP_SUB, zero, one));
    case UPDATE_UINC_WRAP:
        return holds(interp, PRED_UGE, old, x) ? zero : arithmetic(interp, OP_ADD, old, one);
    case UPDATE_UDEC_WRAP:
        return holds(interp, PRED_EQ, old, zero) || holds(interp, PRED_UGT, old, x)
                   ? x
                   : arithmetic(interp, OP_SUB, old, one);
    case UPDATE_USUB_COND:
        return holds(interp, PRED_UGE, old, x) ? arithmetic(interp, OP_SUB, old, x) : old;
    default: return arithmetic(interp, update_table[update].op, old, x);
    }
}

static const Cell *update_cells(Interp *interp, Update update, const Form *form, const Cell *old,
                                const Cell *x)
{
    if (update == UPDATE_XCHG)
        return x;
    arena_reset(&interp->scratch);
    Cell *cells = ARENA_ARRAY(&interp->scratch, Cell, form->cell_count);
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Leaf leaf = form->leaves[i];
        Scalar result = updated(interp, update, cells_read(old + leaf.cell, leaf.type),
                                cells_read(x + leaf.cell, leaf.type));
        cells_write(cells + leaf.cell, &result);
    }
    return cells;
}

/* Sets the flag that follows the old value, and returns what memory is to hold. */
static const Cell *exchange_cells(Interp *interp, const Func *f, Value v)
{
    Type t = atomic_access_type(f, v);
    Cell *old = value_cells(interp, v), *success = old + scalar_cells(t);
    Scalar found = cells_read(old, t),
           expected = cells_read(value_cells(interp, operand(f, v, 1)), t);
    if (found.poison || expected.poison) {
        *success = POISON_CELL;
        arena_reset(&interp->scratch);
        Cell *poison = ARENA_ARRAY(&interp->scratch, Cell, scalar_cells(t));
        cells_write(poison, &(Scalar){.type = t, .poison = true});
        return poison;
    }
    bool may_fail = inst_atomic(f, v).weak && interp->plan->stance != STANCE_TARGET;
    *success = (Cell){holds(interp, PRED_EQ, found, expected) && !(may_fail && choose_way(interp))};
    return success->bits ? value_cells(interp, operand(f, v, 2)) : old;
}

static Guarantees guarantees_of(Atomic atomic, bool reads, bool writes)
{
    if (atomic.single_thread || atomic.ordering == ORDER_UNORDERED)
        return 0;
    return (reads ? GUARANTEE_ATOMIC_READ : 0U) | (writes ? GUARANTEE_ATOMIC_WRITE : 0U) |
           (reads && ordering_acquires(atomic.ordering) ? GUARANTEE_ACQUIRE : 0U) |
           (writes && ordering_releases(atomic.ordering) ? GUARANTEE_RELEASE : 0U) |
           (writes && atomic.ordering == ORDER_SEQ_CST ? GUARANTEE_TOTAL_ORDER : 0U);
}

static bool is_shared(const Interp *interp, Cell pointer)
{
    ObjectId id = pointer_resolve(interp, pointer);
    const Object *object = object_at(interp, id);
    if (object->read_only || object_is_noalias(interp, id))
        return false;
    return object->kind == OBJECT_INPUT ||
           (object->kind == OBJECT_GLOBAL && !symbol_is_local(module_symbol(interp->module, id)));
}

/* A call that is said to write nothing may be dropped, with all that it does. */
static void owe(Interp *interp, Guarantees guarantees)
{
    if ((top_frame(interp)->all_denied & MEMORY_WRITES) != MEMORY_WRITES)
        interp->outcome->guarantees_owed |= guarantees;
}

bool evaluate_atomic(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    Op op = value_op(f, v);
    Atomic atomic = inst_atomic(f, v);
    /* A loop that waits for another thread makes progress, so it is not undefined. */
    interp->changes++;
    interp->outcome->guarantees_given |=
        guarantees_of(atomic, true, true) |
        guarantees_of((Atomic){atomic.failure}, atomic.failure, false);
    if (op == OP_FENCE) {
        owe(interp, guarantees_of(atomic, true, true) &
                        ~(Guarantees)(GUARANTEE_ATOMIC_READ | GUARANTEE_ATOMIC_WRITE));
        return true;
    }
    const Form *form = machine_form(interp, atomic_access_type(f, v));
    Cell pointer = *value_cells(interp, operand(f, v, 0)), *old = value_cells(interp, v);
    if (op != OP_ATOMIC_STORE && !memory_load(interp, pointer, form, inst_align(f, v), old))
        return false;
    const Cell *stored = NULL;
    if (op == OP_CMPXCHG)
        stored = exchange_cells(interp, f, v);
    else if (op != OP_ATOMIC_LOAD)
        stored = update_cells(interp, inst_atomic(f, v).update, form, old,
                              value_cells(interp, operand(f, v, 1)));
    if (interp->stopped ||
        (stored && !memory_store(interp, pointer, form, inst_align(f, v), stored)))
        return false;
    bool alters = stored && (op == OP_ATOMIC_STORE ||
                             memcmp(stored, old, form->cell_count * sizeof(Cell)) != 0);
    if (is_shared(interp, pointer))
        owe(interp,
            guarantees_of(atomic, value_is_used(f, v) && (op != OP_CMPXCHG || alters), alters));
    if (inst_is_volatile(f, v))
        event_volatile(interp, op_table[op].text, pointer, form, stored);
    return true;
}
