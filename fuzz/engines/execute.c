/* Sets a RunInput up in a machine, serves the code's calls from the modelled library, and reads the
 * Outcome back. Each of the input's objects has just the alignment that it was promised and a
 * fence on either side, so code that assumes more, or stores too wide, is caught. */
#include "fuzz/engines/execute.h"

#include "fuzz/engines/callee.h"
#include "fuzz/engines/foreign_variadics.h"
#include "fuzz/engines/jump_points.h"
#include "optimizer/backend/link.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/support/bits.h"
#include "reference-interp/library/library.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FENCE_SIZE = 16, FENCE_BYTE = 0xc7, HEAP_ALIGN = 16, SIZE_CLASSES = 32 };

typedef struct Run {
    const Execution *execution;
    Machine *machine;
    const RunInput *input;
    Outcome *outcome;
    Library library;
    HostCall *call;
    MachineEnd end;
    IdMap size_class;                        /* of each heap block, by address */
    VEC(uint64_t) free_blocks[SIZE_CLASSES]; /* by log2 of the size */
    IdMap callee_of;                         /* by SymbolId: an index in `callees`, plus one */
    VEC(UnknownCallee) callees;
    MachineJumpPoints jump_points;
} Run;

const char *execute_obstacle(const Module *m, Engine engine)
{
    return variadics_are_foreign(m, engine) ? "its va_list is that of another target" : NULL;
}

void execute_declare_unsupported(Module *m)
{
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        bool is_rigid = symbol->body && func_rigid_control(symbol->body);
        if (is_rigid || (symbol->unsupported && symbol->kind != SYMBOL_ALIAS)) {
            func_free(symbol->body);
            symbol->body = NULL;
            symbol->unsupported = symbol->verbatim = NULL;
            symbol->verbatim_defines = false;
            symbol->linkage = LINKAGE_EXTERNAL;
        }
    }
}

/* Always returns false, which stops the machine. */
PRINTF_LIKE(3, 4) static bool end_run(Run *run, RunEnd end, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->outcome->reason, sizeof run->outcome->reason, format, arguments);
    va_end(arguments);
    run->outcome->end = end;
    return false;
}

/* True if the call returned. Otherwise the run is over, and the outcome says why. */
static bool note_result(Run *run, const MachineResult *result)
{
    static const RunEnd ends[] = {
        [MACHINE_TRAPPED] = END_ABORTED,
        [MACHINE_FAULTED] = END_UNDEFINED,
        [MACHINE_STACK_OVERFLOW] = END_LIMIT,
        [MACHINE_OUT_OF_FUEL] = END_LIMIT,
        [MACHINE_DIVISION_ERROR] = END_UNDEFINED,
        [MACHINE_BROKE_CONVENTION] = END_UNDEFINED,
        [MACHINE_UNKNOWN_INSTRUCTION] = END_UNDEFINED,
    };
    if (result->end == MACHINE_RETURNED)
        return true;
    if (run->end == MACHINE_RETURNED)
        run->end = result->end;
    return result->end != MACHINE_STOPPED && end_run(run, ends[result->end], "%s", result->reason);
}

/* The library's view of the machine */

static bool take_argument(void *context, Type type, uint64_t *bits)
{
    if (type_is_long_double(type))
        host_call_long_double(((Run *)context)->call, type, bits);
    else
        *bits = host_call_argument(((Run *)context)->call, type_is_float(type)) &
                low_mask(scalar_bits(type));
    return true;
}

static bool may_access(Run *run, uint64_t address, uint64_t size, bool write)
{
    return machine_accessible(run->machine, address, write) >= size ||
           end_run(run, END_UNDEFINED, "bad access at 0x%" PRIx64 " in %s", address,
                   run->call->name);
}

static bool move_bytes(void *to, const void *from, uint64_t size)
{
    if (size)
        memmove(to, from, size);
    return true;
}

static bool read_memory(void *context, uint64_t address, void *bytes, uint64_t size)
{
    return may_access(context, address, size, false) &&
           move_bytes(bytes, machine_pointer(address), size);
}

static bool write_memory(void *context, uint64_t address, const void *bytes, uint64_t size)
{
    return may_access(context, address, size, true) &&
           move_bytes(machine_pointer(address), bytes, size);
}

static bool move_memory(void *context, uint64_t to, uint64_t from, uint64_t size)
{
    return may_access(context, from, size, false) &&
           write_memory(context, to, machine_pointer(from), size);
}

static uint64_t allocate_block(void *context, uint64_t size, uint64_t align)
{
    Run *run = context;
    uint32_t size_class = ceil_log2(MAX(size, HEAP_ALIGN));
    if (size_class >= SIZE_CLASSES)
        return 0;
    if (align <= HEAP_ALIGN && run->free_blocks[size_class].count)
        return VEC_POP(&run->free_blocks[size_class]);
    void *block = machine_allocate(run->machine, UINT64_C(1) << size_class, MAX(align, HEAP_ALIGN));
    if (block)
        idmap_put(&run->size_class, (uintptr_t)block, size_class);
    return (uintptr_t)block;
}

static bool release_block(void *context, uint64_t address)
{
    Run *run = context;
    ARENA_PUSH(&run->outcome->arena, &run->free_blocks[idmap_get(&run->size_class, address)],
               address);
    return true;
}

static void print_output(void *context, int stream, const char *bytes, size_t length)
{
    const InterpOptions *options = &((Run *)context)->execution->options;
    options->print(options->print_context, stream, bytes, length);
}

static bool answer_unknown_call(Run *run, SymbolId symbol, HostCall *call)
{
    if (!idmap_get(&run->callee_of, symbol)) {
        Arena *arena = &run->outcome->arena;
        ARENA_PUSH(
            arena, &run->callees,
            callee_describe(arena, machine_abi(run->machine), run->execution->module, symbol));
        idmap_put(&run->callee_of, symbol, run->callees.count);
    }
    return callee_answer(&run->callees.items[idmap_get(&run->callee_of, symbol) - 1], &run->library,
                         run->input, call);
}

static bool answer_library_call(Run *run, const LibraryFunction *function, HostCall *call)
{
    call->floats_are_variadic = libfunc_has(function->id, LIBFUNC_VARIADIC);
    if (!library_call(&run->library, function, &call->result))
        return false;
    Type t = libfunc_result_type(function->id);
    if (t == TYPE_I32 || t == TYPE_FLOAT)
        call->result |= machine_junk(run->machine) & ~low_mask(32);
    return true;
}

static bool was_left_out(const Execution *execution, const char *name)
{
    SymbolId id = execution->whole ? module_find(execution->whole, name) : NO_SYMBOL;
    const Func *f = id ? module_symbol(execution->whole, id)->body : NULL;
    return f && func_rigid_control(f);
}

static bool answer_call(void *context, HostCall *call)
{
    Run *run = context;
    const Execution *execution = run->execution;
    run->call = call;
    const LibraryFunction *function =
        (run->library.host.is_program ? library_find_in_program : library_find)(call->name);
    if (function)
        return answer_library_call(run, function, call);
    const char *fault;
    if (execution->calls_helpers && callee_answer_helper(call, &fault))
        return !fault || end_run(run, END_UNDEFINED, "%s in %s", fault, call->name);
    SymbolId id = module_find(execution->module, call->name);
    const Symbol *symbol = id ? module_symbol(execution->module, id) : NULL;
    if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->unsupported || symbol->body ||
        was_left_out(execution, call->name) || library_reserves(call->name) ||
        execution->options.refuse_unknown_calls)
        return end_run(run, END_UNSUPPORTED, "call of @%s, which is neither defined nor modelled",
                       call->name);
    return answer_unknown_call(run, id, call);
}

static bool call_program(void *context, uint64_t function, Datum arguments, Type type,
                         uint64_t *bits)
{
    (void)type;
    Run *run = context;
    HostCall *outer = run->call;
    Word words[MAX_LIBFUNC_PARAMETERS];
    for (uint32_t i = 0; i < arguments.count; i++)
        words[i] = (Word){.bits = arguments.scalars[i].bits.words[0]};
    MachineResult result =
        machine_call(run->machine, function, words, arguments.count, (Host){answer_call, run});
    run->call = outer;
    *bits = result.integer;
    return note_result(run, &result);
}

static void set_jump(void *context, JumpBuffer buffer)
{
    Run *run = context;
    jump_points_save(&run->jump_points, run->call, buffer);
}

static bool long_jump(void *context, uint64_t number, uint32_t value)
{
    Run *run = context;
    return jump_points_resume(&run->jump_points, run->call, number, value);
}

static bool runs_main(const Execution *execution)
{
    return strcmp(module_symbol(execution->module, execution->entry)->name, "main") == 0;
}

static void start_library(Run *run, uint64_t seed)
{
    const Execution *execution = run->execution;
    LibraryHost host = {.context = run,
                        .argument = take_argument,
                        .read = read_memory,
                        .write = write_memory,
                        .move = move_memory,
                        .allocate = allocate_block,
                        .release = release_block,
                        .call = call_program,
                        .set_jump = set_jump,
                        .long_jump = long_jump,
                        .print = execution->options.print ? print_output : NULL,
                        .architecture = module_architecture(execution->module),
                        .is_program = runs_main(execution) || execution->options.real_files,
                        .real_files = execution->options.real_files};
    library_start(&run->library, &host, seed, run->outcome);
}

/* Memory before and after */

/* 0 if the object does not mention it. */
static uint64_t symbol_address(const Run *run, SymbolId id)
{
    const IdList *symbol_of = &run->execution->object->symbol_of;
    bool placed = id && id < symbol_of->count && symbol_of->items[id];
    return placed ? machine_address(run->machine, symbol_of->items[id]) : 0;
}

static uint64_t place_fenced(Run *run, uint64_t size, uint64_t align)
{
    uint64_t lead = align_up(FENCE_SIZE, 2 * align) + align;
    uint8_t *block = machine_allocate(run->machine, lead + size + FENCE_SIZE, MAX(2 * align, 16));
    if (!block)
        return 0;
    memset(block + lead - FENCE_SIZE, FENCE_BYTE, FENCE_SIZE);
    memset(block + lead + size, FENCE_BYTE, FENCE_SIZE);
    return (uintptr_t)(block + lead);
}

static bool place_input(Run *run, const RunInput *input)
{
    Outcome *outcome = run->outcome;
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        uint64_t address =
            object->global
                ? symbol_address(run, module_find(run->execution->module, object->global))
                : 0;
        if (!address)
            address = place_fenced(run, object->size, object->global ? 16 : MAX(object->align, 1));
        if (!address || machine_accessible(run->machine, address, object->bytes) < object->size)
            return end_run(run, END_UNSUPPORTED, "the input does not fit the machine's memory");
        if (object->bytes)
            memcpy(machine_pointer(address), object->bytes, object->size);
        ARENA_PUSH(
            &outcome->arena, &outcome->objects,
            (OutcomeObject){object->global, address, object->size, machine_pointer(address)});
    }
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        for (uint32_t k = 0; k < object->pointer_count; k++) {
            InputPointer pointer = object->pointers[k];
            uint64_t target =
                pointer.object ? outcome->objects.items[pointer.object - 1].address : 0;
            target += pointer.displacement;
            memcpy(machine_pointer(outcome->objects.items[i].address + pointer.offset), &target,
                   sizeof target);
        }
    }
    return true;
}

static void place_symbols(Run *run)
{
    const Module *m = run->execution->module;
    Outcome *outcome = run->outcome;
    bool *listed = ARENA_ARRAY(&outcome->arena, bool, m->symbols.count);
    for (uint32_t i = 0; i < outcome->objects.count; i++)
        if (outcome->objects.items[i].global)
            listed[module_find(m, outcome->objects.items[i].global)] = true;
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        OutcomeObject object = {symbol->name, symbol_address(run, id)};
        if (!object.address || listed[id] || symbol->kind == SYMBOL_ALIAS)
            continue;
        if (symbol->kind == SYMBOL_VARIABLE && type_is_sized(m, symbol->type)) {
            object.size = type_size(m, symbol->type);
            if (machine_accessible(run->machine, object.address, false) >= object.size)
                object.bytes = machine_pointer(object.address);
        }
        uint64_t contents;
        if (object.bytes && object.size == sizeof contents && !symbol->data &&
            library_variable(symbol->name, &contents))
            memcpy(machine_pointer(object.address), &contents, sizeof contents);
        ARENA_PUSH(&outcome->arena, &outcome->objects, object);
    }
}

static void start_library_variables(Run *run)
{
    const Module *m = run->execution->module;
    if (!run->library.host.is_program || run->execution->real_library)
        return;
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        uint64_t address = symbol->data ? 0 : symbol_address(run, id);
        if (machine_accessible(run->machine, address, true) >= sizeof address)
            library_start_variable(&run->library, symbol->name, address);
    }
}

static void check_fences(Run *run, const RunInput *input)
{
    uint8_t fence[FENCE_SIZE];
    memset(fence, FENCE_BYTE, sizeof fence);
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const OutcomeObject *object = &run->outcome->objects.items[i];
        if (!object->global && (memcmp(object->bytes - FENCE_SIZE, fence, FENCE_SIZE) != 0 ||
                                memcmp(object->bytes + object->size, fence, FENCE_SIZE) != 0))
            end_run(run, END_UNDEFINED, "a store just outside the input's memory");
    }
}

/* The run */

static bool run_initializers(Run *run, SectionKind kind)
{
    const Execution *execution = run->execution;
    if (!runs_main(execution))
        return true;
    IdList functions = {0};
    link_initializers(execution->object, kind, &functions);
    bool returned = true;
    for (uint32_t i = 0; returned && i < functions.count; i++) {
        uint64_t address = machine_address(run->machine, functions.items[i]);
        MachineResult result =
            machine_call(run->machine, address, NULL, 0, (Host){answer_call, run});
        returned = note_result(run, &result);
    }
    VEC_FREE(&functions);
    return returned;
}

static void leave_destructors_to_exit(const Run *run)
{
    IdList functions = {0};
    link_initializers(run->execution->object, SECTION_DESTRUCTORS, &functions);
    while (functions.count)
        atexit((void (*)(void))(uintptr_t)machine_address(run->machine, VEC_POP(&functions)));
    VEC_FREE(&functions);
}

static bool run_entry(Run *run, const RunInput *input)
{
    const Execution *execution = run->execution;
    EntryCall call = {.machine = run->machine,
                      .host = {answer_call, run},
                      .module = execution->module,
                      .entry = execution->entry,
                      .address = symbol_address(run, execution->entry),
                      .wrapper_address = symbol_address(run, execution->callable),
                      .input = input};
    MachineResult result = entry_call(&call, run->outcome);
    return note_result(run, &result);
}

MachineEnd execute_input(const Execution *execution, const RunInput *input, Outcome *outcome)
{
    outcome_reset(outcome);
    outcome->concrete = true;
    Run run = {
        .execution = execution, .machine = execution->machine, .input = input, .outcome = outcome};
    run.size_class.arena = run.callee_of.arena = &outcome->arena;
    machine_set_junk(run.machine, execute_junk(input));
    machine_reset(run.machine);
    machine_set_fuel(run.machine, execution->fuel);
    if (!place_input(&run, input))
        return MACHINE_STOPPED;
    place_symbols(&run);
    start_library(&run, input->seed);
    start_library_variables(&run);
    if (execution->real_library)
        leave_destructors_to_exit(&run);
    if (run_initializers(&run, SECTION_CONSTRUCTORS) && run_entry(&run, input) &&
        runs_main(execution))
        library_run_exit_handlers(&run.library);
    if (outcome->end <= END_EXITED && !execution->real_library &&
        run_initializers(&run, SECTION_DESTRUCTORS))
        check_fences(&run, input);
    if (outcome->end != END_RETURNED)
        outcome->result = (Datum){0};
    library_finish(&run.library);
    library_free(&run.library);
    VEC_FREE(&run.jump_points);
    return run.end;
}
