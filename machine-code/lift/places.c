/* Addresses that the linker fills in. Each stays a symbol and an offset until the end, when it
 * becomes the address of one of the module's globals. Which global is a guess where the object
 * names only a section, but the sum is the same address whichever is chosen. */
#include "machine-code/lift/state.h"

#include <inttypes.h>

enum { PAGE_BYTES = 4096, NEAR = 4096, MAX_POOL_BYTES = 1024 };

static bool same_place(Place a, Place b)
{
    return a.kind == b.kind && a.base == b.base && a.offset == b.offset && a.is_slot == b.is_slot &&
           a.is_page == b.is_page && a.piece.start == b.piece.start && a.piece.end == b.piece.end;
}

Value place_value(Lifter *l, Place place)
{
    uint64_t hash = hash_mix(hash_mix(place.kind, place.base), (uint64_t)place.offset);
    IDMAP_EACH (known, &l->place_values, hash)
        if (same_place(any_place_of(l, known), place))
            return known;
    Func *f = lifted_func(l);
    Builder top = {f, ENTRY_BLOCK, block_at(f, ENTRY_BLOCK)->first, l->at.line};
    Value x = build_unary(&top, OP_FREEZE, 0, const_poison(f, TYPE_I64));
    ARENA_PUSH(&l->arena, &l->places, place);
    idmap_put(&l->place_of, x, l->places.count);
    idmap_add(&l->place_values, hash, x);
    return x;
}

Place any_place_of(const Lifter *l, Value x)
{
    uint32_t index = idmap_get(&l->place_of, x);
    return index ? l->places.items[index - 1] : (Place){PLACE_NONE};
}

Place place_of(const Lifter *l, Value x)
{
    Place place = any_place_of(l, x);
    return place.is_slot || place.is_page ? (Place){PLACE_NONE} : place;
}

/* Relocations */

const Relocation *section_relocation(const Section *section, Span span)
{
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        const Relocation *relocation = &section->relocations.items[i];
        bool is_wide =
            relocation->kind == RELOCATE_ABSOLUTE_64 || relocation->kind == RELOCATE_RELATIVE_64;
        if (spans_overlap(span, (Span){relocation->offset, relocation->offset + (is_wide ? 8 : 4)}))
            return relocation;
    }
    return NULL;
}

Value lift_code_address(Lifter *l, int64_t distance)
{
    return place_value(l,
                       (Place){PLACE_SECTION, l->symbol->section, (int64_t)l->offset + distance});
}

static SymbolId module_symbol_of(const Lifter *l, ObjectSymbolId id)
{
    for (SymbolId i = 1; i < MIN(l->object->symbol_of.count, l->source->m->symbols.count); i++)
        if (l->object->symbol_of.items[i] == id)
            return i;
    return NO_SYMBOL;
}

Place place_of_symbol(const ObjectSymbol *symbol)
{
    return (Place){PLACE_SECTION, symbol->section, (int64_t)symbol->offset,
                   .piece = {(int64_t)symbol->piece_start, (int64_t)symbol->piece_end}};
}

Place place_of_relocation(const Lifter *l, const Relocation *relocation)
{
    const ObjectSymbol *symbol = &l->object->symbols.items[relocation->symbol];
    SymbolId global = module_symbol_of(l, relocation->symbol);
    if (global)
        return (Place){PLACE_GLOBAL, global, relocation->addend};
    if (symbol->section == SECTION_UNDEFINED)
        return (Place){PLACE_IMPORT, relocation->symbol, relocation->addend};
    Place place = place_of_symbol(symbol);
    place.offset += relocation->addend;
    return place;
}

static Place relocated(Lifter *l, const Relocation *relocation, int64_t extra)
{
    RelocationKind kind = relocation->kind;
    Place place = place_of_relocation(l, relocation);
    place.offset += extra;
    place.is_slot = kind == RELOCATE_X86_SLOT || kind == RELOCATE_A64_SLOT_PAGE ||
                    kind == RELOCATE_A64_SLOT_LOW;
    if (kind == RELOCATE_X86_TLS_SLOT || kind == RELOCATE_A64_TLS_SLOT_PAGE ||
        kind == RELOCATE_A64_TLS_SLOT_LOW)
        lift_give_up(l, "a thread-local variable");
    if (place.is_slot && relocation->addend + extra)
        lift_give_up(l, "an address beside a slot of the GOT");
    return place;
}

Value lift_relocated(Lifter *l, const Relocation *relocation, int64_t extra)
{
    return place_value(l, relocated(l, relocation, extra));
}

Value lift_page(Lifter *l, const Relocation *relocation)
{
    Place place = relocated(l, relocation, 0);
    place.is_page = true;
    return place_value(l, place);
}

static uint64_t base_alignment(const Lifter *l, Place place)
{
    if (place.kind == PLACE_SECTION)
        return MAX(object_section(l->object, place.base)->align, 1);
    const Symbol *symbol = place.kind == PLACE_GLOBAL ? module_symbol(l->m, place.base) : NULL;
    bool is_sized = symbol && symbol->kind == SYMBOL_VARIABLE && type_is_sized(l->m, symbol->type);
    return is_sized ? symbol_align(l->m, symbol) : 1;
}

Value lift_within_page(Lifter *l, Value page, const Relocation *relocation)
{
    Place known = any_place_of(l, page), place = relocated(l, relocation, 0);
    /* Two addresses in one aligned block are in one page. */
    uint64_t block = MIN(base_alignment(l, place), PAGE_BYTES);
    if (!known.is_page || known.kind != place.kind || known.base != place.base ||
        known.piece.start != place.piece.start || known.is_slot != place.is_slot ||
        (uint64_t)(known.offset ^ place.offset) >= block)
        lift_give_up(l, "the low bits of an address, added to something other than its page");
    /* The linker refuses bits that a scaled offset cannot hold. */
    bool is_scaled = relocation->kind >= RELOCATE_A64_ACCESS_LOW1 &&
                     relocation->kind <= RELOCATE_A64_ACCESS_LOW16;
    if (is_scaled &&
        (block | (uint64_t)place.offset) % (1U << (relocation->kind - RELOCATE_A64_ACCESS_LOW1)))
        lift_give_up(l, "a scaled offset to an address that may not be aligned");
    return place_value(l, place);
}

/* Constants */

static bool is_read_only(const Section *section)
{
    return section->kind == SECTION_CONSTANTS || section->kind == SECTION_RELOCATED_CONSTANTS ||
           section->kind == SECTION_TEXT;
}

Value load_constant(Lifter *l, Type t, Place place)
{
    if (place.is_slot && !place.is_page && t == TYPE_I64)
        return place_value(l, (Place){place.kind, place.base, place.offset, .piece = place.piece});
    if (place.kind != PLACE_SECTION || place.is_slot || place.is_page)
        return NO_VALUE;
    const Section *section = object_section(l->object, place.base);
    Span span = {place.offset, place.offset + t / 8};
    if (!is_read_only(section) || span.start < 0 || span.end > section->bytes.count)
        return NO_VALUE;
    if (!place_reaches(place, span))
        lift_give_up(l, "a load past the constant that its relocation names");
    const Relocation *relocation = section_relocation(section, span);
    if (relocation)
        return relocation->kind == RELOCATE_ABSOLUTE_64 && relocation->offset == span.start &&
                       t == TYPE_I64
                   ? lift_relocated(l, relocation, 0)
                   : NO_VALUE;
    uint64_t bits = 0;
    memcpy(&bits, section->bytes.items + span.start, t / 8);
    return lift_constant(l, t, bits);
}

/* Globals */

static uint64_t global_size(const Lifter *l, SymbolId id)
{
    const Symbol *symbol = module_symbol(l->m, id);
    return symbol->data ? type_size(l->m, symbol->type) : 0;
}

/* Of kind PLACE_NONE if the object does not say, and it has not been found. */
static Place definition_of(const Lifter *l, SymbolId id)
{
    const IdList *symbol_of = &l->object->symbol_of;
    const ObjectSymbol *symbol = id < symbol_of->count && symbol_of->items[id]
                                     ? &l->object->symbols.items[symbol_of->items[id]]
                                     : NULL;
    if (symbol && symbol->section != SECTION_UNDEFINED)
        return place_of_symbol(symbol);
    uint32_t section = idmap_get(&l->located, 2 * id);
    return section ? (Place){PLACE_SECTION, section, idmap_get(&l->located, 2 * id + 1) - 1}
                   : (Place){PLACE_NONE};
}

/* llc gives a private constant no symbol. Any copy of its bytes will do for it. */
static bool locate_by_contents(Lifter *l, SymbolId id, Place place, uint64_t distance)
{
    const Symbol *symbol = module_symbol(l->m, id);
    place.offset -= (int64_t)distance;
    if (!symbol->data || !(symbol->flags & SYMBOL_CONSTANT) || distance >= global_size(l, id) ||
        definition_of(l, id).kind || !data_matches(l, id, place))
        return false;
    idmap_put(&l->located, 2 * id, place.base);
    idmap_put(&l->located, 2 * id + 1, (uint32_t)place.offset + 1);
    return true;
}

/* 0 inside it, and UINT64_MAX in another section. */
static uint64_t distance_to(const Lifter *l, SymbolId id, Place place)
{
    Place start = definition_of(l, id);
    /* Only its name reaches a definition that the linker may pass over. */
    if (start.kind != place.kind || start.base != place.base ||
        !place_reaches(place, (Span){start.offset, start.offset + (int64_t)global_size(l, id)}) ||
        symbol_is_interposable(module_symbol(l->source->original, id)))
        return UINT64_MAX;
    int64_t last = start.offset + (int64_t)MAX(global_size(l, id), 1) - 1;
    return (uint64_t)MAX(MAX(start.offset - place.offset, place.offset - last), 0);
}

static SymbolId nearest_global(const Lifter *l, Place place, uint64_t limit)
{
    SymbolId best = NO_SYMBOL;
    for (uint32_t i = 0; i < l->source->globals.count; i++) {
        SymbolId id = l->source->globals.items[i];
        uint64_t distance = distance_to(l, id, place);
        if (distance < limit && (!distance || module_symbol(l->m, id)->data)) {
            best = id;
            limit = distance;
        }
    }
    return best;
}

Place place_as_global(Lifter *l, Place place)
{
    if (place.kind != PLACE_SECTION)
        return place;
    const IdList *globals = &l->source->globals;
    SymbolId id = nearest_global(l, place, 1);
    for (uint64_t distance = 0; !id && distance < NEAR; distance++)
        for (uint32_t i = 0; !id && i < globals->count; i++)
            id = locate_by_contents(l, globals->items[i], place, distance) ? globals->items[i]
                                                                           : NO_SYMBOL;
    id = id ? id : nearest_global(l, place, NEAR);
    return id ? (Place){PLACE_GLOBAL, id, place.offset - definition_of(l, id).offset} : place;
}

/* A table of the back end's own. */
static SymbolId add_pool(Lifter *l, Place place)
{
    const Section *section = object_section(l->object, place.base);
    Span span = {place.offset, MIN(place.offset + MAX_POOL_BYTES, section->bytes.count)};
    span.end = place.piece.end ? MIN(span.end, place.piece.end) : span.end;
    for (const Relocation *relocation;
         span.start < span.end && (relocation = section_relocation(section, span));)
        span.end = relocation->offset;
    if (!is_read_only(section) || span.start < place.piece.start || span.start >= span.end)
        return NO_SYMBOL;
    const char *name = arena_format(&l->arena, "pool %u %" PRId64, place.base, place.offset);
    if (module_find(l->source->m, name) || module_find(l->m, name))
        return NO_SYMBOL;
    uint64_t size = (uint64_t)(span.end - span.start);
    SymbolId id = module_add(l->m, name, SYMBOL_VARIABLE, type_array(l->m, TYPE_I8, size));
    Symbol *symbol = module_symbol(l->m, id);
    symbol->flags = SYMBOL_CONSTANT;
    symbol->align = 1;
    symbol->data = ARENA_NEW(&l->m->arena, Data);
    symbol->data->bytes = arena_copy(&l->m->arena, section->bytes.items + span.start, size);
    return id;
}

Value place_build(Lifter *l, Place place)
{
    if (place.kind == PLACE_FRAME)
        return frame_build_address(l, place.offset);
    /* Whatever depends on these bits will not be proved. */
    if (place.is_slot || place.is_page)
        return lift_junk(l, TYPE_I64);
    place = place_as_global(l, place);
    if (place.kind == PLACE_GLOBAL)
        data_check(l, place.base);
    else if (place.kind == PLACE_SECTION)
        place = (Place){PLACE_GLOBAL, add_pool(l, place)};
    if (place.kind != PLACE_GLOBAL || !place.base) {
        lift_give_up(l, "the address of something that the module does not have");
        return lift_junk(l, TYPE_I64);
    }
    Value start =
        build_cast(&l->at, OP_PTRTOINT, TYPE_I64, const_symbol(lifted_func(l), place.base));
    return lift_binary(l, OP_ADD, start, lift_constant(l, TYPE_I64, (uint64_t)place.offset));
}
