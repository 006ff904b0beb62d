/* The structure of !tbaa, !tbaa.struct, !alias.scope and !noalias. */
#ifndef ASSAY_IR_ALIAS_METADATA_H
#define ASSAY_IR_ALIAS_METADATA_H

#include "optimizer/ir/attrs.h"

/* What an instruction has attached. */
typedef struct AliasMetadata {
    const Metadata *tag;
    const Metadata *fields;
    const Metadata *scopes;
    const Metadata *noalias;
    bool is_invariant;
} AliasMetadata;

bool is_alias_metadata(AttrKind kind);
AliasMetadata alias_metadata_of(const AttrList *list);
/* False for a node of one of those kinds that the functions below cannot read. */
bool alias_metadata_is_understood(const Attribute *attachment);

enum { MAX_TAG_DEPTH = 32 };

/* A type tag and its parents up to the root, each as a digest of a type and an offset. Digests can
 * be compared across modules. */
typedef struct TypeTag {
    uint32_t count;
    uint64_t steps[MAX_TAG_DEPTH];
    bool is_constant;
    const char *name; /* of its base type */
} TypeTag;

bool type_tag_read(const Metadata *node, TypeTag *tag);
/* `general` is `specific` or one of its parents, so it conflicts with no more than that does. */
bool type_tag_covers(const TypeTag *general, const TypeTag *specific);
/* Accesses with these tags must not overlap. */
bool type_tags_conflict(const TypeTag *a, const TypeTag *b);

typedef struct TaggedField {
    uint64_t offset;
    uint64_t size;
    const Metadata *tag; /* or NULL */
} TaggedField;

/* for (uint32_t i = 0; tagged_field_at(fields, i, &field); i++) */
bool tagged_field_at(const Metadata *fields, uint32_t index, TaggedField *field);
/* Finds the next bytes below `size` that no field has. Start `gap` as zero. */
bool tagged_fields_next_gap(const Metadata *fields, uint64_t size, TaggedField *gap);

static inline const Metadata *scope_domain(const Metadata *scope)
{
    return metadata_node(scope, 1);
}

/* Whether `noalias` lists every one of `scopes` that is of `domain`. */
bool scopes_are_excluded(const Metadata *scopes, const Metadata *domain, const Metadata *noalias);

#endif
