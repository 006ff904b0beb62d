/* Debug information in DWARF 4: the name and extent of each function, and the source line of each
 * instruction. Variables and types are not described. */
#ifndef ASSAY_BACKEND_DEBUG_INFO_H
#define ASSAY_BACKEND_DEBUG_INFO_H

#include "optimizer/backend/mir.h"
#include "optimizer/ir/text/source_map.h"

typedef struct DebugInfo {
    Object *object;
    const SourceMap *map;
    SectionId entries;
    SectionId lines;
    SectionId ranges;
} DebugInfo;

DebugInfo debug_info_start(Object *object, const SourceMap *map);
/* `function` has just been emitted from `mir`, and its `define` is on `line` of the IR. */
void debug_info_add_function(const DebugInfo *debug, ObjectSymbolId function, uint32_t line,
                             const MirFunc *mir);
void debug_info_finish(const DebugInfo *debug);

#endif
