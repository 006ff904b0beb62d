#include "optimizer/support/diagnostic.h"

#include <stdio.h>
#include <string.h>

/* An initializer can fill a line of megabytes; show only what lies around the caret. */
enum { SHOWN_EACH_SIDE = 100 };

bool diagnose(Diagnostic *error, uint32_t line, uint32_t column, const char *format, ...)
{
    error->line = line;
    error->column = column;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Control characters from the input must not reach a terminal. */
static void add_printable(Text *out, const char *start, const char *end)
{
    for (const char *c = start; c < end; c++)
        text_add_char(out, ((unsigned char)*c < ' ' && *c != '\t') || *c == 0x7f ? '?' : *c);
}

static const char *line_end(const char *start, const char *end)
{
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    return newline ? newline : end;
}

static void add_excerpt(Text *out, const char *start, const char *caret, const char *end)
{
    if (caret - start > SHOWN_EACH_SIDE)
        for (start = caret - SHOWN_EACH_SIDE; start < caret && continues_character(*start);)
            start++;
    if (end - caret > SHOWN_EACH_SIDE)
        for (end = caret + SHOWN_EACH_SIDE; end > caret && continues_character(*end);)
            end--;
    add_printable(out, start, end);
    text_add_char(out, '\n');
    for (const char *c = start; c < caret; c++)
        if (!continues_character(*c))
            text_add_char(out, *c == '\t' ? '\t' : ' ');
    text_add(out, "^\n");
}

static void add_message(Text *out, const Diagnostic *error)
{
    text_add(out, ": error: ");
    add_printable(out, error->message, strchr(error->message, '\0'));
    text_add_char(out, '\n');
}

void diagnostic_render(Text *out, const Diagnostic *error, const char *path, const char *source,
                       size_t source_length)
{
    text_add(out, path);
    if (!error->line || !source) {
        add_message(out, error);
        return;
    }
    const char *source_end = source + source_length;
    const char *start = source + byte_order_mark_length(source, source_length);
    for (uint32_t line = 1; line < error->line && start < source_end; line++) {
        start = line_end(start, source_end);
        start += start < source_end;
    }
    const char *end = line_end(start, source_end);
    end -= end > start && end[-1] == '\r';

    const char *caret = start;
    if (error->column)
        caret += MIN(error->column - 1, (size_t)(end - start));
    else
        while (caret < end && (*caret == ' ' || *caret == '\t'))
            caret++;
    text_format(out, ":%u:%td", error->line, caret - start + 1);
    add_message(out, error);
    add_excerpt(out, start, caret, end);
}

size_t byte_order_mark_length(const char *source, size_t length)
{
    static const char mark[] = "\xef\xbb\xbf";
    return length >= sizeof mark - 1 && !memcmp(source, mark, sizeof mark - 1) ? sizeof mark - 1
                                                                               : 0;
}
