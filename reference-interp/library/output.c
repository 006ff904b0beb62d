/* <stdio.h>, for standard output, standard error and strings. No file can be opened. */
#include "reference-interp/library/call.h"

#include <string.h>

/* A FILE pointer is the stream's number in a page that holds no object. */
enum { STREAM_BASE = 0xf00, OUTPUT = STREAM_BASE + 16, ERRORS = STREAM_BASE + 32 };
enum { MAX_KEPT_OUTPUT = 1 << 28 };

bool library_variable(const char *name, uint64_t *contents)
{
    static const char *const names[] = {"stdin", "stdout", "stderr"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *contents = STREAM_BASE + 16 * i;
            return true;
        }
    }
    return false;
}

/* Returns the length. */
static uint64_t emit(LibraryCall *call, uint64_t stream, const Text *text)
{
    Library *library = call->library;
    if (stream != OUTPUT && stream != ERRORS)
        call_stop(call, END_UNSUPPORTED, "%s to a stream other than stdout and stderr",
                  call->function->name);
    if (call->stopped)
        return 0;
    if (library->host.print)
        library->host.print(library->host.context, stream == OUTPUT ? 1 : 2, text->bytes,
                            text->length);
    else if ((library->state->run.printed += text->length) > MAX_KEPT_OUTPUT)
        call_stop(call, END_LIMIT, "too much output");
    else
        text_append(stream == OUTPUT ? &library->outcome->output : &library->outcome->errors,
                    text->bytes, text->length);
    return text->length;
}

/* The format is argument `index`. The v functions have one more fixed argument: the list. */
static Text *formatted(LibraryCall *call, uint32_t index)
{
    uint64_t list = call->arguments[index + 1];
    if (!list && library_parameter_type(call->function, index + 1))
        call_stop(call, END_UNDEFINED, "a null va_list");
    return call_format(call, call->arguments[index], list);
}

static uint64_t run_printf(LibraryCall *call)
{
    return emit(call, OUTPUT, formatted(call, 0));
}

static uint64_t run_fprintf(LibraryCall *call)
{
    return emit(call, call->arguments[0], formatted(call, 1));
}

static uint64_t run_sprintf(LibraryCall *call)
{
    const Text *text = formatted(call, 1);
    call_write(call, call->arguments[0], text->bytes, text->length + 1);
    return text->length;
}

static uint64_t run_snprintf(LibraryCall *call)
{
    Text *text = formatted(call, 2);
    uint64_t length = text->length, room = call->arguments[1];
    if (room) {
        text_truncate(text, room - 1);
        call_write(call, call->arguments[0], text->bytes, text->length + 1);
    }
    return length;
}

static uint64_t run_puts(LibraryCall *call)
{
    Text *text = call_string(call, 0, call->arguments[0], UINT64_MAX);
    text_add_char(text, '\n');
    return emit(call, OUTPUT, text);
}

static uint64_t run_fputs(LibraryCall *call)
{
    emit(call, call->arguments[1], call_string(call, 0, call->arguments[0], UINT64_MAX));
    return 1;
}

static uint64_t run_putc(LibraryCall *call)
{
    Text *text = call_scratch(call, 0);
    text_add_char(text, (char)call->arguments[0]);
    emit(call, library_parameter_type(call->function, 1) ? call->arguments[1] : OUTPUT, text);
    return (uint8_t)call->arguments[0];
}

static uint64_t run_fwrite(LibraryCall *call)
{
    uint64_t size;
    if (__builtin_mul_overflow(call->arguments[1], call->arguments[2], &size))
        size = UINT64_MAX;
    if (!size)
        return 0;
    emit(call, call->arguments[3], call_bytes(call, 0, call->arguments[0], size));
    return call->arguments[2];
}

static uint64_t run_write(LibraryCall *call)
{
    return emit(call, STREAM_BASE + 16 * call->arguments[0],
                call_bytes(call, 0, call->arguments[1], call->arguments[2]));
}

/* Nothing is buffered, and nothing fails. */
static uint64_t run_nothing(LibraryCall *call)
{
    (void)call;
    return 0;
}

const LibraryFunction output_functions[] = {
    {"printf", "ip", run_printf, LIBRARY_EFFECTS},
    {"vprintf", "ipp", run_printf, LIBRARY_EFFECTS},
    {"fprintf", "ipp", run_fprintf, LIBRARY_EFFECTS},
    {"vfprintf", "ippp", run_fprintf, LIBRARY_EFFECTS},
    {"sprintf", "ipp", run_sprintf},
    {"vsprintf", "ippp", run_sprintf},
    {"snprintf", "iplp", run_snprintf},
    {"vsnprintf", "iplpp", run_snprintf},
    {"puts", "ip", run_puts, LIBRARY_EFFECTS},
    {"fputs", "ipp", run_fputs, LIBRARY_EFFECTS},
    {"putchar", "ii", run_putc, LIBRARY_EFFECTS},
    {"putc", "iip", run_putc, LIBRARY_EFFECTS},
    {"fputc", "iip", run_putc, LIBRARY_EFFECTS},
    {"fwrite", "lpllp", run_fwrite, LIBRARY_EFFECTS},
    {"write", "lipl", run_write, LIBRARY_EFFECTS},
    {"fflush", "ip", run_nothing},
    {"ferror", "ip", run_nothing},
    {"setbuf", "vpp", run_nothing},
    {"setvbuf", "ippil", run_nothing},
    {NULL},
};
