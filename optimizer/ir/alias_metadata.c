#include "optimizer/ir/alias_metadata.h"

enum { FIELD_OPERANDS = 3 };

bool is_alias_metadata(AttrKind kind)
{
    return kind == METADATA_TBAA || kind == METADATA_TBAA_STRUCT || kind == METADATA_ALIAS_SCOPE ||
           kind == METADATA_NOALIAS || kind == METADATA_INVARIANT_LOAD;
}

AliasMetadata alias_metadata_of(const AttrList *list)
{
    return (AliasMetadata){attrs_node(list, METADATA_TBAA), attrs_node(list, METADATA_TBAA_STRUCT),
                           attrs_node(list, METADATA_ALIAS_SCOPE),
                           attrs_node(list, METADATA_NOALIAS),
                           attrs_node(list, METADATA_INVARIANT_LOAD) != NULL};
}

/* Type tags */

/* The parent of a scalar, or the last field of a struct that starts at or before the offset. */
static const Metadata *immediate_parent(const Metadata *type, uint64_t *offset)
{
    uint32_t chosen = 1;
    uint64_t start = 0;
    for (uint64_t next; metadata_number(type, chosen + 3, &next) && next <= *offset;)
        chosen += 2;
    metadata_number(type, chosen + 1, &start);
    *offset -= start;
    return metadata_node(type, chosen);
}

bool type_tag_read(const Metadata *node, TypeTag *tag)
{
    /* The oldest tags are bare scalar types, with the flag for constants in place of an offset. */
    bool is_bare = metadata_string(node, 0) != NULL;
    const Metadata *type = is_bare ? node : metadata_node(node, 0);
    uint64_t offset = 0, constant;
    metadata_number(node, is_bare ? 2 : 3, &constant);
    if (!node->digest || (is_bare ? constant : !metadata_number(node, 2, &offset)))
        return false;
    *tag = (TypeTag){.is_constant = constant & 1, .name = metadata_string(type, 0)};
    for (; type && tag->count < MAX_TAG_DEPTH; type = immediate_parent(type, &offset)) {
        /* LLVM rewrites a bare tag on reading, to a type that lacks the flag. */
        uint64_t digest =
            type == node ? metadata_prefix_digest(node, MIN(node->count, 2)) : type->digest;
        tag->steps[tag->count++] = hash_mix(digest, offset);
        if (type->count < 2)
            return !offset && tag->name;
        if (!metadata_string(type, 0))
            return false;
    }
    return false;
}

bool type_tag_covers(const TypeTag *general, const TypeTag *specific)
{
    return general->count <= specific->count &&
           general->steps[0] == specific->steps[specific->count - general->count];
}

bool type_tags_conflict(const TypeTag *a, const TypeTag *b)
{
    return a->steps[a->count - 1] == b->steps[b->count - 1] && !type_tag_covers(a, b) &&
           !type_tag_covers(b, a);
}

bool tagged_field_at(const Metadata *fields, uint32_t index, TaggedField *field)
{
    uint32_t first = FIELD_OPERANDS * index;
    field->tag = metadata_node(fields, first + 2);
    return metadata_number(fields, first, &field->offset) &&
           metadata_number(fields, first + 1, &field->size);
}

bool tagged_fields_next_gap(const Metadata *fields, uint64_t size, TaggedField *gap)
{
    uint64_t start = gap->offset + gap->size, end = size;
    TaggedField field;
    for (uint32_t i = 0; tagged_field_at(fields, i, &field); i++) {
        if (start - field.offset < field.size && field.offset <= start) {
            start = field.offset + field.size;
            end = size;
            i = UINT32_MAX; /* fields may come in any order */
        } else if (field.offset > start) {
            end = MIN(end, field.offset);
        }
    }
    *gap = (TaggedField){start, end - start};
    return fields && fields->count && start < end;
}

/* Scopes */

static bool lists(const Metadata *list, const Metadata *scope)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        if (metadata_node(list, i) == scope)
            return true;
    return false;
}

bool scopes_are_excluded(const Metadata *scopes, const Metadata *domain, const Metadata *noalias)
{
    for (uint32_t i = 0; i < scopes->count; i++) {
        const Metadata *scope = metadata_node(scopes, i);
        if (scope_domain(scope) == domain && !lists(noalias, scope))
            return false;
    }
    return true;
}

static bool fields_are_understood(const Metadata *fields)
{
    TaggedField field;
    uint32_t count = 0;
    for (; tagged_field_at(fields, count, &field); count++)
        if (field.offset >= MAX_TYPE_SIZE || field.size >= MAX_TYPE_SIZE ||
            (field.tag && !type_tag_read(field.tag, &(TypeTag){0})))
            return false;
    return count * FIELD_OPERANDS == fields->count;
}

bool alias_metadata_is_understood(const Attribute *attachment)
{
    const Metadata *node = attachment->node;
    switch (attachment->kind) {
    case METADATA_TBAA: return type_tag_read(node, &(TypeTag){0});
    case METADATA_TBAA_STRUCT: return fields_are_understood(node);
    case METADATA_ALIAS_SCOPE:
    case METADATA_NOALIAS:
        for (uint32_t i = 0; i < node->count; i++)
            if (!scope_domain(metadata_node(node, i)))
                return false;
        return true;
    default: return true;
    }
}
