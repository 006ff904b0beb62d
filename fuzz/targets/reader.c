/* The reader of IR, on any bytes. What it accepts must print as text that it reads again, and that
 * prints the same a second time. What it refuses must come with a message that can be shown. */
#include "fuzz/targets/target.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

static void check_round_trip(const Module *m)
{
    Text first = {0}, second = {0};
    Diagnostic error;
    print_module(&first, m);
    Module *again = read_module(text_string(&first), first.length, &error);
    if (!again)
        internal_error("cannot read what was printed: %s", error.message);
    print_module(&second, again);
    if (first.length != second.length ||
        memcmp(text_string(&first), text_string(&second), first.length) != 0)
        internal_error("printing and reading reaches no fixed point");
    module_free(again);
    text_free(&first);
    text_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_count(target_begin(), true);
    Diagnostic error;
    Module *m = read_module((const char *)data, size, &error);
    Text message = {0};
    if (m)
        check_round_trip(m);
    else
        diagnostic_render(&message, &error, "input", (const char *)data, size);
    text_free(&message);
    module_free(m);
    return 0;
}
