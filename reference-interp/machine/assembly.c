/* Inline assembly, as far as ir/assembly.h understands it. What the processor would answer, to
 * cpuid or rdtsc, is left to the implementation. */
#include "optimizer/ir/assembly.h"
#include "reference-interp/machine/machine.h"

static void write_arbitrary(Interp *interp, const Form *form, Cell *cells)
{
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Scalar any = choose_approximation(interp, scalar_of(form->leaves[i].type, 0));
        cells_write(cells + form->leaves[i].cell, &any);
    }
}

static void write_result(Interp *interp, const Func *f, Value argument, Type t, Cell *cells)
{
    const Form *form = machine_form(interp, t);
    if (argument && value_type(f, argument) == t) {
        memcpy(cells, value_cells(interp, argument), form->cell_count * sizeof(Cell));
        return;
    }
    if (!argument) {
        write_arbitrary(interp, form, cells);
        return;
    }
    Scalar from = cells_read(value_cells(interp, argument), value_type(f, argument));
    Scalar to = scalar_with_undef(scalar_wide(t, from.bits), from.undef);
    to.poison = from.poison;
    if (scalar_bits(t) > scalar_bits(from.type) && !to.poison)
        to = choose_approximation(interp, to);
    interp->choices.exposed |= type_is_pointer(from.type) || type_is_pointer(t);
    if (type_is_pointer(t) && scalar_is_defined(&to))
        *cells = pointer_from_address(interp, to.bits.words[0]);
    else
        cells_write(cells, &to);
}

bool assembly_run(Interp *interp, Value call)
{
    const Func *f = top_frame(interp)->code->f;
    arena_reset(&interp->scratch);
    AsmPlan plan = assembly_plan(f, call, module_architecture(f->module), &interp->scratch);
    if (plan.unsupported)
        return machine_stop(interp, END_UNSUPPORTED, "%s", plan.unsupported);
    interp->changes++;
    for (uint32_t i = 0; i < plan.steps.count; i++) {
        const AsmInstruction *instruction = &asm_instructions[plan.steps.items[i].instruction];
        if (instruction->traps)
            return machine_stop(interp, END_ABORTED, "%s", instruction->text);
    }
    Cell *next = value_cells(interp, call);
    for (uint32_t i = 0, count = 0; i < plan.outputs.count; i++) {
        AsmOutput output = plan.outputs.items[i];
        Value from = output.value ? operand_if_any(f, call, output.value) : NO_VALUE;
        if (!output.address) {
            Type t = assembly_result_type(f, call, count++);
            write_result(interp, f, from, t, next);
            next += machine_form(interp, t)->cell_count;
        } else if (!memory_store(interp, *value_cells(interp, operand(f, call, output.address)),
                                 machine_form(interp, value_type(f, from)), 1,
                                 value_cells(interp, from))) {
            return false;
        }
    }
    return true;
}
