/* Command lines as lists of words. */
#ifndef ASSAY_HOST_WORDS_H
#define ASSAY_HOST_WORDS_H

#include "optimizer/support/memory.h"
#include "optimizer/support/text.h"

#include <stdbool.h>

typedef VEC(const char *) Words;

bool word_starts_with(const char *word, const char *prefix);
bool words_contain(Words words, const char *word);
/* What follows the last `option`, or NULL. */
const char *words_value(Words words, const char *option);
/* A copy that ends in NULL, for exec. */
const char *const *words_argv(Arena *arena, Words words);

/* The file that a shell would run for `name`, or NULL. */
const char *program_path(Arena *arena, const char *name);

/* Takes a word from the front of a shell command, with its quotes removed and nothing expanded. An
 * unquoted run of | & ; < or > is a word of its own. NULL at the end. */
const char *shell_next_word(Arena *arena, const char **command, bool *is_operator);
/* Appends each word after a space, quoted for a shell. */
void shell_add_words(Text *out, Words words);

#endif
