#include "cli/pairing.h"

#include "cli/steps/outline.h"
#include "reference-interp/refinement/modules.h"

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
    Arena arena = {0};
    SymbolChanges changes = modules_compare(source, target, &arena);
    for (uint32_t i = 0; i < changes.count; i++) {
        SymbolChange change = changes.items[i];
        sink.take(sink.user,
                  change.verdict == RUN_MISMATCH
                      ? record_of_failure(change.name, FAILURE_WRONG_SYMBOL, change.detail)
                      : record_new(change.name, PROOF_UNKNOWN, change.detail));
    }
    arena_free(&arena);
}

typedef struct Pairing {
    Proofs *proofs;
    ModulePair modules;
    CacheKey key;
    Slicer *slicer;
    Outline outlines[2];   /* once a refused function needs them */
    SymbolChanges changes; /* likewise */
    Arena arena;
    uint32_t count;
} Pairing;

static Pairing pairing_new(Proofs *proofs, ModulePair modules)
{
    Pairing pairing = {proofs, modules};
    pairing.slicer = slicer_new((const Module *[]){modules.source, modules.target}, 2);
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

/* And no symbol that the text names has changed. */
static bool has_same_text(Pairing *pairing, const char *name)
{
    if (!pairing->modules.source_text)
        return false;
    if (!pairing->outlines[0].entries.count) {
        pairing->outlines[0] = outline_new(span_of(pairing->modules.source_text));
        pairing->outlines[1] = outline_new(span_of(pairing->modules.target_text));
        pairing->changes = modules_changed_symbols(pairing->modules.source, pairing->modules.target,
                                                   &pairing->arena);
    }
    const Module *m = pairing->modules.source;
    const Symbol *function = module_symbol(m, module_find(m, name));
    for (uint32_t i = 0; i < pairing->changes.count; i++)
        if (verbatim_may_name(function,
                              module_symbol(m, module_find(m, pairing->changes.items[i].name))))
            return false;
    return outlines_agree_on(&pairing->outlines[0], &pairing->outlines[1], name);
}

static void add_pair(Pairing *pairing, const Symbol *source, const Symbol *target,
                     bool knows_callers)
{
    bool is_readable = source->body && target->body;
    bool is_unchanged =
        is_readable ? funcs_print_alike(source->body, target->body)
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
                                   knows_callers, pairing->key, pairing->slicer},
                    record);
}

/* From `marker` in the first line of `text` up to one of `ends`; or an empty span. */
static Span words_at(Span text, const char *marker, const char *ends)
{
    const char *newline = memchr(text.start, '\n', text.length);
    size_t length = newline ? (size_t)(newline - text.start) : text.length;
    const char *found = memmem(text.start, length, marker, strlen(marker));
    size_t word = found ? strlen(marker) + strcspn(found + strlen(marker), ends) : 0;
    return (Span){found ? found : "", word};
}

static bool differ_at(Span a, Span b, const char *marker, const char *ends)
{
    Span x = words_at(a, marker, ends), y = words_at(b, marker, ends);
    return x.length != y.length || memcmp(x.start, y.start, x.length) != 0;
}

/* `line` is "$NAME = comdat KIND". */
static void compare_comdat(Pairing *pairing, Span line)
{
    const char *name = arena_string(&pairing->arena, line.start, strcspn(line.start, " \n"));
    const char *found = strstr(pairing->modules.target_text->bytes,
                               arena_format(&pairing->arena, "%s = comdat ", name));
    if (found && differ_at(line, (Span){found, strlen(found)}, " comdat ", " \r\n"))
        add_record(pairing, record_new(name, PROOF_UNKNOWN, "its selection kind has changed"));
}

/* The reader keeps neither comdats nor DLL storage classes, so the texts are compared. */
static void compare_linker_directives(Pairing *pairing)
{
    const Text *texts[] = {pairing->modules.source_text, pairing->modules.target_text};
    bool has_any = false;
    for (size_t i = 0; texts[0] && i < COUNT_OF(texts); i++)
        has_any |= strstr(texts[i]->bytes, " comdat") || strstr(texts[i]->bytes, " dll");
    if (!has_any)
        return;
    Outline before = outline_new(span_of(texts[0])), after = outline_new(span_of(texts[1]));
    for (uint32_t i = 0; i < before.entries.count; i++) {
        const Entry *a = &before.entries.items[i];
        if (a->text.length && a->text.start[0] == '$')
            compare_comdat(pairing, a->text);
        const Entry *b = entry_is_symbol(a) ? outline_find(&after, a->name) : NULL;
        if (!b)
            continue;
        const char *name = arena_string(&pairing->arena, a->name.start + 1, a->name.length - 1);
        SymbolId id = module_find(pairing->modules.source, name);
        if (id && symbol_is_local(module_symbol(pairing->modules.source, id)))
            continue;
        if (differ_at(a->text, b->text, " comdat", " ,\n") ||
            differ_at(a->text, b->text, " dllexport", " ") ||
            differ_at(a->text, b->text, " dllimport", " "))
            add_record(pairing, record_new(name, PROOF_UNKNOWN,
                                           "its comdat or DLL storage class has changed"));
    }
    outline_free(&before);
    outline_free(&after);
}

/* An optimizer may specialize an internal function for its callers, or remove it. Whoever called
 * it is then validated with the call seen through. */
uint32_t pair_modules(Proofs *proofs, ModulePair modules, const Selection *selection)
{
    Pairing pairing = pairing_new(proofs, modules);
    const Module *source = modules.source;
    uint32_t position = 0;
    EACH_SYMBOL (id, source) {
        const Symbol *before = module_symbol(source, id);
        if (!defines_function(before) || !selection_has(selection, before->name, position++))
            continue;
        const Symbol *after = find_function(modules.target, before->name);
        if (after)
            add_pair(&pairing, before, after, symbol_is_local(before));
    }
    if (selection_has_module(selection)) {
        compare_modules_to(source, modules.target, (RecordSink){add_record, &pairing});
        compare_linker_directives(&pairing);
    }
    outline_free(&pairing.outlines[0]);
    outline_free(&pairing.outlines[1]);
    arena_free(&pairing.arena);
    slicer_free(pairing.slicer);
    return pairing.count;
}

/* The function named like `symbol` but for its prefix, which is `own` in the one and `other` in the
 * other; or NULL. */
static const Symbol *find_partner(const Module *m, const Symbol *symbol, const char *own,
                                  const char *other)
{
    if (!defines_function(symbol) || strncmp(symbol->name, own, strlen(own)) != 0)
        return NULL;
    Text name = {0};
    text_format(&name, "%s%s", other, symbol->name + strlen(own));
    const Symbol *partner = find_function(m, name.bytes);
    text_free(&name);
    return partner;
}

/* Beside a pair, a name of its form without a partner is a misspelling. */
static void report_unpaired(Pairing *pairing, const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        bool is_source = !strncmp(symbol->name, "src_", strlen("src_"));
        if (defines_function(symbol) &&
            (is_source || !strncmp(symbol->name, "tgt_", strlen("tgt_"))) &&
            !find_partner(m, symbol, "src", "tgt") && !find_partner(m, symbol, "tgt", "src"))
            add_record(pairing, record_new(symbol->name, PROOF_UNSUPPORTED,
                                           is_source ? "it has no @tgt_ partner"
                                                     : "it has no @src_ partner"));
    }
}

bool pair_within(Proofs *proofs, const Module *m, const Text *text, const Selection *selection)
{
    Pairing pairing = pairing_new(proofs, (ModulePair){m, m, text, text});
    uint32_t position = 0;
    EACH_SYMBOL (id, m) {
        const Symbol *source = module_symbol(m, id),
                     *target = find_partner(m, source, "src", "tgt");
        if (target && selection_has(selection, source->name, position++)) {
            proofs_describe(proofs, "@%s with @%s", source->name, target->name);
            add_pair(&pairing, source, target, false);
        }
    }
    proofs_describe(proofs, "%s", "");
    if (position && selection_has_module(selection))
        report_unpaired(&pairing, m);
    slicer_free(pairing.slicer);
    return position;
}
