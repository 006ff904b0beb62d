/* <stdio.h>: opening, reading and positioning streams. Each is a stream of this process.
 *
 * The program's FILE is glibc's with empty buffers, so the inline getc_unlocked and putc_unlocked
 * always call __uflow and __overflow, and feof_unlocked finds its flag. */
#include "reference-interp/library/call.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { FILE_BYTES = 216, SEEN_END = 0x10, SEEN_ERROR = 0x20, CHUNK_BYTES = 4096 };

static const char *const standard_names[] = {"stdin", "stdout", "stderr"};

/* Outside a whole program the standard streams have no memory: they lie in the first page. */
static uint64_t placeholder(uint32_t descriptor)
{
    return 0xf00 + 16 * descriptor;
}

bool library_variable(const char *name, uint64_t *contents)
{
    for (uint32_t i = 0; i < COUNT_OF(standard_names); i++) {
        if (strcmp(name, standard_names[i]) == 0) {
            *contents = placeholder(i);
            return true;
        }
    }
    return false;
}

static Files *files_with_streams(LibraryCall *call)
{
    Files *files = files_of(call);
    for (uint32_t i = files->streams.count; i < COUNT_OF(standard_names); i++)
        VEC_PUSH(&files->streams, (Stream){placeholder(i), (int)i});
    return files;
}

uint64_t stream_standard(LibraryCall *call, int descriptor)
{
    return files_with_streams(call)->streams.items[descriptor].address;
}

static uint64_t new_file_object(LibraryCall *call)
{
    return call_static(call, (uint8_t[FILE_BYTES]){0}, FILE_BYTES);
}

bool library_start_variable(Library *library, const char *name, uint64_t address)
{
    LibraryCall call = call_begin(library, NULL);
    for (uint32_t i = 0; i < COUNT_OF(standard_names); i++) {
        if (strcmp(name, standard_names[i]) == 0) {
            Stream *stream = &files_with_streams(&call)->streams.items[i];
            stream->address = new_file_object(&call);
            call_store(&call, address, stream->address, sizeof stream->address);
        }
    }
    return !call.stopped;
}

Stream *stream_at(LibraryCall *call, uint64_t address)
{
    Files *files = files_with_streams(call);
    for (uint32_t i = 0; address && i < files->streams.count; i++)
        if (files->streams.items[i].address == address)
            return &files->streams.items[i];
    if (call->library->host.is_program || !address)
        call_stop(call, END_UNDEFINED, "%s of a stream that is not open", call_name(call));
    return NULL;
}

/* On a descriptor of its own, so that the program can close its one first. */
static FILE *attach_file(LibraryCall *call, int host, const char *mode)
{
    int copy = fcntl(host, F_DUPFD_CLOEXEC, 0);
    FILE *file = copy < 0 ? NULL : fdopen(copy, mode);
    if (!file)
        call_set_errno(call, errno);
    if (!file && copy >= 0)
        close(copy);
    return file;
}

FILE *stream_file(LibraryCall *call, Stream *stream)
{
    int host = files_host(call, stream->descriptor);
    if (host >= 0 && !stream->file)
        stream->file = attach_file(call, host, "r");
    else if (host < 0)
        call_set_errno(call, EBADF);
    errno = 0;
    return host < 0 ? NULL : stream->file;
}

void stream_note_state(LibraryCall *call, Stream *stream)
{
    uint32_t flags = (feof(stream->file) ? SEEN_END : 0) | (ferror(stream->file) ? SEEN_ERROR : 0);
    if (flags & SEEN_ERROR)
        call_set_errno(call, errno);
    if (flags != stream->flags && stream->address != placeholder(0))
        call_store(call, stream->address, flags, sizeof flags);
    stream->flags = flags;
}

/* Opening and closing */

/* -1 for a mode that C does not have. */
static int open_flags(const char *mode)
{
    int flags = *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0;
    flags |= strchr(mode, '+') ? O_RDWR : flags ? O_WRONLY : O_RDONLY;
    return *mode && strchr("rwa", *mode) ? flags | (strchr(mode, 'x') ? O_EXCL : 0) : -1;
}

/* Its `descriptor` is -1 after a failure. */
static Stream open_descriptor(LibraryCall *call, int descriptor, const char *mode)
{
    int host = files_host(call, descriptor);
    const char plain_mode[] = {*mode, *mode && strchr(mode, '+') ? '+' : '\0', '\0'};
    FILE *file = host >= 0 ? attach_file(call, host, plain_mode) : NULL;
    return (Stream){.descriptor = file || host < CLOSED ? descriptor : -1, .file = file};
}

static Stream open_path(LibraryCall *call, const char *path, const char *mode)
{
    int flags = open_flags(mode);
    if (flags < 0)
        call_set_errno(call, EINVAL);
    int descriptor = flags < 0 ? -1 : files_open(call, path, flags, 0666);
    return descriptor < 0 ? (Stream){.descriptor = -1} : open_descriptor(call, descriptor, mode);
}

static uint64_t add_stream(LibraryCall *call, Stream stream)
{
    if (stream.descriptor < 0)
        return 0;
    Files *files = files_with_streams(call);
    stream.address = call_allocate(call, FILE_BYTES, 1);
    call_fill(call, stream.address, 0, FILE_BYTES);
    VEC_PUSH(&files->streams, stream);
    return stream.address;
}

static uint64_t run_fopen(LibraryCall *call)
{
    const char *path = call_string_argument(call, 0)->bytes;
    return add_stream(call, open_path(call, path, call_string_argument(call, 1)->bytes));
}

static uint64_t run_fdopen(LibraryCall *call)
{
    return add_stream(
        call, open_descriptor(call, (int)call->arguments[0], call_string_argument(call, 1)->bytes));
}

static uint64_t run_tmpfile(LibraryCall *call)
{
    return add_stream(call, open_path(call, NULL, "w+"));
}

static bool close_file(LibraryCall *call, Stream *stream)
{
    bool flushed = !stream->file || fclose(stream->file) == 0;
    if (!flushed)
        call_set_errno(call, errno);
    stream->file = NULL;
    return files_close(call, stream->descriptor) == 0 && flushed;
}

static void forget_stream(LibraryCall *call, Stream *stream)
{
    Files *files = files_of(call);
    if (stream < files->streams.items + COUNT_OF(standard_names)) {
        stream->address = 0;
        return;
    }
    call_release(call, stream->address);
    *stream = VEC_POP(&files->streams);
}

static uint64_t run_fclose(LibraryCall *call)
{
    Stream *stream = stream_at(call, call->arguments[0]);
    if (!stream)
        return 0;
    bool closed = close_file(call, stream);
    forget_stream(call, stream);
    return closed ? 0 : UINT64_MAX;
}

static uint64_t run_freopen(LibraryCall *call)
{
    if (!call->arguments[0])
        return call_stop(call, END_UNSUPPORTED, "freopen with no path");
    const char *path = call_string_argument(call, 0)->bytes,
               *mode = call_string_argument(call, 1)->bytes;
    Stream *stream = stream_at(call, call->arguments[2]);
    if (!stream)
        return 0;
    close_file(call, stream);
    Stream opened = open_path(call, path, mode);
    if (opened.descriptor < 0) {
        forget_stream(call, stream);
        return 0;
    }
    stream->descriptor = opened.descriptor;
    stream->file = opened.file;
    if (stream->file)
        stream_note_state(call, stream);
    return stream->address;
}

/* Reading */

/* Applies `use` to the file of the stream at `address`. */
static uint64_t on_stream(LibraryCall *call, uint64_t address,
                          uint64_t (*use)(LibraryCall *, FILE *), uint64_t failure)
{
    Stream *stream = stream_at(call, address);
    FILE *file = stream ? stream_file(call, stream) : NULL;
    if (!file)
        return failure;
    uint64_t result = use(call, file);
    stream_note_state(call, stream);
    return result;
}

static uint64_t read_character(LibraryCall *call, FILE *file)
{
    (void)call;
    return (uint64_t)getc(file);
}

static uint64_t run_getc(LibraryCall *call)
{
    uint64_t stream = call_parameter_type(call, 0) ? call->arguments[0] : stream_standard(call, 0);
    return on_stream(call, stream, read_character, UINT64_MAX);
}

static uint64_t unread_character(LibraryCall *call, FILE *file)
{
    return (uint64_t)ungetc((int)call->arguments[0], file);
}

static uint64_t run_ungetc(LibraryCall *call)
{
    return on_stream(call, call->arguments[1], unread_character, UINT64_MAX);
}

static uint64_t read_items(LibraryCall *call, FILE *file)
{
    uint64_t size, done = 0;
    if (__builtin_mul_overflow(call->arguments[1], call->arguments[2], &size))
        size = UINT64_MAX;
    for (size_t count = CHUNK_BYTES; count == CHUNK_BYTES && !call->stopped; done += count) {
        uint8_t chunk[CHUNK_BYTES];
        count = fread(chunk, 1, MIN(size - done, sizeof chunk), file);
        call_write(call, call->arguments[0] + done, chunk, count);
    }
    return size ? done / call->arguments[1] : 0;
}

static uint64_t run_fread(LibraryCall *call)
{
    return on_stream(call, call->arguments[3], read_items, 0);
}

/* Up to and with `delimiter`, but at most `limit` bytes. */
static const Text *read_until(LibraryCall *call, FILE *file, int delimiter, uint64_t limit)
{
    Text *line = call_scratch(call, 0);
    for (int c = EOF; c != delimiter && line->length < limit && (c = getc(file)) != EOF;)
        text_add_char(line, (char)c);
    return line;
}

static uint64_t read_line(LibraryCall *call, FILE *file)
{
    int room = (int)call->arguments[1];
    const Text *line = read_until(call, file, '\n', (uint64_t)MAX(room, 1) - 1);
    if (room < 1 || (!line->length && room > 1))
        return 0;
    call_write(call, call->arguments[0], line->bytes, line->length + 1);
    return call->arguments[0];
}

static uint64_t run_fgets(LibraryCall *call)
{
    return on_stream(call, call->arguments[2], read_line, 0);
}

static uint64_t read_into_block(LibraryCall *call, FILE *file)
{
    const uint64_t *a = call->arguments;
    int delimiter = call_parameter_type(call, 3) ? (uint8_t)a[2] : '\n';
    const Text *line = read_until(call, file, delimiter, INT32_MAX);
    uint64_t block = call_load(call, a[0], sizeof block);
    if (!block || call_load(call, a[1], sizeof(uint64_t)) <= line->length) {
        call_release(call, block);
        block = call_allocate(call, line->length + 1, 1);
        call_store(call, a[0], block, sizeof block);
        call_store(call, a[1], line->length + 1, sizeof(uint64_t));
    }
    if (line->length)
        call_write(call, block, line->bytes, line->length + 1);
    return line->length ? line->length : UINT64_MAX;
}

static uint64_t run_getdelim(LibraryCall *call)
{
    return on_stream(call, call->arguments[call_parameter_type(call, 3) ? 3 : 2], read_into_block,
                     UINT64_MAX);
}

/* Position and state */

static uint64_t seek(LibraryCall *call, FILE *file)
{
    if (call->function->id == LIB_rewind)
        clearerr(file);
    return fseeko(file, (off_t)call->arguments[1], (int)call->arguments[2]) ? call_fail(call, errno)
                                                                            : 0;
}

static uint64_t run_fseek(LibraryCall *call)
{
    return on_stream(call, call->arguments[0], seek, UINT64_MAX);
}

static uint64_t tell(LibraryCall *call, FILE *file)
{
    off_t position = ftello(file);
    return position < 0 ? call_fail(call, errno) : (uint64_t)position;
}

static uint64_t run_ftell(LibraryCall *call)
{
    return on_stream(call, call->arguments[0], tell, UINT64_MAX);
}

static uint64_t run_feof(LibraryCall *call)
{
    const Stream *stream = stream_at(call, call->arguments[0]);
    return stream && stream->flags & SEEN_END;
}

static uint64_t run_ferror(LibraryCall *call)
{
    const Stream *stream = stream_at(call, call->arguments[0]);
    return stream && stream->flags & SEEN_ERROR;
}

static uint64_t run_clearerr(LibraryCall *call)
{
    Stream *stream = stream_at(call, call->arguments[0]);
    if (stream && stream->file) {
        clearerr(stream->file);
        stream_note_state(call, stream);
    }
    return 0;
}

static uint64_t run_fileno(LibraryCall *call)
{
    const Stream *stream = stream_at(call, call->arguments[0]);
    return stream ? (uint64_t)stream->descriptor : 0;
}

/* There is one thread, and how a stream is buffered cannot be seen. */
static uint64_t run_without_effect(LibraryCall *call)
{
    stream_at(call, call->arguments[0]);
    return 0;
}

const LibraryFunction stream_state_functions[] = {
    WITH_UNLOCKED(ferror, run_ferror),
    {LIB_setbuf, run_without_effect},
    {LIB_setvbuf, run_without_effect},
    {NO_LIBFUNC},
};

const LibraryFunction stream_functions[] = {
    WITH_64(fopen, run_fopen),
    WITH_64(freopen, run_freopen),
    WITH_64(tmpfile, run_tmpfile),
    WITH_64(fseeko, run_fseek),
    WITH_64(ftello, run_ftell),
    WITH_UNLOCKED(getc, run_getc),
    WITH_UNLOCKED(fgetc, run_getc),
    WITH_UNLOCKED(getchar, run_getc),
    WITH_UNLOCKED(fread, run_fread),
    WITH_UNLOCKED(fgets, run_fgets),
    WITH_UNLOCKED(feof, run_feof),
    WITH_UNLOCKED(clearerr, run_clearerr),
    WITH_UNLOCKED(fileno, run_fileno),
    {LIB_fdopen, run_fdopen},
    {LIB_fclose, run_fclose},
    {LIB___uflow, run_getc},
    {LIB_ungetc, run_ungetc},
    {LIB_getline, run_getdelim},
    {LIB_getdelim, run_getdelim},
    {LIB___getdelim, run_getdelim},
    {LIB_fseek, run_fseek},
    {LIB_rewind, run_fseek},
    {LIB_ftell, run_ftell},
    {LIB_flockfile, run_without_effect},
    {LIB_funlockfile, run_without_effect},
    {LIB_ftrylockfile, run_without_effect},
    {NO_LIBFUNC},
};
