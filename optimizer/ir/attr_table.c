#include "optimizer/ir/attr_table.h"

#include <string.h>

_Static_assert(ATTR_BIT_COUNT < 32, "the bits are enumerators, so they must fit in an int");

#define ROW(syntax, bit, text, payload, since, class, support) \
    {text, \
     sizeof(text) - 1, \
     since, \
     SYNTAX_##syntax, \
     PAYLOAD_##payload, \
     ATTR_CLASS_##class, \
     SUPPORT_##support, \
     bit},

const AttrInfo attr_table[ATTRIBUTE_KIND_COUNT] = {
    {"", 0, 0, SYNTAX_STRING, PAYLOAD_TEXT, ATTR_CLASS_UNKNOWN, SUPPORT_KEPT},
#define BIT(name, ...) ROW(WORD, ATTR_##name, __VA_ARGS__)
#define ATTRIBUTE(name, ...) ROW(WORD, 0, __VA_ARGS__)
#define STRING(name, ...) ROW(STRING, 0, __VA_ARGS__)
#define METADATA(name, ...) ROW(METADATA, 0, __VA_ARGS__)
#define LOOP_PROPERTY(name, ...) ROW(LOOP_PROPERTY, 0, __VA_ARGS__)
#define MODULE_FLAG(name, ...) ROW(MODULE_FLAG, 0, __VA_ARGS__)
#include "optimizer/ir/attrs.def"
};

static bool names(const AttrInfo *row, const char *name, size_t length)
{
    if (row->text[row->length - 1] == '*')
        return length >= row->length - 1U && !memcmp(name, row->text, row->length - 1U);
    return length == row->length && !memcmp(name, row->text, length);
}

AttrKind attr_kind_named(AttrSyntax syntax, const char *name, size_t length)
{
    for (AttrKind kind = 1; length && kind < ATTRIBUTE_KIND_COUNT; kind++) {
        const AttrInfo *row = &attr_table[kind];
        if (row->syntax == syntax && row->text[0] == name[0] && names(row, name, length))
            return kind;
    }
    return ATTRIBUTE_UNKNOWN;
}

static const uint16_t kinds_by_position[ATTR_BIT_COUNT] = {
#define BIT(name, ...) ATTRIBUTE_##name,
#include "optimizer/ir/attrs.def"
};

AttrKind attr_kind_of_bit(AttrBits bit)
{
    return kinds_by_position[__builtin_ctz(bit)];
}

AttrBits attr_bits_of(AttrClasses classes)
{
    AttrBits bits = 0;
#define BIT(name, text, payload, since, class, support) \
    bits |= classes & ATTR_CLASS_##class ? ATTR_##name : 0;
#include "optimizer/ir/attrs.def"
    return bits;
}
