/* The mix of programs, levels and stress in a campaign, and how hard each program is tried. */
#include "fuzz/campaign/programs.h"

#include "fuzz/checker/mutate.h"
#include "fuzz/compilers/opt_command.h"
#include "fuzz/compilers/opt_passes.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/ir/verify.h"
#include "reference-interp/library/library.h"

#include <inttypes.h>
#include <string.h>

enum { RULE_MODULE_SIZE = 24, FOCUSED_SIZE = 25, MOST_SEED_MUTATIONS = 3, SMALL_FUNCTION = 24 };

enum { BATCHED_THEME_SIZE = 128, OWN_THEME_SIZE = 32, MUTANTS_PER_SEED = 6 };

/* llc takes time for each instruction, where opt takes it for each function. */
enum { BACKEND_IDIOM_COUNT = 2, BACKEND_PROGRAM_SIZE = 50 };

/* Past which a compiler hangs. */
#define OWN_SECONDS 3.0
#define TOOL_SECONDS 5.0

/* In percent. */
enum {
    OWN_IDIOMS = 20,
    RULE_MODULES = 30, /* of those: there are many rules, and an instance of one is short */
    OUTSIDE_IDIOMS = 80,
    SELECTION_MODULES = 30, /* of the rest: idioms for our instruction selectors */
    FOCUSED = 45, /* of the programs: a rare shape is likelier there, and cheaper to check */
    SEEDED_THEMES = 50,
    OWN_SEEDED_THEMES = 25,
    OWN_PASSES = 85, /* of the tests that name some */
    OWN_ANNOTATED = 12,
    OUTSIDE_ANNOTATED = 35,
    SEEDS_EDITED = 25,
    SEEDS_VARIED = 60,
    PROGRAMS_VARIED = 40,
    MUTATED = 15,
    SPLICED = 40,
    DECORATED = 40,   /* for an outside optimizer */
    UNOPTIMIZED = 25, /* the back ends then see what the optimizer would have removed */
    LEVEL_1 = 15,
    BACKEND_LEVEL_0 = 40, /* of the unoptimized */
    STRESSED = 30,
    HOST_FEATURES = 10, /* costs a third compilation */
};

/* NULL, with `error` set, if what is printed does not read. */
static Module *reprinted(const Module *m, Diagnostic *error)
{
    Text text = {0};
    print_module(&text, m);
    Module *copy = read_module(text.bytes, text.length, error);
    text_free(&text);
    return copy;
}

/* Themes */

bool theme_draws_passes(const Compiler *compiler, bool has_seeds)
{
    const char *command = compiler_commands(compiler).stages[STAGE_OPTIMIZER];
    Arena arena = {0};
    const char *pipeline = command ? opt_pipeline(&arena, command) : NULL;
    bool draws = pipeline
                     ? has_seeds && word_starts_with(pipeline, "default<") && !strchr(pipeline, ',')
                     : command && opt_is_bare(&arena, command);
    arena_free(&arena);
    return draws;
}

static bool try_passes(Theme *theme, const char *pipeline, const char *options)
{
    Arena *arena = &theme->seeds.arena;
    Tool *tool = &theme->compiler.tools[STAGE_OPTIMIZER];
    return outside_optimizer_try(tool,
                                 opt_with_pipeline(arena, tool->command.bytes, pipeline, options));
}

static bool try_run_line(Theme *theme)
{
    Arena *arena = &theme->seeds.arena;
    Text line = {0}, tuning = {0};
    text_add(&line, "opt");
    shell_add_words(&line, theme->seeds.options);
    for (uint32_t i = 0; i < theme->seeds.options.count; i++)
        if (opt_option_keeps_meaning(theme->seeds.options.items[i]))
            text_format(&tuning, " %s", theme->seeds.options.items[i]);
    if (strstr(text_string(&tuning), "-force-vector-"))
        text_add(&tuning, " -hints-allow-reordering=false");
    const char *pipeline = opt_pipeline(arena, line.bytes);
    bool taken = pipeline && opt_pipeline_keeps_meaning(arena, pipeline) &&
                 (try_passes(theme, pipeline, text_string(&tuning)) ||
                  (tuning.length && try_passes(theme, pipeline, "")));
    text_free(&line);
    text_free(&tuning);
    return taken;
}

/* A version that lacks a pass refuses it, and the next choice is tried. */
static void draw_passes(Theme *theme, Random *random)
{
    Arena *arena = &theme->seeds.arena;
    bool has_level = opt_pipeline(arena, theme->compiler.tools[STAGE_OPTIMIZER].command.bytes);
    if (random_percent(random, OWN_PASSES) && try_run_line(theme))
        return;
    if (random_percent(random, has_level ? 50 : 80) &&
        try_passes(theme, opt_draw_pipeline(arena, random), ""))
        return;
    if (!has_level)
        try_passes(theme, "default<O2>", "");
}

uint32_t theme_size(const Compiler *compiler)
{
    return compiler->traits.starts_process ? BATCHED_THEME_SIZE : OWN_THEME_SIZE;
}

Theme theme_draw(uint64_t key, const SeedFolder *folder, bool seeds_only, const Compiler *compiler)
{
    Random random = {key};
    random.state = random_next(&random);
    Theme theme = {.compiler = compiler_copy(compiler)};
    GenerateOptions options = {.dialect = compiler->dialect, .for_backend = !compiler->optimizer};
    uint32_t share = folder->texts.count ? OWN_SEEDED_THEMES : SEEDED_THEMES;
    if (folder->weights.count && (seeds_only || random_percent(&random, share)))
        theme.seeds =
            seeds_draw(folder, theme_size(compiler) / MUTANTS_PER_SEED, &random, &options);
    if (theme_draws_passes(compiler, folder->paths.count))
        draw_passes(&theme, &random);
    return theme;
}

void theme_free(Theme *theme)
{
    seeds_free(&theme->seeds);
    compiler_close(&theme->compiler);
}

/* Programs */

static bool has_fixed_name(const Symbol *symbol)
{
    uint64_t contents;
    bool in_library = library_find(symbol->name) || library_reserves(symbol->name) ||
                      library_variable(symbol->name, &contents);
    return (in_library && !symbol->body && !symbol->data) || symbol->unsupported ||
           symbol->flags & SYMBOL_ASSEMBLY || strncmp(symbol->name, "llvm.", strlen("llvm.")) == 0;
}

static void mark_names(Module *m, uint64_t run)
{
    EACH_SYMBOL (id, m) {
        const char *name = module_symbol(m, id)->name;
        if (has_fixed_name(module_symbol(m, id)))
            continue;
        do
            name = arena_format(&m->arena, "%s.%" PRIu64, name, run);
        while (module_find(m, name));
        module_rename(m, id, name);
    }
}

/* Text does not keep the order of uses and predecessors, or the numbers of values, and a failure
 * may depend on those. Checking what was read back makes every saved finding replay. */
static Module *as_if_saved(Module *m)
{
    Diagnostic error;
    Module *saved = reprinted(m, &error);
    if (!saved)
        internal_error("a generated program does not read back: %s", error.message);
    module_free(m);
    return saved;
}

/* From `least` up to 2^doublings times that, evenly in the logarithm. */
static uint32_t draw_size(Random *random, uint32_t least, uint32_t doublings)
{
    uint32_t size = least << random_below(random, doublings);
    return size + random_below(random, size);
}

/* Each size is about as much rarer than the one before as it is dearer. Branches reach 128 bytes,
 * 32 KB or 1 MB, and an instruction of a long arm takes 13 to 20 bytes. */
static void draw_long_tail(Random *random, GenerateOptions *options, bool has_backend)
{
    /* The shares are of 100,000 programs, of which the focused ones never come here. */
    uint32_t rarity = random_below(random, 1000 * (100 - FOCUSED));
    if (rarity < 2000)
        options->size = draw_size(random, 100, 3);
    else if (rarity < 2050)
        options->size = draw_size(random, 800, 3);
    else if (rarity < 4000 && has_backend)
        options->long_arm = draw_size(random, 4, 4);
    else if (rarity < 4150 && has_backend)
        options->long_arm = draw_size(random, 1500, 1);
    else if (rarity < 4152 && has_backend)
        options->long_arm = draw_size(random, 50000, 1);
}

static GenerateOptions draw_options(Random *random, const Compiler *compiler)
{
    bool is_outside = compiler->traits.starts_process;
    bool idioms = random_percent(random, is_outside ? OUTSIDE_IDIOMS : OWN_IDIOMS);
    GenerateOptions options = {.style = idioms ? STYLE_IDIOMS : STYLE_PROGRAM,
                               .dialect = compiler->dialect,
                               .for_backend = !compiler->optimizer};
    if (idioms && !is_outside) {
        options.rules_only = random_percent(random, RULE_MODULES);
        options.for_backend = !options.rules_only && random_percent(random, SELECTION_MODULES);
        options.size = options.rules_only ? RULE_MODULE_SIZE : 0;
    } else if (options.for_backend) {
        options.size = idioms ? BACKEND_IDIOM_COUNT : BACKEND_PROGRAM_SIZE;
    }
    options.focused = !idioms && random_percent(random, FOCUSED);
    if (options.focused)
        options.size = draw_size(random, FOCUSED_SIZE, 1);
    else if (!idioms)
        draw_long_tail(random, &options, compiler->backend);
    return options;
}

static Module *generate(Random *random, GenerateOptions options)
{
    options.seed = random_next(random);
    return generate_module(&options);
}

static Module *generate_or_mutate(Random *random, GenerateOptions options)
{
    Module *m = generate(random, options);
    if (!options.long_arm && random_percent(random, MUTATED)) {
        Module *donor = random_percent(random, SPLICED) ? generate(random, options) : NULL;
        options.seed = random_next(random);
        mutate_module(m, donor, &options);
        module_free(donor);
    }
    return m;
}

static const Module *some_seed(Random *random, const Seeds *seeds)
{
    return seeds->modules.items[random_below(random, seeds->modules.count)];
}

static bool starts_a_va_list(const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_VA_START)
                return true;
    }
    return false;
}

/* The checker's edits are the smallest: a flag, an operation, an operand. NULL if there is none. */
static Module *edit_slightly(const Module *m, Random *random)
{
    /* They might read its fields, which each engine fills in its own way. */
    if (starts_a_va_list(m))
        return NULL;
    Text text = {0};
    print_module(&text, m);
    Module *edited =
        mutate_code(&text, random) ? read_module(text.bytes, text.length, &(Diagnostic){0}) : NULL;
    text_free(&text);
    return edited;
}

/* Edits that keep the shape of a small function, mostly. `donor` may be NULL. */
static Module *mutate_seed(Random *random, const Module *seed, const Module *donor,
                           GenerateOptions options)
{
    Module *m = module_clone(seed);
    for (uint32_t n = random_percent(random, 10) ? 0
                                                 : 1 + random_below(random, MOST_SEED_MUTATIONS);
         n > 0; n--) {
        uint32_t kind = random_below(random, 100);
        bool is_slight = kind < SEEDS_EDITED;
        Module *mutant = is_slight ? edit_slightly(m, random) : module_clone(m);
        options.seed = random_next(random);
        if (kind >= 100 - SEEDS_VARIED)
            vary_module(mutant, &options);
        else if (!is_slight)
            mutate_module(mutant, random_percent(random, SPLICED) ? donor : NULL, &options);
        if (mutant && verify_module(mutant, &(Diagnostic){0}) &&
            module_suits_dialect(mutant, &options))
            SWAP(m, mutant);
        module_free(mutant);
    }
    return m;
}

static Module *mutate_some_seed(Random *random, const Seeds *seeds, GenerateOptions options)
{
    const Module *seed = some_seed(random, seeds);
    return mutate_seed(random, seed, some_seed(random, seeds), options);
}

/* They are worth more inputs, and a proof. */
static bool has_small_functions(const Module *m)
{
    uint32_t functions = 0, size = 0;
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        functions += f != NULL;
        size += f ? func_size(f) : 0;
    }
    return size <= functions * SMALL_FUNCTION;
}

Module *program_mutate(const Module *parent, const Module *donor, Random *random)
{
    GenerateOptions options = {random_next(random), STYLE_IDIOMS};
    if (has_small_functions(parent) || random_percent(random, PROGRAMS_VARIED))
        return mutate_seed(random, parent, donor, options);
    Module *m = module_clone(parent);
    options.style = STYLE_PROGRAM;
    mutate_module(m, donor, &options);
    return m;
}

Program program_make(uint64_t seed, uint64_t run, const Seeds *seeds, const Compiler *compiler)
{
    bool batched = compiler->traits.starts_process, is_seeded = seeds && seeds->modules.count;
    Random random = {hash_mix(hash_mix(0, seed), run)};
    random.state = random_next(&random);
    GenerateOptions options = draw_options(&random, compiler);
    if (is_seeded)
        options = (GenerateOptions){.style = STYLE_IDIOMS,
                                    .dialect = compiler->dialect,
                                    .for_backend = !compiler->optimizer};
    Module *m = is_seeded ? mutate_some_seed(&random, seeds, options)
                          : generate_or_mutate(&random, options);
    options.seed = random_next(&random);
    if (batched && !is_seeded && !compiler->backend && random_percent(&random, DECORATED))
        decorate_module(m, &options);
    if (random_percent(&random, batched ? OUTSIDE_ANNOTATED : OWN_ANNOTATED))
        annotate_module(m, &options);
    if (batched)
        mark_names(m, run);
    return (Program){batched ? m : as_if_saved(m), random_next(&random), options.for_backend};
}

/* One in so many programs. A tool's output costs more, and so is worth more effort. */
CheckOptions program_check_options(const Program *program, const Compiler *compiler)
{
    enum {
        PROVED_OWN = 32,
        PROVED_OUTSIDE = 2,
        PROVED_MACHINE_CODE = 12,
        PROVED_LARGE = 512,
        STEERED_OWN = 6,
        INDUCTION = 3
    };
    Random random = {~program->seed};
    bool dear = compiler->traits.starts_process, is_small = has_small_functions(program->module);
    bool proves =
        !random_below(&random, !is_small                                ? PROVED_LARGE
                               : compiler_has_outside_backend(compiler) ? PROVED_MACHINE_CODE
                               : dear                                   ? PROVED_OUTSIDE
                                                                        : PROVED_OWN);
    bool steers = dear || !random_below(&random, STEERED_OWN);
    bool favours_machines = program->is_for_backend || (is_small && !random_below(&random, 3));
    return (CheckOptions){.seed = program->seed,
                          .prove = proves,
                          .steered_inputs = steers ? 4 : 0,
                          .machine_rounds = favours_machines && !dear ? 8 : 0,
                          .skip_induction = random_below(&random, INDUCTION) != 0};
}

void program_limit_time(Compiler *compiler)
{
    compiler_limit_time(compiler, OWN_SECONDS, TOOL_SECONDS);
}

Oracle *program_oracle(const Compiler *compiler)
{
    /* A tool takes far longer than we do, so its output is worth more inputs. */
    bool dear = compiler->traits.starts_process;
    return oracle_new(compiler, &(OracleOptions){.fuel = 200000,
                                                 .memory_limit = 64 << 20,
                                                 .inputs = !dear               ? 48
                                                           : compiler->backend ? 256
                                                                               : 96,
                                                 .machine_inputs = dear ? 16 : 3,
                                                 .steps = dear ? 20000 : 1500,
                                                 .charges_reruns = true,
                                                 .spares_unchanged = true,
                                                 .proof_seconds = 0.03,
                                                 .quick_proofs = true});
}

Configuration program_configuration(uint64_t seed)
{
    Random random = {seed};
    Configuration configuration = {.backend_level = MAX_LEVEL};
    if (!random_percent(&random, UNOPTIMIZED))
        configuration.level = configuration.backend_level =
            random_percent(&random, LEVEL_1) ? 1 : MAX_LEVEL;
    else if (random_percent(&random, BACKEND_LEVEL_0))
        configuration.backend_level = 0;
    if (configuration.level && random_percent(&random, STRESSED))
        configuration.pass_stress = random_next(&random) >> 40 | 1;
    if (random_percent(&random, STRESSED))
        configuration.backend_stress = random_next(&random) >> 40 | 1;
    configuration.host_features = random_percent(&random, HOST_FEATURES);
    return configuration;
}
