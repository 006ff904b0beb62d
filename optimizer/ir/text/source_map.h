/* Where in the source each line of an IR text came from, according to its debug information.
 *
 * Instructions and symbols already carry their line in the text, through every pass. So this map
 * stands beside the module, and a text without debug information costs nothing. */
#ifndef ASSAY_IR_TEXT_SOURCE_MAP_H
#define ASSAY_IR_TEXT_SOURCE_MAP_H

#include "optimizer/support/memory.h"

typedef struct SourcePlace {
    uint32_t file; /* in SourceMap.files, from 1 */
    uint32_t line; /* 0 if the place is unknown */
    uint32_t column;
} SourcePlace;

typedef struct SourceMap {
    const char *unit;        /* the main source file */
    const char *directory;   /* which relative paths start from */
    VEC(const char *) files; /* never empty strings */
    VEC(SourcePlace) places; /* by line of the text */
} SourceMap;

/* NULL if the text has no debug information. It need not be valid IR, but must be laid out as
 * LLVM prints it, a metadata node to a line. `text` ends in a NUL. */
const SourceMap *source_map_read(Arena *arena, const char *text, size_t length);

static inline SourcePlace source_place(const SourceMap *map, uint32_t line)
{
    return line < map->places.count ? map->places.items[line] : (SourcePlace){0};
}

#endif
