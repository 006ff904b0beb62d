/* Calls and returns: checking what crosses them, making and dropping frames, and variadic lists. */
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/variadic_area.h"

#include <string.h>

enum { FRAME_OVERHEAD = 64 };

bool port_check(Interp *interp, const Port *port, Cell *cells, const char *what)
{
    if (port->plain && cell_is_defined(*cells, port->type))
        return true;
    return attributes_check_value(interp, port->form, port->attrs, cells, what);
}

static uint64_t frame_bytes(const Code *code)
{
    return FRAME_OVERHEAD + code->cell_count * sizeof(uint64_t);
}

/* A compiler may use the definition in another module instead, which no run can reach. */
static bool is_inline_copy(const Symbol *symbol)
{
    return symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY &&
           !library_find_in_program(symbol->name);
}

static bool leads_to_inline_copy(const Module *m, const Symbol *symbol)
{
    for (uint32_t i = 0; symbol->data && i < symbol->data->relocation_count; i++)
        if (is_inline_copy(module_symbol(m, symbol->data->relocations[i].symbol)))
            return true;
    return is_inline_copy(symbol);
}

static Code *prepare_code(Interp *interp, SymbolId symbol)
{
    Code *code = interp->codes[symbol];
    if (!code)
        code = interp->codes[symbol] =
            code_decode(interp, module_symbol(interp->module, symbol)->body);
    if (code->layout != interp->plan->global_layout + 1) {
        code->layout = interp->plan->global_layout + 1;
        for (uint32_t i = 0; i < code->addresses.count; i++) {
            SymbolCell address = code->addresses.items[i];
            code->constants.items[address.cell] = symbol_pointer(interp, address.symbol);
            code->uses_inline_copy |=
                leads_to_inline_copy(interp->module, module_symbol(interp->module, address.symbol));
        }
    }
    return code;
}

static const char *convention_of(const Signature *signature)
{
    const char *convention = signature->attrs->convention;
    return convention ? convention : "ccc";
}

static bool extensions_conflict(const Port *a, const Port *b)
{
    const AttrBits both = ATTR_ZEROEXT | ATTR_SIGNEXT;
    return ((a->attrs->bits | b->attrs->bits) & both) == both;
}

/* C without prototypes calls a fixed function as a variadic one, and that works. */
bool signatures_match(const Interp *interp, const Signature *site, const Signature *own)
{
    if (site->attrs->convention != own->attrs->convention &&
        strcmp(convention_of(site), convention_of(own)) != 0)
        return false;
    if (extensions_conflict(&site->result, &own->result))
        return false;
    if (site->type == own->type)
        return true;
    bool variadic = type_info(interp->module, own->type)->variadic;
    const Module *m = interp->module;
    if (!types_equal(m, site->result.type, m, own->result.type) || site->count < own->count ||
        (site->count > own->count && !variadic))
        return false;
    for (uint32_t i = 0; i < own->count; i++)
        if (!types_equal(m, site->ports[i].type, m, own->ports[i].type))
            return false;
    return true;
}

static void set_locals_hidden(Interp *interp, Frame *frame, uint32_t end, bool hidden)
{
    frame->hides_locals = hidden;
    for (uint32_t i = frame->first_local; i < end; i++) {
        Object *object = object_at(interp, interp->memory.stack.residents.items[i].object);
        object->hidden = hidden;
        object_refresh(object);
    }
}

static bool push_frame(Interp *interp, Code *code, const Signature *site)
{
    if (interp->frames.count >= interp->options.depth_limit)
        return machine_stop(interp, END_LIMIT, "calls nest too deep");
    if (!memory_reserve(interp, frame_bytes(code)))
        return false;
    const Attrs *own = &code->signature.attrs->function,
                *at_site = site ? &site->attrs->function : own;
    Frame frame = {.code = code,
                   .site = site,
                   .first_cell = interp->cell_stack.count,
                   .first_local = interp->memory.stack.residents.count,
                   .first_tag = interp->tags.count,
                   .first_birth = interp->memory.births + 1,
                   .serial = ++interp->frames_made,
                   .bits = own->bits | at_site->bits,
                   .denied = own->memory_denied | at_site->memory_denied};
    frame.all_denied = frame.denied;
    if (interp->frames.count) {
        const Frame *caller = top_frame(interp);
        frame.all_denied |= caller->all_denied;
        frame.outer_denier = caller->denied ? interp->frames.count : caller->outer_denier;
    }
    VEC_PUSH(&interp->frames, frame);
    VEC_RESERVE(&interp->cell_stack, code->cell_count);
    interp->cells = interp->cell_stack.items + frame.first_cell;
    interp->cell_stack.count += code->cell_count;
    memcpy(interp->cells, code->constants.items, code->constants.count * sizeof(Cell));
    code->active++;
    return true;
}

static const Attrs *by_value_attrs(const Signature *site, const Signature *own, uint32_t index)
{
    if (index < own->count && own->ports[index].attrs->bits & ATTR_BYVAL)
        return own->ports[index].attrs;
    return site && site->ports[index].attrs->bits & ATTR_BYVAL ? site->ports[index].attrs : NULL;
}

static bool copy_by_value(Interp *interp, const Attrs *attrs, Cell *pointer)
{
    uint64_t size = type_size(interp->module, attrs->pointee);
    uint64_t align = attrs->align ? attrs->align : type_align(interp->module, attrs->pointee);
    ObjectId id = object_place_local(interp, OBJECT_STACK, size, align);
    if (!id)
        return false;
    Cell original = *pointer;
    /* LLVM's passes differ on whether the alignment is also a promise about the original. */
    if (attrs->align && original.bits % attrs->align)
        machine_doubt(interp, "a `byval` argument that is less aligned than its copy");
    *pointer = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    if (interp->watchers && pointer_is_defined(original) &&
        !attributes_check_copy(interp, original, size))
        return false;
    /* LLVM infers memory(none) for a caller whose callee never looks at the copy. */
    uint32_t watchers = interp->watchers;
    interp->watchers = 0;
    bool copied = !size || memory_move(interp, *pointer, original, size);
    interp->watchers = watchers;
    return copied;
}

/* The call reads each byval argument, even if the callee is unknown. */
static bool check_copies(Interp *interp, const Signature *site)
{
    uint32_t watchers = interp->watchers;
    interp->watchers = 0;
    bool readable = true;
    for (uint32_t i = 0; site->parameter_bits & ATTR_BYVAL && readable && i < site->count; i++) {
        const Port *port = &site->ports[i];
        uint64_t size =
            port->attrs->bits & ATTR_BYVAL ? type_size(interp->module, port->attrs->pointee) : 0;
        readable =
            !size || access_check(interp, interp->cells[port->cell], size, 1, false, &(Access){0});
    }
    interp->watchers = watchers;
    return readable;
}

/* With no `area`, it only measures them. */
static bool spill_variadics(Interp *interp, const Cell *area, const Cell *next, uint64_t *size)
{
    const Frame *frame = top_frame(interp);
    const Signature *site = frame->site;
    *size = 0;
    for (uint32_t i = frame->code->signature.count; site && i < site->count; i++) {
        const Port *port = &site->ports[i];
        bool by_value = port->attrs->bits & ATTR_BYVAL;
        VariadicSlot slot = variadic_area_add(interp->module, size, port->type, port->attrs);
        if (area) {
            Cell to = {area->bits + slot.offset, area->shadow};
            if (!(by_value ? memory_move(interp, to, *next, slot.length)
                           : memory_store(interp, to, port->form, 1, next)))
                return false;
        }
        next += port->form->cell_count;
    }
    return true;
}

static bool make_variadic_area(Interp *interp, const Cell *arguments)
{
    uint64_t size;
    spill_variadics(interp, NULL, arguments, &size);
    ObjectId id = object_place_local(interp, OBJECT_STACK, size, VARIADIC_ALIGN);
    if (!id)
        return false;
    top_frame(interp)->variadic_area = id;
    Cell area = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    return spill_variadics(interp, &area, arguments, &size);
}

bool variadic_start(Interp *interp, Cell list)
{
    ObjectId id = top_frame(interp)->variadic_area;
    if (!id)
        return machine_undefined(interp, "va_start in a function that is not variadic");
    if (module_is_narrow(interp->module))
        return machine_stop(interp, END_UNSUPPORTED, "va_start, with " NARROW_POINTERS);
    ObjectId holder = pointer_is_defined(list) ? pointer_object(list) : NO_OBJECT;
    if (holder && (object_at(interp, holder)->kind == OBJECT_INPUT ||
                   object_at(interp, holder)->kind == OBJECT_GLOBAL))
        machine_doubt(interp, "what a va_list holds");
    Cell area = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    VaListLayout layout = va_list_layout(interp->module);
    Cell field = {list.bits + layout.area_offset, list.shadow};
    return memory_fill(interp, list, (Cell){0}, layout.size) &&
           memory_store(interp, list, machine_form(interp, TYPE_I64), 1,
                        &(Cell){layout.first_word}) &&
           memory_store(interp, field, machine_form(interp, TYPE_PTR), 1, &area);
}

static bool receive_arguments(Interp *interp)
{
    const Frame *frame = top_frame(interp);
    const Signature *own = &frame->code->signature, *site = frame->site;
    bool any_by_value = (own->parameter_bits | (site ? site->parameter_bits : 0)) & ATTR_BYVAL;
    const Cell *next = interp->passing.items;
    for (uint32_t i = 0; i < own->count; i++) {
        const Port *port = &own->ports[i];
        Cell *cells = &interp->cells[port->cell];
        for (uint32_t j = 0; j < port->form->cell_count; j++)
            cells[j] = *next++;
        if (own->parameter_bits & port->attrs->bits & ATTR_SRET &&
            !(pointer_is_defined(*cells) && pointer_is_dereferenceable(interp, *cells, 1)))
            machine_doubt(interp, "an `sret` pointer that is not valid");
        const Attrs *by_value = any_by_value ? by_value_attrs(site, own, i) : NULL;
        if ((by_value && !copy_by_value(interp, by_value, cells)) ||
            !port_check(interp, port, cells, "an argument"))
            return false;
    }
    return !frame->code->variadic || make_variadic_area(interp, next);
}

static void observe_entry(Interp *interp, const Code *code)
{
    const Observer *observer = interp->options.observer;
    arena_reset(&interp->scratch);
    Datum *arguments = ARENA_ARRAY(&interp->scratch, Datum, code->signature.count);
    for (uint32_t i = 0; i < code->signature.count; i++) {
        const Port *port = &code->signature.ports[i];
        arguments[i] =
            datum_from_cells(interp, &interp->scratch, port->form, &interp->cells[port->cell]);
    }
    observer->enter(observer->context, code->f, arguments);
}

bool call_enter(Interp *interp, SymbolId symbol, const Signature *site)
{
    Code *code = prepare_code(interp, symbol);
    const char *name = func_symbol(code->f)->name;
    if (code->refusal)
        return machine_stop(interp, END_UNSUPPORTED, "@%s holds %s", name, code->refusal);
    if (site && !signatures_match(interp, site, &code->signature))
        return machine_undefined(interp, "call of @%s with another type or convention", name);
    if (code->active && code->signature.attrs->function.bits & ATTR_NORECURSE)
        return machine_undefined(interp, "@%s is norecurse but is entered again", name);
    machine_unmodelled(interp, code->signature.unmodelled);
    machine_unmodelled(interp, code->f->unmodelled);
    if (code->uses_inline_copy)
        machine_doubt(interp, "the other definition of an available_externally symbol");
    if (code->has_alias_metadata && !interp->options.checks_aliasing)
        machine_unmodelled(interp, "alias metadata");
    if (!push_frame(interp, code, site))
        return false;

    /* The new frame's attributes are about the byval copies, so they start after those are made. */
    Frame *frame = top_frame(interp);
    uint8_t denied = frame->denied;
    frame->denied = 0;
    if (!receive_arguments(interp))
        return false;
    frame->denied = denied;
    poison_note_arguments(interp);
    if (denied || code->signature.concerns_pointees || (site && site->concerns_pointees) ||
        (code->signature.parameter_bits | (site ? site->parameter_bits : 0)) & POINTER_ATTRIBUTES)
        attributes_enter(interp);
    if (interp->options.observer && interp->options.observer->enter)
        observe_entry(interp, code);
    interp->fuel -= code->steps.items->cost + code->constants.count / 16;
    return interp->fuel >= 0 || fuel_probe(interp, code->steps.items);
}

bool call_function_at(Interp *interp, Cell pointer, SymbolId *symbol)
{
    *symbol = pointer_is_defined(pointer) ? pointer_resolve(interp, pointer) : NO_SYMBOL;
    const Object *object = object_at(interp, *symbol);
    if (object->kind == OBJECT_INPUT)
        return machine_stop(interp, END_UNSUPPORTED, "a call through a pointer that is an input");
    if (object->kind != OBJECT_FUNCTION || object->base != pointer.bits)
        return machine_undefined(interp, "call through a pointer to no function");
    const Symbol *callee = module_symbol(interp->module, *symbol);
    if (callee->unsupported || callee->kind != SYMBOL_FUNCTION)
        return machine_stop(interp, END_UNSUPPORTED, "%s in @%s",
                            callee->unsupported ? callee->unsupported : "an alias", callee->name);
    return true;
}

/* Each argument that is marked `returned` must be the result. Its cells are in `cells`. */
static bool check_returned(Interp *interp, const Signature *signature, const Cell *cells)
{
    for (uint32_t i = 0; i < signature->count; i++) {
        const Port *port = &signature->ports[i];
        if (!(port->attrs->bits & ATTR_RETURNED) || port->type != signature->result.type)
            continue;
        for (uint32_t j = 0; j < port->form->leaf_count; j++) {
            Leaf leaf = port->form->leaves[j];
            Scalar given = cells_read(&cells[port->cell + leaf.cell], leaf.type);
            Scalar result = cells_read(&interp->passing.items[leaf.cell], leaf.type);
            if (!scalar_is_defined(&given) || !scalar_is_defined(&result))
                machine_doubt(interp, "returned");
            else if (!wideint_equal(given.bits, result.bits))
                return machine_undefined(interp, "the result is not the argument marked returned");
        }
    }
    return true;
}

/* The result is in `passing`, and the top frame is the caller's. */
static bool complete_call(Interp *interp, const Signature *site)
{
    Frame *frame = top_frame(interp);
    if (frame->hides_locals)
        set_locals_hidden(interp, frame, interp->memory.stack.residents.count, false);
    if (site->attrs->function.bits & ATTR_NORETURN)
        return machine_undefined(interp, "a noreturn call returns");
    if (site->parameter_bits & ATTR_RETURNED && !check_returned(interp, site, interp->cells))
        return false;
    Cell *result = &interp->cells[site->result.cell];
    for (uint32_t i = 0; i < site->result.form->cell_count; i++)
        result[i] = interp->passing.items[i];
    if (inst_at(frame->code->f, frame->step->value)->flags & FLAG_FAST)
        values_apply_float_flags(interp, frame->step->value);
    bool valid = port_check(interp, &site->result, result, "the result");
    if (valid)
        poison_note_result(interp, frame->step->value, site->result.cell,
                           site->result.form->cell_count);
    return valid;
}

/* After a longjmp, the call that returns is that of setjmp. */
static bool complete_outside_call(Interp *interp, const Signature *site)
{
    if (interp->jump_value) {
        const Frame *frame = top_frame(interp);
        site = &frame->code->sites.items[frame->step->b];
        interp->passing.count = 0;
        passing_append(interp, &(Cell){interp->jump_value}, 1);
        interp->jump_value = 0;
    }
    return complete_call(interp, site);
}

bool call_start(Interp *interp, const Step *step)
{
    uint32_t depth = interp->frames.count, locals_end = interp->memory.stack.residents.count;
    const Code *code = top_frame(interp)->code;
    const Signature *site = &code->sites.items[step->b];
    SymbolId symbol;
    if (!call_function_at(interp, interp->cells[step->a], &symbol))
        return false;
    machine_unmodelled(interp, site->unmodelled);
    interp->passing.count = 0;
    for (uint32_t i = 0; i < site->count; i++) {
        const Port *port = &site->ports[i];
        uint32_t first = interp->passing.count;
        passing_append(interp, &interp->cells[port->cell], port->form->cell_count);
        if (!(port->attrs->bits & ATTR_BYVAL) &&
            !port_check(interp, port, &interp->passing.items[first], "an argument"))
            return false;
    }
    bool defined = module_symbol(interp->module, symbol)->body != NULL;
    if (defined ? !call_enter(interp, symbol, site) : !check_copies(interp, site))
        return false;
    if (inst_at(code->f, step->value)->flags & FLAG_TAIL &&
        (defined || !(site->parameter_bits & ATTR_BYVAL)))
        set_locals_hidden(interp, &interp->frames.items[depth - 1], locals_end, true);
    return defined || (outside_call(interp, symbol, site) && complete_outside_call(interp, site));
}

/* The result is in `passing`. */
static void pop_frame(Interp *interp, const Form *result)
{
    const Frame *frame = top_frame(interp);
    if (interp->options.observer && interp->options.observer->leave)
        interp->options.observer->leave(interp->options.observer->context, frame->code->f);
    if (frame->watches || interp->tags.count > frame->first_tag)
        attributes_leave(interp, result, interp->passing.items);
    stack_truncate(interp, frame->first_local);
    interp->memory.used -= frame_bytes(frame->code);
    interp->cell_stack.count = (uint32_t)frame->first_cell;
    frame->code->active--;
    if (--interp->frames.count)
        interp->cells = interp->cell_stack.items + top_frame(interp)->first_cell;
}

void call_abandon(Interp *interp)
{
    pop_frame(interp, machine_form(interp, TYPE_VOID));
}

bool call_return(Interp *interp)
{
    const Frame *frame = top_frame(interp);
    const Signature *own = &frame->code->signature, *site = frame->site;
    if (own->attrs->function.bits & ATTR_NORETURN)
        return machine_undefined(interp, "a noreturn function returns");
    if (!port_check(interp, &own->result, interp->passing.items, "the result") ||
        (own->parameter_bits & ATTR_RETURNED && !check_returned(interp, own, interp->cells)))
        return false;
    if (interp->pointees.count && !pointees_leave(interp, own->result.form))
        return false;
    pop_frame(interp, own->result.form);
    return !site || complete_call(interp, site);
}
