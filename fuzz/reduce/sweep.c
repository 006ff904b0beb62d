/* Tidies up after a cut, so that one test removes all that the cut made pointless. */
#include "fuzz/reduce/edit.h"

#include "optimizer/analysis/references.h"
#include "optimizer/ir/access.h"
#include "optimizer/ir/cfg.h"

#include <string.h>

static bool is_removable(const Func *f, Value v)
{
    const Traits effects = TRAIT_WRITES | TRAIT_MAY_LEAVE | TRAIT_TERMINATES;
    return value_is_inst(f, v) && !value_is_used(f, v) && value_type(f, v) != TYPE_VOID &&
           !op_has(value_op(f, v), effects) && inst_is_simple(f, v);
}

static void remove_unused(Func *f, Arena *arena)
{
    IdList pending = {0};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            ARENA_PUSH(arena, &pending, v);
    while (pending.count) {
        Value v = VEC_POP(&pending);
        if (!is_removable(f, v))
            continue;
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            ARENA_PUSH(arena, &pending, operand(f, v, i));
        inst_delete(f, v);
    }
}

typedef struct Marker {
    bool *live;
    IdList pending;
} Marker;

static void mark(void *user, SymbolId id)
{
    Marker *marker = user;
    if (!marker->live[id])
        VEC_PUSH(&marker->pending, id);
    marker->live[id] = true;
}

/* With an entry, all that it cannot reach goes; without one, declarations that nothing names. */
static void remove_unused_symbols(Edit *e)
{
    Module *m = e->module;
    Marker marker = {ARENA_ARRAY(&e->arena, bool, m->symbols.count)};
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        bool is_root = e->entry ? id == e->entry || symbol->linkage == LINKAGE_APPENDING
                                : symbol->body || symbol->data || symbol->verbatim;
        if (is_root)
            mark(&marker, id);
    }
    while (marker.pending.count)
        symbol_visit_references(m, module_symbol(m, VEC_POP(&marker.pending)), mark, &marker);
    EACH_SYMBOL (id, m)
        if (!marker.live[id])
            module_delete(m, id);
    VEC_FREE(&marker.pending);
}

static void renumber(Datum datum, uint32_t removed)
{
    for (uint32_t i = 0; i < datum.count; i++) {
        Scalar *scalar = &datum.scalars[i];
        if (scalar->object == removed)
            *scalar = scalar_of(TYPE_PTR, 0);
        scalar->object -= scalar->object > removed;
    }
}

void witness_remove_object(RunInput *witness, uint32_t index)
{
    InputObject *objects = witness->objects.items;
    memmove(objects + index, objects + index + 1,
            (--witness->objects.count - index) * sizeof *objects);
    for (uint32_t i = 0; i < witness->arguments.count; i++)
        renumber(witness->arguments.items[i], index + 1);
    for (uint32_t i = 0; i < witness->objects.count; i++) {
        uint32_t kept = 0;
        for (uint32_t j = 0; j < objects[i].pointer_count; j++) {
            InputPointer pointer = objects[i].pointers[j];
            if (pointer.object == index + 1)
                continue;
            pointer.object -= pointer.object > index + 1;
            objects[i].pointers[kept++] = pointer;
        }
        objects[i].pointer_count = kept;
    }
    witness->answers.count = 0;
}

/* The contents of a global that is gone may still be what an argument points to. */
static void detach_lost_globals(Edit *e)
{
    const uint64_t generous_align = 64;
    RunInput *witness = &e->failure->witness;
    for (uint32_t i = 0; i < witness->objects.count; i++) {
        InputObject *object = &witness->objects.items[i];
        if (object->global && !module_find(e->module, object->global)) {
            object->global = NULL;
            object->align = generous_align;
        }
    }
}

void edit_sweep(Edit *e, bool thorough)
{
    EACH_SYMBOL (id, e->module) {
        Func *f = module_symbol(e->module, id)->body;
        if (f && thorough) {
            cfg_remove_unreachable(f);
            remove_unused(f, &e->arena);
        }
    }
    if (thorough)
        remove_unused_symbols(e);
    detach_lost_globals(e);
}
