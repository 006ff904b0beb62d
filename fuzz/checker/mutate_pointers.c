/* Gives both sides of a pair other pointers: narrower ones, or those of another address space. */
#include "fuzz/checker/mutate.h"

#include <ctype.h>
#include <string.h>

static bool word_is_at(const char *start, const char *at, const char *word)
{
    return (at == start || strchr(" ([{<", at[-1])) && !strncmp(at, word, strlen(word)) &&
           !isalnum((unsigned char)at[strlen(word)]);
}

/* Every pointer, variable and alloca moves. */
static void move_to_space(Text *out, const char *module)
{
    bool is_alloca = false;
    for (const char *at = module; *at; at++) {
        is_alloca |= word_is_at(module, at, "alloca");
        if (*at == '\n' && is_alloca)
            text_add(out, ", addrspace(1)");
        if (word_is_at(module, at, "global") || word_is_at(module, at, "constant"))
            text_add(out, "addrspace(1) ");
        is_alloca &= *at != '\n';
        text_add_char(out, *at);
        if (at - module >= 2 && word_is_at(module, at - 2, "ptr"))
            text_add(out, " addrspace(1)");
    }
}

void mutate_pointers(Text *source, Text *target, Random *random)
{
    static const char *const layouts[] = {"p:32:32",       "p:32:32",       "p:16:16",
                                          "p:64:64:64:32", "p:32:32:32:16", "p1:64:64",
                                          "p1:64:64",      "p1:32:32",      "p1:16:16"};
    const char *layout = layouts[random_below(random, COUNT_OF(layouts))];
    Text *sides[] = {source, target}, changed[] = {{0}, {0}};
    bool is_valid = true;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        Text mutant = {0};
        const char *stated = strstr(sides[i]->bytes, "target datalayout");
        text_format(&mutant, "target datalayout = \"%s\"\n", layout);
        (layout[1] == '1' ? move_to_space : text_add)(&mutant, stated ? strchr(stated, '\n')
                                                                      : sides[i]->bytes);
        text_add(&changed[i], sides[i]->bytes);
        is_valid = is_valid && replace_if_valid(&changed[i], &mutant);
        text_free(&mutant);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        text_free(is_valid ? sides[i] : &changed[i]);
        if (is_valid)
            *sides[i] = changed[i];
    }
}
