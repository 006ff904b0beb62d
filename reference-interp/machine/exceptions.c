/* Unwinding. An exception is named by the pointer that a landingpad gives. If the program threw it,
 * its type decides which clauses match; for one that an unknown function threw, the input does. */
#include "optimizer/ir/exceptions.h"
#include "reference-interp/machine/machine.h"

/* The pointers of foreign exceptions lie in no object. */
enum { FOREIGN_START = 0x7e0000, FOREIGN_STRIDE = 64, FOREIGN_COUNT = 1 << 10 };
enum { SELECTOR_CLEANUP = 0, SELECTOR_FILTER = -1, TYPE_ID_BITS = 30 };

bool exception_raise_foreign(Interp *interp, uint32_t number)
{
    interp->exceptions.pointer = (Cell){FOREIGN_START + number % FOREIGN_COUNT * FOREIGN_STRIDE};
    interp->exceptions.in_flight = true;
    return false;
}

static bool is_foreign(Cell pointer)
{
    return pointer_is_defined(pointer) &&
           pointer.bits - FOREIGN_START < (uint64_t)FOREIGN_COUNT * FOREIGN_STRIDE;
}

/* By name, so that it is the same in a source and its target. */
static uint32_t type_id(const Interp *interp, SymbolId type)
{
    const char *name = type ? module_symbol(interp->module, type)->name : "";
    return 1 + (uint32_t)(hash_bytes(name, strlen(name)) & low_mask(TYPE_ID_BITS));
}

static bool matches(Interp *interp, SymbolId type)
{
    if (!type)
        return true;
    Thrown *thrown = cxx_thrown(interp, interp->exceptions.pointer);
    return thrown ? cxx_catches(interp, thrown, type)
                  : interp->input->caught_types &
                        caught_type_bit(module_symbol(interp->module, type)->name);
}

static uint32_t selector_at(Interp *interp, const Func *f, Value pad)
{
    for (uint32_t i = 0; i < operand_count(f, pad); i++) {
        Value clause = operand(f, pad, i);
        bool is_listed = false;
        for (uint32_t j = 0; j < clause_type_count(f, clause) && !is_listed; j++)
            is_listed = matches(interp, clause_type(f, clause, j));
        if (is_listed != clause_is_filter(f, clause))
            return is_listed ? type_id(interp, clause_type(f, clause, 0))
                             : (uint32_t)SELECTOR_FILTER;
    }
    return SELECTOR_CLEANUP;
}

static Value landing_pad_of(const Frame *frame)
{
    return frame->step->action == DO_CALL ? call_landing_pad(frame->code->f, frame->step->value)
                                          : NO_VALUE;
}

/* Inlining appends a caller's clauses to its callee's, so the selector of a cleanup may as well be
 * that of the handler further out. Taking it so makes both forms of a program agree. */
static uint32_t find_selector(Interp *interp)
{
    for (uint32_t i = interp->frames.count; i-- > 0;) {
        const Frame *frame = &interp->frames.items[i];
        Value pad = landing_pad_of(frame);
        uint32_t selector = pad ? selector_at(interp, frame->code->f, pad) : SELECTOR_CLEANUP;
        if (selector != SELECTOR_CLEANUP)
            return selector;
    }
    return SELECTOR_CLEANUP;
}

bool exception_has_handler(Interp *interp)
{
    return find_selector(interp) != SELECTOR_CLEANUP;
}

static bool lands(Interp *interp, const Frame *frame)
{
    const Func *f = frame->code->f;
    Value pad = landing_pad_of(frame);
    if (!pad)
        return false;
    if (inst_at(f, pad)->aux || selector_at(interp, f, pad) != SELECTOR_CLEANUP)
        return true;
    /* For the same reason, a pad may be entered although none of its clauses asks for that. */
    machine_doubt(interp, "entering a landingpad whose clauses do not match");
    return false;
}

static const Step *land(Interp *interp)
{
    const Frame *frame = top_frame(interp);
    const Code *code = frame->code;
    interp->exceptions.selector = find_selector(interp);
    interp->exceptions.in_flight = false;
    return &code->steps.items[code->sites.items[frame->step->b].unwind_step];
}

static bool leave_frame(Interp *interp, uint32_t floor)
{
    const Frame *frame = top_frame(interp);
    const char *name = func_symbol(frame->code->f)->name;
    if (frame->bits & ATTR_NOUNWIND)
        return machine_undefined(interp, "@%s is nounwind but unwinds", name);
    if (floor && interp->frames.count == floor + 1)
        return machine_stop(interp, END_UNSUPPORTED, "an exception from @%s into the library",
                            name);
    if (!pointees_leave(interp, machine_form(interp, TYPE_VOID)))
        return false;
    call_abandon(interp);
    return interp->frames.count ||
           machine_stop(interp, END_UNWOUND, "an exception leaves @%s", name);
}

const Step *exception_unwind(Interp *interp, uint32_t floor)
{
    interp->changes++;
    do {
        if (lands(interp, top_frame(interp)))
            return land(interp);
    } while (leave_frame(interp, floor));
    interp->exceptions.in_flight = false;
    return NULL;
}

/* Its type is up to the personality. Those that we know give a pointer and a selector. */
static void fill_landing_pad(Interp *interp, const Form *form, Cell *cells)
{
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Leaf leaf = form->leaves[i];
        Scalar selector = scalar_wide(leaf.type, wideint(interp->exceptions.selector));
        cells_write(&cells[leaf.cell], &selector);
        if (type_is_pointer(leaf.type))
            cells[leaf.cell] = interp->exceptions.pointer;
    }
}

static bool resume(Interp *interp, const Form *form, const Cell *cells)
{
    Exceptions *exceptions = &interp->exceptions;
    if (form->leaf_count && type_is_pointer(form->leaves->type))
        exceptions->pointer = *cells;
    else
        machine_doubt(interp, "a resume of something other than a pointer and a selector");
    if (!is_foreign(exceptions->pointer) && !cxx_thrown(interp, exceptions->pointer))
        machine_doubt(interp, "a resume of something that no landingpad gave");
    exceptions->in_flight = true;
    return false;
}

bool evaluate_exception(Interp *interp, Value v)
{
    const Func *f = top_frame(interp)->code->f;
    if (value_op(f, v) == OP_LANDINGPAD) {
        fill_landing_pad(interp, machine_form(interp, value_type(f, v)), value_cells(interp, v));
        return true;
    }
    Value x = operand(f, v, 0);
    if (value_op(f, v) == OP_RESUME)
        return resume(interp, machine_form(interp, value_type(f, x)), value_cells(interp, x));
    if (!clause_is_valid(f, x))
        return machine_stop(interp, END_UNSUPPORTED, "llvm.eh.typeid.for of no symbol");
    *value_cells(interp, v) = (Cell){type_id(interp, clause_type(f, x, 0))};
    return true;
}
