/* <time.h>. The clock stands still at zero and the zone is UTC, so that every run is repeatable. */
#include "reference-interp/library/call.h"

#include "reference-interp/values/float_bits.h"

#include <errno.h>
#include <stddef.h>
#include <time.h>

/* `struct tm` is the same on both targets and here. */
enum { DATE_FIELD_BYTES = offsetof(struct tm, tm_isdst) + sizeof(int), MAX_DATE_TEXT = 4096 };

static uint64_t run_time(LibraryCall *call)
{
    if (call->arguments[0])
        call_store(call, call->arguments[0], 0, sizeof(int64_t));
    return 0;
}

static uint64_t run_clock_gettime(LibraryCall *call)
{
    call_fill(call, call->arguments[1], 0, 2 * sizeof(int64_t));
    return 0;
}

static uint64_t run_gettimeofday(LibraryCall *call)
{
    if (call->arguments[0])
        call_fill(call, call->arguments[0], 0, 2 * sizeof(int64_t));
    return 0;
}

static uint64_t run_difftime(LibraryCall *call)
{
    return bits_of_double(difftime((time_t)call->arguments[0], (time_t)call->arguments[1]));
}

static void store_date(LibraryCall *call, uint64_t to, const struct tm *date)
{
    LibFunc id = call->function->id;
    const char *zone = id == LIB_gmtime || id == LIB_gmtime_r || id == LIB_timegm ? "GMT" : "UTC";
    call_fill(call, to, 0, sizeof *date);
    call_write(call, to, date, DATE_FIELD_BYTES);
    call_store(call, to + offsetof(struct tm, tm_zone), call_static_string(call, zone),
               sizeof(uint64_t));
}

/* Programs leave the fields that they do not need uninitialized. */
static struct tm load_date(LibraryCall *call, uint64_t from, size_t size)
{
    struct tm date = {.tm_zone = "UTC"};
    const Text *fields = call_bytes(call, 0, from, size);
    memcpy(&date, fields->bytes, fields->length);
    return date;
}

static uint64_t run_gmtime(LibraryCall *call)
{
    time_t seconds = (time_t)call_load(call, call->arguments[0], sizeof seconds);
    struct tm date;
    if (!gmtime_r(&seconds, &date))
        return call_fail(call, EOVERFLOW);
    uint64_t *shared = &call->library->state->run.date;
    if (!call_parameter_type(call, 1) && !*shared)
        *shared = call_static(call, &(struct tm){0}, sizeof date);
    uint64_t to = call_parameter_type(call, 1) ? call->arguments[1] : *shared;
    store_date(call, to, &date);
    return to;
}

static uint64_t run_mktime(LibraryCall *call)
{
    struct tm date = load_date(call, call->arguments[0], offsetof(struct tm, tm_wday));
    errno = 0;
    time_t seconds = timegm(&date);
    if (errno)
        return call_fail(call, errno);
    store_date(call, call->arguments[0], &date);
    return (uint64_t)seconds;
}

static uint64_t run_strftime(LibraryCall *call)
{
    struct tm date = load_date(call, call->arguments[3], DATE_FIELD_BYTES);
    const char *format = call_string(call, 1, call->arguments[2], UINT64_MAX)->bytes;
    char text[MAX_DATE_TEXT] = "";
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t length = strftime(text, MIN(call->arguments[1], sizeof text), format, &date);
#pragma GCC diagnostic pop
    if (!length && *format && call->arguments[1] > sizeof text)
        return call_stop(call, END_LIMIT, "too long a date");
    if (call->arguments[1])
        call_write(call, call->arguments[0], length ? text : "", length + 1);
    return length;
}

const LibraryFunction clock_functions[] = {
    {LIB_time, run_time},
    {LIB_clock, run_time},
    {LIB_clock_gettime, run_clock_gettime},
    {NO_LIBFUNC},
};

const LibraryFunction date_functions[] = {
    {LIB_gettimeofday, run_gettimeofday},
    {LIB_difftime, run_difftime},
    {LIB_gmtime, run_gmtime},
    {LIB_gmtime_r, run_gmtime},
    {LIB_localtime, run_gmtime},
    {LIB_localtime_r, run_gmtime},
    {LIB_mktime, run_mktime},
    {LIB_timegm, run_mktime},
    {LIB_strftime, run_strftime},
    {NO_LIBFUNC},
};
