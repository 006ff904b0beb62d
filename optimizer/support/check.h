/* Broken invariants are our bugs and abort. Bad input never comes here: it gets a Diagnostic. */
#ifndef ASSAY_SUPPORT_CHECK_H
#define ASSAY_SUPPORT_CHECK_H

#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b) \
    do { \
        __typeof__(a) swapped = (a); \
        (a) = (b); \
        (b) = swapped; \
    } while (0)

_Noreturn void internal_error(const char *format, ...) PRINTF_LIKE(1, 2);

#define CHECK(condition) \
    (LIKELY(condition) ? (void)0 : internal_error("%s: failed check: %s", __func__, #condition))

#endif
