/* Chooses the section of each definition. */
#include "optimizer/backend/object.h"

#include <elf.h>
#include <string.h>

/* A larger constant of zeros is left writable, so as to take no room in the file. */
enum { MAX_STORED_ZEROS = 1 << 16 };

/* The linker turns a protection on only if every object has such a note. */
void object_note_protections(Object *object)
{
    enum { OWNER_GNU = 0x554e47, PROPERTY_SIZE = 16 };
    uint32_t property = object->architecture == ARCH_AARCH64 ? GNU_PROPERTY_AARCH64_FEATURE_1_AND
                                                             : GNU_PROPERTY_X86_FEATURE_1_AND;
    const uint32_t note[] = {sizeof "GNU", PROPERTY_SIZE,       NT_GNU_PROPERTY_TYPE_0, OWNER_GNU,
                             property,     sizeof(Protections), object->protections,    0};
    SectionId section = object_named_section(object, ".note.gnu.property", SECTION_CONSTANTS);
    object_align(object, section, sizeof(uint64_t));
    object_append(object, section, note, sizeof note);
}

void object_note_retained(Object *object, const Module *m)
{
    const Data *list = module_symbol(m, module_find(m, "llvm.used"))->data;
    for (uint32_t i = 0; list && i < list->relocation_count; i++)
        idmap_put(&object->retained, list->relocations[i].symbol, true);
}

/* The `section`, or else the one from `#pragma clang section`, or NULL. */
static const char *stated_name(const Module *m, const Symbol *symbol, AttrKind pragma)
{
    return symbol->section ? symbol->section
                           : attrs_value(&attrs_get(m, symbol->attrs)->function, pragma);
}

static SectionId choose(Object *object, const Module *m, SymbolId id, SectionKind kind,
                        const char *name, bool apart)
{
    bool retained = object->for_file && idmap_get(&object->retained, id);
    if (!name && (apart || retained)) {
        const char *own = module_symbol(m, id)->name;
        name = arena_format(&object->arena, "%s.%s", object_section(object, kind)->name,
                            own + (*own == '\1' || *own == '.'));
    }
    SectionId section = name ? object_named_section(object, name, kind) : kind;
    object_section(object, section)->flags |= retained ? SECTION_RETAINED : 0;
    return section;
}

SectionId object_code_section(Object *object, const Module *m, SymbolId id)
{
    if (!object->for_file)
        return SECTION_TEXT;
    const char *name = stated_name(m, module_symbol(m, id), STRING_ATTRIBUTE_IMPLICIT_SECTION_NAME);
    return choose(object, m, id, SECTION_TEXT, name, object->function_sections);
}

static bool is_all_zeros(const Data *data, uint64_t size)
{
    if (data->relocation_count)
        return false;
    for (uint64_t i = 0; data->bytes && i < size; i++)
        if (data->bytes[i])
            return false;
    return true;
}

/* Differences of addresses are settled by the static linker; addresses only at load time. */
static bool holds_addresses(const Data *data)
{
    for (uint32_t i = 0; i < data->relocation_count; i++)
        if (data->relocations[i].minus == NO_SYMBOL)
            return true;
    return false;
}

static SectionKind kind_of_variable(const Symbol *symbol, bool zeros)
{
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        return zeros ? SECTION_THREAD_ZEROS : SECTION_THREAD_DATA;
    if (!(symbol->flags & SYMBOL_CONSTANT))
        return zeros ? SECTION_ZEROS : SECTION_DATA;
    return holds_addresses(symbol->data) ? SECTION_RELOCATED_CONSTANTS : SECTION_CONSTANTS;
}

/* The name is `family`, or that followed by a dot and more. */
static bool belongs_to(const char *name, const char *family)
{
    size_t length = strlen(family);
    return !strncmp(name, family, length) && (!name[length] || name[length] == '.');
}

/* Some names tell the linker what a section is. Any other that is not constant is plain data, so
 * that variables which share a name share a section. */
static SectionKind kind_in_section(const Object *object, const Symbol *symbol, bool zeros)
{
    const char *name = symbol->section;
    if (belongs_to(name, ".init_array") || belongs_to(name, ".fini_array"))
        return name[1] == 'i' ? SECTION_CONSTRUCTORS : SECTION_DESTRUCTORS;
    SectionKind kind =
        kind_of_variable(symbol, zeros && (belongs_to(name, ".bss") || belongs_to(name, ".tbss")));
    if (kind == SECTION_CONSTANTS && object->for_file && belongs_to(name, ".text"))
        return SECTION_TEXT;
    bool is_constant = kind == SECTION_CONSTANTS || kind == SECTION_RELOCATED_CONSTANTS;
    return is_constant && belongs_to(name, ".data") ? SECTION_DATA : kind;
}

SectionId object_data_section(Object *object, const Module *m, SymbolId id)
{
    static const AttrKind pragmas[SECTION_KIND_COUNT] = {
        [SECTION_CONSTANTS] = STRING_ATTRIBUTE_RODATA_SECTION,
        [SECTION_RELOCATED_CONSTANTS] = STRING_ATTRIBUTE_RELRO_SECTION,
        [SECTION_DATA] = STRING_ATTRIBUTE_DATA_SECTION,
        [SECTION_ZEROS] = STRING_ATTRIBUTE_BSS_SECTION,
    };
    const Symbol *symbol = module_symbol(m, id);
    uint64_t size = type_size(m, symbol->type);
    bool zeros = is_all_zeros(symbol->data, size);
    if (symbol->section)
        return choose(object, m, id, kind_in_section(object, symbol, zeros), symbol->section, true);
    SectionKind kind = kind_of_variable(symbol, zeros);
    const char *name = pragmas[kind] ? stated_name(m, symbol, pragmas[kind]) : NULL;
    if (!name && kind == SECTION_CONSTANTS && zeros && size > MAX_STORED_ZEROS)
        kind = SECTION_ZEROS;
    return choose(object, m, id, kind, name,
                  object->data_sections && symbol->linkage != LINKAGE_COMMON);
}
