/* One attribute at a time, whether it is held as a bit, in a field or in the list. */
#include "optimizer/ir/attrs.h"

#include "optimizer/ir/alias_metadata.h"
#include "optimizer/ir/pointer_attrs.h"

#include <string.h>

const Attribute *attrs_find(const Attrs *attrs, AttrKind kind)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++)
        if (attrs->listed[i].kind == kind)
            return &attrs->listed[i];
    return NULL;
}

const char *attrs_value(const Attrs *attrs, AttrKind kind)
{
    const Attribute *found = attrs_find(attrs, kind);
    return !found ? NULL : found->value ? found->value : "";
}

static bool lists_feature(const char *list, const char *feature, size_t length)
{
    for (const char *at = list; (at = strchr(at, '+')); at++)
        if (!strncmp(at, feature, length) && (at[length] == ',' || !at[length]))
            return true;
    return false;
}

bool features_include(const char *features, const char *wanted)
{
    for (const char *at = wanted; (at = strchr(at, '+')); at++)
        if (!lists_feature(features, at, strcspn(at, ",")))
            return false;
    return true;
}

const Metadata *attrs_node(const AttrList *list, AttrKind kind)
{
    const Attribute *found = attrs_find(&list->metadata, kind);
    return found ? found->node : NULL;
}

Attribute attribute_of_kind(AttrKind kind)
{
    return (Attribute){kind, attr_table[kind].syntax, attr_table[kind].text};
}

static bool says_nothing(const Attribute *attribute)
{
    const char *value = attribute->value ? attribute->value : "";
    switch (attr_table[attribute->kind].payload) {
    case PAYLOAD_BOOLEAN: return !strcmp(value, "false");
    case PAYLOAD_DENORMAL: return !strcmp(value, "ieee") || !strcmp(value, "ieee,ieee");
    default: return false;
    }
}

/* What could not be read in full is not modelled, whatever its kind. */
static bool is_understood(const Attribute *attribute)
{
    return attribute->node ? !attribute->node->incomplete && alias_metadata_is_understood(attribute)
                           : pointer_attribute_is_understood(attribute);
}

static AttrClasses classes_of(const Attribute *attribute, bool with_modelled)
{
    const AttrInfo *row = &attr_table[attribute->kind];
    bool is_modelled =
        !with_modelled && row->support == SUPPORT_MODELLED && is_understood(attribute);
    if (says_nothing(attribute) || is_modelled)
        return ATTR_CLASS_HINT;
    AttrClasses classes = row->class;
    for (uint32_t i = 1; row->payload == PAYLOAD_LOOP && i < attribute->node->count; i++) {
        const AttrInfo *property = &attr_table[loop_property_kind(attribute->node, i)];
        /* A modelled property is a flag of the branch as well, and counts there. */
        classes |= property->support == SUPPORT_MODELLED ? 0 : property->class;
    }
    return classes;
}

AttrClasses attribute_classes(const Attribute *attribute)
{
    return classes_of(attribute, true);
}

bool attribute_is_unmodelled(const Attribute *attribute)
{
    return (classes_of(attribute, false) & ATTR_CLASSES_MEANING) != 0;
}

/* The kinds that have a field, and that field. */
#define FIELDS(X) \
    X(ALIGN, align) \
    X(ALIGNSTACK, stack_align) \
    X(DEREFERENCEABLE, dereferenceable) \
    X(DEREFERENCEABLE_OR_NULL, dereferenceable_or_null) \
    X(NOFPCLASS, nofpclass) \
    X(RANGE, range_count) \
    X(MEMORY, memory_denied)

bool attrs_next(const Attrs *attrs, uint32_t *cursor, Attribute *attribute)
{
    AttrBits later = *cursor < ATTR_BIT_COUNT ? attrs->bits >> *cursor << *cursor : 0;
    if (later) {
        *cursor = (uint32_t)__builtin_ctz(later) + 1;
        *attribute = attribute_of_kind(attr_kind_of_bit(later));
        return true;
    }
    uint32_t place = ATTR_BIT_COUNT;
#define VISIT(kind, field) \
    if (*cursor <= place++ && attrs->field) { \
        *cursor = place; \
        *attribute = attribute_of_kind(ATTRIBUTE_##kind); \
        return true; \
    }
    FIELDS(VISIT)
#undef VISIT
    uint32_t index = MAX(*cursor, place) - place;
    if (index >= attrs->listed_count)
        return false;
    *cursor = place + index + 1;
    *attribute = attrs->listed[index];
    return true;
}

/* Leaves room for one more. */
static Attribute *list_without(Attrs *attrs, const Attribute *unwanted, Arena *arena)
{
    Attribute *listed = ARENA_ARRAY(arena, Attribute, attrs->listed_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < attrs->listed_count; i++)
        if (attrs->listed[i].kind != unwanted->kind ||
            strcmp(attrs->listed[i].name, unwanted->name) != 0)
            listed[count++] = attrs->listed[i];
    attrs->listed = listed;
    attrs->listed_count = count;
    return listed;
}

void attrs_remove(Attrs *attrs, const Attribute *attribute, Arena *arena)
{
    const AttrInfo *row = &attr_table[attribute->kind];
    attrs->bits &= ~row->bit;
    if (row->payload == PAYLOAD_POINTEE)
        attrs->pointee = TYPE_VOID;
#define CLEAR(name, field) attrs->field = attribute->kind == ATTRIBUTE_##name ? 0 : attrs->field;
    FIELDS(CLEAR)
#undef CLEAR
    list_without(attrs, attribute, arena);
}

void attrs_add_listed(Attrs *attrs, Attribute attribute, Arena *arena)
{
    Attribute *listed = list_without(attrs, &attribute, arena);
    listed[attrs->listed_count++] = attribute;
}
