/* Metadata nodes. They are interned in their module and never change, so within one module equal
 * nodes are the same pointer. The only cycle is a distinct node that lists itself.
 * Debug information is not kept: a tuple that holds some is read without it. */
#ifndef ASSAY_IR_METADATA_H
#define ASSAY_IR_METADATA_H

#include "optimizer/ir/attr_table.h"
#include "optimizer/ir/type.h"
#include "optimizer/support/hash.h"

typedef struct Metadata Metadata;

typedef enum MetadataOperandKind {
    OPERAND_NULL,
    OPERAND_SELF,
    OPERAND_NODE,
    OPERAND_STRING,
    OPERAND_NUMBER, /* a scalar constant of up to 64 bits */
    OPERAND_LOST,   /* anything else, such as a symbol */
} MetadataOperandKind;

typedef struct MetadataOperand {
    MetadataOperandKind kind;
    Type type;       /* of a number */
    uint64_t number; /* its bits, or the length of a string */
    const char *string;
    const Metadata *node;
} MetadataOperand;

struct Metadata {
    uint32_t count;
    const MetadataOperand *operands;
    uint32_t distinct; /* 0, or what tells it from other nodes with the same operands */
    /* Set by metadata_intern: */
    uint32_t id; /* from 1 */
    const Module *module;
    uint64_t digest; /* of its structure, the same in any module; 0 if it reaches a distinct node */
    bool incomplete; /* it reaches an OPERAND_LOST, and cannot be printed */
};

/* `!name = !{...}` */
typedef struct NamedMetadata {
    const char *name; /* without the ! */
    const Metadata *tuple;
} NamedMetadata;

/* `node` may be a draft, or belong to another module, and so may its operands. NULL stays NULL. */
const Metadata *metadata_intern(Module *m, const Metadata *node);

/* These give NULL or false unless there is such an operand. `node` may be NULL. */
const Metadata *metadata_node(const Metadata *node, uint32_t index);
const char *metadata_string(const Metadata *node, uint32_t index);
bool metadata_number(const Metadata *node, uint32_t index, uint64_t *number);

/* Which distinct nodes of two modules stand for each other. Zeroed, with both arenas set, it pairs
 * them as they are first compared. */
typedef struct MetadataPairs {
    IdMap forward;
    IdMap backward;
} MetadataPairs;

/* Across modules too. Without `pairs`, distinct nodes of different modules differ. */
bool metadata_equal(const Metadata *a, const Metadata *b, MetadataPairs *pairs);

/* The kind of operand `index` of an !llvm.loop node, from 1. */
AttrKind loop_property_kind(const Metadata *loop, uint32_t index);
bool loop_has_property(const Metadata *loop, AttrKind kind);
/* It has the hint of a pragma that asks for vectors. */
bool loop_demands_vectors(const Metadata *loop);

/* NULL if the module has none of that name. */
const Metadata *module_named_metadata(const Module *m, const char *name);

typedef struct ModuleFlag {
    AttrKind kind;
    const char *name;
    const MetadataOperand *value;
} ModuleFlag;

/* The digest that a node of only the first `count` operands would have. */
uint64_t metadata_prefix_digest(const Metadata *node, uint32_t count);

/* for (uint32_t i = 0; module_flag_at(m, i, &flag); i++) */
bool module_flag_at(const Module *m, uint32_t index, ModuleFlag *flag);
/* The flag's number, or 0 if the module does not state it. */
uint64_t module_flag_number(const Module *m, AttrKind kind);

#endif
