#include "cli/pairing.h"

#include "cli/steps/outline.h"
#include "optimizer/analysis/references.h"

#include <string.h>

bool defines_function(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION && (symbol->body || symbol->verbatim_defines);
}

const Symbol *find_function(const Module *m, const char *name)
{
    SymbolId id = module_find(m, name);
    return id && defines_function(module_symbol(m, id)) ? module_symbol(m, id) : NULL;
}

const char *why_unsupported(const Symbol *source, const Symbol *target)
{
    return !source || !target ? "its name cannot be read"
           : source->body     ? target->unsupported
                              : source->unsupported;
}

json_t *record_of_failure(const char *name, FailureKind kind, const char *detail)
{
    json_t *record = record_new(name, PROOF_REFUTED, detail);
    json_object_set_new(record, "failure", json_string(failure_kind_name(kind)));
    return record;
}

void compare_modules_to(const Module *source, const Module *target, RecordSink sink)
{
    EACH_SYMBOL (id, source) {
        const Symbol *before = module_symbol(source, id);
        bool is_exported = before->linkage == LINKAGE_EXTERNAL || before->linkage == LINKAGE_WEAK ||
                           before->linkage == LINKAGE_WEAK_ODR;
        if (defines_function(before) && is_exported && !find_function(target, before->name))
            sink.take(sink.user,
                      record_new(before->name, PROOF_UNSUPPORTED, "the target does not define it"));
    }
}

typedef struct Pairing {
    Proofs *proofs;
    ModulePair modules;
    CacheKey key;
    Outline outlines[2]; /* once a refused function needs them */
    uint32_t count;
} Pairing;

static Pairing pairing_new(Proofs *proofs, ModulePair modules)
{
    Pairing pairing = {proofs, modules};
    if (proofs->queue.budget.cache && modules.source_text)
        pairing.key = cache_key_add(
            cache_key_add(pairing.key, modules.source_text->bytes, modules.source_text->length),
            modules.target_text->bytes, modules.target_text->length);
    return pairing;
}

static void add_record(void *user, json_t *record)
{
    Pairing *pairing = user;
    pairing->count++;
    proofs_add_record(pairing->proofs, record);
}

static bool has_same_text(Pairing *pairing, const char *name)
{
    if (!pairing->modules.source_text)
        return false;
    if (!pairing->outlines[0].entries.count) {
        pairing->outlines[0] = outline_new(span_of(pairing->modules.source_text));
        pairing->outlines[1] = outline_new(span_of(pairing->modules.target_text));
    }
    return outlines_agree_on(&pairing->outlines[0], &pairing->outlines[1], name);
}

static bool print_alike(const Func *source, const Func *target)
{
    Text a = {0}, b = {0};
    print_func(&a, source);
    print_func(&b, target);
    bool alike = !strcmp(a.bytes, b.bytes);
    text_free(&a);
    text_free(&b);
    return alike;
}

static void add_pair(Pairing *pairing, const Symbol *source, const Symbol *target,
                     bool knows_callers)
{
    bool is_readable = source->body && target->body;
    bool is_unchanged =
        is_readable ? print_alike(source->body, target->body)
                    : !strcmp(source->name, target->name) && has_same_text(pairing, source->name);
    json_t *record = is_readable || is_unchanged ? record_new(source->name, PROOF_PROVED, NULL)
                                                 : record_new(source->name, PROOF_UNSUPPORTED,
                                                              why_unsupported(source, target));
    if (is_unchanged)
        json_object_set_new(record, "changed", json_false());
    if (!is_readable) {
        add_record(pairing, record);
        return;
    }
    pairing->count++;
    proofs_add_pair(pairing->proofs,
                    (FunctionPair){source->body, target->body, pairing->modules.dialect,
                                   knows_callers, pairing->key},
                    record);
}

/* An optimizer may specialize an internal function for its callers, or remove it. Whoever called
 * it is then validated with the call seen through. */
uint32_t pair_modules(Proofs *proofs, ModulePair modules, const Selection *selection)
{
    Pairing pairing = pairing_new(proofs, modules);
    const Module *source = modules.source;
    Arena arena = {0};
    bool *is_reached = ARENA_ARRAY(&arena, bool, source->symbols.count);
    IdList reached = symbols_bottom_up(source, false, &arena);
    for (uint32_t i = 0; i < reached.count; i++)
        is_reached[reached.items[i]] = true;
    uint32_t position = 0;
    EACH_SYMBOL (id, source) {
        const Symbol *before = module_symbol(source, id);
        if (!defines_function(before) || !selection_has(selection, before->name, position++))
            continue;
        const Symbol *after = find_function(modules.target, before->name);
        if (after)
            add_pair(&pairing, before, after, symbol_is_local(before) && is_reached[id]);
    }
    if (selection_has_module(selection))
        compare_modules_to(source, modules.target, (RecordSink){add_record, &pairing});
    outline_free(&pairing.outlines[0]);
    outline_free(&pairing.outlines[1]);
    arena_free(&arena);
    return pairing.count;
}

bool pair_within(Proofs *proofs, const Module *m, const Text *text, const Selection *selection)
{
    Pairing pairing = pairing_new(proofs, (ModulePair){m, m, text, text});
    const Symbol *source = find_function(m, "src"), *target = find_function(m, "tgt");
    if (source && target && selection_has(selection, source->name, 0))
        add_pair(&pairing, source, target, false);
    return source && target;
}
