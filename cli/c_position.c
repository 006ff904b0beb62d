/* Debug information slows every compilation, so it is asked for only once there is an error to
 * place. The two translations have the same definitions, and the same instructions in each, apart
 * from those that describe variables. This works on the text, which the reader may have refused. */
#include "cli/c_position.h"

#include "cli/clang.h"
#include "optimizer/ir/text/source_map.h"

#include <string.h>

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

static bool position_of(const SourceMap *map, uint32_t line, CPosition *position)
{
    SourcePlace place = source_place(map, line);
    if (place.line)
        *position = (CPosition){map->files.items[place.file - 1], place.line, place.column};
    return place.line;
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
    const SourceMap *map = source_map_read(arena, annotated, strlen(annotated));
    if (!definition || !map)
        return false;
    const char *line = annotated;
    uint32_t twin = 1;
    for (; *line && !(starts_definition(line) && define_same_name(definition, line)); twin++)
        line = next_line(line);
    uint32_t number = twin;
    for (; *line && depth; number++) {
        line = next_line(line);
        depth -= !describes_variable(line);
    }
    return position_of(map, number, position) || position_of(map, twin, position);
}
