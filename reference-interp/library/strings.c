/* <string.h>. Each function reads no further than C lets it, so that the host sees just the
 * accesses that the program is answerable for. */
#include "reference-interp/library/call.h"

#include <ctype.h>
#include <string.h>

void call_forbid_overlap(LibraryCall *call, uint64_t to, uint64_t written, uint64_t from,
                         uint64_t read)
{
    if (written && read && (to - from < read || from - to < written))
        call_stop(call, END_UNDEFINED, "%s between ranges that overlap", call_name(call));
}

static uint64_t run_memmove(LibraryCall *call)
{
    call_move(call, call->arguments[0], call->arguments[1], call->arguments[2]);
    return call->arguments[0];
}

/* Compilers copy a struct onto itself with it, so equal addresses pass. */
static uint64_t run_memcpy(LibraryCall *call)
{
    const uint64_t *a = call->arguments;
    call_check_room(call, a[0], a[2]);
    if (a[0] != a[1])
        call_forbid_overlap(call, a[0], a[2], a[1], a[2]);
    return run_memmove(call);
}

static uint64_t run_mempcpy(LibraryCall *call)
{
    return run_memcpy(call) + call->arguments[2];
}

static uint64_t run_bcopy(LibraryCall *call)
{
    call_move(call, call->arguments[1], call->arguments[0], call->arguments[2]);
    return 0;
}

static uint64_t run_memccpy(LibraryCall *call)
{
    const uint64_t *a = call->arguments;
    uint64_t count = 0;
    bool found = false;
    while (count < a[3] && !found && !call->stopped)
        found = call_load(call, a[1] + count++, 1) == (uint8_t)a[2];
    call_forbid_overlap(call, a[0], count, a[1], count);
    call_move(call, a[0], a[1], count);
    return found ? a[0] + count : 0;
}

static uint64_t run_memset(LibraryCall *call)
{
    call_fill(call, call->arguments[0], (uint8_t)call->arguments[1], call->arguments[2]);
    return call->arguments[0];
}

static uint64_t run_bzero(LibraryCall *call)
{
    call_fill(call, call->arguments[0], 0, call->arguments[1]);
    return 0;
}

static uint64_t run_memcmp(LibraryCall *call)
{
    const Text *first = call_bytes(call, 0, call->arguments[0], call->arguments[2]);
    const Text *second = call_bytes(call, 1, call->arguments[1], call->arguments[2]);
    for (size_t i = 0; i < MIN(first->length, second->length); i++)
        if (first->bytes[i] != second->bytes[i])
            return (uint64_t)(uint8_t)first->bytes[i] - (uint8_t)second->bytes[i];
    return 0;
}

static uint64_t run_memchr(LibraryCall *call)
{
    for (uint64_t i = 0; i < call->arguments[2] && !call->stopped; i++)
        if (call_load(call, call->arguments[0] + i, 1) == (uint8_t)call->arguments[1])
            return call->arguments[0] + i;
    return 0;
}

static uint64_t run_memrchr(LibraryCall *call)
{
    for (uint64_t i = call->arguments[2]; i-- && !call->stopped;)
        if (call_load(call, call->arguments[0] + i, 1) == (uint8_t)call->arguments[1])
            return call->arguments[0] + i;
    return 0;
}

static uint64_t run_strlen(LibraryCall *call)
{
    return call_string_argument(call, 0)->length;
}

static uint64_t run_strnlen(LibraryCall *call)
{
    return call_string(call, 0, call->arguments[0], call->arguments[1])->length;
}

/* A third parameter limits the length, and a helper maps each character first. */
static uint64_t run_strcmp(LibraryCall *call)
{
    uint64_t limit = call_parameter_type(call, 2) ? call->arguments[2] : UINT64_MAX;
    int (*map)(int) = (int (*)(int))call->function->helper;
    for (uint64_t i = 0; i < limit; i++) {
        int first = (int)call_load(call, call->arguments[0] + i, 1);
        int second = (int)call_load(call, call->arguments[1] + i, 1);
        int order = map ? map(first) - map(second) : first - second;
        if (order || !first)
            return (uint64_t)order;
    }
    return 0;
}

/* Copies at most `limit` characters and a NUL, and gives the address of that. */
static uint64_t copy_string(LibraryCall *call, uint64_t to, uint64_t limit)
{
    const Text *text = call_string(call, 1, call->arguments[1], limit);
    call_forbid_overlap(call, to, text->length + 1, call->arguments[1],
                        MIN(text->length + 1, limit));
    call_write(call, to, text->bytes, text->length + 1);
    return to + text->length;
}

static uint64_t run_stpcpy(LibraryCall *call)
{
    return copy_string(call, call->arguments[0], UINT64_MAX);
}

static uint64_t run_strcpy(LibraryCall *call)
{
    run_stpcpy(call);
    return call->arguments[0];
}

static uint64_t run_strcat(LibraryCall *call)
{
    copy_string(call, call->arguments[0] + run_strlen(call), UINT64_MAX);
    return call->arguments[0];
}

static uint64_t run_strncat(LibraryCall *call)
{
    copy_string(call, call->arguments[0] + run_strlen(call), call->arguments[2]);
    return call->arguments[0];
}

/* Gives the length that the result would have had with room enough. */
static uint64_t run_strlcpy(LibraryCall *call)
{
    const uint64_t *a = call->arguments;
    uint64_t used =
        call->function->id == LIB_strlcat ? call_string(call, 0, a[0], a[2])->length : 0;
    uint64_t length = call_string_argument(call, 1)->length;
    call_forbid_overlap(call, a[0], MIN(a[2], used + length + 1), a[1], length + 1);
    if (used < a[2])
        copy_string(call, a[0] + used, a[2] - used - 1);
    return used + length;
}

static uint64_t run_stpncpy(LibraryCall *call)
{
    uint64_t to = call->arguments[0], size = call->arguments[2];
    const Text *text = call_string(call, 1, call->arguments[1], size);
    call_forbid_overlap(call, to, size, call->arguments[1], MIN(text->length + 1, size));
    call_write(call, to, text->bytes, text->length);
    call_fill(call, to + text->length, 0, size - text->length);
    return to + text->length;
}

static uint64_t run_strncpy(LibraryCall *call)
{
    run_stpncpy(call);
    return call->arguments[0];
}

static uint64_t run_strchr(LibraryCall *call)
{
    for (uint64_t address = call->arguments[0];; address++) {
        uint64_t c = call_load(call, address, 1);
        if (c == (uint8_t)call->arguments[1])
            return address;
        if (!c)
            return 0;
    }
}

static uint64_t address_in_first(const LibraryCall *call, const Text *text, const char *found)
{
    return found ? call->arguments[0] + (uint64_t)(found - text->bytes) : 0;
}

static uint64_t run_strrchr(LibraryCall *call)
{
    const Text *text = call_string_argument(call, 0);
    return address_in_first(call, text, strrchr(text->bytes, (char)call->arguments[1]));
}

static uint64_t run_strstr(LibraryCall *call)
{
    const Text *text = call_string_argument(call, 0);
    return address_in_first(call, text, strstr(text->bytes, call_string_argument(call, 1)->bytes));
}

/* The first address from `start` on that holds a NUL, or whose character is `in_set` or not. */
static uint64_t scan(LibraryCall *call, uint64_t start, bool in_set)
{
    const Text *set = call_string_argument(call, 1);
    for (int c; (c = (int)call_load(call, start, 1)) && (strchr(set->bytes, c) != NULL) != in_set;)
        start++;
    return start;
}

static uint64_t run_strspn(LibraryCall *call)
{
    return scan(call, call->arguments[0], false) - call->arguments[0];
}

static uint64_t run_strcspn(LibraryCall *call)
{
    return scan(call, call->arguments[0], true) - call->arguments[0];
}

static uint64_t run_strpbrk(LibraryCall *call)
{
    uint64_t found = scan(call, call->arguments[0], true);
    return call_load(call, found, 1) ? found : 0;
}

static uint64_t next_token(LibraryCall *call, uint64_t *rest)
{
    uint64_t start = scan(call, call->arguments[0] ? call->arguments[0] : *rest, false);
    *rest = scan(call, start, true);
    if (*rest == start)
        return 0;
    if (call_load(call, *rest, 1))
        call_store(call, (*rest)++, 0, 1);
    return start;
}

static uint64_t run_strtok(LibraryCall *call)
{
    return next_token(call, &call->library->state->run.token_rest);
}

static uint64_t run_strtok_r(LibraryCall *call)
{
    uint64_t rest = call->arguments[0] ? 0 : call_load(call, call->arguments[2], sizeof rest);
    uint64_t token = next_token(call, &rest);
    call_store(call, call->arguments[2], rest, sizeof rest);
    return token;
}

const LibraryFunction string_functions[] = {
    {LIB_memcpy, run_memcpy},
    {LIB_memset, run_memset},
    {LIB_memmove, run_memmove},
    {LIB_mempcpy, run_mempcpy},
    {LIB_memccpy, run_memccpy},
    {LIB_memrchr, run_memrchr},
    {LIB_bcopy, run_bcopy},
    {LIB_strlcpy, run_strlcpy},
    {LIB_strlcat, run_strlcpy},
    {LIB_bzero, run_bzero},
    {LIB_memcmp, run_memcmp},
    {LIB_bcmp, run_memcmp},
    {LIB_memchr, run_memchr},
    {LIB_strlen, run_strlen},
    {LIB_strnlen, run_strnlen},
    {LIB_strcmp, run_strcmp},
    {LIB_strcoll, run_strcmp},
    {LIB_strncmp, run_strcmp},
    {LIB_strcasecmp, run_strcmp, (void (*)(void))tolower},
    {LIB_strncasecmp, run_strcmp, (void (*)(void))tolower},
    {LIB_strcpy, run_strcpy},
    {LIB_stpcpy, run_stpcpy},
    {LIB_strncpy, run_strncpy},
    {LIB_stpncpy, run_stpncpy},
    {LIB_strcat, run_strcat},
    {LIB_strncat, run_strncat},
    {LIB_strchr, run_strchr},
    {LIB_strrchr, run_strrchr},
    {LIB_strstr, run_strstr},
    {LIB_strspn, run_strspn},
    {LIB_strcspn, run_strcspn},
    {LIB_strpbrk, run_strpbrk},
    {LIB_strtok, run_strtok},
    {LIB_strtok_r, run_strtok_r},
    {NO_LIBFUNC},
};
