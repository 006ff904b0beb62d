/* The in-memory linker. An image is: code, stubs | constants, slots | data, zeros.
 * Every symbol from outside has a slot that holds its address and a stub that jumps through it. */
#include "optimizer/backend/link.h"

#include "optimizer/support/bits.h"

#include <string.h>

enum { SLOT_SIZE = 8, STUB_SIZE = 16, A64_PAGE_BITS = 12 };

static SegmentKind segment_of(SectionKind kind)
{
    switch (kind) {
    case SECTION_TEXT: return SEGMENT_CODE;
    case SECTION_DATA:
    case SECTION_ZEROS:
    case SECTION_THREAD_DATA:
    case SECTION_THREAD_ZEROS: return SEGMENT_DATA;
    default: return SEGMENT_CONSTANTS;
    }
}

static bool is_defined(const Object *object, ObjectSymbolId id)
{
    return object->symbols.items[id].section != SECTION_UNDEFINED;
}

static bool reads_slot(RelocationKind kind)
{
    return kind == RELOCATE_X86_SLOT || kind == RELOCATE_A64_SLOT_PAGE ||
           kind == RELOCATE_A64_SLOT_LOW;
}

static bool is_call(RelocationKind kind)
{
    return kind == RELOCATE_X86_CALL || kind == RELOCATE_A64_CALL || kind == RELOCATE_A64_JUMP;
}

static bool assign_slots(LinkPlan *plan, const Section *section, Diagnostic *error)
{
    bool initializers =
        section->kind == SECTION_CONSTRUCTORS || section->kind == SECTION_DESTRUCTORS;
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        Relocation relocation = section->relocations.items[i];
        bool defined = is_defined(plan->object, relocation.symbol);
        if (initializers && !defined)
            return diagnose(error, 0, 0, "constructor or destructor @%s has no body",
                            plan->object->symbols.items[relocation.symbol].name);
        if ((!defined || reads_slot(relocation.kind)) && !plan->slot_of[relocation.symbol])
            plan->slot_of[relocation.symbol] = ++plan->slot_count;
    }
    return true;
}

static uint64_t reserve(LinkPlan *plan, uint64_t size, uint64_t align)
{
    uint64_t offset = align_up(plan->size, align);
    plan->align = MAX(plan->align, align);
    plan->size = offset + size;
    return offset;
}

static void place_sections(LinkPlan *plan, SegmentKind segment, bool zeros)
{
    for (SectionId id = 1; id < plan->object->sections.count; id++) {
        const Section *section = object_section(plan->object, id);
        if (segment_of(section->kind) == segment && (section->zeros != 0) == zeros)
            plan->section_offsets[id] = reserve(plan, section_size(section), section->align);
    }
}

static void place_segment(LinkPlan *plan, SegmentKind kind, uint64_t page_size)
{
    Segment *segment = &plan->segments[kind];
    segment->offset = plan->size;
    place_sections(plan, kind, false);
    if (kind == SEGMENT_CODE)
        plan->stubs_offset = reserve(plan, plan->slot_count * STUB_SIZE, STUB_SIZE);
    if (kind == SEGMENT_CONSTANTS)
        plan->slots_offset = reserve(plan, plan->slot_count * SLOT_SIZE, SLOT_SIZE);
    segment->filled = plan->size - segment->offset;
    place_sections(plan, kind, true);
    segment->size = reserve(plan, 0, page_size) - segment->offset;
}

bool link_plan(LinkPlan *plan, const Object *object, uint64_t page_size, Diagnostic *error)
{
    *plan = (LinkPlan){
        .object = object,
        .section_offsets = heap_alloc(object->sections.count * sizeof(uint64_t)),
        .slot_of = heap_alloc(object->symbols.count * sizeof(uint32_t)),
    };
    bool fine = true;
    for (SectionId id = 1; id < object->sections.count && fine; id++)
        fine = assign_slots(plan, object_section(object, id), error);
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        place_segment(plan, kind, page_size);
    if (fine && plan->size > INT32_MAX)
        fine = diagnose(error, 0, 0, "code and data take more than 2 GiB");
    if (!fine)
        link_plan_free(plan);
    return fine;
}

void link_move_segment(LinkPlan *plan, SegmentKind kind, uint64_t offset)
{
    uint64_t distance = offset - plan->segments[kind].offset;
    plan->segments[kind].offset = offset;
    for (SectionId id = 1; id < plan->object->sections.count; id++)
        if (segment_of(object_section(plan->object, id)->kind) == kind)
            plan->section_offsets[id] += distance;
    plan->stubs_offset += kind == SEGMENT_CODE ? distance : 0;
    plan->slots_offset += kind == SEGMENT_CONSTANTS ? distance : 0;
}

void link_plan_free(LinkPlan *plan)
{
    free(plan->section_offsets);
    free(plan->slot_of);
    *plan = (LinkPlan){0};
}

uint64_t link_offset(const LinkPlan *plan, ObjectSymbolId id)
{
    const ObjectSymbol *symbol = &plan->object->symbols.items[id];
    return plan->section_offsets[symbol->section] + symbol->offset;
}

ObjectSymbolId link_symbol_at(const LinkPlan *plan, uint64_t offset)
{
    const Object *object = plan->object;
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        if (is_defined(object, id) &&
            offset - link_offset(plan, id) < object->symbols.items[id].size)
            return id;
    return 0;
}

typedef struct Linker {
    const LinkPlan *plan;
    uint64_t base;
    uint8_t *const *memory;
} Linker;

static uint8_t *bytes_at(const Linker *linker, SegmentKind segment, uint64_t offset)
{
    return linker->memory[segment] + (offset - linker->plan->segments[segment].offset);
}

static uint64_t slot_offset(const LinkPlan *plan, ObjectSymbolId id)
{
    return plan->slots_offset + (plan->slot_of[id] - 1) * SLOT_SIZE;
}

static uint64_t stub_offset(const LinkPlan *plan, ObjectSymbolId id)
{
    return plan->stubs_offset + (plan->slot_of[id] - 1) * STUB_SIZE;
}

static bool fits_signed(uint64_t value, uint32_t bits)
{
    return sign_extend(value, bits) == (int64_t)value;
}

static void set_word(uint8_t *field, uint64_t value)
{
    memcpy(field, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void set_bits(uint8_t *instruction, uint64_t bits)
{
    uint32_t word;
    memcpy(&word, instruction, sizeof word);
    word |= (uint32_t)bits;
    memcpy(instruction, &word, sizeof word);
}

/* Makes the bytes at `field`, which run at `place`, refer to `target`. False if out of reach. */
static bool patch(uint8_t *field, RelocationKind kind, uint64_t place, uint64_t target)
{
    uint64_t distance = target - place, low = target & low_mask(A64_PAGE_BITS);
    switch (kind) {
    case RELOCATE_ABSOLUTE_64: memcpy(field, &target, sizeof target); return true;
    case RELOCATE_ABSOLUTE_32: set_word(field, target); return true;
    case RELOCATE_RELATIVE_64: memcpy(field, &distance, sizeof distance); return true;
    case RELOCATE_RELATIVE_32:
    case RELOCATE_X86_CALL:
    case RELOCATE_X86_SLOT: set_word(field, distance); return fits_signed(distance, 32);
    case RELOCATE_A64_CALL:
    case RELOCATE_A64_JUMP:
        set_bits(field, distance >> 2 & low_mask(26));
        return fits_signed(distance, 28);
    case RELOCATE_A64_PAGE:
    case RELOCATE_A64_SLOT_PAGE: {
        uint64_t pages = (target >> A64_PAGE_BITS) - (place >> A64_PAGE_BITS);
        set_bits(field, (pages & 3) << 29 | (pages >> 2 & low_mask(19)) << 5);
        return fits_signed(pages, 21);
    }
    case RELOCATE_A64_ADD_LOW: set_bits(field, low << 10); return true;
    case RELOCATE_A64_SLOT_LOW: return patch(field, RELOCATE_A64_ACCESS_LOW8, place, target);
    case RELOCATE_A64_ACCESS_LOW1:
    case RELOCATE_A64_ACCESS_LOW2:
    case RELOCATE_A64_ACCESS_LOW4:
    case RELOCATE_A64_ACCESS_LOW8:
    case RELOCATE_A64_ACCESS_LOW16: {
        uint32_t scale = kind - RELOCATE_A64_ACCESS_LOW1;
        set_bits(field, low >> scale << 10);
        return low >> scale << scale == low;
    }
    default: return false;
    }
}

static void write_stub(const Linker *linker, ObjectSymbolId id)
{
    const LinkPlan *plan = linker->plan;
    uint8_t *stub = bytes_at(linker, SEGMENT_CODE, stub_offset(plan, id));
    uint64_t place = linker->base + stub_offset(plan, id),
             slot = linker->base + slot_offset(plan, id);
    if (plan->object->architecture == ARCH_X86_64) {
        static const uint8_t jump_through_rip[] = {0xff, 0x25, 0, 0, 0, 0};
        memcpy(stub, jump_through_rip, sizeof jump_through_rip);
        patch(stub + 2, RELOCATE_RELATIVE_32, place + sizeof jump_through_rip, slot);
        return;
    }
    /* adrp x16, slot; ldr x16, [x16, slot]; br x16 */
    static const uint32_t jump_through_x16[] = {0x90000010, 0xf9400210, 0xd61f0200};
    memcpy(stub, jump_through_x16, sizeof jump_through_x16);
    patch(stub, RELOCATE_A64_SLOT_PAGE, place, slot);
    patch(stub + 4, RELOCATE_A64_SLOT_LOW, place + 4, slot);
}

static bool fill_slot(const Linker *linker, ObjectSymbolId id, Resolver resolver, Diagnostic *error)
{
    const LinkPlan *plan = linker->plan;
    const ObjectSymbol *symbol = &plan->object->symbols.items[id];
    uint64_t address = 0;
    if (is_defined(plan->object, id)) {
        address = linker->base + link_offset(plan, id);
    } else if (!resolver.resolve || !resolver.resolve(resolver.context, symbol, &address)) {
        if (symbol->binding != BINDING_WEAK)
            return diagnose(error, 0, 0, "undefined symbol @%s", symbol->name);
        address = 0;
    }
    memcpy(bytes_at(linker, SEGMENT_CONSTANTS, slot_offset(plan, id)), &address, sizeof address);
    write_stub(linker, id);
    return true;
}

static uint64_t target_of(const Linker *linker, Relocation relocation)
{
    const LinkPlan *plan = linker->plan;
    ObjectSymbolId id = relocation.symbol;
    if (reads_slot(relocation.kind))
        return linker->base + slot_offset(plan, id);
    if (is_defined(plan->object, id))
        return linker->base + link_offset(plan, id);
    if (is_call(relocation.kind))
        return linker->base + stub_offset(plan, id);
    uint64_t address;
    memcpy(&address, bytes_at(linker, SEGMENT_CONSTANTS, slot_offset(plan, id)), sizeof address);
    return address;
}

static bool write_section(const Linker *linker, SectionId id, Diagnostic *error)
{
    const Object *object = linker->plan->object;
    const Section *section = object_section(object, id);
    if (section->bytes.count == 0)
        return true;
    uint64_t offset = linker->plan->section_offsets[id];
    uint8_t *bytes = bytes_at(linker, segment_of(section->kind), offset);
    memcpy(bytes, section->bytes.items, section->bytes.count);
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        Relocation relocation = section->relocations.items[i];
        uint64_t target = target_of(linker, relocation) + (uint64_t)relocation.addend;
        /* Data may hold part of an address, but an instruction extends it. */
        bool is_cut = relocation.kind == RELOCATE_ABSOLUTE_32 && section->kind == SECTION_TEXT &&
                      target > INT32_MAX;
        if (is_cut || !patch(bytes + relocation.offset, relocation.kind,
                             linker->base + offset + relocation.offset, target))
            return diagnose(error, 0, 0, "a reference in %s cannot reach @%s", section->name,
                            object->symbols.items[relocation.symbol].name);
    }
    return true;
}

bool link_write(const LinkPlan *plan, uint64_t base, Resolver resolver,
                uint8_t *const memory[SEGMENT_COUNT], Diagnostic *error)
{
    Linker linker = {plan, base, memory};
    for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
        if (plan->segments[kind].filled)
            memset(memory[kind], 0, plan->segments[kind].filled);
    for (ObjectSymbolId id = 1; id < plan->object->symbols.count; id++)
        if (plan->slot_of[id] && !fill_slot(&linker, id, resolver, error))
            return false;
    for (SectionId id = 1; id < plan->object->sections.count; id++)
        if (!write_section(&linker, id, error))
            return false;
    return true;
}

/* The section of `kind` with the lowest priority from `least` on, or NULL. */
static const Section *next_by_priority(const Object *object, SectionKind kind, uint32_t least)
{
    const Section *next = NULL;
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = object_section(object, id);
        if (section->kind == kind && section->priority >= least &&
            (!next || section->priority < next->priority))
            next = section;
    }
    return next;
}

void link_initializers(const Object *object, SectionKind kind, IdList *out)
{
    uint32_t first = out->count;
    for (const Section *section = next_by_priority(object, kind, 0); section;
         section = next_by_priority(object, kind, section->priority + 1))
        for (uint32_t i = 0; i < section->relocations.count; i++)
            VEC_PUSH(out, section->relocations.items[i].symbol);
    for (uint32_t end = out->count; kind == SECTION_DESTRUCTORS && first + 1 < end; first++) {
        uint32_t swapped = out->items[first];
        out->items[first] = out->items[--end];
        out->items[end] = swapped;
    }
}
