/* A symbol is declared when it is first mentioned, and gets its body or data from a work list. */
#include "optimizer/ir/import.h"

#include <string.h>

typedef struct Import {
    Module *to;
    const Module *from;
    IdList undefined; /* ids in `from` */
    bool keeps_lines;
    Arena *arena; /* of that list, or NULL */
} Import;

static const char *import_string(Module *to, const char *string)
{
    return string ? arena_string(&to->arena, string, strlen(string)) : NULL;
}

Module *module_new_like(const Module *m)
{
    Module *like = module_new();
    like->triple = import_string(like, m->triple);
    like->layout_text = import_string(like, m->layout_text);
    like->layout = m->layout;
    module_copy_named_metadata(like, m);
    return like;
}

static SymbolId import_symbol(Import *import, SymbolId id)
{
    if (!id)
        return NO_SYMBOL;
    Module *to = import->to;
    const Symbol *old = module_symbol(import->from, id);
    SymbolId known = module_find(to, old->name);
    if (known)
        return known;
    SymbolId added = module_add(to, old->name, old->kind, type_import(to, import->from, old->type));
    Symbol *symbol = module_symbol(to, added);
    symbol->linkage = old->linkage;
    symbol->flags = old->flags;
    symbol->align = old->align;
    symbol->address_space = old->address_space;
    symbol->line = old->line;
    symbol->attrs = attrs_import(to, import->from, old->attrs);
    symbol->section = import_string(to, old->section);
    symbol->unsupported = import_string(to, old->unsupported);
    symbol->verbatim = import_string(to, old->verbatim);
    symbol->verbatim_defines = old->verbatim_defines;
    ARENA_PUSH(import->arena, &import->undefined, id);
    return added;
}

static Data *import_data(Import *import, const Symbol *old)
{
    Arena *arena = &import->to->arena;
    Data *data = arena_copy(arena, old->data, sizeof *data);
    size_t size = data->bytes || data->states ? type_size(import->from, old->type) : 0;
    data->bytes = data->bytes ? arena_copy(arena, data->bytes, size) : NULL;
    data->states = data->states ? arena_copy(arena, data->states, size) : NULL;
    data->relocations = ARENA_ARRAY(arena, DataRelocation, data->relocation_count);
    for (uint32_t i = 0; i < data->relocation_count; i++) {
        DataRelocation *relocation = &data->relocations[i];
        *relocation = old->data->relocations[i];
        relocation->symbol = import_symbol(import, relocation->symbol);
        relocation->minus = import_symbol(import, relocation->minus);
    }
    return data;
}

static Value import_constant(const CloneMap *map, Value v)
{
    Import *import = map->context;
    const Func *old = map->from;
    Func *f = map->to;
    Type t = type_import(import->to, import->from, value_type(old, v));
    switch (value_op(old, v)) {
    case OP_CONST: return const_wide(f, t, const_words(old, v));
    case OP_UNDEF: return const_undef(f, t);
    case OP_POISON: return const_poison(f, t);
    case OP_ZERO: return const_zero(f, t);
    case OP_SYMBOL: return const_symbol(f, import_symbol(import, inst_at(old, v)->aux));
    default: break;
    }
    IdList members = {0};
    for (uint32_t i = 0; i < operand_count(old, v); i++)
        VEC_PUSH(&members, import_constant(map, operand(old, v, i)));
    Value aggregate = const_aggregate(f, t, members.items);
    VEC_FREE(&members);
    return aggregate;
}

static void import_inst(const CloneMap *map, Inst *inst)
{
    const Import *import = map->context;
    inst->type = type_import(import->to, import->from, inst->type);
    inst->attrs = attrs_import(import->to, import->from, inst->attrs);
    inst->line = import->keeps_lines ? inst->line : 0;
    if (inst->op == OP_ALLOCA || inst->op == OP_GEP || inst->op == OP_CALL)
        inst->aux = type_import(import->to, import->from, inst->aux);
    if (inst->op == OP_LOAD || inst->op == OP_STORE)
        inst->aux = NO_ATTRS;
}

CloneMap clone_map_across(const Func *from, Func *to, Arena *arena)
{
    Import import = {to->module, from->module, .keeps_lines = true, arena};
    CloneMap map = clone_map_new(from, to, arena);
    map.translate_constant = import_constant;
    map.translate_inst = import_inst;
    map.context = arena_copy(arena, &import, sizeof import);
    return map;
}

static Func *import_body(Import *import, const Func *old, SymbolId symbol)
{
    Func *f = func_new(import->to, symbol);
    func_symbol(f)->personality = import_symbol(import, func_symbol(old)->personality);
    f->unmodelled = import_string(import->to, old->unmodelled);
    CloneMap map = {old, f, .translate_constant = import_constant, .translate_inst = import_inst,
                    .context = import};
    for (uint32_t i = 0; i < old->parameter_count; i++) {
        const char *name = value_name(old, func_arg(i));
        inst_at(f, func_arg(i))->name = *name ? func_add_name(f, name, strlen(name)) : 0;
        idmap_put(&map.values, func_arg(i), func_arg(i));
    }
    idmap_put(&map.blocks, ENTRY_BLOCK, ENTRY_BLOCK);
    clone_body(&map);
    idmap_free(&map.values);
    idmap_free(&map.blocks);
    return f;
}

static void import_definition(Import *import, const Symbol *old)
{
    SymbolId id = module_find(import->to, old->name);
    if (old->data)
        module_symbol(import->to, id)->data = import_data(import, old);
    if (old->body)
        module_symbol(import->to, id)->body = import_body(import, old->body, id);
}

SymbolId module_import_declaration(Module *to, const Module *from, SymbolId id)
{
    Import import = {to, from};
    SymbolId added = import_symbol(&import, id);
    VEC_FREE(&import.undefined);
    return added;
}

void module_import_definition(Module *to, const Module *from, const Symbol *symbol)
{
    import_definition(&(Import){to, from, .keeps_lines = true}, symbol);
}

Data *module_import_data(Module *to, const Module *from, const Symbol *symbol)
{
    return import_data(&(Import){to, from}, symbol);
}

void module_import(Module *to, const Module *from, const Module *names)
{
    Import import = {to, from};
    EACH_SYMBOL (id, names)
        import_symbol(&import, module_find(from, module_symbol(names, id)->name));
    while (import.undefined.count)
        import_definition(&import, module_symbol(from, VEC_POP(&import.undefined)));
    VEC_FREE(&import.undefined);
}
