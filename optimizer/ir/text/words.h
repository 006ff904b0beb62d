/* One hash table from every word of the language to all that it can mean, so that the lexer
 * looks a word up once and the parser compares no strings. */
#ifndef ASSAY_IR_TEXT_WORDS_H
#define ASSAY_IR_TEXT_WORDS_H

#include "optimizer/ir/op.h"
#include "optimizer/ir/text/attribute_words.h"

typedef enum Keyword {
    NO_KEYWORD,
#define KEYWORD(name, text) KEYWORD_##name,
#include "optimizer/ir/text/keywords.def"
#undef KEYWORD
} Keyword;

/* Zero means "not one of these", so the enums that start at zero are stored plus one. */
typedef struct Word {
    const char *text;
    const char *refused; /* the unsupported feature that the word brings in */
    const AttributeWord *attribute;
    Flags flags;
    uint8_t length;
    uint8_t keyword;
    uint8_t op;
    uint8_t int_predicate;
    uint8_t float_predicate_plus_one;
    uint8_t linkage_plus_one;
    uint8_t symbol_flag;
} Word;

enum { WORD_SLOTS = 2048, MOST_WORDS = 512 };

typedef struct Words {
    uint16_t slots[WORD_SLOTS];
    uint32_t count;
    Word entries[MOST_WORDS]; /* entry 0 means nothing, and stands for unknown words */
} Words;

/* `words` is zeroed. */
void words_fill(Words *words);
const Word *words_find(const Words *words, const char *text, size_t length);

#endif
