#include "reference-interp/refinement/modules.h"

typedef struct ModuleComparer {
    SymbolComparer symbols;
    SymbolChanges changes;
    bool starts_differently; /* the constructors differ */
} ModuleComparer;

static void add_change(ModuleComparer *c, SymbolChange change)
{
    if (change.verdict != RUN_AGREE)
        ARENA_PUSH(c->symbols.arena, &c->changes, change);
}

PRINTF_LIKE(4, 5)
static void report(ModuleComparer *c, const char *name, RunVerdict verdict, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    add_change(
        c, (SymbolChange){name, verdict, arena_string(c->symbols.arena, text.bytes, text.length)});
    text_free(&text);
}

/* The module as a whole */

static bool same_flag_value(const MetadataOperand *a, const MetadataOperand *b)
{
    return a->kind == b->kind && a->number == b->number && metadata_equal(a->node, b->node, NULL) &&
           (a->kind != OPERAND_STRING || !memcmp(a->string, b->string, a->number));
}

/* A flag of `m` that bears on the meaning and that `other` does not state alike, or NULL. */
static const char *flag_lacking(const Module *m, const Module *other)
{
    ModuleFlag flag, twin;
    for (uint32_t i = 0; module_flag_at(m, i, &flag); i++) {
        bool is_stated = !(attr_table[flag.kind].class & ATTR_CLASSES_MEANING);
        for (uint32_t j = 0; !is_stated && module_flag_at(other, j, &twin); j++)
            is_stated = !strcmp(flag.name, twin.name) && same_flag_value(flag.value, twin.value);
        if (!is_stated)
            return flag.name;
    }
    return NULL;
}

static void compare_headers(ModuleComparer *c)
{
    const Module *source = c->symbols.source, *target = c->symbols.target;
    Architecture before = module_architecture(source), after = module_architecture(target);
    const char *flag = flag_lacking(source, target);
    flag = flag ? flag : flag_lacking(target, source);
    if (before != after && before != ARCH_UNSTATED && after != ARCH_UNSTATED)
        report(c, "module", RUN_MISMATCH, "it is for %s instead of %s", target->triple,
               source->triple);
    /* Where the source states none, opt fills in that of the triple. */
    else if (source->layout_text &&
             memcmp(&source->layout, &target->layout, sizeof source->layout) != 0)
        report(c, "module", RUN_INCONCLUSIVE, "the data layouts differ");
    else if (flag)
        report(c, "module", RUN_INCONCLUSIVE, "the two differ in the module flag \"%s\"", flag);
}

/* LLVM's own variables */

static bool is_structor_table(const char *name)
{
    return !strcmp(name, "llvm.global_ctors") || !strcmp(name, "llvm.global_dtors");
}

static bool is_used_list(const char *name)
{
    return !strcmp(name, "llvm.used") || !strcmp(name, "llvm.compiler.used");
}

static bool lists_nothing(const Module *m, SymbolId id)
{
    const Symbol *table = id ? module_symbol(m, id) : NULL;
    return !table || (!table->unsupported && (!table->data || !table->data->relocation_count));
}

/* An optimizer may run a constructor itself, and keep only what that left in memory.
 * True if the tables differ. */
static bool compare_structors(ModuleComparer *c, const char *name)
{
    const Module *source = c->symbols.source, *target = c->symbols.target;
    SymbolId before = module_find(source, name), after = module_find(target, name);
    if ((lists_nothing(source, before) && lists_nothing(target, after)) ||
        (before && after && !symbols_compare(&c->symbols, before, after).verdict))
        return false;
    if (symbols_run_differently(&c->symbols, NO_SYMBOL, NO_SYMBOL))
        report(c, name, RUN_MISMATCH, "running the constructors and destructors has other effects");
    else
        report(c, name, RUN_INCONCLUSIVE, "the two list different functions");
    return true;
}

static bool list_names(const Module *m, const char *list, const char *name)
{
    SymbolId id = module_find(m, list), wanted = module_find(m, name);
    const Data *data = id ? module_symbol(m, id)->data : NULL;
    for (uint32_t i = 0; data && i < data->relocation_count; i++)
        if (data->relocations[i].symbol == wanted)
            return true;
    return false;
}

/* The order of the list means nothing. */
static void compare_used(ModuleComparer *c, const Symbol *list)
{
    const Module *source = c->symbols.source, *target = c->symbols.target;
    for (uint32_t i = 0; i < list->data->relocation_count; i++) {
        SymbolId id = list->data->relocations[i].symbol;
        const Symbol *kept = module_symbol(source, id);
        if (!list_names(target, list->name, kept->name) &&
            !list_names(target, "llvm.used", kept->name))
            report(c, list->name, kept->kind == SYMBOL_ALIAS ? RUN_INCONCLUSIVE : RUN_MISMATCH,
                   "it no longer keeps @%s", kept->name);
        else if (symbol_is_local(kept))
            add_change(c, symbols_compare(&c->symbols, id, module_find(target, kept->name)));
    }
}

/* Other symbols */

static bool may_be_discarded(const Symbol *symbol)
{
    return !symbol_is_defined(symbol) || symbol->linkage == LINKAGE_LINKONCE ||
           symbol->linkage == LINKAGE_LINKONCE_ODR ||
           symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

static void compare_symbol(ModuleComparer *c, SymbolId id)
{
    const Symbol *symbol = module_symbol(c->symbols.source, id);
    SymbolId twin = module_find(c->symbols.target, symbol->name);
    if (!twin) {
        if (!may_be_discarded(symbol))
            report(c, symbol->name, RUN_MISMATCH, "the target does not define @%s", symbol->name);
        return;
    }
    SymbolChange change = symbols_compare(&c->symbols, id, twin);
    if (c->starts_differently && change.verdict && symbol->kind == SYMBOL_VARIABLE)
        change.verdict = RUN_INCONCLUSIVE;
    add_change(c, change);
}

/* The linker would prefer a new definition to another module's, or reject both. */
static void find_new_definitions(ModuleComparer *c)
{
    EACH_SYMBOL (id, c->symbols.target) {
        const Symbol *symbol = module_symbol(c->symbols.target, id);
        SymbolId twin = module_find(c->symbols.source, symbol->name);
        bool was_exported = twin && !symbol_is_local(module_symbol(c->symbols.source, twin));
        if (!was_exported && !symbol_is_local(symbol) && !may_be_discarded(symbol) &&
            !is_structor_table(symbol->name) && !is_used_list(symbol->name))
            report(c, symbol->name, RUN_INCONCLUSIVE, "only the target exports @%s", symbol->name);
    }
}

SymbolChanges modules_compare(const Module *source, const Module *target, Arena *arena)
{
    ModuleComparer c = {{source, target, arena}};
    compare_headers(&c);
    c.starts_differently = compare_structors(&c, "llvm.global_ctors");
    compare_structors(&c, "llvm.global_dtors");
    EACH_SYMBOL (id, source) {
        const Symbol *symbol = module_symbol(source, id);
        if (is_used_list(symbol->name) && symbol->data)
            compare_used(&c, symbol);
        else if (!symbol_is_local(symbol) && !is_structor_table(symbol->name))
            compare_symbol(&c, id);
    }
    find_new_definitions(&c);
    return c.changes;
}

SymbolChanges modules_changed_symbols(const Module *source, const Module *target, Arena *arena)
{
    ModuleComparer c = {{source, target, arena}};
    EACH_SYMBOL (id, source) {
        SymbolId twin = module_find(target, module_symbol(source, id)->name);
        if (twin)
            add_change(&c, symbols_compare(&c.symbols, id, twin));
    }
    return c.changes;
}
