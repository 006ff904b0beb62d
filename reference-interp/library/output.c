/* Writing to streams, descriptors and strings. */
#include "reference-interp/library/call.h"
#include "reference-interp/library/unknown.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_KEPT_OUTPUT = 1 << 28 };

void output_print(LibraryCall *call, int host, const Text *text)
{
    Library *library = call->library;
    bool is_error = host == STANDARD_ERROR;
    if (call->stopped)
        return;
    if (library->host.print)
        library->host.print(library->host.context, is_error ? 2 : 1, text->bytes, text->length);
    else if ((library->state->run.printed += text->length) > MAX_KEPT_OUTPUT)
        call_stop(call, END_LIMIT, "too much output");
    else
        text_append(is_error ? &library->outcome->errors : &library->outcome->output, text->bytes,
                    text->length);
}

/* False if the write failed. */
static bool emit(LibraryCall *call, uint64_t address, const Text *text)
{
    Stream *stream = call->stopped ? NULL : stream_at(call, address);
    if (!stream) {
        unknown_stream_write(call, address, text);
        return true;
    }
    int host = files_host(call, stream->descriptor);
    if (host == STANDARD_OUTPUT || host == STANDARD_ERROR) {
        output_print(call, host, text);
        return true;
    }
    FILE *file = files_charge(call, text->length) ? stream_file(call, stream) : NULL;
    if (!file)
        return false;
    bool written = fwrite(text->bytes, 1, text->length, file) == text->length;
    stream_note_state(call, stream);
    return written;
}

static uint64_t emit_counted(LibraryCall *call, uint64_t stream, const Text *text)
{
    return emit(call, stream, text) ? text->length : (uint64_t)EOF;
}

static uint64_t standard_output(LibraryCall *call)
{
    return stream_standard(call, STDOUT_FILENO);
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
    return emit_counted(call, standard_output(call), formatted(call, 0));
}

static uint64_t run_fprintf(LibraryCall *call)
{
    return emit_counted(call, call->arguments[0], formatted(call, 1));
}

static void store_formatted(LibraryCall *call, const Text *text)
{
    const LibraryState *state = call->library->state;
    for (uint32_t i = 0; i < state->strings_formatted.count; i++) {
        ByteRange read = state->strings_formatted.items[i];
        call_forbid_overlap(call, call->arguments[0], text->length + 1, read.address, read.size);
    }
    call_write(call, call->arguments[0], text->bytes, text->length + 1);
}

static uint64_t run_sprintf(LibraryCall *call)
{
    const Text *text = formatted(call, 1);
    store_formatted(call, text);
    return text->length;
}

static uint64_t run_snprintf(LibraryCall *call)
{
    Text *text = formatted(call, 2);
    uint64_t length = text->length, room = call->arguments[1];
    if (room) {
        text_truncate(text, room - 1);
        store_formatted(call, text);
    }
    return length;
}

static uint64_t run_puts(LibraryCall *call)
{
    Text *text = call_string(call, 0, call->arguments[0], UINT64_MAX);
    text_add_char(text, '\n');
    return emit_counted(call, standard_output(call), text);
}

static uint64_t run_fputs(LibraryCall *call)
{
    return emit(call, call->arguments[1], call_string_argument(call, 0)) ? 1 : (uint64_t)EOF;
}

static uint64_t put_character(LibraryCall *call, uint64_t character, uint64_t stream)
{
    Text *text = call_scratch(call, 0);
    text_add_char(text, (char)character);
    return emit(call, stream, text) ? (uint8_t)character : (uint64_t)EOF;
}

static uint64_t run_putc(LibraryCall *call)
{
    return put_character(call, call->arguments[0],
                         call_parameter_type(call, 1) ? call->arguments[1] : standard_output(call));
}

static uint64_t run_overflow(LibraryCall *call)
{
    return put_character(call, call->arguments[1], call->arguments[0]);
}

static uint64_t run_fwrite(LibraryCall *call)
{
    uint64_t size;
    if (__builtin_mul_overflow(call->arguments[1], call->arguments[2], &size))
        size = UINT64_MAX;
    if (!size)
        return 0;
    const Text *text = call_bytes(call, 0, call->arguments[0], size);
    return emit(call, call->arguments[3], text) ? call->arguments[2] : 0;
}

static uint64_t run_write(LibraryCall *call)
{
    const Text *text = call_bytes(call, 0, call->arguments[1], call->arguments[2]);
    int host = files_host(call, (int)call->arguments[0]);
    if (host == STANDARD_OUTPUT || host == STANDARD_ERROR) {
        output_print(call, host, text);
        return text->length;
    }
    if (!call->library->host.is_program)
        call_stop(call, END_UNSUPPORTED, "write to a descriptor other than 1 and 2");
    if (host < 0 || !files_charge(call, text->length))
        return UINT64_MAX;
    ssize_t count = write(host, text->bytes, text->length);
    return count < 0 ? call_fail(call, errno) : (uint64_t)count;
}

/* Standard output and error have no buffer. */
static uint64_t run_fflush(LibraryCall *call)
{
    const Stream *only = call->arguments[0] ? stream_at(call, call->arguments[0]) : NULL;
    const Files *files = files_of(call);
    for (uint32_t i = 0; i < files->streams.count; i++) {
        const Stream *stream = &files->streams.items[i];
        if ((stream == only || !call->arguments[0]) && stream->file && fflush(stream->file) != 0)
            return call_fail(call, errno);
    }
    return 0;
}

const LibraryFunction output_functions[] = {
    {LIB_printf, run_printf},
    {LIB_vprintf, run_printf},
    {LIB_fprintf, run_fprintf},
    {LIB_vfprintf, run_fprintf},
    {LIB_sprintf, run_sprintf},
    {LIB_vsprintf, run_sprintf},
    {LIB_snprintf, run_snprintf},
    {LIB_vsnprintf, run_snprintf},
    {LIB_puts, run_puts},
    {LIB_write, run_write},
    {LIB___overflow, run_overflow},
    WITH_UNLOCKED(fputs, run_fputs),
    WITH_UNLOCKED(putchar, run_putc),
    WITH_UNLOCKED(putc, run_putc),
    WITH_UNLOCKED(fputc, run_putc),
    WITH_UNLOCKED(fwrite, run_fwrite),
    WITH_UNLOCKED(fflush, run_fflush),
    {NO_LIBFUNC},
};
