#include "fuzz/compilers/slice.h"

#include "optimizer/analysis/references.h"
#include "optimizer/ir/import.h"
#include "reference-interp/refinement/usage.h"

enum { LEAST_SYMBOLS = 200, MOST_CHOSEN = 1000 };

typedef struct Graph {
    const Module *module;
    ModuleUsage usage;
    IdList *users; /* by the id of an internal symbol */
} Graph;

typedef enum Need { NOT_NEEDED, NEEDED, NEEDED_WITH_USERS } Need;

struct Slicer {
    Arena arena;
    VEC(Graph) graphs;
    Words always; /* llvm.global_ctors, llvm.used and the like, and module-level assembly */
    uint32_t limit;

    Words chosen;
    VEC(Need) needs;
    IdMap index; /* into both, plus one, by the hash of a name */
    IdList pending;
};

typedef struct Visit {
    Slicer *slicer;
    const Graph *graph;
    SymbolId user;
} Visit;

static void add_user(void *context, SymbolId id)
{
    const Visit *visit = context;
    if (symbol_is_local(module_symbol(visit->graph->module, id)))
        ARENA_PUSH(&visit->slicer->arena, &visit->graph->users[id], visit->user);
}

static void add_graph(Slicer *slicer, const Module *m)
{
    Graph graph = {m, module_usage(m, NULL, &slicer->arena),
                   ARENA_ARRAY(&slicer->arena, IdList, m->symbols.count)};
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        symbol_visit_references(m, symbol, add_user, &(Visit){slicer, &graph, id});
        if (symbol->linkage == LINKAGE_APPENDING ||
            (symbol->verbatim && word_starts_with(symbol->verbatim, "module asm")))
            ARENA_PUSH(&slicer->arena, &slicer->always, symbol->name);
    }
    ARENA_PUSH(&slicer->arena, &slicer->graphs, graph);
}

Slicer *slicer_new(const Module *const *modules, uint32_t count)
{
    if (modules[0]->symbols.count < LEAST_SYMBOLS || modules[0]->unsupported)
        return NULL;
    Slicer *slicer = heap_alloc(sizeof *slicer);
    slicer->limit = MIN(modules[0]->symbols.count / 2, MOST_CHOSEN);
    for (uint32_t i = 0; i < count; i++)
        if (modules[i])
            add_graph(slicer, modules[i]);
    return slicer;
}

void slicer_free(Slicer *slicer)
{
    if (!slicer)
        return;
    idmap_free(&slicer->index);
    arena_free(&slicer->arena);
    free(slicer);
}

static void choose(Slicer *slicer, const char *name, Need need)
{
    uint64_t key = hash_bytes(name, strlen(name));
    uint32_t position = 0;
    IDMAP_EACH (id, &slicer->index, key)
        position = strcmp(slicer->chosen.items[id - 1], name) == 0 ? id : position;
    if (!position) {
        ARENA_PUSH(&slicer->arena, &slicer->chosen, name);
        ARENA_PUSH(&slicer->arena, &slicer->needs, NOT_NEEDED);
        idmap_add(&slicer->index, key, position = slicer->chosen.count);
    }
    if (slicer->needs.items[position - 1] < need) {
        slicer->needs.items[position - 1] = need;
        ARENA_PUSH(&slicer->arena, &slicer->pending, position - 1);
    }
}

/* What a function does when it is called does not depend on who else calls it. */
static void choose_named(void *context, SymbolId id)
{
    const Visit *visit = context;
    const Symbol *symbol = module_symbol(visit->graph->module, id);
    bool is_only_called =
        symbol->kind == SYMBOL_FUNCTION && symbol_is_private(&visit->graph->usage, id);
    choose(visit->slicer, symbol->name, is_only_called ? NEEDED : NEEDED_WITH_USERS);
}

static void follow(Slicer *slicer, const Graph *graph, uint32_t position)
{
    const Module *m = graph->module;
    SymbolId id = module_find(m, slicer->chosen.items[position]);
    if (!id)
        return;
    symbol_visit_references(m, module_symbol(m, id), choose_named, &(Visit){slicer, graph});
    const IdList *users = &graph->users[id];
    for (uint32_t i = 0; slicer->needs.items[position] == NEEDED_WITH_USERS && i < users->count &&
                         slicer->chosen.count <= slicer->limit;
         i++)
        choose(slicer, module_symbol(m, users->items[i])->name, NEEDED_WITH_USERS);
}

bool slicer_choose(Slicer *slicer, const char *const *roots, uint32_t count)
{
    slicer->chosen.count = slicer->needs.count = slicer->pending.count = 0;
    idmap_clear(&slicer->index);
    for (uint32_t i = 0; i < count + slicer->always.count; i++)
        choose(slicer, i < count ? roots[i] : slicer->always.items[i - count], NEEDED_WITH_USERS);
    while (slicer->pending.count && slicer->chosen.count <= slicer->limit) {
        uint32_t position = VEC_POP(&slicer->pending);
        for (uint32_t i = 0; i < slicer->graphs.count; i++)
            follow(slicer, &slicer->graphs.items[i], position);
    }
    return slicer->chosen.count <= slicer->limit;
}

static int compare_ids(const void *first, const void *second)
{
    SymbolId a = *(const SymbolId *)first, b = *(const SymbolId *)second;
    return (a > b) - (a < b);
}

Module *slicer_cut(const Slicer *slicer, const Module *m)
{
    if (!m)
        return NULL;
    SymbolId *ids = heap_alloc((slicer->chosen.count + 1) * sizeof *ids);
    uint32_t count = 0;
    for (uint32_t i = 0; i < slicer->chosen.count; i++)
        count += (ids[count] = module_find(m, slicer->chosen.items[i])) != NO_SYMBOL;
    qsort(ids, count, sizeof *ids, compare_ids);
    Module *slice = module_new_like(m);
    for (uint32_t i = 0; i < count; i++)
        module_import_declaration(slice, m, ids[i]);
    for (uint32_t i = 0; i < count; i++)
        module_import_definition(slice, m, module_symbol(m, ids[i]));
    free(ids);
    return slice;
}
