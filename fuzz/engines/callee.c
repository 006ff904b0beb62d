/* A stub knows which function was called, but not from where. So it reads as many variadic
 * arguments as have the same types at every call that could have led to it. */
#include "fuzz/engines/callee.h"

#include "fuzz/engines/passing.h"
#include "optimizer/ir/inst.h"

#include <stdio.h>

static bool may_call(const Func *f, Value v, SymbolId symbol)
{
    return value_op(f, v) == OP_CALL &&
           inst_at(f, v)->aux == module_symbol(f->module, symbol)->type &&
           (!call_callee(f, v) || call_callee(f, v) == symbol);
}

static void keep_what_is_shared(AbiSignature *shared, const AbiSignature *other)
{
    uint32_t fixed = (uint32_t)type_info(shared->module, shared->function)->count, count = 0;
    bool same_attributes = shared->site == other->site;
    for (; count < MIN(shared->variadic_count, other->variadic_count); count++) {
        AttrBits bits = attrs_parameter(shared->site, fixed + count)->bits |
                        attrs_parameter(other->site, fixed + count)->bits;
        if (shared->variadic[count] != other->variadic[count] ||
            (bits & ATTR_BYVAL && !same_attributes))
            break;
    }
    shared->variadic_count = count;
    if (!same_attributes)
        shared->site = &no_attrs;
}

UnknownCallee callee_describe(Arena *arena, const Abi *abi, const Module *m, SymbolId symbol)
{
    UnknownCallee callee = {m, symbol, abi_function_signature(m, symbol)};
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++) {
            if (!may_call(f, v, symbol))
                continue;
            AbiSignature site = abi_call_signature(arena, f, v);
            site.declared = callee.signature.declared;
            if (callee.signature.site)
                keep_what_is_shared(&callee.signature, &site);
            else
                callee.signature = site;
        }
    }
    while ((callee.undefined = abi_layout(arena, abi, &callee.signature, &callee.layout)) &&
           callee.signature.variadic_count)
        callee.signature.variadic_count--;
    return callee;
}

/* The scalars of all arguments, joined. `first` gets the index at which each argument starts. */
static Datum blank_arguments(Arena *arena, const AbiSignature *signature, uint32_t **first)
{
    const TypeInfo *type = type_info(signature->module, signature->function);
    uint32_t fixed = (uint32_t)type->count, count = fixed + signature->variadic_count;
    VEC(Scalar) scalars = {0};
    *first = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        Datum argument = datum_new(arena, signature->module,
                                   i < fixed ? type->members[i] : signature->variadic[i - fixed]);
        (*first)[i] = scalars.count;
        for (uint32_t k = 0; k < argument.count; k++)
            ARENA_PUSH(arena, &scalars, argument.scalars[k]);
    }
    return (Datum){scalars.count, scalars.items};
}

static bool end_run(Library *library, RunEnd end, const char *name, const char *why)
{
    snprintf(library->outcome->reason, sizeof library->outcome->reason, "a call of @%s with %s",
             name, why);
    library->outcome->end = end;
    return false;
}

static void record_copy(Arena *arena, Event *event, uint32_t scalar, uint64_t size)
{
    if (!event->pointed_to.items) {
        event->pointed_to.count = event->arguments.count;
        event->pointed_to.items = ARENA_ARRAY(arena, OutcomeObject, event->arguments.count);
    }
    uint64_t address = event->arguments.scalars[scalar].bits.words[0];
    event->pointed_to.items[scalar] =
        (OutcomeObject){NULL, address, size, arena_copy(arena, machine_pointer(address), size)};
}

static bool announces_vectors(const AbiLayout *layout, const Registers *registers)
{
    uint8_t count = (uint8_t)registers->integers[X86_RAX];
    return count >= layout->vectors_used && count <= VECTOR_ARGUMENTS;
}

static bool have_same_types(Datum a, Datum b)
{
    for (uint32_t i = 0; i < MIN(a.count, b.count); i++)
        if (a.scalars[i].type != b.scalars[i].type)
            return false;
    return a.count == b.count;
}

/* A solver's counterexample may say what the latest event returns. */
static void take_given_answer(const Library *library, const RunInput *input, Datum result)
{
    const CallAnswer *answer = input->answers.items, *end = answer + input->answers.count;
    while (answer < end && (answer->function || answer->event + 1 != library->call_events))
        answer++;
    for (uint32_t k = 0;
         answer < end && have_same_types(answer->result, result) && k < result.count; k++) {
        Scalar given = answer->result.scalars[k];
        result.scalars[k].bits = given.bits;
        if (given.object)
            result.scalars[k].bits.words[0] +=
                library->outcome->objects.items[given.object - 1].address;
    }
}

bool callee_answer(const UnknownCallee *callee, Library *library, const RunInput *input,
                   HostCall *call)
{
    const AbiLayout *layout = &callee->layout;
    Arena *arena = &library->outcome->arena;
    if (callee->undefined)
        return end_run(library, END_UNSUPPORTED, call->name, callee->undefined);
    if (machine_accessible(call->machine, call->stack_arguments, true) < layout->stack_bytes)
        return end_run(library, END_UNDEFINED, call->name, "too few arguments on the stack");
    if (layout->announces_vectors && !announces_vectors(layout, call->registers))
        return end_run(library, END_UNDEFINED, call->name, "a wrong count of vectors in al");

    uint32_t *first;
    Event event = {EVENT_CALL, .arguments = blank_arguments(arena, &callee->signature, &first)};
    for (uint32_t i = 0; i < layout->arguments.count; i++) {
        const AbiPart *part = &layout->arguments.items[i];
        passing_take(part, event.arguments.scalars + first[part->argument], call->registers,
                     call->stack_arguments);
        if (part->copied_bytes)
            record_copy(arena, &event, first[part->argument], part->copied_bytes);
    }
    const Module *m = callee->module;
    Datum result = datum_new(arena, m, type_info(m, callee->signature.function)->element);
    uint64_t earlier = library->call_events;
    if (!library_call_unknown(library, m, callee->symbol, event, result))
        return false;
    if (library->call_events != earlier && input->answers.count)
        take_given_answer(library, input, result);

    /* Stack arguments are the callee's to overwrite. */
    memset(machine_pointer(call->stack_arguments), (uint8_t)machine_junk(call->machine),
           layout->stack_bytes);
    for (uint32_t i = 0; i < layout->result.count; i++)
        passing_give(&layout->result.items[i], result.scalars, call->returned, 0);
    if (layout->returned_address)
        call->returned->integers[X86_RAX] =
            event.arguments.scalars[first[layout->returned_address - 1]].bits.words[0];
    call->wrote_registers = true;
    return true;
}
