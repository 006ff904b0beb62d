/* Finds the fault in llc: the options that it takes, the pass that brings it, and whether the other
 * instruction selectors have it too. */
#include "fuzz/reduce/reducer.h"

#include "fuzz/compilers/llc_command.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_CAUSE = 48, EVERY_PASS = 1 << 30 };

static const char *command_of(const Reducer *r)
{
    return r->best->compiler.tools[STAGE_BACKEND].command.bytes;
}

/* Without these the command would write something else, or leave the target to the file. */
static bool is_needed(const char *command, LlcOption option)
{
    static const char *const names[] = {"mtriple", "march", "filetype", "o", "opaque-pointers"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (llc_option_is(command, option, names[i]))
            return true;
    return false;
}

bool llc_shrink_options(Reducer *r)
{
    LlcOptions options = {0};
    bool changed = false;
    llc_options(command_of(r), &options);
    while (options.count && !reducer_is_stopped(r)) {
        LlcOption option = VEC_POP(&options);
        if (is_needed(command_of(r), option))
            continue;
        Text shorter = llc_without(command_of(r), option);
        changed |= reducer_try_command(r, STAGE_BACKEND, shorter.bytes);
        text_free(&shorter);
    }
    VEC_FREE(&options);
    return changed;
}

typedef enum Behaviour { BEHAVES_WELL, BEHAVES_ALIKE, REFUSES, BEHAVIOUR_COUNT } Behaviour;

/* Frees `command`. `messages`, if not NULL, gets what the command says. */
static Behaviour behaviour_under(const Reducer *r, Text command, Text *messages)
{
    Compiler other = compiler_copy(&r->best->compiler);
    tool_set_command(&other.tools[STAGE_BACKEND], command.bytes);
    const Compiler *blamed = oracle_swap_compiler(r->oracle, &other);
    Explanation explanation = {0};
    Failure seen = {0};
    bool alike = oracle_explain(r->oracle, (Unit){r->best->module}, &r->best->failure, &seen,
                                &explanation) ||
                 (failure_has_witness(&seen) && failure_has_witness(&r->best->failure));
    Behaviour behaviour = alike                              ? BEHAVES_ALIKE
                          : explanation.refused || seen.kind ? REFUSES
                                                             : BEHAVES_WELL;
    if (messages)
        text_add(messages, text_string(&explanation.messages));
    explanation_free(&explanation);
    failure_free(&seen);
    oracle_swap_compiler(r->oracle, blamed);
    compiler_close(&other);
    text_free(&command);
    return behaviour;
}

static Behaviour behaviour_within(const Reducer *r, uint32_t passes, Text *messages)
{
    char option[32];
    snprintf(option, sizeof option, "-opt-bisect-limit=%u", passes);
    return behaviour_under(r, llc_with(command_of(r), option), messages);
}

/* The name in "BISECT: running pass (7) NAME on function (f)", or NULL. */
static const char *find_pass(const Text *messages, uint32_t number)
{
    char lead[48];
    snprintf(lead, sizeof lead, "BISECT: running pass (%u) ", number);
    const char *line = strstr(text_string(messages), lead);
    return line ? line + strlen(lead) : NULL;
}

/* Adds nothing if the failure needs none of the passes that can be skipped. */
static void add_guilty_pass(const Reducer *r, Text *name)
{
    Text messages = {0};
    uint32_t low = 0, high = 0;
    if (behaviour_within(r, 0, NULL) != BEHAVES_ALIKE &&
        behaviour_within(r, EVERY_PASS, &messages) == BEHAVES_ALIKE)
        while (find_pass(&messages, high + 1))
            high++;
    while (low + 1 < high) {
        uint32_t middle = low + (high - low) / 2;
        *(behaviour_within(r, middle, NULL) == BEHAVES_ALIKE ? &high : &low) = middle;
    }
    const char *pass = high ? find_pass(&messages, high) : NULL;
    const char *end = pass ? strstr(pass, " on ") : NULL;
    if (end)
        text_append(name, pass, MIN((size_t)(end - pass), strcspn(pass, "\n")));
    text_free(&messages);
}

static void add_other_selectors(const Reducer *r, LlcSelector own, Text *out)
{
    static const char *const verdicts[BEHAVIOUR_COUNT] = {"is right", "fails too",
                                                          "cannot compile it"};
    const char *separator = "; ";
    for (LlcSelector selector = 0; selector < SELECTOR_COUNT; selector++) {
        if (selector == own)
            continue;
        text_format(out, "%s%s %s", separator, llc_selector_name(selector),
                    verdicts[behaviour_under(r, llc_with_selector(command_of(r), selector), NULL)]);
        separator = ", ";
    }
}

static void add_to_cause(Text *cause, const char *words)
{
    for (bool starts = cause->length; *words && cause->length < MAX_CAUSE; words++) {
        bool counts = isalnum((unsigned char)*words) || *words == '_';
        if (counts && starts)
            text_add_char(cause, '-');
        if (counts)
            text_add_char(cause, (char)tolower((unsigned char)*words));
        starts = !counts;
    }
}

static void blame_within_llc(const Reducer *r, Architecture architecture, Blame *blame)
{
    LlcSelector selector = llc_selector(command_of(r), architecture);
    Text pass = {0};
    /* A crash names its own pass, and each run of a hang takes long. */
    if (failure_is_wrong_code(&r->best->failure))
        add_guilty_pass(r, &pass);
    text_format(&blame->text, ", %s%s%s", llc_selector_name(selector), pass.length ? ", pass " : "",
                text_string(&pass));
    bool selects = !pass.length || strstr(pass.bytes, "Instruction Selection");
    add_to_cause(&blame->cause, selects ? llc_selector_name(selector) : pass.bytes);
    if (r->best->failure.kind != FAILURE_HANG)
        add_other_selectors(r, selector, &blame->text);
    text_free(&pass);
}

void llc_blame(const Reducer *r, Blame *blame)
{
    Architecture architecture = compiler_target(&r->best->compiler, r->best->module);
    const char *target = engine_name(architecture == ARCH_X86_64 ? ENGINE_X86_64 : ENGINE_AARCH64);
    text_format(&blame->text, "the outside back end for %s", target);
    add_to_cause(&blame->cause, target);
    LlcOptions options = {0};
    if (llc_options(command_of(r), &options))
        blame_within_llc(r, architecture, blame);
    VEC_FREE(&options);
    Explanation explanation = {.wants_driver = true};
    oracle_explain(r->oracle, (Unit){r->best->module}, &r->best->failure, NULL, &explanation);
    text_add(&blame->code, text_string(&explanation.code));
    text_add(&blame->driver, text_string(&explanation.driver));
    explanation_free(&explanation);
}
