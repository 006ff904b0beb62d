#include "fuzz/generate/generate.h"

#include "fuzz/generate/generator.h"

enum { USUAL_PROGRAM_SIZE = 100, USUAL_IDIOM_COUNT = 8 };
enum { RULE_INSTANCES = 40, BACKEND_RULE_INSTANCES = 15 }; /* percent of the idioms */

/* What x86-64 and AArch64 have in common. */
#define LAYOUT "e-i64:64-i128:128-n8:16:32:64-S128"

static void write_program(Generator *g)
{
    uint32_t size = g->options->size ? g->options->size : USUAL_PROGRAM_SIZE;
    draw_palette(g);
    if (g->options->focused)
        draw_focus(g);
    /* Our passes weigh costs by the triple, and the back ends go by the engine. */
    if (!g->options->dialect && !g->options->with_main &&
        !has(g, FEATURE_PROCESSOR | FEATURE_OTHER_FLOATS | FEATURE_LIBRARY) && percent(g, 25))
        g->m->triple = "aarch64-unknown-linux-gnu";
    add_globals(g);
    for (uint32_t n = has(g, FEATURE_CALLS) ? long_tail(g, 1, 3, 12) : 0; n > 0; n--) {
        if (percent(g, 25)) {
            add_template_helper(g);
            continue;
        }
        uint32_t share = between(g, 1, size / 5 + 1);
        write_helper(g, share);
        size -= MIN(func_size(g->f), size / 3);
    }
    SymbolId entry = write_entry(g, size);
    if (g->options->with_main)
        write_main(g, entry);
}

static void write_idioms(Generator *g)
{
    for (uint32_t i = 0; i < (g->options->size ? g->options->size : USUAL_IDIOM_COUNT); i++) {
        draw_palette(g);
        if (g->options->for_backend && !percent(g, BACKEND_RULE_INSTANCES)) {
            write_selection_function(g, i);
            continue;
        }
        bool is_instance = g->options->rules_only || percent(g, RULE_INSTANCES);
        (is_instance ? write_rule_instance : write_idiom_function)(g, i);
    }
}

static Generator generator_start(const GenerateOptions *options)
{
    /* Mixed, because neighbouring states of the generator give overlapping sequences. */
    Random seeder = {options->seed};
    Generator g = {.random = {random_next(&seeder)}, .options = options, .m = module_new()};
    module_set_layout(g.m, LAYOUT, &(Diagnostic){0});
    if (options->dialect)
        g.m->triple = "x86_64-unknown-linux-gnu";
    return g;
}

static Module *generator_finish(Generator *g)
{
    EACH_SYMBOL (id, g->m)
        if (module_symbol(g->m, id)->body)
            func_compact(module_symbol(g->m, id)->body);
    arena_free(&g->arena);
    return g->m;
}

Module *generate_module(const GenerateOptions *options)
{
    Generator g = generator_start(options);
    if (options->style == STYLE_IDIOMS)
        write_idioms(&g);
    else
        write_program(&g);
    return generator_finish(&g);
}

Module *generate_rule_instance(uint32_t form, uint64_t seed)
{
    GenerateOptions options = {.seed = seed, .style = STYLE_IDIOMS};
    Generator g = generator_start(&options);
    draw_palette(&g);
    CHECK(write_instance_of(&g, 0, form));
    return generator_finish(&g);
}
