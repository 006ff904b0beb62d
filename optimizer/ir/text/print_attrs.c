/* Attributes, leaving out what the dialect cannot read. */
#include "optimizer/ir/text/attribute_words.h"
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>
#include <string.h>

enum { SINCE_UWTABLE_KIND = 15, SINCE_ERRNO = 21 };

static bool dialect_has(const Printer *p, AttrKind kind)
{
    return attr_table[kind].since <= p->dialect;
}

static void put_listed(Printer *p, const Attribute *attribute)
{
    const char *value = attribute->value;
    put(p, " ");
    if (attribute->syntax == SYNTAX_STRING) {
        put_quoted(p, attribute->name, strlen(attribute->name));
        put(p, value ? "=" : "");
        if (value)
            put_quoted(p, value, strlen(value));
        return;
    }
    put(p, attribute->name);
    if (value && (attribute->kind != ATTRIBUTE_UWTABLE || p->dialect >= SINCE_UWTABLE_KIND))
        text_format(p->out, "(%s)", value);
}

static void put_counted(Printer *p, const char *word, uint64_t count)
{
    if (count)
        text_format(p->out, " %s(%" PRIu64 ")", word, count);
}

static void put_float_classes(Printer *p, uint32_t classes)
{
    const char *separator = " nofpclass(";
    for (const NamedBits *word = float_class_words; word->text; word++) {
        if ((classes & word->bits) != word->bits)
            continue;
        put(p, separator);
        put(p, word->text);
        classes &= ~word->bits;
        separator = " ";
    }
    put(p, ")");
}

static void put_range_bound(Printer *p, Type t, WideInt bits)
{
    /* The attribute takes numbers, never true and false. */
    print_scalar(p->out, t == TYPE_I1 ? TYPE_I8 : t, bits);
}

static void put_range(Printer *p, const Attrs *attrs, Type scalar)
{
    if (attrs->range_count != 1 || !type_is_int(scalar))
        return;
    text_format(p->out, " range(i%u ", scalar);
    put_range_bound(p, scalar, attrs->ranges->low);
    put(p, ", ");
    put_range_bound(p, scalar, attrs->ranges->high);
    put(p, ")");
}

/* Read (1) and write (2), over all of `locations`. */
static uint32_t access_to(uint32_t allowed, uint32_t locations)
{
    return (allowed & locations & MEMORY_READS ? 1U : 0) |
           (allowed & locations & MEMORY_WRITES ? 2U : 0);
}

static void put_old_memory(Printer *p, uint32_t allowed)
{
    static const char *const accesses[] = {" readnone", " readonly", " writeonly", ""};
    uint32_t argument = memory_location_words[0].bits;
    uint32_t inaccessible = memory_location_words[1].bits;
    put(p, accesses[access_to(allowed, MEMORY_ALL)]);
    if (allowed && !(allowed & ~(argument | inaccessible)))
        put(p, !(allowed & inaccessible) ? " argmemonly"
               : !(allowed & argument)   ? " inaccessiblememonly"
                                         : " inaccessiblemem_or_argmemonly");
}

static void put_memory(Printer *p, uint32_t allowed)
{
    uint32_t errno_bits = MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO;
    uint32_t merged = p->dialect < SINCE_ERRNO ? errno_bits : 0;
    uint32_t usual = access_to(allowed, MEMORY_READ_OTHER | MEMORY_WRITE_OTHER | merged);
    const char *separator = "";
    put(p, " memory(");
    if (usual || !allowed) {
        put(p, memory_access_words[usual]);
        separator = ", ";
    }
    for (const NamedBits *location = memory_location_words; location->text; location++) {
        uint32_t access = access_to(allowed, location->bits);
        if (access == usual || location->bits == merged)
            continue;
        text_format(p->out, "%s%s: %s", separator, location->text, memory_access_words[access]);
        separator = ", ";
    }
    put(p, ")");
}

static void put_attribute(Printer *p, const Attrs *attrs, const Attribute *attribute, Type t)
{
    const char *name = attribute->name;
    uint32_t allowed = MEMORY_ALL & ~(uint32_t)attrs->memory_denied;
    if (!dialect_has(p, attribute->kind)) {
        if (attribute->kind == ATTRIBUTE_MEMORY)
            put_old_memory(p, allowed);
        return;
    }
    switch (attribute->kind) {
    case ATTRIBUTE_NOCAPTURE:
        put(p, dialect_has(p, ATTRIBUTE_CAPTURES) ? " captures(none)" : " nocapture");
        break;
    case ATTRIBUTE_BYVAL:
    case ATTRIBUTE_SRET:
        text_format(p->out, " %s(", name);
        put_type(p, attrs->pointee);
        put(p, ")");
        break;
    case ATTRIBUTE_ALIGN: text_format(p->out, " align %" PRIu64, attrs->align); break;
    case ATTRIBUTE_ALIGNSTACK: put_counted(p, name, attrs->stack_align); break;
    case ATTRIBUTE_DEREFERENCEABLE: put_counted(p, name, attrs->dereferenceable); break;
    case ATTRIBUTE_DEREFERENCEABLE_OR_NULL:
        put_counted(p, name, attrs->dereferenceable_or_null);
        break;
    case ATTRIBUTE_NOFPCLASS: put_float_classes(p, attrs->nofpclass); break;
    case ATTRIBUTE_RANGE: put_range(p, attrs, type_scalar(p->module, t)); break;
    case ATTRIBUTE_MEMORY: put_memory(p, allowed); break;
    default: put_listed(p, attribute);
    }
}

void put_value_attrs(Printer *p, const Attrs *attrs, Type t)
{
    EACH_ATTRIBUTE (attribute, attrs)
        put_attribute(p, attrs, &attribute, t);
}

/* A function printed alone has no place for groups, so it has them inline. A group spells
 * alignstack differently, so that stays outside. */
void put_function_attrs(Printer *p, const Attrs *attrs)
{
    size_t start = p->out->length;
    Attrs grouped = *attrs;
    grouped.stack_align = 0;
    put_value_attrs(p, &grouped, TYPE_VOID);
    if (p->type_is_used && p->out->length > start) {
        uint32_t group = printer_collect(p, &p->groups, start);
        text_format(p->out, " #%u", group);
    }
    put_counted(p, attr_table[ATTRIBUTE_ALIGNSTACK].text, attrs->stack_align);
}
