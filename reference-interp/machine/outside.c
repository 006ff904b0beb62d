/* Calls of functions that are only declared, and the interpreter as the library's host.
 *
 * The library deals in bare addresses. Each is given the provenance of the argument that it was
 * reached from, so the checks on an access are those that the program's own would get. */
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/float_bits.h"

#include <errno.h>

enum { MAX_CALLBACK_DEPTH = 64, BYTES_PER_STEP = 4, MIN_HEAP_ALIGN = 16, FEW_ARGUMENTS = 16 };

typedef struct OutsideCall {
    const char *name;
    const Signature *site;
    const Cell *cells; /* a copy of the arguments, one cell each; then the second cell of each */
    uint32_t next;
    Cell allocated; /* the newest block */
} OutsideCall;

/* Of two arguments with one address, a write goes through the first and a read through the last. */
static Cell pointer_to(const Interp *interp, uint64_t address, bool writes)
{
    const OutsideCall *call = interp->outside;
    Cell best = call->allocated;
    bool found = best.bits && object_spans(object_at(interp, pointer_object(best)), address);
    for (uint32_t i = 0; i < call->next; i++) {
        Cell cell = call->cells[i];
        if (!type_is_pointer(call->site->ports[i].type) || cell.bits > address ||
            (found && cell.bits < best.bits + writes))
            continue;
        const Object *object = object_at(interp, pointer_object(cell));
        if (cell.bits == address || (object->size && object_spans(object, address))) {
            best = cell;
            found = true;
        }
    }
    return found ? (Cell){address, best.shadow} : pointer_from_address(interp, address);
}

/* pointer_to can only guess which of two such arguments an access goes through. */
static void doubt_twin_pointers(Interp *interp, uint32_t index)
{
    const OutsideCall *call = interp->outside;
    Cell cell = call->cells[index];
    for (uint32_t i = 0; i < index; i++)
        if (type_is_pointer(call->site->ports[i].type) && call->cells[i].shadow != cell.shadow &&
            pointer_object(call->cells[i]) == pointer_object(cell))
            machine_doubt(interp, "a library call on one object through two unlike pointers");
}

static bool take_argument(void *context, Type type, uint64_t *bits)
{
    Interp *interp = context;
    OutsideCall *call = interp->outside;
    if (call->next == call->site->count)
        return machine_undefined(interp, "too few arguments for %s", call->name);
    Type given = call->site->ports[call->next].type;
    Cell cell = call->cells[call->next++];
    /* Both conventions put any integer or pointer in the same place, so taking less of one works.
     */
    if (type_is_float(given) != type_is_float(type) || scalar_bits(given) < scalar_bits(type) ||
        (type_is_float(type) && given != type))
        return machine_undefined(interp, "argument %u of %s has the wrong type", call->next,
                                 call->name);
    if (!cell_is_defined(cell, given))
        return machine_undefined(interp, "argument %u of %s is %s", call->next, call->name,
                                 cell_is_poison(cell) ? "poison" : "undef");
    if (type_is_pointer(given))
        doubt_twin_pointers(interp, call->next - 1);
    *bits = cell.bits;
    if (type_is_long_double(type))
        bits[1] = call->cells[call->site->count + call->next - 1].bits;
    return true;
}

static bool read_bytes(Interp *interp, uint64_t address, uint8_t *bytes, uint64_t size,
                       bool allows_undef)
{
    Access access;
    if (!access_check(interp, pointer_to(interp, address, false), size, 1, false, &access))
        return false;
    const uint8_t *undef = access.object->contents.undef + access.offset;
    memcpy(bytes, access.object->contents.bytes + access.offset, size);
    for (uint64_t i = 0; i < size; i++) {
        if (!undef[i] && !access.object->dormant)
            continue;
        /* Optimizers turn strcmp into a memcmp that reads past the NUL, whatever lies there. */
        bool is_poison =
            byte_is_poison(bytes[i], undef[i]) && interp->plan->stance != STANCE_TARGET;
        if (!allows_undef || access.object->dormant || is_poison ||
            interp->plan->stance == STANCE_OPEN)
            return machine_undefined(interp, "%s reads uninitialized memory or poison",
                                     interp->outside->name);
        bytes[i] |= (uint8_t)choose_bits(interp, undef[i], 0);
        interp->choices.beyond_nans = interp->choices.incomplete = true;
    }
    return true;
}

static bool read_memory(void *context, uint64_t address, void *bytes, uint64_t size)
{
    return read_bytes(context, address, bytes, size, false);
}

static bool peek_memory(void *context, uint64_t address, void *bytes, uint64_t size)
{
    return read_bytes(context, address, bytes, size, true);
}

static bool write_memory(void *context, uint64_t address, const void *bytes, uint64_t size)
{
    Access access;
    if (!access_check(context, pointer_to(context, address, true), size, 1, true, &access))
        return false;
    object_write(access.object, access.offset, bytes, NULL, size);
    return true;
}

static bool move_memory(void *context, uint64_t to, uint64_t from, uint64_t size)
{
    return memory_move(context, pointer_to(context, to, true), pointer_to(context, from, false),
                       size);
}

static uint64_t allocate_block(void *context, uint64_t size, uint64_t align)
{
    Interp *interp = context;
    ObjectId id = object_place_local(interp, OBJECT_HEAP, size, MAX(align, MIN_HEAP_ALIGN));
    if (id)
        interp->outside->allocated = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    return id ? interp->outside->allocated.bits : 0;
}

static bool release_block(void *context, uint64_t address)
{
    Interp *interp = context;
    AttrBits bits = pointer_attributes(interp, pointer_to(interp, address, true));
    for (uint32_t i = 0; i < interp->frames.count && i < MAX_CALLBACK_DEPTH; i++)
        bits |= interp->frames.items[interp->frames.count - 1 - i].bits & ATTR_NOFREE;
    if (bits & (ATTR_NOFREE | ATTR_READONLY | ATTR_READNONE))
        machine_doubt(interp, "nofree");
    object_free_heap(interp, object_holding(interp, address));
    return true;
}

static bool suits_callback(const TypeInfo *type, Datum arguments, Type result)
{
    bool suits = type->count <= arguments.count && (type->element == result || result == TYPE_VOID);
    for (uint32_t i = 0; suits && i < type->count; i++)
        suits = type->members[i] == arguments.scalars[i].type;
    return suits;
}

static bool call_program(void *context, uint64_t function, Datum arguments, Type result,
                         uint64_t *bits)
{
    Interp *interp = context;
    OutsideCall *outer = interp->outside;
    SymbolId id;
    if (!call_function_at(interp, pointer_to(interp, function, false), &id))
        return false;
    const Symbol *symbol = module_symbol(interp->module, id);
    if (!symbol->body ||
        !suits_callback(type_info(interp->module, symbol->type), arguments, result))
        return machine_stop(interp, END_UNSUPPORTED, "a call of @%s by %s", symbol->name,
                            outer->name);
    if (interp->callbacks == MAX_CALLBACK_DEPTH)
        return machine_stop(interp, END_LIMIT, "calls from the library nest too deep");
    interp->passing.count = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Cell cell = {arguments.scalars[i].bits.words[0]};
        if (type_is_pointer(arguments.scalars[i].type) && cell.bits)
            cell = pointer_to(interp, cell.bits, false);
        passing_append(interp, &cell, 1);
    }
    interp->callbacks++;
    bool returned = call_enter(interp, id, NULL) && execute_frame(interp);
    interp->outside = outer;
    if (!returned)
        return false;
    interp->callbacks--;
    *bits = interp->passing.items->bits;
    return result == TYPE_VOID || !interp->passing.items->shadow ||
           machine_undefined(interp, "@%s gives poison or undef to %s", symbol->name, outer->name);
}

static void set_jump(void *context, JumpBuffer buffer)
{
    jump_save(context, buffer);
}

static bool long_jump(void *context, uint64_t number, uint32_t value)
{
    Interp *interp = context;
    interp->jump_value = value;
    return jump_resume(interp, number);
}

static void print_output(void *context, int stream, const char *bytes, size_t length)
{
    const InterpOptions *options = &((Interp *)context)->options;
    options->print(options->print_context, stream, bytes, length);
}

void outside_start(Interp *interp, bool is_program)
{
    LibraryHost host = {.context = interp,
                        .argument = take_argument,
                        .read = read_memory,
                        .peek = peek_memory,
                        .write = write_memory,
                        .move = move_memory,
                        .allocate = allocate_block,
                        .release = release_block,
                        .call = call_program,
                        .set_jump = set_jump,
                        .long_jump = long_jump,
                        .print = interp->options.print ? print_output : NULL,
                        .architecture = module_architecture(interp->module),
                        .is_program = is_program,
                        .real_files = interp->options.real_files};
    library_start(&interp->library, &host, interp->input->seed, interp->outcome);
}

bool outside_start_variables(Interp *interp)
{
    if (!interp->library.host.is_program)
        return true;
    interp->outside = &(OutsideCall){"the library"};
    EACH_SYMBOL (id, interp->module) {
        const Symbol *symbol = module_symbol(interp->module, id);
        const Object *object = object_at(interp, id);
        if (!symbol->data && object->size == sizeof(uint64_t) && !object->read_only &&
            !interp->stopped)
            interp->stopped = !library_start_variable(&interp->library, symbol->name, object->base);
    }
    interp->outside = NULL;
    return !interp->stopped;
}

bool outside_run_exit_handlers(Interp *interp)
{
    interp->outside = &(OutsideCall){"exit"};
    bool returned = library_run_exit_handlers(&interp->library);
    interp->outside = NULL;
    return returned;
}

void outside_finish(Interp *interp)
{
    library_finish(&interp->library);
    const Library *library = &interp->library;
    Outcome *outcome = interp->outcome;
    outcome->error_number = library->error_number;
    outcome->errno_is_open |= library->host.is_program;
    outcome->sees_lowered_errno &= library->errno_address || library->has_printed_errno;
    if (!library->errno_address)
        return;
    const Contents *contents =
        &object_at(interp, object_holding(interp, library->errno_address))->contents;
    int32_t undef;
    memcpy(&outcome->error_number, contents->bytes, sizeof outcome->error_number);
    memcpy(&undef, contents->undef, sizeof undef);
    outcome->errno_is_open |= undef != 0;
}

static bool suits_library(const Module *m, const LibraryFunction *function, const Signature *site)
{
    uint32_t fixed = 0;
    for (; libfunc_parameter_type(function->id, fixed); fixed++)
        if (fixed == site->count ||
            site->ports[fixed].type != libfunc_parameter_type(function->id, fixed))
            return false;
    for (uint32_t i = fixed; i < site->count; i++)
        if ((site->ports[i].form->cell_count != 1 && !type_is_long_double(site->ports[i].type)) ||
            !type_is_scalar(site->ports[i].type) ||
            (type_is_float(site->ports[i].type) && !type_info(m, site->type)->variadic))
            return false;
    return site->result.type == libfunc_result_type(function->id) &&
           !(site->parameter_bits & ATTR_BYVAL);
}

static Flags call_flags(const Interp *interp)
{
    const Frame *frame = top_frame(interp);
    return inst_at(frame->code->f, frame->step->value)->flags & FLAG_FAST;
}

static void set_result(Interp *interp, Cell result)
{
    interp->passing.count = 0;
    passing_append(interp, &result, 1);
}

/* Optimizers turn such a call into its operation and back, so the two have one result. */
static Cell operation_result(Interp *interp, LibFunc function, const Signature *site,
                             const Cell *arguments)
{
    Operation operation = {libfunc_table[function].op, call_flags(interp),
                           .result = site->result.type};
    for (uint32_t i = 0; i < libfunc_parameter_count(function); i++)
        operation.operands[operation.count++] = cells_read(&arguments[i], site->ports[i].type);
    Scalar results[2];
    operation.flags |= operation.op == OP_ABS ? FLAG_EDGE_POISON : 0;
    evaluate_scalars(interp, &operation, results);
    Cell result;
    cells_write(&result, &results[0]);
    return result;
}

/* The size of a result of which only the sign counts varies with the layout, as addresses do, so a
 * program that depends on it is found out in the same way. */
static uint64_t vary_magnitude(const Interp *interp, LibFunc function, uint64_t bits)
{
    const int32_t large = 1 << 12;
    uint32_t layout = interp->plan->local_layout;
    int32_t order = (int32_t)bits, sign = (order > 0) - (order < 0);
    if (function == LIB_bcmp && layout % 4 == 1)
        sign = -sign;
    return (uint32_t)(!layout ? order : layout & 1 ? sign : sign * (large + (int32_t)layout));
}

static Cell library_result(Interp *interp, const LibraryFunction *function, uint64_t bits)
{
    Type t = libfunc_result_type(function->id);
    if (type_is_pointer(t))
        return bits ? pointer_to(interp, bits, true) : (Cell){0};
    if (!type_is_float(t))
        return (Cell){libfunc_has(function->id, LIBFUNC_SIGN_ONLY)
                          ? vary_magnitude(interp, function->id, bits)
                          : bits,
                      0};
    Scalar result = scalar_of(t, bits);
    if (call_flags(interp) ||
        (libfunc_has(function->id, LIBFUNC_APPROXIMATE) && !interp->plan->exact_library))
        result = choose_approximation(interp, result);
    if (scalar_is_defined(&result) && bits_are_nan(t, bits))
        result = float_choose_nan(interp, t, bits, true);
    Cell cell;
    cells_write(&cell, &result);
    return cell;
}

/* A model does not say through which argument it reads, so a call that forbids such a read cannot
 * be held to that. Only the first argument of a function that writes is taken for a destination. */
static void doubt_forbidden_reads(Interp *interp, LibFunc function)
{
    const Signature *site = interp->outside->site;
    uint8_t memory = libfunc_table[function].memory;
    for (uint32_t i = memory & MEMORY_WRITE_ARGUMENT ? 1 : 0; i < site->count; i++)
        if (memory & MEMORY_READ_ARGUMENT &&
            site->ports[i].attrs->bits & (ATTR_READNONE | ATTR_WRITEONLY))
            machine_doubt(interp, "`writeonly` or `readnone` on what the C library reads");
}

static bool run_model(Interp *interp, const LibraryFunction *function, uint64_t *bits)
{
    Library *library = &interp->library;
    doubt_forbidden_reads(interp, function->id);
    uint64_t errno_writes = library->errno_writes;
    bool returned = library_call(library, function, bits);
    interp->fuel -= (int64_t)(library->work / BYTES_PER_STEP);
    library->work = 0;
    /* A call that writes errno though it is declared not to may lose that attribute. As for range
     * errors, C leaves underflow to the implementation, and optimizers make pow(x, 2) a product. */
    if (library->errno_writes != errno_writes)
        interp->outcome->errno_is_open |=
            library->keeps_errno || library->error_number == ERANGE || call_flags(interp);
    return returned;
}

static bool call_as_operation(Interp *interp, const LibraryFunction *function)
{
    const OutsideCall *call = interp->outside;
    bool sets_errno = libfunc_sets_errno(function->id);
    bool defined = true;
    for (uint32_t i = 0; i < call->site->count; i++)
        defined &= cell_is_defined(call->cells[i], call->site->ports[i].type);
    interp->outcome->errno_is_open |= sets_errno && !defined;
    if (sets_errno && !defined)
        machine_doubt(interp, "errno after a call with an undef or poison argument");
    if (sets_errno && defined && !run_model(interp, function, &(uint64_t){0}))
        return false;
    Cell result = operation_result(interp, function->id, call->site, call->cells);
    /* Optimizers take the flags at their word, as when pow(x, 0.5) with ninf becomes sqrt(x). */
    interp->outcome->errno_is_open |=
        sets_errno && !cell_is_defined(result, call->site->result.type) && call_flags(interp);
    set_result(interp, result);
    return true;
}

static bool call_model(Interp *interp, const LibraryFunction *function)
{
    uint64_t bits;
    if (!libfunc_has(function->id, LIBFUNC_CALLS_BACK) && libfunc_table[function->id].memory &
                                                              top_frame(interp)->all_denied &
                                                              MEMORY_WRITE_INACCESSIBLE)
        machine_doubt(interp, "memory(...)");
    if (!run_model(interp, function, &bits))
        return false;
    set_result(interp, library_result(interp, function, bits));
    return true;
}

static bool call_library(Interp *interp, const Callee *callee, const Signature *site)
{
    const LibraryFunction *function = callee->function;
    if (!suits_library(interp->module, function, site))
        return machine_stop(interp, END_UNSUPPORTED, "a call of @%s with another type than C's",
                            libfunc_name(function->id));
    uint8_t denied = site->attrs->function.memory_denied |
                     callee->signature.attrs->function.memory_denied |
                     top_frame(interp)->all_denied;
    interp->library.keeps_errno = denied & MEMORY_WRITE_ERRNO;
    Cell few[2 * FEW_ARGUMENTS];
    Cell *cells = site->count <= FEW_ARGUMENTS
                      ? few
                      : ARENA_ARRAY(&interp->outcome->arena, Cell, 2 * (size_t)site->count);
    for (uint32_t i = 0, next = 0; i < site->count; next += site->ports[i++].form->cell_count) {
        cells[i] = interp->passing.items[next];
        cells[site->count + i] = interp->passing.items[next + site->ports[i].form->cell_count - 1];
    }
    interp->outside->cells = cells;
    bool is_operation = libfunc_table[function->id].op == OP_ABS ||
                        (libfunc_table[function->id].op && type_is_float(site->ports->type));
    bool returned = (is_operation ? call_as_operation : call_model)(interp, function);
    interp->outside->cells = NULL;
    return returned;
}

/* sinl and the like, where the function on floats is one of the IR's operations. */
static bool is_long_operation(const char *name, const Signature *signature)
{
    const LibraryFunction *single = library_find_single(name);
    Op op = single ? libfunc_table[single->id].op : OP_DELETED;
    if (!op || !type_is_long_double(signature->result.type) ||
        signature->count != libfunc_parameter_count(single->id))
        return false;
    for (uint32_t i = 0; i < signature->count; i++) {
        Type t = libfunc_parameter_type(single->id, i);
        if (type_is_pointer(t) ||
            signature->ports[i].type != (t == TYPE_FLOAT ? signature->result.type : t))
            return false;
    }
    return true;
}

/* It leaves errno alone, so a program that reads that is not modelled. */
static bool call_long_operation(Interp *interp)
{
    const OutsideCall *call = interp->outside;
    LibFunc single = library_find_single(call->name)->id;
    if (libfunc_sets_errno(single) && module_find(interp->module, "__errno_location"))
        machine_doubt(interp, "errno, after a function on long double,");
    interp->outcome->errno_is_open |= libfunc_sets_errno(single);
    Operation operation = {libfunc_table[single].op, call_flags(interp),
                           .result = call->site->result.type};
    for (const Cell *next = interp->passing.items; operation.count < call->site->count;) {
        const Port *port = &call->site->ports[operation.count];
        operation.operands[operation.count++] = cells_read(next, port->type);
        next += port->form->cell_count;
    }
    Scalar results[2];
    float_evaluate(interp, &operation, results);
    interp->passing.count = call->site->result.form->cell_count;
    cells_write(interp->passing.items, &results[0]);
    return true;
}

static const Callee *resolve(Interp *interp, SymbolId id)
{
    if (!interp->callees[id]) {
        const Symbol *symbol = module_symbol(interp->module, id);
        Callee *callee = interp->callees[id] = ARENA_NEW(&interp->arena, Callee);
        callee->function = library_find_in_program(symbol->name);
        callee->needs_program = !library_find(symbol->name);
        callee->reserved = library_reserves(symbol->name);
        callee->signature = signature_decode(interp, NULL, NO_VALUE, symbol->type, symbol->attrs);
        callee->runtime = is_long_operation(symbol->name, &callee->signature)
                              ? call_long_operation
                              : cxx_runtime_find(symbol->name, &callee->signature);
    }
    return interp->callees[id];
}

static bool check_declared_arguments(Interp *interp, const Signature *declared)
{
    Cell *cells = interp->passing.items;
    for (uint32_t i = 0; i < declared->count; cells += declared->ports[i++].form->cell_count)
        if (!port_check(interp, &declared->ports[i], cells, "an argument"))
            return false;
    return true;
}

bool outside_call(Interp *interp, SymbolId symbol, const Signature *site)
{
    const Callee *callee = resolve(interp, symbol);
    const Signature *declared = &callee->signature;
    const char *name = module_symbol(interp->module, symbol)->name;
    bool modelled = callee->function && (!callee->needs_program || interp->library.host.is_program);
    RuntimeFunction *runtime = interp->library.host.is_program ? callee->runtime : NULL;
    bool is_reserved =
        callee->reserved && (interp->library.host.is_program || !library_is_opaque(name));
    if (module_is_narrow(interp->module) &&
        (callee->function ? !libfunc_is_portable(callee->function->id) : runtime != NULL))
        return machine_stop(interp, END_UNSUPPORTED, "call of @%s, with " NARROW_POINTERS, name);
    if (!modelled && !runtime && (is_reserved || interp->options.refuse_unknown_calls))
        return machine_stop(interp, END_UNSUPPORTED,
                            "call of @%s, which is neither defined nor modelled", name);
    if (!signatures_match(interp, site, declared))
        return machine_undefined(interp, "call of @%s with another type or convention", name);
    if (!check_declared_arguments(interp, declared))
        return false;
    OutsideCall call = {name, site};
    interp->outside = &call;
    interp->changes++;
    uint32_t depth = interp->frames.count;
    bool returned = runtime    ? runtime(interp)
                    : modelled ? call_library(interp, callee, site)
                               : event_call(interp, symbol, site, declared);
    interp->outside = NULL;
    if (returned && declared->attrs->function.bits & ATTR_NORETURN && !interp->jump_value)
        return machine_undefined(interp, "@%s returns, though it is declared noreturn", name);
    if (returned)
        return port_check(interp, &declared->result, interp->passing.items, "the result");
    AttrBits bits = site->attrs->function.bits | declared->attrs->function.bits;
    if (interp->exceptions.in_flight) {
        interp->exceptions.in_flight = !(bits & ATTR_NOUNWIND);
        return bits & ATTR_NOUNWIND &&
               machine_undefined(interp, "a nounwind call of @%s unwinds", name);
    }
    interp->stopped = true;
    if (interp->outcome->end == END_EXITED && interp->frames.count == depth &&
        !event_may_leave(interp, bits))
        machine_undefined(interp, "@%s does not return, though it or a caller is willreturn", name);
    return false;
}
