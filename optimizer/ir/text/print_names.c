/* The printer's state, and how names are made unique and written. */
#include "optimizer/ir/text/printer.h"

#include <string.h>

#define DIGITS "0123456789"

Printer printer_start(Text *out, const Module *m)
{
    return (Printer){.out = out, .module = m, .dialect = NEWEST_DIALECT};
}

void printer_finish(Printer *p)
{
    arena_free(&p->arena);
    arena_free(&p->func_arena);
}

/* The string's position in `table` from 1, or 0. */
static uint32_t table_find(const StringTable *table, const char *string)
{
    uint64_t hash = hash_bytes(string, strlen(string));
    IDMAP_EACH (position, &table->index, hash)
        if (!strcmp(table->strings.items[position - 1], string))
            return position;
    return 0;
}

static uint32_t table_add(StringTable *table, Arena *arena, const char *string)
{
    table->index.arena = arena;
    ARENA_PUSH(arena, &table->strings, string);
    idmap_add(&table->index, hash_bytes(string, strlen(string)), table->strings.count);
    return table->strings.count;
}

uint32_t printer_collect_anew(Printer *p, StringTable *table, size_t start)
{
    const char *printed = arena_string(&p->arena, p->out->bytes + start, p->out->length - start);
    text_truncate(p->out, start);
    return table_add(table, &p->arena, printed) - 1;
}

uint32_t printer_collect(Printer *p, StringTable *table, size_t start)
{
    uint32_t position = table_find(table, p->out->bytes + start);
    if (!position)
        return printer_collect_anew(p, table, start);
    text_truncate(p->out, start);
    return position - 1;
}

typedef struct Namer {
    Arena *arena;
    StringTable taken;
    uint32_t next_number;
    uint32_t next_suffix;
} Namer;

static LocalName choose_name(Namer *namer, const char *hint)
{
    if (!*hint)
        return (LocalName){NULL, namer->next_number++};
    const char *name = hint;
    while (table_find(&namer->taken, name))
        name = arena_format(namer->arena, "%s.%u", hint, ++namer->next_suffix);
    table_add(&namer->taken, namer->arena, name);
    return (LocalName){name, 0};
}

static bool has_result_in_text(const Func *f, Value v)
{
    return (value_op(f, v) == OP_DEOPTIMIZE ? func_result_type(f) : value_type(f, v)) != TYPE_VOID;
}

static bool has_pointers(const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (type_scalar(f->module, value_type(f, v)) == TYPE_PTR)
            return true;
    return false;
}

/* The casts of typed pointers would break a sequence of numbers, and might take a name. */
static void name_by_ids(Printer *p, const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        p->value_names[v].text = arena_format(&p->func_arena, "v%u", v);
    EACH_BLOCK (b, f)
        p->block_names[b].text = arena_format(&p->func_arena, "b%u", b);
}

void printer_enter(Printer *p, const Func *f)
{
    arena_reset(&p->func_arena);
    Namer namer = {.arena = &p->func_arena};
    p->f = f;
    p->value_names = ARENA_ARRAY(&p->func_arena, LocalName, f->insts.count);
    p->block_names = ARENA_ARRAY(&p->func_arena, LocalName, f->blocks.count);
    if (p->typed && has_pointers(f)) {
        name_by_ids(p, f);
        return;
    }
    for (uint32_t i = 0; i < f->parameter_count; i++)
        p->value_names[func_arg(i)] = choose_name(&namer, value_name(f, func_arg(i)));
    EACH_BLOCK (b, f) {
        p->block_names[b] = choose_name(&namer, block_name(f, b));
        EACH_INST (v, f, b)
            if (has_result_in_text(f, v))
                p->value_names[v] = choose_name(&namer, value_name(f, v));
    }
}

void put_number(Printer *p, uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    char *first = digits + sizeof digits;
    do
        *--first = DIGITS[number % 10];
    while (number /= 10);
    text_append(p->out, first, (size_t)(digits + sizeof digits - first));
}

void put_quoted(Printer *p, const char *bytes, size_t length)
{
    put(p, "\"");
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '"' && bytes[i] != '\\')
            text_add_char(p->out, bytes[i]);
        else
            text_format(p->out, "\\%02X", (unsigned char)bytes[i]);
    }
    put(p, "\"");
}

static bool is_plain(char c)
{
    return (unsigned)((c | ' ') - 'a') < 26 || (unsigned)(c - '0') < 10 || c == '.' || c == '_' ||
           c == '-';
}

void put_name(Printer *p, const char *name)
{
    const char *end = name;
    while (is_plain(*end))
        end++;
    if (*end || strchr(DIGITS "-", *name))
        put_quoted(p, name, strlen(name));
    else
        put(p, name);
}

void put_local_name(Printer *p, LocalName name)
{
    if (name.text)
        put_name(p, name.text);
    else
        put_number(p, name.number);
}

void put_symbol(Printer *p, SymbolId id)
{
    const Symbol *symbol = module_symbol(p->module, id);
    if (symbol->flags & SYMBOL_ASSEMBLY) {
        put(p, symbol->name);
        return;
    }
    put(p, "@");
    put_name(p, symbol->name);
}
