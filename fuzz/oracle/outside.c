/* Runs an outside optimizer. Its version is found by asking it to read syntax that each release of
 * LLVM added, so a wrapper script or a fork is judged like the `opt` that it is built on. */
#include "fuzz/oracle/outside.h"

#include "fuzz/oracle/import.h"
#include "host/clock.h"
#include "host/process.h"
#include "optimizer/ir/text/read.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>

enum { MAX_DETAIL = 200, FIRST_WITH_FIXPOINT_OPTION = 18 };

#define DEFAULT_SECONDS 60.0
#define PROBE_SECONDS 10.0

/* A run may take this many times as long as an empty one before it is said to hang. */
#define PATIENCE 100.0
#define SECONDS_PER_JOINED_MODULE 0.05

#define PLAIN_PROBE "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"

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

/* The line of `errors` that says most about what went wrong. */
static void add_telling_line(Text *out, const Text *errors)
{
    static const char *const markers[] = {"Assertion ", "LLVM ERROR", "UNREACHABLE", "error"};
    const char *all = text_string(errors), *line = NULL;
    for (size_t i = 0; !line && i < COUNT_OF(markers); i++)
        line = strstr(all, markers[i]);
    line = line ? line : all;
    text_append(out, line, MIN(strcspn(line, "\n"), MAX_DETAIL));
}

/* LLVM's stack dump names the pass, and is otherwise the same for every crash. */
static void describe_crash(Text *out, const ProcessResult *result)
{
    const char *errors = text_string(&result->errors);
    text_add(out, result->end == PROCESS_SIGNALLED ? strsignal(result->code) : "invalid IR");
    if (result->errors.length && strncmp(errors, "PLEASE submit", strlen("PLEASE submit")) != 0) {
        text_add(out, ": ");
        add_telling_line(out, &result->errors);
    }
    const char *pass = NULL;
    for (const char *next = errors; (next = strstr(next, "Running pass ")); next++)
        pass = next + strlen("Running pass ");
    if (pass)
        text_format(out, " in pass %.*s", (int)MIN(strcspn(pass + 1, "\"'<(\n"), MAX_DETAIL),
                    pass + 1);
}

static OutsideEnd classify(const ProcessResult *result, Text *detail)
{
    const char *errors = text_string(&result->errors);
    if (result->end == PROCESS_TIMED_OUT) {
        text_add(detail, "the optimizer does not finish");
        return OUTSIDE_HUNG;
    }
    /* Missing a fixpoint is a missed optimization, and an interrupt is the user's doing. */
    bool signalled = result->end == PROCESS_SIGNALLED && result->code != SIGINT &&
                     !strstr(errors, "did not reach a fixpoint");
    if (signalled || strstr(errors, "Broken module found") ||
        strstr(errors, "Broken function found")) {
        describe_crash(detail, result);
        return OUTSIDE_CRASHED;
    }
    /* A pipeline's exit code is only that of its last command. */
    if (result->code)
        text_format(detail, "the optimizer exits with %d", result->code);
    else
        text_add(detail, "the optimizer writes nothing to standard output");
    if (result->errors.length) {
        text_add(detail, ": ");
        add_telling_line(detail, &result->errors);
    }
    return OUTSIDE_REFUSED;
}

static OutsideEnd run_on_text(const Outside *outside, const Text *text, Module **target,
                              Text *detail)
{
    ProcessResult result = {0};
    OutsideEnd end = OUTSIDE_UNREADABLE;
    Diagnostic error;
    bool ill_formed = false;
    if (!process_run_shell(text_string(&outside->command), text, outside->seconds, &result) ||
        !result.output.length)
        end = classify(&result, detail);
    else if (strncmp(text_string(&result.output), "BC\xc0\xde", 4) == 0)
        text_add(detail, "the optimizer writes bitcode; give it -S");

    else if ((*target = read_module_to_judge(result.output.bytes, result.output.length, &error,
                                             &ill_formed)))
        end = OUTSIDE_OPTIMIZED;
    else
        text_format(detail, "%sline %u of the optimizer's output: %s",
                    ill_formed ? "invalid IR at " : "", error.line, error.message);
    process_result_free(&result);
    return ill_formed ? OUTSIDE_CRASHED : end;
}

static OutsideEnd probe(const Outside *outside, const char *source, Text *detail)
{
    Text text = {0}, unwanted = {0};
    text_add(&text, source);
    Module *target = NULL;
    OutsideEnd end = run_on_text(outside, &text, &target, detail ? detail : &unwanted);
    module_free(target);
    text_free(&text);
    text_free(&unwanted);
    return end;
}

static bool starts_word(const char *command, const char *at, const char *word)
{
    bool inside = at > command && (isalnum((unsigned char)at[-1]) || at[-1] == '-');
    return !inside && strncmp(at, word, strlen(word)) == 0;
}

static Text with_opaque_pointers(const char *command)
{
    Text edited = {0};
    for (const char *c = command; *c;) {
        size_t length = starts_word(command, c, "opt") ? 3 + strspn(c + 3, "-.0123456789") : 0;
        bool is_program = length && (c[length] == ' ' || !c[length]);
        text_append(&edited, c, MAX(length, 1));
        c += MAX(length, 1);
        if (is_program)
            text_add(&edited, " -opaque-pointers");
    }
    return edited;
}

void outside_print(const Outside *outside, Text *out, const Module *m)
{
    if (outside && outside->typed_pointers && can_print_typed(m))
        print_module_typed(out, m);
    else
        print_module_for(out, m, outside ? outside->dialect : NEWEST_DIALECT);
}

static OutsideRun run_once(const Outside *outside, const Module *m)
{
    OutsideRun run = {0};
    Text text = {0};
    outside_print(outside, &text, m);
    Outside chosen = *outside;
    bool needs_flag = outside->typed_pointers && !can_print_typed(m);
    if (needs_flag)
        chosen.command = with_opaque_pointers(outside->command.bytes);
    Diagnostic error;
    run.source = read_module(text_string(&text), text.length, &error);
    if (!run.source)
        internal_error("cannot read what was printed, at line %u: %s", error.line, error.message);
    run.end = run_on_text(&chosen, &text, &run.target, &run.detail);
    if (needs_flag)
        text_free(&chosen.command);
    text_free(&text);
    return run;
}

/* On a busy machine everything is slow, so a timeout is believed only if an empty run is quick. */
OutsideRun outside_run(const Outside *outside, const Module *m)
{
    OutsideRun run = run_once(outside, m);
    /* A scheduler or a user may have killed it, so such an end must happen twice. */
    if (run.end == OUTSIDE_CRASHED && (strstr(run.detail.bytes, strsignal(SIGTERM)) ||
                                       strstr(run.detail.bytes, strsignal(SIGKILL)))) {
        outside_run_free(&run);
        run = run_once(outside, m);
    }
    if (run.end != OUTSIDE_HUNG || outside->always_hangs)
        return run;
    Outside patient = *outside;
    double start = wall_seconds();
    probe(outside, PLAIN_PROBE, NULL);
    patient.seconds = MIN(PATIENCE * (wall_seconds() - start), DEFAULT_SECONDS);
    if (patient.seconds <= outside->seconds)
        return run;
    outside_run_free(&run);
    return run_once(&patient, m);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool can_join(Module *const *modules, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (!same_text(modules[i]->layout_text, modules[0]->layout_text) ||
            !same_text(modules[i]->triple, modules[0]->triple))
            return false;
    return true;
}

static Module *part_of(const Module *joined, const Module *part)
{
    Module *m = module_new_like(joined);
    module_import(m, joined, part);
    return m;
}

static bool run_joined(const Outside *outside, Module *const *modules, uint32_t count,
                       OutsideRun *runs)
{
    Module *joined = module_new_like(modules[0]);
    for (uint32_t i = 0; i < count; i++)
        module_import(joined, modules[i], modules[i]);
    Outside patient = *outside;
    patient.seconds += count * SECONDS_PER_JOINED_MODULE;
    OutsideRun all = run_once(&patient, joined);
    bool optimized = all.end == OUTSIDE_OPTIMIZED;
    for (uint32_t i = 0; optimized && i < count; i++)
        runs[i] = (OutsideRun){OUTSIDE_OPTIMIZED, part_of(all.source, modules[i]),
                               part_of(all.target, modules[i])};
    outside_run_free(&all);
    module_free(joined);
    return optimized;
}

void outside_run_batch(const Outside *outside, Module *const *modules, uint32_t count,
                       OutsideRun *runs)
{
    if (count == 1) {
        *runs = outside_run(outside, *modules);
    } else if (!can_join(modules, count) || !run_joined(outside, modules, count, runs)) {
        uint32_t half = count / 2;
        outside_run_batch(outside, modules, half, runs);
        outside_run_batch(outside, modules + half, count - half, runs + half);
    }
}

void outside_run_free(OutsideRun *run)
{
    module_free(run->source);
    module_free(run->target);
    text_free(&run->detail);
    *run = (OutsideRun){0};
}

/* Probing */

/* Keeps `edited` as the command only if it then optimizes `source`. */
static void try_command(Outside *outside, Text edited, const char *source)
{
    Text original = outside->command;
    outside->command = edited;
    if (edited.length != original.length && probe(outside, source, NULL) == OUTSIDE_OPTIMIZED) {
        text_free(&original);
        return;
    }
    outside->command = original;
    text_free(&edited);
}

static Text without_fixpoint_check(const char *command)
{
    static const char pass[] = "instcombine";
    Text edited = {0};
    char quote = 0;
    for (const char *c = command; *c;) {
        if (starts_word(command, c, pass) && strchr(" ,)'\"", c[strlen(pass)])) {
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

static Dialect find_dialect(const Outside *outside)
{
    Dialect reads = OLDEST_DIALECT, refuses = NEWEST_DIALECT + 1;
    for (Dialect tried = NEWEST_DIALECT; reads + 1 < refuses; tried = (reads + refuses) / 2) {
        if (probe(outside, probes[tried - OLDEST_DIALECT], NULL) == OUTSIDE_REFUSED)
            refuses = tried;
        else
            reads = tried;
    }
    return reads;
}

bool outside_open(Outside *outside, const char *command, Diagnostic *error)
{
    *outside = (Outside){.seconds = PROBE_SECONDS};
    text_add(&outside->command, command);
    Text detail = {0};
    OutsideEnd end = probe(outside, PLAIN_PROBE, &detail);
    bool usable = end != OUTSIDE_REFUSED && end != OUTSIDE_UNREADABLE;
    if (!usable) {
        diagnose(error, 0, 0, "--optimizer must turn IR on standard input into IR, but %s",
                 text_string(&detail));
        outside_close(outside);
    }
    text_free(&detail);
    if (!usable)
        return false;

    outside->dialect = end == OUTSIDE_OPTIMIZED ? find_dialect(outside) : NEWEST_DIALECT;
    outside->typed_pointers =
        outside->dialect == OLDEST_DIALECT && probe(outside, probes[0], NULL) == OUTSIDE_REFUSED;

    if (outside->dialect >= FIRST_WITH_FIXPOINT_OPTION && strstr(command, "passes"))
        try_command(outside, without_fixpoint_check(command), PLAIN_PROBE);
    outside->always_hangs = end == OUTSIDE_HUNG;
    outside->seconds = outside->always_hangs ? PROBE_SECONDS : DEFAULT_SECONDS;
    return true;
}

Outside outside_with_command(const Outside *outside, const char *command)
{
    Outside copy = *outside;
    copy.command = (Text){0};
    text_add(&copy.command, command);
    return copy;
}

void outside_close(Outside *outside)
{
    text_free(&outside->command);
}
