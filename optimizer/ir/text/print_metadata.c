/* Metadata. Nodes are numbered as they are first met, operands first. */
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>
#include <string.h>

/* How module flags are merged; LLVM 14 lacks the last. */
enum { MERGE_ERROR = 1, MERGE_MINIMUM = 8, SINCE_MERGE_MINIMUM = 15 };

static void put_typed_scalar(Printer *p, Type t, WideInt bits)
{
    put_type(p, t);
    put(p, " ");
    print_scalar(p->out, t, bits);
}

static uint32_t number_node(Printer *p, const Metadata *node);

static void put_node_operand(Printer *p, const MetadataOperand *o, uint32_t self)
{
    switch (o->kind) {
    case OPERAND_SELF: text_format(p->out, "!%u", self); break;
    case OPERAND_NODE: text_format(p->out, "!%u", number_node(p, o->node)); break;
    case OPERAND_NUMBER: put_typed_scalar(p, o->type, (WideInt){{o->number}}); break;
    case OPERAND_STRING:
        put(p, "!");
        put_quoted(p, o->string, o->number);
        break;
    default: put(p, "null");
    }
}

static uint32_t collect_node(Printer *p, const Metadata *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (node->operands[i].node)
            number_node(p, node->operands[i].node);
    size_t start = p->out->length;
    put(p, node->distinct ? "distinct !{" : "!{");
    for (uint32_t i = 0; i < node->count; i++) {
        put(p, i ? ", " : "");
        put_node_operand(p, &node->operands[i], p->metadata.strings.count);
    }
    put(p, "}");
    return (node->distinct ? printer_collect_anew : printer_collect)(p, &p->metadata, start);
}

static uint32_t number_node(Printer *p, const Metadata *node)
{
    p->node_numbers.arena = &p->arena;
    uint32_t known = idmap_get(&p->node_numbers, node->id);
    if (known)
        return known - 1;
    uint32_t number = collect_node(p, node);
    idmap_put(&p->node_numbers, node->id, number + 1);
    return number;
}

void put_metadata_node(Printer *p, const Metadata *node)
{
    uint32_t number = number_node(p, node);
    text_format(p->out, "!%u", number);
}

void put_attachments(Printer *p, AttrsId attrs, const char *separator)
{
    EACH_ATTRIBUTE (attachment, &attrs_get(p->module, attrs)->metadata) {
        if (attachment.node->incomplete || attr_table[attachment.kind].since > p->dialect)
            continue;
        text_format(p->out, "%s !%s ", separator, attachment.name);
        put_metadata_node(p, attachment.node);
    }
}

static uint32_t number_module_flag(Printer *p, const Metadata *flag)
{
    uint64_t merge;
    if (p->dialect >= SINCE_MERGE_MINIMUM || flag->count != 3 ||
        !metadata_number(flag, 0, &merge) || merge != MERGE_MINIMUM)
        return number_node(p, flag);
    MetadataOperand operands[] = {
        {OPERAND_NUMBER, TYPE_I32, MERGE_ERROR}, flag->operands[1], flag->operands[2]};
    return collect_node(p, &(Metadata){COUNT_OF(operands), operands});
}

/* None is printed. With this flag LLVM aborts on a module that its verifier would merely refuse. */
static bool announces_debug_info(const Module *m, uint32_t index)
{
    ModuleFlag flag;
    return module_flag_at(m, index, &flag) && flag.kind == MODULE_FLAG_DEBUG_INFO_VERSION;
}

void put_named_metadata(Printer *p)
{
    for (uint32_t i = 0; i < p->module->named_metadata.count; i++) {
        NamedMetadata named = p->module->named_metadata.items[i];
        bool is_flags = !strcmp(named.name, "llvm.module.flags");
        const char *separator = "";
        text_format(p->out, "%s!%s = !{", i ? "" : "\n", named.name);
        for (uint32_t j = 0; j < named.tuple->count; j++) {
            const Metadata *node = metadata_node(named.tuple, j);
            if (!node || node->incomplete || (is_flags && announces_debug_info(p->module, j)))
                continue;
            uint32_t number = (is_flags ? number_module_flag : number_node)(p, node);
            text_format(p->out, "%s!%u", separator, number);
            separator = ", ";
        }
        put(p, "}\n");
    }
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
    const AttrList *list = attrs_get(p->module, inst->attrs);
    if (inst->op == OP_SCOPE_DECL)
        return;
    const Attrs *result = &list->result;
    const Metadata *loop = attrs_node(list, METADATA_LOOP);
    if (inst->flags & FLAG_MUST_PROGRESS && (!loop || loop->incomplete))
        attach_must_progress(p);
    put_attachments(p, inst->attrs, ",");
    if (result->range_count > (op_is_load(inst->op) ? 0 : 1))
        attach_ranges(p, result, type_scalar(p->module, inst->type));
    if (!op_is_load(inst->op))
        return;
    if (result->bits & ATTR_NONNULL)
        attach_empty(p, "nonnull");
    attach_number(p, "align", result->align);
    attach_number(p, "dereferenceable", result->dereferenceable);
    attach_number(p, "dereferenceable_or_null", result->dereferenceable_or_null);
    if (result->bits & ATTR_NOUNDEF)
        attach_empty(p, "noundef");
}
