/* Runs a tool. Its version is found by asking it to read syntax that each release of LLVM added, so
 * a wrapper script or a fork is judged like the LLVM that it is built on. */
#include "fuzz/compilers/tool.h"

#include "fuzz/compilers/diagnosis.h"
#include "host/clock.h"
#include "host/words.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

#define DEFAULT_SECONDS 60.0
#define PROBE_SECONDS 10.0
#define VERSION_SECONDS 5.0

enum { MAX_VERSION = 120 };

/* A run may take this many times as long as an empty one before it is said to hang. */
#define PATIENCE 100.0

/* What each version reads and the one before it does not. */
static const char *const probes[NEWEST_DIALECT - OLDEST_DIALECT + 1] = {
    "define ptr @f(ptr %p) {\n  ret ptr %p\n}\n",
    "define void @f() uwtable(sync) {\n  ret void\n}\n",
    "define void @f() memory(none) {\n  ret void\n}\n",
    "define void @f(float nofpclass(nan) %x) {\n  ret void\n}\n",
    "define i8 @f(i8 %x) {\n  %y = or disjoint i8 %x, 1\n  ret i8 %y\n}\n",
    "define i8 @f(i16 %x) {\n  %y = trunc nuw i16 %x to i8\n  ret i8 %y\n}\n",
    "define i1 @f(i8 %x) {\n  %y = icmp samesign ult i8 %x, 1\n  ret i1 %y\n}\n",
    "define void @f(ptr captures(none) %p) {\n  ret void\n}\n",
    "define i64 @f(ptr %p) {\n  %a = ptrtoaddr ptr %p to i64\n  ret i64 %a\n}\n",
};

bool command_has_word_at(const char *command, const char *at, const char *word)
{
    bool inside = at > command && (isalnum((unsigned char)at[-1]) || at[-1] == '-');
    return !inside && strncmp(at, word, strlen(word)) == 0;
}

static Text with_opaque_pointers(const char *command)
{
    Text edited = {0};
    for (const char *c = command; *c;) {
        bool named =
            command_has_word_at(command, c, "opt") || command_has_word_at(command, c, "llc");
        size_t length = named ? 3 + strspn(c + 3, "-.0123456789") : 0;
        bool is_program = length && (c[length] == ' ' || !c[length]);
        text_append(&edited, c, MAX(length, 1));
        c += MAX(length, 1);
        if (is_program)
            text_add(&edited, " -opaque-pointers");
    }
    return edited;
}

static ToolRun run_once(const Tool *tool, const char *command, const Text *input, double seconds)
{
    /* Naming a crash's frames takes LLVM twenty times as long as the run. */
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", false);
    ProcessResult result;
    process_run_shell(command, input, seconds, &result);
    /* A scheduler or a user may have killed it, so such an end must happen twice. */
    if (result.end == PROCESS_SIGNALLED && (result.code == SIGTERM || result.code == SIGKILL)) {
        process_result_free(&result);
        process_run_shell(command, input, seconds, &result);
    }
    ToolRun run = {.output = result.output, .errors = result.errors};
    run.end = diagnose_tool(tool->role, &result, &run.detail);
    return run;
}

static ToolRun probe(const Tool *tool, const char *source)
{
    Text text = {0};
    text_add(&text, source);
    ToolRun run = run_once(tool, tool->command.bytes, &text, tool->seconds);
    text_free(&text);
    return run;
}

bool tool_accepts(const Tool *tool, const char *source)
{
    ToolRun run = probe(tool, source);
    tool_run_free(&run);
    return run.end == TOOL_SUCCEEDED;
}

/* On a busy machine everything is slow, so a timeout is believed only if an empty run is quick. */
static ToolRun run_patiently(const Tool *tool, const char *command, const Text *input)
{
    ToolRun run = run_once(tool, command, input, tool->seconds);
    if (run.end != TOOL_HUNG || tool->always_hangs || tool->is_hasty)
        return run;
    double start = wall_seconds();
    tool_accepts(tool, PLAIN_MODULE);
    double seconds = MIN(PATIENCE * (wall_seconds() - start), DEFAULT_SECONDS);
    if (seconds <= tool->seconds)
        return run;
    tool_run_free(&run);
    return run_once(tool, command, input, seconds);
}

ToolRun tool_run(const Tool *tool, const Text *input, bool opaque_pointers)
{
    Text edited = opaque_pointers ? with_opaque_pointers(tool->command.bytes) : (Text){0};
    ToolRun run = run_patiently(tool, opaque_pointers ? edited.bytes : tool->command.bytes, input);
    text_free(&edited);
    return run;
}

void tool_run_free(ToolRun *run)
{
    text_free(&run->output);
    text_free(&run->errors);
    text_free(&run->detail);
}

static bool rejects_dialect(const Tool *tool, Dialect dialect)
{
    ToolRun run = probe(tool, probes[dialect - OLDEST_DIALECT]);
    tool_run_free(&run);
    return tool_gave_error(&run);
}

static Dialect find_dialect(const Tool *tool)
{
    Dialect reads = OLDEST_DIALECT, rejects = NEWEST_DIALECT + 1;
    for (Dialect tried = NEWEST_DIALECT; reads + 1 < rejects; tried = (reads + rejects) / 2) {
        if (rejects_dialect(tool, tried))
            rejects = tried;
        else
            reads = tried;
    }
    return reads;
}

ToolRun tool_open(Tool *tool, const char *role)
{
    tool->role = role;
    tool->seconds = PROBE_SECONDS;
    ToolRun run = probe(tool, PLAIN_MODULE);
    tool->dialect = run.end == TOOL_SUCCEEDED ? find_dialect(tool) : NEWEST_DIALECT;
    tool->typed_pointers = tool->dialect == OLDEST_DIALECT && rejects_dialect(tool, OLDEST_DIALECT);
    tool->always_hangs = run.end == TOOL_HUNG;
    tool->seconds = tool->always_hangs ? PROBE_SECONDS : DEFAULT_SECONDS;
    return run;
}

/* The word that names opt or llc, or else the first that sets no variable. */
static const char *program_of(Arena *arena, const char *command)
{
    const char *first = NULL;
    bool is_operator;
    for (const char *word; (word = shell_next_word(arena, &command, &is_operator));) {
        const char *name = basename(word);
        bool is_llvm = word_starts_with(name, "opt") || word_starts_with(name, "llc");
        if (is_llvm && !name[3 + strspn(name + 3, "-.0123456789")])
            return word;
        if (!first && !is_operator && !strchr(word, '='))
            first = word;
    }
    return first;
}

/* A wrapper that ignores the option prints IR or nothing, which has no such line. */
void tool_version(const Tool *tool, Text *out)
{
    Arena arena = {0};
    const char *program = program_of(&arena, tool->command.bytes), *chosen = NULL;
    ProcessResult result = {0};
    if (program && !tool->always_hangs &&
        process_run((const char *[]){program, "--version", NULL}, NULL, VERSION_SECONDS, &result)) {
        char *rest = result.output.bytes;
        for (const char *line; !chosen && (line = strsep(&rest, "\r\n"));)
            for (const char *dot = line; !chosen && (dot = strchr(dot, '.')); dot++)
                if (dot > line && isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]))
                    chosen = line + strspn(line, " \t");
    }
    if (chosen)
        text_format(out, "%.*s", MAX_VERSION, chosen);
    else
        text_format(out, "unstated; it reads the IR of LLVM %u", tool->dialect);
    process_result_free(&result);
    arena_free(&arena);
}

void tool_set_command(Tool *tool, const char *command)
{
    Text old = tool->command;
    tool->command = (Text){0};
    text_add(&tool->command, command);
    text_free(&old);
}

Tool tool_copy(const Tool *tool)
{
    Tool copy = *tool;
    copy.command = (Text){0};
    if (tool->command.bytes)
        tool_set_command(&copy, tool->command.bytes);
    return copy;
}

void tool_close(Tool *tool)
{
    text_free(&tool->command);
}
