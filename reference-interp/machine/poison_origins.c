#include "reference-interp/machine/machine.h"

#include <string.h>

enum { MAX_TRACKED_BYTES = 1 << 16, MAX_TRACKED_COPY = 1 << 12 };

static void forget_memory(PoisonOrigins *origins)
{
    if (origins->stored.count)
        idmap_free(&origins->of_byte);
    origins->stored.count = 0;
}

void poison_origins_reset(PoisonOrigins *origins)
{
    forget_memory(origins);
    origins->of_cell.count = 0;
    origins->returning = (PoisonOrigin){0};
}

void poison_origins_free(PoisonOrigins *origins)
{
    forget_memory(origins);
    VEC_FREE(&origins->of_cell);
    VEC_FREE(&origins->stored);
}

/* Cells */

static void set_origin(Interp *interp, uint32_t cell, PoisonOrigin origin)
{
    const Frame *frame = top_frame(interp);
    PoisonOrigins *origins = &interp->poison_origins;
    while (origins->of_cell.count <= frame->first_cell + cell)
        VEC_PUSH(&origins->of_cell, (PoisonOrigin){0});
    origins->of_cell.items[frame->first_cell + cell] =
        origin.code ? origin : (PoisonOrigin){frame->code, cell, origin.is_constant};
}

static bool holds_poison(const Interp *interp, const Frame *frame, uint32_t cell)
{
    return cell_is_poison(interp->cell_stack.items[frame->first_cell + cell]);
}

/* Has no `code` unless the cell holds poison that arose in a known value. */
static PoisonOrigin origin_in(const Interp *interp, const Frame *frame, uint32_t cell)
{
    const PoisonOrigins *origins = &interp->poison_origins;
    if (!holds_poison(interp, frame, cell))
        return (PoisonOrigin){0};
    if (cell < frame->code->constants.count)
        return (PoisonOrigin){.is_constant = true};
    size_t index = frame->first_cell + cell;
    return index < origins->of_cell.count ? origins->of_cell.items[index] : (PoisonOrigin){0};
}

static bool is_found(PoisonOrigin origin)
{
    return origin.code || origin.is_constant;
}

static uint32_t cell_count(Interp *interp, const Func *f, Value v)
{
    return machine_form(interp, value_type(f, v))->cell_count;
}

/* Of cell number `preferred` of `v` if that is poison, and otherwise of the first that is. */
static PoisonOrigin origin_of_value(Interp *interp, const Frame *frame, Value v, uint32_t preferred)
{
    uint32_t first = frame->code->cell_of[v],
             count = first ? cell_count(interp, frame->code->f, v) : 0;
    PoisonOrigin origin =
        preferred < count ? origin_in(interp, frame, first + preferred) : (PoisonOrigin){0};
    for (uint32_t i = 0; i < count && !is_found(origin); i++)
        origin = origin_in(interp, frame, first + i);
    return origin;
}

/* Memory */

static PoisonOrigin origin_in_memory(const PoisonOrigins *origins, uint64_t address, uint64_t size)
{
    for (uint64_t i = 0; origins->stored.count && i < size; i++)
        if (idmap_get(&origins->of_byte, address + i))
            return origins->stored.items[idmap_get(&origins->of_byte, address + i) - 1];
    return (PoisonOrigin){0};
}

static void note_store(Interp *interp, Value store)
{
    const Frame *frame = top_frame(interp);
    const Func *f = frame->code->f;
    PoisonOrigins *origins = &interp->poison_origins;
    PoisonOrigin origin = origin_of_value(interp, frame, operand(f, store, 1), 0);
    if (!origin.code && !(origin.is_constant && origins->stored.count))
        return;
    if (origins->of_byte.count > MAX_TRACKED_BYTES || origins->stored.count > MAX_TRACKED_BYTES)
        forget_memory(origins);
    VEC_PUSH(&origins->stored, origin);
    uint64_t address = value_cells(interp, operand(f, store, 0))->bits;
    uint64_t size = machine_form(interp, value_type(f, operand(f, store, 1)))->store_size;
    for (uint64_t i = 0; i < MIN(size, MAX_TRACKED_COPY); i++)
        idmap_put(&origins->of_byte, address + i, origins->stored.count);
}

static void note_copy(Interp *interp, Value copy)
{
    const Func *f = top_frame(interp)->code->f;
    PoisonOrigins *origins = &interp->poison_origins;
    uint64_t to = value_cells(interp, operand(f, copy, 0))->bits;
    uint64_t from = value_cells(interp, operand(f, copy, 1))->bits;
    uint64_t size = value_cells(interp, operand(f, copy, 2))->bits;
    if (size > MAX_TRACKED_COPY || origins->of_byte.count > MAX_TRACKED_BYTES)
        forget_memory(origins);
    for (uint64_t done = 0; origins->stored.count && done < size; done++) {
        uint64_t i = to < from ? done : size - 1 - done;
        uint32_t number = idmap_get(&origins->of_byte, from + i);
        if (number != idmap_get(&origins->of_byte, to + i))
            idmap_put(&origins->of_byte, to + i, number);
    }
}

/* Instructions */

/* Where the poison in cell number `index` of `v` came from; nowhere, if `v` made it. */
static PoisonOrigin inherited_origin(Interp *interp, const Frame *frame, Value v, uint32_t index)
{
    const Func *f = frame->code->f;
    Op op = value_op(f, v);
    PoisonOrigin origin = {0};
    if (op == OP_PHI)
        return origin_of_value(interp, frame, v, index);
    for (uint32_t i = 0; i < operand_count(f, v) && !is_found(origin); i++) {
        if (op == OP_SELECT && i) {
            Value condition = operand(f, v, 0);
            uint32_t lane = MIN(index, cell_count(interp, f, condition) - 1);
            i = value_cells(interp, condition)[lane].bits ? 1 : 2;
            return origin_of_value(interp, frame, operand(f, v, i), index);
        }
        origin = origin_of_value(interp, frame, operand(f, v, i), index);
    }
    if (op != OP_LOAD || is_found(origin))
        return origin;
    return origin_in_memory(&interp->poison_origins, value_cells(interp, operand(f, v, 0))->bits,
                            machine_form(interp, value_type(f, v))->store_size);
}

void poison_note_set(Interp *interp, uint32_t cell)
{
    set_origin(interp, cell, (PoisonOrigin){0});
}

void poison_note_move(Interp *interp, uint32_t to, uint32_t from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (cell_is_poison(interp->cells[to + i]))
            set_origin(interp, to + i, origin_in(interp, top_frame(interp), from + i));
}

void poison_note_result(Interp *interp, Value v, uint32_t first, uint32_t count)
{
    const Frame *frame = top_frame(interp);
    PoisonOrigin returning = interp->poison_origins.returning;
    for (uint32_t cell = first; cell < first + count; cell++)
        if (cell_is_poison(interp->cells[cell]))
            set_origin(interp, cell,
                       is_found(returning)
                           ? returning
                           : inherited_origin(interp, frame, v, cell - frame->code->cell_of[v]));
    interp->poison_origins.returning = (PoisonOrigin){0};
}

void poison_note_instruction(Interp *interp, Value v)
{
    const Code *code = top_frame(interp)->code;
    Op op = value_op(code->f, v);
    if (op == OP_STORE)
        note_store(interp, v);
    else if ((op == OP_MEMCPY || op == OP_MEMMOVE) && interp->poison_origins.stored.count)
        note_copy(interp, v);
    else
        poison_note_result(interp, v, code->cell_of[v], cell_count(interp, code->f, v));
}

void poison_note_arguments(Interp *interp)
{
    const Frame *frame = top_frame(interp);
    const Signature *own = &frame->code->signature;
    for (uint32_t i = 0; i < own->count; i++) {
        const Port *port = &own->ports[i];
        for (uint32_t k = 0; k < port->form->cell_count; k++)
            if (cell_is_poison(interp->cells[port->cell + k]))
                set_origin(interp, port->cell + k,
                           frame->site
                               ? origin_in(interp, frame - 1, frame->site->ports[i].cell + k)
                               : (PoisonOrigin){0});
    }
}

void poison_note_return(Interp *interp, Value ret)
{
    const Frame *frame = top_frame(interp);
    if (operand_count(frame->code->f, ret))
        interp->poison_origins.returning =
            origin_of_value(interp, frame, operand(frame->code->f, ret, 0), 0);
}

/* Reporting */

/* Of the operands of `v`, those whose poison is undefined behaviour come first. */
static PoisonOrigin offending_origin(Interp *interp, const Frame *frame, Value v)
{
    const Func *f = frame->code->f;
    const AttrList *attrs = attrs_get(f->module, inst_at(f, v)->attrs);
    bool divides = op_table[value_op(f, v)].shape == SHAPE_INT_BINARY;
    for (uint32_t i = 1; i < operand_count(f, v); i++) {
        PoisonOrigin origin = origin_of_value(interp, frame, operand(f, v, i), 0);
        if (is_found(origin) && (divides || attrs_parameter(attrs, i - 1)->bits & ATTR_NOUNDEF))
            return origin;
    }
    return inherited_origin(interp, frame, v, 0);
}

static Value value_at_cell(const Code *code, uint32_t cell)
{
    Value found = NO_VALUE;
    for (Value v = 1; v < code->f->insts.count && cell < code->phi_buffer; v++)
        if (code->cell_of[v] && code->cell_of[v] <= cell && value_type(code->f, v) != TYPE_VOID &&
            (!found || code->cell_of[v] > code->cell_of[found]))
            found = v;
    return found;
}

void poison_explain(Interp *interp)
{
    Outcome *outcome = interp->outcome;
    if (outcome->end != END_UNDEFINED || !interp->frames.count ||
        !strstr(outcome->reason, "poison"))
        return;
    /* A frame with no step yet is still taking its caller's arguments. */
    const Frame *frame = top_frame(interp);
    frame -= !frame->step && frame->site;
    PoisonOrigin origin = interp->poison_origins.returning;
    if (!origin.code && frame->step)
        origin = offending_origin(interp, frame, frame->step->value);
    Value v = origin.code ? value_at_cell(origin.code, origin.cell) : NO_VALUE;
    if (!v)
        return;
    const Func *f = origin.code->f;
    Op op = value_op(f, v);
    outcome->poison_source = (PoisonSource){
        origin.is_constant ? "constant"
        : op == OP_ARG     ? "argument"
                           : op_table[op].text,
        func_symbol(f)->name, op == OP_ARG ? func_symbol(f)->line : inst_at(f, v)->line};
}
