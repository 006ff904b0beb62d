/* llvm.is.constant and llvm.objectsize. The compiler may give any answer that is safe, so a
 * source's is a choice. A target gets "I do not know". */
#include "reference-interp/machine/machine.h"

static uint64_t choose_answer(Interp *interp, uint64_t mask, uint64_t unknown)
{
    if (interp->plan->stance == STANCE_TARGET)
        return unknown;
    if (interp->plan->stance == STANCE_OPEN)
        machine_undefined(interp, "the answer to a query is a choice");
    interp->choices.beyond_nans = true;
    return choose_bits(interp, mask, unknown);
}

static Cell object_size_bound(Interp *interp, Cell pointer, uint64_t most, bool wants_least)
{
    if (!pointer_is_defined(pointer))
        return POISON_CELL;
    const Object *object = object_at(interp, pointer_resolve(interp, pointer));
    uint64_t rest =
        object_spans(object, pointer.bits) ? object->base + object->size - pointer.bits : 0;
    uint64_t bound = choose_answer(interp, most, wants_least ? 0 : most);
    return (Cell){wants_least ? MIN(bound, rest) : MAX(bound, MIN(rest, most))};
}

bool evaluate_query(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    *value_cells(interp, v) =
        value_op(f, v) == OP_IS_CONSTANT
            ? (Cell){choose_answer(interp, 1, 0)}
            : object_size_bound(interp, *value_cells(interp, operand(f, v, 0)),
                                low_mask(scalar_bits(value_type(f, v))),
                                !const_is_zero(f, operand(f, v, 1)));
    return !interp->stopped;
}
