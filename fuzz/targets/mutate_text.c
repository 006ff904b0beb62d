/* Mutants alone would stay near their few ancestors, so some inputs are generated afresh. */
#include "fuzz/targets/mutate_text.h"

#include "fuzz/generate/generate.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

enum { FRESH_PERCENT = 25, IDIOMS_PERCENT = 25, ATTEMPTS = 4 };

static Module *read_bytes(Bytes bytes)
{
    Diagnostic ignored;
    return bytes.size ? read_module((const char *)bytes.data, bytes.size, &ignored) : NULL;
}

static void print_mutant(Text *out, Bytes input, Bytes donor, Random *random)
{
    GenerateOptions options = {.seed = random_next(random)};
    options.style = random_percent(random, IDIOMS_PERCENT) ? STYLE_IDIOMS : STYLE_PROGRAM;
    Module *m = random_percent(random, FRESH_PERCENT) ? NULL : read_bytes(input);
    if (m) {
        Module *spliced = read_bytes(donor);
        mutate_module(m, spliced, &options);
        module_free(spliced);
    } else {
        m = generate_module(&options);
    }
    print_module(out, m);
    module_free(m);
}

size_t mutate_text(Bytes input, Bytes donor, uint64_t seed, uint8_t *out, size_t most)
{
    Random random = {seed};
    size_t size = 0;
    for (uint32_t attempt = 0; !size && attempt < ATTEMPTS; attempt++) {
        Text text = {0};
        print_mutant(&text, attempt ? (Bytes){0} : input, donor, &random);
        size = text.length <= most ? text.length : 0;
        memcpy(out, text_string(&text), size);
        text_free(&text);
    }
    return size;
}
