/* Typed pointers, which LLVM 14 reads by default. Every pointer is held as an i8*, and is cast
 * around each instruction that needs another type. The reader drops these casts again. */
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/constant.h"
#include "optimizer/ir/text/printer.h"

/* Their names and signatures would have to tell what their pointers point to. */
static bool has_overloaded_pointers(const Func *f)
{
    for (Value v = 1; f && v < f->insts.count; v++)
        if (op_shape(value_op(f, v)) == SHAPE_MASKED || op_shape(value_op(f, v)) == SHAPE_MARKER)
            return true;
    return false;
}

bool can_print_typed(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (has_overloaded_pointers(symbol->body) || symbol->verbatim ||
            symbol->flags & SYMBOL_ASSEMBLY || symbol->kind == SYMBOL_ALIAS ||
            symbol->linkage == LINKAGE_APPENDING)
            return false;
    }
    return !m->layout.has_other_spaces;
}

/* What a parameter must point to, or TYPE_VOID if any pointer will do. */
static Type parameter_pointee(const Printer *p, AttrsId attrs, uint32_t index)
{
    const Attrs *parameter = attrs_parameter(attrs_get(p->module, attrs), index);
    return p->typed && parameter->bits & (ATTR_BYVAL | ATTR_SRET) ? parameter->pointee : TYPE_VOID;
}

void put_parameter_type(Printer *p, Type t, AttrsId attrs, uint32_t index)
{
    Type pointee = parameter_pointee(p, attrs, index);
    put_type(p, pointee ? pointee : t);
    put(p, pointee ? "*" : "");
}

void put_signature(Printer *p, Type function, AttrsId attrs)
{
    const TypeInfo *info = type_info(p->module, function);
    put_type(p, info->element);
    put(p, " (");
    for (uint32_t i = 0; i < info->count; i++) {
        put(p, i ? ", " : "");
        put_parameter_type(p, info->members[i], attrs, i);
    }
    put(p, !info->variadic ? ")" : info->count ? ", ...)" : "...)");
}

/* `shape` is a pointer, or a vector of them. */
static void put_pointer_type(Printer *p, Type shape, Type pointee, AttrsId attrs)
{
    if (shape != TYPE_PTR)
        text_format(p->out, "<%u x ", type_lanes(p->module, shape));
    if (type_kind(p->module, pointee) == KIND_FUNCTION)
        put_signature(p, pointee, attrs);
    else
        put_type(p, pointee);
    put(p, shape != TYPE_PTR ? "*>" : "*");
}

void put_address_of(Printer *p, SymbolId id)
{
    const Symbol *symbol = module_symbol(p->module, id);
    if (p->typed) {
        put(p, "bitcast (");
        put_pointer_type(p, TYPE_PTR, symbol->type, symbol->attrs);
        put(p, " ");
    }
    put_symbol(p, id);
    put(p, p->typed ? " to i8*)" : "");
}

static bool calls_by_name(const Printer *p, Value call)
{
    const Inst *inst = inst_at(p->f, call), *callee = inst_at(p->f, operand(p->f, call, 0));
    const Symbol *symbol = callee->op == OP_SYMBOL ? module_symbol(p->module, callee->aux) : NULL;
    bool fits = symbol && symbol->type == inst->aux;
    for (uint32_t i = 0; fits && i < type_info(p->module, inst->aux)->count; i++)
        fits = parameter_pointee(p, symbol->attrs, i) == parameter_pointee(p, inst->attrs, i);
    return fits;
}

/* TYPE_VOID if the operand needs no cast. */
static Type operand_pointee(const Printer *p, Value v, uint32_t index)
{
    const Inst *inst = inst_at(p->f, v);
    if (!p->typed || (index && inst->op != OP_CALL))
        return TYPE_VOID;
    switch (inst->op) {
    case OP_LOAD: return inst->type;
    case OP_STORE: return value_type(p->f, operand(p->f, v, 1));
    case OP_GEP: return inst->aux;
    case OP_CALL:
        if (index)
            return parameter_pointee(p, inst->attrs, index - 1);
        return calls_by_name(p, v) ? TYPE_VOID : inst->aux;
    default: return op_is_atomic(inst->op) ? atomic_access_type(p->f, v) : TYPE_VOID;
    }
}

static Type result_pointee(const Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    if (p->typed && inst->op == OP_ARG)
        return parameter_pointee(p, func_symbol(p->f)->attrs, v - func_arg(0));
    if (!p->typed || (inst->op != OP_GEP && inst->op != OP_ALLOCA))
        return TYPE_VOID;
    Type t = inst->aux;
    for (uint32_t i = 2; i < inst->operand_count; i++) {
        Value index = operand(p->f, v, i);
        if (type_kind(p->module, t) != KIND_STRUCT)
            t = type_info(p->module, t)->element;
        else if (value_is_word_const(p->f, index))
            t = type_member(p->module, t, const_unsigned(p->f, index));
        else
            t = type_member(p->module, t,
                            const_is_zero(p->f, index)
                                ? 0
                                : const_unsigned(p->f, const_splat_element(p->f, index)));
    }
    return t;
}

void put_operand_type(Printer *p, Value v, uint32_t index)
{
    Type t = value_type(p->f, operand(p->f, v, index)), pointee = operand_pointee(p, v, index);
    if (pointee)
        put_pointer_type(p, t, pointee, inst_at(p->f, v)->attrs);
    else
        put_type(p, t);
}

void put_operand(Printer *p, Value v, uint32_t index)
{
    if (operand_pointee(p, v, index))
        text_format(p->out, "%%v%u.%u", v, index);
    else if (p->typed && value_op(p->f, v) == OP_CALL && !index)
        put_symbol(p, inst_at(p->f, operand(p->f, v, 0))->aux);
    else
        put_value(p, operand(p->f, v, index));
}

void put_result(Printer *p, Value v)
{
    put_value(p, v);
    put(p, result_pointee(p, v) ? ".typed" : "");
}

void put_operand_casts(Printer *p, Value v)
{
    for (uint32_t i = 0; p->typed && i < operand_count(p->f, v); i++) {
        if (!operand_pointee(p, v, i))
            continue;
        put(p, "  ");
        put_operand(p, v, i);
        put(p, " = bitcast ");
        put_typed_value(p, operand(p->f, v, i));
        put(p, " to ");
        put_operand_type(p, v, i);
        put(p, "\n");
    }
}

void put_result_cast(Printer *p, Value v)
{
    if (!result_pointee(p, v))
        return;
    put(p, "  ");
    put_value(p, v);
    put(p, " = bitcast ");
    put_pointer_type(p, value_type(p->f, v), result_pointee(p, v), 0);
    put(p, " ");
    put_result(p, v);
    put(p, " to ");
    put_type(p, value_type(p->f, v));
    put(p, "\n");
}
