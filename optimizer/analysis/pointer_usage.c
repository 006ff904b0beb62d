/* Follows a pointer forward through address arithmetic, phis and selects, and sums up its uses.
 * Many pointers can flow into one web of phis, so the walk beyond a merge is bounded: past the
 * bound the pointer is said to escape. */
#include "optimizer/analysis/pointer_usage.h"

#include "optimizer/analysis/references.h"

enum { MAX_DERIVED_DEPTH = 32, MAX_MERGES = 24, MAX_USES_PAST_MERGES = 512 };

typedef struct Walk {
    const Func *f;
    Value root;
    Value merges[MAX_MERGES];
    uint32_t merge_count;
    uint32_t uses_past_merges;
} Walk;

AttrBits call_argument_bits(const Func *f, Value call, uint32_t index)
{
    const Module *m = f->module;
    const Inst *inst = inst_at(f, call);
    AttrBits bits = attrs_parameter(attrs_get(m, inst->attrs), index - 1)->bits;
    SymbolId callee = call_callee(f, call);
    if (callee != NO_SYMBOL && module_symbol(m, callee)->type == inst->aux)
        bits |= attrs_parameter(attrs_get(m, module_symbol(m, callee)->attrs), index - 1)->bits;
    return bits;
}

static PointerUsage argument_usage(const Func *f, Value call, uint32_t index)
{
    if (index == 0)
        return USAGE_ANY;
    AttrBits bits = call_argument_bits(f, call, index);
    if (bits & ATTR_BYVAL)
        return USAGE_READ;
    if (!(bits & ATTR_NOCAPTURE) || (bits & ATTR_RETURNED))
        return USAGE_ANY;
    bool writes = !(bits & (ATTR_READONLY | ATTR_READNONE)) &&
                  !(call_memory_denied(f, call) & MEMORY_WRITE_ARGUMENT);
    return USAGE_LENT | USAGE_READ | (writes ? USAGE_WRITTEN : 0);
}

/* A recursive call does with a parameter just what the rest of the walk finds. */
static bool passes_root_on(const Walk *walk, Value call, uint32_t index)
{
    const Func *f = walk->f;
    return index > 0 && index <= f->parameter_count && walk->root == func_arg(index - 1) &&
           call_callee(f, call) == f->symbol && inst_at(f, call)->aux == func_symbol(f)->type &&
           !symbol_is_interposable(func_symbol(f));
}

static PointerUsage all_uses(Walk *walk, Value v, uint32_t depth);

static PointerUsage merged_uses(Walk *walk, Value merge, uint32_t depth)
{
    for (uint32_t i = 0; i < walk->merge_count; i++)
        if (walk->merges[i] == merge)
            return 0;
    if (walk->merge_count == MAX_MERGES)
        return USAGE_ANY;
    walk->merges[walk->merge_count++] = merge;
    return USAGE_MERGED | all_uses(walk, merge, depth);
}

static PointerUsage one_use(Walk *walk, Value user, uint32_t index, uint32_t depth)
{
    const Func *f = walk->f;
    Op op = value_op(f, user);
    if (op == OP_CALL)
        return passes_root_on(walk, user, index) ? USAGE_LENT : argument_usage(f, user, index);
    switch (operand_role(f, user, index)) {
    case ROLE_READ: return USAGE_READ;
    case ROLE_WRITTEN:
    case ROLE_LIFETIME: return USAGE_WRITTEN;
    case ROLE_COMPARED: return USAGE_COMPARED;
    case ROLE_DERIVED:
        if (op == OP_PHI || op == OP_SELECT)
            return merged_uses(walk, user, depth + 1);
        return value_type(f, user) == TYPE_PTR ? all_uses(walk, user, depth + 1) : USAGE_ANY;
    default: return USAGE_ANY;
    }
}

static PointerUsage all_uses(Walk *walk, Value v, uint32_t depth)
{
    if (depth > MAX_DERIVED_DEPTH)
        return USAGE_ANY;
    const Func *f = walk->f;
    bool past_merge = depth > 0 && walk->merge_count > 0 && value_op(f, v) != OP_GEP;
    PointerUsage usage = 0;
    EACH_USE (use, f, v) {
        if (past_merge && ++walk->uses_past_merges > MAX_USES_PAST_MERGES)
            return USAGE_ANY;
        usage |= one_use(walk, use_user(f, use), use_index(f, use), depth);
        if (usage & USAGE_ESCAPES)
            break;
    }
    return usage;
}

PointerUsage pointer_usage(const Func *f, Value v)
{
    Walk walk = {.f = f, .root = v};
    return all_uses(&walk, v, 0);
}

static void note_escape(void *usage, SymbolId id)
{
    ((GlobalUsage *)usage)->symbols.items[id].usage = USAGE_ANY;
}

static void survey_operand(GlobalUsage *usage, const Func *f, Value user, uint32_t index)
{
    Value v = operand(f, user, index);
    if (value_op(f, v) == OP_AGGREGATE)
        constant_visit_symbols(f, v, note_escape, usage);
    if (value_op(f, v) != OP_SYMBOL)
        return;
    const Symbol *symbol = module_symbol(f->module, inst_at(f, v)->aux);
    SymbolUsage *entry = &usage->symbols.items[inst_at(f, v)->aux];
    if (symbol->kind == SYMBOL_FUNCTION) {
        if (value_op(f, user) == OP_CALL && index == 0 && inst_at(f, user)->aux == symbol->type)
            entry->calls++;
        else
            entry->usage = USAGE_ANY;
    } else if (!(entry->usage & USAGE_ESCAPES)) {
        Walk walk = {.f = f};
        entry->usage |= one_use(&walk, user, index, 0);
    }
}

static void survey_body(GlobalUsage *usage, const Func *f)
{
    for (UseId use = 1; use < f->uses.count; use++) {
        Op op = value_op(f, f->uses.items[use].value);
        if ((op == OP_SYMBOL || op == OP_AGGREGATE) && value_is_inst(f, use_user(f, use)))
            survey_operand(usage, f, use_user(f, use), use_index(f, use));
    }
}

void global_usage_survey(GlobalUsage *usage, const Module *m)
{
    while (usage->symbols.count < m->symbols.count)
        VEC_PUSH(&usage->symbols, (SymbolUsage){0});
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        bool hidden = symbol_is_local(symbol) && (symbol->body || symbol->data) &&
                      symbol->kind != SYMBOL_ALIAS && !symbol->section &&
                      !(symbol->flags & SYMBOL_EXTERNALLY_INITIALIZED);
        usage->symbols.items[id] = (SymbolUsage){.usage = hidden ? 0 : USAGE_ANY};
    }
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->personality)
            note_escape(usage, symbol->personality);
        if (symbol->body)
            survey_body(usage, symbol->body);
        else
            symbol_visit_references(m, symbol, note_escape, usage);
    }
}

void global_usage_free(GlobalUsage *usage)
{
    VEC_FREE(&usage->symbols);
    VEC_FREE(&usage->tags);
    idmap_free(&usage->tag_numbers);
}
