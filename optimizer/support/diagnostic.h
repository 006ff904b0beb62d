/* What library code returns for bad input. */
#ifndef ASSAY_SUPPORT_DIAGNOSTIC_H
#define ASSAY_SUPPORT_DIAGNOSTIC_H

#include "optimizer/support/text.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Diagnostic {
    uint32_t line;   /* from 1; 0 when there is no position */
    uint32_t column; /* in bytes, from 1; 0 for the line's first word */
    char message[256];
} Diagnostic;

/* Always returns false, so that a failing check can end with `return diagnose(...)`. */
bool diagnose(Diagnostic *error, uint32_t line, uint32_t column, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Appends `path:line:column: error: message`, then the line of `source` and a caret. */
void diagnostic_render(Text *out, const Diagnostic *error, const char *path, const char *source,
                       size_t source_length);

/* Lines and columns count from after the mark that some editors put first in a UTF-8 file. */
size_t byte_order_mark_length(const char *source, size_t length);

#endif
