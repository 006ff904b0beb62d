#include "optimizer/support/text.h"

#include "optimizer/support/memory.h"

#include <stdio.h>
#include <string.h>

void text_reserve(Text *text, size_t extra)
{
    if (LIKELY(text->length + extra < text->capacity))
        return;
    text->capacity = MAX(text->length + extra + 1, MAX(text->capacity * 2, 64));
    text->bytes = heap_resize(text->bytes, text->capacity);
}

void text_append(Text *text, const void *bytes, size_t length)
{
    text_reserve(text, length);
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_char(Text *text, char c)
{
    text_append(text, &c, 1);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    for (size_t needed = 0;;) {
        text_reserve(text, needed);
        size_t room = text->capacity - text->length;
        va_list copy;
        va_copy(copy, arguments);
        int written = vsnprintf(text->bytes + text->length, room, format, copy);
        va_end(copy);
        CHECK(written >= 0);
        needed = (size_t)written;
        if (needed < room) {
            text->length += needed;
            return;
        }
    }
}

void text_truncate(Text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}
