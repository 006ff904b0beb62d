#include "reference-interp/refinement/usage.h"

#include "optimizer/ir/access.h"
#include "optimizer/ir/inst.h"

#include <ctype.h>

enum { MAX_DEPTH = 8 };

/* No analysis of this module alone could bound it. */
static bool is_unbounded(const Func *f, Value v, const Symbol *variable, uint32_t depth)
{
    switch (depth < MAX_DEPTH ? value_op(f, v) : OP_DELETED) {
    case OP_ARG: return !symbol_is_local(func_symbol(f));
    case OP_SYMBOL: {
        const Symbol *symbol = module_symbol(f->module, inst_at(f, v)->aux);
        return symbol == variable || !(symbol_is_local(symbol) || symbol->flags & SYMBOL_CONSTANT);
    }
    case OP_CALL: return call_callee(f, v) && !module_symbol(f->module, call_callee(f, v))->body;
    case OP_ADD:
    case OP_SUB:
    case OP_XOR:
    case OP_TRUNC:
    case OP_LOAD: return is_unbounded(f, operand(f, v, 0), variable, depth + 1);
    default: return false;
    }
}

/* A store to one field says nothing of the others, which an optimizer may split off. */
static bool stores_any_value(const Func *f, Value store, const Symbol *variable)
{
    if (value_op(f, store) != OP_STORE || symbol_is_local(func_symbol(f)) ||
        !is_unbounded(f, operand(f, store, 1), variable, 0))
        return false;
    Value address = operand(f, store, 0);
    if (value_op(f, address) == OP_GEP)
        return !gep_constant_offset(f, address, &(int64_t){0});
    return value_type(f, operand(f, store, 1)) == variable->type;
}

typedef struct AddressWalk {
    const Func *f;
    const Symbol *variable;
    SymbolUsage *usage;
    IdMap seen;
    IdList derived;
} AddressWalk;

static void note_use(AddressWalk *walk, Value user, uint32_t index)
{
    OperandRole role = operand_role(walk->f, user, index);
    walk->usage->escapes |= (role & (ROLE_ESCAPES | ROLE_COMPARED)) != 0;
    walk->usage->is_compared = walk->usage->escapes;
    walk->usage->is_read |= (role & ROLE_READ) != 0;
    walk->usage->is_written |= (role & ROLE_WRITTEN) != 0;
    walk->usage->takes_any_value |= !index && stores_any_value(walk->f, user, walk->variable);
    if (role & ROLE_DERIVED && !idmap_get(&walk->seen, user)) {
        idmap_put(&walk->seen, user, user);
        VEC_PUSH(&walk->derived, user);
    }
}

static void follow_address(AddressWalk walk, Value user, uint32_t index)
{
    note_use(&walk, user, index);
    while (walk.derived.count) {
        Value address = VEC_POP(&walk.derived);
        EACH_USE (use, walk.f, address)
            note_use(&walk, use_user(walk.f, use), use_index(walk.f, use));
    }
    idmap_free(&walk.seen);
    VEC_FREE(&walk.derived);
}

static bool calls_broker(const Func *f, Value call)
{
    SymbolId callee = call_callee(f, call);
    return callee &&
           attrs_find(&attrs_get(f->module, module_symbol(f->module, callee)->attrs)->metadata,
                      METADATA_CALLBACK);
}

static void survey_body(const Func *f, SymbolUsage *symbols)
{
    for (Value v = 1; v < f->insts.count; v++)
        for (uint32_t i = 0; value_op(f, v) != OP_DELETED && i < operand_count(f, v); i++) {
            const Inst *used = inst_at(f, operand(f, v, i));
            if (used->op != OP_SYMBOL)
                continue;
            const Symbol *symbol = module_symbol(f->module, used->aux);
            SymbolUsage *usage = &symbols[used->aux];
            if (symbol->kind != SYMBOL_FUNCTION) {
                follow_address((AddressWalk){f, symbol, usage}, v, i);
                continue;
            }
            usage->is_compared |= value_op(f, v) != OP_CALL || i;
            usage->is_callback |= value_op(f, v) == OP_CALL && i && calls_broker(f, v);
            usage->escapes |= usage->is_compared || inst_at(f, v)->aux != symbol->type;
        }
}

static void note_stored(SymbolUsage *usage)
{
    usage->escapes = usage->is_compared = true;
}

ModuleUsage module_usage(const Module *m, const Func *extra, Arena *arena)
{
    ModuleUsage usage = {m, ARENA_ARRAY(arena, SymbolUsage, m->symbols.count + 1)};
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->verbatim_defines)
            ARENA_PUSH(arena, &usage.refused, id);
        if (symbol->body)
            survey_body(symbol->body, usage.symbols);
        for (uint32_t i = 0; symbol->data && i < symbol->data->relocation_count; i++) {
            note_stored(&usage.symbols[symbol->data->relocations[i].symbol]);
            note_stored(&usage.symbols[symbol->data->relocations[i].minus]);
        }
    }
    if (extra)
        survey_body(extra, usage.symbols);
    return usage;
}

bool verbatim_may_name(const Symbol *refused, const Symbol *symbol)
{
    for (const char *c = symbol->name; *c; c++)
        if (!isprint((unsigned char)*c) || *c == '"' || *c == '\\')
            return true; /* the text has it escaped */
    return !refused->verbatim || strstr(refused->verbatim, symbol->name);
}

bool symbol_is_private(const ModuleUsage *usage, SymbolId id)
{
    const Symbol *symbol = module_symbol(usage->module, id);
    /* The linker gives other modules the bounds of a section. */
    if (!symbol_is_local(symbol) || usage->symbols[id].escapes ||
        (symbol->section && symbol->kind == SYMBOL_VARIABLE))
        return false;
    for (uint32_t i = 0; i < usage->refused.count; i++)
        if (verbatim_may_name(module_symbol(usage->module, usage->refused.items[i]), symbol))
            return false;
    return true;
}
