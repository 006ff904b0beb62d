/* The number formats that unwind tables and debug information share. */
#ifndef ASSAY_BACKEND_DWARF_H
#define ASSAY_BACKEND_DWARF_H

#include "optimizer/backend/object.h"

#include <string.h>

static inline void dwarf_byte(ByteList *out, uint32_t byte)
{
    VEC_PUSH(out, (uint8_t)byte);
}

static inline void dwarf_bytes(ByteList *out, const void *bytes, size_t size)
{
    VEC_RESERVE(out, size);
    memcpy(out->items + out->count, bytes, size);
    out->count += (uint32_t)size;
}

/* The low `size` bytes of `value`. */
static inline void dwarf_fixed(ByteList *out, uint64_t value, uint32_t size)
{
    dwarf_bytes(out, &value, size);
}

static inline void dwarf_uleb(ByteList *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        dwarf_byte(out, (value & 0x7f) | 0x80);
    dwarf_byte(out, (uint32_t)value);
}

static inline void dwarf_sleb(ByteList *out, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        dwarf_byte(out, (uint32_t)(value & 0x7f) | 0x80);
    dwarf_byte(out, (uint32_t)(value & 0x7f));
}

/* Fills the 32-bit length field at `at` with the size of all that follows it. */
static inline void dwarf_close_length(ByteList *out, uint32_t at)
{
    uint32_t length = out->count - at - (uint32_t)sizeof length;
    memcpy(out->items + at, &length, sizeof length);
}

#endif
