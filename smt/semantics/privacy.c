#include "smt/semantics/privacy.h"

#include "optimizer/ir/inst.h"

typedef struct Privacy {
    bool *escapes; /* by SymbolId */
} Privacy;

static bool only_accesses(const Func *f, Value user, uint32_t index)
{
    return !(operand_role(f, user, index) & ~(OperandRole)ROLE_ACCESSED);
}

/* Whether an address, or one made from it, is put to any use but an access. */
static bool use_escapes(const Func *f, Value user, uint32_t index)
{
    if (value_op(f, user) != OP_GEP)
        return !only_accesses(f, user, index);
    bool escapes = false;
    IdMap seen = {0};
    IdList waiting = {0};
    VEC_PUSH(&waiting, user);
    while (waiting.count && !escapes) {
        Value address = VEC_POP(&waiting);
        idmap_put(&seen, address, address);
        EACH_USE (use, f, address) {
            Value next = use_user(f, use);
            if (value_op(f, next) != OP_GEP)
                escapes |= !only_accesses(f, next, use_index(f, use));
            else if (!idmap_get(&seen, next))
                VEC_PUSH(&waiting, next);
        }
    }
    idmap_free(&seen);
    VEC_FREE(&waiting);
    return escapes;
}

static void survey_body(const Func *f, bool *escapes)
{
    for (Value v = 1; v < f->insts.count; v++)
        for (uint32_t i = 0; value_op(f, v) != OP_DELETED && i < operand_count(f, v); i++) {
            Value used = operand(f, v, i);
            if (value_op(f, used) != OP_SYMBOL)
                continue;
            SymbolId id = inst_at(f, used)->aux;
            const Symbol *symbol = module_symbol(f->module, id);
            if (symbol->kind == SYMBOL_FUNCTION)
                escapes[id] |= value_op(f, v) != OP_CALL || i || inst_at(f, v)->aux != symbol->type;
            else
                escapes[id] = escapes[id] || use_escapes(f, v, i);
        }
}

static bool is_private(World *w, Side side, SymbolId id)
{
    const Module *m = w->modules[side];
    if (!symbol_is_local(module_symbol(m, id)))
        return false;
    if (w->privacy[side])
        return !w->privacy[side]->escapes[id];
    bool *escapes = ARENA_ARRAY(&w->arena, bool, m->symbols.count), is_unread = false;
    EACH_SYMBOL (other, m) {
        const Symbol *symbol = module_symbol(m, other);
        is_unread |= symbol->verbatim_defines;
        if (symbol->body)
            survey_body(symbol->body, escapes);
        for (uint32_t i = 0; symbol->data && i < symbol->data->relocation_count; i++)
            escapes[symbol->data->relocations[i].symbol] = true;
    }
    /* It may be an earlier version, which the module no longer holds. */
    survey_body(w->functions[side], escapes);
    for (uint32_t i = 0; i < m->symbols.count; i++)
        escapes[i] |= is_unread;
    w->privacy[side] = arena_copy(&w->arena, &(Privacy){escapes}, sizeof(Privacy));
    return !escapes[id];
}

bool variable_is_contained(World *w, Side side, SymbolId symbol)
{
    return module_symbol(w->modules[side], symbol)->kind == SYMBOL_VARIABLE &&
           is_private(w, side, symbol);
}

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
    if (!is_private(w, SOURCE, function))
        return passed;
    EACH_SYMBOL (id, m) {
        const Func *f = id == function ? w->functions[SOURCE] : module_symbol(m, id)->body;
        if (f && !passes_only(f, function, index, &passed))
            return (Passed){0};
    }
    return passed;
}
