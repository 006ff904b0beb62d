/* The proof reads a symbol's linkage and alignment, a variable's first contents and a constant's
 * from the module. This shows that the object has the same. */
#include "machine-code/lift/state.h"

enum { DEEPEST_POINTER = 4 };

static bool matches_within(Lifter *l, SymbolId id, Place place, uint32_t depth);

static const ObjectSymbol *object_symbol_of(const Lifter *l, SymbolId id)
{
    const IdList *symbol_of = &l->object->symbol_of;
    bool has_one = id < symbol_of->count && symbol_of->items[id];
    return has_one ? &l->object->symbols.items[symbol_of->items[id]] : NULL;
}

static bool is_start_of(Lifter *l, Place place, SymbolId id, uint32_t depth)
{
    const ObjectSymbol *symbol = object_symbol_of(l, id);
    if (place.kind == PLACE_GLOBAL)
        return place.base == id && !place.offset;
    if (symbol)
        return place.kind == PLACE_SECTION && place.base == symbol->section &&
               place.offset == (int64_t)symbol->offset;
    return place.kind == PLACE_SECTION && module_symbol(l->m, id)->data &&
           depth < DEEPEST_POINTER && matches_within(l, id, place, depth + 1);
}

static bool has_pointer(Lifter *l, SymbolId id, Place start, const DataRelocation *wanted,
                        uint32_t depth)
{
    int64_t at = start.offset + (int64_t)wanted->offset;
    const Relocation *found =
        section_relocation(object_section(l->object, start.base), (Span){at, at + 1});
    RelocationKind kind = wanted->size == sizeof(uint64_t)
                              ? wanted->minus ? RELOCATE_RELATIVE_64 : RELOCATE_ABSOLUTE_64
                          : wanted->minus ? RELOCATE_RELATIVE_32
                                          : RELOCATE_ABSOLUTE_32;
    if (!found || found->offset != at || found->kind != kind ||
        (wanted->minus && wanted->minus != id))
        return false;
    Place target = place_of_relocation(l, found);
    target.offset -= wanted->addend + (wanted->minus ? (int64_t)wanted->offset : 0);
    return is_start_of(l, target, wanted->symbol, depth);
}

static bool has_bytes(const Section *section, const Data *data, uint64_t start, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++) {
        uint8_t byte = start + i < section->bytes.count ? section->bytes.items[start + i] : 0;
        if ((data->states ? data->states[i] : data->fill) == BYTE_DEFINED &&
            byte != (data->bytes ? data->bytes[i] : 0))
            return false;
    }
    return true;
}

static uint32_t relocations_in(const Section *section, uint64_t start, uint64_t size)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < section->relocations.count; i++)
        count += section->relocations.items[i].offset - start < size;
    return count;
}

static bool matches_within(Lifter *l, SymbolId id, Place place, uint32_t depth)
{
    const Symbol *symbol = module_symbol(l->m, id);
    const Section *section = object_section(l->object, place.base);
    uint64_t start = (uint64_t)place.offset, size = type_size(l->m, symbol->type);
    uint64_t align = symbol->align ? symbol->align : type_align(l->m, symbol->type);
    bool is_writable = section->kind == SECTION_DATA || section->kind == SECTION_ZEROS;
    if (place.offset < 0 || start + size > section_size(section) || start % align ||
        !place_reaches(place, (Span){place.offset, (int64_t)(start + size)}) ||
        MAX(section->align, 1) < align || !(is_writable || symbol->flags & SYMBOL_CONSTANT) ||
        !has_bytes(section, symbol->data, start, size) ||
        relocations_in(section, start, size) != symbol->data->relocation_count)
        return false;
    for (uint32_t i = 0; i < symbol->data->relocation_count; i++)
        if (!has_pointer(l, id, place, &symbol->data->relocations[i], depth))
            return false;
    return true;
}

bool data_matches(Lifter *l, SymbolId id, Place place)
{
    SectionKind kind = object_section(l->object, place.base)->kind;
    return (kind == SECTION_CONSTANTS || kind == SECTION_RELOCATED_CONSTANTS) &&
           matches_within(l, id, place, 0);
}

static Span extent(const Lifter *l, SymbolId id)
{
    int64_t start = (int64_t)object_symbol_of(l, id)->offset;
    return (Span){start, start + (int64_t)type_size(l->m, module_symbol(l->m, id)->type)};
}

static bool may_merge(const Symbol *a, const Symbol *b)
{
    return a->flags & b->flags & SYMBOL_CONSTANT && (a->flags | b->flags) & SYMBOL_UNNAMED_ADDR;
}

static bool shares_bytes(const Lifter *l, SymbolId id)
{
    EACH_SYMBOL (other, l->m) {
        const Symbol *symbol = module_symbol(l->m, other);
        const ObjectSymbol *defined = other == id ? NULL : object_symbol_of(l, other);
        if (defined && symbol->kind == SYMBOL_VARIABLE && type_is_sized(l->m, symbol->type) &&
            defined->section == object_symbol_of(l, id)->section &&
            spans_overlap(extent(l, id), extent(l, other)) &&
            !may_merge(symbol, module_symbol(l->m, id)))
            return true;
    }
    return false;
}

static bool is_aligned(const Lifter *l, const ObjectSymbol *defined, uint64_t align)
{
    return !align || (defined->offset % align == 0 &&
                      MAX(object_section(l->object, defined->section)->align, 1) >= align);
}

static bool is_defined_right(Lifter *l, SymbolId id)
{
    const Symbol *symbol = module_symbol(l->m, id);
    const ObjectSymbol *defined = object_symbol_of(l, id);
    /* One without a symbol was found by its contents. */
    if (!defined)
        return true;
    if (defined->section == SECTION_UNDEFINED)
        return symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    if (defined->binding != linkage_binding(module_symbol(l->source->original, id)->linkage))
        return false;
    if (symbol->kind == SYMBOL_FUNCTION)
        return is_aligned(l, defined, symbol->align);
    return defined->binding == BINDING_COMMON ||
           (matches_within(l, id, place_of_symbol(defined), 0) && !shares_bytes(l, id));
}

void data_check(Lifter *l, SymbolId id)
{
    IdList pending = {0};
    ARENA_PUSH(&l->arena, &pending, id);
    while (pending.count && !l->trouble) {
        id = VEC_POP(&pending);
        const Symbol *symbol = module_symbol(l->m, id);
        if (symbol->flags & SYMBOL_THREAD_LOCAL)
            lift_give_up(l, "a thread-local variable");
        if (l->trouble || !(symbol->body || (symbol->kind == SYMBOL_VARIABLE && symbol->data)) ||
            idmap_get(&l->checked, id))
            continue;
        idmap_put(&l->checked, id, 1);
        if (!is_defined_right(l, id)) {
            lift_give_up(l, "the object's definition of @%s is not the module's", symbol->name);
            l->lifted->is_unsupported = false;
        }
        for (uint32_t i = 0; symbol->data && i < symbol->data->relocation_count; i++)
            ARENA_PUSH(&l->arena, &pending, symbol->data->relocations[i].symbol);
    }
}
