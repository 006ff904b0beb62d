/* What only the whole module can show about its internal symbols. Those that nothing reaches are
 * removed. A variable that is never written becomes a constant, and one that is never read loses
 * its stores.
 *
 * The survey that this pass takes also sharpens alias analysis and inlining after it. */
#include "optimizer/passes/pass.h"

#include "optimizer/analysis/references.h"

static bool remove_unreached(PassContext *context)
{
    Module *m = context->module;
    IdList reached = symbols_bottom_up(m, false, context->scratch);
    bool *kept = ARENA_ARRAY(context->scratch, bool, m->symbols.count);
    for (uint32_t i = 0; i < reached.count; i++)
        kept[reached.items[i]] = true;
    bool changed = false;
    EACH_SYMBOL (id, m) {
        if (!kept[id]) {
            module_delete(m, id);
            changed = true;
        }
    }
    return changed;
}

static bool mentions_writable(const Module *m)
{
    for (uint32_t i = 0; i < m->attr_lists.count; i++)
        for (uint32_t k = 0; k < m->attr_lists.items[i]->parameter_count; k++)
            if (m->attr_lists.items[i]->parameters[k].bits & ATTR_WRITABLE)
                return true;
    return false;
}

static bool mark_constants(Module *m, const GlobalUsage *usage)
{
    /* A callee that only reads may still pass the pointer on as `writable`. */
    PointerUsage barred = USAGE_WRITTEN | (mentions_writable(m) ? USAGE_LENT : 0);
    bool changed = false;
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        if (symbol->kind != SYMBOL_VARIABLE || (symbol->flags & SYMBOL_CONSTANT) ||
            (usage->symbols.items[id].usage & barred))
            continue;
        symbol->flags |= SYMBOL_CONSTANT;
        changed = true;
    }
    return changed;
}

static bool is_never_read(const GlobalUsage *usage, SymbolId id)
{
    return (usage->symbols.items[id].usage & ~USAGE_COMPARED) == USAGE_WRITTEN;
}

static bool remove_unread_writes(PassContext *context, void *unused)
{
    (void)unused;
    Func *f = context->f;
    GlobalUsage *usage = pass_global_usage(context);
    Alias *alias = pass_alias(context);
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            Op op = value_op(f, v);
            if ((op != OP_STORE && op != OP_MEMSET && op != OP_MEMCPY && op != OP_MEMMOVE) ||
                !inst_is_simple(f, v))
                continue;
            Value object = alias_object(alias, operand(f, v, 0));
            if (value_op(f, object) == OP_SYMBOL && is_never_read(usage, inst_at(f, object)->aux)) {
                inst_delete(f, v);
                usage->relied_on = true;
            }
        }
    }
    return usage->relied_on;
}

bool run_globals(PassContext *context)
{
    Module *m = context->module;
    bool changed = remove_unreached(context);
    const GlobalUsage *usage = pass_survey_module(context);
    changed |= mark_constants(m, usage);
    bool any_unread = false;
    EACH_SYMBOL (id, m)
        any_unread |= is_never_read(usage, id);
    EACH_SYMBOL (id, m)
        if (any_unread && module_symbol(m, id)->body)
            changed |= pass_edit(context, module_symbol(m, id)->body, remove_unread_writes, NULL);
    return changed;
}
