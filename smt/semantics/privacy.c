#include "smt/semantics/privacy.h"

#include "optimizer/ir/inst.h"

/* False if a call in `f` passes anything else. */
static bool passes_only(const Func *f, SymbolId function, uint32_t index, Passed *passed)
{
    for (Value v = 1; v < f->insts.count; v++) {
        if (value_op(f, v) != OP_CALL || call_callee(f, v) != function)
            continue;
        Value argument = operand(f, v, index + 1);
        const Inst *now = inst_at(f, argument);
        if (f->symbol == function && argument == func_arg(index))
            continue;
        if (now->op != OP_SYMBOL && (now->op != OP_CONST || scalar_bits(now->type) > 64))
            return false;
        const Inst *before = passed->caller ? inst_at(passed->caller, passed->value) : now;
        if (before->op != now->op || before->bits != now->bits)
            return false;
        *passed = (Passed){f, argument};
    }
    return true;
}

Passed parameter_always_passed(World *w, SymbolId function, uint32_t index)
{
    const Module *m = w->modules[SOURCE];
    Passed passed = {0};
    if (!symbol_is_private(symbol_comparer_usage(&w->symbols, SOURCE), function))
        return passed;
    EACH_SYMBOL (id, m) {
        const Func *f = id == function ? w->functions[SOURCE] : module_symbol(m, id)->body;
        if (f && !passes_only(f, function, index, &passed))
            return (Passed){0};
    }
    return passed;
}
