/* Jumps through a table. The target is some expression of one load from a constant section.
 * Evaluating that for each entry gives a switch, and the proof must show that the index is one of
 * its cases. */
#include "machine-code/lift/state.h"

enum { DEEPEST = 12, MAX_ENTRIES = 4096, LAYOUTS = 2, WORD_BITS = 64 };

typedef struct Table {
    Lifter *l;
    Value load;
    Place start;
    Value index;
    uint64_t stride;
    /* Of one evaluation. */
    uint32_t layout;
    int64_t entry;
} Table;

/* A target that is the same under two layouts that share nothing does not depend on the layout. */
static uint64_t section_address(const Table *t, SectionId section)
{
    return (uint64_t)(t->layout ? 7 * section * section + 3 : section) << 20;
}

static Value find_load(const Lifter *l, Value x, uint32_t depth)
{
    const Func *f = lifted_func(l);
    Op op = value_op(f, x);
    Value found = op == OP_LOAD ? x : NO_VALUE;
    for (uint32_t i = 0; !found && op != OP_PHI && depth < DEEPEST && i < operand_count(f, x); i++)
        found = find_load(l, operand(f, x, i), depth + 1);
    return found;
}

static bool split_address(Table *t, Value address)
{
    const Func *f = lifted_func(t->l);
    if (value_op(f, address) != OP_ADD)
        return false;
    uint32_t first = place_of(t->l, operand(f, address, 0)).kind != PLACE_SECTION;
    t->start = place_of(t->l, operand(f, address, first));
    t->index = operand(f, address, !first);
    t->stride = 1;
    uint64_t count;
    if (value_op(f, t->index) == OP_SHL &&
        lift_is_constant(t->l, operand(f, t->index, 1), &count)) {
        t->stride <<= count;
        t->index = operand(f, t->index, 0);
    }
    if (value_op(f, t->index) == OP_JOIN && const_is_zero(f, operand(f, t->index, 0)))
        t->index = operand(f, t->index, 1);
    return t->start.kind == PLACE_SECTION && t->stride == lift_width(t->l, t->load) / 8;
}

static bool read_entry(const Table *t, uint64_t *bits)
{
    const Section *section = object_section(t->l->object, t->start.base);
    const Relocation *relocation =
        section_relocation(section, (Span){t->entry, t->entry + (int64_t)t->stride});
    if (!relocation) {
        Place entry = {PLACE_SECTION, t->start.base, t->entry, .piece = t->start.piece};
        Value known = load_constant(t->l, (Type)t->stride * 8, entry);
        return known && lift_is_constant(t->l, known, bits);
    }
    const ObjectSymbol *symbol = &t->l->object->symbols.items[relocation->symbol];
    bool is_relative = relocation->kind == RELOCATE_RELATIVE_32 && t->stride == sizeof(uint32_t);
    *bits = section_address(t, symbol->section) + symbol->offset + (uint64_t)relocation->addend;
    if (is_relative)
        *bits = (uint32_t)(*bits - section_address(t, t->start.base) - relocation->offset);
    return relocation->offset == t->entry &&
           (section->kind == SECTION_CONSTANTS || section->kind == SECTION_RELOCATED_CONSTANTS) &&
           (is_relative ||
            (relocation->kind == RELOCATE_ABSOLUTE_64 && t->stride == sizeof(uint64_t)));
}

static bool evaluate(const Table *t, Value x, uint32_t depth, uint64_t *bits)
{
    const Func *f = lifted_func(t->l);
    Place place = place_of(t->l, x);
    uint32_t width = lift_width(t->l, x), count = operand_count(f, x);
    uint64_t operands[2] = {0};
    if (x == t->load)
        return read_entry(t, bits);
    *bits = section_address(t, place.base) + (uint64_t)place.offset;
    if (place.kind == PLACE_SECTION || lift_is_constant(t->l, x, bits))
        return true;
    if (depth == DEEPEST || width > WORD_BITS || count > COUNT_OF(operands))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!evaluate(t, operand(f, x, i), depth + 1, &operands[i]))
            return false;
    switch (value_op(f, x)) {
    case OP_PART: *bits = operands[0] >> inst_at(f, x)->aux; break;
    case OP_JOIN: *bits = operands[0] << lift_width(t->l, operand(f, x, 1)) | operands[1]; break;
    case OP_SEXT:
        *bits = (uint64_t)sign_extend(operands[0], lift_width(t->l, operand(f, x, 0)));
        break;
    default: return fold_binary(value_op(f, x), width, operands[0], operands[1], bits);
    }
    *bits &= low_mask(width);
    return true;
}

static bool target_of_entry(Table *t, Value target, uint64_t *offset)
{
    const ObjectSymbol *function = t->l->symbol;
    uint64_t offsets[LAYOUTS];
    for (t->layout = 0; t->layout < LAYOUTS; t->layout++) {
        if (!evaluate(t, target, 0, &offsets[t->layout]))
            return false;
        offsets[t->layout] -= section_address(t, function->section);
    }
    *offset = offsets[0];
    return offsets[0] == offsets[1] && *offset - function->offset < function->size;
}

/* The next place in the section that any code refers to. An entry too few only fails the proof. */
static int64_t table_end(const Table *t)
{
    const Lifter *l = t->l;
    const Section *code = object_section(l->object, l->symbol->section);
    int64_t end = t->start.offset + MAX_ENTRIES * (int64_t)t->stride;
    for (uint32_t i = 0; i < code->relocations.count; i++) {
        const Relocation *relocation = &code->relocations.items[i];
        const ObjectSymbol *symbol = &l->object->symbols.items[relocation->symbol];
        int64_t offset = (int64_t)symbol->offset + relocation->addend +
                         (relocation->kind == RELOCATE_RELATIVE_32 ? (int64_t)sizeof(uint32_t) : 0);
        if (symbol->section == t->start.base && offset > t->start.offset)
            end = MIN(end, offset);
    }
    return end;
}

/* The load cannot fault only if the switch that follows is sure to check its index. */
static bool leads_straight_on(const Lifter *l, Value load)
{
    const Func *f = lifted_func(l);
    for (Value v = load; v; v = inst_at(f, v)->next)
        if (value_op(f, v) == OP_CALL)
            return false;
    return value_block(f, load) == l->at.block;
}

JumpTable find_jump_table(Lifter *l, Value target)
{
    Func *f = lifted_func(l);
    JumpTable table = {NO_VALUE};
    Table t = {l, find_load(l, target, 0)};
    if (!t.load || !split_address(&t, operand(f, operand(f, t.load, 0), 0)))
        return table;
    int64_t end = table_end(&t);
    TableCase next = {0};
    for (t.entry = t.start.offset;
         t.entry + (int64_t)t.stride <= end && next.index <= low_mask(lift_width(l, t.index)) &&
         target_of_entry(&t, target, &next.target);
         t.entry += (int64_t)t.stride, next.index++)
        ARENA_PUSH(&l->arena, &table.cases, next);
    if (!table.cases.count || !leads_straight_on(l, t.load))
        return table;
    table.selector = t.index;
    inst_at(f, t.load)->op = OP_FREEZE;
    inst_at(f, t.load)->align_log2 = 0;
    operand_set(f, t.load, 0, const_poison(f, value_type(f, t.load)));
    return table;
}
