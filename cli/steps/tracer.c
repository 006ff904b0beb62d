#include "cli/steps/tracer.h"

#include "fuzz/compilers/compiler.h"
#include "host/process.h"

#include <string.h>
#include <sys/stat.h>

#define VERSION_SECONDS 60.0

static bool is_named(const char *word, const char *name)
{
    const char *base = basename(word);
    return word_starts_with(base, name) &&
           !base[strlen(name) + strspn(base + strlen(name), "+-.0123456789")];
}

/* Without one of the three names, the first word is taken for a wrapper. */
static void split_at_program(Tracer *tracer, Arena *arena, const char *command)
{
    bool is_operator, met_operator = false;
    const char *rest = command;
    for (const char *word; (word = shell_next_word(arena, &rest, &is_operator));) {
        bool is_known = is_named(word, "opt") || is_named(word, "clang") || is_named(word, "rustc");
        if (is_known || (!tracer->program && !is_operator && !strchr(word, '='))) {
            tracer->program = word;
            tracer->tail = rest;
            tracer->follows_pipe = met_operator;
        }
        met_operator |= is_operator;
        if (is_known)
            break;
    }
    if (tracer->program)
        tracer->head = arena_string(arena, command, (size_t)(tracer->tail - command));
}

static bool tail_has(const Tracer *tracer, const char *wanted)
{
    Arena arena = {0};
    bool is_operator = false, found = false;
    const char *rest = tracer->tail;
    for (const char *word;
         !found && !is_operator && (word = shell_next_word(&arena, &rest, &is_operator));)
        found = !strcmp(word, wanted);
    arena_free(&arena);
    return found;
}

static const char *ask(const Tracer *tracer, Arena *arena, const char *option)
{
    ProcessResult result;
    process_run_shell(arena_format(arena, "%s %s", tracer->head, option), NULL, VERSION_SECONDS,
                      &result);
    const char *answer = arena_string(arena, result.output.bytes, result.output.length);
    process_result_free(&result);
    return answer;
}

bool tracer_open(Tracer *tracer, Arena *arena, const char *command)
{
    *tracer = (Tracer){0};
    split_at_program(tracer, arena, command);
    if (!tracer->program)
        return false;
    const char *version = ask(tracer, arena, "--version");
    tracer->kind = word_starts_with(version, "rustc ") ? TRACER_RUSTC
                   : strstr(version, "clang version")  ? TRACER_CLANG
                                                       : TRACER_OPT;
    if (tracer->kind == TRACER_RUSTC)
        version = ask(tracer, arena, "-vV");
    const char *at =
        strstr(version, tracer->kind == TRACER_CLANG ? "clang version" : "LLVM version");
    if (!at)
        return false;
    unsigned long major = strtoul(at + strcspn(at, "0123456789"), NULL, 10);
    tracer->dialect = (Dialect)MAX(MIN(major, NEWEST_DIALECT), OLDEST_DIALECT);
    tracer->takes_ir =
        tracer->kind == TRACER_OPT || (tracer->kind == TRACER_CLANG && tail_has(tracer, "-"));
    struct stat file = {0};
    const char *path = program_path(arena, tracer->program);
    if (path)
        stat(path, &file);
    tracer->identity = arena_format(arena, "%s %lld %lld", version, (long long)file.st_size,
                                    (long long)file.st_mtime);
    return true;
}

static void add_output_options(Text *out, const Tracer *tracer, const char *scratch)
{
    switch (tracer->kind) {
    case TRACER_OPT: text_add(out, tail_has(tracer, "-S") ? "" : " -S"); break;
    case TRACER_CLANG: text_add(out, " -S -emit-llvm -fno-discard-value-names -o -"); break;
    case TRACER_RUSTC:
        text_add(out, " -Ccodegen-units=1 --emit=llvm-ir=");
        shell_quote(out, scratch);
        text_add(out, "/output.ll --out-dir ");
        shell_quote(out, scratch);
        break;
    }
}

Text tracer_command(const Tracer *tracer, Words options, Words llvm_options, const char *scratch)
{
    static const char *const prefixes[] = {
        [TRACER_OPT] = " ", [TRACER_CLANG] = " -mllvm ", [TRACER_RUSTC] = " -Cllvm-args="};
    Text command = {0};
    text_add(&command, tracer->head);
    shell_add_words(&command, options);
    for (uint32_t i = 0; i < llvm_options.count; i++) {
        text_add(&command, prefixes[tracer->kind]);
        shell_quote(&command, llvm_options.items[i]);
    }
    add_output_options(&command, tracer, scratch);
    text_format(&command, " %s", tracer->tail);
    if (tracer->kind == TRACER_RUSTC) {
        text_add(&command, " && cat ");
        shell_quote(&command, scratch);
        text_add(&command, "/output.ll");
    }
    if (tracer->kind == TRACER_OPT)
        command_forgive_missed_fixpoints(&command, tracer->dialect);
    return command;
}
