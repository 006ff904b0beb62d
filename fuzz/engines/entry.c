/* Carries a function's arguments into a machine and its result out.
 *
 * A signature that the ABI defines is called directly, with junk in every bit that it leaves open.
 * Any other goes through a wrapper in IR, which reads each scalar from a slot of a buffer and
 * writes the result's scalars to the slots that follow. */
#include "fuzz/engines/entry.h"

#include "fuzz/engines/passing.h"
#include "optimizer/ir/builder.h"

enum { MAX_WRAPPED_SCALARS = 1024 };

bool entry_needs_wrapper(const Module *m, SymbolId entry)
{
    Arena arena = {0};
    AbiSignature signature = abi_function_signature(m, entry);
    bool undefined = abi_layout(&arena, abi_of(ARCH_X86_64), &signature, &(AbiLayout){0}) ||
                     abi_layout(&arena, abi_of(ARCH_AARCH64), &signature, &(AbiLayout){0});
    arena_free(&arena);
    return undefined;
}

static uint64_t signature_scalars(const Module *m, const TypeInfo *signature)
{
    uint64_t count = type_scalar_count(m, signature->element);
    for (uint32_t i = 0; i < signature->count; i++)
        count += type_scalar_count(m, signature->members[i]);
    return count;
}

/* On x86-64 these decide whether a long vector travels in one register or in several. */
static const AttrKind processor_kinds[] = {
    STRING_ATTRIBUTE_TARGET_CPU, STRING_ATTRIBUTE_TARGET_FEATURES, STRING_ATTRIBUTE_TUNE_CPU,
    STRING_ATTRIBUTE_MIN_LEGAL_VECTOR_WIDTH, STRING_ATTRIBUTE_PREFER_VECTOR_WIDTH};

static bool processors_differ(const Func *f, const Func *g)
{
    for (size_t i = 0; i < COUNT_OF(processor_kinds); i++) {
        const char *a = attrs_value(&func_attrs(f)->function, processor_kinds[i]);
        const char *b = attrs_value(&func_attrs(g)->function, processor_kinds[i]);
        if (strcmp(a ? a : "", b ? b : "") != 0)
            return true;
    }
    return false;
}

static bool holds_long_vector(const Module *m, Type t)
{
    enum { SSE_BITS = 128 };
    if (t < TYPE_FIRST_DERIVED)
        return false;
    if (type_is_vector(m, t))
        return type_bits(m, t) > SSE_BITS;
    const TypeInfo *info = type_info(m, t);
    for (uint32_t i = 0; i < (info->kind == KIND_STRUCT ? info->count : MIN(info->count, 1)); i++)
        if (holds_long_vector(m, type_member(m, t, i)))
            return true;
    return false;
}

static bool passes_long_vector(const Func *f, Value call)
{
    for (uint32_t i = 1; i < operand_count(f, call); i++)
        if (holds_long_vector(f->module, value_type(f, operand(f, call, i))))
            return true;
    return holds_long_vector(f->module, value_type(f, call));
}

static bool may_call_other_processor(const Func *f, Value call)
{
    Value callee = operand(f, call, 0);
    EACH_SYMBOL (id, f->module) {
        const Func *g = module_symbol(f->module, id)->body;
        bool is_other = value_op(f, callee) == OP_SYMBOL && inst_at(f, callee)->aux != id;
        if (g && !is_other && processors_differ(f, g))
            return true;
    }
    return false;
}

bool module_mixes_vector_conventions(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_CALL && passes_long_vector(f, v) &&
                may_call_other_processor(f, v))
                return true;
    }
    return false;
}

/* The wrapper */

typedef struct Wrapper {
    Builder builder;
    uint32_t next_slot;
} Wrapper;

static Value next_slot_address(Wrapper *w)
{
    Value offset = const_int(w->builder.f, TYPE_I64, (int64_t)w->next_slot++ * WRAPPER_SLOT_SIZE);
    return build_gep(&w->builder, 0, TYPE_I8, func_arg(0), offset);
}

static Type slot_type(Type scalar)
{
    return type_is_int(scalar) ? type_int((uint32_t)align_up(scalar_bits(scalar), 64)) : scalar;
}

static Value load_slots(Wrapper *w, Type t)
{
    Builder *b = &w->builder;
    const Module *m = b->f->module;
    if (type_is_scalar(t)) {
        Value loaded = build_load(b, slot_type(t), next_slot_address(w), sizeof(uint64_t));
        return type_is_int(t) ? build_resize(b, t, loaded, false) : loaded;
    }
    Value whole = const_poison(b->f, t);
    for (uint32_t i = 0; type_scalar_count(m, t) && i < type_info(m, t)->count; i++) {
        Value member = load_slots(w, type_member(m, t, i));
        whole = type_is_vector(m, t) ? build_insert_lane(b, whole, member, i)
                                     : build_insert_field(b, whole, member, i);
    }
    return whole;
}

static void store_slots(Wrapper *w, Value v)
{
    Builder *b = &w->builder;
    const Module *m = b->f->module;
    Type t = value_type(b->f, v);
    if (type_is_scalar(t)) {
        Value stored = type_is_int(t) ? build_resize(b, slot_type(t), v, false) : v;
        build_store(b, next_slot_address(w), stored, sizeof(uint64_t));
        return;
    }
    for (uint32_t i = 0; type_scalar_count(m, t) && i < type_info(m, t)->count; i++)
        store_slots(w, type_is_vector(m, t) ? build_extract_lane(b, v, i)
                                            : build_extract_field(b, v, i));
}

static AttrsId same_processor(Module *m, AttrsId given)
{
    AttrList attrs = {0};
    for (size_t i = 0; i < COUNT_OF(processor_kinds); i++) {
        const Attribute *attribute = attrs_find(&attrs_get(m, given)->function, processor_kinds[i]);
        if (attribute)
            attrs_add_listed(&attrs.function, *attribute, &m->arena);
    }
    return attrs_intern(m, &attrs);
}

static SymbolId declare_wrapper(Module *m, SymbolId entry)
{
    const char *name = module_symbol(m, entry)->name;
    do
        name = arena_format(&m->arena, "%s.entry", name);
    while (module_find(m, name));
    Type buffer = TYPE_PTR;
    return module_add(m, name, SYMBOL_FUNCTION, type_function(m, TYPE_VOID, &buffer, 1, false));
}

SymbolId entry_prepare(Module *m, SymbolId entry)
{
    const Symbol *symbol = module_symbol(m, entry);
    const TypeInfo *signature = type_info(m, symbol->type);
    if (signature_scalars(m, signature) > MAX_WRAPPED_SCALARS)
        return NO_SYMBOL;
    if (!entry_needs_wrapper(m, entry))
        return entry;

    SymbolId id = declare_wrapper(m, entry);
    module_symbol(m, id)->attrs = same_processor(m, symbol->attrs);
    Func *f = func_define(m, id);
    Wrapper w = {builder_at_end(f, ENTRY_BLOCK)};
    IdList arguments = {0};
    for (uint32_t i = 0; i < signature->count; i++)
        VEC_PUSH(&arguments, load_slots(&w, signature->members[i]));
    Value call = build_call(&w.builder, symbol->type, const_symbol(f, entry), arguments.items,
                            arguments.count);
    AttrList attrs = *attrs_get(m, symbol->attrs);
    attrs.function = (Attrs){0};
    inst_at(f, call)->attrs = attrs_intern(m, &attrs);
    store_slots(&w, call);
    build_ret(&w.builder, NO_VALUE);
    VEC_FREE(&arguments);
    return id;
}

/* Calling */

static WideInt placed_bits(const Scalar *scalar, const ObjectList *objects)
{
    WideInt bits = scalar->bits;
    if (scalar->object)
        bits.words[0] += objects->items[scalar->object - 1].address;
    return bits;
}

static Scalar *placed_scalars(Datum argument, Outcome *outcome)
{
    argument = datum_copy(&outcome->arena, argument);
    for (uint32_t i = 0; i < argument.count; i++)
        argument.scalars[i].bits = placed_bits(&argument.scalars[i], &outcome->objects);
    return argument.scalars;
}

static MachineResult call_directly(const EntryCall *call, const AbiLayout *layout, Outcome *outcome)
{
    MachineCall frame;
    machine_begin_call(call->machine, call->address, layout->stack_bytes, &frame);
    Registers *registers = &frame.registers;
    uint64_t result_address = 0;
    for (uint32_t i = 0; i < layout->arguments.count; i++) {
        const AbiPart *part = &layout->arguments.items[i];
        const Scalar *scalars =
            placed_scalars(call->input->arguments.items[part->argument], outcome);
        uint64_t word = scalars->bits.words[0];
        if (machine_accessible(call->machine, word, false) < part->copied_bytes)
            return (MachineResult){MACHINE_FAULTED, .reason = "a byval argument cannot be read"};
        if (part->argument + 1 == layout->returned_address)
            result_address = word;
        passing_give(part, scalars, registers, frame.stack_arguments);
    }
    if (layout->announces_vectors)
        *(uint8_t *)&registers->integers[X86_RAX] = (uint8_t)layout->vectors_used;
    MachineResult result = machine_run_call(call->machine, &frame, call->host);
    if (result.end != MACHINE_RETURNED)
        return result;
    if (layout->returned_address && registers->integers[X86_RAX] != result_address)
        return (MachineResult){MACHINE_BROKE_CONVENTION, .reason = "sret pointer not left in rax"};
    for (uint32_t i = 0; i < layout->result.count; i++)
        passing_take(&layout->result.items[i], outcome->result.scalars, registers, 0);
    return result;
}

static MachineResult call_wrapper(const EntryCall *call, const TypeInfo *signature,
                                  Outcome *outcome)
{
    uint64_t size = signature_scalars(call->module, signature) * WRAPPER_SLOT_SIZE;
    WideInt *slot = machine_allocate(call->machine, size, WRAPPER_SLOT_SIZE);
    if (!slot)
        return (MachineResult){MACHINE_STACK_OVERFLOW, .reason = "out of memory"};
    Word buffer = {.bits = (uintptr_t)slot};
    for (uint32_t i = 0; i < call->input->arguments.count; i++) {
        Datum argument = call->input->arguments.items[i];
        for (uint32_t k = 0; k < argument.count; k++)
            *slot++ = placed_bits(&argument.scalars[k], &outcome->objects);
    }
    MachineResult result =
        machine_call(call->machine, call->wrapper_address, &buffer, 1, call->host);
    for (uint32_t k = 0; k < outcome->result.count; k++)
        outcome->result.scalars[k].bits = *slot++;
    return result;
}

MachineResult entry_call(const EntryCall *call, Outcome *outcome)
{
    const TypeInfo *signature =
        type_info(call->module, module_symbol(call->module, call->entry)->type);
    outcome->result = datum_new(&outcome->arena, call->module, signature->element);
    AbiSignature types = abi_function_signature(call->module, call->entry);
    AbiLayout layout;
    if (abi_layout(&outcome->arena, machine_abi(call->machine), &types, &layout))
        return call_wrapper(call, signature, outcome);
    return call_directly(call, &layout, outcome);
}
