/* One common entry (CIE) serves all functions. The entry of each (FDE) is the differences between
 * its successive states, so blocks may lie in any order. The format is that of DWARF's call frame
 * information, as the Linux Standard Base amends it. */
#include "optimizer/backend/unwind.h"

#include "optimizer/backend/dwarf.h"

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_NEGATE_RETURN_SIGNING = 0x2d,
    /* These three hold an operand below SHORT_OPERANDS in their low bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    SHORT_OPERANDS = 0x40,

    POINTER_RELATIVE_32 = 0x1b,
    WORD = 8,
};

static void advance(ByteList *out, uint32_t distance)
{
    if (distance >= SHORT_OPERANDS) {
        uint32_t size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
        dwarf_byte(out, size == 1 ? CFA_ADVANCE_1 : size == 2 ? CFA_ADVANCE_2 : CFA_ADVANCE_4);
        dwarf_fixed(out, distance, size);
    } else if (distance) {
        dwarf_byte(out, CFA_ADVANCE | distance);
    }
}

static void name_register(ByteList *out, uint32_t short_form, uint32_t long_form, uint32_t number)
{
    dwarf_byte(out, number < SHORT_OPERANDS ? short_form | number : long_form);
    if (number >= SHORT_OPERANDS)
        dwarf_uleb(out, number);
}

static void write_change(ByteList *out, const Unwinding *abi, const UnwindTable *table,
                         const UnwindState *from, const UnwindState *to)
{
    if (to->base != from->base || to->offset != from->offset) {
        dwarf_byte(out, to->base != from->base ? CFA_DEFINE : CFA_DEFINE_OFFSET);
        if (to->base != from->base)
            dwarf_uleb(out, abi->dwarf_number(to->base));
        dwarf_uleb(out, to->offset);
    }
    EACH_REGISTER (r, to->saved & ~from->saved) {
        name_register(out, CFA_OFFSET, CFA_OFFSET_EXTENDED, abi->dwarf_number((Register)r));
        dwarf_uleb(out, table->saved_at[r]);
    }
    EACH_REGISTER (r, from->saved & ~to->saved)
        name_register(out, CFA_RESTORE, CFA_RESTORE_EXTENDED, abi->dwarf_number((Register)r));
    if (to->return_is_signed != from->return_is_signed)
        dwarf_byte(out, CFA_NEGATE_RETURN_SIGNING);
}

static void close_entry(ByteList *out, uint32_t start)
{
    while (out->count % sizeof(uint32_t))
        dwarf_byte(out, CFA_NOP);
    dwarf_close_length(out, start);
}

static void write_common_entry(ByteList *out, const Unwinding *abi)
{
    /* Its length, the id of a CIE, the version, and that it says how addresses are encoded. */
    static const uint8_t header[] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', '\0'};
    dwarf_bytes(out, header, sizeof header);
    dwarf_uleb(out, 1);     /* the unit of code distances */
    dwarf_sleb(out, -WORD); /* and of stack offsets */
    dwarf_byte(out, abi->return_column);
    dwarf_uleb(out, 1);
    dwarf_byte(out, POINTER_RELATIVE_32);
    dwarf_byte(out, CFA_DEFINE);
    dwarf_uleb(out, abi->dwarf_number(abi->stack_pointer));
    dwarf_uleb(out, abi->pushed_by_call);
    if (abi->pushed_by_call) {
        dwarf_byte(out, CFA_OFFSET | abi->return_column);
        dwarf_uleb(out, 1);
    }
    close_entry(out, 0);
}

static bool states_are_equal(const UnwindState *a, const UnwindState *b)
{
    return a->saved == b->saved && a->offset == b->offset && a->base == b->base &&
           a->return_is_signed == b->return_is_signed;
}

static void write_rows(ByteList *out, const Target *target, const UnwindTable *table, uint64_t size)
{
    UnwindState on_entry = unwind_on_entry(target);
    const UnwindState *state = &on_entry;
    for (uint32_t i = 0, address = 0; i < table->rows.count; i++) {
        const UnwindRow *row = &table->rows.items[i];
        const UnwindState *next = &row->state;
        uint64_t end = i + 1 < table->rows.count ? row[1].address : size;
        if (end == row->address || states_are_equal(state, next))
            continue;
        advance(out, row->address - address);
        write_change(out, &target->unwinding, table, state, next);
        address = row->address;
        state = next;
    }
}

void unwind_add_function(Object *object, const Target *target, ObjectSymbolId function,
                         const UnwindTable *table)
{
    if (!object->unwind_section) {
        object->unwind_section = object_named_section(object, ".eh_frame", SECTION_CONSTANTS);
        object_align(object, object->unwind_section, WORD);
        write_common_entry(&object_section(object, object->unwind_section)->bytes,
                           &target->unwinding);
    }
    ByteList *out = &object_section(object, object->unwind_section)->bytes;
    uint64_t size = object->symbols.items[function].size;
    uint32_t start = out->count;
    /* Its length, the way back to the CIE, the function's address and its size. */
    const uint32_t header[] = {0, start + sizeof(uint32_t), 0, (uint32_t)size};
    dwarf_bytes(out, header, sizeof header);
    dwarf_uleb(out, 0); /* no further data */
    write_rows(out, target, table, size);
    close_entry(out, start);
    object_relocate(object, object->unwind_section,
                    object_local_reference(object, function, RELOCATE_RELATIVE_32,
                                           start + 2 * sizeof(uint32_t)));
}

void unwind_terminate(Object *object)
{
    if (object->unwind_section)
        object_append(object, object->unwind_section, NULL, sizeof(uint32_t));
}
