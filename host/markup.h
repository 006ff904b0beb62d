/* Users' text, made safe to stand in a report. */
#ifndef ASSAY_HOST_MARKUP_H
#define ASSAY_HOST_MARKUP_H

#include "optimizer/support/text.h"

/* For XML and HTML, in content or in a quoted attribute. Bytes that they cannot hold become \XX. */
void markup_escape(Text *out, const char *text);
/* For a terminal or a log: control characters other than newline and tab become \XX. */
void terminal_escape(Text *out, const char *text);

#endif
