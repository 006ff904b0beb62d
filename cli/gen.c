#include "cli/command.h"
#include "cli/output.h"
#include "fuzz/generate/generate.h"

enum { LARGEST_SIZE = 100000 };

typedef struct GenSettings {
    uint64_t seed;
    uint64_t size;
    int style;
    bool no_main;
    const char *output;
} GenSettings;

static int run_gen(const void *untyped, const Arguments *arguments)
{
    const GenSettings *settings = untyped;
    (void)arguments;
    if (settings->size > LARGEST_SIZE)
        return report_error("--size is at most %d", LARGEST_SIZE);
    Module *m = generate_module(&(GenerateOptions){.seed = settings->seed,
                                                   .style = (ProgramStyle)settings->style,
                                                   .size = (uint32_t)settings->size,
                                                   .with_main = !settings->no_main});
    Text text = {0};
    print_module(&text, m);
    bool written = output_write(settings->output, text.bytes, text.length);
    text_free(&text);
    module_free(m);
    return written ? EXIT_OK : EXIT_BAD_INPUT;
}

#define FIELD(name) offsetof(GenSettings, name)

const Command command_gen = {
    .name = "gen",
    .summary = "print a random test program",
    .description =
        "Prints the program that a seed gives. A program terminates, has no undefined "
        "behaviour and prints a checksum. Idioms are small functions whose flags need not "
        "hold, for testing by refinement.",
    .examples = "assay gen --seed 7 | assay diff -\n"
                "assay gen --style idioms --size 100 -o idioms.ll\n",
    .options =
        (const Option[]){
            {"seed", OPTION_COUNT, FIELD(seed), "N", "which program (default 0)"},
            {"style", OPTION_CHOICE, FIELD(style), "program|idioms",
             "what to make (default program)"},
            {"size", OPTION_COUNT, FIELD(size), "N",
             "instructions in a program (100), or idioms (8)"},
            {"no-main", OPTION_FLAG, FIELD(no_main), NULL,
             "leave out @main, as campaigns do, so that diff tries many inputs"},
            {"o", OPTION_STRING, FIELD(output), "OUT", "write here, not to standard output"},
            {0}},
    .settings_size = sizeof(GenSettings),
    .run = run_gen,
};
