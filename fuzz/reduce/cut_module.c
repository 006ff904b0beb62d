/* Cuts of whole symbols, and of what is said about them. */
#include "fuzz/reduce/edit.h"

#include "optimizer/analysis/references.h"

#include <stdio.h>
#include <string.h>

static void count_use(void *counts, SymbolId id)
{
    ((uint32_t *)counts)[id]++;
}

void cut_symbols(Edit *e)
{
    Module *m = e->module;
    uint32_t *uses = ARENA_ARRAY(&e->arena, uint32_t, m->symbols.count);
    EACH_SYMBOL (id, m)
        symbol_visit_references(m, module_symbol(m, id), count_use, uses);
    EACH_SYMBOL (id, m)
        if (!uses[id] && id != e->entry && edit_picks(e))
            module_delete(m, id);
}

static bool is_all_zero(const Data *data)
{
    return !data->bytes && !data->states && !data->relocation_count && data->fill == BYTE_DEFINED;
}

/* A function becomes unknown, and a variable zero. */
void cut_definitions(Edit *e)
{
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        if (symbol->body && id != e->entry && edit_picks(e)) {
            func_free(symbol->body);
            symbol->body = NULL;
            symbol->linkage = LINKAGE_EXTERNAL;
        } else if (symbol->kind == SYMBOL_VARIABLE && symbol->data && !is_all_zero(symbol->data) &&
                   edit_picks(e)) {
            symbol->data = ARENA_NEW(&e->module->arena, Data);
        }
    }
}

#define DROP(field) ((field) = (field) && edit_picks(e) ? 0 : (field))

static void drop_attributes(Edit *e, Attrs *attrs)
{
    for (AttrBits bits = attrs->bits; bits; bits &= bits - 1)
        if (edit_picks(e))
            attrs->bits &= ~(bits & -bits);
    if (!(attrs->bits & (ATTR_BYVAL | ATTR_SRET)))
        attrs->pointee = TYPE_VOID;
    DROP(attrs->memory_denied);
    DROP(attrs->nofpclass);
    DROP(attrs->range_count);
    DROP(attrs->align);
    DROP(attrs->stack_align);
    DROP(attrs->dereferenceable);
    DROP(attrs->dereferenceable_or_null);
    if (attrs->other && edit_picks(e))
        attrs->other = attrs->unmodelled = NULL;
}

void cut_attributes(Edit *e)
{
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        if (!symbol->attrs || symbol->verbatim)
            continue;
        AttrList list = *attrs_get(e->module, symbol->attrs);
        Attrs *parameters = ARENA_ARRAY(&e->arena, Attrs, list.parameter_count);
        drop_attributes(e, &list.function);
        drop_attributes(e, &list.result);
        for (uint32_t i = 0; i < list.parameter_count; i++) {
            parameters[i] = list.parameters[i];
            drop_attributes(e, &parameters[i]);
        }
        list.parameters = parameters;
        if (list.convention && edit_picks(e))
            list.convention = NULL;
        symbol->attrs = attrs_intern(e->module, &list);
    }
}

/* A candidate is printed and read again, which is when a lost layout takes effect. */
void cut_properties(Edit *e)
{
    Module *m = e->module;
    if (m->triple && edit_picks(e))
        m->triple = NULL;
    if (m->layout_text && edit_picks(e))
        m->layout_text = NULL;
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        if (symbol->verbatim)
            continue;
        if (symbol->linkage != LINKAGE_EXTERNAL && edit_picks(e))
            symbol->linkage = LINKAGE_EXTERNAL;
        if (symbol->flags & ~(SymbolFlags)SYMBOL_CONSTANT && edit_picks(e))
            symbol->flags &= SYMBOL_CONSTANT;
        if (symbol->section && edit_picks(e))
            symbol->section = NULL;
        DROP(symbol->align);
    }
}

static void name_values(Func *f)
{
    uint32_t count = 0;
    char name[16];
    for (uint32_t i = 0; i < f->parameter_count; i++)
        inst_at(f, func_arg(i))->name =
            func_add_name(f, name, (size_t)snprintf(name, sizeof name, "a%u", i));
    EACH_BLOCK (b, f) {
        block_at(f, b)->name =
            func_add_name(f, name, (size_t)snprintf(name, sizeof name, "b%u", b - 1));
        EACH_INST (v, f, b)
            if (value_type(f, v) != TYPE_VOID)
                inst_at(f, v)->name =
                    func_add_name(f, name, (size_t)snprintf(name, sizeof name, "v%u", count++));
    }
}

static bool has_verbatim_text(const Module *m)
{
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->verbatim)
            return true;
    return false;
}

/* A declaration's name is its meaning, and verbatim text cannot follow a new name. */
void cut_names(Edit *e)
{
    bool may_rename = !has_verbatim_text(e->module);
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        if (symbol->body && edit_picks(e)) {
            func_compact(symbol->body);
            name_values(symbol->body);
        }
        bool has_meaning =
            strcmp(symbol->name, "main") == 0 || strncmp(symbol->name, "llvm.", 5) == 0;
        if (may_rename && (symbol->body || symbol->data) && !has_meaning && edit_picks(e))
            edit_rename(e, id, !symbol->body ? "g" : id == e->entry || !e->entry ? "f" : "callee");
    }
}
