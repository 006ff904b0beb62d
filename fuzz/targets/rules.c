/* The parser of rewrite rules, on any bytes. What it refuses must come with a message that can be
 * shown. */
#include "fuzz/targets/target.h"
#include "optimizer/rules/language/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_count(target_begin(), true);
    RuleBook book = {0};
    Diagnostic error;
    Text message = {0};
    if (!rules_parse(&book, (const char *)data, size, &error))
        diagnostic_render(&message, &error, "input", (const char *)data, size);
    text_free(&message);
    rules_free(&book);
    return 0;
}
