/* Attributes and metadata, leaving out what the dialect cannot read. */
#include "optimizer/ir/text/attribute_words.h"
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>
#include <string.h>

/* The first version of LLVM that reads each. */
enum {
    SINCE_MEMORY = 16,
    SINCE_NOFPCLASS = 17,
    SINCE_RANGE = 19,
    SINCE_CAPTURES = 21,
    SINCE_ERRNO = 21
};

static void put_bits(Printer *p, AttrBits bits)
{
    for (const AttributeWord *word = attribute_words; bits && word->role == ROLE_BIT; word++) {
        if (!(bits & word->bit) || word->since > p->dialect)
            continue;
        put(p, " ");
        put(p, word->bit == ATTR_NOCAPTURE && p->dialect >= SINCE_CAPTURES ? "captures(none)"
                                                                           : word->text);
    }
}

/* How much of one attribute in Attrs.other the dialect can read. */
static size_t readable_length(const Printer *p, const char *text, size_t length)
{
    size_t word_length = strcspn(text, "( " OTHER_SEPARATOR);
    for (const AttributeWord *word = attribute_words; word->text; word++)
        if (strlen(word->text) == word_length && !memcmp(word->text, text, word_length))
            return word->since > p->dialect         ? 0
                   : !strcmp(word->text, "uwtable") ? word_length
                                                    : length;
    return length;
}

static void put_other(Printer *p, const char *other)
{
    while (other && *other) {
        size_t length = strcspn(other, OTHER_SEPARATOR);
        size_t readable = p->dialect < NEWEST_DIALECT ? readable_length(p, other, length) : length;
        put(p, readable ? " " : "");
        text_append(p->out, other, readable);
        other += length + (other[length] != '\0');
    }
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

static void put_typed_scalar(Printer *p, Type t, WideInt bits)
{
    put_type(p, t);
    put(p, " ");
    print_scalar(p->out, t, bits);
}

static void put_range_bound(Printer *p, Type t, WideInt bits)
{
    /* The attribute takes numbers, never true and false. */
    print_scalar(p->out, t == TYPE_I1 ? TYPE_I8 : t, bits);
}

void put_value_attrs(Printer *p, const Attrs *attrs, Type t)
{
    put_bits(p, attrs->bits);
    if (attrs->bits & (ATTR_BYVAL | ATTR_SRET)) {
        put(p, attrs->bits & ATTR_BYVAL ? " byval(" : " sret(");
        put_type(p, attrs->pointee);
        put(p, ")");
    }
    if (attrs->align)
        text_format(p->out, " align %" PRIu64, attrs->align);
    put_counted(p, "alignstack", attrs->stack_align);
    put_counted(p, "dereferenceable", attrs->dereferenceable);
    put_counted(p, "dereferenceable_or_null", attrs->dereferenceable_or_null);
    if (attrs->nofpclass && p->dialect >= SINCE_NOFPCLASS)
        put_float_classes(p, attrs->nofpclass);
    Type scalar = type_scalar(p->module, t);
    if (attrs->range_count == 1 && p->dialect >= SINCE_RANGE && type_is_int(scalar)) {
        text_format(p->out, " range(i%u ", scalar);
        put_range_bound(p, scalar, attrs->ranges->low);
        put(p, ", ");
        put_range_bound(p, scalar, attrs->ranges->high);
        put(p, ")");
    }
    put_other(p, attrs->other);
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

/* A function printed alone has no place for groups, so it has them inline. */
void put_function_attrs(Printer *p, const Attrs *attrs)
{
    size_t start = p->out->length;
    uint32_t allowed = MEMORY_ALL & ~(uint32_t)attrs->memory_denied;
    put_bits(p, attrs->bits);
    if (attrs->memory_denied)
        (p->dialect >= SINCE_MEMORY ? put_memory : put_old_memory)(p, allowed);
    put_other(p, attrs->other);
    if (p->type_is_used && p->out->length > start) {
        uint32_t group = printer_collect(p, &p->groups, start);
        text_format(p->out, " #%u", group);
    }
    put_counted(p, "alignstack", attrs->stack_align);
}

static void attach(Printer *p, const char *kind, size_t start)
{
    uint32_t node = printer_collect(p, &p->metadata, start);
    text_format(p->out, ", !%s !%u", kind, node);
}

static void attach_empty(Printer *p, const char *kind)
{
    size_t start = p->out->length;
    put(p, "!{}");
    attach(p, kind, start);
}

static void attach_number(Printer *p, const char *kind, uint64_t number)
{
    size_t start = p->out->length;
    if (!number)
        return;
    text_format(p->out, "!{i64 %" PRIu64 "}", number);
    attach(p, kind, start);
}

static void attach_ranges(Printer *p, const Attrs *attrs, Type t)
{
    size_t start = p->out->length;
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        put(p, i ? ", " : "!{");
        put_typed_scalar(p, t, attrs->ranges[i].low);
        put(p, ", ");
        put_typed_scalar(p, t, attrs->ranges[i].high);
    }
    put(p, "}");
    attach(p, "range", start);
}

static void attach_must_progress(Printer *p)
{
    size_t start = p->out->length;
    put(p, "!{!\"llvm.loop.mustprogress\"}");
    uint32_t property = printer_collect(p, &p->metadata, start);
    text_format(p->out, "distinct !{!%u, !%u}", p->metadata.strings.count, property);
    attach(p, "llvm.loop", start);
}

void put_metadata(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    const Attrs *result = &attrs_get(p->module, inst->attrs)->result;
    if (inst->flags & FLAG_MUST_PROGRESS)
        attach_must_progress(p);
    if (result->range_count > (inst->op == OP_LOAD ? 0 : 1))
        attach_ranges(p, result, type_scalar(p->module, inst->type));
    if (inst->op != OP_LOAD)
        return;
    if (result->bits & ATTR_NONNULL)
        attach_empty(p, "nonnull");
    attach_number(p, "align", result->align);
    attach_number(p, "dereferenceable", result->dereferenceable);
    attach_number(p, "dereferenceable_or_null", result->dereferenceable_or_null);
    if (result->bits & ATTR_NOUNDEF)
        attach_empty(p, "noundef");
}
