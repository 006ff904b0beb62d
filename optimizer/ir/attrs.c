#include "optimizer/ir/attrs.h"

#include "optimizer/ir/alias_metadata.h"
#include "optimizer/ir/module.h"

#include <string.h>

const AttrList no_attrs;

static bool same_string(const char *a, const char *b)
{
    return a == b || (a && b && !strcmp(a, b));
}

static bool same_listed(const Attrs *a, const Attrs *b)
{
    if (a->listed_count != b->listed_count)
        return false;
    for (uint32_t i = 0; i < a->listed_count; i++) {
        const Attribute *x = &a->listed[i], *y = &b->listed[i];
        if (x->kind != y->kind || x->node != y->node || !same_string(x->name, y->name) ||
            !same_string(x->value, y->value))
            return false;
    }
    return true;
}

static bool same_attrs(const Attrs *a, const Attrs *b)
{
    return a->bits == b->bits && a->memory_denied == b->memory_denied &&
           a->nofpclass == b->nofpclass && a->pointee == b->pointee && a->align == b->align &&
           a->stack_align == b->stack_align && a->dereferenceable == b->dereferenceable &&
           a->dereferenceable_or_null == b->dereferenceable_or_null &&
           a->range_count == b->range_count &&
           (!a->range_count || !memcmp(a->ranges, b->ranges, a->range_count * sizeof(AttrRange))) &&
           same_listed(a, b);
}

static bool same_list(const AttrList *a, const AttrList *b)
{
    if (a->parameter_count != b->parameter_count || !same_attrs(&a->function, &b->function) ||
        !same_attrs(&a->result, &b->result) || !same_string(a->convention, b->convention) ||
        !same_listed(&a->metadata, &b->metadata))
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++)
        if (!same_attrs(&a->parameters[i], &b->parameters[i]))
            return false;
    return true;
}

static uint64_t hash_listed(uint64_t hash, const Attrs *attrs)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        const Attribute *attribute = &attrs->listed[i];
        const char *text = attribute->value  ? attribute->value
                           : attribute->kind ? NULL
                                             : attribute->name;
        hash = hash_mix(hash + attribute->kind, attribute->node ? attribute->node->id
                                                : text          ? hash_bytes(text, strlen(text))
                                                                : 0);
    }
    return hash;
}

static uint64_t hash_attrs(uint64_t hash, const Attrs *attrs)
{
    hash = hash_mix(hash, attrs->bits | (uint64_t)attrs->memory_denied << 32);
    hash = hash_mix(hash, attrs->dereferenceable + attrs->dereferenceable_or_null * 31 +
                              (attrs->align << 20) + ((uint64_t)attrs->pointee << 32));
    if (attrs->range_count)
        hash = hash_mix(hash, hash_bytes(attrs->ranges, sizeof *attrs->ranges));
    return hash_listed(hash, attrs);
}

static const char *own_string(Module *m, const char *string)
{
    return string ? arena_string(&m->arena, string, strlen(string)) : NULL;
}

static void own_attrs(Module *m, Attrs *attrs)
{
    size_t range_bytes = attrs->range_count * sizeof(AttrRange);
    attrs->ranges = range_bytes ? arena_copy(&m->arena, attrs->ranges, range_bytes) : NULL;
    Attribute *listed =
        attrs->listed_count ? ARENA_ARRAY(&m->arena, Attribute, attrs->listed_count) : NULL;
    attrs->unmodelled = NULL;
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        Attribute *own = &listed[i];
        *own = attrs->listed[i];
        if (own->name != attr_table[own->kind].text)
            own->name = own_string(m, own->name);
        own->value = own_string(m, own->value);
        if (!attrs->unmodelled && attribute_is_unmodelled(own))
            attrs->unmodelled = own->node ? arena_format(&m->arena, "!%s", own->name) : own->name;
    }
    attrs->listed = listed;
}

/* Nodes are compared by address, so they must be the module's before a list is looked up. */
static void own_nodes(Module *m, Attrs *metadata)
{
    Attribute *listed = NULL;
    for (uint32_t i = 0; i < metadata->listed_count; i++) {
        m->has_alias_metadata |= is_alias_metadata(metadata->listed[i].kind);
        if (metadata->listed[i].node->module == m)
            continue;
        if (!listed)
            metadata->listed = listed =
                arena_copy(&m->arena, metadata->listed, metadata->listed_count * sizeof *listed);
        listed[i].node = metadata_intern(m, listed[i].node);
    }
    m->has_attachments |= metadata->listed_count != 0;
}

AttrsId attrs_intern(Module *m, const AttrList *list)
{
    for (uint32_t i = 0; i < list->parameter_count; i++)
        m->has_attachments |= attrs_find(&list->parameters[i], ATTRIBUTE_INITIALIZES) != NULL;
    AttrList trimmed = *list;
    while (trimmed.parameter_count &&
           same_attrs(&trimmed.parameters[trimmed.parameter_count - 1], &no_attrs.result))
        trimmed.parameter_count--;
    if (same_list(&trimmed, &no_attrs))
        return NO_ATTRS;

    own_nodes(m, &trimmed.metadata);
    uint64_t hash = hash_listed(0, &trimmed.metadata);
    hash = hash_attrs(hash_attrs(hash, &trimmed.function), &trimmed.result);
    for (uint32_t i = 0; i < trimmed.parameter_count; i++)
        hash = hash_attrs(hash, &trimmed.parameters[i]);
    IDMAP_EACH (known, &m->attrs_index, hash)
        if (same_list(attrs_get(m, known), &trimmed))
            return known;

    Attrs *parameters =
        arena_copy(&m->arena, trimmed.parameters, trimmed.parameter_count * sizeof(Attrs));
    for (uint32_t i = 0; i < trimmed.parameter_count; i++)
        own_attrs(m, &parameters[i]);
    trimmed.parameters = parameters;
    own_attrs(m, &trimmed.function);
    own_attrs(m, &trimmed.result);
    own_attrs(m, &trimmed.metadata);
    trimmed.convention = own_string(m, trimmed.convention);
    VEC_PUSH(&m->attr_lists, arena_copy(&m->arena, &trimmed, sizeof trimmed));
    idmap_add(&m->attrs_index, hash, m->attr_lists.count);
    return m->attr_lists.count;
}

AttrsId attrs_import(Module *m, const Module *from, AttrsId id)
{
    if (m == from || id == NO_ATTRS)
        return id;
    AttrList list = *attrs_get(from, id);
    Attrs *parameters = heap_copy(list.parameters, list.parameter_count * sizeof(Attrs));
    for (uint32_t i = 0; i < list.parameter_count; i++)
        parameters[i].pointee = type_import(m, from, parameters[i].pointee);
    list.parameters = parameters;
    AttrsId imported = attrs_intern(m, &list);
    free(parameters);
    return imported;
}
