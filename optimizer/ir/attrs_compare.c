#include "optimizer/ir/attrs_compare.h"

#include "optimizer/ir/pointer_attrs.h"

#include <string.h>

static bool same_text(const char *a, const char *b)
{
    return !strcmp(a ? a : "", b ? b : "");
}

static bool lists_it(AttrsComparison c, const Attrs *source, const Attribute *wanted)
{
    for (uint32_t i = 0; i < source->listed_count; i++) {
        const Attribute *own = &source->listed[i];
        if (own->kind == wanted->kind && same_text(own->name, wanted->name))
            return same_text(own->value, wanted->value) &&
                   metadata_equal(own->node, wanted->node, c.pairs);
    }
    return false;
}

static bool same_ranges(const Attrs *a, const Attrs *b)
{
    return a->range_count == b->range_count &&
           !memcmp(a->ranges, b->ranges, a->range_count * sizeof *a->ranges);
}

bool attrs_imply(AttrsComparison c, const Attrs *source, const Attrs *target,
                 const Attribute *attribute)
{
    const AttrInfo *row = &attr_table[attribute->kind];
    switch (attribute->kind) {
    case ATTRIBUTE_READONLY:
    case ATTRIBUTE_WRITEONLY: return source->bits & (row->bit | ATTR_READNONE);
    case ATTRIBUTE_CAPTURES:
        return attribute_is_unmodelled(attribute)
                   ? lists_it(c, source, attribute)
                   : !(attrs_captures(source) & ~attrs_captures(target));
    case ATTRIBUTE_INITIALIZES:
        return attribute_is_unmodelled(attribute) ? lists_it(c, source, attribute)
                                                  : !attrs_initialize_more(target, source);
    case ATTRIBUTE_ALIGN: return source->align >= target->align;
    case ATTRIBUTE_ALIGNSTACK: return source->stack_align == target->stack_align;
    case ATTRIBUTE_DEREFERENCEABLE: return source->dereferenceable >= target->dereferenceable;
    case ATTRIBUTE_DEREFERENCEABLE_OR_NULL:
        return MAX(source->dereferenceable, source->dereferenceable_or_null) >=
               target->dereferenceable_or_null;
    case ATTRIBUTE_NOFPCLASS: return !(target->nofpclass & ~source->nofpclass);
    case ATTRIBUTE_RANGE: return same_ranges(source, target);
    case ATTRIBUTE_MEMORY: return !(target->memory_denied & ~source->memory_denied);
    default: break;
    }
    if (!row->bit)
        return lists_it(c, source, attribute);
    /* Beside byval, `align` is where the copy is put. */
    return source->bits & row->bit &&
           (row->payload != PAYLOAD_POINTEE ||
            types_equal(c.source, source->pointee, c.target, target->pointee)) &&
           (row->bit != ATTR_BYVAL || source->align == target->align);
}

typedef struct Filter {
    AttrClasses classes;
    bool only_unmodelled;
} Filter;

static const char *first_added(AttrsComparison c, const Attrs *source, const Attrs *target,
                               Filter filter)
{
    EACH_ATTRIBUTE (attribute, target)
        if (attribute_classes(&attribute) & filter.classes &&
            (!filter.only_unmodelled || attribute_is_unmodelled(&attribute)) &&
            !attrs_imply(c, source, target, &attribute))
            return attribute.name;
    return NULL;
}

static const char *first_dropped(AttrsComparison c, const Attrs *source, const Attrs *target,
                                 Filter filter)
{
    if (!c.pairs)
        return first_added((AttrsComparison){c.target, c.source}, target, source, filter);
    MetadataPairs swapped = {c.pairs->backward, c.pairs->forward};
    const char *name =
        first_added((AttrsComparison){c.target, c.source, &swapped}, target, source, filter);
    *c.pairs = (MetadataPairs){swapped.backward, swapped.forward};
    return name;
}

const char *attrs_added(AttrsComparison c, const Attrs *source, const Attrs *target,
                        AttrClasses classes)
{
    return first_added(c, source, target, (Filter){classes});
}

const char *attrs_changed(AttrsComparison c, const Attrs *source, const Attrs *target,
                          AttrClasses classes)
{
    const char *name = first_added(c, source, target, (Filter){classes});
    return name ? name : first_dropped(c, source, target, (Filter){classes});
}

const char *attrs_unmodelled_change(AttrsComparison c, const Attrs *source, const Attrs *target)
{
    const char *name = first_added(c, source, target, (Filter){ATTR_CLASSES_MEANING, true});
    return name ? name : first_dropped(c, source, target, (Filter){ATTR_CLASSES_FIXED, true});
}

typedef const char *Compare(AttrsComparison, const Attrs *, const Attrs *, AttrClasses);

static const char *compare_lists(AttrsComparison c, AttrsId source, AttrsId target,
                                 AttrClasses classes, Compare *compare)
{
    if (source == NO_ATTRS && target == NO_ATTRS)
        return NULL;
    const AttrList *a = attrs_get(c.source, source), *b = attrs_get(c.target, target);
    if (classes & ATTR_CLASS_ABI && !same_text(a->convention, b->convention))
        return b->convention ? b->convention : a->convention;
    const char *name = compare(c, &a->function, &b->function, classes);
    name = name ? name : compare(c, &a->result, &b->result, classes);
    for (uint32_t i = 0; !name && i < MAX(a->parameter_count, b->parameter_count); i++)
        name = compare(c, attrs_parameter(a, i), attrs_parameter(b, i), classes);
    return name ? name : compare(c, &a->metadata, &b->metadata, classes);
}

const char *attr_lists_added(AttrsComparison c, AttrsId source, AttrsId target, AttrClasses classes)
{
    return compare_lists(c, source, target, classes, attrs_added);
}

const char *attr_lists_changed(AttrsComparison c, AttrsId source, AttrsId target,
                               AttrClasses classes)
{
    return compare_lists(c, source, target, classes, attrs_changed);
}
