/* Cuts of whole symbols, and of what is said about them. */
#include "fuzz/reduce/edit.h"

#include "optimizer/analysis/references.h"

#include <stdio.h>
#include <string.h>

typedef struct UseCount {
    uint32_t *counts;
    SymbolId user;
} UseCount;

/* Text that is kept verbatim names its own symbol. */
static void count_use(void *context, SymbolId id)
{
    UseCount *uses = context;
    uses->counts[id] += id != uses->user;
}

void cut_symbols(Edit *e)
{
    Module *m = e->module;
    UseCount uses = {ARENA_ARRAY(&e->arena, uint32_t, m->symbols.count)};
    EACH_SYMBOL (id, m) {
        uses.user = id;
        symbol_visit_references(m, module_symbol(m, id), count_use, &uses);
    }
    EACH_SYMBOL (id, m)
        if (!uses.counts[id] && id != e->entry && edit_picks(e))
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

static void drop_attributes(Edit *e, Attrs *attrs)
{
    Attrs stated = *attrs;
    EACH_ATTRIBUTE (attribute, &stated)
        if (edit_picks(e))
            attrs_remove(attrs, &attribute, &e->arena);
}

static AttrsId with_fewer_attributes(Edit *e, AttrsId id)
{
    if (id == NO_ATTRS)
        return id;
    AttrList list = *attrs_get(e->module, id);
    Attrs *parameters = ARENA_ARRAY(&e->arena, Attrs, list.parameter_count);
    drop_attributes(e, &list.function);
    drop_attributes(e, &list.result);
    for (uint32_t i = 0; i < list.parameter_count; i++) {
        parameters[i] = list.parameters[i];
        drop_attributes(e, &parameters[i]);
    }
    list.parameters = parameters;
    drop_attributes(e, &list.metadata);
    if (list.convention && edit_picks(e))
        list.convention = NULL;
    return attrs_intern(e->module, &list);
}

static void drop_attributes_of(Edit *e, Func *f, Value v)
{
    inst_at(f, v)->attrs = with_fewer_attributes(e, inst_at(f, v)->attrs);
}

/* One at a time, since a failure may need one type tag or attribute among many. */
void cut_attributes(Edit *e)
{
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        if (!symbol->verbatim)
            symbol->attrs = with_fewer_attributes(e, symbol->attrs);
    }
    edit_each_instruction(e, drop_attributes_of);
}

static void drop_named_metadata(Edit *e)
{
    Module *m = e->module;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->named_metadata.count; i++) {
        NamedMetadata named = m->named_metadata.items[i];
        MetadataOperand *operands = ARENA_ARRAY(&e->arena, MetadataOperand, named.tuple->count);
        Metadata fewer = {0, operands};
        for (uint32_t j = 0; j < named.tuple->count; j++)
            if (!edit_picks(e))
                operands[fewer.count++] = named.tuple->operands[j];
        if (fewer.count)
            m->named_metadata.items[kept++] =
                (NamedMetadata){named.name, metadata_intern(m, &fewer)};
    }
    m->named_metadata.count = kept;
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
        if (symbol->align && edit_picks(e))
            symbol->align = 0;
    }
    drop_named_metadata(e);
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
