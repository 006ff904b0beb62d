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
                  call_name(call));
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

void call_print_error(LibraryCall *call, const Text *text)
{
    emit(call, ERRORS, text);
}

/* The format is argument `index`. The v functions have one more fixed argument: the list. */
static Text *formatted(LibraryCall *call, uint32_t index)
{
    uint64_t list = call->arguments[index + 1];
    if (!list && call_parameter_type(call, index + 1))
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
    emit(call, call_parameter_type(call, 1) ? call->arguments[1] : OUTPUT, text);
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
    {LIB_printf, run_printf},     {LIB_vprintf, run_printf},
    {LIB_fprintf, run_fprintf},   {LIB_vfprintf, run_fprintf},
    {LIB_sprintf, run_sprintf},   {LIB_vsprintf, run_sprintf},
    {LIB_snprintf, run_snprintf}, {LIB_vsnprintf, run_snprintf},
    {LIB_puts, run_puts},         {LIB_fputs, run_fputs},
    {LIB_putchar, run_putc},      {LIB_putc, run_putc},
    {LIB_fputc, run_putc},        {LIB_fwrite, run_fwrite},
    {LIB_write, run_write},       {LIB_fflush, run_nothing},
    {LIB_ferror, run_nothing},    {LIB_setbuf, run_nothing},
    {LIB_setvbuf, run_nothing},   {NO_LIBFUNC},
};
