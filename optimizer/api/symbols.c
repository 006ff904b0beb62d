/* Data of a module, and functions that can be replaced. */
#include "optimizer/api/builder.h"
#include "optimizer/support/bits.h"

#include <string.h>

enum { MAX_DATA_ALIGN = 1 << 16, POINTER_ALIGN = 8 };

static Symbol *define_data(Module *m, SymbolId id, const void *bytes, size_t size, size_t align)
{
    Symbol *symbol = module_symbol(m, id);
    symbol->type = type_array(m, TYPE_I8, size);
    symbol->align = align;
    symbol->data = ARENA_NEW(&m->arena, Data);
    symbol->data->bytes = bytes && size ? arena_copy(&m->arena, bytes, size) : NULL;
    return symbol;
}

bool assay_define_data(AssayModule *module, const char *name, const void *bytes, size_t size,
                       size_t align, bool writable)
{
    Module *m = module->ir;
    if (!is_power_of_two(align) || align > MAX_DATA_ALIGN)
        api_fail(module, "%s: the alignment of @%s is no power of two up to %d", __func__, name,
                 MAX_DATA_ALIGN);
    if (size > MAX_IMAGE_SIZE)
        api_fail(module, "%s: @%s is too large", __func__, name);
    SymbolId id = module_find(m, name);
    const Symbol *old = id ? module_symbol(m, id) : NULL;
    if (old && (old->kind != SYMBOL_VARIABLE || old->data || old->verbatim))
        api_fail(module, "%s: @%s is already defined, or is a function", __func__, name);
    if (assay_error(module))
        return false;
    module->grew_since_optimized = true;
    id = id ? id : module_add(m, name, SYMBOL_VARIABLE, TYPE_I8);
    define_data(m, id, bytes, size, align)->flags = writable ? 0 : SYMBOL_CONSTANT;
    return true;
}

static SymbolId add_unused_name(Module *m, const char *stem, SymbolKind kind, Type type)
{
    const char *name = stem;
    for (uint32_t number = m->symbols.count; module_find(m, name); number++)
        name = arena_format(&m->arena, "%s.%u", stem, number);
    return module_add(m, name, kind, type);
}

AssayValue assay_string(AssayBuilder *b, const char *text)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    Module *m = b->module->ir;
    SymbolId id = add_unused_name(m, ".string", SYMBOL_VARIABLE, TYPE_I8);
    Symbol *symbol = define_data(m, id, text, strlen(text) + 1, 1);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->flags = SYMBOL_CONSTANT | SYMBOL_UNNAMED_ADDR;
    return const_symbol(b->at.f, id);
}

/* A replaceable function calls whatever a variable points to. That starts as its old body. */

static SymbolId move_body(Module *m, SymbolId id)
{
    Symbol *from = module_symbol(m, id);
    SymbolId moved = add_unused_name(m, arena_format(&m->arena, "%s.original", from->name),
                                     SYMBOL_FUNCTION, from->type);
    Symbol *to = module_symbol(m, moved);
    to->linkage = LINKAGE_INTERNAL;
    to->attrs = from->attrs;
    to->body = from->body;
    to->body->symbol = moved;
    from->body = NULL;
    return moved;
}

static SymbolId add_target_variable(Module *m, const char *name, SymbolId first_target)
{
    SymbolId id = module_add(m, name, SYMBOL_VARIABLE, TYPE_PTR);
    Data *data = module_symbol(m, id)->data = ARENA_NEW(&m->arena, Data);
    DataRelocation address = {.size = sizeof(uint64_t), .symbol = first_target};
    data->relocations = arena_copy(&m->arena, &address, sizeof address);
    data->relocation_count = 1;
    return id;
}

static void build_forwarder(Module *m, SymbolId id, SymbolId variable)
{
    Symbol *symbol = module_symbol(m, id);
    AttrList passing = *attrs_get(m, symbol->attrs);
    passing.function = (Attrs){0}; /* what the old body promised does not bind the next */
    symbol->attrs = attrs_intern(m, &passing);
    Func *f = func_define(m, id);
    Builder at = builder_at_end(f, ENTRY_BLOCK);
    Value target = build_load(&at, TYPE_PTR, const_symbol(f, variable), POINTER_ALIGN);
    inst_at(f, target)->flags |= FLAG_VOLATILE;
    Value call = build_call(&at, symbol->type, target, NULL, 0);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        operand_append(f, call, func_arg(i));
    inst_at(f, call)->attrs = symbol->attrs;
    inst_at(f, call)->flags |= FLAG_TAIL;
    build_ret(&at, func_result_type(f) == TYPE_VOID ? NO_VALUE : call);
}

bool assay_allow_replacing(AssayModule *module, const char *name)
{
    if (!api_is_complete(module, __func__))
        return false;
    Module *m = module->ir;
    SymbolId id = module_find(m, name);
    if (!id || !module_symbol(m, id)->body)
        return api_fail(module, "%s: no function @%s is defined", __func__, name);
    if (type_info(m, module_symbol(m, id)->type)->variadic)
        return api_fail(module, "%s: @%s is variadic", __func__, name);
    const char *variable = arena_format(&module->arena, TARGET_PREFIX "%s", name);
    if (module_find(m, variable))
        return true;
    if (module->level)
        return api_fail(module, "%s: @%s may have been inlined; call this before assay_optimize",
                        __func__, name);
    build_forwarder(m, id, add_target_variable(m, variable, move_body(m, id)));
    return true;
}
