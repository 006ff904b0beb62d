#include "fuzz/campaign/seeds.h"

#include "fuzz/compilers/llc_command.h"
#include "host/directory.h"
#include "host/file.h"
#include "optimizer/ir/text/read.h"
#include "reference-interp/inputs/maker.h"
#include "reference-interp/machine/interp.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 8 << 20,
    /* A long file has more functions, and is drawn more often, up to a point. */
    LEAST_WEIGHT = 2 << 10,
    MOST_WEIGHT = 64 << 10,
    DEEPEST_FOLDER = 16,
    FILE_TRIES = 40,
    PROBED_SEEDS = 24,
    SAMPLE_INPUTS = 6,
    SAMPLE_FUEL = 20000,
    LOOP_PERCENT = 25,
};

extern const char own_seed_texts[]; /* made by ../CMakeLists.txt */

static void add_weight(SeedFolder *folder, uint64_t size)
{
    uint64_t before = folder->weights.count ? VEC_LAST(&folder->weights) : 0;
    ARENA_PUSH(&folder->arena, &folder->weights, before + LEAST_WEIGHT + MIN(size, MOST_WEIGHT));
}

static void list_files(SeedFolder *folder, const char *path, uint32_t depth)
{
    Directory entries = directory_list(path, "");
    for (uint32_t i = 0; i < entries.names.count; i++) {
        const char *name = entries.names.items[i], *suffix = strrchr(name, '.');
        const char *entry = arena_format(&folder->arena, "%s/%s", path, name);
        struct stat status;
        if (stat(entry, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER) {
            list_files(folder, entry, depth + 1);
        } else if (S_ISREG(status.st_mode) && suffix && strcmp(suffix, ".ll") == 0 &&
                   status.st_size <= MAX_FILE_BYTES) {
            ARENA_PUSH(&folder->arena, &folder->paths, entry);
            add_weight(folder, (uint64_t)status.st_size);
        }
    }
    directory_free(&entries);
}

/* Old versions read undef differently, and the bugs that need it are known and many. */
static bool is_plain(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (symbol->unsupported)
            return false;
        for (Value v = 1; symbol->body && v < symbol->body->insts.count; v++)
            if (value_op(symbol->body, v) == OP_UNDEF)
                return false;
    }
    return true;
}

static bool is_ever_defined(const Func *f, Dialect dialect)
{
    Interp *interp = interp_new(
        f->module,
        &(InterpOptions){.fuel = SAMPLE_FUEL, .checks_aliasing = true, .llvm_version = dialect});
    InputMaker *maker = input_maker_new(f, NULL, (InputOptions){.concrete = true});
    RunInput input = {0};
    Outcome outcome = {0};
    bool is_defined = false;
    for (uint64_t i = 0; !is_defined && i < MIN(input_maker_total(maker), SAMPLE_INPUTS); i++) {
        input_make(maker, i, &input);
        interp_run(interp, f->symbol, &input, &outcome);
        is_defined = outcome_finished(&outcome);
    }
    outcome_free(&outcome);
    run_input_free(&input);
    input_maker_free(maker);
    interp_free(interp);
    return is_defined;
}

/* Takes `extracted`, which may be NULL, and keeps it as it reads back. */
static void add_seed(Seeds *seeds, Module *extracted, const GenerateOptions *options)
{
    Text text = {0};
    if (extracted && is_plain(extracted) && module_suits_dialect(extracted, options))
        print_module(&text, extracted);
    module_free(extracted);
    Module *m = text.length ? read_module(text.bytes, text.length, &(Diagnostic){0}) : NULL;
    SymbolId entry = m ? module_find(m, EXTRACTED_NAME) : NO_SYMBOL;
    const Func *f = entry ? module_symbol(m, entry)->body : NULL;
    if (f && is_ever_defined(f, options->dialect))
        ARENA_PUSH(&seeds->arena, &seeds->modules, m);
    else
        module_free(m);
    text_free(&text);
}

static const char *stated_triple(const Seeds *seeds, const Module *m)
{
    const char *triple = words_value(seeds->options, "-mtriple");
    for (uint32_t i = 0; i < seeds->options.count; i++) {
        const char *word = seeds->options.items[i] + strspn(seeds->options.items[i], "-");
        triple = word_starts_with(word, "mtriple=") ? word + strlen("mtriple=") : triple;
    }
    return triple ? triple : m->triple;
}

/* opt takes the layout from the triple where the module has none, so it is written out. NULL for a
 * target that we know no layout of. */
static Module *read_for_target(Seeds *seeds, Text *source, Dialect dialect)
{
    Module *m = read_module(source->bytes, source->length, &(Diagnostic){0});
    const char *triple = m ? stated_triple(seeds, m) : NULL;
    if (!triple)
        return m;
    m->triple = arena_format(&m->arena, "%s", triple);
    if (m->layout_text)
        return m;
    Architecture architecture = module_architecture(m);
    if (architecture == ARCH_X86_64 || architecture == ARCH_AARCH64)
        m->layout_text = llc_data_layout(architecture, dialect ? dialect : NEWEST_DIALECT);
    if (m->layout_text)
        return m;
    module_free(m);
    return NULL;
}

static void extract_seeds(Seeds *seeds, const Module *m, uint32_t count, Random *random,
                          const GenerateOptions *options)
{
    IdList functions = {0};
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            ARENA_PUSH(&seeds->arena, &functions, id);
    for (uint32_t n = 0; functions.count && n < count; n++) {
        SymbolId *chosen = &functions.items[random_below(random, functions.count)];
        const Func *f = module_symbol(m, *chosen)->body;
        *chosen = VEC_POP(&functions);
        uint32_t before = seeds->modules.count;
        add_seed(seeds, extract_function(f), options);
        if (seeds->modules.count == before || random_percent(random, LOOP_PERCENT))
            add_seed(seeds, extract_loop(f, random), options);
    }
}

static bool read_file(const SeedFolder *folder, uint32_t index, size_t most, Text *source)
{
    if (!folder->texts.count)
        return file_read(folder->paths.items[index], most, source);
    text_add(source, folder->texts.items[index]);
    return true;
}

static Seeds seeds_of_file(const SeedFolder *folder, uint32_t index, uint32_t count, Random *random,
                           const GenerateOptions *options)
{
    Seeds seeds = {0};
    Text source = {0};
    if (read_file(folder, index, MAX_FILE_BYTES, &source)) {
        RunLines lines = run_lines_for_opt(&seeds.arena, source.bytes);
        if (lines.count)
            seeds.options = lines.items[random_below(random, lines.count)];
        Module *m = read_for_target(&seeds, &source, options->dialect);
        if (m)
            extract_seeds(&seeds, m, count, random, options);
        module_free(m);
    }
    text_free(&source);
    return seeds;
}

static uint32_t draw_file(const SeedFolder *folder, Random *random)
{
    uint64_t ticket = random_next(random) % VEC_LAST(&folder->weights);
    uint32_t index = 0;
    while (folder->weights.items[index] <= ticket)
        index++;
    return index;
}

Module *seed_folder_draw_whole(const SeedFolder *folder, Random *random)
{
    Text source = {0};
    Module *m = read_file(folder, draw_file(folder, random), MOST_WEIGHT, &source)
                    ? read_module(source.bytes, source.length, &(Diagnostic){0})
                    : NULL;
    text_free(&source);
    return m;
}

Seeds seeds_draw(const SeedFolder *folder, uint32_t count, Random *random,
                 const GenerateOptions *options)
{
    Seeds seeds = {0};
    for (uint32_t i = 0; i < FILE_TRIES && !seeds.modules.count; i++) {
        seeds_free(&seeds);
        seeds = seeds_of_file(folder, draw_file(folder, random), count, random, options);
    }
    return seeds;
}

void seeds_free(Seeds *seeds)
{
    while (seeds->modules.count)
        module_free(VEC_POP(&seeds->modules));
    arena_free(&seeds->arena);
    *seeds = (Seeds){0};
}

bool seed_folder_open(SeedFolder *folder, const char *path, Diagnostic *error)
{
    list_files(folder, path, 0);
    bool has_seed = false;
    for (uint32_t i = 0; i < folder->paths.count && !has_seed; i++) {
        Seeds seeds = seeds_of_file(folder, i, PROBED_SEEDS, &(Random){0}, &(GenerateOptions){0});
        has_seed = seeds.modules.count;
        seeds_free(&seeds);
    }
    return has_seed ||
           diagnose(error, 0, 0,
                    "%s holds no .ll file of at most %d MB with a small function that can be run",
                    path, MAX_FILE_BYTES >> 20);
}

void seed_folder_open_own(SeedFolder *folder)
{
    for (const char *text = own_seed_texts; *text; text += strlen(text) + 1) {
        ARENA_PUSH(&folder->arena, &folder->texts, text);
        add_weight(folder, strlen(text));
    }
}

void seed_folder_close(SeedFolder *folder)
{
    arena_free(&folder->arena);
}
