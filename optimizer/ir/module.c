#include "optimizer/ir/module.h"

#include "optimizer/ir/func.h"

#include <string.h>

Module *module_new(void)
{
    Module *m = heap_alloc(sizeof *m);
    VEC_PUSH(&m->symbols, ARENA_NEW(&m->arena, Symbol));
    Diagnostic unused;
    module_set_layout(m, "", &unused);
    return m;
}

static const char *clone_string(Module *m, const char *string)
{
    return string ? arena_string(&m->arena, string, strlen(string)) : NULL;
}

static void *clone_bytes(Module *m, const void *bytes, size_t size)
{
    return bytes ? arena_copy(&m->arena, bytes, size) : NULL;
}

static const TypeInfo *clone_type(Module *m, const TypeInfo *original)
{
    TypeInfo *info = clone_bytes(m, original, sizeof *original);
    bool has_members = info->kind == KIND_STRUCT || info->kind == KIND_FUNCTION;
    info->members = clone_bytes(m, info->members, has_members ? info->count * sizeof(Type) : 0);
    info->offsets = clone_bytes(m, info->offsets, info->count * sizeof(uint64_t));
    info->name = clone_string(m, info->name);
    return info;
}

static Symbol *clone_symbol(Module *m, const Symbol *original)
{
    Symbol *symbol = clone_bytes(m, original, sizeof *original);
    symbol->name = clone_string(m, symbol->name);
    symbol->section = clone_string(m, symbol->section);
    symbol->unsupported = clone_string(m, symbol->unsupported);
    symbol->verbatim = clone_string(m, symbol->verbatim);
    if (symbol->body) {
        symbol->body = func_clone(symbol->body);
        symbol->body->module = m;
        symbol->body->unmodelled = clone_string(m, symbol->body->unmodelled);
    }
    if (symbol->data) {
        Data *data = symbol->data = clone_bytes(m, symbol->data, sizeof *data);
        data->bytes = clone_bytes(m, data->bytes, type_size(m, symbol->type));
        data->states = clone_bytes(m, data->states, type_size(m, symbol->type));
        data->relocations =
            clone_bytes(m, data->relocations, data->relocation_count * sizeof(DataRelocation));
    }
    return symbol;
}

void module_copy_named_metadata(Module *to, const Module *from)
{
    for (uint32_t i = 0; i < from->named_metadata.count; i++) {
        NamedMetadata named = from->named_metadata.items[i];
        VEC_PUSH(&to->named_metadata,
                 (NamedMetadata){clone_string(to, named.name), metadata_intern(to, named.tuple)});
    }
}

Module *module_clone(const Module *m)
{
    Module *copy = heap_alloc(sizeof *copy);
    copy->triple = clone_string(copy, m->triple);
    copy->layout_text = clone_string(copy, m->layout_text);
    copy->unsupported = clone_string(copy, m->unsupported);
    copy->layout = m->layout;
    copy->type_index = idmap_clone(&m->type_index);
    copy->symbol_index = idmap_clone(&m->symbol_index);
    for (uint32_t i = 0; i < m->types.count; i++)
        VEC_PUSH(&copy->types, clone_type(copy, m->types.items[i]));
    for (uint32_t i = 0; i < m->attr_lists.count; i++)
        attrs_intern(copy, m->attr_lists.items[i]);
    copy->has_queries = m->has_queries;
    copy->has_attachments = m->has_attachments;
    module_copy_named_metadata(copy, m);
    for (uint32_t i = 0; i < m->symbols.count; i++)
        VEC_PUSH(&copy->symbols, clone_symbol(copy, m->symbols.items[i]));
    return copy;
}

void module_free(Module *m)
{
    if (!m)
        return;
    EACH_SYMBOL (id, m)
        func_free(module_symbol(m, id)->body);
    VEC_FREE(&m->symbols);
    VEC_FREE(&m->types);
    VEC_FREE(&m->attr_lists);
    VEC_FREE(&m->metadata);
    VEC_FREE(&m->named_metadata);
    idmap_free(&m->metadata_index);
    idmap_free(&m->symbol_index);
    idmap_free(&m->type_index);
    idmap_free(&m->attrs_index);
    arena_free(&m->arena);
    free(m);
}

Architecture module_architecture(const Module *m)
{
    if (!m->triple || !*m->triple)
        return ARCH_UNSTATED;
    if (strstr(m->triple, "x86_64") == m->triple)
        return ARCH_X86_64;
    if (strstr(m->triple, "aarch64") == m->triple || strstr(m->triple, "arm64") == m->triple)
        return ARCH_AARCH64;
    return ARCH_OTHER;
}

SymbolId module_find(const Module *m, const char *name)
{
    return module_find_bytes(m, name, strlen(name));
}

/* The index keeps the entries of renamed and deleted symbols; they just no longer match. */
SymbolId module_find_bytes(const Module *m, const char *name, size_t length)
{
    uint64_t hash = hash_bytes(name, length);
    IDMAP_EACH (id, &m->symbol_index, hash) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->kind != SYMBOL_DELETED && strlen(symbol->name) == length &&
            !memcmp(symbol->name, name, length))
            return id;
    }
    return NO_SYMBOL;
}

SymbolId module_add(Module *m, const char *name, SymbolKind kind, Type type)
{
    SymbolId id = m->symbols.count;
    VEC_PUSH(&m->symbols, ARENA_NEW(&m->arena, Symbol));
    module_rename(m, id, name);
    module_symbol(m, id)->kind = kind;
    module_symbol(m, id)->type = type;
    return id;
}

SymbolId module_declare(Module *m, const char *name, Type type)
{
    SymbolId id = module_find(m, name);
    return id ? id : module_add(m, name, SYMBOL_FUNCTION, type);
}

void module_rename(Module *m, SymbolId id, const char *name)
{
    CHECK(module_find(m, name) == NO_SYMBOL);
    module_symbol(m, id)->name = clone_string(m, name);
    idmap_add(&m->symbol_index, hash_bytes(name, strlen(name)), id);
}

void module_delete(Module *m, SymbolId id)
{
    Symbol *symbol = module_symbol(m, id);
    func_free(symbol->body);
    *symbol = (Symbol){.name = symbol->name, .kind = SYMBOL_DELETED};
}

bool symbol_is_interposable(const Symbol *symbol)
{
    return symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_LINKONCE ||
           symbol->linkage == LINKAGE_COMMON || symbol->linkage == LINKAGE_EXTERN_WEAK ||
           (symbol->flags & SYMBOL_INTERPOSABLE);
}

uint64_t symbol_align(const Module *m, const Symbol *symbol)
{
    enum { LARGE_ALIGN = 16 };
    if (symbol->align || symbol->kind != SYMBOL_VARIABLE)
        return MAX(symbol->align, 1);
    bool placed_here =
        symbol->data && (symbol->linkage == LINKAGE_EXTERNAL || symbol_is_local(symbol));
    if (!placed_here)
        return type_align(m, symbol->type);
    return MAX(type_preferred_align(m, symbol->type),
               type_size(m, symbol->type) > LARGE_ALIGN ? LARGE_ALIGN : 1);
}
