/* Emits a module's variables, aliases, constructors and destructors into an Object. Everything is
 * placed before anything is relocated, since a difference of addresses needs both its ends. */
#include "optimizer/backend/object.h"

#include <string.h>

enum { MAX_DATA_ALIGN = 1 << 28, POINTER_SIZE = 8 };

static const ObjectSymbol *placed(Object *object, const Module *m, SymbolId id)
{
    ObjectSymbolId symbol = object_symbol(object, m, id);
    return &object->symbols.items[symbol];
}

static bool place_variable(Object *object, const Module *m, SymbolId id, uint64_t *total,
                           Diagnostic *error)
{
    const Symbol *symbol = module_symbol(m, id);
    uint64_t size = type_size(m, symbol->type), align = placed(object, m, id)->align;
    *total += size + align;
    if (*total > MAX_IMAGE_SIZE || align > MAX_DATA_ALIGN)
        return diagnose(error, symbol->line, 0, "with @%s, the variables take more than %u MiB",
                        symbol->name, (unsigned)(MAX_IMAGE_SIZE >> 20));
    SectionId section = object_data_section(object, m, id);
    SectionKind kind = object_section(object, section)->kind;
    bool has_bytes = kind != SECTION_ZEROS && kind != SECTION_THREAD_ZEROS;
    uint64_t offset = object_align(object, section, align);
    object_append(object, section, has_bytes ? symbol->data->bytes : NULL, size);
    if (size == 0 && !symbol->section)
        object_append(object, section, NULL, 1); /* to keep its address its own */
    object_define(object, object_symbol(object, m, id), section, offset, size);
    return true;
}

static bool place_alias(Object *object, const Module *m, SymbolId id, Diagnostic *error)
{
    const Symbol *alias = module_symbol(m, id);
    SymbolId target = id;
    uint64_t offset = 0;
    for (uint32_t steps = 0; module_symbol(m, target)->kind == SYMBOL_ALIAS; steps++) {
        const Data *data = module_symbol(m, target)->data;
        if (!data || steps == m->symbols.count)
            break;
        offset += (uint64_t)data->relocations[0].addend;
        target = data->relocations[0].symbol;
    }
    ObjectSymbol named = *placed(object, m, target);
    if (named.section == SECTION_UNDEFINED)
        return diagnose(error, alias->line, 0, "alias @%s leads to no definition", alias->name);
    ObjectSymbolId symbol = object_symbol(object, m, id);
    object_define(object, symbol, named.section, named.offset + offset,
                  offset < named.size ? named.size - offset : 0);
    object->symbols.items[symbol].is_function = named.is_function;
    return true;
}

static bool relocate_field(Object *object, const Module *m, SymbolId id, DataRelocation field,
                           Diagnostic *error)
{
    const Symbol *symbol = module_symbol(m, id);
    ObjectSymbol home = *placed(object, m, id);
    Relocation relocation = {(uint32_t)(home.offset + field.offset),
                             field.size == 4 ? RELOCATE_ABSOLUTE_32 : RELOCATE_ABSOLUTE_64,
                             object_symbol(object, m, field.symbol), field.addend};
    if (field.size != 4 && field.size < POINTER_SIZE)
        return diagnose(error, symbol->line, 0, "@%s holds an address in %u bytes", symbol->name,
                        field.size);
    if (field.minus != NO_SYMBOL) {
        ObjectSymbol minus = *placed(object, m, field.minus);
        const ObjectSymbol *plus = placed(object, m, field.symbol);
        if (minus.section != SECTION_UNDEFINED && minus.section == plus->section) {
            uint64_t difference = plus->offset - minus.offset + (uint64_t)field.addend;
            memcpy(object_section(object, home.section)->bytes.items + relocation.offset,
                   &difference, MIN(field.size, sizeof difference));
            return true;
        }
        if (minus.section != home.section)
            return diagnose(error, symbol->line, 0,
                            "@%s subtracts the address of @%s, which is in another section",
                            symbol->name, minus.name);
        relocation.kind = field.size == 4 ? RELOCATE_RELATIVE_32 : RELOCATE_RELATIVE_64;
        relocation.addend = (int64_t)((uint64_t)field.addend + relocation.offset - minus.offset);
    }
    object_relocate(object, home.section, relocation);
    return true;
}

/* The list is an array of {i32 priority, ptr function, ptr unused}. */
static void add_initializers(Object *object, const Module *m, const char *name, SectionKind kind)
{
    SymbolId id = module_find(m, name);
    const Symbol *list = id == NO_SYMBOL ? NULL : module_symbol(m, id);
    if (!list || !list->data || type_kind(m, list->type) != KIND_ARRAY)
        return;
    uint64_t stride = type_size(m, type_info(m, list->type)->element);
    for (uint32_t i = 0; i < list->data->relocation_count; i++) {
        DataRelocation field = list->data->relocations[i];
        if (field.offset % stride != POINTER_SIZE)
            continue;
        uint32_t priority = 0;
        if (list->data->bytes)
            memcpy(&priority, list->data->bytes + field.offset - POINTER_SIZE, sizeof priority);
        SectionId section = kind;
        if (priority < DEFAULT_PRIORITY) {
            const char *base = object_section(object, kind)->name;
            section = object_named_section(
                object, arena_format(&object->arena, "%s.%05u", base, priority), kind);
            object_section(object, section)->priority = priority;
        }
        uint32_t offset = (uint32_t)object_align(object, section, POINTER_SIZE);
        object_append(object, section, NULL, POINTER_SIZE);
        object_relocate(
            object, section,
            (Relocation){offset, RELOCATE_ABSOLUTE_64, object_symbol(object, m, field.symbol)});
    }
}

static bool is_emitted_as(const Module *m, SymbolId id, SymbolKind kind)
{
    return module_symbol(m, id)->kind == kind && symbol_is_emitted(m, id);
}

bool object_add_data(Object *object, const Module *m, Diagnostic *error)
{
    uint64_t total = section_size(object_section(object, SECTION_TEXT));
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->unsupported && symbol->verbatim_defines)
            return diagnose(error, symbol->line, 0, "@%s is unsupported: %s", symbol->name,
                            symbol->unsupported);
        if (is_emitted_as(m, id, SYMBOL_VARIABLE) && !place_variable(object, m, id, &total, error))
            return false;
    }
    EACH_SYMBOL (id, m)
        if (is_emitted_as(m, id, SYMBOL_ALIAS) && !place_alias(object, m, id, error))
            return false;
    EACH_SYMBOL (id, m) {
        if (!is_emitted_as(m, id, SYMBOL_VARIABLE))
            continue;
        const Data *data = module_symbol(m, id)->data;
        for (uint32_t i = 0; i < data->relocation_count; i++)
            if (!relocate_field(object, m, id, data->relocations[i], error))
                return false;
    }
    add_initializers(object, m, "llvm.global_ctors", SECTION_CONSTRUCTORS);
    add_initializers(object, m, "llvm.global_dtors", SECTION_DESTRUCTORS);
    return true;
}
