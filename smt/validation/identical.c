/* Compares across modules, where types, attributes and symbols have different ids. */
#include "smt/validation/static_checks.h"

#include "optimizer/ir/attrs_compare.h"
#include "optimizer/ir/constant.h"
#include "optimizer/ir/exceptions.h"
#include "smt/semantics/outer_scopes.h"

#include <string.h>

static bool same_type(AttrsComparison m, Type x, Type y)
{
    return types_equal(m.source, x, m.target, y);
}

bool have_same_signature(const Func *source, const Func *target)
{
    return types_equal(source->module, func_symbol(source)->type, target->module,
                       func_symbol(target)->type);
}

static bool same_attr_lists(AttrsComparison m, AttrsId x, AttrsId y)
{
    return !attr_lists_changed(m, x, y, ATTR_CLASSES_MEANING);
}

static bool same_symbol(World *w, AttrsComparison m, SymbolId x, SymbolId y)
{
    const Symbol *a = module_symbol(m.source, x), *b = module_symbol(m.target, y);
    return object_of_symbol(w, SOURCE, x) == object_of_symbol(w, TARGET, y) && !w->trouble &&
           same_type(m, a->type, b->type) && same_attr_lists(m, a->attrs, b->attrs);
}

static bool same_details(World *w, AttrsComparison m, Value v)
{
    const Func *f = w->functions[SOURCE], *g = w->functions[TARGET];
    const Inst *a = inst_at(f, v), *b = inst_at(g, v);
    switch (a->op) {
    case OP_CONST: {
        WideInt x = const_words(f, v), y = const_words(g, v);
        return memcmp(&x, &y, sizeof x) == 0;
    }
    case OP_SYMBOL: return same_symbol(w, m, a->aux, b->aux);
    case OP_ALLOCA:
    case OP_GEP:
    case OP_CALL: return same_type(m, a->aux, b->aux);
    default: return a->aux == b->aux;
    }
}

static bool same_value(World *w, AttrsComparison m, Value v)
{
    const Func *f = w->functions[SOURCE], *g = w->functions[TARGET];
    const Inst *a = inst_at(f, v), *b = inst_at(g, v);
    if (a->op != b->op || a->op == OP_DELETED)
        return a->op == b->op;
    if (a->predicate != b->predicate || a->align_log2 != b->align_log2 || a->flags != b->flags ||
        a->block != b->block || a->next != b->next || a->operand_count != b->operand_count)
        return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (operand(f, v, i) != operand(g, v, i))
            return false;
    if (w->outer_scopes && b->attrs && a->op != OP_SCOPE_DECL &&
        !outer_scopes_cover(w->outer_scopes, alias_metadata_of(attrs_get(m.source, a->attrs)),
                            alias_metadata_of(attrs_get(m.target, b->attrs))))
        return false;
    return same_type(m, a->type, b->type) && same_attr_lists(m, a->attrs, b->attrs) &&
           same_details(w, m, v);
}

static bool same_edges(const Func *f, const Func *g, Block b)
{
    if (succ_count(f, b) != succ_count(g, b))
        return false;
    for (uint32_t i = 0; i < succ_count(f, b); i++)
        if (block_succ(f, b, i) != block_succ(g, b, i) ||
            succ_edge(f, b, i).index != succ_edge(g, b, i).index)
            return false;
    return true;
}

bool functions_are_identical(World *w)
{
    const Func *f = w->functions[SOURCE], *g = w->functions[TARGET];
    AttrsComparison m = {f->module, g->module, &(MetadataPairs){{&w->arena}, {&w->arena}}};
    if (target_has_unmodelled(w) || f->insts.count != g->insts.count ||
        f->blocks.count != g->blocks.count ||
        memcmp(&m.source->layout, &m.target->layout, sizeof m.source->layout) != 0 ||
        !same_attr_lists(m, func_symbol(f)->attrs, func_symbol(g)->attrs))
        return false;
    if (strcmp(func_personality_name(f), func_personality_name(g)) != 0)
        return false;
    for (Block b = ENTRY_BLOCK; b < f->blocks.count; b++)
        if (!same_edges(f, g, b))
            return false;
    for (Value v = 1; v < f->insts.count; v++)
        if (!same_value(w, m, v))
            return false;
    return true;
}
