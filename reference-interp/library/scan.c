/* scanf's formats. Each directive goes to the host's fscanf alone, and what that converts is stored
 * in the program's memory. */
#include "reference-interp/library/call.h"

#include <string.h>

typedef struct Scanner {
    LibraryCall *call;
    FILE *file;
    const char *next; /* in the format */
    int consumed;
    int assigned;
} Scanner;

typedef struct Directive {
    bool suppressed;
    uint32_t size; /* that its length modifier asks for, or 0 */
    char letter;
} Directive;

/* Runs one directive, whose conversion, if any, goes to `target`. Gives how many
 * bytes it took, or -1 if it did not match. */
static int scan_by_host(Scanner *s, Text *directive, void *target)
{
    int length = -1;
    text_add(directive, "%n");
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    int converted = fscanf(s->file, directive->bytes, target ? target : &length, &length);
#pragma GCC diagnostic pop
    s->consumed += MAX(length, 0);
    return converted == EOF ? -1 : length;
}

static uint32_t read_size(Scanner *s)
{
    size_t count = strspn(s->next, "hljzt");
    s->next += count;
    return !count ? 0 : s->next[-1] != 'h' ? 8 : count == 1 ? 2 : 1;
}

/* Copies the rest of a set such as [^]a-z]. */
static void copy_set(Scanner *s, Text *directive)
{
    size_t length = *s->next == '^';
    length += s->next[length] == ']';
    length += strcspn(s->next + length, "]");
    length += s->next[length] == ']';
    text_append(directive, s->next, length);
    s->next += length;
}

static void store_value(Scanner *s, Directive d, const void *bytes, uint64_t size)
{
    if (d.suppressed)
        return;
    call_write(s->call, call_next_argument(s->call, TYPE_PTR), bytes, size);
    s->assigned += d.letter != 'n';
}

static bool scan_text(Scanner *s, Directive d, Text *directive)
{
    char *text = NULL;
    text_format(directive, "m%c", d.letter);
    if (d.letter == '[')
        copy_set(s, directive);
    int length = scan_by_host(s, directive, &text);
    if (length >= 0)
        store_value(s, d, text, d.letter == 'c' ? (uint64_t)length : strlen(text) + 1);
    free(text);
    return length >= 0;
}

static bool scan_number(Scanner *s, Directive d, Text *directive)
{
    bool floating = strchr("aAeEfFgG", d.letter) != NULL;
    uint64_t bits = 0;
    text_format(directive, "%s%c", !floating ? "j" : d.size ? "l" : "", d.letter);
    if (scan_by_host(s, directive, &bits) < 0)
        return false;
    store_value(s, d, &bits, d.size ? d.size : 4);
    return true;
}

static bool scan_conversion(Scanner *s, Text *directive)
{
    Directive d = {.suppressed = *s->next == '*'};
    s->next += d.suppressed;
    size_t digits = strspn(s->next, "0123456789");
    text_add_char(directive, '%');
    text_append(directive, s->next, digits);
    s->next += digits;
    d.size = read_size(s);
    d.letter = *s->next;
    s->next += d.letter != '\0';
    if (d.letter == 'n') {
        store_value(s, d, &(int64_t){s->consumed}, d.size ? d.size : 4);
        return true;
    }
    if (d.letter && strchr("sc[", d.letter) && !d.size)
        return scan_text(s, d, directive);
    if (d.letter && strchr("diouxXaAeEfFgG", d.letter))
        return scan_number(s, d, directive);
    return call_stop(s->call, END_UNSUPPORTED, "a conversion of %s that is not modelled",
                     call_name(s->call));
}

static bool scan_directive(Scanner *s)
{
    Text *directive = call_scratch(s->call, 0);
    char first = *s->next++;
    if (first == '%' && *s->next != '%')
        return scan_conversion(s, directive);
    text_add_char(directive, first);
    if (first == '%')
        text_add_char(directive, *s->next++);
    return scan_by_host(s, directive, NULL) >= 0;
}

static uint64_t scan(LibraryCall *call, FILE *file, uint64_t format)
{
    Scanner s = {call, file, call_string(call, 1, format, UINT64_MAX)->bytes};
    while (*s.next && !call->stopped)
        if (!scan_directive(&s))
            return !s.assigned && (feof(file) || ferror(file)) ? (uint64_t)EOF
                                                               : (uint64_t)s.assigned;
    return (uint64_t)s.assigned;
}

static uint64_t run_fscanf(LibraryCall *call)
{
    bool names_stream = call_parameter_type(call, 1) != TYPE_VOID;
    Stream *stream = stream_at(call, names_stream ? call->arguments[0] : stream_standard(call, 0));
    FILE *file = stream ? stream_file(call, stream) : NULL;
    if (!file)
        return (uint64_t)EOF;
    uint64_t result = scan(call, file, call->arguments[names_stream]);
    stream_note_state(call, stream);
    return result;
}

static uint64_t run_sscanf(LibraryCall *call)
{
    const Text *text = call_string(call, 2, call->arguments[0], UINT64_MAX);
    FILE *file = fmemopen(text->bytes, text->length, "r");
    if (!file)
        return call_stop(call, END_LIMIT, "out of memory");
    uint64_t result = scan(call, file, call->arguments[1]);
    fclose(file);
    return result;
}

/* clang-format off */
#define EVERY_STANDARD(name, run) \
    {LIB_##name, run}, {LIB___isoc99_##name, run}, {LIB___isoc23_##name, run}
/* clang-format on */

const LibraryFunction scan_functions[] = {
    EVERY_STANDARD(scanf, run_fscanf),
    EVERY_STANDARD(fscanf, run_fscanf),
    EVERY_STANDARD(sscanf, run_sscanf),
    {NO_LIBFUNC},
};
