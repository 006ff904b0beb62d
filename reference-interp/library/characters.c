/* <ctype.h> in the C locale, both as functions and as the tables that glibc's macros read. */
#include "reference-interp/library/call.h"

#include <ctype.h>

/* A table runs from -128 to 255. Its address is kept in the word before it. */
enum { FIRST_INDEX = -128, LAST_INDEX = 255, WORD = 8 };

static int apply_helper(const LibraryCall *call, int c)
{
    return ((int (*)(int))call->function->helper)(c);
}

static uint64_t run_character(LibraryCall *call)
{
    int c = (int)call->arguments[0];
    if (c < FIRST_INDEX || c > LAST_INDEX)
        return call_stop(call, END_UNDEFINED, "%s of %d", call_name(call), c);
    return (uint64_t)apply_helper(call, c);
}

static uint64_t run_class(LibraryCall *call)
{
    return run_character(call) != 0;
}

static uint64_t run_isascii(LibraryCall *call)
{
    return call->arguments[0] < 128;
}

static uint64_t run_toascii(LibraryCall *call)
{
    return call->arguments[0] & 127;
}

static int classes_of(int c)
{
    return (*__ctype_b_loc())[c];
}

static uint64_t table_location(LibraryCall *call, CharacterTable table, uint32_t entry_size)
{
    uint64_t *location = &call->library->state->run.tables[table];
    if (*location)
        return *location;
    *location =
        call_allocate(call, WORD + (uint64_t)(LAST_INDEX - FIRST_INDEX + 1) * entry_size, 1);
    uint64_t address = *location + WORD;
    for (int c = FIRST_INDEX; c <= LAST_INDEX; c++, address += entry_size) {
        if (!c)
            call_store(call, *location, address, WORD);
        call_store(call, address, (uint64_t)apply_helper(call, c), entry_size);
    }
    return *location;
}

static uint64_t run_classes_location(LibraryCall *call)
{
    return table_location(call, TABLE_CLASSES, sizeof(uint16_t));
}

static uint64_t run_lower_location(LibraryCall *call)
{
    return table_location(call, TABLE_LOWER, sizeof(int32_t));
}

static uint64_t run_upper_location(LibraryCall *call)
{
    return table_location(call, TABLE_UPPER, sizeof(int32_t));
}

/* clang-format off */
#define WITH(name, run, helper) {LIB_##name, run, (void (*)(void))(helper)}
/* clang-format on */
#define CLASS(name) WITH(name, run_class, name)

const LibraryFunction character_functions[] = {
    CLASS(isalnum),
    CLASS(isalpha),
    CLASS(isblank),
    CLASS(iscntrl),
    CLASS(isdigit),
    CLASS(isgraph),
    CLASS(islower),
    CLASS(isprint),
    CLASS(ispunct),
    CLASS(isspace),
    CLASS(isupper),
    CLASS(isxdigit),
    WITH(tolower, run_character, tolower),
    WITH(toupper, run_character, toupper),
    WITH(__ctype_b_loc, run_classes_location, classes_of),
    WITH(__ctype_tolower_loc, run_lower_location, tolower),
    WITH(__ctype_toupper_loc, run_upper_location, toupper),
    {LIB_isascii, run_isascii},
    {LIB_toascii, run_toascii},
    {NO_LIBFUNC},
};
