/* The differences between two listings, line by line, and an HTML table of them. */
#ifndef ASSAY_HOST_LINE_DIFF_H
#define ASSAY_HOST_LINE_DIFF_H

#include "optimizer/support/memory.h"
#include "optimizer/support/text.h"

typedef struct DiffLine {
    const char *text;       /* without its newline */
    uint32_t before_number; /* from 1; 0 for a line that was added */
    uint32_t after_number;  /* from 1; 0 for a line that was removed */
} DiffLine;

typedef VEC(DiffLine) LineDiff;

/* Every line of both, in order. Between two common lines, the removed come before the added. */
LineDiff line_diff(Arena *arena, const char *before, const char *after);

/* Both listings side by side, numbered, with the differences marked. All text is escaped. */
void line_diff_html(Text *out, const char *before_title, const char *before,
                    const char *after_title, const char *after);
/* One numbered listing, in the same style. */
void listing_html(Text *out, const char *listing);
/* The CSS for both, for light and dark pages. */
extern const char line_diff_style[];

#endif
