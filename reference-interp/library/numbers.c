/* The numeric part of <stdlib.h>. rand gives glibc's sequence, so programs print what they do on
 * hardware. */
#include "reference-interp/library/call.h"

#include "optimizer/support/bits.h"
#include "reference-interp/values/float_bits.h"

#include <ctype.h>
#include <errno.h>

static uint64_t run_abs(LibraryCall *call)
{
    uint32_t width = scalar_bits(call_result_type(call));
    uint64_t bits = call->arguments[0];
    if (bits == UINT64_C(1) << (width - 1))
        return call_stop(call, END_UNDEFINED, "%s of the least integer", call_name(call));
    return sign_extend(bits, width) < 0 ? 0 - bits : bits;
}

static uint64_t run_ffs(LibraryCall *call)
{
    return (uint64_t)__builtin_ffsll((long long)call->arguments[0]);
}

/* As much of the string as can belong to a number, so that parsing a long text stays linear. */
static const Text *number_text(LibraryCall *call)
{
    Text *text = call_scratch(call, 0);
    bool leading = true;
    for (;;) {
        int c = (int)call_load(call, call->arguments[0] + text->length, 1);
        leading &= isspace(c) != 0;
        if (!leading && !isalnum(c) && (!c || !strchr("+-.()_", c)))
            return text;
        text_add_char(text, (char)c);
    }
}

static void store_end(LibraryCall *call, const Text *text, const char *end)
{
    if (call->arguments[1] % sizeof(uint64_t))
        call_stop(call, END_UNDEFINED, "%s with a misaligned place for the end", call_name(call));
    if (call->arguments[1])
        call_store(call, call->arguments[1], call->arguments[0] + (uint64_t)(end - text->bytes),
                   sizeof(uint64_t));
}

static uint64_t parse_integer(LibraryCall *call, bool is_signed)
{
    const Text *text = number_text(call);
    char *end = text->bytes;
    int base = (int)call->arguments[2];
    errno = 0;
    uint64_t value =
        is_signed ? (uint64_t)strtoll(text->bytes, &end, base) : strtoull(text->bytes, &end, base);
    call_set_errno(call, errno);
    store_end(call, text, end);
    return value;
}

static uint64_t run_strtol(LibraryCall *call)
{
    return parse_integer(call, true);
}

static uint64_t run_strtoul(LibraryCall *call)
{
    return parse_integer(call, false);
}

static uint64_t run_atoi(LibraryCall *call)
{
    const Text *text = number_text(call);
    errno = 0;
    int64_t value = strtoll(text->bytes, NULL, 10);
    if (errno || value != sign_extend((uint64_t)value, call_result_type(call)))
        return call_stop(call, END_UNDEFINED, "%s of a number out of range", call_name(call));
    return (uint64_t)value;
}

static uint64_t run_strtod(LibraryCall *call)
{
    const Text *text = number_text(call);
    char *end;
    errno = 0;
    uint64_t bits = call_result_type(call) == TYPE_FLOAT
                        ? bits_of_float(strtof(text->bytes, &end))
                        : bits_of_double(strtod(text->bytes, &end));
    call_set_errno(call, errno);
    store_end(call, text, end);
    return bits;
}

static void seed_random(LibraryState *state, uint32_t seed)
{
    state->random = (struct random_data){0};
    initstate_r(seed, (char *)state->random_state, sizeof state->random_state, &state->random);
    state->run.seeded = true;
}

static uint64_t run_srand(LibraryCall *call)
{
    seed_random(call->library->state, (uint32_t)call->arguments[0]);
    return 0;
}

static uint64_t run_rand(LibraryCall *call)
{
    LibraryState *state = call->library->state;
    if (!state->run.seeded)
        seed_random(state, 1);
    int32_t value;
    random_r(&state->random, &value);
    return (uint64_t)value;
}

const LibraryFunction number_functions[] = {
    {LIB_abs, run_abs},         {LIB_labs, run_abs},         {LIB_llabs, run_abs},
    {LIB_ffs, run_ffs},         {LIB_ffsl, run_ffs},         {LIB_ffsll, run_ffs},
    {LIB_atoi, run_atoi},       {LIB_atol, run_atoi},        {LIB_atoll, run_atoi},
    {LIB_atof, run_strtod},     {LIB_strtol, run_strtol},    {LIB_strtoll, run_strtol},
    {LIB_strtoul, run_strtoul}, {LIB_strtoull, run_strtoul}, {LIB_strtod, run_strtod},
    {LIB_strtof, run_strtod},   {LIB_rand, run_rand},        {LIB_random, run_rand},
    {LIB_srand, run_srand},     {LIB_srandom, run_srand},    {NO_LIBFUNC},
};
