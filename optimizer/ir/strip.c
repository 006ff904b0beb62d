#include "optimizer/ir/strip.h"

static AttrsId without_initializes(Module *m, AttrsId id, Arena *arena)
{
    AttrList list = *attrs_get(m, id);
    Attrs *parameters = NULL;
    for (uint32_t i = 0; i < list.parameter_count; i++) {
        const Attribute *promise = attrs_find(&list.parameters[i], ATTRIBUTE_INITIALIZES);
        if (!promise)
            continue;
        if (!parameters)
            list.parameters = parameters =
                arena_copy(arena, list.parameters, list.parameter_count * sizeof(Attrs));
        attrs_remove(&parameters[i], promise, arena);
    }
    return parameters ? attrs_intern(m, &list) : id;
}

static AttrsId stripped(Module *m, AttrsId id, Arena *arena)
{
    id = without_initializes(m, id, arena);
    const Attrs *attached = &attrs_get(m, id)->metadata;
    if (!attached->listed_count)
        return id;
    AttrList list = *attrs_get(m, id);
    EACH_ATTRIBUTE (attribute, attached)
        if (attr_table[attribute.kind].class & ATTR_CLASSES_STRIPPED)
            attrs_remove(&list.metadata, &attribute, arena);
    return attrs_intern(m, &list);
}

AttrsId remembered_tag(Module *m, const Metadata *tag)
{
    Attribute attachment = attribute_of_kind(METADATA_TBAA);
    attachment.node = tag;
    bool had_attachments = m->has_attachments, had_alias_metadata = m->has_alias_metadata;
    AttrsId id =
        attrs_intern(m, &(AttrList){.metadata = {.listed = &attachment, .listed_count = 1}});
    m->has_attachments = had_attachments;
    m->has_alias_metadata = had_alias_metadata;
    return id;
}

void func_restore_tags(Func *f)
{
    Module *m = f->module;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            Inst *inst = inst_at(f, v);
            if ((inst->op != OP_LOAD && inst->op != OP_STORE) || !inst->aux)
                continue;
            AttrList list = *attrs_get(m, inst->attrs);
            attrs_add_listed(&list.metadata, *attrs_get(m, inst->aux)->metadata.listed, &m->arena);
            inst->attrs = attrs_intern(m, &list);
            inst->aux = NO_ATTRS;
            m->has_attachments = m->has_alias_metadata = true;
        }
}

static void strip_body(Func *f, Arena *arena)
{
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            const Metadata *tag =
                attrs_node(attrs_get(f->module, inst_at(f, v)->attrs), METADATA_TBAA);
            if (tag && (value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE))
                inst_at(f, v)->aux = remembered_tag(f->module, tag);
            inst_at(f, v)->attrs = stripped(f->module, inst_at(f, v)->attrs, arena);
            if (value_op(f, v) == OP_ASSUME_BUNDLE || value_op(f, v) == OP_SCOPE_DECL)
                inst_delete(f, v);
        }
}

void module_strip(Module *m)
{
    if (!m->has_attachments)
        return;
    Arena arena = {0};
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        symbol->attrs = stripped(m, symbol->attrs, &arena);
        if (symbol->body)
            strip_body(symbol->body, &arena);
        arena_reset(&arena);
    }
    arena_free(&arena);
    m->has_attachments = false;
}
