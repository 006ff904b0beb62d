/* Debug information slows every compilation, so it is asked for only once there is an error to
 * place. The two translations have the same definitions, and the same instructions in each, apart
 * from those that describe variables. This works on the text, which the reader may have refused. */
#include "cli/c_position.h"

#include "cli/clang.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SCOPES = 1000 };

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* What follows `key` in the line, or NULL. */
static const char *after(const char *line, const char *key)
{
    const char *found = memmem(line, strcspn(line, "\n"), key, strlen(key));
    return found ? found + strlen(key) : NULL;
}

static uint32_t number_after(const char *line, const char *key)
{
    const char *digits = after(line, key);
    return digits ? (uint32_t)strtoul(digits, NULL, 10) : 0;
}

static bool starts_definition(const char *line)
{
    return *line == '@' || word_starts_with(line, "define ");
}

static bool describes_variable(const char *line)
{
    return after(line, "  #dbg_") || after(line, "call void @llvm.dbg.");
}

static bool define_same_name(const char *a, const char *b)
{
    a = after(a, "@");
    b = after(b, "@");
    return a && b && !strncmp(a, b, strcspn(a, " (\n") + 1);
}

/* The line of the metadata node that `key` names in `line`, or NULL. */
static const char *follow(Arena *arena, const char *text, const char *line, const char *key)
{
    if (!line || !after(line, key))
        return NULL;
    const char *node = strstr(text, arena_format(arena, "\n!%u = ", number_after(line, key)));
    return node ? node + 1 : NULL;
}

static const char *quoted_after(Arena *arena, const char *line, const char *key)
{
    const char *c = after(line, key);
    if (!c)
        return NULL;
    char *text = arena_alloc(arena, strcspn(c, "\"") + 1), *out = text;
    for (; *c && *c != '"'; c++) {
        if (*c == '\\' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            *out++ = (char)strtoul((char[]){c[1], c[2], '\0'}, NULL, 16);
            c += 2;
        } else {
            c += *c == '\\' && c[1] == '\\';
            *out++ = *c;
        }
    }
    return text;
}

static bool position_of(Arena *arena, const char *text, const char *line, CPosition *position)
{
    const char *node = follow(arena, text, line, "!dbg !");
    if (node && after(node, "(var: !"))
        node = follow(arena, text, node, "(var: !");
    if (!node)
        return false;
    *position = (CPosition){NULL, number_after(node, "line: "), number_after(node, "column: ")};
    for (uint32_t i = 0; node && !after(node, "file: !") && i < MOST_SCOPES; i++)
        node = follow(arena, text, node, "scope: !");
    const char *file = follow(arena, text, node, "file: !");
    position->path = file ? quoted_after(arena, file, "filename: \"") : NULL;
    return position->path && position->line;
}

bool c_position_find(Arena *arena, const char *ir, uint32_t ir_line, const char *annotated,
                     CPosition *position)
{
    const char *definition = NULL;
    uint32_t depth = 0; /* in lines, below the definition's first */
    for (const char *line = ir; *line && ir_line-- > 0; line = next_line(line)) {
        depth = starts_definition(line) ? 0 : depth + !describes_variable(line);
        if (starts_definition(line))
            definition = line;
        else if (*line == '}' || word_starts_with(line, "declare "))
            definition = NULL;
    }
    if (!definition)
        return false;
    const char *twin = annotated;
    while (*twin && !(starts_definition(twin) && define_same_name(definition, twin)))
        twin = next_line(twin);
    const char *line = twin;
    while (*line && depth) {
        line = next_line(line);
        depth -= !describes_variable(line);
    }
    return position_of(arena, annotated, line, position) ||
           position_of(arena, annotated, twin, position);
}
