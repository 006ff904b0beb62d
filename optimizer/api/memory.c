/* The builder's loads, stores and calls. Each path remembers its last few accesses; only two with
 * one base can be told apart here, and the optimizer does the rest. */
#include "optimizer/api/builder.h"

#include <string.h>

enum { STACK_ALIGN = 16 };

static KnownMemory *known_memory(const AssayBuilder *b)
{
    return &built_block(b, b->at.block)->memory;
}

static void remember(AssayBuilder *b, KnownAccess access)
{
    KnownMemory *known = known_memory(b);
    if (known->count == REMEMBERED_ACCESSES)
        memmove(known->accesses, known->accesses + 1, --known->count * sizeof access);
    known->accesses[known->count++] = access;
}

static int64_t access_end(const Func *f, KnownAccess access)
{
    return access.offset + (int64_t)type_store_size(f->module, value_type(f, access.value));
}

static void forget_overlapping(AssayBuilder *b, KnownAccess store)
{
    KnownMemory *known = known_memory(b);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < known->count; i++) {
        KnownAccess old = known->accesses[i];
        if (old.base == store.base &&
            (access_end(b->at.f, old) <= store.offset || access_end(b->at.f, store) <= old.offset))
            known->accesses[kept++] = old;
    }
    known->count = kept;
}

static Value address_of(AssayBuilder *b, Value base, int32_t offset)
{
    if (!offset)
        return base;
    Value distance = const_int(b->at.f, TYPE_I64, offset);
    return builder_share(b, build_gep(&b->at, 0, TYPE_I8, base, distance));
}

AssayValue assay_stack(AssayBuilder *b, uint32_t size)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    Func *f = b->at.f;
    Builder entry = {.f = f, .block = ENTRY_BLOCK, .before = block_at(f, ENTRY_BLOCK)->first};
    return build_alloca(&entry, type_array(f->module, TYPE_I8, size), STACK_ALIGN);
}

AssayValue assay_element(AssayBuilder *b, AssayValue base, AssayValue index, uint32_t stride)
{
    if (!builder_enter_path(b, __func__) || !builder_check(b, base, TYPE_PTR, "the base") ||
        !builder_check(b, index, TYPE_I64, "the index"))
        return NO_VALUE;
    Type element = type_array(b->module->ir, TYPE_I8, stride);
    return builder_share(b, build_gep(&b->at, 0, element, base, index));
}

AssayValue assay_load(AssayBuilder *b, AssayType type, AssayValue base, int32_t offset)
{
    if (!builder_enter_path(b, __func__) || !builder_check(b, base, TYPE_PTR, "the base"))
        return NO_VALUE;
    Type loaded = builder_type(b, type);
    if (loaded == TYPE_VOID)
        return builder_fail(b, "type mismatch: void cannot be loaded");
    const KnownMemory *known = known_memory(b);
    for (uint32_t i = 0; i < known->count; i++) {
        KnownAccess old = known->accesses[i];
        if (old.base == base && old.offset == offset && value_type(b->at.f, old.value) == loaded)
            return old.value;
    }
    Value v = build_load(&b->at, loaded, address_of(b, base, offset), 1);
    remember(b, (KnownAccess){base, offset, v});
    return v;
}

void assay_store(AssayBuilder *b, AssayValue base, int32_t offset, AssayValue value)
{
    if (!builder_enter_path(b, __func__) || !builder_check(b, base, TYPE_PTR, "the base") ||
        !builder_check(b, value, TYPE_VOID, "the value"))
        return;
    build_store(&b->at, address_of(b, base, offset), value, 1);
    KnownAccess store = {base, offset, value};
    forget_overlapping(b, store);
    remember(b, store);
}

static void build_bulk(AssayBuilder *b, Op op, Value to, Value source, Value size)
{
    if (!builder_check(b, to, TYPE_PTR, "the destination") ||
        !builder_check(b, source, op == OP_MEMSET ? TYPE_I8 : TYPE_PTR, "the source") ||
        !builder_check(b, size, TYPE_I64, "the size"))
        return;
    known_memory(b)->count = 0;
    build(&b->at, op, TYPE_VOID, (Value[]){to, source, size}, 3);
}

void assay_copy(AssayBuilder *b, AssayValue to, AssayValue from, AssayValue size)
{
    if (builder_enter_path(b, __func__))
        build_bulk(b, OP_MEMMOVE, to, from, size);
}

void assay_fill(AssayBuilder *b, AssayValue to, AssayValue byte, AssayValue size)
{
    if (builder_enter_path(b, __func__))
        build_bulk(b, OP_MEMSET, to, byte, size);
}

typedef struct CallRequest {
    const char *caller;
    AssayType result;
    const Value *arguments;
    uint32_t count;
    uint32_t fixed;
    bool variadic;
} CallRequest;

/* TYPE_VOID after an error. */
static Type call_type(AssayBuilder *b, CallRequest request)
{
    if (!builder_enter_path(b, request.caller))
        return TYPE_VOID;
    if (request.fixed > request.count)
        return builder_fail(b, "%u arguments for %u fixed parameters", request.count,
                            request.fixed);
    Type *types = ARENA_ARRAY(&b->arena, Type, request.count);
    for (uint32_t i = 0; i < request.count; i++) {
        if (!builder_check(b, request.arguments[i], TYPE_VOID, "an argument"))
            return TYPE_VOID;
        types[i] = value_type(b->at.f, request.arguments[i]);
        if (scalar_bits(types[i]) < 32 || (types[i] == TYPE_FLOAT && i >= request.fixed))
            return builder_fail(b, "type mismatch: argument %u is %s; widen it to %s", i,
                                builder_type_name(types[i]),
                                types[i] == TYPE_FLOAT ? "f64" : "i32");
    }
    return type_function(b->module->ir, builder_type(b, request.result), types, request.fixed,
                         request.variadic);
}

static Value call(AssayBuilder *b, Type type, Value callee, CallRequest request)
{
    known_memory(b)->count = 0;
    Value v = build_call(&b->at, type, callee, request.arguments, request.count);
    return value_type(b->at.f, v) == TYPE_VOID ? NO_VALUE : v;
}

static Value call_name(AssayBuilder *b, const char *name, CallRequest request)
{
    Type type = call_type(b, request);
    if (type == TYPE_VOID)
        return NO_VALUE;
    SymbolId id = module_declare(b->module->ir, name, type);
    const Symbol *callee = module_symbol(b->module->ir, id);
    if (callee->kind == SYMBOL_FUNCTION ? callee->type != type : callee->data != NULL)
        return builder_fail(b, "type mismatch: @%s has another type", name);
    return call(b, type, const_symbol(b->at.f, id), request);
}

static Value call_pointer(AssayBuilder *b, Value function, CallRequest request)
{
    Type type = call_type(b, request);
    if (type == TYPE_VOID || !builder_check(b, function, TYPE_PTR, "the function"))
        return NO_VALUE;
    return call(b, type, function, request);
}

AssayValue assay_call(AssayBuilder *b, AssayType result, const char *name,
                      const AssayValue *arguments, uint32_t count)
{
    return call_name(b, name, (CallRequest){__func__, result, arguments, count, count});
}

AssayValue assay_call_indirect(AssayBuilder *b, AssayType result, AssayValue function,
                               const AssayValue *arguments, uint32_t count)
{
    return call_pointer(b, function, (CallRequest){__func__, result, arguments, count, count});
}

AssayValue assay_call_variadic(AssayBuilder *b, AssayType result, const char *name,
                               const AssayValue *arguments, uint32_t count, uint32_t fixed)
{
    return call_name(b, name,
                     (CallRequest){__func__, result, arguments, count, fixed, .variadic = true});
}

AssayValue assay_call_variadic_indirect(AssayBuilder *b, AssayType result, AssayValue function,
                                        const AssayValue *arguments, uint32_t count, uint32_t fixed)
{
    return call_pointer(b, function,
                        (CallRequest){__func__, result, arguments, count, fixed, .variadic = true});
}
