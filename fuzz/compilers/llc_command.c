#include "fuzz/compilers/llc_command.h"

#include <ctype.h>
#include <string.h>

enum { FIRST_WITH_ALIGNED_I128 = 18 };

#define BLANKS " \t"
#define COMMAND_ENDS "|;&<>()\n"

static size_t word_end(const char *command, size_t at)
{
    char quote = 0;
    for (char c; (c = command[at]) && (quote || !strchr(BLANKS COMMAND_ENDS, c)); at++) {
        if (c == '\\' && quote != '\'' && command[at + 1])
            at++;
        else if (c == quote)
            quote = 0;
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
    }
    return at;
}

/* "llc", "llc-22" or "/opt/llvm/bin/llc" */
static bool names_llc(const char *word, size_t length)
{
    while (length &&
           (isdigit((unsigned char)word[length - 1]) || strchr("-.'\"", word[length - 1])))
        length--;
    return length >= 3 && strncmp(word + length - 3, "llc", 3) == 0 &&
           (length == 3 || strchr("/'\"", word[length - 4]));
}

/* Just past the word that names llc, or 0. */
static size_t find_llc(const char *command)
{
    for (size_t at = 0; command[at += strspn(command + at, BLANKS COMMAND_ENDS)];) {
        size_t start = at;
        at = word_end(command, start);
        if (names_llc(command + start, at - start))
            return at;
    }
    return 0;
}

bool llc_options(const char *command, LlcOptions *options)
{
    size_t at = find_llc(command);
    if (!at)
        return false;
    for (;;) {
        size_t start = at + strspn(command + at, BLANKS);
        at = word_end(command, start);
        bool redirects = command[at] == '>' && isdigit((unsigned char)command[start]);
        if (at == start || redirects)
            return true;
        /* An option's value may be the next word. */
        if (options->count && (command[start] != '-' || at == start + 1))
            VEC_LAST(options).end = at;
        else
            VEC_PUSH(options, (LlcOption){start, at});
    }
}

bool llc_option_is(const char *command, LlcOption option, const char *name)
{
    const char *word = command + option.start + strspn(command + option.start, "-");
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 &&
           (word + length == command + option.end || strchr("=" BLANKS, word[length]));
}

/* The value of the last such option: "" for none, and NULL if there is no such option. */
static const char *find_option(const char *command, const char *name)
{
    LlcOptions options = {0};
    const char *value = NULL;
    llc_options(command, &options);
    for (uint32_t i = 0; i < options.count; i++) {
        if (!llc_option_is(command, options.items[i], name))
            continue;
        value = strstr(command + options.items[i].start, name) + strlen(name);
        value = *value == '=' ? value + 1 : "";
    }
    VEC_FREE(&options);
    return value;
}

static bool is_on(const char *value)
{
    return value && *value != '0' && tolower((unsigned char)*value) != 'f';
}

Text llc_with(const char *command, const char *added)
{
    Text edited = {0};
    LlcOptions options = {0};
    if (llc_options(command, &options)) {
        size_t end = options.count ? VEC_LAST(&options).end : find_llc(command);
        text_format(&edited, "%.*s %s%s", (int)end, command, added, command + end);
    }
    VEC_FREE(&options);
    return edited;
}

Text llc_without(const char *command, LlcOption option)
{
    Text edited = {0};
    text_format(&edited, "%.*s%s", (int)option.start - 1, command, command + option.end);
    return edited;
}

const char *llc_selector_name(LlcSelector selector)
{
    static const char *const names[SELECTOR_COUNT] = {"SelectionDAG", "FastISel", "GlobalISel"};
    return names[selector];
}

LlcSelector llc_selector(const char *command, Architecture architecture)
{
    const char *fast = find_option(command, "fast-isel"), *level = find_option(command, "O");
    const char *global = find_option(command, "global-isel");
    bool unoptimized = find_option(command, "O0") || (level && *level == '0');
    if (is_on(fast))
        return SELECTOR_FAST;
    if (global ? is_on(global) : unoptimized && architecture == ARCH_AARCH64)
        return SELECTOR_GLOBAL;
    return unoptimized && !fast ? SELECTOR_FAST : SELECTOR_DAG;
}

Text llc_with_selector(const char *command, LlcSelector selector)
{
    static const char *const choices[SELECTOR_COUNT] = {
        "-fast-isel=0 -global-isel=0", "-fast-isel -global-isel=0", "-global-isel"};
    Text plain = {0};
    LlcOptions options = {0};
    text_add(&plain, command);
    llc_options(command, &options);
    while (options.count) {
        LlcOption option = VEC_POP(&options);
        if (llc_option_is(command, option, "fast-isel") ||
            llc_option_is(command, option, "global-isel")) {
            Text shorter = llc_without(plain.bytes, option);
            text_free(&plain);
            plain = shorter;
        }
    }
    Text edited = llc_with(plain.bytes, choices[selector]);
    VEC_FREE(&options);
    text_free(&plain);
    return edited;
}

Text llc_writing_objects(const char *command)
{
    return find_option(command, "filetype") ? (Text){0} : llc_with(command, "-filetype=obj");
}

Text llc_falling_back(const char *command)
{
    if (!is_on(find_option(command, "global-isel")) || find_option(command, "global-isel-abort"))
        return (Text){0};
    return llc_with(command, "-global-isel-abort=2");
}

void llc_list_fallbacks(const Text *messages, const Module *m, IdList *functions)
{
    static const char warning[] = "Instruction selection used fallback path for ";
    for (const char *at = text_string(messages); (at = strstr(at, warning));) {
        at += strlen(warning);
        SymbolId id = module_find_bytes(m, at, strcspn(at, "\n"));
        if (id)
            VEC_PUSH(functions, id);
    }
}

const char *llc_triple(Architecture architecture)
{
    return architecture == ARCH_X86_64 ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu";
}

#define X86_LAYOUT(i128) \
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64" i128 "-f80:128-n8:16:32:64-S128"

const char *llc_data_layout(Architecture architecture, uint32_t version)
{
    if (architecture == ARCH_AARCH64)
        return "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128";
    return version >= FIRST_WITH_ALIGNED_I128 ? X86_LAYOUT("-i128:128") : X86_LAYOUT("");
}
