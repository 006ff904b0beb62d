#include "optimizer/ir/metadata.h"

#include "optimizer/ir/module.h"

#include <string.h>

/* Apart from the nodes that they name. */
static bool same_operand(const MetadataOperand *a, const MetadataOperand *b)
{
    return a->kind == b->kind && a->type == b->type && a->number == b->number &&
           (a->kind != OPERAND_STRING || !memcmp(a->string, b->string, a->number));
}

static bool same_in_module(const Metadata *a, const Metadata *b)
{
    if (a->count != b->count || a->distinct != b->distinct)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!same_operand(&a->operands[i], &b->operands[i]) ||
            a->operands[i].node != b->operands[i].node)
            return false;
    return true;
}

static uint64_t hash_node(const Metadata *node)
{
    uint64_t hash = node->distinct;
    for (uint32_t i = 0; i < node->count; i++) {
        const MetadataOperand *o = &node->operands[i];
        hash = hash_mix(hash + o->kind, o->node     ? o->node->id
                                        : o->string ? hash_bytes(o->string, o->number)
                                                    : o->number);
    }
    return hash;
}

uint64_t metadata_prefix_digest(const Metadata *node, uint32_t count)
{
    uint64_t digest = count + 1;
    for (uint32_t i = 0; i < count; i++) {
        const MetadataOperand *o = &node->operands[i];
        if (o->node && !o->node->digest)
            return 0;
        digest = hash_mix(hash_pair(digest, o->kind), o->node     ? o->node->digest
                                                      : o->string ? hash_bytes(o->string, o->number)
                                                                  : o->number);
    }
    return node->distinct ? 0 : digest | 1;
}

/* The nodes that `draft` names are already the module's. */
static const Metadata *find_or_add(Module *m, const Metadata *draft)
{
    uint64_t hash = hash_node(draft);
    IDMAP_EACH (id, &m->metadata_index, hash)
        if (same_in_module(m->metadata.items[id - 1], draft))
            return m->metadata.items[id - 1];

    Metadata *node = ARENA_NEW(&m->arena, Metadata);
    MetadataOperand *operands = ARENA_ARRAY(&m->arena, MetadataOperand, draft->count);
    *node = (Metadata){draft->count, operands, draft->distinct, m->metadata.count + 1, m};
    for (uint32_t i = 0; i < draft->count; i++) {
        MetadataOperand *o = &operands[i];
        *o = draft->operands[i];
        if (o->string)
            o->string = arena_string(&m->arena, o->string, o->number);
        node->incomplete |= o->kind == OPERAND_LOST || (o->node && o->node->incomplete);
    }
    node->digest = metadata_prefix_digest(node, node->count);
    VEC_PUSH(&m->metadata, node);
    idmap_add(&m->metadata_index, hash, node->id);
    return node;
}

/* `copies` keeps a node that is reached along many paths from being copied along each. */
static const Metadata *intern(Module *m, const Metadata *node, IdMap *copies)
{
    if (!node || node->module == m)
        return node;
    uint32_t known = idmap_get(copies, (uintptr_t)node);
    if (known)
        return m->metadata.items[known - 1];
    MetadataOperand *operands = ARENA_ARRAY(copies->arena, MetadataOperand, node->count);
    for (uint32_t i = 0; i < node->count; i++) {
        operands[i] = node->operands[i];
        operands[i].node = intern(m, operands[i].node, copies);
    }
    const Metadata *copy = find_or_add(m, &(Metadata){node->count, operands, node->distinct});
    idmap_put(copies, (uintptr_t)node, copy->id);
    return copy;
}

const Metadata *metadata_intern(Module *m, const Metadata *node)
{
    if (!node || node->module == m)
        return node;
    bool is_shallow = true;
    for (uint32_t i = 0; i < node->count; i++)
        is_shallow &= !node->operands[i].node || node->operands[i].node->module == m;
    if (is_shallow)
        return find_or_add(m, node);
    Arena arena = {0};
    node = intern(m, node, &(IdMap){&arena});
    arena_free(&arena);
    return node;
}

static const MetadataOperand *operand_at(const Metadata *node, uint32_t index)
{
    static const MetadataOperand none;
    return node && index < node->count ? &node->operands[index] : &none;
}

const Metadata *metadata_node(const Metadata *node, uint32_t index)
{
    return operand_at(node, index)->kind == OPERAND_SELF ? node : operand_at(node, index)->node;
}

const char *metadata_string(const Metadata *node, uint32_t index)
{
    return operand_at(node, index)->string;
}

bool metadata_number(const Metadata *node, uint32_t index, uint64_t *number)
{
    const MetadataOperand *o = operand_at(node, index);
    *number = o->kind == OPERAND_NUMBER ? o->number : 0;
    return o->kind == OPERAND_NUMBER;
}

/* Every pair that was found equal is noted, so each node is compared once. */
static bool equal_across(const Metadata *a, const Metadata *b, MetadataPairs *pairs, bool may_pair)
{
    uint32_t partner = idmap_get(&pairs->forward, a->id);
    if (partner || idmap_get(&pairs->backward, b->id))
        return partner == b->id;
    if (a->count != b->count || !a->distinct != !b->distinct || (a->distinct && !may_pair))
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const MetadataOperand *x = &a->operands[i], *y = &b->operands[i];
        if (!same_operand(x, y) || (x->node && !equal_across(x->node, y->node, pairs, may_pair)))
            return false;
    }
    idmap_put(&pairs->forward, a->id, b->id);
    idmap_put(&pairs->backward, b->id, a->id);
    return true;
}

bool metadata_equal(const Metadata *a, const Metadata *b, MetadataPairs *pairs)
{
    if (!a || !b)
        return a == b;
    if (a->incomplete || b->incomplete)
        return false;
    if (pairs)
        return equal_across(a, b, pairs, true);
    if (a->module == b->module)
        return a == b;
    Arena arena = {0};
    bool equal = equal_across(a, b, &(MetadataPairs){{&arena}, {&arena}}, false);
    arena_free(&arena);
    return equal;
}

AttrKind loop_property_kind(const Metadata *loop, uint32_t index)
{
    const char *name = metadata_string(metadata_node(loop, index), 0);
    return name ? attr_kind_named(SYNTAX_LOOP_PROPERTY, name, strlen(name)) : ATTRIBUTE_UNKNOWN;
}

bool loop_has_property(const Metadata *loop, AttrKind kind)
{
    for (uint32_t i = 1; loop && i < loop->count; i++)
        if (loop_property_kind(loop, i) == kind)
            return true;
    return false;
}

bool loop_demands_vectors(const Metadata *loop)
{
    for (uint32_t i = 1; loop && i < loop->count; i++) {
        const char *name = metadata_string(metadata_node(loop, i), 0);
        uint64_t value;
        if (name && metadata_number(metadata_node(loop, i), 1, &value) &&
            ((!strcmp(name, "llvm.loop.vectorize.enable") && value) ||
             (!strcmp(name, "llvm.loop.vectorize.width") && value > 1)))
            return true;
    }
    return false;
}

const Metadata *module_named_metadata(const Module *m, const char *name)
{
    for (uint32_t i = 0; i < m->named_metadata.count; i++)
        if (!strcmp(m->named_metadata.items[i].name, name))
            return m->named_metadata.items[i].tuple;
    return NULL;
}

/* A flag is !{behaviour, !"name", value}. */
bool module_flag_at(const Module *m, uint32_t index, ModuleFlag *flag)
{
    const Metadata *flags = module_named_metadata(m, "llvm.module.flags");
    if (!flags || index >= flags->count)
        return false;
    const Metadata *node = metadata_node(flags, index);
    const char *name = metadata_string(node, 1) ? metadata_string(node, 1) : "";
    *flag = (ModuleFlag){attr_kind_named(SYNTAX_MODULE_FLAG, name, strlen(name)), name,
                         operand_at(node, 2)};
    return true;
}

uint64_t module_flag_number(const Module *m, AttrKind kind)
{
    ModuleFlag flag;
    for (uint32_t i = 0; module_flag_at(m, i, &flag); i++)
        if (flag.kind == kind && flag.value->kind == OPERAND_NUMBER)
            return flag.value->number;
    return 0;
}
