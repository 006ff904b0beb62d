/* Two symbols are compared by their own properties, and then so is each pair that their
 * initializers point to. A pair that is met again is taken to agree, which ends the walk around
 * cycles. */
#include "reference-interp/refinement/symbols.h"

#include "optimizer/ir/attrs_compare.h"
#include "optimizer/ir/libfunc.h"
#include "optimizer/ir/text/attribute_words.h"
#include "optimizer/ir/text/read.h"

#include <inttypes.h>

enum { MAX_ALIAS_CHAIN = 64, SEARCH_FUEL = 1 << 16 };

typedef struct SymbolPair {
    SymbolId source;
    SymbolId target;
} SymbolPair;

typedef struct SymbolWalk {
    SymbolComparer *comparer;
    VEC(SymbolPair) pairs; /* the first is the one that was asked about */
    IdMap met;
    const Symbol *source; /* the pair in hand */
    const Symbol *target;
    SymbolChange worst;
} SymbolWalk;

/* Keeps the first of the worst. The text follows the name of the symbol in hand. */
PRINTF_LIKE(3, 4)
static void note(SymbolWalk *walk, RunVerdict verdict, const char *format, ...)
{
    if (walk->worst.verdict == RUN_MISMATCH || walk->worst.verdict == verdict)
        return;
    Text text = {0};
    text_format(&text, "@%s ", walk->source->name);
    if (strcmp(walk->source->name, walk->worst.name) != 0)
        text_format(&text, "(reached from @%s) ", walk->worst.name);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    walk->worst.verdict = verdict;
    walk->worst.detail = arena_string(walk->comparer->arena, text.bytes, text.length);
    text_free(&text);
}

static uint64_t pair_key(SymbolPair pair)
{
    return (uint64_t)pair.source << 32 | pair.target;
}

static void meet(SymbolWalk *walk, SymbolPair pair)
{
    if (idmap_get(&walk->met, pair_key(pair)) || idmap_get(&walk->comparer->agreed, pair_key(pair)))
        return;
    idmap_put(&walk->met, pair_key(pair), 1);
    VEC_PUSH(&walk->pairs, pair);
}

const ModuleUsage *symbol_comparer_usage(SymbolComparer *comparer, bool of_target)
{
    ModuleUsage *usage = &comparer->usages[of_target];
    if (!usage->module)
        *usage = module_usage(of_target ? comparer->target : comparer->source,
                              comparer->extra_bodies[of_target], comparer->arena);
    return usage;
}

bool symbol_escapes_in_both(SymbolComparer *comparer, SymbolId source, SymbolId target)
{
    return source && target &&
           (!symbol_is_local(module_symbol(comparer->source, source)) ||
            (symbol_comparer_usage(comparer, false)->symbols[source].is_compared &&
             !symbol_comparer_usage(comparer, false)->symbols[source].is_callback &&
             symbol_comparer_usage(comparer, true)->symbols[target].is_compared));
}

static bool same_text(const char *a, const char *b)
{
    return !strcmp(a ? a : "", b ? b : "");
}

static SymbolUsage usage_of(SymbolComparer *comparer, bool in_target, SymbolId id)
{
    return symbol_comparer_usage(comparer, in_target)->symbols[id];
}

/* Properties */

static bool keeps_linkage(const Symbol *source, const Symbol *target)
{
    switch (source->linkage) {
    case LINKAGE_INTERNAL:
    case LINKAGE_PRIVATE: return symbol_is_local(target);
    case LINKAGE_LINKONCE: return target->linkage == LINKAGE_WEAK;
    case LINKAGE_LINKONCE_ODR: return target->linkage == LINKAGE_WEAK_ODR;
    case LINKAGE_AVAILABLE_EXTERNALLY:
        return target->linkage == LINKAGE_EXTERNAL && !symbol_is_defined(target);
    default: return false;
    }
}

static void compare_linkage(SymbolWalk *walk)
{
    const Symbol *a = walk->source, *b = walk->target;
    if (symbol_is_defined(a) != symbol_is_defined(b) && a->linkage != LINKAGE_AVAILABLE_EXTERNALLY)
        note(walk, symbol_is_defined(a) ? RUN_MISMATCH : RUN_INCONCLUSIVE,
             "is defined only by the %s", symbol_is_defined(a) ? "source" : "target");
    else if (a->linkage != b->linkage && !keeps_linkage(a, b))
        note(walk, RUN_MISMATCH, "has %s linkage instead of %s", linkage_words[b->linkage],
             linkage_words[a->linkage]);
}

static void compare_flags(SymbolWalk *walk)
{
    const Symbol *a = walk->source, *b = walk->target;
    SymbolFlags kept = SYMBOL_THREAD_LOCAL | SYMBOL_EXTERNALLY_INITIALIZED, not_added = 0;
    if (!symbol_is_local(a)) {
        kept |= SYMBOL_HIDDEN | SYMBOL_PROTECTED;
        not_added = SYMBOL_UNNAMED_ADDR |
                    (a->flags & (SYMBOL_HIDDEN | SYMBOL_PROTECTED) ? 0 : SYMBOL_DSO_LOCAL);
    }
    SymbolFlags wrong = ((a->flags ^ b->flags) & kept) | (b->flags & ~a->flags & not_added);
    if (b->flags & ~a->flags & (SYMBOL_LOCAL_DYNAMIC | SYMBOL_INITIAL_EXEC | SYMBOL_LOCAL_EXEC))
        note(walk, RUN_INCONCLUSIVE, "has another thread-local model in the target");
    for (const NamedBits *flag = symbol_flag_words; flag->text; flag++)
        if (wrong & flag->bits)
            note(walk, RUN_MISMATCH, "is %s only in the %s", flag->text,
                 a->flags & flag->bits ? "source" : "target");
}

/* What the target asserts about the uses of the symbol. */
static void compare_assertions(SymbolWalk *walk, SymbolPair pair)
{
    enum { UNNAMED = SYMBOL_UNNAMED_ADDR | SYMBOL_LOCAL_UNNAMED_ADDR };
    SymbolComparer *comparer = walk->comparer;
    const Symbol *a = walk->source, *b = walk->target;
    bool may_be_merged = b->kind == SYMBOL_FUNCTION || b->flags & SYMBOL_CONSTANT;
    if (b->flags & UNNAMED && !(a->flags & UNNAMED) && may_be_merged &&
        usage_of(comparer, false, pair.source).is_compared &&
        usage_of(comparer, true, pair.target).is_compared)
        note(walk, RUN_INCONCLUSIVE, "may be merged in the target, though its address is used");
    if (!(b->flags & ~a->flags & SYMBOL_CONSTANT))
        return;
    if (!symbol_is_local(a))
        note(walk, RUN_MISMATCH, "is constant only in the target");
    else if (usage_of(comparer, false, pair.source).escapes ||
             usage_of(comparer, false, pair.source).is_written)
        note(walk, RUN_INCONCLUSIVE, "is constant in the target, but the source may write it");
}

static void compare_placement(SymbolWalk *walk)
{
    const Symbol *a = walk->source, *b = walk->target;
    if (a->address_space != b->address_space)
        note(walk, symbol_is_local(a) ? RUN_INCONCLUSIVE : RUN_MISMATCH,
             "is in address space %u instead of %u", b->address_space, a->address_space);
    if (!same_text(a->section, b->section))
        note(walk, RUN_MISMATCH, "is in section \"%s\" instead of \"%s\"",
             b->section ? b->section : "", a->section ? a->section : "");
    if (a->unsupported || b->unsupported || !type_is_sized(walk->comparer->source, a->type) ||
        !type_is_sized(walk->comparer->target, b->type)) {
        if (b->align != a->align && (b->align < a->align || !symbol_is_defined(b)))
            note(walk, RUN_INCONCLUSIVE, "has another alignment");
        return;
    }
    uint64_t before = symbol_align(walk->comparer->source, a);
    uint64_t after = symbol_align(walk->comparer->target, b);
    bool is_placed_here =
        symbol_is_defined(b) && (b->linkage == LINKAGE_EXTERNAL || symbol_is_local(b));
    bool is_raised_wrongly = after > before && (!is_placed_here || (a->section && a->align));
    bool is_lowered = after < before && symbol_is_defined(b);
    if (is_raised_wrongly || is_lowered)
        note(walk, symbol_is_local(a) || !a->align ? RUN_INCONCLUSIVE : RUN_MISMATCH,
             "is aligned to %" PRIu64 " instead of %" PRIu64 "%s", after, before,
             is_lowered ? "" : ", which the linker need not honour");
}

static void compare_signature(SymbolWalk *walk)
{
    const SymbolComparer *comparer = walk->comparer;
    const Symbol *a = walk->source, *b = walk->target;
    if (a->unsupported || b->unsupported || a->kind != SYMBOL_FUNCTION)
        return;
    if (!types_equal(comparer->source, a->type, comparer->target, b->type)) {
        note(walk, RUN_MISMATCH, "has another type in the target");
        return;
    }
    const char *changed = attr_lists_changed((AttrsComparison){comparer->source, comparer->target},
                                             a->attrs, b->attrs, ATTR_CLASS_ABI);
    if (changed)
        note(walk, RUN_MISMATCH, "is called in another way: the two differ in `%s`", changed);
}

/* A proof checks a declaration's attributes at direct calls, but a pointer carries them further.
 * Optimizers know those of the C library. */
static void compare_declaration(SymbolWalk *walk, SymbolPair pair)
{
    SymbolComparer *comparer = walk->comparer;
    const Symbol *a = walk->source, *b = walk->target;
    if (a->unsupported || b->unsupported)
        return;
    const char *added = attr_lists_added((AttrsComparison){comparer->source, comparer->target},
                                         a->attrs, b->attrs, ATTR_CLASSES_MEANING);
    LibFunc function = libfunc_find(b->name);
    bool ends_wrongly = attrs_get(comparer->target, b->attrs)->function.bits & ATTR_NORETURN &&
                        !libfunc_has(function, LIBFUNC_NORETURN);
    if (!added || (function && !ends_wrongly))
        return;
    const ModuleUsage *usage = symbol_comparer_usage(comparer, true);
    bool is_unchecked = usage->symbols[pair.target].escapes;
    for (uint32_t i = 0; i < usage->refused.count; i++)
        is_unchecked |= verbatim_may_name(module_symbol(usage->module, usage->refused.items[i]), b);
    if (is_unchecked)
        note(walk, RUN_INCONCLUSIVE, "is declared `%s` only in the target", added);
}

/* Pointers */

typedef struct Referent {
    SymbolId id;
    int64_t offset;
} Referent;

static Referent through_aliases(const Module *m, Referent referent)
{
    for (int i = 0; i < MAX_ALIAS_CHAIN; i++) {
        const Symbol *symbol = module_symbol(m, referent.id);
        if (symbol->kind != SYMBOL_ALIAS || !symbol->data || symbol_is_interposable(symbol))
            break;
        const DataRelocation *named = symbol->data->relocations;
        referent = (Referent){named->symbol, referent.offset + named->addend};
    }
    return referent;
}

bool symbols_run_differently(const SymbolComparer *comparer, SymbolId in_source, SymbolId in_target)
{
    const InterpOptions options = {.fuel = SEARCH_FUEL};
    Subject source = {interp_new(comparer->source, &options), in_source};
    Subject target = {interp_new(comparer->target, &options), in_target};
    Search search = {0};
    RunVerdict verdict = in_source ? refine_search(source, target, (SearchOptions){0}, &search)
                                   : refine_replay(source, target, &search.input,
                                                   (RefineOptions){0}, &search.comparison);
    search_free(&search);
    interp_free(source.interp);
    interp_free(target.interp);
    return verdict == RUN_MISMATCH;
}

/* Equal constants and functions may be merged, and an alias may take the place of what it names. */
static RunVerdict judge_replacement(SymbolWalk *walk, SymbolPair pair)
{
    const Symbol *a = module_symbol(walk->comparer->source, pair.source);
    const Symbol *b = module_symbol(walk->comparer->target, pair.target);
    if (a->kind != b->kind)
        return RUN_MISMATCH;
    if (!symbol_is_local(a) && !(a->flags & SYMBOL_UNNAMED_ADDR) && !symbol_is_local(b) &&
        module_find(walk->comparer->target, a->name))
        return RUN_MISMATCH;
    if (a->kind == SYMBOL_FUNCTION) {
        bool differ =
            a->body && b->body && symbols_run_differently(walk->comparer, pair.source, pair.target);
        return differ ? RUN_MISMATCH : RUN_INCONCLUSIVE;
    }
    meet(walk, pair);
    bool is_merged = symbol_is_local(a) && a->flags & b->flags & SYMBOL_CONSTANT &&
                     a->flags & (SYMBOL_UNNAMED_ADDR | SYMBOL_LOCAL_UNNAMED_ADDR);
    return is_merged ? RUN_AGREE : RUN_INCONCLUSIVE;
}

static void compare_referents(SymbolWalk *walk, Referent from, Referent to)
{
    from = through_aliases(walk->comparer->source, from);
    to = through_aliases(walk->comparer->target, to);
    const Symbol *a = module_symbol(walk->comparer->source, from.id);
    const Symbol *b = module_symbol(walk->comparer->target, to.id);
    SymbolPair pair = {from.id, to.id};
    RunVerdict verdict = RUN_AGREE;
    if (strcmp(a->name, b->name) != 0)
        verdict = judge_replacement(walk, pair);
    else
        meet(walk, pair);
    if (from.offset != to.offset)
        note(walk, RUN_MISMATCH, "points to @%s%+" PRId64 " instead of @%s%+" PRId64, b->name,
             to.offset, a->name, from.offset);
    else if (verdict)
        note(walk, verdict, "points to @%s instead of @%s", b->name, a->name);
}

static void compare_relocation(SymbolWalk *walk, const DataRelocation *a, const DataRelocation *b)
{
    if (!b || a->offset != b->offset || a->size != b->size || !a->minus != !b->minus) {
        note(walk, RUN_MISMATCH, "no longer holds the address of @%s at byte %" PRIu64,
             module_symbol(walk->comparer->source, a->symbol)->name, a->offset);
        return;
    }
    compare_referents(walk, (Referent){a->symbol, a->addend}, (Referent){b->symbol, b->addend});
    if (a->minus)
        compare_referents(walk, (Referent){a->minus}, (Referent){b->minus});
}

/* Initializers */

static ByteState state_at(const Data *data, uint64_t offset)
{
    return data->states ? (ByteState)data->states[offset] : data->fill;
}

static bool byte_refines(const Data *a, const Data *b, uint64_t offset)
{
    ByteState before = state_at(a, offset), after = state_at(b, offset);
    if (before != BYTE_DEFINED)
        return before == BYTE_POISON || after != BYTE_POISON;
    return after == BYTE_DEFINED &&
           (a->bytes ? a->bytes[offset] : 0) == (b->bytes ? b->bytes[offset] : 0);
}

/* Labels are numbered as they occur, and one whose block is deleted may become any number. */
static bool lies_in_label(const Data *data, uint64_t size, uint64_t offset)
{
    uint64_t address, start = offset - offset % sizeof address;
    if (!data->bytes || size - start < sizeof address)
        return false;
    memcpy(&address, data->bytes + start, sizeof address);
    return address_is_label(address);
}

/* All calls through such a vtable are in sight, so the slots that none of them loads may go. */
static bool may_be_pruned(const SymbolWalk *walk)
{
    const Module *m = walk->comparer->source;
    return attrs_find(&attrs_get(m, walk->source->attrs)->metadata, METADATA_VCALL_VISIBILITY) &&
           module_flag_number(m, MODULE_FLAG_VIRTUAL_FUNCTION_ELIM);
}

static void compare_data(SymbolWalk *walk, uint64_t size)
{
    const Data *a = walk->source->data, *b = walk->target->data;
    bool is_uniform = !a->bytes && !b->bytes && !a->states && !b->states;
    for (uint64_t i = 0; i < (is_uniform ? MIN(size, 1) : size); i++)
        if (!byte_refines(a, b, i)) {
            RunVerdict verdict = lies_in_label(a, size, i) ? RUN_INCONCLUSIVE : RUN_MISMATCH;
            note(walk, verdict, "starts with other contents at byte %" PRIu64, i);
            if (verdict == RUN_MISMATCH)
                return;
        }
    if (b->relocation_count < a->relocation_count && may_be_pruned(walk)) {
        note(walk, RUN_INCONCLUSIVE, "has lost slots, as its !vcall_visibility may allow");
        return;
    }
    for (uint32_t i = 0; i < a->relocation_count; i++)
        compare_relocation(walk, &a->relocations[i],
                           i < b->relocation_count ? &b->relocations[i] : NULL);
    if (b->relocation_count > a->relocation_count) {
        uint64_t offset = b->relocations[a->relocation_count].offset;
        bool was_defined = offset < size && state_at(a, offset) == BYTE_DEFINED;
        note(walk, was_defined ? RUN_MISMATCH : RUN_INCONCLUSIVE,
             "holds an address at byte %" PRIu64 " only in the target", offset);
    }
}

/* What follows the qualifiers, which were read and are compared apart. */
static const char *verbatim_contents(const Symbol *symbol)
{
    const char *text = symbol->verbatim ? symbol->verbatim : "";
    const char *constant = strstr(text, " constant "), *global = strstr(text, " global ");
    return constant && (!global || constant < global) ? constant : global ? global : text;
}

static void compare_refused(SymbolWalk *walk)
{
    const SymbolComparer *comparer = walk->comparer;
    const Symbol *a = walk->source, *b = walk->target;
    if (!a->verbatim || !b->verbatim || !same_text(verbatim_contents(a), verbatim_contents(b))) {
        note(walk, RUN_INCONCLUSIVE, "changed, and has %s",
             a->unsupported ? a->unsupported : b->unsupported);
        return;
    }
    EACH_SYMBOL (id, comparer->source) {
        const Symbol *named = module_symbol(comparer->source, id);
        SymbolId twin = symbol_is_local(named) && verbatim_may_name(a, named)
                            ? module_find(comparer->target, named->name)
                            : NO_SYMBOL;
        if (twin)
            meet(walk, (SymbolPair){id, twin});
    }
}

static void compare_contents(SymbolWalk *walk)
{
    const SymbolComparer *comparer = walk->comparer;
    const Symbol *a = walk->source, *b = walk->target;
    if (a->unsupported || b->unsupported) {
        if (symbol_is_defined(b) || !symbol_is_defined(a))
            compare_refused(walk);
        return;
    }
    uint64_t before =
        type_is_sized(comparer->source, a->type) ? type_size(comparer->source, a->type) : 0;
    uint64_t after =
        type_is_sized(comparer->target, b->type) ? type_size(comparer->target, b->type) : 0;
    if (a->data && b->data)
        compare_data(walk, MIN(before, after));
    if (before != after)
        note(walk, symbol_is_local(a) || !a->data ? RUN_INCONCLUSIVE : RUN_MISMATCH,
             "has %" PRIu64 " bytes instead of %" PRIu64, after, before);
    const char *changed = attr_lists_added((AttrsComparison){comparer->source, comparer->target},
                                           a->attrs, b->attrs, ATTR_CLASSES_MEANING);
    if (changed)
        note(walk, RUN_INCONCLUSIVE, "has `%s` only in the target", changed);
}

/* Symbols */

static Referent definition_of(const Symbol *symbol, SymbolId id)
{
    if (symbol->kind != SYMBOL_ALIAS || !symbol->data)
        return (Referent){id};
    return (Referent){symbol->data->relocations->symbol, symbol->data->relocations->addend};
}

static void compare_pair(SymbolWalk *walk, SymbolPair pair)
{
    const Symbol *a = walk->source = module_symbol(walk->comparer->source, pair.source);
    const Symbol *b = walk->target = module_symbol(walk->comparer->target, pair.target);
    if (!strcmp(a->name, b->name)) {
        compare_linkage(walk);
        compare_flags(walk);
    } else if ((a->flags ^ b->flags) & SYMBOL_THREAD_LOCAL || !a->data || !b->data) {
        note(walk, RUN_INCONCLUSIVE, "gives way to @%s", b->name);
    }
    if ((a->kind == SYMBOL_ALIAS || b->kind == SYMBOL_ALIAS) && !a->unsupported &&
        !b->unsupported) {
        compare_referents(walk, definition_of(a, pair.source), definition_of(b, pair.target));
        return;
    }
    if (a->kind != b->kind) {
        note(walk, a->unsupported || b->unsupported ? RUN_INCONCLUSIVE : RUN_MISMATCH,
             "is another kind of symbol in the target");
        return;
    }
    compare_assertions(walk, pair);
    compare_placement(walk);
    if (a->kind != SYMBOL_FUNCTION)
        compare_contents(walk);
    else if (!symbol_is_defined(a))
        compare_declaration(walk, pair);
    else if (symbol_escapes_in_both(walk->comparer, pair.source, pair.target))
        compare_signature(walk);
}

static SymbolWalk walk_start(SymbolComparer *comparer, SymbolId source, SymbolId target)
{
    comparer->agreed.arena = comparer->arena;
    const Symbol *symbol = module_symbol(comparer->source, source);
    return (SymbolWalk){comparer, .source = symbol,
                        .target = module_symbol(comparer->target, target), .worst = {symbol->name}};
}

static SymbolChange walk_finish(SymbolWalk *walk)
{
    for (uint32_t i = 0; i < walk->pairs.count && walk->worst.verdict != RUN_MISMATCH; i++)
        compare_pair(walk, walk->pairs.items[i]);
    for (uint32_t i = 0; i < walk->pairs.count && !walk->worst.verdict; i++)
        idmap_put(&walk->comparer->agreed, pair_key(walk->pairs.items[i]), 1);
    VEC_FREE(&walk->pairs);
    idmap_free(&walk->met);
    return walk->worst;
}

SymbolChange symbols_compare(SymbolComparer *comparer, SymbolId source, SymbolId target)
{
    SymbolWalk walk = walk_start(comparer, source, target);
    if (comparer->source != comparer->target || source != target)
        meet(&walk, (SymbolPair){source, target});
    return walk_finish(&walk);
}

SymbolChange signatures_compare(SymbolComparer *comparer, SymbolId source, SymbolId target)
{
    SymbolWalk walk = walk_start(comparer, source, target);
    compare_signature(&walk);
    return walk_finish(&walk);
}
