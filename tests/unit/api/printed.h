/* Looks at what a module prints. */
#ifndef ASSAY_TESTS_UNIT_API_PRINTED_H
#define ASSAY_TESTS_UNIT_API_PRINTED_H

#include "assay/builder.h"
#include "tests/unit/test.h"

/* How often `word` stands in the first function, from where `start` first does. */
static inline int count_from(AssayModule *module, const char *start, const char *word)
{
    char *text = assay_print(module);
    if (!text)
        fail_msg("%s", assay_error(module));
    module_free(read_or_fail(text));
    *strstr(text, "\n}") = '\0';
    const char *at = strstr(text, start);
    assert_non_null(at);
    int count = 0;
    for (; (at = strstr(at, word)) != NULL; at++)
        count++;
    free(text);
    return count;
}

static inline int count_in(AssayModule *module, const char *word)
{
    return count_from(module, "define", word);
}

static inline void assert_error(AssayModule *module, const char *expected)
{
    const char *error = assay_error(module);
    if (!error || !strstr(error, expected))
        fail_msg("expected '%s', got '%s'", expected, error ? error : "no error");
    assert_null(assay_compile(module));
}

#endif
