#include "optimizer/ir/text/source_map.h"

#include "optimizer/support/hash.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SCOPES = 1000 };

typedef struct Line {
    const char *start; /* NULL for none */
    const char *end;
} Line;

typedef struct Node {
    Line text;
    uint32_t file; /* once known */
} Node;

typedef struct Scan {
    Arena *arena;
    SourceMap *map;
    IdMap node_index; /* by number: an index, plus 1 */
    VEC(Node) nodes;
} Scan;

static Line line_at(const char *start, const char *end)
{
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    return (Line){start, newline ? newline : end};
}

#define EACH_LINE(line, from, to) \
    for (Line line = line_at(from, to); line.start < (to); \
         line = line_at(line.end + (line.end < (to)), to))

static bool starts_with(Line line, const char *prefix)
{
    return !strncmp(line.start, prefix, strlen(prefix));
}

/* What follows `key` in the line, or NULL. */
static const char *after(Line line, const char *key)
{
    size_t length = strlen(key);
    for (const char *c = line.start; c && (c = memchr(c, *key, (size_t)(line.end - c))); c++)
        if (!strncmp(c, key, length))
            return c + length;
    return NULL;
}

static uint32_t number_after(Line line, const char *key)
{
    const char *digits = after(line, key);
    return digits ? (uint32_t)strtoul(digits, NULL, 10) : 0;
}

/* The node whose number follows `key`, or NULL. */
static Node *follow(const Scan *scan, Line line, const char *key)
{
    const char *digits = after(line, key);
    uint32_t index = digits ? idmap_get(&scan->node_index, strtoul(digits, NULL, 10)) : 0;
    return index ? &scan->nodes.items[index - 1] : NULL;
}

static const char *string_after(const Scan *scan, Line line, const char *key)
{
    const char *c = after(line, key);
    char *string = arena_alloc(scan->arena, c ? (size_t)(line.end - c) + 1 : 1);
    for (char *out = string; c && c < line.end && *c != '"'; c++) {
        if (*c == '\\' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            *out++ = (char)strtoul((char[]){c[1], c[2], '\0'}, NULL, 16);
            c += 2;
        } else {
            c += *c == '\\' && c[1] == '\\';
            *out++ = *c;
        }
    }
    return string;
}

static uint32_t add_file(const Scan *scan, Line file)
{
    const char *name = string_after(scan, file, "filename: \"");
    const char *directory = string_after(scan, file, "directory: \"");
    if (*name != '/' && *directory && strcmp(directory, scan->map->directory) != 0)
        name = arena_format(scan->arena, "%s/%s", directory, name);
    ARENA_PUSH(scan->arena, &scan->map->files, *name ? name : "<unknown>");
    return scan->map->files.count;
}

/* 0 if no scope around the node names one. */
static uint32_t file_of(const Scan *scan, Node *node, uint32_t depth)
{
    if (!node || depth == MOST_SCOPES)
        return 0;
    if (node->file)
        return node->file;
    Node *outer = follow(scan, node->text, "scope: !");
    if (!after(node->text, "= !DILocation(")) {
        if (after(node->text, "= !DIFile("))
            return node->file = add_file(scan, node->text);
        if (after(node->text, "file: !"))
            outer = follow(scan, node->text, "file: !");
    }
    return node->file = file_of(scan, outer, depth + 1);
}

static SourcePlace place_of(const Scan *scan, Line line)
{
    Node *node = follow(scan, line, "!dbg !");
    if (node && *line.start == '@')
        node = follow(scan, node->text, "var: !");
    uint32_t file = file_of(scan, node, 0);
    if (!file)
        return (SourcePlace){0};
    return (SourcePlace){file, number_after(node->text, "line: "),
                         number_after(node->text, "column: ")};
}

static void read_places(const Scan *scan, const char *text, const char *end)
{
    SourceMap *map = scan->map;
    uint32_t latest_switch = 0;
    ARENA_PUSH(scan->arena, &map->places, (SourcePlace){0});
    EACH_LINE(line, text, end)
    {
        if (starts_with(line, "  switch "))
            latest_switch = map->places.count;
        ARENA_PUSH(scan->arena, &map->places, place_of(scan, line));
        if (starts_with(line, "  ]"))
            map->places.items[latest_switch] = VEC_LAST(&map->places);
    }
}

/* Metadata follows the last function, so the search is short when there is none. */
static Line find_units(const char *text, const char *end)
{
    for (const char *c = end; c-- > text && !(c[0] == '\n' && c[1] == '}');)
        if (c[0] == '\n' && starts_with((Line){c + 1}, "!llvm.dbg.cu "))
            return line_at(c + 1, end);
    return (Line){0};
}

static bool read_unit(const Scan *scan, Line units)
{
    const Node *unit = follow(scan, units, "!{!");
    const Node *file = unit ? follow(scan, unit->text, "file: !") : NULL;
    if (!file || after(unit->text, "emissionKind: NoDebug"))
        return false;
    scan->map->unit = string_after(scan, file->text, "filename: \"");
    scan->map->directory = string_after(scan, file->text, "directory: \"");
    return true;
}

const SourceMap *source_map_read(Arena *arena, const char *text, size_t length)
{
    const char *end = text + length;
    Line units = find_units(text, end);
    if (!units.start)
        return NULL;
    Scan scan = {arena, ARENA_NEW(arena, SourceMap)};
    EACH_LINE(line, units.start, end)
    {
        if (*line.start != '!' || !isdigit((unsigned char)line.start[1]))
            continue;
        VEC_PUSH(&scan.nodes, (Node){line});
        idmap_put(&scan.node_index, strtoul(line.start + 1, NULL, 10), scan.nodes.count);
    }
    bool found = read_unit(&scan, units);
    if (found)
        read_places(&scan, text, units.start);
    idmap_free(&scan.node_index);
    VEC_FREE(&scan.nodes);
    return found ? scan.map : NULL;
}
