/* The graph of symbols that name each other, and its postorder. A definition outside the subset
 * exists only as text, so every @name in that text counts as a reference. */
#include "optimizer/analysis/references.h"

#include <ctype.h>
#include <string.h>

void constant_visit_symbols(const Func *f, Value v, SymbolVisitor *visit, void *user)
{
    if (value_op(f, v) == OP_SYMBOL)
        visit(user, inst_at(f, v)->aux);
    else if (value_op(f, v) == OP_AGGREGATE)
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            constant_visit_symbols(f, operand(f, v, i), visit, user);
}

static void visit_body(const Func *f, SymbolVisitor *visit, void *user)
{
    for (UseId use = 1; use < f->uses.count; use++) {
        Value v = f->uses.items[use].value;
        Op op = value_op(f, v);
        if ((op == OP_SYMBOL || op == OP_AGGREGATE) && value_is_inst(f, use_user(f, use)))
            constant_visit_symbols(f, v, visit, user);
    }
}

/* Appends the name that starts at `at`, quoted or not, with its escapes undone. */
static void read_name(Text *name, const char *at)
{
    if (*at != '"') {
        for (; isalnum((unsigned char)*at) || (*at && strchr("-$._", *at)); at++)
            text_add_char(name, *at);
        return;
    }
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            char digits[] = {at[1], at[2], 0};
            text_add_char(name, (char)strtol(digits, NULL, 16));
            at += 2;
        } else {
            at += at[0] == '\\' && at[1] == '\\';
            text_add_char(name, *at);
        }
    }
}

static void visit_text(const Module *m, const char *text, SymbolVisitor *visit, void *user)
{
    Text name = {0};
    for (const char *at = strchr(text, '@'); at; at = strchr(at + 1, '@')) {
        text_truncate(&name, 0);
        read_name(&name, at + 1);
        SymbolId id = module_find_bytes(m, text_string(&name), name.length);
        if (id != NO_SYMBOL)
            visit(user, id);
    }
    text_free(&name);
}

void symbol_visit_references(const Module *m, const Symbol *symbol, SymbolVisitor *visit,
                             void *user)
{
    if (symbol->body)
        visit_body(symbol->body, visit, user);
    if (symbol->body && symbol->personality)
        visit(user, symbol->personality);
    if (symbol->verbatim)
        visit_text(m, symbol->verbatim, visit, user);
    for (uint32_t i = 0; symbol->data && i < symbol->data->relocation_count; i++) {
        const DataRelocation *relocation = &symbol->data->relocations[i];
        if (relocation->symbol != NO_SYMBOL)
            visit(user, relocation->symbol);
        if (relocation->minus != NO_SYMBOL)
            visit(user, relocation->minus);
    }
}

typedef enum Progress { UNSEEN, OPEN, FINISHED } Progress;

typedef struct Search {
    Arena *arena;
    uint8_t *progress;
    IdList stack;
} Search;

static void push_unseen(void *user, SymbolId id)
{
    Search *search = user;
    if (search->progress[id] == UNSEEN)
        ARENA_PUSH(search->arena, &search->stack, id);
}

static bool is_root(const Symbol *symbol)
{
    bool discardable = symbol_is_local(symbol) || symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    return !discardable || symbol->section || symbol->unsupported;
}

IdList symbols_bottom_up(const Module *m, bool all, Arena *arena)
{
    Search search = {arena, ARENA_ARRAY(arena, uint8_t, m->symbols.count), {0}};
    IdList order = {0};
    EACH_SYMBOL (root, m) {
        if (all || is_root(module_symbol(m, root)))
            push_unseen(&search, root);
        while (search.stack.count) {
            SymbolId id = VEC_LAST(&search.stack);
            if (search.progress[id] == UNSEEN) {
                search.progress[id] = OPEN;
                symbol_visit_references(m, module_symbol(m, id), push_unseen, &search);
                continue;
            }
            search.stack.count--;
            if (search.progress[id] == OPEN)
                ARENA_PUSH(arena, &order, id);
            search.progress[id] = FINISHED;
        }
    }
    return order;
}
