/* A growable byte string, NUL-terminated once anything was added. A zeroed Text is empty. */
#ifndef ASSAY_SUPPORT_TEXT_H
#define ASSAY_SUPPORT_TEXT_H

#include "optimizer/support/check.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct Text {
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

/* Makes room for `extra` more bytes and the NUL. */
void text_reserve(Text *text, size_t extra);
void text_append(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char c);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_truncate(Text *text, size_t length);
void text_free(Text *text);

static inline const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

#endif
