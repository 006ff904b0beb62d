/* Shrinks the pass pipeline of an `opt` command, by delta debugging over its innermost passes.
 * A level such as -O2 is first spelled out, by asking opt itself. */
#include "fuzz/reduce/reducer.h"

#include "host/process.h"

#include <ctype.h>
#include <string.h>

enum { LISTING_SECONDS = 20 };

/* The part of a command that chooses the passes. */
typedef struct PassOption {
    size_t start;
    size_t end;
    Text pipeline; /* unquoted; "default<O2>" for -O2 */
} PassOption;

/* Reads the shell word at `*at` without its quotes, and moves past it. */
static void read_word(const char *command, size_t *at, Text *word)
{
    char quote = 0;
    text_truncate(word, 0);
    for (char c; (c = command[*at]) && (quote || !(isspace((unsigned char)c) || strchr("|;&", c)));
         ++*at) {
        if (c == quote)
            quote = 0;
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
        else if (c == '\\' && quote != '\'' && command[*at + 1])
            text_add_char(word, command[++*at]);
        else
            text_add_char(word, c);
    }
}

static bool read_pass_option(const char *command, const Text *word, size_t *at, Text *pipeline)
{
    const char *name = text_string(word) + strspn(text_string(word), "-");
    if (name == text_string(word))
        return false;
    if (strncmp(name, "passes=", strlen("passes=")) == 0) {
        text_add(pipeline, name + strlen("passes="));
    } else if (strcmp(name, "passes") == 0 || strcmp(name, "p") == 0) {
        *at += strspn(command + *at, " \t");
        read_word(command, at, pipeline);
    } else if (name[0] == 'O' && name[1] && strchr("0123sz", name[1]) && !name[2]) {
        text_format(pipeline, "default<%s>", name);
    }
    return pipeline->length;
}

/* The first one that follows a word with "opt" in it. */
static bool find_pass_option(const char *command, PassOption *option)
{
    Text word = {0};
    bool found = false, in_opt = false;
    *option = (PassOption){0};
    for (size_t at = 0; !found && command[at += strspn(command + at, " \t\r\n\v\f|;&")];) {
        option->start = at;
        read_word(command, &at, &word);
        found = in_opt && read_pass_option(command, &word, &at, &option->pipeline);
        in_opt |= strstr(text_string(&word), "opt") != NULL;
        option->end = at;
    }
    text_free(&word);
    return found;
}

/* The length of the pass or adaptor's name at `text`, with its parameters. */
static size_t element_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(",()", text[length])); length++)
        depth += (text[length] == '<') - (text[length] == '>');
    return length;
}

/* Copies the pipeline without `count` passes from number `first` on, and without the adaptors that
 * this leaves empty. Returns how many passes it had. */
static uint32_t copy_without(Text *out, const char *pipeline, uint32_t first, uint32_t count)
{
    VEC(size_t) opened = {0};
    uint32_t passes = 0;
    text_add(out, "");
    for (const char *c = pipeline; *c;) {
        size_t length = element_length(c), start = out->length;
        bool follows = start && out->bytes[start - 1] != '(';
        if (length && (c[length] == '(' || passes++ - first >= count))
            text_format(out, "%s%.*s", follows ? "," : "", (int)length, c);
        if (c[length] == '(') {
            VEC_PUSH(&opened, start);
            text_add_char(out, '(');
        } else if (c[length] == ')' && opened.count) {
            start = VEC_POP(&opened);
            if (out->bytes[out->length - 1] == '(')
                text_truncate(out, start);
            else
                text_add_char(out, ')');
        }
        c += length + (c[length] != '\0');
    }
    VEC_FREE(&opened);
    return passes;
}

static const char *command_of(const Reducer *r)
{
    return r->best->compiler.tools[STAGE_OPTIMIZER].command.bytes;
}

/* Appends the names of the command's passes. False if it does not list them. */
static bool list_passes(Text *out, const char *command)
{
    PassOption option;
    if (!find_pass_option(command, &option))
        return false;
    for (const char *c = option.pipeline.bytes; *c;) {
        size_t length = element_length(c);
        if (length && c[length] != '(')
            text_format(out, "%s%.*s", out->length ? ", " : "", (int)MIN(length, strcspn(c, "<")),
                        c);
        c += length + (c[length] != '\0');
    }
    text_free(&option.pipeline);
    return out->length;
}

static Text command_with(const char *command, const PassOption *option, const char *pipeline,
                         const char *more)
{
    Text edited = {0};
    text_format(&edited, "%.*s-passes=", (int)option->start, command);
    shell_quote(&edited, pipeline);
    text_format(&edited, "%s%s", more, command + option->end);
    return edited;
}

static bool try_pipeline(Reducer *r, const char *pipeline)
{
    PassOption option;
    if (!*pipeline || !find_pass_option(command_of(r), &option))
        return false;
    Text command = command_with(command_of(r), &option, pipeline, "");
    bool fails = reducer_try_command(r, STAGE_OPTIMIZER, command.bytes);
    text_free(&command);
    text_free(&option.pipeline);
    return fails;
}

static void spell_out_levels(Reducer *r, PassOption *option)
{
    Text command =
        command_with(command_of(r), option, option->pipeline.bytes, " -print-pipeline-passes");
    ProcessResult result = {0};
    if (process_run_shell(command.bytes, NULL, LISTING_SECONDS, &result) && result.output.length) {
        text_truncate(&result.output, strcspn(result.output.bytes, "\n"));
        /* The listing ends with the passes that opt adds to every pipeline. */
        const char *added = strstr(result.output.bytes, ",verify");
        text_truncate(&result.output, added ? (size_t)(added - result.output.bytes) : SIZE_MAX);
        if (try_pipeline(r, result.output.bytes)) {
            text_truncate(&option->pipeline, 0);
            text_add(&option->pipeline, result.output.bytes);
        }
    }
    process_result_free(&result);
    text_free(&command);
}

static bool drop_passes(Reducer *r, Text *pipeline, uint32_t first, uint32_t count)
{
    Text shorter = {0};
    copy_without(&shorter, pipeline->bytes, first, count);
    bool fails = try_pipeline(r, shorter.bytes);
    if (fails) {
        text_truncate(pipeline, 0);
        text_add(pipeline, shorter.bytes);
    }
    text_free(&shorter);
    return fails;
}

static uint32_t count_passes(const Text *pipeline)
{
    Text ignored = {0};
    uint32_t count = copy_without(&ignored, pipeline->bytes, 0, 0);
    text_free(&ignored);
    return count;
}

bool opt_shrink_pipeline(Reducer *r)
{
    PassOption option;
    if (!find_pass_option(command_of(r), &option))
        return false;
    if (strstr(option.pipeline.bytes, "<O"))
        spell_out_levels(r, &option);
    bool changed = false;
    for (uint32_t length = count_passes(&option.pipeline) / 2; length; length /= 2) {
        for (uint32_t end = count_passes(&option.pipeline); end && !reducer_is_stopped(r);) {
            uint32_t count = MIN(end, length);
            end -= count;
            changed |= drop_passes(r, &option.pipeline, end, count);
        }
    }
    text_free(&option.pipeline);
    return changed;
}

void opt_blame(const Reducer *r, Blame *blame)
{
    enum { MAX_CAUSE = 40 };
    Text passes = {0};
    if (list_passes(&passes, command_of(r)))
        text_format(&blame->text, "%s %s", strchr(passes.bytes, ',') ? "passes" : "pass",
                    passes.bytes);
    else
        text_add(&blame->text, "the outside optimizer");
    const char *last = passes.length ? strrchr(passes.bytes, ' ') : "outside";
    for (const char *c = last ? last : passes.bytes; *c && blame->cause.length < MAX_CAUSE; c++)
        if (isalnum((unsigned char)*c) || *c == '-')
            text_add_char(&blame->cause, *c);
    blame->is_general = !strstr(text_string(&blame->cause), "inst");
    text_free(&passes);
}
