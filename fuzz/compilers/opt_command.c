#include "fuzz/compilers/opt_command.h"

#include "fuzz/compilers/opt_passes.h"
#include "host/process.h"

#include <string.h>

/* The part of a command that chooses the passes. */
typedef struct PassOption {
    const char *start;
    const char *end;
    const char *pipeline; /* NULL if there is none */
} PassOption;

static const char *read_pipeline(Arena *arena, const char *word, const char **rest)
{
    const char *name = word + strspn(word, "-");
    bool is_operator;
    if (name == word)
        return NULL;
    if (word_starts_with(name, "passes="))
        return name + strlen("passes=");
    if (strcmp(name, "passes") == 0 || strcmp(name, "p") == 0)
        return shell_next_word(arena, rest, &is_operator);
    bool is_level = name[0] == 'O' && name[1] && strchr("0123sz", name[1]) && !name[2];
    return is_level ? arena_format(arena, "default<%s>", name) : NULL;
}

/* The first one that follows a word with "opt" in it, in the same simple command. */
static PassOption find_pass_option(Arena *arena, const char *command)
{
    PassOption option = {.end = command};
    bool in_opt = false, is_operator;
    while (!option.pipeline) {
        option.start = option.end + strspn(option.end, " \t\r\n");
        const char *word = shell_next_word(arena, &option.end, &is_operator);
        if (!word)
            break;
        option.pipeline = in_opt ? read_pipeline(arena, word, &option.end) : NULL;
        in_opt = is_operator ? in_opt && strpbrk(word, "<>") : in_opt || strstr(word, "opt");
    }
    return option;
}

const char *opt_pipeline(Arena *arena, const char *command)
{
    const char *pipeline = find_pass_option(arena, command).pipeline;
    return pipeline && *pipeline ? pipeline : NULL;
}

/* Just past the word that names opt, if only options for the output follow; else NULL. */
static const char *end_of_bare_opt(Arena *arena, const char *command)
{
    bool is_operator;
    const char *word = shell_next_word(arena, &command, &is_operator), *end = command;
    if (!word)
        return NULL;
    const char *name = basename(word);
    if (!word_starts_with(name, "opt") || name[3 + strspn(name + 3, "-.0123456789")])
        return NULL;
    while ((word = shell_next_word(arena, &command, &is_operator)) && !is_operator)
        if (strcmp(word, "-S") != 0 && strcmp(word, "-o") != 0 && strcmp(word, "-") != 0)
            return NULL;
    return end;
}

bool opt_is_bare(Arena *arena, const char *command)
{
    return end_of_bare_opt(arena, command);
}

Words opt_tuning(Arena *arena, const char *command)
{
    Words options = {0};
    bool is_operator;
    const char *rest = find_pass_option(arena, command).end;
    for (const char *word; (word = shell_next_word(arena, &rest, &is_operator)) && !is_operator;)
        if (opt_option_keeps_meaning(word))
            ARENA_PUSH(arena, &options, arena_format(arena, " %s", word));
    return options;
}

static const char *keep(Arena *arena, Text *text)
{
    const char *kept = arena_string(arena, text_string(text), text->length);
    text_free(text);
    return kept;
}

const char *opt_with_pipeline(Arena *arena, const char *command, const char *pipeline,
                              const char *options)
{
    PassOption option = find_pass_option(arena, command);
    if (!option.pipeline)
        option.start = option.end = end_of_bare_opt(arena, command);
    Text edited = {0};
    text_format(&edited, "%.*s%s-passes=", (int)(option.start - command), command,
                option.pipeline ? "" : " ");
    shell_quote(&edited, pipeline);
    text_format(&edited, "%s%s", options, option.end);
    return keep(arena, &edited);
}

const char *opt_without_pipe(Arena *arena, const char *command)
{
    bool is_operator;
    const char *end = find_pass_option(arena, command).end, *rest = end;
    for (const char *word; (word = shell_next_word(arena, &rest, &is_operator)); end = rest)
        if (is_operator && strcmp(word, "|") == 0)
            return arena_string(arena, command, (size_t)(end - command));
    return command;
}

/* The length of the pass or adaptor's name at `text`, with its parameters. */
static size_t element_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(",()", text[length])); length++)
        depth += (text[length] == '<') - (text[length] == '>');
    return length;
}

/* Each name, empty ones too, with `length` its length. A separator or the end follows it. */
#define EACH_ELEMENT(c, length, pipeline) \
    for (const char *c = (pipeline); *c && ((length) = element_length(c), true); \
         c += (length) + (c[length] != '\0'))

Words pipeline_passes(Arena *arena, const char *pipeline)
{
    Words passes = {0};
    size_t length;
    EACH_ELEMENT(c, length, pipeline)
    if (length && c[length] != '(')
        ARENA_PUSH(arena, &passes, arena_string(arena, c, length));
    return passes;
}

const char *pipeline_without(Arena *arena, const char *pipeline, uint32_t first, uint32_t count)
{
    VEC(size_t) opened = {0};
    Text out = {0};
    uint32_t passes = 0;
    size_t length;
    EACH_ELEMENT(c, length, pipeline)
    {
        size_t start = out.length;
        bool follows = start && out.bytes[start - 1] != '(';
        if (length && (c[length] == '(' || passes++ < first || passes - first > count))
            text_format(&out, "%s%.*s", follows ? "," : "", (int)length, c);
        if (c[length] == '(') {
            ARENA_PUSH(arena, &opened, start);
            text_add_char(&out, '(');
        } else if (c[length] == ')' && opened.count) {
            start = VEC_POP(&opened);
            if (out.bytes[out.length - 1] == '(')
                text_truncate(&out, start);
            else
                text_add_char(&out, ')');
        }
    }
    return keep(arena, &out);
}

const char *pipeline_without_parameters(Arena *arena, const char *pipeline)
{
    Text out = {0};
    size_t length;
    EACH_ELEMENT(c, length, pipeline)
    text_format(&out, "%.*s%.1s", (int)MIN(length, strcspn(c, "<")), c, c + length);
    return keep(arena, &out);
}

static const char *without_span(Arena *arena, const char *text, const char *start, const char *end)
{
    return arena_format(arena, "%.*s%s", (int)(start - text), text, end);
}

static const char *without_adaptor(Arena *arena, const char *pipeline, const char *name,
                                   const char *open)
{
    const char *close = open;
    for (int depth = 0; *close && (depth += (*close == '(') - (*close == ')')) > 0;)
        close++;
    return arena_format(arena, "%.*s%.*s%s", (int)(name - pipeline), pipeline,
                        (int)(close - open - 1), open + 1, close + (*close != '\0'));
}

Words pipeline_simplifications(Arena *arena, const char *pipeline)
{
    Words simpler = {0};
    size_t length;
    EACH_ELEMENT(c, length, pipeline)
    {
        const char *end = c + length, *list = memchr(c, '<', length);
        if (*end == '(')
            ARENA_PUSH(arena, &simpler, without_adaptor(arena, pipeline, c, end));
        if (list)
            ARENA_PUSH(arena, &simpler, without_span(arena, pipeline, list, end));
        for (const char *p = list; p && p + 1 < end && memchr(list, ';', (size_t)(end - list));) {
            const char *next = p + 1 + strcspn(p + 1, ";>");
            ARENA_PUSH(arena, &simpler,
                       without_span(arena, pipeline, p + (p == list), next + (p == list)));
            p = next < end ? next : NULL;
        }
    }
    return simpler;
}
