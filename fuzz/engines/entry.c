/* Carries a function's arguments into a machine and its result out.
 *
 * A signature of plain words is called directly, with junk in every bit that the convention leaves
 * open. Any other goes through a wrapper in IR, which reads each scalar from a slot of a buffer and
 * writes the result's scalars to the slots that follow. */
#include "fuzz/engines/entry.h"

#include "fuzz/engines/cpu.h"
#include "optimizer/ir/builder.h"

#include <string.h>

enum { SLOT_SIZE = sizeof(WideInt), MAX_WRAPPED_SCALARS = 1024 };

static bool is_plain_word(Type t)
{
    return t == TYPE_I1 || t == TYPE_I8 || t == TYPE_I16 || t == TYPE_I32 || t == TYPE_I64 ||
           t == TYPE_PTR || type_is_float(t);
}

static bool takes_plain_words(const Module *m, const Symbol *symbol)
{
    const TypeInfo *signature = type_info(m, symbol->type);
    const AttrList *attrs = attrs_get(m, symbol->attrs);
    for (uint32_t i = 0; i < signature->count; i++)
        if (!is_plain_word(signature->members[i]) ||
            attrs_parameter(attrs, i)->bits & (ATTR_BYVAL | ATTR_SRET))
            return false;
    return signature->element == TYPE_VOID || is_plain_word(signature->element);
}

static uint64_t signature_scalars(const Module *m, const TypeInfo *signature)
{
    uint64_t count = type_scalar_count(m, signature->element);
    for (uint32_t i = 0; i < signature->count; i++)
        count += type_scalar_count(m, signature->members[i]);
    return count;
}

/* The wrapper */

typedef struct Wrapper {
    Builder builder;
    uint32_t next_slot;
} Wrapper;

static Value next_slot_address(Wrapper *w)
{
    Value offset = const_int(w->builder.f, TYPE_I64, (int64_t)w->next_slot++ * SLOT_SIZE);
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
    if (takes_plain_words(m, symbol))
        return entry;

    SymbolId id = declare_wrapper(m, entry);
    Func *f = func_define(m, id);
    Wrapper w = {builder_at_end(f, ENTRY_BLOCK)};
    IdList arguments = {0};
    for (uint32_t i = 0; i < signature->count; i++)
        VEC_PUSH(&arguments, load_slots(&w, signature->members[i]));
    Value call = build_call(&w.builder, symbol->type, const_symbol(f, entry), arguments.items,
                            arguments.count);
    inst_at(f, call)->attrs = symbol->attrs;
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

static Word word_for(Type t, AttrBits attributes, uint64_t bits)
{
    uint32_t promised = t == TYPE_I1 ? 8 : scalar_bits(t);
    if (promised < 32 && attributes & (ATTR_SIGNEXT | ATTR_ZEROEXT)) {
        promised = 32;
        bits = attributes & ATTR_SIGNEXT ? (uint64_t)sign_extend(bits, scalar_bits(t)) : bits;
    }
    return (Word){type_is_float(t), (bits & low_mask(promised)) | (JUNK & ~low_mask(promised))};
}

static MachineResult call_directly(const EntryCall *call, Outcome *outcome)
{
    const AttrList *attrs =
        attrs_get(call->module, module_symbol(call->module, call->entry)->attrs);
    uint32_t count = call->input->arguments.count;
    Word *words = ARENA_ARRAY(&outcome->arena, Word, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const Scalar *scalar = call->input->arguments.items[i].scalars;
        words[i] = word_for(scalar->type, attrs_parameter(attrs, i)->bits,
                            placed_bits(scalar, &outcome->objects).words[0]);
    }
    MachineResult result = machine_call(call->machine, call->address, words, count, call->host);
    if (outcome->result.count) {
        Type t = outcome->result.scalars->type;
        *outcome->result.scalars =
            scalar_of(t, type_is_float(t) ? result.floating : result.integer);
    }
    return result;
}

static MachineResult call_wrapper(const EntryCall *call, const TypeInfo *signature,
                                  Outcome *outcome)
{
    uint64_t size = signature_scalars(call->module, signature) * SLOT_SIZE;
    WideInt *slot = machine_allocate(call->machine, size, SLOT_SIZE);
    if (!slot)
        return (MachineResult){MACHINE_STACK_OVERFLOW, .reason = "out of memory"};
    Word buffer = {.bits = (uintptr_t)slot};
    for (uint32_t i = 0; i < call->input->arguments.count; i++) {
        Datum argument = call->input->arguments.items[i];
        for (uint32_t k = 0; k < argument.count; k++)
            *slot++ = placed_bits(&argument.scalars[k], &outcome->objects);
    }
    MachineResult result = machine_call(call->machine, call->address, &buffer, 1, call->host);
    for (uint32_t k = 0; k < outcome->result.count; k++)
        outcome->result.scalars[k].bits = *slot++;
    return result;
}

MachineResult entry_call(const EntryCall *call, Outcome *outcome)
{
    const TypeInfo *signature =
        type_info(call->module, module_symbol(call->module, call->entry)->type);
    outcome->result = datum_new(&outcome->arena, call->module, signature->element);
    return call->wrapped ? call_wrapper(call, signature, outcome) : call_directly(call, outcome);
}
