/* A shell command from IR on standard input to IR on standard output. */
#include "fuzz/compilers/build.h"

#include "optimizer/ir/text/read.h"

#include <string.h>

enum { FIRST_WITH_FIXPOINT_OPTION = 18 };

/* NULL, with the reason in `detail`, if it cannot be read. */
static Module *read_output(const Text *output, Text *detail, bool *ill_formed)
{
    *ill_formed = false;
    if (strncmp(text_string(output), "BC\xc0\xde", 4) == 0) {
        text_add(detail, "the optimizer writes bitcode; give it -S");
        return NULL;
    }
    Diagnostic error;
    Module *m = read_module_to_judge(output->bytes, output->length, &error, ill_formed);
    if (!m)
        text_format(detail, "%sline %u of the optimizer's output: %s",
                    *ill_formed ? "invalid IR at " : "", error.line, error.message);
    return m;
}

/* An exported function that the output does not define, or NULL. An alias will do. */
static const char *find_lost_function(const Module *source, const Module *output)
{
    EACH_SYMBOL (id, source) {
        const Symbol *symbol = module_symbol(source, id);
        if (!symbol->body || !symbol_must_be_kept(symbol))
            continue;
        SymbolId twin = module_find(output, symbol->name);
        const Symbol *kept = twin ? module_symbol(output, twin) : NULL;
        if (!kept || !(kept->body || kept->data || kept->verbatim_defines))
            return symbol->name;
    }
    return NULL;
}

/* Syntax that we do not know may be a newer LLVM's, unless the tool cannot read it either. */
static bool rejects_own_output(const Build *build)
{
    ToolRun run = tool_run(&build->compiler->tools[STAGE_OPTIMIZER], &build->optimized_text, false);
    tool_run_free(&run);
    return run.end == TOOL_CANNOT_READ && !build->compiler->tools[STAGE_OPTIMIZER].typed_pointers;
}

static void adopt_layout(Build *build)
{
    const Module *source = build->reprinted ? build->reprinted : build->unit.module;
    if (source->layout_text || !build->optimized->layout_text)
        return;
    Text printed = {0};
    const Text *text = build->unit.text && !build->reprinted ? build->unit.text : &printed;
    if (text == &printed)
        print_module(&printed, source);
    module_free(build->reprinted);
    build->reprinted = read_module_under(text, build->optimized->layout_text, &(Diagnostic){0});
    text_free(&printed);
}

static void optimize(Build *build)
{
    if (!build_run_tool(build, STAGE_OPTIMIZER, ENGINE_INTERP, &build->optimized_text))
        return;
    Text detail = {0};
    bool ill_formed;
    build->optimized = read_output(&build->optimized_text, &detail, &ill_formed);
    if (build->optimized)
        adopt_layout(build);
    const Module *source = build->reprinted ? build->reprinted : build->unit.module;
    const char *lost = build->optimized ? find_lost_function(source, build->optimized) : NULL;
    if (lost) {
        text_format(&detail, "the output does not define the exported function @%s", lost);
        build_fail(build, FAILURE_INVALID_IR, ENGINE_INTERP, detail.bytes);
        module_free(build->optimized);
        build->optimized = NULL;
    } else if (!build->optimized && (ill_formed || rejects_own_output(build))) {
        build_fail(build, FAILURE_CRASH, ENGINE_INTERP, detail.bytes);
    } else if (!build->optimized) {
        text_add(&build->refusal, detail.bytes);
    }
    text_free(&detail);
}

static Text without_fixpoint_check(const char *command)
{
    static const char pass[] = "instcombine";
    Text edited = {0};
    char quote = 0;
    for (const char *c = command; *c;) {
        if (command_has_word_at(command, c, pass) && strchr(" ,)'\"", c[strlen(pass)])) {
            text_add(&edited, pass);
            text_add(&edited, quote ? "<no-verify-fixpoint>" : "'<no-verify-fixpoint>'");
            c += strlen(pass);
            continue;
        }
        if (*c == quote)
            quote = 0;
        else if (!quote && (*c == '\'' || *c == '"'))
            quote = *c;
        text_add_char(&edited, *c++);
    }
    return edited;
}

void command_forgive_missed_fixpoints(Text *command, Dialect dialect)
{
    if (dialect < FIRST_WITH_FIXPOINT_OPTION || !strstr(command->bytes, "passes"))
        return;
    Text edited = without_fixpoint_check(command->bytes);
    text_free(command);
    *command = edited;
}

static void forgive_missed_fixpoints(Tool *tool)
{
    Tool lenient = tool_copy(tool);
    command_forgive_missed_fixpoints(&lenient.command, tool->dialect);
    if (lenient.command.length != tool->command.length && tool_accepts(&lenient, PLAIN_MODULE))
        tool_set_command(tool, lenient.command.bytes);
    tool_close(&lenient);
}

bool outside_optimizer_try(Tool *tool, const char *command)
{
    Tool tried = tool_copy(tool);
    tool_set_command(&tried, command);
    bool accepts = tool_accepts(&tried, PLAIN_MODULE);
    if (accepts)
        forgive_missed_fixpoints(&tried);
    if (accepts)
        SWAP(*tool, tried);
    tool_close(&tried);
    return accepts;
}

static bool open_optimizer(Compiler *compiler, Diagnostic *error)
{
    Tool *tool = &compiler->tools[STAGE_OPTIMIZER];
    ToolRun run = tool_open(tool, "the optimizer");
    bool usable = !tool_gave_error(&run);
    if (run.end == TOOL_SUCCEEDED) {
        bool ill_formed;
        Module *m = read_output(&run.output, &run.detail, &ill_formed);
        usable = m || ill_formed;
        module_free(m);
    }
    if (!usable)
        diagnose(error, 0, 0, "--optimizer must turn IR on standard input into IR, but %s",
                 text_string(&run.detail));
    else
        forgive_missed_fixpoints(tool);
    tool_run_free(&run);
    return usable;
}

const Optimizer outside_optimizer = {OUTSIDE_OPTIMIZER, open_optimizer, optimize};
