/* Chooses one symbol for each name, declares them all, and only then copies bodies and data, whose
 * references therefore find the chosen ones by name. */
#include "fuzz/compilers/link_modules.h"

#include "optimizer/ir/import.h"

#include <string.h>

typedef struct Linker {
    const LinkedPart *parts;
    uint32_t count;
    Module *linked;
    IdList *part_of;
    Diagnostic *error;
} Linker;

/* The highest wins. */
typedef enum Strength {
    WEAK_REFERENCE,
    REFERENCE,
    INLINE_COPY,
    WEAK_DEFINITION,
    COMMON_DEFINITION,
    DEFINITION,
} Strength;

static Strength strength_of(const Symbol *symbol)
{
    switch (symbol->linkage) {
    case LINKAGE_EXTERN_WEAK: return WEAK_REFERENCE;
    case LINKAGE_AVAILABLE_EXTERNALLY: return INLINE_COPY;
    case LINKAGE_COMMON: return COMMON_DEFINITION;
    case LINKAGE_LINKONCE:
    case LINKAGE_LINKONCE_ODR:
    case LINKAGE_WEAK:
    case LINKAGE_WEAK_ODR: return WEAK_DEFINITION;
    default:
        return symbol->body || symbol->data || symbol->verbatim_defines ? DEFINITION : REFERENCE;
    }
}

static Symbol *symbol_in(const Linker *l, uint32_t part, const char *name)
{
    SymbolId id = module_find(l->parts[part].module, name);
    return id ? module_symbol(l->parts[part].module, id) : NULL;
}

static bool is_named_elsewhere(const Linker *l, uint32_t part, const char *name)
{
    for (uint32_t other = 0; other < l->count; other++)
        if (other != part && symbol_in(l, other, name))
            return true;
    return false;
}

static void rename_clashing_locals(const Linker *l, uint32_t part)
{
    Module *m = l->parts[part].module;
    EACH_SYMBOL (id, m) {
        const char *name = module_symbol(m, id)->name;
        if (!symbol_is_local(module_symbol(m, id)) || !is_named_elsewhere(l, part, name))
            continue;
        do
            name = arena_format(&m->arena, "%s.%u", name, part);
        while (module_find(m, name) || is_named_elsewhere(l, part, name));
        module_rename(m, id, name);
    }
}

static uint64_t size_in(const Linker *l, uint32_t part, const Symbol *symbol)
{
    return type_size(l->parts[part].module, symbol->type);
}

/* `*best` comes in as the first part that has the name. */
static bool choose_part(const Linker *l, const char *name, uint32_t *best)
{
    for (uint32_t part = *best + 1; part < l->count; part++) {
        const Symbol *chosen = symbol_in(l, *best, name), *rival = symbol_in(l, part, name);
        if (!rival || strength_of(rival) < strength_of(chosen))
            continue;
        if (strength_of(chosen) == DEFINITION)
            return diagnose(l->error, 0, 0, "@%.100s is defined in both %s and %s", name,
                            l->parts[*best].name, l->parts[part].name);
        if (strength_of(rival) > strength_of(chosen) ||
            (strength_of(rival) == COMMON_DEFINITION &&
             size_in(l, part, rival) > size_in(l, *best, chosen)))
            *best = part;
    }
    return true;
}

static bool declare_symbols_of(const Linker *l, uint32_t part)
{
    const Module *m = l->parts[part].module;
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        uint32_t best = part;
        if (module_find(l->linked, symbol->name))
            continue;
        if (symbol->linkage != LINKAGE_APPENDING && !symbol_is_local(symbol) &&
            !choose_part(l, symbol->name, &best))
            return false;
        const Module *from = l->parts[best].module;
        SymbolId added =
            module_import_declaration(l->linked, from, module_find(from, symbol->name));
        module_symbol(l->linked, added)->line = symbol_in(l, best, symbol->name)->line;
        while (l->part_of->count <= added)
            VEC_PUSH(l->part_of, best);
    }
    return true;
}

/* Lengthens `array`, such as llvm.global_ctors, by the elements of another part's. */
static bool append_elements(const Linker *l, Symbol *array, uint32_t part, const Symbol *more)
{
    Module *m = l->linked;
    const Module *from = l->parts[part].module;
    Type type = type_import(m, from, more->type);
    if (more->linkage != LINKAGE_APPENDING || !array->data || !more->data ||
        type_kind(m, array->type) != KIND_ARRAY || type_kind(m, type) != KIND_ARRAY ||
        type_info(m, type)->element != type_info(m, array->type)->element)
        return diagnose(l->error, 0, 0, "@%.100s of %s cannot be appended to the others",
                        array->name, l->parts[part].name);
    const Data *halves[] = {array->data, module_import_data(m, from, more)};
    const uint64_t sizes[] = {type_size(m, array->type), type_size(m, type)};
    Data *data = array->data = ARENA_NEW(&m->arena, Data);
    data->bytes = arena_alloc(&m->arena, sizes[0] + sizes[1] + 1);
    data->relocations = ARENA_ARRAY(&m->arena, DataRelocation,
                                    halves[0]->relocation_count + halves[1]->relocation_count);
    for (uint32_t i = 0; i < 2; i++) {
        if (halves[i]->bytes)
            memcpy(data->bytes + i * sizes[0], halves[i]->bytes, sizes[i]);
        for (uint32_t k = 0; k < halves[i]->relocation_count; k++) {
            data->relocations[data->relocation_count] = halves[i]->relocations[k];
            data->relocations[data->relocation_count++].offset += i * sizes[0];
        }
    }
    array->type = type_array(m, type_info(m, type)->element,
                             type_info(m, array->type)->count + type_info(m, type)->count);
    return true;
}

static bool define_symbol(const Linker *l, SymbolId id)
{
    Symbol *symbol = module_symbol(l->linked, id);
    uint32_t part = l->part_of->items[id];
    module_import_definition(l->linked, l->parts[part].module, symbol_in(l, part, symbol->name));
    while (symbol->linkage == LINKAGE_APPENDING && ++part < l->count) {
        const Symbol *more = symbol_in(l, part, symbol->name);
        if (more && !append_elements(l, symbol, part, more))
            return false;
    }
    return true;
}

static bool check_target(const Linker *l, uint32_t part)
{
    const Module *first = l->parts->module, *m = l->parts[part].module;
    if (m->unsupported)
        return diagnose(l->error, 0, 0, "%s is unsupported: %s", l->parts[part].name,
                        m->unsupported);
    return (module_architecture(m) == module_architecture(first) &&
            memcmp(&m->layout, &first->layout, sizeof m->layout) == 0) ||
           diagnose(l->error, 0, 0, "%s and %s differ in target or data layout", l->parts->name,
                    l->parts[part].name);
}

static bool link_all(const Linker *l)
{
    for (uint32_t part = l->count; part--;) {
        if (!check_target(l, part))
            return false;
        rename_clashing_locals(l, part);
    }
    for (uint32_t part = 0; part < l->count; part++)
        if (!declare_symbols_of(l, part))
            return false;
    EACH_SYMBOL (id, l->linked)
        if (!define_symbol(l, id))
            return false;
    return true;
}

Module *modules_link(const LinkedPart *parts, uint32_t count, IdList *part_of, Diagnostic *error)
{
    Linker linker = {parts, count, module_new_like(parts->module), part_of, error};
    if (link_all(&linker))
        return linker.linked;
    module_free(linker.linked);
    return NULL;
}
