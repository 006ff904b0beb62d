/* What every unit test includes. */
#ifndef ASSAY_TESTS_UNIT_TEST_H
#define ASSAY_TESTS_UNIT_TEST_H

#include "optimizer/ir/text/read.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline Module *read_or_fail(const char *source)
{
    Diagnostic error;
    Module *m = read_module(source, strlen(source), &error);
    if (!m)
        fail_msg("%u:%u: %s", error.line, error.column, error.message);
    return m;
}

static inline Func *func_named(const Module *m, const char *name)
{
    SymbolId id = module_find(m, name);
    assert_int_not_equal(id, NO_SYMBOL);
    return module_symbol(m, id)->body;
}

#endif
