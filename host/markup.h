/* Users' text, made safe to stand in a report. */
#ifndef ASSAY_HOST_MARKUP_H
#define ASSAY_HOST_MARKUP_H

#include "optimizer/support/text.h"

/* For XML and HTML, in content or in a quoted attribute. Bytes that they cannot hold become \XX. */
void markup_escape(Text *out, const char *text);
/* An element that holds `text`, which may be NULL. */
void markup_element(Text *out, const char *tag, const char *text);
/* The start of an HTML page that may load nothing and run nothing. `style` adds to the common CSS.
 */
void markup_start_page(Text *out, const char *title, const char *style);
/* For a terminal or a log: control characters other than newline and tab become \XX. */
void terminal_escape(Text *out, const char *text);

#endif
