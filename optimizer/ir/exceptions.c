#include "optimizer/ir/exceptions.h"

#include "optimizer/ir/constant.h"

uint32_t clause_type_count(const Func *f, Value clause)
{
    return clause_is_filter(f, clause)
               ? (uint32_t)type_info(f->module, value_type(f, clause))->count
               : 1;
}

static Value listed_type(const Func *f, Value clause, uint32_t index)
{
    return value_op(f, clause) == OP_AGGREGATE ? operand(f, clause, index) : clause;
}

SymbolId clause_type(const Func *f, Value clause, uint32_t index)
{
    const Inst *type = inst_at(f, listed_type(f, clause, index));
    return type->op == OP_SYMBOL ? type->aux : NO_SYMBOL;
}

bool clause_is_valid(const Func *f, Value clause)
{
    Type t = value_type(f, clause);
    if (t != TYPE_PTR &&
        (type_kind(f->module, t) != KIND_ARRAY || type_info(f->module, t)->element != TYPE_PTR))
        return false;
    for (uint32_t i = 0; i < clause_type_count(f, clause); i++)
        if (!clause_type(f, clause, i) && !const_is_zero(f, listed_type(f, clause, i)))
            return false;
    return true;
}

bool func_handles_exceptions(const Func *f)
{
    for (Value v = 1; func_symbol(f)->personality && v < f->insts.count; v++)
        if (value_op(f, v) == OP_TYPEID)
            return true;
    EACH_BLOCK (b, f)
        if (block_landing_pad(f, b) || value_op(f, block_terminator(f, b)) == OP_RESUME)
            return true;
    return false;
}

const char *func_personality_name(const Func *f)
{
    SymbolId id = func_symbol(f)->personality;
    return id ? module_symbol(f->module, id)->name : "";
}

bool func_has_other_spaces(const Func *f)
{
    for (Value v = 1; f->module->layout.has_other_spaces && v < f->insts.count; v++)
        if (value_op(f, v) != OP_DELETED && type_has_other_space(f->module, value_type(f, v)))
            return true;
    return f->module->layout.has_other_spaces &&
           type_has_other_space(f->module, func_result_type(f));
}

const char *func_rigid_control(const Func *f)
{
    if (func_has_other_spaces(f))
        return "address spaces";
    if (module_is_narrow(f->module))
        return NARROW_POINTERS;
    if (func_handles_exceptions(f))
        return "exceptions";
    EACH_BLOCK (b, f)
        if (must_tail_call_before(f, block_terminator(f, b)))
            return "musttail calls";
    return NULL;
}
