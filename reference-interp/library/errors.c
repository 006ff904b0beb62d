/* errno, and its messages. It has no memory until the program asks for its address, so a run that
 * never does allocates nothing. */
#include "reference-interp/library/call.h"

#include <string.h>

void call_set_errno(LibraryCall *call, int number)
{
    Library *library = call->library;
    if (!number)
        return;
    CHECK(libfunc_sets_errno(call->function->id));
    library->errno_writes++;
    if (library->keeps_errno)
        return;
    library->error_number = number;
    if (library->errno_address)
        call_store(call, library->errno_address, (uint64_t)number, sizeof(int32_t));
}

uint64_t call_fail(LibraryCall *call, int number)
{
    call_set_errno(call, number);
    return call_result_type(call) == TYPE_PTR ? 0 : UINT64_MAX;
}

static int current_errno(LibraryCall *call)
{
    const Library *library = call->library;
    return library->errno_address ? (int)call_load(call, library->errno_address, sizeof(int32_t))
                                  : library->error_number;
}

static uint64_t run_errno_location(LibraryCall *call)
{
    Library *library = call->library;
    if (!library->errno_address)
        library->errno_address = call_static(call, &library->error_number, sizeof(int32_t));
    return library->errno_address;
}

static uint64_t run_strerror(LibraryCall *call)
{
    return call_static_string(call, strerror((int)call->arguments[0]));
}

static uint64_t run_perror(LibraryCall *call)
{
    int number = current_errno(call);
    call->library->has_printed_errno = true;
    Text *text = call->arguments[0] ? call_string(call, 0, call->arguments[0], UINT64_MAX)
                                    : call_scratch(call, 0);
    text_format(text, "%s%s\n", text->length ? ": " : "", strerror(number));
    output_print(call, STANDARD_ERROR, text);
    return 0;
}

const LibraryFunction error_functions[] = {
    {LIB___errno_location, run_errno_location},
    {LIB_strerror, run_strerror},
    {LIB_perror, run_perror},
    {NO_LIBFUNC},
};
