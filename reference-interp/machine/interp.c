/* An interpreter's life, and the start and end of each run. */
#include "reference-interp/machine/machine.h"

#include <stdio.h>
#include <string.h>

Interp *interp_new(const Module *m, const InterpOptions *options)
{
    Interp *interp = heap_alloc(sizeof *interp);
    interp->module = m;
    if (options)
        interp->options = *options;
    interp->options.plain_steps |= module_is_narrow(m) || m->layout.has_other_spaces;
    if (!interp->options.memory_limit)
        interp->options.memory_limit = DEFAULT_MEMORY_LIMIT;
    if (!interp->options.depth_limit)
        interp->options.depth_limit = DEFAULT_DEPTH_LIMIT;
    interp_set_fuel(interp, interp->options.fuel);
    interp->forms = ARENA_ARRAY(&interp->arena, const Form *, TYPE_FIRST_DERIVED + m->types.count);
    interp->codes = ARENA_ARRAY(&interp->arena, Code *, m->symbols.count);
    interp->callees = ARENA_ARRAY(&interp->arena, Callee *, m->symbols.count);
    interp->main = module_find(m, "main");
    interp->constructors = module_find(m, "llvm.global_ctors");
    interp->destructors = module_find(m, "llvm.global_dtors");
    VEC_RESERVE(&interp->passing, WIDEINT_WORDS);
    return interp;
}

void interp_free(Interp *interp)
{
    if (!interp)
        return;
    attributes_reset(interp);
    jumps_reset(interp);
    VEC_FREE(&interp->jump_points);
    poison_origins_free(&interp->poison_origins);
    memory_free(&interp->memory);
    library_free(&interp->library);
    VEC_FREE(&interp->probe.cells);
    VEC_FREE(&interp->frames);
    VEC_FREE(&interp->cell_stack);
    VEC_FREE(&interp->passing);
    VEC_FREE(&interp->tags);
    VEC_FREE(&interp->pointees);
    VEC_FREE(&interp->exceptions.thrown);
    VEC_FREE(&interp->exceptions.caught);
    arena_free(&interp->aliasing.arena);
    VEC_FREE(&interp->noalias_tags);
    arena_free(&interp->arena);
    arena_free(&interp->scratch);
    free(interp);
}

const Module *interp_module(const Interp *interp)
{
    return interp->module;
}

uint64_t interp_total_steps(const Interp *interp)
{
    return interp->total_steps;
}

void interp_set_fuel(Interp *interp, uint64_t fuel)
{
    interp->options.fuel = fuel ? MIN(fuel, INT64_MAX) : DEFAULT_FUEL;
}

const ChoiceLog *interp_choices(const Interp *interp)
{
    return &interp->choices;
}

bool machine_stop(Interp *interp, RunEnd end, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(interp->outcome->reason, sizeof interp->outcome->reason, format, arguments);
    va_end(arguments);
    interp->outcome->end = end;
    interp->stopped = true;
    return false;
}

const Form *machine_form(Interp *interp, Type t)
{
    if (!interp->forms[t])
        interp->forms[t] = form_new(&interp->arena, interp->module, t);
    return interp->forms[t];
}

uint32_t pointer_input_number(const Interp *interp, Cell pointer)
{
    const IdList *objects = &interp->memory.input_objects;
    for (uint32_t i = 0; i < objects->count && pointer_tag(pointer) != WILD_TAG; i++)
        if (objects->items[i] == pointer_object(pointer))
            return i + 1;
    return 0;
}

Scalar *scalars_from_cells(const Interp *interp, const Form *form, const Cell *cells,
                           Scalar *scalars)
{
    for (uint32_t i = 0; i < form->leaf_count; i++, scalars++) {
        Leaf leaf = form->leaves[i];
        *scalars = cells_read(&cells[leaf.cell], leaf.type);
        if (type_is_pointer(leaf.type) && pointer_is_defined(cells[leaf.cell]))
            scalars->object = pointer_input_number(interp, cells[leaf.cell]);
    }
    return scalars;
}

Datum datum_from_cells(const Interp *interp, Arena *arena, const Form *form, const Cell *cells)
{
    Datum datum = {form->leaf_count, ARENA_ARRAY(arena, Scalar, form->leaf_count)};
    scalars_from_cells(interp, form, cells, datum.scalars);
    return datum;
}

void passing_append_datum(Interp *interp, Datum datum)
{
    for (uint32_t i = 0; i < datum.count; i++) {
        const Scalar *scalar = &datum.scalars[i];
        Cell cells[WIDEINT_WORDS];
        Scalar narrowed = pointer_narrowed(interp, *scalar);
        cells_write(cells, &narrowed);
        if (type_is_pointer(scalar->type) && scalar_is_defined(scalar) && scalar->object) {
            ObjectId id = interp->memory.input_objects.items[scalar->object - 1];
            uint64_t address = object_at(interp, id)->base + cells[0].bits;
            cells[0] = pointer_cell(address & low_mask(type_bits(interp->module, scalar->type)), id,
                                    NO_TAG);
            if (!cells[0].bits && id != interp->memory.at_null)
                machine_doubt(interp, NULL_IN_OBJECT);
            if (address_space_is_small(interp->module, scalar->type) &&
                (object_at(interp, id)->base + object_at(interp, id)->size) >>
                    pointer_layout(interp->module, scalar->type).index_bits)
                machine_doubt(interp, "an object beyond its address space");
        }
        passing_append(interp, cells, scalar_cells(scalar->type));
    }
}

static void begin_run(Interp *interp, const RunInput *input, const RunPlan *plan, Outcome *outcome)
{
    outcome_reset(outcome);
    while (interp->frames.count)
        VEC_POP(&interp->frames).code->active = 0;
    interp->input = input;
    interp->plan = plan;
    interp->outcome = outcome;
    interp->stopped = false;
    interp->fuel = INT64_MAX; /* setting up is free */
    interp->random.state = plan->fill_value;
    interp->choices = (ChoiceLog){0};
    interp->probe.blocks = interp->cell_stack.count = interp->passing.count = 0;
    interp->volatile_events = interp->next_leading_event = interp->callbacks = 0;
    memset(interp->kept, 0, sizeof interp->kept);
    interp->kept_count = interp->jump_value = interp->shared_address_count = 0;
    interp->exceptions.thrown.count = interp->exceptions.caught.count = 0;
    interp->exceptions.in_flight = false;
    jumps_reset(interp);
    poison_origins_reset(&interp->poison_origins);
    attributes_reset(interp);
    aliasing_start(interp);
    interp->watchers += interp->options.observer && interp->options.observer->read;
}

static void note_location(Interp *interp)
{
    if (!interp->frames.count)
        return;
    const Frame *frame = top_frame(interp);
    const Func *f = frame->code->f;
    Value v = frame->step ? frame->step->value : NO_VALUE;
    interp->outcome->function = func_symbol(f)->name;
    interp->outcome->line = v ? inst_at(f, v)->line : func_symbol(f)->line;
}

static bool run_function(Interp *interp, SymbolId entry, const RunInput *input)
{
    const Symbol *symbol = module_symbol(interp->module, entry);
    interp->passing.count = 0;
    if (!symbol->body)
        return machine_stop(interp, END_UNSUPPORTED, "%s in @%s",
                            symbol->unsupported ? symbol->unsupported : "no definition",
                            symbol->name);
    if (!input_arguments_fit(input, symbol->body))
        return machine_stop(interp, END_UNSUPPORTED, "the arguments do not suit @%s", symbol->name);
    for (uint32_t i = 0; i < input->arguments.count; i++)
        passing_append_datum(interp, input->arguments.items[i]);
    return call_enter(interp, entry, NULL) && execute_frame(interp);
}

typedef struct Structor {
    uint32_t priority;
    uint32_t position;
    SymbolId function;
} Structor;

static int compare_structors(const void *a, const void *b)
{
    const Structor *first = a, *second = b;
    if (first->priority != second->priority)
        return first->priority < second->priority ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

/* Calls the functions of llvm.global_ctors or llvm.global_dtors, whose entries are
 * { i32 priority, ptr function, ptr data }. */
static bool run_structors(Interp *interp, SymbolId table, bool backward)
{
    const uint64_t entry_size = 24, function_offset = 8;
    const Data *data = table ? module_symbol(interp->module, table)->data : NULL;
    if (!data || !data->relocation_count)
        return true;
    Structor *order = ARENA_ARRAY(&interp->outcome->arena, Structor, data->relocation_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < data->relocation_count; i++) {
        const DataRelocation *relocation = &data->relocations[i];
        if (relocation->offset % entry_size != function_offset)
            continue;
        order[count] = (Structor){0, i, relocation->symbol};
        if (data->bytes)
            memcpy(&order[count].priority, data->bytes + relocation->offset - function_offset,
                   sizeof(uint32_t));
        count++;
    }
    qsort(order, count, sizeof *order, compare_structors);
    const RunInput no_input = {0};
    for (uint32_t i = 0; i < count; i++)
        if (!run_function(interp, order[backward ? count - 1 - i : i].function, &no_input))
            return false;
    return true;
}

/* A program's destructors run even after exit. */
static bool run_destructors(Interp *interp)
{
    RunEnd end = interp->outcome->end;
    if (end > END_EXITED)
        return false;
    interp->stopped = false;
    if (end == END_RETURNED && !outside_run_exit_handlers(interp))
        return run_destructors(interp);
    return run_structors(interp, interp->destructors, true) && end == END_RETURNED;
}

static bool run_entry(Interp *interp, SymbolId entry)
{
    Outcome *outcome = interp->outcome;
    bool is_program = !entry || entry == interp->main;
    if (!is_program && interp->constructors)
        machine_unmodelled(interp, "llvm.global_ctors");
    bool returned = outside_start_variables(interp) &&
                    (!is_program || run_structors(interp, interp->constructors, false)) &&
                    (!entry || run_function(interp, entry, interp->input));
    if (returned && entry)
        outcome->result =
            datum_from_cells(interp, &outcome->arena, interp->codes[entry]->signature.result.form,
                             interp->passing.items);
    if (outcome->end == END_UNWOUND)
        outcome->result = datum_from_cells(interp, &outcome->arena, machine_form(interp, TYPE_PTR),
                                           &interp->exceptions.pointer);
    return is_program ? run_destructors(interp) : returned;
}

/* A program counts on what its callees really do, so a stand-in may be the cause. */
static void blame_stand_in(Interp *interp)
{
    const Outcome *outcome = interp->outcome;
    if (outcome->end == END_UNDEFINED && outcome->stand_ins.count &&
        interp->library.host.is_program && interp->plan->stance != STANCE_TARGET)
        machine_stop(interp, END_UNSUPPORTED,
                     "the run fails after a call of @%s, which is neither defined nor modelled",
                     VEC_LAST(&outcome->stand_ins).name);
}

void interp_run_plan(Interp *interp, SymbolId entry, const RunInput *input, const RunPlan *plan,
                     Outcome *outcome)
{
    begin_run(interp, input, plan, outcome);
    outside_start(interp, !entry || entry == interp->main || interp->options.real_files);
    bool started = memory_start(interp);
    interp->fuel = (int64_t)interp->options.fuel;
    if (started) {
        bool returned = run_entry(interp, entry);
        note_location(interp);
        blame_stand_in(interp);
        poison_explain(interp);
        outside_finish(interp);
        outcome->objects = memory_snapshot(interp, returned || outcome->end == END_UNWOUND);
        aliasing_finish(interp);
    }
    outcome->steps = interp->options.fuel - (uint64_t)interp->fuel;
    interp->total_steps += outcome->steps;
    outcome->symbol_count = interp->module->symbols.count;
    outcome->symbols = interp->memory.placement->symbols;
    outcome->choice_count = MAX(interp->choices.count, interp->choices.incomplete);
}

RunPlan plan_for(const RunInput *input, Stance stance)
{
    uint32_t layout = input->layout % LAYOUT_COUNT;
    return (RunPlan){
        .stance = stance, .input_layout = layout, .global_layout = layout, .local_layout = layout};
}

void interp_run(Interp *interp, SymbolId entry, const RunInput *input, Outcome *outcome)
{
    RunPlan plan = plan_for(input, STANCE_SOURCE);
    interp_run_plan(interp, entry, input, &plan, outcome);
}
