/* Building an Object: its sections, its literal pool, and its symbols for the module's. */
#include "optimizer/backend/object.h"

#include "optimizer/support/bits.h"

#include <string.h>

enum { X86_TRAP = 0xcc, VECTOR_ALIGN = 16 };

static const char *const section_names[SECTION_KIND_COUNT] = {
    [SECTION_UNDEFINED] = "",
    [SECTION_TEXT] = ".text",
    [SECTION_CONSTANTS] = ".rodata",
    [SECTION_RELOCATED_CONSTANTS] = ".data.rel.ro",
    [SECTION_DATA] = ".data",
    [SECTION_ZEROS] = ".bss",
    [SECTION_THREAD_DATA] = ".tdata",
    [SECTION_THREAD_ZEROS] = ".tbss",
    [SECTION_CONSTRUCTORS] = ".init_array",
    [SECTION_DESTRUCTORS] = ".fini_array",
};

static void add_section(Object *object, const char *name, SectionKind kind)
{
    SectionId id = object->sections.count;
    VEC_PUSH(&object->sections, (Section){name, kind, .align = 1, .priority = DEFAULT_PRIORITY,
                                          .symbol = id < SECTION_KIND_COUNT ? id : 0});
}

Object *object_new(Architecture architecture)
{
    Object *object = heap_alloc(sizeof *object);
    object->architecture = architecture;
    for (SectionKind kind = 0; kind < SECTION_KIND_COUNT; kind++) {
        add_section(object, section_names[kind], kind);
        VEC_PUSH(&object->symbols,
                 (ObjectSymbol){section_names[kind], .section = kind, .align = 1});
    }
    return object;
}

void object_free(Object *object)
{
    if (!object)
        return;
    for (SectionId id = 0; id < object->sections.count; id++) {
        VEC_FREE(&object_section(object, id)->bytes);
        VEC_FREE(&object_section(object, id)->relocations);
    }
    VEC_FREE(&object->sections);
    VEC_FREE(&object->symbols);
    VEC_FREE(&object->symbol_of);
    idmap_free(&object->constants);
    idmap_free(&object->section_index);
    idmap_free(&object->retained);
    arena_free(&object->arena);
    free(object);
}

SectionId object_named_section(Object *object, const char *name, SectionKind kind)
{
    if (strcmp(section_names[kind], name) == 0)
        return kind;
    uint64_t key = hash_bytes(name, strlen(name));
    IDMAP_EACH (id, &object->section_index, key) {
        const Section *section = object_section(object, id);
        if (section->kind == kind && strcmp(section->name, name) == 0)
            return id;
    }
    idmap_add(&object->section_index, key, object->sections.count);
    add_section(object, arena_string(&object->arena, name, strlen(name)), kind);
    return object->sections.count - 1;
}

ObjectSymbolId object_section_symbol(Object *object, SectionId id)
{
    Section *section = object_section(object, id);
    if (!section->symbol) {
        section->symbol = object->symbols.count;
        VEC_PUSH(&object->symbols, (ObjectSymbol){section->name, .section = id, .align = 1});
    }
    return section->symbol;
}

Relocation object_local_reference(Object *object, ObjectSymbolId id, RelocationKind kind,
                                  uint32_t offset)
{
    ObjectSymbol symbol = object->symbols.items[id];
    return (Relocation){offset, kind, object_section_symbol(object, symbol.section),
                        (int64_t)symbol.offset};
}

/* Returns the offset of the new bytes. */
static uint64_t append_filled(Section *section, int byte, uint64_t size)
{
    uint64_t offset = section_size(section);
    if (section->kind == SECTION_ZEROS || section->kind == SECTION_THREAD_ZEROS) {
        section->zeros += size;
    } else if (size) {
        VEC_RESERVE(&section->bytes, size);
        memset(section->bytes.items + offset, byte, size);
        section->bytes.count += (uint32_t)size;
    }
    return offset;
}

uint64_t object_align(Object *object, SectionId id, uint64_t align)
{
    Section *section = object_section(object, id);
    /* Zeros are a trap on AArch64 already. */
    bool x86_code = section->kind == SECTION_TEXT && object->architecture == ARCH_X86_64;
    uint64_t size = section_size(section);
    section->align = MAX(section->align, align);
    append_filled(section, x86_code ? X86_TRAP : 0, align_up(size, align) - size);
    return section_size(section);
}

uint64_t object_append(Object *object, SectionId id, const void *bytes, size_t size)
{
    Section *section = object_section(object, id);
    uint64_t offset = append_filled(section, 0, size);
    if (bytes && size)
        memcpy(section->bytes.items + offset, bytes, size);
    return offset;
}

void object_relocate(Object *object, SectionId section, Relocation relocation)
{
    VEC_PUSH(&object_section(object, section)->relocations, relocation);
}

uint32_t object_constant(Object *object, const void *bytes, uint32_t size)
{
    const ByteList *pool = &object_section(object, SECTION_CONSTANTS)->bytes;
    uint64_t key = hash_bytes(bytes, size) / 32 * 32 + size;
    IDMAP_EACH (end, &object->constants, key)
        if (memcmp(pool->items + end - size, bytes, size) == 0)
            return end - size;
    object_align(object, SECTION_CONSTANTS, size);
    uint32_t offset = (uint32_t)object_append(object, SECTION_CONSTANTS, bytes, size);
    idmap_add(&object->constants, key, offset + size);
    return offset;
}

bool symbol_is_emitted(const Module *m, SymbolId id)
{
    const Symbol *symbol = module_symbol(m, id);
    return (symbol->body || symbol->data) && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY &&
           symbol->linkage != LINKAGE_APPENDING;
}

bool object_reaches_directly(const Object *object, const Module *m, SymbolId id)
{
    const Symbol *symbol = module_symbol(m, id);
    if (symbol_is_emitted(m, id))
        return !object->for_file || symbol_is_dso_local(symbol);
    return object->for_file && (symbol->flags & SYMBOL_HIDDEN) &&
           symbol->linkage != LINKAGE_EXTERN_WEAK;
}

Binding linkage_binding(Linkage linkage)
{
    switch (linkage) {
    case LINKAGE_INTERNAL:
    case LINKAGE_PRIVATE: return BINDING_LOCAL;
    case LINKAGE_LINKONCE:
    case LINKAGE_LINKONCE_ODR:
    case LINKAGE_WEAK:
    case LINKAGE_WEAK_ODR:
    case LINKAGE_EXTERN_WEAK: return BINDING_WEAK;
    case LINKAGE_COMMON: return BINDING_COMMON;
    default: return BINDING_GLOBAL;
    }
}

/* A long variable whose definition is surely this one is aligned for vectors. */
static uint64_t alignment_of(const Module *m, SymbolId id, Binding binding)
{
    const Symbol *symbol = module_symbol(m, id);
    if (!symbol_is_emitted(m, id))
        return 1;
    if (symbol->kind != SYMBOL_VARIABLE)
        return symbol_align(m, symbol);
    bool free_to_raise =
        (binding == BINDING_LOCAL || binding == BINDING_GLOBAL) && !symbol->section;
    uint64_t align = symbol_align(m, symbol);
    return free_to_raise && type_size(m, symbol->type) >= VECTOR_ALIGN ? MAX(align, VECTOR_ALIGN)
                                                                       : align;
}

ObjectSymbolId object_symbol(Object *object, const Module *m, SymbolId id)
{
    while (object->symbol_of.count <= id)
        VEC_PUSH(&object->symbol_of, 0);
    if (object->symbol_of.items[id])
        return object->symbol_of.items[id];
    const Symbol *symbol = module_symbol(m, id);
    /* A leading \01 asks for the rest of the name exactly as it stands. */
    const char *name = symbol->name + (symbol->name[0] == '\1');
    ObjectSymbol added = {
        .name = arena_string(&object->arena, name, strlen(name)),
        .binding = linkage_binding(symbol->linkage),
        .flags = symbol->flags,
        .is_function = type_kind(m, symbol->type) == KIND_FUNCTION,
    };
    added.align = alignment_of(m, id, added.binding);
    VEC_PUSH(&object->symbols, added);
    return object->symbol_of.items[id] = object->symbols.count - 1;
}

void object_define(Object *object, ObjectSymbolId id, SectionId section, uint64_t offset,
                   uint64_t size)
{
    ObjectSymbol *symbol = &object->symbols.items[id];
    symbol->section = section;
    symbol->offset = offset;
    symbol->size = size;
}

ObjectSymbolId object_find(const Object *object, const char *name)
{
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        if (strcmp(object->symbols.items[id].name, name) == 0)
            return id;
    return 0;
}
