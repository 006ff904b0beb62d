/* Mutants alone would stay near their few ancestors, so some inputs are the builtin driver's. */
#include "fuzz/targets/mutate_text.h"

#include "fuzz/campaign/programs.h"
#include "optimizer/ir/text/read.h"

#include <inttypes.h>
#include <string.h>

enum { FRESH_PERCENT = 40, RESEEDED_PERCENT = 25, ATTEMPTS = 4 };
/* A parent is passed over in proportion as it is larger than this, since it costs that much more.
 */
enum { USUAL_BYTES = 4096 };

#define SEED_COMMENT "; seed "

static Module *read_bytes(Bytes bytes)
{
    Diagnostic ignored;
    return bytes.size ? read_module((const char *)bytes.data, bytes.size, &ignored) : NULL;
}

uint64_t text_seed(Bytes input)
{
    char line[sizeof SEED_COMMENT + 20] = {0};
    memcpy(line, input.data, MIN(input.size, sizeof line - 1));
    return word_starts_with(line, SEED_COMMENT) ? strtoull(line + strlen(SEED_COMMENT), NULL, 10)
                                                : hash_bytes(input.data, input.size);
}

static Program fresh_program(uint64_t seed)
{
    static SeedFolder folder;
    static Theme theme;
    static uint64_t run;
    Compiler compiler = compiler_own();
    if (!folder.texts.count)
        seed_folder_open_own(&folder);
    if (run % theme_size(&compiler) == 0) {
        theme_free(&theme);
        theme = theme_draw(seed, &folder, false, &compiler);
    }
    return program_make(seed, run++, &theme.seeds, &compiler);
}

static Program next_program(Bytes input, Bytes donor, Random *random)
{
    bool is_fresh = random_percent(random, FRESH_PERCENT) ||
                    random_next(random) % (input.size + 1) > USUAL_BYTES;
    Module *parent = is_fresh ? NULL : read_bytes(input);
    if (!parent)
        return fresh_program(random_next(random));
    Module *spliced = read_bytes(donor);
    Program mutant = {program_mutate(parent, spliced, random),
                      random_percent(random, RESEEDED_PERCENT) ? random_next(random)
                                                               : text_seed(input)};
    module_free(spliced);
    module_free(parent);
    return mutant;
}

size_t mutate_text(Bytes input, Bytes donor, uint64_t seed, uint8_t *out, size_t most)
{
    Random random = {seed};
    size_t size = 0;
    for (uint32_t attempt = 0; !size && attempt < ATTEMPTS; attempt++) {
        Program program = next_program(attempt ? (Bytes){0} : input, donor, &random);
        Text text = {0};
        text_format(&text, SEED_COMMENT "%" PRIu64 "\n", program.seed);
        print_module(&text, program.module);
        size = text.length <= most ? text.length : 0;
        memcpy(out, text.bytes, size);
        text_free(&text);
        module_free(program.module);
    }
    return size;
}
