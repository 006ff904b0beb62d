/* Variadic arguments as both conventions lay them out once their registers are used up. A va_list
 * that says so finds every argument in such an area, whichever target really runs the code. */
#ifndef ASSAY_INTERP_VALUES_VARIADIC_AREA_H
#define ASSAY_INTERP_VALUES_VARIADIC_AREA_H

#include "optimizer/ir/module.h"
#include "optimizer/support/bits.h"

enum { VARIADIC_SLOT = 8, VARIADIC_ALIGN = 16 };

typedef struct VariadicSlot {
    uint64_t offset;
    uint64_t length;
} VariadicSlot;

/* Places an argument of type `t` after the `*size` bytes so far, and adds it to them. */
static inline VariadicSlot variadic_area_add(const Module *m, uint64_t *size, Type t,
                                             const Attrs *attrs)
{
    bool by_value = attrs->bits & ATTR_BYVAL;
    t = by_value ? attrs->pointee : t;
    uint64_t wanted = MAX(by_value ? attrs->align : attrs->stack_align,
                          t == TYPE_I128 ? VARIADIC_ALIGN : type_align(m, t));
    VariadicSlot slot = {align_up(*size, wanted > VARIADIC_SLOT ? VARIADIC_ALIGN : VARIADIC_SLOT),
                         type_size(m, t)};
    *size = slot.offset + align_up(slot.length, VARIADIC_SLOT);
    return slot;
}

/* Such a va_list is zeros, but for its first word and the address of the area. */
typedef struct VaListLayout {
    uint64_t size;
    uint64_t first_word;
    uint64_t area_offset;
} VaListLayout;

static inline VaListLayout va_list_layout(const Module *m)
{
    /* The System V offsets that mean "no registers left"; AAPCS64 says so with zeros. */
    const uint64_t registers_used_up = 48 | UINT64_C(176) << 32;
    return module_architecture(m) == ARCH_AARCH64 ? (VaListLayout){32, 0, 0}
                                                  : (VaListLayout){24, registers_used_up, 8};
}

#endif
