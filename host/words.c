#include "host/words.h"

#include "host/process.h"

#include <string.h>
#include <unistd.h>

bool word_starts_with(const char *word, const char *prefix)
{
    return !strncmp(word, prefix, strlen(prefix));
}

bool words_contain(Words words, const char *word)
{
    for (uint32_t i = 0; i < words.count; i++)
        if (!strcmp(words.items[i], word))
            return true;
    return false;
}

const char *words_value(Words words, const char *option)
{
    for (uint32_t i = words.count; i-- > 1;)
        if (!strcmp(words.items[i - 1], option))
            return words.items[i];
    return NULL;
}

const char *const *words_argv(Arena *arena, Words words)
{
    const char **argv = ARENA_ARRAY(arena, const char *, words.count + 1);
    for (uint32_t i = 0; i < words.count; i++)
        argv[i] = words.items[i];
    return argv;
}

const char *program_path(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) ? NULL : name;
    const char *folders = getenv("PATH");
    for (const char *rest = folders ? folders : ""; *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        const char *path = arena_format(arena, "%.*s/%s", length, rest, name);
        if (length && !access(path, X_OK))
            return path;
        rest += length;
    }
    return NULL;
}

#define BLANKS " \t\r\n"
#define OPERATORS "|&;<>"

static const char *read_quoted(Text *word, const char *c)
{
    char quote = *c++;
    for (; *c && *c != quote; c++) {
        c += quote == '"' && *c == '\\' && c[1] && strchr("\"\\$`", c[1]);
        text_add_char(word, *c);
    }
    return c + (*c != '\0');
}

const char *shell_next_word(Arena *arena, const char **command, bool *is_operator)
{
    const char *c = *command + strspn(*command, BLANKS);
    if (!*c)
        return NULL;
    size_t length = strspn(c, OPERATORS);
    *is_operator = length > 0;
    Text word = {0};
    text_append(&word, c, length);
    for (c += length; !*is_operator && !strchr(BLANKS OPERATORS, *c);) {
        if (*c == '"' || *c == '\'') {
            c = read_quoted(&word, c);
        } else {
            c += *c == '\\' && c[1];
            text_add_char(&word, *c++);
        }
    }
    *command = c;
    const char *kept = arena_string(arena, text_string(&word), word.length);
    text_free(&word);
    return kept;
}

void shell_add_words(Text *out, Words words)
{
    for (uint32_t i = 0; i < words.count; i++) {
        text_add_char(out, ' ');
        shell_quote(out, words.items[i]);
    }
}
