#include "fuzz/compilers/compiler.h"

#include "fuzz/compilers/llc_command.h"
#include "host/json.h"
#include "host/process.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_SECONDS 10.0

enum { MAX_KEY = 64 };

Compiler compiler_own(void)
{
    Compiler compiler = {
        .optimizer = &own_optimizer,
        .backend = &own_backend,
        .traits = {.configurable = true, .predictable = true, .uses_induction = true},
        .seconds = DEFAULT_SECONDS};
    own_backend.open(&compiler, NULL);
    return compiler;
}

bool compiler_open(Compiler *compiler, CompilerCommands commands, Diagnostic *error)
{
    if (!commands_are_given(commands)) {
        *compiler = compiler_own();
        return true;
    }
    *compiler =
        (Compiler){.optimizer = commands.stages[STAGE_OPTIMIZER] ? &outside_optimizer : NULL,
                   .backend = commands.stages[STAGE_BACKEND] ? &outside_backend : NULL,
                   .traits = {.starts_process = true},
                   .dialect = NEWEST_DIALECT};
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            tool_set_command(&compiler->tools[stage], commands.stages[stage]);
    if ((compiler->optimizer && !compiler->optimizer->open(compiler, error)) ||
        (compiler->backend && !compiler->backend->open(compiler, error))) {
        compiler_close(compiler);
        return false;
    }
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            compiler->dialect = MIN(compiler->dialect, compiler->tools[stage].dialect);
    return true;
}

Compiler compiler_copy(const Compiler *compiler)
{
    Compiler copy = *compiler;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        copy.tools[stage] = tool_copy(&compiler->tools[stage]);
    return copy;
}

void compiler_close(Compiler *compiler)
{
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        tool_close(&compiler->tools[stage]);
}

bool compiler_has_engine(const Compiler *compiler, Engine engine)
{
    for (uint32_t i = 0; i < compiler->engine_count; i++)
        if (compiler->engines[i] == engine)
            return true;
    return false;
}

CompilerCommands compiler_commands(const Compiler *compiler)
{
    CompilerCommands commands;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        commands.stages[stage] = compiler->tools[stage].command.bytes;
    return commands;
}

void compiler_version(const Compiler *compiler, Text *out)
{
    if (!compiler->traits.starts_process)
        text_add(out, "assay " ASSAY_VERSION);
    else
        tool_version(&compiler->tools[compiler->backend ? STAGE_BACKEND : STAGE_OPTIMIZER], out);
}

void compiler_limit_time(Compiler *compiler, double own_seconds, double tool_seconds)
{
    compiler->seconds = MIN(compiler->seconds, own_seconds);
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        compiler->tools[stage].seconds = MIN(compiler->tools[stage].seconds, tool_seconds);
}

Architecture compiler_target(const Compiler *compiler, const Module *m)
{
    Architecture stated = module_architecture(m);
    bool is_known = stated == ARCH_X86_64 || stated == ARCH_AARCH64;
    return compiler->follows_triple && is_known ? stated : compiler->architecture;
}

void compiler_print(const Compiler *compiler, Text *out, const Module *m)
{
    Module retargeted = *m;
    Architecture target = compiler_target(compiler, m);
    if (target && !m->unsupported && !module_is_narrow(m)) {
        retargeted.layout_text = llc_data_layout(target, compiler->tools[STAGE_BACKEND].dialect);
        retargeted.triple = module_architecture(m) == target ? m->triple : llc_triple(target);
        m = &retargeted;
    }
    const Tool *first = &compiler->tools[compiler->optimizer ? STAGE_OPTIMIZER : STAGE_BACKEND];
    if (first->typed_pointers && can_print_typed(m))
        print_module_typed(out, m);
    else
        print_module_for(out, m, compiler->dialect ? compiler->dialect : NEWEST_DIALECT);
}

const char *stage_name(Stage stage)
{
    static const char *const names[COMPILER_STAGES] = {"optimizer", "backend"};
    return names[stage];
}

bool commands_are_given(CompilerCommands commands)
{
    return !commands_are_equal(commands, (CompilerCommands){0});
}

bool commands_are_equal(CompilerCommands a, CompilerCommands b)
{
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++) {
        const char *x = a.stages[stage], *y = b.stages[stage];
        if (x && y ? strcmp(x, y) != 0 : x != y)
            return false;
    }
    return true;
}

void commands_print_options(Text *out, CompilerCommands commands)
{
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++) {
        if (commands.stages[stage]) {
            text_format(out, " --%s ", stage_name(stage));
            shell_quote(out, commands.stages[stage]);
        }
    }
}

static const char *key_of(char key[MAX_KEY], const char *prefix, Stage stage)
{
    snprintf(key, MAX_KEY, "%s%s", prefix, stage_name(stage));
    return key;
}

void commands_to_json(json_t *object, const char *prefix, CompilerCommands commands)
{
    char key[MAX_KEY];
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            json_object_set_new(object, key_of(key, prefix, stage),
                                json_c_string(commands.stages[stage]));
}

CompilerCommands commands_from_json(const json_t *object, const char *prefix)
{
    char key[MAX_KEY];
    CompilerCommands commands;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        commands.stages[stage] =
            json_string_value(json_object_get(object, key_of(key, prefix, stage)));
    return commands;
}
