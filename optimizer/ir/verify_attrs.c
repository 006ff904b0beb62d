/* An attribute that constrains a value must suit its type, since the checker applies it as it is.
 */
#include "optimizer/ir/inst.h"
#include "optimizer/ir/verify.h"

static bool holds_only_floats(const Module *m, Type type)
{
    if (!type_is_aggregate(m, type))
        return type_is_float(type_scalar(m, type));
    const TypeInfo *info = type_info(m, type);
    for (uint64_t i = 1; info->kind == KIND_STRUCT && i < info->count; i++)
        if (!holds_only_floats(m, info->members[i]))
            return false;
    return info->count && holds_only_floats(m, type_member(m, type, 0));
}

/* The name of one that does not suit, or NULL. */
static const char *misfit(const Module *m, const Attrs *attrs, Type type)
{
    TypeKind lanes = type_kind(m, type_scalar(m, type));
    if (attrs->bits & (ATTR_BYVAL | ATTR_SRET) && type_kind(m, type) != KIND_PTR)
        return attrs->bits & ATTR_BYVAL ? "byval" : "sret";
    if (attrs->range_count && lanes != KIND_INT)
        return "range";
    return attrs->nofpclass && !holds_only_floats(m, type) ? "nofpclass" : NULL;
}

static const char *misfit_in_signature(const Module *m, const Symbol *symbol)
{
    const AttrList *list = attrs_get(m, symbol->attrs);
    const TypeInfo *type = type_info(m, symbol->type);
    const char *found = misfit(m, &list->result, type->element);
    for (uint32_t i = 0; i < type->count && !found; i++)
        found = misfit(m, attrs_parameter(list, i), type->members[i]);
    return found;
}

static const char *misfit_in_inst(const Func *f, Value v)
{
    const AttrList *list = attrs_get(f->module, inst_at(f, v)->attrs);
    const char *found = misfit(f->module, &list->result, value_type(f, v));
    for (uint32_t i = 0, at = op_shape(value_op(f, v)) == SHAPE_CALL;
         i < list->parameter_count && at < operand_count(f, v) && !found; i++, at++)
        found = misfit(f->module, &list->parameters[i], value_type(f, operand(f, v, at)));
    return found;
}

bool verify_attribute_types(const Module *m, Diagnostic *error)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->kind != SYMBOL_FUNCTION || symbol->unsupported)
            continue;
        const char *found = misfit_in_signature(m, symbol);
        uint32_t line = symbol->line;
        for (Value v = 1; symbol->body && v < symbol->body->insts.count && !found; v++)
            if (inst_at(symbol->body, v)->attrs && value_block(symbol->body, v)) {
                found = misfit_in_inst(symbol->body, v);
                line = inst_at(symbol->body, v)->line;
            }
        if (found)
            return diagnose(error, line, 0, "`%s` does not suit the type that it is on", found);
    }
    return true;
}
