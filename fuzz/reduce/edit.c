#include "fuzz/reduce/edit.h"

#include "optimizer/analysis/references.h"
#include "reference-interp/inputs/reproducer.h"

#include <string.h>

void edit_each_instruction(Edit *e, InstructionCut *cut)
{
    EACH_SYMBOL (id, e->module) {
        Func *f = module_symbol(e->module, id)->body;
        IdList instructions = {0};
        if (!f)
            continue;
        EACH_BLOCK (b, f)
            EACH_INST (v, f, b)
                ARENA_PUSH(&e->arena, &instructions, v);
        for (uint32_t i = 0; i < instructions.count; i++)
            if (value_is_inst(f, instructions.items[i]))
                cut(e, f, instructions.items[i]);
    }
}

uint32_t module_size(const Module *m)
{
    uint32_t size = 0;
    EACH_SYMBOL (id, m)
        size += module_symbol(m, id)->body ? func_size(module_symbol(m, id)->body) : 0;
    return size;
}

static void clear_if_equal(void *wanted, SymbolId id)
{
    if (*(SymbolId *)wanted == id)
        *(SymbolId *)wanted = NO_SYMBOL;
}

bool symbol_is_named(const Module *m, SymbolId id)
{
    EACH_SYMBOL (user, m)
        symbol_visit_references(m, module_symbol(m, user), clear_if_equal, &id);
    return id == NO_SYMBOL;
}

void edit_rename(Edit *e, SymbolId id, const char *stem)
{
    Module *m = e->module;
    const char *old = module_symbol(m, id)->name, *name = stem;
    for (uint32_t suffix = 2; module_find(m, name) && module_find(m, name) != id; suffix++)
        name = arena_format(&e->arena, "%s%u", stem, suffix);
    if (strcmp(old, name) == 0 || module_symbol(m, id)->flags & SYMBOL_ASSEMBLY)
        return;
    RunInput *witness = &e->failure->witness;
    for (uint32_t i = 0; i < witness->objects.count; i++)
        if (witness->objects.items[i].global && strcmp(witness->objects.items[i].global, old) == 0)
            witness->objects.items[i].global = arena_string(&witness->arena, name, strlen(name));
    module_rename(m, id, name);
    if (id == e->entry) {
        text_truncate(&e->failure->function, 0);
        text_add(&e->failure->function, name);
    }
}

Value edit_constant(const Edit *e, Func *f, Type t, Datum datum)
{
    for (uint32_t i = 0; i < datum.count; i++) {
        const Scalar *scalar = &datum.scalars[i];
        if (!type_is_pointer(scalar->type) || !scalar->bits.words[0])
            continue;
        SymbolId id = idmap_get(&e->trace->symbol_at, scalar->bits.words[0]);
        return id && t == TYPE_PTR ? const_symbol(f, id) : NO_VALUE;
    }
    return input_build_datum(&(Builder){f}, t, datum, NULL);
}

void edit_free_signature(Edit *e, const Func *f)
{
    if (strcmp(func_symbol(f)->name, "main") == 0)
        edit_rename(e, f->symbol, "f");
}
