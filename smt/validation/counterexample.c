#include "smt/validation/counterexample.h"

#include "optimizer/ir/inst.h"
#include "reference-interp/library/library.h"
#include "reference-interp/values/wide.h"
#include "smt/semantics/choices.h"

enum { MODEST_SIZE = 256, MAX_OBJECT_SIZE = 1 << 20, DEFAULT_ALIGN = 16 };
enum { MAX_DENSE_SIZE = 1 << 16, WINDOW_REACH = 1 << 12, MAX_HINTS = 32 };
enum { LOWEST_ADDRESS_BIT = 44, WINDOW = 512 };

Term model_is_modest(const Simulation *simulation, Term formula)
{
    World *w = simulation->w;
    Terms *t = w->t;
    Arena arena = {0};
    Term holds = TERM_TRUE;
    IdList below = terms_below(t, &formula, 1, &arena);
    for (uint32_t i = 0; i < below.count; i++) {
        Term x = below.items[i], object = term_node(t, x).operands[0];
        Unknown kind = unknown_kind(t, x);
        const Object *known =
            kind == UNKNOWN_BASE || kind == UNKNOWN_SIZE ? object_known(w, object) : NULL;
        if (kind == UNKNOWN_ACCESSIBLE)
            holds = term_and(
                t, holds,
                term_implies(
                    t, x,
                    term_is(t, term_extract(t, object, LOWEST_ADDRESS_BIT, 64 - LOWEST_ADDRESS_BIT),
                            1)));
        if (kind == UNKNOWN_ALIVE)
            holds = term_and(t, holds, x);
        if (known && (known->has_size || (known->symbol && kind == UNKNOWN_BASE)))
            continue;
        if (kind == UNKNOWN_SIZE)
            holds = term_and(t, holds,
                             term_ule(t, x,
                                      term_const(t, 64,
                                                 known && known->symbol
                                                     ? known->size + MAX_GLOBAL_GROWTH
                                                     : MODEST_SIZE + (known ? known->size : 0))));
        if (kind == UNKNOWN_BASE) {
            Term region = term_extract(t, x, LOWEST_ADDRESS_BIT, 64 - LOWEST_ADDRESS_BIT);
            holds = term_and(t, holds, term_or(t, term_is(t, x, 0), term_is(t, region, 1)));
        }
    }
    arena_free(&arena);
    return holds;
}

typedef struct Reading {
    Simulation *simulation;
    Solver *solver;
    RunInput *input;
    bool keeps_addresses;
    IdList below;         /* the formula */
    IdMap objects;        /* by number: the index in the input, plus one */
    VEC(uint64_t) starts; /* in flat memory, by that index; 0 for a global */
} Reading;

static uint64_t word(const Reading *r, Term x)
{
    return solver_value(r->solver, x).words[0];
}

static bool is_taken(const Reading *r, const Path *path)
{
    return solver_holds(r->solver, path_taken(path));
}

/* An optimizer that sees every use of a variable may know which values it can hold. */
static bool may_hold_anything(World *w, const Symbol *global)
{
    if (!symbol_is_local(global) || global->flags & SYMBOL_CONSTANT)
        return true;
    SymbolId source = module_find(w->modules[SOURCE], global->name);
    if (!source)
        return false;
    SymbolUsage usage = symbol_comparer_usage(&w->symbols, SOURCE)->symbols[source];
    if (w->modules[SOURCE] == w->modules[TARGET] && !world_is_step(w))
        return usage.is_written || usage.escapes;
    SymbolId target = module_find(w->modules[TARGET], global->name);
    return symbol_escapes_in_both(&w->symbols, source, target) ||
           (target && usage.takes_any_value &&
            types_equal(w->modules[SOURCE], global->type, w->modules[TARGET],
                        module_symbol(w->modules[TARGET], target)->type));
}

static uint32_t add_global(Reading *r, const Object *known, uint64_t size)
{
    const Symbol *global = known->symbol;
    size = known->is_fixed ? known->size : MIN(size, known->size + MAX_GLOBAL_GROWTH);
    if (global->kind != SYMBOL_VARIABLE || size - 1 >= MAX_OBJECT_SIZE ||
        !may_hold_anything(r->simulation->w, global))
        return 0;
    uint32_t index = input_add_object(r->input, global->name, MAX(size, known->size), 1);
    if (known->is_fixed)
        VEC_LAST(&r->input->objects).bytes = NULL;
    return index;
}

static uint32_t add_memory(Reading *r, Term object, uint64_t base, uint64_t size)
{
    bool is_sparse = size > MAX_DENSE_SIZE;
    uint32_t index = input_add_object(r->input, NULL, is_sparse ? 0 : size, DEFAULT_ALIGN);
    InputObject *made = &VEC_LAST(&r->input->objects);
    made->extent = is_sparse ? size : 0;
    if (r->keeps_addresses || !base) {
        made->address = !base ? AT_NULL : base == AT_NULL ? 0 : base;
        made->align = 1;
        made->read_only = word(r, object_is_read_only(r->simulation->w, object));
    }
    return index;
}

/* The index plus one, or 0 for what the input cannot hold. */
static uint32_t input_object(Reading *r, Term object)
{
    World *w = r->simulation->w;
    uint64_t number = word(r, object);
    uint32_t index = idmap_get(&r->objects, number);
    if (index)
        return index;
    const Object *known = object_known(w, term_const(w->t, OBJECT_BITS, number));
    uint64_t base = word(r, object_base(w, object)), size = word(r, object_size(w, object));
    if (known && known->symbol)
        index = add_global(r, known, size);
    else if ((base || (size && size <= MAX_DENSE_SIZE && w->may_use_address_zero)) &&
             !(number & OBJECT_STACK))
        index = add_memory(r, object, base, size);
    if (index)
        idmap_put(&r->objects, number, index);
    return index;
}

/* The window of a sparse object that holds `offset`, which then counts from the window's start. */
static uint32_t window_at(Reading *r, uint32_t whole, uint64_t *offset)
{
    const InputObject sparse = r->input->objects.items[whole - 1];
    uint64_t start = *offset - MIN(*offset, WINDOW_REACH);
    uint64_t end = MIN(sparse.extent, *offset + WINDOW_REACH);
    for (uint32_t i = whole; i < r->input->objects.count; i++) {
        const InputObject *other = &r->input->objects.items[i];
        if (other->within != whole)
            continue;
        if (*offset - other->address < other->size) {
            *offset -= other->address;
            return i + 1;
        }
        if (other->address < *offset)
            start = MAX(start, other->address + other->size);
        else
            end = MIN(end, other->address);
    }
    uint32_t index = input_add_object(r->input, NULL, end - start, 1);
    InputObject *window = &VEC_LAST(&r->input->objects);
    window->within = whole;
    window->address = start;
    window->read_only = sparse.read_only;
    *offset -= start;
    return index;
}

static bool is_mentioned(const Reading *r, Term x)
{
    for (uint32_t i = 0; i < r->below.count; i++)
        if (r->below.items[i] == x)
            return true;
    return false;
}

/* Flat memory has no objects but the globals, so one is made around each other address. */
static uint32_t flat_place(Reading *r, uint64_t address, uint64_t *offset)
{
    World *w = r->simulation->w;
    for (uint32_t i = 1; i < w->objects.count; i++) {
        Term object = term_const(w->t, OBJECT_BITS, w->objects.items[i].kind | i);
        *offset = address - word(r, object_base(w, object));
        if (w->objects.items[i].symbol && *offset < w->objects.items[i].size &&
            is_mentioned(r, object_base(w, object)))
            return input_object(r, object);
    }
    for (uint32_t i = 0; i < r->starts.count; i++)
        if ((*offset = address - r->starts.items[i]) < 3 * WINDOW && r->starts.items[i])
            return i + 1;
    *offset = address;
    if (address < 2 * WINDOW)
        return 0;
    uint32_t index = input_add_object(r->input, NULL, 3 * WINDOW, WINDOW);
    while (r->starts.count < index)
        ARENA_PUSH(&r->simulation->arena, &r->starts, 0);
    *offset = WINDOW + address % WINDOW;
    r->starts.items[index - 1] = address - *offset;
    return index;
}

/* The index of the pointer's object plus one, or 0. */
static uint32_t place_of(Reading *r, Lane pointer, uint64_t *offset)
{
    World *w = r->simulation->w;
    if (w->is_flat)
        return word(r, pointer.object) ? 0 : flat_place(r, word(r, pointer.bits), offset);
    *offset = word(r, offset_in_object(w, pointer));
    return input_object(r, pointer.object);
}

static Scalar scalar_for(Reading *r, Type type, Lane lane)
{
    Scalar scalar = {type, solver_holds(r->solver, lane.poison)};
    if (scalar.poison)
        return scalar;
    uint64_t offset = 0;
    scalar.object = lane.object ? place_of(r, lane, &offset) : 0;
    /* Null stays null where it is no address. */
    if (scalar.object && r->input->objects.items[scalar.object - 1].address == AT_NULL &&
        type == TYPE_PTR && !r->simulation->w->is_null_valid)
        scalar.object = 0;
    scalar.bits = scalar.object ? (WideInt){{offset}} : solver_value(r->solver, lane.bits);
    return scalar;
}

static Datum datum_for(Reading *r, const Module *m, Type type, const Lane *lanes)
{
    Datum datum = datum_new(&r->input->arena, m, type);
    for (uint32_t i = 0; i < datum.count; i++)
        datum.scalars[i] = scalar_for(r, datum.scalars[i].type, lanes[i]);
    return datum;
}

/* Where an unknown byte lies: its object's index plus one, or 0. */
static uint32_t locate(Reading *r, Lane pointer, uint64_t size, uint64_t *offset)
{
    uint32_t index = place_of(r, pointer, offset);
    if (index && *offset < r->input->objects.items[index - 1].extent)
        index = window_at(r, index, offset);
    const InputObject *object = index ? &r->input->objects.items[index - 1] : NULL;
    return object && object->bytes && *offset < object->size && size <= object->size - *offset
               ? index
               : 0;
}

static uint32_t locate_byte(Reading *r, Term byte, uint64_t *offset)
{
    TermNode node = term_node(r->simulation->w->t, byte);
    return locate(r, (Lane){node.operands[1], .object = node.operands[0]}, 1, offset);
}

static void read_entry_bytes(Reading *r)
{
    for (uint32_t i = 0; i < r->below.count; i++) {
        Term x = r->below.items[i];
        uint64_t offset;
        uint32_t index = unknown_kind(r->simulation->w->t, x) == UNKNOWN_ENTRY_BYTE
                             ? locate_byte(r, x, &offset)
                             : 0;
        if (!index)
            continue;
        InputObject *object = &r->input->objects.items[index - 1];
        object->bytes[offset] = (uint8_t)word(r, x);
        if (r->simulation->w->is_flat || !(word(r, x) >> BYTE_POISON_BIT & 1))
            continue;
        if (!object->undef)
            object->undef = arena_alloc(&r->input->arena, object->size);
        object->bytes[offset] = object->undef[offset] = POISON_BYTE;
    }
}

static void read_entry_pointer(Reading *r, const Access *access)
{
    Memories *memories = &r->simulation->memories;
    uint64_t offset;
    uint32_t index = locate(r, access->cell.pointer, access->cell.size, &offset);
    if (!index)
        return;
    const Memory *entry = memory_add(memories, (Memory){MEMORY_ENTRY});
    Lanes bytes = memory_read(memories, entry, access->cell.pointer, access->cell.size, 1);
    Scalar pointer = scalar_for(r, access->piece.type,
                                lanes_from_bytes(memories, bytes, access->piece).items[0]);
    InputObject *object = &r->input->objects.items[index - 1];
    uint64_t size = access->cell.size;
    for (uint32_t i = 0; i < object->pointer_count; i++)
        if (object->pointers[i].offset + size - 1 - offset < 2 * size - 1)
            return;
    if (!pointer.object)
        return;
    InputPointer *pointers = ARENA_ARRAY(&r->input->arena, InputPointer, object->pointer_count + 1);
    for (uint32_t i = 0; i < object->pointer_count; i++)
        pointers[i] = object->pointers[i];
    pointers[object->pointer_count++] =
        (InputPointer){offset, pointer.object, pointer.bits.words[0]};
    object->pointers = pointers;
}

/* Calls */

static void read_writes(Reading *r, const SymbolicEvent *event, CallAnswer *answer)
{
    Terms *t = r->simulation->w->t;
    Arena *arena = &r->input->arena;
    VEC(CallWrite) writes = {0};
    for (uint32_t i = 0; i < r->below.count; i++) {
        Term x = r->below.items[i];
        if (unknown_kind(t, x) != UNKNOWN_CALL_BYTE ||
            word(r, term_node(t, x).operands[2]) != word(r, event->state.epoch) + 1)
            continue;
        CallWrite write = {.size = 1, .bytes = arena_alloc(arena, 1)};
        write.object = locate_byte(r, x, &write.offset);
        *write.bytes = (uint8_t)word(r, x);
        if (word(r, x) >> BYTE_POISON_BIT & 1)
            *(write.undef = write.bytes) = POISON_BYTE;
        if (write.object)
            ARENA_PUSH(arena, &writes, write);
    }
    answer->writes = writes.items;
    answer->write_count = writes.count;
}

static const Symbol *callee_of(const SymbolicEvent *event)
{
    SymbolId id =
        value_op(event->f, event->value) == OP_CALL ? call_callee(event->f, event->value) : 0;
    return id ? module_symbol(event->f->module, id) : NULL;
}

/* The interpreter runs the C library and defined functions itself. */
static bool needs_answer(const Reading *r, const SymbolicEvent *event)
{
    if (!event->value || !is_taken(r, event->state.path))
        return false;
    const Symbol *callee = callee_of(event);
    return !callee || (!callee->body && !library_find(callee->name));
}

/* The interpreter makes a new object itself. */
static bool gives_new_object(const Reading *r, const SymbolicEvent *event)
{
    World *w = r->simulation->w;
    const Lane *result = event->result.count == 1 ? event->result.items : NULL;
    return result && result->object && word(r, result->object) & OBJECT_FRESH &&
           word(r, result->bits) &&
           term_op(w->t, term_extract(w->t, result->object, EPOCH_BITS,
                                      OBJECT_BITS - EPOCH_BITS)) == T_CONST;
}

static Datum result_of(Reading *r, const SymbolicEvent *event)
{
    const Func *f = event->f;
    if (gives_new_object(r, event))
        return (Datum){0};
    Op op = value_op(f, event->value);
    Type type =
        op == OP_GUARD || op == OP_DEOPTIMIZE ? func_result_type(f) : value_type(f, event->value);
    return datum_for(r, f->module, type, event->result.items);
}

static bool throws(const Reading *r, const SymbolicEvent *event)
{
    return event->throws && solver_holds(r->solver, event->throws);
}

static bool never_returns(const Reading *r, const SymbolicEvent *event)
{
    return !solver_holds(r->solver, event->returns) && !throws(r, event);
}

static void read_caught_types(Reading *r)
{
    const World *w = r->simulation->w;
    for (uint32_t i = 0; i < r->below.count; i++) {
        Term x = r->below.items[i];
        const Object *type = unknown_kind(w->t, x) == UNKNOWN_CATCHES && solver_holds(r->solver, x)
                                 ? object_known(w, term_node(w->t, x).operands[0])
                                 : NULL;
        if (type && type->symbol)
            r->input->caught_types |= caught_type_bit(type->symbol->name);
    }
}

/* The target's events are answered where the source has no more. */
static void read_events(Reading *r, const SymbolicRun *run, uint32_t *answered)
{
    for (uint32_t i = 0, number = 0; i < run->events.count; i++) {
        const SymbolicEvent *event = &run->events.items[i];
        if (!needs_answer(r, event) || number++ < *answered)
            continue;
        if (throws(r, event) && *answered < UNWINDING_QUERIES)
            r->input->unwinding_calls |= UINT64_C(1) << *answered;
        CallAnswer answer = {.event = (*answered)++,
                             .result = result_of(r, event),
                             .never_returns = never_returns(r, event)};
        read_writes(r, event, &answer);
        ARENA_PUSH(&r->input->arena, &r->input->answers, answer);
    }
}

static void read_query(Reading *r, const SymbolicEvent *event)
{
    const Func *f = event->f;
    Arena *arena = &r->input->arena;
    VEC(Scalar) arguments = {0};
    uint32_t lane_count = 1;
    for (uint32_t i = 1; i < operand_count(f, event->value); i++)
        lane_count += type_scalar_count(f->module, value_type(f, operand(f, event->value, i)));
    if (lane_count != event->arguments.count)
        return; /* some are passed by value */
    for (uint32_t i = 1; i < operand_count(f, event->value); i++) {
        Datum datum = datum_for(r, f->module, value_type(f, operand(f, event->value, i)),
                                event->arguments.items + 1 + arguments.count);
        for (uint32_t j = 0; j < datum.count; j++)
            ARENA_PUSH(arena, &arguments, datum.scalars[j]);
    }
    ARENA_PUSH(arena, &r->input->answers,
               (CallAnswer){callee_of(event)->name, .arguments = {arguments.count, arguments.items},
                            .result = result_of(r, event),
                            .never_returns = never_returns(r, event)});
    r->input->unwinding_calls |= (uint64_t)throws(r, event) << UNWINDING_QUERIES;
}

static Datum read_argument(Reading *r, uint32_t index)
{
    const Func *f = r->simulation->w->functions[SOURCE];
    Datum datum = datum_for(r, f->module, value_type(f, func_arg(index)),
                            r->simulation->arguments[index].items);
    for (uint32_t i = 0; i < datum.count; i++) {
        Type type = datum.scalars[i].type;
        if (!datum.scalars[i].poison &&
            solver_holds(r->solver, simulation_argument_is_undef(r->simulation, index, i)))
            datum.scalars[i] = (Scalar){type, .undef = wideint_ones(scalar_bits(type))};
    }
    return datum;
}

static void read_hints(Reading *r)
{
    const Simulation *simulation = r->simulation;
    for (uint32_t i = 0; i < simulation->choices.count && r->input->hints.count < MAX_HINTS; i++) {
        const Choice *choice = &simulation->choices.items[i];
        if (solver_holds(r->solver, choice->guard))
            ARENA_PUSH(&r->input->arena, &r->input->hints, word(r, choice->variable));
    }
}

void input_from_model(Simulation *simulation, Solver *solver, Term formula, bool keeps_addresses,
                      RunInput *input)
{
    const Func *f = simulation->w->functions[SOURCE];
    input_reset(input);
    input->calls_use_memory = true;
    Reading r = {simulation,
                 solver,
                 input,
                 keeps_addresses,
                 terms_below(simulation->w->t, &formula, 1, &simulation->arena),
                 {&simulation->arena}};
    for (uint32_t i = 0; i < f->parameter_count; i++)
        ARENA_PUSH(&input->arena, &input->arguments, read_argument(&r, i));
    read_entry_bytes(&r);
    read_hints(&r);
    read_caught_types(&r);
    uint32_t answered = 0;
    for (const SymbolicRun *run = simulation->runs; run < simulation->runs + SIDE_COUNT; run++) {
        for (uint32_t i = 0; i < run->accesses.count; i++) {
            const Access *access = &run->accesses.items[i];
            if (!is_taken(&r, access->path))
                continue;
            if (type_is_pointer(access->piece.type) && !access->writes &&
                !address_space_is_small(simulation->w->modules[SOURCE], access->piece.type))
                read_entry_pointer(&r, access);
            else if (!simulation->w->is_flat)
                locate(&r, access->cell.pointer, 1, &(uint64_t){0});
        }
        read_events(&r, run, &answered);
        for (uint32_t i = 0; i < run->queries.count; i++)
            if (needs_answer(&r, &run->queries.items[i]) && callee_of(&run->queries.items[i]))
                read_query(&r, &run->queries.items[i]);
    }
}
