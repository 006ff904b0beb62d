/* Finds the place in C source that a line of clang's IR came from. */
#ifndef ASSAY_CLI_C_POSITION_H
#define ASSAY_CLI_C_POSITION_H

#include "optimizer/support/memory.h"

#include <stdbool.h>

typedef struct CPosition {
    const char *path;
    uint32_t line;
    uint32_t column; /* 0 if unknown */
} CPosition;

/* `annotated` is the translation of the same C as `ir`, but with debug information. */
bool c_position_find(Arena *arena, const char *ir, uint32_t ir_line, const char *annotated,
                     CPosition *position);

#endif
