/* Finding and calling the library's functions, and their access to the program. */
#include "reference-interp/library/call.h"

#include "optimizer/support/bits.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK_BYTES = 4096 };

void library_start(Library *library, const LibraryHost *host, uint64_t seed, Outcome *outcome)
{
    *library = (Library){.host = *host, .outcome = outcome, .seed = seed, .state = library->state};
    LibraryState *state = library->state;
    if (!state)
        return;
    if (state->run.handles_signals)
        memset(state->signals, 0, sizeof state->signals);
    files_finish(&state->files, NULL);
    state->run = (LibraryRun){0};
    if (state->blocks.count)
        idmap_free(&state->block_at);
    if (state->strings.count)
        idmap_free(&state->string_at);
    state->blocks.count = state->strings.count = state->exit_handlers.count = 0;
}

void library_finish(Library *library)
{
    if (library->state)
        files_finish(&library->state->files, library->outcome);
}

void library_free(Library *library)
{
    LibraryState *state = library->state;
    if (!state)
        return;
    idmap_free(&state->block_at);
    idmap_free(&state->string_at);
    VEC_FREE(&state->blocks);
    VEC_FREE(&state->strings);
    VEC_FREE(&state->strings_formatted);
    VEC_FREE(&state->exit_handlers);
    files_free(&state->files);
    for (size_t i = 0; i < COUNT_OF(state->texts); i++)
        text_free(&state->texts[i]);
    free(state);
    library->state = NULL;
}

static const LibraryFunction *find_in(const LibraryFunction *const *tables, LibFunc id)
{
    for (; id && *tables; tables++)
        for (const LibraryFunction *function = *tables; function->id; function++)
            if (function->id == id)
                return function;
    return NULL;
}

const LibraryFunction *library_find(const char *name)
{
    static const LibraryFunction *const tables[] = {
        output_functions,  string_functions,       heap_functions,      math_functions,
        control_functions, character_functions,    number_functions,    error_functions,
        clock_functions,   stream_state_functions, fortified_functions, NULL};
    return find_in(tables, libfunc_find(name));
}

const LibraryFunction *library_find_in_program(const char *name)
{
    static const LibraryFunction *const tables[] = {stream_functions,
                                                    process_functions,
                                                    posix_functions,
                                                    scan_functions,
                                                    thread_functions,
                                                    date_functions,
                                                    NULL};
    const LibraryFunction *function = library_find(name);
    return function ? function : find_in(tables, libfunc_find(name));
}

LibraryCall call_begin(Library *library, const LibraryFunction *function)
{
    if (!library->state)
        library->state = heap_alloc(sizeof *library->state);
    return (LibraryCall){library, function};
}

bool library_call(Library *library, const LibraryFunction *function, uint64_t *result)
{
    LibraryCall call = call_begin(library, function);
    for (uint32_t i = 0; call_parameter_type(&call, i); i++)
        call.arguments[i] = call_next_argument(&call, call_parameter_type(&call, i));
    *result = call.stopped ? 0 : function->run(&call);
    *result &= low_mask(scalar_bits(call_result_type(&call)));
    return !call.stopped;
}

uint64_t call_stop(LibraryCall *call, RunEnd end, const char *format, ...)
{
    if (call->stopped)
        return 0;
    Outcome *outcome = call->library->outcome;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->reason, sizeof outcome->reason, format, arguments);
    va_end(arguments);
    outcome->end = end;
    call->stopped = true;
    return 0;
}

uint64_t call_next_argument(LibraryCall *call, Type type)
{
    const LibraryHost *host = &call->library->host;
    uint64_t bits = 0;
    call->stopped = call->stopped || !host->argument(host->context, type, &bits);
    return call->stopped ? 0 : bits & low_mask(scalar_bits(type));
}

uint64_t call_load(LibraryCall *call, uint64_t address, uint32_t size)
{
    const LibraryHost *host = &call->library->host;
    uint64_t bits = 0;
    call->library->work += size;
    call->stopped = call->stopped || !host->read(host->context, address, &bits, size);
    return call->stopped ? 0 : bits;
}

void call_write(LibraryCall *call, uint64_t address, const void *bytes, uint64_t size)
{
    const LibraryHost *host = &call->library->host;
    call->library->work += size;
    call_check_room(call, address, size);
    call->stopped = call->stopped || (size && !host->write(host->context, address, bytes, size));
}

void call_store(LibraryCall *call, uint64_t address, uint64_t bits, uint32_t size)
{
    call_write(call, address, &bits, size);
}

void call_fill(LibraryCall *call, uint64_t address, uint8_t byte, uint64_t size)
{
    call_check_room(call, address, size);
    uint8_t chunk[CHUNK_BYTES];
    memset(chunk, byte, MIN(size, sizeof chunk));
    for (uint64_t done = 0; done < size && !call->stopped; done += sizeof chunk)
        call_write(call, address + done, chunk, MIN(size - done, sizeof chunk));
}

void call_move(LibraryCall *call, uint64_t to, uint64_t from, uint64_t size)
{
    const LibraryHost *host = &call->library->host;
    call->library->work += size;
    call_check_room(call, to, size);
    call->stopped = call->stopped || (size && !host->move(host->context, to, from, size));
}

uint64_t call_back(LibraryCall *call, uint64_t function, Datum arguments, Type result)
{
    const LibraryHost *host = &call->library->host;
    uint64_t bits = 0;
    call->library->state->run.callbacks++;
    call->stopped = call->stopped || !host->call(host->context, function, arguments, result, &bits);
    call->library->state->run.callbacks--;
    return call->stopped ? 0 : bits;
}

Text *call_scratch(LibraryCall *call, uint32_t slot)
{
    Text *text = &call->library->state->texts[slot];
    text_truncate(text, 0);
    text_add(text, "");
    return text;
}

/* A piece at a time, so that a wild size meets the end of its object before it exhausts memory. */
Text *call_bytes(LibraryCall *call, uint32_t slot, uint64_t address, uint64_t size)
{
    const LibraryHost *host = &call->library->host;
    Text *text = call_scratch(call, slot);
    while (text->length < size && !call->stopped) {
        uint8_t chunk[CHUNK_BYTES];
        uint64_t length = MIN(size - text->length, sizeof chunk);
        call->stopped = !(host->peek ? host->peek : host->read)(
            host->context, address + text->length, chunk, length);
        text_append(text, chunk, call->stopped ? 0 : length);
    }
    call->library->work += text->length;
    return text;
}

Text *call_string(LibraryCall *call, uint32_t slot, uint64_t address, uint64_t limit)
{
    Text *text = call_scratch(call, slot);
    for (char c; text->length < limit && (c = (char)call_load(call, address + text->length, 1));)
        text_add_char(text, c);
    return text;
}
