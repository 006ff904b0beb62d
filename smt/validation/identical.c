/* Compares across modules, where types, attributes and symbols have different ids. */
#include "smt/validation/contract.h"

#include "optimizer/ir/constant.h"

#include <string.h>

typedef struct Modules {
    const Module *a;
    const Module *b;
} Modules;

static bool same_type(Modules m, Type x, Type y)
{
    if (m.a == m.b || x < TYPE_FIRST_DERIVED || y < TYPE_FIRST_DERIVED)
        return x == y;
    const TypeInfo *a = type_info(m.a, x), *b = type_info(m.b, y);
    if (a->kind != b->kind || a->count != b->count || a->variadic != b->variadic ||
        a->packed != b->packed || a->size != b->size || a->align != b->align ||
        !same_type(m, a->element, b->element))
        return false;
    bool has_members = a->kind == KIND_STRUCT || a->kind == KIND_FUNCTION;
    for (uint64_t i = 0; has_members && i < a->count; i++)
        if (!same_type(m, a->members[i], b->members[i]))
            return false;
    return true;
}

bool have_same_signature(const Func *source, const Func *target)
{
    return same_type((Modules){source->module, target->module}, func_symbol(source)->type,
                     func_symbol(target)->type);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_attrs(Modules m, const Attrs *a, const Attrs *b)
{
    return a->bits == b->bits && a->memory_denied == b->memory_denied &&
           a->nofpclass == b->nofpclass && same_type(m, a->pointee, b->pointee) &&
           a->align == b->align && a->dereferenceable == b->dereferenceable &&
           a->dereferenceable_or_null == b->dereferenceable_or_null &&
           a->range_count == b->range_count &&
           (!a->range_count || !memcmp(a->ranges, b->ranges, a->range_count * sizeof *a->ranges)) &&
           ((!a->unmodelled && !b->unmodelled) || same_text(a->other, b->other));
}

static bool same_attr_lists(Modules m, AttrsId x, AttrsId y)
{
    const AttrList *a = attrs_get(m.a, x), *b = attrs_get(m.b, y);
    for (uint32_t i = 0; i < MAX(a->parameter_count, b->parameter_count); i++)
        if (!same_attrs(m, attrs_parameter(a, i), attrs_parameter(b, i)))
            return false;
    return same_attrs(m, &a->function, &b->function) && same_attrs(m, &a->result, &b->result) &&
           same_text(a->convention, b->convention);
}

static bool same_symbol(World *w, Modules m, SymbolId x, SymbolId y)
{
    const Symbol *a = module_symbol(m.a, x), *b = module_symbol(m.b, y);
    return object_of_symbol(w, SOURCE, x) == object_of_symbol(w, TARGET, y) && !w->trouble &&
           same_type(m, a->type, b->type) && same_attr_lists(m, a->attrs, b->attrs);
}

static bool same_details(World *w, Modules m, Value v)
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

static bool same_value(World *w, Modules m, Value v)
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
    Modules m = {f->module, g->module};
    if (target_has_unmodelled(w) || f->insts.count != g->insts.count ||
        f->blocks.count != g->blocks.count ||
        memcmp(&m.a->layout, &m.b->layout, sizeof m.a->layout) != 0 ||
        !same_attr_lists(m, func_symbol(f)->attrs, func_symbol(g)->attrs))
        return false;
    for (Block b = ENTRY_BLOCK; b < f->blocks.count; b++)
        if (!same_edges(f, g, b))
            return false;
    for (Value v = 1; v < f->insts.count; v++)
        if (!same_value(w, m, v))
            return false;
    return true;
}
