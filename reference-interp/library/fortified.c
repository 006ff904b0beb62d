/* The __NAME_chk functions of _FORTIFY_SOURCE. Each is NAME with more arguments, and aborts rather
 * than write past the room that one of them gives. */
#include "reference-interp/library/call.h"

#include <string.h>

/* printf's kin take a flag, and then any room, before the format. The others take the room last. */
static uint32_t first_extra_argument(LibFunc plain)
{
    uint32_t count = libfunc_parameter_count(plain);
    if (libfunc_has(plain, LIBFUNC_VARIADIC))
        return count - 1;
    return strstr(libfunc_name(plain), "printf") ? count - 2 : count;
}

static uint64_t run_fortified(LibraryCall *call)
{
    LibFunc plain = libfunc_unfortified(call->function->id);
    uint32_t count = libfunc_parameter_count(plain), first = first_extra_argument(plain);
    uint32_t extra = libfunc_parameter_count(call->function->id) - count;
    uint64_t *a = call->arguments;
    if (call_parameter_type(call, first + extra - 1) == TYPE_I64) {
        call->is_fortified = true;
        call->room = a[first + extra - 1];
    }
    for (uint32_t i = first; i < count + extra; i++)
        a[i] = i < count ? a[i + extra] : 0;
    call->function = library_find(libfunc_name(plain));
    if (plain == LIB_snprintf || plain == LIB_vsnprintf)
        call_check_room(call, a[0], a[1]);
    return call->function->run(call);
}

void call_check_room(LibraryCall *call, uint64_t address, uint64_t size)
{
    uint64_t offset = address - call->arguments[0];
    if (call->is_fortified && offset <= call->room && size > call->room - offset)
        call_stop(call, END_ABORTED, "%s would overflow its buffer", call_name(call));
}

const LibraryFunction fortified_functions[] = {
    {LIB___memcpy_chk, run_fortified},
    {LIB___memmove_chk, run_fortified},
    {LIB___memset_chk, run_fortified},
    {LIB___mempcpy_chk, run_fortified},
    {LIB___strcpy_chk, run_fortified},
    {LIB___stpcpy_chk, run_fortified},
    {LIB___strncpy_chk, run_fortified},
    {LIB___stpncpy_chk, run_fortified},
    {LIB___strcat_chk, run_fortified},
    {LIB___strncat_chk, run_fortified},
    {LIB___printf_chk, run_fortified},
    {LIB___fprintf_chk, run_fortified},
    {LIB___sprintf_chk, run_fortified},
    {LIB___snprintf_chk, run_fortified},
    {LIB___vprintf_chk, run_fortified},
    {LIB___vfprintf_chk, run_fortified},
    {LIB___vsprintf_chk, run_fortified},
    {LIB___vsnprintf_chk, run_fortified},
    {NO_LIBFUNC},
};
